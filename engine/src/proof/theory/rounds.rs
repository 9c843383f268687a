//! The choices of a round, and when they are legal.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::reader::{Reader, Type, Value};
use super::writes::Write;
use super::{Case, Covered, Template, Theory};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::Bounds;
use crate::project::{Element, Field, Timing};
use crate::proof::terms::{FALSE, Range, Shape, Sort, Symbol, TRUE, Term, Var};
use crate::syntax::{self, WAIT};

const NOBODY_ACTS: &str = "nobody acts";
const MAX_MOVES: usize = 2_000;

/// One agent of a machine of fixed size, or all those of a template of any size.
pub struct Party<'p> {
    pub machine: usize,
    /// 0 for a template of any size.
    pub number: i64,
    /// Which move is taken. With interleaved timing, all parties share the turn.
    pub pick: Symbol,
    /// With interleaved timing, which agent of a template of any size would act.
    pub actor: Option<Symbol>,
    /// Which of a move's several outcomes happens, from 1, or 0 for none.
    pub outcome: Symbol,
    /// `wait` is the last.
    pub moves: Rc<[Move<'p>]>,
}

/// A transition, with values for those of its parameters that are not agents of any size.
pub struct Move<'p> {
    /// Its name, as a value of the pick.
    pub code: i64,
    pub action: &'p str,
    pub transition: Option<usize>,
    pub arguments: Vec<Argument>,
    names: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum Argument {
    Fixed(Type, i64),
    Chosen(Sort, Symbol),
}

/// Who reads a text, for which values of `over`, and with which names bound.
#[derive(Clone)]
pub struct Occasion {
    pub machine: usize,
    pub agent: Term,
    pub over: Vec<Var>,
    pub bound: Vec<(String, Value)>,
}

/// What the transitions and reactions contribute to a round.
#[derive(Default)]
pub struct Parts {
    pub legal: Vec<Term>,
    pub faults: Vec<Term>,
    pub writes: Vec<Write>,
}

impl<'p> Theory<'p> {
    pub(super) fn declare_moves(&mut self) -> Covered<()> {
        let idle = self.intern(NOBODY_ACTS);
        let no_names = Range::Names(Rc::new([]));
        self.turn = self.is_interleaved().then(|| self.terms.declare("the turn".to_owned(), Vec::new(), no_names));
        for machine in 0..self.machines.len() {
            self.machines[machine].numbers().try_for_each(|number| self.declare_party(machine, number))?;
        }
        let moves = || self.parties.iter().flat_map(|party| party.moves.iter());
        let waits = moves().filter(|of| of.transition.is_none()).map(|of| of.code).chain([idle]).collect();
        if let Some(turn) = self.turn {
            self.terms.functions[turn].range = Range::Names(moves().map(|of| of.code).chain([idle]).collect());
        }
        (0..self.machines.len()).for_each(|machine| self.add_cases(machine));
        let acting = self.terms.or(self.cases.iter().map(|case| case.taken));
        self.cases.push(Case {
            name: WAIT.to_owned(),
            arrows: Vec::new(),
            taken: self.terms.not(acting),
            turns: waits,
        });
        Ok(())
    }

    pub(super) fn read_transitions(&mut self, parts: &mut Parts) -> Covered<()> {
        let mut able = Vec::new();
        for party in 0..self.parties.len() {
            able.push(self.read_party(party, parts)?);
        }
        if let Some(turn) = self.turn {
            let (turn, idle) = (self.terms.apply(turn, &[]), self.name_term(NOBODY_ACTS));
            let (is_idle, somebody) = (self.terms.equal(turn, idle), self.terms.or(able));
            let both = self.terms.and([is_idle, somebody]);
            parts.legal.push(self.terms.not(both));
        }
        Ok(())
    }

    pub(super) fn is_interleaved(&self) -> bool {
        self.project.timing == Timing::Interleaved
    }

    /// The value of one of a party's choices for one of its agents.
    pub(super) fn choice(&mut self, symbol: Symbol, agent: Term) -> Term {
        let arity = self.terms.functions[symbol].arguments.len();
        self.terms.apply(symbol, &[agent][..arity])
    }

    /// That the agent belongs to the party and picks the move.
    pub(super) fn picks(&mut self, party: usize, agent: Term, taken: &Move) -> Term {
        let Party { number, pick, actor, .. } = self.parties[party];
        let member = match actor {
            Some(actor) => self.terms.apply(actor, &[]),
            None if number == 0 => agent,
            None => self.terms.number(number),
        };
        let (pick, code) = (self.choice(pick, agent), self.terms.store(Shape::Name(taken.code)));
        let parts = [self.terms.equal(pick, code), self.terms.equal(agent, member)];
        self.terms.and(parts)
    }

    pub(super) fn argument(&mut self, argument: &Argument, agent: Term) -> Value {
        match argument {
            Argument::Fixed(kind, value) => self.constant(kind, *value),
            Argument::Chosen(sort, symbol) => Value { term: self.choice(*symbol, agent), kind: Type::Agent(*sort) },
        }
    }

    pub(super) fn parties_of(&self, machine: usize) -> Vec<usize> {
        (0..self.parties.len()).filter(|party| self.parties[*party].machine == machine).collect()
    }

    /// Any of a party's agents.
    pub(super) fn member(&mut self, party: usize) -> Occasion {
        let Party { machine, number, .. } = self.parties[party];
        let (over, agent) = if number == 0 {
            let (var, agent) = self.terms.fresh(machine);
            (vec![var], agent)
        } else {
            (Vec::new(), self.terms.number(number))
        };
        Occasion { machine, agent, over, bound: Vec::new() }
    }

    /// Any of a party's agents that can pick a move in this round.
    pub(super) fn participant(&mut self, party: usize) -> Occasion {
        let member = self.member(party);
        match self.parties[party].actor {
            Some(actor) => Occasion { agent: self.terms.apply(actor, &[]), over: Vec::new(), ..member },
            None => member,
        }
    }

    pub(super) fn reader_for<'t>(
        &'t mut self,
        occasion: &Occasion,
        text: &'t str,
        home: Option<(Element, Field)>,
    ) -> Reader<'t, 'p> {
        let mut reader = self.reader(text, home);
        (reader.subject, reader.bound) = (Some((occasion.machine, occasion.agent)), occasion.bound.clone());
        reader
    }

    fn declare_party(&mut self, machine: usize, number: i64) -> Covered<()> {
        let template = &self.machines[machine];
        let name = if number == 0 { template.name.to_owned() } else { template.agent_name(&number.to_string()) };
        let most = template.drawing.transitions.iter().map(|transition| transition.outcomes.len() as i64).max();
        let sorts = Vec::from_iter((number == 0 && !self.is_interleaved()).then_some(machine));
        let moves = self.moves(machine, &name, &sorts)?;
        let codes = Range::Names(moves.iter().map(|of| of.code).collect());
        let pick = self.turn.unwrap_or_else(|| self.terms.declare(format!("pick of {name}"), sorts.clone(), codes));
        let somebody = Range::Agents { sort: machine, or_none: false };
        let has_actor = number == 0 && self.is_interleaved();
        let actor = has_actor.then(|| self.terms.declare(format!("acting {name}"), Vec::new(), somebody));
        let outcomes = Range::Numbers(Bounds { low: 0, high: most.filter(|most| *most > 1).unwrap_or(0) });
        let outcome = self.terms.declare(format!("outcome of {name}"), sorts, outcomes);
        self.parties.push(Party { machine, number, pick, actor, outcome, moves: moves.into() });
        Ok(())
    }

    fn moves(&mut self, machine: usize, party: &str, sorts: &[Sort]) -> Covered<Vec<Move<'p>>> {
        let Template { id, drawing, .. } = self.machines[machine];
        let (mut moves, mut chosen) = (Vec::new(), BTreeMap::new());
        let earlier: usize = self.parties.iter().map(|party| party.moves.len()).sum();
        for (index, transition) in drawing.transitions.iter().enumerate() {
            let element = Element::Transition(id, index);
            for bound in self.combinations(&transition.parameters, element)? {
                if earlier + moves.len() >= MAX_MOVES {
                    return Err(Diagnostic::error(Place::Element(element), format!("more than {MAX_MOVES} moves")));
                }
                let (names, values): (Vec<String>, Vec<Value>) = bound.into_iter().unzip();
                let arguments = values.into_iter().enumerate().map(|(position, value)| match self.terms[value.term] {
                    Shape::Var(var) => {
                        let sort = self.terms.sorts[var];
                        let name = format!("{} {} of {party}", self.machines[sort].name, position + 1);
                        let range = Range::Agents { sort, or_none: false };
                        let symbol = chosen.entry((position, sort));
                        Argument::Chosen(
                            sort,
                            *symbol.or_insert_with(|| self.terms.declare(name, sorts.to_vec(), range)),
                        )
                    }
                    _ => Argument::Fixed(value.kind, self.terms.as_constant(value.term).unwrap_or(0)),
                });
                let (arguments, action) = (arguments.collect(), transition.action.as_str());
                let code = self.intern(&format!("{party}.{action} #{}", moves.len() + 1));
                moves.push(Move { code, action, transition: Some(index), arguments, names });
            }
        }
        unite_signatures(&mut moves);
        let code = self.intern(&format!("{party}.{WAIT} #{}", moves.len() + 1));
        moves.push(Move { code, action: WAIT, transition: None, arguments: Vec::new(), names: Vec::new() });
        Ok(moves)
    }

    fn combinations(&mut self, parameters: &str, element: Element) -> Covered<Vec<Vec<(String, Value)>>> {
        let mut reader = self.reader(parameters, Some((element, Field::Parameters)));
        let (bindings, mut combinations) = (reader.parse(syntax::parameters)?, Vec::new());
        reader.expand(&bindings, None, &mut |reader, _, _| {
            combinations.push(reader.bound.clone());
            Ok(())
        })?;
        Ok(combinations)
    }

    fn add_cases(&mut self, machine: usize) {
        let (Template { id, name, drawing, .. }, start) = (&self.machines[machine], self.cases.len());
        let (id, name, drawing) = (*id, *name, *drawing);
        for (index, transition) in drawing.transitions.iter().enumerate() {
            let name = format!("{name}.{}", transition.action);
            let known = self.cases[start..].iter().position(|case| case.name == name);
            let case = known.map_or(self.cases.len(), |known| start + known);
            self.cases.extend(known.is_none().then(|| Case {
                name,
                arrows: Vec::new(),
                taken: FALSE,
                turns: Vec::new(),
            }));
            self.cases[case].arrows.push(Element::Transition(id, index));
            for party in self.parties_of(machine) {
                let (Occasion { agent, over, .. }, moves) =
                    (self.participant(party), self.parties[party].moves.clone());
                let moves = moves.iter().filter(|of| of.transition == Some(index));
                let picked: Vec<Term> = moves.clone().map(|of| self.picks(party, agent, of)).collect();
                let picked = self.terms.or(picked);
                let taken = self.terms.exists(&over, picked);
                self.cases[case].taken = self.terms.or([self.cases[case].taken, taken]);
                self.cases[case].turns.extend(moves.map(|of| of.code));
            }
        }
    }

    /// Returns the condition that one of the party's agents has a legal move.
    fn read_party(&mut self, party: usize, parts: &mut Parts) -> Covered<Term> {
        let (member, participant) = (self.member(party), self.participant(party));
        let (moves, mut legal) = (self.parties[party].moves.clone(), Vec::new());
        let (mut offered, mut allowed, mut stuck) = (Vec::new(), Vec::new(), Vec::new());
        for taken in moves.iter().filter(|of| of.transition.is_some()) {
            let (parameters, [is_offered, is_legal, fault]) = self.guard(&member, taken)?;
            offered.push(self.terms.exists(&parameters, is_offered));
            allowed.push(self.terms.exists(&parameters, is_legal));
            stuck.push(self.terms.exists(&parameters, fault));
            let values: Vec<Value> = taken.arguments.iter().map(|of| self.argument(of, participant.agent)).collect();
            let chosen = values.iter().filter(|value| self.terms.as_constant(value.term).is_none());
            let chosen: Vec<(Var, Term)> = parameters.into_iter().zip(chosen.map(|value| value.term)).collect();
            legal.push(chosen.into_iter().fold(is_legal, |term, (var, by)| self.terms.replace(term, var, by)));
            let occasion = Occasion { bound: taken.names.iter().cloned().zip(values).collect(), ..participant.clone() };
            self.read_outcomes(party, taken, &occasion, parts)?;
        }
        let (offered, allowed) = (self.terms.or(offered), self.terms.or(allowed));
        let may_wait = self.may_wait(&member, offered);
        let is_able = self.terms.or([allowed, may_wait]);
        if self.has_settings() {
            let is_unable = self.terms.not(is_able);
            stuck.push(self.terms.and([offered, is_unable]));
        }
        for (taken, is_legal) in moves.iter().zip(legal.into_iter().chain([may_wait])) {
            let is_legal =
                member.over.iter().fold(is_legal, |term, var| self.terms.replace(term, *var, participant.agent));
            let picked = self.picks(party, participant.agent, taken);
            let rule = self.terms.implies(picked, is_legal);
            parts.legal.push(self.terms.forall(&participant.over, rule));
        }
        let stuck = self.terms.or(stuck);
        let stuck = self.terms.exists(&member.over, stuck);
        self.stuck = self.terms.or([self.stuck, stuck]);
        Ok(self.terms.exists(&member.over, is_able))
    }

    /// Variables for the move's agent parameters. Then where it is offered, where it is legal, and
    /// where that cannot be told.
    fn guard(&mut self, member: &Occasion, taken: &Move) -> Covered<(Vec<Var>, [Term; 3])> {
        let (Template { id, drawing, .. }, index) = (&self.machines[member.machine], taken.transition.unwrap_or(0));
        let (home, transition) = ((Element::Transition(*id, index), Field::Guard), &drawing.transitions[index]);
        let is_final = drawing.states.iter().any(|state| state.name == transition.from && state.is_final);
        let (mut occasion, mut parameters) = (member.clone(), Vec::new());
        for (name, argument) in taken.names.iter().zip(&taken.arguments) {
            let mut value = self.argument(argument, member.agent);
            if let Argument::Chosen(sort, _) = argument {
                let (var, term) = self.terms.fresh(*sort);
                parameters.push(var);
                value.term = term;
            }
            occasion.bound.push((name.clone(), value));
        }
        let is_there = if is_final { FALSE } else { self.is_in(member, &transition.from) };
        let mut reader = self.reader_for(&occasion, &transition.guard, Some(home));
        let (guard, fault) = (reader.test()?, reader.fault(is_there));
        let is_offered = self.terms.and([is_there, guard]);
        let (is_allowed, undefined) = self.setting(member, taken.action, Some(&taken.arguments), false)?;
        let undefined = self.terms.and([is_offered, undefined]);
        Ok((parameters, [is_offered, self.terms.and([is_offered, is_allowed]), self.terms.or([fault, undefined])]))
    }

    fn may_wait(&mut self, member: &Occasion, offered: Term) -> Term {
        let drawing = self.machines[member.machine].drawing;
        let ruled_out = match (self.project.timing, drawing.may_wait) {
            (Timing::Synchronous, true) => FALSE,
            (Timing::Synchronous, false) => offered,
            (Timing::Interleaved, true) => {
                let finals = drawing.states.iter().filter(|state| state.is_final);
                let finished: Vec<Term> = finals.map(|state| self.is_in(member, &state.name)).collect();
                self.terms.or(finished)
            }
            (Timing::Interleaved, false) => TRUE,
        };
        self.terms.not(ruled_out)
    }

    fn is_in(&mut self, occasion: &Occasion, state: &str) -> Term {
        let Some(location) = self.location(occasion) else { return TRUE };
        let (location, state) = (self.choice(self.variables[location].now, occasion.agent), self.name_term(state));
        self.terms.equal(location, state)
    }

    pub(super) fn location(&self, occasion: &Occasion) -> Option<usize> {
        let number = self.terms.as_constant(occasion.agent).unwrap_or(0);
        self.variables.iter().position(|of| of.is_location() && of.machine == occasion.machine && of.number == number)
    }
}

/// The transitions of one action may list different values, and its parameters have them all.
fn unite_signatures(moves: &mut [Move]) {
    let mut signatures: BTreeMap<(&str, usize), Type> = BTreeMap::new();
    for is_collecting in [true, false] {
        for of in moves.iter_mut() {
            for (position, argument) in of.arguments.iter_mut().enumerate() {
                let Argument::Fixed(kind, _) = argument else { continue };
                let united = signatures.entry((of.action, position)).or_insert_with(|| kind.clone());
                if is_collecting {
                    *united = united.unite(kind);
                } else {
                    *kind = united.clone();
                }
            }
        }
    }
}
