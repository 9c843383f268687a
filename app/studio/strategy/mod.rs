//! Strategies and least budgets.

mod board;
mod own_views;
mod page;
pub mod stock;
mod trade_off;
mod verdict;

use std::collections::BTreeSet;
use std::sync::Arc;

use cellwright_engine::budget::{ANY_LEVEL, Finding};
use cellwright_engine::check::{Detail, Engine};
use cellwright_engine::model::{AgentId, Model, PropertyId, State};
use cellwright_engine::project::{Element, Project, Property};
use cellwright_engine::step::{Choices, Round};
use cellwright_engine::strategy::{self, Effort, Play, Strategy};
use egui_phosphor::regular as icon;

use super::canvas::Marks;
use super::request::Request;
use super::session::{Load, Player, Session};
use super::views::{self, Basis, Pane, Slot, View, Work};
use super::worker::Status;
use own_views::Inquiry;
use page::StrategyPage;

pub const VIEW: View = View {
    is_offered: |session| session.strategy.subject.is_some(),
    update,
    progress,
    stop,
    mark,
    below_verdict: verdict::show,
    ..View::new::<StrategyPage>(Slot::Pane(Pane::Strategy), icon::STRATEGY, "Strategy")
};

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
    basis: Basis,
    least: Option<Arc<Finding>>,
    picked: Option<usize>,
    games: Work<Vec<Game>>,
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
        session.pane = session.strategy.subject.as_ref().map(|_| Pane::Strategy);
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
        StrategyRequest::Stop => stop(session),
    }
}

fn update(session: &mut Session) {
    let Some(subject) = &mut session.strategy.subject else { return };
    subject.inquiry.iter_mut().for_each(|inquiry| _ = inquiry.work.poll());
    if subject.games.poll() {
        load(session);
    }
}

fn progress(session: &Session) -> Option<Status> {
    let subject = session.strategy.subject.as_ref()?;
    subject.games.status().or_else(|| subject.inquiry.as_ref()?.work.status())
}

fn stop(session: &mut Session) {
    if let Some(subject) = &mut session.strategy.subject {
        subject.games.stop();
        subject.inquiry.iter_mut().for_each(|inquiry| inquiry.work.stop());
    }
}

/// Puts the start of the game on show into the simulator.
fn load(session: &mut Session) {
    let subject = session.strategy.subject.as_ref().filter(|subject| subject.basis.is_current(session));
    let Some((subject, game)) = subject.and_then(|subject| Some((subject, subject.game()?))) else { return };
    let lead_in = game.strategy().starts[subject.shown.1].lead_in.clone();
    let load = subject.basis.load(format!("Strategy for “{}”.", subject.property.name), &subject.model);
    let load = Load { step: lead_in.rounds.len(), trace: Some(lead_in), pilot: Some(game.play.clone()), ..load };
    views::simulate(session, load);
}

fn mark(session: &Session, marks: &mut Marks) {
    let subject = session.strategy.subject.as_ref().filter(|subject| subject.basis.is_current(session));
    if let Some(game) = subject.and_then(Subject::game)
        && (VIEW.is_open(session) || game.player(session).is_some())
    {
        marks.in_strategy.extend(&game.arrows);
    }
}

/// The property at a position in the project, as the checked model has it.
fn checked(session: &Session, index: usize) -> Option<(&Arc<Model>, PropertyId)> {
    let (verdicts, properties) = (session.verdicts()?, session.properties());
    let formula = &properties.get(index)?.formula;
    let is_asked = |asked: &Property| !asked.off && asked.formula == *formula;
    let position = verdicts.properties.iter().position(is_asked)?;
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
        Some(Self {
            project: Arc::new(session.project().clone()),
            basis: Basis::in_force(session).asking(session, &property.formula),
            property,
            id,
            model: Arc::clone(model),
            least,
            picked: None,
            games: Work::Idle,
            shown: (0, 0),
            inquiry: None,
        })
    }

    fn game(&self) -> Option<&Game> {
        self.games.value()?.get(self.shown.0)
    }

    fn search(&mut self, window: &egui::Context, picked: Option<usize>) {
        let amounts =
            self.least.as_ref().zip(picked).map(|(least, picked)| least.budgets[picked].clone()).unwrap_or_default();
        let request = strategy::Request { property: self.id, amounts, effort: Effort::FULL, engine: Engine::Automatic };
        let (project, model) = (Arc::clone(&self.project), Arc::clone(&self.model));
        (self.picked, self.shown) = (picked, (0, 0));
        self.games = Work::start(window, "Searching", move |line| {
            let found = strategy::find(&model, &request, &line.control)?;
            Ok(found.into_iter().map(|strategy| Game::new(&project, &model, strategy)).collect())
        });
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

    fn player<'s>(&self, session: &'s Session) -> Option<&'s Player> {
        views::piloted_by(session, &self.play)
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
