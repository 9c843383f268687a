//! The agents that one solver knows of, which of them are the same, and the functions' values on them.

use std::collections::BTreeMap;

use batsat::Lit;
use indexmap::IndexMap;

use super::Halt;
use super::circuit::{Cases, Circuit, Fuel};
use super::terms::{Range, Sort, Symbol, Terms};
use super::theory::Theory;

/// Of one sort. What holds for all agents is applied to no more than these.
const MAX_ACTIVE: usize = 24;
/// The laws of equality take a clause for every three.
const MAX_AGENTS: usize = 120;

pub type Agent = usize;

struct Known {
    sort: Sort,
    /// How many functions and witnesses lead to it from a suspect or a choice of the round.
    depth: usize,
    /// Whether it is each earlier agent.
    same: Vec<Lit>,
}

#[derive(Default)]
struct Population {
    nobody: Agent,
    active: Vec<Agent>,
    suspects: Vec<Agent>,
}

pub struct Agents {
    pub circuit: Circuit,
    /// How deep an active agent can be. Nothing if the agents are numbered and there are no others.
    reach: Option<usize>,
    known: Vec<Known>,
    sorts: BTreeMap<Sort, Population>,
    cells: BTreeMap<Symbol, IndexMap<Vec<Agent>, Cases>>,
    /// Functions of the state, as opposed to choices of the round.
    variables: Vec<Symbol>,
    /// How many agents were active when the functions were last observed.
    observed: Option<usize>,
    /// A greater reach would have brought in more agents.
    pub is_cut_short: bool,
}

impl Agents {
    /// Some agents of a system of any size.
    pub fn open(theory: &Theory, reach: usize, fuel: &Fuel) -> Result<Self, Halt> {
        let mut agents = Self::new(theory, Some(reach), fuel)?;
        theory.sorts().into_iter().try_for_each(|sort| agents.suspect(sort, 0).map(drop))?;
        Ok(agents)
    }

    /// All agents of a system in which each sort has this size.
    pub fn closed(theory: &Theory, size: usize, fuel: &Fuel) -> Result<Self, Halt> {
        let mut agents = Self::new(theory, None, fuel)?;
        for sort in theory.sorts() {
            let members = (0..size).map(|_| agents.add(sort, 0, false)).collect::<Result<Vec<Agent>, Halt>>()?;
            theory.machines[sort].first.into_iter().for_each(|first| agents.restrict(first, &[members[0] as i64]));
        }
        Ok(agents)
    }

    pub fn is_closed(&self) -> bool {
        self.reach.is_none()
    }

    /// Leaves a function without arguments only these values. It must not have been read yet.
    pub fn restrict(&mut self, symbol: Symbol, values: &[i64]) {
        let cases = if values.is_empty() { self.impossible() } else { self.circuit.one_of(values) };
        self.cells.entry(symbol).or_default().insert(Vec::new(), cases);
    }

    pub fn nobody(&self, sort: Sort) -> Agent {
        self.sorts[&sort].nobody
    }

    pub fn active(&self, sort: Sort) -> &[Agent] {
        &self.sorts[&sort].active
    }

    fn suspects(&self, sort: Sort) -> &[Agent] {
        &self.sorts[&sort].suspects
    }

    pub fn active_count(&self) -> usize {
        self.sorts.values().map(|population| population.active.len()).sum()
    }

    pub fn same(&self, first: Agent, second: Agent) -> Lit {
        if first == second { self.circuit.truth } else { self.known[first.max(second)].same[first.min(second)] }
    }

    pub fn is_nobody(&self, agent: Agent) -> Lit {
        self.same(agent, self.nobody(self.known[agent].sort))
    }

    /// One of the agents that a counterexample is about.
    pub fn suspect(&mut self, sort: Sort, number: usize) -> Result<Agent, Halt> {
        while self.suspects(sort).len() <= number {
            let suspect = self.add(sort, 0, false)?;
            self.sorts.entry(sort).or_default().suspects.push(suspect);
        }
        Ok(self.suspects(sort)[number])
    }

    /// A new agent that depends on some others, unless it is out of reach.
    pub fn witness(&mut self, sort: Sort, of: &[Agent]) -> Result<Option<Agent>, Halt> {
        let depth = self.depth_after(of);
        self.is_within_reach(sort, depth).then(|| self.add(sort, depth, false)).transpose()
    }

    pub fn cell(&mut self, terms: &Terms, symbol: Symbol, arguments: &[Agent]) -> Result<Cases, Halt> {
        if let Some(known) = self.cells.get(&symbol).and_then(|cells| cells.get(arguments)) {
            return Ok(known.clone());
        }
        let range = &terms.functions[symbol].range;
        let values: Vec<i64> = match *range {
            Range::Truth => vec![0, 1],
            Range::Numbers(bounds) => (bounds.low..=bounds.high).collect(),
            Range::Names(ref names) => names.to_vec(),
            Range::Agents { sort, or_none } if self.is_closed() => {
                let nobody = or_none.then_some(self.nobody(sort));
                nobody.iter().chain(self.active(sort)).map(|agent| *agent as i64).collect()
            }
            Range::Agents { sort, or_none } => {
                let is_root = arguments.is_empty() && !self.variables.contains(&symbol);
                vec![self.add(sort, if is_root { 0 } else { self.depth_after(arguments) }, or_none)? as i64]
            }
        };
        let cases = self.circuit.one_of(&values);
        let mut cells = self.cells.remove(&symbol).unwrap_or_default();
        for (others, theirs) in &cells {
            let same = Vec::from_iter(others.iter().zip(arguments).map(|(other, own)| self.same(*other, *own)));
            if !same.contains(&!self.circuit.truth) {
                self.agree_if(&same, &cases, theirs, matches!(range, Range::Agents { .. }));
            }
        }
        cells.insert(arguments.to_vec(), cases.clone());
        self.cells.insert(symbol, cells);
        Ok(cases)
    }

    /// Gives the functions a value on all active agents, so that a solution can be read.
    pub fn observe(&mut self, terms: &Terms, symbols: &[Symbol]) -> Result<(), Halt> {
        let count = Some(self.active_count());
        if std::mem::replace(&mut self.observed, count) == count {
            return Ok(());
        }
        for symbol in symbols {
            let options =
                Vec::from_iter(terms.functions[*symbol].arguments.iter().map(|sort| self.active(*sort).to_vec()));
            for tuple in combinations(&options) {
                self.circuit.fuel().proceed()?;
                self.cell(terms, *symbol, &tuple)?;
            }
        }
        Ok(())
    }

    /// In the last solution: one of each group of active agents that are the same, the suspects first.
    pub fn representatives(&self, sort: Sort) -> Vec<Agent> {
        let mut found = Vec::new();
        for agent in self.suspects(sort).iter().chain(self.active(sort)).map(|agent| self.representative(*agent)) {
            found.extend((agent != self.nobody(sort) && !found.contains(&agent)).then_some(agent));
        }
        found
    }

    /// In the last solution: the first agent that is the same as this one.
    fn representative(&self, agent: Agent) -> Agent {
        let candidates = self.active(self.known[agent].sort).iter().copied();
        let mut candidates = [self.nobody(self.known[agent].sort)].into_iter().chain(candidates);
        candidates.find(|other| self.circuit.holds(self.same(*other, agent))).unwrap_or(agent)
    }

    /// In the last solution: an observed function's value. An agent is its representative.
    pub fn value(&self, terms: &Terms, symbol: Symbol, arguments: &[Agent]) -> Option<i64> {
        let cases = self.cells.get(&symbol)?.get(arguments)?;
        let (value, _) = *cases.iter().find(|(_, when)| self.circuit.holds(*when))?;
        let is_agent = matches!(terms.functions[symbol].range, Range::Agents { .. });
        Some(if is_agent { self.representative(value as Agent) as i64 } else { value })
    }

    fn new(theory: &Theory, reach: Option<usize>, fuel: &Fuel) -> Result<Self, Halt> {
        let mut agents = Self {
            circuit: Circuit::new(fuel),
            reach,
            known: Vec::new(),
            sorts: BTreeMap::new(),
            cells: BTreeMap::new(),
            variables: theory.variables.iter().flat_map(|variable| [variable.now, variable.next]).collect(),
            observed: None,
            is_cut_short: false,
        };
        for sort in theory.sorts() {
            let (nobody, same) = (agents.known.len(), vec![!agents.circuit.truth; agents.known.len()]);
            agents.known.push(Known { sort, depth: 0, same });
            agents.sorts.insert(sort, Population { nobody, ..Population::default() });
        }
        fuel.proceed().map(|()| agents)
    }

    fn impossible(&mut self) -> Cases {
        self.circuit.clause([]);
        self.circuit.fixed(0)
    }

    fn depth_after(&self, agents: &[Agent]) -> usize {
        1 + agents.iter().map(|agent| self.known[*agent].depth).max().unwrap_or(0)
    }

    fn is_within_reach(&mut self, sort: Sort, depth: usize) -> bool {
        let is_near = self.reach.is_none_or(|reach| depth <= reach);
        self.is_cut_short |= !is_near;
        is_near && (depth == 0 || self.active(sort).len() < MAX_ACTIVE)
    }

    fn add(&mut self, sort: Sort, depth: usize, or_none: bool) -> Result<Agent, Halt> {
        let (agent, never) = (self.known.len(), !self.circuit.truth);
        if agent >= MAX_AGENTS {
            return Err(Halt::TooHard);
        }
        let kin = Vec::from_iter((0..agent).filter(|other| self.known[*other].sort == sort && !self.is_closed()));
        let mut same = vec![never; agent];
        for other in kin.iter().copied() {
            if or_none || other != self.nobody(sort) {
                same[other] = self.circuit.fresh();
            }
        }
        for (position, second) in kin.iter().enumerate() {
            self.circuit.fuel().spend(position / 4);
            for first in &kin[..position] {
                let (a, b, c) = (same[*first], same[*second], self.same(*first, *second));
                [[!a, !b, c], [!a, !c, b], [!b, !c, a]].into_iter().for_each(|clause| self.circuit.clause(clause));
            }
        }
        self.known.push(Known { sort, depth, same });
        if self.is_within_reach(sort, depth) {
            self.sorts.entry(sort).or_default().active.push(agent);
        }
        Ok(agent)
    }

    /// A function has one value on arguments that are the same.
    fn agree_if(&mut self, same: &[Lit], first: &Cases, second: &Cases, is_agent: bool) {
        self.circuit.fuel().spend(1 + first.len() / 4);
        for (&(value, when), &(other, also)) in first.iter().zip(second.iter()) {
            let agrees = if is_agent { self.same(value as Agent, other as Agent) } else { also };
            self.circuit.clause(same.iter().map(|same| !*same).chain([!when, agrees]));
        }
    }
}

/// Every way to take one item from each list.
pub fn combinations<T: Clone>(options: &[Vec<T>]) -> Vec<Vec<T>> {
    options.iter().fold(vec![Vec::new()], |tuples, items| {
        let longer =
            |tuple: &Vec<T>| Vec::from_iter(items.iter().map(|item| [&tuple[..], std::slice::from_ref(item)].concat()));
        tuples.iter().flat_map(longer).collect()
    })
}
