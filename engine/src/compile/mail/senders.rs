//! Whom a `receive` is from, where its text leaves that open.
//!
//! The agent chooses the sender as it chooses a parameter, so an open sender becomes one more parameter
//! of the action.

use std::collections::BTreeSet;

use super::Route;
use crate::compile::blueprint::{Blueprint, SHARED};
use crate::compile::context::Context;
use crate::compile::{Checked, Compiler, Global};
use crate::diagnostic::{Repair, Span};
use crate::syntax::{self, Dialect, Kind, Mail, Node};

/// The name of the parameter for a sender that the text gives none. No text can spell it.
pub(super) fn unnamed_sender(blueprint: usize) -> String {
    format!("#{blueprint}")
}

/// A walk over the conjuncts of a guard.
struct Search<'c, 'p> {
    compiler: &'c Compiler<'p>,
    receiver: usize,
    /// The names that are bound so far.
    bound: BTreeSet<&'p str>,
    expanded: BTreeSet<&'p str>,
    open: Vec<(String, usize)>,
}

impl<'p> Compiler<'p> {
    /// The names and the blueprints of the senders that a guard leaves open. Mistakes are left for the
    /// lowering of the guard to report.
    pub(in crate::compile) fn open_senders(
        &self,
        receiver: usize,
        guard: &'p str,
        parameters: impl Iterator<Item = &'p str>,
    ) -> Vec<(String, usize)> {
        let (bound, expanded, open) = (parameters.collect(), BTreeSet::new(), Vec::new());
        let mut search = Search { compiler: self, receiver, bound, expanded, open };
        if let Ok(guard) = syntax::expression(guard) {
            search.walk(&guard);
        }
        search.open
    }

    pub(super) fn acquainted_with(&self, receiver: usize) -> Vec<usize> {
        (0..self.blueprints.len()).filter(|sender| self.blueprints[*sender].acquaintances.contains(&receiver)).collect()
    }

    /// The machines that may send to the receiver, narrowed to those that have this message in a `send`.
    fn likely_senders(&self, receiver: usize, mail: &Mail) -> Vec<usize> {
        let acquainted = self.acquainted_with(receiver);
        let Some(message) = mail.message.as_ref().filter(|_| acquainted.len() > 1) else { return acquainted };
        let sends = |sender: &usize| self.blueprints[*sender].sent_names().contains(message.name.text);
        let sending: Vec<usize> = acquainted.iter().copied().filter(sends).collect();
        if sending.is_empty() { acquainted } else { sending }
    }

    /// A template with a count, by its name.
    pub(super) fn template_named(&self, node: &Node) -> Option<usize> {
        let Ok(Global::Machine(blueprint)) = self.globals.get(node.as_name()?)? else { return None };
        self.blueprints[*blueprint].is_indexed().then_some(*blueprint)
    }
}

impl<'p> Blueprint<'p> {
    /// The words that follow `send` in the machine's effects.
    fn sent_names(&self) -> &BTreeSet<&'p str> {
        self.sent_names.get_or_init(|| {
            let mut names = BTreeSet::new();
            for (_, drawing) in self.drawings() {
                let outcomes = drawing.transitions.iter().flat_map(|transition| &transition.outcomes);
                let texts = (outcomes.map(|outcome| &outcome.effects))
                    .chain(drawing.reactions.iter().map(|reaction| &reaction.effects))
                    .chain(drawing.behaviours.iter().map(|behaviour| &behaviour.text));
                for text in texts {
                    let words = Vec::from_iter(syntax::tokens(text, Dialect::Project).map(|(_, span)| &text[span]));
                    names.extend(words.windows(2).filter(|pair| pair[0] == "send").map(|pair| pair[1]));
                }
            }
            names
        })
    }
}

impl<'c, 'p> Search<'c, 'p> {
    fn walk<'n>(&mut self, guard: &'n Node<'p>)
    where
        'c: 'n,
    {
        let (conditions, mut pending) = (&self.compiler.blueprints[self.receiver].conditions, vec![guard]);
        while let Some(node) = pending.pop() {
            match &node.kind {
                Kind::And(parts) => pending.extend(parts.iter().rev()),
                Kind::Name(name) if !self.bound.contains(name) && self.expanded.insert(name) => {
                    pending.extend(conditions.get(name).into_iter().flatten().map(|condition| &condition.body));
                }
                Kind::Mail(mail) => {
                    let open = self.sender(mail).filter(|open| mail.takes && !self.open.contains(open));
                    self.open.extend(open);
                    let patterns = mail.message.iter().flat_map(|message| &message.fields);
                    self.bound.extend(patterns.filter_map(Node::as_name));
                }
                _ => {}
            }
        }
    }

    fn sender(&mut self, mail: &Mail<'p>) -> Option<(String, usize)> {
        let compiler = self.compiler;
        let inferred = || match compiler.likely_senders(self.receiver, mail)[..] {
            [only] if compiler.blueprints[only].is_indexed() => Some(only),
            _ => None,
        };
        let Some(sender) = &mail.sender else { return inferred().map(|only| (unnamed_sender(only), only)) };
        let (name, blueprint) = match &sender.kind {
            _ if let Some(template) = compiler.template_named(sender) => {
                return Some((unnamed_sender(template), template));
            }
            Kind::Index(template, index) => (index.as_name()?, compiler.template_named(template)?),
            _ => (sender.as_name()?, inferred()?),
        };
        let is_variable =
            [self.receiver, SHARED].iter().any(|of| compiler.blueprints[*of].variables.contains_key(name));
        let is_new = mail.takes && !is_variable && !compiler.globals.contains_key(name) && self.bound.insert(name);
        is_new.then(|| (name.to_owned(), blueprint))
    }
}

impl Context<'_, '_> {
    /// The one machine that a message can be from.
    pub(super) fn sole_sender(&mut self, receiver: usize, mail: &Mail, span: &Span) -> Checked<usize> {
        let (senders, blueprints) = (self.compiler.likely_senders(receiver, mail), &self.compiler.blueprints);
        let name = blueprints[receiver].name;
        let (message, remedy) = match senders[..] {
            [only] => return Ok(only),
            [] => (format!("nobody can send to {name}"), format!("add {name} to the acquaintances of the sender")),
            [first, second, ..] => (
                format!("this could come from {} or from {}", blueprints[first].name, blueprints[second].name),
                format!("name the sender, as in \"from {}\"", blueprints[first].agent_name(1)),
            ),
        };
        Err(self.error_with_remedy(span, message, remedy))
    }

    pub(super) fn check_acquainted(&mut self, (receiver, sender): Route, span: &Span) -> Checked<()> {
        let (sender, name) = (&self.compiler.blueprints[sender], self.compiler.blueprints[receiver].name);
        if sender.acquaintances.contains(&receiver) {
            return Ok(());
        }
        let message = format!("{name} is a stranger to {}, which cannot send to it", sender.name);
        let remedy = format!("add \"{name}\" to the acquaintances of \"{}\"", sender.name);
        let repair = Repair::Acquaint { sender: sender.name.to_owned(), receiver: name.to_owned() };
        Err(self.compiler.report(self.diagnostic(span, message).with_repair(remedy, repair)))
    }
}
