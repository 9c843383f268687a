//! The game of one coalition on the listed states: its joint moves, with their costs and successors.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Account, Solving, Trouble};
use crate::control::Stopped;
use crate::digraph::Lists;
use crate::model::{AgentId, MoveId};
use crate::space::{ExplicitSpace, Graph, Space};

pub type Number = u32;

#[derive(Default)]
pub struct Arena {
    /// The distinct vectors of costs, one after the other.
    pub prices: Vec<i64>,
    /// For each state, and for the one after the last, the number of its first choice.
    first_choice: Vec<u32>,
    /// For each choice, its position in `prices`.
    price_of: Vec<u32>,
    /// For each choice.
    successors: Lists,
    predecessors: Lists,
    components: Lists,
}

impl Arena {
    pub fn new(space: &ExplicitSpace, coalition: &[AgentId], accounts: &[Account]) -> Solving<Self> {
        let mut arena = Self::with_choices(space, coalition, accounts)?;
        let (count, onward) = (arena.states().end, |state| arena.successors(state));
        let backward = (0..count).flat_map(|state| onward(state).iter().map(move |next| (*next, state)));
        (arena.predecessors, arena.components) =
            (Lists::grouped(count, backward), Lists::components(count, 0..count, |_| true, onward));
        Ok(arena)
    }

    pub fn states(&self) -> Range<Number> {
        0..self.first_choice.len() as Number - 1
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.successors, &self.predecessors, &self.components].map(Lists::bytes);
        size_of_val(&self.first_choice[..]) + size_of_val(&self.price_of[..]) + lists.iter().sum::<usize>()
    }

    /// For each choice, the position of its price and the states that it can lead to.
    pub fn choices(&self, state: Number) -> impl Iterator<Item = (usize, &[Number])> {
        self.span(state).map(|choice| (self.price_of[choice as usize] as usize, self.successors.of(choice)))
    }

    /// Those of all of a state's choices.
    pub fn successors(&self, state: Number) -> &[Number] {
        self.successors.joined(self.span(state))
    }

    /// Once for each of their choices that can lead to the state.
    pub fn predecessors(&self, state: Number) -> &[Number] {
        self.predecessors.of(state)
    }

    /// The strongly connected components, each after all that it leads to.
    pub fn components(&self) -> impl Iterator<Item = &[Number]> {
        self.components.iter()
    }

    fn span(&self, state: Number) -> Range<u32> {
        self.first_choice[state as usize]..self.first_choice[state as usize + 1]
    }

    fn with_choices(space: &ExplicitSpace, coalition: &[AgentId], accounts: &[Account]) -> Solving<Self> {
        let (model, control, mut arena) = (space.model(), space.control(), Self::default());
        let (mut prices, mut price) = (IndexSet::<Vec<i64>, FxBuildHasher>::default(), Vec::new());
        space.for_each_choice(coalition, |choice| {
            if arena.first_choice.len() <= choice.state as usize {
                arena.first_choice.resize(choice.state as usize + 1, arena.successors.count());
                control.proceed()?;
            }
            price.clear();
            for account in accounts {
                let moves = coalition.iter().copied().zip(choice.moves.iter().copied());
                let overflow = |(agent, picked): (AgentId, MoveId)| {
                    let subject = format!("the costs in {} of one round", account.name);
                    Trouble::Overflow(subject, Some(model.agents[agent].moves[picked].origin.clone()))
                };
                price.push(account.cost(model, moves, &mut *choice.value).map_err(overflow)?);
            }
            let known = prices.get_index_of(&price).unwrap_or_else(|| prices.insert_full(price.clone()).0);
            arena.price_of.push(known as u32);
            arena.successors.push(choice.successors);
            // The successors are stored a second time, backwards, and their positions must fit into 32 bits.
            let fits = 2 * arena.bytes() <= control.memory_limit() && arena.successors.bytes() / 4 < i32::MAX as usize;
            if fits { Ok(()) } else { Err(Trouble::from(Stopped::MemoryLimit)) }
        })?;
        arena.first_choice.resize(space.reachable().len() as usize + 1, arena.successors.count());
        Ok(Self { prices: prices.into_iter().flatten().collect(), ..arena })
    }
}
