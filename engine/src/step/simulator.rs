//! A run that a person steps through, scrubs and branches.

use std::sync::Arc;

use super::pilot::Throw;
use super::{Change, Choices, Dice, Ending, Fork, Halt, Moment, Pilot, Recording, Round, Situation, Walk};
use crate::model::{AgentId, Model, MoveId, State, Timing};

/// Recorded runs of a model, with one step on show.
#[derive(Clone)]
pub struct Simulator {
    walk: Walk,
    runs: Runs,
    shown: Moment,
    /// The state of the step before, or at step 0 the same.
    before: State,
    pilot: Option<Arc<dyn Pilot>>,
}

/// All that a simulator has recorded, and where it is. A copy costs little.
#[derive(Clone)]
pub struct Runs {
    branches: Vec<Branch>,
    current: usize,
    position: usize,
}

/// One of a simulator's runs.
#[derive(Clone)]
pub struct Branch {
    /// From step 0.
    pub run: Recording,
    /// The last step that it shares with the branch that it left. The first branch has none.
    pub left_at: Option<usize>,
}

/// The round that a step would play.
#[derive(Clone, Debug, Default)]
pub struct Preview {
    /// Without picks, if there is no round.
    pub round: Round,
    pub forks: Vec<Fork>,
    /// What the pilot has decided.
    pub piloted: Choices,
    pub halt: Option<Halt>,
}

impl Simulator {
    /// Starts in an initial state that the seed picks.
    pub fn new(model: Arc<Model>, seed: u64) -> Result<Self, Halt> {
        let walk = Walk::new(model, seed)?;
        let run = Recording::starting_at(walk.state().clone(), Vec::new());
        Ok(Self::of(walk, run))
    }

    /// Starts at the beginning of a run of this model.
    pub fn following(model: Arc<Model>, run: Recording, seed: u64) -> Self {
        Self::of(Walk::starting_at(model, &run.state(0), seed), run)
    }

    /// The pilot plays from now on. It is told of the run so far, and other branches are dropped.
    pub fn with_pilot(self, pilot: Arc<dyn Pilot>) -> Self {
        let (model, mut reader) = (self.model(), self.run().reader(0));
        let mut before = reader.moment().state.clone();
        let mut memory = pilot.start(model, &before);
        let mut run = Recording::starting_at(before.clone(), memory.clone());
        while reader.advance() {
            let Moment { state, round, .. } = reader.moment();
            pilot.remember(model, &mut memory, &before, round, state);
            run.push(round, state, &memory);
            before.clone_from(state);
        }
        run.end(self.run().ending().clone());
        Self { pilot: Some(pilot), ..Self::of(self.walk, run) }
    }

    fn of(mut walk: Walk, run: Recording) -> Self {
        let shown = run.moment(0);
        walk.go_to(0, &shown.state);
        Self { walk, runs: Runs::of(run), before: shown.state.clone(), shown, pilot: None }
    }

    pub fn model(&self) -> &Arc<Model> {
        self.walk.model()
    }

    pub fn pilot(&self) -> Option<&Arc<dyn Pilot>> {
        self.pilot.as_ref()
    }

    pub fn seed(&self) -> u64 {
        self.walk.seed
    }

    /// For the steps that are still to be played.
    pub fn set_seed(&mut self, seed: u64) {
        self.walk.seed = seed;
    }

    /// The branch on show.
    pub fn run(&self) -> &Recording {
        &self.runs.branches[self.runs.current].run
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    /// Takes on what a copy of this simulator has played, or another run of the same model.
    pub fn adopt(&mut self, runs: Runs) {
        self.runs = runs;
        self.go_to(self.runs.position);
    }

    /// The step that is shown: 0 for the initial state.
    pub fn position(&self) -> usize {
        self.runs.position
    }

    pub fn state(&self) -> &State {
        &self.shown.state
    }

    /// The state before the step on show, and the round that led from it.
    pub fn last_round(&self) -> Option<(&State, &Round)> {
        (self.position() > 0).then_some((&self.before, &self.shown.round))
    }

    pub fn changes(&self) -> Vec<Change> {
        Change::between(&self.before, self.state())
    }

    pub fn legal_moves(&self, agent: AgentId) -> &[MoveId] {
        self.walk.legal_moves(agent)
    }

    pub fn situation(&self) -> Situation<'_> {
        let Moment { state, memory, .. } = &self.shown;
        Situation { model: self.model(), run: self.run(), step: self.position(), state, memory }
    }

    /// Goes to a step of the branch on show, or to its last.
    pub fn go_to(&mut self, step: usize) {
        let reader = self.runs.branches[self.runs.current].run.reader(step);
        self.shown.clone_from(reader.moment());
        self.before.clone_from(&self.shown.state);
        reader.changes().iter().for_each(|change| self.before[change.variable] = change.old);
        self.runs.position = reader.step();
        self.walk.go_to(self.runs.position, &self.shown.state);
    }

    /// Shows another branch at the same step, or at its last.
    pub fn switch_to(&mut self, branch: usize) {
        self.runs.current = branch.min(self.runs.branches.len() - 1);
        self.go_to(self.position());
    }

    /// Begins a branch that ends, for now, with the step on show.
    pub fn branch_off(&mut self) {
        self.runs.branch_off();
    }

    /// Forgets the branch on show, unless it is the only one.
    pub fn drop_branch(&mut self) {
        if self.runs.branches.len() > 1 {
            self.runs.branches.remove(self.runs.current);
            self.switch_to(self.runs.current.saturating_sub(1));
        }
    }

    pub fn preview(&mut self, choices: &Choices) -> Preview {
        let (choices, piloted) = self.consult_pilot(choices);
        let halt = self.walk.draw(&choices).err();
        match halt {
            Some(Halt::Stuck(_) | Halt::Illegal) => Preview { piloted, halt, ..Preview::default() },
            _ => Preview { round: self.walk.round().clone(), forks: self.walk.forks(), piloted, halt },
        }
    }

    /// Plays a round from the step on show. If some branch goes on in that way, it is followed;
    /// otherwise the branch on show grows at its end, and forks anywhere else. A round that meets a
    /// fault becomes a branch's ending, and any other halt changes nothing.
    pub fn step(&mut self, choices: &Choices) -> Result<(), Halt> {
        let (choices, _) = self.consult_pilot(choices);
        match self.walk.advance(&choices) {
            Ok(changes) => {
                self.take_round(&changes);
                Ok(())
            }
            Err(Halt::Fault(fault)) => {
                let (ending, position) = (Ending::Fault(self.walk.round().clone(), fault), self.position());
                if !self.runs.join(|run| run.last_step() == position && *run.ending() == ending) {
                    self.runs.growing_run().end(ending);
                }
                Err(Halt::Fault(fault))
            }
            Err(halt) => Err(halt),
        }
    }

    fn take_round(&mut self, changes: &[Change]) {
        self.before.clone_from(&self.shown.state);
        changes.iter().for_each(|change| self.shown.state[change.variable] = change.new);
        let Moment { state, round, memory } = &mut self.shown;
        round.picks.clone_from(&self.walk.round().picks);
        round.fired.clone_from(&self.walk.round().fired);
        if let Some(pilot) = &self.pilot {
            pilot.remember(self.walk.model(), memory, &self.before, round, state);
        }
        let (next, shown) = (self.runs.position + 1, &self.shown);
        if !self.runs.join(|run| run.last_step() >= next && run.moment(next) == *shown) {
            self.runs.growing_run().push(&shown.round, &shown.state, &shown.memory);
        }
        self.runs.position = next;
    }

    /// The user's choices together with the pilot's, and the pilot's alone.
    fn consult_pilot(&mut self, choices: &Choices) -> (Choices, Choices) {
        let Some(pilot) = &self.pilot else { return (choices.clone(), Choices::default()) };
        let piloted = pilot.choose(&self.situation(), &mut Dice::new(self.seed(), Throw::Pilot(self.position())));
        let mut all = self.merged(choices, piloted.clone());
        if let Err(Halt::Stuck(_) | Halt::Illegal) = self.walk.draw(&all) {
            return (all, piloted);
        }
        let drawn = &self.walk.round().picks;
        let response = pilot.respond(&self.situation(), drawn);
        if !response.is_empty() {
            all.picks = drawn.iter_enumerated().filter_map(|(agent, picked)| Some((agent, (*picked)?))).collect();
        }
        (self.merged(&all, response.clone()), self.merged(&piloted, response))
    }

    /// The pilot's choices prevail. Where only one agent acts, that is the pilot's if it picks.
    fn merged(&self, choices: &Choices, mut piloted: Choices) -> Choices {
        if self.model().timing == Timing::Synchronous || piloted.picks.is_empty() {
            piloted.picks = choices.picks.clone().into_iter().chain(piloted.picks).collect();
        }
        piloted.rules = choices.rules.clone().into_iter().chain(piloted.rules).collect();
        piloted
    }
}

impl Runs {
    pub fn of(run: Recording) -> Self {
        Self { branches: vec![Branch { run, left_at: None }], current: 0, position: 0 }
    }

    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// Which of the branches is on show.
    pub fn current(&self) -> usize {
        self.current
    }

    fn can_grow(&self) -> bool {
        let run = &self.branches[self.current].run;
        self.position == run.last_step() && *run.ending() == Ending::Open
    }

    /// Where the branch on show cannot grow, goes to one that shares its past and goes on as wanted.
    fn join(&mut self, goes_on: impl Fn(&Recording) -> bool) -> bool {
        if self.can_grow() {
            return false;
        }
        let here = &self.branches[self.current].run;
        let fits = |other: &Branch| goes_on(&other.run) && other.run.agrees_with(here, self.position);
        let found = if goes_on(here) { Some(self.current) } else { self.branches.iter().position(fits) };
        self.current = found.unwrap_or(self.current);
        found.is_some()
    }

    fn branch_off(&mut self) {
        let run = self.branches[self.current].run.up_to(self.position);
        self.current = self.branches.len();
        self.branches.push(Branch { run, left_at: Some(self.position) });
    }

    fn growing_run(&mut self) -> &mut Recording {
        if !self.can_grow() {
            self.branch_off();
        }
        &mut self.branches[self.current].run
    }
}
