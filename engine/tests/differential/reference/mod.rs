//! The definitions, followed state by state. It shares only the stepper with the engine.

mod graph;
mod linear;
mod open;
pub mod queues;

use cellwright_engine::model::{AgentId, Fairness, Formula, Knowledge, Quantifier, Temporal};
pub use graph::{Graph, Table};

/// A truth value for each state of a graph.
pub type Truth = Vec<bool>;

pub struct Reference<'g> {
    pub graph: &'g Graph<'g>,
    /// The states that formulas range over.
    pub world: Truth,
    recurring: Vec<Truth>,
    is_fair: bool,
    is_open: bool,
}

impl<'g> Reference<'g> {
    pub fn new(graph: &'g Graph<'g>, is_open: bool) -> Self {
        let unfair =
            Self { graph, world: vec![true; graph.states.len()], recurring: Vec::new(), is_fair: false, is_open };
        if graph.model.fairness.is_empty() {
            return unfair;
        }
        let recurring = graph.model.recurring_formulas().map(|formula| unfair.truth(formula)).collect();
        let mut fair = Self { recurring, is_fair: true, ..unfair };
        fair.world = fair.always(&fair.world, None);
        fair
    }

    pub fn holds(&self, formula: &Formula) -> bool {
        let truth = self.certain(formula);
        (0..self.graph.initial).all(|state| truth[state] || !self.world[state])
    }

    pub fn runs_forever(&self) -> bool {
        self.always(&self.world, None).iter().all(|forever| *forever)
    }

    /// With fairness, the engine decides only formulas that pruning cannot make false.
    fn certain(&self, formula: &Formula) -> Truth {
        let is_linear = matches!(formula, Formula::Paths(..));
        if self.is_open && !self.is_fair && !is_linear {
            open::under_every_pruning(self, formula)
        } else {
            self.truth(formula)
        }
    }

    pub fn truth(&self, formula: &Formula) -> Truth {
        let graph = self.graph;
        let operands = || formula.operands().into_iter().map(|operand| self.truth(operand)).collect::<Vec<_>>();
        let combined = |rule: &dyn Fn(Vec<bool>) -> bool| {
            let operands = operands();
            self.each(|state| rule(operands.iter().map(|truth| truth[state]).collect()))
        };
        match formula {
            Formula::Atom(condition, _) => self.each(|state| graph.model.holds(*condition, &graph.states[state])),
            Formula::Allowed(agent, action) => self.each(|state| graph.allows(state, *agent, *action)),
            Formula::Not(_) => combined(&|values| !values[0]),
            Formula::And(_) => combined(&|values| !values.contains(&false)),
            Formula::Or(_) => combined(&|values| values.contains(&true)),
            Formula::Implies(..) => combined(&|values| !values[0] || values[1]),
            Formula::Iff(..) => combined(&|values| values[0] == values[1]),
            Formula::Branching(quantifier, temporal) => self.branching(*quantifier, temporal, &operands()),
            Formula::Knows(kind, agents, known) => self.knows(*kind, agents, &self.certain(known)),
            Formula::Strategy(agents, temporal) => self.strategy(agents, temporal, &operands()),
            Formula::Paths(Quantifier::Exists, path) => linear::some_path(self, path, true),
            Formula::Paths(Quantifier::All, path) => self.not(&linear::some_path(self, path, false)),
            _ => unreachable!("no random formula has {formula:?}"),
        }
    }

    fn branching(&self, quantifier: Quantifier, temporal: &Temporal, operands: &[Truth]) -> Truth {
        let (first, last, deadline) = (&operands[0], &operands[operands.len() - 1], temporal.deadline());
        match (quantifier, temporal) {
            (Quantifier::Exists, Temporal::Next(_)) => self.next(first),
            (Quantifier::Exists, Temporal::Eventually(..)) => self.until(&self.world, first, deadline),
            (Quantifier::Exists, Temporal::Always(..)) => self.always(first, deadline),
            (Quantifier::Exists, Temporal::Until(..)) => self.until(first, last, deadline),
            (Quantifier::All, Temporal::Next(_)) => self.not(&self.next(&self.not(first))),
            (Quantifier::All, Temporal::Eventually(..)) => self.not(&self.always(&self.not(first), deadline)),
            (Quantifier::All, Temporal::Always(..)) => self.not(&self.until(&self.world, &self.not(first), deadline)),
            (Quantifier::All, Temporal::Until(..)) => {
                let broken = self.until(&self.not(last), &self.each(|state| !first[state] && !last[state]), deadline);
                let endless = self.always(&self.not(last), deadline);
                self.each(|state| !broken[state] && !endless[state])
            }
        }
    }

    fn next(&self, target: &Truth) -> Truth {
        self.each(|state| self.graph.steps[state].iter().any(|step| target[step.to]))
    }

    fn until(&self, hold: &Truth, goal: &Truth, deadline: Option<u32>) -> Truth {
        self.reach(hold, goal, deadline, &|target| self.next(target))
    }

    fn always(&self, hold: &Truth, deadline: Option<u32>) -> Truth {
        match deadline {
            Some(_) => self.keep(hold, deadline, &|target| self.next(target)),
            None => self.fair_paths(1, &|from, to| hold[from] && hold[to], &[]),
        }
    }

    fn reach(&self, hold: &Truth, goal: &Truth, deadline: Option<u32>, before: &dyn Fn(&Truth) -> Truth) -> Truth {
        iterate(goal.clone(), deadline, |reached| {
            let before = before(reached);
            self.each(|state| goal[state] || hold[state] && before[state])
        })
    }

    fn keep(&self, hold: &Truth, deadline: Option<u32>, before: &dyn Fn(&Truth) -> Truth) -> Truth {
        iterate(hold.clone(), deadline, |kept| self.and(hold, &before(kept)))
    }

    fn knows(&self, kind: Knowledge, agents: &[AgentId], known: &Truth) -> Truth {
        let is_linked = |one: usize, other: usize| {
            let mut alike = agents.iter().map(|agent| self.graph.view(one, *agent) == self.graph.view(other, *agent));
            if kind == Knowledge::Distributed { alike.all(|alike| alike) } else { alike.any(|alike| alike) }
        };
        iterate(known.clone(), (kind != Knowledge::Common).then_some(1), |known| {
            self.each(|one| (0..known.len()).all(|other| known[other] || !self.world[other] || !is_linked(one, other)))
        })
    }

    fn strategy(&self, agents: &[AgentId], temporal: &Temporal, operands: &[Truth]) -> Truth {
        let (first, last, deadline) = (&operands[0], &operands[operands.len() - 1], temporal.deadline());
        let force = |target: &Truth| {
            self.each(|state| {
                let steps = &self.graph.steps[state];
                steps.iter().any(|chosen| {
                    let mut answers = steps.iter().filter(|step| {
                        agents.iter().all(|agent| step.round.picks[*agent] == chosen.round.picks[*agent])
                    });
                    answers.all(|step| target[step.to] || !self.world[step.to])
                })
            })
        };
        let suffer = |target: &Truth| self.and(&self.next(target), &self.not(&force(&self.not(target))));
        let suffer_until = |hold: &Truth, goal: &Truth| self.reach(hold, goal, None, &suffer);
        let suffer_always = |hold: &Truth| {
            iterate(hold.clone(), None, |kept| {
                self.recurring
                    .iter()
                    .fold(hold.clone(), |all, fair| self.and(&all, &suffer(&suffer_until(hold, &self.and(kept, fair)))))
            })
        };
        match (temporal, self.is_fair) {
            (Temporal::Next(_), false) => force(first),
            (Temporal::Eventually(..), false) => self.reach(&self.world, first, deadline, &force),
            (Temporal::Always(..), false) => self.keep(first, deadline, &force),
            (Temporal::Until(..), false) => self.reach(first, last, deadline, &force),
            (Temporal::Next(_), true) => self.not(&suffer(&self.and(&suffer_always(&self.world), &self.not(first)))),
            (Temporal::Eventually(..), true) => self.not(&suffer_always(&self.not(first))),
            (Temporal::Always(..), true) => self.not(&suffer_until(&self.world, &self.not(first))),
            (Temporal::Until(..), true) => {
                let neither = self.and(&suffer_always(&self.world), &self.each(|state| !first[state] && !last[state]));
                self.and(
                    &self.not(&suffer_until(&self.not(last), &neither)),
                    &self.not(&suffer_always(&self.not(last))),
                )
            }
        }
    }

    /// Where a fair path starts in a graph with `copies` nodes for each state, numbered state by
    /// state. The path takes steps that `links` allows, and visits each of `visits` again and again.
    fn fair_paths(&self, copies: usize, links: &dyn Fn(usize, usize) -> bool, visits: &[Truth]) -> Truth {
        let nodes = self.graph.states.len() * copies;
        let arcs = (0..nodes).flat_map(|from| {
            let steps = self.graph.steps[from / copies].iter().enumerate();
            steps.flat_map(move |(step, details)| (0..copies).map(move |copy| (from, step, details.to * copies + copy)))
        });
        let arcs: Vec<Arc> = arcs.filter(|(from, _, to)| links(*from, *to)).collect();
        let mut on_fair_cycle = vec![false; nodes];
        let mut pending = components(&arcs);
        while let Some(component) = pending.pop() {
            let lacking = self.unmet(copies, &component);
            if let Some(Fairness::Strong(agent, moves)) = lacking {
                let rest = component.into_iter().filter(|arc| !self.graph.is_legal(arc.0 / copies, *agent, moves));
                pending.extend(components(&rest.collect::<Vec<_>>()));
            } else if lacking.is_none() && visits.iter().all(|visit| component.iter().any(|arc| visit[arc.0])) {
                component.iter().for_each(|arc| on_fair_cycle[arc.0] = true);
            }
        }
        iterate(on_fair_cycle, None, |known| {
            let mut known = known.clone();
            arcs.iter().for_each(|(from, _, to)| known[*from] |= known[*to]);
            known
        })
    }

    /// A fairness condition that a path which takes all these arcs again and again does not meet.
    pub fn unmet(&self, copies: usize, arcs: &[Arc]) -> Option<&'g Fairness> {
        let (graph, mut recurring) = (self.graph, self.recurring.iter());
        let states = || arcs.iter().map(|arc| arc.0 / copies);
        let is_taken = |agent: &AgentId, moves: &[_]| {
            arcs.iter().any(|(from, step, _)| {
                graph.steps[from / copies][*step].round.picks[*agent].is_some_and(|pick| moves.contains(&pick))
            })
        };
        graph.model.fairness.iter().filter(|_| self.is_fair).find(|fairness| match fairness {
            Fairness::Recurring(_) => recurring.next().is_some_and(|truth| !states().any(|state| truth[state])),
            Fairness::Weak(agent, moves) => {
                !is_taken(agent, moves) && states().all(|state| graph.is_legal(state, *agent, moves))
            }
            Fairness::Strong(agent, moves) => {
                !is_taken(agent, moves) && states().any(|state| graph.is_legal(state, *agent, moves))
            }
        })
    }

    fn each(&self, test: impl Fn(usize) -> bool) -> Truth {
        (0..self.world.len()).map(|state| self.world[state] && test(state)).collect()
    }

    fn not(&self, truth: &Truth) -> Truth {
        self.each(|state| !truth[state])
    }

    fn and(&self, left: &Truth, right: &Truth) -> Truth {
        self.each(|state| left[state] && right[state])
    }
}

/// From a node, by the n-th step of its state, to a node.
pub type Arc = (usize, usize, usize);

/// The arcs inside each strongly connected component that has any.
fn components(arcs: &[Arc]) -> Vec<Vec<Arc>> {
    let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(arcs.iter().map(|arc| (arc.0 as u32, arc.2 as u32)));
    let components = petgraph::algo::kosaraju_scc(&graph);
    let mut component_of = vec![0; graph.node_count()];
    for (number, members) in components.iter().enumerate() {
        members.iter().for_each(|node| component_of[node.index()] = number);
    }
    let mut inside = vec![Vec::new(); components.len()];
    arcs.iter()
        .filter(|arc| component_of[arc.0] == component_of[arc.2])
        .for_each(|arc| inside[component_of[arc.0]].push(*arc));
    inside.retain(|arcs| !arcs.is_empty());
    inside
}

fn iterate(mut truth: Truth, rounds: Option<u32>, step: impl Fn(&Truth) -> Truth) -> Truth {
    for _ in 0..rounds.unwrap_or(u32::MAX) {
        let next = step(&truth);
        if next == truth {
            break;
        }
        truth = next;
    }
    truth
}
