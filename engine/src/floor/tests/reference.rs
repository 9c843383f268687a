//! What a floor means, followed word for word on the drawing. It shares no code with the compiler.

use std::collections::{BTreeMap, BTreeSet};

use crate::project::floor::{Floor, Routing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Room {
    Place(usize),
    /// A lane, and the rounds from its `from`.
    Stop(usize, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vehicle {
    room: Room,
    /// Inside a lane: it drives from the lane's `to`.
    is_back: bool,
    leg: usize,
    served: u32,
    is_halted: bool,
    met_in: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Deed {
    Wait,
    Serve,
    Drive { lane: usize, is_back: bool, to: Room },
}

type State = Vec<Vehicle>;

pub struct Reference<'f> {
    floor: &'f Floor,
    pub states: Vec<State>,
    /// By state: each successor, with who acted.
    rounds: Vec<Vec<(usize, Vec<bool>)>>,
}

impl<'f> Reference<'f> {
    /// The floor has one fleet, whose vehicles are all listed with cycles of their own.
    pub fn explore(floor: &'f Floor) -> Self {
        let mut this = Self { floor, states: Vec::new(), rounds: Vec::new() };
        let start = |name: &String| Vehicle {
            room: this.place(name),
            is_back: false,
            leg: 0,
            served: 0,
            is_halted: false,
            met_in: None,
        };
        this.states.push(floor.fleets[0].vehicles.iter().map(|vehicle| start(&vehicle.start)).collect());
        let mut numbers = BTreeMap::from([(this.states[0].clone(), 0)]);
        while let Some(state) = this.states.get(this.rounds.len()).cloned() {
            let mut choices = vec![Vec::new()];
            for who in 0..state.len() {
                let deeds = this.deeds(&state, who);
                choices = choices
                    .iter()
                    .flat_map(|so_far| deeds.iter().map(move |it| [&so_far[..], &[*it]].concat()))
                    .collect();
            }
            let mut rounds = Vec::new();
            for deeds in choices {
                let next = *numbers.entry(this.after(&state, &deeds)).or_insert_with_key(|next| {
                    this.states.push(next.clone());
                    this.states.len() - 1
                });
                rounds.push((next, deeds.iter().map(|deed| *deed != Deed::Wait).collect()));
            }
            this.rounds.push(rounds);
        }
        this
    }

    /// Whether there is no collision, no gridlock, and everything is delivered.
    pub fn verdicts(&self) -> [bool; 3] {
        let (all, vehicles) = (BTreeSet::from_iter(0..self.states.len()), 0..self.states[0].len());
        let arrived =
            |who| BTreeSet::from_iter(all.iter().copied().filter(|at| self.is_served(&self.states[*at], who)));
        [
            self.states.iter().flatten().all(|vehicle| !vehicle.is_halted),
            vehicles.clone().all(|who| self.leading_to(&all, arrived(who)) == all),
            vehicles.clone().all(|who| !self.has_fair_cycle(&all - &arrived(who))),
        ]
    }

    fn leading_to(&self, within: &BTreeSet<usize>, mut goal: BTreeSet<usize>) -> BTreeSet<usize> {
        loop {
            let size = goal.len();
            for at in within.iter().rev() {
                if self.rounds[*at].iter().any(|(next, _)| goal.contains(next)) {
                    goal.insert(*at);
                }
            }
            if goal.len() == size {
                return goal;
            }
        }
    }

    /// Waiting is always possible, so every state lies on a cycle. It is fair if each vehicle acts on it
    /// or has nothing to do somewhere on it.
    fn has_fair_cycle(&self, mut region: BTreeSet<usize>) -> bool {
        loop {
            let size = region.len();
            for who in 0..self.states[0].len() {
                let is_content = |at: &usize| {
                    let mut acting = self.rounds[*at].iter().filter(|(_, acted)| acted[who]).peekable();
                    acting.peek().is_none() || acting.any(|(next, _)| region.contains(next))
                };
                region = self.leading_to(&region, region.iter().copied().filter(is_content).collect());
            }
            if region.len() == size {
                return size > 0;
            }
        }
    }

    fn deeds(&self, state: &State, who: usize) -> Vec<Deed> {
        let (vehicle, fleet) = (state[who], &self.floor.fleets[0]);
        if vehicle.is_halted {
            return vec![Deed::Wait];
        }
        if self.is_served(state, who) {
            return vec![Deed::Wait, Deed::Serve];
        }
        let (own, goals) = (&fleet.vehicles[who], self.goals(who, vehicle.leg));
        let is_allowed = |&(_, is_back, to): &(usize, bool, Room)| {
            let is_closer = self.distance(to, is_back, &goals) < self.distance(vehicle.room, vehicle.is_back, &goals);
            let is_sensed_full = own.range.unwrap_or(fleet.range.0) > 0 && self.load(state, to) >= self.capacity(to);
            !is_sensed_full && (is_closer || own.routing.unwrap_or(fleet.routing) == Routing::Free)
        };
        let drives = self.ways(vehicle.room, vehicle.is_back).into_iter().filter(is_allowed);
        drives.map(|(lane, is_back, to)| Deed::Drive { lane, is_back, to }).chain([Deed::Wait]).collect()
    }

    fn after(&self, state: &State, deeds: &[Deed]) -> State {
        let mut next = state.clone();
        for (who, vehicle) in next.iter_mut().enumerate() {
            match deeds[who] {
                Deed::Wait => {}
                Deed::Serve if vehicle.served + 1 < self.station(who, vehicle.leg).rounds.0 => vehicle.served += 1,
                Deed::Serve => {
                    (vehicle.served, vehicle.leg) =
                        (0, (vehicle.leg + 1) % self.floor.fleets[0].vehicles[who].cycle.len());
                }
                Deed::Drive { lane, is_back, to } => {
                    let against = Deed::Drive { lane, is_back: !is_back, to: vehicle.room };
                    if state.iter().zip(deeds).any(|(other, deed)| other.room == to && *deed == against) {
                        (vehicle.is_halted, vehicle.met_in) = (true, Some(lane));
                    } else {
                        (vehicle.room, vehicle.is_back) = (to, is_back && matches!(to, Room::Stop(..)));
                    }
                }
            }
        }
        let moved = next.clone();
        next.iter_mut().for_each(|it| it.is_halted |= self.load(&moved, it.room) > self.capacity(it.room));
        next
    }

    /// Each lane that can be driven for one round, which way, and where to.
    fn ways(&self, room: Room, is_back: bool) -> Vec<(usize, bool, Room)> {
        let mut ways = Vec::new();
        for (index, lane) in self.floor.lanes.iter().enumerate() {
            let stops = (1..lane.rounds.0).map(|rounds| Room::Stop(index, rounds));
            let rooms: Vec<Room> =
                [self.place(&lane.from)].into_iter().chain(stops).chain([self.place(&lane.to)]).collect();
            for pair in rooms.windows(2) {
                ways.extend((pair[0] == room).then_some((index, false, pair[1])));
                ways.extend((pair[1] == room && lane.two_way).then_some((index, true, pair[0])));
            }
        }
        ways.retain(|(_, way, _)| matches!(room, Room::Place(_)) || *way == is_back);
        ways
    }

    fn distance(&self, room: Room, is_back: bool, goals: &[Room]) -> usize {
        let mut frontier = BTreeSet::from([(room, is_back)]);
        for rounds in 0..30 {
            if frontier.iter().any(|(room, _)| goals.contains(room)) {
                return rounds;
            }
            frontier = frontier.iter().flat_map(|at| self.ways(at.0, at.1)).map(|(_, way, to)| (to, way)).collect();
        }
        usize::MAX
    }

    fn is_served(&self, state: &State, who: usize) -> bool {
        !state[who].is_halted && self.goals(who, state[who].leg).contains(&state[who].room)
    }

    fn station(&self, who: usize, leg: usize) -> &crate::project::floor::Station {
        self.floor
            .stations
            .iter()
            .find(|station| station.name == self.floor.fleets[0].vehicles[who].cycle[leg])
            .unwrap()
    }

    fn goals(&self, who: usize, leg: usize) -> Vec<Room> {
        self.station(who, leg).places.iter().map(|name| self.place(name)).collect()
    }

    fn place(&self, name: &String) -> Room {
        Room::Place(self.floor.places.iter().position(|place| place.name == *name).unwrap())
    }

    fn load(&self, state: &State, room: Room) -> u32 {
        state.iter().filter(|vehicle| vehicle.room == room).count() as u32
    }

    fn capacity(&self, room: Room) -> u32 {
        if let Room::Place(place) = room { self.floor.places[place].capacity.0 } else { 1 }
    }
}
