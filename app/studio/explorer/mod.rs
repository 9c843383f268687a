//! The state space, as far as the user has expanded it.

mod details;
mod layout;
mod map;
mod page;
pub mod quiet;
mod shapes;

use std::sync::Arc;

use cellwright_engine::check::Engine;
use cellwright_engine::control::{Control, Stopped};
use cellwright_engine::explore::{Colouring, Exploration, Node, NodeId};
use cellwright_engine::model::AgentId;
use cellwright_engine::source::Options;
use egui_phosphor::regular as icon;

use super::session::{Load, Session, Tab};
use super::views::{self, Basis, Slot, View, Work, first_mistake};
use super::worker::Status;
use page::ExplorerPage;

/// The run to an adopted state is kept in full, so that the simulator can take it back. This many
/// values of variables take 160 MB.
const MOST_ADOPTED_VALUES: usize = 20_000_000;

pub const VIEW: View =
    View { update, progress, stop, ..View::new::<ExplorerPage>(Slot::Tab(Tab::Explorer), icon::GRAPH, "Explorer") };

#[derive(Default)]
pub struct ExplorerState {
    shown: Option<Shown>,
    /// Differs whenever the picture needs to be built anew.
    version: u64,
    selected: Option<NodeId>,
    grouped_by: Option<AgentId>,
    growth: Work<Grown>,
    formula: String,
    /// Whether the formula was last evaluated for an open environment.
    is_open: bool,
    colouring: Work<Colouring>,
}

/// With a state to select.
type Grown = (Exploration, Option<NodeId>);

struct Shown {
    exploration: Exploration,
    basis: Basis,
}

pub enum ExplorerRequest {
    Select(NodeId),
    Expand(NodeId),
    ExpandAll,
    MoreInitial,
    /// Adds the state that the simulator shows.
    Adopt,
    KeepOnly(NodeId),
    TakeOver(NodeId),
    StartAgain,
    /// A blank formula takes the colours away.
    Colour(String),
    Group(Option<AgentId>),
    Stop,
}

pub fn handle(session: &mut Session, request: ExplorerRequest) {
    if !session.explorer.growth.is_running() {
        session.explorer.growth = Work::Idle;
    }
    match request {
        ExplorerRequest::Select(id) => session.explorer.selected = Some(id),
        ExplorerRequest::Expand(id) => {
            session.explorer.selected = Some(id);
            grow(session, move |exploration, control| without_choice(exploration.expand(id, control)));
        }
        ExplorerRequest::ExpandAll => grow(session, |all, control| without_choice(all.expand_frontier(control))),
        ExplorerRequest::MoreInitial => grow(session, |all, control| without_choice(all.list_initial(control))),
        ExplorerRequest::Adopt => adopt(session),
        ExplorerRequest::KeepOnly(id) => grow(session, move |exploration, _| Ok(Some(exploration.keep_only(id)))),
        ExplorerRequest::TakeOver(id) => take_over(session, id),
        ExplorerRequest::StartAgain => start(session),
        ExplorerRequest::Colour(formula) => {
            session.explorer.formula = formula;
            colour(session);
        }
        ExplorerRequest::Group(agent) => session.explorer.grouped_by = agent,
        ExplorerRequest::Stop => stop(session),
    }
}

fn update(session: &mut Session) {
    let explorer = &mut session.explorer;
    explorer.growth.poll();
    if let (Some((exploration, chosen)), Some(shown)) = (explorer.growth.take_value(), &mut explorer.shown) {
        let first = exploration.nodes().indices().next();
        (shown.exploration, explorer.selected) = (exploration, chosen.or(explorer.selected).or(first));
        explorer.version += 1;
    }
    explorer.version += u64::from(explorer.colouring.poll());
    if session.tab != Tab::Explorer {
        return;
    }
    match &session.explorer.shown {
        Some(shown) if shown.basis.is_current(session) && session.explorer.is_open != session.is_open => {
            colour(session)
        }
        // What the user has expanded stays until they start again.
        Some(shown) if shown.basis.is_current(session) || shown.exploration.nodes().iter().any(Node::is_expanded) => {}
        _ => start(session),
    }
}

fn progress(session: &Session) -> Option<Status> {
    session.explorer.colouring.status().or_else(|| session.explorer.growth.status())
}

fn stop(session: &mut Session) {
    session.explorer.growth.stop();
    session.explorer.colouring.stop();
}

fn start(session: &mut Session) {
    let Some(model) = views::model_in_force(session) else { return };
    let agents = model.agents.len();
    let shown = Shown { exploration: Exploration::new(Arc::clone(model)), basis: Basis::in_force(session) };
    let explorer = &mut session.explorer;
    (explorer.shown, explorer.selected, explorer.growth) = (Some(shown), None, Work::Idle);
    explorer.grouped_by.take_if(|agent| agent.index() >= agents);
    grow(session, |exploration, control| without_choice(exploration.list_initial(control)));
    colour(session);
}

/// Changes a copy of the exploration in the background. The change may choose a state to select.
fn grow(
    session: &mut Session,
    change: impl FnOnce(&mut Exploration, &Control) -> Result<Option<NodeId>, String> + Send + 'static,
) {
    let Some(shown) = session.explorer.shown.as_ref().filter(|_| !session.explorer.growth.is_running()) else { return };
    let mut exploration = shown.exploration.clone();
    session.explorer.growth = Work::start(&session.window, "Expanding", move |line| {
        change(&mut exploration, &line.control).map(|chosen| (exploration, chosen))
    });
}

fn without_choice(outcome: Result<(), Stopped>) -> Result<Option<NodeId>, String> {
    outcome.map(|()| None).map_err(|stopped| stopped.to_string())
}

fn adopt(session: &mut Session) {
    let Some((run, step)) = session.player.as_ref().map(|player| (player.run().clone(), player.position())) else {
        return;
    };
    grow(session, move |exploration, _| {
        let (model, state) = (Arc::clone(exploration.model()), run.state(step));
        let foreign = || "the simulator's run is not one of this model".to_owned();
        match exploration.find(&state) {
            Some(known) => Ok(Some(known)),
            None if state.len() != model.variables.len() => Err(foreign()),
            None if exploration.is_full() => Err("the picture is full".to_owned()),
            None if step * state.len() > MOST_ADOPTED_VALUES => Err("the run to this state is too long".to_owned()),
            None => {
                let mut trace = run.excerpt(0..=step);
                trace.truncate(step);
                trace.replay(&model).map_err(|_| foreign())?;
                Ok(Some(exploration.adopt(trace)))
            }
        }
    });
}

fn take_over(session: &mut Session, id: NodeId) {
    let Some(Shown { exploration, basis }) = &session.explorer.shown else { return };
    let (trace, title) = (exploration.run_to(id), format!("The way to state {} of the explorer.", id.index()));
    let load = Load { step: trace.rounds.len(), trace: Some(trace), ..basis.load(title, exploration.model()) };
    session.tab = views::drawing_tab(session);
    views::simulate(session, load);
}

/// The formula is compiled with the document, so an exploration that is out of date gets no colours.
fn colour(session: &mut Session) {
    let (formula, is_open) = (session.explorer.formula.trim().to_owned(), session.is_open);
    let colouring = match &session.explorer.shown {
        Some(shown) if !formula.is_empty() && shown.basis.is_current(session) => {
            let (formulas, settings) = (vec![formula], shown.basis.settings().to_vec());
            let (options, source) = (Options { formulas, settings, ..Options::default() }, session.source());
            Work::start(&session.window, "Colouring", move |line| {
                let compiled = source.compile_within(&options, &line.control).map_err(|stopped| stopped.to_string())?;
                let model = Arc::new(compiled.map_err(first_mistake)?);
                Colouring::new(&model, model.properties.last_idx(), is_open, Engine::Automatic, &line.control)
            })
        }
        Some(_) if !formula.is_empty() => Work::Ended(Err("the states were out of date; start again".to_owned())),
        _ => Work::Idle,
    };
    let explorer = &mut session.explorer;
    (explorer.colouring, explorer.is_open) = (colouring, is_open);
    explorer.version += 1;
}
