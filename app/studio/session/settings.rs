//! Configurable actions, and the settings found for them as they read on the drawing.

use std::collections::{BTreeMap, BTreeSet};

use cellwright_engine::project::{Machine, MachineId};
use cellwright_engine::synthesis::{FoundSetting, Task};

use super::{Session, Trial};
use crate::describe::condition;
use crate::studio::canvas::state_numbers;
use crate::studio::document::{Command, Traits};

impl Session {
    /// The settings that are in force on the drawing and in the simulator.
    pub fn solution(&self) -> Option<&Trial> {
        let trial = self.draft.trial.as_ref().filter(|trial| trial.verdicts.model.is_some())?;
        (self.with_settings && self.is_current(trial.verdicts.meaning)).then_some(trial)
    }

    /// A machine's actions in the order drawn, then any that are only named in its marks.
    pub fn actions<'a>(&self, machine: &'a Machine) -> Vec<&'a String> {
        let drawn = machine.transitions.iter().map(|transition| &transition.action);
        let mut seen = BTreeSet::new();
        let all = drawn.chain(&machine.configurable).chain(&machine.weakly_fair).chain(&machine.strongly_fair);
        all.filter(|action| seen.insert(*action)).collect()
    }

    pub fn is_ticked(&self, id: MachineId, action: &String) -> bool {
        self.project().machine(id).is_some_and(|machine| {
            let is_ispl_tick = |(agent, ticked): &(String, String)| *agent == machine.name && ticked == action;
            machine.configurable.contains(action) || self.ispl_ticks.iter().any(is_ispl_tick)
        })
    }

    /// Each as `Template.action`, sorted.
    pub fn ticked_actions(&self) -> Vec<String> {
        let is_drawn = |(agent, action): &&(String, String)| {
            let mut machines = self.project().machines().filter(|(_, machine)| machine.name == *agent);
            machines.any(|(_, machine)| machine.transitions.iter().any(|transition| transition.action == *action))
        };
        let of_ispl = self.ispl_ticks.iter().filter(is_drawn).map(|(agent, action)| format!("{agent}.{action}"));
        of_ispl.chain(Task::marked_actions(self.project())).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn tick(&mut self, id: MachineId, action: String, ticked: bool) {
        if !self.is_editable() {
            let tick = (self.project().machine(id).map(|machine| machine.name.clone()).unwrap_or_default(), action);
            self.ispl_ticks.remove(&tick);
            self.ispl_ticks.extend(ticked.then_some(tick));
            self.redraws += 1;
        } else if let Some(mut traits) = self.project().machine(id).map(Traits::of) {
            traits.configurable.retain(|other| *other != action);
            traits.configurable.extend(ticked.then_some(action));
            self.document.apply(Command::SetTraits(id, traits), None);
        }
    }

    /// The lines about settings on the arrows of a machine, by transition.
    pub fn arrow_settings(&self, id: MachineId) -> BTreeMap<usize, Vec<String>> {
        let Some(machine) = self.project().machine(id) else { return BTreeMap::new() };
        let numbers = state_numbers(machine);
        let runs_it = |host| self.project().drawings_run_by(host).iter().any(|drawing| std::ptr::eq(*drawing, machine));
        let hosts = Vec::from_iter(self.project().machines().filter(|(_, host)| runs_it(host)).map(|(id, _)| id));
        let lines = machine.transitions.iter().enumerate().filter_map(|(index, transition)| {
            // A guard is simplified for the states of an agent's own drawing only.
            let from = Some(*numbers.get(transition.from.as_str())?).filter(|_| !machine.is_network);
            let found = self.solution().map(|trial| lines_at(trial, &hosts, &transition.action, from));
            let marked = || self.is_ticked(id, &transition.action).then(|| vec!["configurable".to_owned()]);
            Some((index, found.filter(|lines| !lines.is_empty()).or_else(marked)?))
        });
        lines.collect()
    }
}

/// One line if all settings of the action agree in this state, and otherwise one for each.
fn lines_at(trial: &Trial, hosts: &[MachineId], action: &str, state: Option<usize>) -> Vec<String> {
    let is_for_arrow = |found: &&FoundSetting| {
        let agent = found.agents.first().zip(trial.verdicts.model.as_ref()).map(|(agent, model)| &model.agents[*agent]);
        agent.is_some_and(|agent| hosts.contains(&agent.machine) && agent.actions[found.action].name == action)
    };
    let guards: Vec<_> = trial
        .tables
        .iter()
        .filter(is_for_arrow)
        .map(|found| {
            (&found.text, state.and_then(|state| found.guard_by_state.get(state)).unwrap_or(&found.text.guard))
        })
        .collect();
    if guards.iter().all(|(_, guard)| *guard == guards[0].1) {
        return guards.first().map(|(_, guard)| condition(guard)).into_iter().collect();
    }
    let lines = guards.iter().map(|(setting, guard)| {
        let value = setting.action.strip_prefix(action).unwrap_or_default();
        format!("{}{value}: {}", setting.agent, condition(guard))
    });
    lines.collect()
}
