//! Steps in which some choices of a round are made before the others.

use super::ExplicitSpace;
use super::set::{Set, filter};
use super::states::{Number, Rows};
use crate::model::AgentId;

impl ExplicitSpace<'_> {
    pub(super) fn coalition_avoids(&self, coalition: &[AgentId], avoided: &Set, within: &Set) -> Set {
        let avoided = self.dense(avoided);
        let joint_action = self.joint_actions(coalition);
        let mut spoilt_in = vec![Number::MAX; joint_action.len()];
        filter(within, |state| {
            for edge in self.forward().steps(state).filter(|edge| avoided.has(edge.other)) {
                spoilt_in[joint_action[edge.label as usize] as usize] = state;
            }
            self.forward().steps(state).any(|edge| spoilt_in[joint_action[edge.label as usize] as usize] != state)
        })
    }

    /// A label is a joint action of the agents together with one move of the environment.
    pub(super) fn environment_avoids(&self, avoided: &Set, needs: &[(usize, Set)], within: &Set) -> Set {
        let avoided = self.dense(avoided);
        let joint_action = self.joint_actions(&Vec::from_iter(self.model.agents.indices().skip(1)));
        let (mut withheld_in, mut answered_in) =
            (vec![Number::MAX; joint_action.len()], vec![Number::MAX; joint_action.len()]);
        let mut successors = Vec::new();
        filter(within, |state| {
            let edges = self.forward().steps(state);
            edges
                .clone()
                .filter(|edge| avoided.has(edge.other))
                .for_each(|edge| withheld_in[edge.label as usize] = state);
            successors.clear();
            for edge in edges.clone().filter(|edge| withheld_in[edge.label as usize] != state) {
                answered_in[joint_action[edge.label as usize] as usize] = state;
                successors.push(edge.other);
            }
            successors.sort_unstable();
            successors.dedup();
            edges.clone().all(|edge| answered_in[joint_action[edge.label as usize] as usize] == state)
                && needs
                    .iter()
                    .all(|(count, needed)| successors.iter().filter(|next| needed.contains(**next)).count() >= *count)
        })
    }

    /// For each label, a number that it shares with those in which the agents pick the same.
    fn joint_actions(&self, agents: &[AgentId]) -> Vec<Number> {
        let (labels, mut seen) = (&self.listing.labels, Rows::new(agents.len()));
        let code = |label, agent: &AgentId| labels.pick(label, *agent).map_or(u64::MAX, |picked| picked.raw().into());
        (0..labels.count())
            .map(|label| seen.number(&Vec::from_iter(agents.iter().map(|agent| code(label, agent)))))
            .collect()
    }
}
