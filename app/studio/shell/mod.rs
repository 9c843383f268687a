//! What surrounds the panels: commands, menus, the start screen, dialogs and files.

mod action;
pub mod bars;
mod dialog;
mod export;
mod filing;
mod finder;
mod gallery;
mod help;
mod home;
mod notices;
mod recovery;
pub mod start;
mod tour;
mod watch;

pub use action::Action;
pub use dialog::Purpose;
pub use export::Export;
pub use filing::{Departure, Filing};
pub use finder::Finder;
pub use gallery::Gallery;
pub use help::Help;
pub use home::Preferences;
pub use recovery::Leftover;
pub use tour::Tour;
