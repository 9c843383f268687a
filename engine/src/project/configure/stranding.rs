//! Settings that leave an agent no legal action are an error in every check. As guards they would let it wait
//! instead, and the error would turn into verdicts.

use std::sync::Arc;

use crate::control::{Control, Stoppable};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{ActionId, AgentId, ExprId, Model};
use crate::space::{Engine, Job, Space, StateSet, run};

/// Finds the first of the agents that has no legal action in some reachable state.
struct Search(Vec<AgentId>);

pub(super) fn rule_out(mut model: Model, control: &Control) -> Result<(), Vec<Diagnostic>> {
    let agents = model.agents.indices().collect::<Vec<_>>().into_iter();
    let at_risk = Vec::from_iter(agents.filter(|agent| is_at_risk(&mut model, *agent)));
    if at_risk.is_empty() {
        return Ok(());
    }
    let model = Arc::new(model);
    let (message, remedy) = match run(&model, Engine::Automatic, control, Search(at_risk), |()| {}) {
        Ok(None) => return Ok(()),
        Ok(Some(agent)) => (
            format!(
                "these settings leave {} without a legal action, which guards would hide",
                model.agents[agent].name
            ),
            "check the project under them to see the run",
        ),
        Err(stopped) => (
            format!("these settings may leave an agent without a legal action: {stopped} in the search for one"),
            "keep them as a named configuration, which loses nothing",
        ),
    };
    Err(vec![Diagnostic::error(Place::Whole, message).with_remedy(remedy)])
}

/// False where the expressions alone show that the agent keeps an action, which spares a search of the states.
fn is_at_risk(Model { agents, exprs, .. }: &mut Model, id: AgentId) -> bool {
    let agent = &agents[id];
    let is_free = |action: ActionId| agent.actions[action].allowed == ExprId::TRUE;
    let free = exprs.or(agent.moves.iter().filter(|own| is_free(own.action)).map(|own| own.guard));
    let is_unprotected = exprs.not(free);
    agent.moves.iter().any(|own| !is_free(own.action) && exprs.and([own.guard, is_unprotected]) != ExprId::FALSE)
}

impl Job for Search {
    type Event = ();
    type Output = Option<AgentId>;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Option<AgentId>> {
        for &agent in &self.0 {
            if !space.stranding(agent)?.is_empty() {
                return Ok(Some(agent));
            }
        }
        Ok(None)
    }
}
