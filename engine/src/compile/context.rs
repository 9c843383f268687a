//! The circumstances in which one text is lowered: for whom, with which names bound, and what it
//! may read.

use super::blueprint::SHARED;
use super::types::Value;
use super::{Checked, Compiler, Reported};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{ExprId, Exprs, Fault, VarId};
use crate::project::{Element, Field};
use crate::syntax::{self, Parsed};

/// A text and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Text<'t> {
    pub content: &'t str,
    pub home: Home,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Field(Element, Field),
    /// A text of the element that has no [`Field`].
    Element(Element),
    Formula(usize),
    SettingGuard(usize),
    /// A setting's agent or action.
    SettingSubject(usize),
}

/// What a text may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Constant,
    /// The agent's view.
    Guard,
    /// The agent's own variables, the environment's, and the round's actions.
    Round,
    /// The whole state, and propositions.
    Formula,
}

/// One agent, by its blueprint and its number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Subject {
    pub blueprint: usize,
    pub number: i64,
}

pub(super) struct Context<'c, 'p> {
    pub compiler: &'c mut Compiler<'p>,
    pub text: Text<'c>,
    pub access: Access,
    pub subject: Option<Subject>,
    /// The subject's frame whose drawing holds the text.
    pub frame: usize,
    /// The named conditions and behaviours that are being lowered, outermost first.
    pub expansions: Vec<Home>,
    /// A text that would have bound names has a mistake, so an unknown name is no new one.
    pub lacks_names: bool,
    /// Innermost last.
    pub bound: Vec<(String, Value)>,
    /// How many agents the texts around `Agent.Condition` have named.
    pub outer_agents: usize,
    /// How many copies of the current part are being made.
    pub copies: u64,
    /// What must hold for evaluation to get here. Once one is false, so are all after it.
    path: Vec<ExprId>,
    faults: Vec<Fault>,
    /// The variables that have been read, each with the condition that evaluation gets to it. It is
    /// kept only for the value of a `:=`.
    pub reads: Option<Vec<(VarId, ExprId)>>,
    /// How often the state has been read, or a name has ranged over agents.
    pub read_count: usize,
}

impl<'t> Text<'t> {
    pub fn field(element: Element, field: Field, content: &'t str) -> Self {
        Self { content, home: Home::Field(element, field) }
    }

    pub fn is_blank(self) -> bool {
        self.content.trim().is_empty()
    }

    pub fn place(self, span: Span) -> Place {
        match self.home {
            Home::Field(element, field) => Place::Field(element, field, span),
            Home::Element(element) => Place::Element(element),
            Home::Formula(index) => Place::Formula(index, span),
            Home::SettingGuard(index) => Place::Setting(index, span),
            Home::SettingSubject(index) => Place::Setting(index, 0..0),
        }
    }

    pub fn whole(self) -> Place {
        self.place(0..self.content.len())
    }
}

impl<'p> Compiler<'p> {
    pub(super) fn parse<'t, T>(&mut self, text: Text<'t>, rule: impl FnOnce(&'t str) -> Parsed<T>) -> Checked<T> {
        rule(text.content).map_err(|error| self.report(error.at(|span| text.place(span))))
    }

    /// A blank text gives `None`.
    pub(super) fn parse_optional<'t, T>(
        &mut self,
        text: Text<'t>,
        rule: impl FnOnce(&'t str) -> Parsed<T>,
    ) -> Checked<Option<T>> {
        (!text.is_blank()).then(|| self.parse(text, rule)).transpose()
    }

    pub(super) fn context<'c>(
        &'c mut self,
        text: Text<'c>,
        access: Access,
        subject: Option<Subject>,
    ) -> Context<'c, 'p> {
        let copies = subject.map_or(1, |subject| self.blueprints[subject.blueprint].count as u64);
        let (bound, path, faults) = (Vec::new(), Vec::new(), Vec::new());
        Context {
            compiler: self,
            text,
            access,
            subject,
            frame: 0,
            expansions: Vec::new(),
            lacks_names: false,
            bound,
            outer_agents: 0,
            copies,
            path,
            faults,
            reads: None,
            read_count: 0,
        }
    }
}

impl Context<'_, '_> {
    pub fn exprs(&mut self) -> &mut Exprs {
        &mut self.compiler.model.exprs
    }

    /// The subject, which for a text that has none is the environment.
    pub fn own(&self) -> Subject {
        self.subject.unwrap_or(Subject { blueprint: SHARED, number: 1 })
    }

    pub fn diagnostic(&self, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.text.place(span.clone()), message)
    }

    pub fn error(&mut self, span: &Span, message: impl Into<String>) -> Reported {
        self.compiler.report(self.diagnostic(span, message))
    }

    pub fn error_with_remedy(
        &mut self,
        span: &Span,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Reported {
        self.compiler.report(self.diagnostic(span, message).with_remedy(remedy))
    }

    /// Reports a mistake, and offers a text in its place.
    pub fn error_offering(&mut self, span: &Span, message: impl Into<String>, text: &str) -> Reported {
        self.compiler.report(self.diagnostic(span, message).offering(text))
    }

    /// A part of the text in quotation marks.
    pub fn quote(&self, span: &Span) -> String {
        syntax::quoted(&self.text.content[span.clone()])
    }

    pub fn spend(&mut self, steps: u64, span: &Span) -> Checked<()> {
        let text = self.text;
        self.compiler.spend(steps, || text.place(span.clone()))
    }

    /// Whether evaluation can get here. Elsewhere only names and types are checked.
    pub fn is_live(&self) -> bool {
        self.path.last() != Some(&ExprId::FALSE)
    }

    pub fn is_unconditional(&self) -> bool {
        self.path.iter().all(|condition| *condition == ExprId::TRUE)
    }

    /// Makes what follows, up to the end of the enclosing [`Self::scoped`], depend on a condition.
    pub fn assume(&mut self, condition: ExprId) {
        self.path.push(if self.is_live() { condition } else { ExprId::FALSE });
    }

    /// Undoes the assumptions and bindings that `lower` makes.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (path, bound, copies) = (self.path.len(), self.bound.len(), self.copies);
        let result = lower(self);
        self.path.truncate(path);
        self.bound.truncate(bound);
        self.copies = copies;
        result
    }

    /// Undoes only the assumptions that `lower` makes.
    pub fn keeping_bindings<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let path = self.path.len();
        let result = lower(self);
        self.path.truncate(path);
        result
    }

    pub fn assuming<T>(&mut self, condition: ExprId, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|context| {
            context.assume(condition);
            lower(context)
        })
    }

    /// Lowers something that is evaluated in other states, about which the assumptions say nothing.
    pub fn elsewhere<T>(&mut self, is_live: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let path = std::mem::replace(&mut self.path, if is_live { Vec::new() } else { vec![ExprId::FALSE] });
        let result = lower(self);
        self.path = path;
        result
    }

    /// The condition that evaluation gets here and that `condition` holds.
    pub fn here(&mut self, condition: ExprId, span: &Span) -> Checked<ExprId> {
        if condition == ExprId::FALSE || !self.is_live() {
            return Ok(ExprId::FALSE);
        }
        self.spend(self.path.len() as u64, span)?;
        Ok(self.compiler.model.exprs.and(self.path.iter().copied().chain([condition])))
    }

    /// Records that the part at `span` has no value where the condition holds. The complaint
    /// completes a sentence about that part.
    pub fn fault(&mut self, condition: ExprId, span: &Span, complaint: impl FnOnce(&Self) -> String) -> Checked<()> {
        let when = self.here(condition, span)?;
        if when == ExprId::FALSE {
            return Ok(());
        }
        let message = format!("{} {}", self.quote(span), complaint(self));
        if self.access == Access::Constant {
            return Err(self.error(span, message));
        }
        let agent = self.subject.map(|subject| self.compiler.blueprints[subject.blueprint].agent_name(subject.number));
        let message = agent.map_or(String::new(), |agent| agent + ": ") + &message;
        self.faults.push(Fault { when, message, origin: self.text.place(span.clone()) });
        Ok(())
    }

    /// What `lower` gives, if it meets neither a mistake nor a fault. Otherwise it leaves no trace.
    pub fn if_flawless<T>(&mut self, lower: impl FnOnce(&mut Self) -> Option<T>) -> Checked<Option<T>> {
        let (checkpoint, faults, lacks_names) = (self.compiler.checkpoint(), self.faults.len(), self.lacks_names);
        match lower(self) {
            Some(result) if self.faults.len() == faults => Ok(Some(result)),
            _ => {
                self.faults.truncate(faults);
                self.lacks_names = lacks_names;
                self.compiler.go_back(checkpoint).map(|()| None)
            }
        }
    }

    /// Takes on the faults of something that was lowered earlier and is evaluated here.
    pub fn inherit(&mut self, faults: &[Fault], span: &Span) -> Checked<()> {
        for fault in faults {
            self.spend(16, span)?;
            let when = self.here(fault.when, span)?;
            self.faults.push(Fault { when, ..fault.clone() });
        }
        Ok(())
    }

    /// The faults so far, for a text that is evaluated where `evaluated` holds.
    pub fn take_faults(&mut self, evaluated: ExprId) -> Vec<Fault> {
        let mut faults = std::mem::take(&mut self.faults);
        faults.iter_mut().for_each(|fault| fault.when = self.exprs().and([evaluated, fault.when]));
        super::drop_repeated(&mut faults);
        faults
    }

    /// Makes the faults so far the model's, and checks the size of what the text has added.
    pub fn commit(&mut self, evaluated: ExprId) -> Checked<()> {
        let faults = self.take_faults(evaluated);
        self.compiler.model.faults.extend(faults);
        self.compiler.check_size(&self.text.whole())
    }
}
