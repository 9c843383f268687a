//! Conditions as text, put together with no more parentheses than they need.

use super::Machine;
use crate::syntax::{Comparison, Kind, Node};

#[derive(Debug, PartialEq)]
pub(super) enum Condition {
    Decided(bool),
    Text(String, Grip),
}

/// How tightly a text holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Grip {
    Loose,
    Or,
    And,
    Tight,
}

impl Grip {
    pub fn of(node: &Node) -> Self {
        let runs_on = |node: &Node| !node.parenthesized && matches!(node.kind, Kind::If(_) | Kind::Quantified(_));
        match node.kind {
            _ if node.parenthesized => Self::Tight,
            Kind::Implies(..) | Kind::Iff(..) => Self::Loose,
            _ if node.contains(&runs_on) => Self::Loose,
            Kind::Or(_) => Self::Or,
            Kind::And(_) => Self::And,
            _ => Self::Tight,
        }
    }
}

impl Condition {
    pub fn verbatim(node: &Node, text: &str) -> Self {
        Self::Text(text[node.span.clone()].to_owned(), Grip::of(node))
    }

    /// What is left of a guard for a machine that is in the given state.
    pub fn in_state(node: &Node, text: &str, machine: &Machine, state: &str) -> Self {
        let parts =
            |parts: &[Node]| Vec::from_iter(parts.iter().map(|part| Self::in_state(part, text, machine, state)));
        match &node.kind {
            Kind::Boolean(truth) => Self::Decided(*truth),
            _ if let Some((tested, is_equal)) = tested_state(node, machine) => {
                Self::Decided((tested == state) == is_equal)
            }
            Kind::And(conjuncts) => Self::join(parts(conjuncts), Grip::And),
            Kind::Or(disjuncts) => Self::join(parts(disjuncts), Grip::Or),
            Kind::Not(operand) => match Self::in_state(operand, text, machine, state) {
                Self::Decided(truth) => Self::Decided(!truth),
                operand => Self::Text(format!("not {}", operand.within(Grip::Tight)), Grip::Tight),
            },
            _ => Self::verbatim(node, text),
        }
    }

    /// `joint` is [`Grip::And`] or [`Grip::Or`].
    pub fn join(parts: impl IntoIterator<Item = Self>, joint: Grip) -> Self {
        let (neutral, word) = if joint == Grip::And { (true, " and ") } else { (false, " or ") };
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| *part != Self::Decided(neutral)).collect();
        match parts.len() {
            _ if parts.contains(&Self::Decided(!neutral)) => Self::Decided(!neutral),
            0 => Self::Decided(neutral),
            1 => parts.remove(0),
            _ => Self::Text(Vec::from_iter(parts.into_iter().map(|part| part.within(joint))).join(word), joint),
        }
    }

    /// The text, fit to be an operand of something with this grip.
    pub fn within(self, outer: Grip) -> String {
        match self {
            Self::Decided(truth) => truth.to_string(),
            Self::Text(text, grip) if grip < outer => format!("({text})"),
            Self::Text(text, _) => text,
        }
    }
}

/// The state that `state` is compared with, and whether it must equal it.
pub(super) fn tested_state<'t>(node: &Node<'t>, machine: &Machine) -> Option<(&'t str, bool)> {
    let Kind::Compare(how @ (Comparison::Equal | Comparison::NotEqual), left, right) = &node.kind else { return None };
    match (left.as_name()?, right.as_name()?) {
        // In a sub-network, `state` is that of the machine which runs it.
        _ if machine.is_network => None,
        ("state", name) | (name, "state") if machine.states.iter().any(|state| state.name == name) => {
            Some((name, *how == Comparison::Equal))
        }
        _ => None,
    }
}
