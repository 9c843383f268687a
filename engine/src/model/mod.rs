//! The checked model that every front end compiles to: typed, flat, and with origins.
//!
//! A round has two stages. First each agent picks a legal [`Move`] (with interleaved timing, one
//! agent does). Then each [`Update`] fires one of its rules that hold. Everything reads the old
//! state. A round has no successor if it meets a [`Fault`] or takes a variable out of its domain.

mod derived;
mod describe;
mod expr;
mod formula;
mod mail;
mod nesting;
mod settings;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::{IndexVec, define_index_type};

use crate::diagnostic::{Diagnostic, Place};
use crate::project::MachineId;
pub use crate::project::Timing;
pub use describe::shortened;
pub use expr::{Arithmetic, Bounds, Expr, ExprId, Exprs, Reads};
pub use formula::{Amount, Budget, Formula, Knowledge, Odds, Quantifier, Query, Relation, Size, Temporal};
pub use mail::{Fate, MailSlot, Mailbox, MailboxId, Mailboxes, Sending, Traffic};
pub use nesting::Nest;
pub use settings::{Scopes, Subject};
pub use table::Table;

define_index_type! { pub struct VarId = u32; }
define_index_type! { pub struct AgentId = u32; }
define_index_type! {
    /// An action of one agent.
    pub struct ActionId = u32;
}
define_index_type! {
    /// A move of one agent.
    pub struct MoveId = u32;
}
define_index_type! { pub struct UpdateId = u32; }
define_index_type! {
    /// A rule of one update.
    pub struct RuleId = u32;
}
define_index_type! { pub struct FaultId = u32; }
define_index_type! { pub struct PropertyId = u32; }
define_index_type! { pub struct ResourceId = u32; }

/// The environment is the first agent of every model, even where the source has none.
pub const ENVIRONMENT: AgentId = AgentId::from_raw_unchecked(0);

/// A value for every variable. States are ordered by their values, first variable first.
pub type State = IndexVec<VarId, i64>;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub language: Language,
    pub exprs: Exprs,
    pub variables: IndexVec<VarId, Variable>,
    /// In every reachable state, these variables equal these expressions, which read none of them.
    pub derived: BTreeMap<VarId, ExprId>,
    pub agents: IndexVec<AgentId, Agent>,
    /// No variable is assigned by two updates.
    pub updates: IndexVec<UpdateId, Update>,
    pub faults: IndexVec<FaultId, Fault>,
    pub mailboxes: Mailboxes,
    /// For the agents that run sub-networks.
    pub nests: BTreeMap<AgentId, Vec<Nest>>,
    pub resources: IndexVec<ResourceId, Resource>,
    /// Read through [`Model::subjects`].
    pub scopes: Scopes,
    /// The initial states are all those that satisfy this.
    pub initial: ExprId,
    pub timing: Timing,
    pub fairness: Vec<Fairness>,
    pub properties: IndexVec<PropertyId, Property>,
    /// One for each text that [`crate::source::Source::compile_probes`] was given.
    pub probes: Vec<Result<crate::step::Probe, Diagnostic>>,
    /// Whether checking the whole model includes the search for a deadlock.
    pub forbids_deadlock: bool,
    /// Whether a property lets the environment prune its moves.
    pub is_open: bool,
    /// Only if the project's floor has vehicles.
    pub floor: Option<Arc<crate::floor::Plant>>,
    pub warnings: Vec<Diagnostic>,
}

/// The language in which guards are written for this model's users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Project,
    Ispl,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// The name within its owner, such as `go[2]`.
    pub name: String,
    pub owner: AgentId,
    pub domain: Domain,
    pub origin: Place,
}

/// Every value is an integer: a boolean is 0 or 1, and a named value is its position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    Boolean,
    Integer {
        low: i64,
        high: i64,
    },
    Named(Arc<[String]>),
    /// 0 is nobody, and `n` is the n-th of these agents.
    Reference(Vec<AgentId>),
}

#[derive(Clone, Debug)]
pub struct Agent {
    /// Such as `Receiver[2]`.
    pub name: String,
    /// The drawing that shows this agent. Agents of one template share it.
    pub machine: MachineId,
    /// The name of that drawing, such as `Receiver`.
    pub template: String,
    /// The variable whose n-th value is the drawing's n-th state. Without one, the agent is in the
    /// drawing's first state.
    pub location: Option<VarId>,
    /// What the agent sees. See [`Model::see_alike`] for when the views of two agents line up.
    pub view: Vec<Seen>,
    pub actions: IndexVec<ActionId, Action>,
    /// Never empty.
    pub moves: IndexVec<MoveId, Move>,
    /// Holds where the agent is in a final state.
    pub finished: ExprId,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub variable: VarId,
    /// How the agent's own guards spell it, such as `go` or `Environment.go1`.
    pub spelling: String,
}

/// What a config-setting restricts. An action with parameters is one of these per value.
#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    /// Such as `Receiver[2]` in `grant(Receiver[2])`.
    pub arguments: Vec<String>,
    /// The config-setting in force, over the agent's view. True without one.
    pub allowed: ExprId,
}

/// One way to take an action. It is legal where its guard holds and its action is allowed.
#[derive(Clone, Debug)]
pub struct Move {
    pub action: ActionId,
    /// Reads only the agent's view. It leaves config-settings out.
    pub guard: ExprId,
    /// The transitions that this move can follow, in the drawing that [`Model::drawn_transitions`] names.
    pub transitions: Vec<usize>,
    /// In the order of the resources. A cost reads only the agent's view, and a negative one is production.
    pub costs: Vec<(ResourceId, ExprId)>,
    pub origin: Place,
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub name: String,
    /// Production above this is lost.
    pub capacity: Option<i64>,
    /// A round costs the largest of the agents' costs, and not their sum.
    pub by_maximum: bool,
    pub origin: Place,
}

/// Fires any one of its rules that hold. Variables that the rule does not assign keep their
/// values, as all do when no rule holds.
#[derive(Clone, Debug)]
pub struct Update {
    /// Whose nondeterminism the choice among rules is.
    pub owner: AgentId,
    pub rules: IndexVec<RuleId, Rule>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    /// Like the assigned values, may read the picks and the rules fired by earlier updates.
    pub when: ExprId,
    /// At most one for each variable.
    pub assignments: Vec<(VarId, ExprId)>,
    /// In a round without a fault, either none of an update's rules that hold has a chance, or all
    /// have positive ones that sum to 1. Updates draw independently.
    pub chance: Option<Chance>,
    pub origin: Place,
}

/// An exact fraction, which may read what a rule's condition may. The denominator is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chance {
    pub numerator: ExprId,
    pub denominator: ExprId,
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// May read the picks and the fired rules.
    pub when: ExprId,
    pub message: String,
    pub origin: Place,
}

#[derive(Clone, Debug)]
pub enum Fairness {
    /// Holds infinitely often. The formula itself is evaluated without fairness.
    Recurring(Formula),
    /// Infinitely often, one of the moves is picked or none of them is legal.
    Weak(AgentId, Vec<MoveId>),
    /// If one of the moves is legal infinitely often, one is picked infinitely often.
    Strong(AgentId, Vec<MoveId>),
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub text: String,
    /// A mistake in one property of a project leaves the rest of the model usable.
    pub formula: Result<Formula, Diagnostic>,
    /// States in which a part of the formula has no value, such as a division by zero.
    pub faults: Vec<Fault>,
    /// A property that is off runs only when it is named.
    pub off: bool,
    pub origin: Place,
}

impl Domain {
    pub fn bounds(&self) -> Bounds {
        let (low, high) = match self {
            Self::Boolean => (0, 1),
            Self::Integer { low, high } => (*low, *high),
            Self::Named(names) => (0, names.len() as i64 - 1),
            Self::Reference(agents) => (0, agents.len() as i64),
        };
        Bounds { low, high }
    }
}

impl Action {
    /// The name with its arguments.
    pub fn label(&self) -> String {
        match self.arguments.as_slice() {
            [] => self.name.clone(),
            arguments => format!("{}({})", self.name, arguments.join(", ")),
        }
    }
}

impl Agent {
    pub fn action_of(&self, picked: MoveId) -> &Action {
        &self.actions[self.moves[picked].action]
    }

    /// Whether a config-setting restricts one of its actions.
    pub fn has_settings(&self) -> bool {
        self.actions.iter().any(|action| action.allowed != ExprId::TRUE)
    }

    pub fn moves_of(&self, action: ActionId) -> Vec<MoveId> {
        self.moves.indices().filter(|candidate| self.moves[*candidate].action == action).collect()
    }

    /// The actions of some moves, each once, saying so if it has other moves too.
    pub fn describe_moves(&self, moves: &[MoveId]) -> Vec<String> {
        let mut counts: BTreeMap<ActionId, usize> = BTreeMap::new();
        moves.iter().for_each(|own| *counts.entry(self.moves[*own].action).or_default() += 1);
        let describe = |(action, count): (ActionId, usize)| match self.moves_of(action).len() {
            all if all > count => format!("{} ({count} of its {all} transitions)", self.actions[action].label()),
            _ => self.actions[action].label(),
        };
        counts.into_iter().map(describe).collect()
    }

    pub fn seen_variables(&self) -> Vec<VarId> {
        self.view.iter().map(|seen| seen.variable).collect()
    }
}

impl Update {
    /// The variables that some rule assigns, in order.
    pub fn variables(&self) -> Vec<VarId> {
        let assignments = self.rules.iter().flat_map(|rule| &rule.assignments);
        let mut variables: Vec<VarId> = assignments.map(|(variable, _)| *variable).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }
}

impl Model {
    /// The expression that reads a variable.
    pub fn read(&mut self, variable: VarId) -> ExprId {
        self.exprs.variable(variable, self.variables[variable].domain.bounds())
    }

    /// The expressions of all rules and faults, which alone may read a round's choices.
    pub fn round_expressions(&self) -> impl Iterator<Item = ExprId> {
        let rules = self.updates.iter().flat_map(|update| &update.rules);
        let of_rules = rules.flat_map(|rule| rule.assignments.iter().map(|(_, value)| *value).chain([rule.when]));
        of_rules.chain(self.faults.iter().map(|fault| fault.when))
    }

    /// Whether a config-setting restricts some action.
    pub fn has_settings(&self) -> bool {
        self.agents.iter().any(Agent::has_settings)
    }

    /// The formulas that a fair run meets infinitely often.
    pub fn recurring_formulas(&self) -> impl Iterator<Item = &Formula> {
        self.fairness.iter().filter_map(|fairness| match fairness {
            Fairness::Recurring(formula) => Some(formula),
            Fairness::Weak(..) | Fairness::Strong(..) => None,
        })
    }

    pub fn variables_of(&self, owners: impl Fn(AgentId) -> bool) -> Vec<VarId> {
        self.variables.indices().filter(|variable| owners(self.variables[*variable].owner)).collect()
    }

    /// The updates for which it matters to something else which rule they fire.
    pub fn observed_updates(&self) -> BTreeSet<UpdateId> {
        let mut observed = self.exprs.reads(self.round_expressions()).fired;
        observed.extend(self.environment_choices());
        observed
    }

    /// In an open model, the updates in which the environment has a choice of rule, which is then a part of its move.
    pub fn environment_choices(&self) -> Vec<UpdateId> {
        if !self.is_open {
            return Vec::new();
        }
        let is_own_choice = |update: &Update| {
            let followed = self.exprs.reads(update.rules.iter().map(|rule| rule.when)).fired;
            update.owner == ENVIRONMENT && update.rules.len() > 1 && followed.is_empty()
        };
        self.updates.indices().filter(|update| is_own_choice(&self.updates[*update])).collect()
    }

    /// Such as `Receiver[2].load`.
    pub fn variable_name(&self, variable: VarId) -> String {
        let variable = &self.variables[variable];
        format!("{}.{}", self.agents[variable.owner].name, variable.name)
    }

    pub fn value_name(&self, variable: VarId, value: i64) -> String {
        match &self.variables[variable].domain {
            Domain::Boolean => (value != 0).to_string(),
            Domain::Integer { .. } => value.to_string(),
            Domain::Named(names) => names[value as usize].clone(),
            Domain::Reference(_) if value == 0 => "none".to_owned(),
            Domain::Reference(agents) => self.agents[agents[value as usize - 1]].name.clone(),
        }
    }

    /// The position, among its drawing's states, of the state that an agent is in.
    pub fn drawn_state(&self, agent: AgentId, state: &State) -> usize {
        self.agents[agent]
            .location
            .map_or(0, |location| (state[location] - self.variables[location].domain.bounds().low) as usize)
    }
}
