//! Unfolds budgets into the state, as ISPL has no costs.
//!
//! A hidden variable follows each account, and stays at -1 once it is overdrawn. It steers nothing, so
//! other formulas keep their verdicts. It starts only once, so only a budget that is asked of the initial
//! states can be unfolded.

use std::sync::Arc;

use index_vec::index_vec;

use super::{Checked, inexpressible};
use crate::budget::admitted;
use crate::check::{Question, Verdict, check};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::model::{
    AgentId, Amount, Arithmetic, Budget, Domain, ENVIRONMENT, ExprId, Formula, Model, Property, PropertyId, Rule, Size,
    Temporal, Update, Variable,
};

const OVERDRAWN: i64 = -1;
/// How often the room for production is doubled before the search for a harmless ceiling is given up.
const MOST_DOUBLINGS: u32 = 20;

struct Unfolder<'u> {
    original: &'u Model,
    control: &'u Control,
    property: &'u Property,
    model: &'u mut Model,
    warnings: &'u mut Vec<String>,
}

/// The model with strategy operators in place of the properties' budgets, and what its reader must know.
pub fn unfolded(original: &Model, properties: &[PropertyId], control: &Control) -> Checked<(Model, Vec<String>)> {
    let (mut model, mut warnings) = (original.clone(), Vec::new());
    for id in properties {
        let property = &original.properties[*id];
        if property.formula.as_ref().is_ok_and(|formula| formula.contains(&is_budget)) {
            let mut unfolder = Unfolder { original, control, property, model: &mut model, warnings: &mut warnings };
            let mut formula = admitted(original, property).map_err(|verdict| unfolder.undecided(verdict))?;
            unfolder.formula(&mut formula)?;
            model.properties[*id].formula = Ok(formula);
        }
    }
    if model.variables.len() > original.variables.len() {
        warnings.insert(0, "ISPL has no budgets, so hidden variables record what is left; they add states".to_owned());
    } else if original.agents.iter().flat_map(|agent| &agent.moves).any(|own| !own.costs.is_empty()) {
        warnings.push("ISPL has no costs, so they are left out; no formula here depends on them".to_owned());
    }
    Ok((model, warnings))
}

fn is_budget(formula: &Formula) -> bool {
    matches!(formula, Formula::Budget(_))
}

impl Unfolder<'_> {
    fn formula(&mut self, formula: &mut Formula) -> Checked<()> {
        if formula.is_boolean() {
            return formula.operands_mut().into_iter().try_for_each(|operand| self.formula(operand));
        }
        if formula.operands().into_iter().any(|operand| operand.contains(&is_budget)) {
            return Err(self.refusal("a budget inside another temporal, knowledge or strategy operator"));
        }
        let Formula::Budget(budget) = formula else { return Ok(()) };
        let mut solvent = Vec::new();
        for (amount, (start, ceiling)) in budget.amounts.iter().zip(self.ranges(budget)?) {
            solvent.push(self.account(&budget.coalition, amount, start, ceiling)?);
        }
        let solvent = Formula::Atom(self.model.exprs.and(solvent), "within budget".to_owned());
        let mut goal = budget.goal.clone();
        let (Temporal::Next(last)
        | Temporal::Eventually(last, _)
        | Temporal::Always(last, _)
        | Temporal::Until(_, last, _)) = &mut *goal;
        *last = Formula::And(vec![last.clone(), solvent]);
        *formula = Formula::Strategy(budget.coalition.clone(), goal);
        Ok(())
    }

    /// For each amount, the level at the start and the highest one that is recorded.
    fn ranges(&mut self, budget: &Budget) -> Checked<Vec<(i64, i64)>> {
        let given = |amount: &Amount| match amount.size {
            Size::Given(size) => Ok(size),
            Size::Asked | Size::Remaining => Err(self.refusal("a question for the least budgets")),
        };
        let sizes = budget.amounts.iter().map(given).collect::<Checked<Vec<i64>>>()?;
        let original = self.original;
        let productions =
            Vec::from_iter(budget.amounts.iter().map(|amount| production(original, &budget.coalition, amount)));
        let is_endless = |index: &usize| {
            original.resources[budget.amounts[*index].resource].capacity.is_none() && productions[*index] > 0
        };
        let endless = Vec::from_iter(
            (0..sizes.len()).filter(is_endless).map(|index| (&budget.amounts[index], sizes[index], productions[index])),
        );
        let capped = self.harmless_capacities(budget, &endless)?;
        for (amount, ..) in endless {
            let (name, ceiling) =
                (original.amount_name(amount), capped.resources[amount.resource].capacity.unwrap_or(0));
            let cut = format!("for \"{}\" it is cut off at {ceiling}", self.property.name);
            self.warnings.push(format!("{name} has no capacity, so {cut}, which was checked to keep the verdict"));
        }
        let range = |((amount, size), production): ((&Amount, i64), i64)| {
            let capacity = capped.resources[amount.resource].capacity.unwrap_or(size);
            (size.min(capacity), if production > 0 { capacity } else { size.min(capacity) })
        };
        Ok(budget.amounts.iter().zip(sizes).zip(productions).map(range).collect())
    }

    /// The model with capacities that keep the budget's verdict, for amounts given with their size and production.
    fn harmless_capacities(&self, budget: &Budget, endless: &[(&Amount, i64, i64)]) -> Checked<Model> {
        let mut capped = self.original.clone();
        if endless.is_empty() {
            return Ok(capped);
        }
        let verdicts = self.verdicts(&capped, budget)?;
        if verdicts == [Verdict::Fails, Verdict::Fails] {
            return Err(
                self.refusal("production without a capacity, in a budget that suffices in only some initial states")
            );
        }
        for doubling in 0..MOST_DOUBLINGS {
            for (amount, size, production) in endless {
                let capacity = &mut capped.resources[amount.resource].capacity;
                *capacity = (*capacity).max(Some(size.saturating_add(production.saturating_mul(1 << doubling))));
            }
            if self.verdicts(&capped, budget)? == verdicts {
                return Ok(capped);
            }
        }
        Err(self.refusal("this much production without a capacity"))
    }

    /// Of the budget formula and of its negation, which tell in what share of the initial states it holds.
    fn verdicts(&self, model: &Model, budget: &Budget) -> Checked<[Verdict; 2]> {
        let formula = Formula::Budget(Box::new(budget.clone()));
        let property = |formula| Property { formula: Ok(formula), off: false, ..self.property.clone() };
        let properties = index_vec![property(formula.clone()), property(Formula::Not(Box::new(formula)))];
        let model = Arc::new(Model { properties, forbids_deadlock: false, ..model.clone() });
        let report = check(&model, &Question::whole(&model), self.control, |_, _| {});
        let verdicts = [0, 1].map(|index| report.properties[index].1.verdict.clone());
        match verdicts.iter().find(|verdict| !matches!(verdict, Verdict::Holds | Verdict::Fails)) {
            Some(other) => Err(self.undecided(other.clone())),
            None => Ok(verdicts),
        }
    }

    /// Adds the variable, and gives the condition that it is not overdrawn.
    fn account(&mut self, coalition: &[AgentId], amount: &Amount, start: i64, ceiling: i64) -> Checked<ExprId> {
        let origin = self.property.origin.clone();
        let name = format!("{} left for {}", self.original.amount_name(amount), self.property.name);
        let domain = Domain::Integer { low: OVERDRAWN, high: ceiling };
        let variable = self.model.variables.push(Variable { name, owner: ENVIRONMENT, domain, origin: origin.clone() });
        let level = self.model.read(variable);
        let left = self
            .cost(coalition, amount)
            .and_then(|cost| self.model.exprs.arithmetic(Arithmetic::Subtract, level, cost));
        let left = left.ok_or_else(|| self.refusal("costs of this size"))?;
        let exprs = &mut self.model.exprs;
        let [zero, overdrawn, ceiling] = [0, OVERDRAWN, ceiling].map(|number| exprs.constant(number));
        let [was_solvent, is_solvent] = [level, left].map(|level| exprs.at_most(zero, level));
        let (is_paid, overflows) = (exprs.and([was_solvent, is_solvent]), exprs.less(ceiling, left));
        let kept = exprs.if_else(overflows, ceiling, left);
        let (next, starts) = (exprs.if_else(is_paid, kept, overdrawn), exprs.equal_to(level, start));
        self.model.initial = exprs.and([self.model.initial, starts]);
        let rules = index_vec![Rule { when: ExprId::TRUE, assignments: vec![(variable, next)], chance: None, origin }];
        self.model.updates.push(Update { owner: ENVIRONMENT, rules });
        Ok(was_solvent)
    }

    /// What a round costs the account. Nothing if that could overflow.
    fn cost(&mut self, coalition: &[AgentId], amount: &Amount) -> Option<ExprId> {
        let (exprs, mut total) = (&mut self.model.exprs, None);
        for agent in payers(coalition, amount) {
            let mut own = exprs.constant(0);
            for (id, candidate) in self.original.agents[*agent].moves.iter_enumerated() {
                for (_, cost) in candidate.costs.iter().filter(|(resource, _)| *resource == amount.resource) {
                    let is_picked = exprs.picked(*agent, id);
                    own = exprs.if_else(is_picked, *cost, own);
                }
            }
            total = Some(match total {
                None => own,
                Some(total) if self.original.resources[amount.resource].by_maximum => {
                    let is_larger = exprs.less(total, own);
                    exprs.if_else(is_larger, own, total)
                }
                Some(total) => exprs.arithmetic(Arithmetic::Add, total, own)?,
            });
        }
        total.or(Some(ExprId::FALSE))
    }

    fn undecided(&self, verdict: Verdict) -> Diagnostic {
        match verdict {
            Verdict::Error(mistake) => mistake,
            Verdict::Unknown(reason) => self.refusal(&format!("this budget: {reason}")),
            _ => unreachable!("only a question without an answer is refused"),
        }
    }

    fn refusal(&self, construct: &str) -> Diagnostic {
        inexpressible(&self.property.origin, construct).with_remedy(format!("switch off \"{}\"", self.property.name))
    }
}

fn payers<'c>(coalition: &'c [AgentId], amount: &Amount) -> impl Iterator<Item = &'c AgentId> + use<'c> {
    let holder = amount.holder;
    coalition.iter().filter(move |agent| holder.is_none_or(|holder| holder == **agent))
}

/// The most that one round can add to an account.
fn production(model: &Model, coalition: &[AgentId], amount: &Amount) -> i64 {
    let most = |agent: &AgentId| {
        let costs = model.agents[*agent].moves.iter().flat_map(|own| &own.costs);
        let costs = costs.filter(|(resource, _)| *resource == amount.resource);
        costs.map(|(_, cost)| -model.exprs.bounds(*cost).low).fold(0, i64::max)
    };
    payers(coalition, amount).map(most).fold(0, i64::saturating_add)
}
