//! Claims in plain words.

use super::tree::Cursor;
use crate::logic::Claim;
use crate::model::{Domain, ExprId, Formula, Knowledge, Model, Quantifier, State, Temporal, VarId, shortened};
use crate::step::{Ending, Trace};

/// A clause that says that the claim is right.
pub fn words(model: &Model, claim: Claim) -> String {
    let (value, is) = (claim.value, if claim.value { "is" } else { "is not" });
    let stated = |formula| part(model, Claim::new(formula, true));
    match claim.formula {
        Formula::Atom(condition, text) => match state_test(model, *condition, text) {
            Some((agent, state)) => format!("{agent} {is} in the state {state}"),
            None => format!("{text} is {value}"),
        },
        Formula::Allowed(agent, action) => {
            let agent = &model.agents[*agent];
            format!("{}.{} {is} allowed", agent.name, agent.actions[*action].label())
        }
        Formula::Not(operand) => words(model, Claim::new(operand, !value)),
        Formula::Implies(left, right) if value => format!("if {}, then {}", stated(left), stated(right)),
        Formula::Iff(left, right) => format!("{} exactly when {}", stated(left), part(model, Claim::new(right, value))),
        _ if let Some(alternatives) = claim.alternatives() => {
            let all = |claims: Vec<Claim>| shortened(claims.into_iter().map(|claim| part(model, claim)), " and ");
            shortened(alternatives.into_iter().map(all), " or ")
        }
        Formula::Branching(quantifier, temporal) if let Some(words) = of_runs(model, *quantifier, temporal, value) => {
            words
        }
        Formula::Knows(kind, agents, known) => {
            let (who, known) = (model.list_agents(agents), stated(known));
            match (kind, value) {
                (_, true) if agents.len() == 1 => format!("{who} knows that {known}"),
                (_, false) if agents.len() == 1 => format!("{who} does not know that {known}"),
                (Knowledge::Everybody, true) => format!("each of {who} knows that {known}"),
                (Knowledge::Everybody, false) => format!("not each of {who} knows that {known}"),
                (Knowledge::Distributed, true) => format!("{who} together know that {known}"),
                (Knowledge::Distributed, false) => format!("even together, {who} do not know that {known}"),
                (Knowledge::Common, _) => format!("it {is} common knowledge among {who} that {known}"),
            }
        }
        formula => format!("{} is {value}", model.describe(formula)),
    }
}

/// Such as "step 2" or, for a step of another run than `home`, "step 2 of run 3".
pub fn step_name(at: Cursor, home: usize) -> String {
    if at.run == home { format!("step {}", at.step) } else { format!("step {} of run {}", at.step, at.run + 1) }
}

/// Of a run that ends in a loop.
pub fn looping(trace: &Trace) -> String {
    let Ending::Loop(start) = trace.ending else { return "goes on".to_owned() };
    format!("loops from step {} back to step {start}", trace.rounds.len())
}

pub fn values(model: &Model, variables: &[VarId], state: &State) -> String {
    let value = |id: &VarId| format!("{} = {}", model.variable_name(*id), model.value_name(*id, state[*id]));
    shortened(variables.iter().map(value), ", ")
}

/// A list inside a longer clause needs parentheses.
fn part(model: &Model, claim: Claim) -> String {
    match claim.formula {
        Formula::Not(operand) => part(model, Claim::new(operand, !claim.value)),
        Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => part(model, Claim::new(&parts[0], claim.value)),
        formula if formula.is_boolean() => format!("({})", words(model, claim)),
        _ => words(model, claim),
    }
}

/// The agent and the drawn state of an atom such as `Robot[1].idle`.
fn state_test<'t>(model: &Model, condition: ExprId, text: &'t str) -> Option<(&'t str, &'t str)> {
    let (agent, state) = text.rsplit_once('.')?;
    let variable = *model.exprs.reads([condition]).variables.first()?;
    let owner = &model.agents[model.variables[variable].owner];
    let is_state =
        matches!(&model.variables[variable].domain, Domain::Named(names) if names.iter().any(|name| name == state));
    (owner.name == agent && owner.location == Some(variable) && is_state).then_some((agent, state))
}

fn of_runs(model: &Model, quantifier: Quantifier, temporal: &Temporal, value: bool) -> Option<String> {
    let which = if value == (quantifier == Quantifier::Exists) { "some" } else { "every" };
    let said = |formula, value| part(model, Claim::new(formula, value));
    let rounds = temporal.deadline().map(|rounds| format!("{rounds} round{}", if rounds == 1 { "" } else { "s" }));
    let within = rounds.as_ref().map_or(String::new(), |rounds| format!(" within {rounds}"));
    Some(match (temporal, value) {
        (Temporal::Next(next), _) => format!("after {which} next round {}", said(next, value)),
        (Temporal::Eventually(goal, _), false) if quantifier == Quantifier::Exists => {
            format!("no run from there reaches{within} a point where {}", said(goal, true))
        }
        (Temporal::Eventually(goal, _), true) | (Temporal::Always(goal, _), false) => {
            format!("{which} run from there reaches{within} a point where {}", said(goal, value))
        }
        (Temporal::Always(hold, _), true) | (Temporal::Eventually(hold, _), false) => {
            let long = rounds.map_or("forever".to_owned(), |rounds| format!("for {rounds}"));
            format!("on {which} run from there it stays so {long} that {}", said(hold, value))
        }
        (Temporal::Until(..), _) => return None,
    })
}
