//! Protocols become moves, and evolution lines become rules.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::conditions::Section;
use super::grammar::EvolutionLine;
use super::{Checked, Compiler, error};
use crate::diagnostic::Place;
use crate::model::{ActionId, AgentId, ExprId, Move, Rule, Update};

impl Compiler<'_> {
    pub(super) fn define_behaviour(&mut self) {
        for agent in self.model.agents.indices() {
            if let Some(red) = &self.names.of[agent].written.red {
                let red = self.attempt(|this| this.reader(Section::View(agent)).condition(red));
                self.names.of[agent].red = red.unwrap_or_default();
            }
            self.define_moves(agent);
            self.define_updates(agent);
        }
    }

    /// An agent's n-th move is its n-th action.
    fn define_moves(&mut self, agent: AgentId) {
        let written = self.names.of[agent].written;
        let always = if written.protocol.is_empty() { vec![ExprId::TRUE] } else { Vec::new() };
        let mut enabling: IndexVec<ActionId, _> = index_vec![(always, None); self.model.agents[agent].actions.len()];
        let mut conditions = Vec::new();
        for line in &written.protocol {
            let condition = match &line.condition {
                Some(node) => {
                    self.attempt(|this| this.reader(Section::View(agent)).condition(node)).unwrap_or_default()
                }
                None => {
                    let covered = self.model.exprs.or(conditions.iter().copied());
                    self.model.exprs.not(covered)
                }
            };
            conditions.push(condition);
            for name in &line.actions {
                if let Some(action) = self.attempt(|this| this.action(agent, name.text, &name.span)) {
                    let (guards, first_line) = &mut enabling[action];
                    guards.push(condition);
                    first_line.get_or_insert(&line.span);
                }
            }
        }
        for (action, (guards, first_line)) in enabling.into_iter_enumerated() {
            let guard = self.model.exprs.or(guards);
            let origin = Place::File(first_line.unwrap_or(&written.name.span).clone());
            self.model.agents[agent].moves.push(Move {
                action,
                guard,
                transitions: Vec::new(),
                costs: Vec::new(),
                origin,
            });
        }
    }

    fn define_updates(&mut self, owner: AgentId) {
        let mut updates: BTreeMap<_, IndexVec<_, Rule>> = BTreeMap::new();
        for line in &self.names.of[owner].written.evolution {
            if let Some(rule) = self.attempt(|this| this.rule(owner, line)) {
                let own_variable = self.file.single_assignment.then_some(rule.assignments[0].0);
                updates.entry(own_variable).or_default().push(rule);
            }
        }
        self.model.updates.extend(updates.into_values().map(|rules| Update { owner, rules }));
    }

    pub(super) fn rule(&mut self, owner: AgentId, line: &EvolutionLine) -> Checked<Rule> {
        if let (true, Some((second, _))) = (self.file.single_assignment, line.assignments.get(1)) {
            return Err(error(&second.span, "with SingleAssignment, a line has one assignment"));
        }
        let mut reader = self.reader(Section::Evolution(owner));
        let (mut assignments, mut assigned) = (Vec::new(), FxHashSet::default());
        for (target, value) in &line.assignments {
            let (variable, value) = reader.assignment(owner, target, value)?;
            if !assigned.insert(variable) {
                return Err(error(&target.span, "this variable is assigned twice in one line"));
            }
            assignments.push((variable, value));
        }
        Ok(Rule {
            when: reader.condition(&line.condition)?,
            assignments,
            chance: None,
            origin: Place::File(line.span.clone()),
        })
    }
}
