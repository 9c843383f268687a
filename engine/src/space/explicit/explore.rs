//! Lists the reachable states and the rounds between them, breadth first.

use super::Live;
use super::edges::{Edge, Edges, REFUSED};
use super::evaluate::Evaluator;
use super::labels::Labels;
use super::live::LiveUpdate;
use super::shortlist::Shortlist;
use super::states::{Number, Packing, Rows};
use super::watch::Watch;
use crate::control::{Control, Stoppable, Stopped};
use crate::model::{AgentId, Model, MoveId, Timing};
use crate::step::InitialStates;

const ROUNDS_BETWEEN_REPORTS: usize = 256;

/// What the listing has cost so far.
#[derive(Clone, Copy)]
pub struct Effort {
    pub rounds: usize,
    pub states: Number,
    pub bytes: usize,
}

pub struct Listing {
    pub states: Rows,
    /// The first this many states are the initial ones.
    pub initial: Number,
    pub labels: Labels,
    /// Each state's edges are in the order of their picks.
    pub edges: Edges,
}

struct Explorer<'a, 'p> {
    model: &'a Model,
    packing: &'a Packing,
    control: &'a Control,
    pace: &'p mut dyn FnMut(Effort) -> Stoppable<()>,
    evaluator: Evaluator<'a>,
    listing: Listing,
    watch: Watch,
    rounds: usize,
    /// By agent.
    possible_moves: Vec<Shortlist>,
    live: Live<'a>,
    /// The state being built, and below it a copy for each open choice.
    next: Vec<u64>,
    targets: Vec<Edge>,
}

/// `pace` is called now and then, and may wait or stop the listing.
pub fn explore(
    model: &Model,
    packing: &Packing,
    control: &Control,
    pace: &mut dyn FnMut(Effort) -> Stoppable<()>,
) -> Stoppable<(Listing, Watch)> {
    let listing =
        Listing { states: Rows::of_states(packing), initial: 0, labels: Labels::new(model), edges: Edges::new() };
    let mut explorer = Explorer {
        model,
        packing,
        control,
        pace,
        evaluator: Evaluator::new(model, packing),
        listing,
        watch: Watch::new(model),
        rounds: 0,
        possible_moves: model
            .agents
            .iter()
            .map(|agent| Shortlist::new(model, agent.moves.iter().map(|m| m.guard)))
            .collect(),
        live: Live::new(model, packing),
        next: Vec::new(),
        targets: Vec::new(),
    };
    explorer.list_initial()?;
    let (mut state, mut layer_end, mut depth) = (0, explorer.listing.initial, 0);
    while state < explorer.listing.states.count() {
        if state == layer_end {
            (layer_end, depth) = (explorer.listing.states.count(), depth + 1);
            control.report(|progress| progress.depth = progress.depth.max(depth));
        }
        explorer.expand(state)?;
        explorer.listing.edges.close(state);
        state += 1;
    }
    Ok((explorer.listing, explorer.watch))
}

impl Explorer<'_, '_> {
    fn list_initial(&mut self) -> Stoppable<()> {
        let mut search = InitialStates::new(self.model);
        while !search.is_finished() {
            self.spend()?;
            if let Some(state) = search.advance(|| false) {
                self.listing.states.number(&self.packing.pack(&state));
            }
        }
        self.listing.initial = self.listing.states.count();
        Ok(())
    }

    fn expand(&mut self, state: Number) -> Stoppable<()> {
        self.spend()?;
        self.evaluator.enter(self.listing.states.row(state));
        self.evaluator.find_legal_moves(&self.possible_moves);
        self.watch.record(state, &mut self.evaluator);
        if self.model.timing == Timing::Synchronous && self.evaluator.legal.iter().any(Vec::is_empty) {
            return Ok(());
        }
        self.live.find(&mut self.evaluator);
        if self.model.timing == Timing::Synchronous {
            return self.pick_from(AgentId::new(0));
        }
        if self.evaluator.legal.iter().all(Vec::is_empty) {
            return self.play();
        }
        // Acting later leaves more agents without a move, which comes first in the order of picks.
        for agent in self.model.agents.indices().rev() {
            self.for_each_move(agent, Self::play)?;
        }
        Ok(())
    }

    fn pick_from(&mut self, agent: AgentId) -> Stoppable<()> {
        if agent == self.model.agents.len() {
            self.play()
        } else {
            self.for_each_move(agent, |this| this.pick_from(agent + 1))
        }
    }

    fn for_each_move(&mut self, agent: AgentId, then: impl Fn(&mut Self) -> Stoppable<()>) -> Stoppable<()> {
        for position in 0..self.evaluator.legal[agent].len() {
            self.pick(agent, Some(self.evaluator.legal[agent][position]));
            then(self)?;
        }
        self.pick(agent, None);
        Ok(())
    }

    #[inline]
    fn pick(&mut self, agent: AgentId, pick: Option<MoveId>) {
        self.evaluator.round.picks[agent] = pick;
        self.listing.labels.set_pick(agent, pick);
    }

    /// Adds the edges of the current picks.
    fn play(&mut self) -> Stoppable<()> {
        self.next.clear();
        self.next.extend(self.evaluator.state.iter().copied());
        self.targets.clear();
        self.evaluator.forget_round();
        self.fire_from(0, true)?;
        if self.targets.len() > 1 {
            self.targets.sort_unstable();
            self.targets.dedup();
        }
        self.listing.edges.extend(self.targets.iter().copied());
        Ok(())
    }

    /// Fires the live updates from `position` on, in every possible way.
    fn fire_from(&mut self, position: usize, mut is_in_range: bool) -> Stoppable<()> {
        let words = self.packing.words;
        for position in position..self.live.updates.len() {
            let (update, mut last_ready) = (self.live.updates[position].clone(), None);
            for rule in update.rules.clone() {
                if !self.live.rules[rule].is_ready(&mut self.evaluator) {
                    continue;
                }
                // Every ready rule but the last is a branch of its own; the last goes on in place.
                if let Some(earlier) = last_ready.replace(rule).filter(|earlier| self.differ(&update, *earlier, rule)) {
                    self.next.extend_from_within(self.next.len() - words..);
                    let stays_in_range = self.fire(&update, Some(earlier));
                    self.fire_from(position + 1, is_in_range && stays_in_range)?;
                    self.next.truncate(self.next.len() - words);
                }
            }
            is_in_range &= self.fire(&update, last_ready);
        }
        let meets_fault = self.live.faults.iter().any(|when| self.evaluator.in_round(*when) != 0);
        let is_refused = meets_fault || !is_in_range;
        let target =
            if is_refused { REFUSED } else { self.listing.states.number(&self.next[self.next.len() - words..]) };
        self.targets.push(Edge { target, label: self.listing.labels.number(&self.evaluator.round) });
        self.spend()
    }

    fn differ(&self, update: &LiveUpdate, one: usize, other: usize) -> bool {
        let assignments = |rule: usize| &self.model.updates[update.id].rules[self.live.rules[rule].id].assignments;
        update.is_observed || assignments(one) != assignments(other)
    }

    /// Fires one of the live rules, or none. Tells whether every assigned value is in its range.
    #[inline(always)]
    fn fire(&mut self, update: &LiveUpdate, rule: Option<usize>) -> bool {
        let rule = rule.map(|rule| &self.live.rules[rule]);
        if update.is_observed {
            self.evaluator.round.fired[update.id] = rule.map(|rule| rule.id);
            self.evaluator.forget_round();
        }
        let (Some(rule), start) = (rule, self.next.len() - self.packing.words) else { return true };
        self.live.write(rule, &mut self.evaluator, &mut self.next[start..])
    }

    #[inline]
    fn spend(&mut self) -> Stoppable<()> {
        self.rounds += 1;
        if self.rounds.is_multiple_of(ROUNDS_BETWEEN_REPORTS) { self.report() } else { Ok(()) }
    }

    fn report(&mut self) -> Stoppable<()> {
        let Listing { states, labels, edges, .. } = &self.listing;
        // Edges are stored a second time, backwards and without labels, once the listing is complete.
        let bytes = states.bytes() + labels.bytes() + edges.bytes() * 3 / 2 + size_of_val(&self.targets[..]);
        self.control.report(|progress| {
            progress.states = progress.states.max(states.count().into());
            progress.memory = progress.memory.max(bytes);
        });
        if bytes > self.control.memory_limit()
            || (states.count() as usize).max(edges.count() + self.targets.len()) > Number::MAX as usize / 2
        {
            return Err(Stopped::MemoryLimit);
        }
        (self.pace)(Effort { rounds: self.rounds, states: states.count(), bytes })
    }
}
