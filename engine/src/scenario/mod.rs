//! Scenarios: runs that are saved in a project's own names, and replayed against their expectations.
//!
//! A scenario holds only what was chosen: the actions, and as few values as tell the outcomes
//! apart. So it outlives any edit after which those choices can still be made.

mod fitting;
mod names;
mod record;
mod replay;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::compile::compile_within;
use crate::control::Control;
use crate::model::Model;
use crate::project::{Project, Scenario, Setting};
use crate::source::Options;
use crate::step::Recording;
pub use record::record;

/// What came of playing a scenario.
#[derive(Clone, Debug)]
pub struct Replay {
    pub standing: Standing,
    /// As far as it came, with the model for the scenario's constants.
    pub run: Option<(Arc<Model>, Recording)>,
    pub flaw: Option<Flaw>,
}

/// A scenario's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Holds,
    /// It no longer replays, or an expectation is false.
    Fails,
    /// A limit cut it short.
    Unknown,
    /// It has a mistake, or meets a model fault.
    Error,
}

/// Why a scenario does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// Rounds count from 1, and step 0 is the start. A flaw of the whole scenario has none.
    pub step: Option<usize>,
    pub reason: String,
}

/// Replays some of a project's scenarios, under config-settings.
pub fn replay(project: &Project, settings: &[Setting], chosen: &[usize], control: &Control) -> Vec<Replay> {
    let scenarios: Vec<&Scenario> = chosen.iter().map(|index| &project.scenarios[*index]).collect();
    let mut expectations: Vec<String> =
        scenarios.iter().flat_map(|scenario| scenario.expectations()).cloned().collect();
    expectations.sort_unstable();
    expectations.dedup();
    let mut bearers: FxHashMap<&str, usize> = FxHashMap::default();
    project.scenarios.iter().for_each(|scenario| *bearers.entry(&scenario.name).or_default() += 1);
    let mut models = FxHashMap::default();
    let replay_one = |scenario: &&Scenario| {
        if bearers[scenario.name.as_str()] > 1 {
            return Replay::without_run(Standing::Error, "another scenario has this name".to_owned());
        }
        let constants = Vec::from_iter(scenario.constants.iter().map(|it| (it.name.clone(), it.value)));
        let compiled = models.entry(constants).or_insert_with_key(|constants| {
            let (constants, settings, probes) = (constants.clone(), settings.to_vec(), expectations.clone());
            let options = Options { constants, settings, probes, without_properties: true, ..Options::default() };
            compile_within(project, &options, control).map(|compiled| compiled.map(Arc::new))
        });
        match (&*compiled, &control.proceed()) {
            (Err(stopped), _) | (_, Err(stopped)) => Replay::without_run(Standing::Unknown, stopped.to_string()),
            (Ok(Ok(model)), _) => replay::play(model, &expectations, scenario, control),
            (Ok(Err(mistakes)), _) => {
                Replay::without_run(Standing::Error, format!("its model has an error: {}", mistakes[0]))
            }
        }
    };
    scenarios.iter().map(replay_one).collect()
}

impl Replay {
    pub fn without_run(standing: Standing, reason: String) -> Self {
        Self { standing, run: None, flaw: Some(Flaw { step: None, reason }) }
    }
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Holds => "holds",
            Self::Fails => "fails",
            Self::Unknown => "unknown",
            Self::Error => "error",
        }
    }
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.step.iter().try_for_each(|step| write!(f, "at step {step}: "))?;
        f.write_str(&self.reason)
    }
}
