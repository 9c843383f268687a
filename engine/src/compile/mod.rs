//! Compiles a project to the checked model.
//!
//! Templates, parameters and quantifiers are expanded, so each text is parsed once and lowered once
//! per agent and value. Every stage carries on past a mistake, and what depends on a broken
//! declaration fails without a message of its own.

mod actions;
mod any_size;
mod bindings;
mod blueprint;
mod chances;
mod context;
mod declarations;
mod definitions;
mod effects;
mod exclusion;
mod expression;
mod floor;
mod formulas;
mod fractions;
mod initial;
mod limits;
mod mail;
mod names;
mod networks;
mod policy;
mod probes;
mod properties;
mod reactions;
mod resources;
mod selection;
mod simplify;
#[cfg(test)]
pub(crate) mod sketch;
mod survey;
#[cfg(test)]
mod tests;
mod transitions;
mod types;
mod variables;
mod views;
mod writes;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::control::{Control, Stopped};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::model::{ActionId, AgentId, Bounds, ExprId, Fault, Model, VarId};
use crate::project::Project;
use crate::source::Options;
pub(crate) use any_size::compile_for_any_size;
use blueprint::Blueprint;
pub(crate) use policy::family_as_forall;
pub(crate) use survey::allowed_action;
use types::{Enumerations, Set};

/// Looking for a similar name reads every name, so only the first mistakes get a suggestion.
const MAX_SUGGESTIONS: usize = 100;

/// The model of a project, or every mistake in it. A mistake in one of the project's properties
/// spoils only that property.
pub fn compile(project: &Project, options: &Options) -> Result<Model, Vec<Diagnostic>> {
    compile_watched(project, options, None)
}

/// Like [`compile`], as a part of a job that can be stopped.
pub fn compile_within(
    project: &Project,
    options: &Options,
    control: &Control,
) -> Result<Result<Model, Vec<Diagnostic>>, Stopped> {
    let compiled = compile_watched(project, options, Some(control));
    control.proceed().map(|()| compiled)
}

fn compile_watched(project: &Project, options: &Options, control: Option<&Control>) -> Result<Model, Vec<Diagnostic>> {
    match &project.floor {
        Some(floor) => floor::compile(project, floor, options, control),
        None => lower(project, options, None, control).finish(),
    }
}

fn lower<'p>(
    project: &'p Project,
    options: &Options,
    floor: Option<Box<floor::Site<'p>>>,
    control: Option<&Control>,
) -> Compiler<'p> {
    let mut compiler = Compiler { floor, ..Compiler::new(project, control) };
    let mut scouted = Vec::new();
    // A stage stops the rest only at a limit, which it has reported.
    if !project.messages.is_empty() {
        let mut scout = Compiler { floor: compiler.floor.clone(), ..Compiler::new(project, control) };
        scout.post.is_scouting = true;
        let _ = scout.lower_machines(options);
        (compiler.post.plan, scouted) = (scout.post.plan, scout.diagnostics);
    }
    let _ = compiler.run(options);
    // What the scout failed at has no mailbox, which can hide the mistake from the second pass.
    scouted.retain(|diagnostic| diagnostic.severity == Severity::Error);
    if !compiler.has_errors() {
        compiler.diagnostics.extend(scouted);
    }
    compiler
}

/// The mistake has been reported, here or at the declaration that caused it.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Compiler<'p> {
    project: &'p Project,
    model: Model,
    globals: BTreeMap<&'p str, Checked<Global>>,
    enumerations: Enumerations,
    /// The environment, then each template.
    blueprints: Vec<Blueprint<'p>>,
    networks: Vec<networks::Frame<'p>>,
    post: mail::Post<'p>,
    floor: Option<Box<floor::Site<'p>>>,
    /// Which of an agent's picks take an action, by the action's name alone or with its arguments.
    takes: FxHashMap<(AgentId, &'p str, Option<ActionId>), ExprId>,
    /// The writes to the environment's variables.
    shared_writes: BTreeMap<VarId, Vec<writes::Write>>,
    usage: limits::Usage,
    any_size: Option<any_size::AnySize>,
    /// How often a name has ranged over agents, which makes a value depend on how many there are.
    censuses: usize,
    /// How many values have been made up, in a pass that gives no model.
    unknowns: usize,
    diagnostics: Vec<Diagnostic>,
    /// A text is lowered many times, and each of its mistakes is reported once.
    reported: FxHashSet<Place>,
}

/// What a name means throughout the project.
#[derive(Clone)]
enum Global {
    Constant(i64),
    Type(Set),
    Machine(usize),
    Network(usize),
    Proposition(ExprId, Rc<[Fault]>),
    Group(Rc<[AgentId]>),
}

impl<'p> Compiler<'p> {
    fn new(project: &'p Project, control: Option<&Control>) -> Self {
        Self {
            project,
            model: Model { timing: project.timing, forbids_deadlock: !project.allow_deadlocks, ..Model::default() },
            globals: BTreeMap::new(),
            enumerations: Enumerations::default(),
            blueprints: Vec::new(),
            networks: Vec::new(),
            post: mail::Post::default(),
            floor: None,
            takes: FxHashMap::default(),
            shared_writes: BTreeMap::new(),
            usage: limits::Usage::new(control),
            any_size: None,
            censuses: 0,
            unknowns: 0,
            diagnostics: Vec::new(),
            reported: FxHashSet::default(),
        }
    }

    fn lower_machines(&mut self, options: &Options) -> Checked<()> {
        self.declare_constants(&options.constants);
        self.declare_machines()?;
        self.nest_networks()?;
        self.declare_types();
        self.declare_messages();
        self.declare_resources();
        self.declare_variables()?;
        self.declare_mailboxes()?;
        (0..self.blueprints.len()).try_for_each(|blueprint| self.add_views(blueprint))?;
        self.declare_floor()?;
        self.declare_definitions();
        self.declare_actions()?;
        self.lower_initial_states();
        self.lower_transitions();
        self.lower_floor()?;
        self.lower_reactions();
        Ok(())
    }

    fn run(&mut self, options: &Options) -> Checked<()> {
        self.lower_machines(options)?;
        self.merge_shared_writes();
        self.deliver_mail()?;
        // A text with a mistake may be the one that sends or receives a message.
        if !self.has_errors() {
            self.warn_of_idle_messages();
        }
        self.put_in_force(&options.settings);
        self.declare_propositions();
        self.declare_groups();
        self.lower_fairness();
        self.check_size(&Place::Whole)?;
        self.lower_properties(options);
        self.lower_probes(&options.probes);
        Ok(())
    }

    fn finish(mut self) -> Result<Model, Vec<Diagnostic>> {
        if self.has_errors() {
            self.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
            return Err(self.diagnostics);
        }
        drop_repeated(&mut self.model.faults.raw);
        Ok(Model { warnings: self.diagnostics, ..self.model })
    }

    /// A value about which only its bounds are known.
    fn unknown(&mut self, bounds: Bounds) -> ExprId {
        self.unknowns += 1;
        self.model.exprs.variable(VarId::new(limits::MAX_VARIABLES as usize + self.unknowns), bounds)
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        // A whole element can have several mistakes, none of which depends on the agent.
        let is_text = !matches!(diagnostic.place, Place::Whole | Place::Element(_));
        let is_new = self.reported.insert(diagnostic.place.clone());
        if is_new || !is_text && self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    fn error(&mut self, place: Place, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(place, message))
    }

    /// Reports a name that is not known, and offers the nearest one that is.
    fn misspelt(&mut self, error: Diagnostic, typed: &str, known: impl FnOnce(&Self) -> Vec<String>) -> Reported {
        let is_repeat = matches!(error.place, Place::Field(..)) && self.reported.contains(&error.place);
        let is_worthwhile = !is_repeat && self.diagnostics.len() < MAX_SUGGESTIONS;
        let error = if is_worthwhile { error.suggesting(typed, known(self)) } else { error };
        self.report(error)
    }
}

/// Of several faults with one condition, only the first can ever be named.
fn drop_repeated(faults: &mut Vec<Fault>) {
    let mut seen = FxHashSet::default();
    faults.retain(|fault| fault.when != ExprId::FALSE && seen.insert(fault.when));
}

/// Tries every item, so that each gets to report its mistakes.
fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.into_iter().collect::<Vec<_>>().into_iter().collect()
}
