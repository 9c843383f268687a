//! A model's expressions and rounds as decision diagrams.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::kernel::{Bdd, Kernel, Level};
use super::layout::{Layout, Slot};
use super::words::{Word, Words};
use crate::control::Stoppable;
use crate::model::{AgentId, Expr, ExprId, Model, MoveId, Rule, UpdateId, VarId};
use crate::space::{StateSet, View};

const NOW: Level = 0;
const NEXT: Level = 1;

pub struct Encoder<'a> {
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub kernel: &'a Kernel,
    known: RefCell<FxHashMap<ExprId, Word>>,
}

impl<'a> Encoder<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout, kernel: &'a Kernel) -> Self {
        Self { model, layout, kernel, known: RefCell::default() }
    }

    pub fn condition(&self, expr: ExprId) -> Stoppable<Bdd> {
        let Word { mut bits, bounds } = self.word(expr)?;
        Ok(bits.pop().unwrap_or_else(|| self.kernel.constant(bounds.low != 0)))
    }

    /// Frees the diagrams of all the subexpressions met so far.
    pub fn forget(&self) {
        self.known.take();
    }

    pub fn initial(&self) -> Stoppable<Bdd> {
        let in_bounds = self.model.stored_variables().map(|id| self.words().is_in_bounds(&self.variable(id, NOW)?));
        self.kernel.all(in_bounds.chain([self.condition(self.model.initial)]).collect::<Stoppable<_>>()?)
    }

    pub fn picked(&self, agent: AgentId, pick: Option<MoveId>) -> Stoppable<Bdd> {
        self.kernel.cube(self.layout.spell(Slot::Pick(agent), self.layout.pick_code(pick)))
    }

    pub fn picked_any(&self, agent: AgentId, moves: impl IntoIterator<Item = MoveId>) -> Stoppable<Bdd> {
        self.kernel.any(moves.into_iter().map(|picked| self.picked(agent, Some(picked))).collect::<Stoppable<_>>()?)
    }

    /// On the bits of [`Slot::of`], so derived variables still have to be [`Self::defined`].
    pub fn having_view(&self, agent: AgentId, view: &View) -> Stoppable<Bdd> {
        let seen = self.model.agents[agent].view.iter().zip(view);
        self.kernel.cube(seen.flat_map(|(seen, value)| self.layout.spell_value(self.model, seen.variable, *value)))
    }

    /// The bits of the derived ones among the variables hold their values. Nothing if none is derived.
    pub fn definitions(&self, variables: &[VarId]) -> Stoppable<Option<Bdd>> {
        let derived = variables.iter().filter_map(|variable| Some((*variable, *self.model.derived.get(variable)?)));
        let holds =
            |(variable, definition)| self.words().equal(&self.variable(variable, NOW)?, &self.word(definition)?);
        let parts = derived.map(holds).collect::<Stoppable<Vec<_>>>()?;
        (!parts.is_empty()).then(|| self.kernel.all(parts)).transpose()
    }

    /// A function of the variables' bits, as a function of the state.
    pub fn defined(&self, variables: &[VarId], f: &Bdd) -> Stoppable<Bdd> {
        let Some(definitions) = self.definitions(variables)? else { return Ok(f.clone()) };
        let derived = variables.iter().filter(|variable| self.model.is_derived(**variable));
        let levels = derived.flat_map(|variable| self.layout.levels(Slot::Derived(*variable))).copied();
        self.kernel.and_exists(f, &definitions, &self.kernel.levels(levels)?)
    }

    /// The agent picks a move that is legal under the model's own config-settings.
    pub fn acts(&self, id: AgentId) -> Stoppable<Bdd> {
        let agent = &self.model.agents[id];
        let legally_picked = agent.moves.iter_enumerated().map(|(picked, candidate)| {
            let legal = self.condition(candidate.guard)?.and(&self.condition(agent.action_of(picked).allowed)?)?;
            legal.and(&self.picked(id, Some(picked))?)
        });
        self.kernel.any(legally_picked.collect::<Stoppable<_>>()?)
    }

    /// Interleaved timing: exactly one agent acts, or none where none can. `acts` is by agent.
    pub fn one_acts(&self, acts: &[Bdd]) -> Stoppable<Bdd> {
        let mut agents: Vec<AgentId> = self.model.agents.indices().collect();
        agents.sort_by_key(|agent| std::cmp::Reverse(self.layout.levels(Slot::Pick(*agent)).first()));
        let (mut one, mut none) = (self.kernel.constant(false), self.kernel.constant(true));
        let mut can_act = Vec::new();
        for agent in agents {
            let idle = self.picked(agent, None)?;
            one = idle.if_else(&one, &none)?;
            none = none.and(&idle)?;
            let pick = self.kernel.levels(self.layout.levels(Slot::Pick(agent)).iter().copied())?;
            can_act.push(self.kernel.exists(&acts[agent.index()], &pick)?);
        }
        one.or(&none.minus(&self.kernel.any(can_act)?)?)
    }

    /// For an update whose firing has bits of its own: they name a rule that may fire.
    pub fn firing_is_legal(&self, update: UpdateId) -> Stoppable<Bdd> {
        let options =
            self.ready(update)?.into_iter().enumerate().map(|(code, ready)| ready.and(&self.firing(update, code)?));
        self.kernel.any(options.collect::<Stoppable<_>>()?)
    }

    /// How an update relates the next values of its variables to the state and the choices.
    pub fn effect(&self, id: UpdateId) -> Stoppable<Bdd> {
        let update = &self.model.updates[id];
        let mut variables = update.variables();
        variables.sort_by_key(|variable| std::cmp::Reverse(self.layout.levels(Slot::Variable(*variable)).first()));
        let kept = variables.iter().map(|variable| self.unchanged(*variable)).collect::<Stoppable<Vec<_>>>()?;
        let fires = if self.layout.has(Slot::Firing(id)) {
            (0..=update.rules.len()).map(|code| self.firing(id, code)).collect::<Stoppable<_>>()?
        } else {
            self.ready(id)?
        };
        let rules = std::iter::once(None).chain(update.rules.iter().map(Some));
        let options = rules.zip(fires).map(|(rule, fires): (Option<&Rule>, Bdd)| {
            self.kernel.control().proceed()?;
            let assigned = FxHashMap::from_iter(rule.iter().flat_map(|rule| rule.assignments.iter().copied()));
            let mut next = self.kernel.constant(true);
            for (variable, kept) in variables.iter().zip(&kept) {
                next = match assigned.get(variable) {
                    Some(value) => self.becomes(*variable, *value)?.and(&next)?,
                    None => kept.and(&next)?,
                };
            }
            fires.and(&next)
        });
        self.kernel.any(options.collect::<Stoppable<_>>()?)
    }

    /// Some rule of the update holds that takes a variable out of its range.
    pub fn oversteps(&self, update: UpdateId) -> Stoppable<Bdd> {
        let (words, mut ways) = (self.words(), Vec::new());
        for rule in &self.model.updates[update].rules {
            for &(variable, value) in &rule.assignments {
                let range = self.model.variables[variable].domain.bounds();
                if !range.covers(self.model.exprs.bounds(value)) {
                    let (value, low, high) = (self.word(value)?, Word::constant(range.low), Word::constant(range.high));
                    ways.push(
                        words.less(&value, &low)?.or(&words.less(&high, &value)?)?.and(&self.condition(rule.when)?)?,
                    );
                }
            }
        }
        self.kernel.any(ways)
    }

    pub fn unchanged(&self, variable: VarId) -> Stoppable<Bdd> {
        self.words().equal(&self.variable(variable, NOW)?, &self.variable(variable, NEXT)?)
    }

    pub fn one_changes(&self, variables: &[VarId]) -> Stoppable<Bdd> {
        let stored = variables.iter().filter(|variable| !self.model.is_derived(**variable));
        self.kernel.all(stored.map(|variable| self.unchanged(*variable)).collect::<Stoppable<_>>()?)?.not()
    }

    /// Where no rule holds, then where each rule does.
    fn ready(&self, update: UpdateId) -> Stoppable<Vec<Bdd>> {
        let rules = self.model.updates[update].rules.iter();
        let mut ready = rules.map(|rule| self.condition(rule.when)).collect::<Stoppable<Vec<_>>>()?;
        ready.insert(0, self.kernel.any(ready.clone())?.not()?);
        Ok(ready)
    }

    fn firing(&self, update: UpdateId, code: usize) -> Stoppable<Bdd> {
        self.kernel.cube(self.layout.spell(Slot::Firing(update), code as i64))
    }

    fn becomes(&self, variable: VarId, value: ExprId) -> Stoppable<Bdd> {
        let next = self.variable(variable, NEXT)?;
        match self.model.exprs.as_constant(value) {
            Some(value) => self.has_value(variable, value, NEXT),
            None => self.words().equal(&next, &self.word(value)?)?.and(&self.words().is_in_bounds(&next)?),
        }
    }

    fn has_value(&self, variable: VarId, value: i64, time: Level) -> Stoppable<Bdd> {
        if !self.model.variables[variable].domain.bounds().contains(value) {
            return Ok(self.kernel.constant(false));
        }
        self.kernel.cube(self.layout.spell_value(self.model, variable, value).map(|(level, bit)| (level + time, bit)))
    }

    fn variable(&self, variable: VarId, time: Level) -> Stoppable<Word> {
        let levels = self.layout.levels(Slot::of(self.model, variable)).iter();
        let bits = levels.map(|level| self.kernel.literal(level + time)).collect::<Stoppable<_>>()?;
        Ok(Word { bits, bounds: self.model.variables[variable].domain.bounds() })
    }

    fn word(&self, expr: ExprId) -> Stoppable<Word> {
        if let Some(known) = self.known.borrow().get(&expr) {
            return Ok(known.clone());
        }
        self.kernel.control().proceed()?;
        let (exprs, words) = (&self.model.exprs, self.words());
        let conditions = |parts: &[ExprId]| parts.iter().map(|part| self.condition(*part)).collect::<Stoppable<_>>();
        let word = match &exprs[expr] {
            Expr::Constant(value) => Word::constant(*value),
            Expr::Variable(variable) => match self.model.derived.get(variable) {
                Some(definition) => self.word(*definition)?,
                None => self.variable(*variable, NOW)?,
            },
            Expr::Picked(agent, picked) => Word::truth(self.picked(*agent, Some(*picked))?),
            Expr::Fired(update, rule) => Word::truth(self.firing(*update, rule.index() + 1)?),
            Expr::Not(operand) => Word::truth(self.condition(*operand)?.not()?),
            Expr::And(parts) => Word::truth(self.kernel.all(conditions(parts)?)?),
            Expr::Or(parts) => Word::truth(self.kernel.any(conditions(parts)?)?),
            Expr::Equal(left, right) => Word::truth(match (&exprs[*left], &exprs[*right]) {
                (Expr::Variable(variable), Expr::Constant(value)) if !self.model.is_derived(*variable) => {
                    self.has_value(*variable, *value, NOW)?
                }
                _ => words.equal(&self.word(*left)?, &self.word(*right)?)?,
            }),
            Expr::Less(left, right) => Word::truth(words.less(&self.word(*left)?, &self.word(*right)?)?),
            Expr::Arithmetic(operator, left, right) => {
                words.apply(*operator, &self.word(*left)?, &self.word(*right)?)?
            }
            Expr::If(condition, then, otherwise) => {
                words.if_else(&self.condition(*condition)?, &self.word(*then)?, &self.word(*otherwise)?)?
            }
            Expr::Lookup(table, index) => words.look_up(table, &self.word(*index)?)?,
        };
        self.known.borrow_mut().insert(expr, word.clone());
        Ok(word)
    }

    fn words(&self) -> Words<'a> {
        Words(self.kernel)
    }
}
