//! The senders that a guard names. Those that it leaves open are the last parameters of its action.

use crate::project::Machine;
use crate::syntax::{self, Kind};

/// The name of each sender that the guard receives from, in order. Which of them are open is not worked
/// out here, as the guards that come of it are confirmed afterwards.
pub(super) fn named<'p>(machine: &'p Machine, guard: &'p str) -> Vec<&'p str> {
    let (mut names, mut unused) = (Vec::new(), Vec::from_iter(&machine.conditions));
    let mut pending = Vec::from_iter(syntax::expression(guard));
    while let Some(node) = pending.pop() {
        match node.kind {
            Kind::And(parts) => pending.extend(parts.into_iter().rev()),
            Kind::Name(name) if let Some(at) = unused.iter().position(|condition| condition.name == name) => {
                pending.extend(syntax::expression(&unused.remove(at).text));
            }
            Kind::Mail(mail) if mail.takes => names.extend(mail.sender.and_then(|sender| match sender.kind {
                Kind::Index(_, index) => index.as_name(),
                _ => sender.as_name(),
            })),
            _ => {}
        }
    }
    names
}
