//! The agents that take a crowd's place, one for each of its actions.

use index_vec::index_vec;

use crate::model::{ActionId, Agent, AgentId, ExprId, Model, Move, MoveId, State};
use crate::project::MachineId;
use crate::step::Round;

/// The second of a stand-in's two moves.
pub(super) const TAKE: MoveId = MoveId::from_raw_unchecked(1);

pub struct StandIn {
    pub agent: AgentId,
    pub action: ActionId,
    pub crowd: Vec<AgentId>,
}

impl StandIn {
    /// Its move in a state of the loose model, for what the crowd does in a round of the real one.
    pub fn pick(&self, loose: &Model, state: &State, real: &Model, round: &Round) -> Option<MoveId> {
        let takes = |agent: &AgentId| {
            round.picks[*agent].is_some_and(|own| real.agents[*agent].moves[own].action == self.action)
        };
        // An action that nothing observes is taken wherever it can be.
        let legal = loose.legal_moves(self.agent, state);
        if self.crowd.iter().any(takes) { legal.last() } else { legal.first() }.copied()
    }
}

pub(super) fn add_stand_in(model: &mut Model, like: &Agent) -> AgentId {
    let machine = MachineId::Template(usize::MAX - model.agents.len());
    let moves = index_vec![Move { guard: ExprId::TRUE, ..like.moves[0].clone() }; 2];
    model.agents.push(Agent {
        machine,
        location: None,
        view: Vec::new(),
        moves,
        finished: ExprId::TRUE,
        ..like.clone()
    })
}
