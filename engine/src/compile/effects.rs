//! Turns effects into writes and messages.

use rustc_hash::FxHashMap;

use super::blueprint::{LOCATION, SHARED};
use super::context::Context;
use super::mail::{Letter, Receipt};
use super::names::{Meaning, Slot};
use super::types::{Type, ZERO};
use super::writes::{Change, Source, Write};
use super::{Checked, all};
use crate::diagnostic::Span;
use crate::model::{Arithmetic, ExprId, VarId};
use crate::syntax::{Assignment, Effect, EffectKind, Node};

/// What some effects do. The conditions take it for granted that the effects happen.
#[derive(Default)]
pub(super) struct Changes {
    pub writes: Vec<Write>,
    pub letters: Vec<Letter>,
    pub receipts: Vec<Receipt>,
}

impl<'p> Context<'_, 'p> {
    pub fn effects(&mut self, effects: &[Effect], source: Source) -> Checked<Changes> {
        let mut changes = Changes::default();
        self.block(effects, source, &mut changes).map(|()| changes)
    }

    fn block(&mut self, effects: &[Effect], source: Source, changes: &mut Changes) -> Checked<()> {
        all(effects.iter().map(|effect| self.effect(effect, source, changes))).map(drop)
    }

    fn effect(&mut self, effect: &Effect, source: Source, changes: &mut Changes) -> Checked<()> {
        match &effect.kind {
            EffectKind::Assign { target, how, value } => {
                for (variable, when, change) in self.assignment(target, *how, value, &effect.span)? {
                    let (when, origin) = (self.here(when, &effect.span)?, self.text.place(effect.span.clone()));
                    let write = Write { variable, when, change, source, origin };
                    changes.writes.extend((when != ExprId::FALSE).then_some(write));
                }
                Ok(())
            }
            EffectKind::ForEach { bindings, filter, body } => {
                self.expand(bindings, filter.as_ref(), &mut |context, _| context.block(body, source, changes))
            }
            EffectKind::If { condition, then, otherwise } => {
                let (test, first) = self.scoped(|context| {
                    (context.branch(condition, source, changes), context.block(then, source, changes))
                });
                let failed = test.map_or(ExprId::TRUE, |test| self.exprs().not(test));
                let second = self.assuming(failed, |context| context.block(otherwise, source, changes));
                test.and(first).and(second)
            }
            EffectKind::Send { message, receiver } => {
                self.send(message, receiver.as_ref(), source, &effect.span).map(|sent| changes.letters.extend(sent))
            }
            EffectKind::Behaviour(name) => {
                let behaviour = self.behaviour(name)?;
                self.expanding(&behaviour, &name.span, |context, body| context.block(body, source, changes))
            }
        }
    }

    /// Lowers the condition of an `if`, and assumes it.
    fn branch(&mut self, condition: &Node, source: Source, changes: &mut Changes) -> Checked<ExprId> {
        let mut receipts = Vec::new();
        let holds = self.clause(condition, source.outcome.map(|_| &mut receipts))?;
        self.assume(holds);
        for mut receipt in receipts {
            receipt.when = self.here(receipt.when, &condition.span)?;
            changes.receipts.push(receipt);
        }
        Ok(holds)
    }

    /// Each variable that the target can be, with the condition that it is and its change.
    fn assignment(
        &mut self,
        target: &Node,
        how: Assignment,
        value: &Node,
        span: &Span,
    ) -> Checked<Vec<(VarId, ExprId, Change)>> {
        let (slot, number) = self.target(target)?;
        let index = self.index_of(&slot, &target.span)?;
        let cells = self.cells(&slot.declaration, number, index, span)?.into_iter();
        self.spend(16 * cells.len() as u64, span)?;
        if how != Assignment::Set {
            let amount = self.amount(&slot, how, value, target)?;
            return Ok(cells.map(|(variable, when)| (variable, when, Change::Add(amount))).collect());
        }
        self.reads = Some(Vec::new());
        let value = self.typed(value, slot.declaration.kind);
        let mut reads: FxHashMap<VarId, Vec<ExprId>> = FxHashMap::default();
        for (variable, when) in self.reads.take().unwrap_or_default() {
            reads.entry(variable).or_default().push(when);
        }
        let value = value?;
        let set = |(variable, when)| {
            let reads_target = self.exprs().or(reads.remove(&variable).unwrap_or_default());
            (variable, when, Change::Set { value, reads_target })
        };
        Ok(cells.map(set).collect())
    }

    fn amount(&mut self, slot: &Slot, how: Assignment, value: &Node, target: &Node) -> Checked<ExprId> {
        if slot.declaration.kind != Type::Integer {
            let message = format!("{} is not a number", self.quote(&target.span));
            return Err(self.error_with_remedy(&target.span, message, "set it with \":=\""));
        }
        let amount = self.typed(value, Type::Integer)?;
        let operator = if how == Assignment::Add { Arithmetic::Add } else { Arithmetic::Subtract };
        self.calculate(operator, ZERO, amount, &value.span)
    }

    /// A variable that the subject may write, and its owner's number.
    fn target(&mut self, node: &Node) -> Checked<(Slot<'p>, i64)> {
        let Meaning::Variable(slot) = self.resolve(node)? else {
            return Err(self.error(&node.span, format!("{} is not a variable", self.quote(&node.span))));
        };
        let (blueprint, owner) = (slot.declaration.blueprint, self.exprs().as_constant(slot.owner));
        match self.subject {
            _ if slot.declaration.name == LOCATION => Err(self.error_with_remedy(
                &node.span,
                "an effect cannot change the state",
                "draw an outcome that leads there",
            )),
            _ if blueprint == SHARED => Ok((slot, 1)),
            Some(own) if own.blueprint == blueprint && (owner == Some(own.number) || !self.is_live()) => {
                Ok((slot, own.number))
            }
            _ => {
                let message = format!("only its own agent can write {}", self.quote(&node.span));
                Err(self.error_with_remedy(&node.span, message, "make it a variable of the environment"))
            }
        }
    }
}
