//! The game of one coalition on the listed states: its joint moves, with their costs and successors.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Account, Solving, Trouble};
use crate::control::Stopped;
use crate::model::{AgentId, MoveId};
use crate::space::{ExplicitSpace, Graph, Space};

pub type Number = u32;

pub struct Arena {
    /// The distinct vectors of costs, one after the other.
    pub prices: Vec<i64>,
    /// For each state, the positions in `prices` of its choices.
    choices: Lists,
    /// For each choice.
    successors: Lists,
    predecessors: Lists,
    /// The strongly connected components, each after all that it leads to.
    components: Lists,
}

#[derive(Default)]
struct Lists {
    ends: Vec<usize>,
    items: Vec<Number>,
}

impl Arena {
    pub fn new(space: &ExplicitSpace, coalition: &[AgentId], accounts: &[Account]) -> Solving<Self> {
        let (model, control) = (space.model(), space.control());
        let (mut choices, mut successors) = (Lists::default(), Lists::default());
        let (mut prices, mut price) = (IndexSet::<Vec<i64>, FxBuildHasher>::default(), Vec::new());
        space.for_each_choice(coalition, |choice| {
            while choices.count() < choice.state {
                choices.close();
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
            choices.items.push(known as Number);
            successors.items.extend_from_slice(choice.successors);
            successors.close();
            let fits = choices.bytes() + 2 * successors.bytes() <= control.memory_limit();
            if fits { Ok(()) } else { Err(Trouble::from(Stopped::MemoryLimit)) }
        })?;
        choices.ends.resize(space.reachable().len() as usize, choices.items.len());
        let (prices, predecessors, components) =
            (prices.into_iter().flatten().collect(), <_>::default(), <_>::default());
        let mut arena = Self { prices, choices, successors, predecessors, components };
        arena.predecessors = arena.reversed();
        arena.components = arena.strongly_connected();
        Ok(arena)
    }

    pub fn states(&self) -> Range<Number> {
        0..self.choices.count()
    }

    pub fn bytes(&self) -> usize {
        [&self.choices, &self.successors, &self.predecessors, &self.components].map(Lists::bytes).iter().sum()
    }

    /// For each choice, the position of its price and the states that it can lead to.
    pub fn choices(&self, state: Number) -> impl Iterator<Item = (usize, &[Number])> {
        self.choices
            .span(state)
            .map(|choice| (self.choices.items[choice] as usize, self.successors.of(choice as Number)))
    }

    pub fn predecessors(&self, state: Number) -> &[Number] {
        self.predecessors.of(state)
    }

    pub fn components(&self) -> impl Iterator<Item = &[Number]> {
        (0..self.components.count()).map(|component| self.components.of(component))
    }

    fn onward(&self, state: Number) -> impl Iterator<Item = Number> {
        self.choices(state).flat_map(|(_, successors)| successors).copied()
    }

    fn reversed(&self) -> Lists {
        let count = self.states().len();
        let for_each_edge = |visit: &mut dyn FnMut(Number, usize)| {
            let mut last_source = vec![Number::MAX; count];
            for state in self.states() {
                for next in self.onward(state).map(|next| next as usize) {
                    if std::mem::replace(&mut last_source[next], state) != state {
                        visit(state, next);
                    }
                }
            }
        };
        let (mut ends, mut total) = (vec![0; count], 0);
        for_each_edge(&mut |_, next| ends[next] += 1);
        for end in &mut ends {
            (*end, total) = (total, total + *end);
        }
        let mut items = vec![0; total];
        for_each_edge(&mut |state, next| {
            items[ends[next]] = state;
            ends[next] += 1;
        });
        Lists { ends, items }
    }

    /// Kosaraju's algorithm. Searching backwards first yields the components without a way out first.
    fn strongly_connected(&self) -> Lists {
        let (mut is_free, mut finished, mut stack) = (vec![false; self.states().len()], Vec::new(), Vec::new());
        for root in self.states() {
            if !std::mem::replace(&mut is_free[root as usize], true) {
                stack.push((root, self.predecessors(root).iter()));
            }
            while let Some((state, untried)) = stack.last_mut() {
                match untried.find(|earlier| !std::mem::replace(&mut is_free[**earlier as usize], true)) {
                    Some(&earlier) => stack.push((earlier, self.predecessors(earlier).iter())),
                    None => {
                        finished.push(*state);
                        stack.pop();
                    }
                }
            }
        }
        let mut claim = |state: &Number| std::mem::take(&mut is_free[*state as usize]);
        let mut components = Lists::default();
        for root in finished.into_iter().rev() {
            if claim(&root) {
                let mut position = components.items.len();
                components.items.push(root);
                while let Some(&state) = components.items.get(position) {
                    components.items.extend(self.onward(state).filter(&mut claim));
                    position += 1;
                }
                components.close();
            }
        }
        components
    }
}

impl Lists {
    fn count(&self) -> Number {
        self.ends.len() as Number
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.ends[..]) + size_of_val(&self.items[..])
    }

    fn close(&mut self) {
        self.ends.push(self.items.len());
    }

    fn span(&self, list: Number) -> Range<usize> {
        list.checked_sub(1).map_or(0, |previous| self.ends[previous as usize])..self.ends[list as usize]
    }

    fn of(&self, list: Number) -> &[Number] {
        &self.items[self.span(list)]
    }
}
