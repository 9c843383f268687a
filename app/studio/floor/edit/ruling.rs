//! Takes traffic rules through an edit: the floor's own, and the vehicles' settings in configurations.

use std::collections::HashMap;

use cellwright_engine::assist::{Highlight, Succession, Vanished, Way, Ways, guard_without, highlight};
use cellwright_engine::floor::{as_rule, is_for_vehicles};
use cellwright_engine::project::floor::{Floor, Rule};
use cellwright_engine::project::{Configuration, Project, Setting};
use cellwright_engine::syntax::Dialect;
use rustc_hash::FxHashSet;

use crate::studio::floor::parts;

/// The new name for each old one.
pub type Renamed = HashMap<String, String>;

/// A rule of the floor, or a setting.
pub trait Ruling: Clone + PartialEq {
    fn vehicles(&self) -> &str;
    /// A setting can be for all lanes, or for another action.
    fn way(&self) -> Option<Way>;
    fn guard(&self) -> &str;
    fn with(&self, vehicles: &str, way: Option<Way>, guard: &str) -> Self;

    fn with_guard(&self, guard: &str) -> Self {
        self.with(self.vehicles(), None, guard)
    }
}

/// What an edit does to the lanes and the names that rules speak of.
pub struct Passage<'w> {
    pub lanes: Succession<'w>,
    pub renamed: Renamed,
    pub vanished: Vanished,
}

impl<'w> Passage<'w> {
    /// `places` has the new names of places, stations and zones, and `lane` gives each lane's new position.
    pub fn new(old: &'w Ways, new: &'w Ways, places: &'w Renamed, lane: impl FnMut(usize) -> Option<usize>) -> Self {
        let (lanes, mut renamed, mut vanished) =
            (Succession::new(old, new, places, lane), places.clone(), Vanished::new());
        for (old, new) in lanes.stops() {
            match new {
                Some(new) if new == old => {}
                Some(new) => drop(renamed.insert(old.clone(), new.clone())),
                None => drop(vanished.insert(old.clone(), Vec::new())),
            }
        }
        Self { lanes, renamed, vanished }
    }

    /// What stands for a rule afterwards. It ends with its lane, or with all that it waited for.
    pub fn rule<R: Ruling>(&self, rule: &R, vehicles: &str) -> Vec<R> {
        let Some(rule) = without_names(rule, &self.vanished) else { return Vec::new() };
        let (guard, way) = (with_new_names(rule.guard(), &self.renamed), rule.way());
        match way.as_ref().and_then(|way| self.lanes.ways(way)) {
            Some(ways) => ways.into_iter().map(|way| rule.with(vehicles, Some(way), &guard)).collect(),
            None if way.iter().flatten().any(|end| self.vanished.contains_key(end)) => Vec::new(),
            None => vec![rule.with(vehicles, None, &guard)],
        }
    }
}

/// Nothing if the rule no longer restricts anything.
pub fn without_names<R: Ruling>(rule: &R, vanished: &Vanished) -> Option<R> {
    match guard_without(rule.guard(), vanished) {
        Some(guard) => (guard != "true").then(|| rule.with_guard(&guard)),
        None => Some(rule.clone()),
    }
}

/// The places, stations and zones of one floor that another lacks.
pub fn vanished(old: &Floor, new: &Floor) -> Vanished {
    let left: FxHashSet<&str> = parts::named(new).filter_map(|part| parts::name(new, part)).collect();
    let is_gone = |name: &String| !left.contains(name.as_str());
    let places = old.places.iter().filter(|it| is_gone(&it.name)).map(|place| (place.name.clone(), Vec::new()));
    let stations = old.stations.iter().filter(|it| is_gone(&it.name)).map(|station| {
        (station.name.clone(), station.places.iter().filter(|place| !is_gone(place)).cloned().collect())
    });
    let zones = old.zones.iter().filter(|it| is_gone(&it.name)).map(|zone| {
        let within = new.places.iter().filter(|place| zone.contains(place.at));
        (zone.name.clone(), within.map(|place| place.name.clone()).collect())
    });
    places.chain(stations).chain(zones).collect()
}

/// The same, with stops.
pub fn missing(old: (&Floor, &Ways), new: (&Floor, &Ways)) -> Vanished {
    let (mut names, left) = (vanished(old.0, new.0), FxHashSet::from_iter(new.1.stops()));
    names.extend(old.1.stops().filter(|stop| !left.contains(stop)).map(|stop| (stop.clone(), Vec::new())));
    names
}

pub fn has_any(project: &Project, floor: &Floor) -> bool {
    let mut settings = project.configurations.iter().flat_map(|kept| &kept.settings);
    !floor.rules.is_empty() || settings.any(|setting| is_for_vehicles(floor, setting))
}

/// The project's configurations, with others in place of each setting for vehicles.
pub fn configurations(project: &Project, floor: &Floor, new: impl Fn(&Setting) -> Vec<Setting>) -> Vec<Configuration> {
    let new = |old: &Setting| if is_for_vehicles(floor, old) { new(old) } else { vec![old.clone()] };
    let each = project.configurations.iter();
    each.map(|old| Configuration { name: old.name.clone(), settings: old.settings.iter().flat_map(&new).collect() })
        .collect()
}

pub fn with_new_names(text: &str, renamed: &Renamed) -> String {
    let mut new = text.to_owned();
    for (span, _) in highlight(text, Dialect::Project).into_iter().rev().filter(|(_, kind)| *kind == Highlight::Name) {
        let is_function = text[span.end..].trim_start().starts_with('(');
        if let Some(name) = renamed.get(&text[span.clone()]).filter(|_| !is_function) {
            new.replace_range(span, name);
        }
    }
    new
}

impl Ruling for Rule {
    fn vehicles(&self) -> &str {
        &self.vehicles
    }

    fn way(&self) -> Option<Way> {
        Some([self.from.clone(), self.to.clone()])
    }

    fn guard(&self) -> &str {
        &self.guard
    }

    fn with(&self, vehicles: &str, way: Option<Way>, guard: &str) -> Self {
        let [from, to] = way.or_else(|| self.way()).unwrap_or_default();
        Self { vehicles: vehicles.to_owned(), from, to, guard: guard.to_owned() }
    }
}

impl Ruling for Setting {
    fn vehicles(&self) -> &str {
        &self.agent
    }

    fn way(&self) -> Option<Way> {
        as_rule(self).map(|rule| [rule.from, rule.to])
    }

    fn guard(&self) -> &str {
        &self.guard
    }

    fn with(&self, vehicles: &str, way: Option<Way>, guard: &str) -> Self {
        let changed = way.filter(|way| self.way().as_ref() != Some(way));
        let action = changed.map_or_else(|| self.action.clone(), |[from, to]| format!("move({from}, {to})"));
        Self { agent: vehicles.to_owned(), action, guard: guard.to_owned() }
    }
}
