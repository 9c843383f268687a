//! Settings as guards, in the language of the model's source.

use std::collections::BTreeMap;

use super::FoundSetting;
use super::cover::{Cover, Relation, Test, cover};
use super::search::Table;
use super::targets::{OTHER, SELF, domains};
use crate::model::{Agent, Domain, Language, Model};
use crate::project::Setting;
use crate::space::View;

struct Writer<'m> {
    model: &'m Model,
    agent: &'m Agent,
    is_shared: bool,
    /// For a traffic rule, by column: the name and the capacity of what is sensed there.
    sensed: BTreeMap<usize, (&'m str, i64)>,
}

/// One setting for a whole template, or else one for each of the table's agents. A vehicle's table
/// gives them for each lane that needs a rule.
pub fn settings(model: &Model, table: &Table) -> Vec<FoundSetting> {
    let (agent, is_shared) = (&model.agents[table.agents[0]], table.agents.len() > 1);
    let plant = model.floor.as_deref().filter(|plant| plant.is_exit(table.agents[0], table.action));
    let whole = || {
        let writer = Writer { model, agent, is_shared, sensed: BTreeMap::new() };
        written(&writer, table, &agent.actions[table.action].label())
    };
    let Some((plant, vehicle)) = plant.and_then(|plant| Some((plant, plant.vehicle(table.agents[0])?))) else {
        return whole();
    };
    let column = |variable| agent.view.iter().position(|seen| seen.variable == variable).expect("it sees its own");
    let mut by_position: BTreeMap<usize, BTreeMap<View, bool>> = BTreeMap::new();
    for (view, allows) in &table.allows {
        by_position.entry(view[column(vehicle.variables.place)] as usize).or_default().insert(view.clone(), *allows);
    }
    by_position.retain(|_, allows| allows.values().any(|allowed| !allowed));
    let network = &plant.network;
    // A formula about the setting itself can ask to deny an exit where there is none, and so no lane for a rule.
    if by_position.keys().any(|position| network.positions[*position].exits.len() <= table.action.index()) {
        return whole();
    }
    let rule = |(position, allows): (usize, BTreeMap<View, bool>)| {
        let sensed = vehicle.variables.sensors.iter().zip(&plant.sights[vehicle.fleet][position]);
        let sensed = sensed.map(|(sensor, (cell, _))| {
            (column(*sensor), (network.cell_name(*cell), network.cells[*cell].capacity.into()))
        });
        let (from, to) = (&network.positions[position].name, network.exit_name(position, table.action.index()));
        let offered = allows.keys().filter(|view| table.offered.contains(*view)).cloned().collect();
        let table = Table { agents: table.agents.clone(), action: table.action, allows, offered };
        written(&Writer { model, agent, is_shared, sensed: sensed.collect() }, &table, &format!("move({from}, {to})"))
    };
    by_position.into_iter().flat_map(rule).collect()
}

fn written(writer: &Writer, table: &Table, action: &str) -> Vec<FoundSetting> {
    let Writer { model, agent, .. } = *writer;
    let is_number: Vec<bool> =
        domains(model, table.agents[0]).map(|domain| matches!(domain, Domain::Integer { .. })).collect();
    let rows = |allowed| {
        table.allows.iter().filter(|(_, allows)| **allows == allowed).map(|(view, _)| view).collect::<Vec<_>>()
    };
    let (allowed, denied) = (rows(true), rows(false));
    let terms = if denied.is_empty() { vec![Vec::new()] } else { cover(&allowed, &denied, &is_number) };

    let spelt = |view: &View| view.iter().enumerate().map(|(column, value)| writer.value(column, *value)).collect();
    let setting = |name: &String, agents: &[_]| FoundSetting {
        text: Setting { agent: name.clone(), action: action.to_owned(), guard: writer.guard(&terms) },
        agents: agents.to_vec(),
        action: table.action,
        guard_by_state: writer.by_state(&terms),
        columns: agent.view.iter().map(|seen| seen.spelling.clone()).collect(),
        views: table.offered.iter().map(|view| (spelt(view), table.allows[view])).collect(),
    };
    if model.agents.iter().filter(|other| other.machine == agent.machine).count() == table.agents.len() {
        return vec![setting(&agent.template, &table.agents)];
    }
    table.agents.chunks(1).map(|one| setting(&model.agents[one[0]].name, one)).collect()
}

impl Writer<'_> {
    fn by_state(&self, terms: &Cover) -> Vec<String> {
        let Some(column) = self.agent.view.iter().position(|seen| Some(seen.variable) == self.agent.location) else {
            return vec![self.guard(terms)];
        };
        let states = self.domain(column).bounds();
        let in_state = |state| {
            let view = vec![state; column + 1];
            let possible =
                terms.iter().filter(|term| term.iter().all(|test| test.column != column || test.passes(&view)));
            self.guard(
                &possible.map(|term| term.iter().copied().filter(|test| test.column != column).collect()).collect(),
            )
        };
        (states.low..=states.high).map(in_state).collect()
    }

    fn guard(&self, terms: &Cover) -> String {
        if terms.is_empty() || terms.iter().any(Vec::is_empty) {
            return (!terms.is_empty()).to_string();
        }
        let term = |tests: &Vec<Test>| {
            let text = tests.iter().map(|test| self.test(*test)).collect::<Vec<_>>().join(" and ");
            if terms.len() > 1 && tests.len() > 1 { format!("({text})") } else { text }
        };
        terms.iter().map(term).collect::<Vec<_>>().join(" or ")
    }

    fn test(&self, Test { column, relation, value }: Test) -> String {
        let load = match self.sensed.get(&column) {
            Some(&(cell, capacity)) if let Some(is_free) = means_free(relation, value, capacity) => {
                return format!("{}free({cell})", if is_free { "" } else { "not " });
            }
            sensed => sensed.map(|(cell, _)| format!("load({cell})")),
        };
        let name = load.as_ref().unwrap_or(&self.agent.view[column].spelling);
        let is_equality = relation == Relation::Is;
        match (self.domain(column), self.model.language) {
            (Domain::Boolean, Language::Project) if is_equality == (value == 1) => name.clone(),
            (Domain::Boolean, Language::Project) => format!("not {name}"),
            (Domain::Boolean, Language::Ispl) => format!("{name} = {}", is_equality == (value == 1)),
            (Domain::Reference(agents), _) if self.is_shared && value == OTHER => {
                let can_be_self = agents.iter().any(|named| self.model.agents[*named].machine == self.agent.machine);
                match (is_equality, can_be_self) {
                    (true, true) => format!("{name} != none and {name} != self"),
                    (true, false) => format!("{name} != none"),
                    (false, true) => format!("({name} == none or {name} == self)"),
                    (false, false) => format!("{name} == none"),
                }
            }
            (Domain::Named(names), Language::Ispl) if self.is_hidden(&names[value as usize]) => {
                let (operator, joint) = if is_equality { ("<>", " and ") } else { ("=", " or ") };
                let others = names.iter().filter(|other| **other != names[value as usize]);
                format!("({})", Vec::from_iter(others.map(|other| format!("{name} {operator} {other}"))).join(joint))
            }
            (_, language) => {
                let operator = match (relation, language) {
                    (Relation::Is, Language::Project) => "==",
                    (Relation::Is, Language::Ispl) => "=",
                    (Relation::IsNot, Language::Project) => "!=",
                    (Relation::IsNot, Language::Ispl) => "<>",
                    (Relation::AtMost, _) => "<=",
                    (Relation::AtLeast, _) => ">=",
                };
                format!("{name} {operator} {}", self.value(column, value))
            }
        }
    }

    /// In ISPL, an agent's own variable wins over a value of the same name.
    fn is_hidden(&self, value: &str) -> bool {
        self.agent.view.iter().any(|seen| seen.spelling == value)
    }

    fn value(&self, column: usize, value: i64) -> String {
        match (self.domain(column), value) {
            (Domain::Reference(_), SELF) if self.is_shared => "self".to_owned(),
            (Domain::Reference(_), OTHER) if self.is_shared => "other".to_owned(),
            _ => self.model.value_name(self.agent.view[column].variable, value),
        }
    }

    fn domain(&self, column: usize) -> &Domain {
        &self.model.variables[self.agent.view[column].variable].domain
    }
}

/// Whether a test of a cell's load says just that it is free, or just that it is not.
fn means_free(relation: Relation, value: i64, capacity: i64) -> Option<bool> {
    let passes = |load| Test { column: 0, relation, value }.passes(&vec![load]);
    (0..capacity).all(|load| passes(load) != passes(capacity)).then(|| passes(0))
}
