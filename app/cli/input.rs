//! Loads and compiles the model that a command is about.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use cellwright_engine::check::Question;
use cellwright_engine::control::{Control, Stopped};
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::floor;
use cellwright_engine::model::{Formula, Model, Property, PropertyId};
use cellwright_engine::project::{self, Configuration, Project, Setting};
use cellwright_engine::source::{Options, Source};

use super::arguments::{Amount, Common};
use super::messages::{Texts, tell};
use super::{Refusal, deadline};
use crate::files::{self, FileError};

pub struct Input<'a> {
    pub path: &'a Path,
    pub text: String,
    pub bytes: Vec<u8>,
    /// With the constants of the command line in it. If properties were asked for, only they are on.
    pub source: Source,
    /// Which of the project's properties the file has switched off.
    switched_off: Vec<bool>,
    /// Likewise for the properties of its floor.
    floor_off: Vec<String>,
    pub options: Options,
    /// The properties of the file that were asked for.
    named: Vec<&'a str>,
    /// The constants that are set to `any`.
    pub unbounded: Vec<String>,
}

impl<'a> Input<'a> {
    pub fn read(common: &'a Common, properties: &'a [String]) -> Result<Self, Refusal> {
        let (files::Loaded { mut source, text }, bytes) = files::read_source_and_bytes(&common.file)?;
        let (named, formulas): (Vec<&str>, _) = properties.iter().map(String::as_str).partition(|name| match &source {
            Source::Project(project) => all_properties(project).iter().any(|property| property.name == *name),
            Source::Ispl(_) => name.parse::<usize>().is_ok(),
        });
        let options = Options { formulas: formulas.into_iter().map(str::to_owned).collect(), ..Options::default() };
        let (mut switched_off, mut floor_off) = (Vec::new(), Vec::new());
        if let Source::Project(project) = &source {
            floor_off.extend(project.floor.iter().flat_map(|floor| floor.off.iter().cloned()));
        }
        if let (Source::Project(project), false) = (&mut source, properties.is_empty()) {
            for property in &mut project.properties {
                switched_off.push(std::mem::replace(&mut property.off, !named.contains(&property.name.as_str())));
            }
            let unasked = floor::PROPERTIES.iter().map(|(name, _)| *name).filter(|name| !named.contains(name));
            if let Some(floor) = &mut project.floor {
                floor.off = unasked.map(str::to_owned).collect();
            }
        }
        let (path, unbounded) = (&common.file, Vec::new());
        let mut input = Self { path, text, bytes, source, switched_off, floor_off, options, named, unbounded };
        for (name, amount) in &common.constants {
            input.set(name, *amount).map_err(|mistake| input.refuse(&[mistake]))?;
        }
        if let Some(name) = &common.configuration {
            input.options.settings = input.configuration(name).map_err(|mistake| input.refuse(&[mistake]))?;
        }
        Ok(input)
    }

    fn configuration(&self, name: &str) -> Result<Vec<Setting>, Diagnostic> {
        self.check_unambiguous(name)?;
        let kept = self.configurations();
        let found = kept.iter().find(|configuration| configuration.name == name);
        found.map(|configuration| configuration.settings.clone()).ok_or_else(|| {
            Diagnostic::error(Place::Whole, format!("there is no configuration \"{name}\""))
                .suggesting(name, kept.iter().map(|configuration| &configuration.name))
        })
    }

    fn configurations(&self) -> &[Configuration] {
        self.project().map_or(&[], |project| &project.configurations)
    }

    /// Refuses a name that several configurations have.
    pub fn check_unambiguous(&self, name: &str) -> Result<(), Diagnostic> {
        let second = self.configurations().iter().enumerate().filter(|(_, kept)| kept.name == name).nth(1);
        let Some((index, _)) = second else { return Ok(()) };
        let place = project::locate_configuration(&self.text, index).map_or(Place::Whole, |at| Place::File(at..at));
        Err(Diagnostic::error(place, format!("there is already a configuration \"{name}\"")).with_remedy("rename one"))
    }

    /// For a command that needs every constant to have one value.
    pub fn read_bounded(common: &'a Common) -> Result<Self, Refusal> {
        let input = Self::read(common, &[])?;
        input.require_numbers().map(|()| input)
    }

    pub fn require_numbers(&self) -> Result<(), Refusal> {
        let message = "this command needs a number for each constant, not \"any\"";
        if self.unbounded.is_empty() { Ok(()) } else { Err(Refusal::new(message)) }
    }

    fn set(&mut self, name: &str, amount: Amount) -> Result<(), Diagnostic> {
        let mistake = |cause| Diagnostic::error(Place::Whole, format!("cannot set \"{name}\": {cause}"));
        let Source::Project(project) = &mut self.source else { return Err(mistake("ISPL has no constants")) };
        let Some(constant) = project.constants.iter_mut().find(|constant| constant.name == name) else {
            let known = project.constants.iter().map(|constant| &constant.name);
            return Err(mistake("the project has no such constant").suggesting(name, known));
        };
        self.unbounded.retain(|earlier| earlier != name);
        match amount {
            Amount::Number(value) => constant.value = value,
            Amount::Any => self.unbounded.push(name.to_owned()),
        }
        Ok(())
    }

    pub fn project(&self) -> Option<&Project> {
        match &self.source {
            Source::Project(project) => Some(project),
            Source::Ispl(_) => None,
        }
    }

    /// The project with its properties switched as they are in the file.
    pub fn project_to_save(&self) -> Option<Project> {
        let mut project = self.project()?.clone();
        project.properties.iter_mut().zip(&self.switched_off).for_each(|(property, off)| property.off = *off);
        project.floor.iter_mut().for_each(|floor| floor.off.clone_from(&self.floor_off));
        Some(project)
    }

    /// Prints the model's warnings.
    pub fn compile(&self) -> Result<Arc<Model>, Refusal> {
        self.accept(self.source.compile(&self.options))
    }

    /// If the time runs out first: a model with nothing but the names of the properties, and the reason.
    pub fn compile_in_time(&self, control: &Control) -> Result<(Arc<Model>, Option<String>), Refusal> {
        let (source, options) = (self.source.clone(), self.options.clone());
        match deadline::wait_for(control, Duration::ZERO, move || source.compile(&options)) {
            Ok(compiled) => Ok((self.accept(compiled)?, None)),
            Err(stopped) => Ok((self.accept(Ok(self.outline(stopped)))?, Some(stopped.to_string()))),
        }
    }

    /// Of an ISPL file, only the properties that were asked for are known.
    fn outline(&self, stopped: Stopped) -> Model {
        let property = |name: &str, text: &str, off| Property {
            name: if name.is_empty() { text } else { name }.to_owned(),
            text: text.to_owned(),
            formula: Ok(Formula::Unsupported(stopped.to_string())),
            faults: Vec::new(),
            off,
            origin: Place::Whole,
        };
        let own: Vec<Property> = match self.project() {
            Some(project) => {
                all_properties(project).iter().map(|own| property(&own.name, &own.formula, own.off)).collect()
            }
            None => self.named.iter().map(|name| property(name, "", false)).collect(),
        };
        let added = self.options.formulas.iter().map(|text| property(text, text, false));
        Model {
            properties: own.into_iter().chain(added).collect(),
            forbids_deadlock: self.project().is_some_and(|project| !project.allow_deadlocks),
            warnings: vec![Diagnostic::warning(Place::Whole, format!("{stopped} before the model was compiled"))],
            ..Model::default()
        }
    }

    fn accept(&self, compiled: Result<Model, Vec<Diagnostic>>) -> Result<Arc<Model>, Refusal> {
        let model = compiled.map_err(|mistakes| {
            self.refuse(&mistakes.into_iter().map(|mistake| self.with_property_hint(mistake)).collect::<Vec<_>>())
        })?;
        tell(&self.texts().describe(&model.warnings));
        Ok(Arc::new(model))
    }

    /// A misspelt name of a property has been read as a formula.
    fn with_property_hint(&self, mistake: Diagnostic) -> Diagnostic {
        let (Place::Formula(index, _), Some(project)) = (&mistake.place, self.project()) else { return mistake };
        let typed = &self.options.formulas[*index];
        mistake.suggesting(typed, all_properties(project).iter().map(|property| &property.name))
    }

    /// The properties that were asked for, in the model's order, or else the whole model.
    pub fn question(&self, model: &Model) -> Result<Question, Refusal> {
        if self.named.is_empty() && self.options.formulas.is_empty() {
            return Ok(Question::whole(model));
        }
        let (own, added) = model.properties.raw.split_at(model.properties.len() - self.options.formulas.len());
        let mut mistakes = Vec::new();
        for name in self.named.iter().filter(|name| !own.iter().any(|property| property.name == **name)) {
            let message = format!("there is no property {name}; the formulas are numbered 1 to {}", own.len());
            mistakes.push(Diagnostic::error(Place::Whole, message));
        }
        mistakes.extend(added.iter().filter_map(|property| property.formula.clone().err()));
        if !mistakes.is_empty() {
            return Err(self.refuse(&mistakes));
        }
        let is_asked = |id: &PropertyId| *id >= own.len() || self.named.contains(&model.properties[*id].name.as_str());
        Ok(Question { properties: model.properties.indices().filter(is_asked).collect(), ..Question::default() })
    }

    pub fn texts(&self) -> Texts<'_> {
        Texts::new(self.path, &self.text, &self.options)
    }

    pub fn refuse(&self, mistakes: &[Diagnostic]) -> Refusal {
        Refusal(self.texts().describe(mistakes))
    }
}

fn all_properties(project: &Project) -> Vec<project::Property> {
    [project.properties.clone(), floor::properties(project)].concat()
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self(Texts::new(&error.path, &error.text, &Options::default()).describe(&error.diagnostics))
    }
}
