//! A check for those who were not there: a page for a colleague, and JUnit XML for a build server.

mod html;
mod junit;
mod steps;

use std::sync::Arc;

use cellwright_engine::check::{Answer, Evidence, FaultFound, Report, Run, Verdict};
use cellwright_engine::diagnostic::{Diagnostic, Place};
use cellwright_engine::model::Model;
use cellwright_engine::project::{Project, Property, Setting};
use cellwright_engine::proof::{self, Subject};
use cellwright_engine::scenario::{Replay, Standing};

use crate::describe::details;

/// A check, with all that it was about.
pub struct Dossier {
    /// The name of the file, without its folder.
    file: String,
    /// For an ISPL file, its drawing.
    project: Project,
    model: Arc<Model>,
    /// The config-settings that were in force.
    settings: Vec<Setting>,
    /// The bounds and assumptions under which the verdicts stand, each with a name.
    scope: Vec<(String, String)>,
    pub warnings: Vec<String>,
    cases: Vec<Case>,
}

/// One thing that was asked.
struct Case {
    kind: &'static str,
    name: String,
    formula: String,
    description: String,
    answer: Answer,
    /// The evidence is a run of this model, which may be of another size than the dossier's.
    model: Arc<Model>,
}

impl Dossier {
    pub fn new(file: String, project: Project, model: Arc<Model>, settings: Vec<Setting>, is_open: bool) -> Self {
        let constants = project.constants.iter().map(|constant| (constant.name.clone(), constant.value.to_string()));
        let assumptions = [
            ("Timing", format!("{:?}", model.timing).to_lowercase()),
            ("Environment", if is_open { "open" } else { "closed" }.to_owned()),
            ("Fairness assumptions", model.fairness.len().to_string()),
        ];
        let scope = constants.chain(assumptions.map(|(name, value)| (name.to_owned(), value))).collect();
        let warnings = model.warnings.iter().map(Diagnostic::to_string).collect();
        Self { file, project, model, settings, scope, warnings, cases: Vec::new() }
    }

    /// For a property that may have been renamed or moved since its check. It goes before the rest of that check.
    pub fn add_property(&mut self, property: &Property, answer: Answer) {
        let case = self.case("properties", &property.name, &property.formula, answer);
        self.cases.push(Case { description: property.description.clone(), ..case });
    }

    pub fn add_check(&mut self, report: &Report) {
        let states = report.reachable_states.clone().unwrap_or("not counted".to_owned());
        self.scope.push(("Reachable states".to_owned(), states));
        self.warnings.extend(report.warnings.iter().chain(report.remarks.iter().map(|run| &run.caption)).cloned());
        for (id, answer) in &report.properties {
            let property = &self.model.properties[*id];
            self.cases.push(self.case("properties", &property.name, &property.text, answer.clone()));
        }
        if let Some(answer) = &report.deadlock {
            let description = "The agents never get stuck for good.".to_owned();
            self.cases.push(Case { description, ..self.case("deadlock", "no deadlock", "", answer.clone()) });
        }
        // Otherwise every case tells of the fault, or of the search that did not end.
        if self.cases.is_empty() {
            let unfinished = || Verdict::Unknown("the search of the states did not finish".to_owned()).into();
            let answer = report.fault.as_ref().map(FaultFound::answer);
            let answer = answer.or_else(|| report.reachable_states.is_none().then(unfinished));
            self.cases.extend(answer.map(|answer| self.case("faults", "no model fault", "", answer)));
        }
    }

    pub fn add_proofs(&mut self, report: &proof::Report, unbounded: &[String]) {
        let constants = self.scope.iter_mut().take(self.project.constants.len());
        constants.filter(|(name, _)| unbounded.contains(name)).for_each(|(_, value)| "any".clone_into(value));
        for conclusion in report.conclusions() {
            let kind = match conclusion.subject {
                Subject::Property(_) => "properties",
                Subject::Lemma(_) => "lemmas",
                Subject::Deadlock => "deadlock",
            };
            let model = Arc::clone(conclusion.failure().map_or(&self.model, |instance| &instance.model));
            let case = self.case(kind, &conclusion.name, &conclusion.text, conclusion.answer.clone());
            self.cases.push(Case { model, ..case });
        }
    }

    pub fn add_scenario(&mut self, name: &str, replay: &Replay) {
        let flaw = replay.flaw.as_ref().map(ToString::to_string).unwrap_or_default();
        let verdict = match replay.standing {
            Standing::Holds => Verdict::Holds,
            Standing::Fails => Verdict::Fails,
            Standing::Unknown => Verdict::Unknown(flaw.clone()),
            Standing::Error => Verdict::Error(Diagnostic::error(Place::Whole, &flaw)),
        };
        let evidence =
            replay.run.as_ref().map(|(_, run)| Evidence::of(Run::new(run.excerpt(0..=run.last_step()), flaw)));
        let model = Arc::clone(replay.run.as_ref().map_or(&self.model, |(model, _)| model));
        let case = self.case("scenarios", name, "", Answer { evidence, ..verdict.into() });
        self.cases.push(Case { model, description: "A saved run replays as expected.".to_owned(), ..case });
    }

    fn case(&self, kind: &'static str, name: &str, formula: &str, answer: Answer) -> Case {
        let drawn = self.project.properties.iter().find(|drawn| drawn.name == name && drawn.formula == formula);
        let description = drawn.map(|drawn| drawn.description.clone()).unwrap_or_default();
        let (name, formula, model) = (name.to_owned(), formula.to_owned(), Arc::clone(&self.model));
        Case { kind, name, formula, description, answer, model }
    }

    fn title(&self) -> &str {
        if self.project.name.trim().is_empty() { &self.file } else { &self.project.name }
    }
}

impl Case {
    fn runs(&self) -> &[Run] {
        self.answer.evidence.as_ref().map_or(&[], |evidence| &evidence.runs)
    }

    /// Why the verdict is what it is, in one sentence, where there is one.
    fn reason(&self) -> Option<String> {
        match &self.answer.verdict {
            Verdict::Fails => self.runs().first().map(|run| run.caption.clone()),
            other => other.reason(),
        }
    }

    fn details(&self) -> Vec<String> {
        self.answer.detail.iter().flat_map(|detail| details::to_lines(&self.model, detail)).collect()
    }
}

/// Makes a user's text stay text in HTML and XML, inside an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    // XML has no way to write these characters.
    let is_unwritable =
        |found: char| found.is_control() && !"\n\t\r".contains(found) || matches!(found, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_unwritable, "\u{fffd}")).into_owned()
}
