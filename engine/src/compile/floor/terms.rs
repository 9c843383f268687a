//! The floor's words in texts: `at`, `load`, `free`, `arrived`, `collision` and `delivery`.

use super::Site;
use crate::compile::blueprint::SHARED;
use crate::compile::context::{Access, Context, Home, Text};
use crate::compile::types::Value;
use crate::compile::{Checked, Compiler, Reported};
use crate::floor::Vehicle;
use crate::floor::delivery::Delivery;
use crate::floor::motion::{sum, within};
use crate::model::{AgentId, ExprId, Formula, Model, PropertyId};
use crate::project::{Element, Field};
use crate::syntax::{self, Kind, Node};

const USAGES: [(&str, &str); 5] = [
    ("at", "at(Vehicle[1], dock)"),
    ("load", "load(dock)"),
    ("free", "free(dock)"),
    ("arrived", "arrived(Lathe)"),
    ("collision", "collision()"),
];

impl<'p> Context<'_, 'p> {
    pub fn is_floor_term(&self, callee: &Node) -> bool {
        self.compiler.floor.is_some() && USAGES.iter().any(|(name, _)| callee.as_name() == Some(name))
    }

    pub fn floor_term(&mut self, node: &Node, callee: &Node, arguments: &[Node]) -> Checked<Value> {
        if self.access == Access::Constant {
            return Err(
                self.error(&node.span, format!("this must be a constant, but {} can change", self.quote(&node.span)))
            );
        }
        let value = match (callee.as_name(), arguments) {
            (Some("at"), [vehicle, area]) => self.at(node, vehicle, area).map(Value::boolean),
            (Some("load"), [area]) => {
                let loads: Vec<ExprId> = self.loads(node, area)?.into_iter().map(|(load, _)| load).collect();
                Ok(Value::integer(sum(self.exprs(), &loads)))
            }
            (Some("free"), [area]) => {
                let (loads, exprs) = (self.loads(node, area)?, self.exprs());
                let tests: Vec<ExprId> = loads.into_iter().map(|(load, room)| exprs.less(load, room)).collect();
                Ok(Value::boolean(exprs.and(tests)))
            }
            (Some("arrived"), [subject]) => self.arrived(node, subject).map(Value::boolean),
            (Some("collision"), []) => {
                self.needs_overview(node).map(|()| Value::boolean(self.site().0.plant.collision))
            }
            (name, _) => {
                let usage = USAGES.iter().find(|(known, _)| name == Some(known)).map_or("", |(_, usage)| usage);
                Err(self.error_with_remedy(
                    &node.span,
                    "these are the wrong arguments",
                    format!("write as in \"{usage}\""),
                ))
            }
        };
        self.read_count += 1;
        value
    }

    /// The position that a reaction to vehicles names, as in `on Vehicle[i].move(dock)`. Nothing for any other agents
    /// or arguments. An action's argument is never a place, so a place wins over a variable or a constant of its name.
    pub fn destination(&mut self, blueprint: usize, arguments: &[Node]) -> Checked<Option<usize>> {
        let ([argument], Some(Site { plant, .. })) = (arguments, self.compiler.floor.as_deref()) else {
            return Ok(None);
        };
        let is_fleet = plant.vehicle(self.compiler.blueprints[blueprint].first_agent).is_some();
        match argument.as_name().filter(|_| is_fleet) {
            Some(name) if plant.areas.contains_key(name) && !self.is_declared(name) => {
                Err(self.error(&argument.span, format!("a move leads to a place, and \"{name}\" is none")))
            }
            name => Ok(name.and_then(|name| plant.network.number(name))),
        }
    }

    /// Where a vehicle's `move(exit)` leads to a position, at once or at the end of its lane.
    pub fn leads_to(&mut self, agent: AgentId, exit: i64, to: usize) -> Checked<ExprId> {
        let (Site { plant, .. }, model) = self.site();
        let position = model.read(plant.vehicle(agent).ok_or(Reported)?.variables.place);
        let exits = plant.network.positions.iter().map(|from| from.exits.get(exit as usize - 1));
        let origins = (0..).zip(exits).filter(|(_, exit)| exit.is_some_and(|it| it.target == to || it.ends[1] == to));
        let tests: Vec<ExprId> = origins.map(|(from, _)| model.exprs.equal_to(position, from)).collect();
        Ok(model.exprs.or(tests))
    }

    fn site(&mut self) -> (&Site<'p>, &mut Model) {
        (self.compiler.floor.as_ref().expect("only a floor has terms"), &mut self.compiler.model)
    }

    fn has_overview(&self) -> bool {
        self.subject.is_none_or(|subject| subject.blueprint == SHARED)
    }

    fn needs_overview(&mut self, node: &Node) -> Checked<()> {
        if self.has_overview() {
            return Ok(());
        }
        let remedy = "an agent sees only arrivals at the stations that are bound to it, as in \"arrived(Lathe)\"";
        Err(self.error_with_remedy(&node.span, format!("this agent cannot see {}", self.quote(&node.span)), remedy))
    }

    /// An agent may name only itself.
    fn vehicle(&mut self, term: &Node, node: &Node) -> Checked<Vehicle> {
        let (blueprint, number) = self.fixed_agent(node)?;
        if self.subject.is_none_or(|own| (own.blueprint, own.number) != (blueprint, number)) {
            self.needs_overview(term)?;
        }
        let agent = self.compiler.blueprints[blueprint].agent(number);
        let vehicle = self.site().0.plant.vehicle(agent).cloned();
        vehicle.ok_or_else(|| self.error(&node.span, format!("{} is not a vehicle", self.quote(&node.span))))
    }

    fn floor_cells(&mut self, area: &Node) -> Checked<Vec<usize>> {
        let name = area.as_name().unwrap_or_default();
        let Some(cells) = self.site().0.plant.cells_named(name) else {
            let error = self.diagnostic(&area.span, format!("{} is no place, zone or station", self.quote(&area.span)));
            let floor = self.site().0.floor;
            return Err(self
                .compiler
                .misspelt(error, name, |_| crate::floor::named_parts(floor).map(|(_, name)| name.clone()).collect()));
        };
        self.spend(cells.len() as u64, &area.span).map(|()| cells)
    }

    fn at(&mut self, term: &Node, vehicle: &Node, area: &Node) -> Checked<ExprId> {
        let (vehicle, cells) = (self.vehicle(term, vehicle), self.floor_cells(area));
        let (site, model) = self.site();
        let position = model.read(vehicle?.variables.place);
        Ok(within(&site.plant, &mut model.exprs, position, &cells?))
    }

    /// How many vehicles each cell of an area has, and how many fit.
    fn loads(&mut self, term: &Node, area: &Node) -> Checked<Vec<(ExprId, ExprId)>> {
        let cells = self.floor_cells(area)?;
        let vantage = self.site().0.vantage;
        if vantage.is_none() {
            self.needs_overview(term)?;
        }
        let load = |cell: usize| {
            let load = match vantage {
                Some(from) => self.sensed_load(area, from, cell)?,
                None => self.true_load(area, cell)?,
            };
            let (site, model) = self.site();
            Ok((load, model.exprs.constant(site.plant.network.cells[cell].capacity.into())))
        };
        cells.into_iter().map(load).collect()
    }

    fn true_load(&mut self, area: &Node, cell: usize) -> Checked<ExprId> {
        let (site, model) = self.site();
        let is_there = |vehicle: &Vehicle| {
            let position = model.read(vehicle.variables.place);
            within(&site.plant, &mut model.exprs, position, &[cell])
        };
        let tests: Vec<ExprId> = site.plant.vehicles.iter().map(is_there).collect();
        let load = sum(&mut model.exprs, &tests);
        self.spend(tests.len() as u64, &area.span).map(|()| load)
    }

    /// What the subject of a traffic rule senses of a cell from a position.
    fn sensed_load(&mut self, area: &Node, from: usize, cell: usize) -> Checked<ExprId> {
        let subject = self.subject.ok_or(Reported)?;
        let agent = self.compiler.blueprints[subject.blueprint].agent(subject.number);
        let (site, model) = self.site();
        let (vehicle, network) = (site.plant.vehicle(agent).ok_or(Reported)?, &site.plant.network);
        match site.plant.sights[vehicle.fleet][from].iter().position(|(sensed, _)| *sensed == cell) {
            Some(sensor) => Ok(model.read(vehicle.variables.sensors[sensor])),
            None if network.positions[from].cell == cell && network.cells[cell].capacity == 1 => Ok(ExprId::TRUE),
            None => {
                let (name, from) = (network.cell_name(cell), &network.positions[from].name);
                let message = format!("\"{name}\" is out of sensing range from \"{from}\"");
                Err(self.error_with_remedy(&area.span, message, "give the fleet a longer range"))
            }
        }
    }

    /// Of a station, or of a vehicle at its next one.
    fn arrived(&mut self, term: &Node, subject: &Node) -> Checked<ExprId> {
        let is_bound = self.bound.iter().any(|(name, _)| subject.as_name() == Some(name));
        let Some(station) = self.station(subject).filter(|_| !is_bound) else {
            if subject.as_name().is_some_and(|name| !self.is_declared(name)) {
                return Err(self.unknown_station(subject));
            }
            return self.vehicle(term, subject).map(|vehicle| vehicle.arrived);
        };
        let reader = self.subject.map(|own| self.compiler.blueprints[own.blueprint].agent(own.number));
        let (has_overview, is_live) = (self.has_overview(), self.is_live());
        let (site, model) = self.site();
        let sees =
            |variable| reader.is_some_and(|it| model.agents[it].view.iter().any(|seen| seen.variable == variable));
        match site.arrivals.get(&station).copied().filter(|variable| has_overview || sees(*variable)) {
            Some(variable) => Ok(model.read(variable)),
            None if has_overview || !is_live => Ok(site.arrival(model, station)),
            None => {
                let message = format!("this agent cannot see arrivals at {}", self.quote(&subject.span));
                Err(self.error_with_remedy(&term.span, message, "bind the station to it"))
            }
        }
    }

    fn station(&mut self, node: &Node) -> Option<usize> {
        self.site().0.plant.stations.iter().position(|stop| node.as_name() == Some(&stop.name))
    }

    fn unknown_station(&mut self, node: &Node) -> Reported {
        let (error, floor) =
            (self.diagnostic(&node.span, format!("{} is no station", self.quote(&node.span))), self.site().0.floor);
        let known = |_: &Compiler| floor.stations.iter().map(|station| station.name.clone()).collect();
        self.compiler.misspelt(error, node.as_name().unwrap_or_default(), known)
    }

    fn delivery(&mut self, node: &Node, is_asked: bool) -> Checked<Delivery> {
        let arguments = if let Kind::Call(_, arguments) = &node.kind { &arguments[..] } else { &[] };
        let ([vehicle, from, to], true) = (arguments, is_asked) else {
            let remedy = "write as in \"delivery(Vehicle[1], Dock, Lathe) =?\"";
            return Err(self.error_with_remedy(&node.span, "a delivery's time is asked for on its own", remedy));
        };
        let vehicle = self.vehicle(node, vehicle)?;
        let mut visited = |node: &Node| match self.station(node) {
            Some(station) if vehicle.duty.cycle.contains(&station) => Ok(station),
            Some(_) => Err(self.error(&node.span, format!("this vehicle never visits {}", self.quote(&node.span)))),
            None => Err(self.unknown_station(node)),
        };
        Ok(Delivery { agent: vehicle.agent, from: visited(from)?, to: visited(to)? })
    }
}

impl Compiler<'_> {
    /// To all but `check`, such a property is one that cannot be decided.
    pub(super) fn lower_queries(&mut self, queries: &[(usize, String)]) {
        for (index, content) in queries {
            let added = index.checked_sub(self.project.properties.len());
            let home = added.map_or(Home::Field(Element::Property(*index), Field::Formula), Home::Formula);
            let asked = content.trim_end().strip_suffix('?').and_then(|rest| rest.trim_end().strip_suffix('='));
            let (text, before) = (Text { content: asked.unwrap_or(content), home }, self.diagnostics.len());
            let node = self.parse(text, syntax::expression);
            let delivery =
                node.and_then(|node| self.context(text, Access::Formula, None).delivery(&node, asked.is_some()));
            let property = &mut self.model.properties[*index];
            if added.is_some() || self.project.properties[*index].name.is_empty() {
                property.name.clone_from(content);
            }
            property.text.clone_from(content);
            let number = Formula::Unsupported("a delivery's time is a number, and neither holds nor fails".to_owned());
            property.formula = self.diagnostics.drain(before..).next().map_or(Ok(number), Err);
            let found = delivery.map(|delivery| (PropertyId::new(*index), delivery));
            self.floor.iter_mut().for_each(|site| site.plant.deliveries.extend(found));
        }
    }
}
