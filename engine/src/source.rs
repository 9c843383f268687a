//! What a model is compiled from.

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::project::{Project, Setting};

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
}

impl Source {
    /// The checked model, or every mistake that stands in its way.
    pub fn compile(&self, options: &Options) -> Result<Model, Vec<Diagnostic>> {
        match self {
            Self::Project(project) => crate::compile::compile(project, options),
            Self::Ispl(text) => crate::ispl::compile(text, options),
        }
    }
}
