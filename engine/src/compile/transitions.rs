//! Guards, outcomes and `wait`. The n-th update moves the n-th agent and writes its own variables.

use index_vec::IndexVec;

use super::chances::Probability;
use super::context::{Access, Context, Subject, Text};
use super::exclusion::stands_alone;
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
}

/// The agent for which a text is lowered, and the values of the names that are bound around it.
pub(super) struct Occasion {
    pub subject: Subject,
    pub bound: Vec<(String, Value)>,
    /// How many such occasions the text has.
    pub copies: u64,
}

impl<'p> Compiler<'p> {
    pub(super) fn lower_transitions(&mut self) {
        self.model.updates.extend(self.model.agents.indices().map(|owner| Update { owner, rules: IndexVec::new() }));
        for blueprint in 0..self.blueprints.len() {
            let machine = &self.blueprints[blueprint];
            let moves: Vec<_> =
                machine.repertoire.moves.iter_enumerated().map(|(id, (_, index))| (id, *index)).collect();
            for index in 0..machine.drawing.transitions.len() {
                let arrow = self.parse_transition(blueprint, index);
                let start = moves.partition_point(|(_, other)| other.is_some_and(|other| other < index));
                let own: Vec<MoveId> = moves[start..].iter().take_while(|m| m.1 == Some(index)).map(|m| m.0).collect();
                for number in 1..=self.blueprints[blueprint].count {
                    for picked in &own {
                        let Ok(occasion) = self.occasion(Subject { blueprint, number }, *picked, own.len()) else {
                            break;
                        };
                        self.lower_move(&arrow, &occasion, *picked);
                    }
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
    ) -> ExprId {
        let Ok(Some(node)) = node else { return ExprId::TRUE };
        let mut context = self.context_for(*text, access, occasion);
        // A guard's mistakes count even where it is never evaluated.
        context.assume(if access == Access::Guard { ExprId::TRUE } else { liveness(evaluated) });
        let test = context.condition(node);
        context.commit(evaluated).and(test).unwrap_or(ExprId::TRUE)
    }

    /// Sets aside the writes to the environment's variables, and returns the others.
    pub(super) fn lower_effects(
        &mut self,
        of: &Consequence,
        occasion: &Occasion,
        source: Source,
        fires: ExprId,
    ) -> Vec<Write> {
        let (text, Ok(effects)) = &of.effects else { return Vec::new() };
        let mut context = self.context_for(*text, Access::Round, occasion);
        context.assume(liveness(fires));
        let writes = context.effects(effects, source);
        let writes = context.commit(fires).and(writes).unwrap_or_default();
        let (shared, own): (Vec<Write>, _) =
            writes.into_iter().partition(|write| self.model.variables[write.variable].owner == ENVIRONMENT);
        for write in shared {
            let when = self.model.exprs.and([fires, write.when]);
            self.shared_writes.entry(write.variable).or_default().push(Write { when, ..write });
        }
        own
    }

    pub(super) fn context_for<'c>(
        &'c mut self,
        text: Text<'c>,
        access: Access,
        occasion: &Occasion,
    ) -> Context<'c, 'p> {
        let mut context = self.context(text, access, Some(occasion.subject));
        (context.bound, context.copies) = (occasion.bound.clone(), occasion.copies);
        context
    }

    fn parse_transition(&mut self, blueprint: usize, index: usize) -> Arrow<'p> {
        let (id, drawing) = (self.blueprints[blueprint].id, self.blueprints[blueprint].drawing);
        let (transition, element) = (&drawing.transitions[index], Element::Transition(id, index));
        let from = self.state_named(blueprint, Text::field(element, Field::From, &transition.from));
        if from.is_some_and(|from| drawing.states[from as usize].is_final) {
            let message = format!("this transition is never taken, because \"{}\" is final", transition.from);
            self.report(Diagnostic::warning(Place::Element(element), message));
        }
        if transition.outcomes.is_empty() {
            self.error(Place::Element(element), "a transition needs at least one outcome");
        }
        let guard = Text::field(element, Field::Guard, &transition.guard);
        let guard = (guard, self.parse_optional(guard, syntax::expression));
        let parse_outcome = |(position, outcome): (usize, &'p Outcome)| {
            let element = Element::Outcome(id, index, position);
            let to = self.state_named(blueprint, Text::field(element, Field::To, &outcome.to));
            (to, self.parse_consequence(element, &outcome.condition, &outcome.effects))
        };
        let outcomes = transition.outcomes.iter().enumerate().map(parse_outcome).collect();
        let (cost, probabilities) =
            (self.parse_cost(element, transition), self.parse_probabilities(id, index, transition));
        Arrow { from, guard, cost, outcomes, probabilities }
    }

    fn state_named(&mut self, blueprint: usize, name: Text) -> Option<i64> {
        let machine = &self.blueprints[blueprint];
        let state = machine.states.get(name.content).copied();
        if state.is_none() {
            let error = Diagnostic::error(name.whole(), format!("{} has no state \"{}\"", machine.name, name.content));
            self.misspelt(error, name.content, |compiler| {
                compiler.blueprints[blueprint].states.keys().map(|name| (*name).to_owned()).collect()
            });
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
        let bound = names.into_iter().map(str::to_owned).zip(values).collect();
        Ok(Occasion { subject, bound, copies: machine.count as u64 * moves as u64 })
    }

    fn lower_move(&mut self, arrow: &Arrow, occasion: &Occasion, picked: MoveId) {
        if self.spend(16 * arrow.outcomes.len() as u64, || arrow.guard.0.whole()).is_err() {
            return;
        }
        let machine = &self.blueprints[occasion.subject.blueprint];
        let (agent, states) = (machine.agent(occasion.subject.number), &machine.drawing.states);
        let is_there = match (arrow.from, self.model.agents[agent].location) {
            (Some(from), _) if states[from as usize].is_final => ExprId::FALSE,
            (Some(from), Some(location)) => {
                let location = self.model.read(location);
                self.model.exprs.equal_to(location, from)
            }
            _ => ExprId::TRUE,
        };
        let guard = self.lower_test(&arrow.guard, Access::Guard, occasion, is_there);
        let guard = self.model.exprs.and([is_there, guard]);
        self.model.agents[agent].moves[picked].guard = guard;
        let is_picked = if guard == ExprId::FALSE { guard } else { self.model.exprs.picked(agent, picked) };
        self.model.agents[agent].moves[picked].costs = self.lower_cost(&arrow.cost, occasion, is_picked);
        let lower =
            |(_, outcome): &(_, Consequence)| self.lower_test(&outcome.condition, Access::Round, occasion, is_picked);
        let conditions: Vec<ExprId> = arrow.outcomes.iter().map(lower).collect();
        let (conditions, chances) = self.lower_chances(&arrow.probabilities, conditions, occasion, is_picked);
        let is_alone = stands_alone(&self.model.exprs, &conditions);
        for (position, (to, outcome)) in arrow.outcomes.iter().enumerate() {
            let when = self.model.exprs.and([is_picked, conditions[position]]);
            let mut rule = self.rule(agent, outcome, occasion, when, is_alone[position]);
            rule.chance = chances[position];
            if let (Some(location), Some(to)) = (self.model.agents[agent].location, to.filter(|_| *to != arrow.from)) {
                rule.assignments.insert(0, (location, self.model.exprs.constant(to)));
            }
            self.model.updates[agent.index()].rules.extend((when != ExprId::FALSE).then_some(rule));
        }
    }

    /// The agent's next rule. Which rule fires is worth reading only if others can hold with it.
    fn rule(
        &mut self,
        agent: AgentId,
        outcome: &Consequence,
        occasion: &Occasion,
        when: ExprId,
        is_alone: bool,
    ) -> Rule {
        let update = UpdateId::new(agent.index());
        let id = self.model.updates[update].rules.next_idx();
        let is_certain = is_alone || when == ExprId::FALSE || outcome.effects.0.is_blank();
        let fires = if is_certain { when } else { self.model.exprs.fired(update, id) };
        let mut own = self.lower_effects(outcome, occasion, Source { actor: Some(agent), outcome: Some(id) }, fires);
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
