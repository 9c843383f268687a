//! Synthesis of config-settings.

mod answer;

pub use answer::{FoundSetting, Solution, Synthesis, Task};
