//! Turns the logical and modal skeleton of a formula into a [`Formula`], for both front ends.

use super::{Amount, Comparison, Error, Kind, Logic, Modal, Node, Sentence, Temporal};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{self, AgentId, Budget, ExprId, Exprs, Formula, Knowledge, Odds, Quantifier, Query};

type Lowered<T> = Result<T, Diagnostic>;

/// What a front end knows about the names in a formula.
pub trait Vocabulary<'t> {
    /// Where a part of the formula's text stands.
    fn place(&self, span: Span) -> Place;

    /// Anything but a connective or a modal operator. A front end that expands the node, such as a
    /// `forall`, hands its parts to [`lower_part`] with the same scope.
    fn atom(&mut self, node: &Node<'t>, scope: Scope) -> Lowered<Formula>;

    fn agent(&mut self, node: &Node<'t>) -> Lowered<AgentId>;

    /// The agents that one member of a written group stands for.
    fn members(&mut self, node: &Node<'t>) -> Lowered<Vec<AgentId>>;

    /// The value of a deadline.
    fn constant(&mut self, node: &Node<'t>) -> Lowered<i64>;

    /// What a coalition has to spend. Nothing, in a language without resources.
    fn amounts(&mut self, _coalition: &[AgentId], _amounts: &[Amount<'t>]) -> Option<Lowered<Vec<model::Amount>>> {
        None
    }

    /// Where the agent behaves correctly, for `O`.
    fn green(&mut self, _agent: AgentId) -> ExprId {
        ExprId::TRUE
    }
}

/// Where in its formula a node stands.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    logic: Logic,
    /// A path quantifier is above, with no knowledge operator between.
    on_path: bool,
}

impl Comparison {
    pub(crate) fn lower(self, left: ExprId, right: ExprId, exprs: &mut Exprs) -> ExprId {
        let (left, right, is_negated) = self.reduced(left, right);
        let test = if self.is_equality() { exprs.equal(left, right) } else { exprs.less(left, right) };
        if is_negated { exprs.not(test) } else { test }
    }
}

pub fn lower<'t>(sentence: &Sentence<'t>, vocabulary: &mut impl Vocabulary<'t>) -> Lowered<Formula> {
    state_formula(&sentence.body, sentence.logic, vocabulary)
}

/// A part of a formula, in the place that the scope describes.
pub fn lower_part<'t>(node: &Node<'t>, scope: Scope, vocabulary: &mut impl Vocabulary<'t>) -> Lowered<Formula> {
    let mut part = |part: &Node<'t>| lower_part(part, scope, vocabulary);
    match &node.kind {
        Kind::Not(operand) => part(operand).map(Box::new).map(Formula::Not),
        Kind::And(parts) => parts.iter().map(part).collect::<Lowered<_>>().map(Formula::And),
        Kind::Or(parts) => parts.iter().map(part).collect::<Lowered<_>>().map(Formula::Or),
        Kind::Implies(left, right) => Ok(Formula::Implies(Box::new(part(left)?), Box::new(part(right)?))),
        Kind::Iff(left, right) => Ok(Formula::Iff(Box::new(part(left)?), Box::new(part(right)?))),
        Kind::Modal(operator) => modal(operator, &node.span, scope, vocabulary),
        _ => vocabulary.atom(node, scope),
    }
}

/// In LTL, a whole formula and the operand of a knowledge operator are about all paths.
fn state_formula<'t>(node: &Node<'t>, logic: Logic, vocabulary: &mut impl Vocabulary<'t>) -> Lowered<Formula> {
    match logic {
        Logic::Ltl => paths(Quantifier::All, node, logic, vocabulary),
        Logic::Branching | Logic::CtlStar => lower_part(node, Scope { logic, on_path: false }, vocabulary),
    }
}

fn modal<'t>(modal: &Modal<'t>, span: &Span, scope: Scope, vocabulary: &mut impl Vocabulary<'t>) -> Lowered<Formula> {
    let refuse = |message: &str| Err(Error::new(span.clone(), message).at(|span| vocabulary.place(span)));
    match modal {
        Modal::Budget(members, amounts, goal) => budget(members, amounts, goal, span, scope, vocabulary),
        Modal::Chance(members, query, path) => odds(members.as_deref(), *query, path, scope, vocabulary),
        Modal::Linear(_) if !scope.on_path => {
            refuse("this temporal operator needs an \"A\" or \"E\" above it, with no knowledge operator between")
        }
        Modal::Linear(goal) => temporal(goal, scope, vocabulary).map(Formula::Linear),
        Modal::Branching(quantifier, goal) => {
            temporal(goal, scope, vocabulary).map(|goal| Formula::Branching(*quantifier, goal))
        }
        Modal::Paths(quantifier, operand) => paths(*quantifier, operand, scope.logic, vocabulary),
        Modal::Strategy(members, goal) => {
            let agents = group(members, vocabulary)?;
            temporal(goal, scope, vocabulary).map(|goal| Formula::Strategy(agents, goal))
        }
        Modal::Knows(agent, known) => {
            knows(Knowledge::Everybody, vec![vocabulary.agent(agent)?], known, scope, vocabulary)
        }
        Modal::GroupKnows(kind, members, known) => knows(*kind, group(members, vocabulary)?, known, scope, vocabulary),
        Modal::Obliged(agent, formula) => obliged(agent, formula, scope, vocabulary),
    }
}

fn budget<'t>(
    members: &[Node<'t>],
    amounts: &[Amount<'t>],
    goal: &Temporal<'t>,
    span: &Span,
    scope: Scope,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Formula> {
    let coalition = group(members, vocabulary)?;
    let amounts = vocabulary.amounts(&coalition, amounts).unwrap_or_else(|| {
        Err(Diagnostic::error(vocabulary.place(span.clone()), "budgets need a project with resources"))
    })?;
    temporal(goal, scope, vocabulary).map(|goal| Formula::Budget(Box::new(Budget { coalition, amounts, goal })))
}

fn odds<'t>(
    members: Option<&[Node<'t>]>,
    query: Query,
    path: &Node<'t>,
    scope: Scope,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Formula> {
    let coalition = members.map(|members| group(members, vocabulary)).transpose()?;
    let path = lower_part(path, Scope { on_path: true, ..scope }, vocabulary)?;
    Ok(Formula::Chance(Box::new(Odds { coalition, query, path })))
}

fn knows<'t>(
    kind: Knowledge,
    agents: Vec<AgentId>,
    known: &Node<'t>,
    scope: Scope,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Formula> {
    state_formula(known, scope.logic, vocabulary).map(|known| Formula::Knows(kind, agents, Box::new(known)))
}

fn obliged<'t>(
    agent: &Node<'t>,
    formula: &Node<'t>,
    scope: Scope,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Formula> {
    let agent = vocabulary.agent(agent)?;
    let formula = Box::new(lower_part(formula, scope, vocabulary)?);
    Ok(Formula::Obliged { agent, green: vocabulary.green(agent), formula })
}

/// A quantifier over nothing but propositions and knowledge is dropped, which shows in a deadlock.
fn paths<'t>(
    quantifier: Quantifier,
    operand: &Node<'t>,
    logic: Logic,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Formula> {
    let formula = lower_part(operand, Scope { logic, on_path: true }, vocabulary)?;
    Ok(if is_timeless(operand) { formula } else { Formula::Paths(quantifier, Box::new(formula)) })
}

fn is_timeless(node: &Node) -> bool {
    match &node.kind {
        Kind::Modal(modal) => matches!(**modal, Modal::Knows(..) | Modal::GroupKnows(..)),
        _ => node.operands().into_iter().all(is_timeless),
    }
}

fn temporal<'t>(
    goal: &Temporal<'t>,
    scope: Scope,
    vocabulary: &mut impl Vocabulary<'t>,
) -> Lowered<Box<model::Temporal>> {
    let (first, rounds) = match goal {
        Temporal::Next(first) => (first, None),
        Temporal::Eventually(first, limit) | Temporal::Always(first, limit) | Temporal::Until(first, _, limit) => {
            (first, limit.as_ref().map(|limit| deadline(limit, vocabulary)).transpose()?)
        }
    };
    let first = lower_part(first, scope, vocabulary)?;
    Ok(Box::new(match goal {
        Temporal::Next(_) => model::Temporal::Next(first),
        Temporal::Eventually(..) => model::Temporal::Eventually(first, rounds),
        Temporal::Always(..) => model::Temporal::Always(first, rounds),
        Temporal::Until(_, second, _) => model::Temporal::Until(first, lower_part(second, scope, vocabulary)?, rounds),
    }))
}

fn deadline<'t>(node: &Node<'t>, vocabulary: &mut impl Vocabulary<'t>) -> Lowered<u32> {
    u32::try_from(vocabulary.constant(node)?).map_err(|_| {
        let message = format!("a deadline is a number of rounds from 0 to {}", u32::MAX);
        Diagnostic::error(vocabulary.place(node.span.clone()), message)
    })
}

fn group<'t>(members: &[Node<'t>], vocabulary: &mut impl Vocabulary<'t>) -> Lowered<Vec<AgentId>> {
    let mut agents = Vec::new();
    for member in members {
        agents.extend(vocabulary.members(member)?);
    }
    agents.sort_unstable();
    agents.dedup();
    Ok(agents)
}
