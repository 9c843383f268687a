//! Lists one side's joint moves. Of those that differ only in which of some identical agents does
//! what, one is listed.

use index_vec::{IndexVec, index_vec};

use crate::model::{AgentId, Model, Timing};
use crate::space::Evaluator;

/// For each agent, the one before it that is in its class and in the same local state.
pub type Twins = IndexVec<AgentId, Option<AgentId>>;

/// Counts through sequences in which no digit is below that of its twin.
#[derive(Default)]
pub struct Odometer {
    pub digits: Vec<Digit>,
}

#[derive(Clone, Copy)]
pub struct Digit {
    pub value: usize,
    pub base: usize,
    /// The position of an earlier digit with the same base.
    pub twin: Option<usize>,
}

/// At most so many of some agents make the second of their two moves in one round. The first is always legal.
#[derive(Clone, Debug, PartialEq)]
pub struct Quota {
    pub agents: Vec<AgentId>,
    pub most: usize,
}

impl Digit {
    #[inline]
    fn can_rise(&self) -> bool {
        self.value + 1 < self.base
    }
}

impl Odometer {
    /// Goes to the next sequence and returns the first position that changed, or back to the first.
    #[inline]
    pub fn advance(&mut self) -> Option<usize> {
        self.raise(self.digits.iter().rposition(Digit::can_rise))
    }

    /// Raises a digit and starts those after it afresh, or all of them.
    #[inline]
    fn raise(&mut self, changed: Option<usize>) -> Option<usize> {
        if let Some(at) = changed {
            self.digits[at].value += 1;
        }
        for at in changed.map_or(0, |at| at + 1)..self.digits.len() {
            self.digits[at].value = self.digits[at].twin.map_or(0, |twin| self.digits[twin].value);
        }
        changed
    }
}

pub struct Picker {
    agents: Vec<AgentId>,
    is_interleaved: bool,
    /// The agents whose picks vary. With synchronous timing each has a digit.
    free: Vec<AgentId>,
    odometer: Odometer,
    /// With interleaved timing: the position of the agent that acts, and of its move.
    acting: (usize, usize),
    quota_of: IndexVec<AgentId, Option<usize>>,
    /// What the current joint move leaves of each quota.
    unused: Vec<usize>,
}

impl Picker {
    /// Quotas are for synchronous timing.
    pub fn new(model: &Model, agents: Vec<AgentId>, quotas: &[Quota]) -> Self {
        let mut quota_of = index_vec![None; model.agents.len()];
        for (at, quota) in quotas.iter().enumerate() {
            quota.agents.iter().for_each(|agent| quota_of[*agent] = Some(at));
        }
        Self {
            agents,
            is_interleaved: model.timing == Timing::Interleaved,
            free: Vec::new(),
            odometer: Odometer::default(),
            acting: (0, 0),
            quota_of,
            unused: quotas.iter().map(|quota| quota.most).collect(),
        }
    }

    pub fn agents(&self) -> &[AgentId] {
        &self.agents
    }

    /// Whether there is only one joint move, with synchronous timing.
    pub fn is_forced(&self) -> bool {
        self.free.is_empty()
    }

    /// Makes the first joint move from the evaluator's state.
    pub fn start(&mut self, evaluator: &mut Evaluator, twins: &Twins) {
        self.free.clear();
        self.odometer.digits.clear();
        for &agent in &self.agents {
            let legal = &evaluator.legal[agent];
            if self.is_interleaved {
                evaluator.round.picks[agent] = None;
                self.free.extend((!legal.is_empty() && twins[agent].is_none()).then_some(agent));
                continue;
            }
            evaluator.round.picks[agent] = Some(legal[0]);
            if legal.len() > 1 {
                let twin = twins[agent].and_then(|twin| self.free.iter().rposition(|other| *other == twin));
                self.odometer.digits.push(Digit { value: 0, base: legal.len(), twin });
                self.free.push(agent);
            }
        }
        self.acting = (0, 0);
        if let (true, Some(first)) = (self.is_interleaved, self.free.first()) {
            evaluator.round.picks[*first] = Some(evaluator.legal[*first][0]);
        }
    }

    /// Makes the next joint move, if there is one. With synchronous timing, the first follows the last.
    pub fn advance(&mut self, evaluator: &mut Evaluator) -> bool {
        if self.is_interleaved {
            return self.pass_turn(evaluator);
        }
        let changed = if self.unused.is_empty() { self.odometer.advance() } else { self.advance_within_quotas() };
        for (agent, digit) in self.free.iter().zip(&self.odometer.digits).skip(changed.unwrap_or(0)) {
            evaluator.round.picks[*agent] = Some(evaluator.legal[*agent][digit.value]);
        }
        changed.is_some()
    }

    /// Passes over all joint moves beyond a quota at once. After the last one, all quotas are unused again.
    fn advance_within_quotas(&mut self) -> Option<usize> {
        let rises = |(agent, digit): (&AgentId, &Digit)| {
            let Some(unused) = self.quota_of[*agent].map(|quota| &mut self.unused[quota]) else {
                return digit.can_rise();
            };
            let rises = digit.can_rise() && *unused > 0;
            // A digit that does not rise starts afresh.
            *unused = if rises { *unused - 1 } else { *unused + digit.value };
            rises
        };
        let raised = self.free.iter().zip(&self.odometer.digits).rposition(rises);
        self.odometer.raise(raised)
    }

    fn pass_turn(&mut self, evaluator: &mut Evaluator) -> bool {
        let (at, position) = self.acting;
        let Some(&agent) = self.free.get(at) else { return false };
        evaluator.round.picks[agent] = None;
        self.acting = if position + 1 < evaluator.legal[agent].len() { (at, position + 1) } else { (at + 1, 0) };
        let Some(&agent) = self.free.get(self.acting.0) else { return false };
        evaluator.round.picks[agent] = Some(evaluator.legal[agent][self.acting.1]);
        true
    }
}
