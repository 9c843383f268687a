//! Two runs that an agent confuses, side by side.

use crate::check::Evidence;
use crate::logic::pooled_view;
use crate::model::{AgentId, Model, State, VarId};
use crate::step::Trace;

/// The runs are set out in rows so that the steps that are confused share one. Side 0 is the run on
/// which something is not known, and side 1 the run that is taken for it.
pub struct Pairing<'e> {
    /// The numbers of the runs.
    pub runs: [usize; 2],
    pub traces: [&'e Trace; 2],
    /// Several agents pool their views.
    pub agents: &'e [AgentId],
    /// The row of the confused steps.
    pub meeting: usize,
    first_rows: [usize; 2],
    is_seen: Vec<bool>,
}

/// The variables in which the two states of a row differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Differences {
    pub seen: Vec<VarId>,
    pub hidden: Vec<VarId>,
}

impl Evidence {
    /// The pair that a run belongs to. If it belongs to two, the one in which it is the lookalike.
    pub fn pairing(&self, model: &Model, run: usize) -> Option<Pairing<'_>> {
        let links = self.runs.iter().enumerate().filter_map(|(index, run)| Some((index, run.lookalike.as_ref()?)));
        let (second, link) =
            links.filter(|(index, link)| run == *index || run == link.other_run).min_by_key(|(index, _)| *index)?;
        let mut is_seen = vec![false; model.variables.len()];
        pooled_view(model, &link.agents).into_iter().for_each(|variable| is_seen[variable.index()] = true);
        let (runs, meeting) = ([link.other_run, second], link.step.max(link.other_step));
        Some(Pairing {
            runs,
            traces: runs.map(|run| &self.runs[run].trace),
            agents: &link.agents,
            meeting,
            first_rows: [meeting - link.other_step, meeting - link.step],
            is_seen,
        })
    }
}

impl Pairing<'_> {
    pub fn rows(&self) -> usize {
        let end = |side: usize| self.row(side, self.traces[side].rounds.len());
        end(0).max(end(1)) + 1
    }

    pub fn row(&self, side: usize, step: usize) -> usize {
        self.first_rows[side] + step
    }

    /// Nothing if that run has not begun yet, or is over.
    pub fn step(&self, side: usize, row: usize) -> Option<usize> {
        row.checked_sub(self.first_rows[side]).filter(|step| *step <= self.traces[side].rounds.len())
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
        if first == 0 {
            return format!("To {who}, the runs look the same at every step up to step {}.", self.meeting);
        }
        let [one, other] = [0, 1].map(|side| {
            let [first, last] = [first, self.meeting].map(|row| row - self.first_rows[side]);
            let steps = if first == last { format!("step {last}") } else { format!("steps {first} to {last}") };
            format!("{steps} of run {}", self.runs[side] + 1)
        });
        format!("To {who}, {one} and {other} look the same; an agent knows only what it sees, not what it saw.")
    }
}
