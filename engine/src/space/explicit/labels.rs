//! What was chosen in a round, stored once and numbered.

use index_vec::IndexVec;

use super::states::{Number, Place, Placer, Rows};
use crate::model::{AgentId, Bounds, Model, MoveId, Timing, UpdateId};
use crate::step::{Picks, Round};

/// A row has a code for each agent's move and for each rule that an open environment chose. 0 is for none.
pub struct Labels {
    rows: Rows,
    picks: IndexVec<AgentId, Place>,
    /// With interleaved timing, the place of the agent that acts. All picks then share one place.
    actor: Option<Place>,
    environment_choices: Vec<(UpdateId, Place)>,
    row: Vec<u64>,
}

impl Labels {
    pub fn new(model: &Model) -> Self {
        let mut placer = Placer::default();
        let mut up_to = |high: usize| placer.place(Bounds { low: 0, high: high as i64 });
        let moves = model.agents.iter().map(|agent| agent.moves.len());
        let (picks, actor) = match model.timing {
            Timing::Synchronous => (moves.map(&mut up_to).collect(), None),
            Timing::Interleaved => {
                let shared = up_to(moves.clone().max().unwrap_or(0));
                (moves.map(|_| shared).collect(), Some(up_to(model.agents.len())))
            }
        };
        let choices = model.environment_choices().into_iter();
        let environment_choices = choices.map(|update| (update, up_to(model.updates[update].rules.len()))).collect();
        Self { rows: Rows::new(placer.words()), picks, actor, environment_choices, row: vec![0; placer.words()] }
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes()
    }

    /// With interleaved timing, an agent must give up its pick before another has one.
    #[inline]
    pub fn set_pick(&mut self, agent: AgentId, pick: Option<MoveId>) {
        self.picks[agent].set(&mut self.row, pick.map_or(0, |picked| u64::from(picked.raw()) + 1));
        if let Some(actor) = self.actor {
            actor.set(&mut self.row, pick.map_or(0, |_| agent.raw().into()));
        }
    }

    /// The label of the picks that are set, with the round's rules.
    #[inline]
    pub fn number(&mut self, round: &Round) -> Number {
        for (update, place) in &self.environment_choices {
            place.set(&mut self.row, round.fired[*update].map_or(0, |rule| u64::from(rule.raw()) + 1));
        }
        self.rows.number(&self.row)
    }

    #[inline]
    pub fn pick(&self, label: Number, agent: AgentId) -> Option<MoveId> {
        let row = self.rows.row(label);
        let acts = self.actor.is_none_or(|actor| actor.get(row) == u64::from(agent.raw()));
        self.picks[agent].get(row).checked_sub(1).filter(|_| acts).map(|picked| MoveId::from_raw(picked as u32))
    }

    pub fn picks(&self, label: Number) -> Picks {
        self.picks.indices().map(|agent| self.pick(label, agent)).collect()
    }

    /// For each label, a number that it shares with those in which the agents pick the same.
    pub fn joint_actions(&self, agents: &[AgentId]) -> Vec<Number> {
        let (mut seen, mut row) = (Rows::new(agents.len()), Vec::new());
        let number = |label| {
            row.clear();
            row.extend(agents.iter().map(|agent| self.pick(label, *agent).map_or(u64::MAX, |it| it.raw().into())));
            seen.number(&row)
        };
        (0..self.rows.count()).map(number).collect()
    }
}
