//! Proofs for any number of agents.

use cellwright_engine::model::Model;
use cellwright_engine::proof::{Breach, Case, Finding, Lemma, Proof, Status};
use serde_json::{Value, json};

use crate::describe::traces;

pub fn to_lines(_model: &Model, finding: &Finding) -> Vec<String> {
    match finding {
        Finding::Failure(instance) => vec![format!("first at {instance}")],
        Finding::Induction(proof) => {
            let lemma = |lemma: &Lemma| match lemma.name.as_ref().filter(|name| **name != lemma.text) {
                Some(name) => format!("  {name}: {}", lemma.text),
                None => format!("  {}", lemma.text),
            };
            [proof.summary()].into_iter().chain(proof.lemmas.iter().map(lemma)).collect()
        }
        Finding::Obstacle(_) | Finding::NoInvariant => Vec::new(),
    }
}

/// The steps that break an induction. One round can break several cases.
pub fn breach_lines(name: &str, proof: &Proof) -> Vec<String> {
    let (mut lines, mut shown) = (Vec::new(), Vec::new());
    for case in &proof.cases {
        if let Status::Broken(breach) = &case.status
            && !shown.contains(&breach)
        {
            lines
                .extend([String::new(), format!("A step that breaks the induction for {name}, in case {}", case.name)]);
            lines.push(breach.caption());
            lines.extend(traces::to_lines(&breach.model, &breach.trace, &[]));
            shown.push(breach);
        }
    }
    lines
}

pub fn add_to_json(property: &mut Value, _model: &Model, finding: &Finding) {
    match finding {
        Finding::Failure(instance) => {
            property["size"] = instance.size().into();
            property["sizes"] = instance.sizes.iter().cloned().collect();
        }
        Finding::Induction(proof) => {
            let lemmas = proof.lemmas.iter().map(|lemma| json!({"name": lemma.name, "formula": lemma.text}));
            property["lemmas"] = lemmas.collect();
            property["cases"] = proof.cases.iter().map(case_to_json).collect();
        }
        Finding::Obstacle(obstacle) => property["construct"] = obstacle.message.as_str().into(),
        Finding::NoInvariant => {}
    }
}

fn case_to_json(case: &Case) -> Value {
    let mut value = json!({"name": case.name, "status": case.status.name()});
    if let Status::Broken(Breach { size, model, trace, .. }) = &case.status {
        value["size"] = (*size).into();
        value["step"] = traces::to_json(model, trace);
    }
    value
}
