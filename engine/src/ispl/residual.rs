//! What is left to say of a condition once a drawn state and an action are given.

use rustc_hash::FxHashSet;

use super::conditions::Reader;
use super::diagram::Assumption;
use super::one_line;
use crate::model::ExprId;
use crate::syntax::{Kind, Node};

/// A label is cut after about this many bytes. The file has the rest.
const MAX_LABEL_LENGTH: usize = 240;

/// A condition whose comparisons keep both their meaning and their text.
pub(super) enum Outline {
    Test(ExprId, String),
    Not(Box<Outline>),
    Join(Joiner, Vec<Outline>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Joiner {
    And,
    Or,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Residual {
    Decided(bool),
    /// The text, and its outermost connective.
    Open(String, Option<Joiner>),
}

impl Outline {
    /// The condition has been compiled before, so it has no mistakes.
    pub fn new(node: &Node, text: &str, reader: &mut Reader) -> Self {
        let mut outline = |node: &Node| Self::new(node, text, reader);
        match &node.kind {
            Kind::Not(operand) => Self::Not(Box::new(outline(operand))),
            Kind::And(parts) => Self::Join(Joiner::And, parts.iter().map(outline).collect()),
            Kind::Or(parts) => Self::Join(Joiner::Or, parts.iter().map(outline).collect()),
            _ => {
                let sides = node.operands();
                let written = one_line(&text[sides[0].span.start..sides[1].span.end]);
                Self::Test(reader.condition(node).unwrap_or_default(), written)
            }
        }
    }

    pub fn residual(&self, assumption: &mut Assumption) -> Residual {
        match self {
            Self::Test(test, text) => match assumption.bounds(*test).only() {
                Some(value) => Residual::Decided(value != 0),
                None => Residual::Open(text.clone(), None),
            },
            Self::Not(operand) => match operand.residual(assumption) {
                Residual::Decided(value) => Residual::Decided(!value),
                Residual::Open(text, _) => Residual::Open(format!("!({text})"), None),
            },
            Self::Join(joiner, parts) => Residual::join(*joiner, parts.iter().map(|part| part.residual(assumption))),
        }
    }
}

impl Residual {
    pub fn join(joiner: Joiner, parts: impl IntoIterator<Item = Self>) -> Self {
        let decisive = joiner == Joiner::Or;
        let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
        for part in parts {
            match part {
                Self::Decided(value) if value == decisive => return part,
                Self::Open(text, inner) if seen.insert(text.clone()) => open.push((text, inner)),
                _ => {}
            }
        }
        if open.len() < 2 {
            return open.pop().map_or(Self::Decided(!decisive), |(text, inner)| Self::Open(text, inner));
        }
        let enclosed = |(text, inner)| if inner == Some(Joiner::Or) && !decisive { format!("({text})") } else { text };
        Self::Open(shortened(open.into_iter().map(enclosed), if decisive { " or " } else { " and " }), Some(joiner))
    }

    /// Empty if there is nothing left to test.
    pub fn into_text(self) -> String {
        match self {
            Self::Decided(_) => String::new(),
            Self::Open(text, _) => text,
        }
    }
}

/// Joins as many whole parts as fit in a label.
pub(super) fn shortened(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    let mut parts = parts.into_iter();
    let mut label = parts.next().unwrap_or_default();
    for part in parts {
        label += separator;
        if label.len() + part.len() > MAX_LABEL_LENGTH {
            return label + "…";
        }
        label += &part;
    }
    label
}
