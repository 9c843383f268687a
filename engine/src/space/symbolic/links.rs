//! Which variables and choices of a model bear on each other.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Slot;
use super::order::Vertex;
use crate::model::{Expr, ExprId, Formula, Model};

/// The slots of an expression this small all bear on each other. A larger one is usually a long
/// "any of" or "all of", whose parts bear only on its result.
const SMALL: usize = 4;

/// Slots are named by their position in the list of widths.
pub struct Links {
    strengths: FxHashMap<(usize, usize), f32>,
    calculated_together: Vec<(usize, usize)>,
}

struct Survey<'m> {
    model: &'m Model,
    positions: FxHashMap<Slot, usize>,
    /// The slots of each expression, or `None` if they are more than a few.
    small_supports: FxHashMap<ExprId, Option<Rc<[usize]>>>,
    links: Links,
}

impl Links {
    pub fn of(model: &Model, widths: &[(Slot, u32)]) -> Self {
        let slots = widths.iter().enumerate().filter(|(_, (_, width))| *width > 0);
        let mut survey = Survey {
            model,
            positions: slots.map(|(position, (slot, _))| (*slot, position)).collect(),
            small_supports: FxHashMap::default(),
            links: Self { strengths: FxHashMap::default(), calculated_together: Vec::new() },
        };
        survey.rounds();
        survey.comparisons();
        survey.links
    }

    pub fn calculated_together(&self) -> &[(usize, usize)] {
        &self.calculated_together
    }

    /// The links as a graph with one vertex for each group of slots.
    pub fn between(&self, groups: &[Vec<usize>], widths: &[(Slot, u32)]) -> Vec<Vertex> {
        let mut group_of = vec![0; widths.len()];
        for (group, members) in groups.iter().enumerate() {
            members.iter().for_each(|member| group_of[*member] = group);
        }
        let mut neighbours = vec![BTreeMap::new(); groups.len()];
        for (&(left, right), strength) in &self.strengths {
            let (left, right) = (group_of[left], group_of[right]);
            for (from, to) in [(left, right), (right, left)].into_iter().filter(|(from, to)| from != to) {
                *neighbours[from].entry(to).or_insert(0.0) += strength;
            }
        }
        let vertex = |(members, neighbours): (&Vec<usize>, BTreeMap<usize, f32>)| Vertex {
            bits: members.iter().map(|member| widths[*member].1).sum(),
            neighbours: neighbours.into_iter().collect(),
        };
        groups.iter().zip(neighbours).map(vertex).collect()
    }

    fn strengthen(&mut self, left: usize, right: usize) {
        if left != right {
            *self.strengths.entry((left.min(right), left.max(right))).or_default() += 1.0;
        }
    }
}

impl Survey<'_> {
    fn rounds(&mut self) {
        let model = self.model;
        for (id, agent) in model.agents.iter_enumerated() {
            let guards = agent.moves.iter().map(|candidate| candidate.guard);
            self.decides(&[Slot::Pick(id)], guards.chain(agent.actions.iter().map(|action| action.allowed)));
        }
        for (id, update) in model.stored_updates() {
            for rule in &update.rules {
                let targets: Vec<Slot> =
                    rule.assignments.iter().map(|(variable, _)| Slot::Variable(*variable)).collect();
                self.decides(&[&targets[..], &[Slot::Firing(id)]].concat(), [rule.when]);
                for (target, (_, value)) in targets.iter().zip(&rule.assignments) {
                    self.decides(&[*target], [*value]);
                    let numbers = self.positions.get(target).copied().into_iter().chain(self.numbers(*value)).collect();
                    self.calculate_together(numbers);
                }
            }
        }
        for fault in &model.faults {
            self.decides(&[], [fault.when]);
        }
    }

    /// Comparisons of variables count wherever they stand, in formulas and initial states too.
    fn comparisons(&mut self) {
        let model = self.model;
        let rules = model.stored_updates().flat_map(|(_, update)| &update.rules);
        let of_rules = rules.flat_map(|rule| rule.assignments.iter().map(|(_, value)| *value).chain([rule.when]));
        let mut roots: Vec<ExprId> = of_rules.chain(model.faults.iter().map(|fault| fault.when)).collect();
        roots.push(model.initial);
        roots.extend(model.agents.iter().flat_map(|agent| &agent.moves).map(|candidate| candidate.guard));
        let mut formulas: Vec<&Formula> = model.properties.iter().flat_map(|property| &property.formula).collect();
        while let Some(formula) = formulas.pop() {
            formulas.extend(formula.operands());
            if let Formula::Atom(condition, _) = formula {
                roots.push(*condition);
            }
        }
        model.exprs.visit(roots, |expr| {
            if let Expr::Equal(left, right) | Expr::Less(left, right) = expr {
                self.calculate_together([self.numbers(*left), self.numbers(*right)].concat());
            }
        });
    }

    fn calculate_together(&mut self, numbers: Vec<usize>) {
        for pair in numbers.windows(2) {
            self.links.strengthen(pair[0], pair[1]);
            self.links.calculated_together.push((pair[0], pair[1]));
        }
    }

    /// The variables whose values, not just whose tests, flow into a value.
    fn numbers(&self, value: ExprId) -> Vec<usize> {
        let (mut numbers, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![value]);
        while let Some(expr) = pending.pop() {
            match self.model.exprs[expr] {
                Expr::Variable(variable) => numbers.extend(self.positions.get(&Slot::Variable(variable))),
                Expr::Arithmetic(_, left, right) | Expr::If(_, left, right) if seen.insert(expr) => {
                    pending.extend([right, left]);
                }
                _ => {}
            }
        }
        numbers
    }

    fn decides(&mut self, targets: &[Slot], conditions: impl IntoIterator<Item = ExprId>) {
        let targets: Vec<usize> = targets.iter().filter_map(|target| self.positions.get(target).copied()).collect();
        targets.windows(2).for_each(|pair| self.links.strengthen(pair[0], pair[1]));
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(conditions));
        while let Some(expr) = pending.pop() {
            if !seen.insert(expr) {
                continue;
            }
            let Some(support) = self.small_support(expr) else {
                pending.extend(self.model.exprs[expr].operands());
                continue;
            };
            for (position, slot) in support.iter().enumerate() {
                targets.iter().chain(&support[..position]).for_each(|other| self.links.strengthen(*slot, *other));
            }
        }
    }

    fn small_support(&mut self, expr: ExprId) -> Option<Rc<[usize]>> {
        if let Some(known) = self.small_supports.get(&expr) {
            return known.clone();
        }
        let own = |slot| Some(self.positions.get(&slot).copied().into_iter().collect());
        let support = match &self.model.exprs[expr] {
            Expr::Variable(variable) => own(Slot::Variable(*variable)),
            Expr::Picked(agent, _) => own(Slot::Pick(*agent)),
            Expr::Fired(update, _) => own(Slot::Firing(*update)),
            other => other.operands().into_iter().try_fold(Vec::new(), |mut slots, operand| {
                slots.extend(self.small_support(operand)?.iter());
                slots.sort_unstable();
                slots.dedup();
                (slots.len() <= SMALL).then_some(slots)
            }),
        };
        self.small_supports.entry(expr).or_insert(support.map(Rc::from)).clone()
    }
}
