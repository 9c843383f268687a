//! Reads ISPL, the input language of the MCMAS model checker.

mod behaviour;
mod conditions;
mod diagram;
mod drawing;
mod formulas;
mod grammar;
mod names;
mod numbers;
mod residual;
mod settings;
#[cfg(test)]
mod tests;

use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{Language, Model};
use crate::project::{Project, Setting};
use crate::source::Options;
pub use drawing::OTHERWISE;
use grammar::File;
use names::Names;

/// Later errors are mostly echoes of earlier ones.
const MAX_ERRORS: usize = 20;

type Checked<T> = Result<T, Diagnostic>;

/// The model of an ISPL file. Its properties are named "1", "2" and so on.
pub fn compile(text: &str, options: &Options) -> Result<Model, Vec<Diagnostic>> {
    let file = parse(text)?;
    Ok(Compiler::run(text, &file, options)?.model)
}

/// A project that is only a picture of the file. It matches the locations and transitions of the
/// file's model, and is not meant to be compiled.
pub fn draw(text: &str) -> Result<Project, Vec<Diagnostic>> {
    let file = parse(text)?;
    Ok(drawing::project(&mut Compiler::run(text, &file, &Options::default())?))
}

/// The parts of the protocols to replace so that the settings are in force, in order, each with its
/// new text.
pub fn configuring_edits(text: &str, settings: &[Setting]) -> Result<Vec<(Span, String)>, Vec<Diagnostic>> {
    let file = parse(text)?;
    let compiler = Compiler::run(text, &file, &Options { settings: settings.to_vec(), ..Options::default() })?;
    settings::replacements(&compiler, settings).map_err(|error| vec![error])
}

fn parse(text: &str) -> Result<File<'_>, Vec<Diagnostic>> {
    grammar::file(text).map_err(|error| vec![error.at(Place::File)])
}

struct Compiler<'f> {
    text: &'f str,
    file: &'f File<'f>,
    names: Names<'f>,
    model: Model,
    errors: Vec<Diagnostic>,
}

impl<'f> Compiler<'f> {
    fn run(text: &'f str, file: &'f File<'f>, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let model = Model { language: Language::Ispl, ..Model::default() };
        let mut compiler = Self { text, file, names: Names::default(), model, errors: Vec::new() };
        compiler.declare_agents();
        compiler.define_behaviour();
        compiler.define_questions();
        if !compiler.errors.is_empty() {
            compiler.errors.sort_by_key(|error| match &error.place {
                Place::File(span) => span.start,
                _ => 0,
            });
            return Err(compiler.errors);
        }
        compiler.apply(options).map_err(|error| vec![error])?;
        diagram::attach(&mut compiler.model);
        Ok(compiler)
    }

    fn apply(&mut self, options: &Options) -> Checked<()> {
        if let Some((name, _)) = options.constants.first() {
            return Err(Diagnostic::error(Place::Whole, format!("cannot set \"{name}\": ISPL has no constants")));
        }
        options.formulas.iter().enumerate().for_each(|(index, text)| self.add_formula(index, text));
        options.settings.iter().enumerate().try_for_each(|(index, setting)| self.enforce(index, setting))
    }

    /// Compiles one line. A mistake in it is noted, and the next line is still read.
    fn attempt<T>(&mut self, line: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        if self.errors.len() >= MAX_ERRORS {
            return None;
        }
        line(self).map_err(|error| self.errors.push(error)).ok()
    }

    fn warn(&mut self, span: &Span, message: String) {
        self.model.warnings.push(Diagnostic::warning(Place::File(span.clone()), message));
    }
}

fn error(span: &Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Place::File(span.clone()), message)
}

/// Moves a diagnostic about a text that is not the file to where that text stands.
fn relocate(mut diagnostic: Diagnostic, place: impl FnOnce(Span) -> Place) -> Diagnostic {
    if let Place::File(span) = diagnostic.place {
        diagnostic.place = place(span);
    }
    diagnostic
}

/// ISPL text on one line, without its comments.
fn one_line(text: &str) -> String {
    let code = text.split('\n').map(|line| line.split_once("--").map_or(line, |(code, _)| code));
    code.flat_map(str::split_ascii_whitespace).collect::<Vec<_>>().join(" ")
}
