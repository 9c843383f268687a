//! Edits to the floor. Applying one yields its inverse, which holds only what was displaced.

pub mod adding;
pub mod clipboard;
pub mod moving;
pub mod pasting;
mod removal;
mod ruling;
mod splice;

use std::collections::BTreeSet;
use std::mem::replace;

use cellwright_engine::assist::Ways;
use cellwright_engine::project::floor::{Fleet, Floor, Lane, Metres, Part, Picture, Place, Rule, Station, Wall, Zone};
use cellwright_engine::project::{Configuration, Element, Project};

use crate::studio::document::{Command, Gesture, Impact};
use crate::studio::request::Request;
use ruling::{Passage, Renamed};
pub use splice::{Fate, Splice};

#[derive(Clone, Debug)]
pub enum Change {
    /// Adds or removes the floor.
    Whole(Option<Box<Floor>>),
    Parts(Box<Edit>),
}

/// A vehicle is edited as a part of its fleet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub traits: Option<Traits>,
    pub places: Splice<Place>,
    pub lanes: Splice<Lane>,
    pub stations: Splice<Station>,
    pub walls: Splice<Wall>,
    pub zones: Splice<Zone>,
    pub fleets: Splice<Fleet>,
    pub rules: Splice<Rule>,
}

/// What a floor has besides its lists of parts.
#[derive(Clone, Debug, PartialEq)]
pub struct Traits {
    pub grid: Metres,
    pub picture: Option<Picture>,
    pub off: Vec<String>,
}

/// Whether a test of a splice and its list passes for every list.
macro_rules! for_all_lists {
    ($edit:expr, $floor:expr, $test:ident) => {
        $edit.places.$test(&$floor.places)
            && $edit.lanes.$test(&$floor.lanes)
            && $edit.stations.$test(&$floor.stations)
            && $edit.walls.$test(&$floor.walls)
            && $edit.zones.$test(&$floor.zones)
            && $edit.fleets.$test(&$floor.fleets)
            && $edit.rules.$test(&$floor.rules)
    };
}

impl Change {
    pub fn between(old: &Project, new: &Project) -> Self {
        match (&old.floor, &new.floor) {
            (Some(old), Some(new)) if old.kept == new.kept => Self::Parts(Box::new(Edit::between(old, new))),
            (_, new) => Self::Whole(new.clone().map(Box::new)),
        }
    }

    /// Removes the floor's parts among some elements, with all that cannot be without them. The configurations follow.
    pub fn deleting(project: &Project, elements: &BTreeSet<Element>) -> Option<(Self, Vec<Configuration>)> {
        let (floor, doomed) = (project.floor.as_ref()?, super::parts::among(elements).collect::<BTreeSet<_>>());
        if *doomed.first()? == Part::Whole {
            return Some((Self::Whole(None), project.configurations.clone()));
        }
        let (edit, configurations) = removal::without(project, floor, &doomed);
        Some((Self::Parts(Box::new(edit)), configurations))
    }

    /// An edit that changes lanes where they are, or adds some, takes along the rules and the configurations.
    pub fn editing(project: &Project, mut edit: Box<Edit>) -> (Self, Option<Vec<Configuration>>) {
        let concerns = |floor: &&Floor| {
            for_all_lists!(edit, floor, fits) && edit.reshapes_lanes(floor) && ruling::has_any(project, floor)
        };
        let Some(floor) = project.floor.as_ref().filter(concerns) else { return (Self::Parts(edit), None) };
        let (edited, same) = (edit.applied_to(floor), Renamed::new());
        let [old, new] = [floor, &edited].map(Ways::new);
        let passage = Passage::new(&old, &new, &same, Some);
        let rules = Vec::from_iter(edited.rules.iter().flat_map(|rule| passage.rule(rule, &rule.vehicles)));
        edit.rules = Splice::between(&floor.rules, &rules);
        (Self::Parts(edit), Some(ruling::configurations(project, floor, |it| passage.rule(it, &it.agent))))
    }

    pub fn apply(self, project: &mut Project) -> Self {
        match self {
            Self::Whole(new) => Self::Whole(replace(&mut project.floor, new.map(|new| *new)).map(Box::new)),
            Self::Parts(edit) => {
                Self::Parts(Box::new(edit.apply(project.floor.as_mut().expect("an edit has a floor"))))
            }
        }
    }

    /// An edit that was made for lists of other lengths does nothing.
    pub fn is_idle(&self, project: &Project) -> bool {
        match (self, &project.floor) {
            (Self::Whole(new), old) => new.as_deref() == old.as_ref(),
            (Self::Parts(edit), Some(floor)) if for_all_lists!(edit, floor, fits) => {
                edit.traits.as_ref().is_none_or(|traits| *traits == Traits::of(floor))
                    && for_all_lists!(edit, floor, is_idle)
            }
            (Self::Parts(_), _) => true,
        }
    }

    pub fn impact(&self, project: &Project) -> Impact {
        match (self, &project.floor) {
            (Self::Parts(edit), Some(floor)) if edit.keeps_meaning(floor) => {
                // The compiler warns of places on one spot.
                let is_cosmetic = edit.places.is_idle(&floor.places)
                    && edit.traits.as_ref().is_none_or(|traits| traits.off == floor.off);
                if is_cosmetic { Impact::File } else { Impact::Source }
            }
            _ => Impact::Meaning,
        }
    }
}

impl Edit {
    pub fn between(old: &Floor, new: &Floor) -> Self {
        Self {
            traits: Some(Traits::of(new)),
            places: Splice::between(&old.places, &new.places),
            lanes: Splice::between(&old.lanes, &new.lanes),
            stations: Splice::between(&old.stations, &new.stations),
            walls: Splice::between(&old.walls, &new.walls),
            zones: Splice::between(&old.zones, &new.zones),
            fleets: Splice::between(&old.fleets, &new.fleets),
            rules: Splice::between(&old.rules, &new.rules),
        }
    }

    pub fn of_traits(floor: &Floor, change: impl FnOnce(&mut Traits)) -> Self {
        let mut traits = Traits::of(floor);
        change(&mut traits);
        Self { traits: Some(traits), ..Self::default() }
    }

    pub fn of_fleet(floor: &Floor, index: usize, change: impl FnMut(&mut Fleet)) -> Self {
        Self { fleets: Splice::changing(&floor.fleets, [index], change), ..Self::default() }
    }

    pub fn request(self, gesture: Option<Gesture>) -> Request {
        Request::Edit(Command::Floor(Box::new(self)), gesture)
    }

    /// The parts that it puts in.
    pub fn elements(&self) -> BTreeSet<Element> {
        let parts = (self.places.positions().map(Part::Place))
            .chain(self.lanes.positions().map(Part::Lane))
            .chain(self.stations.positions().map(Part::Station))
            .chain(self.walls.positions().map(Part::Wall))
            .chain(self.zones.positions().map(Part::Zone));
        parts.map(Element::Floor).collect()
    }

    fn apply(self, floor: &mut Floor) -> Self {
        Self {
            traits: self.traits.map(|traits| traits.exchange(floor)),
            places: self.places.apply(&mut floor.places),
            lanes: self.lanes.apply(&mut floor.lanes),
            stations: self.stations.apply(&mut floor.stations),
            walls: self.walls.apply(&mut floor.walls),
            zones: self.zones.apply(&mut floor.zones),
            fleets: self.fleets.apply(&mut floor.fleets),
            rules: self.rules.apply(&mut floor.rules),
        }
    }

    fn applied_to(&self, floor: &Floor) -> Floor {
        let mut new = floor.clone();
        self.clone().apply(&mut new);
        new
    }

    /// A new place counts too, since it can take a stop's name or shift the number in it.
    fn reshapes_lanes(&self, floor: &Floor) -> bool {
        let keeps_places = self.places.keeps(&floor.places, |_, _| true);
        self.lanes.keeps_positions() && !(keeps_places && self.lanes.is_idle(&floor.lanes))
    }

    fn keeps_meaning(&self, floor: &Floor) -> bool {
        self.places.keeps(&floor.places, |old, new| *old == Place { at: old.at, ..new.clone() })
            && self.lanes.is_idle(&floor.lanes)
            && self.rules.is_idle(&floor.rules)
            && self.zones.keeps(&floor.zones, |old, new| old.name == new.name)
            && self.stations.keeps(&floor.stations, |old, new| {
                *old == Station { offset: old.offset, kind: old.kind, ..new.clone() }
            })
            && self
                .fleets
                .keeps(&floor.fleets, |old, new| *old == Fleet { colour: old.colour, fixed: old.fixed, ..new.clone() })
            && self.keeps_members_of_zones(floor)
    }

    /// Only for an edit that replaces places and zones one for one.
    fn keeps_members_of_zones(&self, floor: &Floor) -> bool {
        floor.zones.iter().enumerate().all(|(index, old)| {
            let new = self.zones.get(index);
            let stays = |place: usize| {
                let before = &floor.places[place];
                old.contains(before.at) == new.unwrap_or(old).contains(self.places.get(place).unwrap_or(before).at)
            };
            if new.is_some() { (0..floor.places.len()).all(stays) } else { self.places.positions().all(stays) }
        })
    }
}

impl Traits {
    pub fn of(floor: &Floor) -> Self {
        Self { grid: floor.grid, picture: floor.picture.clone(), off: floor.off.clone() }
    }

    fn exchange(self, floor: &mut Floor) -> Self {
        Self {
            grid: replace(&mut floor.grid, self.grid),
            picture: replace(&mut floor.picture, self.picture),
            off: replace(&mut floor.off, self.off),
        }
    }
}
