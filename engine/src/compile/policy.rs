//! What restricts runs beyond the drawing: config-settings and fairness.

use super::context::{Access, Home, Subject, Text};
use super::{Checked, Compiler};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::floor::service_refusal;
use crate::model::{ActionId, AgentId, Bounds, ExprId, Fairness, Formula, MoveId, Timing};
use crate::project::{Element, Field, Machine, Setting};
use crate::syntax::{self, Kind, Sentence, WAIT};

/// One of a drawing's lists of actions.
type Marks = fn(&Machine) -> &Vec<String>;

impl Compiler<'_> {
    pub(super) fn put_in_force(&mut self, settings: &[Setting]) {
        for (index, setting) in settings.iter().enumerate() {
            let _ = self.restrict(index, setting);
        }
        for blueprint in 0..self.blueprints.len() {
            // These marks change no verdict, so a stale one does not stop the model.
            let before = self.diagnostics.len();
            self.marked_actions(blueprint, |drawing| &drawing.configurable);
            self.diagnostics[before..].iter_mut().for_each(|stale| stale.severity = Severity::Warning);
        }
    }

    pub(super) fn lower_fairness(&mut self) {
        for (index, condition) in self.project.fairness.iter().enumerate() {
            let _ = self.add_recurring(Element::Fairness(index), condition);
        }
        let is_scheduled = self.model.timing == Timing::Interleaved && !self.project.unfair_scheduler;
        for blueprint in 0..self.blueprints.len() {
            let wait = self.blueprints[blueprint].repertoire.moves.last_idx();
            if is_scheduled && wait.index() > 0 {
                self.add_fair(blueprint, Fairness::Weak, (0..wait.index()).map(MoveId::new).collect());
            }
            let weak: fn(AgentId, Vec<MoveId>) -> Fairness = Fairness::Weak;
            let weakly: Marks = |drawing| &drawing.weakly_fair;
            for (kind, marks) in [(weak, weakly), (Fairness::Strong, |drawing| &drawing.strongly_fair)] {
                for action in self.marked_actions(blueprint, marks) {
                    self.add_fair(blueprint, kind, self.blueprints[blueprint].repertoire.actions[action].moves.clone());
                }
            }
        }
    }

    fn restrict(&mut self, index: usize, setting: &Setting) -> Checked<()> {
        let subject_text = |content| Text { content, home: Home::SettingSubject(index) };
        let (blueprint, numbers) = self.agents_named(subject_text(&setting.agent))?;
        if setting.action.trim() == WAIT {
            let error = Diagnostic::error(Place::Setting(index, 0..0), "\"wait\" cannot have a setting");
            return Err(self.report(error.with_remedy("draw a transition that stays in its state, and configure that")));
        }
        let actions = self.actions_named(blueprint, subject_text(&setting.action))?;
        if self.is_service(blueprint, &actions) {
            return Err(self.report(service_refusal(Place::Setting(index, 0..0))));
        }
        let agents = (numbers.low..=numbers.high).map(|number| self.blueprints[blueprint].agent(number));
        self.model.scopes.insert(setting, agents.collect(), actions.clone());
        let text = Text { content: &setting.guard, home: Home::SettingGuard(index) };
        let Some(node) = self.parse_optional(text, syntax::expression)? else { return Ok(()) };
        for number in numbers.low..=numbers.high {
            let id = self.blueprints[blueprint].agent(number);
            let (repertoire, agent) = (&self.blueprints[blueprint].repertoire, &self.model.agents[id]);
            let moves = actions.iter().flat_map(|action| &repertoire.actions[*action].moves);
            let is_offered = self.model.exprs.or(moves.map(|offered| agent.moves[*offered].guard));
            let mut context = self.context(text, Access::Guard, Some(Subject { blueprint, number }));
            let guard = context.condition(&node)?;
            context.commit(is_offered)?;
            for action in &actions {
                let allowed = &mut self.model.agents[id].actions[*action].allowed;
                *allowed = self.model.exprs.and([*allowed, guard]);
            }
        }
        Ok(())
    }

    /// A template's agents, or one of them.
    pub(super) fn agents_named(&mut self, text: Text) -> Checked<(usize, Bounds)> {
        let node = self.parse(text, syntax::expression)?;
        if let Some(name) = node.as_name() {
            let blueprint = self.blueprint_named(name, text.whole())?;
            return Ok((blueprint, self.blueprints[blueprint].numbers()));
        }
        let (blueprint, number) = self.context(text, Access::Constant, None).fixed_agent(&node)?;
        Ok((blueprint, Bounds::exactly(number)))
    }

    fn marked_actions(&mut self, blueprint: usize, marks: Marks) -> Vec<ActionId> {
        let texts = self.blueprints[blueprint].drawings().into_iter().flat_map(|(id, drawing)| {
            marks(drawing).iter().map(move |content| Text { content, home: Home::Element(Element::Machine(id)) })
        });
        let named = texts.flat_map(|text| self.actions_named(blueprint, text));
        let mut actions: Vec<ActionId> = named.flatten().collect();
        actions.sort_unstable();
        actions.dedup();
        actions
    }

    fn add_fair(&mut self, blueprint: usize, kind: fn(AgentId, Vec<MoveId>) -> Fairness, moves: Vec<MoveId>) {
        let machine = &self.blueprints[blueprint];
        for agent in (1..=machine.count).map(|number| machine.agent(number)) {
            let is_possible = |candidate: &MoveId| self.model.agents[agent].moves[*candidate].guard != ExprId::FALSE;
            let moves: Vec<MoveId> = moves.iter().copied().filter(is_possible).collect();
            self.model.fairness.extend((!moves.is_empty()).then(|| kind(agent, moves)));
        }
    }

    /// `for each i in Robot: …` gives one condition per value, where `forall` gives one in all.
    fn add_recurring(&mut self, element: Element, condition: &str) -> Checked<()> {
        let respelt = family_as_forall(condition);
        let text = Text::field(element, Field::Text, respelt.as_deref().unwrap_or(condition));
        let sentence = self.parse(text, syntax::formula)?;
        let mut conditions = Vec::new();
        let mut context = self.context(text, Access::Formula, None);
        match &sentence.body.kind {
            Kind::Quantified(family) if respelt.is_some() => {
                let member = Sentence { logic: sentence.logic, body: family.body.clone() };
                context.expand(&family.bindings, family.filter.as_ref(), &mut |context, filter| {
                    if let Some(filter) = family.filter.as_ref().filter(|_| filter != ExprId::TRUE) {
                        return Err(context.error(&filter.span, "this must be a constant"));
                    }
                    context.formula(&member).map(|formula| conditions.push(formula))
                })?;
            }
            _ => conditions.push(context.formula(&sentence)?),
        }
        context.commit(ExprId::TRUE)?;
        if let Some(Formula::Unsupported(reason)) = conditions.first() {
            return Err(self.error(text.whole(), reason));
        }
        self.model.fairness.extend(conditions.into_iter().map(Fairness::Recurring));
        Ok(())
    }
}

/// A fairness condition that starts with `for each`, as a formula with the same spans.
pub(crate) fn family_as_forall(condition: &str) -> Option<String> {
    condition.trim_start().starts_with("for each ").then(|| condition.replacen("for each", "forall  ", 1))
}
