//! Files for someone without the program: the verdicts on show as a page, and the model for PRISM.

use std::sync::Arc;
use std::time::Duration;

use cellwright_engine::check::{Question, Report};
use cellwright_engine::export;

use super::verdicts::first_error;
use super::{Session, Verdicts};
use crate::report::Dossier;
use crate::studio::shell::Export;

/// A model that is too large to search for faults can still be written, with a remark.
const FAULT_SEARCH: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrismFile {
    Model,
    Properties,
}

impl Session {
    /// The verdicts of a finished check of exactly what is on the screen.
    pub fn reportable(&self) -> Option<&Verdicts> {
        self.verdicts().filter(|verdicts| self.are_complete(verdicts))
    }

    pub fn report(&self) -> Option<Export> {
        let verdicts = self.reportable()?;
        let (model, properties) = (verdicts.model.as_ref()?, self.properties());
        let on = properties.iter().enumerate().filter(|(_, property)| !property.off);
        let answers =
            on.filter_map(|(index, property)| Some((property.clone(), verdicts.answer(index, property)?.0.clone())));
        let answers = Vec::from_iter(answers);
        let deadlock = self.deadlock_answer(verdicts).cloned();
        let report = Report { deadlock, ..verdicts.report.clone()? };
        let (title, project, model) = (self.title(), self.project().clone(), Arc::clone(model));
        let (settings, is_open) = (verdicts.settings.clone(), verdicts.is_open);
        // Scenarios are replayed on the system as it is drawn.
        let replayed = (0..project.scenarios.len()).filter(|_| settings.is_empty());
        let replays = Vec::from_iter(replayed.filter_map(|index| Some((index, self.replay(index)?.clone()))));
        Some(Export::new("Export a report", "html", move |_| {
            let mut dossier =
                Dossier::new(title.clone(), project.clone(), Arc::clone(&model), settings.clone(), is_open);
            answers.iter().for_each(|(property, answer)| dossier.add_property(property, answer.clone()));
            dossier.add_check(&report);
            replays.iter().for_each(|(index, replay)| dossier.add_scenario(&project.scenarios[*index].name, replay));
            Ok((dossier.html().into_bytes(), Vec::new()))
        }))
    }

    /// One of the two files that PRISM reads, for the system as it is drawn.
    pub fn prism_export(&self, file: PrismFile) -> Export {
        let snapshot = self.snapshot();
        let (title, extension) = match file {
            PrismFile::Model => ("Export the model for PRISM", "prism"),
            PrismFile::Properties => ("Export the properties for PRISM", "props"),
        };
        Export::new(title, extension, move |control| {
            let (model, control) = (snapshot.compile(&[], control).map_err(first_error)?, control.part());
            let written =
                export::prism(&model, &Question::whole(&model).properties, &control.with_time_limit(FAULT_SEARCH));
            let written = written.map_err(|refusal| refusal.to_string())?;
            let text = if file == PrismFile::Model { written.model } else { written.properties };
            Ok((text.into_bytes(), written.warnings))
        })
    }
}
