//! Answers a model's properties, and keeps what their searches have shown about the model itself.

use std::sync::Arc;

use super::bracket::bracket;
use super::build::{Arena, Lineup};
use super::effort::{Attempt, Effort, Obstacle, optional, refuse};
use super::nested::Flattener;
use super::task::{Board, Judgement, Task};
use super::{Finding, solve};
use crate::check::{self, Answer, Detail, Question, Report, Verdict};
use crate::control::Control;
use crate::model::{ExprId, Formula, Model, Odds, Property, PropertyId, Query, Timing};

/// What the whole game may cost once small games have settled the threshold.
const NARROWING_ALLOWANCE: u64 = 1 << 31;
const UNSETTLED: &str =
    "the threshold lies within the bounds on the probability, and exact arithmetic could not settle it";

pub struct Checker<'a> {
    model: &'a Model,
    control: &'a Control,
    /// What the whole game may cost.
    pub allowance: u64,
    /// Faults have been ruled out elsewhere, so states beyond a deadline are of no interest.
    pub is_trusting: bool,
    /// The last game that was built. Several properties often share one.
    built: Option<(Lineup, Arena<f64>)>,
    is_fault_free: bool,
}

impl<'a> Checker<'a> {
    pub fn new(model: &'a Model, control: &'a Control) -> Self {
        let is_fault_free = model.faults.is_empty() && !model.has_settings();
        Self { model, control, allowance: Effort::UNLIMITED, is_trusting: false, built: None, is_fault_free }
    }

    /// It is right unless the model has a reachable fault.
    pub fn answer(&mut self, id: PropertyId) -> Answer {
        let property = &self.model.properties[id];
        self.control.report(|progress| progress.phase = format!("checking {}", property.name));
        let attempt = match &property.formula {
            Err(mistake) => return Verdict::Error(mistake.clone()).into(),
            Ok(Formula::Chance(odds)) => self.judge(property, odds).map(|judgement| self.verdict(odds, &judgement)),
            Ok(formula) => {
                let (mut flattener, mut formula) = (self.flattener(property), formula.clone());
                flattener.flatten(&mut formula, true).map(|()| self.on_sets(flattener.model, id, formula))
            }
        };
        attempt.unwrap_or_else(|obstacle| self.explain(id, obstacle))
    }

    pub fn excludes_faults(&self) -> bool {
        self.is_fault_free
    }

    /// What a check without properties would report, if the last search has shown it.
    pub fn report(&self, asks_for_deadlock: bool) -> Option<Report> {
        let (lineup, arena) =
            self.built.as_ref().filter(|(lineup, _)| self.is_fault_free && lineup.horizon.is_none())?;
        if arena.states.count() == 0 || asks_for_deadlock && self.is_deadlock_free(arena) != Ok(true) {
            return None;
        }
        let reachable_states = Some(arena.count(&lineup.symmetry).to_string());
        Some(Report {
            reachable_states,
            deadlock: asks_for_deadlock.then(|| Verdict::Holds.into()),
            ..Report::default()
        })
    }

    pub(super) fn flattener(&self, property: &Property) -> Flattener<'a> {
        let mut model = self.model.clone();
        let undefined = model.exprs.or(property.faults.iter().map(|fault| fault.when));
        Flattener { model, undefined, control: self.control }
    }

    pub(super) fn judge(&mut self, property: &Property, odds: &Odds) -> Attempt<Judgement> {
        if odds.query == Query::Plain && odds.coalition.is_some() {
            return refuse("a coalition either maximises or minimises; ask for Pmax=? or Pmin=?");
        }
        let mut task = self.flattener(property).task(odds)?;
        let width = self.control.interval_width();
        if odds.query != Query::Plain {
            return self.judge_task(&task, width);
        }
        let one = self.judge_task(&task, width / 2.0)?;
        let is_chain = |arena: &Arena<f64>| arena.layers[0] == 1 && arena.game.all_choices() == arena.game.nodes();
        // If small games gave the answer, the last game is another property's, and may hide choices that this one sees.
        let symmetry = task.lineup(&mut Effort::new(self.control, Effort::UNLIMITED))?.symmetry;
        let is_whole = |lineup: &Lineup| lineup.horizon.is_none() && lineup.symmetry == symmetry;
        if self.built.as_ref().is_some_and(|(lineup, arena)| is_whole(lineup) && is_chain(arena)) {
            return Ok(one);
        }
        task.seeker = task.seeker.other();
        let interval = one.interval.hull(self.judge_task(&task, width / 2.0)?.interval);
        if interval.width() > width {
            return refuse(format!("choices make this probability range over {interval}; ask for Pmin=? or Pmax=?"));
        }
        Ok(Judgement { interval, ..one })
    }

    fn judge_task(&mut self, task: &Task, width: f64) -> Attempt<Judgement> {
        let mut lineup = task.lineup(&mut Effort::new(self.control, Effort::UNLIMITED))?;
        let bounded = bracket(task, &lineup, width, self.control)?.map(|bracket| bracket.judgement);
        self.is_fault_free |= bounded.is_some();
        lineup.horizon = task.goal.horizon().filter(|_| bounded.is_some() || self.is_trusting);
        match bounded.filter(|judgement| task.is_settled(judgement)) {
            Some(judgement) if judgement.interval.width() <= width => Ok(judgement),
            Some(judgement) if judgement.truth.is_some() => {
                let whole = optional(self.judge_whole(task, lineup, width, self.allowance.min(NARROWING_ALLOWANCE)))?;
                Ok(whole.filter(|whole| whole.truth.is_some()).unwrap_or(judgement))
            }
            _ => self.judge_whole(task, lineup, width, self.allowance),
        }
    }

    fn judge_whole(&mut self, task: &Task, lineup: Lineup, width: f64, allowance: u64) -> Attempt<Judgement> {
        let effort = &mut Effort::new(self.control, allowance);
        let kept = self.built.take().filter(|(built, _)| *built == lineup);
        let arena = kept.map_or_else(|| Arena::build(&task.model, &lineup, effort), |(_, arena)| Ok(arena))?;
        // With interleaved timing, an agent that its settings leave no action just does not act.
        let may_strand = self.model.timing == Timing::Interleaved && self.model.has_settings();
        self.is_fault_free |= !lineup.symmetry.hides_faults && !may_strand;
        let (lineup, arena) = self.built.insert((lineup, arena));
        task.worst(task.judge_states(Board { lineup, arena, is_everywhere: false }, width, effort)?)
    }

    fn is_deadlock_free(&self, arena: &Arena<f64>) -> Attempt<bool> {
        let (effort, mut is_fine) = (&mut Effort::new(self.control, Effort::UNLIMITED), arena.is_lively.clone());
        if is_fine.contains(&false) {
            let finished = Vec::from_iter(self.model.agents.iter().skip(1).map(|agent| agent.finished));
            let mut states = is_fine.iter_mut();
            let mut note = |truths: &[bool]| states.next().into_iter().for_each(|it| *it |= !truths.contains(&false));
            arena.read(self.model, &finished, effort, &mut note)?;
        }
        if is_fine.contains(&false) {
            let is_goal = |node| is_fine.get(node as usize) == Some(&true);
            is_fine = solve::can_reach(&arena.game, is_goal, |_| true, effort)?;
        }
        Ok(!is_fine.contains(&false))
    }

    fn verdict(&self, odds: &Odds, judgement: &Judgement) -> Answer {
        let verdict = match (odds.query, judgement.truth) {
            (_, Some(true)) => Verdict::Holds,
            (_, Some(false)) => Verdict::Fails,
            (Query::Threshold(..), None) => Verdict::Unknown(UNSETTLED.to_owned()),
            _ if judgement.interval.width() <= self.control.interval_width() => Verdict::Value,
            _ => Verdict::Unknown("the bounds on the probability did not come any closer".to_owned()),
        };
        let fraction = judgement.fraction.as_ref().map(ToString::to_string);
        let finding = Finding { interval: judgement.interval, fraction, sizes: None };
        Answer { detail: Some(Detail::Chance(Arc::new(finding))), ..verdict.into() }
    }

    pub(super) fn explain(&self, id: PropertyId, obstacle: Obstacle) -> Answer {
        if obstacle == Obstacle::Fault {
            let answer = self.on_sets(self.model.clone(), id, Formula::Atom(ExprId::TRUE, "true".to_owned()));
            if let Verdict::Error(_) = answer.verdict {
                return answer;
            }
        }
        Verdict::Unknown(obstacle.to_string()).into()
    }

    /// Checks a formula without probabilities in a property's place.
    fn on_sets(&self, mut model: Model, id: PropertyId, formula: Formula) -> Answer {
        model.properties[id].formula = Ok(formula);
        let question = Question { properties: vec![id], ..Question::default() };
        check::check(&Arc::new(model), &question, self.control, |_, _| {}).properties.swap_remove(0).1
    }
}
