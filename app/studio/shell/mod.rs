//! What surrounds the panels: commands, menus, the start screen, dialogs and files.

mod action;
pub mod bars;
mod dialog;
mod filing;
pub mod start;

pub use action::Action;
pub use dialog::Purpose;
pub use filing::{Departure, Filing};
