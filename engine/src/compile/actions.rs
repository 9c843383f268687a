//! The actions and moves that a machine's transitions give.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::context::{Access, Subject, Text};
use super::limits::MAX_MOVES;
use super::types::{Type, Value};
use super::{Checked, Compiler};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{Action, ActionId, ExprId, Move, MoveId};
use crate::project::{Element, Field, MachineId, Transition};
use crate::syntax::{self, Binding, Domain, DomainKind, Name, WAIT};

/// The same for every agent of a machine. `wait` is the last action and the last move.
#[derive(Default)]
pub(super) struct Repertoire<'p> {
    pub families: BTreeMap<&'p str, Family>,
    pub actions: IndexVec<ActionId, Instance<'p>>,
    /// The transitions of every frame.
    pub arrows: Vec<Drawn<'p>>,
    /// Each move's action, and its position in `arrows` unless it is `wait`.
    pub moves: IndexVec<MoveId, (ActionId, Option<usize>)>,
    /// The names of each arrow's parameters.
    pub parameters: Vec<Checked<Vec<String>>>,
}

/// A transition of a machine, or of one copy of a sub-network in it.
#[derive(Clone, Copy)]
pub(super) struct Drawn<'p> {
    pub frame: usize,
    pub drawing: MachineId,
    pub index: usize,
    pub transition: &'p Transition,
}

impl Drawn<'_> {
    pub fn element(&self) -> Element {
        Element::Transition(self.drawing, self.index)
    }
}

/// The actions of one name.
#[derive(Default)]
pub(super) struct Family {
    /// Unknown until some transition gives the parameters values.
    pub signature: Option<Vec<Type>>,
    pub members: Vec<ActionId>,
    pub by_arguments: FxHashMap<Vec<i64>, ActionId>,
    pub is_broken: bool,
}

pub(super) struct Instance<'p> {
    pub name: &'p str,
    /// Of the types of the family's signature.
    pub arguments: Vec<i64>,
    pub moves: Vec<MoveId>,
}

impl<'p> Repertoire<'p> {
    pub fn has(&self, name: &str) -> bool {
        self.families.contains_key(name)
    }

    fn add_move(&mut self, name: &'p str, arguments: Vec<i64>, transition: Option<usize>) {
        let family = self.families.entry(name).or_default();
        let action = *family.by_arguments.entry(arguments).or_insert_with_key(|arguments| {
            family.members.push(self.actions.next_idx());
            self.actions.push(Instance { name, arguments: arguments.clone(), moves: Vec::new() })
        });
        self.actions[action].moves.push(self.moves.push((action, transition)));
    }
}

impl<'p> Compiler<'p> {
    pub(super) fn declare_actions(&mut self) -> Checked<()> {
        let mut earlier = 0;
        for blueprint in 0..self.blueprints.len() {
            let machine = &self.blueprints[blueprint];
            let arrows = machine.frames.iter().enumerate().flat_map(|(frame, of)| {
                let transitions = of.drawing.transitions.iter().enumerate();
                transitions.map(move |(index, transition)| Drawn { frame, drawing: of.id, index, transition })
            });
            let (arrows, count) = (Vec::from_iter(arrows), machine.count as u64);
            self.blueprints[blueprint].repertoire.arrows.clone_from(&arrows);
            for (index, arrow) in arrows.into_iter().enumerate() {
                let (element, transition) = (arrow.element(), arrow.transition);
                let combinations = self.combinations(blueprint, element, transition);
                let added = combinations.as_ref().map_or(0, |(_, combinations)| combinations.len());
                let moves = (self.blueprints[blueprint].repertoire.moves.len() + added) as u64 * count;
                self.limit(earlier + moves, MAX_MOVES, "moves", Place::Element(element))?;
                let names = combinations.and_then(|(names, combinations)| {
                    combinations.iter().try_for_each(|arguments| self.add_move(blueprint, index, arguments))?;
                    Ok(names)
                });
                let repertoire = &mut self.blueprints[blueprint].repertoire;
                repertoire.families.entry(&transition.action).or_default().is_broken |= names.is_err();
                repertoire.parameters.push(names);
            }
            self.blueprints[blueprint].repertoire.add_move(WAIT, Vec::new(), None);
            earlier += self.blueprints[blueprint].repertoire.moves.len() as u64 * count;
            self.equip_agents(blueprint);
        }
        Ok(())
    }

    /// The condition that an agent takes an action of a name in this round: the given one, or any.
    pub(super) fn takes(&mut self, subject: Subject, name: &'p str, action: Option<ActionId>) -> ExprId {
        let machine = &self.blueprints[subject.blueprint];
        let (agent, repertoire, exprs) = (machine.agent(subject.number), &machine.repertoire, &mut self.model.exprs);
        *self.takes.entry((agent, name, action)).or_insert_with(|| {
            let actions = if action.is_some() { action.as_slice() } else { &repertoire.families[name].members };
            let moves = actions.iter().flat_map(|action| &repertoire.actions[*action].moves);
            let picks: Vec<ExprId> = moves.map(|picked| exprs.picked(agent, *picked)).collect();
            exprs.or(picks)
        })
    }

    /// The actions that a text such as `pass` or `pass(2)` names.
    pub(super) fn actions_named(&mut self, blueprint: usize, text: Text) -> Checked<Vec<ActionId>> {
        let node = self.parse(text, syntax::expression)?;
        let mut context = self.context(text, Access::Constant, None);
        let (None, name, arguments) = context.split_action(&node)? else {
            return Err(context.error(&node.span, format!("expected an action's name, found \"{}\"", text.content)));
        };
        context.fixed_actions(blueprint, &name, arguments)
    }

    /// The names of a transition's parameters and open senders, and every combination of their values.
    fn combinations(
        &mut self,
        blueprint: usize,
        element: Element,
        transition: &'p Transition,
    ) -> Checked<(Vec<String>, Vec<Vec<Value>>)> {
        let action = Text::field(element, Field::Action, &transition.action);
        if self.check_name(action).is_ok() && action.content == WAIT {
            let error = Diagnostic::error(action.whole(), "\"wait\" is what a machine does without a transition");
            self.report(error.with_remedy("let the machine wait at any time, or choose another name"));
        }
        let text = Text::field(element, Field::Parameters, &transition.parameters);
        let written = self.parse(text, syntax::parameters)?;
        let (mut combinations, mut names) = (Vec::new(), Vec::new());
        for name in written.iter().map(|binding| &binding.name).take(64) {
            if names.contains(&name.text) || self.blueprints[blueprint].variables.contains_key(name.text) {
                let message = format!("the name \"{}\" is already in use", name.text);
                return Err(self.error(text.place(name.span.clone()), message));
            }
            names.push(name.text);
        }
        let senders = self.open_senders(blueprint, &transition.guard, names.into_iter());
        let open = senders.iter().map(|(name, template)| Binding {
            name: Name { text: name, span: 0..0 },
            domain: Domain { kind: DomainKind::Named(self.blueprints[*template].name), span: 0..0 }.into(),
        });
        let bindings: Vec<Binding> = written.into_iter().chain(open).collect();
        // Without a subject, so that every agent has the same actions.
        self.context(text, Access::Constant, None).expand(&bindings, None, &mut |context, _| {
            combinations.push(context.bound.iter().map(|(_, value)| *value).collect());
            context.compiler.limit(context.copies, MAX_MOVES, "moves", text.whole())
        })?;
        Ok((bindings.iter().map(|binding| binding.name.text.to_owned()).collect(), combinations))
    }

    fn add_move(&mut self, blueprint: usize, index: usize, arguments: &[Value]) -> Checked<()> {
        let machine = &mut self.blueprints[blueprint];
        let (transition, element) =
            (machine.repertoire.arrows[index].transition, machine.repertoire.arrows[index].element());
        let family = machine.repertoire.families.entry(&transition.action).or_default();
        let known = family.signature.clone().unwrap_or_else(|| arguments.iter().map(|value| value.kind).collect());
        let widen = |(known, value): (&Type, &Value)| {
            let kind = self.common_type(*known, value.kind)?;
            let expr = self.convert(*value, kind)?;
            Some((kind, self.model.exprs.as_constant(expr)?))
        };
        let widened: Option<(Vec<Type>, Vec<i64>)> = known.iter().zip(arguments).map(widen).collect();
        let Some((signature, values)) = widened.filter(|_| known.len() == arguments.len()) else {
            let message = format!("another transition gives \"{}\" different parameters", transition.action);
            let error =
                Diagnostic::error(Text::field(element, Field::Parameters, &transition.parameters).whole(), message);
            let remedy = "a sender that a guard leaves open counts as one, so choose another name for this action";
            let remedy = (!self.project.messages.is_empty()).then(|| remedy.into());
            return Err(self.report(Diagnostic { remedy, ..error }));
        };
        let repertoire = &mut self.blueprints[blueprint].repertoire;
        repertoire.families.entry(&transition.action).or_default().signature = Some(signature);
        repertoire.add_move(&transition.action, values, Some(index));
        Ok(())
    }

    /// Guards are false until the transitions are lowered.
    fn equip_agents(&mut self, blueprint: usize) {
        let (machine, repertoire) = (&self.blueprints[blueprint], &self.blueprints[blueprint].repertoire);
        let actions = repertoire.actions.iter().map(|action| {
            let kinds = repertoire.families[action.name].signature.iter().flatten();
            let arguments = kinds.zip(&action.arguments).map(|(kind, value)| self.spell(*kind, *value)).collect();
            Action { name: action.name.to_owned(), arguments, allowed: ExprId::TRUE }
        });
        let moves = repertoire.moves.iter().map(|&(action, arrow)| {
            let arrow = arrow.map(|index| repertoire.arrows[index]);
            let element = arrow.map_or(Element::Machine(machine.id), |arrow| arrow.element());
            Move {
                action,
                guard: ExprId::FALSE,
                transitions: Vec::from_iter(arrow.map(|arrow| arrow.index)),
                costs: Vec::new(),
                origin: Place::Element(element),
            }
        });
        let (actions, moves): (IndexVec<ActionId, Action>, IndexVec<MoveId, Move>) =
            (actions.collect(), moves.collect());
        for number in 1..=machine.count {
            let agent = &mut self.model.agents[machine.agent(number)];
            (agent.actions, agent.moves) = (actions.clone(), moves.clone());
        }
    }
}
