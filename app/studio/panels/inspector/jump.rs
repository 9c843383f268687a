//! Takes the cursor to a word in one of the inspector's fields.

use cellwright_engine::diagnostic::Span;
use cellwright_engine::project::{Element, Field};
use egui::{Context, Id};

/// The selection changes after the frame that asks. A field that has not turned up soon after is a menu.
const PATIENCE_IN_PASSES: u64 = 4;

#[derive(Clone)]
struct Jump {
    target: (Element, Field),
    span: Span,
    asked_in_pass: u64,
}

/// The caller selects the element.
pub fn ask(window: &Context, element: Element, field: Field, span: Span) {
    let jump = Jump { target: (element, field), span, asked_in_pass: window.cumulative_pass_nr() };
    window.data_mut(|data| data.insert_temp(Id::NULL, jump));
}

pub fn take(window: &Context, element: Element, field: Field) -> Option<Span> {
    let jump = window.data(|data| data.get_temp::<Jump>(Id::NULL)).filter(|jump| jump.target == (element, field))?;
    window.data_mut(|data| data.remove::<Jump>(Id::NULL));
    (window.cumulative_pass_nr() <= jump.asked_in_pass + PATIENCE_IN_PASSES).then_some(jump.span)
}
