//! The smallest edits. Applying one yields its inverse, which holds only what was displaced.

use std::convert::identity;
use std::mem::{replace, swap};

use cellwright_engine::project::floor::Picture;
use cellwright_engine::project::{
    Configuration, Constant, Definition, Element, Machine, MachineId, Note, Outcome, Project, Property, Reaction,
    Resource, Route, Scenario, State, Timing, Transition, Variable,
};

use crate::studio::floor;

#[derive(Clone, Debug)]
pub enum Change {
    Floor(floor::edit::Change),
    Overview(Overview),
    Configurations(Vec<Configuration>),
    Traits(MachineId, Traits),
    Insert(Element, Part),
    Replace(Element, Part),
    Remove(Element),
}

/// The content of an [`Element`].
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Constant(Constant),
    Definition(Definition),
    Machine(Box<Machine>),
    Variable(Variable),
    State(State),
    Transition(Transition),
    Reaction(Reaction),
    Note(Note),
    Fairness(String),
    Property(Property),
    Resource(Resource),
    Scenario(Scenario),
}

/// What a project has besides its lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Overview {
    pub name: String,
    pub description: String,
    pub timing: Timing,
    pub allow_deadlocks: bool,
    pub unfair_scheduler: bool,
}

/// What a machine has besides its elements.
#[derive(Clone, Debug, PartialEq)]
pub struct Traits {
    pub name: String,
    pub count: String,
    pub acquaintances: Vec<String>,
    pub mailbox: String,
    pub may_wait: bool,
    pub configurable: Vec<String>,
    pub weakly_fair: Vec<String>,
    pub strongly_fair: Vec<String>,
}

/// The most far-reaching of the revision's numbers that a change renews.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    File,
    Source,
    Meaning,
}

impl Change {
    pub fn apply(self, project: &mut Project) -> Self {
        match self {
            Self::Floor(change) => Self::Floor(change.apply(project)),
            Self::Overview(overview) => Self::Overview(overview.exchange(project)),
            Self::Configurations(new) => Self::Configurations(replace(&mut project.configurations, new)),
            Self::Traits(id, traits) => Self::Traits(id, traits.exchange(machine(project, id))),
            Self::Insert(element, part) => {
                splice(project, element, false, Some(part));
                Self::Remove(element)
            }
            Self::Replace(element, part) => {
                Self::Replace(element, splice(project, element, true, Some(part)).expect("a part was taken"))
            }
            Self::Remove(element) => {
                Self::Insert(element, splice(project, element, true, None).expect("a part was taken"))
            }
        }
    }

    /// The floor plan that it puts in.
    pub fn plan_mut(&mut self) -> Option<&mut Picture> {
        match self {
            Self::Floor(floor::edit::Change::Whole(floor)) => floor.as_mut()?.picture.as_mut(),
            Self::Floor(floor::edit::Change::Parts(edit)) => edit.traits.as_mut()?.picture.as_mut(),
            _ => None,
        }
    }

    pub fn is_idle(&self, project: &Project) -> bool {
        match self {
            Self::Floor(change) => change.is_idle(project),
            Self::Overview(overview) => *overview == Overview::of(project),
            Self::Configurations(new) => *new == project.configurations,
            Self::Traits(id, traits) => project.machine(*id).is_some_and(|machine| *traits == Traits::of(machine)),
            Self::Replace(element, part) => Part::at(project, *element).as_ref() == Some(part),
            Self::Insert(..) | Self::Remove(_) => false,
        }
    }

    /// A verdict remembers its formula, so editing one property leaves the others current.
    pub fn impact(&self, project: &Project) -> Impact {
        match self {
            Self::Overview(new) if (new.timing, new.unfair_scheduler) == (project.timing, project.unfair_scheduler) => {
                Impact::Source
            }
            Self::Floor(change) => change.impact(project),
            Self::Configurations(_) => Impact::File,
            Self::Traits(id, new) => {
                let ticked = |old| Traits { configurable: new.configurable.clone(), ..Traits::of(old) };
                if project.machine(*id).map(ticked).as_ref() == Some(new) { Impact::Source } else { Impact::Meaning }
            }
            Self::Insert(Element::Note(..), _)
            | Self::Replace(Element::Note(..), _)
            | Self::Remove(Element::Note(..)) => Impact::File,
            Self::Replace(element, new @ (Part::State(_) | Part::Transition(_)))
                if Part::at(project, *element).map(Part::undrawn) == Some(new.clone().undrawn()) =>
            {
                Impact::File
            }
            Self::Insert(element, _) | Self::Replace(element, _) | Self::Remove(element)
                if matches!(element, Element::Property(_) | Element::Lemma(_) | Element::Scenario(_)) =>
            {
                Impact::Source
            }
            _ => Impact::Meaning,
        }
    }
}

impl Part {
    /// An outcome is edited as a part of its transition, so it has no part of its own.
    pub fn at(project: &Project, element: Element) -> Option<Self> {
        Some(match element {
            Element::Constant(index) => Self::Constant(project.constants.get(index)?.clone()),
            Element::Type(index) => Self::Definition(project.types.get(index)?.clone()),
            Element::Proposition(index) => Self::Definition(project.propositions.get(index)?.clone()),
            Element::Group(index) => Self::Definition(project.groups.get(index)?.clone()),
            Element::Fairness(index) => Self::Fairness(project.fairness.get(index)?.clone()),
            Element::Property(index) => Self::Property(project.properties.get(index)?.clone()),
            Element::Machine(id) => Self::Machine(Box::new(project.machine(id)?.clone())),
            Element::Variable(id, index) => Self::Variable(project.machine(id)?.variables.get(index)?.clone()),
            Element::State(id, index) => Self::State(project.machine(id)?.states.get(index)?.clone()),
            Element::Transition(id, index) => Self::Transition(project.machine(id)?.transitions.get(index)?.clone()),
            Element::Reaction(id, index) => Self::Reaction(project.machine(id)?.reactions.get(index)?.clone()),
            Element::Note(id, index) => Self::Note(project.machine(id)?.notes.get(index)?.clone()),
            Element::Message(index) => Self::Definition(project.messages.get(index)?.clone()),
            Element::Resource(index) => Self::Resource(project.resources.get(index)?.clone()),
            Element::Lemma(index) => Self::Definition(project.lemmas.get(index)?.clone()),
            Element::Scenario(index) => Self::Scenario(project.scenarios.get(index)?.clone()),
            Element::Condition(id, index) => Self::Definition(project.machine(id)?.conditions.get(index)?.clone()),
            Element::Behaviour(id, index) => Self::Definition(project.machine(id)?.behaviours.get(index)?.clone()),
            Element::Outcome(..) | Element::Floor(_) => return None,
        })
    }

    /// Without what only says how it is drawn.
    fn undrawn(self) -> Self {
        match self {
            Self::State(state) => Self::State(State { at: None, colour: None, ..state }),
            Self::Transition(transition) => Self::Transition(Transition { colour: None, ..unrouted(transition) }),
            other => other,
        }
    }
}

impl Overview {
    pub fn of(project: &Project) -> Self {
        Self {
            name: project.name.clone(),
            description: project.description.clone(),
            timing: project.timing,
            allow_deadlocks: project.allow_deadlocks,
            unfair_scheduler: project.unfair_scheduler,
        }
    }

    fn exchange(self, project: &mut Project) -> Self {
        Self {
            name: replace(&mut project.name, self.name),
            description: replace(&mut project.description, self.description),
            timing: replace(&mut project.timing, self.timing),
            allow_deadlocks: replace(&mut project.allow_deadlocks, self.allow_deadlocks),
            unfair_scheduler: replace(&mut project.unfair_scheduler, self.unfair_scheduler),
        }
    }
}

impl Traits {
    pub fn of(machine: &Machine) -> Self {
        Self {
            name: machine.name.clone(),
            count: machine.count.clone(),
            acquaintances: machine.acquaintances.clone(),
            mailbox: machine.mailbox.clone(),
            may_wait: machine.may_wait,
            configurable: machine.configurable.clone(),
            weakly_fair: machine.weakly_fair.clone(),
            strongly_fair: machine.strongly_fair.clone(),
        }
    }

    pub fn action_lists(&mut self) -> [&mut Vec<String>; 3] {
        [&mut self.configurable, &mut self.weakly_fair, &mut self.strongly_fair]
    }

    fn exchange(mut self, machine: &mut Machine) -> Self {
        swap(&mut self.name, &mut machine.name);
        swap(&mut self.count, &mut machine.count);
        swap(&mut self.acquaintances, &mut machine.acquaintances);
        swap(&mut self.mailbox, &mut machine.mailbox);
        swap(&mut self.may_wait, &mut machine.may_wait);
        swap(&mut self.configurable, &mut machine.configurable);
        swap(&mut self.weakly_fair, &mut machine.weakly_fair);
        swap(&mut self.strongly_fair, &mut machine.strongly_fair);
        self
    }
}

/// With its bends, its fork and its labels placed automatically.
pub fn unrouted(mut transition: Transition) -> Transition {
    let outcomes = transition.outcomes.drain(..).map(|outcome| Outcome { route: Route::default(), ..outcome });
    Transition { outcomes: outcomes.collect(), route: Route::default(), fork: None, ..transition }
}

fn machine(project: &mut Project, id: MachineId) -> &mut Machine {
    project.machine_mut(id).expect("a change names a machine that exists")
}

/// Takes the element out of its list, puts a part in its place, or both.
fn splice(project: &mut Project, element: Element, take: bool, put: Option<Part>) -> Option<Part> {
    macro_rules! within {
        ($list:expr, $index:expr, $kind:ident) => {
            within!($list, $index, $kind, identity, identity)
        };
        ($list:expr, $index:expr, $kind:ident, $unpack:expr, $pack:expr) => {{
            let put = put.map(|part| match part {
                Part::$kind(content) => content,
                other => unreachable!("{other:?} does not belong at {element:?}"),
            });
            let taken = $list.splice($index..$index + usize::from(take), put.map($unpack)).next();
            taken.map($pack).map(Part::$kind)
        }};
    }
    match element {
        Element::Constant(index) => within!(project.constants, index, Constant),
        Element::Type(index) => within!(project.types, index, Definition),
        Element::Proposition(index) => within!(project.propositions, index, Definition),
        Element::Group(index) => within!(project.groups, index, Definition),
        Element::Fairness(index) => within!(project.fairness, index, Fairness),
        Element::Property(index) => within!(project.properties, index, Property),
        Element::Machine(MachineId::Template(index)) => {
            within!(project.templates, index, Machine, |boxed| *boxed, Box::new)
        }
        Element::Variable(id, index) => within!(machine(project, id).variables, index, Variable),
        Element::State(id, index) => within!(machine(project, id).states, index, State),
        Element::Transition(id, index) => within!(machine(project, id).transitions, index, Transition),
        Element::Reaction(id, index) => within!(machine(project, id).reactions, index, Reaction),
        Element::Note(id, index) => within!(machine(project, id).notes, index, Note),
        Element::Message(index) => within!(project.messages, index, Definition),
        Element::Resource(index) => within!(project.resources, index, Resource),
        Element::Lemma(index) => within!(project.lemmas, index, Definition),
        Element::Scenario(index) => within!(project.scenarios, index, Scenario),
        Element::Condition(id, index) => within!(machine(project, id).conditions, index, Definition),
        Element::Behaviour(id, index) => within!(machine(project, id).behaviours, index, Definition),
        Element::Machine(MachineId::Environment) | Element::Outcome(..) | Element::Floor(_) => {
            unreachable!("{element:?} is in no list")
        }
    }
}
