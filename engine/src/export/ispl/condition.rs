//! Conditions in the shape that ISPL has, kept as short as a person would write them.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::polynomial::Polynomial;
use super::values::Values;
use crate::model::{AgentId, VarId};

/// How many parts of conditions one export may look at.
const MAX_WORK: usize = 20_000_000;
/// How many comparisons may go into finding the needless parts of one conjunction.
const MAX_IMPLICATION_WORK: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Variable(VarId),
    /// The move that an agent of the model picks. ISPL cannot test it.
    Move(AgentId),
    /// The action of the n-th ISPL agent.
    Action(usize),
}

/// How a calculation compares with 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Zero,
    NotZero,
    Negative,
    NotNegative,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    In(Subject, Values),
    Compare(Polynomial, Sign),
    /// All parts hold if the flag is set, and otherwise some part does.
    Junction(bool, Vec<Condition>),
}

#[derive(Default)]
pub struct Simplifier {
    /// What each subject can be, given the tests around the part that is being simplified.
    pub possible: FxHashMap<Subject, Values>,
    work: usize,
}

impl Condition {
    pub const TRUE: Self = Self::truth(true);
    pub const FALSE: Self = Self::truth(false);

    pub const fn truth(holds: bool) -> Self {
        Self::Junction(holds, Vec::new())
    }

    pub fn is(subject: Subject, value: usize) -> Self {
        Self::In(subject, Values::only(value as i64))
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::In(subject, values) => Self::In(*subject, values.complement()),
            Self::Compare(calculation, sign) => Self::Compare(
                calculation.clone(),
                match sign {
                    Sign::Zero => Sign::NotZero,
                    Sign::NotZero => Sign::Zero,
                    Sign::Negative => Sign::NotNegative,
                    Sign::NotNegative => Sign::Negative,
                },
            ),
            Self::Junction(is_all, parts) => Self::Junction(!is_all, parts.iter().map(Self::negated).collect()),
        }
    }

    pub fn variables(&self) -> Vec<VarId> {
        match self {
            Self::In(Subject::Variable(variable), _) => vec![*variable],
            Self::In(..) => Vec::new(),
            Self::Compare(calculation, _) => calculation.variables().collect(),
            Self::Junction(_, parts) => parts.iter().flat_map(Self::variables).collect(),
        }
    }
}

impl Simplifier {
    pub fn all(&mut self, parts: impl IntoIterator<Item = Condition>) -> Condition {
        self.junction(true, parts.into_iter().collect())
    }

    pub fn any(&mut self, parts: impl IntoIterator<Item = Condition>) -> Condition {
        self.junction(false, parts.into_iter().collect())
    }

    /// It may miss that the two cannot hold together.
    pub fn exclude_each_other(&mut self, one: &Condition, other: &Condition) -> bool {
        self.all([one.clone(), other.clone()]) == Condition::FALSE
    }

    /// From then on, the results mean nothing.
    pub fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK
    }

    /// Merges the tests of each subject, and simplifies the other parts where those leave them a say.
    fn junction(&mut self, is_all: bool, mut parts: Vec<Condition>) -> Condition {
        let decided = Condition::truth(!is_all);
        let polarised = |values: Values| if is_all { values } else { values.complement() };
        loop {
            self.work += parts.len();
            let (mut assumed, mut others) = (IndexMap::<Subject, Values>::new(), IndexSet::new());
            parts.reverse();
            while let Some(part) = parts.pop() {
                match part {
                    Condition::Junction(kind, inner) if kind == is_all => parts.extend(inner.into_iter().rev()),
                    Condition::In(subject, values) => {
                        let values = polarised(values);
                        assumed.entry(subject).and_modify(|old| *old = old.intersect(&values)).or_insert(values);
                    }
                    other => drop(others.insert(other)),
                }
            }
            assumed.retain(|subject, values| !self.possible[subject].minus(values).is_empty());
            let is_absurd = assumed.iter().any(|(subject, values)| self.possible[subject].intersect(values).is_empty());
            let refuted: FxHashSet<Condition> = others.iter().map(Condition::negated).collect();
            if is_absurd || self.is_exhausted() || others.iter().any(|part| refuted.contains(part)) {
                return decided;
            }
            let others = self.simplify_assuming(&assumed, &refuted, others);
            let others = if is_all { self.without_consequences(others) } else { others };
            if others.contains(&decided) {
                return decided;
            }
            let is_settled = others.iter().all(|part| match part {
                Condition::In(..) => false,
                Condition::Compare(..) => true,
                Condition::Junction(kind, _) => *kind != is_all,
            });
            parts.extend(assumed.into_iter().map(|(subject, values)| Condition::In(subject, polarised(values))));
            parts.extend(others);
            if is_settled {
                return if parts.len() == 1 { parts.remove(0) } else { Condition::Junction(is_all, parts) };
            }
        }
    }

    /// Leaves out the parts of a conjunction that another part implies, as far as that is quick to see.
    fn without_consequences(&self, mut parts: Vec<Condition>) -> Vec<Condition> {
        let mut allowance = MAX_IMPLICATION_WORK;
        for position in (0..parts.len()).rev() {
            let mut others = parts.iter().enumerate().filter(|(other, _)| *other != position).take(allowance);
            if others.any(|(_, other)| self.implies(other, &parts[position], &mut allowance)) {
                parts.remove(position);
            }
        }
        parts
    }

    /// It may miss that one does.
    fn implies(&self, premise: &Condition, conclusion: &Condition, allowance: &mut usize) -> bool {
        let Some(rest) = allowance.checked_sub(1) else { return false };
        *allowance = rest;
        match (premise, conclusion) {
            (Condition::Junction(false, ways), _) => ways.iter().all(|way| self.implies(way, conclusion, allowance)),
            (_, Condition::Junction(true, parts)) => parts.iter().all(|part| self.implies(premise, part, allowance)),
            (_, Condition::Junction(false, ways)) if ways.iter().any(|way| self.implies(premise, way, allowance)) => {
                true
            }
            (Condition::Junction(true, parts), _) => parts.iter().any(|part| self.implies(part, conclusion, allowance)),
            (Condition::In(subject, values), Condition::In(same, wider)) => {
                subject == same && self.possible[subject].intersect(values).minus(wider).is_empty()
            }
            _ => premise == conclusion,
        }
    }

    /// `refuted` has the negations of the parts, which add nothing inside one of them.
    fn simplify_assuming(
        &mut self,
        assumed: &IndexMap<Subject, Values>,
        refuted: &FxHashSet<Condition>,
        parts: IndexSet<Condition>,
    ) -> Vec<Condition> {
        let before: Vec<(Subject, Values)> =
            assumed.keys().map(|subject| (*subject, self.possible[subject].clone())).collect();
        self.possible.extend(before.iter().map(|(subject, old)| (*subject, old.intersect(&assumed[subject]))));
        let simplify = |part| match part {
            Condition::Junction(kind, mut inner) => {
                inner.retain(|part| !refuted.contains(part));
                self.junction(kind, inner)
            }
            test => test,
        };
        let simplified = parts.into_iter().map(simplify).collect();
        self.possible.extend(before);
        simplified
    }
}
