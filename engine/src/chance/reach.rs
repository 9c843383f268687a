//! Joins a model's game with a goal, so that one side seeks to reach some nodes.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::automaton::{Automaton, LOST, Letter, Memory, START, WON};
use super::build::Arena;
use super::effort::{Attempt, Effort};
use super::game::{Game, Node, Side, Turn};
use super::goal::Goal;
use super::number::Number;
use crate::model::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    Won,
    Lost,
}

pub struct Reach<N> {
    pub game: Arc<Game<N>>,
    pub status: Vec<Status>,
    /// The side that wants the goal reached.
    pub seeker: Side,
    /// The nodes whose values are wanted, one for each of the arena's first states.
    pub roots: Vec<Node>,
    pub deadline: Option<Deadline>,
}

pub struct Deadline {
    pub rounds: u32,
    /// The nodes from this one on take no time.
    pub states: Node,
    /// The n-th is the number of nodes that n rounds reach from the roots.
    pub layers: Vec<Node>,
}

/// The pairs of an arena's node and a memory that the nodes of a product stand for. The first two
/// are the goal and its loss.
pub struct Pairs {
    pub automaton: Automaton,
    /// For each state of the arena.
    pub letters: Vec<Letter>,
    pub nodes: IndexSet<(Node, Memory), FxBuildHasher>,
}

/// What is asked of an arena.
#[derive(Clone, Copy)]
pub struct Quest<'a> {
    pub model: &'a Model,
    pub goal: &'a Goal,
    pub seeker: Side,
    /// Values are wanted in every state, and not only in the initial ones.
    pub is_everywhere: bool,
}

impl<N: Number> Reach<N> {
    pub fn new(arena: &Arena<N>, quest: Quest, effort: &mut Effort) -> Attempt<Self> {
        let Some((hold, target, rounds)) = quest.goal.as_until() else {
            return Ok(Self::product(arena, quest, effort)?.0);
        };
        let mut status = Vec::with_capacity(arena.game.nodes() as usize);
        arena.read(quest.model, &quest.conditions(), effort, |truths| {
            status.push(match (truths[target], truths[hold]) {
                (true, _) => Status::Won,
                (false, true) => Status::Open,
                (false, false) => Status::Lost,
            });
        })?;
        status.resize(arena.game.nodes() as usize, Status::Open);
        let states = arena.states.count();
        let layers = if quest.is_everywhere { vec![states] } else { arena.layers.clone() };
        Ok(Self {
            game: Arc::clone(&arena.game),
            status,
            seeker: quest.seeker,
            roots: (0..layers[0]).collect(),
            deadline: rounds.map(|rounds| Deadline { rounds, states, layers }),
        })
    }

    /// Has no deadline, as the automaton counts the rounds.
    pub fn product(arena: &Arena<N>, quest: Quest, effort: &mut Effort) -> Attempt<(Self, Pairs)> {
        let (mut automaton, mut letters) = (Automaton::new(quest.goal), Vec::new());
        arena.read(quest.model, &quest.conditions(), effort, |truths| letters.push(automaton.letter(truths)))?;
        let mut pairs = Pairs { automaton, letters, nodes: [(0, WON), (0, LOST)].into_iter().collect() };
        let wanted = if quest.is_everywhere { arena.states.count() } else { arena.layers[0] };
        let roots = (0..wanted).map(|state| pairs.enter(state, START, effort)).collect::<Attempt<_>>()?;
        let (mut game, mut branches) = (Game::default(), Vec::new());
        game.roundings = arena.game.roundings;
        for _ in [WON, LOST] {
            game.close_node(Turn::Of(Side::Opponents));
        }
        while let Some(&(node, memory)) = pairs.nodes.get_index(game.nodes() as usize) {
            for choice in arena.game.choices(node) {
                for (target, weight) in arena.game.branches(choice) {
                    branches.push((pairs.enter(target, memory, effort)?, weight.clone()));
                }
                effort.spend(16 * branches.len() as u64)?;
                game.push_choice(branches.drain(..));
            }
            game.close_node(arena.game.turn(node));
            if game.nodes().is_multiple_of(1 << 8) {
                effort.hold(arena.game.bytes() + game.bytes() + pairs.automaton.bytes() + 32 * pairs.nodes.len())?;
            }
        }
        let mut status = vec![Status::Won, Status::Lost];
        status.resize(game.nodes() as usize, Status::Open);
        Ok((Self { game: Arc::new(game), status, seeker: quest.seeker, roots, deadline: None }, pairs))
    }

    #[inline]
    pub fn is_open(&self, node: Node) -> bool {
        self.status[node as usize] == Status::Open
    }
}

impl Pairs {
    fn enter(&mut self, node: Node, memory: Memory, effort: &mut Effort) -> Attempt<Node> {
        let memory = match self.letters.get(node as usize) {
            Some(letter) => self.automaton.step(memory, *letter, effort)?,
            None => memory,
        };
        Ok(if memory < START { memory } else { self.nodes.insert_full((node, memory)).0 as Node })
    }
}

impl Quest<'_> {
    fn conditions(&self) -> Vec<crate::model::ExprId> {
        self.goal.conditions.iter().copied().collect()
    }
}
