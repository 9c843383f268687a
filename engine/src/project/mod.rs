//! A project as it is drawn and saved. Expressions are text and references are names, so any
//! drawing can be held and saved, however wrong.
//!
//! A file leaves out every field that is `""`, `false`, `[]` or `None`, so those must be the defaults.

mod condition;
mod configure;
mod file;
pub mod floor;
pub mod scenario;

use serde::{Deserialize, Serialize};

pub use configure::apply_settings;
pub(crate) use configure::rewrite;
pub use file::{FormatVersion, Locator, MAX_FILE_BYTES, locate, locate_configuration, read, write};
pub use floor::Floor;
pub use scenario::Scenario;

/// Everything that a project file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Project {
    pub version: FormatVersion,
    pub name: String,
    pub description: String,
    #[serde(skip_serializing_if = "file::is_default")]
    pub timing: Timing,
    /// Turns off the search for deadlocks that checking a whole project includes.
    pub allow_deadlocks: bool,
    /// Lets an interleaved participant wait forever although it has another legal action.
    pub unfair_scheduler: bool,
    pub constants: Vec<Constant>,
    /// Named types, such as `{red, green}` or `0..N`.
    pub types: Vec<Definition>,
    /// Each with its fields, such as `price: 0..3`.
    pub messages: Vec<Definition>,
    pub resources: Vec<Resource>,
    pub environment: Machine,
    pub templates: Vec<Machine>,
    pub floor: Option<Floor>,
    /// Named conditions on the global state, for use in formulas.
    pub propositions: Vec<Definition>,
    /// Named lists of agents and templates, for use in formulas.
    pub groups: Vec<Definition>,
    /// Conditions that hold infinitely often on a fair run.
    pub fairness: Vec<String>,
    pub properties: Vec<Property>,
    /// Invariants that help a proof for any number of agents. They are proved, never assumed.
    pub lemmas: Vec<Definition>,
    pub scenarios: Vec<Scenario>,
    /// Config-settings that are kept with the project.
    pub configurations: Vec<Configuration>,
}

/// Who acts in a round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    /// Every participant acts in every round.
    #[default]
    Synchronous,
    /// One participant acts per round.
    Interleaved,
}

/// A number that [`crate::source::Options`] can override.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Constant {
    pub name: String,
    pub value: i64,
}

/// A text with a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    pub text: String,
}

/// Something that transitions consume or produce.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resource {
    pub name: String,
    /// A constant expression above which production is lost. Empty means no limit.
    pub capacity: String,
    /// A round costs the largest of the agents' costs, as time does, and not their sum.
    pub by_maximum: bool,
}

/// The environment, a template for agents, or a sub-network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Machine {
    pub name: String,
    /// How many agents a template gives, as a constant expression. Empty means one agent that
    /// needs no index.
    pub count: String,
    /// A sub-network gives no agents. It runs inside the states that name it.
    pub is_network: bool,
    /// The templates whose agents this one may send messages to.
    pub acquaintances: Vec<String>,
    /// How many messages each incoming mailbox holds, as a constant expression.
    pub mailbox: String,
    /// Allows `wait` at any time, not only when nothing else is legal.
    pub may_wait: bool,
    pub variables: Vec<Variable>,
    /// Named guards.
    pub conditions: Vec<Definition>,
    /// Named effects.
    pub behaviours: Vec<Definition>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    /// The environment's answers to actions. Templates have none.
    pub reactions: Vec<Reaction>,
    /// Actions that synthesis may restrict.
    pub configurable: Vec<String>,
    /// Actions that a fair run takes if they stay legal.
    pub weakly_fair: Vec<String>,
    /// Actions that a fair run takes if they are legal again and again.
    pub strongly_fair: Vec<String>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variable {
    pub name: String,
    /// `bool`, `{a, b}`, `0..N`, a named type, or a template's name for a reference to an agent.
    pub domain: String,
    /// Makes an array: one element per agent of a template, or per value of a type.
    pub per: String,
    /// A constant expression, or `any`. Empty means the domain's first value.
    pub initial: String,
    /// Which agents see a variable of the environment.
    #[serde(skip_serializing_if = "file::is_default")]
    pub shown_to: Audience,
}

/// The agents that a variable of the environment is shown to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Audience {
    #[default]
    Nobody,
    /// Each agent sees its own element of a variable that is one per agent.
    Owner,
    All,
    /// The agents of the named templates.
    Templates(Vec<String>),
}

/// A drawn state of one machine, unlike [`crate::model::State`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct State {
    pub name: String,
    pub initial: bool,
    /// A machine in a final state only waits.
    #[serde(rename = "final")]
    pub is_final: bool,
    /// The sub-network that runs to a final state before this state can be left.
    pub runs: String,
    /// The centre on the canvas. A state without one is placed by automatic layout.
    pub at: Option<Point>,
    pub colour: Option<Colour>,
}

/// A remark on the drawing, which means nothing to the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Note {
    pub text: String,
    /// The top left corner.
    pub at: Point,
    pub colour: Option<Colour>,
}

/// Colours are named, so that each theme can pick a shade that is readable in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colour {
    Red,
    Yellow,
    Green,
    Teal,
    Blue,
    Pink,
}

/// How an arrow is drawn. What is left out is chosen automatically. The points are relative, so
/// that moving a state edits nothing else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Route {
    /// Points that the arrow passes through, from halfway between its ends.
    pub bends: Vec<Point>,
    /// The centre of the label, from the middle of the arrow.
    pub label: Option<Point>,
}

/// x to the right, and y down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point(
    #[serde(deserialize_with = "file::finite")] pub f32,
    #[serde(deserialize_with = "file::finite")] pub f32,
);

/// An arrow: an action that leaves a state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transition {
    pub from: String,
    pub action: String,
    /// What the action ranges over, such as `i in Receiver`.
    pub parameters: String,
    pub guard: String,
    /// Such as `energy: 3, money: -1`. A negative cost is production.
    pub cost: String,
    pub outcomes: Vec<Outcome>,
    /// Of the whole arrow, or of its stem if it forks.
    pub route: Route,
    /// Where the arrow forks, from the centre of its source.
    pub fork: Option<Point>,
    pub colour: Option<Colour>,
}

/// One way in which a transition can end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outcome {
    pub to: String,
    /// May read every environment variable and the round's actions.
    pub condition: String,
    /// Such as `0.1` or `1/3`. Empty leaves the choice among outcomes open.
    pub probability: String,
    pub effects: String,
    /// Of this outcome's branch, if the arrow forks.
    pub route: Route,
}

/// Effects that the environment has whenever an agent takes an action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reaction {
    /// `Receiver[i].ask` fires once per agent, `any Receiver.ask` once per round.
    pub on: String,
    pub condition: String,
    pub effects: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Property {
    pub name: String,
    pub formula: String,
    /// What the formula asks, in plain words.
    pub description: String,
    /// A property that is off runs only when it is named.
    pub off: bool,
}

/// Config-settings that are kept under a name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Configuration {
    pub name: String,
    pub settings: Vec<Setting>,
}

/// A config-setting as text: the action is legal only in the views that satisfy the guard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setting {
    /// A template (`Receiver`) or one agent (`Receiver[2]`).
    pub agent: String,
    /// A bare name covers every value of the parameters; `pass(2)` covers one.
    pub action: String,
    /// A condition on the agent's view, written as a guard of that agent is.
    pub guard: String,
}

/// The environment, or a position among the project's templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MachineId {
    Environment,
    Template(usize),
}

/// One part of a project, by its position in the lists that hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Element {
    Constant(usize),
    Type(usize),
    Message(usize),
    Resource(usize),
    Machine(MachineId),
    Variable(MachineId, usize),
    Condition(MachineId, usize),
    Behaviour(MachineId, usize),
    State(MachineId, usize),
    Transition(MachineId, usize),
    /// A transition, then one of its outcomes.
    Outcome(MachineId, usize, usize),
    Reaction(MachineId, usize),
    Note(MachineId, usize),
    Proposition(usize),
    Group(usize),
    Fairness(usize),
    Property(usize),
    Lemma(usize),
    Scenario(usize),
    Floor(floor::Part),
}

/// A text field of an [`Element`], named as in the element's struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Name,
    Text,
    Count,
    Domain,
    Per,
    Initial,
    From,
    Action,
    Parameters,
    Guard,
    To,
    Condition,
    Effects,
    On,
    Formula,
    Capacity,
    Mailbox,
    Runs,
    Cost,
    Probability,
}

impl Project {
    pub fn machine(&self, id: MachineId) -> Option<&Machine> {
        match id {
            MachineId::Environment => Some(&self.environment),
            MachineId::Template(index) => self.templates.get(index),
        }
    }

    pub fn machine_mut(&mut self, id: MachineId) -> Option<&mut Machine> {
        match id {
            MachineId::Environment => Some(&mut self.environment),
            MachineId::Template(index) => self.templates.get_mut(index),
        }
    }

    /// The environment, then each template.
    pub fn machines(&self) -> impl Iterator<Item = (MachineId, &Machine)> {
        let templates = self.templates.iter().enumerate();
        std::iter::once((MachineId::Environment, &self.environment))
            .chain(templates.map(|(index, machine)| (MachineId::Template(index), machine)))
    }
}
