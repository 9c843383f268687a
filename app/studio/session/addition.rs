//! New elements, with contents that are valid from the start.

use cellwright_engine::project::{
    Constant, Definition, Element, Machine, MachineId, Note, Outcome, Point, Property, Reaction, Resource, State,
    Transition, Variable,
};

use super::{Session, Tab};
use crate::studio::document::{Command, Part, unused_name};
use crate::studio::floor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Addition {
    Constant,
    Floor,
    Type,
    Message,
    Resource,
    Lemma,
    Template,
    Network,
    Variable(MachineId),
    Condition(MachineId),
    Behaviour(MachineId),
    /// Without a position, it goes to the right of the others.
    State(MachineId, Option<Point>),
    Transition {
        machine: MachineId,
        from: usize,
        to: usize,
    },
    /// A new state, with a transition that leads to it.
    Successor {
        machine: MachineId,
        from: usize,
        at: Point,
    },
    Note(MachineId, Option<Point>),
    Reaction,
    Proposition,
    Group,
    Fairness,
    Property,
}

impl Session {
    pub(super) fn add(&mut self, addition: Addition) {
        if addition == Addition::Floor {
            let requests = floor::actions::with_floor(self.project(), Default::default());
            return requests.into_iter().for_each(|request| self.handle(request));
        }
        let Some((element, part)) = self.new_part(addition) else { return };
        self.document.apply(Command::Add(element, part), None);
        if let (Addition::Successor { machine, from, .. }, Element::State(_, to)) = (addition, element)
            && let Some((arrow, part)) = self.new_part(Addition::Transition { machine, from, to })
        {
            self.document.apply(Command::Add(arrow, part), None);
            self.document.join_last_steps();
        }
        self.reveal(element);
        if let Element::Machine(id) = element
            && self.tab != Tab::System
        {
            self.tab = Tab::Machine(id);
        }
        (self.wants_focus, self.pane) = (true, None);
    }

    fn new_part(&self, addition: Addition) -> Option<(Element, Part)> {
        let project = self.project();
        let definition = |stem, list: &[Definition], text: &str| {
            Part::Definition(Definition {
                name: unused_name(stem, list.iter().map(|d| &d.name)),
                text: text.to_owned(),
            })
        };
        Some(match addition {
            Addition::Floor => return None,
            Addition::Constant => {
                let name = unused_name("N", project.constants.iter().map(|constant| &constant.name));
                (Element::Constant(project.constants.len()), Part::Constant(Constant { name, value: 2 }))
            }
            Addition::Type => (Element::Type(project.types.len()), definition("Type", &project.types, "0..3")),
            Addition::Message => {
                (Element::Message(project.messages.len()), definition("message", &project.messages, ""))
            }
            Addition::Lemma => (Element::Lemma(project.lemmas.len()), definition("lemma", &project.lemmas, "true")),
            Addition::Resource => {
                let name = unused_name("resource", project.resources.iter().map(|resource| &resource.name));
                (Element::Resource(project.resources.len()), Part::Resource(Resource { name, ..Default::default() }))
            }
            Addition::Template | Addition::Network => {
                let name = |stem| unused_name(stem, project.machines().map(|(_, machine)| &machine.name));
                let machine =
                    if addition == Addition::Network { network(name("Network")) } else { template(name("Agent")) };
                (Element::Machine(MachineId::Template(project.templates.len())), Part::Machine(Box::new(machine)))
            }
            Addition::Condition(id) => {
                let conditions = &project.machine(id)?.conditions;
                (Element::Condition(id, conditions.len()), definition("Condition", conditions, "true"))
            }
            Addition::Behaviour(id) => {
                let behaviours = &project.machine(id)?.behaviours;
                (Element::Behaviour(id, behaviours.len()), definition("Behaviour", behaviours, ""))
            }
            Addition::Variable(id) => {
                let name = unused_name("x", project.machines().flat_map(|(_, m)| &m.variables).map(|v| &v.name));
                let variable = Variable { name, domain: "bool".to_owned(), ..Default::default() };
                (Element::Variable(id, project.machine(id)?.variables.len()), Part::Variable(variable))
            }
            Addition::State(id, at) => {
                let states = &project.machine(id)?.states;
                let name = unused_name("state", states.iter().map(|state| &state.name));
                let at = at.or_else(|| Some(self.free_spot(id, states.len())));
                let state = State { name, initial: states.is_empty(), at, ..Default::default() };
                (Element::State(id, states.len()), Part::State(state))
            }
            Addition::Transition { machine: id, from, to } => {
                let machine = project.machine(id)?;
                let transition = Transition {
                    from: machine.states.get(from)?.name.clone(),
                    action: unused_name("action", machine.transitions.iter().map(|transition| &transition.action)),
                    outcomes: vec![Outcome { to: machine.states.get(to)?.name.clone(), ..Default::default() }],
                    ..Default::default()
                };
                (Element::Transition(id, machine.transitions.len()), Part::Transition(transition))
            }
            Addition::Successor { machine, at, .. } => return self.new_part(Addition::State(machine, Some(at))),
            Addition::Note(id, at) => {
                let machine = project.machine(id)?;
                let at = at.unwrap_or_else(|| self.free_spot(id, machine.states.len()));
                (Element::Note(id, machine.notes.len()), Part::Note(Note { text: "Note".to_owned(), at, colour: None }))
            }
            Addition::Reaction => {
                let element = Element::Reaction(MachineId::Environment, project.environment.reactions.len());
                (element, Part::Reaction(Reaction::default()))
            }
            Addition::Proposition => {
                (Element::Proposition(project.propositions.len()), definition("p", &project.propositions, "true"))
            }
            Addition::Group => {
                let members = project.templates.first().map_or("", |template| &template.name);
                (Element::Group(project.groups.len()), definition("group", &project.groups, members))
            }
            Addition::Fairness => (Element::Fairness(project.fairness.len()), Part::Fairness("true".to_owned())),
            Addition::Property => {
                let name = unused_name("property", project.properties.iter().map(|property| &property.name));
                let property = Property { name, formula: "AG true".to_owned(), ..Default::default() };
                (Element::Property(project.properties.len()), Part::Property(property))
            }
        })
    }

    fn free_spot(&self, machine: MachineId, states: usize) -> Point {
        let rightmost =
            (0..states).map(|state| self.document.position(machine, state)).max_by(|a, b| a.0.total_cmp(&b.0));
        rightmost.map_or_else(Point::default, |Point(x, y)| Point(x + 200.0, y))
    }
}

pub(super) fn template(name: String) -> Machine {
    let idle = State { name: "idle".to_owned(), initial: true, at: Some(Point::default()), ..Default::default() };
    Machine { name, states: vec![idle], ..Default::default() }
}

/// With a way to a final state, without which whoever runs it would never come back.
fn network(name: String) -> Machine {
    let start = State { name: "start".to_owned(), initial: true, at: Some(Point::default()), ..Default::default() };
    let done = State { name: "done".to_owned(), is_final: true, at: Some(Point(240.0, 0.0)), ..Default::default() };
    let outcomes = vec![Outcome { to: done.name.clone(), ..Default::default() }];
    let finish = Transition { from: start.name.clone(), action: "finish".to_owned(), outcomes, ..Default::default() };
    Machine { name, is_network: true, states: vec![start, done], transitions: vec![finish], ..Default::default() }
}
