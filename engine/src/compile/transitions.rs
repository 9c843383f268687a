//! Guards, outcomes and `wait`. The n-th update moves the n-th agent and writes its own variables.

use index_vec::IndexVec;

use super::actions::Drawn;
use super::chances::Probability;
use super::context::{Access, Context, Home, Subject, Text};
use super::effects::Changes;
use super::exclusion::stands_alone;
use super::mail::{Receipt, switched_on};
use super::resources::Cost;
use super::types::Value;
use super::writes::{Source, Write};
use super::{Checked, Compiler};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{AgentId, ENVIRONMENT, ExprId, MoveId, Rule, Timing, Update, UpdateId};
use crate::project::{Element, Field, Outcome};
use crate::syntax::{self, Effect, Node};

/// A condition and the effects that follow it, parsed: what outcomes and reactions share.
pub(super) struct Consequence<'p> {
    pub element: Element,
    pub condition: (Text<'p>, Checked<Option<Node<'p>>>),
    pub effects: (Text<'p>, Checked<Vec<Effect<'p>>>),
}

/// A transition, parsed. What is broken is left out, so that the rest can still be checked.
struct Arrow<'p> {
    from: Option<i64>,
    guard: (Text<'p>, Checked<Option<Node<'p>>>),
    cost: Cost<'p>,
    outcomes: Vec<(Option<i64>, Consequence<'p>)>,
    probabilities: Vec<Probability<'p>>,
    /// The scout reads a weaker guard than is written, so it can find mistakes where evaluation never gets.
    is_switched_on: bool,
}

/// The agent for which a text is lowered, and the values of the names that are bound around it.
#[derive(Clone)]
pub(super) struct Occasion {
    pub subject: Subject,
    pub frame: usize,
    pub bound: Vec<(String, Value)>,
    /// A text that would have bound more names has a mistake.
    pub lacks_names: bool,
    /// How many such occasions the text has.
    pub copies: u64,
}

/// A guard or a condition, lowered.
pub(super) struct Test {
    pub holds: ExprId,
    /// With the names that its patterns bind.
    pub after: Occasion,
    receipts: Vec<Receipt>,
}

impl<'p> Compiler<'p> {
    pub(super) fn lower_transitions(&mut self) {
        self.model.updates.extend(self.model.agents.indices().map(|owner| Update { owner, rules: IndexVec::new() }));
        for blueprint in 0..self.blueprints.len() {
            let machine = &self.blueprints[blueprint];
            let moves: Vec<_> =
                machine.repertoire.moves.iter_enumerated().map(|(id, (_, index))| (id, *index)).collect();
            for (index, drawn) in machine.repertoire.arrows.clone().into_iter().enumerate() {
                let arrow = self.parse_transition(blueprint, drawn);
                let start = moves.partition_point(|(_, other)| other.is_some_and(|other| other < index));
                let own: Vec<MoveId> = moves[start..].iter().take_while(|m| m.1 == Some(index)).map(|m| m.0).collect();
                let reported = self.diagnostics.len();
                for number in 1..=self.blueprints[blueprint].count {
                    for picked in &own {
                        let Ok(occasion) = self.occasion(Subject { blueprint, number }, *picked, own.len()) else {
                            break;
                        };
                        self.lower_move(&arrow, &occasion, *picked);
                    }
                }
                if arrow.is_switched_on && !self.usage.is_exhausted {
                    self.diagnostics.truncate(reported);
                }
            }
            (1..=self.blueprints[blueprint].count).for_each(|number| self.lower_wait(Subject { blueprint, number }));
        }
    }

    pub(super) fn parse_consequence(
        &mut self,
        element: Element,
        condition: &'p str,
        effects: &'p str,
    ) -> Consequence<'p> {
        let condition = Text::field(element, Field::Condition, condition);
        let effects = Text::field(element, Field::Effects, effects);
        Consequence {
            element,
            condition: (condition, self.parse_optional(condition, syntax::expression)),
            effects: (effects, self.parse(effects, syntax::effects)),
        }
    }

    /// The value of a guard or a condition that is evaluated where `evaluated` holds. A blank one
    /// is true, and so is a broken one.
    pub(super) fn lower_test(
        &mut self,
        (text, node): &(Text, Checked<Option<Node>>),
        access: Access,
        occasion: &Occasion,
        evaluated: ExprId,
    ) -> Test {
        let Ok(Some(node)) = node else {
            let lacks_names = occasion.lacks_names || node.is_err() && !self.project.messages.is_empty();
            return Test { holds: ExprId::TRUE, after: Occasion { lacks_names, ..occasion.clone() }, receipts: vec![] };
        };
        let mut context = self.context_for(*text, access, occasion);
        // A guard's mistakes count even where it is never evaluated.
        context.assume(if access == Access::Guard { ExprId::TRUE } else { liveness(evaluated) });
        let (mut receipts, is_reaction) = (Vec::new(), matches!(text.home, Home::Field(Element::Reaction(..), _)));
        let test = context.clause(node, (!is_reaction).then_some(&mut receipts));
        let holds = context.commit(evaluated).and(test).unwrap_or(ExprId::TRUE);
        Test {
            holds,
            after: Occasion { bound: context.bound, lacks_names: context.lacks_names, ..*occasion },
            receipts,
        }
    }

    /// Sets aside the messages and the writes to the environment's variables. Returns the other writes, and
    /// what the effects receive.
    pub(super) fn lower_effects(
        &mut self,
        of: &Consequence,
        occasion: &Occasion,
        source: Source,
        fires: ExprId,
    ) -> (Vec<Write>, Vec<Receipt>) {
        let (text, Ok(effects)) = &of.effects else { return Default::default() };
        let mut context = self.context_for(*text, Access::Round, occasion);
        context.assume(liveness(fires));
        let changes = context.effects(effects, source);
        let Changes { writes, letters, receipts } = context.commit(fires).and(changes).unwrap_or_default();
        self.post_letters(letters, fires);
        let (shared, own): (Vec<Write>, _) =
            writes.into_iter().partition(|write| self.model.variables[write.variable].owner == ENVIRONMENT);
        for write in shared {
            let when = self.model.exprs.and([fires, write.when]);
            self.shared_writes.entry(write.variable).or_default().push(Write { when, ..write });
        }
        (own, receipts)
    }

    pub(super) fn context_for<'c>(
        &'c mut self,
        text: Text<'c>,
        access: Access,
        occasion: &Occasion,
    ) -> Context<'c, 'p> {
        let mut context = self.context(text, access, Some(occasion.subject));
        (context.bound, context.copies) = (occasion.bound.clone(), occasion.copies);
        (context.frame, context.lacks_names) = (occasion.frame, occasion.lacks_names);
        context
    }

    fn parse_transition(&mut self, blueprint: usize, drawn: Drawn<'p>) -> Arrow<'p> {
        let (Drawn { frame, drawing: id, index, transition }, element) = (drawn, drawn.element());
        let drawing = self.blueprints[blueprint].frames[frame].drawing;
        let from = self.state_named(blueprint, frame, Text::field(element, Field::From, &transition.from));
        if from.is_some_and(|from| drawing.states[from as usize].is_final) {
            let message = format!("this transition is never taken, because \"{}\" is final", transition.from);
            self.report(Diagnostic::warning(Place::Element(element), message));
        }
        if transition.outcomes.is_empty() {
            self.error(Place::Element(element), "a transition needs at least one outcome");
        }
        let guard = Text::field(element, Field::Guard, &transition.guard);
        let node = self.parse_optional(guard, syntax::expression);
        let scouted = node.as_ref().ok().filter(|_| self.post.is_scouting).map(|it| it.clone().and_then(switched_on));
        let is_switched_on = scouted.is_some() && scouted.as_ref() != node.as_ref().ok();
        let guard = (guard, scouted.map_or(node, Ok));
        let parse_outcome = |(position, outcome): (usize, &'p Outcome)| {
            let element = Element::Outcome(id, index, position);
            let to = self.state_named(blueprint, frame, Text::field(element, Field::To, &outcome.to));
            (to, self.parse_consequence(element, &outcome.condition, &outcome.effects))
        };
        let outcomes = transition.outcomes.iter().enumerate().map(parse_outcome).collect();
        let (cost, probabilities) =
            (self.parse_cost(element, transition), self.parse_probabilities(id, index, transition));
        Arrow { from, guard, cost, outcomes, probabilities, is_switched_on }
    }

    fn state_named(&mut self, blueprint: usize, frame: usize, name: Text) -> Option<i64> {
        let machine = &self.blueprints[blueprint];
        let (drawing, states) = (machine.frames[frame].drawing, machine.frames[frame].states.clone());
        let state = states.get(name.content).copied();
        if state.is_none() {
            let owner = if frame == 0 { machine.name } else { &drawing.name };
            let error = Diagnostic::error(name.whole(), format!("{owner} has no state \"{}\"", name.content));
            self.misspelt(error, name.content, |_| states.keys().map(|name| (*name).to_owned()).collect());
        }
        state
    }

    fn occasion(&mut self, subject: Subject, picked: MoveId, moves: usize) -> Checked<Occasion> {
        let (machine, exprs) = (&self.blueprints[subject.blueprint], &mut self.model.exprs);
        let (action, transition) = machine.repertoire.moves[picked];
        let action = &machine.repertoire.actions[action];
        let names = transition.map_or(Ok(Vec::new()), |index| machine.repertoire.parameters[index].clone())?;
        let kinds = machine.repertoire.families[action.name].signature.iter().flatten();
        let values =
            kinds.zip(&action.arguments).map(|(kind, value)| Value { expr: exprs.constant(*value), kind: *kind });
        let bound = names.into_iter().zip(values).collect();
        let frame = transition.map_or(0, |index| machine.repertoire.arrows[index].frame);
        Ok(Occasion { subject, frame, bound, lacks_names: false, copies: machine.count as u64 * moves as u64 })
    }

    fn lower_move(&mut self, arrow: &Arrow, occasion: &Occasion, picked: MoveId) {
        if self.spend(16 * arrow.outcomes.len() as u64, || arrow.guard.0.whole()).is_err() {
            return;
        }
        let (subject, frame, machine) =
            (occasion.subject, occasion.frame, &self.blueprints[occasion.subject.blueprint]);
        let agent = machine.agent(subject.number);
        let is_there = match arrow.from {
            Some(from) if machine.frames[frame].drawing.states[from as usize].is_final => ExprId::FALSE,
            Some(from) => self.can_leave(subject, frame, from),
            None => ExprId::TRUE,
        };
        let guard = self.lower_test(&arrow.guard, Access::Guard, occasion, is_there);
        let (is_legal, occasion) = (self.model.exprs.and([is_there, guard.holds]), &guard.after);
        self.model.agents[agent].moves[picked].guard = is_legal;
        let is_picked = if is_legal == ExprId::FALSE { is_legal } else { self.model.exprs.picked(agent, picked) };
        self.model.agents[agent].moves[picked].costs = self.lower_cost(&arrow.cost, occasion, is_picked);
        let censuses = self.censuses;
        let lower =
            |(_, outcome): &(_, Consequence)| self.lower_test(&outcome.condition, Access::Round, occasion, is_picked);
        let tests: Vec<Test> = arrow.outcomes.iter().map(lower).collect();
        let conditions = tests.iter().map(|test| test.holds).collect();
        let is_plain = self.censuses == censuses;
        let (conditions, chances) = self.lower_chances(&arrow.probabilities, conditions, is_plain, occasion, is_picked);
        let is_alone = stands_alone(&self.model.exprs, &conditions);
        for (position, (to, outcome)) in arrow.outcomes.iter().enumerate() {
            let when = self.model.exprs.and([is_picked, conditions[position]]);
            let mut rule = self.rule(agent, outcome, [&guard, &tests[position]], when, is_alone[position]);
            rule.chance = chances[position];
            if let Some((from, to)) = arrow.from.zip(*to) {
                rule.assignments.splice(0..0, self.relocation(subject, frame, from, to));
            }
            self.model.updates[agent.index()].rules.extend((when != ExprId::FALSE).then_some(rule));
        }
        if !guard.receipts.is_empty() {
            // Where no outcome applies the machine stays, and so do its messages.
            let applies = self.model.exprs.or(conditions);
            let happens = self.model.exprs.and([is_picked, applies]);
            self.take_messages(&guard.receipts, happens);
        }
    }

    /// The agent's next rule. Which rule fires is worth reading only if others can hold with it.
    fn rule(
        &mut self,
        agent: AgentId,
        outcome: &Consequence,
        [guard, condition]: [&Test; 2],
        when: ExprId,
        is_alone: bool,
    ) -> Rule {
        let update = UpdateId::new(agent.index());
        let id = self.model.updates[update].rules.next_idx();
        let only_moves = outcome.effects.0.is_blank() && condition.receipts.is_empty();
        let is_certain = is_alone || when == ExprId::FALSE || only_moves;
        let fires = if is_certain { when } else { self.model.exprs.fired(update, id) };
        let source = Source { actor: Some(agent), outcome: Some(id) };
        let (mut own, receipts) = self.lower_effects(outcome, &condition.after, source, fires);
        self.take_messages(&condition.receipts, fires);
        self.take_messages(&receipts, fires);
        self.forbid_double_receipts(guard.receipts.iter().chain(&condition.receipts).chain(&receipts).collect(), fires);
        own.sort_by_key(|write| write.variable);
        let by_variable = own.chunk_by(|a, b| a.variable == b.variable);
        let assignments =
            by_variable.map(|writes| (writes[0].variable, self.merge_own_writes(writes, fires))).collect();
        Rule { when, assignments, chance: None, origin: Place::Element(outcome.element) }
    }

    fn lower_wait(&mut self, subject: Subject) {
        let machine = &self.blueprints[subject.blueprint];
        let (agent, exprs) = (&mut self.model.agents[machine.agent(subject.number)], &mut self.model.exprs);
        let ruled_out = match (self.model.timing, machine.drawing.may_wait) {
            (Timing::Synchronous, true) => ExprId::FALSE,
            (Timing::Synchronous, false) => exprs.or(agent.moves.iter().map(|other| other.guard)),
            (Timing::Interleaved, true) => agent.finished,
            (Timing::Interleaved, false) => ExprId::TRUE,
        };
        let wait = agent.moves.last_idx();
        agent.moves[wait].guard = exprs.not(ruled_out);
    }
}

/// False for a condition that never holds, and otherwise true.
pub(super) fn liveness(condition: ExprId) -> ExprId {
    if condition == ExprId::FALSE { condition } else { ExprId::TRUE }
}
