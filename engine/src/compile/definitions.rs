//! Named conditions and behaviours. A name stands for its text, which is lowered wherever the name is
//! used. So it sees the names that are bound there, and what a condition binds stays bound after it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::context::{Context, Subject, Text};
use super::types::{candidates, select};
use super::{Checked, Compiler, all};
use crate::diagnostic::Span;
use crate::model::ExprId;
use crate::project::{Definition, Element, Field};
use crate::syntax::{self, Effect, Name, Node, Parsed};

/// How many named texts may stand inside each other. Each adds to the depth of recursion.
const MAX_EXPANSIONS: usize = 6;

pub(super) struct Named<'p, T> {
    pub name: &'p str,
    pub text: Text<'p>,
    pub body: T,
}

pub(super) type Definitions<'p, T> = BTreeMap<&'p str, Checked<Rc<Named<'p, T>>>>;
pub(super) type Condition<'p> = Rc<Named<'p, Node<'p>>>;

impl<'p> Compiler<'p> {
    pub(super) fn declare_definitions(&mut self) {
        for blueprint in 0..self.blueprints.len() {
            let (mut conditions, mut behaviours) = Default::default();
            for (id, drawing) in self.blueprints[blueprint].drawings() {
                for (index, definition) in drawing.conditions.iter().enumerate() {
                    let element = Element::Condition(id, index);
                    let _ = self.check_variable_name(blueprint, Text::field(element, Field::Name, &definition.name));
                    self.add_definition(&mut conditions, element, definition, syntax::named_condition);
                }
                for (index, definition) in drawing.behaviours.iter().enumerate() {
                    let element = Element::Behaviour(id, index);
                    let _ = self.check_name(Text::field(element, Field::Name, &definition.name));
                    self.add_definition(&mut behaviours, element, definition, syntax::named_behaviour);
                }
            }
            (self.blueprints[blueprint].conditions, self.blueprints[blueprint].behaviours) = (conditions, behaviours);
        }
    }

    fn add_definition<T>(
        &mut self,
        known: &mut Definitions<'p, T>,
        element: Element,
        Definition { name, text }: &'p Definition,
        rule: fn(&'p str) -> Parsed<T>,
    ) {
        let text = Text::field(element, Field::Text, text);
        let named = self.parse(text, rule).map(|body| Rc::new(Named { name, text, body }));
        if known.contains_key(name.as_str()) {
            self.error(
                Text::field(element, Field::Name, name).whole(),
                format!("the name \"{name}\" is already in use"),
            );
        } else {
            known.insert(name, named);
        }
    }
}

impl<'p> Context<'_, 'p> {
    /// The subject's condition of this name, unless a bound name hides it.
    pub fn named_condition(&self, name: &str) -> Option<Checked<Condition<'p>>> {
        let condition = self.compiler.blueprints.get(self.subject?.blueprint)?.conditions.get(name)?;
        self.bound.iter().all(|(bound, _)| bound != name).then(|| condition.clone())
    }

    pub fn behaviour(&mut self, name: &Name) -> Checked<Rc<Named<'p, Vec<Effect<'p>>>>> {
        let blueprint = self.own().blueprint;
        if let Some(behaviour) = self.compiler.blueprints[blueprint].behaviours.get(name.text) {
            return behaviour.clone();
        }
        let error = self.diagnostic(&name.span, format!("there is no behaviour \"{}\"", name.text));
        if self.is_variable(name.text) {
            return Err(self.compiler.report(error.with_remedy("give the variable a value with \":=\"")));
        }
        Err(self.compiler.misspelt(error, name.text, |compiler| {
            compiler.blueprints[blueprint].behaviours.keys().map(|name| (*name).to_owned()).collect()
        }))
    }

    /// Lowers a named text in the place of its name, which is at `span`.
    pub fn expanding<T, R>(
        &mut self,
        named: &Named<'p, T>,
        span: &Span,
        lower: impl FnOnce(&mut Self, &T) -> Checked<R>,
    ) -> Checked<R> {
        self.spend(4, span)?;
        if self.expansions.contains(&named.text.home) {
            return Err(self.error(span, format!("\"{}\" is defined by means of itself", named.name)));
        }
        if self.expansions.len() >= MAX_EXPANSIONS {
            return Err(self.error(span, format!("at most {MAX_EXPANSIONS} named texts can stand inside each other")));
        }
        self.expansions.push(named.text.home);
        let outer = std::mem::replace(&mut self.text, named.text);
        let result = lower(self, &named.body);
        self.text = outer;
        self.expansions.pop();
        result
    }

    /// `Agent.Condition`: whether the condition holds for that agent. It takes no message out.
    pub fn condition_of(
        &mut self,
        (blueprint, owner): (usize, ExprId),
        condition: &Condition<'p>,
        span: &Span,
    ) -> Checked<ExprId> {
        self.check_private(blueprint, owner, span)?;
        let numbers = self.compiler.blueprints[blueprint].numbers();
        let numbers = candidates(self.exprs(), owner, numbers);
        let agents = self.agents_in_play();
        let agents = std::mem::replace(&mut self.outer_agents, agents);
        let outer = (self.subject, std::mem::take(&mut self.frame), std::mem::take(&mut self.bound), agents);
        let options = all((numbers.low..=numbers.high).map(|number| {
            self.subject = Some(Subject { blueprint, number });
            let is_owner = self.exprs().equal_to(owner, number);
            self.assuming(is_owner, |context| {
                context.expanding(condition, span, |context, body| context.clause(body, Some(&mut Vec::new())))
            })
        }));
        (self.subject, self.frame, self.bound, self.outer_agents) = outer;
        let options = options?;
        Ok(select(self.exprs(), owner, numbers, &mut |_, number| options[(number - numbers.low) as usize]))
    }
}
