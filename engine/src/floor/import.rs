//! Layouts from other tools.

use rustc_hash::FxHashMap;

pub use super::lif::lif;
pub use super::movingai::{map, scenario, scenario_map_name};
use crate::project::floor::{Fleet, Floor, Routing};
use crate::project::{Constant, Project};
use crate::syntax;

/// The constant that an imported fleet's count is.
pub const COUNT: &str = "N";
pub(super) const FLEET: &str = "Vehicle";

/// A floor that was read from another tool's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Imported {
    pub floor: Floor,
    /// What was dropped, changed or made up on the way.
    pub notes: Vec<String>,
}

impl Imported {
    /// Gives a floor that has no vehicles some that drive about freely.
    pub fn add_roaming_fleet(&mut self, vehicles: usize) {
        let (name, count) = (FLEET.to_owned(), COUNT.to_owned());
        self.floor.fleets.push(Fleet { name, count, routing: Routing::Free, ..Fleet::default() });
        self.notes.push(format!("the file has no vehicles, so {vehicles} were added that drive about freely"));
    }

    /// A project of the floor alone. `vehicles` counts a fleet that does not list its own.
    pub fn into_project(self, name: &str, vehicles: Option<usize>) -> Project {
        let count =
            |fleet: &Fleet| if fleet.vehicles.is_empty() { vehicles.unwrap_or(1) } else { fleet.vehicles.len() };
        let constant = |fleet| Constant { name: COUNT.to_owned(), value: count(fleet) as i64 };
        let constants = Vec::from_iter(self.floor.fleets.first().map(constant));
        Project { name: name.to_owned(), constants, floor: Some(self.floor), ..Project::default() }
    }
}

/// Turns other tools' ids into names that formulas can use, each a different one.
#[derive(Default)]
pub(super) struct Namer {
    /// Each name given out, with the last number that was put after it.
    taken: FxHashMap<String, usize>,
}

impl Namer {
    /// `prefix` goes before an id that cannot start a name.
    pub fn name(&mut self, id: &str, prefix: &str) -> String {
        let plain = id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let names = [id.to_owned(), plain.clone()];
        let stem = names.into_iter().find(|name| syntax::is_name(name)).unwrap_or_else(|| format!("{prefix}{plain}"));
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
