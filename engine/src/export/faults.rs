//! Rules out model faults before an export, as no other tool would report one.

use std::sync::Arc;

use super::{Checked, inexpressible};
use crate::check::{Question, Verdict, check};
use crate::control::Control;
use crate::diagnostic::Place;
use crate::model::{Formula, Model, Property};

/// Refuses a reachable fault of the model or of the properties. Gives a warning if `control` cut the search short.
pub fn rule_out_faults<'p>(
    language: &str,
    model: &Model,
    properties: impl Iterator<Item = &'p Property>,
    control: &Control,
) -> Checked<Option<String>> {
    let faults = Vec::from_iter(properties.flat_map(|property| property.faults.iter().cloned()));
    // Settings can leave an agent without a legal action.
    if model.faults.is_empty() && faults.is_empty() && !model.has_settings() {
        return Ok(None);
    }
    let (name, text, formula) = (String::new(), String::new(), Ok(Formula::And(Vec::new())));
    let properties = vec![Property { name, text, formula, faults, off: false, origin: Place::Whole }].into();
    let model = Arc::new(Model { properties, fairness: Vec::new(), ..model.clone() });
    let question = Question { properties: model.properties.indices().collect(), ..Question::default() };
    match check(&model, &question, control, |_, _| {}).properties.swap_remove(0).1.verdict {
        Verdict::Error(fault) => {
            let construct = format!("a model fault, and one is reachable: {}", fault.message);
            Err(inexpressible(language, &fault.place, &construct).with_remedy("check the project to see the run"))
        }
        Verdict::Unknown(reason) => Ok(Some(format!(
            "the answers are right only if no model fault is reachable; {reason} in the search for one"
        ))),
        Verdict::Holds | Verdict::Fails | Verdict::Value => Ok(None),
    }
}
