//! What a checked model keeps of its floor: the network, and which agents and variables stand for what.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::MOVE;
use super::delivery::Delivery;
use super::network::{Exit, Network, Sensed};
use crate::model::{ActionId, AgentId, ExprId, MoveId, PropertyId, State, VarId};
use crate::project::floor::{Floor, Routing};
use crate::syntax;
use crate::synthesis::FoundSetting;

/// A floor with its names resolved. It reads a model's states and moves in the floor's terms.
#[derive(Clone, Debug, Default)]
pub struct Plant {
    pub(crate) network: Network,
    /// How many of the network's positions and cells are places.
    pub(crate) places: usize,
    pub(crate) stations: Vec<Stop>,
    /// The places of each station and zone, by name.
    pub(crate) areas: FxHashMap<String, Vec<usize>>,
    /// By fleet and position: what a vehicle with the fleet's longest range senses, sensor by sensor.
    pub(crate) sights: Vec<Vec<Vec<Sensed>>>,
    /// In the order of their agents.
    pub(crate) vehicles: Vec<Vehicle>,
    /// Some vehicle is halted.
    pub(crate) collision: ExprId,
    /// The floor's own properties, which no collision lets hold.
    pub(crate) properties: Vec<PropertyId>,
    pub(crate) deliveries: Vec<(PropertyId, Delivery)>,
}

/// A station, with its names resolved.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub name: String,
    pub places: Vec<usize>,
    pub rounds: u32,
}

/// A vehicle's moves are one for each exit, then `serve`, then `wait`. Each is an action of its own.
#[derive(Clone, Debug)]
pub struct Vehicle {
    pub agent: AgentId,
    pub fleet: usize,
    /// Its position among the fleet's listed vehicles.
    pub listed: Option<usize>,
    pub(crate) duty: Duty,
    pub(crate) variables: Variables,
    /// It is not halted, and at its next station if it has one.
    pub(crate) arrived: ExprId,
    /// For each exit: the vehicle would take it on an empty floor without rules.
    pub(crate) wishes: Vec<ExprId>,
}

/// Where a vehicle goes, and how.
#[derive(Clone, Debug)]
pub(crate) struct Duty {
    pub start: usize,
    pub cycle: Vec<usize>,
    pub routing: Routing,
    pub range: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Variables {
    pub halted: VarId,
    pub place: VarId,
    /// A station, or the number after the last for none.
    pub goal: VarId,
    /// How often the goal comes earlier in the cycle. This and the next two exist only where needed.
    pub visit: Option<VarId>,
    /// The rounds of service so far.
    pub served: Option<VarId>,
    /// The exit in which it met another vehicle, counted from 1.
    pub met: Option<VarId>,
    pub sensors: Vec<VarId>,
}

impl Plant {
    /// Names that mean nothing are left out.
    pub(crate) fn new(floor: &Floor) -> Self {
        let network = Network::new(floor);
        let place = |name: &String| network.number(name).filter(|place| *place < floor.places.len());
        let stations = floor.stations.iter().map(|station| {
            let places: IndexSet<usize> = station.places.iter().filter_map(place).collect();
            Stop { name: station.name.clone(), places: places.into_iter().collect(), rounds: station.rounds.0 }
        });
        let stations: Vec<Stop> = stations.collect();
        let zones = floor.zones.iter().map(|zone| {
            let inside = (0..floor.places.len()).filter(|place| zone.contains(floor.places[*place].at));
            (zone.name.clone(), inside.collect())
        });
        let areas = stations.iter().map(|stop| (stop.name.clone(), stop.places.clone())).chain(zones).collect();
        Self { network, places: floor.places.len(), stations, areas, ..Self::default() }
    }

    pub fn vehicles(&self) -> &[Vehicle] {
        &self.vehicles
    }

    /// Nothing for an agent that is drawn as a machine.
    pub fn vehicle(&self, agent: AgentId) -> Option<&Vehicle> {
        Some(&self.vehicles[self.vehicles.binary_search_by_key(&agent, |vehicle| vehicle.agent).ok()?])
    }

    /// The lane that a move drives along.
    pub fn lane(&self, state: &State, agent: AgentId, picked: MoveId) -> Option<usize> {
        self.exit(state, agent, picked).map(|exit| exit.lane)
    }

    /// A move in the floor's words, such as `move to dock`. Nothing for a move that takes no exit.
    pub(crate) fn describe_move(&self, state: &State, agent: AgentId, picked: MoveId) -> Option<String> {
        let place = self.exit(state, agent, picked)?.ends[1];
        Some(format!("move to {}", self.network.positions[place].name))
    }

    /// The same as an action, such as `move(dock)`, which keeps its meaning when lanes are reordered.
    pub(crate) fn move_label(&self, state: &State, agent: AgentId, picked: MoveId) -> Option<String> {
        self.exit(state, agent, picked)?;
        Some(format!("{MOVE}({})", self.network.exit_name(self.vehicle(agent)?.position(state), picked.index())))
    }

    /// The action that such a label means in a state, or why there is none. Nothing for any other label.
    pub(crate) fn labelled(&self, state: &State, agent: AgentId, label: &str) -> Option<Result<ActionId, String>> {
        let goal = label.strip_prefix(MOVE)?.strip_prefix('(')?.strip_suffix(')').filter(|it| syntax::is_name(it))?;
        let (network, from) = (&self.network, self.vehicle(agent)?.position(state));
        let exits = network.number(goal).map(|to| network.exits_towards(from, to)).unwrap_or_default();
        let origin = &network.positions[from].name;
        Some(match exits[..] {
            [only] => Ok(ActionId::new(only)),
            [] => Err(format!("no lane leads from {origin} to {goal}")),
            [first, ..] => Err(format!(
                "several lanes lead from {origin} to {goal}; name the first stop in one, such as {}",
                network.exit_name(from, first)
            )),
        })
    }

    /// Whether a setting that synthesis found is a traffic rule.
    pub fn is_rule(&self, setting: &FoundSetting) -> bool {
        self.is_exit(setting.agents[0], setting.action) && super::as_rule(&setting.text).is_some()
    }

    pub(crate) fn is_exit(&self, agent: AgentId, action: ActionId) -> bool {
        self.vehicle(agent).is_some_and(|vehicle| action.index() < vehicle.wishes.len())
    }

    /// The sensors whose cells an exit does not lead away from.
    pub(crate) fn sensors_ahead(&self, vehicle: &Vehicle, position: usize, exit: usize) -> Vec<usize> {
        let sight = &self.sights[vehicle.fleet];
        let (here, there) = (&sight[position], &sight[self.network.positions[position].exits[exit].target]);
        let is_ahead = |(cell, distance): Sensed| there.iter().any(|next| next.0 == cell && next.1 <= distance);
        (0..here.len()).filter(|sensor| *sensor == exit || is_ahead(here[*sensor])).collect()
    }

    /// Whether the variable only repeats, for one vehicle, where the others are.
    pub fn is_sensor(&self, variable: VarId) -> bool {
        let later = self.vehicles.partition_point(|vehicle| vehicle.variables.place <= variable);
        self.vehicles[..later].last().is_some_and(|vehicle| vehicle.variables.sensors.contains(&variable))
    }

    pub(crate) fn exit(&self, state: &State, agent: AgentId, picked: MoveId) -> Option<&Exit> {
        self.network.positions[self.vehicle(agent)?.position(state)].exits.get(picked.index())
    }

    pub(crate) fn cell(&self, vehicle: &Vehicle, state: &State) -> usize {
        self.network.positions[vehicle.position(state)].cell
    }

    /// The cells of a place, a stop in a lane, a station or a zone.
    pub(crate) fn cells_named(&self, name: &str) -> Option<Vec<usize>> {
        let position = || Some(vec![self.network.positions[self.network.number(name)?].cell]);
        self.areas.get(name).cloned().or_else(position)
    }
}

impl Vehicle {
    pub(crate) fn position(&self, state: &State) -> usize {
        state[self.variables.place] as usize
    }

    pub(crate) fn is_halted(&self, state: &State) -> bool {
        state[self.variables.halted] != 0
    }

    pub(crate) fn serve(&self) -> MoveId {
        MoveId::new(self.wishes.len())
    }

    pub(crate) fn wait(&self) -> MoveId {
        self.serve() + 1
    }
}

impl Duty {
    /// Whether its own range takes in something that its fleet senses.
    pub fn senses(&self, (_, distance): Sensed) -> bool {
        self.range > 0 && distance <= self.range
    }

    /// Each stage of the cycle, as its station and how often that has come before.
    pub fn legs(&self) -> Vec<(usize, usize)> {
        let mut visits: FxHashMap<usize, usize> = FxHashMap::default();
        let leg = |station: &usize| {
            let visit = visits.entry(*station).or_default();
            *visit += 1;
            (*station, *visit - 1)
        };
        self.cycle.iter().map(leg).collect()
    }
}
