//! What happens when a move is picked: its cost, and which of its outcomes apply.

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub};

use super::reader::{Reader, Type};
use super::rounds::{Move, Occasion, Parts};
use super::writes::Author;
use super::{Covered, Template, Theory};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::Arithmetic;
use crate::project::{Element, Field, Outcome};
use crate::proof::terms::{FALSE, Term, ZERO};
use crate::syntax::{self, Kind, Node, Operator};

type Share = Option<Ratio<i64>>;

impl Theory<'_> {
    pub(super) fn read_outcomes(
        &mut self,
        party: usize,
        taken: &Move,
        occasion: &Occasion,
        parts: &mut Parts,
    ) -> Covered<()> {
        let (Template { id, drawing, .. }, index) = (&self.machines[occasion.machine], taken.transition.unwrap_or(0));
        let (id, transition) = (*id, &drawing.transitions[index]);
        let (arrow, picked) = (Element::Transition(id, index), self.picks(party, occasion.agent, taken));
        let mut faults = vec![self.cost_fault(occasion, &transition.cost, arrow, picked)?];
        let mut outcomes = Vec::new();
        for (position, outcome) in transition.outcomes.iter().enumerate() {
            let element = Element::Outcome(id, index, position);
            let mut reader = self.reader_for(occasion, &outcome.condition, Some((element, Field::Condition)));
            let condition = reader.test()?;
            faults.push(reader.fault(picked));
            outcomes.push((condition, self.share(occasion, outcome, element)?));
        }
        let unbalanced = self.is_unbalanced(&outcomes).ok_or_else(|| too_fine(arrow))?;
        faults.push(self.terms.and([picked, unbalanced]));
        let is_possible =
            |(condition, share): &(Term, Share)| if *share == Some(0.into()) { FALSE } else { *condition };
        let happens = self.happenings(party, occasion, picked, outcomes.iter().map(is_possible).collect(), parts);
        for (position, (outcome, happens)) in transition.outcomes.iter().zip(happens).enumerate() {
            let author = Author::Outcome { party, code: taken.code, position };
            let fires = self.terms.and([picked, happens]);
            self.read_effects(occasion, &outcome.effects, Element::Outcome(id, index, position), fires, author, parts)?;
            if outcome.to != transition.from {
                parts.writes.extend(self.move_to(occasion, &outcome.to, fires, author));
            }
        }
        let fault = self.terms.or(faults);
        parts.faults.push(self.terms.exists(&occasion.over, fault));
        Ok(())
    }

    /// Where each outcome happens, once the move is picked.
    fn happenings(
        &mut self,
        party: usize,
        occasion: &Occasion,
        picked: Term,
        mut conditions: Vec<Term>,
        parts: &mut Parts,
    ) -> Vec<Term> {
        if conditions.len() <= 1 {
            return conditions;
        }
        let choice = self.choice(self.parties[party].outcome, occasion.agent);
        let any = self.terms.or(conditions.iter().copied());
        conditions.insert(0, self.terms.not(any));
        let (mut chosen, mut options) = (Vec::new(), Vec::new());
        for (number, condition) in (0..).zip(conditions) {
            let number = self.terms.number(number);
            let is_chosen = self.terms.equal(choice, number);
            options.push(self.terms.and([is_chosen, condition]));
            chosen.push(is_chosen);
        }
        let some = self.terms.or(options);
        let rule = self.terms.implies(picked, some);
        parts.legal.push(self.terms.forall(&occasion.over, rule));
        chosen.split_off(1)
    }

    /// A cost changes no state, but it can be a fault.
    fn cost_fault(&mut self, occasion: &Occasion, cost: &str, arrow: Element, picked: Term) -> Covered<Term> {
        let mut reader = self.reader_for(occasion, cost, Some((arrow, Field::Cost)));
        for (_, amount) in reader.parse(syntax::costs)? {
            reader.tally(&amount)?;
        }
        Ok(reader.fault(picked))
    }

    fn share(&mut self, occasion: &Occasion, outcome: &Outcome, element: Element) -> Covered<Share> {
        if outcome.probability.trim().is_empty() {
            return Ok(None);
        }
        let mut reader = self.reader_for(occasion, &outcome.probability, Some((element, Field::Probability)));
        let node = reader.parse(syntax::probability)?;
        let share = reader.fraction(&node)?.filter(|share| *share >= 0.into());
        let share = share.filter(|_| reader.faults.iter().all(|fault| *fault == FALSE));
        share.map(Some).ok_or_else(|| reader.obstacle(&node.span, "a probability that is not a fixed number"))
    }

    /// Where only some of the outcomes that apply have a probability, or those do not sum to 1.
    fn is_unbalanced(&mut self, outcomes: &[(Term, Share)]) -> Option<Term> {
        let shares = outcomes.iter().filter_map(|(_, share)| *share);
        let scale = shares.clone().try_fold(1_i64, |scale, share| {
            scale.checked_mul(*Ratio::new(scale, *share.denom()).denom()).filter(|scale| *scale < 1 << 32)
        })?;
        let (mut total, mut weighted, mut bare) = (ZERO, FALSE, FALSE);
        for &(condition, share) in outcomes {
            let Some(share) = share else {
                bare = self.terms.or([bare, condition]);
                continue;
            };
            let amount = self.terms.number(share.min(2.into()).checked_mul(&scale.into())?.to_integer());
            let amount = self.terms.if_else(condition, amount, ZERO);
            total = self.terms.arithmetic(Arithmetic::Add, total, amount);
            weighted = self.terms.or([weighted, condition]);
        }
        let whole = self.terms.number(scale);
        let is_off = self.terms.differ(total, whole);
        let is_wrong = self.terms.or([bare, is_off]);
        Some(self.terms.and([weighted, is_wrong]))
    }
}

fn too_fine(arrow: Element) -> Diagnostic {
    Diagnostic::error(Place::Element(arrow), "probabilities with this many digits")
}

impl Reader<'_, '_> {
    /// Nothing unless the value is fixed.
    fn fraction(&mut self, node: &Node) -> Covered<Share> {
        let Kind::Chain(first, rest) = &node.kind else {
            return match node.kind {
                Kind::Decimal(digits, scale) => Ok(Some(Ratio::new(digits, scale))),
                Kind::If(_) | Kind::Negate(_) => Ok(None),
                _ => self.typed(node, &Type::Number).map(|term| self.terms().as_constant(term).map(Ratio::from)),
            };
        };
        let mut result = self.fraction(first)?;
        for (operator, right) in rest {
            result = result.zip(self.fraction(right)?).and_then(|(left, right)| match operator {
                Operator::Add => left.checked_add(&right),
                Operator::Subtract => left.checked_sub(&right),
                Operator::Multiply => left.checked_mul(&right),
                Operator::Divide => left.checked_div(&right),
                _ => None,
            });
        }
        Ok(result)
    }
}
