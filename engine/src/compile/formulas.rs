//! Lowers formulas: expands their quantifiers, and names their atoms for people.

use super::context::Context;
use super::simplify::{simplify, truth};
use super::survey::{allowed_action, is_plain};
use super::types::Type;
use super::{Checked, Global, Reported};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{AgentId, Amount, ExprId, Formula};
use crate::syntax::{self, Binder, Kind, Node, Quantified, Scope, Sentence, Vocabulary};

/// Evidence can name the instance of a quantifier that fails. Past this many copies, a quantifier
/// over an ordinary expression stays one atom instead.
const MAX_NAMED_COPIES: u64 = 1_000;

impl Context<'_, '_> {
    pub fn formula(&mut self, sentence: &Sentence) -> Checked<Formula> {
        // Most formulas have a value whatever their premises are, and then one pass is enough.
        if let Some(lowered) = self.if_flawless(|context| syntax::lower(sentence, context).ok())? {
            return Ok(simplify(lowered));
        }
        self.survey(&sentence.body)?;
        // The survey has recorded the faults, under the right conditions.
        let lowered = self.elsewhere(false, |context| syntax::lower(sentence, context));
        lowered.map(simplify).map_err(|error| self.adopt(error))
    }

    /// An agent that is the same in every state, as its blueprint and its number.
    pub fn fixed_agent(&mut self, node: &Node) -> Checked<(usize, i64)> {
        let before = self.read_count;
        let (blueprint, number) = self.elsewhere(true, |context| context.agent(node))?;
        let numbers = self.compiler.blueprints[blueprint].numbers();
        match self.exprs().as_constant(number).filter(|number| numbers.contains(*number) && self.read_count == before) {
            Some(number) => Ok((blueprint, number)),
            None => {
                let message = format!("{} must be the same agent in every state", self.quote(&node.span));
                Err(self.error(&node.span, message + ", and so cannot read a variable or quantify over agents"))
            }
        }
    }

    /// The agents of a group, of a template, or one agent.
    pub fn members(&mut self, node: &Node) -> Checked<Vec<AgentId>> {
        let name = node.as_name().filter(|name| self.bound.iter().all(|(bound, _)| bound != name));
        let agents: Vec<AgentId> = match name.and_then(|name| self.compiler.globals.get(name)) {
            Some(Ok(Global::Group(agents))) => agents.to_vec(),
            Some(Ok(Global::Machine(blueprint))) => {
                let machine = &self.compiler.blueprints[*blueprint];
                (1..=machine.count).map(|number| machine.agent(number)).collect()
            }
            _ => vec![self.agent_id(node)?],
        };
        self.spend(agents.len() as u64, &node.span).map(|()| agents)
    }

    fn agent_id(&mut self, node: &Node) -> Checked<AgentId> {
        self.fixed_agent(node).map(|(blueprint, number)| self.compiler.blueprints[blueprint].agent(number))
    }

    fn adopt(&mut self, error: Diagnostic) -> Reported {
        if error.message.is_empty() { Reported } else { self.compiler.report(error) }
    }

    fn leaf(&mut self, node: &Node, scope: Scope) -> Checked<Formula> {
        self.spend(8, &node.span)?;
        if let Some(action) = allowed_action(node) {
            return self.allowed(action);
        }
        match &node.kind {
            Kind::Quantified(quantified)
                if quantified.binder != Binder::Count && (!is_plain(node) || self.has_few_instances(quantified)) =>
            {
                self.instances(quantified, scope)
            }
            _ => self.named_atom(node),
        }
    }

    fn has_few_instances(&mut self, quantified: &Quantified) -> bool {
        let mut copies = self.copies;
        let counted = self.expand(&quantified.bindings, None, &mut |context, _| {
            copies = copies.max(context.copies);
            if copies > MAX_NAMED_COPIES { Err(Reported) } else { Ok(()) }
        });
        counted.is_ok()
    }

    fn instances(&mut self, quantified: &Quantified, scope: Scope) -> Checked<Formula> {
        let (is_universal, mut parts) = (quantified.binder == Binder::Forall, Vec::new());
        self.expand(&quantified.bindings, quantified.filter.as_ref(), &mut |context, condition| {
            let body = syntax::lower_part(&quantified.body, scope, context).map_err(|error| context.adopt(error))?;
            let filter = quantified.filter.as_ref().filter(|_| condition != ExprId::TRUE);
            parts.push(match filter.map(|filter| context.named_atom(filter)).transpose()? {
                Some(filter) if is_universal => Formula::Or(vec![Formula::Not(Box::new(filter)), body]),
                Some(filter) => Formula::And(vec![filter, body]),
                None => body,
            });
            Ok(())
        })?;
        Ok(if is_universal { Formula::And(parts) } else { Formula::Or(parts) })
    }

    /// A bare name stands for every value of the action's parameters.
    fn allowed(&mut self, node: &Node) -> Checked<Formula> {
        let (Some(agent), name, arguments) = self.split_action(node)? else {
            return Err(self.error(&node.span, "name the agent too, as in \"allowed(Robot[1].leave)\""));
        };
        let (blueprint, number) = self.fixed_agent(agent)?;
        let agent = self.compiler.blueprints[blueprint].agent(number);
        let actions = self.fixed_actions(blueprint, &name, arguments)?;
        self.spend(actions.len() as u64, &node.span)?;
        Ok(Formula::And(actions.into_iter().map(|action| Formula::Allowed(agent, action)).collect()))
    }

    fn named_atom(&mut self, node: &Node) -> Checked<Formula> {
        let before = self.read_count;
        let expr = self.condition(node)?;
        if self.read_count == before {
            return Ok(truth(expr == ExprId::TRUE));
        }
        let mut edits = Vec::new();
        self.spell_bound_names(node, false, &mut edits);
        Ok(Formula::Atom(expr, crate::project::rewrite(self.text.content, &node.span, edits)))
    }

    fn spell_bound_names(&self, node: &Node, is_index: bool, edits: &mut Vec<(Span, String)>) {
        match &node.kind {
            Kind::Name(name) if let Some((_, value)) = self.bound.iter().rfind(|(bound, _)| bound == name) => {
                let (compiler, number) = (&self.compiler, self.compiler.model.exprs.bounds(value.expr).low);
                let spelling = if is_index {
                    compiler.spell_index(value.kind, number)
                } else {
                    compiler.spell(value.kind, number)
                };
                edits.push((node.span.clone(), spelling));
            }
            Kind::Index(base, index) => {
                self.spell_bound_names(base, false, edits);
                self.spell_bound_names(index, true, edits);
            }
            Kind::Quantified(inner)
                if inner.bindings.iter().any(|b| self.bound.iter().any(|(name, _)| name == b.name.text)) => {}
            kind => {
                let is_number = matches!(kind, Kind::Chain(..));
                node.operands().into_iter().for_each(|operand| self.spell_bound_names(operand, is_number, edits));
            }
        }
    }
}

/// Stands for a mistake that has been reported already.
impl From<Reported> for Diagnostic {
    fn from(_: Reported) -> Self {
        Self::error(Place::Whole, "")
    }
}

impl<'t> Vocabulary<'t> for Context<'_, '_> {
    fn place(&self, span: Span) -> Place {
        self.text.place(span)
    }

    fn atom(&mut self, node: &Node<'t>, scope: Scope) -> Result<Formula, Diagnostic> {
        Ok(self.leaf(node, scope)?)
    }

    fn agent(&mut self, node: &Node<'t>) -> Result<AgentId, Diagnostic> {
        Ok(self.agent_id(node)?)
    }

    fn members(&mut self, node: &Node<'t>) -> Result<Vec<AgentId>, Diagnostic> {
        Ok(Context::members(self, node)?)
    }

    fn amounts(
        &mut self,
        coalition: &[AgentId],
        amounts: &[syntax::Amount<'t>],
    ) -> Option<Result<Vec<Amount>, Diagnostic>> {
        Some(self.elsewhere(true, |context| context.budget(coalition, amounts)).map_err(Diagnostic::from))
    }

    fn constant(&mut self, node: &Node<'t>) -> Result<i64, Diagnostic> {
        Ok(self.elsewhere(true, |context| Context::constant(context, node, Type::Integer))?)
    }
}
