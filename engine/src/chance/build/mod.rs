//! Turns a model into a game, breadth first, counting identical agents instead of listing them.

mod normal;
mod orbits;
mod picks;
mod renaming;
mod round;
mod symmetry;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use index_vec::index_vec;
use indexmap::IndexMap;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::effort::{Attempt, Effort};
use super::game::{Game, Matrix, Node, Side, Turn};
use super::number::Number;
use crate::model::{AgentId, ExprId, Model};
use crate::space::{Evaluator, Packing, Rows};
use crate::step::{InitialStates, Round};
use orbits::Orbits;
use picks::Picker;
pub use picks::Quota;
use round::Rounds;
pub use symmetry::{Class, Symmetry};

/// Marks the number of a settling node until the states have all been numbered.
const SETTLING: Node = 1 << 31;
const WORK_BETWEEN_REPORTS: u64 = 1 << 20;

/// What decides the game of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineup {
    pub coalition: Vec<AgentId>,
    pub symmetry: Symmetry,
    /// The opponents make only those joint moves that meet this, and keep to these.
    pub restraint: ExprId,
    pub quotas: Vec<Quota>,
    /// States that take this many rounds to reach are not left.
    pub horizon: Option<u32>,
    /// The side whose moves are kept, so that it can be played.
    pub recorded: Option<Side>,
}

/// A model's game. Its first nodes are the states. In the others, which take no time, the opponents
/// settle the outcomes that a pair of joint moves has left open.
pub struct Arena<N> {
    pub game: Arc<Game<N>>,
    pub packing: Packing,
    pub states: Rows,
    /// The n-th is the number of states that n rounds reach. The first counts the initial states.
    pub layers: Vec<Node>,
    /// For each state, whether some round changes an agent.
    pub is_lively: Vec<bool>,
    /// For each state, the recorded side's moves.
    pub moves: Vec<Vec<Round>>,
}

impl<N: Number> Arena<N> {
    pub fn build(model: &Model, lineup: &Lineup, effort: &mut Effort) -> Attempt<Self> {
        let packing = Packing::new(model);
        let (members, others) = model.agents.indices().partition(|agent| lineup.coalition.contains(agent));
        let mut builder = Builder {
            model,
            lineup,
            rounds: Rounds::new(model, &packing, &lineup.symmetry),
            rows: Picker::new(model, members, &[]),
            columns: Picker::new(model, others, &lineup.quotas),
            game: Game::default(),
            settling: Game::default(),
            seen: FxHashMap::default(),
            moves: Vec::new(),
            recorded_bytes: 0,
            next_report: 0,
            effort,
        };
        let mut search = InitialStates::new(model);
        while !search.is_finished() {
            builder.effort.spend(32)?;
            builder.report(0)?;
            if let Some(state) = search.advance(|| false) {
                builder.rounds.number(packing.pack(&state));
            }
        }
        let (mut layers, mut is_lively) = (vec![builder.rounds.states.count()], Vec::new());
        while builder.game.nodes() < builder.rounds.states.count() {
            if layers.last() == Some(&builder.game.nodes()) {
                layers.push(builder.rounds.states.count());
            }
            match lineup.horizon {
                Some(rounds) if layers.len() > rounds as usize => builder.stay(),
                _ => builder.expand()?,
            }
            is_lively.push(builder.rounds.changes_agents);
        }
        let Builder { mut game, settling, rounds, moves, .. } = builder;
        game.append(&settling, SETTLING);
        game.roundings = rounds.roundings;
        let states = rounds.states;
        Ok(Self { game: Arc::new(game), packing, states, layers, is_lively, moves })
    }

    /// Shows `visitor` the truth values of some conditions in each state, in order.
    pub fn read(
        &self,
        model: &Model,
        conditions: &[ExprId],
        effort: &mut Effort,
        mut visitor: impl FnMut(&[bool]),
    ) -> Attempt<()> {
        let (mut evaluator, mut truths) = (Evaluator::new(model, &self.packing), Vec::new());
        for state in 0..self.states.count() {
            effort.spend(32)?;
            evaluator.enter(self.states.row(state));
            truths.clear();
            truths.extend(conditions.iter().map(|condition| evaluator.in_state(*condition) != 0));
            visitor(&truths);
        }
        Ok(())
    }

    /// How many states of the model the listed ones stand for.
    pub fn count(&self, symmetry: &Symmetry) -> BigUint {
        if symmetry.classes.is_empty() {
            return self.states.count().into();
        }
        let mut orbits = Orbits::new(symmetry, &self.packing);
        (0..self.states.count()).fold(BigUint::ZERO, |sum, state| sum + orbits.size(self.states.row(state)))
    }
}

struct Builder<'a, 'c, N> {
    model: &'a Model,
    lineup: &'a Lineup,
    rounds: Rounds<'a, N>,
    rows: Picker,
    columns: Picker,
    game: Game<N>,
    settling: Game<N>,
    /// The current state's choices, by their fingerprints.
    seen: FxHashMap<u64, u32>,
    moves: Vec<Vec<Round>>,
    recorded_bytes: usize,
    next_report: u64,
    effort: &'a mut Effort<'c>,
}

impl<N: Number> Builder<'_, '_, N> {
    fn expand(&mut self) -> Attempt<()> {
        self.rounds.enter(self.game.nodes())?;
        self.rows.start(&mut self.rounds.evaluator, &self.rounds.twins);
        self.columns.start(&mut self.rounds.evaluator, &self.rounds.twins);
        self.seen.clear();
        let moves = if self.rows.is_forced() { self.list_choices()? } else { self.list_cells()? };
        self.recorded_bytes += moves.len() * 8 * (self.model.agents.len() + self.model.updates.len() + 8);
        self.moves.extend(self.lineup.recorded.map(|_| moves));
        Ok(())
    }

    fn stay(&mut self) {
        self.game.push_choice([(self.game.nodes(), N::one())]);
        self.game.close_node(Turn::Of(Side::Opponents));
    }

    /// A state in which the coalition has no choice needs no matrix.
    fn list_choices(&mut self) -> Attempt<Vec<Round>> {
        let mut moves = Vec::from_iter(self.recording(Side::Coalition));
        loop {
            let mut is_settled = self.prepare()?;
            while is_settled {
                self.rounds.draw(self.effort)?;
                let known = self.game.pending().len();
                if self.add_choice() as usize == known {
                    moves.extend(self.recording(Side::Opponents));
                }
                self.report(0)?;
                is_settled = self.rounds.resettle();
            }
            if !self.columns.advance(&mut self.rounds.evaluator) {
                self.game.close_node(Turn::Of(Side::Opponents));
                return Ok(moves);
            }
        }
    }

    fn list_cells(&mut self) -> Attempt<Vec<Round>> {
        let mut rows: IndexMap<Vec<u32>, Option<Round>, FxBuildHasher> = IndexMap::default();
        loop {
            let mut row = Vec::new();
            loop {
                if self.prepare()? {
                    row.push(self.cell()?);
                }
                self.report((rows.len() + 1) * size_of_val(&row[..]))?;
                if !self.columns.advance(&mut self.rounds.evaluator) {
                    break;
                }
            }
            rows.entry(row).or_insert_with(|| self.recording(Side::Coalition));
            if !self.rows.advance(&mut self.rounds.evaluator) {
                break;
            }
        }
        let (rows, moves): (Vec<Vec<u32>>, Vec<Option<Round>>) = rows.into_iter().unzip();
        self.close_matrix(&rows);
        Ok(moves.into_iter().flatten().collect())
    }

    /// Drops repeated columns. With one row or column left, only one side has a choice.
    fn close_matrix(&mut self, rows: &[Vec<u32>]) {
        let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row[at]));
        let columns: indexmap::IndexSet<Vec<u32>, FxBuildHasher> = (0..rows[0].len()).map(column).collect();
        match (rows.len(), columns.len()) {
            (1, _) => self.game.close_node(Turn::Of(Side::Opponents)),
            (_, 1) => self.game.close_node(Turn::Of(Side::Coalition)),
            _ => {
                let cells = (0..rows.len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
                self.game.close_node(Turn::Both(&Matrix { columns: columns.len(), cells }));
            }
        }
    }

    /// Whether the opponents may make the current picks.
    fn prepare(&mut self) -> Attempt<bool> {
        if self.lineup.restraint != ExprId::TRUE {
            self.effort.spend(32)?;
            self.rounds.evaluator.forget_round();
            if self.rounds.evaluator.in_round(self.lineup.restraint) == 0 {
                return Ok(false);
            }
        }
        self.rounds.prepare().map(|()| true)
    }

    /// The position of the choice that the current picks make.
    fn cell(&mut self) -> Attempt<u32> {
        self.rounds.draw(self.effort)?;
        if self.rounds.resettle() {
            loop {
                self.settling.push_choice(self.rounds.branches.drain(..));
                self.rounds.draw(self.effort)?;
                self.report(0)?;
                if !self.rounds.resettle() {
                    break;
                }
            }
            self.settling.push_choice(self.rounds.branches.drain(..));
            self.rounds.branches.push((SETTLING + self.settling.nodes(), N::one()));
            self.settling.close_node(Turn::Of(Side::Opponents));
        }
        Ok(self.add_choice())
    }

    /// The position of the distribution just drawn among the state's choices.
    fn add_choice(&mut self) -> u32 {
        let (branches, pending) = (&mut self.rounds.branches, self.game.pending());
        let mut hasher = FxHasher::default();
        branches.iter().for_each(|(target, weight)| (target, weight.fingerprint()).hash(&mut hasher));
        let fresh = pending.len() as u32;
        let known = *self.seen.entry(hasher.finish()).or_insert(fresh);
        let drawn = branches.iter().map(|(target, weight)| (*target, weight));
        if known != fresh && self.game.branches(pending.start + known).eq(drawn) {
            return known;
        }
        self.game.push_choice(branches.drain(..));
        fresh
    }

    /// A side's part of the current round, if that side is recorded.
    fn recording(&self, side: Side) -> Option<Round> {
        self.lineup.recorded.filter(|recorded| *recorded == side)?;
        let current = &self.rounds.evaluator.round;
        let mut round =
            Round { picks: index_vec![None; current.picks.len()], fired: index_vec![None; current.fired.len()] };
        let picker = if side == Side::Coalition { &self.rows } else { &self.columns };
        picker.agents().iter().for_each(|agent| round.picks[*agent] = current.picks[*agent]);
        if side == Side::Opponents {
            self.rounds.open_updates().for_each(|update| round.fired[update] = current.fired[update]);
        }
        Some(round)
    }

    #[inline]
    fn report(&mut self, more_bytes: usize) -> Attempt<()> {
        if self.effort.spent() < self.next_report {
            return Ok(());
        }
        self.next_report = self.effort.spent() + WORK_BETWEEN_REPORTS;
        let states = &self.rounds.states;
        self.effort.control.report(|progress| progress.states = progress.states.max(states.count().into()));
        self.effort.hold(states.bytes() + self.game.bytes() + self.settling.bytes() + self.recorded_bytes + more_bytes)
    }
}
