//! Turns first-order terms into clauses about a few agents of a system of any size.
//!
//! An *agent* here is a ground term: a function's value, or a witness of an "exists". Two of them
//! may be one and the same. Every literal stands for the exact truth of a formula about such agents,
//! and every clause is true of those meanings in any system: gates, the laws of equality, "the
//! witness satisfies the body if anybody does", and "if this agent satisfies the body, somebody
//! does". So clauses that cannot be satisfied rule out a counterexample at every size, whichever
//! agents were chosen. The choice decides only how often a counterexample is spurious.

use std::rc::Rc;

use batsat::Lit;
use rustc_hash::FxHashMap;

use super::Halt;
use super::agents::{Agent, Agents};
use super::circuit::{Cases, Circuit};
use super::terms::{Shape, Sort, Symbol, Term, Terms, Var};

type Grounded<T> = Result<T, Halt>;
/// A term, and the agents that its free variables stand for.
type Instance = (Term, Vec<Agent>);

/// Which values of a formula could help a counterexample. Clauses that guard the others are left out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Wanted {
    True,
    False,
    Either,
}

/// An "at least" that may be false, which then says something about every agent.
struct Universal {
    quantifier: Term,
    bound: Vec<(Var, Agent)>,
    literal: Lit,
    /// How many agents it has been applied to.
    done: usize,
}

pub struct Ground {
    pub agents: Agents,
    bound: Vec<(Var, Agent)>,
    truths: FxHashMap<(Instance, Wanted), Lit>,
    quantifiers: FxHashMap<Instance, Lit>,
    /// By the variable and the body, so that counts of one condition share them.
    witnesses: FxHashMap<(Var, Instance), Vec<Agent>>,
    universals: Vec<Universal>,
}

impl Wanted {
    fn of(value: bool) -> Self {
        if value { Self::True } else { Self::False }
    }

    fn flipped(self) -> Self {
        if self == Self::Either { self } else { Self::of(self == Self::False) }
    }
}

impl Ground {
    pub fn new(agents: Agents) -> Self {
        Self {
            agents,
            bound: Vec::new(),
            truths: FxHashMap::default(),
            quantifiers: FxHashMap::default(),
            witnesses: FxHashMap::default(),
            universals: Vec::new(),
        }
    }

    pub fn circuit(&mut self) -> &mut Circuit {
        &mut self.agents.circuit
    }

    /// A literal to assume, which is true wherever the formula is.
    pub fn premise(&mut self, terms: &Terms, formula: Term) -> Grounded<Lit> {
        self.truth(terms, formula, Wanted::True)
    }

    /// Like a premise, but its outer witnesses are the suspects, which all such literals share. So a
    /// question may assume only one of them. Where the formula has the value, there are suspects that
    /// make the literal true.
    pub fn accusation(&mut self, terms: &Terms, formula: Term, value: bool) -> Grounded<Lit> {
        if self.agents.is_closed() {
            return self.truth(terms, formula, Wanted::of(value)).map(|truth| if value { truth } else { !truth });
        }
        self.accuse(terms, formula, value, &mut Vec::new())
    }

    /// Also applies what holds for all agents to those that have come up, and gives each its `observed` values.
    pub fn is_satisfiable(&mut self, terms: &Terms, observed: &[Symbol], assumptions: &[Lit]) -> Grounded<bool> {
        loop {
            let before = self.agents.active_count();
            self.agents.observe(terms, observed)?;
            let mut position = 0;
            while position < self.universals.len() {
                self.apply_universal(terms, position)?;
                position += 1;
            }
            if before == self.agents.active_count() {
                return self.circuit().is_satisfiable(assumptions);
            }
        }
    }

    /// `taken` has the sort of each suspect that is in use. Alternatives use the same ones.
    fn accuse(&mut self, terms: &Terms, formula: Term, value: bool, taken: &mut Vec<Sort>) -> Grounded<Lit> {
        let never = !self.circuit().truth;
        match terms[formula] {
            Shape::Not(operand) => self.accuse(terms, operand, !value, taken),
            Shape::And(ref parts) if value => {
                let mut met = Vec::new();
                for part in parts {
                    if met.last() != Some(&never) {
                        met.push(self.accuse(terms, *part, true, taken)?);
                    }
                }
                Ok(self.circuit().and(met))
            }
            Shape::And(ref parts) => {
                let (before, mut options) = (taken.clone(), Vec::new());
                for part in parts {
                    let mut own = before.clone();
                    options.push(self.accuse(terms, *part, false, &mut own)?);
                    for sort in &own {
                        let uses = |sorts: &[Sort]| sorts.iter().filter(|other| *other == sort).count();
                        taken.extend((uses(taken) < uses(&own)).then_some(*sort));
                    }
                }
                Ok(self.circuit().or(options))
            }
            Shape::AtLeast(count, var, body) if value => {
                let (sort, mut suspects, mut met) = (terms.sorts[var], Vec::new(), Vec::new());
                for _ in 0..count {
                    let suspect = self.agents.suspect(sort, taken.iter().filter(|other| **other == sort).count())?;
                    taken.push(sort);
                    met.extend(suspects.iter().map(|other| !self.agents.same(*other, suspect)));
                    suspects.push(suspect);
                    self.bound.push((var, suspect));
                    met.push(self.accuse(terms, body, true, taken)?);
                    self.bound.pop();
                }
                Ok(self.circuit().and(met))
            }
            _ => self.truth(terms, formula, Wanted::of(value)).map(|truth| if value { truth } else { !truth }),
        }
    }

    fn agent_of(&self, var: Var) -> Agent {
        self.bound.iter().rfind(|(bound, _)| *bound == var).expect("only closed formulas are grounded").1
    }

    fn outer_agents(&self, terms: &Terms, term: Term) -> Vec<Agent> {
        terms.free(term).iter().map(|var| self.agent_of(*var)).collect()
    }

    fn truth(&mut self, terms: &Terms, formula: Term, wanted: Wanted) -> Grounded<Lit> {
        match terms[formula] {
            Shape::Truth(truth) => return Ok(self.circuit().truth.apply_sign(truth)),
            Shape::Not(operand) => return self.truth(terms, operand, wanted.flipped()).map(|truth| !truth),
            _ => {}
        }
        let wanted = if matches!(terms[formula], Shape::Apply(..)) { Wanted::Either } else { wanted };
        let key = ((formula, self.outer_agents(terms, formula)), wanted);
        if let Some(known) = self.truths.get(&key) {
            return Ok(*known);
        }
        let truth = self.encode(terms, formula, wanted)?;
        self.circuit().fuel().spend(1);
        self.circuit().fuel().proceed()?;
        self.truths.insert(key, truth);
        Ok(truth)
    }

    fn encode(&mut self, terms: &Terms, formula: Term, wanted: Wanted) -> Grounded<Lit> {
        match terms[formula] {
            Shape::And(ref parts) => {
                let (never, mut met) = (!self.circuit().truth, Vec::new());
                for part in parts {
                    if met.last() != Some(&never) {
                        met.push(self.truth(terms, *part, wanted)?);
                    }
                }
                Ok(self.circuit().and(met))
            }
            Shape::If(test, then, otherwise) => {
                let test = self.truth(terms, test, Wanted::Either)?;
                let (then, otherwise) = (self.truth(terms, then, wanted)?, self.truth(terms, otherwise, wanted)?);
                Ok(self.circuit().if_else(test, then, otherwise))
            }
            Shape::Equal(left, right) | Shape::Less(left, right) => {
                let (is_agent, is_less) = (terms.is_agent(left), matches!(terms[formula], Shape::Less(..)));
                let (left, right) = (self.cases(terms, left)?, self.cases(terms, right)?);
                let mut options = Vec::new();
                for &(value, when) in left.iter() {
                    let matching = Vec::from_iter(right.iter().filter_map(|&(other, also)| match is_agent {
                        true => Some(self.agents.circuit.and([also, self.agents.same(value as Agent, other as Agent)])),
                        false => (if is_less { value < other } else { value == other }).then_some(also),
                    }));
                    let matching = self.circuit().or(matching);
                    options.push(self.circuit().and([when, matching]));
                }
                Ok(self.circuit().or(options))
            }
            Shape::AtLeast(..) => self.quantified(terms, formula, wanted),
            _ => self.application(terms, formula).map(|cases| self.circuit().has_value(&cases, 1)),
        }
    }

    /// An agent's cases are ground terms, and a condition's are 0 and 1.
    fn cases(&mut self, terms: &Terms, term: Term) -> Grounded<Cases> {
        let value = match terms[term] {
            Shape::Number(value) | Shape::Name(value) => value,
            Shape::Nobody(sort) => self.agents.nobody(sort) as i64,
            Shape::Var(var) => self.agent_of(var) as i64,
            Shape::Apply(..) => return self.application(terms, term),
            _ if terms.is_truth(term) => {
                return self.truth(terms, term, Wanted::Either).map(|truth| Rc::from([(0, !truth), (1, truth)]));
            }
            _ => return self.compound(terms, term),
        };
        Ok(self.circuit().fixed(value))
    }

    fn compound(&mut self, terms: &Terms, term: Term) -> Grounded<Cases> {
        let mut alternatives = Vec::new();
        match terms[term] {
            Shape::If(test, then, otherwise) => {
                let test = self.truth(terms, test, Wanted::Either)?;
                for (when, branch) in [(test, then), (!test, otherwise)] {
                    if when != !self.circuit().truth {
                        let cases = self.cases(terms, branch)?;
                        alternatives.extend(cases.iter().map(|&(value, is)| (value, self.circuit().and([when, is]))));
                    }
                }
            }
            Shape::Arithmetic(operator, left, right) => {
                let (left, right) = (self.cases(terms, left)?, self.cases(terms, right)?);
                for &(first, when) in left.iter() {
                    self.circuit().fuel().proceed()?;
                    for &(second, also) in right.iter() {
                        alternatives.push((operator.apply(first, second), self.circuit().and([when, also])));
                    }
                }
            }
            _ => unreachable!("every other term is a condition or has a value of its own"),
        }
        Ok(self.circuit().gather(alternatives))
    }

    fn application(&mut self, terms: &Terms, term: Term) -> Grounded<Cases> {
        let Shape::Apply(symbol, ref arguments) = terms[term] else { unreachable!("the caller has matched it") };
        let mut tuples = vec![(Vec::new(), self.circuit().truth)];
        for argument in arguments {
            let cases = self.cases(terms, *argument)?;
            let pairs = tuples.iter().flat_map(|tuple| cases.iter().map(move |case| (tuple, case)));
            tuples = Vec::from_iter(pairs.map(|((agents, when), &(agent, also))| {
                ([agents.as_slice(), &[agent as Agent]].concat(), self.circuit().and([*when, also]))
            }));
        }
        if let [(only, _)] = &tuples[..] {
            return self.agents.cell(terms, symbol, only);
        }
        let mut alternatives = Vec::new();
        for (agents, when) in tuples {
            let cases = self.agents.cell(terms, symbol, &agents)?;
            alternatives.extend(cases.iter().map(|&(value, is)| (value, self.circuit().and([when, is]))));
        }
        Ok(self.circuit().gather(alternatives))
    }

    fn body_for(&mut self, terms: &Terms, (var, body): (Var, Term), agent: Agent, wanted: Wanted) -> Grounded<Lit> {
        self.bound.push((var, agent));
        let truth = self.truth(terms, body, wanted)?;
        self.bound.pop();
        Ok(truth)
    }

    fn quantified(&mut self, terms: &Terms, quantifier: Term, wanted: Wanted) -> Grounded<Lit> {
        let Shape::AtLeast(count, var, body) = terms[quantifier] else { unreachable!("the caller has matched it") };
        if self.agents.is_closed() {
            return self.among_known(terms, quantifier);
        }
        let (outer, circuit) = (self.outer_agents(terms, quantifier), &mut self.agents.circuit);
        let literal = *self.quantifiers.entry((quantifier, outer.clone())).or_insert_with(|| circuit.fresh());
        if wanted != Wanted::True {
            let bound = terms.free(quantifier).iter().copied().zip(outer.iter().copied()).collect();
            self.universals.push(Universal { quantifier, bound, literal, done: 0 });
        }
        if wanted != Wanted::False {
            let key = (var, (body, outer.clone()));
            let mut witnesses = self.witnesses.remove(&key).unwrap_or_default();
            while witnesses.len() < count
                && let Some(witness) = self.agents.witness(terms.sorts[var], &outer)?
            {
                witnesses.push(witness);
            }
            self.witnesses.insert(key, witnesses.clone());
            for (position, witness) in witnesses.iter().enumerate().take(count) {
                let distinct =
                    Vec::from_iter(witnesses[..position].iter().map(|other| !self.agents.same(*other, *witness)));
                let satisfies = self.body_for(terms, (var, body), *witness, Wanted::True)?;
                distinct.into_iter().chain([satisfies]).for_each(|fact| self.circuit().clause([!literal, fact]));
            }
        }
        Ok(literal)
    }

    fn apply_universal(&mut self, terms: &Terms, position: usize) -> Grounded<()> {
        let Universal { quantifier, literal, done, .. } = self.universals[position];
        let Shape::AtLeast(count, var, body) = terms[quantifier] else { unreachable!("only quantifiers are kept") };
        if done == self.agents.active(terms.sorts[var]).len() {
            return Ok(());
        }
        let agents = self.agents.active(terms.sorts[var]).to_vec();
        self.universals[position].done = agents.len();
        self.bound = self.universals[position].bound.clone();
        if count == 1 {
            for agent in &agents[done..] {
                let clause =
                    [self.agents.is_nobody(*agent), !self.body_for(terms, (var, body), *agent, Wanted::False)?];
                self.circuit().clause(clause.into_iter().chain([literal]));
            }
        } else {
            let enough = self.among_known(terms, quantifier)?;
            self.circuit().clause([!enough, literal]);
        }
        self.bound.clear();
        Ok(())
    }

    /// That the agents which have come up are enough to make the quantifier true.
    fn among_known(&mut self, terms: &Terms, quantifier: Term) -> Grounded<Lit> {
        let Shape::AtLeast(count, var, body) = terms[quantifier] else { unreachable!("the caller has matched it") };
        let (agents, mut members) = (self.agents.active(terms.sorts[var]).to_vec(), Vec::new());
        for (position, agent) in agents.iter().enumerate() {
            let mut parts = Vec::from_iter(agents[..position].iter().map(|other| !self.agents.same(*other, *agent)));
            parts.extend([!self.agents.is_nobody(*agent), self.body_for(terms, (var, body), *agent, Wanted::False)?]);
            members.push(self.circuit().and(parts));
        }
        Ok(self.circuit().at_least(count, &members))
    }
}
