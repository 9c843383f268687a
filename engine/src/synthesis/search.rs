//! The loop of proposing and refuting, and what is done with its result.

use std::collections::{BTreeMap, BTreeSet};

use super::candidates::{Candidates, Entry, Refutation, Wish};
use super::failures::Judge;
use super::targets::{Targets, own_views, shared_view};
use super::{Task, plain};
use crate::control::Stoppable;
use crate::model::{ActionId, AgentId, Formula, Language, PropertyId};
use crate::space::{Denials, Job, Space, View};

/// In how many ways one fault of a candidate is refuted at most.
const MOST_WAYS: usize = 64;

pub struct SearchJob {
    pub targets: Targets,
    pub task: Task,
    /// What the first candidate denies, in these views and all that read the same.
    pub hints: Vec<Entry>,
    /// Gives up at once, with an empty conflict, where agents of a kind cannot share settings.
    pub must_share: bool,
}

pub enum Found {
    /// `is_repeated` if there were not as many solutions to pass over as was asked.
    Tables {
        tables: Vec<Table>,
        is_repeated: bool,
    },
    Conflict(Vec<PropertyId>),
}

/// A setting, for the views in which it matters.
pub struct Table {
    /// Several agents share the setting, and its views are then shared views.
    pub agents: Vec<AgentId>,
    pub action: ActionId,
    pub allows: BTreeMap<View, bool>,
    /// Those of the views in which the action is offered. The others matter only to a formula.
    pub offered: BTreeSet<View>,
}

struct Search<'a, S: Space> {
    space: &'a mut S,
    job: &'a SearchJob,
    candidates: Candidates<'a>,
    judge: Judge<'a, S::Set>,
    /// Nothing while it is not known what the space denies.
    in_force: Option<Denials>,
}

impl Job for SearchJob {
    /// A conflict that is proved, but may not be minimal.
    type Event = Vec<PropertyId>;
    type Output = Found;

    fn run<S: Space>(&self, space: &mut S, emit: &dyn Fn(Vec<PropertyId>)) -> Stoppable<Found> {
        let (model, control) = (space.model().clone(), space.control().clone());
        let begin = |phase: &str| control.report(|progress| progress.phase = phase.to_owned());
        begin("trying settings");
        let judge = Judge::new(space, &self.targets, &self.task.properties)?;
        let plain = plain::denials(space, &judge, &self.targets, &self.task.properties)?;
        let candidates = Candidates::new(&model, &self.targets, plain.as_ref().unwrap_or(&self.hints), &control);
        let in_force = model.floor.is_none().then(Denials::new);
        let mut search = Search { space, job: self, candidates, judge, in_force };
        match search.solve_sharing(&self.task.properties)? {
            Ok(wishes) => {
                let wishes = search.share_again(wishes)?;
                begin("making the settings permissive");
                search.solution_after(self.task.skip, wishes)
            }
            Err(_) if self.must_share => Ok(Found::Conflict(Vec::new())),
            Err(conflict) => {
                begin("narrowing down the conflict");
                search.narrow(conflict, emit).map(Found::Conflict)
            }
        }
    }
}

impl<S: Space> Search<'_, S> {
    /// Gives up sharing where it stands in the way, and gives the wishes that were met.
    fn solve_sharing(&mut self, properties: &[PropertyId]) -> Stoppable<Result<Vec<Wish>, Vec<PropertyId>>> {
        let mut wishes: Vec<Wish> = properties.iter().copied().map(Wish::Property).chain(self.sharing()).collect();
        while let Err(core) = self.solve(&wishes)? {
            match core.iter().rfind(|wish| matches!(wish, Wish::Shared(_))) {
                Some(given_up) if !self.job.must_share => wishes.retain(|wish| wish != given_up),
                _ => return Ok(Err(wished_properties(&core).collect())),
            }
        }
        Ok(Ok(wishes))
    }

    /// A kind may have given up sharing for a conflict that went away when another gave up too.
    fn share_again(&mut self, mut wishes: Vec<Wish>) -> Stoppable<Vec<Wish>> {
        let given_up = Vec::from_iter(self.sharing().filter(|wish| !wishes.contains(wish)));
        let mut best = self.in_force.clone().unwrap_or_default();
        for wish in given_up {
            wishes.push(wish);
            match self.solve(&wishes)? {
                Ok(()) => best = self.in_force.clone().unwrap_or_default(),
                Err(_) => drop(wishes.pop()),
            }
        }
        self.enforce(best).map(|()| wishes)
    }

    fn sharing(&self) -> impl Iterator<Item = Wish> {
        let kinds = self.job.targets.kinds.iter().enumerate().filter(|(_, agents)| agents.len() > 1);
        kinds.map(|(kind, _)| Wish::Shared(kind))
    }

    /// Leaves a solution in force, or gives wishes that no settings meet together.
    fn solve(&mut self, wishes: &[Wish]) -> Stoppable<Result<(), Vec<Wish>>> {
        let mut longest = None;
        loop {
            let denials = match self.candidates.propose(wishes)? {
                Ok(denials) => denials,
                Err(core) => return Ok(Err(core)),
            };
            // Settings that keep growing have many views that each need a refutation of their own.
            let length = denials.values().map(Vec::len).max().unwrap_or(0);
            let gain = length.saturating_sub(longest.unwrap_or(length));
            longest = longest.max(Some(length));
            self.enforce(denials)?;
            self.space.control().report(|progress| progress.candidates += 1);
            let (properties, ways) = (Vec::from_iter(wished_properties(wishes)), (2 * gain).clamp(1, MOST_WAYS));
            let mut failures = self.judge.strandings(self.space, &self.candidates.at_risk, ways)?;
            if failures.is_empty() {
                failures = self.judge.failures(self.space, &properties, usize::MAX, ways)?;
            }
            if failures.is_empty() {
                return Ok(Ok(()));
            }
            failures.into_iter().for_each(|(property, grounds)| self.candidates.rule_out(property, grounds.all()));
        }
    }

    fn enforce(&mut self, denials: Denials) -> Stoppable<()> {
        if Some(&denials) != self.in_force.as_ref() {
            self.space.deny(&denials)?;
            self.in_force = Some(denials);
        }
        Ok(())
    }

    /// Loosens the solution in force, then passes over that many different ones. Each has a view
    /// that it allows and each earlier one denies.
    fn solution_after(&mut self, skip: usize, mut wishes: Vec<Wish>) -> Stoppable<Found> {
        if self.space.model().language == Language::Ispl {
            wishes.retain(|wish| !matches!(wish, Wish::Shared(_)));
        }
        let (mut earlier, mut tables): (Vec<Refutation>, _) = (Vec::new(), Vec::new());
        loop {
            self.loosen(&wishes)?;
            let (allowed, denied): (Refutation, Refutation) =
                self.entries()?.into_iter().partition(|(_, allows)| *allows);
            if earlier.iter().all(|denied| denied.keys().any(|entry| allowed.contains_key(entry))) {
                tables = self.tables(&wishes)?;
                earlier.push(denied.clone());
            }
            if earlier.len() > skip {
                return Ok(Found::Tables { tables, is_repeated: false });
            }
            self.candidates.rule_out(None, denied);
            while self.solve(&wishes)?.is_err() {
                let Some(shared) = wishes.iter().rposition(|wish| matches!(wish, Wish::Shared(_))) else {
                    return Ok(Found::Tables { tables, is_repeated: true });
                };
                wishes.remove(shared);
            }
        }
    }

    /// Allows more views, keeping all that are allowed, until none can be added. What is allowed only
    /// grows, so a view that cannot be added now never can be. After a success, twice as many are tried.
    fn loosen(&mut self, wishes: &[Wish]) -> Stoppable<()> {
        let (mut hopeless, mut batch) = (BTreeSet::new(), 1);
        loop {
            let best = self.in_force.clone().unwrap_or_default();
            hopeless.extend(self.reckless(wishes)?);
            let (allowed, denied): (Vec<_>, Vec<_>) = self.entries()?.into_iter().partition(|(_, allows)| *allows);
            let mut kept = wishes.to_vec();
            kept.extend(allowed.into_iter().map(|(entry, _)| Wish::Allowed(entry)));
            let denied: Vec<Entry> = denied.into_iter().map(|(it, _)| it).filter(|it| !hopeless.contains(it)).collect();
            let (mut untried, settled) = (&denied[..], kept.len());
            loop {
                let Some((first, rest)) = untried.split_first() else { return self.enforce(best) };
                kept.truncate(settled);
                kept.extend(untried.iter().take(batch).cloned().map(Wish::Allowed));
                if self.solve(&kept)?.is_ok() {
                    break;
                }
                if std::mem::replace(&mut batch, 1) == 1 {
                    hopeless.insert(first.clone());
                    untried = rest;
                }
            }
            batch *= 2;
        }
    }

    /// The denied entries that would lead straight to a doomed state, and those that share with them.
    fn reckless(&self, wishes: &[Wish]) -> Stoppable<Vec<Entry>> {
        let Some(doomed) = self.judge.doomed()? else { return Ok(Vec::new()) };
        let (model, targets, mut entries) = (self.space.model(), &self.job.targets, Vec::new());
        for (agents, action) in
            self.sharers(wishes).flat_map(|agents| targets.of(agents[0]).map(move |it| (agents, it)))
        {
            for &agent in agents {
                for view in self.space.views(agent, &self.space.venturing(agent, action, &doomed)?)? {
                    let shared = shared_view(model, agent, &view);
                    let alike = agents.iter().filter(|_| agents.len() > 1).flat_map(|&agent| {
                        own_views(model, agent, &shared).into_iter().map(move |view| Entry { agent, action, view })
                    });
                    entries.extend(alike.chain([Entry { agent, action, view }]));
                }
            }
        }
        Ok(entries)
    }

    /// The groups of agents that have one setting.
    fn sharers(&self, wishes: &[Wish]) -> impl Iterator<Item = &[AgentId]> {
        self.job.targets.kinds.iter().enumerate().flat_map(|(kind, agents)| {
            agents.chunks(if wishes.contains(&Wish::Shared(kind)) { agents.len() } else { 1 })
        })
    }

    /// Drops each property in turn without which the rest still conflict.
    fn narrow(&mut self, mut conflict: Vec<PropertyId>, emit: &dyn Fn(Vec<PropertyId>)) -> Stoppable<Vec<PropertyId>> {
        emit(conflict.clone());
        for dropped in conflict.clone().into_iter().rev() {
            let rest: Vec<PropertyId> = conflict.iter().copied().filter(|id| *id != dropped).collect();
            if rest.len() < conflict.len()
                && let Err(smaller) = self.solve_sharing(&rest)?
            {
                conflict = smaller;
                emit(conflict.clone());
            }
        }
        Ok(conflict)
    }

    /// The entries in force that matter: for reachable views where the action is offered or, if a
    /// formula speaks of the setting itself, for all reachable views.
    fn entries(&self) -> Stoppable<Vec<(Entry, bool)>> {
        let (space, model) = (&*self.space, self.space.model());
        let properties = self.job.task.properties.iter().flat_map(|id| &model.properties[*id].formula);
        let formulas: Vec<&Formula> = properties.chain(model.recurring_formulas()).collect();
        let mut entries = Vec::new();
        for &(agent, action) in &self.job.targets.actions {
            let is_named =
                formulas.iter().any(|formula| formula.contains(&|part| *part == Formula::Allowed(agent, action)));
            let states = if is_named { space.reachable().clone() } else { space.offered(agent, action)? };
            let denied = self.in_force.as_ref().and_then(|it| it.get(&(agent, action))).map_or(&[][..], Vec::as_slice);
            for view in space.views(agent, &states)? {
                let allows = denied.binary_search(&view).is_err();
                entries.push((Entry { agent, action, view }, allows));
            }
        }
        Ok(entries)
    }

    fn tables(&self, wishes: &[Wish]) -> Stoppable<Vec<Table>> {
        let (model, targets) = (self.space.model(), &self.job.targets);
        let mut by_target: BTreeMap<(AgentId, ActionId), Vec<(View, bool)>> = BTreeMap::new();
        for (entry, allows) in self.entries()? {
            by_target.entry((entry.agent, entry.action)).or_default().push((entry.view, allows));
        }
        let table = |agents: &[AgentId], action| {
            let mut table =
                Table { agents: agents.to_vec(), action, allows: BTreeMap::new(), offered: BTreeSet::new() };
            for &agent in agents {
                let read = |view: &View| if agents.len() > 1 { shared_view(model, agent, view) } else { view.clone() };
                let rows = by_target.get(&(agent, action)).into_iter().flatten();
                table.allows.extend(rows.map(|(view, allows)| (read(view), *allows)));
                table.offered.extend(self.space.views(agent, &self.space.offered(agent, action)?)?.iter().map(read));
            }
            Ok(table)
        };
        self.sharers(wishes).flat_map(|agents| targets.of(agents[0]).map(move |action| table(agents, action))).collect()
    }
}

fn wished_properties(wishes: &[Wish]) -> impl Iterator<Item = PropertyId> {
    wishes.iter().filter_map(|wish| if let Wish::Property(id) = wish { Some(*id) } else { None })
}
