//! A project as a first-order theory, in which a template of any size is a sort.
//!
//! This is a second reading of the project's texts, beside `compile`, and it is a whitelist: what it
//! does not know is an obstacle, never skipped. It relies on `compile_for_any_size` for mistakes.
//! It has exactly the model's initial states and faultless rounds, and a fault wherever the model has one.

mod claims;
mod counting;
mod declarations;
mod definitions;
mod expression;
mod names;
mod outcomes;
mod reactions;
mod reader;
mod rounds;
mod settings;
mod writes;

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::terms::{FALSE, Sort, Symbol, TRUE, Term, Terms};
use crate::diagnostic::{Diagnostic, Place};
use crate::project::{Element, Machine, MachineId, Project};
use crate::source::Options;
pub use claims::{Claim, as_property, is_invariant};
use declarations::Declaration;
pub use declarations::StateVariable;
use names::Global;
pub use reader::Type;
pub use rounds::{Argument, Party};

/// The error names the construct that the theory does not cover.
pub type Covered<T> = Result<T, Diagnostic>;

const ENVIRONMENT: usize = 0;

pub struct Theory<'p> {
    project: &'p Project,
    options: &'p Options,
    pub terms: Terms,
    /// The values of enumerations, and the names of moves.
    pub names: IndexSet<String>,
    /// The environment, then each template.
    pub machines: Vec<Template<'p>>,
    globals: BTreeMap<&'p str, Covered<Global>>,
    pub variables: Vec<StateVariable>,
    pub parties: Vec<Party<'p>>,
    pub cases: Vec<Case>,
    /// With interleaved timing, the one move of the round.
    pub turn: Option<Symbol>,
    pub initial: Term,
    /// The round's choices are legal.
    pub round: Term,
    /// The next state is what a round without a fault makes of this one.
    pub update: Term,
    /// The round meets a model fault.
    pub fault: Term,
    /// So many agents add and subtract in one round that `update` may have the wrong total.
    pub excess: Term,
    /// A guard has no value in this state, or config-settings leave an agent without a legal action.
    pub stuck: Term,
}

pub struct Template<'p> {
    pub id: MachineId,
    pub name: &'p str,
    drawing: &'p Machine,
    /// Nothing for a template of any size.
    pub count: Option<i64>,
    /// For a template of any size, its first agent, once a text has named it.
    pub first: Option<Symbol>,
    declarations: BTreeMap<&'p str, Declaration>,
}

/// The rounds in which an action is taken. Together the cases have every round.
pub struct Case {
    /// Such as `Robot.enter`.
    pub name: String,
    pub arrows: Vec<Element>,
    pub taken: Term,
    /// With interleaved timing, the values of the turn in these rounds.
    pub turns: Vec<i64>,
}

impl<'p> Theory<'p> {
    /// The templates whose count is one of the `unbounded` constants have any size.
    pub fn new(project: &'p Project, options: &'p Options, unbounded: &[String]) -> Covered<Self> {
        refuse_foreign_parts(project)?;

        let mut theory = Self {
            project,
            options,
            terms: Terms::new(),
            names: IndexSet::new(),
            machines: Vec::new(),
            globals: BTreeMap::new(),
            variables: Vec::new(),
            parties: Vec::new(),
            cases: Vec::new(),
            turn: None,
            initial: TRUE,
            round: TRUE,
            update: TRUE,
            fault: FALSE,
            excess: FALSE,
            stuck: FALSE,
        };
        theory.declare(unbounded)?;
        theory.declare_moves()?;
        theory.read_initial_values()?;
        let mut parts = rounds::Parts::default();
        theory.read_transitions(&mut parts)?;
        theory.read_reactions(&mut parts)?;
        theory.merge_writes(parts)?;
        theory.read_propositions();
        theory.read_fairness()?;
        for part in [theory.initial, theory.round, theory.update, theory.fault, theory.stuck] {
            theory.check_size(part, Place::Whole)?;
        }
        Ok(theory)
    }

    pub fn sorts(&self) -> Vec<Sort> {
        (0..self.machines.len()).filter(|machine| self.is_sort(*machine)).collect()
    }

    pub fn initial_states(&self) -> Vec<Element> {
        let states = self.machines.iter().flat_map(|of| (0..of.drawing.states.len()).map(move |at| (of, at)));
        states.filter(|(of, at)| of.drawing.states[*at].initial).map(|(of, at)| Element::State(of.id, at)).collect()
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.globals.contains_key(name)
            || self.names.contains(name)
            || self.machines.iter().any(|machine| machine.declarations.contains_key(name))
    }

    fn is_sort(&self, machine: usize) -> bool {
        self.machines[machine].count.is_none()
    }

    fn intern(&mut self, name: &str) -> i64 {
        self.names.insert_full(name.to_owned()).0 as i64
    }

    fn code_of(&self, name: &str) -> Option<i64> {
        self.names.get_index_of(name).map(|code| code as i64)
    }

    fn check_size(&self, term: Term, place: Place) -> Covered<Term> {
        if self.terms.is_too_large(term) { Err(Diagnostic::error(place, "a model of this size")) } else { Ok(term) }
    }
}

impl Template<'_> {
    /// `index` is ignored where the machine has one agent that needs none.
    pub fn agent_name(&self, index: &str) -> String {
        let is_indexed = self.id != MachineId::Environment && !self.drawing.count.trim().is_empty();
        if is_indexed { format!("{}[{index}]", self.name) } else { self.name.to_owned() }
    }

    /// The numbers of its agents, with 0 standing for all those of a template of any size.
    fn numbers(&self) -> std::ops::RangeInclusive<i64> {
        self.count.map_or(0..=0, |count| 1..=count)
    }
}

fn refuse_foreign_parts(project: &Project) -> Covered<()> {
    let refuse = |element, construct: &str| Err(Diagnostic::error(Place::Element(element), construct));
    if project.floor.is_some() {
        return Err(Diagnostic::error(Place::Whole, "a floor"));
    }
    if !project.messages.is_empty() {
        return refuse(Element::Message(0), "messages");
    }
    for (id, machine) in project.machines() {
        if machine.is_network || machine.states.iter().any(|state| !state.runs.trim().is_empty()) {
            return refuse(Element::Machine(id), "sub-networks");
        }
    }
    Ok(())
}
