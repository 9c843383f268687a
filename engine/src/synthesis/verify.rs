//! Puts settings back into the source as text, and checks that model afresh.

use std::sync::Arc;

use super::{FoundSetting, Solution, Synthesis, Task};
use crate::check::{Question, Verdict, check};
use crate::control::{Control, Stoppable, Stopped};
use crate::logic::Logic;
use crate::model::AgentId;
use crate::source::{Options, Source};
use crate::space::{Job, Space, StateSet, Via, run};

/// Gives warnings, or `None` if no fair run goes on from some state.
struct Inspection;

pub fn confirmed(
    source: &Source,
    options: &Options,
    task: &Task,
    settings: Vec<FoundSetting>,
    control: &Control,
) -> Synthesis {
    let rejected = |why: String| Synthesis::Unknown(format!("internal error: the settings that were found {why}"));
    let mut options = options.clone();
    options.settings.extend(settings.iter().map(|setting| setting.text.clone()));
    let model = match source.compile_within(&options, control) {
        Ok(Ok(model)) => Arc::new(model),
        Ok(Err(mistakes)) => return rejected(format!("do not compile: {}", mistakes[0])),
        Err(stopped) => return Synthesis::Unknown(stopped.to_string()),
    };
    let question = Question {
        properties: task.properties.clone(),
        deadlock: model.forbids_deadlock,
        open_environment: task.open_environment,
        engine: task.engine,
    };
    let report = check(&model, &question, control, |_, _| {});
    if let Some(fault) = &report.fault {
        return rejected(format!("allow a fault: {}", fault.diagnostic));
    }
    for (id, answer) in &report.properties {
        match &answer.verdict {
            Verdict::Holds => {}
            Verdict::Unknown(reason) => return Synthesis::Unknown(reason.clone()),
            Verdict::Fails | Verdict::Value | Verdict::Error(_) => {
                return rejected(format!("do not satisfy {}", model.properties[*id].name));
            }
        }
    }
    if report.reachable_states.is_none() {
        return Synthesis::Unknown(control.proceed().err().unwrap_or(Stopped::MemoryLimit).to_string());
    }
    match run(&model, task.engine, control, Inspection, |()| {}) {
        Ok(Some(warnings)) => {
            Synthesis::Configurable(Box::new(Solution { settings, model, report, is_repeated: false, warnings }))
        }
        Ok(None) => rejected("do not keep the model running".to_owned()),
        Err(stopped) => Synthesis::Unknown(stopped.to_string()),
    }
}

impl Job for Inspection {
    type Event = ();
    type Output = Option<Vec<String>>;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Self::Output> {
        let (space, model) = (&*space, space.model());
        if Logic::new(space)?.viable()? != *space.reachable() {
            return Ok(None);
        }
        let mut stopped = Vec::new();
        for id in model.agents.indices().filter(|id| model.agents[*id].has_settings()) {
            stopped.extend(is_stopped_for_good(space, id)?.then_some(id));
        }
        let warning = || format!("under these settings, {} can be stopped for good", model.list_agents(&stopped));
        Ok(Some(Vec::from_iter((!stopped.is_empty()).then(warning))))
    }
}

/// Whether a setting can hold back an action for ever, while the agent never changes again.
fn is_stopped_for_good<S: Space>(space: &S, agent: AgentId) -> Stoppable<bool> {
    let (model, reachable) = (space.model(), space.reachable());
    let never = |states: &S::Set| reachable.minus(&space.until(reachable, states)?);
    let frozen = never(&space.stepping(&Via::Changing(model.variables_of(|owner| owner == agent)))?)?;
    for action in model.agents[agent].actions.indices().filter(|_| !frozen.is_empty()) {
        let held_back = never(&space.legal(agent, &model.agents[agent].moves_of(action))?)?;
        if frozen.intersect(&space.offered(agent, action)?)?.meets(&held_back)? {
            return Ok(true);
        }
    }
    Ok(false)
}
