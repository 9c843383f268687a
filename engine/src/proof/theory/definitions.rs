//! Named conditions and behaviours. A name stands for its text, which sees the names bound where it is used.

use super::Covered;
use super::reader::Reader;
use super::writes::Author;
use crate::diagnostic::Span;
use crate::project::{Definition, Element, Field};
use crate::proof::terms::Term;
use crate::syntax::{self, Name};

/// More than `compile` allows. The theory is read first, so it must end a circle itself.
const MAX_EXPANSIONS: usize = 8;

impl<'t> Reader<'t, '_> {
    pub fn named_condition(&self, machine: usize, name: &str) -> Option<(Element, &'t Definition)> {
        let machine = self.theory.machines.get(machine)?;
        let position = machine.drawing.conditions.iter().position(|condition| condition.name == name)?;
        Some((Element::Condition(machine.id, position), &machine.drawing.conditions[position]))
    }

    /// The subject's own, if it has one of this name.
    pub fn own_condition(&self, name: &str) -> Option<(Element, &'t Definition)> {
        self.named_condition(self.subject?.0, name)
    }

    pub fn expand_condition(&mut self, named: (Element, &'t Definition), span: &Span) -> Covered<Term> {
        self.expanding(named, span, |reader| reader.condition(&reader.parse(syntax::named_condition)?))
    }

    /// Whether the condition holds for another agent.
    pub fn condition_of(
        &mut self,
        agent: (usize, Term),
        named: (Element, &'t Definition),
        span: &Span,
    ) -> Covered<Term> {
        let outer = (self.subject.replace(agent), std::mem::take(&mut self.bound));
        let holds = self.expand_condition(named, span);
        (self.subject, self.bound) = outer;
        holds
    }

    pub fn behaviour(&mut self, name: &Name, author: Author) -> Covered<()> {
        let machine = &self.theory.machines[self.subject.ok_or_else(|| self.unknown(&name.span))?.0];
        let (id, drawing) = (machine.id, machine.drawing);
        let position = drawing.behaviours.iter().position(|behaviour| behaviour.name == name.text);
        let position = position.ok_or_else(|| self.unknown(&name.span))?;
        let named = (Element::Behaviour(id, position), &drawing.behaviours[position]);
        self.expanding(named, &name.span, |reader| reader.block(&reader.parse(syntax::named_behaviour)?, author))
    }

    fn expanding<T>(
        &mut self,
        (element, definition): (Element, &'t Definition),
        span: &Span,
        read: impl FnOnce(&mut Self) -> Covered<T>,
    ) -> Covered<T> {
        if self.expansions >= MAX_EXPANSIONS {
            return Err(self.unknown(span));
        }
        let outer = (self.text, self.home, self.expansions);
        (self.text, self.home, self.expansions) = (&definition.text, Some((element, Field::Text)), self.expansions + 1);
        let result = read(self);
        (self.text, self.home, self.expansions) = outer;
        result
    }
}
