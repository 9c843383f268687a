//! One state as it looks on the floor: where vehicles are, what has collided, and who waits for whom.

use std::collections::BTreeMap;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::network::Exit;
use super::{Plant, Vehicle};
use crate::model::{AgentId, Model, MoveId, State, shortened};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// In the order of [`Plant::vehicles`].
    pub vehicles: Vec<Standing>,
    pub collisions: Vec<Collision>,
    pub waits: Vec<Wait>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub agent: AgentId,
    pub spot: Spot,
    /// The station that it is heading for, or served at.
    pub goal: Option<usize>,
    pub is_served: bool,
    pub is_halted: bool,
}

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

impl Plant {
    pub fn scene(&self, model: &Model, state: &State) -> Scene {
        let standing = |vehicle: &Vehicle| Standing {
            agent: vehicle.agent,
            spot: self.spot(vehicle, state),
            goal: Some(state[vehicle.variables.goal] as usize).filter(|goal| *goal < self.stations.len()),
            is_served: !vehicle.duty.cycle.is_empty() && model.holds(vehicle.arrived, state),
            is_halted: vehicle.is_halted(state),
        };
        let mut waits: Vec<Wait> =
            self.vehicles.iter().filter_map(|vehicle| self.wait(model, vehicle, state)).collect();
        self.mark_rings(&mut waits, state);
        Scene { vehicles: self.vehicles.iter().map(standing).collect(), collisions: self.collisions(state), waits }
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

    fn collisions(&self, state: &State) -> Vec<Collision> {
        let mut by_site: BTreeMap<Result<usize, usize>, Vec<&Vehicle>> = BTreeMap::new();
        for vehicle in self.vehicles.iter().filter(|vehicle| vehicle.is_halted(state)) {
            let site = self.meeting(vehicle, state).map(|exit| exit.stretch / 2).ok_or(self.cell(vehicle, state));
            by_site.entry(site).or_default().push(vehicle);
        }
        let collision = |(site, vehicles): (Result<usize, usize>, Vec<&Vehicle>)| {
            // One that has met another in a lane still takes up its cell.
            let agents = site.map_or_else(
                |cell| self.occupants(cell, state).collect(),
                |_| vehicles.iter().map(|vehicle| vehicle.agent).collect(),
            );
            Collision { spot: self.spot(vehicles[0], state), agents }
        };
        by_site.into_iter().map(collision).collect()
    }

    fn occupants(&self, cell: usize, state: &State) -> impl Iterator<Item = AgentId> {
        self.vehicles.iter().filter(move |vehicle| self.cell(vehicle, state) == cell).map(|vehicle| vehicle.agent)
    }

    fn wait(&self, model: &Model, vehicle: &Vehicle, state: &State) -> Option<Wait> {
        let can_act = |state: &State| model.legal_moves(vehicle.agent, state).iter().any(|it| *it != vehicle.wait());
        if vehicle.is_halted(state) || can_act(state) {
            return None;
        }
        let (position, sensors) = (vehicle.position(state), &vehicle.variables.sensors);
        let exits = &self.network.positions[position].exits;
        let wished: Vec<usize> = (0..exits.len()).filter(|exit| model.holds(vehicle.wishes[*exit], state)).collect();
        let mut imagined = state.clone();
        sensors.iter().for_each(|sensor| imagined[*sensor] = 0);
        let open: Vec<usize> = model.legal_moves(vehicle.agent, &imagined).iter().map(|it| it.index()).collect();
        let exit = *wished.iter().find(|exit| open.contains(exit)).or(wished.first())?;
        // What is in the way is what closes an exit by itself or, failing that, all that is sensed.
        let mut occupied: Vec<usize> = (0..sensors.len()).filter(|sensor| state[sensors[*sensor]] != 0).collect();
        occupied.retain(|_| open.contains(&exit));
        let mut closes = |sensor: &usize| {
            imagined[sensors[*sensor]] = state[sensors[*sensor]];
            let left = model.legal_moves(vehicle.agent, &imagined);
            imagined[sensors[*sensor]] = 0;
            open.iter().any(|exit| !left.contains(&MoveId::new(*exit)))
        };
        let closing: Vec<usize> = occupied.iter().copied().filter(|sensor| closes(sensor)).collect();
        let cells = if closing.is_empty() { occupied } else { closing }.into_iter();
        let on = cells.flat_map(|sensor| self.occupants(self.sights[vehicle.fleet][position][sensor].0, state));
        let target = self.network.positions[exits[exit].target].cell;
        Some(Wait {
            agent: vehicle.agent,
            on: on.filter(|other| *other != vehicle.agent).collect(),
            place: exits[exit].ends[1],
            by_rule: self.occupants(target, state).count() < self.network.cells[target].capacity as usize,
            is_circular: false,
        })
    }

    fn mark_rings(&self, waits: &mut [Wait], state: &State) {
        let mut stuck: BTreeMap<AgentId, &Wait> = waits.iter().map(|wait| (wait.agent, wait)).collect();
        let is_halted = |agent: AgentId| self.vehicle(agent).is_some_and(|vehicle| vehicle.is_halted(state));
        while let Some(freed) =
            stuck.values().find(|wait| wait.on.iter().any(|on| !stuck.contains_key(on) && !is_halted(*on))).copied()
        {
            stuck.remove(&freed.agent);
        }
        let graph: DiGraphMap<AgentId, ()> =
            stuck.values().flat_map(|wait| wait.on.iter().map(|on| (wait.agent, *on))).collect();
        let rings: Vec<AgentId> = tarjan_scc(&graph).into_iter().filter(|ring| ring.len() > 1).flatten().collect();
        waits.iter_mut().for_each(|wait| wait.is_circular = rings.contains(&wait.agent));
    }
}
