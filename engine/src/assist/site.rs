//! Every text of a project that can hold a name.

use crate::project::floor::Part;
use crate::project::{Audience, Element, Field, MachineId, Project};

/// Where a text stands in a project. The vehicles of a traffic rule are its [`Field::On`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    Field(Element, Field),
    /// A variable of a machine, then one of the templates that it is shown to.
    Audience(MachineId, usize, usize),
    Configurable(MachineId, usize),
    WeaklyFair(MachineId, usize),
    StronglyFair(MachineId, usize),
    /// A named configuration, then one of its settings.
    SettingAgent(usize, usize),
    SettingAction(usize, usize),
    SettingGuard(usize, usize),
    Acquaintance(MachineId, usize),
    /// A scenario, then a position in one of its lists.
    Scenario(usize, ScenarioList, usize),
    /// The agent that a station of the floor is bound to.
    StationAgent(usize),
    FleetCount(usize),
}

/// The lists of a step have that step's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScenarioList {
    Constants,
    Start,
    Does(usize),
    Gives(usize),
    ExpectAfter(usize),
    Expect,
}

macro_rules! field_of {
    ($part:expr, $field:expr, [&], $($name:ident $member:ident),+) => {
        match $field { $(Field::$name => &$part.$member,)+ _ => return None }
    };
    ($part:expr, $field:expr, [&mut], $($name:ident $member:ident),+) => {
        match $field { $(Field::$name => &mut $part.$member,)+ _ => return None }
    };
}

/// One table for reading and for writing.
macro_rules! text_at {
    ($site:expr, $project:expr, $machine:ident, $get:ident, $as:ident, $($borrow:tt)+) => {
        Some(match $site {
            Site::Field(element, field) => match (element, field) {
                (Element::Constant(at), Field::Name) => $($borrow)+ $project.constants.$get(at)?.name,
                (Element::Type(at), Field::Name) => $($borrow)+ $project.types.$get(at)?.name,
                (Element::Type(at), Field::Text) => $($borrow)+ $project.types.$get(at)?.text,
                (Element::Proposition(at), Field::Name) => $($borrow)+ $project.propositions.$get(at)?.name,
                (Element::Proposition(at), Field::Text) => $($borrow)+ $project.propositions.$get(at)?.text,
                (Element::Group(at), Field::Name) => $($borrow)+ $project.groups.$get(at)?.name,
                (Element::Group(at), Field::Text) => $($borrow)+ $project.groups.$get(at)?.text,
                (Element::Message(at), _) => field_of!($project.messages.$get(at)?, field, [$($borrow)+], Name name, Text text),
                (Element::Lemma(at), _) => field_of!($project.lemmas.$get(at)?, field, [$($borrow)+], Name name, Text text),
                (Element::Resource(at), _) => field_of!($project.resources.$get(at)?, field, [$($borrow)+], Name name, Capacity capacity),
                (Element::Condition(id, at), _) => {
                    field_of!($project.$machine(id)?.conditions.$get(at)?, field, [$($borrow)+], Name name, Text text)
                }
                (Element::Behaviour(id, at), _) => {
                    field_of!($project.$machine(id)?.behaviours.$get(at)?, field, [$($borrow)+], Name name, Text text)
                }
                (Element::Machine(id), Field::Mailbox) => $($borrow)+ $project.$machine(id)?.mailbox,
                (Element::State(id, at), Field::Runs) => $($borrow)+ $project.$machine(id)?.states.$get(at)?.runs,
                (Element::Fairness(at), Field::Text) => $project.fairness.$get(at)?,
                (Element::Property(at), Field::Formula) => $($borrow)+ $project.properties.$get(at)?.formula,
                (Element::Machine(id), Field::Name) => $($borrow)+ $project.$machine(id)?.name,
                (Element::Machine(id), Field::Count) => $($borrow)+ $project.$machine(id)?.count,
                (Element::State(id, at), Field::Name) => $($borrow)+ $project.$machine(id)?.states.$get(at)?.name,
                (Element::Variable(id, at), _) => {
                    field_of!($project.$machine(id)?.variables.$get(at)?, field, [$($borrow)+],
                        Name name, Domain domain, Per per, Initial initial)
                }
                (Element::Transition(id, at), _) => {
                    field_of!($project.$machine(id)?.transitions.$get(at)?, field, [$($borrow)+],
                        From from, Action action, Parameters parameters, Guard guard, Cost cost)
                }
                (Element::Outcome(id, at, number), _) => {
                    field_of!($project.$machine(id)?.transitions.$get(at)?.outcomes.$get(number)?, field, [$($borrow)+],
                        To to, Condition condition, Probability probability, Effects effects)
                }
                (Element::Reaction(id, at), _) => {
                    field_of!($project.$machine(id)?.reactions.$get(at)?, field, [$($borrow)+],
                        On on, Condition condition, Effects effects)
                }
                (Element::Floor(part), _) => {
                    let floor = $project.floor.$as()?;
                    match part {
                        Part::Place(at) => field_of!(floor.places.$get(at)?, field, [$($borrow)+], Name name),
                        Part::Station(at) => field_of!(floor.stations.$get(at)?, field, [$($borrow)+], Name name),
                        Part::Zone(at) => field_of!(floor.zones.$get(at)?, field, [$($borrow)+], Name name),
                        Part::Fleet(at) => field_of!(floor.fleets.$get(at)?, field, [$($borrow)+], Name name, Count count),
                        Part::Rule(at) => field_of!(floor.rules.$get(at)?, field, [$($borrow)+], On vehicles, Guard guard),
                        _ => return None,
                    }
                }
                _ => return None,
            },
            Site::Audience(id, variable, at) => match $($borrow)+ $project.$machine(id)?.variables.$get(variable)?.shown_to {
                Audience::Templates(names) => names.$get(at)?,
                _ => return None,
            },
            Site::Configurable(id, at) => $project.$machine(id)?.configurable.$get(at)?,
            Site::WeaklyFair(id, at) => $project.$machine(id)?.weakly_fair.$get(at)?,
            Site::StronglyFair(id, at) => $project.$machine(id)?.strongly_fair.$get(at)?,
            Site::SettingAgent(of, at) => $($borrow)+ $project.configurations.$get(of)?.settings.$get(at)?.agent,
            Site::SettingAction(of, at) => $($borrow)+ $project.configurations.$get(of)?.settings.$get(at)?.action,
            Site::SettingGuard(of, at) => $($borrow)+ $project.configurations.$get(of)?.settings.$get(at)?.guard,
            Site::Acquaintance(id, at) => $project.$machine(id)?.acquaintances.$get(at)?,
            Site::Scenario(of, list, at) => {
                let scenario = $project.scenarios.$get(of)?;
                match list {
                    ScenarioList::Constants => $($borrow)+ scenario.constants.$get(at)?.name,
                    ScenarioList::Start => scenario.start.$get(at)?,
                    ScenarioList::Does(step) => scenario.steps.$get(step)?.does.$get(at)?,
                    ScenarioList::Gives(step) => scenario.steps.$get(step)?.gives.$get(at)?,
                    ScenarioList::ExpectAfter(step) => scenario.steps.$get(step)?.expect.$get(at)?,
                    ScenarioList::Expect => scenario.expect.$get(at)?,
                }
            }
            Site::StationAgent(at) => $($borrow)+ $project.floor.$as()?.stations.$get(at)?.agent,
            Site::FleetCount(at) => $($borrow)+ $project.floor.$as()?.fleets.$get(at)?.count,
        })
    };
}

impl Site {
    pub fn text(self, project: &Project) -> Option<&String> {
        text_at!(self, project, machine, get, as_ref, &)
    }

    pub fn text_mut(self, project: &mut Project) -> Option<&mut String> {
        text_at!(self, project, machine_mut, get_mut, as_mut, &mut)
    }

    /// The element that holds the text. A named configuration is none.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Field(element, _) => Some(element),
            Self::Audience(id, variable, _) => Some(Element::Variable(id, variable)),
            Self::Configurable(id, _)
            | Self::WeaklyFair(id, _)
            | Self::StronglyFair(id, _)
            | Self::Acquaintance(id, _) => Some(Element::Machine(id)),
            Self::Scenario(at, ..) => Some(Element::Scenario(at)),
            Self::StationAgent(at) => Some(Element::Floor(Part::Station(at))),
            Self::FleetCount(at) => Some(Element::Floor(Part::Fleet(at))),
            Self::SettingAgent(..) | Self::SettingAction(..) | Self::SettingGuard(..) => None,
        }
    }
}
