//! What an editor needs to know about a project's texts. Everything here but [`dead_parts`] works on
//! half-finished projects too.

mod dead;
mod highlight;
mod rounds;
#[cfg(test)]
mod tests;

pub use dead::dead_parts;
pub use highlight::{Highlight, highlight};
