//! Gates and finite values on a SAT solver.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use super::Halt;
use crate::control::{Control, Stopped};

/// With its clauses and its gate's key.
const BYTES_PER_LITERAL: usize = 400;

/// Exactly one of the literals is true, and its number is the value.
pub type Cases = Rc<[(i64, Lit)]>;

/// What the solvers of one attempt may still spend. It is counted in steps and not in seconds, so
/// that no verdict depends on timing.
#[derive(Clone)]
pub struct Fuel {
    control: Control,
    decisions: Rc<Cell<u64>>,
    literals: Rc<Cell<usize>>,
}

pub struct Circuit {
    solver: BasicSolver,
    fuel: Fuel,
    pub truth: Lit,
    gates: FxHashMap<Vec<Lit>, Lit>,
}

impl Fuel {
    const DECISIONS: u64 = 30_000_000;
    const LITERALS: usize = 1_500_000;

    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), decisions: Rc::default(), literals: Rc::default() }
    }

    pub fn proceed(&self) -> Result<(), Halt> {
        self.control.proceed()?;
        if self.literals.get() * BYTES_PER_LITERAL > self.control.memory_limit() {
            return Err(Stopped::MemoryLimit.into());
        }
        let is_spent = self.decisions.get() > Self::DECISIONS || self.literals.get() > Self::LITERALS;
        if is_spent { Err(Halt::TooHard) } else { Ok(()) }
    }

    /// Accounts for work that makes no literal, but takes about as much room.
    pub fn spend(&self, literals: usize) {
        self.literals.set(self.literals.get() + literals);
    }
}

impl Circuit {
    pub fn new(fuel: &Fuel) -> Self {
        let (mut solver, watched) = (BasicSolver::default(), fuel.clone());
        solver.cb_mut().set_stop(move || {
            let decisions = watched.decisions.get() + 1;
            watched.decisions.set(decisions);
            decisions.is_multiple_of(1024) && watched.proceed().is_err()
        });
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, fuel: fuel.clone(), truth, gates: FxHashMap::default() }
    }

    pub fn fuel(&self) -> &Fuel {
        &self.fuel
    }

    pub fn fresh(&mut self) -> Lit {
        self.fuel.spend(1);
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut literals.into_iter().collect());
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let mut parts: Vec<Lit> = parts.into_iter().filter(|part| *part != self.truth).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => return self.truth,
            [only] => return only,
            _ if parts.contains(&!self.truth) || parts.windows(2).any(|pair| pair[0] == !pair[1]) => {
                return !self.truth;
            }
            _ => {}
        }
        if let Some(known) = self.gates.get(&parts) {
            return *known;
        }
        let gate = self.fresh();
        parts.iter().for_each(|part| self.clause([!gate, *part]));
        self.clause(parts.iter().map(|part| !*part).chain([gate]));
        self.gates.insert(parts, gate);
        gate
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(parts.into_iter().map(|part| !part))
    }

    pub fn if_else(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        let branches = [self.and([test, then]), self.and([!test, otherwise])];
        self.or(branches)
    }

    pub fn at_least(&mut self, count: usize, members: &[Lit]) -> Lit {
        let mut reached = vec![!self.truth; count + 1];
        reached[0] = self.truth;
        for member in members {
            for number in (1..=count).rev() {
                let one_more = self.and([reached[number - 1], *member]);
                reached[number] = self.or([reached[number], one_more]);
            }
        }
        reached[count]
    }

    pub fn fixed(&self, value: i64) -> Cases {
        Rc::new([(value, self.truth)])
    }

    /// A value that is free to be any of these.
    pub fn one_of(&mut self, values: &[i64]) -> Cases {
        // Each value has a literal for "this one or an earlier one", which keeps the clauses few.
        let (mut cases, mut earlier) = (Vec::new(), !self.truth);
        for (position, value) in values.iter().enumerate() {
            let so_far = if position + 1 == values.len() { self.truth } else { self.fresh() };
            self.clause([!earlier, so_far]);
            cases.push((*value, self.and([so_far, !earlier])));
            earlier = so_far;
        }
        cases.into()
    }

    /// Joins the alternatives that have one value.
    pub fn gather(&mut self, alternatives: impl IntoIterator<Item = (i64, Lit)>) -> Cases {
        let mut by_value: BTreeMap<i64, Vec<Lit>> = BTreeMap::new();
        for (value, when) in alternatives.into_iter().filter(|(_, when)| *when != !self.truth) {
            by_value.entry(value).or_default().push(when);
        }
        by_value.into_iter().map(|(value, whens)| (value, self.or(whens))).collect()
    }

    pub fn has_value(&self, cases: &Cases, value: i64) -> Lit {
        cases.iter().find(|(own, _)| *own == value).map_or(!self.truth, |(_, when)| *when)
    }

    pub fn is_satisfiable(&mut self, assumptions: &[Lit]) -> Result<bool, Halt> {
        self.fuel.proceed()?;
        let outcome = self.solver.solve_limited(assumptions);
        if outcome == lbool::UNDEF {
            return self.fuel.proceed().and(Err(Halt::TooHard));
        }
        Ok(outcome == lbool::TRUE)
    }

    /// After a satisfiable question.
    pub fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }

    /// After an unsatisfiable question: whether the assumption may be among the reasons.
    pub fn was_needed(&self, assumption: Lit) -> bool {
        self.solver.unsat_core_contains_var(assumption.var())
    }
}
