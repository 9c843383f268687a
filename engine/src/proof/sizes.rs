//! Checks the small systems one by one, which finds the least size that fails, and the reachable
//! states from which lemmas are guessed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::agents::combinations;
use super::report::{Finding, Instance, Subject};
use super::theory::as_property;
use super::{Task, with_finding};
use crate::check::{self, Answer, Question, Verdict};
use crate::compile::{compile_for_any_size, compile_within};
use crate::control::{Control, Stoppable};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{ENVIRONMENT, Model, PropertyId};
use crate::project::{Element, Field, Project, Property};
use crate::source::Options;
use crate::space::{self, Job, Space};

/// Every proof has these sizes checked beside it, however long that takes.
pub const ALWAYS_SEARCHED: i64 = 3;
/// A size after one with more states than this draws on the allowance.
const CHEAP_STATES: f64 = 20_000.0;
const ALLOWANCE: Duration = Duration::from_secs(20);
const MAX_LISTED_VALUES: f64 = 4_000_000.0;

/// The reachable states of a small system.
pub struct Listing {
    pub model: Arc<Model>,
    pub states: Vec<Vec<i64>>,
}

/// What the small systems have shown about one invariant.
pub struct Target {
    pub subject: Subject,
    /// A failure or an error.
    pub refutation: Option<Answer>,
    /// Its formula has a mistake at some size, so it does not hold for every one.
    mistake: Option<Diagnostic>,
    /// It may have a mistake at a size that has not been searched.
    doubt: Option<Diagnostic>,
    /// Those of the largest size.
    pub warnings: Vec<String>,
    pub is_settled: bool,
}

pub struct Search<'t> {
    task: &'t Task,
    control: &'t Control,
    /// The task's project, with all the task's properties as its own, and then its lemmas.
    project: Project,
    pub targets: Vec<Target>,
    /// Every size up to this one has been checked.
    pub searched: i64,
    is_exhausted: bool,
    allowance: Duration,
    /// The most states that a system of the last size had.
    states: f64,
    /// Systems that are small enough to list, and have not been yet.
    unlisted: Vec<Arc<Model>>,
    listings: Vec<Listing>,
}

struct ListStates;

impl Job for ListStates {
    type Event = ();
    type Output = Vec<Vec<i64>>;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Self::Output> {
        // The environment sees every variable.
        space.views(ENVIRONMENT, space.reachable())
    }
}

impl<'t> Search<'t> {
    pub fn new(task: &'t Task, subjects: impl Iterator<Item = Subject>, control: &'t Control) -> Self {
        let target = |subject| Target {
            subject,
            refutation: None,
            mistake: None,
            doubt: None,
            warnings: Vec::new(),
            is_settled: false,
        };
        let targets: Vec<Target> = subjects.map(target).collect();
        let mut project = Project { properties: task.all_properties(), ..task.project.clone() };
        for (index, property) in project.properties.iter_mut().enumerate() {
            if targets.iter().any(|target| target.subject == Subject::Property(PropertyId::new(index))) {
                property.off = false;
            } else {
                property.formula = "true".to_owned();
            }
        }
        let lemmas = task.project.lemmas.iter().map(|lemma| as_property(&lemma.text));
        project.properties.extend(lemmas.map(|formula| Property { formula, ..Property::default() }));
        let (unlisted, listings) = (Vec::new(), Vec::new());
        Self {
            task,
            control,
            project,
            targets,
            searched: 0,
            is_exhausted: false,
            allowance: ALLOWANCE,
            states: 0.0,
            unlisted,
            listings,
        }
    }

    /// Goes on up to this size, as long as an invariant is open and the systems stay small.
    pub fn extend_to(&mut self, size: i64) -> Stoppable<()> {
        while self.searched < size && !self.is_exhausted && self.targets.iter().any(Target::is_open) {
            let next = self.searched + 1;
            let is_cheap = next <= ALWAYS_SEARCHED || self.states <= CHEAP_STATES;
            let (start, part) = (Instant::now(), self.control.part());
            let control = if is_cheap { part } else { part.with_time_limit(self.allowance) };
            let options = vec![Vec::from_iter(1..=next); self.task.constants.len()];
            self.states = 0.0;
            let mut tuples = combinations(&options).into_iter().filter(|sizes| sizes.contains(&next));
            self.is_exhausted = !tuples.all(|sizes| self.check(&sizes, &control));
            self.control.proceed()?;
            self.searched += i64::from(!self.is_exhausted);
            self.allowance = self.allowance.saturating_sub(if is_cheap { Duration::ZERO } else { start.elapsed() });
        }
        Ok(())
    }

    pub fn listings(&mut self) -> Stoppable<&[Listing]> {
        for model in std::mem::take(&mut self.unlisted) {
            let states = space::run(&model, self.task.engine, self.control, ListStates, |()| {})?;
            self.listings.push(Listing { model, states });
        }
        Ok(&self.listings)
    }

    /// The system of these sizes, or its first mistake.
    pub fn instance(&self, sizes: &[i64], control: &Control) -> Stoppable<Result<Instance, Diagnostic>> {
        let sizes: Vec<(String, i64)> = self.task.constants.iter().cloned().zip(sizes.iter().copied()).collect();
        let mut options = self.options();
        options.constants.extend(sizes.iter().cloned());
        let model = compile_within(&self.project, &options, control)?;
        Ok(model
            .map(|model| Instance { sizes, model: Arc::new(model) })
            .map_err(|mut mistakes| mistakes.swap_remove(0)))
    }

    /// The mistake in a formula at the sizes that the project has, which is then no matter of size.
    pub fn note_mistakes(&mut self) -> Stoppable<()> {
        let Ok(Instance { model, .. }) = self.instance(&[], self.control)? else { return Ok(()) };
        for at in 0..self.targets.len() {
            let mistake = self.mistake_of(at, &model).map(|mistake| self.placed(mistake.clone()));
            self.targets[at].refutation = mistake.map(|mistake| Verdict::Error(mistake).into());
        }
        Ok(())
    }

    /// Finds what may keep the project or a formula from compiling at some size. The theory must cover the project.
    pub fn note_doubts(&mut self) -> Stoppable<()> {
        let compiled = compile_for_any_size(&self.project, &self.options(), &self.task.constants, self.control)?;
        for at in 0..self.targets.len() {
            let mistake =
                compiled.as_ref().map_or_else(|mistakes| mistakes.first(), |model| self.mistake_of(at, model));
            self.targets[at].doubt =
                mistake.map(|mistake| self.obstacle("a text that may be a mistake at some size", mistake));
        }
        Ok(())
    }

    fn options(&self) -> Options {
        Options { formulas: Vec::new(), ..self.task.options.clone() }
    }

    fn mistake_of<'m>(&self, target: usize, model: &'m Model) -> Option<&'m Diagnostic> {
        model.properties[self.property(self.targets[target].subject)?].formula.as_ref().err()
    }

    fn obstacle(&self, construct: &str, mistake: &Diagnostic) -> Diagnostic {
        Diagnostic::error(self.placed(mistake.clone()).place, format!("{construct} ({})", mistake.message))
    }

    fn first_lemma(&self) -> usize {
        self.project.properties.len() - self.task.project.lemmas.len()
    }

    fn property(&self, subject: Subject) -> Option<PropertyId> {
        match subject {
            Subject::Property(id) => Some(id),
            Subject::Lemma(index) => Some(PropertyId::new(self.first_lemma() + index)),
            Subject::Deadlock => None,
        }
    }

    /// Moves a mistake from a further property to the text that it stands for.
    fn placed(&self, mistake: Diagnostic) -> Diagnostic {
        let Place::Field(Element::Property(index), _, span) = &mistake.place else { return mistake };
        let Some(formula) = index.checked_sub(self.first_lemma() - self.task.options.formulas.len()) else {
            return mistake;
        };
        let Some(lemma) = index.checked_sub(self.first_lemma()) else {
            return Diagnostic { place: Place::Formula(formula, span.clone()), ..mistake };
        };
        let text = &self.task.project.lemmas[lemma].text;
        let shift = if self.project.properties[*index].formula == *text { 0 } else { "AG(".len() };
        let [start, end] = [span.start, span.end].map(|offset| offset.saturating_sub(shift).min(text.len()));
        Diagnostic { place: Place::Field(Element::Lemma(lemma), Field::Text, start..end), ..mistake }
    }

    /// Whether every open invariant got an answer.
    fn check(&mut self, sizes: &[i64], control: &Control) -> bool {
        let open = Vec::from_iter((0..self.targets.len()).filter(|at| self.targets[*at].needs_checking()));
        let instance = match self.instance(sizes, control) {
            Ok(Ok(instance)) => instance,
            Err(_) => return false,
            Ok(Err(mistake)) => {
                open.into_iter().for_each(|at| self.note_mistake(at, sizes, &mistake));
                return true;
            }
        };
        let ids = Vec::from_iter(open.iter().map(|at| self.property(self.targets[*at].subject)));
        let (properties, deadlock) = (ids.iter().flatten().copied().collect(), ids.contains(&None));
        let question = Question { properties, deadlock, engine: self.task.engine, ..Question::default() };
        let mut report = check::check(&instance.model, &question, control, |_, _| {});
        let states = report.reachable_states.and_then(|count| count.parse().ok()).unwrap_or(f64::INFINITY);
        self.states = self.states.max(states);
        if states * instance.model.variables.len() as f64 <= MAX_LISTED_VALUES {
            self.unlisted.push(Arc::clone(&instance.model));
        }
        let (mut answers, mut is_complete) = (report.properties.into_iter().map(|(_, answer)| answer), true);
        for (at, id) in open.into_iter().zip(ids) {
            let Some(mut answer) = (if id.is_some() { answers.next() } else { report.deadlock.take() }) else {
                continue;
            };
            match answer.verdict {
                Verdict::Error(mistake) if id.is_some_and(|id| instance.model.properties[id].formula.is_err()) => {
                    self.note_mistake(at, sizes, &mistake);
                }
                Verdict::Fails | Verdict::Error(_) => {
                    if let Verdict::Error(fault) = &mut answer.verdict {
                        *fault = self.placed(fault.clone());
                    }
                    self.targets[at].refutation = Some(with_finding(answer, Finding::Failure(instance.clone())));
                }
                Verdict::Holds => {
                    let warnings = answer.warnings.iter().map(|warning| format!("at {instance}, {warning}"));
                    self.targets[at].warnings = warnings.collect();
                }
                Verdict::Unknown(_) | Verdict::Value => is_complete &= id.is_none(),
            }
        }
        is_complete
    }

    fn note_mistake(&mut self, target: usize, sizes: &[i64], mistake: &Diagnostic) {
        let sizes = Vec::from_iter(self.task.constants.iter().zip(sizes).map(|(name, size)| format!("{name}={size}")));
        let mistake = self.obstacle(&format!("a project that has a mistake at {}", sizes.join(", ")), mistake);
        self.targets[target].mistake.get_or_insert(mistake);
    }
}

impl Target {
    /// What keeps it from holding at every size, whatever an induction shows.
    pub fn flaw(&self) -> Option<&Diagnostic> {
        self.mistake.as_ref().or(self.doubt.as_ref())
    }

    /// Whether a larger size is worth checking for its sake.
    pub fn is_open(&self) -> bool {
        self.needs_checking() && self.subject != Subject::Deadlock
    }

    fn needs_checking(&self) -> bool {
        self.refutation.is_none() && !self.is_settled
    }
}
