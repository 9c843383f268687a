//! Strategies and least budgets.

mod board;
mod own_views;
mod page;
pub mod stock;
pub mod trade_off;
mod verdict;

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::budget::{ANY_LEVEL, Finding};
use cellwright_engine::check::{Detail, Engine};
use cellwright_engine::control::Stopped;
use cellwright_engine::model::{AgentId, Model, PropertyId, State};
use cellwright_engine::project::{Element, Project, Property, Setting};
use cellwright_engine::step::{Choices, Round};
use cellwright_engine::strategy::{self, Effort, Play, Strategy};
use egui_phosphor::regular as icon;

use super::canvas::Marks;
use super::request::Request;
use super::session::{Load, Player, Session, Simulation};
use super::views::{Pane, Slot, View};
use super::worker::Job;
use own_views::Inquiry;
use page::StrategyPage;

pub const VIEW: View = View {
    is_offered: |session| session.strategy.subject.is_some(),
    update,
    is_busy: |session| session.strategy.subject.as_ref().is_some_and(Subject::is_busy),
    mark,
    below_verdict: verdict::show,
    ..View::new::<StrategyPage>(Slot::Pane(Pane::Strategy), icon::STRATEGY, "Strategy")
};

/// What the session keeps.
#[derive(Default)]
pub struct StrategyState {
    subject: Option<Subject>,
}

pub enum StrategyRequest {
    /// Shows the least budgets of the property at this position, or plays its strategy.
    Open(usize),
    /// Asks synthesis whether the members' own views suffice for that property.
    AskOwnViews(usize),
    /// Plays the strategy for one of the least budgets.
    Pick(usize),
    /// Plays one of the strategies that were found, from one of its starts.
    Play(usize, usize),
    Step(Choices),
    Stop,
}

/// A property that has been checked, and what has been worked out for it since.
struct Subject {
    project: Arc<Project>,
    property: Property,
    id: PropertyId,
    model: Arc<Model>,
    meaning: u64,
    settings: Vec<Setting>,
    least: Option<Arc<Finding>>,
    picked: Option<usize>,
    searching: Option<Job<Result<Vec<Game>, String>>>,
    games: Option<Result<Vec<Game>, String>>,
    /// The game on show, and its start.
    shown: (usize, usize),
    inquiry: Option<Inquiry>,
}

struct Game {
    play: Arc<Play>,
    /// The transitions that the strategy ever takes.
    arrows: BTreeSet<Element>,
    /// For each account, the highest level that it starts with or that the strategy counts on.
    most: Vec<i64>,
}

pub fn handle(session: &mut Session, request: StrategyRequest) {
    if let StrategyRequest::Open(index) | StrategyRequest::AskOwnViews(index) = request {
        session.strategy.subject = Subject::of(session, index);
        session.pane = Some(Pane::Strategy);
    }
    let source = matches!(request, StrategyRequest::AskOwnViews(_)).then(|| session.source());
    let Some(subject) = &mut session.strategy.subject else { return };
    match request {
        StrategyRequest::Open(_) => match subject.least.as_ref().map(|least| least.budgets.len()) {
            None => subject.search(&session.window, None),
            Some(1) => subject.search(&session.window, Some(0)),
            Some(_) => {}
        },
        StrategyRequest::AskOwnViews(_) => {
            subject.inquiry = source.and_then(|source| Inquiry::begin(&session.window, source, subject))
        }
        StrategyRequest::Pick(budget) => subject.search(&session.window, Some(budget)),
        StrategyRequest::Play(game, start) => {
            subject.shown = (game, start);
            load(session);
        }
        StrategyRequest::Step(choices) => session.play(|player| {
            player.chosen.clone_from(&choices);
            player.step();
        }),
        StrategyRequest::Stop => {
            subject.inquiry.iter_mut().for_each(Inquiry::stop);
            if subject.searching.take().is_some() {
                subject.games = Some(Err(Stopped::Cancelled.to_string()));
            }
        }
    }
}

fn update(session: &mut Session) {
    let meaning = session.revision().meaning;
    let Some(subject) = &mut session.strategy.subject else { return };
    subject.inquiry.iter_mut().for_each(Inquiry::poll);
    if let Some(found) = Job::poll(&mut subject.searching) {
        (subject.games, subject.shown) = (Some(found.flatten()), (0, 0));
        if subject.meaning == meaning {
            load(session);
        }
    }
}

/// Puts the start of the game on show into the simulator.
fn load(session: &mut Session) {
    let Some((subject, game)) = session.strategy.subject.as_ref().and_then(|subject| Some((subject, subject.game()?)))
    else {
        return;
    };
    let lead_in = game.strategy().starts[subject.shown.1].lead_in.clone();
    let title = format!("Strategy for “{}”.", subject.property.name);
    let load = Load {
        settings: subject.settings.clone(),
        step: lead_in.rounds.len(),
        trace: Some(lead_in),
        pilot: Some(game.play.clone()),
        ..Load::new(title, Arc::clone(&subject.model), subject.meaning)
    };
    session.handle(Request::Simulate(Simulation::Load(Box::new(load))));
}

fn mark(session: &Session, marks: &mut Marks) {
    let subject = session.strategy.subject.as_ref().filter(|subject| subject.is_current(session));
    if let Some(game) = subject.and_then(Subject::game)
        && (session.pane == Some(Pane::Strategy) || game.player(session).is_some())
    {
        marks.in_strategy.extend(&game.arrows);
    }
}

/// The property at a position in the project, as the checked model has it.
fn checked(session: &Session, index: usize) -> Option<(&Arc<Model>, PropertyId)> {
    let (verdicts, properties) = (session.verdicts()?, session.properties());
    let formula = &properties.get(index)?.formula;
    let position = verdicts.properties.iter().position(|asked| asked.formula == *formula)?;
    Some((verdicts.model.as_ref()?, PropertyId::new(position)))
}

impl Subject {
    fn of(session: &Session, index: usize) -> Option<Self> {
        let ((model, id), verdicts) = (checked(session, index)?, session.verdicts()?);
        let property = session.properties()[index].clone();
        let least = match &verdicts.answer(index, &property)?.0.detail {
            Some(Detail::Budget(finding)) => Some(Arc::clone(finding)),
            _ => None,
        };
        let (model, meaning, settings) = (Arc::clone(model), verdicts.meaning, verdicts.settings.clone());
        let (picked, searching, games, shown, inquiry) = Default::default();
        Some(Self {
            project: Arc::new(session.project().clone()),
            property,
            id,
            model,
            meaning,
            settings,
            least,
            picked,
            searching,
            games,
            shown,
            inquiry,
        })
    }

    fn is_busy(&self) -> bool {
        self.searching.is_some() || self.inquiry.as_ref().is_some_and(Inquiry::is_running)
    }

    fn is_current(&self, session: &Session) -> bool {
        session.is_current(self.meaning) && session.properties().iter().any(|now| now.formula == self.property.formula)
    }

    fn game(&self) -> Option<&Game> {
        self.games.as_ref()?.as_ref().ok()?.get(self.shown.0)
    }

    fn search(&mut self, window: &egui::Context, picked: Option<usize>) {
        let amounts =
            self.least.as_ref().zip(picked).map(|(least, picked)| least.budgets[picked].clone()).unwrap_or_default();
        let request = strategy::Request { property: self.id, amounts, effort: Effort::FULL, engine: Engine::Automatic };
        let (project, model) = (Arc::clone(&self.project), Arc::clone(&self.model));
        (self.picked, self.games) = (picked, None);
        self.searching = Some(Job::spawn(window, move |line| {
            Ok(strategy::find(&model, &request, &line.control)?
                .into_iter()
                .map(|found| Game::new(&project, &model, found))
                .collect())
        }));
    }
}

impl Game {
    fn new(project: &Project, model: &Model, strategy: Strategy) -> Self {
        let mut arrows = BTreeSet::new();
        for position in &strategy.positions {
            for reply in position.turns.iter().flat_map(|turn| &turn.replies) {
                arrows.extend(arrows_of(project, model, &position.state, &reply.round, |agent| strategy.plays(agent)));
            }
        }
        let levels = |account: usize| strategy.positions.iter().map(move |position| position.levels[account]);
        let most = |(account, start): (usize, &i64)| {
            levels(account).filter(|level| *level != ANY_LEVEL).fold(*start, i64::max)
        };
        Self {
            arrows,
            most: strategy.budget.iter().enumerate().map(most).collect(),
            play: Arc::new(Play(Arc::new(strategy))),
        }
    }

    fn strategy(&self) -> &Strategy {
        &self.play.0
    }

    /// The run on show, if this strategy takes part in it.
    fn player<'s>(&self, session: &'s Session) -> Option<&'s Player> {
        let is_own = |player: &&Player| {
            player.simulator.pilot().is_some_and(|pilot| std::ptr::addr_eq(Arc::as_ptr(pilot), Arc::as_ptr(&self.play)))
        };
        session.current_player().filter(is_own)
    }
}

/// The transitions that some of the agents take in a round.
fn arrows_of(
    project: &Project,
    model: &Model,
    state: &State,
    round: &Round,
    is_wanted: impl Fn(AgentId) -> bool,
) -> Vec<Element> {
    let picks = Choices::of(round).picks.into_iter().filter(|(agent, _)| is_wanted(*agent));
    picks.flat_map(|(agent, picked)| Marks::arrows_of(project, model, agent, picked, state)).collect()
}

fn ask(requests: &mut Vec<Request>, is_wanted: bool, request: impl FnOnce() -> StrategyRequest) {
    requests.extend(is_wanted.then(|| Request::Strategy(request())));
}
