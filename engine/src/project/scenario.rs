//! A run that is kept with the project, in the model's own names.

use serde::{Deserialize, Serialize};

use super::Constant;

/// A run, and what it is expected to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub description: String,
    /// Values that hold for this run whatever the project says, such as the number of agents.
    pub constants: Vec<Constant>,
    /// Chooses among the initial states. Each reads like `Coin.face == heads`.
    pub start: Vec<String>,
    pub steps: Vec<Step>,
    /// Conditions on the last state.
    pub expect: Vec<String>,
}

/// One round, or a stretch of them that a seed decides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Actions, such as `Robot[2].pass(1)` or `Vehicle[1].move(dock)`. The other agents wait, or do all that they can do.
    pub does: Vec<String>,
    /// Chooses among the outcomes, by values after the round. Each reads like `Coin.face == heads`.
    pub gives: Vec<String>,
    /// Stands in place of `does` and `gives`.
    pub by_chance: Option<Stretch>,
    /// Conditions on the state after it.
    pub expect: Vec<String>,
}

/// Rounds that are left to chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    pub rounds: u32,
    pub seed: u32,
}

impl Step {
    pub fn rounds(&self) -> usize {
        self.by_chance.map_or(1, |stretch| stretch.rounds as usize)
    }
}

impl Scenario {
    /// Those of the steps and of the end, except blank ones.
    pub fn expectations(&self) -> impl Iterator<Item = &String> {
        let all = self.steps.iter().flat_map(|step| &step.expect).chain(&self.expect);
        all.filter(|text| !text.trim().is_empty())
    }

    pub fn rounds(&self) -> usize {
        self.steps.iter().map(Step::rounds).sum()
    }
}
