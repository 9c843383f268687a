//! Models and config-settings in the formats of other tools.

mod identifiers;
mod ispl;
mod prism;
mod spreadsheet;
mod structured_text;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

pub use ispl::{Ispl, ispl};
pub use prism::{Prism, prism};
pub use spreadsheet::csv;
pub(crate) use spreadsheet::spreadsheet_writer;
pub use structured_text::structured_text;
pub use tables::tabulate;
