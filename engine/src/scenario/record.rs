//! Writes a run down as a scenario.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::fitting::{Attempt, Guide, Offers, fit};
use super::names::{action_text, value_text};
use super::replay::{is_wait, moves_of};
use crate::control::Control;
use crate::model::{AgentId, ENVIRONMENT, Model, State, Timing, VarId};
use crate::project::scenario::{Step, Stretch};
use crate::project::{Constant, Project, Scenario};
use crate::step::{Change, Choices, Ending, InitialStates, Recording, Round, Walk};

/// In a longer run, the rounds that the seed gives are left to it.
const LONGEST_SPELT_OUT: usize = 1_000;
const MOST_STEPS: usize = 10_000;
/// Of a larger template, the agents in each state are counted.
const MOST_AGENTS_NAMED: usize = 6;

type Values = Vec<(VarId, i64)>;

/// The scenario has no name yet. It expects the agents to end in the states that they end in, and
/// keeps the values that `constants` has for the counts of templates and fleets.
pub fn record(
    project: &Project,
    constants: &[Constant],
    model: &Arc<Model>,
    run: &Recording,
    seed: u32,
    control: &Control,
) -> Result<Scenario, String> {
    let mut reader = run.reader(0);
    let start = texts(model, &start_values(model, &reader.moment().state));
    let (mut walk, mut steps) = (Walk::starting_at(Arc::clone(model), &reader.moment().state, seed.into()), Vec::new());
    while reader.advance() {
        control.proceed().map_err(|stopped| stopped.to_string())?;
        let round = &reader.moment().round;
        if run.last_step() > LONGEST_SPELT_OUT && walk.throw(&Choices::default()).is_ok() && walk.round() == round {
            match steps.last_mut() {
                Some(Step { by_chance: Some(stretch), .. }) => stretch.rounds += 1,
                _ => steps.push(Step { by_chance: Some(Stretch { rounds: 1, seed }), ..Step::default() }),
            }
        } else {
            steps.push(spelt_out(&mut walk, round)?);
        }
        if steps.len() > MOST_STEPS {
            return Err(format!("more than {MOST_STEPS} of its rounds do not follow from the seed {seed}"));
        }
        walk.take(reader.changes());
    }
    let mut expect = Vec::new();
    match run.ending() {
        Ending::Fault(round, _) => steps.push(spelt_out(&mut walk, round)?),
        _ => expect = whereabouts(project, model, walk.state()),
    }
    let is_counted = |constant: &&Constant| {
        let is_break = |character: char| !(character.is_alphanumeric() || character == '_');
        let fleets = project.floor.iter().flat_map(|floor| &floor.fleets).map(|fleet| &fleet.count);
        let mut counts = project.templates.iter().map(|template| &template.count).chain(fleets);
        counts.any(|count| count.split(is_break).any(|word| word == constant.name))
    };
    let constants = constants.iter().filter(is_counted).cloned().collect();
    Ok(Scenario { constants, start, steps, expect, ..Scenario::default() })
}

fn texts(model: &Model, values: &Values) -> Vec<String> {
    values.iter().filter_map(|(variable, value)| value_text(model, *variable, *value)).collect()
}

/// The variables in which the least and the greatest initial state differ, and any more that it takes.
fn start_values(model: &Model, state: &State) -> Values {
    let mut values = Values::new();
    let extremes = [false, true].map(|upper_first| InitialStates::new(model).search(|| upper_first));
    let mut differences = extremes.iter().flatten().flat_map(|other| Change::between(other, state)).collect::<Vec<_>>();
    while !differences.is_empty() {
        values.extend(differences.iter().map(|change| (change.variable, change.new)));
        let least = InitialStates::with_values(model, &values).search(|| false);
        differences = least.map(|other| Change::between(&other, state)).unwrap_or_default();
    }
    values.sort_unstable();
    values.dedup();
    values
}

fn spelt_out(walk: &mut Walk, round: &Round) -> Result<Step, String> {
    let model = Arc::clone(walk.model());
    let offers = round.picks.iter_enumerated().map(|(agent, picked)| {
        picked.map(|picked| moves_of(walk, agent, model.agents[agent].moves[picked].action)).unwrap_or_default()
    });
    let offers: Offers = offers.collect();
    let does = round.picks.iter_enumerated().filter_map(|(agent, picked)| {
        let picked = picked.filter(|picked| model.timing == Timing::Interleaved || !is_wait(&model, agent, *picked))?;
        Some(action_text(&model, walk.state(), agent, picked))
    });
    let (does, step) = (does.collect(), walk.step() + 1);
    let gives = telling_values(walk, &offers, round)
        .ok_or_else(|| format!("the outcomes of step {step} cannot be found again from their values"))?;
    Ok(Step { does, gives: texts(&model, &gives), ..Step::default() })
}

/// Values that tell a round from each of the others with the same actions.
fn telling_values(walk: &mut Walk, offers: &Offers, round: &Round) -> Option<Values> {
    let (stepper, mut values) = (walk.stepper(), Values::new());
    let taken = Attempt::new(stepper, offers, Guide::Round(round));
    let first_difference = |other: &Attempt| {
        let differences = Change::between(&other.values, &taken.values);
        differences.first().map(|change| (change.variable, change.new))
    };
    for path in (0..taken.path.len()).flat_map(|turn| taken.detours(turn)) {
        let other = Attempt::new(stepper, offers, Guide::Path(&path));
        if values.iter().all(|(variable, value)| other.values[*variable] == *value) {
            values.extend(first_difference(&other));
        }
    }
    while let Some(value) = first_difference(&fit(stepper, offers, &values).ok()?) {
        values.push(value);
    }
    values.sort_unstable();
    Some(values)
}

/// Conditions that say which drawn state each agent is in, and where each vehicle is.
fn whereabouts(project: &Project, model: &Model, state: &State) -> Vec<String> {
    let is_drawn = |id: &AgentId| *id != ENVIRONMENT && project.machine(model.agents[*id].machine).is_some();
    let drawn: Vec<AgentId> = model.agents.indices().filter(is_drawn).collect();
    let mut conditions = Vec::new();
    for agents in drawn.chunk_by(|a, b| model.agents[*a].machine == model.agents[*b].machine) {
        let places = agents.iter().filter_map(|id| {
            let (agent, location) = (&model.agents[*id], model.agents[*id].location?);
            Some((agent, model.value_name(location, state[location])))
        });
        if agents.len() <= MOST_AGENTS_NAMED {
            conditions.extend(places.map(|(agent, place)| format!("{}.{place}", agent.name)));
            continue;
        }
        let (template, mut counts) = (&model.agents[agents[0]].template, BTreeMap::new());
        places.for_each(|(_, place)| *counts.entry(place).or_insert(0) += 1);
        let counted = counts.iter().map(|(place, n)| format!("count(i in {template}: {template}[i].{place}) == {n}"));
        conditions.extend(counted);
    }
    let places = model.floor.iter().flat_map(|plant| plant.vehicles()).map(|vehicle| vehicle.variables.place);
    conditions.extend(places.filter_map(|place| value_text(model, place, state[place])));
    conditions
}
