//! End-to-end tests of the studio, through its real widgets and without a display.

mod editing;
mod files;
mod results;
mod simulator;
mod story;
mod user;
