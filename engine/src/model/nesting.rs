//! Where an agent is among the sub-networks that its states run.

use super::{AgentId, Model, MoveId, State, VarId};
use crate::diagnostic::Place;
use crate::project::{Element, MachineId};

/// A state of one agent that runs a sub-network.
#[derive(Clone, Debug)]
pub struct Nest {
    /// The variable that says which state the enclosing drawing is in.
    pub outer: VarId,
    /// The state of that drawing that runs the network.
    pub state: usize,
    pub network: MachineId,
    /// Its n-th value is the network's n-th state. While the agent is elsewhere, it is the initial one.
    pub location: VarId,
}

impl Model {
    /// The drawn states that an agent is in: that of its own drawing, then that of each sub-network
    /// which is running, outermost first.
    pub fn drawn_stack(&self, agent: AgentId, state: &State) -> Vec<(MachineId, usize)> {
        let mut stack = vec![(self.agents[agent].machine, self.drawn_state(agent, state))];
        let mut innermost = self.agents[agent].location;
        // A nest comes after the one that encloses it.
        for nest in self.nests.get(&agent).into_iter().flatten() {
            if innermost == Some(nest.outer) && state[nest.outer] as usize == nest.state {
                stack.push((nest.network, state[nest.location] as usize));
                innermost = Some(nest.location);
            }
        }
        stack
    }

    /// The drawn transitions that a move can follow, each with the drawing that has it: the agent's own,
    /// or a sub-network. `wait` has none.
    pub fn drawn_transitions(&self, agent: AgentId, picked: MoveId) -> impl Iterator<Item = (MachineId, usize)> {
        let (agent, picked) = (&self.agents[agent], &self.agents[agent].moves[picked]);
        let drawing = match picked.origin {
            Place::Element(Element::Transition(drawing, _)) => drawing,
            _ => agent.machine,
        };
        picked.transitions.iter().map(move |index| (drawing, *index))
    }
}
