//! When a view's result goes out of date.

use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::project::Setting;

use crate::studio::session::{Load, Session};

/// What a result was worked out for. Whatever is left out does not bear on it.
#[derive(Clone, Default)]
pub struct Basis {
    meaning: u64,
    settings: Option<Vec<Setting>>,
    /// A property's formula, and whether the environment was open.
    question: Option<(String, bool)>,
}

impl Basis {
    /// The present model without settings.
    pub fn as_drawn(session: &Session) -> Self {
        Self { meaning: session.revision().meaning, settings: None, question: None }
    }

    /// The model that the verdicts and the simulator are about.
    pub fn in_force(session: &Session) -> Self {
        Self { settings: Some(settings_in_force(session).to_vec()), ..Self::as_drawn(session) }
    }

    pub fn asking(self, session: &Session, formula: &str) -> Self {
        Self { question: Some((formula.to_owned(), session.is_open)), ..self }
    }

    pub fn settings(&self) -> &[Setting] {
        self.settings.as_deref().unwrap_or_default()
    }

    /// Why the result no longer speaks of what is on the screen.
    pub fn change(&self, session: &Session) -> Option<&'static str> {
        let is_asked = |formula: &String| session.properties().iter().any(|property| property.formula == *formula);
        Some(match (&self.settings, &self.question) {
            _ if !session.is_current(self.meaning) => MODEL_CHANGED,
            (Some(settings), _) if settings != settings_in_force(session) => SETTINGS_CHANGED,
            (_, Some((formula, _))) if !is_asked(formula) => "the formula has changed",
            (_, Some((_, false))) if session.is_open => "this is for a closed environment",
            (_, Some((_, true))) if !session.is_open => "this is for an open environment",
            _ => return None,
        })
    }

    pub fn is_current(&self, session: &Session) -> bool {
        self.change(session).is_none()
    }

    /// A run for the simulator, in a model that was compiled on this basis.
    pub fn load(&self, title: String, model: &Arc<Model>) -> Load {
        Load { settings: self.settings().to_vec(), ..Load::new(title, Arc::clone(model), self.meaning) }
    }
}

pub const MODEL_CHANGED: &str = "the model has changed";
pub const SETTINGS_CHANGED: &str = "the settings have changed";

fn settings_in_force(session: &Session) -> &[Setting] {
    session.solution().map_or(&[], |trial| &trial.verdicts.settings)
}

/// Nothing while it is being compiled, or has errors.
pub fn model_in_force(session: &Session) -> Option<&Arc<Model>> {
    match session.solution() {
        Some(trial) => trial.verdicts.model.as_ref(),
        None => session.analysis.model(session.revision().meaning),
    }
}
