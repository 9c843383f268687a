//! Where a formula holds, as a test that answers at once for any reachable state.

use std::sync::Arc;

use crate::control::{Control, Stoppable};
use crate::logic::{Logic, opened, unsupported};
use crate::model::{Formula, Model, PropertyId, State};
use crate::space::{Engine, Job, Membership, Space, StateSet, run};

/// Tells where one property holds.
pub struct Colouring(Method);

/// A property's value in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Holds,
    Fails,
    /// A part of the formula has no value, as when it divides by zero.
    Undefined,
    /// No fair run starts here, so temporal and knowledge formulas say nothing.
    Unfair,
}

enum Method {
    /// A formula about one state needs no search.
    Direct(Arc<Model>, PropertyId),
    Searched {
        world: Membership,
        holding: Membership,
    },
}

struct Search(PropertyId);

impl Colouring {
    /// Searches the whole state space, unless the formula is about one state. The error is a reason
    /// to show, such as a limit.
    pub fn new(
        model: &Arc<Model>,
        property: PropertyId,
        open_environment: bool,
        engine: Engine,
        control: &Control,
    ) -> Result<Self, String> {
        let model = if open_environment { Arc::new(opened(model)) } else { Arc::clone(model) };
        let formula = model.properties[property].formula.as_ref().map_err(ToString::to_string)?;
        if is_local(formula) {
            return Ok(Self(Method::Direct(model, property)));
        }
        if let Some(reason) = unsupported(&model, formula) {
            return Err(reason);
        }
        control.report(|progress| progress.phase = "exploring states".to_owned());
        run(&model, engine, control, Search(property), drop).map_err(|stopped| stopped.to_string())?.map(Self)
    }

    pub fn truth(&self, state: &State) -> Truth {
        let holds = match &self.0 {
            Method::Direct(model, id) => match &model.properties[*id].formula {
                Ok(formula) if !model.properties[*id].faults.iter().any(|fault| model.holds(fault.when, state)) => {
                    holds_locally(model, formula, state)
                }
                _ => return Truth::Undefined,
            },
            Method::Searched { world, .. } if !world(state) => return Truth::Unfair,
            Method::Searched { holding, .. } => holding(state),
        };
        if holds { Truth::Holds } else { Truth::Fails }
    }
}

impl Job for Search {
    type Event = ();
    type Output = Result<Method, String>;

    fn run<S: Space>(&self, space: &mut S, _emit: &dyn Fn(())) -> Stoppable<Self::Output> {
        let (space, model) = (&*space, space.model());
        let property = &model.properties[self.0];
        let refuse = |cause: &str| Ok(Err(format!("{cause}; Check shows the run")));
        space.control().report(|progress| progress.phase = "evaluating the formula".to_owned());
        if !space.faulting()?.is_empty() {
            return refuse("a model fault is reachable");
        }
        for agent in model.agents.indices() {
            if !space.stranding(agent)?.is_empty() {
                return refuse("the config-settings leave an agent without a legal action");
            }
        }
        for fault in &property.faults {
            if !space.satisfying(fault.when)?.is_empty() {
                return Ok(Err(format!("in a reachable state, {}", fault.message)));
            }
        }
        let logic = Logic::new(space)?;
        let holding = logic.states(property.formula.as_ref().expect("a mistake is refused before the search"))?;
        Ok(Ok(Method::Searched { world: space.detached(logic.world()), holding: space.detached(&holding) }))
    }
}

fn is_local(formula: &Formula) -> bool {
    !formula.contains(&|part| !part.is_boolean() && !matches!(part, Formula::Atom(..) | Formula::Allowed(..)))
}

fn holds_locally(model: &Model, formula: &Formula, state: &State) -> bool {
    let holds = |operand: &Formula| holds_locally(model, operand, state);
    match formula {
        Formula::Atom(condition, _) => model.holds(*condition, state),
        Formula::Allowed(agent, action) => model.holds(model.agents[*agent].actions[*action].allowed, state),
        Formula::Not(operand) => !holds(operand),
        Formula::And(parts) => parts.iter().all(holds),
        Formula::Or(parts) => parts.iter().any(holds),
        Formula::Implies(left, right) => !holds(left) || holds(right),
        Formula::Iff(left, right) => holds(left) == holds(right),
        _ => unreachable!("only a formula about one state is evaluated directly"),
    }
}
