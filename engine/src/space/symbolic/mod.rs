//! The state space as binary decision diagrams.

mod attempts;
mod detached;
mod encode;
mod games;
mod kernel;
mod layout;
mod links;
mod order;
mod recursion;
mod relation;
mod rounds;
mod sample;
mod sifting;
#[cfg(test)]
mod tests;
mod words;

use std::cell::RefCell;
use std::rc::Rc;

use index_vec::index_vec;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Denials, Graph, Membership, Space, StateSet, Via, View};
use crate::control::{Control, Stoppable};
use crate::model::{ActionId, AgentId, ExprId, Model, State, VarId};
use crate::step::Picks;
pub use attempts::with_space;
use encode::Encoder;
use games::Game;
pub use kernel::NODE_BYTES;
use kernel::{Bdd, Kernel, Level, Milestone};
use layout::Slot;
use recursion::Direction;
use relation::{Factor, Relation};
use rounds::Rounds;

/// Is shown some of the reachable states while the space still takes every state for reachable.
type Glimpse<'g> = &'g dyn Fn(&SymbolicSpace, &Bdd) -> Stoppable<()>;

pub struct SymbolicSpace<'a> {
    encoder: Encoder<'a>,
    rounds: Rounds,
    initial: Bdd,
    reachable: Bdd,
    relations: RefCell<FxHashMap<Via, Rc<Relation>>>,
    games: RefCell<FxHashMap<Vec<Slot>, Rc<Game>>>,
    /// For a list of variables, the levels of all the others.
    unseen_levels: RefCell<FxHashMap<Vec<VarId>, Bdd>>,
}

impl<'a> SymbolicSpace<'a> {
    fn explore(encoder: Encoder<'a>, glimpse: Glimpse) -> Stoppable<Self> {
        let (rounds, initial) = (Rounds::new(&encoder)?, encoder.initial()?);
        encoder.forget();
        let reachable = encoder.kernel.constant(true);
        let mut space = Self {
            encoder,
            rounds,
            initial,
            reachable,
            relations: RefCell::default(),
            games: RefCell::default(),
            unseen_levels: RefCell::default(),
        };
        space.find_reachable(glimpse)?;
        space.begin_part(0);
        Ok(space)
    }

    fn find_reachable(&mut self, glimpse: Glimpse) -> Stoppable<()> {
        self.relations.take();
        self.games.take();
        let (kernel, factors) = (self.kernel(), self.rounds.steps(&self.encoder, &Via::Any)?);
        kernel.set_landmarks(factors.into_iter().map(|factor| factor.bdd).collect());
        let relation = self.relation(&Via::Any)?;
        kernel.set_landmarks(relation.diagrams());
        kernel.advance();
        let report = |reached: &Bdd| {
            let states = self.count(reached).to_string().parse().unwrap_or(f64::INFINITY);
            kernel.control().report(|progress| progress.states = progress.states.max(states));
            // When a glimpse is taken depends on the order, so its operations do not count.
            let milestone = kernel.milestone();
            let glimpsed = glimpse(self, reached);
            kernel.set_milestone(milestone);
            glimpsed
        };
        self.reachable =
            relation.closure(kernel, Direction::Forward, &self.initial, &kernel.constant(true), &report)?;
        Ok(())
    }

    fn kernel(&self) -> &'a Kernel {
        self.encoder.kernel
    }

    fn relation(&self, via: &Via) -> Stoppable<Rc<Relation>> {
        self.kernel().advance();
        if let Some(known) = self.relations.borrow().get(via) {
            return Ok(Rc::clone(known));
        }
        let relation =
            Rc::new(Relation::new(self.kernel(), self.encoder.layout, self.rounds.steps(&self.encoder, via)?)?);
        self.relations.borrow_mut().insert(via.clone(), Rc::clone(&relation));
        Ok(relation)
    }

    /// The set with only `variables` left in it.
    fn project(&self, variables: &[VarId], set: &Bdd) -> Stoppable<Bdd> {
        self.kernel().advance();
        if !self.unseen_levels.borrow().contains_key(variables) {
            let mut is_seen = vec![false; self.model().variables.len()];
            variables.iter().for_each(|variable| is_seen[variable.index()] = true);
            let unseen = self.model().stored_variables().filter(|variable| !is_seen[variable.index()]);
            let levels = unseen.flat_map(|variable| self.encoder.layout.levels(Slot::Variable(variable))).copied();
            self.unseen_levels.borrow_mut().insert(variables.to_vec(), self.kernel().levels(levels)?);
        }
        let definitions = self.encoder.definitions(variables)?.unwrap_or_else(|| self.kernel().constant(true));
        self.kernel().and_exists(set, &definitions, &self.unseen_levels.borrow()[variables])
    }

    /// The least codes for `slots`, earlier slots first, with which the function can be true.
    fn least_codes(&self, f: &Bdd, slots: &[Slot]) -> Vec<i64> {
        let layout = self.encoder.layout;
        let mut is_set = vec![false; 2 * layout.bits() as usize];
        let levels = f.as_cube().unwrap_or_else(|| self.least_levels(f, slots));
        levels.into_iter().for_each(|level| is_set[level as usize] = true);
        let bits = |slot: &Slot| layout.levels(*slot).iter().rev().map(|level| i64::from(is_set[*level as usize]));
        slots.iter().map(|slot| bits(slot).fold(0, |code, bit| 2 * code + bit)).collect()
    }

    /// The levels that are set in those codes.
    fn least_levels(&self, f: &Bdd, slots: &[Slot]) -> Vec<Level> {
        let layout = self.encoder.layout;
        let mut significance = vec![None; 2 * layout.bits() as usize];
        for (rank, level) in slots.iter().rev().flat_map(|slot| layout.levels(*slot)).enumerate() {
            significance[*level as usize] = Some(rank as u64);
        }
        let least = f.fold([None, Some(BigUint::ZERO)], |level, low, high| {
            let mut high = high.clone();
            if let (Some(number), Some(rank)) = (&mut high, significance[level as usize]) {
                number.set_bit(rank, true);
            }
            match (low, &high) {
                (Some(low), Some(number)) if low > number => high,
                (Some(_), _) => low.clone(),
                (None, _) => high,
            }
        });
        let least = least.expect("only a function that can be true has a least solution");
        (0..2 * layout.bits())
            .filter(|level| significance[*level as usize].is_some_and(|rank| least.bit(rank)))
            .collect()
    }

    fn least_values(&self, set: &Bdd, variables: impl Iterator<Item = VarId> + Clone) -> Vec<i64> {
        let slots: Vec<Slot> = variables.clone().map(|variable| Slot::of(self.model(), variable)).collect();
        let codes = self.least_codes(set, &slots);
        variables
            .zip(codes)
            .map(|(variable, code)| self.model().variables[variable].domain.bounds().low + code)
            .collect()
    }

    fn spell(&self, state: &State) -> impl Iterator<Item = (Level, bool)> {
        let (model, layout) = (self.encoder.model, self.encoder.layout);
        model.stored_variables().flat_map(|variable| layout.spell_value(model, variable, state[variable]))
    }

    /// The least picks with which all factors hold, given the current state and maybe the next.
    fn least_picks(&self, factors: &[Factor], states: &[&Bdd]) -> Stoppable<Picks> {
        let mut values = vec![None; 2 * self.encoder.layout.bits() as usize];
        for (time, set) in states.iter().enumerate() {
            self.spell(&self.state(set)).for_each(|(level, value)| values[level as usize + time] = Some(value));
        }
        let demands = factors.iter().map(|factor| self.kernel().assume(&factor.bdd, &values));
        let choices = self.kernel().all(demands.collect::<Stoppable<_>>()?)?;
        let codes = self.least_codes(&choices, &self.model().agents.indices().map(Slot::Pick).collect::<Vec<_>>());
        Ok(codes.into_iter().map(|code| self.encoder.layout.pick_of(code)).collect())
    }
}

impl Graph for SymbolicSpace<'_> {
    type Set = Bdd;

    fn control(&self) -> &Control {
        self.kernel().control()
    }

    fn empty(&self) -> Bdd {
        self.kernel().constant(false)
    }

    fn pre(&self, target: &Bdd, via: &Via, within: &Bdd) -> Stoppable<Bdd> {
        self.relation(via)?.image(self.kernel(), Direction::Backward, target, within)
    }

    fn post(&self, source: &Bdd, via: &Via, within: &Bdd) -> Stoppable<Bdd> {
        self.relation(via)?.image(self.kernel(), Direction::Forward, source, within)
    }

    fn least(&self, set: &Bdd) -> Stoppable<Bdd> {
        self.kernel().cube(self.spell(&self.state(set)))
    }

    fn until(&self, hold: &Bdd, goal: &Bdd) -> Stoppable<Bdd> {
        self.relation(&Via::Any)?.closure(self.kernel(), Direction::Backward, goal, hold, &|_| Ok(()))
    }

    fn onward(&self, source: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        self.relation(&Via::Any)?.closure(self.kernel(), Direction::Forward, source, within, &|_| Ok(()))
    }
}

impl Space for SymbolicSpace<'_> {
    fn model(&self) -> &Model {
        self.encoder.model
    }

    fn initial(&self) -> &Bdd {
        &self.initial
    }

    fn reachable(&self) -> &Bdd {
        &self.reachable
    }

    fn count(&self, set: &Bdd) -> BigUint {
        let everything = BigUint::from(1_u8) << self.encoder.layout.state_levels().count();
        set.fold([BigUint::ZERO, everything], |_, low, high| (low + high) >> 1)
    }

    fn condition(&self, condition: ExprId) -> Stoppable<Bdd> {
        self.encoder.condition(condition)
    }

    fn lookalikes(&self, variables: &[VarId], set: &Bdd) -> Stoppable<Bdd> {
        self.encoder.defined(variables, &self.project(variables, set)?)?.and(&self.reachable)
    }

    fn begin_part(&self, number: usize) {
        self.kernel().set_milestone(Milestone { part: number + 1, operations: 0 });
    }

    fn stepping(&self, via: &Via) -> Stoppable<Bdd> {
        self.pre(&self.kernel().constant(true), via, &self.reachable)
    }

    fn refusing(&self) -> Stoppable<Bdd> {
        self.rounds.refusing(&self.encoder, &self.reachable)
    }

    fn detached(&self, set: &Bdd) -> Membership {
        detached::membership(self, set)
    }

    fn has(&self, set: &Bdd, state: &State) -> Stoppable<bool> {
        set.meets(&self.kernel().cube(self.spell(state))?)
    }

    fn state(&self, set: &Bdd) -> State {
        let (model, mut state) = (self.model(), index_vec![0; self.model().variables.len()]);
        let values = self.least_values(set, model.stored_variables());
        model.stored_variables().zip(values).for_each(|(variable, value)| state[variable] = value);
        model.derive(&mut state);
        state
    }

    fn picks(&self, from: &Bdd, via: &Via, to: &Bdd) -> Stoppable<Picks> {
        self.least_picks(&self.rounds.steps(&self.encoder, via)?, &[from, to])
    }

    fn refused_picks(&self, from: &Bdd) -> Stoppable<Picks> {
        self.least_picks(&self.rounds.refused(&self.encoder, from)?, &[from])
    }

    fn avoiding(&self, coalition: &[AgentId], avoided: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        self.coalition_avoids(coalition, avoided, within)
    }

    fn prunable(&self, avoided: &Bdd, needs: &[(usize, Bdd)], within: &Bdd) -> Stoppable<Bdd> {
        self.environment_avoids(avoided, needs, within)
    }

    fn views(&self, agent: AgentId, set: &Bdd) -> Stoppable<Vec<View>> {
        let variables = self.model().agents[agent].seen_variables();
        let (model, layout) = (self.model(), self.encoder.layout);
        let bits = variables.iter().enumerate().flat_map(|(column, variable)| {
            let levels = layout.levels(Slot::of(model, *variable)).iter().enumerate();
            levels.map(move |(bit, level)| (*level, column, 1 << bit))
        });
        let mut bits: Vec<(Level, usize, i64)> = bits.collect();
        bits.sort_unstable();
        let lowest: View = variables.iter().map(|variable| model.variables[*variable].domain.bounds().low).collect();
        let (mut views, mut pending) = (Vec::new(), vec![(0, self.project(&variables, set)?, lowest)]);
        while let Some((decided, rest, view)) = pending.pop() {
            self.control().proceed()?;
            match bits.get(decided) {
                _ if rest.is_empty() => {}
                Some(&(level, column, weight)) => {
                    let ([low, high], mut raised) = (rest.split(level), view.clone());
                    raised[column] += weight;
                    pending.extend([(decided + 1, low, view), (decided + 1, high, raised)]);
                }
                None => views.push(view),
            }
        }
        views.sort_unstable();
        Ok(views)
    }

    fn deny(&mut self, denials: &Denials) -> Stoppable<()> {
        self.rounds.deny(&self.encoder, denials)?;
        self.find_reachable(&|_, _| Ok(()))
    }

    fn denied(&self, agent: AgentId, action: ActionId) -> Stoppable<Bdd> {
        self.rounds.denied(agent, action).map_or_else(|| Ok(self.empty()), |denied| denied.and(&self.reachable))
    }

    fn venturing(&self, agent: AgentId, action: ActionId, target: &Bdd) -> Stoppable<Bdd> {
        let denied = self.denied(agent, action)?;
        if denied.is_empty() {
            return Ok(denied);
        }
        let factors = self.rounds.ventures(&self.encoder, agent, action)?;
        Relation::new(self.kernel(), self.encoder.layout, factors)?.image(
            self.kernel(),
            Direction::Backward,
            target,
            &denied,
        )
    }
}
