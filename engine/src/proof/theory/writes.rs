//! Effects, and what the writes of one round do to each variable.
//!
//! Additions add up. A reaction's write yields to one by the environment's own transition, unless
//! both are additions. Any other two writes conflict if they differ or if one reads the variable.

use super::counting::{Count, MAX_CAP, Tally};
use super::names::Meaning;
use super::reader::{Reader, Type};
use super::rounds::{Occasion, Parts};
use super::{Covered, ENVIRONMENT, Theory};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::Bounds;
use crate::project::{Element, Field};
use crate::proof::terms::{FALSE, Range, Shape, Term, Terms, Var, ZERO};
use crate::syntax::{self, Assignment, Effect, EffectKind, Node};

/// Conflicts are looked for between every two.
const MAX_WRITES_TO_ONE: usize = 1_000;

/// One write for each value of `over` for which `when` holds.
#[derive(Clone)]
pub struct Write {
    variable: usize,
    arguments: Vec<Term>,
    pub over: Vec<Var>,
    pub when: Term,
    change: Change,
    author: Author,
}

#[derive(Clone)]
enum Change {
    Set { value: Term, reads_target: Term },
    Add(Tally),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Outcome { party: usize, code: i64, position: usize },
    Reaction,
}

impl Reader<'_, '_> {
    pub fn block(&mut self, effects: &[Effect], author: Author) -> Covered<()> {
        effects.iter().try_for_each(|effect| match &effect.kind {
            EffectKind::Assign { target, how, value } => self.assignment(target, *how, value, author),
            EffectKind::ForEach { bindings, filter, body } => {
                self.expand(bindings, filter.as_ref(), &mut |reader, _, _| reader.block(body, author))
            }
            EffectKind::If { condition, then, otherwise } => {
                let test = self.condition(condition)?;
                let fails = self.terms().not(test);
                self.under(&[test], |reader| reader.block(then, author))?;
                self.under(&[fails], |reader| reader.block(otherwise, author))
            }
            EffectKind::Behaviour(name) => self.behaviour(name, author),
            _ => Err(self.unknown(&effect.span)),
        })
    }

    fn assignment(&mut self, target: &Node, how: Assignment, node: &Node, author: Author) -> Covered<()> {
        let Meaning::Variable(slot) = self.resolve(target)? else { return Err(self.unknown(&target.span)) };
        let (cells, mark) = (self.cells(&slot, &target.span)?, self.reads.len());
        let range = &self.theory.terms.functions[self.theory.variables[slot.declaration.variables.start].now].range;
        let value = match (how, &slot.declaration.kind, range.clone()) {
            (Assignment::Set, Type::Number, Range::Numbers(bounds)) => {
                let tally = self.tally(node)?;
                Tally::of(self.capped(&tally, bounds, &node.span)?.total(self.terms(), tally.fixed))
            }
            (Assignment::Set, kind, _) => Tally::of(self.typed(node, kind)?),
            (_, Type::Number, _) => {
                let (mut change, amount) = (Tally::of(ZERO), self.tally(node)?);
                change.add(self.terms(), amount, how == Assignment::Subtract);
                change
            }
            _ => return Err(self.unknown(&target.span)),
        };
        let reads = self.reads.split_off(mark);
        for cell in cells.into_iter().filter(|cell| cell.when != FALSE) {
            let terms = self.terms();
            let same = Vec::from_iter(reads.iter().filter(|read| read.variable == cell.variable).map(|read| {
                let parts = [read.when, terms.all_equal(&read.arguments, &cell.arguments)];
                let is_same = terms.and(parts);
                terms.exists(&read.over, is_same)
            }));
            let change = match how {
                Assignment::Set => Change::Set { value: value.fixed, reads_target: terms.or(same) },
                Assignment::Add | Assignment::Subtract => Change::Add(value.clone()),
            };
            let (variable, arguments, when) = (cell.variable, cell.arguments, cell.when);
            self.writes.push(Write { variable, arguments, over: Vec::new(), when, change, author });
        }
        Ok(())
    }
}

impl Theory<'_> {
    pub(super) fn read_effects(
        &mut self,
        occasion: &Occasion,
        text: &str,
        element: Element,
        fires: Term,
        author: Author,
        parts: &mut Parts,
    ) -> Covered<()> {
        let mut reader = self.reader_for(occasion, text, Some((element, Field::Effects)));
        let effects = reader.parse(syntax::effects)?;
        reader.block(&effects, author)?;
        let (fault, writes) = (reader.fault(fires), std::mem::take(&mut reader.writes));
        parts.faults.push(self.terms.exists(&occasion.over, fault));
        for write in writes {
            let (over, when) = ([&occasion.over[..], &write.over].concat(), self.terms.and([fires, write.when]));
            parts.writes.push(Write { over, when, ..write });
        }
        Ok(())
    }

    pub(super) fn move_to(&mut self, occasion: &Occasion, state: &str, when: Term, author: Author) -> Option<Write> {
        let variable = self.location(occasion)?;
        let arguments = Vec::from_iter(self.is_sort(occasion.machine).then_some(occasion.agent));
        let change = Change::Set { value: self.name_term(state), reads_target: FALSE };
        Some(Write { variable, arguments, over: occasion.over.clone(), when, change, author })
    }

    pub(super) fn merge_writes(&mut self, mut parts: Parts) -> Covered<()> {
        let mut updates = Vec::new();
        for variable in 0..self.variables.len() {
            let (vars, cell) = self.fresh_arguments(self.variables[variable].now);
            let writes = parts.writes.iter().filter(|write| write.variable == variable);
            let mut writes: Vec<Write> = writes.map(|write| write.to(&mut self.terms, &cell)).collect();
            if writes.len() > MAX_WRITES_TO_ONE {
                return Err(self.write_obstacle(variable, &format!("more than {MAX_WRITES_TO_ONE} writes to")));
            }
            self.drop_overridden(&mut writes);
            let conflict = self.conflict(variable, &writes);
            let [update, out_of_range, excess] = self.result(variable, &cell, &writes)?;
            updates.push(self.terms.forall(&vars, update));
            parts.faults.extend([conflict, out_of_range].map(|fault| self.terms.exists(&vars, fault)));
            let excess = self.terms.exists(&vars, excess);
            self.excess = self.terms.or([self.excess, excess]);
        }
        (self.round, self.update) = (self.terms.and(parts.legal), self.terms.and(updates));
        self.fault = self.terms.or(parts.faults);
        Ok(())
    }

    fn write_obstacle(&self, variable: usize, construct: &str) -> Diagnostic {
        let name = &self.terms.functions[self.variables[variable].now].name;
        Diagnostic::error(Place::Whole, format!("{construct} {name}"))
    }

    fn drop_overridden(&mut self, writes: &mut [Write]) {
        let (mut sets, mut any) = (FALSE, FALSE);
        for write in writes.iter() {
            if matches!(write.author, Author::Outcome { party, .. } if self.parties[party].machine == ENVIRONMENT) {
                let happens = self.terms.exists(&write.over, write.when);
                any = self.terms.or([any, happens]);
                sets = self.terms.or([sets, if write.is_set() { happens } else { FALSE }]);
            }
        }
        for reaction in writes.iter_mut().filter(|write| write.author == Author::Reaction) {
            let prevails = self.terms.not(if reaction.is_set() { any } else { sets });
            reaction.when = self.terms.and([reaction.when, prevails]);
        }
    }

    fn conflict(&mut self, variable: usize, writes: &[Write]) -> Term {
        let mut conflicts = Vec::new();
        for (position, first) in writes.iter().enumerate() {
            for (other, second) in writes.iter().enumerate().skip(position) {
                if self.can_meet(variable, first.author, second.author) {
                    conflicts.push(first.conflict(&mut self.terms, second, other == position));
                }
            }
        }
        self.terms.or(conflicts)
    }

    /// One agent has one outcome in a round.
    fn can_meet(&self, variable: usize, first: Author, second: Author) -> bool {
        let (Author::Outcome { party, .. }, Author::Outcome { party: other, .. }) = (first, second) else {
            return true;
        };
        let is_one_agent = self.parties[party].number != 0 || self.variables[variable].machine != ENVIRONMENT;
        first == second || !(self.is_interleaved() || party == other && is_one_agent)
    }

    /// What the next value is, where it would be out of range, and where it cannot be told.
    fn result(&mut self, variable: usize, cell: &[Term], writes: &[Write]) -> Covered<[Term; 3]> {
        let (now, next) = (self.variables[variable].now, self.variables[variable].next);
        let (range, next) = (self.terms.functions[now].range.clone(), self.terms.apply(next, cell));
        let mut total = Tally::of(self.terms.apply(now, cell));
        let (mut rules, mut faults, mut sets) = (Vec::new(), Vec::new(), Vec::new());
        for write in writes {
            match &write.change {
                Change::Add(amount) => {
                    let added = write.sum(&mut self.terms, amount);
                    let added = added.ok_or_else(|| self.write_obstacle(variable, "sums of this kind into"))?;
                    total.add(&mut self.terms, added, false);
                }
                Change::Set { value, .. } => {
                    let (is_taken, is_outside) = (self.terms.equal(next, *value), self.is_outside(*value, &range));
                    let (rule, fault) =
                        (self.terms.implies(write.when, is_taken), self.terms.and([write.when, is_outside]));
                    rules.push(self.terms.forall(&write.over, rule));
                    faults.push(self.terms.exists(&write.over, fault));
                    sets.push(self.terms.exists(&write.over, write.when));
                }
            }
        }
        let within = if let Range::Numbers(bounds) = range { bounds } else { Bounds::BOOLEAN };
        let too_far = || format!("more than {MAX_CAP} agents adding in one round to");
        let capped = total.capped(&mut self.terms, within).ok_or_else(|| self.write_obstacle(variable, &too_far()))?;
        let total = capped.total(&mut self.terms, total.fixed);
        faults.push(self.is_outside(total, &range));
        sets.push(self.terms.equal(next, total));
        rules.push(self.terms.or(sets));
        Ok([self.terms.and(rules), self.terms.or(faults), capped.excess])
    }

    fn is_outside(&mut self, value: Term, range: &Range) -> Term {
        match range {
            Range::Truth | Range::Agents { .. } => FALSE,
            Range::Numbers(bounds) => self.terms.outside(value, *bounds),
            Range::Names(names) => self.is_none_of(value, names),
        }
    }
}

impl Write {
    fn is_set(&self) -> bool {
        matches!(self.change, Change::Set { .. })
    }

    /// The instances that write one cell, without the variables that the condition determines.
    fn to(&self, terms: &mut Terms, cell: &[Term]) -> Self {
        let parts = [terms.all_equal(&self.arguments, cell), self.when];
        let mut write = Self { when: terms.and(parts), ..self.clone() };
        while let Some((var, by)) = write.over.iter().find_map(|var| Some((*var, terms.definition(*var, write.when)?)))
        {
            write.over.retain(|other| *other != var);
            write.replace(terms, var, by);
        }
        write
    }

    fn replace(&mut self, terms: &mut Terms, var: Var, by: Term) {
        self.when = terms.instance(self.when, var, by);
        let parts: Vec<&mut Term> = match &mut self.change {
            Change::Set { value, reads_target } => vec![value, reads_target],
            Change::Add(Tally { fixed, counts }) => {
                counts.iter_mut().map(|count| &mut count.body).chain([fixed]).collect()
            }
        };
        parts.into_iter().for_each(|part| *part = terms.replace(*part, var, by));
    }

    /// What all instances add together. Nothing if that is a sum over pairs or of too many amounts.
    fn sum(&self, terms: &mut Terms, amount: &Tally) -> Option<Tally> {
        let Bounds { low, high } = terms.bounds(amount.fixed);
        match self.over[..] {
            [] => {
                let counts = amount.counts.iter().map(|of| Count { body: terms.and([self.when, of.body]), ..*of });
                let counts = counts.collect();
                Some(Tally { fixed: terms.if_else(self.when, amount.fixed, ZERO), counts })
            }
            [var] if amount.counts.is_empty() && high.saturating_sub(low) <= MAX_CAP => {
                let counts = (low..=high).filter(|weight| *weight != 0).map(|weight| {
                    let value = terms.number(weight);
                    let is_weight = terms.equal(amount.fixed, value);
                    Count { weight, var, body: terms.and([self.when, is_weight]) }
                });
                Some(Tally { fixed: ZERO, counts: counts.collect() })
            }
            _ => None,
        }
    }

    /// That an instance of this write conflicts with one of the other, or with another of its own.
    fn conflict(&self, terms: &mut Terms, other: &Self, is_itself: bool) -> Term {
        let (mut other, mut differences) = (other.clone(), Vec::new());
        for var in std::mem::take(&mut other.over) {
            let ((renamed, name), old) = (terms.fresh(terms.sorts[var]), terms.store(Shape::Var(var)));
            other.replace(terms, var, name);
            other.over.push(renamed);
            differences.push(terms.differ(old, name));
        }
        let clash = match (&self.change, &other.change) {
            (Change::Add(_), Change::Add(_)) => return FALSE,
            (Change::Set { value, reads_target }, Change::Set { value: second, reads_target: reads }) => {
                let differ = terms.differ(*value, *second);
                Some(terms.or([differ, *reads_target, *reads]))
            }
            _ => None,
        };
        let distinct = is_itself.then(|| terms.or(differences));
        let both = terms.and([self.when, other.when].into_iter().chain(distinct).chain(clash));
        terms.exists(&[&self.over[..], &other.over].concat(), both)
    }
}
