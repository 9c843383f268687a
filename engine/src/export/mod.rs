//! Models and config-settings in the formats of other tools.

mod faults;
mod identifiers;
mod inputs;
mod ispl;
mod prism;
mod spreadsheet;
mod structured_text;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

use crate::diagnostic::{Diagnostic, Place};
pub use ispl::{Ispl, ispl};
pub use prism::{Prism, prism};
pub use spreadsheet::csv;
pub(crate) use spreadsheet::spreadsheet_writer;
pub use structured_text::structured_text;
pub use tables::{controller_tables, is_table_of, tabulate};

type Checked<T> = Result<T, Diagnostic>;

fn inexpressible(language: &str, place: &Place, construct: &str) -> Diagnostic {
    Diagnostic::error(place.clone(), format!("{language} cannot express {construct}"))
}
