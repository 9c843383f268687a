//! What was chosen in a round, stored once and numbered.

use super::states::{Number, Rows};
use crate::model::{AgentId, Model, MoveId, Timing, UpdateId};
use crate::step::{Picks, Round};

const NOTHING: u64 = u64::MAX;

/// A row has a move for each agent or, with interleaved timing, the acting agent and its move.
/// After those come the rules that an open environment chose.
pub struct Labels {
    rows: Rows,
    timing: Timing,
    agents: usize,
    environment_choices: Vec<UpdateId>,
    row: Vec<u64>,
}

impl Labels {
    pub fn new(model: &Model) -> Self {
        let (timing, agents, environment_choices) = (model.timing, model.agents.len(), model.environment_choices());
        let width = environment_choices.len() + if timing == Timing::Synchronous { agents } else { 2 };
        Self { rows: Rows::new(width), timing, agents, environment_choices, row: Vec::new() }
    }

    pub fn count(&self) -> Number {
        self.rows.count()
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes()
    }

    pub fn number(&mut self, round: &Round) -> Number {
        let mut acting =
            round.picks.iter_enumerated().filter_map(|(agent, pick)| Some([agent.raw().into(), (*pick)?.raw().into()]));
        self.row.clear();
        match self.timing {
            Timing::Synchronous => self.row.extend(acting.map(|[_, picked]: [u64; 2]| picked)),
            Timing::Interleaved => self.row.extend(acting.next().unwrap_or([NOTHING; 2])),
        }
        let fired = self.environment_choices.iter().map(|update| round.fired[*update]);
        self.row.extend(fired.map(|rule| rule.map_or(NOTHING, |rule| rule.raw().into())));
        self.rows.number(&self.row)
    }

    #[inline]
    pub fn pick(&self, label: Number, agent: AgentId) -> Option<MoveId> {
        let row = self.rows.row(label);
        let picked = match self.timing {
            Timing::Synchronous => Some(row[agent.index()]),
            Timing::Interleaved => (row[0] == u64::from(agent.raw())).then_some(row[1]),
        };
        picked.map(|picked| MoveId::new(picked as usize))
    }

    pub fn picks(&self, label: Number) -> Picks {
        (0..self.agents).map(|agent| self.pick(label, AgentId::new(agent))).collect()
    }
}
