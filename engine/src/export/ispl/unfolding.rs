//! Rewrites formulas and fairness until they use only what ISPL has.

use index_vec::index_vec;

use super::{Checked, inexpressible};
use crate::diagnostic::Place;
use crate::model::{
    AgentId, Domain, ENVIRONMENT, ExprId, Fairness, Formula, Knowledge, Model, MoveId, Quantifier, Rule, Temporal,
    Update, Variable,
};
use crate::project::Element;

const MAX_DEADLINE: u32 = 50;
const MAX_PARTS: usize = 500_000;

/// Unfolds one formula. An error names what stands in the way.
struct Unfolder<'m> {
    model: &'m Model,
    parts: usize,
}

pub fn unfolded(model: &Model, formula: &Formula, place: &Place) -> Checked<Formula> {
    Unfolder { model, parts: 0 }.formula(formula).map_err(|construct| inexpressible(place, &construct))
}

impl Unfolder<'_> {
    fn formula(&mut self, formula: &Formula) -> Result<Formula, String> {
        let mut formula = formula.clone();
        while let Some(rewritten) = self.rewritten(&formula)? {
            formula = rewritten;
        }
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(format!("a formula that unfolds to more than {MAX_PARTS} parts"));
        }
        for operand in formula.operands_mut() {
            *operand = self.formula(operand)?;
        }
        Ok(formula)
    }

    /// An equivalent formula, if ISPL lacks the outermost operator of this one.
    fn rewritten(&self, formula: &Formula) -> Result<Option<Formula>, String> {
        let not = |operand: &Formula| Formula::Not(Box::new(operand.clone()));
        let branching = |quantifier, goal| Formula::Branching(quantifier, Box::new(goal));
        Ok(Some(match formula {
            Formula::Allowed(agent, action) => {
                let (agent, action) = (&self.model.agents[*agent], &self.model.agents[*agent].actions[*action]);
                Formula::Atom(action.allowed, format!("{} may {}", agent.name, action.label()))
            }
            Formula::And(parts) if parts.is_empty() => Formula::Atom(ExprId::TRUE, String::new()),
            Formula::Or(parts) if parts.is_empty() => Formula::Atom(ExprId::FALSE, String::new()),
            Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => parts[0].clone(),
            Formula::Iff(left, right) => Formula::And(vec![
                Formula::Implies(left.clone(), right.clone()),
                Formula::Implies(right.clone(), left.clone()),
            ]),
            // A project's environment sees everything, so it knows whatever is true.
            Formula::Knows(kind, agents, known) if agents.contains(&ENVIRONMENT) => {
                let others: Vec<AgentId> = agents.iter().copied().filter(|agent| *agent != ENVIRONMENT).collect();
                match *kind == Knowledge::Distributed || others.is_empty() {
                    true => (**known).clone(),
                    false => Formula::Knows(*kind, others, known.clone()),
                }
            }
            Formula::Knows(_, agents, _) | Formula::Strategy(agents, _) if agents.is_empty() => {
                return Err("a group without members".to_owned());
            }
            Formula::Branching(quantifier, goal) => match &**goal {
                // With fairness, MCMAS lets an unfair state refute A(f U g).
                Temporal::Until(hold, goal, None)
                    if *quantifier == Quantifier::All && !self.model.fairness.is_empty() =>
                {
                    let broken = Temporal::Until(not(goal), Formula::And(vec![not(hold), not(goal)]), None);
                    let reached = branching(Quantifier::All, Temporal::Eventually(goal.clone(), None));
                    Formula::And(vec![not(&branching(Quantifier::Exists, broken)), reached])
                }
                _ => return first_round(goal, |goal| branching(*quantifier, goal)),
            },
            Formula::Strategy(agents, goal) => {
                return first_round(goal, |goal| Formula::Strategy(agents.clone(), Box::new(goal)));
            }
            Formula::Linear(goal) => match first_round(goal, |goal| Formula::Linear(Box::new(goal)))? {
                // ISPL drops a path quantifier that has no temporal operator below it.
                Some(now) if goal.deadline() == Some(0) => {
                    Formula::Linear(Box::new(Temporal::Until(now.clone(), now, None)))
                }
                unfolded => return Ok(unfolded),
            },
            Formula::Obliged { .. }
            | Formula::Budget(_)
            | Formula::Chance(_)
            | Formula::Robust(_)
            | Formula::Unsupported(_) => {
                return Err("probabilities, an open environment, or a budget in this place".to_owned());
            }
            _ => return Ok(None),
        }))
    }
}

/// A goal with a deadline, as what must hold now and what is left for the next round.
fn first_round(goal: &Temporal, operator: impl Fn(Temporal) -> Formula) -> Result<Option<Formula>, String> {
    let Some(deadline) = goal.deadline() else { return Ok(None) };
    if deadline > MAX_DEADLINE {
        return Err(format!("a deadline of more than {MAX_DEADLINE} rounds"));
    }
    let (next, rest) = (|goal| operator(Temporal::Next(operator(goal))), deadline.checked_sub(1));
    Ok(Some(match goal.clone() {
        Temporal::Eventually(now, _) | Temporal::Always(now, _) | Temporal::Until(_, now, _) if deadline == 0 => now,
        Temporal::Eventually(goal, _) => Formula::Or(vec![goal.clone(), next(Temporal::Eventually(goal, rest))]),
        Temporal::Always(hold, _) => Formula::And(vec![hold.clone(), next(Temporal::Always(hold, rest))]),
        Temporal::Until(hold, goal, _) => {
            Formula::Or(vec![goal.clone(), Formula::And(vec![hold.clone(), next(Temporal::Until(hold, goal, rest))])])
        }
        Temporal::Next(_) => return Ok(None),
    }))
}

/// The model with fairness of states alone. A hidden variable records each weakly fair action, which
/// adds states but changes no verdict.
pub fn with_fair_states(original: &Model) -> Checked<Model> {
    let mut model = original.clone();
    for (position, fairness) in original.fairness.iter().enumerate() {
        model.fairness[position] = Fairness::Recurring(match fairness {
            Fairness::Recurring(formula) => fair_condition(original, formula)?,
            Fairness::Weak(agent, moves) => record(&mut model, *agent, moves),
            Fairness::Strong(agent, moves) => {
                let agent = &original.agents[*agent];
                let construct = format!("the strong fairness of {}.{}", agent.template, agent.action_of(moves[0]).name);
                let refusal = inexpressible(&Place::Element(Element::Machine(agent.machine)), &construct);
                return Err(
                    refusal.with_remedy("make the action weakly fair, or state the assumption in an LTL formula")
                );
            }
        });
    }
    Ok(model)
}

fn fair_condition(model: &Model, formula: &Formula) -> Checked<Formula> {
    let unfolded = unfolded(model, formula, &Place::Whole)?;
    let is_refused = |part: &Formula| match part {
        Formula::Branching(Quantifier::All, goal) => matches!(**goal, Temporal::Eventually(..) | Temporal::Until(..)),
        Formula::Branching(Quantifier::Exists, goal) => matches!(**goal, Temporal::Always(..)),
        _ => matches!(part, Formula::Strategy(..) | Formula::Paths(..)),
    };
    if unfolded.contains(&is_refused) {
        let construct = format!("the fairness condition {}, which speaks of whole paths", model.describe(formula));
        return Err(inexpressible(&Place::Whole, &construct));
    }
    Ok(unfolded)
}

/// Gives the condition that one of the moves has just been picked, or that none is legal.
fn record(model: &mut Model, id: AgentId, moves: &[MoveId]) -> Formula {
    let (agent, exprs) = (&model.agents[id], &mut model.exprs);
    let name = match moves.iter().all(|picked| agent.moves[*picked].action == agent.moves[moves[0]].action) {
        true => format!("{} did {}", agent.name, agent.action_of(moves[0]).label()),
        false => format!("{} moved", agent.name),
    };
    let picks: Vec<ExprId> = moves.iter().map(|picked| exprs.picked(id, *picked)).collect();
    let legal = moves.iter().map(|picked| exprs.and([agent.moves[*picked].guard, agent.action_of(*picked).allowed]));
    let legal: Vec<ExprId> = legal.collect();
    let (taken, legal) = (exprs.or(picks), exprs.or(legal));
    let origin = Place::Element(Element::Machine(agent.machine));
    let variable = Variable { name: name.clone(), owner: ENVIRONMENT, domain: Domain::Boolean, origin: origin.clone() };
    let variable = model.variables.push(variable);
    let rules = index_vec![Rule { when: ExprId::TRUE, assignments: vec![(variable, taken)], chance: None, origin }];
    model.updates.push(Update { owner: ENVIRONMENT, rules });
    let recorded = model.read(variable);
    let [unrecorded, illegal] = [recorded, legal].map(|test| model.exprs.not(test));
    model.initial = model.exprs.and([model.initial, unrecorded]);
    Formula::Atom(model.exprs.or([recorded, illegal]), format!("{name} if able"))
}
