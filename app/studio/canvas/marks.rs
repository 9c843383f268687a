//! What a step of a run marks on the drawing.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::model::{AgentId, ENVIRONMENT, Model, MoveId, State};
use cellwright_engine::project::{Element, MachineId, Project};
use cellwright_engine::step::{Round, Trace};

use crate::studio::session::Player;

#[derive(Default)]
pub struct Marks {
    /// The agents in each state.
    pub tokens: BTreeMap<Element, Vec<AgentId>>,
    /// The transitions just taken, with the states that they led to.
    pub taken: BTreeMap<Element, BTreeSet<usize>>,
    pub enabled: BTreeSet<Element>,
    /// Transitions that cannot be taken at this step, with a word on why, such as "withheld".
    pub held_back: BTreeMap<Element, String>,
}

impl Marks {
    pub fn of_player(project: &Project, player: &Player) -> Self {
        let (simulator, step) = (&player.simulator, player.simulator.position());
        let (model, state) = (&**simulator.model(), simulator.state());
        let mut marks = Self::after(project, model, player.motion().map(|motion| (motion.before, motion.round)), state);
        for id in model.agents.indices() {
            let arrows = player.legal_moves(id).iter().flat_map(|legal| followed(project, model, id, *legal, state));
            marks.enabled.extend(arrows.map(|(arrow, _)| arrow));
        }
        let mut blocked: BTreeMap<Element, BTreeSet<AgentId>> = BTreeMap::new();
        for (id, agent) in model.agents.iter_enumerated().filter(|_| player.has_settings()) {
            let is_blocked = |offer: &MoveId| {
                !model.holds(agent.action_of(*offer).allowed, state) && model.holds(agent.moves[*offer].guard, state)
            };
            let moves = agent.moves.indices().filter(is_blocked);
            for (arrow, _) in moves.flat_map(|offer| followed(project, model, id, offer, state)) {
                blocked.entry(arrow).or_default().insert(id);
            }
        }
        for (arrow, agents) in blocked {
            let word = match agents.first().filter(|_| marks.enabled.contains(&arrow)) {
                Some(agent) if agents.len() == 1 => format!("blocked for {}", model.agents[*agent].name),
                Some(_) => format!("blocked for {} agents", agents.len()),
                None => "blocked by setting".to_owned(),
            };
            marks.held_back.insert(arrow, word);
        }
        for withheld in player.withheld(step) {
            let arguments = model.agents[ENVIRONMENT].action_of(*withheld).arguments.join(", ");
            for (arrow, _) in followed(project, model, ENVIRONMENT, *withheld, state) {
                let word = marks.held_back.entry(arrow).or_insert_with(|| "withheld".to_owned());
                if !arguments.is_empty() {
                    *word += &format!("{}{arguments}", if word == "withheld" { " for " } else { "; " });
                }
            }
        }
        marks
    }

    /// The tokens and the transitions just taken, at a step of any run.
    pub fn at_step(project: &Project, model: &Model, trace: &Trace, step: usize) -> Self {
        let last_round = step.checked_sub(1).map(|before| (&trace.states[before], &trace.rounds[before]));
        Self::after(project, model, last_round, &trace.states[step])
    }

    fn after(project: &Project, model: &Model, last_round: Option<(&State, &Round)>, state: &State) -> Self {
        let mut marks = Self::default();
        for (id, agent) in model.agents.iter_enumerated() {
            let here = model.drawn_state(id, state);
            marks.tokens.entry(Element::State(agent.machine, here)).or_default().push(id);
            if let Some((before, round)) = last_round
                && let Some(picked) = round.picks[id]
            {
                let candidates = followed(project, model, id, picked, before);
                let arrives = |index: &usize| leads_to(project, agent.machine, *index, here);
                let any_arrives = candidates.iter().any(|(_, index)| arrives(index));
                for (arrow, _) in candidates.iter().filter(|(_, index)| !any_arrives || arrives(index)) {
                    marks.taken.entry(*arrow).or_default().insert(here);
                }
            }
        }
        marks
    }
}

/// The transitions of a move that leave the state in which its agent is.
fn followed(project: &Project, model: &Model, agent: AgentId, picked: MoveId, state: &State) -> Vec<(Element, usize)> {
    let id = model.agents[agent].machine;
    let Some(machine) = project.machine(id) else { return Vec::new() };
    let here = machine.states.get(model.drawn_state(agent, state)).map(|state| &state.name);
    let transitions = model.agents[agent].moves[picked].transitions.iter().copied();
    transitions
        .filter(|index| machine.transitions.get(*index).map(|transition| &transition.from) == here)
        .map(|index| (Element::Transition(id, index), index))
        .collect()
}

fn leads_to(project: &Project, id: MachineId, transition: usize, state: usize) -> bool {
    let outcomes_and_state =
        || Some((&project.machine(id)?.transitions.get(transition)?.outcomes, project.machine(id)?.states.get(state)?));
    outcomes_and_state().is_some_and(|(outcomes, state)| outcomes.iter().any(|outcome| outcome.to == state.name))
}
