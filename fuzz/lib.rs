//! What the targets share. Any panic is a finding.

use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::source::{Options, Source};

/// Compiles, and requires each mistake to point at whole characters of its text.
pub fn compile(source: &Source, options: &Options, file: &str) {
    match source.compile(options) {
        Ok(model) => model.properties.iter().flat_map(|property| &property.formula).for_each(|formula| {
            assert!(!model.describe(formula).is_empty());
        }),
        Err(mistakes) => check_places(&mistakes, options, file),
    }
}

pub fn check_places(mistakes: &[Diagnostic], options: &Options, file: &str) {
    assert!(!mistakes.is_empty(), "a refusal without a cause");
    for mistake in mistakes {
        let part = match &mistake.place {
            Place::File(span) => file.get(span.clone()),
            Place::Formula(index, span) => options.formulas[*index].get(span.clone()),
            _ => continue,
        };
        assert!(part.is_some(), "{mistake:?} points outside its text");
    }
}
