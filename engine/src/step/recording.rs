//! A long run in memory that follows what changed: each step as its differences from the one
//! before, and now and then a whole state to start reading from.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use index_vec::{Idx, index_vec};

use super::{Ending, Round, Trace};
use crate::model::{State, VarId};

/// A chunk's differences take at least this much, and twice as much as its checkpoint.
const LEAST_CHUNK_BYTES: usize = 4096;

/// Copies share their chunks, so a copy or a branch costs little.
#[derive(Clone, Debug)]
pub struct Recording {
    chunks: Vec<Arc<Chunk>>,
    last: Moment,
    last_step: usize,
    ending: Ending,
    identity: u64,
}

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    pub state: State,
    /// The round that led here. At step 0 it has no picks.
    pub round: Round,
    /// What the run's [`super::Pilot`] remembers.
    pub memory: Vec<i64>,
}

/// What a round did to one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub variable: VarId,
    pub old: i64,
    pub new: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Chunk {
    first_step: usize,
    checkpoint: Moment,
    /// For each later step, the differences in each list of a moment.
    differences: Vec<u8>,
}

/// Goes through a recording from some step on.
#[derive(Clone)]
pub struct Reader<'r> {
    unread: &'r [u8],
    later_chunks: &'r [Arc<Chunk>],
    step: usize,
    moment: Moment,
    changes: Vec<Change>,
}

impl Change {
    pub fn between(before: &State, after: &State) -> Vec<Self> {
        let pairs = before.iter_enumerated().zip(after).filter(|((_, old), new)| old != new);
        pairs.map(|((variable, old), new)| Self { variable, old: *old, new: *new }).collect()
    }
}

impl Recording {
    pub fn starting_at(state: State, memory: Vec<i64>) -> Self {
        let last = Moment { state, round: Round::default(), memory };
        let chunks = vec![Arc::new(Chunk { first_step: 0, checkpoint: last.clone(), differences: Vec::new() })];
        Self { chunks, last, last_step: 0, ending: Ending::Open, identity: new_identity() }
    }

    pub fn of(trace: &Trace) -> Self {
        let mut recording = Self::starting_at(trace.states[0].clone(), Vec::new());
        trace.rounds.iter().zip(&trace.states[1..]).for_each(|(round, state)| recording.push(round, state, &[]));
        Self { ending: trace.ending.clone(), ..recording }
    }

    pub fn last_step(&self) -> usize {
        self.last_step
    }

    pub fn ending(&self) -> &Ending {
        &self.ending
    }

    /// Stays the same while the run only grows.
    pub fn identity(&self) -> u64 {
        self.identity
    }

    /// The memory that it takes, shared chunks included.
    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.checkpoint.bytes() + chunk.differences.capacity()).sum()
    }

    pub fn state(&self, step: usize) -> State {
        self.moment(step).state
    }

    pub fn moment(&self, step: usize) -> Moment {
        self.reader(step).moment
    }

    /// A reader that has just advanced to a step, or to the last.
    pub fn reader(&self, step: usize) -> Reader<'_> {
        let index = self.chunk_leading_to(step);
        let (chunk, later_chunks) = (&self.chunks[index], &self.chunks[index + 1..]);
        let moment = chunk.checkpoint.clone();
        let mut reader =
            Reader { unread: &chunk.differences, later_chunks, step: chunk.first_step, moment, changes: Vec::new() };
        while reader.step < step && reader.advance() {}
        reader
    }

    /// Some steps in full, numbered from 0. Only the whole run has the ending.
    pub fn excerpt(&self, steps: RangeInclusive<usize>) -> Trace {
        let mut reader = self.reader(*steps.start());
        let mut trace = Trace::starting_at(reader.moment.state.clone());
        while reader.step < *steps.end() && reader.advance() {
            trace.push(reader.moment.round.clone(), reader.moment.state.clone());
        }
        if trace.rounds.len() == self.last_step {
            trace.ending = self.ending.clone();
        }
        trace
    }

    /// The run as far as a step, with an open ending.
    pub fn up_to(&self, step: usize) -> Self {
        let (index, reader) = (self.chunk_leading_to(step), self.reader(step));
        let mut chunks = self.chunks[..=index].to_vec();
        let differences = &mut Arc::make_mut(&mut chunks[index]).differences;
        differences.truncate(differences.len() - reader.unread.len());
        Self { chunks, last_step: reader.step, last: reader.moment, ending: Ending::Open, identity: new_identity() }
    }

    /// Whether both runs reach a step, and in the same way.
    pub(super) fn agrees_with(&self, other: &Self, step: usize) -> bool {
        step <= self.last_step.min(other.last_step) && self.up_to(step).chunks == other.up_to(step).chunks
    }

    pub fn push(&mut self, round: &Round, state: &State, memory: &[i64]) {
        let mut index = self.chunks.len() - 1;
        if self.last_step == 0 {
            self.last.round =
                Round { picks: index_vec![None; round.picks.len()], fired: index_vec![None; round.fired.len()] };
            Arc::make_mut(&mut self.chunks[0]).checkpoint = self.last.clone();
        } else if self.chunks[index].differences.len() >= LEAST_CHUNK_BYTES.max(2 * self.last.bytes()) {
            Arc::make_mut(&mut self.chunks[index]).differences.shrink_to_fit();
            let checkpoint = self.last.clone();
            self.chunks.push(Arc::new(Chunk { first_step: self.last_step, checkpoint, differences: Vec::new() }));
            index += 1;
        }
        let bytes = &mut Arc::make_mut(&mut self.chunks[index]).differences;
        write_differences(bytes, &mut self.last.state.raw, &state.raw, |value| value);
        write_differences(bytes, &mut self.last.round.picks.raw, &round.picks.raw, choice_as_number);
        write_differences(bytes, &mut self.last.round.fired.raw, &round.fired.raw, choice_as_number);
        write_differences(bytes, &mut self.last.memory, memory, |value| value);
        self.last_step += 1;
    }

    pub fn end(&mut self, ending: Ending) {
        self.ending = ending;
    }

    fn chunk_leading_to(&self, step: usize) -> usize {
        self.chunks.partition_point(|chunk| chunk.first_step < step).saturating_sub(1)
    }
}

impl Moment {
    fn bytes(&self) -> usize {
        let Self { state, round, memory } = self;
        size_of::<i64>() * (state.len() + round.picks.len() + round.fired.len() + memory.len())
    }
}

impl Reader<'_> {
    pub fn step(&self) -> usize {
        self.step
    }

    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// What the round that led to this step changed, in the order of the variables.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Goes to the next step, if there is one.
    pub fn advance(&mut self) -> bool {
        if self.unread.is_empty() {
            let Some(chunk) = self.later_chunks.split_off_first() else { return false };
            self.unread = &chunk.differences;
        }
        let Self { unread, moment: Moment { state, round, memory }, changes, .. } = self;
        changes.clear();
        read_differences(unread, |index, new| {
            changes.push(Change { variable: VarId::new(index), old: std::mem::replace(&mut state[index], new), new });
        });
        read_differences(unread, |index, number| round.picks[index] = number_as_choice(number));
        read_differences(unread, |index, number| round.fired[index] = number_as_choice(number));
        read_differences(unread, |index, value| memory[index] = value);
        self.step += 1;
        true
    }
}

fn new_identity() -> u64 {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    ISSUED.fetch_add(1, Ordering::Relaxed)
}

fn choice_as_number<I: Idx>(choice: Option<I>) -> i64 {
    choice.map_or(-1, |chosen| chosen.index() as i64)
}

fn number_as_choice<I: Idx>(number: i64) -> Option<I> {
    usize::try_from(number).ok().map(I::from_usize)
}

/// Each difference is the distance from the one before and the new value. A 0 ends the list.
fn write_differences<T: Copy + Eq>(bytes: &mut Vec<u8>, old: &mut [T], new: &[T], as_number: impl Fn(T) -> i64) {
    let mut write = |number| leb128::write::signed(bytes, number).expect("a vector takes any bytes");
    let mut previous = 0;
    for (position, (old, new)) in (1..).zip(old.iter_mut().zip(new)) {
        if old != new {
            write(position - std::mem::replace(&mut previous, position));
            write(as_number(*new));
            *old = *new;
        }
    }
    write(0);
}

fn read_differences(bytes: &mut &[u8], mut set: impl FnMut(usize, i64)) {
    let mut read = || leb128::read::signed(bytes).expect("a step is written whole");
    let mut position = 0;
    while let distance @ 1.. = read() {
        position += distance as usize;
        set(position - 1, read());
    }
}
