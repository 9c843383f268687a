//! Sums over any number of agents.
//!
//! First-order logic can count only up to a fixed number. That is enough where the sum is compared
//! with a bounded value or stored in a bounded variable: past a cap, every total is on the same side.

use super::Covered;
use super::reader::{Reader, Type};
use crate::diagnostic::Span;
use crate::model::{Arithmetic, Bounds};
use crate::proof::terms::{FALSE, Term, Terms, Var, ZERO};
use crate::syntax::{Binder, Comparison, Kind, Node, Operator};

/// A count of n needs n agents side by side in the solver.
pub const MAX_CAP: i64 = 12;

/// A bounded number plus multiples of counts.
#[derive(Clone)]
pub struct Tally {
    pub fixed: Term,
    pub counts: Vec<Count>,
}

#[derive(Clone, Copy)]
pub struct Count {
    /// Never 0.
    pub weight: i64,
    pub var: Var,
    pub body: Term,
}

/// What the counts of a tally add to its fixed part, and what they take away.
pub struct Capped {
    pub gains: Term,
    pub losses: Term,
    /// With both gains and losses, the sum is right only where this is false.
    pub excess: Term,
}

/// Whether a count is one of the terms of a sum.
pub fn has_count(node: &Node) -> bool {
    match &node.kind {
        Kind::Quantified(quantified) => quantified.binder == Binder::Count,
        _ => summands(node).is_some_and(|parts| parts.into_iter().any(|(_, part)| has_count(part))),
    }
}

/// The terms of a sum, each with whether it is subtracted.
fn summands<'n, 't>(node: &'n Node<'t>) -> Option<Vec<(bool, &'n Node<'t>)>> {
    match &node.kind {
        Kind::Negate(operand) => Some(vec![(true, &**operand)]),
        Kind::Chain(first, rest) if rest.iter().all(|(how, _)| matches!(how, Operator::Add | Operator::Subtract)) => {
            let rest = rest.iter().map(|(how, part)| (*how == Operator::Subtract, part));
            Some([(false, &**first)].into_iter().chain(rest).collect())
        }
        _ => None,
    }
}

impl Tally {
    pub fn of(fixed: Term) -> Self {
        Self { fixed, counts: Vec::new() }
    }

    pub fn add(&mut self, terms: &mut Terms, other: Self, is_subtracted: bool) {
        let (operator, sign) = if is_subtracted { (Arithmetic::Subtract, -1) } else { (Arithmetic::Add, 1) };
        self.fixed = terms.arithmetic(operator, self.fixed, other.fixed);
        self.counts.extend(other.counts.into_iter().map(|count| Count { weight: sign * count.weight, ..count }));
    }

    /// Gives the true total where that is within the bounds, and otherwise one on the same side of
    /// them. Nothing if that needs too high a cap.
    pub fn capped(&self, terms: &mut Terms, within: Bounds) -> Option<Capped> {
        let counts: Vec<&Count> = self.counts.iter().filter(|count| count.body != FALSE).collect();
        let is_mixed = counts.iter().any(|count| count.weight > 0) && counts.iter().any(|count| count.weight < 0);
        let (fixed, mut result) = (terms.bounds(self.fixed), Capped { gains: ZERO, losses: ZERO, excess: FALSE });
        for count in counts {
            let (room, side) = match count.weight {
                1.. => (within.high.saturating_sub(fixed.low), &mut result.gains),
                _ => (fixed.high.saturating_sub(within.low), &mut result.losses),
            };
            let cap = Some(room.max(0) / count.weight.abs()).filter(|cap| *cap < MAX_CAP)? + 1;
            let (mut amount, mut reached) = (ZERO, FALSE);
            for number in 1..=cap {
                reached = terms.at_least(number as usize, count.var, count.body);
                let then = terms.number(number * count.weight.abs());
                amount = terms.if_else(reached, then, amount);
            }
            *side = terms.arithmetic(Arithmetic::Add, *side, amount);
            result.excess = terms.or([result.excess, if is_mixed { reached } else { FALSE }]);
        }
        Some(result)
    }
}

impl Capped {
    pub fn total(&self, terms: &mut Terms, fixed: Term) -> Term {
        let gained = terms.arithmetic(Arithmetic::Add, fixed, self.gains);
        terms.arithmetic(Arithmetic::Subtract, gained, self.losses)
    }
}

impl Reader<'_, '_> {
    pub fn tally(&mut self, node: &Node) -> Covered<Tally> {
        let mut sum = Tally::of(ZERO);
        match &node.kind {
            _ if !has_count(node) => sum.fixed = self.typed(node, &Type::Number)?,
            Kind::Quantified(count) => {
                self.expand(&count.bindings, count.filter.as_ref(), &mut |reader, filter, vars| {
                    let body = reader.condition(&count.body)?;
                    let (body, one) = (reader.terms().and([filter, body]), reader.terms().number(1));
                    match *vars {
                        [] => {
                            let amount = reader.terms().if_else(body, one, ZERO);
                            sum.fixed = reader.calculate(Arithmetic::Add, sum.fixed, amount, &node.span)?;
                        }
                        [var] => sum.counts.push(Count { weight: 1, var, body }),
                        _ => return Err(reader.obstacle(&node.span, "a count of pairs of agents")),
                    }
                    Ok(())
                })?
            }
            _ => {
                for (is_subtracted, part) in summands(node).unwrap_or_default() {
                    let part = self.tally(part)?;
                    sum.add(self.terms(), part, is_subtracted);
                    self.spend(sum.fixed, &node.span)?;
                }
            }
        }
        Ok(sum)
    }

    /// A count that stands where nothing bounds it.
    pub fn plain_count(&mut self, node: &Node) -> Covered<Term> {
        let tally = self.tally(node)?;
        let construct = "a count of agents that is not simply added, compared or stored";
        if tally.counts.is_empty() { Ok(tally.fixed) } else { Err(self.in_whole_text(&node.span, construct)) }
    }

    /// Two numbers that compare as the two sides do.
    pub fn counted_sides(&mut self, how: Comparison, left: &Node, right: &Node, span: &Span) -> Covered<(Term, Term)> {
        let (mut difference, right) = (self.tally(left)?, self.tally(right)?);
        difference.add(self.terms(), right, true);
        // A difference needs to be exact only between the values that the comparison tells apart.
        let within = match how {
            Comparison::Less | Comparison::AtLeast => Bounds { low: 0, high: -1 },
            Comparison::Greater | Comparison::AtMost => Bounds { low: 1, high: 0 },
            Comparison::Equal | Comparison::NotEqual => Bounds::exactly(0),
        };
        let capped = self.capped(&difference, within, span)?;
        if capped.gains == ZERO {
            return Ok((difference.fixed, capped.losses));
        }
        Ok((capped.gains, self.terms().arithmetic(Arithmetic::Subtract, ZERO, difference.fixed)))
    }

    pub fn capped(&mut self, tally: &Tally, within: Bounds, span: &Span) -> Covered<Capped> {
        match tally.capped(self.terms(), within) {
            Some(capped) if capped.gains == ZERO || capped.losses == ZERO => Ok(capped),
            Some(_) => Err(self.obstacle(span, "a comparison or a difference of two counts")),
            None => Err(self.obstacle(span, &format!("counting beyond {MAX_CAP} agents"))),
        }
    }
}
