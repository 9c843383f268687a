//! Shortest paths. Wherever there is a choice, the least state is taken.

use crate::control::{Stoppable, Stopped};
use crate::space::{Graph, Space, StateSet, Via};
use crate::step::{Ending, Trace};

pub(super) const LONGEST_RUN: usize = 100_000;

/// Each state is a set of one. `steps[n]` is the kind of step from `states[n]`.
#[derive(Clone)]
pub(crate) struct Path<Set> {
    pub states: Vec<Set>,
    pub steps: Vec<Via>,
    /// The position of the state that the last one repeats.
    pub loop_start: Option<usize>,
}

/// The states at each distance from a start, as far as the search has come.
pub(crate) struct Layers<'g, G: Graph> {
    graph: &'g G,
    pub layers: Vec<G::Set>,
    seen: G::Set,
}

/// From a state of `from`, through states of `hold`, to a state of `goal`. One must exist.
pub(crate) fn shortest_path<G: Graph>(
    graph: &G,
    from: &G::Set,
    hold: &G::Set,
    goal: &G::Set,
) -> Stoppable<Path<G::Set>> {
    let path = Layers::new(graph, from).nearest(&hold.union(goal)?, goal)?;
    Ok(path.expect("a path is sought only where one exists"))
}

impl<'g, G: Graph> Layers<'g, G> {
    pub fn new(graph: &'g G, start: &G::Set) -> Self {
        Self { graph, layers: vec![start.clone()], seen: start.clone() }
    }

    pub fn frontier(&self) -> &G::Set {
        &self.layers[self.layers.len() - 1]
    }

    /// Adds a layer, unless no state among `within` is new.
    pub fn advance(&mut self, within: &G::Set) -> Stoppable<bool> {
        self.graph.control().proceed()?;
        let fresh = self.graph.post(self.frontier(), &Via::Any, within)?.minus(&self.seen)?;
        let has_grown = !fresh.is_empty();
        if has_grown && self.layers.len() > LONGEST_RUN {
            return Err(Stopped::RunLimit);
        }
        if has_grown {
            self.seen = self.seen.union(&fresh)?;
            self.layers.push(fresh);
        }
        Ok(has_grown)
    }

    /// A shortest path to `goal`, which must have no state before the frontier.
    pub fn nearest(&mut self, within: &G::Set, goal: &G::Set) -> Stoppable<Option<Path<G::Set>>> {
        while !self.frontier().meets(goal)? {
            if !self.advance(within)? {
                return Ok(None);
            }
        }
        self.path_to(self.layers.len() - 1, goal).map(Some)
    }

    /// A path to the least state of `goal` at a distance.
    pub fn path_to(&self, distance: usize, goal: &G::Set) -> Stoppable<Path<G::Set>> {
        let mut states = vec![self.graph.least(&self.layers[distance].intersect(goal)?)?];
        for layer in self.layers[..distance].iter().rev() {
            self.graph.control().proceed()?;
            states.push(self.graph.least(&self.graph.pre(&states[states.len() - 1], &Via::Any, layer)?)?);
        }
        states.reverse();
        Ok(Path { states, steps: vec![Via::Any; distance], loop_start: None })
    }
}

impl<Set: StateSet> Path<Set> {
    pub fn at(state: Set) -> Self {
        Self { states: vec![state], steps: Vec::new(), loop_start: None }
    }

    pub fn end(&self) -> &Set {
        &self.states[self.steps.len()]
    }

    /// Takes one step into `target`. One must exist.
    pub fn step(&mut self, graph: &impl Graph<Set = Set>, via: Via, target: &Set) -> Stoppable<()> {
        self.states.push(graph.least(&graph.post(self.end(), &via, target)?)?);
        self.steps.push(via);
        Ok(())
    }

    /// Goes on with a path whose first state takes the place of this one's last.
    pub fn append(&mut self, rest: Self) {
        self.loop_start = rest.loop_start.map(|start| self.steps.len() + start);
        self.states.pop();
        self.states.extend(rest.states);
        self.steps.extend(rest.steps);
    }

    /// The same infinite path, with the loop entered as early as it can be.
    pub fn folded(mut self) -> Self {
        while let Some(start) = self.loop_start.and_then(|start| start.checked_sub(1)) {
            let last = self.steps.len() - 1;
            if self.states[start] != self.states[last] {
                break;
            }
            self.steps.swap_remove(start);
            self.states.pop();
            self.loop_start = Some(start);
        }
        self
    }

    pub fn up_to(&self, position: usize) -> Self {
        Self { states: self.states[..=position].to_vec(), steps: self.steps[..position].to_vec(), loop_start: None }
    }

    /// The path as a trace, or `None` if the stepper disagrees with the state space.
    pub fn replayed(&self, space: &impl Space<Set = Set>) -> Stoppable<Option<Trace>> {
        let model = space.model();
        let mut trace = Trace::starting_at(space.state(&self.states[0]));
        for (pair, via) in self.states.windows(2).zip(&self.steps) {
            space.control().proceed()?;
            let (picks, next) = (space.picks(&pair[0], via, &pair[1])?, space.state(&pair[1]));
            let Some(round) = model.complete_round(trace.last_state(), picks, Some(&next)) else { return Ok(None) };
            trace.push(round, next);
        }
        trace.ending = self.loop_start.map_or(Ending::Open, Ending::Loop);
        Ok(trace.replay(model).is_ok().then_some(trace))
    }
}
