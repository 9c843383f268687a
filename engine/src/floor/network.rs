//! A floor as the graph that vehicles drive on.
//!
//! A lane of `n` rounds has `n - 1` stops inside it. A *cell* is room that vehicles take up: a place
//! or such a stop. A *position* is a cell together with, inside a lane, the direction of travel.
//! Both are numbered with the places first.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::floor::{Floor, Lane};

pub const MAX_ROUNDS: u32 = 1_000;
pub const MAX_POSITIONS: usize = 2_000_000;
pub const MAX_EXITS: usize = 64;
pub const MAX_SENSED: usize = 128;
pub const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Network {
    pub positions: Vec<Position>,
    pub cells: Vec<Cell>,
    numbers: FxHashMap<String, usize>,
}

#[derive(Clone, Debug)]
pub struct Position {
    pub name: String,
    pub cell: usize,
    pub exits: Vec<Exit>,
    /// The positions that have an exit to this one.
    pub entries: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub capacity: u32,
    /// The position that gives the cell its name.
    pub position: usize,
    /// One round away, whichever way the lanes run.
    neighbours: Vec<usize>,
}

/// One round's drive along a lane.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub target: usize,
    pub lane: usize,
    /// The places at the lane's ends, in the direction of travel.
    pub ends: [usize; 2],
    /// The rounds driven before this one, and those of the whole lane.
    pub driven: u32,
    pub rounds: u32,
    /// Numbers this piece of lane. The opposite direction differs in the lowest bit.
    pub stretch: usize,
}

/// A cell within sensing range, with its distance in rounds.
pub type Sensed = (usize, u32);

impl Network {
    /// Leaves out lanes that lack an end, lead back to their start or pass a limit.
    pub fn new(floor: &Floor) -> Self {
        let mut network = Self::default();
        for (index, place) in floor.places.iter().enumerate() {
            network.numbers.entry(place.name.clone()).or_insert(index);
            network.cells.push(Cell { capacity: place.capacity.0, position: index, neighbours: Vec::new() });
            network.positions.push(Position::new(place.name.clone(), index));
        }
        let ends = |lane: &Lane| Some([network.number(&lane.from)?, network.number(&lane.to)?]);
        let ends: Vec<Option<[usize; 2]>> = floor.lanes.iter().map(ends).collect();
        let mut stretches = 0;
        for (index, (lane, ends)) in floor.lanes.iter().zip(ends).enumerate() {
            let fits = (1..=MAX_ROUNDS).contains(&lane.rounds.0) && network.positions.len() <= MAX_POSITIONS;
            if let Some(ends) = ends.filter(|[from, to]| fits && from != to) {
                network.add_lane(&floor.lanes, index, ends, stretches);
                stretches += lane.rounds.0 as usize;
            }
        }
        network
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn cell_name(&self, cell: usize) -> &str {
        &self.positions[self.cells[cell].position].name
    }

    pub fn most_exits(&self) -> usize {
        self.positions.iter().map(|position| position.exits.len()).max().unwrap_or(0)
    }

    /// The exits that a rule from one position to another is about: the one that leads right there
    /// or, without one, those into lanes that end there.
    pub fn exits_towards(&self, from: usize, to: usize) -> Vec<usize> {
        let exits = &self.positions[from].exits;
        match exits.iter().position(|exit| exit.target == to) {
            Some(direct) => vec![direct],
            None => (0..exits.len()).filter(|number| exits[*number].ends[1] == to).collect(),
        }
    }

    /// The plainest name by which a rule means this exit alone.
    pub fn exit_name(&self, from: usize, number: usize) -> &str {
        let exit = &self.positions[from].exits[number];
        let is_plain = self.exits_towards(from, exit.ends[1]) == [number];
        &self.positions[if is_plain { exit.ends[1] } else { exit.target }].name
    }

    /// The rounds from each position to the nearest of the goals.
    pub fn distances_to(&self, goals: &[usize]) -> Vec<u32> {
        let mut distances = vec![UNREACHABLE; self.positions.len()];
        goals.iter().for_each(|goal| distances[*goal] = 0);
        let mut pending: VecDeque<usize> = goals.iter().copied().collect();
        while let Some(position) = pending.pop_front() {
            for &entry in &self.positions[position].entries {
                if distances[entry] == UNREACHABLE {
                    distances[entry] = distances[position] + 1;
                    pending.push_back(entry);
                }
            }
        }
        distances
    }

    /// What is sensed from a position: first where each exit leads, then the rest by distance, and
    /// last the own cell if others can share it. The search stops soon after [`MAX_SENSED`] cells.
    pub fn sensed(&self, position: usize, range: u32) -> Vec<Sensed> {
        if range == 0 {
            return Vec::new();
        }
        let Position { cell: own, exits, .. } = &self.positions[position];
        let mut sensed = vec![(*own, 0)];
        sensed.extend(exits.iter().map(|exit| (self.positions[exit.target].cell, 1)));
        let mut seen: FxHashSet<usize> = sensed.iter().map(|(cell, _)| *cell).collect();
        let mut next = 0;
        while let Some(&(cell, distance)) = sensed.get(next).filter(|_| sensed.len() <= MAX_SENSED + 1) {
            let neighbours = self.cells[cell].neighbours.iter().filter(|_| distance < range);
            sensed.extend(neighbours.filter(|other| seen.insert(**other)).map(|other| (*other, distance + 1)));
            next += 1;
        }
        sensed.rotate_left(1);
        sensed.truncate(sensed.len() - usize::from(self.cells[*own].capacity <= 1));
        sensed
    }

    fn add_lane(&mut self, lanes: &[Lane], index: usize, [from, to]: [usize; 2], first_stretch: usize) {
        let (rounds, first_cell) = (lanes[index].rounds.0, self.cells.len());
        for stop in 0..rounds as usize - 1 {
            self.cells.push(Cell { capacity: 1, position: self.positions.len() + stop, neighbours: Vec::new() });
        }
        let mut cells: Vec<usize> = [from].into_iter().chain(first_cell..self.cells.len()).chain([to]).collect();
        for pair in cells.windows(2) {
            self.cells[pair[0]].neighbours.push(pair[1]);
            self.cells[pair[1]].neighbours.push(pair[0]);
        }
        for is_back in [false, true].into_iter().take(1 + usize::from(lanes[index].two_way)) {
            let (ends, mut here) = ([cells[0], cells[rounds as usize]], cells[0]);
            for (driven, &cell) in (0..).zip(&cells[1..]) {
                let target = if driven + 1 == rounds { cell } else { self.add_stop(ends, driven + 1, cell) };
                let piece = first_stretch + if is_back { rounds - 1 - driven } else { driven } as usize;
                let stretch = 2 * piece + usize::from(is_back);
                self.add_exit(lanes, here, Exit { target, lane: index, ends, driven, rounds, stretch });
                here = target;
            }
            cells.reverse();
        }
    }

    fn add_stop(&mut self, [from, to]: [usize; 2], driven: u32, cell: usize) -> usize {
        let mut name = format!("{}_{}_{driven}", self.positions[from].name, self.positions[to].name);
        while self.numbers.contains_key(&name) {
            name = format!("{name}_{}", self.positions.len());
        }
        self.numbers.insert(name.clone(), self.positions.len());
        self.positions.push(Position::new(name, cell));
        self.positions.len() - 1
    }

    /// Of parallel lanes of one round, vehicles use the first two-way one, or else the first. So if they
    /// could meet head-on in any, they can.
    fn add_exit(&mut self, lanes: &[Lane], from: usize, exit: Exit) {
        let exits = &mut self.positions[from].exits;
        match exits.iter().position(|known| known.target == exit.target) {
            Some(known) if lanes[exit.lane].two_way && !lanes[exits[known].lane].two_way => exits[known] = exit,
            None if exits.len() <= MAX_EXITS => {
                exits.push(exit);
                self.positions[exit.target].entries.push(from);
            }
            _ => {}
        }
    }
}

impl Position {
    fn new(name: String, cell: usize) -> Self {
        Self { name, cell, exits: Vec::new(), entries: Vec::new() }
    }
}
