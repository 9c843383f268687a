//! Lists the reachable states and the rounds between them, breadth first.

use std::ops::Range;

use super::edges::{Edge, Edges, REFUSED};
use super::evaluate::Evaluator;
use super::labels::Labels;
use super::shortlist::Shortlist;
use super::states::{Number, Packing, Rows};
use super::watch::Watch;
use crate::control::{Control, Stoppable, Stopped};
use crate::model::{AgentId, ExprId, Model, RuleId, Timing, UpdateId};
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
    pub watch: Watch,
}

struct Explorer<'a, 'p> {
    model: &'a Model,
    packing: &'a Packing,
    control: &'a Control,
    pace: &'p mut dyn FnMut(Effort) -> Stoppable<()>,
    evaluator: Evaluator<'a>,
    listing: Listing,
    rounds: usize,
    is_observed: Vec<bool>,
    /// By agent.
    possible_moves: Vec<Shortlist>,
    possible_rules: Vec<(UpdateId, Shortlist)>,
    possible_faults: Shortlist,
    /// The updates that may fire from the current state, each with its part of `live_rules`.
    live_updates: Vec<(UpdateId, Range<usize>)>,
    live_rules: Vec<RuleId>,
    live_faults: Vec<ExprId>,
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
) -> Stoppable<Listing> {
    let mut is_observed = vec![false; model.updates.len()];
    model.observed_updates().into_iter().for_each(|update| is_observed[update.index()] = true);
    let listing = Listing {
        states: Rows::new(packing.words),
        initial: 0,
        labels: Labels::new(model),
        edges: Edges::default(),
        watch: Watch::new(model),
    };
    let mut explorer = Explorer {
        model,
        packing,
        control,
        pace,
        evaluator: Evaluator::new(model, packing),
        listing,
        rounds: 0,
        is_observed,
        possible_moves: model
            .agents
            .iter()
            .map(|agent| Shortlist::new(model, agent.moves.iter().map(|m| m.guard)))
            .collect(),
        possible_rules: model
            .stored_updates()
            .map(|(id, update)| (id, Shortlist::new(model, update.rules.iter().map(|rule| rule.when))))
            .collect(),
        possible_faults: Shortlist::new(model, model.faults.iter().map(|fault| fault.when)),
        live_updates: Vec::new(),
        live_rules: Vec::new(),
        live_faults: Vec::new(),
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
        explorer.listing.edges.close_state();
        state += 1;
    }
    Ok(explorer.listing)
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
        self.listing.watch.record(state, &mut self.evaluator);
        if self.model.timing == Timing::Synchronous && self.evaluator.legal.iter().any(Vec::is_empty) {
            return Ok(());
        }
        self.find_what_is_live();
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

    fn find_what_is_live(&mut self) {
        self.live_updates.clear();
        self.live_rules.clear();
        for &(id, ref rules) in &self.possible_rules {
            let (update, start) = (&self.model.updates[id], self.live_rules.len());
            let possible = rules.possible(self.packing, &self.evaluator.state);
            self.live_rules.extend(
                possible
                    .iter()
                    .copied()
                    .map(RuleId::new)
                    .filter(|rule| self.evaluator.in_state(update.rules[*rule].when) != 0),
            );
            self.evaluator.round.fired[id] = None;
            if start < self.live_rules.len() {
                self.live_updates.push((id, start..self.live_rules.len()));
            }
        }
        self.live_faults.clear();
        let possible = self.possible_faults.possible(self.packing, &self.evaluator.state);
        let faults = possible.iter().map(|fault| self.model.faults[*fault].when);
        self.live_faults.extend(faults.filter(|when| self.evaluator.in_state(*when) != 0));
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
            self.evaluator.round.picks[agent] = Some(self.evaluator.legal[agent][position]);
            then(self)?;
        }
        self.evaluator.round.picks[agent] = None;
        Ok(())
    }

    /// Adds the edges of the current picks.
    fn play(&mut self) -> Stoppable<()> {
        self.next.clone_from(&self.evaluator.state);
        self.targets.clear();
        self.evaluator.forget_round();
        self.fire_from(0, true)?;
        self.targets.sort_unstable();
        self.targets.dedup();
        self.listing.edges.extend(self.targets.iter().copied());
        Ok(())
    }

    /// Fires the live updates from `position` on, in every possible way.
    fn fire_from(&mut self, position: usize, mut is_in_range: bool) -> Stoppable<()> {
        let words = self.packing.words;
        for position in position..self.live_updates.len() {
            let (update, live) = self.live_updates[position].clone();
            let mut last_ready = None;
            for at in live {
                let rule = self.live_rules[at];
                if self.evaluator.in_round(self.model.updates[update].rules[rule].when) == 0 {
                    continue;
                }
                // Every ready rule but the last is a branch of its own; the last goes on in place.
                if let Some(earlier) = last_ready.replace(rule).filter(|earlier| self.differ(update, *earlier, rule)) {
                    self.next.extend_from_within(self.next.len() - words..);
                    let stays_in_range = self.fire(update, Some(earlier));
                    self.fire_from(position + 1, is_in_range && stays_in_range)?;
                    self.next.truncate(self.next.len() - words);
                }
            }
            is_in_range &= self.fire(update, last_ready);
        }
        let meets_fault = self.live_faults.iter().any(|when| self.evaluator.in_round(*when) != 0);
        let is_refused = meets_fault || !is_in_range;
        let other =
            if is_refused { REFUSED } else { self.listing.states.number(&self.next[self.next.len() - words..]) };
        self.targets.push(Edge { other, label: self.listing.labels.number(&self.evaluator.round) });
        self.spend()
    }

    fn differ(&self, update: UpdateId, one: RuleId, other: RuleId) -> bool {
        let rules = &self.model.updates[update].rules;
        self.is_observed[update.index()] || rules[one].assignments != rules[other].assignments
    }

    /// Whether every assigned value is in its range.
    fn fire(&mut self, update: UpdateId, rule: Option<RuleId>) -> bool {
        self.evaluator.round.fired[update] = rule;
        if self.is_observed[update.index()] {
            self.evaluator.forget_round();
        }
        let start = self.next.len() - self.packing.words;
        for &(variable, value) in rule.iter().flat_map(|rule| &self.model.updates[update].rules[*rule].assignments) {
            let value = self.evaluator.in_round(value);
            if !self.model.variables[variable].domain.bounds().contains(value) {
                return false;
            }
            self.packing.set(&mut self.next[start..], variable, value);
        }
        true
    }

    fn spend(&mut self) -> Stoppable<()> {
        self.rounds += 1;
        if !self.rounds.is_multiple_of(ROUNDS_BETWEEN_REPORTS) {
            return Ok(());
        }
        let Listing { states, labels, edges, .. } = &self.listing;
        // Edges are stored a second time, backwards, once the listing is complete.
        let bytes = states.bytes() + labels.bytes() + 2 * edges.bytes() + size_of_val(&self.targets[..]);
        self.control.report(|progress| {
            progress.states = progress.states.max(states.count().into());
            progress.memory = progress.memory.max(bytes);
        });
        if bytes > self.control.memory_limit() || states.count().max(labels.count()) > Number::MAX / 2 {
            return Err(Stopped::MemoryLimit);
        }
        (self.pace)(Effort { rounds: self.rounds, states: states.count(), bytes })
    }
}
