//! Plays a scenario's steps, and says where and why it cannot.

use std::sync::Arc;

use index_vec::index_vec;

use super::fitting::{Misfit, Offers, fit};
use super::names::{Names, first_misshapen, value_text};
use super::{Flaw, Replay, Standing};
use crate::control::Control;
use crate::model::{ActionId, AgentId, FaultId, Model, MoveId, State, Timing, shortened};
use crate::project::Scenario;
use crate::project::scenario::{Step, Stretch};
use crate::step::{Change, Choices, Ending, Entry, Halt, InitialStates, Recording, Refusal, Round, Walk};

const MOST_ROUNDS: usize = 10_000_000;

type Checked<T> = Result<T, (Standing, String)>;

struct Replayer<'a> {
    model: &'a Model,
    names: Names<'a>,
    /// The texts of the model's probes, in order.
    expectations: &'a [String],
    control: &'a Control,
    walk: Walk,
    run: Recording,
    /// The step that is being played or tested.
    step: usize,
}

pub(super) fn play(model: &Arc<Model>, expectations: &[String], scenario: &Scenario, control: &Control) -> Replay {
    if scenario.rounds() > MOST_ROUNDS {
        return Replay::without_run(Standing::Error, format!("a scenario has at most {MOST_ROUNDS} rounds"));
    }
    let names = Names::new(model);
    let start = match start(model, &names, &scenario.start) {
        Ok(start) => start,
        Err((standing, reason)) => return Replay { standing, run: None, flaw: Some(Flaw { step: Some(0), reason }) },
    };
    let (walk, run) = (Walk::starting_at(Arc::clone(model), &start, 0), Recording::starting_at(start, Vec::new()));
    let mut replayer = Replayer { model, names, expectations, control, walk, run, step: 0 };
    let (standing, flaw) = match replayer.play(scenario) {
        Ok(()) => (Standing::Holds, None),
        Err((standing, reason)) => (standing, Some(Flaw { step: Some(replayer.step), reason })),
    };
    Replay { standing, run: Some((Arc::clone(model), replayer.run)), flaw }
}

/// The least initial state that has the values.
fn start(model: &Model, names: &Names, values: &[String]) -> Checked<State> {
    check_shapes(&[], values)?;
    let wanted = values.iter().map(|text| names.value(text)).collect::<Result<Vec<_>, _>>().map_err(fails)?;
    let mut initial = InitialStates::with_values(model, &wanted);
    initial.search(|| false).ok_or_else(|| match initial.is_finished() {
        true => fails(format!("no initial state has {}", shortened(values.iter().cloned(), " and "))),
        false => (Standing::Unknown, Halt::InitialStateNotFound.describe(model)),
    })
}

/// The legal moves of an action.
pub(super) fn moves_of(walk: &Walk, agent: AgentId, action: ActionId) -> Vec<MoveId> {
    let moves = &walk.model().agents[agent].moves;
    walk.legal_moves(agent).iter().copied().filter(|legal| moves[*legal].action == action).collect()
}

pub(super) fn is_wait(model: &Model, agent: AgentId, picked: MoveId) -> bool {
    model.agents[agent].action_of(picked).name == "wait"
}

/// A text of the wrong shape is the scenario's mistake, and no failure of the system.
fn check_shapes(actions: &[String], values: &[String]) -> Checked<()> {
    first_misshapen(actions, values).map_or(Ok(()), |mistake| Err((Standing::Error, mistake)))
}

fn fails(reason: String) -> (Standing, String) {
    (Standing::Fails, reason)
}

impl Replayer<'_> {
    fn play(&mut self, scenario: &Scenario) -> Checked<()> {
        for step in &scenario.steps {
            match step.by_chance {
                Some(_) if !(step.does.is_empty() && step.gives.is_empty()) => {
                    self.step += 1;
                    return Err((Standing::Error, "a step by chance cannot have \"does\" or \"gives\"".to_owned()));
                }
                Some(stretch) => self.play_stretch(stretch)?,
                None => self.play_round(step)?,
            }
            step.expect.iter().try_for_each(|text| self.test(text))?;
        }
        scenario.expect.iter().try_for_each(|text| self.test(text))
    }

    fn play_stretch(&mut self, stretch: Stretch) -> Checked<()> {
        self.walk.seed = stretch.seed.into();
        for _ in 0..stretch.rounds {
            self.begin_step()?;
            let (drawn, round) = (self.walk.throw(&Choices::default()), self.walk.round().clone());
            match drawn {
                Ok(changes) => self.take(&round, &changes),
                Err(Halt::Fault(fault)) => return Err(self.fault(round, fault)),
                Err(halt) => return Err(fails(halt.describe(self.model))),
            }
        }
        Ok(())
    }

    fn play_round(&mut self, step: &Step) -> Checked<()> {
        self.begin_step()?;
        check_shapes(&step.does, &step.gives)?;
        let offers = self.offers(&step.does).map_err(fails)?;
        let wanted =
            step.gives.iter().map(|text| self.names.value(text)).collect::<Result<Vec<_>, _>>().map_err(fails)?;
        let attempt = fit(self.walk.stepper(), &offers, &wanted).map_err(|misfit| match misfit {
            Misfit::TooManyPaths => (Standing::Unknown, "there are too many outcomes to search".to_owned()),
            Misfit::Impossible(nearest) => {
                let missed = wanted.iter().filter(|(variable, value)| nearest[*variable] != *value);
                let missed = missed.filter_map(|(variable, value)| value_text(self.model, *variable, *value));
                fails(format!("no outcome gives {}", shortened(missed, " and ")))
            }
        })?;
        match attempt.result {
            Ok(changes) => self.take(&attempt.round, &changes),
            Err(Refusal::Fault(fault)) => return Err(self.fault(attempt.round, fault)),
            Err(_) => return Err(fails("the round takes a variable out of its range".to_owned())),
        }
        Ok(())
    }

    fn begin_step(&mut self) -> Checked<()> {
        self.step += 1;
        self.control.proceed().map_err(|stopped| (Standing::Unknown, stopped.to_string()))
    }

    fn take(&mut self, round: &Round, changes: &[Change]) {
        self.walk.take(changes);
        self.run.push(round, self.walk.state(), &[]);
    }

    fn fault(&mut self, round: Round, fault: FaultId) -> (Standing, String) {
        self.run.end(Ending::Fault(round, fault));
        (Standing::Error, Halt::Fault(fault).describe(self.model))
    }

    fn offers(&self, does: &[String]) -> Result<Offers, String> {
        let mut offers: Offers = index_vec![Vec::new(); self.model.agents.len()];
        for text in does {
            let (agent, action) = self.names.action(text, self.walk.state())?;
            if !offers[agent].is_empty() {
                return Err(format!("{} is given two actions", self.model.agents[agent].name));
            }
            offers[agent] = moves_of(&self.walk, agent, action);
            if offers[agent].is_empty() {
                return Err(self.refusal(agent, action));
            }
        }
        let can_act = |agent: &AgentId| !self.walk.legal_moves(*agent).is_empty();
        match (self.model.timing, does.len()) {
            (Timing::Synchronous, _) => {
                for (agent, moves) in offers.iter_mut_enumerated().filter(|(_, moves)| moves.is_empty()) {
                    *moves = self.unspoken(agent)?;
                }
            }
            (Timing::Interleaved, 0) if let Some(agent) = offers.indices().find(can_act) => {
                return Err(format!("nobody acts in this step, but {} can", self.model.agents[agent].name));
            }
            (Timing::Interleaved, 0 | 1) => {}
            (Timing::Interleaved, _) => return Err("with interleaved timing, a step has one action".to_owned()),
        }
        Ok(offers)
    }

    /// What an agent does that a step leaves out.
    fn unspoken(&self, id: AgentId) -> Result<Vec<MoveId>, String> {
        let (agent, legal) = (&self.model.agents[id], self.walk.legal_moves(id));
        if let Some(wait) = legal.iter().find(|legal| is_wait(self.model, id, **legal)) {
            return Ok(vec![*wait]);
        }
        let Some(first) = legal.first() else { return Err(format!("{} has no legal action", agent.name)) };
        if legal.iter().all(|other| agent.moves[*other].action == agent.moves[*first].action) {
            return Ok(legal.to_vec());
        }
        let actions = shortened(legal.iter().map(|legal| agent.action_of(*legal).label()), ", ");
        Err(format!("{} cannot wait here, and the step names none of its actions: {actions}", agent.name))
    }

    fn refusal(&self, id: AgentId, action: ActionId) -> String {
        let (model, agent, state) = (self.model, &self.model.agents[id], self.walk.state());
        let obstacle = model.obstacles(id, state).find(|obstacle| agent.moves[obstacle.blocked].action == action);
        let cause = match (obstacle.map(|obstacle| obstacle.cause), agent.location) {
            (Some(cause), _) => format!(": {cause}"),
            (None, Some(location)) => format!(" in the state {}", model.value_name(location, state[location])),
            (None, None) => " here".to_owned(),
        };
        let deed = agent.moves_of(action).first().map(|picked| model.describe_move(state, id, *picked));
        format!("{} cannot {}{cause}", agent.name, deed.unwrap_or_else(|| agent.actions[action].label()))
    }

    fn test(&self, text: &String) -> Checked<()> {
        let Ok(index) = self.expectations.binary_search(text) else { return Ok(()) };
        let (model, state) = (self.model, self.walk.state());
        let mistake = |cause: String| (Standing::Error, format!("in the expectation \"{text}\": {cause}"));
        let probe = model.condition_probe(index).map_err(|error| mistake(error.to_string()))?;
        if probe.value(model, state).map_err(|cause| mistake(cause.to_owned()))? != 0 {
            return Ok(());
        }
        let unmet = model.exprs.conjuncts(probe.expr).into_iter().filter(|part| !model.holds(*part, state));
        let mut read: Vec<_> =
            model.exprs.reads(unmet).variables.into_iter().map(|id| Entry::holding(model, id)).collect();
        read.dedup();
        let facts = read.iter().map(|entry| format!("{} is {}", entry.name(model), entry.value(model, state)));
        let facts = if read.is_empty() { "it is false".to_owned() } else { shortened(facts, ", ") };
        Err(fails(format!("expected {text}, but {facts}")))
    }
}
