//! The environment's reactions to the round's actions.

use super::blueprint::SHARED;
use super::context::{Access, Context, Subject, Text};
use super::transitions::Occasion;
use super::types::{Type, Value};
use super::writes::Source;
use super::{Checked, Compiler};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{ActionId, AgentId, ExprId};
use crate::project::{Element, Field, MachineId};
use crate::syntax::{self, ANYTHING, Node, Trigger};

const ENVIRONMENT: Subject = Subject { blueprint: SHARED, number: 1 };

/// One way in which a reaction can fire.
struct Firing {
    when: ExprId,
    actor: Option<AgentId>,
    bound: Vec<(String, Value)>,
}

impl Compiler<'_> {
    pub(super) fn lower_reactions(&mut self) {
        for (id, machine) in self.project.machines() {
            for (index, reaction) in machine.reactions.iter().enumerate() {
                let element = Element::Reaction(id, index);
                if id != MachineId::Environment {
                    let error = Diagnostic::error(Place::Element(element), "only the environment has reactions");
                    self.report(error.with_remedy("use an outcome whose condition has \"does(…)\""));
                    continue;
                }
                let firings = self.firings(Text::field(element, Field::On, &reaction.on)).unwrap_or_default();
                let consequence = self.parse_consequence(element, &reaction.condition, &reaction.effects);
                let copies = firings.len() as u64;
                for Firing { when, actor, bound } in firings {
                    let occasion = Occasion { subject: ENVIRONMENT, frame: 0, bound, lacks_names: false, copies };
                    let test = self.lower_test(&consequence.condition, Access::Round, &occasion, when);
                    let fires = self.model.exprs.and([when, test.holds]);
                    self.lower_effects(&consequence, &test.after, Source { actor, outcome: None }, fires);
                }
            }
        }
    }

    fn firings(&mut self, text: Text) -> Checked<Vec<Firing>> {
        let trigger = self.parse(text, syntax::trigger)?;
        let blueprint = self.blueprint_named(trigger.agent.text, text.place(trigger.agent.span.clone()))?;
        let mut context = self.context(text, Access::Round, Some(ENVIRONMENT));
        let firings = context.firings(&trigger, blueprint)?;
        context.commit(ExprId::TRUE).map(|()| firings)
    }
}

impl Context<'_, '_> {
    /// A trigger fires once per agent, or with `any` once for them all, and once per value of the
    /// arguments if it has any. A place is one value, whichever lanes lead there.
    fn firings(&mut self, trigger: &Trigger, blueprint: usize) -> Checked<Vec<Firing>> {
        if let Some(index) = trigger.index.as_ref().filter(|_| trigger.any) {
            let message = "a reaction to \"any\" agent fires once, so it cannot name the agent";
            return Err(self.error_with_remedy(&index.span, message, "drop \"any\" or the index"));
        }
        let name = self.action_name(blueprint, &trigger.action, trigger.arguments.len())?;
        let destination = self.destination(blueprint, &trigger.arguments)?;
        let machine = &self.compiler.blueprints[blueprint];
        let (count, members) = (machine.count, machine.repertoire.families[name].members.iter().copied());
        let actions = if trigger.arguments.is_empty() { vec![None] } else { members.map(Some).collect() };
        self.spend(16 * count as u64 * actions.len() as u64, &trigger.action.span)?;
        let mut firings = Vec::new();
        for action in actions {
            let per_agent = (1..=count).map(|number| {
                let subject = Subject { blueprint, number };
                let takes = self.compiler.takes(subject, name, action);
                self.scoped(|context| context.firing(trigger, subject, action, takes, destination))
            });
            let per_agent = per_agent.collect::<Checked<Vec<Firing>>>()?;
            firings.extend(if trigger.any { self.as_one(per_agent) } else { per_agent });
        }
        Ok(if trigger.any && destination.is_some() { self.as_one(firings) } else { firings })
    }

    /// The firings must bind the same names to the same values.
    fn as_one(&mut self, firings: Vec<Firing>) -> Vec<Firing> {
        let when = self.exprs().or(firings.iter().map(|firing| firing.when));
        firings.into_iter().take(1).map(|first| Firing { when, actor: None, ..first }).collect()
    }

    fn firing(
        &mut self,
        trigger: &Trigger,
        subject: Subject,
        action: Option<ActionId>,
        takes: ExprId,
        destination: Option<usize>,
    ) -> Checked<Firing> {
        let machine = &self.compiler.blueprints[subject.blueprint];
        let (actor, numbers) = (machine.agent(subject.number), machine.numbers());
        let arguments: Vec<(Type, i64)> = action.map_or(Vec::new(), |action| {
            let action = &machine.repertoire.actions[action];
            let kinds = machine.repertoire.families[action.name].signature.iter().flatten();
            kinds.copied().zip(action.arguments.iter().copied()).collect()
        });
        let mut conditions = vec![takes];
        if let Some(index) = &trigger.index {
            let kind = Type::Agent(subject.blueprint);
            if let syntax::Kind::Number(_) = index.kind {
                self.checked_index(index, kind, numbers, &(trigger.agent.span.start..trigger.action.span.end))?;
            }
            conditions.push(self.matches(index, kind, subject.number)?);
        }
        for (pattern, (kind, value)) in trigger.arguments.iter().zip(arguments) {
            conditions.push(match destination {
                Some(to) => self.leads_to(actor, value, to)?,
                None => self.matches(pattern, kind, value)?,
            });
        }
        Ok(Firing { when: self.exprs().and(conditions), actor: Some(actor), bound: self.bound.clone() })
    }

    /// A name that means nothing yet is bound to the value. Anything else must equal it.
    fn matches(&mut self, pattern: &Node, kind: Type, value: i64) -> Checked<ExprId> {
        if let Some(name) = self.new_name(pattern, kind) {
            if name != ANYTHING {
                self.bind(name, kind, value);
            }
            return Ok(ExprId::TRUE);
        }
        let wanted = self.typed(pattern, kind)?;
        Ok(self.exprs().equal_to(wanted, value))
    }
}
