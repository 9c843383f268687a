//! A probability for any number of agents.
//!
//! The loose game of `crowd` is at least as hard for the coalition as every size. If agents have a
//! null action, a newcomer can idle, so each size is at least as hard as the one before. With a
//! deadline too, the values tend to that of the loose game, which then decides every threshold but
//! its own value.

mod scope;
mod texts;

use std::sync::Arc;

use super::checker::Checker;
use super::crowd::Crowd;
use super::effort::{Attempt, Effort, Obstacle, refuse};
use super::number::Interval;
use super::task::{Judgement, Task, WITH_FAIRNESS_CONDITIONS};
use super::{Finding, Sizes};
use crate::check::{Answer, Detail, Verdict};
use crate::compile::compile_within;
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::model::{Formula, Model, Odds, PropertyId, Query};
use crate::project::Project;
use crate::source::Options;
use scope::Scope;

/// How many sizes are tried, and how many once it is known that one of them fails.
const SIZES: i64 = 8;
const SIZES_TO_FAILURE: i64 = 256;
/// What each size after the least may cost.
const ALLOWANCE: u64 = 1 << 29;
const ALLOWANCE_TO_FAILURE: u64 = 1 << 33;
/// Three agents show whether a rule asks something of each of them, or of pairs.
const CROWD: usize = 3;

/// Answers a property for every value of a constant that is the count of some templates.
/// `on_progress` sees the finding grow.
pub fn for_any_size(
    project: &Project,
    options: &Options,
    constant: &str,
    property: PropertyId,
    control: &Control,
    on_progress: &mut dyn FnMut(&Finding),
) -> Answer {
    let scope = Scope::of(project, options, constant, property).map_err(End::from);
    let search = scope.and_then(|scope| Search::start(Family { scope, constant, property, control }));
    match search {
        Ok(search) => search.run(on_progress),
        Err(End::Obstacle(Obstacle::Refused(reason))) if reason != WITH_FAIRNESS_CONDITIONS => {
            let offer = format!("check fixed sizes instead, such as {constant}=3");
            Verdict::Unknown(format!("there are no bounds for any {constant}, as {reason}; {offer}")).into()
        }
        Err(end) => end.verdict().into(),
    }
}

/// The models of all sizes.
struct Family<'a> {
    scope: Scope,
    constant: &'a str,
    property: PropertyId,
    control: &'a Control,
}

enum End {
    Obstacle(Obstacle),
    Mistake(Diagnostic),
}

struct Search<'a> {
    family: Family<'a>,
    /// Nothing if the loose game has a fault that no size may have.
    limit: Option<Judgement>,
    is_threshold: bool,
    /// Some size is known to fail.
    must_fail: bool,
    sizes: Sizes,
}

impl Family<'_> {
    fn model(&self, size: i64) -> Result<(Model, Odds), End> {
        let mistake = |mistake| End::Mistake(self.at(size, mistake));
        let compiled =
            compile_within(&self.scope.project_at(size), &self.scope.options, self.control).map_err(Obstacle::from)?;
        let model = compiled.map_err(|mut all| mistake(all.swap_remove(0)))?;
        match model.properties[self.property].formula.clone().map_err(mistake)? {
            Formula::Chance(odds) if odds.query != Query::Plain && is_flat(&odds.path) => Ok((model, *odds)),
            _ => Err(Obstacle::Refused(NOT_FLAT.to_owned()).into()),
        }
    }

    fn at(&self, size: i64, mistake: Diagnostic) -> Diagnostic {
        Diagnostic { message: format!("with {}={size}, {}", self.constant, mistake.message), ..mistake }
    }

    fn judge(&self, size: i64, allowance: u64, is_fault_free: bool) -> Result<Judgement, End> {
        self.control.report(|progress| progress.phase = format!("checking {}={size}", self.constant));
        let (model, odds) = self.model(size)?;
        let mut checker = Checker::new(&model, self.control);
        (checker.allowance, checker.is_trusting) = (allowance, is_fault_free);
        checker.judge(&model.properties[self.property], &odds).map_err(|obstacle| {
            match checker.explain(self.property, obstacle.clone()).verdict {
                Verdict::Error(mistake) => End::Mistake(self.at(size, mistake)),
                _ => obstacle.into(),
            }
        })
    }

    /// The loose game, whether a newcomer can idle, and whether every agent always can.
    fn loose(&self, model: &Model, odds: &Odds, effort: &mut Effort) -> Attempt<(Task, bool, bool)> {
        let mut task = Checker::new(model, self.control).flattener(&model.properties[self.property]).task(odds)?;
        let symmetry = task.lineup(effort)?.symmetry;
        let (mut has_null_action, mut can_always_idle) = (true, true);
        for template in &self.scope.templates {
            let agents = Vec::from_iter(model.agents.indices().filter(|id| model.agents[*id].machine == *template));
            let agents = &agents[self.scope.least as usize..];
            if symmetry.hides_faults || !symmetry.classes.iter().any(|class| class.agents.ends_with(agents)) {
                return refuse(format!("the agents of {} are not alike", model.agents[agents[0]].template));
            }
            let crowd = Crowd::of(&task, agents, effort)?;
            has_null_action &= crowd.null_move().is_some();
            can_always_idle &= crowd.can_always_idle();
            task = crowd.loose(None);
        }
        Ok((task, has_null_action, can_always_idle))
    }
}

const NOT_FLAT: &str = "the formula is not one Pmax, Pmin or threshold over conditions and X, F, G and U";

fn is_flat(path: &Formula) -> bool {
    !path.contains(&|part| {
        !part.is_boolean() && !matches!(part, Formula::Atom(..) | Formula::Allowed(..) | Formula::Linear(_))
    })
}

impl<'a> Search<'a> {
    fn start(family: Family<'a>) -> Result<Self, End> {
        let (control, least) = (family.control, family.scope.least);
        control.report(|progress| progress.phase = format!("bounding any {}", family.constant));
        let (model, odds) = family.model(least.saturating_add(CROWD as i64))?;
        let (effort, width) = (&mut Effort::new(control, Effort::UNLIMITED), control.interval_width());
        let (mut task, has_null_action, can_always_idle) = family.loose(&model, &odds, effort)?;
        let limit = match task.judge(None, width, effort) {
            Err(Obstacle::Fault) => None,
            limit => Some(limit?),
        };
        let fails = |judgement: &Judgement| judgement.truth == Some(false);
        let mut must_fail = can_always_idle && task.goal.is_bounded() && limit.as_ref().is_some_and(fails);
        if let Some(bar) = task.bar.as_mut().filter(|bar| must_fail && bar.is_strict) {
            // Values that only tend to a strict threshold may all be beyond it.
            bar.is_strict = false;
            must_fail = fails(&task.judge(None, width, effort)?);
        }
        let sizes = Sizes {
            constant: family.constant.to_owned(),
            least,
            maximises: task.maximises(),
            limit: limit.as_ref().map(|limit| limit.interval),
            has_null_action,
            values: Vec::new(),
            failing: None,
        };
        Ok(Self { family, limit, is_threshold: task.bar.is_some(), must_fail, sizes })
    }

    fn run(mut self, on_progress: &mut dyn FnMut(&Finding)) -> Answer {
        let (count, allowance) =
            if self.must_fail { (SIZES_TO_FAILURE, ALLOWANCE_TO_FAILURE) } else { (SIZES, ALLOWANCE) };
        let (least, mut warnings, mut obstacle) = (self.sizes.least, Vec::new(), None);
        for size in least..least + count {
            on_progress(&self.finding());
            match self.family.judge(
                size,
                if size == least { Effort::UNLIMITED } else { allowance },
                self.limit.is_some(),
            ) {
                Ok(judgement) => {
                    self.sizes.values.push((size, judgement.interval));
                    self.sizes.failing = (judgement.truth == Some(false)).then_some(size);
                    if self.is_threshold && judgement.truth.is_none() {
                        warnings.push(format!("{}={size} is too close to the threshold to tell", self.sizes.constant));
                    }
                }
                Err(End::Obstacle(met)) => obstacle = Some(met),
                Err(mistake) => return mistake.verdict().into(),
            }
            if obstacle.is_some() || self.is_finished() {
                break;
            }
        }
        let verdict = self.verdict(obstacle.as_ref());
        if verdict == Verdict::Fails && self.sizes.failing.is_none() {
            warnings.push("the values come as close to their bound as one likes, but no size tried fails".to_owned());
        }
        Answer { detail: Some(Detail::Chance(Arc::new(self.finding()))), warnings, ..verdict.into() }
    }

    /// Whether more sizes would tell nothing new.
    fn is_finished(&self) -> bool {
        let (Some(limit), Some((_, last))) = (&self.limit, self.sizes.values.last()) else {
            return self.sizes.failing.is_some();
        };
        let has_met =
            self.sizes.has_null_action && last.hull(limit.interval).width() <= self.family.control.interval_width();
        self.sizes.failing.is_some() || limit.truth == Some(true) || has_met && !self.is_threshold
    }

    fn verdict(&self, obstacle: Option<&Obstacle>) -> Verdict {
        let Sizes { constant, values, .. } = &self.sizes;
        let tried = match values.last() {
            Some((last, _)) => format!("no {constant} up to {last} fails"),
            None => "no size was checked".to_owned(),
        };
        match (&self.limit, obstacle) {
            _ if self.sizes.failing.is_some() || self.must_fail => Verdict::Fails,
            (Some(Judgement { truth: Some(true), .. }), _) => Verdict::Holds,
            (Some(_), _) if !self.is_threshold && !values.is_empty() => Verdict::Value,
            (_, Some(stop @ Obstacle::Stopped(_))) => Verdict::Unknown(stop.to_string()),
            (None, _) => {
                Verdict::Unknown(format!("a fault cannot be ruled out for a large {constant}, though {tried}"))
            }
            (Some(_), _) => Verdict::Unknown(format!("the threshold lies between the bounds, and {tried}")),
        }
    }

    fn finding(&self) -> Finding {
        let sizes = self.sizes.clone();
        let first = sizes.values.first().filter(|_| sizes.has_null_action).map_or(Interval::ANY, |(_, value)| *value);
        let limit = sizes.limit.unwrap_or(Interval::ANY);
        let (low, high) = if sizes.maximises { (limit.low, first.high) } else { (first.low, limit.high) };
        Finding { interval: Interval { low, high }, fraction: None, sizes: Some(sizes) }
    }
}

impl End {
    fn verdict(self) -> Verdict {
        match self {
            Self::Obstacle(obstacle) => Verdict::Unknown(obstacle.to_string()),
            Self::Mistake(mistake) => Verdict::Error(mistake),
        }
    }
}

impl From<Obstacle> for End {
    fn from(obstacle: Obstacle) -> Self {
        Self::Obstacle(obstacle)
    }
}
