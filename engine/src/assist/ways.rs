//! Which lanes a traffic rule is about, and what their stops are called after an edit.
//!
//! A stop is named after its lane's ends, and where that name is taken also after its number on the whole floor. So
//! names alone cannot say what became of it.

use std::collections::{BTreeSet, HashMap};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::floor::network::Network;
use crate::project::floor::{Floor, Lane, Place};

/// The `from` and `to` of a rule.
pub type Way = [String; 2];

/// The lanes of a floor, or of a piece of one whose lanes may end at places that it lacks.
pub struct Ways {
    network: Network,
    /// The positions along each lane with both ends, forwards and back. Empty where it cannot be driven.
    courses: Vec<[Vec<usize>; 2]>,
    /// By the positions that they join. Parallel lanes of one round share theirs.
    legs: FxHashMap<[usize; 2], Vec<Leg>>,
}

/// One round's drive.
#[derive(Clone, Copy)]
struct Leg {
    lane: usize,
    is_back: bool,
    driven: usize,
}

/// What became of the lanes of one floor in another.
pub struct Succession<'w> {
    old: &'w Ways,
    new: &'w Ways,
    places: &'w HashMap<String, String>,
    lanes: Vec<Option<usize>>,
}

impl Ways {
    pub fn new(floor: &Floor) -> Self {
        let own = || floor.places.iter().map(|place| &place.name);
        let known: FxHashSet<&String> = own().collect();
        let ends = floor.lanes.iter().flat_map(|lane| [&lane.from, &lane.to]);
        let missing: BTreeSet<&String> = ends.filter(|end| !known.contains(end)).collect();
        let places = own().chain(missing).map(|name| Place { name: name.clone(), ..Place::default() }).collect();
        let bare = |lane: &Lane| Lane { from: lane.from.clone(), to: lane.to.clone(), kept: String::new(), ..*lane };
        let whole = Floor { places, lanes: floor.lanes.iter().map(bare).collect(), ..Floor::default() };
        let network = Network::new(&whole);
        let courses = courses(&whole, &network);
        let mut legs: FxHashMap<_, Vec<Leg>> = FxHashMap::default();
        for (leg, ends) in legs_of(&courses) {
            legs.entry(ends).or_default().push(leg);
        }
        Self { network, courses, legs }
    }

    /// Whether a rule with these ends has a lane.
    pub fn has(&self, way: &Way) -> bool {
        !self.steps(way).is_empty()
    }

    pub fn stops(&self) -> impl Iterator<Item = &String> {
        legs_of(&self.courses).filter(|(leg, _)| leg.driven > 0).map(|(_, [stop, _])| self.name(stop))
    }

    /// The pairs of positions between which a rule holds.
    fn steps(&self, [from, to]: &Way) -> BTreeSet<[usize; 2]> {
        let Some((from, to)) = self.network.number(from).zip(self.network.number(to)) else { return BTreeSet::new() };
        let exits = &self.network.positions[from].exits;
        self.network.exits_towards(from, to).into_iter().map(|exit| [from, exits[exit].target]).collect()
    }

    fn plainest(&self, [from, target]: [usize; 2]) -> Option<Way> {
        let exit = self.network.positions[from].exits.iter().position(|exit| exit.target == target)?;
        Some([self.name(from).clone(), self.network.exit_name(from, exit).to_owned()])
    }

    fn name(&self, position: usize) -> &String {
        &self.network.positions[position].name
    }
}

impl<'w> Succession<'w> {
    /// `places` has the new names of those that were renamed, and `lane` gives each lane's new position.
    pub fn new(
        old: &'w Ways,
        new: &'w Ways,
        places: &'w HashMap<String, String>,
        lane: impl FnMut(usize) -> Option<usize>,
    ) -> Self {
        Self { old, new, places, lanes: (0..old.courses.len()).map(lane).collect() }
    }

    /// The ends that cover the same lanes now, which are none if those have gone or no longer run that way. There is no
    /// answer for a rule without a lane, or while its lane has a mistake.
    pub fn ways(&self, way: &Way) -> Option<Vec<Way>> {
        let steps = self.old.steps(way);
        let legs = Vec::from_iter(steps.iter().flat_map(|step| &self.old.legs[step]));
        if legs.is_empty() || legs.iter().any(|leg| self.is_broken(leg.lane)) {
            return None;
        }
        let wanted: BTreeSet<[usize; 2]> = legs.into_iter().filter_map(|leg| self.step(*leg)).collect();
        let same = way.each_ref().map(|end| self.places.get(end).unwrap_or(end).clone());
        Some(match !wanted.is_empty() && self.new.steps(&same) == wanted {
            true => vec![same],
            false => wanted.into_iter().filter_map(|step| self.new.plainest(step)).collect(),
        })
    }

    /// Each stop with its new name, unless it has gone.
    pub fn stops(&self) -> impl Iterator<Item = (&'w String, Option<&'w String>)> {
        let inner = legs_of(&self.old.courses).filter(|(leg, _)| leg.driven > 0 && !self.is_broken(leg.lane));
        inner.map(|(leg, [stop, _])| (self.old.name(stop), self.stop(leg).map(|new| self.new.name(new))))
    }

    /// A rule at the last stop decides on entering the place ahead, so it stays at the last.
    fn step(&self, leg: Leg) -> Option<[usize; 2]> {
        let [course, _] = self.courses(leg)?;
        let last = course.len().checked_sub(2)?;
        let was_last = leg.driven > 0 && leg.driven + 2 == self.old.courses[leg.lane][0].len();
        let driven = if was_last { last } else { leg.driven.min(last) };
        Some([course[driven], course[driven + 1]])
    }

    /// The two directions share their room, so the name of one will do for the other.
    fn stop(&self, leg: Leg) -> Option<usize> {
        let [along, against] = self.courses(leg)?;
        let rounds = along.len().max(against.len()).checked_sub(1).filter(|rounds| *rounds > 1)?;
        let driven = leg.driven.min(rounds - 1);
        along.get(driven).or_else(|| against.get(rounds - driven)).copied()
    }

    /// The lane's new positions in the leg's direction, and against it.
    fn courses(&self, leg: Leg) -> Option<[&'w [usize]; 2]> {
        let (old, [forth, back]) = (&self.old.courses[leg.lane][0], &self.new.courses[self.lanes[leg.lane]?]);
        let is_same = |old: usize, new: usize| {
            self.places.get(self.old.name(old)).unwrap_or(self.old.name(old)) == self.new.name(new)
        };
        let is_turned = is_same(*old.first()?, *forth.last()?) && is_same(*old.last()?, *forth.first()?);
        Some(if leg.is_back == is_turned { [forth, back] } else { [back, forth] })
    }

    fn is_broken(&self, lane: usize) -> bool {
        self.lanes[lane].is_some_and(|new| self.new.courses[new][0].is_empty())
    }
}

fn courses(floor: &Floor, network: &Network) -> Vec<[Vec<usize>; 2]> {
    let mut courses = vec![[Vec::new(), Vec::new()]; floor.lanes.len()];
    for (lane, [forth, back]) in floor.lanes.iter().zip(&mut courses).filter(|(lane, _)| lane.rounds.0 == 1) {
        if let Some((from, to)) = network.number(&lane.from).zip(network.number(&lane.to)).filter(|(a, b)| a != b) {
            forth.extend([from, to]);
            back.extend([to, from].into_iter().filter(|_| lane.two_way));
        }
    }
    for (stop, position) in network.positions.iter().enumerate().skip(floor.places.len()) {
        for exit in &position.exits {
            let course = &mut courses[exit.lane][exit.stretch % 2];
            course.extend([exit.ends[0], stop].into_iter().filter(|_| exit.driven == 1));
            course.push(exit.target);
        }
    }
    courses
}

fn legs_of(courses: &[[Vec<usize>; 2]]) -> impl Iterator<Item = (Leg, [usize; 2])> {
    courses.iter().enumerate().flat_map(|(lane, both)| {
        both.iter().zip([false, true]).flat_map(move |(course, is_back)| {
            course.windows(2).enumerate().map(move |(driven, ends)| (Leg { lane, is_back, driven }, [ends[0], ends[1]]))
        })
    })
}
