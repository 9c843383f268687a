//! Steps in which some choices of a round are made before the others.

use std::rc::Rc;

use super::SymbolicSpace;
use super::kernel::{Bdd, Level};
use super::layout::Slot;
use super::relation::{Factor, Schedule, cluster};
use crate::control::Stoppable;
use crate::model::{AgentId, ENVIRONMENT};
use crate::space::{StateSet, Via};

/// The relation with the choices of some slots left in it.
pub struct Game {
    clusters: Vec<Factor>,
    backward: Schedule,
    /// The states and choices that have a successor.
    possible: Bdd,
}

impl SymbolicSpace<'_> {
    pub(super) fn coalition_avoids(&self, coalition: &[AgentId], avoided: &Bdd, within: &Bdd) -> Stoppable<Bdd> {
        let slots: Vec<Slot> = coalition.iter().copied().map(Slot::Pick).collect();
        let game = self.game(&slots)?;
        let safe = game.possible.minus(&self.arriving(&game, avoided)?)?;
        self.kernel().and_exists(&safe, within, &self.levels_of(&slots)?)
    }

    pub(super) fn environment_avoids(&self, avoided: &Bdd, needs: &[(usize, Bdd)], within: &Bdd) -> Stoppable<Bdd> {
        let (kernel, model) = (self.kernel(), self.encoder.model);
        let of_agents: Vec<Slot> = model.agents.indices().skip(1).map(Slot::Pick).collect();
        let of_environment: Vec<Slot> =
            model.environment_choices().into_iter().map(Slot::Firing).chain([Slot::Pick(ENVIRONMENT)]).collect();
        let slots = [&of_agents[..], &of_environment].concat();
        let (game, moves, choices) = (self.game(&slots)?, self.levels_of(&of_environment)?, self.levels_of(&slots)?);

        let kept = game.possible.minus(&self.arriving(&game, avoided)?)?.and(within)?;
        let unanswered = kernel.and_exists(&game.possible, &kernel.exists(&kept, &moves)?.not()?, &choices)?;
        needs.iter().try_fold(within.minus(&unanswered)?, |left, (count, needed)| {
            if *count == 1 {
                return kernel.and_exists(&kept, &self.arriving(&game, needed)?, &choices)?.and(&left);
            }
            let layout = self.encoder.layout;
            let steps = Schedule::new(kernel, layout, &game.clusters, |level| layout.is_choice(level))?;
            self.with_successors(
                *count,
                steps.apply(kernel, kept.and(&left)?.and(&kernel.swap_now_and_next(needed)?)?)?,
            )
        })
    }

    /// The states that have at least `count` successors in a relation.
    fn with_successors(&self, count: usize, mut relation: Bdd) -> Stoppable<Bdd> {
        let kernel = self.kernel();
        let next: Vec<Level> = self.encoder.layout.state_levels().map(|level| level + 1).collect();
        let all_next = kernel.levels(next.iter().copied())?;
        for _ in 1..count {
            let least = next.iter().try_fold(relation.clone(), |least, level| {
                let is_set = kernel.literal(*level)?;
                least.minus(&kernel.and_exists(&least, &is_set.not()?, &all_next)?.and(&is_set)?)
            })?;
            relation = relation.minus(&least)?;
        }
        kernel.exists(&relation, &all_next)
    }

    /// The states and choices that can lead into `target`.
    fn arriving(&self, game: &Game, target: &Bdd) -> Stoppable<Bdd> {
        game.backward.apply(self.kernel(), self.kernel().swap_now_and_next(target)?)
    }

    fn game(&self, slots: &[Slot]) -> Stoppable<Rc<Game>> {
        self.kernel().advance();
        if let Some(known) = self.games.borrow().get(slots) {
            return Ok(Rc::clone(known));
        }
        let (kernel, layout) = (self.kernel(), self.encoder.layout);
        let kept = self.levels_of(slots)?.support();
        let is_later = |level: Level| layout.is_choice(level) && kept.binary_search(&level).is_err();
        let clusters = cluster(kernel, layout, self.rounds.steps(&self.encoder, &Via::Any)?, is_later)?;
        let backward = Schedule::new(kernel, layout, &clusters, |level| level % 2 == 1 || is_later(level))?;
        let game = Rc::new(Game { possible: backward.apply(kernel, kernel.constant(true))?, clusters, backward });
        self.games.borrow_mut().insert(slots.to_vec(), Rc::clone(&game));
        Ok(game)
    }

    fn levels_of(&self, slots: &[Slot]) -> Stoppable<Bdd> {
        self.kernel().levels(slots.iter().flat_map(|slot| self.encoder.layout.levels(*slot)).copied())
    }
}
