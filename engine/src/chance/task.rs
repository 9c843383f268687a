//! One question about a probability, on one model: from the game to a verdict.

use std::cmp::Ordering;

use num_rational::BigRational;
use num_traits::{One, Zero};

use super::build::{Arena, Lineup, Symmetry};
use super::effort::{Attempt, Effort, Obstacle, optional, refuse};
use super::game::Side;
use super::goal::Goal;
use super::number::{Interval, Number};
use super::reach::{Quest, Reach};
use super::solve::{self, Certainty};
use crate::model::{AgentId, ExprId, Model, Odds, Query, Relation, Timing};

/// What settling a threshold that lies inside an interval may cost, in each of the two ways.
const SETTLING_ALLOWANCE: u64 = 1 << 31;
const NARROWEST: f64 = 1e-12;

#[derive(Clone)]
pub struct Task {
    pub model: Model,
    pub coalition: Vec<AgentId>,
    pub goal: Goal,
    pub seeker: Side,
    pub bar: Option<Bar>,
    /// Where a part of the formula has no value.
    pub undefined: ExprId,
    /// The opponents make only those joint moves that meet this.
    pub restraint: ExprId,
}

/// A level that the coalition claims to keep the probability of the goal above if it is the seeker,
/// and below if it is not.
#[derive(Clone)]
pub struct Bar {
    pub level: BigRational,
    pub is_strict: bool,
}

/// What is known in one state, about the formula that was asked.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub interval: Interval,
    /// Nothing without a threshold, or if it could not be settled.
    pub truth: Option<bool>,
    /// The value, if exact arithmetic was needed.
    pub fraction: Option<Box<BigRational>>,
}

impl Task {
    /// The state formulas of the path must be conditions. Without a coalition, every choice is the
    /// opponents', so `Pmax` is the most that they can make of it against nobody.
    pub fn new(mut model: Model, odds: &Odds, undefined: ExprId) -> Attempt<Self> {
        let coalition = odds.coalition.clone().unwrap_or_default();
        if model.timing == Timing::Interleaved && !coalition.is_empty() {
            return refuse("a coalition needs synchronous timing; without one, every choice is optimised together");
        }
        if model.recurring_formulas().next().is_some() {
            return refuse("probabilities cannot be combined with fairness conditions");
        }
        let goal = Goal::of(&mut model, &odds.path)?;
        let maximises = match odds.query {
            Query::Maximum | Query::Plain => odds.coalition.is_some(),
            Query::Minimum => odds.coalition.is_none(),
            Query::Threshold(relation, ..) => matches!(relation, Relation::Greater | Relation::AtLeast),
        };
        let bar = match odds.query {
            Query::Threshold(relation, numerator, denominator) => Some(Bar {
                level: Number::fraction(if goal.is_negated { denominator - numerator } else { numerator }, denominator),
                is_strict: matches!(relation, Relation::Less | Relation::Greater),
            }),
            _ => None,
        };
        let seeker = if maximises == goal.is_negated { Side::Opponents } else { Side::Coalition };
        Ok(Self { model, coalition, goal, seeker, bar, undefined, restraint: ExprId::TRUE })
    }

    /// Whether the coalition wants the formula that was asked about to be likely.
    pub fn maximises(&self) -> bool {
        (self.seeker == Side::Coalition) != self.goal.is_negated
    }

    /// What the formula reads of a state.
    pub fn conditions(&self) -> Vec<ExprId> {
        self.goal.conditions.iter().copied().chain([self.undefined]).collect()
    }

    pub fn lineup(&self, effort: &mut Effort) -> Attempt<Lineup> {
        let symmetry = Symmetry::of(&self.model, &self.coalition, &self.conditions(), effort)?;
        Ok(Lineup { symmetry, ..self.listed() })
    }

    /// Without counting, so that each state of the game is one of the model.
    pub fn listed(&self) -> Lineup {
        let (coalition, restraint) = (self.coalition.clone(), self.restraint);
        Lineup { coalition, restraint, ..Lineup::default() }
    }

    pub fn quest(&self, is_everywhere: bool) -> Quest<'_> {
        Quest { model: &self.model, goal: &self.goal, seeker: self.seeker, is_everywhere }
    }

    /// The judgement of the initial states together. With a horizon, a fault beyond it goes unnoticed.
    pub fn judge(&self, horizon: Option<u32>, width: f64, effort: &mut Effort) -> Attempt<Judgement> {
        let lineup = Lineup { horizon, ..self.lineup(effort)? };
        let arena = Arena::build(&self.model, &lineup, effort)?;
        self.worst(self.judge_states(&lineup, &arena, false, width, effort)?)
    }

    /// For each initial state of the arena, or for all of its states.
    pub fn judge_states(
        &self,
        lineup: &Lineup,
        arena: &Arena<f64>,
        is_everywhere: bool,
        width: f64,
        effort: &mut Effort,
    ) -> Attempt<Vec<Judgement>> {
        let mut is_undefined = false;
        if self.undefined != ExprId::FALSE {
            arena.read(&self.model, &[self.undefined], effort, |truths| is_undefined |= truths[0])?;
        }
        if is_undefined {
            return Err(Obstacle::Fault);
        }
        let reach = Reach::new(arena, self.quest(is_everywhere), effort)?;
        self.admit_fairness(&reach, effort)?;
        let intervals = solve::intervals(&reach, width, effort)?.into_iter();
        let mut judgements =
            Vec::from_iter(intervals.map(|interval| Judgement { interval, truth: None, fraction: None }));
        if let Some(bar) = &self.bar {
            Settling { task: self, bar, reach: &reach, judgements: &mut judgements }.run(
                lineup,
                is_everywhere,
                effort,
            )?;
        }
        for judgement in judgements.iter_mut().filter(|_| self.goal.is_negated) {
            judgement.interval = judgement.interval.complement();
            judgement.fraction = judgement.fraction.take().map(|fraction| Box::new(BigRational::one() - *fraction));
        }
        Ok(judgements)
    }

    /// A property must hold in every initial state, so the opponents choose among them.
    pub fn worst(&self, judgements: Vec<Judgement>) -> Attempt<Judgement> {
        let pick: fn(f64, f64) -> f64 = if self.maximises() { f64::min } else { f64::max };
        let worse = |one: Judgement, other: Judgement| Judgement {
            interval: Interval {
                low: pick(one.interval.low, other.interval.low),
                high: pick(one.interval.high, other.interval.high),
            },
            truth: match (one.truth, other.truth) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (one, other) => one.and(other),
            },
            fraction: one.fraction.zip(other.fraction).map(|(a, b)| if self.maximises() { a.min(b) } else { a.max(b) }),
        };
        judgements.into_iter().reduce(worse).map_or_else(|| refuse("the model has no initial state"), Ok)
    }

    /// Fair actions constrain only what happens in the long run. They change nothing for a goal that
    /// some number of rounds settles, for a seeker that has all choices, or for an avoider that has
    /// them all but cannot put the goal off for ever while it is within reach.
    fn admit_fairness(&self, reach: &Reach<f64>, effort: &mut Effort) -> Attempt<()> {
        let chooses = |side| (0..reach.game.nodes()).any(|node| reach.is_open(node) && reach.game.chooses(side, node));
        if self.model.fairness.is_empty() || self.goal.is_bounded() || !chooses(self.seeker.other()) {
            return Ok(());
        }
        if !chooses(self.seeker) && !solve::can_stall(reach, effort)? {
            return Ok(());
        }
        refuse(
            "fairness could change this probability, and is not taken into account; give the formula a deadline, \
             or drop the fair actions and allow an unfair scheduler",
        )
    }
}

/// Decides a threshold for each root, by the cheapest means that is enough.
struct Settling<'a> {
    task: &'a Task,
    bar: &'a Bar,
    reach: &'a Reach<f64>,
    judgements: &'a mut [Judgement],
}

impl Settling<'_> {
    fn run(mut self, lineup: &Lineup, is_everywhere: bool, effort: &mut Effort) -> Attempt<()> {
        if self.bar.level.is_zero() || self.bar.level.is_one() {
            return self.on_the_graph(effort);
        }
        if self.by_intervals() {
            return Ok(());
        }
        let mut allowed = Effort::new(effort.control, SETTLING_ALLOWANCE);
        if optional(self.by_fractions(lineup, is_everywhere, &mut allowed))?.is_some() {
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

    fn by_fractions(&mut self, lineup: &Lineup, is_everywhere: bool, effort: &mut Effort) -> Attempt<()> {
        let arena = Arena::<BigRational>::build(&self.task.model, lineup, effort)?;
        let reach = Reach::new(&arena, self.task.quest(is_everywhere), effort)?;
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
