//! Scenarios in the results of `check` and `simulate`.

use std::time::Duration;

use cellwright_engine::control::Control;
use cellwright_engine::scenario::{self, Replay, Standing};
use serde_json::{Value, json};

use super::input::Input;
use super::{Status, deadline};

/// Each of a project's scenarios with its name.
#[derive(Default)]
pub struct Replays(pub Vec<(String, Replay)>);

impl Replays {
    pub fn of(input: &Input, control: &Control) -> Self {
        let Some(project) = input.project().filter(|project| !project.scenarios.is_empty()) else {
            return Self::default();
        };
        let all: Vec<usize> = (0..project.scenarios.len()).collect();
        let (copy, settings, own_control) = (project.clone(), input.options.settings.clone(), control.clone());
        let job = move || scenario::replay(&copy, &settings, &all, &own_control);
        let replays = deadline::wait_for(control, Duration::ZERO, job).unwrap_or_else(|stopped| {
            vec![Replay::without_run(Standing::Unknown, stopped.to_string()); project.scenarios.len()]
        });
        Self(project.scenarios.iter().map(|scenario| scenario.name.clone()).zip(replays).collect())
    }

    pub fn status(&self) -> Status {
        self.0.iter().map(|(_, replay)| status(replay)).max().unwrap_or(Status::Success)
    }

    pub fn to_lines(&self) -> Vec<String> {
        let heading = [String::new(), "Scenarios".to_owned()].into_iter().filter(|_| !self.0.is_empty());
        heading.chain(self.0.iter().flat_map(|(name, replay)| lines(name, replay))).collect()
    }

    pub fn to_json(&self) -> Value {
        self.0.iter().map(|(name, replay)| to_json(name, replay)).collect()
    }
}

pub fn status(replay: &Replay) -> Status {
    match replay.standing {
        Standing::Holds => Status::Success,
        Standing::Fails => Status::Failure,
        Standing::Unknown => Status::Unknown,
        Standing::Error => Status::Error,
    }
}

pub fn lines(name: &str, replay: &Replay) -> Vec<String> {
    let flaw = replay.flaw.iter().map(|flaw| format!("{:8} {flaw}", ""));
    [format!("{:<8} {name}", replay.standing.name())].into_iter().chain(flaw).collect()
}

pub fn to_json(name: &str, replay: &Replay) -> Value {
    json!({
        "name": name,
        "verdict": replay.standing.name(),
        "steps_played": replay.run.as_ref().map_or(0, |(_, run)| run.last_step()),
        "step": replay.flaw.as_ref().and_then(|flaw| flaw.step),
        "reason": replay.flaw.as_ref().map(|flaw| &flaw.reason),
    })
}
