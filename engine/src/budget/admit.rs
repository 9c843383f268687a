//! Decides whether a formula with budgets can be asked, and spells out what `remaining` stands for.
//!
//! The refused forms are those that Alechina, Bulling, Logan and Nguyen show to be undecidable in
//! "On the Boundary of (Un)decidability: Decidable Model-Checking for a Fragment of Resource Agent
//! Logic" (2015).

use crate::check::Verdict;
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::unsupported;
use crate::model::{AgentId, Amount, Budget, ExprId, Formula, Model, Property, Size};

/// What stands between a formula and the budget operator round it.
#[derive(Clone, Copy)]
struct Setting<'s> {
    /// The coalition and the amounts of that operator.
    outer: Option<(&'s [AgentId], &'s [Amount])>,
    /// Nothing below `<->`, which is both.
    is_positive: Option<bool>,
    is_interrupted: bool,
}

struct Admission<'a> {
    model: &'a Model,
    place: &'a Place,
}

/// The property's formula, in which every budget has an amount and every `remaining` has one to take.
pub fn admitted(model: &Model, property: &Property) -> Result<Formula, Verdict> {
    let mut formula = property.formula.clone().map_err(Verdict::Error)?;
    let admission = Admission { model, place: &property.origin };
    let asks = |part: &Formula| matches!(part, Formula::Budget(budget) if has(budget, Size::Asked));
    if formula.operands().into_iter().any(|operand| operand.contains(&asks)) {
        let refusal =
            admission.refusal("\"?\" gives budgets and not a truth value, so it cannot be part of a larger formula");
        return Err(Verdict::Error(refusal.with_remedy("ask for it in a property of its own")));
    }
    let setting = Setting { outer: None, is_positive: Some(true), is_interrupted: false };
    admission.resolve(&mut formula, setting).map_err(Verdict::Error)?;
    let has_budget = formula.contains(&|part| matches!(part, Formula::Budget(_)));
    let unfair = (has_budget && !model.fairness.is_empty()).then(|| {
        "a budget cannot be combined with fairness: fairness says that something happens in the end, but not at what cost"
            .to_owned()
    });
    let mut unlimited = formula.clone();
    lift_budgets(&mut unlimited);
    unsupported(model, &unlimited).or(unfair).map_or(Ok(formula), |reason| Err(Verdict::Unknown(reason)))
}

pub fn has(budget: &Budget, size: Size) -> bool {
    budget.amounts.iter().any(|amount| amount.size == size)
}

/// Whether the formula's truth depends on what an enclosing budget has left.
pub fn takes_remaining(formula: &Formula) -> bool {
    match formula {
        Formula::Budget(budget) => has(budget, Size::Remaining),
        _ => formula.is_boolean() && formula.operands().into_iter().any(takes_remaining),
    }
}

/// Whether the agent can do nothing, free of charge, in every state.
pub fn may_always_wait(model: &Model, agent: AgentId) -> bool {
    let mut moves = model.agents[agent].moves.iter();
    moves.any(|own| own.guard == ExprId::TRUE && own.transitions.is_empty() && own.costs.is_empty())
}

fn lift_budgets(formula: &mut Formula) {
    if let Formula::Budget(budget) = formula {
        *formula = Formula::Strategy(budget.coalition.clone(), budget.goal.clone());
    }
    formula.operands_mut().into_iter().for_each(lift_budgets);
}

impl Admission<'_> {
    fn resolve(&self, formula: &mut Formula, setting: Setting) -> Result<(), Diagnostic> {
        let Formula::Budget(budget) = formula else { return self.resolve_operands(formula, setting) };
        if has(budget, Size::Remaining) {
            budget.amounts = self.inherited(budget, setting)?;
        }
        let (coalition, amounts) = (budget.coalition.clone(), budget.amounts.clone());
        if amounts.is_empty() {
            *formula = Formula::Strategy(coalition.clone(), budget.goal.clone());
        }
        let inside = Setting { outer: Some((&coalition, &amounts)), is_positive: Some(true), is_interrupted: false };
        formula.operands_mut().into_iter().try_for_each(|operand| self.resolve(operand, inside))
    }

    fn resolve_operands(&self, formula: &mut Formula, setting: Setting) -> Result<(), Diagnostic> {
        let is_interrupted = setting.is_interrupted || !formula.is_boolean();
        let is_positive = setting.is_positive.filter(|_| !matches!(formula, Formula::Iff(..)));
        let negates_first = matches!(formula, Formula::Not(_) | Formula::Implies(..));
        formula.operands_mut().into_iter().enumerate().try_for_each(|(position, operand)| {
            let is_positive = is_positive.map(|is_positive| is_positive != (negates_first && position == 0));
            self.resolve(operand, Setting { is_positive, is_interrupted, ..setting })
        })
    }

    /// The amounts with one `remaining` for each amount of the enclosing budget that is taken over.
    fn inherited(&self, budget: &Budget, setting: Setting) -> Result<Vec<Amount>, Diagnostic> {
        let outer = self.source(budget, setting)?;
        let mut amounts = Vec::new();
        for amount in &budget.amounts {
            if amount.size != Size::Remaining {
                amounts.push(*amount);
                continue;
            }
            for source in outer.iter().filter(|source| source.resource == amount.resource) {
                let is_taken = match (source.holder, amount.holder) {
                    (None, None) => true,
                    (Some(holder), None) => budget.coalition.contains(&holder),
                    (Some(holder), Some(taker)) => holder == taker,
                    (None, Some(_)) => {
                        let (own, pooled) = (self.model.amount_name(amount), self.model.amount_name(source));
                        return Err(
                            self.refusal(format!("nothing remains of {own}, as the budget round it pools {pooled}"))
                        );
                    }
                };
                amounts.extend(is_taken.then_some(Amount { size: Size::Remaining, ..*source }));
            }
        }
        Ok(amounts)
    }

    fn source<'s>(&self, budget: &Budget, setting: Setting<'s>) -> Result<&'s [Amount], Diagnostic> {
        let Some((coalition, amounts)) = setting.outer else {
            return Err(self.refusal("\"remaining\" needs a budget round it, of which something can remain"));
        };
        let fresh = "give the inner operator a budget of its own";
        if setting.is_positive != Some(true) {
            return Err(self.refusal("\"remaining\" under a negation makes checking undecidable").with_remedy(fresh));
        }
        if setting.is_interrupted {
            let message = "\"remaining\" cannot be passed through another operator, whose rounds no budget pays for";
            return Err(self.refusal(message).with_remedy(fresh));
        }
        match coalition.iter().chain(&budget.coalition).find(|agent| !may_always_wait(self.model, **agent)) {
            Some(agent) => {
                let template = &self.model.agents[*agent].template;
                let message = format!(
                    "\"remaining\" makes checking undecidable unless the coalition may always wait, and {template} may not"
                );
                Err(self.refusal(message).with_remedy(format!("let {template} wait at any time, or {fresh}")))
            }
            None => Ok(amounts),
        }
    }

    fn refusal(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.place.clone(), message)
    }
}
