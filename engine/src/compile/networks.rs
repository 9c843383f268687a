//! Sub-networks: the drawings that run inside a machine's states.
//!
//! Each state that runs a network gets a copy of it, with a variable of its own for the copy's state.
//! That variable rests at the network's initial state, so entering needs no assignment and leaving
//! resets it. The transitions out of the running state wait until the copy is in a final state.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::blueprint::{Blueprint, Declaration, LOCATION};
use super::context::{Context, Subject, Text};
use super::names::{Meaning, Slot};
use super::types::Value;
use super::{Checked, Compiler, Global, Reported};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{ExprId, Nest, VarId};
use crate::project::{Element, Field, Machine, MachineId, State};
use crate::syntax::Name;

/// How many copies of sub-networks one machine may hold.
const MAX_FRAMES: u64 = 200;

/// A machine's own drawing, or one copy of a sub-network in it.
#[derive(Clone)]
pub(super) struct Frame<'p> {
    pub id: MachineId,
    pub drawing: &'p Machine,
    pub states: Rc<BTreeMap<&'p str, i64>>,
    /// The frame and the state that run this one.
    pub outer: Option<(usize, i64)>,
    /// The frames that this one's states run.
    pub inner: BTreeMap<i64, usize>,
    /// The states that lead here, such as `deciding.`, to put before a name.
    pub path: String,
    pub location: Option<Rc<Declaration<'p>>>,
}

/// A frame of an agent that may be computed.
#[derive(Clone, Copy)]
pub(super) struct Inside {
    pub blueprint: usize,
    pub owner: ExprId,
    pub frame: usize,
}

impl<'p> Frame<'p> {
    pub fn new(id: MachineId, drawing: &'p Machine, states: BTreeMap<&'p str, i64>) -> Self {
        let (inner, path) = Default::default();
        Self { id, drawing, states: Rc::new(states), outer: None, inner, path, location: None }
    }

    pub fn states_where(&self, test: fn(&State) -> bool) -> impl Iterator<Item = i64> + use<'p> {
        (0..).zip(&self.drawing.states).filter(move |(_, state)| test(state)).map(|(value, _)| value)
    }

    /// Where a sub-network starts, and rests while it does not run.
    pub fn start(&self) -> i64 {
        self.states_where(|state| state.initial).next().unwrap_or(0)
    }

    /// The frame that the state of this name runs.
    pub fn inside(&self, state: &str) -> Option<usize> {
        self.inner.get(self.states.get(state)?).copied()
    }
}

impl<'p> Blueprint<'p> {
    /// The machine's own drawing, then each sub-network that it runs, once.
    pub fn drawings(&self) -> Vec<(MachineId, &'p Machine)> {
        let mut seen = BTreeSet::new();
        self.frames.iter().filter(|frame| seen.insert(frame.id)).map(|frame| (frame.id, frame.drawing)).collect()
    }

    pub fn location(&self, number: i64, frame: usize) -> Option<VarId> {
        self.frames[frame].location.as_ref().map(|declaration| self.variable(number, declaration, 0))
    }

    /// The frames and states that an agent is in when it is in this state, outermost first.
    fn chain(&self, frame: usize, state: i64) -> Vec<(usize, i64)> {
        let outwards = std::iter::successors(Some((frame, state)), |(frame, _)| self.frames[*frame].outer);
        let mut chain: Vec<_> = outwards.collect();
        chain.reverse();
        chain
    }
}

impl<'p> Compiler<'p> {
    pub(super) fn declare_network(&mut self, network: Frame<'p>) {
        let (element, drawing) = (Element::Machine(network.id), network.drawing);
        let (name, starts) = (&drawing.name, network.states_where(|state| state.initial).count());
        if starts > 1 {
            let error = Diagnostic::error(Place::Element(element), format!("{name} has {starts} initial states"));
            self.report(error.with_remedy("give a sub-network one, with an arrow to each way to start"));
        }
        if starts > 0 && network.states_where(|state| state.is_final).next().is_none() {
            let message = format!("{name} has no final state, so a state that runs it is never left");
            self.report(Diagnostic::warning(Place::Element(element), message));
        }
        if drawing.may_wait || [&drawing.count, &drawing.mailbox].iter().any(|text| !text.trim().is_empty()) {
            let message = format!("{name} is a sub-network, so its count, capacity and waiting are not used");
            let warning = Diagnostic::warning(Place::Element(element), message);
            self.report(warning.with_remedy("set them on the machine that runs it"));
        }
        let meaning = if starts == 1 { Ok(Global::Network(self.networks.len())) } else { Err(Reported) };
        self.define(element, name, meaning);
        self.networks.push(network);
    }

    /// Gives each blueprint a frame for every state that runs a network, however deep.
    pub(super) fn nest_networks(&mut self) -> Checked<()> {
        for blueprint in 0..self.blueprints.len() {
            let mut frame = 0;
            while let Some(outer) = self.blueprints[blueprint].frames.get(frame) {
                for state in outer.states_where(|state| !state.runs.trim().is_empty()) {
                    self.nest(blueprint, frame, state)?;
                }
                frame += 1;
            }
        }
        let used: BTreeSet<MachineId> =
            self.blueprints.iter().flat_map(|of| &of.frames).map(|frame| frame.id).collect();
        for unused in self.networks.clone().iter().filter(|network| !used.contains(&network.id)) {
            let message = format!("no agent runs {}, so it is not checked", unused.drawing.name);
            self.report(Diagnostic::warning(Place::Element(Element::Machine(unused.id)), message));
        }
        Ok(())
    }

    /// Fails only at a limit.
    fn nest(&mut self, blueprint: usize, frame: usize, state: i64) -> Checked<()> {
        let outer = &self.blueprints[blueprint].frames[frame];
        let drawn = &outer.drawing.states[state as usize];
        let path = format!("{}{}.", outer.path, drawn.name);
        let runs = Text::field(Element::State(outer.id, state as usize), Field::Runs, &drawn.runs);
        let Ok(network) = self.network_named(runs) else { return Ok(()) };
        let machine = &self.blueprints[blueprint];
        let callers = machine.chain(frame, state).into_iter().map(|(frame, _)| &machine.frames[frame]);
        let cycle = Vec::from_iter(callers.skip_while(|caller| caller.id != network.id).map(|of| &*of.drawing.name));
        if !cycle.is_empty() {
            let message = format!("a sub-network cannot run itself: {} runs {}", cycle.join(" runs "), cycle[0]);
            self.report(Diagnostic::error(runs.whole(), message).with_remedy("draw a loop instead"));
        } else if drawn.is_final {
            self.error(runs.whole(), format!("\"{}\" is final, so it cannot run a sub-network", drawn.name));
        } else {
            let position = machine.frames.len();
            self.limit(position as u64, MAX_FRAMES, "copies of sub-networks in one machine", runs.whole())?;
            let frames = &mut self.blueprints[blueprint].frames;
            frames[frame].inner.insert(state, position);
            frames.push(Frame { outer: Some((frame, state)), path, ..network });
        }
        Ok(())
    }

    fn network_named(&mut self, text: Text) -> Checked<Frame<'p>> {
        let name = text.content.trim();
        let message = match self.globals.get(name).cloned().transpose()? {
            Some(Global::Network(network)) => return Ok(self.networks[network].clone()),
            Some(Global::Machine(_)) => format!("{name} has agents of its own, so a state cannot run it"),
            _ => format!("there is no sub-network \"{name}\""),
        };
        Err(self.misspelt(Diagnostic::error(text.whole(), message), name, |compiler| {
            compiler.networks.iter().map(|network| network.drawing.name.clone()).collect()
        }))
    }

    /// The condition that a frame's own variable has one of some values.
    pub(super) fn is_among(&mut self, subject: Subject, frame: usize, states: impl Iterator<Item = i64>) -> ExprId {
        let Some(variable) = self.blueprints[subject.blueprint].location(subject.number, frame) else {
            return ExprId::FALSE;
        };
        let location = self.model.read(variable);
        let tests: Vec<ExprId> = states.map(|state| self.model.exprs.equal_to(location, state)).collect();
        self.model.exprs.or(tests)
    }

    /// The condition that an agent is in a state, and that what runs there has finished.
    pub(super) fn can_leave(&mut self, subject: Subject, frame: usize, state: i64) -> ExprId {
        let machine = &self.blueprints[subject.blueprint];
        let inner = machine.frames[frame].inner.get(&state);
        let ends = inner.map(|inner| (*inner, machine.frames[*inner].states_where(|state| state.is_final)));
        let chain = machine.chain(frame, state).into_iter();
        let mut tests = Vec::from_iter(chain.map(|(frame, state)| self.is_among(subject, frame, [state].into_iter())));
        tests.extend(ends.map(|(inner, finals)| self.is_among(subject, inner, finals)));
        self.model.exprs.and(tests)
    }

    /// The assignments of an outcome that leads from one state to another, or back to the same.
    pub(super) fn relocation(&mut self, subject: Subject, frame: usize, from: i64, to: i64) -> Vec<(VarId, ExprId)> {
        let machine = &self.blueprints[subject.blueprint];
        let reset = machine.frames[frame].inner.get(&from).map(|inner| (*inner, machine.frames[*inner].start()));
        let changes = (from != to).then_some((frame, to)).into_iter().chain(reset);
        let assign =
            |(frame, state)| Some((machine.location(subject.number, frame)?, self.model.exprs.constant(state)));
        changes.filter_map(assign).collect()
    }

    pub(super) fn record_nests(&mut self, subject: Subject) {
        let machine = &self.blueprints[subject.blueprint];
        let nest = |(position, frame): (usize, &Frame)| {
            let (outer, state) = frame.outer?;
            let [outer, location] = [outer, position].map(|frame| machine.location(subject.number, frame));
            Some(Nest { outer: outer?, state: state as usize, network: frame.id, location: location? })
        };
        let nests: Vec<Nest> = machine.frames.iter().enumerate().filter_map(nest).collect();
        self.model.nests.extend((!nests.is_empty()).then_some((machine.agent(subject.number), nests)));
    }
}

impl<'p> Context<'_, 'p> {
    /// The sub-network that a bare name stands for before a dot: that of a state in the drawing which
    /// holds the text, or else in the agent's own. Only a bound name hides it.
    pub fn own_network(&mut self, name: &str) -> Option<Inside> {
        let Subject { blueprint, number } =
            self.subject.filter(|_| self.bound.iter().all(|(bound, _)| bound != name))?;
        let frames = &self.compiler.blueprints[blueprint].frames;
        let frame = frames[self.frame].inside(name).or_else(|| frames[0].inside(name))?;
        Some(Inside { blueprint, owner: self.exprs().constant(number), frame })
    }

    /// What follows a state that runs a network: one of the network's states, or `state`.
    pub fn network_member(&mut self, inside: Inside, name: &Name, span: &Span) -> Checked<Meaning<'p>> {
        let frame = &self.compiler.blueprints[inside.blueprint].frames[inside.frame];
        match frame.states.get(name.text).copied() {
            Some(state) => self.state_meaning(inside, state, span),
            None if name.text == LOCATION => self.location_slot(inside).map(Meaning::Variable),
            None => {
                let (states, message) =
                    (frame.states.clone(), format!("{} has no state \"{}\"", frame.drawing.name, name.text));
                let error = self.diagnostic(&name.span, message);
                Err(self
                    .compiler
                    .misspelt(error, name.text, |_| states.keys().map(|name| (*name).to_owned()).collect()))
            }
        }
    }

    pub fn state_meaning(&mut self, inside: Inside, state: i64, span: &Span) -> Checked<Meaning<'p>> {
        match self.compiler.blueprints[inside.blueprint].frames[inside.frame].inner.get(&state) {
            Some(&frame) => Ok(Meaning::Network(Inside { frame, ..inside })),
            None => self.is_in(inside, state, span).map(Meaning::Value),
        }
    }

    /// The condition that the agent is in the state that runs the frame.
    pub fn is_running(&mut self, inside: Inside, span: &Span) -> Checked<Value> {
        let (frame, state) = self.compiler.blueprints[inside.blueprint].frames[inside.frame].outer.ok_or(Reported)?;
        self.is_in(Inside { frame, ..inside }, state, span)
    }

    fn is_in(&mut self, inside: Inside, state: i64, span: &Span) -> Checked<Value> {
        let mut tests = Vec::new();
        for (frame, state) in self.compiler.blueprints[inside.blueprint].chain(inside.frame, state) {
            let location = self.read(&self.location_slot(Inside { frame, ..inside })?, span)?.expr;
            tests.push(self.exprs().equal_to(location, state));
        }
        Ok(Value::boolean(self.exprs().and(tests)))
    }

    fn location_slot(&self, Inside { blueprint, owner, frame }: Inside) -> Checked<Slot<'p>> {
        let declaration = self.compiler.blueprints[blueprint].frames[frame].location.clone().ok_or(Reported)?;
        Ok(Slot { declaration, owner, index: None })
    }
}
