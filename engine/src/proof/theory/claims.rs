//! Invariants: which formulas are one, and what they say of a single state.

use super::names::Global;
use super::{Covered, Theory};
use crate::compile::family_as_forall;
use crate::diagnostic::Place;
use crate::model::Quantifier;
use crate::project::{Element, Field, Project};
use crate::proof::terms::{TRUE, Term};
use crate::syntax::{self, Binder, Kind, Modal, Node, Quantified, Temporal};

/// That an invariant's condition has a value and is true.
#[derive(Clone, Copy)]
pub struct Claim {
    pub now: Term,
    pub next: Term,
}

pub fn is_invariant(project: &Project, formula: &str) -> bool {
    syntax::formula(formula).is_ok_and(|sentence| condition_of(&sentence.body, &constants(project)).is_some())
}

/// A lemma as a formula. It may leave out the `AG`, which is then put around it.
pub fn as_property(lemma: &str) -> String {
    let is_condition = syntax::formula(lemma).is_ok_and(|sentence| is_plain(&sentence.body));
    if is_condition && syntax::expression(lemma).is_ok() { format!("AG({lemma}\n)") } else { lemma.to_owned() }
}

impl Theory<'_> {
    /// Takes an invariant, or the condition that one is about.
    pub fn claim(&mut self, text: &str, home: Option<(Element, Field)>) -> Covered<Claim> {
        let (fixed, mut readings) = (constants(self.project), [TRUE; 2]);
        for (is_next, reading) in [false, true].into_iter().zip(&mut readings) {
            let mut reader = self.reader(text, home);
            let body = reader.parse(syntax::formula)?.body;
            let node = condition_of(&body, &fixed).unwrap_or(body);
            reader.is_next = is_next;
            let (holds, fault) = (reader.condition(&node)?, reader.fault(TRUE));
            let is_defined = self.terms.not(fault);
            let both = self.terms.and([is_defined, holds]);
            *reading = self.check_size(both, Place::Whole)?;
        }
        Ok(Claim { now: readings[0], next: readings[1] })
    }

    /// Fairness does not matter to an invariant, but a condition without a value is a model fault.
    pub(super) fn read_fairness(&mut self) -> Covered<()> {
        let project = self.project;
        for (index, condition) in project.fairness.iter().enumerate() {
            let text = family_as_forall(condition).unwrap_or_else(|| condition.clone());
            let mut reader = self.reader(&text, Some((Element::Fairness(index), Field::Text)));
            let body = reader.parse(syntax::formula)?.body;
            reader.condition(&body)?;
            let fault = reader.fault(TRUE);
            self.stuck = self.terms.or([self.stuck, fault]);
        }
        Ok(())
    }

    /// One that is not covered is an obstacle only to the formulas that use it.
    pub(super) fn read_propositions(&mut self) {
        let project = self.project;
        for (index, definition) in project.propositions.iter().enumerate() {
            let mut read = |is_next| {
                let mut reader = self.reader(&definition.text, Some((Element::Proposition(index), Field::Text)));
                reader.is_next = is_next;
                Ok((reader.test()?, reader.fault(TRUE)))
            };
            let readings: Covered<_> = read(false).and_then(|now| Ok([now, read(true)?]));
            self.globals.insert(&definition.name, readings.map(Global::Proposition));
        }
    }
}

fn constants(project: &Project) -> Vec<&str> {
    project.constants.iter().map(|constant| constant.name.as_str()).collect()
}

fn is_plain(node: &Node) -> bool {
    !node.contains(&|node| matches!(node.kind, Kind::Modal(_)))
}

/// The condition that an invariant asks of every reachable state. The `fixed` names never change.
fn condition_of<'t>(node: &Node<'t>, fixed: &[&str]) -> Option<Node<'t>> {
    let is_fixed = |node: &Node, fixed: &[&str]| {
        !node.contains(&|part| match &part.kind {
            Kind::Name(name) => !fixed.contains(name),
            Kind::Number(_) | Kind::Boolean(_) | Kind::Nobody | Kind::Compare(..) | Kind::Chain(..) => false,
            kind => !matches!(kind, Kind::Not(_) | Kind::And(_) | Kind::Or(_)),
        })
    };
    let kind = match &node.kind {
        Kind::Modal(modal) => match &**modal {
            Modal::Branching(Quantifier::All, Temporal::Always(body, None))
            | Modal::Linear(Temporal::Always(body, None)) => return is_plain(body).then(|| (**body).clone()),
            Modal::Paths(Quantifier::All, body) => return condition_of(body, fixed),
            _ => return None,
        },
        Kind::Not(operand) => {
            let Kind::Modal(modal) = &operand.kind else { return None };
            match &**modal {
                Modal::Branching(Quantifier::Exists, Temporal::Eventually(body, None))
                | Modal::Linear(Temporal::Eventually(body, None))
                    if is_plain(body) =>
                {
                    Kind::Not(body.clone())
                }
                _ => return None,
            }
        }
        Kind::And(parts) => Kind::And(parts.iter().map(|part| condition_of(part, fixed)).collect::<Option<_>>()?),
        Kind::Implies(premise, rest) if is_fixed(premise, fixed) => {
            Kind::Implies(premise.clone(), Box::new(condition_of(rest, fixed)?))
        }
        Kind::Quantified(family) if family.binder == Binder::Forall => {
            let names = family.bindings.iter().map(|binding| binding.name.text);
            let fixed: Vec<&str> = fixed.iter().copied().chain(names).collect();
            let body = condition_of(&family.body, &fixed);
            let body = body.filter(|_| family.filter.iter().all(|filter| is_fixed(filter, &fixed)))?;
            let (bindings, filter) = (family.bindings.clone(), family.filter.clone());
            Kind::Quantified(Box::new(Quantified { binder: Binder::Forall, bindings, filter, body }))
        }
        _ => return None,
    };
    Some(Node { kind, span: node.span.clone(), parenthesized: node.parenthesized })
}
