//! What a coalition can force within a budget.

use std::sync::Arc;

use crate::check::{Answer, Verdict};
use crate::control::Control;
use crate::model::{Model, PropertyId};

#[derive(Debug, PartialEq)]
pub struct Finding {}

/// Answers each of the properties exactly once.
pub(crate) fn check(
    _model: &Arc<Model>,
    properties: &[PropertyId],
    _control: &Control,
    on_answer: &mut dyn FnMut(PropertyId, Answer),
) {
    for id in properties {
        on_answer(*id, Verdict::Unknown("formulas with budgets cannot be checked yet".to_owned()).into());
    }
}
