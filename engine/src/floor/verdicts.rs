//! What a floor adds to a check: delivery times, early collisions, and evidence in the floor's words.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Plant, clash, delivery};
use crate::check::{Answer, Evidence, Question, Report, Run, Verdict, trusted};
use crate::control::{Control, Stopped};
use crate::model::{ExprId, Model, PropertyId, State};
use crate::step::{Ending, Round, Trace, Walk};

/// With more ways than this to place the vehicles, a collision is looked for before any states are.
const VAST: f64 = 1e8;
/// How many states are tried on the way from an inevitable gridlock to a visible one.
const MOST_CLOSING_STATES: usize = 2_000;

pub(crate) type OnAnswer<'a> = &'a mut dyn FnMut(PropertyId, &Answer);

/// `on_sets` answers what is left for the state spaces, which is everything if there is no floor.
pub(crate) fn check(
    model: &Arc<Model>,
    question: &Question,
    control: &Control,
    on_answer: OnAnswer,
    on_sets: impl FnOnce(&Question, OnAnswer) -> Report,
) -> Report {
    let Some(plant) = model.floor.as_deref() else { return on_sets(question, on_answer) };
    let mut answers = BTreeMap::new();
    let mut note = |id, answer| {
        on_answer(id, &answer);
        answers.insert(id, answer);
    };
    let (own, others): (Vec<_>, Vec<_>) = question.properties.iter().partition(|id| plant.properties.contains(id));
    let is_vast = (plant.network.positions.len() as f64).powi(plant.vehicles.len() as i32) > VAST;
    let is_sought = !own.is_empty() && model.recurring_formulas().next().is_none();
    let looks_first = is_sought && is_vast && !can_be_error(model, plant);
    let early = looks_first.then(|| collision(model, plant, control)).flatten();
    early.iter().for_each(|answer| own.iter().for_each(|id| note(*id, answer.clone())));

    let mut left = if early.is_some() { others } else { question.properties.clone() };
    left.retain(|id| plant.deliveries.iter().all(|(query, _)| query != id));
    let (mut late, is_cancelled) = (None, || control.proceed() == Err(Stopped::Cancelled));
    let mut report = if early.is_some() && left.is_empty() {
        let reason = "the system is too large to explore, and has a collision".to_owned();
        Report { deadlock: question.deadlock.then(|| Verdict::Unknown(reason).into()), ..Report::default() }
    } else {
        on_sets(&Question { properties: left, ..question.clone() }, &mut |id, answer| match answer.verdict {
            Verdict::Fails if own.contains(&id) => note(id, in_floor_words(model, plant, answer)),
            // A limit has ended the search of the states, and would end this small one too.
            Verdict::Unknown(_) if own.contains(&id) && is_sought && !looks_first && !is_cancelled() => {
                let found = late.get_or_insert_with(|| collision(model, plant, &control.without_time_limit()));
                note(id, found.as_ref().unwrap_or(answer).clone());
            }
            _ => note(id, answer.clone()),
        })
    };
    for (id, query) in plant.deliveries.iter().filter(|(id, _)| question.properties.contains(id)) {
        let error = report.fault.as_ref().map(|fault| Verdict::Error(fault.diagnostic.clone()).into());
        let is_sound = report.reachable_states.is_some() || !can_be_error(model, plant);
        let answer = || trusted(delivery::answer(model, plant, *query, question.engine, control), is_sound);
        note(*id, error.unwrap_or_else(answer));
    }
    report.properties = question.properties.iter().map(|id| (*id, answers[id].clone())).collect();
    report
}

/// Whether the finished search could find a fault, or an agent that its settings leave no action.
fn can_be_error(model: &Model, plant: &Plant) -> bool {
    let drawn = model.agents.iter_enumerated().filter(|(id, _)| plant.vehicle(*id).is_none());
    !model.faults.is_empty() || drawn.flat_map(|(_, agent)| &agent.actions).any(|action| action.allowed != ExprId::TRUE)
}

/// Every run can go on fairly, so a run to a collision refutes each of the floor's properties.
fn collision(model: &Arc<Model>, plant: &Plant, control: &Control) -> Option<Answer> {
    let trace = clash::find(model, plant, control)?;
    let caption = format!("{} They are halted for good.", ending(model, plant, &trace)?);
    let warnings = vec!["this run was found without exploring the system, so a shorter one may exist".to_owned()];
    Some(Answer { evidence: Some(Evidence::of(Run::new(trace, caption))), warnings, ..Verdict::Fails.into() })
}

fn in_floor_words(model: &Arc<Model>, plant: &Plant, answer: &Answer) -> Answer {
    let mut answer = answer.clone();
    if let Some(run) = answer.evidence.as_mut().and_then(|evidence| evidence.runs.first_mut()) {
        if run.trace.ending == Ending::Open && ending(model, plant, &run.trace).is_none() {
            let steps = closing_in(model, plant, run.trace.last_state()).unwrap_or_default();
            steps.into_iter().for_each(|(round, state)| run.trace.push(round, state));
        }
        run.caption.extend(ending(model, plant, &run.trace).map(|sentences| format!(" {sentences}")));
    }
    answer
}

fn ending(model: &Model, plant: &Plant, trace: &Trace) -> Option<String> {
    let sentences = plant.describe(model, &plant.scene(model, trace.last_state()));
    (!sentences.is_empty()).then(|| format!("At step {}, {}", trace.rounds.len(), sentences.join(" ")))
}

/// A gridlock is certain before vehicles stand nose to nose. These rounds, one vehicle at a time, go on
/// to where they do.
fn closing_in(model: &Arc<Model>, plant: &Plant, from: &State) -> Option<Vec<(Round, State)>> {
    let mut reached: IndexMap<State, Option<(usize, Round)>> = IndexMap::from([(from.clone(), None)]);
    let mut walk = Walk::starting_at(Arc::clone(model), from, 0);
    for next in 0..MOST_CLOSING_STATES {
        let state = reached.get_index(next)?.0.clone();
        if plant.scene(model, &state).waits.iter().any(|wait| wait.is_circular) {
            let (mut steps, mut at) = (Vec::new(), next);
            while let Some((state, Some((before, round)))) = reached.get_index(at) {
                steps.insert(0, (round.clone(), state.clone()));
                at = *before;
            }
            return Some(steps);
        }
        for vehicle in plant.vehicles.iter().filter(|_| reached.len() < MOST_CLOSING_STATES).collect::<Vec<_>>() {
            let moves = model.legal_moves(vehicle.agent, &state).into_iter().filter(|legal| *legal != vehicle.wait());
            let played =
                moves.filter_map(|picked| clash::drive(&mut walk, plant, &state, vec![(vehicle.agent, picked)]));
            for (round, after) in played.filter(|(_, after)| !model.holds(plant.collision, after)) {
                reached.entry(after).or_insert(Some((next, round)));
            }
        }
    }
    None
}
