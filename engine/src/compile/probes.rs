//! Expressions of any type about one state, such as a watch or a scenario's expectation.

use super::context::{Access, Home, Text};
use super::types::Type;
use super::{Checked, Compiler, limits};
use crate::diagnostic::Diagnostic;
use crate::model::ExprId;
use crate::step::Probe;
use crate::syntax;

impl Compiler<'_> {
    /// A mistake spoils only its own probe.
    pub(super) fn lower_probes(&mut self, texts: &[String]) {
        // These places are also those of the added formulas, whose mistakes would hide theirs.
        self.reported.clear();
        for (index, content) in texts.iter().enumerate() {
            let (text, before) = (Text { content, home: Home::Formula(index) }, self.diagnostics.len());
            let lowered = self.probe(text).map_err(|_| Diagnostic::error(text.whole(), limits::too_large()));
            let mistake = self.diagnostics.drain(before..).next();
            self.model.probes.push(mistake.map_or(lowered, Err));
        }
    }

    fn probe(&mut self, text: Text) -> Checked<Probe> {
        let node = self.parse(text, syntax::expression)?;
        let mut context = self.context(text, Access::Formula, None);
        let value = context.value(&node)?;
        let faults = context.take_faults(ExprId::TRUE);
        self.check_size(&text.whole())?;
        let named_values = match value.kind {
            Type::Integer => 0,
            Type::Nobody => 1,
            Type::Boolean => 2,
            Type::Enumeration(id) => self.enumerations.names(id).len() as i64,
            Type::Agent(blueprint) => self.blueprints[blueprint].count + 1,
        };
        let names = (0..named_values).map(|number| self.spell(value.kind, number)).collect();
        Ok(Probe { expr: value.expr, faults, names, is_condition: value.kind == Type::Boolean })
    }
}
