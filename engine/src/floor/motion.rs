//! What vehicles can do and what follows from it, as guards, rules and derived variables.
//!
//! A move takes the n-th exit of wherever the vehicle is, and tables say where that leads. So the
//! size of the model does not depend on the number of lanes.

use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::network::{Exit, Position, Sensed, UNREACHABLE};
use super::plant::Vehicle;
use super::roster::Routes;
use super::{Plant, at};
use crate::model::{Arithmetic, ExprId, Exprs, Model, MoveId, Rule, Table, VarId};
use crate::project::floor::{Part, Routing};

/// Up to this many places are tested one by one, which reads better in an export.
const FEW: usize = 4;
/// In a table of cells or stretches, for none.
const NOTHING: i32 = -1;

pub(crate) struct Motion<'a> {
    plant: &'a Plant,
    model: &'a mut Model,
    /// By exit: where it leads, whether there is one, and its stretch each way.
    exits: Vec<[Table; 4]>,
    /// By vehicle.
    cells: Vec<ExprId>,
    /// By station: a number for each position, and for each exit whether that number allows it.
    routes: FxHashMap<usize, (Table, Vec<Table>)>,
    /// By fleet, range and sensor: the cell that it senses from each position.
    sensed: FxHashMap<(usize, u32, usize), Table>,
    capacities: Table,
}

/// Where a vehicle is not halted, and at its next station if it has one.
pub(crate) fn arrived(plant: &Plant, model: &mut Model, vehicle: &Vehicle) -> ExprId {
    let is_there = if vehicle.duty.cycle.is_empty() { ExprId::TRUE } else { at_goal(plant, model, vehicle) };
    let halted = model.read(vehicle.variables.halted);
    let running = model.exprs.not(halted);
    model.exprs.and([is_there, running])
}

/// Where a vehicle is being served at a station.
pub(crate) fn served_at(model: &mut Model, vehicle: &Vehicle, station: usize) -> ExprId {
    let is_goal = has_value(model, Some(vehicle.variables.goal), station);
    model.exprs.and([is_goal, vehicle.arrived])
}

/// A variable that does not exist has only the one value.
pub(crate) fn has_value(model: &mut Model, variable: Option<VarId>, value: usize) -> ExprId {
    let Some(variable) = variable else { return ExprId::TRUE };
    let variable = model.read(variable);
    model.exprs.equal_to(variable, value as i64)
}

/// Where a position lies in one of the cells.
pub(crate) fn within(plant: &Plant, exprs: &mut Exprs, position: ExprId, cells: &[usize]) -> ExprId {
    let positions = &plant.network.positions;
    if cells.len() <= FEW && cells.iter().all(|cell| *cell < plant.places) {
        let tests: Vec<ExprId> = cells.iter().map(|cell| exprs.equal_to(position, *cell as i64)).collect();
        return exprs.or(tests);
    }
    let mut is_member = vec![false; plant.network.cells.len()];
    cells.iter().for_each(|cell| is_member[*cell] = true);
    exprs.lookup(&positions.iter().map(|at| is_member[at.cell].into()).collect(), position)
}

/// How many of the conditions hold.
pub(crate) fn sum(exprs: &mut Exprs, parts: &[ExprId]) -> ExprId {
    if parts.len() <= 1 {
        return parts.first().copied().unwrap_or(ExprId::FALSE);
    }
    let (left, right) = parts.split_at(parts.len() / 2);
    let (left, right) = (sum(exprs, left), sum(exprs, right));
    exprs.arithmetic(Arithmetic::Add, left, right).expect("a count of vehicles is small")
}

impl<'a> Motion<'a> {
    pub fn new(plant: &'a Plant, model: &'a mut Model) -> Self {
        let positions = &plant.network.positions;
        // Where there is no exit, the way back must equal no stretch, and not `NOTHING` either.
        let stretches = positions.iter().flat_map(|at| &at.exits).map(|exit| exit.stretch as i32 | 1);
        let no_way_back = stretches.max().unwrap_or(0) + 1;
        let of_exit = |number: usize| {
            let table = |value: &dyn Fn(usize, Option<&Exit>) -> i32| -> Table {
                positions.iter().enumerate().map(|(own, at)| value(own, at.exits.get(number))).collect()
            };
            [
                table(&|own, exit| exit.map_or(own, |exit| exit.target) as i32),
                table(&|_, exit| exit.is_some().into()),
                table(&|_, exit| exit.map_or(NOTHING, |exit| exit.stretch as i32)),
                table(&|_, exit| exit.map_or(no_way_back, |exit| exit.stretch as i32 ^ 1)),
            ]
        };
        let exits = (0..plant.network.most_exits().max(1)).map(of_exit).collect();
        let cell_of: Option<Table> =
            (plant.network.cells.len() < positions.len()).then(|| positions.iter().map(|at| at.cell as i32).collect());
        let cell = |vehicle: &Vehicle| {
            let position = model.read(vehicle.variables.place);
            cell_of.as_ref().map_or(position, |table| model.exprs.lookup(table, position))
        };
        let cells = plant.vehicles.iter().map(cell).collect();
        let capacities = positions.iter().map(|at| plant.network.cells[at.cell].capacity as i32).collect();
        Self { plant, model, exits, cells, routes: FxHashMap::default(), sensed: FxHashMap::default(), capacities }
    }

    /// Gives the n-th vehicle its guards, its rules and the definitions of what it senses. Returns
    /// its [`Vehicle::wishes`].
    pub fn equip(&mut self, number: usize, routes: &mut Routes) -> Vec<ExprId> {
        let vehicle = &self.plant.vehicles[number];
        self.define_sensors(number);
        self.define_halt(number);
        let halted = self.model.read(vehicle.variables.halted);
        let running = self.model.exprs.not(halted);
        let at_goal = at_goal(self.plant, self.model, vehicle);
        let wishes: Vec<ExprId> = (0..self.exits.len()).map(|exit| self.wish(vehicle, exit, at_goal, routes)).collect();
        for (exit, wish) in wishes.iter().enumerate() {
            let is_open = self.is_open(vehicle, exit);
            self.model.agents[vehicle.agent].moves[exit].guard = self.model.exprs.and([*wish, is_open, running]);
        }
        let is_served = self.model.exprs.and([at_goal, running]);
        let agent = &mut self.model.agents[vehicle.agent];
        agent.moves[wishes.len()].guard = is_served;
        agent.finished = if vehicle.duty.cycle.len() <= 1 { vehicle.arrived } else { ExprId::FALSE };
        let mut rules: IndexVec<_, _> = (0..wishes.len()).map(|exit| self.drive(number, exit)).collect();
        rules.push(self.serve(vehicle));
        rules.retain(|rule| !rule.assignments.is_empty());
        self.model.updates[vehicle.agent.index()].rules = rules;
        wishes
    }

    fn define_sensors(&mut self, number: usize) {
        let vehicle = &self.plant.vehicles[number];
        let position = self.model.read(vehicle.variables.place);
        for (sensor, variable) in vehicle.variables.sensors.iter().enumerate() {
            let table = self.sensed_cells(vehicle, sensor);
            let cell = self.model.exprs.lookup(&table, position);
            let definition = if self.is_roomy() {
                let (load, room) = (self.load(cell), self.room(vehicle, sensor));
                let is_below = self.model.exprs.less(load, room);
                self.model.exprs.if_else(is_below, load, room)
            } else {
                self.has_other(number, cell)
            };
            self.model.derived.insert(*variable, definition);
        }
    }

    /// Vehicles in an overfull cell stay there, so being halted needs no memory.
    fn define_halt(&mut self, number: usize) {
        let variables = &self.plant.vehicles[number].variables;
        let is_crowded = if self.is_roomy() {
            let (load, position) = (self.load(self.cells[number]), self.model.read(variables.place));
            let capacity = self.model.exprs.lookup(&self.capacities, position);
            self.model.exprs.less(capacity, load)
        } else {
            self.has_other(number, self.cells[number])
        };
        let is_clear = has_value(self.model, variables.met, 0);
        let has_met = self.model.exprs.not(is_clear);
        self.model.derived.insert(variables.halted, self.model.exprs.or([is_crowded, has_met]));
    }

    fn is_roomy(&self) -> bool {
        self.capacities.bounds().high > 1
    }

    fn has_other(&mut self, number: usize, cell: ExprId) -> ExprId {
        let others = self.cells.iter().enumerate().filter(|(other, _)| *other != number);
        let tests: Vec<ExprId> = others.map(|(_, at)| self.model.exprs.equal(cell.min(*at), cell.max(*at))).collect();
        self.model.exprs.or(tests)
    }

    fn load(&mut self, cell: ExprId) -> ExprId {
        let tests: Vec<ExprId> = self.cells.iter().map(|at| self.model.exprs.equal(cell, *at)).collect();
        sum(&mut self.model.exprs, &tests)
    }

    fn sensed_cells(&mut self, vehicle: &Vehicle, sensor: usize) -> Table {
        let (sight, range) = (&self.plant.sights[vehicle.fleet], vehicle.duty.range);
        let cell = |sensed: &Vec<Sensed>| {
            sensed.get(sensor).filter(|sensed| vehicle.duty.senses(**sensed)).map_or(NOTHING, |(cell, _)| *cell as i32)
        };
        self.sensed.entry((vehicle.fleet, range, sensor)).or_insert_with(|| sight.iter().map(cell).collect()).clone()
    }

    /// The capacity of what a sensor senses.
    fn room(&mut self, vehicle: &Vehicle, sensor: usize) -> ExprId {
        let (cells, sight) = (&self.plant.network.cells, &self.plant.sights[vehicle.fleet]);
        let table = sight.iter().map(|sensed| sensed.get(sensor).map_or(1, |(cell, _)| cells[*cell].capacity as i32));
        let position = self.model.read(vehicle.variables.place);
        self.model.exprs.lookup(&table.collect(), position)
    }

    /// The first sensors watch where the exits lead.
    fn is_open(&mut self, vehicle: &Vehicle, exit: usize) -> ExprId {
        let Some(sensor) = vehicle.variables.sensors.get(exit) else { return ExprId::TRUE };
        let load = self.model.read(*sensor);
        if !self.is_roomy() {
            return self.model.exprs.not(load);
        }
        let room = self.room(vehicle, exit);
        self.model.exprs.less(load, room)
    }

    fn wish(&mut self, vehicle: &Vehicle, exit: usize, at_goal: ExprId, routes: &mut Routes) -> ExprId {
        if vehicle.duty.routing == Routing::Free {
            let position = self.model.read(vehicle.variables.place);
            let parts = [self.model.exprs.lookup(&self.exits[exit][1], position), self.model.exprs.not(at_goal)];
            return self.model.exprs.and(parts);
        }
        for_goal(self.model, vehicle, |exprs, station, position| {
            let shortest = || shortest_exits(self.plant, routes.to(self.plant, station), self.exits.len());
            let (choices, allows) = self.routes.entry(station).or_insert_with(shortest);
            let choice = exprs.lookup(choices, position);
            exprs.lookup(&allows[exit], choice)
        })
    }

    /// Vehicles that meet head-on get no further than where they set out.
    fn drive(&mut self, number: usize, exit: usize) -> Rule {
        let vehicle = &self.plant.vehicles[number];
        let position = self.model.read(vehicle.variables.place);
        let target = self.model.exprs.lookup(&self.exits[exit][0], position);
        let Some(met) = vehicle.variables.met else {
            return self.rule(vehicle, exit, vec![(vehicle.variables.place, target)]);
        };
        let against = self.model.exprs.lookup(&self.exits[exit][3], position);
        let others = self.plant.vehicles.iter().filter(|other| other.agent != vehicle.agent);
        let meets = |other| {
            let stretch = self.stretch(other);
            self.model.exprs.equal(stretch, against)
        };
        let meetings: Vec<ExprId> = others.map(meets).collect();
        let exprs = &mut self.model.exprs;
        let (meets, mark) = (exprs.or(meetings), exprs.constant(exit as i64 + 1));
        let (place, mark) = (exprs.if_else(meets, position, target), exprs.if_else(meets, mark, ExprId::FALSE));
        self.rule(vehicle, exit, vec![(vehicle.variables.place, place), (met, mark)])
    }

    /// The stretch that a vehicle drives along in this round.
    fn stretch(&mut self, vehicle: &Vehicle) -> ExprId {
        let (position, exprs) = (self.model.read(vehicle.variables.place), &mut self.model.exprs);
        self.exits.iter().enumerate().fold(exprs.constant(NOTHING.into()), |otherwise, (exit, tables)| {
            let (takes, stretch) = (exprs.picked(vehicle.agent, MoveId::new(exit)), exprs.lookup(&tables[2], position));
            exprs.if_else(takes, stretch, otherwise)
        })
    }

    /// A round of service. After the last one, the vehicle heads for its next station.
    fn serve(&mut self, vehicle: &Vehicle) -> Rule {
        let (variables, legs) = (&vehicle.variables, vehicle.duty.legs());
        let changing = [Some(variables.goal), variables.visit, variables.served];
        let mut next = changing.map(|variable| variable.map_or(ExprId::FALSE, |variable| self.model.read(variable)));
        let one_more = self.model.exprs.arithmetic(Arithmetic::Add, next[2], ExprId::TRUE);
        next[2] = one_more.expect("a count of rounds is small");
        for (&(station, visit), following) in legs.iter().zip(legs.iter().cycle().skip(1)) {
            let last_round = self.plant.stations[station].rounds as usize - 1;
            let tests = [(changing[0], station), (changing[1], visit), (changing[2], last_round)];
            let tests = tests.map(|(variable, value)| has_value(self.model, variable, value));
            let is_done = self.model.exprs.and(tests);
            for (next, value) in next.iter_mut().zip([following.0, following.1, 0]) {
                let value = self.model.exprs.constant(value as i64);
                *next = self.model.exprs.if_else(is_done, value, *next);
            }
        }
        let assignments = changing.into_iter().zip(next).filter_map(|(variable, next)| Some((variable?, next)));
        self.rule(vehicle, self.exits.len(), assignments.filter(|_| !legs.is_empty()).collect())
    }

    fn rule(&mut self, vehicle: &Vehicle, picked: usize, assignments: Vec<(VarId, ExprId)>) -> Rule {
        let when = self.model.exprs.picked(vehicle.agent, MoveId::new(picked));
        Rule { when, assignments, chance: None, origin: at(Part::Fleet(vehicle.fleet)) }
    }
}

fn at_goal(plant: &Plant, model: &mut Model, vehicle: &Vehicle) -> ExprId {
    for_goal(model, vehicle, |exprs, station, position| within(plant, exprs, position, &plant.stations[station].places))
}

/// Where a test of the vehicle's position holds for the station that it is heading for.
fn for_goal(model: &mut Model, vehicle: &Vehicle, mut test: impl FnMut(&mut Exprs, usize, ExprId) -> ExprId) -> ExprId {
    let position = model.read(vehicle.variables.place);
    let stations = vehicle.duty.legs().into_iter().filter(|(_, visit)| *visit == 0);
    let case = |(station, _)| {
        let parts =
            [has_value(model, Some(vehicle.variables.goal), station), test(&mut model.exprs, station, position)];
        model.exprs.and(parts)
    };
    let cases: Vec<ExprId> = stations.map(case).collect();
    model.exprs.or(cases)
}

/// Numbers each position's set of exits that lead closer, and tells for each exit which sets have it.
fn shortest_exits(plant: &Plant, distances: &[u32], exits: usize) -> (Table, Vec<Table>) {
    let mut sets: IndexSet<u64, FxBuildHasher> = IndexSet::default();
    let set_of = |(position, distance): (&Position, &u32)| {
        let is_closer = |exit: &Exit| *distance != UNREACHABLE && distances[exit.target] < *distance;
        let set = position.exits.iter().rev().fold(0, |set, exit| 2 * set + u64::from(is_closer(exit)));
        sets.insert_full(set).0 as i32
    };
    let choices = plant.network.positions.iter().zip(distances).map(set_of).collect();
    (choices, (0..exits).map(|exit| sets.iter().map(|set| (set >> exit & 1) as i32).collect()).collect())
}
