//! Traffic rules: the floor's own become part of guards, and those among the settings restrict actions.

use std::collections::BTreeMap;

use crate::compile::context::{Access, Home, Subject, Text};
use crate::compile::{Checked, Compiler, Reported};
use crate::diagnostic::Diagnostic;
use crate::floor::{as_rule, is_traffic_rule};
use crate::model::{AgentId, ExprId};
use crate::project::floor::{Part, Rule};
use crate::project::{Element, Field};
use crate::syntax;

/// For each vehicle and exit, conditions that must all hold.
type Demands = BTreeMap<(AgentId, usize), Vec<ExprId>>;

impl Compiler<'_> {
    pub(super) fn lower_traffic_rules(&mut self) {
        let Some(site) = &self.floor else { return };
        let (floor, settings) = (site.floor, site.settings);
        let (mut drawn, mut set) = (Demands::new(), Demands::new());
        for (index, rule) in floor.rules.iter().enumerate() {
            let element = Element::Floor(Part::Rule(index));
            let _ = self.lower_rule(rule, [Home::Element(element), Home::Field(element, Field::Guard)], &mut drawn);
        }
        for (index, setting) in settings.iter().enumerate().filter(|(_, setting)| is_traffic_rule(floor, setting)) {
            let homes = [Home::SettingSubject(index), Home::SettingGuard(index)];
            let _ = as_rule(setting).map(|rule| self.lower_rule(&rule, homes, &mut set));
        }
        for ((agent, exit), parts) in drawn {
            let guard = &mut self.model.agents[agent].moves[exit].guard;
            *guard = self.model.exprs.and([*guard].into_iter().chain(parts));
        }
        for ((agent, exit), parts) in set {
            self.model.agents[agent].actions[exit].allowed = self.model.exprs.and(parts);
        }
    }

    /// `homes` are those of the rule as a whole, and of its guard.
    fn lower_rule(&mut self, rule: &Rule, [home, guard_home]: [Home; 2], demands: &mut Demands) -> Checked<()> {
        let (subject, text) = (Text { content: &rule.vehicles, home }, Text { content: &rule.guard, home: guard_home });
        let (blueprint, numbers) = self.agents_named(subject)?;
        let plant = &self.floor.as_ref().ok_or(Reported)?.plant;
        if plant.vehicle(self.blueprints[blueprint].first_agent).is_none() {
            return Err(
                self.error(subject.whole(), format!("a traffic rule is for vehicles, and {} is none", rule.vehicles))
            );
        }
        let ends = plant.network.number(&rule.from).zip(plant.network.number(&rule.to));
        let exits = ends.map(|(from, to)| (from, plant.network.exits_towards(from, to)));
        let Some((from, exits)) = exits.filter(|(_, exits)| !exits.is_empty()) else {
            let message =
                format!("this rule is for a lane from \"{}\" to \"{}\", which is missing", rule.from, rule.to);
            return Err(self.error(subject.whole(), message));
        };
        let Some(node) = self.parse_optional(text, syntax::expression)? else { return Ok(()) };
        let mut oversight = None;
        for number in numbers.low..=numbers.high {
            let agent = self.blueprints[blueprint].agent(number);
            let site = self.floor.as_mut().ok_or(Reported)?;
            let position = self.model.read(site.plant.vehicle(agent).ok_or(Reported)?.variables.place);
            site.vantage = Some(from);
            let is_there = self.model.exprs.equal_to(position, from as i64);
            let mut context = self.context(text, Access::Guard, Some(Subject { blueprint, number }));
            let guard = context.condition(&node).and_then(|guard| context.commit(is_there).map(|()| guard));
            self.floor.iter_mut().for_each(|site| site.vantage = None);
            let parts = [self.model.exprs.not(is_there), guard?];
            oversight = oversight.or_else(|| self.oversight(agent, from, parts[1]));
            let demand = self.model.exprs.or(parts);
            exits.iter().for_each(|exit| demands.entry((agent, *exit)).or_default().push(demand));
        }
        self.diagnostics.extend(oversight.map(|message| Diagnostic::warning(subject.whole(), message)));
        Ok(())
    }

    /// Says so if a guard reads a place that only others of the vehicle's fleet can sense from a position.
    fn oversight(&self, agent: AgentId, from: usize, guard: ExprId) -> Option<String> {
        let plant = &self.floor.as_ref()?.plant;
        let (vehicle, read) = (plant.vehicle(agent)?, self.model.exprs.reads([guard]).variables);
        let mut sensors = vehicle.variables.sensors.iter().zip(&plant.sights[vehicle.fleet][from]);
        let (_, (cell, _)) =
            sensors.find(|(sensor, sensed)| read.contains(sensor) && !vehicle.duty.senses(**sensed))?;
        let (name, place) = (&self.model.agents[agent].name, plant.network.cell_name(*cell));
        Some(format!("\"{place}\" is out of the range of {name}, which takes it for empty in this rule"))
    }
}
