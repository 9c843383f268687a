//! What a coalition can force within a budget: RB±ATL, after Alechina, Logan, Nguyen and Raimondi,
//! "Decidable Model-Checking for a Resource Logic with Production of Resources" (2014).
//!
//! Instead of searching for one budget, each state gets the antichain of its least sufficient ones, as in
//! Juhl, Larsen and Raskin, "Optimal Bounds for Multiweighted and Parametrised Energy Games" (2013).

mod account;
mod admit;
mod agenda;
mod antichain;
mod arena;
mod bracket;
mod contest;
mod cycles;
mod fixpoint;
mod guide;
mod problem;
mod stock;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use crate::check::{Answer, Detail, Verdict, answer_with};
use crate::control::{Control, Stopped};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::Logic;
use crate::model::{Amount, Budget, Formula, Model, Property, PropertyId, Size};
use crate::space::{ExplicitSpace, Graph, ListedSet, Space, with_listed};
pub use account::{ANY_LEVEL, Account};
pub(crate) use admit::{admitted, has, may_always_wait, takes_remaining};
use antichain::Antichain;
use bracket::Bracket;
pub use contest::Side;
pub(crate) use guide::{Victory, with_guide};
use problem::Problem;
pub use stock::with_shared_stock;

pub(crate) type Listed<'s, 'a> = Logic<'s, ExplicitSpace<'a>>;
pub(crate) type Solving<T> = Result<T, Trouble>;

const UNDECIDED: &str = "with several resources and \"G\", the budgets that are known to suffice and those that are \
                         known to fail have not met";

/// The answer to `=?`.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// The amounts that were asked for, such as `energy` or `Robot[1].energy`.
    pub accounts: Vec<String>,
    /// The least budgets that suffice, in order, each with an amount for each account.
    pub budgets: Vec<Vec<i64>>,
    /// If the verdict is unknown: every budget that suffices is at or above one of these, and `budgets` has
    /// the least that are known to.
    pub not_ruled_out: Option<Vec<Vec<i64>>>,
}

pub(crate) enum Trouble {
    Stopped(Stopped),
    /// What adds up to too much, and where, if one transition is to blame.
    Overflow(String, Option<Place>),
    /// The two sides of a bracket have not met.
    Undecided,
}

/// Answers each of the properties exactly once. No model fault may be reachable.
pub(crate) fn check(
    model: &Arc<Model>,
    properties: &[PropertyId],
    control: &Control,
    on_answer: &mut dyn FnMut(PropertyId, Answer),
) {
    let mut asked = Vec::new();
    for &id in properties {
        match admitted(model, &model.properties[id]) {
            Ok(formula) => asked.push((id, formula)),
            Err(verdict) => on_answer(id, verdict.into()),
        }
    }
    if asked.is_empty() {
        return;
    }
    let answer_each = |space: &ExplicitSpace, tell: &dyn Fn((PropertyId, Answer))| {
        for (id, formula) in &asked {
            let property = &model.properties[*id];
            control.report(|progress| progress.phase = format!("checking {}", property.name));
            tell((*id, answer(space, *id, formula).unwrap_or_else(|trouble| trouble.verdict(property).into())));
        }
    };
    if let Err(stopped) = with_listed(model, control, answer_each, |(id, answer)| on_answer(id, answer)) {
        asked.iter().for_each(|(id, _)| on_answer(*id, Verdict::Unknown(stopped.to_string()).into()));
    }
}

fn answer(space: &ExplicitSpace, id: PropertyId, formula: &Formula) -> Solving<Answer> {
    static TRUE: Formula = Formula::And(Vec::new());
    let logic = Logic::new(space)?;
    // This finds the states in which a part of the property has no value.
    let trivial = answer_with(&logic, id, &TRUE)?;
    if trivial.verdict != Verdict::Holds {
        return Ok(trivial);
    }
    decide_budgets(&logic, formula, space.initial())?;
    let mut answer = match formula {
        Formula::Budget(budget) if has(budget, Size::Asked) => least_budgets(&logic, budget)?.into_answer(),
        _ => answer_with(&logic, id, formula)?,
    };
    add_overflows(space.model(), formula, &mut answer.warnings);
    Ok(answer)
}

/// Tells the logic where each operator with a given budget holds, at least among some states.
pub(crate) fn decide_budgets<'s>(logic: &Listed<'s, '_>, formula: &'s Formula, among: &ListedSet) -> Solving<()> {
    let (space, reachable) = (logic.space, logic.space.reachable());
    for operand in formula.operands() {
        decide_budgets(logic, operand, if formula.is_boolean() { among } else { reachable })?;
    }
    let Formula::Budget(budget) = formula else { return Ok(()) };
    if takes_remaining(formula) || has(budget, Size::Asked) {
        return Ok(());
    }
    let problem = Problem::new(logic, budget)?;
    let given = given_amounts(&budget.amounts);
    let winning = |sufficient: &[Antichain], states: &ListedSet| -> ListedSet {
        states.iter().filter(|state| sufficient[*state as usize].contains(&given)).collect()
    };
    let bracket = Bracket::close(&problem, space.control(), |sufficient| winning(sufficient, among))?;
    let sure = winning(&bracket.sure.sufficient, reachable);
    if !winning(&bracket.possible().sufficient, among).is_subset(&sure) {
        return Err(Trouble::Undecided);
    }
    Ok(logic.assume(formula, sure)?)
}

pub(crate) fn given_amounts(amounts: &[Amount]) -> Vec<i64> {
    let given = |size| if let Size::Given(size) = size { Some(size) } else { None };
    amounts.iter().filter_map(|amount| given(amount.size)).collect()
}

/// The least budgets that suffice in every initial state.
pub(crate) fn least_budgets<'s>(logic: &Listed<'s, '_>, budget: &'s Budget) -> Solving<Finding> {
    let (space, problem) = (logic.space, Problem::new(logic, budget)?);
    let asked = Vec::from_iter((0..budget.amounts.len()).filter(|axis| budget.amounts[*axis].size == Size::Asked));
    let least = |sufficient: &[Antichain]| -> Vec<Vec<i64>> {
        let mut everywhere = Antichain::whole(budget.amounts.len(), 0);
        space.initial().iter().for_each(|state| everywhere.intersect_with(&sufficient[state as usize]));
        let position = |axis| asked.partition_point(|other| *other < axis);
        problem.within_given(&everywhere, asked.len(), position).points().map(<[i64]>::to_vec).collect()
    };
    let bracket = Bracket::close(&problem, space.control(), least)?;
    let (budgets, possible) = (least(&bracket.sure.sufficient), least(&bracket.possible().sufficient));
    let not_ruled_out = (possible != budgets).then_some(possible);
    let accounts = asked.iter().map(|axis| problem.accounts[*axis].name.clone()).collect();
    Ok(Finding { accounts, budgets, not_ruled_out })
}

/// Warns of amounts that do not fit into their resource's capacity.
fn add_overflows(model: &Model, formula: &Formula, warnings: &mut Vec<String>) {
    for amount in if let Formula::Budget(budget) = formula { &budget.amounts[..] } else { &[] } {
        let resource = &model.resources[amount.resource];
        if let (Size::Given(size), Some(capacity)) = (amount.size, resource.capacity) {
            let warning = format!("a budget of {size} {} counts as {capacity}, its capacity", resource.name);
            warnings.extend((size > capacity && !warnings.contains(&warning)).then_some(warning));
        }
    }
    formula.operands().into_iter().for_each(|operand| add_overflows(model, operand, warnings));
}

impl Finding {
    fn into_answer(self) -> Answer {
        let verdict =
            if self.not_ruled_out.is_some() { Verdict::Unknown(UNDECIDED.to_owned()) } else { Verdict::Value };
        Answer { detail: Some(Detail::Budget(Arc::new(self))), ..verdict.into() }
    }
}

impl Trouble {
    pub fn verdict(self, property: &Property) -> Verdict {
        match self {
            Self::Stopped(stopped) => Verdict::Unknown(stopped.to_string()),
            Self::Undecided => Verdict::Unknown(UNDECIDED.to_owned()),
            Self::Overflow(subject, place) => {
                let place = place.unwrap_or_else(|| property.origin.clone());
                Verdict::Error(Diagnostic::error(place, format!("{subject} add up to more than 2^60")))
            }
        }
    }
}

impl From<Stopped> for Trouble {
    fn from(stopped: Stopped) -> Self {
        Self::Stopped(stopped)
    }
}
