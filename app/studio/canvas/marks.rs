//! What a step of a run marks on the drawing.

mod letters;
pub(super) mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::model::{AgentId, ENVIRONMENT, Fate, Model, MoveId, State, Traffic};
use cellwright_engine::project::{Element, MachineId, Project};
use cellwright_engine::step::Round;
use egui::Pos2;

use crate::studio::chance::Weight;
use crate::studio::proof::Stamp;
use crate::studio::session::{Motion, Player};
use letters::Letter;
use tokens::{Seat, Token};

#[derive(Default)]
pub struct Marks {
    /// The states that have an agent in them.
    pub occupied: BTreeSet<Element>,
    /// The transitions just taken, with the states that they led to.
    pub taken: BTreeMap<Element, BTreeSet<usize>>,
    pub enabled: BTreeSet<Element>,
    /// Transitions that cannot be taken at this step, with a word on why, such as "withheld".
    pub held_back: BTreeMap<Element, String>,
    /// How the cases of a proof stand, on their transitions and initial states.
    pub stamps: BTreeMap<Element, Stamp>,
    /// The transitions that the strategy on show ever takes.
    pub in_strategy: BTreeSet<Element>,
    /// How likely a strategy is to take each transition now.
    pub weights: BTreeMap<Element, Weight>,
    pub(super) tokens: Vec<Token>,
    pub(super) letters: Vec<Letter>,
    /// How far the tokens and letters have come.
    pub(super) fraction: f32,
}

/// A step, and how much of it is on show.
struct Scene<'a> {
    project: &'a Project,
    model: &'a Model,
    state: &'a State,
    motion: Option<Motion<'a>>,
    /// If it is seen as one agent.
    viewer: Option<(AgentId, &'a Player)>,
}

impl Marks {
    pub fn of_player(project: &Project, player: &Player) -> Self {
        let (model, state, viewer) = (&**player.model(), player.state(), player.seeing_as.map(|agent| (agent, player)));
        let scene = Scene { project, model, state, motion: player.motion(), viewer };
        let mut marks = scene.marks();
        for id in scene.drawn_agents().filter(|id| scene.shows_acts_of(*id)) {
            let arrows = player.legal_moves(id).iter().flat_map(|legal| scene.followed(id, *legal, state));
            marks.enabled.extend(arrows.map(arrow));
        }
        if player.has_settings() {
            marks.add_blocked(&scene);
        }
        for withheld in player.withheld(player.position()).iter().filter(|_| viewer.is_none()) {
            let arguments = model.agents[ENVIRONMENT].action_of(*withheld).arguments.join(", ");
            for followed in scene.followed(ENVIRONMENT, *withheld, state) {
                let word = marks.held_back.entry(arrow(followed)).or_insert_with(|| "withheld".to_owned());
                if !arguments.is_empty() {
                    *word += &format!("{}{arguments}", if word == "withheld" { " for " } else { "; " });
                }
            }
        }
        marks
    }

    /// The transitions that a move follows from a state.
    pub fn arrows_of(project: &Project, model: &Model, agent: AgentId, picked: MoveId, state: &State) -> Vec<Element> {
        Scene { project, model, state, motion: None, viewer: None }.followed(agent, picked, state).map(arrow).collect()
    }

    fn add_blocked(&mut self, scene: &Scene) {
        let (model, state) = (scene.model, scene.state);
        let mut blocked: BTreeMap<Element, BTreeSet<AgentId>> = BTreeMap::new();
        for id in scene.drawn_agents().filter(|id| scene.shows_acts_of(*id)) {
            let agent = &model.agents[id];
            let is_blocked = |offer: &MoveId| {
                !model.holds(agent.action_of(*offer).allowed, state) && model.holds(agent.moves[*offer].guard, state)
            };
            for followed in agent.moves.indices().filter(is_blocked).flat_map(|offer| scene.followed(id, offer, state))
            {
                blocked.entry(arrow(followed)).or_default().insert(id);
            }
        }
        for (arrow, agents) in blocked {
            let word = match agents.first().filter(|_| self.enabled.contains(&arrow)) {
                Some(agent) if agents.len() == 1 => format!("blocked for {}", model.agents[*agent].name),
                Some(_) => format!("blocked for {} agents", agents.len()),
                None => "blocked by setting".to_owned(),
            };
            self.held_back.insert(arrow, word);
        }
    }
}

impl Scene<'_> {
    fn marks(&self) -> Marks {
        let mut marks = Marks { fraction: self.motion.map_or(1.0, |motion| motion.fraction), ..Marks::default() };
        let earlier: BTreeMap<_, _> = self.motion.into_iter().flat_map(|motion| self.seats(motion.before)).collect();
        for ((agent, machine), seat) in self.seats(self.state) {
            let taken = self.taken(agent, machine, seat.state);
            for index in &taken {
                marks.taken.entry(Element::Transition(machine, *index)).or_default().insert(seat.state);
            }
            let is_own = machine == self.model.agents[agent].machine && self.shows_acts_of(agent);
            let waiting = self.model.inboxes(agent).filter(|_| is_own).flat_map(|id| &self.model.mailboxes[id].slots);
            marks.occupied.insert(Element::State(machine, seat.state));
            marks.tokens.push(Token {
                agent,
                name: self.model.agents[agent].name.clone(),
                machine,
                seat,
                from: earlier.get(&(agent, machine)).map(|from| (*from, taken.first().copied())),
                mail: waiting.filter(|slot| self.state[slot.kind] != 0).count(),
            });
        }
        marks.letters = self.motion.map(|motion| self.letters(motion.before, motion.round)).unwrap_or_default();
        marks
    }

    /// A floor's vehicles have no drawing.
    fn drawn_agents(&self) -> impl Iterator<Item = AgentId> {
        self.model.agents.indices().filter(|id| self.project.machine(self.model.agents[*id].machine).is_some())
    }

    fn shows_acts_of(&self, agent: AgentId) -> bool {
        self.viewer.is_none_or(|(viewer, _)| viewer == agent)
    }

    /// Where each agent whose place can be seen is, in its own drawing and then in each sub-network.
    fn seats(&self, state: &State) -> Vec<((AgentId, MachineId), Seat)> {
        let is_hidden = |id: &AgentId| {
            self.viewer.zip(self.model.agents[*id].location).is_some_and(|((_, player), place)| player.hides(place))
        };
        let (mut counts, mut seats) = (BTreeMap::new(), Vec::new());
        for id in self.drawn_agents().filter(|id| !is_hidden(id)) {
            let depth = if self.shows_acts_of(id) { usize::MAX } else { 1 };
            for (machine, here) in self.model.drawn_stack(id, state).into_iter().take(depth) {
                let count = counts.entry((machine, here)).or_insert(0);
                seats.push(((id, machine), Seat { state: here, rank: *count, company: 0 }));
                *count += 1;
            }
        }
        seats.iter_mut().for_each(|((_, machine), seat)| seat.company = counts[&(*machine, seat.state)]);
        seats
    }

    /// The transitions of a drawing that an agent has just followed, to be in one of its states now.
    fn taken(&self, agent: AgentId, machine: MachineId, here: usize) -> Vec<usize> {
        let Some(motion) = self.motion.filter(|_| self.shows_acts_of(agent)) else { return Vec::new() };
        let followed =
            motion.round.picks[agent].into_iter().flat_map(|picked| self.followed(agent, picked, motion.before));
        let mut taken: Vec<usize> =
            followed.filter(|(drawing, _)| *drawing == machine).map(|(_, index)| index).collect();
        let arrives = |index: &usize| leads_to(self.project, machine, *index, here);
        if taken.iter().any(arrives) {
            taken.retain(arrives);
        }
        taken
    }

    /// The transitions of a move that leave a state in which its agent is.
    fn followed(&self, agent: AgentId, picked: MoveId, state: &State) -> impl Iterator<Item = (MachineId, usize)> {
        let (project, stack) = (self.project, self.model.drawn_stack(agent, state));
        self.model.drawn_transitions(agent, picked).filter(move |(id, index)| {
            let source = || {
                let (machine, (_, here)) = (project.machine(*id)?, stack.iter().find(|(drawing, _)| drawing == id)?);
                Some(machine.transitions.get(*index)?.from == machine.states.get(*here)?.name)
            };
            source() == Some(true)
        })
    }

    /// A sender cannot see whether its message is discarded, and a receiver never sees one that is.
    fn letters(&self, before: &State, round: &Round) -> Vec<Letter> {
        let shown =
            self.model.traffic(before, round).into_iter().filter_map(|traffic| match (self.viewer, traffic.fate) {
                (None, _) => Some(traffic),
                (Some((viewer, _)), Fate::Sent | Fate::Received) if viewer == traffic.receiver => Some(traffic),
                (Some((viewer, _)), Fate::Sent | Fate::Discarded) if viewer == traffic.sender => {
                    Some(Traffic { fate: Fate::Sent, ..traffic })
                }
                _ => None,
            });
        shown.map(|traffic| Letter { sentence: self.model.describe_traffic(&traffic), traffic }).collect()
    }
}

fn length(path: &[Pos2]) -> f32 {
    path.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

fn along(path: &[Pos2], mut distance: f32) -> Pos2 {
    for pair in path.windows(2) {
        let stretch = pair[0].distance(pair[1]);
        if distance < stretch {
            return pair[0].lerp(pair[1], distance / stretch);
        }
        distance -= stretch;
    }
    path[path.len() - 1]
}

fn arrow((machine, index): (MachineId, usize)) -> Element {
    Element::Transition(machine, index)
}

fn leads_to(project: &Project, id: MachineId, transition: usize, state: usize) -> bool {
    let outcomes_and_state =
        || Some((&project.machine(id)?.transitions.get(transition)?.outcomes, project.machine(id)?.states.get(state)?));
    outcomes_and_state().is_some_and(|(outcomes, state)| outcomes.iter().any(|outcome| outcome.to == state.name))
}
