//! The names that hold throughout a project: constants, machines with their states, and types.

use std::collections::BTreeMap;

use index_vec::IndexVec;

use super::blueprint::{Blueprint, LOCATION, SHARED};
use super::context::{Access, Text};
use super::limits::MAX_AGENTS;
use super::networks::Frame;
use super::types::Type;
use super::{Checked, Compiler, Global};
use crate::diagnostic::{Diagnostic, Place, Repair};
use crate::model::{Agent, Bounds, ExprId};
use crate::project::{Element, Field, Machine, MachineId};
use crate::syntax::{self, ENVIRONMENT_NAME};

/// Words that the parser reads as names, but that mean something already.
const TAKEN: [&str; 3] = [LOCATION, "bool", "any"];

impl<'p> Compiler<'p> {
    pub(super) fn declare_constants(&mut self, overrides: &[(String, i64)]) {
        let constants = &self.project.constants;
        for (name, _) in overrides.iter().filter(|(name, _)| constants.iter().all(|constant| constant.name != *name)) {
            let error = Diagnostic::error(Place::Whole, format!("the project has no constant \"{name}\""));
            self.misspelt(error, name, |_| constants.iter().map(|constant| constant.name.clone()).collect());
        }
        for (index, constant) in constants.iter().enumerate() {
            let element = Element::Constant(index);
            let value = overrides.iter().rfind(|(name, _)| *name == constant.name).map_or(constant.value, |set| set.1);
            let meaning = Bounds::LIMIT.contains(value).then_some(Global::Constant(value)).ok_or_else(|| {
                self.error(Place::Element(element), format!("\"{}\" is too large; the limit is 2^60", constant.name))
            });
            self.define(element, &constant.name, meaning);
        }
    }

    pub(super) fn declare_machines(&mut self) -> Checked<()> {
        for (id, drawing) in self.project.machines() {
            let blueprint = self.blueprints.len();
            if drawing.is_network && id != MachineId::Environment {
                let states = self.states(id, drawing);
                self.declare_network(Frame::new(id, drawing, states));
                continue;
            }
            let is_unnamed = blueprint == SHARED && drawing.name.is_empty();
            let name = if is_unnamed { ENVIRONMENT_NAME } else { &drawing.name };
            let count_text = Text::field(Element::Machine(id), Field::Count, &drawing.count);
            let count = self.count(id, count_text);
            let total = self.model.agents.len() as u64 + count.unwrap_or(1) as u64;
            self.limit(total - 1, MAX_AGENTS, "agents", count_text.whole())?;
            let frame = Frame::new(id, drawing, self.states(id, drawing));
            self.blueprints.push(Blueprint {
                id,
                drawing,
                name,
                count: count.unwrap_or(1),
                has_broken_count: count.is_err(),
                first_agent: self.model.agents.next_idx(),
                first_variable: 0,
                variables_per_agent: 0,
                states: frame.states.clone(),
                frames: vec![frame],
                declarations: Vec::new(),
                variables: BTreeMap::new(),
                conditions: BTreeMap::new(),
                behaviours: BTreeMap::new(),
                repertoire: Default::default(),
                acquaintances: Default::default(),
                capacity: 1,
                sent_names: Default::default(),
            });
            self.define(Element::Machine(id), name, Ok(Global::Machine(blueprint)));
            self.globals.entry(ENVIRONMENT_NAME).or_insert(Ok(Global::Machine(SHARED)));
            self.add_agents(blueprint);
        }
        Ok(())
    }

    pub(super) fn declare_types(&mut self) {
        for (index, definition) in self.project.types.iter().enumerate() {
            let text = Text::field(Element::Type(index), Field::Text, &definition.text);
            let domain = self.parse(text, syntax::domain);
            let set = domain.and_then(|domain| self.context(text, Access::Constant, None).set(&domain));
            self.define(Element::Type(index), &definition.name, set.map(Global::Type));
        }
    }

    pub(super) fn define(&mut self, element: Element, name: &'p str, meaning: Checked<Global>) {
        if self.check_fresh(Text::field(element, Field::Name, name)).is_ok() {
            self.globals.insert(name, meaning);
        }
    }

    /// Checks that a name is one, and that nothing which every text can see has it yet.
    pub(super) fn check_fresh(&mut self, name: Text) -> Checked<()> {
        self.check_name(name)?;
        let is_shared = self.blueprints.first().is_some_and(|shared| shared.variables.contains_key(name.content));
        if TAKEN.contains(&name.content) {
            return Err(self.error(name.whole(), format!("\"{}\" is a reserved word", name.content)));
        }
        if is_shared || self.globals.contains_key(name.content) {
            return Err(self.error(name.whole(), format!("the name \"{}\" is already in use", name.content)));
        }
        Ok(())
    }

    pub(super) fn check_name(&mut self, name: Text) -> Checked<()> {
        if syntax::is_name(name.content) {
            return Ok(());
        }
        let message = match name.content {
            "" => "this needs a name".to_owned(),
            word => format!("\"{word}\" cannot be a name"),
        };
        let remedy = "use letters, digits and \"_\", start with a letter, and avoid reserved words";
        Err(self.report(Diagnostic::error(name.whole(), message).with_remedy(remedy)))
    }

    fn count(&mut self, id: MachineId, text: Text) -> Checked<i64> {
        let Some(node) = self.parse_optional(text, syntax::expression)? else { return Ok(1) };
        if id == MachineId::Environment {
            return Err(self.error(text.whole(), "there is one environment, so it has no count"));
        }
        match self.context(text, Access::Constant, None).constant(&node, Type::Integer)? {
            count @ 1.. => Ok(count),
            count => Err(self.error(text.whole(), format!("a template needs at least one agent, not {count}"))),
        }
    }

    fn states(&mut self, id: MachineId, drawing: &'p Machine) -> BTreeMap<&'p str, i64> {
        let mut states = BTreeMap::new();
        for (index, state) in drawing.states.iter().enumerate() {
            let name = Text::field(Element::State(id, index), Field::Name, &state.name);
            let _ = self.check_name(name);
            if state.name == LOCATION {
                self.error(name.whole(), format!("\"{LOCATION}\" is a reserved word"));
            }
            if *states.entry(name.content).or_insert(index as i64) != index as i64 {
                self.error(name.whole(), format!("there is already a state \"{}\"", state.name));
            }
        }
        let needs_states = id != MachineId::Environment || !drawing.states.is_empty();
        if needs_states && !drawing.states.iter().any(|state| state.initial) {
            let owner = if drawing.name.is_empty() { "this machine" } else { &drawing.name };

            let error =
                Diagnostic::error(Place::Element(Element::Machine(id)), format!("{owner} has no initial state"));
            self.report(match states.is_empty() {
                true => error.with_remedy("draw one"),
                false => error.with_repair("mark one of its states as initial", Repair::Start(id)),
            });
        }
        states
    }

    fn add_agents(&mut self, blueprint: usize) {
        let blueprint = &self.blueprints[blueprint];
        self.model.agents.extend((1..=blueprint.count).map(|number| Agent {
            name: blueprint.agent_name(number),
            machine: blueprint.id,
            template: blueprint.name.to_owned(),
            location: None,
            view: Vec::new(),
            actions: IndexVec::new(),
            moves: IndexVec::new(),
            finished: ExprId::FALSE,
        }));
    }
}
