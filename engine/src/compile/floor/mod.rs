//! Makes a floor's vehicles agents of the model.
//!
//! Each fleet is compiled as a template that declares its variables and actions, so that every text
//! can name vehicles like other agents. The floor then supplies their guards and rules.

mod rules;
mod staging;
mod terms;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::blueprint::LOCATION;
use super::context::{Context, Home, Text};
use super::{Checked, Compiler, Reported};
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Severity};
use crate::floor::motion::{Motion, arrived, served_at};
use crate::floor::plant::Variables;
use crate::floor::problems::problems_of;
use crate::floor::roster::{Routes, dispatch};
use crate::floor::{Plant, Vehicle, at};
use crate::model::{self, ActionId, Domain, ENVIRONMENT, ExprId, Fairness, Model, MoveId, Seen, State, Timing, VarId};
use crate::project::floor::{Floor, Part};
use crate::project::{Element, Field, Project, Setting};
use crate::source::Options;
use staging::{Staging, Template};

/// What the compiler knows of the floor while it runs.
#[derive(Clone)]
pub(super) struct Site<'p> {
    floor: &'p Floor,
    plant: Plant,
    templates: &'p [Template],
    /// Some of them are traffic rules.
    settings: &'p [Setting],
    /// By station: the variable that shows an arrival to its agent.
    arrivals: BTreeMap<usize, VarId>,
    /// While a traffic rule is lowered: where the vehicle is.
    vantage: Option<usize>,
}

pub(super) fn compile(
    project: &Project,
    floor: &Floor,
    options: &Options,
    control: Option<&Control>,
) -> Result<Model, Vec<Diagnostic>> {
    let mut plant = Plant::new(floor);
    let problems = problems_of(floor, &plant);
    if problems.iter().any(|problem| problem.severity == Severity::Error) {
        return Err(problems);
    }
    let staging = Staging::new(project, floor, &mut plant, options)?;
    let (templates, settings, arrivals) = (&staging.templates[..], &options.settings[..], BTreeMap::new());
    let site = Site { floor, plant, templates, settings, arrivals, vantage: None };
    let mut compiler = super::lower(&staging.project, &staging.options, Some(Box::new(site)), control);
    if !compiler.has_errors() {
        compiler.lower_queries(&staging.queries);
    }
    let plant = compiler.floor.take().map(|site| site.plant).unwrap_or_default();
    let mut model = compiler.finish().map_err(|mut mistakes| {
        mistakes.iter_mut().for_each(|mistake| staging.relocate(&mut mistake.place));
        mistakes.dedup();
        [mistakes, problems.clone()].concat()
    })?;
    staging.relocate_origins(&mut model);
    model.warnings.extend(problems);
    let properties = staging.properties.clone().map(Into::into).collect();
    model.floor = (!plant.vehicles.is_empty()).then(|| Arc::new(Plant { properties, ..plant }));
    Ok(model)
}

impl Compiler<'_> {
    /// Finds each vehicle's variables, and defines all that texts can say of the floor.
    pub(super) fn declare_floor(&mut self) -> Checked<()> {
        let Some(mut site) = self.floor.take() else { return Ok(()) };
        let enlisted = site.templates.iter().try_for_each(|template| self.enlist(&mut site, template));
        if enlisted.is_ok() {
            site.define_events(&mut self.model);
            let bound = site.floor.stations.iter().enumerate().filter(|(_, station)| !station.agent.trim().is_empty());
            bound.for_each(|(index, _)| _ = self.show_arrivals(&mut site, index));
        }
        self.floor = Some(site);
        enlisted
    }

    /// Replaces what the templates' transitions gave the vehicles.
    pub(super) fn lower_floor(&mut self) -> Checked<()> {
        let Some(site) = self.floor.as_deref_mut().filter(|site| !site.plant.vehicles.is_empty()) else {
            return Ok(());
        };
        let mut routes = Routes::default();
        let mistakes = dispatch(site.floor, &mut site.plant, &mut routes);
        if !mistakes.is_empty() {
            self.diagnostics.extend(mistakes);
            return Err(Reported);
        }
        let mut motion = Motion::new(&site.plant, &mut self.model);
        let wishes: Vec<_> = (0..site.plant.vehicles.len()).map(|number| motion.equip(number, &mut routes)).collect();
        site.plant.vehicles.iter_mut().zip(wishes).for_each(|(vehicle, wishes)| vehicle.wishes = wishes);
        site.define_arrivals(&mut self.model);
        site.set_out(&mut self.model);
        self.model.add_derived_update(at(Part::Whole));
        // Interleaved timing makes every agent fair already.
        if self.model.timing == Timing::Synchronous && !self.project.unfair_scheduler {
            let acts = |vehicle: &Vehicle| (0..vehicle.wait().index()).map(MoveId::new).collect();
            self.model.fairness.extend(site.plant.vehicles.iter().map(|it| Fairness::Weak(it.agent, acts(it))));
        }
        self.check_size(&at(Part::Whole))?;
        self.lower_traffic_rules();
        Ok(())
    }

    /// Whether one of a machine's actions is a vehicle's `serve`.
    pub(super) fn is_service(&self, blueprint: usize, actions: &[ActionId]) -> bool {
        let agent = self.blueprints[blueprint].first_agent;
        let vehicle = self.floor.as_ref().and_then(|site| site.plant.vehicle(agent));
        vehicle.is_some_and(|vehicle| actions.contains(&self.model.agents[agent].moves[vehicle.serve()].action))
    }

    fn enlist(&mut self, site: &mut Site, template: &Template) -> Checked<()> {
        let machine = self.blueprints.iter().find(|machine| machine.id == template.id).ok_or(Reported)?;
        // A variable whose name is taken has been reported, and would leave the vehicles half made.
        if machine.declarations.len() != machine.drawing.variables.len() + 1 {
            return Err(Reported);
        }
        let (listed, count) = (site.floor.fleets[template.fleet].vehicles.len(), machine.count);
        for number in 1..=count {
            let find = |name: &str| machine.variables.get(name).cloned().transpose();
            let first = |name: &str| Ok(find(name)?.map(|it| machine.variable(number, &it, it.indices().low)));
            let needed = |name: &str| first(name)?.ok_or(Reported);
            let first_sensor = if template.sensors > 0 { needed(staging::SENSOR)? } else { VarId::new(0) };
            let variables = Variables {
                halted: needed(LOCATION)?,
                place: needed(staging::PLACE)?,
                goal: needed(staging::GOAL)?,
                visit: first(staging::VISIT)?,
                served: first(staging::SERVED)?,
                met: first(staging::MET)?,
                sensors: (0..template.sensors).map(|sensor| first_sensor + sensor).collect(),
            };
            let index = number as usize - 1;
            site.plant.vehicles.push(Vehicle {
                agent: machine.agent(number),
                fleet: template.fleet,
                listed: (index < listed).then_some(index),
                duty: template.duties[index % template.duties.len()].clone(),
                variables,
                arrived: ExprId::FALSE,
                wishes: Vec::new(),
            });
        }
        // Each sensor compares its cell with each vehicle's, now and after the round.
        let vehicles = site.plant.vehicles.len() as u64;
        let comparisons = vehicles * vehicles * (2 * template.sensors as u64 + 1);
        self.limit(
            comparisons,
            staging::MAX_COMPARISONS,
            "comparisons between vehicles",
            at(Part::Fleet(template.fleet)),
        )?;
        Ok(())
    }

    fn show_arrivals(&mut self, site: &mut Site, index: usize) -> Checked<()> {
        let (station, element) = (&site.floor.stations[index], Element::Floor(Part::Station(index)));
        let (blueprint, numbers) = self.agents_named(Text { content: &station.agent, home: Home::Element(element) })?;
        let agents: Vec<_> =
            (numbers.low..=numbers.high).map(|number| self.blueprints[blueprint].agent(number)).collect();
        if site.plant.vehicle(agents[0]).is_some() {
            return Err(self.error(at(Part::Station(index)), "a station can be bound only to a drawn agent"));
        }
        let (name, origin) = (format!("arrived({})", station.name), at(Part::Station(index)));
        let shown = model::Variable { name: name.clone(), owner: ENVIRONMENT, domain: Domain::Boolean, origin };
        let variable = self.model.variables.push(shown);
        for agent in agents.into_iter().filter(|agent| *agent != ENVIRONMENT).chain([ENVIRONMENT]) {
            self.model.agents[agent].view.push(Seen { variable, spelling: name.clone() });
        }
        site.arrivals.insert(index, variable);
        if site.plant.vehicles.is_empty() {
            self.model.variables[variable].domain = Domain::Integer { low: 0, high: 0 };
        }
        Ok(())
    }
}

impl Context<'_, '_> {
    /// Whether the text is the domain of a vehicle's variable. The places and stations that it lists
    /// stand for themselves, even where a constant or a machine has the same name.
    pub(super) fn lists_floor_names(&self) -> bool {
        let Home::Field(Element::Variable(id, _), Field::Domain) = self.text.home else { return false };
        self.compiler.floor.iter().flat_map(|site| site.templates).any(|template| template.id == id)
    }
}

impl Site<'_> {
    fn define_events(&mut self, model: &mut Model) {
        let halts: Vec<ExprId> = self.plant.vehicles.iter().map(|it| model.read(it.variables.halted)).collect();
        self.plant.collision = model.exprs.or(halts);
        for number in 0..self.plant.vehicles.len() {
            self.plant.vehicles[number].arrived = arrived(&self.plant, model, &self.plant.vehicles[number]);
        }
    }

    fn define_arrivals(&self, model: &mut Model) {
        for (station, variable) in &self.arrivals {
            let arrival = self.arrival(model, *station);
            model.define(*variable, arrival);
        }
    }

    /// Some vehicle is being served at the station.
    fn arrival(&self, model: &mut Model, station: usize) -> ExprId {
        let visitors = self.plant.vehicles.iter().filter(|vehicle| vehicle.duty.cycle.contains(&station));
        let served: Vec<ExprId> = visitors.map(|vehicle| served_at(model, vehicle, station)).collect();
        model.exprs.or(served)
    }

    fn set_out(&self, model: &mut Model) {
        let mut state: State = Vec::from_iter(model.variables.iter().map(|it| it.domain.bounds().low)).into();
        for Vehicle { duty, variables, .. } in &self.plant.vehicles {
            state[variables.place] = duty.start as i64;
            state[variables.goal] = duty.cycle.first().copied().unwrap_or(self.plant.stations.len()) as i64;
        }
        model.derive(&mut state);
        let own = model.variables_of(|owner| self.plant.vehicle(owner).is_some());
        let mut parts = vec![model.initial];
        for variable in own.into_iter().chain(self.arrivals.values().copied()) {
            let read = model.read(variable);
            parts.push(model.exprs.equal_to(read, state[variable]));
        }
        model.initial = model.exprs.and(parts);
    }
}
