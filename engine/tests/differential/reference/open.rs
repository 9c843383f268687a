//! Open environments by eliminating impossible guesses, as in Emerson and Halpern's decision
//! procedure for CTL (1985). The engine solves a game instead, so the two share no algorithm.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::model::{ENVIRONMENT, Formula, Update};

use super::linear::{Term, Terms};
use super::{Reference, Truth, iterate};

struct Guesses<'r> {
    reference: &'r Reference<'r>,
    copies: usize,
    /// For each node, the guesses that it would bear out as a successor.
    bears_out: Vec<usize>,
}

pub fn under_every_pruning(reference: &Reference, formula: &Formula) -> Truth {
    let mut terms = Terms::new(reference);
    let whole = terms.of(formula);
    let (states, copies) = (reference.world.len(), 1 << terms.guessed.len());
    let bears_out = |node: usize| {
        terms
            .guessed
            .iter()
            .enumerate()
            .map(|(bit, term)| usize::from(term.value(node / copies, node % copies)) << bit)
            .sum()
    };
    let guesses = Guesses { reference, copies, bears_out: (0..states * copies).map(bears_out).collect() };
    let possible = iterate(vec![true; states * copies], None, |possible| {
        let mut left: Truth =
            (0..possible.len()).map(|node| possible[node] && guesses.can_step(node, possible, None)).collect();
        for term in &terms.guessed {
            let Some(pending) = term.pending().map(|pending| pending.table(states, copies)) else { continue };
            let (truth, is_until) = (term.table(states, copies), matches!(term, Term::Until { .. }));
            left = iterate((0..left.len()).map(|node| left[node] && !pending[node]).collect(), None, |settled| {
                let delivering: Truth = (0..left.len()).map(|node| settled[node] && truth[node]).collect();
                let settles = |node| {
                    if is_until {
                        guesses.can_step(node, &left, Some(&delivering))
                    } else {
                        guesses.can_step(node, settled, None)
                    }
                };
                (0..left.len()).map(|node| settled[node] || left[node] && settles(node)).collect()
            });
        }
        left
    });
    reference.each(|state| (0..copies).all(|guess| !possible[state * copies + guess] || whole.value(state, guess)))
}

impl Guesses<'_> {
    /// Whether some pruning, with one of `among` for each successor that it leaves, bears out
    /// exactly the node's guesses, and has a successor in `wanted`.
    fn can_step(&self, node: usize, among: &Truth, wanted: Option<&Truth>) -> bool {
        let (graph, guesses, extra) = (self.reference.graph, node % self.copies, self.copies);
        let contributions = |to: usize| -> BTreeSet<usize> {
            let nodes = (to * self.copies..(to + 1) * self.copies)
                .filter(|next| among[*next] && self.bears_out[*next] & !guesses == 0);
            nodes
                .map(|next| self.bears_out[next] | if wanted.is_some_and(|wanted| wanted[next]) { extra } else { 0 })
                .collect()
        };
        let mut moves: BTreeMap<_, BTreeMap<_, BTreeSet<usize>>> = BTreeMap::new();
        for step in &graph.steps[node / self.copies] {
            let is_own = |update: &Update| {
                update.owner == ENVIRONMENT
                    && graph.model.exprs.reads(update.rules.iter().map(|rule| rule.when)).fired.is_empty()
            };
            let chosen: Vec<_> = graph
                .model
                .updates
                .iter()
                .zip(&step.round.fired)
                .filter(|(update, _)| is_own(update))
                .map(|(_, rule)| *rule)
                .collect();
            let (own, of_agents) = step.round.picks.raw.split_at(1);
            moves.entry(of_agents).or_default().entry((own, chosen)).or_default().insert(step.to);
        }
        let mut kept = BTreeSet::new();
        for answers in moves.values() {
            let usable: Vec<_> =
                answers.values().filter(|targets| targets.iter().all(|to| !contributions(*to).is_empty())).collect();
            if usable.is_empty() {
                return false;
            }
            kept.extend(usable.into_iter().flatten().copied());
        }
        let borne_out = kept.into_iter().fold(BTreeSet::from([0]), |sums, to| {
            contributions(to).into_iter().flat_map(|more| sums.iter().map(move |sum| sum | more)).collect()
        });
        borne_out.contains(&(guesses | wanted.map_or(0, |_| extra)))
    }
}
