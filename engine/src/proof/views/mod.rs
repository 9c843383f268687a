//! The candidates for lemmas: what a few agents and the shared variables never look like together.
//!
//! A *view* is a state projected onto a few agents. A *cube* is a conjunction of simple tests on a
//! view, and a lemma says that no view has it.

mod wording;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Halt;
use super::agents::{Agents, combinations};
use super::circuit::Fuel;
use super::sizes::Listing;
use super::terms::{Range, Sort, Symbol};
use super::theory::{Theory, Type};

/// The value of a cell whose agent the view lacks.
const ABSENT: i64 = i64::MIN;
/// An agent as a value is one of these two, or else the slot that has it.
const NOBODY: i64 = -1;
const OTHER: i64 = -2;
/// Cubes up to this length are the shortest there are.
const SHORT: usize = 3;
const MAX_TUPLES: usize = 2_000;

/// An agent for each slot. A system can have fewer agents than there are slots.
type Tuple = Vec<Option<usize>>;
/// The value of each cell, then whether each slot is filled.
pub type View = Vec<i64>;
/// Positions among the frame's literals.
pub type Cube = Vec<usize>;

/// A variable of the view.
struct Cell {
    /// Nothing for the first agent of a sort.
    variable: Option<usize>,
    /// In this state and in the next.
    symbols: [Symbol; 2],
    slots: Vec<usize>,
    /// The sort of its value, if that is an agent.
    refers_to: Option<Sort>,
}

#[derive(Clone, Copy)]
struct Literal {
    cell: usize,
    test: Test,
    value: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Is,
    IsNot,
    AtMost,
    AtLeast,
}

/// The shape of views, and the views that no lemma may rule out.
pub struct Frame {
    width: usize,
    /// `width` slots for each sort.
    slots: Vec<Sort>,
    cells: Vec<Cell>,
    literals: Vec<Literal>,
    seen: FxHashSet<View>,
    /// For each literal, a bit per view that has it.
    columns: Vec<Vec<u64>>,
    rows: usize,
}

impl Frame {
    pub fn new(theory: &Theory, width: usize) -> Self {
        let slots: Vec<Sort> = theory.sorts().into_iter().flat_map(|sort| vec![sort; width]).collect();
        let slots_of = |sort: Sort| Vec::from_iter((0..slots.len()).filter(|slot| slots[*slot] == sort));
        let variables = theory.variables.iter().enumerate().map(|(at, of)| (Some(at), [of.now, of.next]));
        let firsts = theory.machines.iter().filter_map(|machine| Some((None, [machine.first?; 2])));
        let (mut cells, mut literals) = (Vec::new(), Vec::new());
        for (variable, symbols) in variables.chain(firsts) {
            let function = &theory.terms.functions[symbols[0]];
            let refers_to = if let Range::Agents { sort, .. } = function.range { Some(sort) } else { None };
            let tests = tests(&function.range, variable.map(|at| &theory.variables[at].kind), slots_of);
            for slots in combinations(&Vec::from_iter(function.arguments.iter().map(|sort| slots_of(*sort)))) {
                literals.extend(tests.iter().map(|&(test, value)| Literal { cell: cells.len(), test, value }));
                cells.push(Cell { variable, symbols, slots, refers_to });
            }
        }
        Self {
            width,
            slots,
            cells,
            columns: vec![Vec::new(); literals.len()],
            literals,
            seen: FxHashSet::default(),
            rows: 0,
        }
    }

    /// Takes in the views of a small system's reachable states.
    pub fn learn(&mut self, theory: &Theory, listing: &Listing, fuel: &Fuel) -> Result<(), Halt> {
        let model = &listing.model;
        let ids: FxHashMap<String, _> = model.variables.indices().map(|id| (model.variable_name(id), id)).collect();
        let size = |sort: Sort| model.agents.iter().filter(|agent| agent.machine == theory.machines[sort].id).count();
        let mut tuples = self.tuples(|sort| (1..=size(sort)).collect(), true);
        // Where no agent is named, all are alike, and any tuple has the views of every other.
        if self.cells.iter().all(|cell| cell.variable.is_some()) && tuples.iter().flatten().all(Option::is_some) {
            tuples.truncate(1);
        }
        for tuple in tuples {
            fuel.proceed()?;
            let sources = Vec::from_iter(self.cells.iter().map(|cell| {
                let numbers =
                    cell.slots.iter().map(|slot| Some(tuple[*slot]?.to_string())).collect::<Option<Vec<_>>>()?;
                let (owner, name) = theory.variables[cell.variable?].spell(theory, &numbers);
                let names = &theory.terms.functions[cell.symbols[0]].range;
                Some((
                    *ids.get(&format!("{owner}.{name}"))?,
                    if let Range::Names(names) = names { Some(names) } else { None },
                ))
            }));
            for state in &listing.states {
                let view = self.view(&tuple, |cell, _| match sources[cell] {
                    Some((id, Some(names))) => names[state[id.index()] as usize],
                    Some((id, None)) if state[id.index()] == 0 && self.cells[cell].refers_to.is_some() => NOBODY,
                    Some((id, None)) => state[id.index()],
                    None => 1,
                });
                self.admit(view);
            }
        }
        Ok(())
    }

    /// The views of the state before the round in the solver's last solution, one per set of agents.
    pub fn views_in(&self, theory: &Theory, agents: &Agents) -> Vec<View> {
        let tuples = self.tuples(|sort| agents.representatives(sort), false);
        tuples.iter().map(|tuple| self.view_in(theory, agents, tuple, false)).collect()
    }

    /// Admits the agents that have the cube in the solver's last solution. Only those are admitted,
    /// as the solver knows less about the others. The cube is seen afterwards in any case.
    pub fn concede(&mut self, cube: &[usize], theory: &Theory, agents: &Agents, is_next: bool) {
        let in_every_order = |tuple: Tuple| {
            let members =
                |sort| (0..tuple.len()).filter(|at| self.slots[*at] == sort).filter_map(|at| tuple[at]).collect();
            Vec::from_iter(self.tuples(members, true).iter().map(|tuple| self.view_in(theory, agents, tuple, is_next)))
        };
        let mut sets = self.tuples(|sort| agents.representatives(sort), false).into_iter().map(in_every_order);
        match sets.find(|views| views.iter().any(|view| cube.iter().all(|literal| self.has(view, *literal)))) {
            Some(views) => views.into_iter().for_each(|view| self.admit(view)),
            None => self.add_row(cube),
        }
    }

    fn view_in(&self, theory: &Theory, agents: &Agents, tuple: &Tuple, is_next: bool) -> View {
        self.view(tuple, |cell, arguments| {
            let Cell { symbols, refers_to, .. } = self.cells[cell];
            let value = agents.value(&theory.terms, symbols[usize::from(is_next)], arguments).unwrap_or(ABSENT);
            if refers_to.is_some_and(|sort| agents.nobody(sort) as i64 == value) { NOBODY } else { value }
        })
    }

    /// From now on, no lemma may rule out this view.
    fn admit(&mut self, view: View) {
        if !self.seen.contains(&view) {
            self.add_row(&self.cube_of(&view));
            self.seen.insert(view);
        }
    }

    fn add_row(&mut self, literals: &[usize]) {
        if self.rows.is_multiple_of(64) {
            self.columns.iter_mut().for_each(|column| column.push(0));
        }
        literals.iter().for_each(|literal| self.columns[*literal][self.rows / 64] |= 1 << (self.rows % 64));
        self.rows += 1;
    }

    fn cube_of(&self, view: &View) -> Cube {
        (0..self.literals.len()).filter(|literal| self.has(view, *literal)).collect()
    }

    /// Whether no admitted view has the cube.
    pub fn is_unseen(&self, cube: &[usize]) -> bool {
        self.rows_with(cube).iter().all(|word| *word == 0)
    }

    /// A short cube that one of the views has and no admitted view has.
    pub fn separating_cube(&self, views: &[View]) -> Option<Cube> {
        let mut cubes: Vec<Cube> =
            views.iter().map(|view| self.cube_of(view)).filter(|cube| self.is_unseen(cube)).collect();
        // Common literals come first, as they make stronger lemmas.
        let weights =
            Vec::from_iter(self.columns.iter().map(|column| column.iter().map(|word| word.count_ones()).sum::<u32>()));
        cubes.iter_mut().for_each(|cube| cube.sort_by_key(|literal| std::cmp::Reverse(weights[*literal])));
        let all = self.rows_with(&[]);
        let short = (1..=SHORT).find_map(|length| {
            let found = cubes.iter().filter_map(|cube| self.part_of(cube, &all, length));
            found.min_by_key(|cube| self.slots_in(cube).len())
        });
        short.or_else(|| cubes.iter().map(|cube| self.trimmed(cube)).min_by_key(Vec::len))
    }

    /// The ways to fill the slots with different agents. Unless `in_every_order`, one per set of agents.
    fn tuples(&self, members: impl Fn(Sort) -> Vec<usize>, in_every_order: bool) -> Vec<Tuple> {
        let mut tuples = vec![Vec::new()];
        for group in self.slots.chunks(self.width) {
            let mut members: Tuple = members(group[0]).into_iter().map(Some).collect();
            members.resize(members.len().max(self.width), None);
            let mut ways: Vec<Vec<usize>> = vec![Vec::new()];
            for _ in group {
                let fits =
                    |way: &[usize], at| if in_every_order { !way.contains(&at) } else { way.iter().all(|p| *p < at) };
                let longer = ways.iter().flat_map(|way| {
                    (0..members.len())
                        .filter(|at| fits(way, *at))
                        .map(|at| [&way[..], &[at]].concat())
                        .collect::<Vec<_>>()
                });
                ways = longer.collect();
            }
            let ways = Vec::from_iter(ways.iter().map(|way| Vec::from_iter(way.iter().map(|at| members[*at]))));
            let longer = tuples.iter().flat_map(|tuple: &Tuple| ways.iter().map(|way| [&tuple[..], way].concat()));
            tuples = longer.take(MAX_TUPLES).collect();
        }
        tuples
    }

    fn view(&self, tuple: &Tuple, read: impl Fn(usize, &[usize]) -> i64) -> View {
        let values = self.cells.iter().enumerate().map(|(position, cell)| {
            let mut agents = [0; 2];
            for (agent, slot) in agents.iter_mut().zip(&cell.slots) {
                let Some(filled) = tuple[*slot] else { return ABSENT };
                *agent = filled;
            }
            let value = read(position, &agents[..cell.slots.len()]);
            let Some(sort) = cell.refers_to.filter(|_| value >= 0) else { return value };
            let holds_it = |slot: &usize| self.slots[*slot] == sort && tuple[*slot] == Some(value as usize);
            (0..tuple.len()).find(holds_it).map_or(OTHER, |slot| slot as i64)
        });
        values.chain(tuple.iter().map(|agent| agent.is_some().into())).collect()
    }

    fn slot_named_by(&self, literal: Literal) -> Option<usize> {
        self.cells[literal.cell].refers_to.and(usize::try_from(literal.value).ok())
    }

    fn has(&self, view: &View, literal: usize) -> bool {
        let literal = self.literals[literal];
        let value = view[literal.cell];
        let passes = match literal.test {
            Test::Is => value == literal.value,
            Test::IsNot => value != literal.value,
            Test::AtMost => value <= literal.value,
            Test::AtLeast => value >= literal.value,
        };
        passes && value != ABSENT && self.slot_named_by(literal).is_none_or(|slot| view[self.cells.len() + slot] == 1)
    }

    fn slots_in(&self, cube: &[usize]) -> Vec<usize> {
        let uses = |slot: &usize, literal: Literal| {
            self.cells[literal.cell].slots.contains(slot) || self.slot_named_by(literal) == Some(*slot)
        };
        (0..self.slots.len()).filter(|slot| cube.iter().any(|literal| uses(slot, self.literals[*literal]))).collect()
    }

    fn rows_with(&self, cube: &[usize]) -> Vec<u64> {
        let count = self.rows;
        let mut rows =
            Vec::from_iter((0..count).step_by(64).map(|start| u64::MAX >> (start + 64).saturating_sub(count)));
        for literal in cube {
            rows.iter_mut().zip(&self.columns[*literal]).for_each(|(word, has)| *word &= has);
        }
        rows
    }

    /// At most `length` of the cube's literals that no row has together. One must rule out the first row.
    fn part_of(&self, cube: &[usize], rows: &[u64], length: usize) -> Option<Cube> {
        let Some(word) = rows.iter().position(|word| *word != 0) else { return Some(Vec::new()) };
        let (first_row, rest) = (1 << rows[word].trailing_zeros(), length.checked_sub(1)?);
        cube.iter().filter(|literal| self.columns[**literal][word] & first_row == 0).find_map(|literal| {
            let mut left = rows.iter().zip(&self.columns[*literal]).map(|(word, has)| word & has);
            let part = match rest {
                0 => left.all(|word| word == 0).then(Vec::new),
                _ => self.part_of(cube, &left.collect::<Vec<_>>(), rest),
            };
            Some([part?, vec![*literal]].concat())
        })
    }

    /// Drops every literal that the cube can do without, the rarest first.
    fn trimmed(&self, cube: &[usize]) -> Cube {
        let mut kept = cube.to_vec();
        for position in (0..kept.len()).rev() {
            let literal = kept.remove(position);
            if !self.is_unseen(&kept) {
                kept.insert(position, literal);
            }
        }
        kept
    }
}

fn tests(range: &Range, kind: Option<&Type>, slots_of: impl Fn(Sort) -> Vec<usize>) -> Vec<(Test, i64)> {
    let either_way = |values: Vec<i64>| values.into_iter().flat_map(|of| [(Test::Is, of), (Test::IsNot, of)]).collect();
    match range {
        Range::Truth => either_way(vec![1]),
        Range::Names(names) => either_way(names.to_vec()),
        Range::Numbers(bounds) if kind == Some(&Type::Number) => {
            (bounds.low..bounds.high).flat_map(|value| [(Test::AtMost, value), (Test::AtLeast, value + 1)]).collect()
        }
        Range::Numbers(bounds) => either_way((bounds.low..=bounds.high).collect()),
        Range::Agents { sort, or_none } => {
            either_way(slots_of(*sort).into_iter().map(|slot| slot as i64).chain(or_none.then_some(NOBODY)).collect())
        }
    }
}
