//! Traffic rules for people: where each sign stands, and what it says.

use super::{MOVE, Plant};
use crate::compile::compile;
use crate::diagnostic::{Diagnostic, Place};
use crate::model::Formula;
use crate::project::floor::{Floor, Rule};
use crate::project::{Project, Setting};
use crate::source::Options;
use crate::syntax::{self, Comparison, Kind, Node};

/// A traffic rule for one direction of one lane.
#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    pub lane: usize,
    /// The places at the lane's ends, in the direction that the rule is about.
    pub from: usize,
    pub to: usize,
    /// How far along the lane vehicles are stopped, from 0 to 1.
    pub progress: f32,
    /// The fleet or the vehicle that it is for.
    pub vehicles: String,
    /// Its position among the floor's own rules. A config-setting has none.
    pub rule: Option<usize>,
    /// Its position among the settings, if it is one.
    pub setting: Option<usize>,
    /// Its guard is `false`.
    pub is_closed: bool,
    /// The places that the rule looks at.
    pub watched: Vec<usize>,
    /// A few words for the sign itself.
    pub label: String,
    pub sentence: String,
}

struct Reader<'f> {
    floor: &'f Floor,
    plant: &'f Plant,
    text: &'f str,
}

/// The signs for the floor's own rules, then for those of the settings that are traffic rules.
pub fn signs(floor: &Floor, settings: &[Setting]) -> Vec<Sign> {
    let found = Vec::from_iter(settings.iter().enumerate().filter_map(|(index, it)| Some((index, as_rule(it)?))));
    if floor.rules.is_empty() && found.is_empty() {
        return Vec::new();
    }
    let plant = Plant::new(floor);
    let own = floor.rules.iter().enumerate().map(|(index, rule)| ([Some(index), None], rule));
    let rules = own.chain(found.iter().map(|(index, rule)| ([None, Some(*index)], rule)));
    rules.flat_map(|(index, rule)| Reader { floor, plant: &plant, text: &rule.guard }.signs(index, rule)).collect()
}

/// The traffic rule that a setting for an action such as `move(bay, aisle)` stands for.
pub fn as_rule(setting: &Setting) -> Option<Rule> {
    let action = syntax::expression(&setting.action).ok()?;
    let Kind::Call(callee, ends) = &action.kind else { return None };
    let (Some(MOVE), [from, to]) = (callee.as_name(), &ends[..]) else { return None };
    let (from, to) = (from.as_name()?.to_owned(), to.as_name()?.to_owned());
    Some(Rule { vehicles: setting.agent.clone(), from, to, guard: setting.guard.clone() })
}

/// The project with those of the settings that are traffic rules among its floor's own, and the others.
pub(crate) fn adopt_rules(project: &Project, settings: &[Setting]) -> Result<(Project, Vec<Setting>), Vec<Diagnostic>> {
    let mut adopted = project.clone();
    let Some(floor) = &mut adopted.floor else { return Ok((adopted, settings.to_vec())) };
    let (rules, others): (Vec<_>, _) = settings.iter().cloned().partition(|setting| is_traffic_rule(floor, setting));
    if !rules.is_empty() {
        let model = compile(project, &Options { settings: settings.to_vec(), ..Options::default() })?;
        let is_vehicle = |agent| model.floor.iter().any(|plant| plant.vehicle(agent).is_some());
        let mut formulas =
            model.properties.iter().flat_map(|property| &property.formula).chain(model.recurring_formulas());
        if formulas.any(|it| it.contains(&|part| matches!(part, Formula::Allowed(agent, _) if is_vehicle(*agent)))) {
            let error = Diagnostic::error(
                Place::Whole,
                "a formula reads the vehicles' settings, so they cannot join the floor",
            );
            return Err(vec![error.with_remedy("keep them as a named configuration")]);
        }
    }
    floor.rules.extend(rules.iter().filter_map(as_rule));
    Ok((adopted, others))
}

pub(crate) fn is_traffic_rule(floor: &Floor, setting: &Setting) -> bool {
    is_for_vehicles(floor, setting) && as_rule(setting).is_some()
}

/// Whether a setting names a fleet or one of its vehicles.
pub fn is_for_vehicles(floor: &Floor, setting: &Setting) -> bool {
    let name = setting.agent.split('[').next().unwrap_or_default().trim();
    floor.fleets.iter().any(|fleet| fleet.name == name)
}

impl Reader<'_> {
    fn signs(&self, [index, setting]: [Option<usize>; 2], rule: &Rule) -> Vec<Sign> {
        let network = &self.plant.network;
        let Some((from, to)) = network.number(&rule.from).zip(network.number(&rule.to)) else { return Vec::new() };
        let guard = syntax::expression(self.text).ok();
        let is_closed = matches!(guard, Some(Node { kind: Kind::Boolean(false), .. }));
        let mut watched = Vec::new();
        guard.iter().for_each(|guard| self.watch(guard, &mut watched));
        let sign = |exit: usize| {
            let exit = network.positions[from].exits[exit];
            let [start, end] = exit.ends.map(|place| network.cell_name(place));
            let origin = if exit.driven == 0 { format!("at {start}") } else { format!("in the lane from {start}") };
            let (deed, condition) = match &guard {
                _ if is_closed => (format!("never drive to {end}"), None),
                Some(guard) => self.demand(guard, from, exit.target, end),
                None => (format!("drive to {end}"), Some(self.text.trim().to_owned()).filter(|text| !text.is_empty())),
            };
            let label = if is_closed { "no entry".to_owned() } else { format!("if {}", self.label(guard.as_ref())) };
            Sign {
                lane: exit.lane,
                from: exit.ends[0],
                to: exit.ends[1],
                progress: exit.driven as f32 / exit.rounds as f32,
                vehicles: rule.vehicles.clone(),
                rule: index,
                setting,
                is_closed,
                watched: watched.clone(),
                label,
                sentence: format!("{origin}, {deed}")
                    + &condition.map_or(String::new(), |it| format!(" only when {it}")),
            }
        };
        network.exits_towards(from, to).into_iter().map(sign).collect()
    }

    /// What the vehicle does, and when. A rule that wants a whole zone free is about entering the zone.
    fn demand(&self, guard: &Node, from: usize, target: usize, end: &str) -> (String, Option<String>) {
        let parts: Vec<&Node> = if let Kind::And(parts) = &guard.kind { parts.iter().collect() } else { vec![guard] };
        let cells = |part: &Node| argument(part, "free").and_then(|name| self.plant.cells_named(name));
        let free: Vec<usize> = parts.iter().filter_map(|part| cells(part)).flatten().chain([target]).collect();
        let zones = self.floor.zones.iter().map(|zone| (&zone.name, &self.plant.areas[&zone.name]));
        let entered =
            zones.filter(|(_, places)| places.len() > 1 && places.contains(&target) && !places.contains(&from));
        let entered = entered.filter(|(_, places)| places.iter().all(|place| free.contains(place)));
        let Some((name, places)) = entered.max_by_key(|(_, places)| places.len()) else {
            return (format!("drive to {end}"), Some(self.all_of(&parts)));
        };
        let is_inside = |part: &&Node| cells(part).is_some_and(|cells| cells.iter().all(|cell| places.contains(cell)));
        let rest: Vec<&Node> = parts.iter().copied().filter(|part| !is_inside(part)).collect();
        let whole = format!("{} of its places are free", if places.len() == 2 { "both" } else { "all" });
        let condition = match rest[..] {
            [] => whole,
            [only @ Node { kind: Kind::Or(_), .. }] => format!("{whole} and ({})", self.words(only)),
            _ => format!("{whole} and {}", self.all_of(&rest)),
        };
        (format!("enter the {}", name.replace('_', " ")), Some(condition))
    }

    fn all_of(&self, parts: &[&Node]) -> String {
        let free: Vec<&str> = parts.iter().filter_map(|part| argument(part, "free")).collect();
        let free = match free.split_last() {
            Some((only, [])) => Some(format!("{only} is free")),
            Some((last, others)) => Some(format!("{} and {last} are free", others.join(", "))),
            None => None,
        };
        let others = parts.iter().filter(|part| argument(part, "free").is_none()).map(|part| match part.kind {
            Kind::Or(_) if parts.len() > 1 => format!("({})", self.words(part)),
            _ => self.words(part),
        });
        free.into_iter().chain(others).collect::<Vec<_>>().join(" and ")
    }

    fn words(&self, node: &Node) -> String {
        match &node.kind {
            Kind::And(parts) => self.all_of(&Vec::from_iter(parts)),
            Kind::Or(parts) => Vec::from_iter(parts.iter().map(|part| self.all_of(&[part]))).join(", or "),
            Kind::Not(inner) if let Some(name) = argument(inner, "free") => format!("{name} is taken"),
            Kind::Compare(how @ (Comparison::Equal | Comparison::NotEqual), left, right)
                if let (Some("goal"), Some(station)) = (left.as_name(), right.as_name()) =>
            {
                format!("{}heading for {station}", if *how == Comparison::Equal { "" } else { "not " })
            }
            _ => self.text[node.span.clone()].to_owned(),
        }
    }

    fn label(&self, guard: Option<&Node>) -> String {
        guard.map_or_else(|| self.text.trim().to_owned(), |guard| self.all_of(&[guard]))
    }

    fn watch(&self, node: &Node, watched: &mut Vec<usize>) {
        let named = argument(node, "free").or(argument(node, "load")).and_then(|name| self.plant.cells_named(name));
        for place in named.into_iter().flatten().filter(|cell| *cell < self.plant.places) {
            watched.extend((!watched.contains(&place)).then_some(place));
        }
        node.operands().into_iter().for_each(|operand| self.watch(operand, watched));
    }
}

/// The name in a call such as `free(bay)`.
fn argument<'t>(node: &Node<'t>, function: &str) -> Option<&'t str> {
    let Kind::Call(callee, arguments) = &node.kind else { return None };
    let [only] = &arguments[..] else { return None };
    only.as_name().filter(|_| callee.as_name() == Some(function))
}
