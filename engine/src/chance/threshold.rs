//! Decides a threshold: on the graph, by intervals, or in exact arithmetic.

use std::cmp::Ordering;

use num_rational::BigRational;
use num_traits::{One, Zero};

use super::build::Arena;
use super::effort::{Attempt, Effort, optional};
use super::game::Side;
use super::number::Interval;
use super::reach::Reach;
use super::solve::{self, Certainty};
use super::task::{Bar, Board, Judgement, Task};

/// What settling a threshold that lies inside an interval may cost, in each of the two ways.
const SETTLING_ALLOWANCE: u64 = 1 << 31;
const NARROWEST: f64 = 1e-12;

/// Decides a threshold for each root, by the cheapest means that is enough.
pub struct Settling<'a> {
    pub task: &'a Task,
    pub bar: &'a Bar,
    pub reach: &'a Reach<f64>,
    pub judgements: &'a mut [Judgement],
}

impl Settling<'_> {
    pub fn run(mut self, board: Board, effort: &mut Effort) -> Attempt<()> {
        if self.bar.level.is_zero() || self.bar.level.is_one() {
            return self.on_the_graph(effort);
        }
        if self.by_intervals() {
            return Ok(());
        }
        let mut allowed = Effort::new(effort.control, SETTLING_ALLOWANCE);
        if optional(self.by_fractions(board, &mut allowed))?.is_some() {
            return Ok(());
        }
        let mut allowed = Effort::new(effort.control, SETTLING_ALLOWANCE);
        if let Some(narrower) = optional(solve::intervals(self.reach, NARROWEST, &mut allowed))? {
            for (Judgement { interval, .. }, other) in self.judgements.iter_mut().zip(narrower) {
                *interval = Interval { low: interval.low.max(other.low), high: interval.high.min(other.high) };
            }
            self.by_intervals();
        }
        Ok(())
    }

    fn on_the_graph(&mut self, effort: &mut Effort) -> Attempt<()> {
        let certainties = solve::certainties(self.reach, effort)?;
        for (at, certainty) in certainties.into_iter().enumerate() {
            let order = certainty.value().unwrap_or(0.5).total_cmp(&f64::from(self.bar.level.is_one()));
            self.judgements[at].truth = self.truth(order, Some(certainty != Certainty::Nearly));
        }
        Ok(())
    }

    /// Tells whether that settled every root.
    fn by_intervals(&mut self) -> bool {
        let level = Interval::of_fraction(&self.bar.level);
        let order = |value: f64| match (value <= level.low, value >= level.high) {
            (true, true) => Ordering::Equal,
            (true, false) => Ordering::Less,
            _ => Ordering::Greater,
        };
        let is_attained = (!self.reach.game.is_concurrent() || self.task.goal.is_bounded()).then_some(true);
        for at in 0..self.judgements.len() {
            let interval = self.judgements[at].interval;
            let [low, high] = [interval.low, interval.high].map(|end| self.truth(order(end), is_attained));
            self.judgements[at].truth = low.filter(|_| low == high);
        }
        self.judgements.iter().all(|judgement| judgement.truth.is_some())
    }

    fn by_fractions(&mut self, board: Board, effort: &mut Effort) -> Attempt<()> {
        let arena = Arena::<BigRational>::build(&self.task.model, board.lineup, effort)?;
        let reach = Reach::new(&arena, self.task.quest(board.is_everywhere), effort)?;
        let fractions = solve::fractions(&reach, effort)?;
        let is_attained = (self.task.goal.is_bounded() || !solve::has_limits(&reach, effort)?).then_some(true);
        for (at, fraction) in fractions.into_iter().enumerate() {
            let truth = self.truth(fraction.cmp(&self.bar.level), is_attained);
            let interval = Interval::of_fraction(&fraction);
            self.judgements[at] = Judgement { interval, truth, fraction: Some(Box::new(fraction)) };
        }
        Ok(())
    }

    /// The claim's truth, given how the value compares to the level, and whether a seeker has a
    /// strategy that attains the value, if that is known. An avoider always has one.
    fn truth(&self, order: Ordering, is_attained: Option<bool>) -> Option<bool> {
        let is_seeker = self.task.seeker == Side::Coalition;
        match order {
            Ordering::Equal if self.bar.is_strict => Some(false),
            Ordering::Equal if is_seeker => is_attained,
            Ordering::Equal => Some(true),
            _ => Some((order == Ordering::Greater) == is_seeker),
        }
    }
}
