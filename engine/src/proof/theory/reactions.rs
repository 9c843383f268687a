//! Texts that read the round's actions: `does(…)` and the environment's reactions.

use super::names::Global;
use super::reader::{Reader, Type, Value};
use super::rounds::{Argument, Occasion, Parts};
use super::writes::Author;
use super::{Covered, ENVIRONMENT, Theory};
use crate::project::{Element, Field, MachineId, Reaction};
use crate::proof::terms::{FALSE, TRUE, Term, Var};
use crate::syntax::{self, ANYTHING, ActionText, Name, Node, Trigger};

/// A reaction fires once for each value of `over` for which `when` holds.
struct Firing {
    when: Term,
    over: Vec<Var>,
    bound: Vec<(String, Value)>,
}

impl Theory<'_> {
    pub(super) fn read_reactions(&mut self, parts: &mut Parts) -> Covered<()> {
        let project = self.project;
        for (index, reaction) in project.environment.reactions.iter().enumerate() {
            self.read_reaction(reaction, Element::Reaction(MachineId::Environment, index), parts)?;
        }
        Ok(())
    }

    fn read_reaction(&mut self, reaction: &Reaction, element: Element, parts: &mut Parts) -> Covered<()> {
        let agent = self.terms.number(1);
        let environment = Occasion { machine: ENVIRONMENT, agent, over: Vec::new(), bound: Vec::new() };
        let mut reader = self.reader_for(&environment, &reaction.on, Some((element, Field::On)));
        let trigger = reader.parse(syntax::trigger)?;
        let firings = reader.firings(&trigger)?;
        for Firing { when, over, bound } in firings {
            let occasion = Occasion { over, bound, ..environment.clone() };
            let mut reader = self.reader_for(&occasion, &reaction.condition, Some((element, Field::Condition)));
            let (condition, fault) = (reader.test()?, reader.fault(when));
            parts.faults.push(self.terms.exists(&occasion.over, fault));
            let fires = self.terms.and([when, condition]);
            self.read_effects(&occasion, &reaction.effects, element, fires, Author::Reaction, parts)?;
        }
        Ok(())
    }

    /// That an agent takes an action: with these arguments, or with any if none are given.
    fn takes(&mut self, machine: usize, agent: Term, action: &str, arguments: &[Term]) -> Term {
        let mut options = Vec::new();
        for party in self.parties_of(machine) {
            for taken in self.parties[party].moves.clone().iter().filter(|of| of.action == action) {
                let own: Vec<Term> = taken.arguments.iter().map(|of| self.argument(of, agent).term).collect();
                let parts = [self.picks(party, agent, taken), self.terms.all_equal(&own, arguments)];
                options.push(self.terms.and(parts));
            }
        }
        self.terms.or(options)
    }

    /// The different lists of arguments that an action has.
    pub(super) fn argument_lists(&self, machine: usize, action: &str) -> Vec<Vec<Argument>> {
        let mut lists = Vec::new();
        let moves = self.parties.iter().find(|party| party.machine == machine).map_or(&[][..], |party| &party.moves);
        for taken in moves.iter().filter(|of| of.action == action) {
            lists.extend((!lists.contains(&taken.arguments)).then(|| taken.arguments.clone()));
        }
        lists
    }
}

impl Argument {
    pub fn kind(&self) -> Type {
        match self {
            Self::Fixed(kind, _) => kind.clone(),
            Self::Chosen(sort, _) => Type::Agent(*sort),
        }
    }
}

impl Reader<'_, '_> {
    pub fn does(&mut self, node: &Node) -> Covered<Term> {
        let (agent, action, arguments) = self.split_action(node)?;
        let (machine, agent) = match agent {
            Some(agent) => self.agent(agent)?,
            None => self.subject.ok_or_else(|| self.unknown(&node.span))?,
        };
        let signature = self.signature(machine, &action, arguments.len())?;
        let values = arguments.iter().zip(signature).map(|(node, kind)| self.typed(node, &kind));
        let values = values.collect::<Covered<Vec<Term>>>()?;
        Ok(self.theory.takes(machine, agent, action.text, &values))
    }

    pub fn split_action<'n, 't>(&self, node: &'n Node<'t>) -> Covered<ActionText<'n, 't>> {
        node.as_action().ok_or_else(|| self.unknown(&node.span))
    }

    /// The types of an action's parameters, which must be the same in all its transitions.
    pub fn signature(&self, machine: usize, action: &Name, given: usize) -> Covered<Vec<Type>> {
        let lists = self.theory.argument_lists(machine, action.text);
        let mut signatures = lists.iter().map(|list| Vec::from_iter(list.iter().map(Argument::kind)));
        let first = signatures.next().filter(|first| given == 0 || given == first.len());
        first.filter(|first| signatures.all(|other| other == *first)).ok_or_else(|| self.unknown(&action.span))
    }

    fn firings(&mut self, trigger: &Trigger) -> Covered<Vec<Firing>> {
        let Some(&Ok(Global::Machine(machine))) = self.theory.globals.get(trigger.agent.text) else {
            return Err(self.unknown(&trigger.agent.span));
        };
        self.signature(machine, &trigger.action, trigger.arguments.len())?;
        let lists = self.theory.argument_lists(machine, trigger.action.text);
        let mut firings = Vec::new();
        for list in if trigger.arguments.is_empty() { vec![Vec::new()] } else { lists } {
            let (over, values): (Vec<Option<Var>>, Vec<Value>) = list.iter().map(|of| self.any_value(of)).unzip();
            let over: Vec<Var> = over.into_iter().flatten().collect();
            let mut together: Option<Firing> = None;
            for party in self.theory.parties_of(machine) {
                let participant = self.theory.participant(party);
                let firing = self.firing(trigger, &participant, &over, &values)?;
                if !trigger.any {
                    firings.push(firing);
                    continue;
                }
                let when = self.terms().exists(&participant.over, firing.when);
                let when = self.terms().or(together.map(|earlier| earlier.when).into_iter().chain([when]));
                together = Some(Firing { when, over: over.clone(), ..firing });
            }
            firings.extend(together);
        }
        Ok(firings)
    }

    fn any_value(&mut self, argument: &Argument) -> (Option<Var>, Value) {
        match argument {
            Argument::Fixed(kind, value) => (None, self.theory.constant(kind, *value)),
            Argument::Chosen(sort, _) => {
                let (var, term) = self.terms().fresh(*sort);
                (Some(var), Value { term, kind: argument.kind() })
            }
        }
    }

    /// A trigger's faults count for every agent, so only one that has none is covered.
    fn firing(&mut self, trigger: &Trigger, by: &Occasion, over: &[Var], values: &[Value]) -> Covered<Firing> {
        let arguments: Vec<Term> = values.iter().map(|value| value.term).collect();
        let mut conditions = vec![self.theory.takes(by.machine, by.agent, trigger.action.text, &arguments)];
        let agent = Value { term: by.agent, kind: Type::Agent(by.machine) };
        for (pattern, value) in trigger.index.iter().zip([&agent]).chain(trigger.arguments.iter().zip(values)) {
            let mark = self.faults.len();
            conditions.push(self.matches(pattern, value)?);
            let faults = self.faults.split_off(mark);
            if self.terms().or(faults) != FALSE {
                return Err(self.obstacle(&pattern.span, "a trigger that can be a fault"));
            }
        }
        let (when, bound) = (self.terms().and(conditions), std::mem::take(&mut self.bound));
        Ok(Firing { when, over: [&by.over[..], over].concat(), bound })
    }

    /// A name that means nothing yet is bound to the value. Anything else must equal it.
    fn matches(&mut self, pattern: &Node, value: &Value) -> Covered<Term> {
        if pattern.as_name() == Some(ANYTHING) {
            return Ok(TRUE);
        }
        let is_value = |name| matches!(value.kind, Type::Names(_)) && self.theory.code_of(name).is_some();
        if let Some(name) = pattern.as_name().filter(|name| !self.is_declared(name) && !is_value(*name)) {
            self.bound.push((name.to_owned(), value.clone()));
            return Ok(TRUE);
        }
        let wanted = self.typed(pattern, &value.kind)?;
        Ok(self.terms().equal(wanted, value.term))
    }
}
