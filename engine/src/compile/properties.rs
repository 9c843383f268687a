//! Propositions, groups and properties.

use rustc_hash::FxHashSet;

use super::context::{Access, Home, Text};
use super::{Checked, Compiler, Global, all, limits};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{ExprId, Fault, Formula, Property};
use crate::project::{Element, Field};
use crate::source::Options;
use crate::syntax;

impl Compiler<'_> {
    pub(super) fn declare_propositions(&mut self) {
        for (index, definition) in self.project.propositions.iter().enumerate() {
            let text = Text::field(Element::Proposition(index), Field::Text, &definition.text);
            let meaning = self.parse(text, syntax::expression).and_then(|node| {
                let mut context = self.context(text, Access::Formula, None);
                let expr = context.condition(&node)?;
                let faults = context.take_faults(ExprId::TRUE);
                self.check_size(&text.whole()).map(|()| Global::Proposition(expr, faults.into()))
            });
            self.define(Element::Proposition(index), &definition.name, meaning);
        }
    }

    pub(super) fn declare_groups(&mut self) {
        for (index, definition) in self.project.groups.iter().enumerate() {
            let text = Text::field(Element::Group(index), Field::Text, &definition.text);
            let meaning = self.parse(text, syntax::group).and_then(|nodes| {
                let mut context = self.context(text, Access::Constant, None);
                let mut agents = all(nodes.iter().map(|node| context.members(node)))?.concat();
                agents.sort_unstable();
                agents.dedup();
                Ok(Global::Group(agents.into()))
            });
            self.define(Element::Group(index), &definition.name, meaning);
        }
    }

    pub(super) fn lower_properties(&mut self, options: &Options) {
        let mut names = FxHashSet::default();
        for (index, property) in self.project.properties.iter().enumerate() {
            let element = Element::Property(index);
            let text = Text::field(element, Field::Formula, &property.formula);
            let before = self.diagnostics.len();
            let name = if property.name.is_empty() { &property.formula } else { &property.name };
            if !names.insert(name) && !property.name.is_empty() {
                self.error(
                    Text::field(element, Field::Name, name).whole(),
                    format!("there is already a property \"{name}\""),
                );
            }
            let lowered = match (options.without_properties, property.off) {
                (true, _) => Ok((Formula::Unsupported("the properties were not compiled".to_owned()), Vec::new())),
                (false, true) => self.property_if_cheap(text),
                (false, false) => self.property(text),
            };
            let (formula, faults) = match (self.diagnostics.drain(before..).next(), lowered) {
                (Some(mistake), _) => (Err(mistake), Vec::new()),
                (None, Ok((formula, faults))) => (Ok(formula), faults),
                // Otherwise a declaration is broken, and then there is no model.
                (None, Err(_)) => (Err(Diagnostic::error(text.whole(), limits::too_large())), Vec::new()),
            };
            let (name, text, origin) = (name.clone(), property.formula.clone(), Place::Element(element));
            self.model.properties.push(Property { name, text, formula, faults, off: property.off, origin });
        }
        for (index, content) in options.formulas.iter().enumerate() {
            let text = Text { content, home: Home::Formula(index) };
            match self.property(text) {
                Ok((formula, faults)) => {
                    let (name, text, origin) = (content.clone(), content.clone(), text.whole());
                    self.model.properties.push(Property {
                        name,
                        text,
                        formula: Ok(formula),
                        faults,
                        off: false,
                        origin,
                    });
                }
                Err(_) if !self.has_errors() => drop(self.error(text.whole(), limits::too_large())),
                Err(_) => {}
            }
        }
    }

    fn property_if_cheap(&mut self, text: Text) -> Checked<(Formula, Vec<Fault>)> {
        let reason = "this property is too large to expand while it is switched off; switch it on";
        let lowered = self.if_cheap(|compiler| compiler.property(text));
        lowered.unwrap_or_else(|| Ok((Formula::Unsupported(reason.to_owned()), Vec::new())))
    }

    fn property(&mut self, text: Text) -> Checked<(Formula, Vec<Fault>)> {
        let sentence = self.parse(text, syntax::formula)?;
        let mut context = self.context(text, Access::Formula, None);
        let formula = context.formula(&sentence);
        let faults = context.take_faults(ExprId::TRUE);
        self.check_size(&text.whole())?;
        Ok((formula?, faults))
    }
}
