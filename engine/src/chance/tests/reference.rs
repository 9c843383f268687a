//! Values by their definitions, in fractions. It lists every agent, and shares only the stepper.

use std::collections::BTreeMap;

use index_vec::index_vec;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::model::{AgentId, Formula, Model, State, Temporal, Timing};
use crate::step::{InitialStates, Picks, Round};

type Ratio = BigRational;
type Lottery = Vec<(usize, Ratio)>;
/// By the coalition's joint move, the opponents' joint move, and the opponents' choice of outcomes.
type Moves = Vec<Vec<Vec<Lottery>>>;

/// The first state is the initial one.
pub struct Listed<'m> {
    model: &'m Model,
    pub states: Vec<State>,
    moves: Vec<Moves>,
}

impl<'m> Listed<'m> {
    pub fn new(model: &'m Model, coalition: &[AgentId]) -> Self {
        let mut search = InitialStates::new(model);
        let start = std::iter::repeat_with(|| search.advance(|| false)).flatten().next().unwrap();
        let mut listed = Self { model, states: vec![start], moves: Vec::new() };
        while let Some(state) = listed.states.get(listed.moves.len()).cloned() {
            let mut rows: BTreeMap<Vec<_>, Vec<_>> = BTreeMap::new();
            for picks in all_picks(model, &state) {
                let row = coalition.iter().map(|agent| picks[*agent]).collect();
                rows.entry(row).or_default().push(listed.lotteries(&state, picks));
            }
            listed.moves.push(rows.into_values().collect());
        }
        listed
    }

    fn lotteries(&mut self, state: &State, picks: Picks) -> Vec<Lottery> {
        let model = self.model;
        let round = Round { picks, fired: index_vec![None; model.updates.len()] };
        let mut settled = vec![vec![(round, Ratio::one())]];
        for update in model.updates.indices() {
            let (rules, mut next) = (&model.updates[update].rules, Vec::new());
            for draws in &settled {
                let open = model.ready_rules(update, state, &draws[0].0);
                let is_open = open.len() > 1 && rules[open[0]].chance.is_none();
                for chosen in if is_open { open.into_iter().map(Some).collect() } else { vec![None] } {
                    let mut extended = Vec::new();
                    for (round, weight) in draws {
                        let ready = chosen.map_or_else(|| model.ready_rules(update, state, round), |rule| vec![rule]);
                        extended.extend(ready.is_empty().then(|| (round.clone(), weight.clone())));
                        for rule in ready {
                            let value = |expr| model.value_in_round(expr, state, round).into();
                            let share =
                                rules[rule].chance.map(|it| Ratio::new(value(it.numerator), value(it.denominator)));
                            let mut round = round.clone();
                            round.fired[update] = Some(rule);
                            extended.push((round, weight * share.unwrap_or_else(Ratio::one)));
                        }
                    }
                    next.push(extended);
                }
            }
            settled = next;
        }
        let mut land = |(round, weight): (Round, Ratio)| {
            let next = model.successor(state, &round).unwrap();
            let known = self.states.iter().position(|state| *state == next);
            self.states.extend(known.is_none().then_some(next));
            (known.unwrap_or(self.states.len() - 1), weight)
        };
        settled.into_iter().map(|draws| draws.into_iter().map(&mut land).collect()).collect()
    }

    /// The most that the coalition can guarantee for a formula that some rounds settle, by going
    /// through every history.
    pub fn bounded(&self, path: &Formula, history: &mut Vec<usize>, rounds: usize) -> Ratio {
        if history.len() > rounds {
            return Ratio::from_integer(u8::from(self.holds(path, history)).into());
        }
        let (moves, mut after) = (&self.moves[history[history.len() - 1]], BTreeMap::new());
        for (next, _) in moves.iter().flatten().flatten().flatten() {
            history.push(*next);
            after.entry(*next).or_insert_with(|| self.bounded(path, history, rounds));
            history.pop();
        }
        round_value(moves, |state| after[&state].clone())
    }

    /// The most that the coalition can guarantee for reaching a goal within some rounds.
    pub fn within(&self, goal: &Formula, rounds: usize) -> Ratio {
        let step = |values: Vec<Ratio>| {
            let value = |(state, moves)| match self.holds(goal, &[state]) {
                true => Ratio::one(),
                false => round_value(moves, |next| values[next].clone()),
            };
            self.moves.iter().enumerate().map(value).collect()
        };
        let start =
            (0..self.states.len()).map(|state| Ratio::from_integer(u8::from(self.holds(goal, &[state])).into()));
        (0..rounds).fold(start.collect(), |values, _| step(values)).swap_remove(0)
    }

    /// The probability of reaching a goal under every pair of pure strategies without memory, with
    /// a row for each of the coalition's. Where the sides take turns, such strategies are optimal.
    pub fn unbounded(&self, goal: &Formula) -> Vec<Vec<Ratio>> {
        let of_rows = |rows: Vec<&Vec<Vec<Lottery>>>| {
            let replies = rows.iter().map(|row| {
                let mut replies = Vec::from_iter(row.iter().flatten());
                replies.sort();
                replies.dedup();
                replies
            });
            product(replies).iter().map(|chain| self.reaching(chain, goal)).collect()
        };
        product(self.moves.iter().map(|rows| rows.iter().collect())).into_iter().map(of_rows).collect()
    }

    fn reaching(&self, chain: &[&Lottery], goal: &Formula) -> Ratio {
        let count = chain.len();
        let mut is_live = Vec::from_iter((0..count).map(|state| self.holds(goal, &[state])));
        for state in (0..count).cycle().take(count * count) {
            is_live[state] |= chain[state].iter().any(|(next, _)| is_live[*next]);
        }
        let equation = |state: usize| {
            let mut row = vec![Ratio::zero(); count + 1];
            row[state] = Ratio::one();
            if self.holds(goal, &[state]) {
                row[count] = Ratio::one();
            } else if is_live[state] {
                chain[state].iter().for_each(|(next, weight)| row[*next] -= weight);
            }
            row
        };
        solve((0..count).map(equation).collect()).unwrap().swap_remove(0)
    }

    fn holds(&self, formula: &Formula, path: &[usize]) -> bool {
        let at = |formula, step: u32| self.holds(formula, &path[step as usize..]);
        match formula {
            Formula::Atom(condition, _) => self.model.holds(*condition, &self.states[path[0]]),
            Formula::Not(operand) => !at(operand, 0),
            Formula::And(parts) => parts.iter().all(|part| at(part, 0)),
            Formula::Or(parts) => parts.iter().any(|part| at(part, 0)),
            Formula::Implies(left, right) => !at(left, 0) || at(right, 0),
            Formula::Iff(left, right) => at(left, 0) == at(right, 0),
            Formula::Linear(temporal) => {
                let mut steps = 0..=temporal.deadline().unwrap_or(0);
                match &**temporal {
                    Temporal::Next(operand) => at(operand, 1),
                    Temporal::Eventually(goal, _) => steps.any(|step| at(goal, step)),
                    Temporal::Always(hold, _) => steps.all(|step| at(hold, step)),
                    Temporal::Until(hold, goal, _) => {
                        steps.any(|step| at(goal, step) && (0..step).all(|it| at(hold, it)))
                    }
                }
            }
            other => panic!("no reference for {other:?}"),
        }
    }
}

fn all_picks(model: &Model, state: &State) -> Vec<Picks> {
    let legal = |agent| model.legal_moves(agent, state).into_iter().map(Some);
    if model.timing == Timing::Synchronous {
        return product(model.agents.indices().map(|agent| legal(agent).collect()))
            .into_iter()
            .map(Into::into)
            .collect();
    }
    let alone = |agent, pick| model.agents.indices().map(|other| if other == agent { pick } else { None }).collect();
    let all = Vec::from_iter(model.agents.indices().flat_map(|agent| legal(agent).map(move |pick| alone(agent, pick))));
    if all.is_empty() { vec![index_vec![None; model.agents.len()]] } else { all }
}

fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |starts, list| {
        starts
            .iter()
            .flat_map(|start| list.iter().map(|item| [&start[..], std::slice::from_ref(item)].concat()))
            .collect()
    })
}

fn round_value(moves: &Moves, value: impl Fn(usize) -> Ratio) -> Ratio {
    let expected = |lottery: &Lottery| lottery.iter().map(|(next, weight)| weight * value(*next)).sum::<Ratio>();
    let entry = |lotteries: &Vec<Lottery>| lotteries.iter().map(expected).min().unwrap();
    matrix_value(moves.iter().map(|row| row.iter().map(entry).collect()).collect())
}

/// Some optimal mix makes as many columns equally good as it uses rows, so all such mixes are tried.
fn matrix_value(mut rows: Vec<Vec<Ratio>>) -> Ratio {
    rows.sort();
    rows.dedup();
    let mut columns = Vec::from_iter((0..rows[0].len()).map(|at| Vec::from_iter(rows.iter().map(|row| &row[at]))));
    columns.sort();
    columns.dedup();
    let mut best = rows.iter().map(|row| row.iter().min().unwrap()).max().unwrap().clone();
    for size in 2..=rows.len().min(columns.len()) {
        for pair in product([subsets(rows.len(), size), subsets(columns.len(), size)].into_iter()) {
            let (used, tight) = (&pair[0], &pair[1]);
            let like_first = |column: &usize| {
                let differences = used.iter().map(|row| columns[*column][*row] - columns[tight[0]][*row]);
                differences.chain([Ratio::zero()]).collect()
            };
            let equations = tight[1..].iter().map(like_first).chain([vec![Ratio::one(); size + 1]]).collect();
            if let Some(mix) = solve(equations).filter(|mix| !mix.iter().any(Signed::is_negative)) {
                let against =
                    |column: &Vec<&Ratio>| used.iter().zip(&mix).map(|(row, weight)| column[*row] * weight).sum();
                best = best.max(columns.iter().map(against).min().unwrap());
            }
        }
    }
    best
}

fn subsets(count: usize, size: usize) -> Vec<Vec<usize>> {
    let mut all = product((0..size).map(|_| (0..count).collect()));
    all.retain(|subset| subset.is_sorted_by(|a, b| a < b));
    all
}

/// Gauss-Jordan elimination. The last column is the right side.
fn solve(mut rows: Vec<Vec<Ratio>>) -> Option<Vec<Ratio>> {
    for at in 0..rows.len() {
        let pivot = (at..rows.len()).find(|row| !rows[*row][at].is_zero())?;
        rows.swap(at, pivot);
        let lead = Vec::from_iter(rows[at].iter().map(|cell| cell / &rows[at][at]));
        for row in rows.iter_mut().filter(|row| !row[at].is_zero()) {
            let factor = row[at].clone();
            row.iter_mut().zip(&lead).for_each(|(cell, lead)| *cell -= &factor * lead);
        }
        rows[at] = lead;
    }
    rows.into_iter().map(|mut row| row.pop()).collect()
}
