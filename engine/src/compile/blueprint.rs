//! What the agents of one machine have in common.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Checked;
use super::actions::Repertoire;
use super::context::Text;
use super::definitions::Definitions;
use super::networks::Frame;
use super::types::{Set, Type};
use crate::diagnostic::Place;
use crate::model::{AgentId, Bounds, VarId};
use crate::project::{Machine, MachineId};
pub(super) use crate::syntax::LOCATION;
use crate::syntax::{Effect, Node};

/// The position of the environment among the blueprints.
pub(super) const SHARED: usize = 0;

pub(super) struct Blueprint<'p> {
    pub id: MachineId,
    pub drawing: &'p Machine,
    pub name: &'p str,
    /// Agents are numbered from 1 to this.
    pub count: i64,
    /// The count could not be worked out, so no agent's number is known to be wrong.
    pub has_broken_count: bool,
    pub first_agent: AgentId,
    pub first_variable: usize,
    pub variables_per_agent: usize,
    pub states: Rc<BTreeMap<&'p str, i64>>,
    /// Its own drawing, then the copies of sub-networks, each after the one that runs it.
    pub frames: Vec<Frame<'p>>,
    /// In the order of the model's variables.
    pub declarations: Vec<Rc<Declaration<'p>>>,
    pub variables: BTreeMap<&'p str, Checked<Rc<Declaration<'p>>>>,
    pub conditions: Definitions<'p, Node<'p>>,
    pub behaviours: Definitions<'p, Vec<Effect<'p>>>,
    pub repertoire: Repertoire<'p>,
    /// The blueprints that it may send to.
    pub acquaintances: BTreeSet<usize>,
    /// How many messages each incoming mailbox holds.
    pub capacity: usize,
    pub sent_names: OnceCell<BTreeSet<&'p str>>,
}

/// A variable, or an array, that each agent of a blueprint has.
pub(super) struct Declaration<'p> {
    pub name: &'p str,
    pub blueprint: usize,
    /// The frame whose state it holds, if it is a location.
    pub frame: Option<usize>,
    /// Its initial value, unless it is a location.
    pub initial: Option<Text<'p>>,
    pub kind: Type,
    pub bounds: Bounds,
    pub per: Option<Set>,
    /// The name by which the initial value reads an element's index.
    pub index_name: Option<&'p str>,
    /// Where its elements start among one agent's variables.
    pub offset: usize,
    pub sight: Sight,
    pub origin: Place,
}

/// Which other agents see a variable.
pub(super) enum Sight {
    /// Each agent sees the element that it indexes.
    Owner,
    All,
    Blueprints(Vec<usize>),
}

impl Blueprint<'_> {
    pub fn is_indexed(&self) -> bool {
        self.id != MachineId::Environment && !self.drawing.count.trim().is_empty()
    }

    pub fn numbers(&self) -> Bounds {
        Bounds { low: 1, high: self.count }
    }

    pub fn agent(&self, number: i64) -> AgentId {
        self.first_agent + (number - 1) as usize
    }

    pub fn agent_name(&self, number: i64) -> String {
        if self.is_indexed() { format!("{}[{number}]", self.name) } else { self.name.to_owned() }
    }

    pub fn variable(&self, number: i64, declaration: &Declaration, index: i64) -> VarId {
        let first = self.first_variable + (number - 1) as usize * self.variables_per_agent + declaration.offset;
        VarId::new(first + (index - declaration.indices().low) as usize)
    }
}

impl Declaration<'_> {
    /// A plain variable has the one index 0.
    pub fn indices(&self) -> Bounds {
        self.per.as_ref().map_or(Bounds::exactly(0), |per| per.bounds)
    }

    pub fn is_per_agent_of(&self, blueprint: usize) -> bool {
        self.per.as_ref().is_some_and(|per| per.kind == Type::Agent(blueprint))
    }

    /// The elements of a variable of the environment that an agent sees.
    pub fn shown_to(&self, blueprint: usize, number: i64) -> Option<Bounds> {
        match &self.sight {
            Sight::Owner => self.is_per_agent_of(blueprint).then_some(Bounds::exactly(number)),
            Sight::All => Some(self.indices()),
            Sight::Blueprints(blueprints) => blueprints.contains(&blueprint).then(|| self.indices()),
        }
    }
}
