//! What an editor needs to know about a project's texts. Everything here but [`dead_parts`] works on
//! half-finished projects too.

mod choices;
mod completion;
mod dead;
mod fix;
mod floor;
mod highlight;
mod index;
mod loose;
mod mail;
mod networks;
mod patterns;
mod rename;
mod rounds;
mod scope;
mod site;
#[cfg(test)]
mod tests;
mod vanished;
mod walk;
mod ways;
mod words;

pub use choices::{Choice, agents, choices, conditions, families, free_name, measures};
pub use completion::{Candidate, Completion, complete};
pub use dead::dead_parts;
pub use fix::Fix;
pub use highlight::{Highlight, highlight};
pub use patterns::{BLANK, Draft, Pattern};
pub use rename::{Target, Usage, rename, usages, values_of};
pub use site::{ScenarioList, Site};
pub use vanished::{Vanished, guard_without};
pub use ways::{Succession, Way, Ways};
pub use words::in_words;
