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

impl Formula {
    /// The formulas directly below this one.
    pub fn operands(&self) -> Vec<&Formula> {
        match self {
            Self::Atom(..) | Self::Allowed(..) | Self::Unsupported(_) => Vec::new(),
            Self::Not(formula)
            | Self::Knows(_, _, formula)
            | Self::Obliged { formula, .. }
            | Self::Paths(_, formula) => vec![formula],
            Self::And(parts) | Self::Or(parts) => parts.iter().collect(),
            Self::Implies(left, right) | Self::Iff(left, right) => vec![left, right],
            Self::Branching(_, temporal) | Self::Strategy(_, temporal) | Self::Linear(temporal) => match &**temporal {
                Temporal::Next(formula) | Temporal::Eventually(formula, _) | Temporal::Always(formula, _) => {
                    vec![formula]
                }
                Temporal::Until(hold, goal, _) => vec![hold, goal],
            },
        }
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
        let is_boolean = matches!(
            self,
            Self::Atom(..) | Self::Not(_) | Self::And(_) | Self::Or(_) | Self::Implies(..) | Self::Iff(..)
        );
        is_boolean && self.operands().into_iter().all(Self::is_plain)
    }

    /// Whether this formula or any below it passes the test.
    pub fn contains(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }
}
