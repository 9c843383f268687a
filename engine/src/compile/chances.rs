//! The probabilities of a transition's outcomes. Those that apply must all have one, and sum to 1,
//! or none has. A breach is an error where no state is needed to see it, and otherwise a model fault.

use super::context::{Access, Text};
use super::exclusion::stands_alone;
use super::transitions::{Occasion, liveness};
use super::types::ZERO;
use super::{Checked, Compiler, all};
use crate::diagnostic::Place;
use crate::model::{Chance, ExprId, Fault};
use crate::project::{Element, Field, MachineId, Transition};
use crate::syntax::{self, Node};

pub(super) struct Probability<'p> {
    arrow: Element,
    text: Text<'p>,
    node: Checked<Option<Node<'p>>>,
}

/// An outcome: where it applies, and how likely it is there.
type Share = (ExprId, Option<Chance>);

impl<'p> Compiler<'p> {
    pub(super) fn parse_probabilities(
        &mut self,
        id: MachineId,
        index: usize,
        of: &'p Transition,
    ) -> Vec<Probability<'p>> {
        let texts = (0..).zip(&of.outcomes).map(|(position, outcome)| {
            Text::field(Element::Outcome(id, index, position), Field::Probability, &outcome.probability)
        });
        let arrow = Element::Transition(id, index);
        texts.map(|text| Probability { arrow, text, node: self.parse_optional(text, syntax::probability) }).collect()
    }

    /// The outcomes' conditions, narrowed to where their probabilities are positive, and those probabilities.
    /// The conditions are plain if none has a quantifier over agents, which some size might decide.
    pub(super) fn lower_chances(
        &mut self,
        probabilities: &[Probability],
        conditions: Vec<ExprId>,
        is_plain: bool,
        occasion: &Occasion,
        is_picked: ExprId,
    ) -> (Vec<ExprId>, Vec<Option<Chance>>) {
        let lower = |(probability, condition): (&Probability, &ExprId)| {
            Ok((*condition, self.lower_chance(probability, *condition, occasion, is_picked)?))
        };
        let shares = match all(probabilities.iter().zip(&conditions).map(lower)) {
            Ok(shares) if shares.iter().any(|(_, chance)| chance.is_some()) => shares,
            _ => return (conditions, vec![None; probabilities.len()]),
        };
        for (applies, together) in self.groups_of_outcomes(&shares) {
            let evaluated = self.model.exprs.and([is_picked, applies]);
            let _ = self.check_shares(&probabilities[0], &together, is_plain, occasion, evaluated);
        }
        let exprs = &mut self.model.exprs;
        let narrow = |(condition, chance): Share| {
            let is_possible = chance.map_or(ExprId::TRUE, |chance| exprs.less(ZERO, chance.numerator));
            (exprs.and([condition, is_possible]), chance)
        };
        shares.into_iter().map(narrow).unzip()
    }

    fn lower_chance(
        &mut self,
        probability: &Probability,
        condition: ExprId,
        occasion: &Occasion,
        is_picked: ExprId,
    ) -> Checked<Option<Chance>> {
        let Some(node) = probability.node.as_ref().map_err(|reported| *reported)? else { return Ok(None) };
        let evaluated = self.model.exprs.and([is_picked, condition]);
        let mut context = self.context_for(probability.text, Access::Round, occasion);
        context.assume(liveness(evaluated));
        let chance = context.fraction(node)?;
        let is_negative = context.exprs().less(chance.numerator, ZERO);
        if is_negative == ExprId::TRUE && context.is_live() {
            return Err(context.error(&node.span, "a probability cannot be negative"));
        }
        context.fault(is_negative, &node.span, |_| "is a negative probability".to_owned())?;
        context.commit(evaluated).map(|()| Some(chance))
    }

    /// Outcomes under conditions that exclude each other can be summed apart, which often needs no state.
    fn groups_of_outcomes(&self, shares: &[Share]) -> Vec<(ExprId, Vec<Share>)> {
        let mut conditions: Vec<ExprId> = shares.iter().map(|(condition, _)| *condition).collect();
        conditions.sort_unstable();
        conditions.dedup();
        if stands_alone(&self.model.exprs, &conditions).contains(&false) {
            return vec![(ExprId::TRUE, shares.to_vec())];
        }
        let under =
            |condition| shares.iter().filter(move |share| share.0 == condition).map(|share| (ExprId::TRUE, share.1));
        conditions.into_iter().map(|condition| (condition, under(condition).collect())).collect()
    }

    fn check_shares(
        &mut self,
        first: &Probability,
        shares: &[Share],
        is_plain: bool,
        occasion: &Occasion,
        evaluated: ExprId,
    ) -> Checked<()> {
        let weighted: Vec<_> = shares.iter().filter_map(|(condition, chance)| Some((*condition, (*chance)?))).collect();
        let mut context = self.context_for(first.text, Access::Round, occasion);
        let total = context.total(&weighted, &(0..first.text.content.len()))?;
        let sum = context.as_ratio(total).map_or("do not sum to 1".to_owned(), |sum| format!("sum to {sum}, not to 1"));
        let exprs = context.exprs();
        let any_weighted = exprs.or(weighted.iter().map(|(condition, _)| *condition));
        let any_bare = exprs.or(shares.iter().filter(|(_, chance)| chance.is_none()).map(|(condition, _)| *condition));
        let is_whole = exprs.equal(total.numerator, total.denominator);
        let is_off = exprs.not(is_whole);
        let breaches = [
            (exprs.and([any_weighted, any_bare]), "only some of the outcomes that apply have a probability".to_owned()),
            (exprs.and([any_weighted, is_off]), format!("the probabilities of the outcomes that apply {sum}")),
        ];
        let origin = Place::Element(first.arrow);
        for (breach, message) in breaches {
            let when = self.model.exprs.and([evaluated, breach]);
            if when != ExprId::FALSE && breach == ExprId::TRUE && is_plain {
                return Err(self.error(origin, message));
            }
            let agent = self.blueprints[occasion.subject.blueprint].agent_name(occasion.subject.number);
            self.model.faults.push(Fault { when, message: format!("{agent}: {message}"), origin: origin.clone() });
        }
        Ok(())
    }
}
