//! Formulas, with names resolved and quantifiers over agents expanded.

use super::{ActionId, AgentId, ExprId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// A condition on one state, and how to show it to a person, such as `Receiver[1].trying`.
    Atom(ExprId, String),
    /// The agent's config-setting allows the action, whether or not its guard holds.
    Allowed(AgentId, ActionId),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Iff(Box<Formula>, Box<Formula>),
    /// CTL: a quantifier joined to one temporal operator over state formulas.
    Branching(Quantifier, Box<Temporal>),
    /// `K(a, f)` is what everybody in the group of `a` alone knows.
    Knows(Knowledge, Vec<AgentId>, Box<Formula>),
    /// Deontic `O`: the formula holds in every state that satisfies the agent's green condition.
    Obliged {
        agent: AgentId,
        green: ExprId,
        formula: Box<Formula>,
    },
    /// ATL: the agents can force the goal.
    Strategy(Vec<AgentId>, Box<Temporal>),
    /// CTL*: a quantifier over infinite paths. Its operand may hold [`Formula::Linear`] below
    /// boolean and linear operators. An LTL formula is `Paths(All, …)`.
    Paths(Quantifier, Box<Formula>),
    /// A temporal operator on the path that the enclosing [`Formula::Paths`] chose.
    Linear(Box<Temporal>),
    /// Holds however the environment prunes its own moves. Only the engine makes these.
    Robust(Box<Formula>),
    /// A formula of a logic that cannot be checked. Its verdict is `unknown`, with this reason.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    All,
    Exists,
}

/// The optional number is a deadline in rounds, as in `AF<=12`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Temporal {
    Next(Formula),
    Eventually(Formula, Option<u32>),
    Always(Formula, Option<u32>),
    Until(Formula, Formula, Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Knowledge {
    Everybody,
    Distributed,
    Common,
}

/// One body for the shared and the exclusive borrow of a formula's operands.
macro_rules! operands {
    ($formula:expr, $iter:ident, $borrow:ident) => {
        match $formula {
            Formula::Atom(..) | Formula::Allowed(..) | Formula::Unsupported(_) => Vec::new(),
            Formula::Not(formula)
            | Formula::Knows(_, _, formula)
            | Formula::Obliged { formula, .. }
            | Formula::Paths(_, formula)
            | Formula::Robust(formula) => vec![formula],
            Formula::And(parts) | Formula::Or(parts) => parts.$iter().collect(),
            Formula::Implies(left, right) | Formula::Iff(left, right) => vec![left, right],
            Formula::Branching(_, temporal) | Formula::Strategy(_, temporal) | Formula::Linear(temporal) => {
                match temporal.$borrow() {
                    Temporal::Next(formula) | Temporal::Eventually(formula, _) | Temporal::Always(formula, _) => {
                        vec![formula]
                    }
                    Temporal::Until(hold, goal, _) => vec![hold, goal],
                }
            }
        }
    };
}

impl Temporal {
    pub fn deadline(&self) -> Option<u32> {
        match self {
            Self::Next(_) => None,
            Self::Eventually(_, deadline) | Self::Always(_, deadline) | Self::Until(_, _, deadline) => *deadline,
        }
    }
}

impl Formula {
    /// The formulas directly below this one.
    pub fn operands(&self) -> Vec<&Formula> {
        operands!(self, iter, as_ref)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Formula> {
        operands!(self, iter_mut, as_mut)
    }

    /// Whether the outermost operator is a boolean one.
    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Not(_) | Self::And(_) | Self::Or(_) | Self::Implies(..) | Self::Iff(..))
    }

    /// The parts of a conjunction, however it is nested.
    pub fn conjuncts(&self) -> Vec<&Formula> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// Whether the formula speaks of one state alone, whatever the model's rounds and settings.
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Atom(..)) || self.is_boolean() && self.operands().into_iter().all(Self::is_plain)
    }

    /// Whether this formula or any below it passes the test.
    pub fn contains(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }
}
