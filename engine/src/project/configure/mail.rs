//! Keeps a setting that joins a guard from changing what its transition does with messages.
//!
//! Unlike a setting, a guard binds names for the rest of the transition, and decides which mailboxes exist.

use crate::project::condition::{Condition, Grip};
use crate::project::{Project, Transition};
use crate::syntax::{self, ANYTHING, Kind};

/// The same condition with `or false` after it. Its names end with it, and the search for mailboxes passes over it.
pub(super) fn set_apart(condition: Condition) -> Condition {
    match condition {
        Condition::Text(ref text, Grip::Or) if text.ends_with(" or false") => condition,
        Condition::Text(..) => Condition::Text(format!("{} or false", condition.within(Grip::Or)), Grip::Or),
        Condition::Decided(_) => condition,
    }
}

/// Whether a pattern could leave a name bound after the condition, as in `has order(n) and n > 1`.
pub(super) fn may_bind(project: &Project, condition: &Condition) -> bool {
    let Condition::Text(text, _) = condition else { return false };
    let mut unused = Vec::from_iter(project.machines().flat_map(|(_, machine)| &machine.conditions));
    let mut pending = Vec::from_iter(syntax::expression(text));
    while let Some(node) = pending.pop() {
        match node.kind {
            Kind::And(parts) => pending.extend(parts),
            Kind::Name(name) => {
                let named = unused.extract_if(.., |condition| condition.name == name);
                pending.extend(named.flat_map(|condition| syntax::expression(&condition.text)));
            }
            Kind::Mail(mail) => {
                let mut patterns = mail.message.iter().flat_map(|message| &message.fields);
                if patterns.any(|pattern| pattern.as_name().is_some_and(|name| name != ANYTHING)) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

/// Whether the transition's effects have a `send`, or a behaviour that could have one.
pub(super) fn may_send(project: &Project, transition: &Transition) -> bool {
    let behaviours = project.machines().flat_map(|(_, machine)| &machine.behaviours);
    let mut words = behaviours.map(|behaviour| behaviour.name.as_str()).chain(["send"]);
    words.any(|word| transition.outcomes.iter().any(|outcome| syntax::mentions(&outcome.effects, word)))
}
