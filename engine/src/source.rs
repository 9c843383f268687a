//! What a model is compiled from.

use crate::control::{Control, Stopped};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::project::{Project, Setting};

/// A document in either language.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Project(Box<Project>),
    /// The text of an ISPL file.
    Ispl(String),
}

/// What a question adds to its source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// New values for a project's constants.
    pub constants: Vec<(String, i64)>,
    /// Formulas that become properties after the source's own, each named by its text.
    pub formulas: Vec<String>,
    /// Expressions of a project that become the model's probes.
    pub probes: Vec<String>,
    /// Config-settings to put in force.
    pub settings: Vec<Setting>,
    /// Leaves a project's own properties undecidable, to save the time of expanding them.
    pub without_properties: bool,
}

impl Source {
    /// The checked model, or every mistake that stands in its way.
    pub fn compile(&self, options: &Options) -> Result<Model, Vec<Diagnostic>> {
        match self {
            Self::Project(project) => crate::compile::compile(project, options),
            Self::Ispl(text) => crate::ispl::compile(text, options),
        }
    }

    /// Like [`Self::compile`], as a part of a job that can be stopped.
    pub fn compile_within(
        &self,
        options: &Options,
        control: &Control,
    ) -> Result<Result<Model, Vec<Diagnostic>>, Stopped> {
        match self {
            Self::Project(project) => crate::compile::compile_within(project, options, control),
            // Nothing is expanded, so this takes no longer than reading the text.
            Self::Ispl(text) => control.proceed().map(|()| crate::ispl::compile(text, options)),
        }
    }
}
