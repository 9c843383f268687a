//! The best and the worst time of a delivery, in rounds.
//!
//! A vehicle may wait for as long as it likes, so the worst time over all runs never has a bound. Times
//! are therefore those of runs in which, from the moment the delivery starts, no vehicle waits while it
//! can act. What happens before that moment is not restricted.

use std::sync::Arc;

use index_vec::index_vec;

use super::Plant;
use super::motion::{has_value, served_at};
use crate::check::{Answer, Detail, Engine, Verdict};
use crate::control::{Control, Stoppable};
use crate::diagnostic::Place;
use crate::model::{AgentId, Domain, ENVIRONMENT, ExprId, Model, MoveId, Rule, Update, Variable};
use crate::space::{Job, Space, StateSet, Via, run};

/// From the end of a vehicle's service at one station to its arrival at another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Delivery {
    pub agent: AgentId,
    pub from: usize,
    pub to: usize,
}

/// The fewest and the most rounds that a delivery takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeliveryTime {
    /// Nothing if the delivery is never completed.
    pub best: Option<u32>,
    /// Nothing if it can be held up for ever.
    pub worst: Option<u32>,
}

struct Stopwatch {
    agent: AgentId,
    serve: MoveId,
    /// The last round of service at the first station comes next.
    leaving: ExprId,
    /// Nobody dawdles any more.
    is_prompt: ExprId,
    arrived: ExprId,
}

/// The formula that asks for a delivery's times.
pub fn delivery_query(vehicle: &str, from: &str, to: &str) -> String {
    format!("delivery({vehicle}, {from}, {to}) =?")
}

pub(crate) fn answer(model: &Model, plant: &Plant, delivery: Delivery, engine: Engine, control: &Control) -> Answer {
    let vehicle = plant.vehicle(delivery.agent).expect("a delivery is a vehicle's");
    let mut model = Model { properties: Default::default(), fairness: Vec::new(), ..model.clone() };
    let is_prompt = add_promptness(&mut model, plant);
    let is_last = has_value(&mut model, vehicle.variables.served, plant.stations[delivery.from].rounds as usize - 1);
    let [at_start, arrived] = [delivery.from, delivery.to].map(|station| served_at(&mut model, vehicle, station));
    let leaving = model.exprs.and([at_start, is_last]);
    let stopwatch = Stopwatch { agent: vehicle.agent, serve: vehicle.serve(), leaving, is_prompt, arrived };
    match run(&Arc::new(model), engine, control, stopwatch, |()| {}) {
        Ok(time) => Answer { detail: Some(Detail::Delivery(time)), ..Verdict::Value.into() },
        Err(stopped) => Verdict::Unknown(stopped.to_string()).into(),
    }
}

/// Adds a switch that can go on at any time, for good. While it is on, no vehicle dawdles.
fn add_promptness(model: &mut Model, plant: &Plant) -> ExprId {
    let origin = Place::Whole;
    let switch = Variable { name: "prompt".to_owned(), owner: ENVIRONMENT, domain: Domain::Boolean, origin };
    let switch = model.variables.push(switch);
    let rule = |assignments| Rule { when: ExprId::TRUE, assignments, chance: None, origin: Place::Whole };
    let rules = index_vec![rule(Vec::new()), rule(vec![(switch, ExprId::TRUE)])];
    model.updates.push(Update { owner: ENVIRONMENT, rules });
    let is_on = model.read(switch);
    for vehicle in &plant.vehicles {
        let (agent, exprs) = (&mut model.agents[vehicle.agent], &mut model.exprs);
        let acts = agent.moves.iter().take(vehicle.wait().index());
        let legal: Vec<ExprId> = acts.map(|act| exprs.and([act.guard, agent.actions[act.action].allowed])).collect();
        let can_act = exprs.or(legal);
        let must_act = exprs.and([is_on, can_act]);
        let parts = [agent.moves[vehicle.wait()].guard, exprs.not(must_act)];
        agent.moves[vehicle.wait()].guard = exprs.and(parts);
    }
    is_on
}

impl Job for Stopwatch {
    type Event = ();
    type Output = DeliveryTime;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<DeliveryTime> {
        let (space, reachable) = (&*space, space.reachable());
        let served =
            space.post(&space.satisfying(self.leaving)?, &Via::Taking(self.agent, vec![self.serve]), reachable)?;
        let start = served.intersect(&space.satisfying(self.is_prompt)?)?;
        let arrived = space.satisfying(self.arrived)?;
        let elsewhere = reachable.minus(&arrived)?;
        let under_way = space.onward(&start.intersect(&elsewhere)?, &elsewhere)?;
        let is_bounded = space.endless(&under_way)?.is_empty();
        let (mut time, mut seen, mut now) = (DeliveryTime { best: None, worst: None }, space.empty(), start);
        for rounds in 0.. {
            space.control().proceed()?;
            if now.meets(&arrived)? {
                time = DeliveryTime { best: time.best.or(Some(rounds)), worst: is_bounded.then_some(rounds) };
            }
            if now.is_empty() || !is_bounded && (time.best.is_some() || now.lies_in(&seen)?) {
                break;
            }
            seen = seen.union(&now)?;
            now = space.post(&now.minus(&arrived)?, &Via::Any, reachable)?;
        }
        Ok(time)
    }
}

impl std::fmt::Display for DeliveryTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rounds = |count: u32| format!("{count} round{}", if count == 1 { "" } else { "s" });
        match (self.best, self.worst) {
            (Some(best), Some(worst)) => write!(f, "{} at best, {} at worst", rounds(best), rounds(worst)),
            (Some(best), None) => write!(f, "{} at best; at worst it is held up for ever", rounds(best)),
            (None, _) => f.write_str("the delivery is never completed"),
        }
    }
}
