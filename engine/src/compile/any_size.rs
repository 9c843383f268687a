//! Shows that a project has no mistake at any size, by compiling it once.
//!
//! Whether a part of a text is expanded, and whether evaluation can get there, depends on the size in
//! three ways: through the constant itself, through the numbers of agents, and through the value of a
//! quantifier over agents. Here the first is a mistake, and so is any use of an agent as a number but
//! for the first agent's. Such a quantifier gets a value about which nothing is known. What remains is
//! how the agents that a text names at once are ordered, and a system with that many agents and one more
//! has every order. So whatever is checked at some size is checked here.
//!
//! That leaves the mistakes that show because a value is known, such as an index that is plainly out of
//! range. None of them is reported for a value that a quantifier over agents has a part in.

use super::context::{Context, Home};
use super::types::{Type, Value};
use super::{Compiler, limits};
use crate::control::{Control, Stoppable};
use crate::diagnostic::Diagnostic;
use crate::model::{Bounds, Model};
use crate::project::{Field, Project};
use crate::source::Options;
use crate::syntax;

/// Enough for `self`, the first agent and one that is bound.
const FIRST_SIZE: usize = 3;

pub(super) struct AnySize {
    constants: Vec<String>,
    /// The most agents that a text has named at once.
    widest: usize,
}

/// The mistakes that the project, or one of its properties, may have at a size from 2 up, other than
/// crossing a limit. The model is good for nothing else. The project must have neither messages nor a
/// floor, and each count that has one of the constants must be just that constant.
pub(crate) fn compile_for_any_size(
    project: &Project,
    options: &Options,
    constants: &[String],
    control: &Control,
) -> Stoppable<Result<Model, Vec<Diagnostic>>> {
    let mut size = FIRST_SIZE;
    loop {
        let mut options = options.clone();
        options.constants.extend(constants.iter().map(|name| (name.clone(), size as i64)));
        let any_size = Some(AnySize { constants: constants.to_vec(), widest: 0 });
        let mut compiler = Compiler { any_size, ..Compiler::new(project, Some(control)) };
        let _ = compiler.run(&options);
        control.proceed()?;
        let widest = compiler.any_size.as_ref().map_or(0, |any| any.widest);
        if widest < size || compiler.has_errors() {
            return Ok(compiler.finish());
        }
        size = widest + 1;
    }
}

impl Compiler<'_> {
    /// Whether a value of one type would stand for a number that not every size has, or has alike.
    pub(super) fn depends_on_numbering(&self, value: Value, to: Type) -> bool {
        match (value.kind, to) {
            (Type::Agent(blueprint), Type::Integer) => self.has_any_size(blueprint),
            (Type::Integer, Type::Agent(blueprint)) => {
                self.has_any_size(blueprint) && !matches!(self.model.exprs.as_constant(value.expr), Some(0 | 1))
            }
            _ => false,
        }
    }

    pub(super) fn has_any_size(&self, blueprint: usize) -> bool {
        let mut constants = self.any_size.iter().flat_map(|any| &any.constants);
        constants.any(|name| syntax::mentions(&self.blueprints[blueprint].drawing.count, name))
    }
}

impl Context<'_, '_> {
    /// Whether a constant stands for any number, and is read here as a particular one.
    pub fn is_open_size(&self, constant: &str) -> bool {
        let is_open = self.compiler.any_size.as_ref().is_some_and(|any| any.constants.iter().any(|it| it == constant));
        is_open && !matches!(self.text.home, Home::Field(_, Field::Count))
    }

    /// The subject, the agents that are bound, and those of the texts around a named condition.
    pub fn agents_in_play(&self) -> usize {
        1 + self.outer_agents + self.bound.iter().filter(|(_, value)| matches!(value.kind, Type::Agent(_))).count()
    }

    pub fn note_agents_in_play(&mut self) {
        if self.compiler.any_size.is_some() {
            let count = self.agents_in_play();
            self.compiler.any_size.iter_mut().for_each(|any| any.widest = any.widest.max(count));
        }
    }

    /// The value of a quantifier, given the count of censuses before it.
    pub fn quantifier_value(&mut self, value: Value, censuses: usize) -> Value {
        if self.compiler.any_size.is_none() || self.compiler.censuses == censuses {
            return value;
        }
        let high = if value.kind == Type::Boolean { 1 } else { limits::MAX_COPIES as i64 };
        Value { expr: self.compiler.unknown(Bounds { low: 0, high }), ..value }
    }
}
