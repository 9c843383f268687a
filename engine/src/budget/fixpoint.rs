//! Grows what the racer has secured, until nothing changes or for a number of rounds.

use smallvec::{SmallVec, smallvec};

use super::agenda::Agenda;
use super::antichain::Antichain;
use super::arena::Number;
use super::contest::{Contest, HOPELESS, Side};
use super::{Solving, Trouble, cycles};
use crate::control::{Control, Stoppable, Stopped};
use crate::model::Bounds;

/// An estimate of what a state costs apart from its points, counting the operands and the allocator.
const BYTES_PER_STATE: usize = 200;
/// With production, taking the least need first can take exponential time. So that ends after this many
/// improvements for each state.
const ORDERED_IMPROVEMENTS: usize = 16;

/// Counts the points that are computed, which unlike time is the same on every machine.
pub struct Meter<'m> {
    pub control: &'m Control,
    pub work: u64,
    pub allowance: u64,
}

pub struct Fixpoint<'f, 'm> {
    pub contest: &'f Contest<'f>,
    meter: &'f mut Meter<'m>,
    pub secured: Vec<Antichain>,
    /// For each point, when it was found. A point only ever follows from earlier ones.
    pub stamps: Vec<SmallVec<[u64; 2]>>,
    clock: u64,
    points: usize,
}

/// The states that have improved since cycles were last looked for.
struct Window {
    states: Vec<Number>,
    opened: u64,
    improvements: usize,
    /// How often a state must improve on average before cycles are looked for.
    patience: usize,
}

impl Window {
    fn new(opened: u64, patience: usize) -> Self {
        Self { states: Vec::new(), opened, improvements: 0, patience }
    }
}

impl<'m> Meter<'m> {
    pub fn new(control: &'m Control) -> Self {
        Self { control, work: 0, allowance: u64::MAX }
    }
}

impl<'f, 'm> Fixpoint<'f, 'm> {
    pub fn new(contest: &'f Contest, seeds: Vec<Antichain>, meter: &'f mut Meter<'m>) -> Self {
        let stamps = seeds.iter().map(|seed| smallvec![0; seed.len()]).collect();
        Self { contest, meter, points: seeds.iter().map(Antichain::len).sum(), secured: seeds, stamps, clock: 0 }
    }

    /// Settles one strongly connected component after another, so that each starts from final values.
    pub fn settle(mut self) -> Solving<Vec<Antichain>> {
        let mut agenda = Agenda::new(self.secured.len());
        for component in self.contest.arena.components() {
            self.settle_component(component, &mut agenda)?;
        }
        Ok(self.secured)
    }

    /// With one amount, the coalition's needs spread from the least one on, as in Dijkstra's algorithm.
    fn settle_component(&mut self, component: &[Number], agenda: &mut Agenda) -> Solving<()> {
        let (arena, began) = (self.contest.arena, self.clock);
        let is_ordered = self.contest.width() == 1 && self.contest.racer == Side::Coalition;
        let ordered_until = if is_ordered { began + (ORDERED_IMPROVEMENTS * component.len()) as u64 } else { began };
        for &state in component {
            agenda.admit(state);
            let needs = arena.successors(state).iter().filter_map(|next| self.secured[*next as usize].cells().first());
            match needs.min() {
                _ if !is_ordered => agenda.push(state, None),
                Some(need) => agenda.push(state, Some(*need)),
                None => {}
            }
        }
        let mut window = Window::new(began, if is_ordered { 8 } else { 2 });
        while let Some(state) = agenda.pop() {
            let (is_in_window, mut jumped) = (self.has_improved_since(state, window.opened), Vec::new());
            if self.is_whole(state) || !self.add(state, &self.contest.before(state, &self.secured))? {
                continue;
            }
            window.states.extend((!is_in_window).then_some(state));
            window.improvements += 1;
            if window.improvements > window.patience * window.states.len() {
                // A cycle of points can be longer than the cycle of their states.
                let recently = began.midpoint(self.clock).min(window.opened);
                jumped = cycles::follow(self, &window.states, recently)?;
                let patience = if jumped.is_empty() { 2 * window.patience } else { window.patience + 1 };
                window = Window::new(self.clock, patience);
            }
            for changed in jumped.into_iter().chain([state]) {
                let key = (self.clock < ordered_until).then(|| self.secured[changed as usize].cells()[0]);
                arena.predecessors(changed).iter().for_each(|earlier| agenda.push(*earlier, key));
            }
        }
        Ok(())
    }

    /// Plays rounds backwards, all states at once. Each round starts from the points that the last one gained.
    /// `after_round` is shown all that is secured and those gains, and says whether to go on.
    pub fn count_rounds(
        mut self,
        rounds: u32,
        mut after_round: impl FnMut(&[Antichain], &[(Number, Antichain)]) -> Stoppable<bool>,
    ) -> Solving<Vec<Antichain>> {
        let (contest, mut fresh) = (self.contest, self.secured.clone());
        let (mut due, mut improved) = (Vec::from_iter(contest.arena.states()), Vec::from_iter(contest.arena.states()));
        for _ in 0..rounds {
            let mut gains = Vec::new();
            due.retain(|state| !self.is_whole(*state));
            for &state in &due {
                let found = contest.before_fresh(state, &self.secured, &fresh);
                self.spend(1 + found.len())?;
                let gain = found.beyond(&self.secured[state as usize]);
                gains.extend((!gain.is_empty()).then_some((state, gain)));
            }
            for (state, gain) in &gains {
                check_range(gain)?;
                let own = &mut self.secured[*state as usize];
                self.points -= own.len();
                own.absorb(gain);
                self.points += own.len();
            }
            if gains.is_empty() || !after_round(&self.secured, &gains)? {
                break;
            }
            improved.drain(..).for_each(|state| fresh[state as usize] = Antichain::empty(contest.width()));
            for (state, gain) in gains {
                fresh[state as usize] = gain;
                improved.push(state);
            }
            due = improved.iter().flat_map(|state| contest.arena.predecessors(*state)).copied().collect();
            due.sort_unstable();
            due.dedup();
        }
        Ok(self.secured)
    }

    /// Whether any of the points is new.
    pub fn add(&mut self, state: Number, found: &Antichain) -> Solving<bool> {
        self.spend(1 + found.len())?;
        let (old, old_stamps) = (&self.secured[state as usize], &self.stamps[state as usize]);
        if old.covers(found) {
            return Ok(false);
        }
        let new = old.union(found);
        check_range(&new)?;
        self.clock += 1;
        let mut earlier = old.points().zip(old_stamps).peekable();
        let stamp = |point: &[i64]| {
            while earlier.next_if(|(other, _)| *other < point).is_some() {}
            earlier.next_if(|(other, _)| *other == point).map_or(self.clock, |(_, stamp)| *stamp)
        };
        self.stamps[state as usize] = new.points().map(stamp).collect();
        self.points = self.points + new.len() - old.len();
        self.secured[state as usize] = new;
        Ok(true)
    }

    pub fn spend(&mut self, work: usize) -> Solving<()> {
        let before = self.meter.work;
        self.meter.work += work as u64;
        if before >> 10 == self.meter.work >> 10 {
            return Ok(());
        }
        let control = self.meter.control;
        let points = self.points * size_of::<i64>() * (self.contest.width() + 1);
        let bytes = self.contest.arena.bytes() + self.secured.len() * BYTES_PER_STATE + points;
        control.report(|progress| progress.memory = progress.memory.max(bytes));
        control.proceed()?;
        match bytes > control.memory_limit() {
            true => Err(Stopped::MemoryLimit.into()),
            false if self.meter.work > self.meter.allowance => Err(Trouble::Undecided),
            false => Ok(()),
        }
    }

    fn has_improved_since(&self, state: Number, time: u64) -> bool {
        self.stamps[state as usize].iter().any(|stamp| *stamp > time)
    }

    fn is_whole(&self, state: Number) -> bool {
        let cells = self.secured[state as usize].cells();
        !cells.is_empty() && cells.iter().all(|value| *value == self.contest.racer.floor())
    }
}

fn check_range(points: &Antichain) -> Solving<()> {
    match points.cells().iter().all(|value| *value == HOPELESS || Bounds::LIMIT.contains(*value)) {
        true => Ok(()),
        false => Err(Trouble::Overflow("the costs along a run".to_owned(), None)),
    }
}
