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
use cellwright_engine::explore::{Colouring, Exploration, NodeId};
use cellwright_engine::model::{AgentId, Model};
use cellwright_engine::project::Setting;
use cellwright_engine::source::Options;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Load, Session, Simulation, Tab};
use super::views::{Slot, View};
use super::worker::Job;
use page::ExplorerPage;

/// The run to an adopted state is kept in full, so that the simulator can take it back. This many
/// values of variables take 160 MB.
const MOST_ADOPTED_VALUES: usize = 20_000_000;

pub const VIEW: View = View {
    update,
    is_busy: |session| session.explorer.growing.is_some() || session.explorer.colouring.is_some(),
    ..View::new::<ExplorerPage>(Slot::Tab(Tab::Explorer), icon::GRAPH, "Explorer")
};

#[derive(Default)]
pub struct ExplorerState {
    shown: Option<Shown>,
    /// Differs whenever the picture needs to be built anew.
    version: u64,
    selected: Option<NodeId>,
    grouped_by: Option<AgentId>,
    growing: Option<Job<Result<Grown, String>>>,
    /// Why the last expansion did not happen.
    failure: Option<String>,
    formula: String,
    /// Whether the formula was last evaluated for an open environment.
    is_open: bool,
    colouring: Option<Job<Result<Colouring, String>>>,
    colours: Option<Result<Colouring, String>>,
}

/// With a state to select.
type Grown = (Exploration, Option<NodeId>);

struct Shown {
    exploration: Exploration,
    meaning: u64,
    /// Those in force in its model.
    settings: Vec<Setting>,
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
    session.explorer.failure = None;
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
        ExplorerRequest::Stop => {
            session.explorer.growing = None;
            if session.explorer.colouring.take().is_some() {
                session.explorer.colours = Some(Err(Stopped::Cancelled.to_string()));
            }
        }
    }
}

impl Shown {
    /// Whether it is about the model that the verdicts and the simulator are about.
    fn is_current(&self, session: &Session) -> bool {
        let settings = session.solution().map_or(&[][..], |trial| &trial.verdicts.settings);
        session.is_current(self.meaning) && self.settings == settings
    }

    fn is_untouched(&self) -> bool {
        self.exploration.nodes().iter().all(|node| !node.is_expanded())
    }
}

fn update(session: &mut Session) {
    let explorer = &mut session.explorer;
    match (Job::poll(&mut explorer.growing).map(Result::flatten), &mut explorer.shown) {
        (Some(Ok((exploration, chosen))), Some(shown)) => {
            let first = exploration.nodes().indices().next();
            (shown.exploration, explorer.selected) = (exploration, chosen.or(explorer.selected).or(first));
            explorer.version += 1;
        }
        (Some(Err(cause)), _) => explorer.failure = Some(cause),
        _ => {}
    }
    if let Some(colours) = Job::poll(&mut explorer.colouring) {
        explorer.colours = Some(colours.flatten());
        explorer.version += 1;
    }
    if session.tab != Tab::Explorer {
        return;
    }
    match &session.explorer.shown {
        Some(shown) if shown.is_current(session) && session.explorer.is_open != session.is_open => colour(session),
        Some(shown) if shown.is_current(session) || !shown.is_untouched() => {}
        _ => start(session),
    }
}

fn current_model(session: &Session) -> Option<(&Arc<Model>, &[Setting])> {
    match session.solution() {
        Some(trial) => Some((trial.verdicts.model.as_ref()?, &trial.verdicts.settings)),
        None => Some((session.analysis.model(session.revision().meaning)?, &[])),
    }
}

fn start(session: &mut Session) {
    let Some((model, settings)) = current_model(session) else { return };
    let agents = model.agents.len();
    let (exploration, settings) = (Exploration::new(Arc::clone(model)), settings.to_vec());
    let shown = Shown { exploration, meaning: session.revision().meaning, settings };
    let explorer = &mut session.explorer;
    (explorer.shown, explorer.selected, explorer.growing) = (Some(shown), None, None);
    explorer.grouped_by.take_if(|agent| agent.index() >= agents);
    grow(session, |exploration, control| without_choice(exploration.list_initial(control)));
    colour(session);
}

/// Changes a copy of the exploration in the background. The change may choose a state to select.
fn grow(
    session: &mut Session,
    change: impl FnOnce(&mut Exploration, &Control) -> Result<Option<NodeId>, String> + Send + 'static,
) {
    let Some(shown) = session.explorer.shown.as_ref().filter(|_| session.explorer.growing.is_none()) else { return };
    let mut exploration = shown.exploration.clone();
    session.explorer.growing = Some(Job::spawn(&session.window, move |line| {
        change(&mut exploration, &line.control).map(|chosen| (exploration, chosen))
    }));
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
    let Some(Shown { exploration, meaning, settings }) = &session.explorer.shown else { return };
    let (trace, title) = (exploration.run_to(id), format!("The way to state {} of the explorer.", id.index()));
    let load = Load {
        settings: settings.clone(),
        step: trace.rounds.len(),
        trace: Some(trace),
        ..Load::new(title, Arc::clone(exploration.model()), *meaning)
    };
    session.tab = if session.project().floor.is_some() { Tab::Floor } else { Tab::All };
    session.handle(Request::Simulate(Simulation::Load(Box::new(load))));
}

/// The formula is compiled with the document, so an exploration that is out of date gets no colours.
fn colour(session: &mut Session) {
    let (formula, is_open) = (session.explorer.formula.trim().to_owned(), session.is_open);
    let shown = session.explorer.shown.as_ref().filter(|shown| shown.is_current(session) && !formula.is_empty());
    let job = shown.map(|shown| {
        let options = Options { formulas: vec![formula], settings: shown.settings.clone(), ..Options::default() };
        let source = session.source();
        Job::spawn(&session.window, move |line| {
            let model = Arc::new(source.compile(&options).map_err(|mistakes| mistakes[0].to_string())?);
            Colouring::new(&model, model.properties.last_idx(), is_open, Engine::Automatic, &line.control)
        })
    });
    let explorer = &mut session.explorer;
    (explorer.colouring, explorer.colours, explorer.is_open) = (job, None, is_open);
    explorer.version += 1;
}
