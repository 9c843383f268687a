//! With what probability a coalition can force a goal.
//!
//! `build` turns a model into a concurrent stochastic game, `reach` joins that with the formula, and
//! `solve` bounds its value. Markov chains, decision processes and turn-based games are the games
//! without matrices. `crowd` stands in for many opponents, at one size in `bracket` and at all in `sizes`.

mod automaton;
mod bracket;
mod build;
mod checker;
mod crowd;
mod effort;
mod game;
mod goal;
mod nested;
mod number;
mod reach;
mod rewrite;
mod shadow;
mod sizes;
mod solve;
mod strategy;
mod task;
#[cfg(test)]
pub(crate) mod tests;
mod threshold;

use crate::syntax::{self, Kind, Modal};
pub(crate) use checker::Checker;
pub use number::Interval;
pub(crate) use rewrite::{Substitution, condition_of};
pub use sizes::for_any_size;
pub use strategy::{Advice, Estimate, Strategy};

const MAX_SHOWN_FRACTION: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Contains the probability, and with `sizes` that of every size.
    pub interval: Interval,
    /// The probability itself, such as `1/3`, if a threshold took exact arithmetic.
    pub fraction: Option<String>,
    pub sizes: Option<Sizes>,
}

/// What is known about a probability as a template's count grows.
#[derive(Clone, Debug, PartialEq)]
pub struct Sizes {
    pub constant: String,
    /// The least size that has all the agents in the formula.
    pub least: i64,
    /// More agents can only lower the probability, and otherwise only raise it.
    pub maximises: bool,
    /// No number of agents takes the probability beyond this one.
    pub limit: Option<Interval>,
    /// A newcomer can idle unnoticed, so the least size is the other bound.
    pub has_null_action: bool,
    /// The sizes that were checked, in order.
    pub values: Vec<(i64, Interval)>,
    /// The least size that fails the threshold.
    pub failing: Option<i64>,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.sizes, self.fraction.as_ref().filter(|fraction| fraction.len() <= MAX_SHOWN_FRACTION)) {
            (Some(sizes), _) => {
                write!(f, "probability {} for every {} from {} on", self.interval, sizes.constant, sizes.least)
            }
            (None, Some(fraction)) => write!(f, "probability exactly {fraction}"),
            (None, None) => write!(f, "probability {}", self.interval),
        }
    }
}

impl Sizes {
    /// Why there is a bound on one side only, if so.
    pub fn caveat(&self) -> Option<&'static str> {
        let caveat = "the agents cannot idle unnoticed, so more of them may help, and no size bounds the others";
        (!self.has_null_action).then_some(caveat)
    }
}

/// Whether a formula has a probability in it.
pub fn asks_for_chance(formula: &str) -> bool {
    let is_chance = |kind: &Kind| matches!(kind, Kind::Modal(modal) if matches!(**modal, Modal::Chance(..)));
    syntax::formula(formula).is_ok_and(|sentence| sentence.body.contains(&|node| is_chance(&node.kind)))
}
