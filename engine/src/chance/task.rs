//! One question about a probability, on one model: from the game to a verdict.

use num_rational::BigRational;
use num_traits::One;

use super::build::{Arena, Lineup, Quota, Symmetry};
use super::effort::{Attempt, Effort, Obstacle, optional, refuse};
use super::game::Side;
use super::goal::Goal;
use super::number::{Interval, Number};
use super::reach::{Quest, Reach};
use super::solve;
use super::threshold::Settling;
use crate::model::{AgentId, ExprId, Model, Odds, Query, Relation, Timing};

pub const WITH_FAIRNESS_CONDITIONS: &str = "probabilities cannot be combined with fairness conditions";

#[derive(Clone)]
pub struct Task {
    pub model: Model,
    pub coalition: Vec<AgentId>,
    pub goal: Goal,
    pub seeker: Side,
    pub bar: Option<Bar>,
    /// Where a part of the formula has no value.
    pub undefined: ExprId,
    /// The opponents make only those joint moves that meet this, and keep to these.
    pub restraint: ExprId,
    pub quotas: Vec<Quota>,
}

/// A task's game, and the states of it that are asked about.
#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub lineup: &'a Lineup,
    pub arena: &'a Arena<f64>,
    /// All states, and not only the initial ones.
    pub is_everywhere: bool,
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
            return refuse(WITH_FAIRNESS_CONDITIONS);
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
        Ok(Self { model, coalition, goal, seeker, bar, undefined, restraint: ExprId::TRUE, quotas: Vec::new() })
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
        Lineup { coalition, restraint, quotas: self.quotas.clone(), ..Lineup::default() }
    }

    pub fn quest(&self, is_everywhere: bool) -> Quest<'_> {
        Quest { model: &self.model, goal: &self.goal, seeker: self.seeker, is_everywhere }
    }

    /// The judgement of the initial states together. With a horizon, a fault beyond it goes unnoticed.
    pub fn judge(&self, horizon: Option<u32>, width: f64, effort: &mut Effort) -> Attempt<Judgement> {
        let lineup = Lineup { horizon, ..self.lineup(effort)? };
        let arena = Arena::build(&self.model, &lineup, effort)?;
        self.worst(self.judge_states(Board { lineup: &lineup, arena: &arena, is_everywhere: false }, width, effort)?)
    }

    /// One for each state that is asked about.
    pub fn judge_states(&self, board: Board, width: f64, effort: &mut Effort) -> Attempt<Vec<Judgement>> {
        let mut is_undefined = false;
        if self.undefined != ExprId::FALSE {
            board.arena.read(&self.model, &[self.undefined], effort, |truths| is_undefined |= truths[0])?;
        }
        if is_undefined {
            return Err(Obstacle::Fault);
        }
        let squeezed = optional(self.squeeze(board, width, effort))?.flatten();
        squeezed.map_or_else(|| self.solve(board, width, effort), Ok)
    }

    /// The value for a long deadline lies between those for a short one and for none, which often meet early.
    /// Trying that costs a fraction of what counting every round would.
    fn squeeze(&self, board: Board, width: f64, effort: &Effort) -> Attempt<Option<Vec<Judgement>>> {
        let Some(longest) = self.goal.long_deadline() else { return Ok(None) };
        let effort = &mut effort.share(board.arena.game.sweep_work().saturating_mul(longest.into()) / 2);
        let mut solve = |goal| Self { goal, ..self.clone() }.solve(board, width / 4.0, effort);
        let endless = solve(self.goal.with_long_deadlines(|_| None))?;
        for rounds in (3..u32::BITS).map(|power| 1 << power).take_while(|rounds| *rounds < longest) {
            let short = solve(self.goal.with_long_deadlines(|own| Some(own.min(rounds))))?;
            let between = Vec::from_iter(short.iter().zip(&endless).map(|(short, endless)| Judgement {
                interval: short.interval.hull(endless.interval),
                truth: short.truth.filter(|_| short.truth == endless.truth),
                fraction: None,
            }));
            if between.iter().all(|judgement| judgement.interval.width() <= width) {
                return Ok(between.iter().all(|judgement| self.is_settled(judgement)).then_some(between));
            }
        }
        Ok(None)
    }

    /// Whether the judgement decides the threshold, if there is one.
    pub fn is_settled(&self, judgement: &Judgement) -> bool {
        judgement.truth.is_some() == self.bar.is_some()
    }

    fn solve(&self, board: Board, width: f64, effort: &mut Effort) -> Attempt<Vec<Judgement>> {
        let reach = Reach::new(board.arena, self.quest(board.is_everywhere), effort)?;
        self.admit_fairness(&reach, effort)?;
        let intervals = solve::intervals(&reach, width, effort)?.into_iter();
        let mut judgements =
            Vec::from_iter(intervals.map(|interval| Judgement { interval, truth: None, fraction: None }));
        if let Some(bar) = &self.bar {
            Settling { task: self, bar, reach: &reach, judgements: &mut judgements }.run(board, effort)?;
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
