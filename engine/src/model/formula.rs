//! Formulas, with names resolved and quantifiers over agents expanded.

use super::{ActionId, AgentId, ExprId, ResourceId};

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
    Budget(Box<Budget>),
    Chance(Box<Odds>),
    /// CTL*: a quantifier over infinite paths. Its operand may hold [`Formula::Linear`] below
    /// boolean and linear operators. An LTL formula is `Paths(All, …)`.
    Paths(Quantifier, Box<Formula>),
    /// A temporal operator on the path that the enclosing [`Formula::Paths`] or [`Formula::Chance`] is about.
    Linear(Box<Temporal>),
    /// Holds however the environment prunes its own moves. Only the engine makes these.
    Robust(Box<Formula>),
    /// A formula of a logic that cannot be checked. Its verdict is `unknown`, with this reason.
    Unsupported(String),
}

/// The coalition can force the goal without ever having spent more than the amounts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    pub coalition: Vec<AgentId>,
    /// A resource is either pooled or held by single members. What is not listed is unlimited.
    pub amounts: Vec<Amount>,
    pub goal: Box<Temporal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Amount {
    pub resource: ResourceId,
    /// Without one, the members pool the resource.
    pub holder: Option<AgentId>,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    /// Never negative.
    Given(i64),
    /// `?`: the least that suffices.
    Asked,
    /// What the enclosing budget has left.
    Remaining,
}

/// A question about the probability of a path formula, which holds [`Formula::Linear`] below
/// boolean and linear operators.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Odds {
    /// Nothing if the formula has no `<…>`.
    pub coalition: Option<Vec<AgentId>>,
    pub query: Query,
    pub path: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Maximum,
    Minimum,
    /// `P=?`, which has an answer only where choices make no difference.
    Plain,
    /// With the numerator and denominator of a fraction from 0 to 1.
    Threshold(Relation, i64, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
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
    ($formula:expr, $iter:ident, $($borrow:tt)+) => {{
        let temporal = match $formula {
            Formula::Atom(..) | Formula::Allowed(..) | Formula::Unsupported(_) => return Vec::new(),
            Formula::Not(formula)
            | Formula::Knows(_, _, formula)
            | Formula::Obliged { formula, .. }
            | Formula::Paths(_, formula)
            | Formula::Robust(formula) => return vec![formula],
            Formula::Chance(odds) => return vec![$($borrow)+ odds.path],
            Formula::And(parts) | Formula::Or(parts) => return parts.$iter().collect(),
            Formula::Implies(left, right) | Formula::Iff(left, right) => return vec![left, right],
            Formula::Branching(_, temporal) | Formula::Strategy(_, temporal) | Formula::Linear(temporal) => temporal,
            Formula::Budget(budget) => $($borrow)+ budget.goal,
        };
        match $($borrow)+ **temporal {
            Temporal::Next(formula) | Temporal::Eventually(formula, _) | Temporal::Always(formula, _) => vec![formula],
            Temporal::Until(hold, goal, _) => vec![hold, goal],
        }
    }};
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
        operands!(self, iter, &)
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Formula> {
        operands!(self, iter_mut, &mut)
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

    /// For `AG p` without a deadline, `p`.
    pub(crate) fn invariant(&self) -> Option<&Formula> {
        let Self::Branching(Quantifier::All, temporal) = self else { return None };
        if let Temporal::Always(invariant, None) = &**temporal { Some(invariant) } else { None }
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
