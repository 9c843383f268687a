//! Untyped syntax trees. Long runs of one operator are one node, so depth comes only from nesting.

use std::rc::Rc;

use crate::diagnostic::Span;
use crate::model::{Arithmetic, Knowledge, Quantifier, Query};

/// A word and where it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name<'t> {
    pub text: &'t str,
    pub span: Span,
}

/// An expression or a formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Node<'t> {
    pub kind: Kind<'t>,
    /// Includes the node's own parentheses.
    pub span: Span,
    pub parenthesized: bool,
}

/// What a node is, with its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'t> {
    Boolean(bool),
    /// A minus sign directly before the digits is part of the number.
    Number(i64),
    /// Only in a probability: the digits, and the power of ten to divide them by.
    Decimal(i64, i64),
    /// `none`.
    Nobody,
    /// `self`.
    Myself,
    Name(&'t str),
    /// `a.b`.
    Member(Box<Node<'t>>, Name<'t>),
    /// `a[i]`.
    Index(Box<Node<'t>>, Box<Node<'t>>),
    /// `f(x, y)`, or an action with arguments such as `Robot[1].pass(2)`.
    Call(Box<Node<'t>>, Vec<Node<'t>>),
    Negate(Box<Node<'t>>),
    /// ISPL's `~`.
    Complement(Box<Node<'t>>),
    /// Operators of one binding level, applied from the left.
    Chain(Box<Node<'t>>, Vec<(Operator, Node<'t>)>),
    Compare(Comparison, Box<Node<'t>>, Box<Node<'t>>),
    Not(Box<Node<'t>>),
    And(Vec<Node<'t>>),
    Or(Vec<Node<'t>>),
    Implies(Box<Node<'t>>, Box<Node<'t>>),
    Iff(Box<Node<'t>>, Box<Node<'t>>),
    /// The condition, the value where it holds, and the value elsewhere.
    If(Box<[Node<'t>; 3]>),
    Quantified(Box<Quantified<'t>>),
    Mail(Box<Mail<'t>>),
    /// Only formulas have these.
    Modal(Box<Modal<'t>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Only in projects.
    Remainder,
    /// `&`, only in ISPL.
    BitAnd,
    /// `|`, only in ISPL.
    BitOr,
    /// `^`, only in ISPL.
    BitXor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// `forall i, j in Receiver where i != j: body`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantified<'t> {
    pub binder: Binder,
    pub bindings: Vec<Binding<'t>>,
    pub filter: Option<Node<'t>>,
    pub body: Node<'t>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    Forall,
    Exists,
    Count,
}

/// A test of a mailbox's oldest message: `receive bid(p) from b`, or `Auctioneer has bid`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mail<'t> {
    /// `receive` takes the message out, and `has` only looks.
    pub takes: bool,
    pub receiver: Option<Node<'t>>,
    /// `None` for `any`.
    pub message: Option<Message<'t>>,
    pub sender: Option<Node<'t>>,
}

/// A message with values for its fields, or with patterns for them.
#[derive(Clone, Debug, PartialEq)]
pub struct Message<'t> {
    pub name: Name<'t>,
    pub fields: Vec<Node<'t>>,
}

/// `i, j in Receiver` gives two of these.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding<'t> {
    pub name: Name<'t>,
    /// Shared, as a domain can hold further bindings, whose copies would multiply.
    pub domain: Rc<Domain<'t>>,
}

/// The values that a variable or a bound name ranges over.
#[derive(Clone, Debug, PartialEq)]
pub struct Domain<'t> {
    pub kind: DomainKind<'t>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DomainKind<'t> {
    Boolean,
    /// `{a, b}`, never empty.
    Values(Vec<Node<'t>>),
    Range(Box<Node<'t>>, Box<Node<'t>>),
    /// A template or a named type.
    Named(&'t str),
}

/// A whole formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence<'t> {
    pub logic: Logic,
    pub body: Node<'t>,
}

/// What a formula's prefix selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// No prefix: CTL, knowledge, obligation and strategies.
    Branching,
    Ltl,
    CtlStar,
}

/// An operator of time, knowledge, obligation, strategy or chance.
#[derive(Clone, Debug, PartialEq)]
pub enum Modal<'t> {
    Branching(Quantifier, Temporal<'t>),
    /// `A` or `E` after `CTL*`.
    Paths(Quantifier, Node<'t>),
    Linear(Temporal<'t>),
    /// `K(agent, f)`.
    Knows(Node<'t>, Node<'t>),
    GroupKnows(Knowledge, Vec<Node<'t>>, Node<'t>),
    /// `O(agent, f)`.
    Obliged(Node<'t>, Node<'t>),
    Strategy(Vec<Node<'t>>, Temporal<'t>),
    /// `<A : energy=6> F p`.
    Budget(Vec<Node<'t>>, Vec<Amount<'t>>, Temporal<'t>),
    /// `<A> P>=0.5 [F p]` or `Pmax=? [F p]`, with the coalition if there is one.
    Chance(Option<Vec<Node<'t>>>, Query, Node<'t>),
}

/// A resource and how much of it there is, which is `None` for `?`. A bare `remaining` stands on both sides.
pub type Amount<'t> = (Node<'t>, Option<Node<'t>>);

/// The optional node is a deadline, as in `AF<=12`.
#[derive(Clone, Debug, PartialEq)]
pub enum Temporal<'t> {
    Next(Box<Node<'t>>),
    Eventually(Box<Node<'t>>, Option<Box<Node<'t>>>),
    Always(Box<Node<'t>>, Option<Box<Node<'t>>>),
    Until(Box<Node<'t>>, Box<Node<'t>>, Option<Box<Node<'t>>>),
}

/// One statement of an outcome, a reaction or a behaviour.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect<'t> {
    pub kind: EffectKind<'t>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EffectKind<'t> {
    Assign {
        target: Node<'t>,
        how: Assignment,
        value: Node<'t>,
    },
    ForEach {
        bindings: Vec<Binding<'t>>,
        filter: Option<Node<'t>>,
        body: Vec<Effect<'t>>,
    },
    If {
        condition: Node<'t>,
        then: Vec<Effect<'t>>,
        otherwise: Vec<Effect<'t>>,
    },
    /// The receiver is an agent or a template, or `None` for `all`.
    Send {
        message: Message<'t>,
        receiver: Option<Node<'t>>,
    },
    Behaviour(Name<'t>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// `:=`.
    Set,
    /// `+=`.
    Add,
    /// `-=`.
    Subtract,
}

/// `Receiver[i].ask`, `any Node.deliver` or `Robot[i].pass(k)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigger<'t> {
    pub any: bool,
    pub agent: Name<'t>,
    pub index: Option<Node<'t>>,
    pub action: Name<'t>,
    pub arguments: Vec<Node<'t>>,
}

/// The agent if one is written, the action's name, and its arguments.
pub(crate) type ActionText<'n, 't> = (Option<&'n Node<'t>>, Name<'t>, &'n [Node<'t>]);

impl Operator {
    /// Nothing for an operator on bits.
    pub(crate) fn arithmetic(self) -> Option<Arithmetic> {
        match self {
            Self::Add => Some(Arithmetic::Add),
            Self::Subtract => Some(Arithmetic::Subtract),
            Self::Multiply => Some(Arithmetic::Multiply),
            Self::Divide => Some(Arithmetic::Divide),
            Self::Remainder => Some(Arithmetic::Remainder),
            Self::BitAnd | Self::BitOr | Self::BitXor => None,
        }
    }
}

impl Comparison {
    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }

    /// The operands of the `==` or `<` that decides this comparison, and whether that is to be negated.
    pub(crate) fn reduced<T>(self, left: T, right: T) -> (T, T, bool) {
        match self {
            Self::Equal | Self::Less => (left, right, false),
            Self::NotEqual | Self::AtLeast => (left, right, true),
            Self::Greater => (right, left, false),
            Self::AtMost => (right, left, true),
        }
    }
}

impl<'t> Node<'t> {
    /// The parts of a text such as `Robot[i].pass(2)` or `pass`.
    pub(crate) fn as_action(&self) -> Option<ActionText<'_, 't>> {
        let (callee, arguments) = match &self.kind {
            Kind::Call(callee, arguments) => (&**callee, arguments.as_slice()),
            _ => (self, &[][..]),
        };
        match &callee.kind {
            Kind::Member(agent, name) => Some((Some(agent), name.clone(), arguments)),
            Kind::Name(text) => Some((None, Name { text, span: callee.span.clone() }, arguments)),
            _ => None,
        }
    }

    pub fn as_name(&self) -> Option<&'t str> {
        match self.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The nodes directly below this one, except those that name agents or values to range over.
    pub fn operands(&self) -> Vec<&Node<'t>> {
        match &self.kind {
            Kind::Boolean(_) | Kind::Number(_) | Kind::Decimal(..) | Kind::Nobody | Kind::Myself | Kind::Name(_) => {
                Vec::new()
            }
            Kind::Member(only, _) | Kind::Negate(only) | Kind::Complement(only) | Kind::Not(only) => vec![only],
            Kind::Index(left, right)
            | Kind::Compare(_, left, right)
            | Kind::Implies(left, right)
            | Kind::Iff(left, right) => vec![left, right],
            Kind::Call(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
            Kind::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, node)| node)).collect(),
            Kind::And(parts) | Kind::Or(parts) => parts.iter().collect(),
            Kind::If(parts) => parts.iter().collect(),
            Kind::Quantified(quantified) => quantified.filter.iter().chain([&quantified.body]).collect(),
            Kind::Mail(mail) => {
                let fields = mail.message.iter().flat_map(|message| &message.fields);
                mail.receiver.iter().chain(fields).chain(&mail.sender).collect()
            }
            Kind::Modal(modal) => modal.operands(),
        }
    }

    /// Whether this node or any of its operands, however deep, passes the test.
    pub fn contains(&self, test: &impl Fn(&Node<'t>) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }
}

impl<'t> Modal<'t> {
    pub fn operands(&self) -> Vec<&Node<'t>> {
        match self {
            Self::Paths(_, only)
            | Self::Knows(_, only)
            | Self::GroupKnows(_, _, only)
            | Self::Obliged(_, only)
            | Self::Chance(_, _, only) => {
                vec![only]
            }
            Self::Branching(_, temporal)
            | Self::Linear(temporal)
            | Self::Strategy(_, temporal)
            | Self::Budget(_, _, temporal) => match temporal {
                Temporal::Next(only) | Temporal::Eventually(only, _) | Temporal::Always(only, _) => vec![only],
                Temporal::Until(hold, goal, _) => vec![hold, goal],
            },
        }
    }
}
