//! Watched expressions, and what the agent knows as which the user sees the run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cellwright_engine::model::{AgentId, Model, State};
use cellwright_engine::source::{Options, Source};
use cellwright_engine::step::{self, Insight};

use super::Player;
use crate::studio::session::Session;
use crate::studio::worker::Job;

const KNOWLEDGE_TIME: Duration = Duration::from_secs(60);
const MOST_VIEWS_KEPT: usize = 200;
/// In steps per second. Faster playback would outrun the answers.
const FASTEST_ASKED: f32 = 2.0;

/// An agent, and the values that it sees.
type View = (AgentId, Vec<i64>);

#[derive(Default)]
pub struct Watching {
    pub watches: Vec<String>,
    /// What the probes were last compiled for, or are being compiled for.
    order: Option<Order>,
    /// With a probe for each text of the order.
    probed: Option<Result<Arc<Model>, String>>,
    compiling: Option<Job<Result<Arc<Model>, String>>>,
    insights: BTreeMap<View, Result<Insight, String>>,
    asked: Option<View>,
    inquiring: Option<Job<Result<Insight, String>>>,
}

/// The watches come first among the texts, and then the propositions.
#[derive(Clone, PartialEq)]
struct Order {
    meaning: u64,
    options: Options,
    texts: Vec<String>,
    variables: usize,
}

/// What a watch or a proposition shows.
pub enum Reading {
    Awaited,
    Mistake(String),
    /// With the value before, if the last round changed it.
    Value(String, Option<String>),
    /// The agent as which the user sees the run cannot tell.
    Unknown,
}

impl Watching {
    pub fn is_busy(&self) -> bool {
        self.compiling.is_some() || self.inquiring.is_some()
    }

    /// The watches and, while the user sees the run as an agent, the propositions after them.
    pub fn texts(&self, player: &Player) -> impl Iterator<Item = &String> {
        let ordered = self.order.iter().filter(|_| player.seeing_as.is_some()).flat_map(|order| &order.texts);
        self.watches.iter().chain(ordered.skip(self.watches.len()))
    }

    /// None while it is being worked out.
    pub fn insight(&self, player: &Player) -> Option<Result<&Insight, &String>> {
        match &self.probed {
            Some(Err(failure)) => Some(Err(failure)),
            _ => self.insights.get(&view(player)?).map(Result::as_ref),
        }
    }

    /// Of the text at a position among [`Self::texts`].
    pub fn reading(&self, player: &Player, index: usize) -> Reading {
        let (model, probe) = match &self.probed {
            Some(Ok(model)) if let Some(probe) = model.probes.get(index) => (model, probe),
            Some(Err(failure)) => return Reading::Mistake(failure.clone()),
            _ => return Reading::Awaited,
        };
        let probe = match probe {
            Ok(probe) => probe,
            Err(mistake) => return Reading::Mistake(mistake.to_string()),
        };
        if player.seeing_as.is_some() {
            let known = self.insight(player).map(|insight| *insight.ok()?.known.get(index)?);
            let reading =
                |known: Option<i64>| known.map_or(Reading::Unknown, |value| Reading::Value(probe.spell(value), None));
            return known.map_or(Reading::Awaited, reading);
        }
        let before = player.motion().and_then(|motion| probe.value(model, motion.before).ok());
        match probe.value(model, player.state()) {
            Ok(now) => Reading::Value(probe.spell(now), before.filter(|old| *old != now).map(|old| probe.spell(old))),
            Err(reason) => Reading::Mistake(reason.to_owned()),
        }
    }

    /// For each watch that has a value in a state, the condition that it has that value.
    pub(super) fn conditions(&self, state: &State) -> Vec<String> {
        let Some(Ok(model)) = &self.probed else { return Vec::new() };
        let conditions = self.watches.iter().zip(&model.probes).filter_map(|(text, probe)| {
            let probe = probe.as_ref().ok()?;
            Some(match (probe.is_condition, probe.value(model, state).ok()?) {
                (true, 0) => format!("not ({text})"),
                (true, _) => text.clone(),
                (false, value) if text.contains(' ') => format!("({text}) == {}", probe.spell(value)),
                (false, value) => format!("{text} == {}", probe.spell(value)),
            })
        });
        conditions.collect()
    }

    /// What is known of them is forgotten, since it goes by their positions.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Vec<String>)) {
        edit(&mut self.watches);
        self.begin(None);
    }

    fn begin(&mut self, order: Option<Order>) {
        *self = Self { watches: std::mem::take(&mut self.watches), order, ..Self::default() };
    }

    fn poll(&mut self) {
        self.probed = Job::poll(&mut self.compiling).map(Result::flatten).or(self.probed.take());
        if let Some(answer) = Job::poll(&mut self.inquiring) {
            if self.insights.len() >= MOST_VIEWS_KEPT {
                self.insights.clear();
            }
            self.insights.extend(self.asked.take().map(|view| (view, answer.flatten())));
        }
    }
}

impl Session {
    pub(super) fn update_watching(&mut self) {
        self.simulation.watching.poll();
        let Some(player) = &self.player else { return };
        if !self.is_current(player.meaning) {
            // Its model cannot be compiled any more, and probes of another would misread its states.
            if self.simulation.watching.order.as_ref().is_some_and(|order| order.meaning != player.meaning) {
                self.simulation.watching.begin(None);
            }
            return;
        }
        let watches = &self.simulation.watching.watches;
        let propositions = self.project().propositions.iter().map(|proposition| &proposition.name);
        let texts = watches.iter().chain(propositions.filter(|name| !watches.contains(name))).cloned().collect();
        let (meaning, variables) = (player.meaning, player.model().variables.len());
        let order = Order { meaning, options: player.options(), texts, variables };
        let is_needed = !watches.is_empty() || player.seeing_as.is_some();
        if is_needed && self.simulation.watching.order.as_ref() != Some(&order) {
            let (source, model, placed) = (self.source(), Arc::clone(player.model()), order.clone());
            self.simulation.watching.begin(Some(order));
            self.simulation.watching.compiling =
                Some(Job::spawn(&self.window, move |_| probed(&source, &placed.options, &placed.texts, &model)));
        }
        self.inquire();
    }

    fn inquire(&mut self) {
        let (Some(player), is_running) = (&self.player, self.simulation.until.is_running()) else { return };
        let (watching, is_hurried) = (&mut self.simulation.watching, player.is_playing && self.speed > FASTEST_ASKED);
        let wanted = view(player).filter(|view| !(is_running || is_hurried || watching.insights.contains_key(view)));
        let Some(Ok(model)) = watching.probed.as_ref().filter(|_| wanted != watching.asked) else { return };
        watching.inquiring = wanted.as_ref().map(|&(agent, _)| {
            let (model, state) = (Arc::clone(model), player.state().clone());
            Job::spawn(&self.window, move |line| {
                let control = line.control.clone().with_time_limit(KNOWLEDGE_TIME);
                step::insight(&model, agent, &state, &control).map_err(|stopped| stopped.to_string())
            })
        });
        watching.asked = wanted;
    }
}

/// The model of a run again, with a probe for each text.
pub(super) fn probed(source: &Source, options: &Options, texts: &[String], like: &Model) -> Result<Arc<Model>, String> {
    let model = source.compile_probes(options, texts).map_err(|mistakes| mistakes[0].to_string())?;
    let [own, other] =
        [&model, like].map(|model| model.variables.iter().map(|about| (about.owner, &about.name, &about.domain)));
    if !own.eq(other) {
        return Err("this run is of another size than the project".to_owned());
    }
    Ok(Arc::new(model))
}

fn view(player: &Player) -> Option<View> {
    Some((player.seeing_as?, player.seen.iter().map(|variable| player.state()[*variable]).collect()))
}
