//! Two runs that an agent confuses, side by side.

use crate::check::{Evidence, Lookalike};
use crate::logic::pooled_view;
use crate::model::{AgentId, Model, State, VarId};
use crate::step::Trace;

/// Side 0 is the run on which something is not known, and side 1 the run that is taken for it.
pub struct Pairing<'e> {
    /// The numbers of the runs.
    pub runs: [usize; 2],
    pub traces: [&'e Trace; 2],
    /// Several agents pool their views.
    pub agents: &'e [AgentId],
    /// The row of the confused steps.
    pub meeting: usize,
    rows: &'e [[Option<usize>; 2]],
    is_seen: Vec<bool>,
}

/// The variables in which the two states of a row differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Differences {
    pub seen: Vec<VarId>,
    pub hidden: Vec<VarId>,
}

/// Sets two runs out in rows. Back from the confused steps, stretches with the same view stand
/// together for as long as there are any, and the shorter of two stretches waits at its last step.
pub(super) fn aligned(model: &Model, link: &Lookalike, traces: [&Trace; 2]) -> Vec<[Option<usize>; 2]> {
    let view = pooled_view(model, &link.agents);
    let is_alike = |one: &State, other: &State| view.iter().all(|id| one[*id] == other[*id]);
    let (confused, mut rows) = ([link.other_step, link.step], Vec::new());
    let mut unplaced = confused.map(|step| step + 1);
    while let [Some(one), Some(other)] = [0, 1].map(|side| traces[side].states[..unplaced[side]].last())
        && is_alike(one, other)
    {
        let stretch =
            |side: usize| traces[side].states[..unplaced[side]].iter().rev().take_while(|own| is_alike(own, one));
        let lengths = [0, 1].map(|side| stretch(side).count());
        unplaced = [0, 1].map(|side| unplaced[side] - lengths[side]);
        let row = |offset: usize| [0, 1].map(|side| Some(unplaced[side] + offset.min(lengths[side] - 1)));
        rows.extend((0..lengths[0].max(lengths[1])).rev().map(row));
    }
    rows.extend((1..=unplaced[0].max(unplaced[1])).map(|back| unplaced.map(|count| count.checked_sub(back))));
    rows.reverse();
    let later =
        |offset| [0, 1].map(|side| Some(confused[side] + offset).filter(|step| *step < traces[side].states.len()));
    rows.extend((1..).map(later).take_while(|row| *row != [None, None]));
    rows
}

impl Evidence {
    /// The pair that a run belongs to. If it belongs to two, the one in which it is the lookalike.
    pub fn pairing(&self, model: &Model, run: usize) -> Option<Pairing<'_>> {
        let mut links = self.runs.iter().enumerate().filter_map(|(index, run)| Some((index, run.lookalike.as_ref()?)));
        let (second, link) = links.find(|(index, link)| run == *index || run == link.other_run)?;
        let mut is_seen = vec![false; model.variables.len()];
        pooled_view(model, &link.agents).into_iter().for_each(|variable| is_seen[variable.index()] = true);
        let runs = [link.other_run, second];
        Some(Pairing {
            runs,
            traces: runs.map(|run| &self.runs[run].trace),
            agents: &link.agents,
            meeting: link.rows.iter().rposition(|row| *row == [Some(link.other_step), Some(link.step)])?,
            rows: &link.rows,
            is_seen,
        })
    }
}

impl Pairing<'_> {
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The last row that has a step.
    pub fn row(&self, side: usize, step: usize) -> usize {
        self.rows.iter().rposition(|row| row[side] == Some(step)).unwrap_or(self.meeting)
    }

    /// Nothing if that run has not begun yet, or is over.
    pub fn step(&self, side: usize, row: usize) -> Option<usize> {
        self.rows[row][side]
    }

    /// Whether a run is still at its step of the row before, because the other is slower.
    pub fn waits(&self, side: usize, row: usize) -> bool {
        row > 0 && self.rows[row][side].is_some() && self.rows[row][side] == self.rows[row - 1][side]
    }

    pub fn states(&self, row: usize) -> Option<[&State; 2]> {
        let state = |side: usize| Some(&self.traces[side].states[self.step(side, row)?]);
        Some([state(0)?, state(1)?])
    }

    pub fn sees(&self, variable: VarId) -> bool {
        self.is_seen[variable.index()]
    }

    pub fn differences(&self, row: usize) -> Option<Differences> {
        let [one, other] = self.states(row)?;
        let (seen, hidden) = one.indices().filter(|id| one[*id] != other[*id]).partition(|id| self.sees(*id));
        Some(Differences { seen, hidden })
    }

    /// For how long the runs look the same, as a sentence.
    pub fn likeness(&self, model: &Model) -> String {
        let looks_alike = |row: &usize| self.differences(*row).is_some_and(|differences| differences.seen.is_empty());
        let first = (0..self.meeting).rev().take_while(looks_alike).last().unwrap_or(self.meeting);
        let who = model.list_agents(self.agents);
        let [one, other] = [0, 1].map(|side| {
            let [first, last] = [first, self.meeting].map(|row| self.step(side, row).unwrap_or_default());
            let steps = if first == last { format!("step {last}") } else { format!("steps {first} to {last}") };
            format!("{steps} of run {}", self.runs[side] + 1)
        });
        if first > 0 {
            format!("To {who}, {one} and {other} look the same; an agent knows only what it sees, not what it saw.")
        } else if (0..=self.meeting).any(|row| self.waits(0, row) || self.waits(1, row)) {
            format!("To {who}, {one} and {other} look the same, except in how long each view lasts.")
        } else {
            format!("To {who}, the runs look the same at every step up to step {}.", self.meeting)
        }
    }
}
