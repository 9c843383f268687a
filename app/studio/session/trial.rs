//! What the engine says of one set of config-settings.

use std::sync::Arc;

use cellwright_engine::check::{self, Answer, Question, Run, Verdict};
use cellwright_engine::control::Control;
use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::export;
use cellwright_engine::model::Model;
use cellwright_engine::project::Setting;
use cellwright_engine::synthesis::{self, FoundSetting, Solution, Synthesis, Task};

use super::verdicts::{News, Snapshot, Verdicts, first_error, options};

pub struct Trial {
    /// They also hold the settings that were tried.
    pub verdicts: Verdicts,
    pub tables: Vec<FoundSetting>,
    /// Why the settings do not compile.
    pub mistakes: Vec<Diagnostic>,
    pub flaw: Option<Flaw>,
    pub warnings: Vec<String>,
    /// Synthesis gave these very settings.
    pub is_found: bool,
}

/// Why settings are no solution whatever the verdicts are: they do not keep the model running.
pub struct Flaw {
    pub text: String,
    pub run: Option<Run>,
}

impl Trial {
    pub fn awaited(snapshot: &Snapshot, settings: Vec<Setting>) -> Self {
        Self::with(Verdicts::awaited(snapshot, settings))
    }

    /// Verdicts come only once the settings are known to keep the model running, or not to.
    pub fn run(snapshot: &Snapshot, settings: Vec<Setting>, control: &Control, tell: impl Fn(News)) -> Self {
        let mut trial = Self::awaited(snapshot, settings);
        match snapshot.compile(&trial.verdicts.settings, control) {
            Ok(model) => {
                tell(News::Compiled(Arc::clone(&model)));
                trial.verdicts.take_in(News::Compiled(Arc::clone(&model)));
                let ending = trial.vet(snapshot, &model, control).map(|()| snapshot.check(&model, control, drop));
                trial.verdicts.conclude(ending);
            }
            Err(_) if let Err(stopped) = control.proceed() => trial.verdicts.conclude(Err(stopped.to_string())),
            Err(mistakes) => trial.mistakes = mistakes,
        }
        trial
    }

    pub fn of_solution(
        snapshot: &Snapshot,
        pinned: &[Setting],
        solution: Solution,
        control: &Control,
    ) -> Result<Self, String> {
        let found = solution.settings.iter().map(|found| &found.text);
        let settings: Vec<Setting> = pinned.iter().chain(found).cloned().collect();
        let mut tables = Vec::new();
        if !pinned.is_empty() {
            tables = export::tabulate(&solution.model, &settings, control).map_err(|stopped| stopped.to_string())?;
            tables.retain(|table| pinned.iter().any(|setting| export::is_table_of(&solution.model, setting, table)));
        }
        tables.extend(solution.settings);
        let verdicts = Verdicts::of_report(snapshot, settings, solution.model, solution.report);
        Ok(Self { tables, warnings: solution.warnings, is_found: true, ..Self::with(verdicts) })
    }

    pub fn tables_of<'a>(&'a self, setting: &'a Setting) -> impl Iterator<Item = &'a FoundSetting> {
        let model = self.verdicts.model.as_deref();
        self.tables.iter().filter(move |table| model.is_some_and(|model| export::is_table_of(model, setting, table)))
    }

    fn with(verdicts: Verdicts) -> Self {
        Self { verdicts, tables: Vec::new(), mistakes: Vec::new(), flaw: None, warnings: Vec::new(), is_found: false }
    }

    /// Synthesis with nothing to configure and nothing to achieve applies its rules to the settings.
    fn vet(&mut self, snapshot: &Snapshot, model: &Arc<Model>, control: &Control) -> Result<(), String> {
        let settings = &self.verdicts.settings;
        let answer = synthesis::synthesize(&snapshot.source, &options(settings), &Task::default(), control);
        match answer.map_err(first_error)? {
            Synthesis::Configurable(solution) => self.warnings = solution.warnings,
            Synthesis::Impossible { .. } => self.flaw = Some(flaw(model, control)),
            Synthesis::Unknown(reason) => return Err(reason),
        }
        self.tables = export::tabulate(model, settings, control).map_err(|stopped| stopped.to_string())?;
        Ok(())
    }
}

fn flaw(model: &Arc<Model>, control: &Control) -> Flaw {
    let question = Question { deadlock: true, ..Question::default() };
    match check::check(model, &question, control, |_, _| {}).deadlock {
        Some(Answer { verdict: Verdict::Error(error), evidence: Some(evidence), .. }) => {
            Flaw { text: error.message, run: evidence.runs.into_iter().next() }
        }
        _ => Flaw { text: "from some reachable state no fair run goes on".to_owned(), run: None },
    }
}
