//! Puts a strategy's goal as a question for synthesis, whose settings read only each agent's own view.

use indexmap::IndexSet;

use crate::budget::may_always_wait;
use crate::model::{ENVIRONMENT, Formula, Language, Model, PropertyId};

#[derive(Clone, Debug, PartialEq)]
pub struct OwnViews {
    /// The members' actions, each as `Template.action` or `Agent.action`.
    pub configure: Vec<String>,
    /// The goal on all paths, such as `AG !hit`.
    pub formula: String,
}

/// Nothing unless the property is one strategy operator whose members' every choice a setting can forbid,
/// over a goal whose meaning does not depend on the settings.
pub fn own_views(model: &Model, property: PropertyId) -> Option<OwnViews> {
    let property = &model.properties[property];
    let formula @ Formula::Strategy(coalition, _) = property.formula.as_ref().ok()? else { return None };
    let is_project = model.language == Language::Project;
    let is_out_of_reach = |agent: &_| *agent == ENVIRONMENT || is_project && may_always_wait(model, *agent);
    let is_plain = formula.operands().into_iter().all(Formula::is_plain);
    if coalition.iter().any(is_out_of_reach) || !is_plain {
        return None;
    }
    let mut configure = IndexSet::new();
    for agent in coalition.iter().map(|agent| &model.agents[*agent]) {
        let mut kin = model.agents.iter_enumerated().filter(|(_, other)| other.template == agent.template);
        let subject =
            if is_project && kin.all(|(id, _)| coalition.contains(&id)) { &agent.template } else { &agent.name };
        let drawn = agent.moves.iter().filter(|own| !is_project || !own.transitions.is_empty());
        configure.extend(drawn.map(|own| format!("{subject}.{}", agent.actions[own.action].name)));
    }
    let (members, goal) = property.text.trim_start().strip_prefix('<')?.split_once('>')?;
    let goal = if members.starts_with('<') { goal.strip_prefix('>')? } else { goal }.trim();
    (!configure.is_empty())
        .then(|| OwnViews { configure: configure.into_iter().collect(), formula: format!("A{goal}") })
}
