//! One state as it looks on the floor: where vehicles are, what has collided, and who waits for whom.

use std::collections::BTreeMap;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::network::Exit;
use super::{Plant, Vehicle};
use crate::model::{AgentId, Model, MoveId, State, shortened};

/// A state as it looks on the floor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// In the order of [`Plant::vehicles`].
    pub vehicles: Vec<Standing>,
    pub collisions: Vec<Collision>,
    pub waits: Vec<Wait>,
}

/// Where one vehicle is, and what it is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub agent: AgentId,
    pub spot: Spot,
    /// The station that it is heading for, or served at.
    pub goal: Option<usize>,
    pub is_served: bool,
    pub is_halted: bool,
}

/// A point of the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Place(usize),
    /// `from` and `to` are places, in the direction of travel. `progress` is from 0 to 1.
    Lane {
        lane: usize,
        from: usize,
        to: usize,
        progress: f32,
    },
}

/// Vehicles that are halted at one spot.
#[derive(Clone, Debug, PartialEq)]
pub struct Collision {
    pub spot: Spot,
    pub agents: Vec<AgentId>,
}

/// A vehicle that has somewhere to go and no legal move.
#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    pub agent: AgentId,
    /// The vehicles in its way. There are none if a rule stops it even on an empty floor.
    pub on: Vec<AgentId>,
    /// Where it wants to go.
    pub place: usize,
    /// There is room for it, but a traffic rule or a config-setting holds it back.
    pub by_rule: bool,
    /// It is one of a ring of vehicles that wait for each other, and none for a vehicle that can move.
    pub is_circular: bool,
}

/// The vehicles in each cell.
#[derive(Default)]
struct Occupants(FxHashMap<usize, Vec<AgentId>>);

impl Occupants {
    fn of(&self, cell: usize) -> &[AgentId] {
        self.0.get(&cell).map_or(&[], Vec::as_slice)
    }
}

impl Plant {
    /// How a state of the plant's model looks.
    pub fn scene(&self, model: &Model, state: &State) -> Scene {
        let standing = |vehicle: &Vehicle| Standing {
            agent: vehicle.agent,
            spot: self.spot(vehicle, state),
            goal: Some(state[vehicle.variables.goal] as usize).filter(|goal| *goal < self.stations.len()),
            is_served: !vehicle.duty.cycle.is_empty() && model.holds(vehicle.arrived, state),
            is_halted: vehicle.is_halted(state),
        };
        let mut occupants = Occupants::default();
        self.vehicles.iter().for_each(|it| occupants.0.entry(self.cell(it, state)).or_default().push(it.agent));
        let mut imagined = state.clone();
        let wait = |vehicle| self.wait(model, vehicle, state, &occupants, &mut imagined);
        let mut waits: Vec<Wait> = self.vehicles.iter().filter_map(wait).collect();
        self.mark_rings(&mut waits, state);
        let collisions = self.collisions(state, &occupants);
        Scene { vehicles: self.vehicles.iter().map(standing).collect(), collisions, waits }
    }

    /// The scene's collisions and rings of waiting, as sentences.
    pub fn describe(&self, model: &Model, scene: &Scene) -> Vec<String> {
        let name = |place: usize| &self.network.positions[place].name;
        let list =
            |agents: &[AgentId]| shortened(agents.iter().map(|agent| model.agents[*agent].name.clone()), " and ");
        let collisions = scene.collisions.iter().map(|collision| match collision.spot {
            Spot::Place(place) => format!("{} collide at {}.", list(&collision.agents), name(place)),
            Spot::Lane { from, to, .. } => {
                format!("{} collide between {} and {}.", list(&collision.agents), name(from), name(to))
            }
        });
        let waits = scene.waits.iter().filter(|wait| wait.is_circular).map(|wait| {
            format!("{}, bound for {}, waits for {}.", model.agents[wait.agent].name, name(wait.place), list(&wait.on))
        });
        collisions.chain(waits).collect()
    }

    fn spot(&self, vehicle: &Vehicle, state: &State) -> Spot {
        let position = vehicle.position(state);
        let along = |exit: &Exit, part: f32| Spot::Lane {
            lane: exit.lane,
            from: exit.ends[0],
            to: exit.ends[1],
            progress: (exit.driven as f32 + part) / exit.rounds as f32,
        };
        match (self.meeting(vehicle, state), self.network.positions[position].exits.first()) {
            (Some(exit), _) => along(exit, 0.5),
            (None, Some(exit)) if exit.driven > 0 => along(exit, 0.0),
            _ => Spot::Place(position),
        }
    }

    fn meeting(&self, vehicle: &Vehicle, state: &State) -> Option<&Exit> {
        let exit = (state[vehicle.variables.met?] as usize).checked_sub(1)?;
        self.exit(state, vehicle.agent, MoveId::new(exit))
    }

    fn collisions(&self, state: &State, occupants: &Occupants) -> Vec<Collision> {
        let mut by_site: BTreeMap<Result<usize, usize>, Vec<&Vehicle>> = BTreeMap::new();
        for vehicle in self.vehicles.iter().filter(|vehicle| vehicle.is_halted(state)) {
            let site = self.meeting(vehicle, state).map(|exit| exit.stretch / 2).ok_or(self.cell(vehicle, state));
            by_site.entry(site).or_default().push(vehicle);
        }
        let collision = |(site, vehicles): (Result<usize, usize>, Vec<&Vehicle>)| {
            // One that has met another in a lane still takes up its cell.
            let agents = site.map_or_else(
                |cell| occupants.of(cell).to_vec(),
                |_| vehicles.iter().map(|vehicle| vehicle.agent).collect(),
            );
            Collision { spot: self.spot(vehicles[0], state), agents }
        };
        by_site.into_iter().map(collision).collect()
    }

    /// `imagined` is the state with any values in vehicles' sensors, since no other vehicle reads those.
    fn wait(
        &self,
        model: &Model,
        vehicle: &Vehicle,
        state: &State,
        occupants: &Occupants,
        imagined: &mut State,
    ) -> Option<Wait> {
        let can_act = |state: &State| model.legal_moves(vehicle.agent, state).iter().any(|it| *it != vehicle.wait());
        if vehicle.is_halted(state) || can_act(state) {
            return None;
        }
        let (position, sensors) = (vehicle.position(state), &vehicle.variables.sensors);
        let exits = &self.network.positions[position].exits;
        let wished: Vec<usize> = (0..exits.len()).filter(|exit| model.holds(vehicle.wishes[*exit], state)).collect();
        sensors.iter().for_each(|sensor| imagined[*sensor] = 0);
        let open: Vec<usize> = model.legal_moves(vehicle.agent, imagined).iter().map(|it| it.index()).collect();
        let exit = *wished.iter().find(|exit| open.contains(exit)).or(wished.first())?;
        // What is in the way is what closes an exit by itself or, failing that, all that is sensed.
        let mut occupied: Vec<usize> = (0..sensors.len()).filter(|sensor| state[sensors[*sensor]] != 0).collect();
        occupied.retain(|_| open.contains(&exit));
        let mut closes = |sensor: &usize| {
            imagined[sensors[*sensor]] = state[sensors[*sensor]];
            let left = model.legal_moves(vehicle.agent, imagined);
            imagined[sensors[*sensor]] = 0;
            open.iter().any(|exit| !left.contains(&MoveId::new(*exit)))
        };
        let closing: Vec<usize> = occupied.iter().copied().filter(|sensor| closes(sensor)).collect();
        let cells = if closing.is_empty() { occupied } else { closing }.into_iter();
        let on = cells.flat_map(|sensor| occupants.of(self.sights[vehicle.fleet][position][sensor].0)).copied();
        let target = self.network.positions[exits[exit].target].cell;
        Some(Wait {
            agent: vehicle.agent,
            on: on.filter(|other| *other != vehicle.agent).collect(),
            place: exits[exit].ends[1],
            by_rule: occupants.of(target).len() < self.network.cells[target].capacity as usize,
            is_circular: false,
        })
    }

    fn mark_rings(&self, waits: &mut [Wait], state: &State) {
        let mut graph: DiGraphMap<AgentId, ()> =
            waits.iter().flat_map(|wait| wait.on.iter().map(|on| (wait.agent, *on))).collect();
        let can_move = |agent: &AgentId| {
            waits.binary_search_by_key(agent, |wait| wait.agent).is_err()
                && self.vehicle(*agent).is_some_and(|vehicle| !vehicle.is_halted(state))
        };
        // Whoever waits for a vehicle that can move may get its turn too.
        let mut freed: Vec<AgentId> = graph.nodes().filter(can_move).collect();
        while let Some(agent) = freed.pop() {
            freed.extend(graph.neighbors_directed(agent, Direction::Incoming));
            graph.remove_node(agent);
        }
        let rings: FxHashSet<AgentId> =
            kosaraju_scc(&graph).into_iter().filter(|ring| ring.len() > 1).flatten().collect();
        waits.iter_mut().for_each(|wait| wait.is_circular = rings.contains(&wait.agent));
    }
}
