//! The lines that give each variable its next value, and the agent that holds it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::condition::{Condition, Subject};
use super::expressions::Cases;
use super::polynomial::Polynomial;
use super::protocols::{Act, Party};
use super::{Checked, Exporter};
use crate::model::{AgentId, Bounds, Domain, ENVIRONMENT, Expr, ExprId, MoveId, RuleId, UpdateId, VarId};

impl Exporter<'_> {
    pub(super) fn define_evolution(&mut self) -> Checked<()> {
        let (model, mut followed) = (self.model, FxHashSet::default());
        model.exprs.visit(model.round_expressions(), |expr| {
            if let Expr::Fired(update, rule) = expr {
                followed.insert((*update, *rule));
            }
        });
        for update in model.updates.indices() {
            self.define_update(update, &followed)?;
        }
        for (id, variable) in model.variables.iter_enumerated() {
            let lines = std::mem::take(&mut self.lines[id]);
            let lines = self.merged(lines).into_iter().map(|(value, when)| (value, self.in_actions(when)));
            self.lines[id] = lines.filter(|(_, when)| *when != Condition::FALSE).collect();
            self.proceed(&variable.origin)?;
        }
        Ok(())
    }

    fn define_update(&mut self, id: UpdateId, followed: &FxHashSet<(UpdateId, RuleId)>) -> Checked<()> {
        let update = &self.model.updates[id];
        for (rule, one) in update.rules.iter_enumerated() {
            let when = self.condition(one.when);
            self.fired.insert((id, rule), when);
            self.proceed(&one.origin)?;
        }
        let (mut chance, mut free) = (None, FxHashSet::default());
        let rules: Vec<(RuleId, Option<MoveId>)> =
            update.rules.indices().map(|rule| (rule, self.move_of(id, rule))).collect();
        let moves = rules.chunk_by(|one, next| one.1 == next.1);
        let most = moves.clone().map(<[_]>::len).max().unwrap_or(0);
        for outcomes in moves {
            let rivals = self.rivals(id, &Vec::from_iter(outcomes.iter().map(|(rule, _)| *rule)));
            let assigned = rivals.iter().flat_map(|rule| &update.rules[*rule].assignments);
            let assigned: BTreeSet<VarId> = assigned.map(|(variable, _)| *variable).collect();
            // ISPL chooses among the lines of each variable separately, which is right for only one.
            if assigned.len() > 1 || rivals.iter().any(|rule| followed.contains(&(id, *rule))) {
                let party = *chance.get_or_insert_with(|| self.add_chance(update.owner, most));
                self.leave_to_chance(party, id, &rivals);
            } else if let Some(variable) = assigned.first() {
                let source = outcomes[0].1.map_or(Condition::TRUE, |picked| self.source_test(update.owner, picked));
                for rule in rivals.iter().filter(|rule| update.rules[**rule].assignments.is_empty()) {
                    let when = self.simplifier.all([self.fired[&(id, *rule)].clone(), source.clone()]);
                    let unchanged = self.variable_cases(*variable);
                    self.add_lines(*variable, &when, unchanged);
                }
                free.extend(rivals);
            }
        }
        for (rule, one) in update.rules.iter_enumerated() {
            for &(variable, value) in &one.assignments {
                let cases = if free.contains(&rule) { self.cases(value) } else { self.changes(variable, value) };
                self.add_lines(variable, &self.fired[&(id, rule)].clone(), cases);
            }
            self.proceed(&one.origin)?;
        }
        Ok(())
    }

    fn move_of(&self, update: UpdateId, rule: RuleId) -> Option<MoveId> {
        let (exprs, rules) = (&self.model.exprs, &self.model.updates[update].rules);
        if let Expr::Picked(_, picked) = exprs[exprs.conjuncts(rules[rule].when)[0]] { Some(picked) } else { None }
    }

    /// Those of the rules that may hold together with another of them.
    fn rivals(&mut self, update: UpdateId, rules: &[RuleId]) -> Vec<RuleId> {
        let when = |rule: &RuleId| &self.fired[&(update, *rule)];
        let has_rival = |rule: &RuleId| {
            rules.iter().any(|other| other != rule && !self.simplifier.exclude_each_other(when(rule), when(other)))
        };
        rules.iter().copied().filter(has_rival).collect()
    }

    /// An agent that is in no group, so that in a game the opponents choose the outcome.
    fn add_chance(&mut self, owner: AgentId, outcomes: usize) -> usize {
        let (mut party, owner) = (Party::default(), &self.model.agents[owner].name);
        party.name = format!("Chance {owner}");
        party.remark = Some(format!(
            "Picks among the outcomes of {owner}. If its pick does not apply, the first that does happens."
        ));
        self.parties.push(party);
        let actions = (1..=outcomes).map(|number| Act::new(format!("outcome{number}"), Condition::TRUE));
        self.set_actions(self.parties.len() - 1, actions.collect());
        self.parties.len() - 1
    }

    fn leave_to_chance(&mut self, party: usize, update: UpdateId, rivals: &[RuleId]) {
        let applies: Vec<Condition> = rivals.iter().map(|rule| self.fired[&(update, *rule)].clone()).collect();
        let is_picked = |position| Condition::is(Subject::Action(party), position);
        for (position, rule) in rivals.iter().enumerate() {
            let earlier = applies[..position].iter().map(Condition::negated);
            let later = (position + 1..rivals.len())
                .map(|other| Condition::Junction(false, vec![is_picked(other).negated(), applies[other].negated()]));
            let is_first = Condition::Junction(true, earlier.chain(later).collect());
            let is_chosen = Condition::Junction(false, vec![is_picked(position), is_first]);
            self.fired.insert((update, *rule), self.simplifier.all([applies[position].clone(), is_chosen]));
        }
    }

    /// The cases of a value, without those that only keep the variable as it is.
    fn changes(&mut self, variable: VarId, value: ExprId) -> Cases {
        match self.model.exprs[value] {
            Expr::Variable(read) if read == variable => Cases::new(),
            Expr::If(test, then, otherwise) => {
                self.either(test, [then, otherwise], &|this, branch| this.changes(variable, branch))
            }
            _ => self.cases(value),
        }
    }

    /// A value outside the domain is a fault, which no run reaches.
    fn add_lines(&mut self, variable: VarId, when: &Condition, cases: Cases) {
        let (variables, mut cases) = (&self.model.variables, self.provided(when, cases));
        let domain = &variables[variable].domain;
        if !matches!(domain, Domain::Integer { .. }) {
            cases = self.numbers(cases, domain.bounds());
        }
        for (value, when) in cases {
            let range = match (value.as_number(), value.as_shifted(), value.offset()) {
                (Some(number), ..) => Bounds::exactly(number),
                (_, Some((copied, 1)), 0) => variables[copied].domain.bounds(),
                _ => domain.bounds(),
            };
            if range.low <= domain.bounds().high && domain.bounds().low <= range.high {
                self.require_small(&value);
                self.lines[variable].push((value, when));
            }
        }
    }

    /// In ISPL only the environment reads its hidden variables, and it reads no agent's. So it holds
    /// each variable that it reads or whose next value depends on hidden ones, and shows that to the
    /// owner alone. No view changes.
    pub(super) fn choose_holders(&mut self) {
        let mut moved: Vec<VarId> = self.parties[0].actions.iter().flat_map(|act| act.enabled.variables()).collect();
        moved.extend(self.model.variables_of(|owner| owner == ENVIRONMENT));
        let mut is_held = index_vec::index_vec![false; self.model.variables.len()];
        loop {
            while let Some(variable) = moved.pop() {
                if !std::mem::replace(&mut is_held[variable], true) {
                    let lines = self.lines[variable].iter();
                    moved.extend(lines.flat_map(|(value, when)| value.variables().chain(when.variables())));
                }
            }
            moved.extend(self.model.variables.indices().filter(|variable| {
                let sees = |read: &VarId| self.viewers[*read].contains(&self.model.variables[*variable].owner);
                // MCMAS refuses a variable of Lobsvars on the right of an assignment.
                let can_copy = |read: VarId| if is_held[read] { self.is_public(read) } else { sees(&read) };
                let can_write = |(value, when): &(Polynomial, Condition)| {
                    value.variables().all(can_copy) && when.variables().iter().all(sees)
                };
                !is_held[*variable] && !self.lines[*variable].iter().all(can_write)
            }));
            if moved.is_empty() {
                break;
            }
        }
        let holder =
            |(id, is_held): (VarId, &bool)| if *is_held { ENVIRONMENT } else { self.model.variables[id].owner };
        self.holders = is_held.iter_enumerated().map(holder).collect();
    }

    pub(super) fn is_public(&self, variable: VarId) -> bool {
        self.viewers[variable].len() + 1 == self.model.agents.len()
    }
}
