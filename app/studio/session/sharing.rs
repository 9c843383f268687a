//! The verdicts on show, as a page for someone without the program.

use std::sync::Arc;

use cellwright_engine::check::Report;

use super::{Session, Verdicts};
use crate::report::Dossier;
use crate::studio::shell::Export;

impl Session {
    /// The verdicts of a finished check of exactly what is on the screen.
    pub fn reportable(&self) -> Option<&Verdicts> {
        let verdicts = self.verdicts().filter(|verdicts| self.are_current(verdicts) && verdicts.report.is_some())?;
        verdicts.standings(&self.properties()).all(|(_, verdict)| verdict.is_some()).then_some(verdicts)
    }

    pub fn report(&self) -> Option<Export> {
        let verdicts = self.reportable()?;
        let (model, properties) = (verdicts.model.as_ref()?, self.properties());
        let is_on = |formula: &str| properties.iter().any(|property| !property.off && property.formula == formula);
        let answered = model.properties.iter_enumerated().filter(|(_, asked)| is_on(&asked.text));
        let answers = answered.filter_map(|(id, _)| {
            Some((id, verdicts.answer(id.index(), verdicts.properties.get(id.index())?)?.0.clone()))
        });
        let report = Report { properties: answers.collect(), ..verdicts.report.clone()? };
        let (project, settings) = (self.project().clone(), verdicts.settings.clone());
        let mut dossier = Dossier::new(self.title(), project, Arc::clone(model), settings, verdicts.is_open);
        dossier.add_check(&report);
        // Scenarios are replayed on the system as it is drawn.
        for (index, scenario) in self.project().scenarios.iter().enumerate().filter(|_| verdicts.settings.is_empty()) {
            self.replay(index).into_iter().for_each(|replay| dossier.add_scenario(&scenario.name, replay));
        }
        Some(Export::new("Export a report", "html", move |_| Ok((dossier.html().into_bytes(), Vec::new()))))
    }
}
