//! The project that is compiled in place of one with a floor, and the way back from it.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Place};
use crate::floor::network::MAX_SENSED;
use crate::floor::plant::Duty;
use crate::floor::roster::patterns;
use crate::floor::{self, MOVE, Plant, SERVE, at, is_traffic_rule, unused_name};
use crate::model::Model;
use crate::project::floor::{Fleet, Floor, Part};
use crate::project::{Element, Field, Machine, MachineId, Outcome, Project, State, Transition, Variable};
use crate::source::Options;

pub const PLACE: &str = "place";
pub const GOAL: &str = "goal";
pub const VISIT: &str = "visit";
pub const SERVED: &str = "served";
pub const MET: &str = "met";
pub const SENSOR: &str = "sensor";
pub const MAX_COMPARISONS: u64 = 3_000_000;
const RUNNING: &str = "running";

pub struct Staging {
    /// Has a template for each fleet after its own, and the floor's properties after its own.
    pub project: Project,
    /// Traffic rules among the settings are blanked out.
    pub options: Options,
    pub templates: Vec<Template>,
    pub properties: Range<usize>,
    /// The properties that ask for a delivery's times, with their texts. They are compiled as `true`.
    pub queries: Vec<(usize, String)>,
}

/// A fleet that has vehicles.
pub struct Template {
    pub id: MachineId,
    pub fleet: usize,
    /// Its vehicles take these in turn.
    pub duties: Vec<Duty>,
    pub sensors: usize,
}

impl Staging {
    /// Also works out what each fleet senses.
    pub fn new(
        project: &Project,
        floor: &Floor,
        plant: &mut Plant,
        options: &Options,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut templates = Vec::new();
        for (index, fleet) in floor.fleets.iter().enumerate() {
            let duties = patterns(plant, fleet);
            let range = duties.iter().map(|duty| duty.range).max().unwrap_or(0);
            let sensors = add_sight(plant, fleet, range).map_err(|message| vec![error(index, message)])?;
            let id = MachineId::Template(project.templates.len() + templates.len());
            templates.extend(floor::has_vehicles(fleet).then_some(Template { id, fleet: index, duties, sensors }));
        }
        if let Some(template) = templates.first().filter(|_| floor.places.is_empty()) {
            return Err(vec![error(template.fleet, "there is no place for these vehicles to start at".to_owned())]);
        }
        let (mut staged, mut options) = (Project { floor: None, ..project.clone() }, options.clone());
        let (can_meet, exit) = (can_meet(floor, plant, &templates), unused_name(project, "exit"));
        staged.templates.extend(templates.iter().map(|template| template.machine(floor, plant, can_meet, &exit)));
        staged.properties.extend(floor::properties(project));
        let properties = project.properties.len()..staged.properties.len();
        for setting in options.settings.iter_mut().filter(|setting| is_traffic_rule(floor, setting)) {
            (setting.action, setting.guard) = (MOVE.to_owned(), String::new());
        }
        let formulas = staged.properties.iter_mut().map(|property| &mut property.formula).chain(&mut options.formulas);
        let queries = formulas.enumerate().filter(|(_, text)| is_delivery(text));
        let queries = queries.map(|(index, text)| (index, std::mem::replace(text, "true".to_owned()))).collect();
        Ok(Self { project: staged, options, templates, properties, queries })
    }

    /// What is said of a fleet's template is said of the fleet.
    pub fn relocate(&self, place: &mut Place) {
        let (Place::Element(element) | Place::Field(element, ..)) = *place else { return };
        let (Element::Machine(id)
        | Element::Variable(id, _)
        | Element::State(id, _)
        | Element::Transition(id, _)
        | Element::Outcome(id, ..)) = element
        else {
            if matches!(element, Element::Property(index) if self.properties.contains(&index)) {
                *place = at(Part::Whole);
            }
            return;
        };
        let Some(template) = self.templates.iter().find(|template| template.id == id) else { return };
        let fleet = Element::Floor(Part::Fleet(template.fleet));
        *place = match (element, &*place) {
            (Element::Machine(_), Place::Field(_, field @ (Field::Name | Field::Count), span)) => {
                Place::Field(fleet, *field, span.clone())
            }
            _ => Place::Element(fleet),
        };
    }

    pub fn relocate_origins(&self, model: &mut Model) {
        model.variables.iter_mut().for_each(|variable| self.relocate(&mut variable.origin));
        model.agents.iter_mut().flat_map(|agent| &mut agent.moves).for_each(|one| self.relocate(&mut one.origin));
        model.warnings.iter_mut().for_each(|warning| self.relocate(&mut warning.place));
        for property in &mut model.properties {
            self.relocate(&mut property.origin);
            property.formula.as_mut().err().into_iter().for_each(|mistake| self.relocate(&mut mistake.place));
        }
    }
}

fn is_delivery(text: &str) -> bool {
    text.trim_start().strip_prefix("delivery").is_some_and(|rest| rest.trim_start().starts_with('('))
}

fn error(fleet: usize, message: String) -> Diagnostic {
    Diagnostic::error(at(Part::Fleet(fleet)), message)
}

/// Gives the number of sensors that the fleet needs.
fn add_sight(plant: &mut Plant, fleet: &Fleet, range: u32) -> Result<usize, String> {
    let sensed = |position| match plant.network.sensed(position, range) {
        sensed if sensed.len() <= MAX_SENSED => Ok(sensed),
        _ => {
            let from = &plant.network.positions[position].name;
            Err(format!("with the range {range}, {} senses more than {MAX_SENSED} places from \"{from}\"", fleet.name))
        }
    };
    let sight = (0..plant.network.positions.len()).map(sensed).collect::<Result<Vec<_>, _>>()?;
    let sensors = sight.iter().map(Vec::len).max().unwrap_or(0);
    plant.sights.push(sight);
    Ok(sensors)
}

/// Two vehicles can pass through each other only if neither takes the other's place for full.
fn can_meet(floor: &Floor, plant: &Plant, templates: &[Template]) -> bool {
    let is_any_blind = templates.iter().flat_map(|template| &template.duties).any(|duty| duty.range == 0);
    let is_roomy = |name: &String| plant.network.number(name).is_some_and(|at| floor.places[at].capacity.0 > 1);
    let mut two_way = floor.lanes.iter().filter(|lane| lane.two_way);
    two_way.any(|lane| is_any_blind || lane.rounds.0 == 1 && is_roomy(&lane.from) && is_roomy(&lane.to))
}

impl Template {
    /// `exit` names the parameter of `move`.
    fn machine(&self, floor: &Floor, plant: &Plant, can_meet: bool, exit: &str) -> Machine {
        let (fleet, exits) = (&floor.fleets[self.fleet], plant.network.most_exits().max(1));
        let state = |name: &str| State { name: name.to_owned(), initial: name == RUNNING, ..State::default() };
        let transition = |action: &str, parameters| Transition {
            from: RUNNING.to_owned(),
            action: action.to_owned(),
            parameters,
            outcomes: vec![Outcome { to: RUNNING.to_owned(), ..Outcome::default() }],
            ..Transition::default()
        };
        Machine {
            name: fleet.name.clone(),
            count: if fleet.count.trim().is_empty() { fleet.vehicles.len().to_string() } else { fleet.count.clone() },
            may_wait: true,
            variables: self.variables(plant, if can_meet { exits } else { 0 }),
            states: vec![state(RUNNING), state("halted")],
            transitions: vec![transition(MOVE, format!("{exit} in 1..{exits}")), transition(SERVE, String::new())],
            ..Machine::default()
        }
    }

    /// `meetings` is the number of exits in which a vehicle can meet another.
    fn variables(&self, plant: &Plant, meetings: usize) -> Vec<Variable> {
        let variable = |name: &str, domain| Variable {
            name: name.to_owned(),
            domain,
            initial: "any".to_owned(),
            ..Variable::default()
        };
        let listing = |names: Vec<&str>| format!("{{{}}}", names.join(", "));
        let mut goals: Vec<&str> = plant.stations.iter().map(|stop| stop.name.as_str()).collect();
        let mut nowhere = "nowhere".to_owned();
        while plant.areas.contains_key(&nowhere) {
            nowhere.push('_');
        }
        goals.extend(self.duties.iter().any(|duty| duty.cycle.is_empty()).then_some(nowhere.as_str()));
        let legs: Vec<(usize, usize)> = self.duties.iter().flat_map(Duty::legs).collect();
        let counters = [
            (VISIT, legs.iter().map(|(_, visit)| *visit).max()),
            (SERVED, legs.iter().map(|(station, _)| plant.stations[*station].rounds as usize - 1).max()),
            (MET, Some(meetings)),
        ];
        let counters = counters.into_iter().filter_map(|(name, most)| Some((name, most.filter(|most| *most > 0)?)));
        let places = plant.network.positions.iter().map(|position| position.name.as_str()).collect();
        let mut variables = vec![variable(PLACE, listing(places)), variable(GOAL, listing(goals))];
        variables.extend(counters.map(|(name, most)| variable(name, format!("0..{most}"))));
        let load = match plant.network.cells.iter().map(|cell| cell.capacity).max() {
            Some(most @ 2..) => format!("0..{most}"),
            _ => "bool".to_owned(),
        };
        variables.extend(
            (self.sensors > 0).then(|| Variable { per: format!("1..{}", self.sensors), ..variable(SENSOR, load) }),
        );
        variables
    }
}
