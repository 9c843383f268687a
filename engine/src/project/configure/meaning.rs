//! Confirms that a project with settings in its guards means what the original did under them.
//!
//! Both are compiled. They must have the same variables, and their formulas the same modal operators. Each pair
//! of guards, faults and conditions between those operators must agree in every state, reachable or not.

use std::sync::Arc;
use std::time::Duration;

use index_vec::{IndexVec, index_vec};

use crate::check::{Engine, Question, Verdict, check};
use crate::compile::compile;
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{self, Expr, ExprId, Exprs, Fault, Formula, Model, Move};
use crate::project::{Element, Project, Setting};
use crate::source::Options;

/// The conditions are small, and most are the same expression on both sides.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// A condition that must hold in every state if the element is to keep its meaning.
type Claim = (Option<Element>, ExprId);

pub(super) fn confirm(original: &Project, settings: &[Setting], configured: &Project) -> Result<(), Vec<Diagnostic>> {
    let refuse = |element| vec![refusal(original, element)];
    for part in parts(original) {
        let before = compile_part(original, settings, &part)?;
        let after = compile_part(configured, &[], &part).map_err(|errors| refuse(element_at(&errors[0].place)))?;
        if !have_same_variables(&before, &after) {
            return Err(refuse(None));
        }
        let mut comparison = Comparison::new(before, after);
        let claims = comparison.claims(&part);
        if let Some((element, _)) = unconfirmed(comparison.before.model, comparison.exprs, claims) {
            return Err(refuse(element));
        }
    }
    Ok(())
}

/// Whether the project compiles to the model's variables. A guard that is never true can take mailboxes away.
pub(super) fn keeps_variables(model: &Model, configured: &Project) -> bool {
    compile_part(configured, &[], &[]).is_ok_and(|after| have_same_variables(model, &after))
}

fn have_same_variables(one: &Model, other: &Model) -> bool {
    let [one, other] = [one, other].map(|model| model.variables.iter().map(|it| (it.owner, &it.name, &it.domain)));
    one.eq(other)
}

/// The model with only some of the properties and fairness conditions, all switched on.
pub(super) fn compile_part(
    project: &Project,
    settings: &[Setting],
    part: &[Element],
) -> Result<Model, Vec<Diagnostic>> {
    let mut project = project.clone();
    project.properties.iter_mut().for_each(|property| property.off = false);
    let properties = project.properties.iter_mut().map(|property| &mut property.formula);
    let properties = (0..).map(Element::Property).zip(properties);
    for (element, formula) in properties.chain((0..).map(Element::Fairness).zip(&mut project.fairness)) {
        if !part.contains(&element) {
            "true".clone_into(formula);
        }
    }
    compile(&project, &Options { settings: settings.to_vec(), ..Options::default() })
}

/// The formulas that read settings, in groups to compile together. Properties that are off must not
/// use up the size limit of the others, and a model does not say where a fairness condition is from.
fn parts(project: &Project) -> Vec<Vec<Element>> {
    let properties = |off| {
        let reading = (0..).zip(&project.properties).filter(|(_, it)| it.off == off && it.formula.contains("allowed"));
        Vec::from_iter(reading.map(|(index, _)| Element::Property(index)))
    };
    let conditions = (0..).zip(&project.fairness).filter(|(_, condition)| condition.contains("allowed"));
    let others = conditions.map(|(index, _)| vec![Element::Fairness(index)]).chain([properties(true)]);
    [properties(false)].into_iter().chain(others.filter(|part| !part.is_empty())).collect()
}

fn element_at(place: &Place) -> Option<Element> {
    if let Place::Element(element) | Place::Field(element, ..) = place { Some(*element) } else { None }
}

fn refusal(project: &Project, element: Option<Element>) -> Diagnostic {
    let subject = match element {
        Some(Element::Property(index)) => {
            let property = &project.properties[index];
            format!("the property \"{}\"", if property.name.is_empty() { &property.formula } else { &property.name })
        }
        Some(Element::Fairness(index)) => format!("fairness condition {}", index + 1),
        Some(Element::Transition(id, index)) if let Some(machine) = project.machine(id) => {
            format!("the guard of \"{}\"", machine.transitions[index].action)
        }
        _ => "the model".to_owned(),
    };
    let message = format!("writing the settings into the guards could change the meaning of {subject}");
    Diagnostic::error(element.map_or(Place::Whole, Place::Element), message)
        .with_remedy("keep them as a named configuration, which loses nothing")
}

/// The first claim that is not shown to hold. The checker decides them, on a model that starts in
/// every state and never moves.
fn unconfirmed(model: Model, exprs: Exprs, mut claims: Vec<Claim>) -> Option<Claim> {
    claims.retain(|(_, condition)| *condition != ExprId::TRUE);
    claims.first()?;
    let Model { variables, mut agents, .. } = model;
    for agent in &mut agents {
        agent.moves = index_vec![Move { guard: ExprId::TRUE, ..agent.moves[agent.moves.last_idx()].clone() }];
        agent.actions.iter_mut().for_each(|action| action.allowed = ExprId::TRUE);
        agent.finished = ExprId::TRUE;
    }
    let properties = claims.iter().map(|(_, condition)| model::Property {
        name: String::new(),
        text: String::new(),
        formula: Ok(atom(*condition)),
        faults: Vec::new(),
        off: false,
        origin: Place::Whole,
    });
    let still = Arc::new(Model { exprs, variables, agents, properties: properties.collect(), ..Model::default() });
    let question = Question { engine: Engine::Symbolic, ..Question::whole(&still) };
    let report = check(&still, &question, &Control::default().with_time_limit(TIME_LIMIT), |_, _| {});
    let doubted = report.properties.iter().find(|(_, answer)| answer.verdict != Verdict::Holds);
    doubted.map(|(id, _)| claims[id.index()])
}

/// Two models with the same variables and moves, and their expressions in one store.
struct Comparison {
    before: Side,
    after: Side,
    exprs: Exprs,
}

struct Side {
    model: Model,
    /// Where each of the model's expressions is in the common store.
    copies: IndexVec<ExprId, ExprId>,
}

impl Comparison {
    fn new(before: Model, after: Model) -> Self {
        let mut exprs = Exprs::default();
        Self { before: Side::new(before, &mut exprs), after: Side::new(after, &mut exprs), exprs }
    }

    fn claims(&mut self, part: &[Element]) -> Vec<Claim> {
        let Self { before, after, exprs } = self;
        let mut claims = Vec::new();
        for (old, new) in before.model.properties.iter().zip(&after.model.properties) {
            let same_formula = match (&old.formula, &new.formula) {
                (Ok(old), Ok(new)) => agreement(before.normal(old, exprs), after.normal(new, exprs), exprs),
                (old, new) => exprs.constant((old.is_err() && new.is_err()).into()),
            };
            let faults = (before.faulty(&old.faults, exprs), after.faulty(&new.faults, exprs));
            claims.extend([same_formula, exprs.equal(faults.0, faults.1)].map(|same| (element_at(&old.origin), same)));
        }
        let condition = part.first().copied().filter(|element| matches!(element, Element::Fairness(_)));
        for (old, new) in before.model.recurring_formulas().zip(after.model.recurring_formulas()) {
            claims.push((condition, agreement(before.normal(old, exprs), after.normal(new, exprs), exprs)));
        }
        claims.extend(self.guard_claims());
        let Self { before, after, exprs } = self;
        let faults = (before.faulty(&before.model.faults.raw, exprs), after.faulty(&after.model.faults.raw, exprs));
        claims.push((condition, exprs.equal(faults.0, faults.1)));
        claims
    }

    /// One for each transition. `wait` follows from the other moves.
    fn guard_claims(&mut self) -> Vec<Claim> {
        let Self { before, after, exprs } = self;
        let mut claims = Vec::new();
        for ((id, agent), configured) in before.model.agents.iter_enumerated().zip(&after.model.agents) {
            for ((picked, old), new) in agent.moves.iter_enumerated().zip(&configured.moves) {
                let legal = exprs.and([old.guard, agent.actions[old.action].allowed].map(|part| before.copies[part]));
                let same = exprs.equal(legal, after.copies[new.guard]);
                claims.extend(before.model.drawn_transitions(id, picked).map(|transition| (transition, same)));
            }
        }
        claims.sort_unstable();
        let by_transition = claims.chunk_by(|left, right| left.0 == right.0).map(|claims| {
            let (machine, index) = claims[0].0;
            (Some(Element::Transition(machine, index)), exprs.and(claims.iter().map(|(_, same)| *same)))
        });
        by_transition.collect()
    }
}

impl Side {
    fn new(model: Model, exprs: &mut Exprs) -> Self {
        let mut copies: IndexVec<ExprId, ExprId> = IndexVec::new();
        for id in (0..model.exprs.count()).map(ExprId::new) {
            let copy = match &model.exprs[id] {
                Expr::Constant(value) => exprs.constant(*value),
                Expr::Variable(variable) => exprs.variable(*variable, model.exprs.bounds(id)),
                // Settings bind no names for the effects, so what happens within a round is left out.
                Expr::Picked(..) | Expr::Fired(..) => ExprId::FALSE,
                Expr::Not(operand) => exprs.not(copies[*operand]),
                Expr::And(parts) => exprs.and(parts.iter().map(|part| copies[*part])),
                Expr::Or(parts) => exprs.or(parts.iter().map(|part| copies[*part])),
                Expr::Equal(left, right) => exprs.equal(copies[*left], copies[*right]),
                Expr::Less(left, right) => exprs.less(copies[*left], copies[*right]),
                Expr::Arithmetic(operator, left, right) => exprs
                    .arithmetic(*operator, copies[*left], copies[*right])
                    .expect("the bounds are no wider than in the model"),
                Expr::If(test, then, otherwise) => exprs.if_else(copies[*test], copies[*then], copies[*otherwise]),
                Expr::Lookup(table, index) => exprs.lookup(table, copies[*index]),
            };
            copies.push(copy);
        }
        Self { model, copies }
    }

    fn faulty(&self, faults: &[Fault], exprs: &mut Exprs) -> ExprId {
        exprs.or(faults.iter().map(|fault| self.copies[fault.when]))
    }

    /// The formula with all that is about one state merged into atoms, and without `->` or `allowed`.
    fn normal(&self, formula: &Formula, exprs: &mut Exprs) -> Formula {
        let mut formula = formula.clone();
        self.normalize(&mut formula, exprs);
        formula
    }

    fn normalize(&self, formula: &mut Formula, exprs: &mut Exprs) {
        formula.operands_mut().into_iter().for_each(|operand| self.normalize(operand, exprs));
        *formula = match std::mem::replace(formula, atom(ExprId::TRUE)) {
            Formula::Atom(expr, _) => atom(self.copies[expr]),
            Formula::Allowed(agent, action) => atom(self.copies[self.model.agents[agent].actions[action].allowed]),
            Formula::Not(operand) => negation(*operand, exprs),
            Formula::And(parts) => junction(parts, ExprId::TRUE, exprs),
            Formula::Or(parts) => junction(parts, ExprId::FALSE, exprs),
            Formula::Implies(premise, conclusion) => {
                junction(vec![negation(*premise, exprs), *conclusion], ExprId::FALSE, exprs)
            }
            Formula::Iff(left, right)
                if let (&Formula::Atom(left, _), &Formula::Atom(right, _)) = (&*left, &*right) =>
            {
                atom(exprs.equal(left, right))
            }
            other => other,
        };
    }
}

fn atom(condition: ExprId) -> Formula {
    Formula::Atom(condition, String::new())
}

fn negation(formula: Formula, exprs: &mut Exprs) -> Formula {
    if let Formula::Atom(expr, _) = formula { atom(exprs.not(expr)) } else { Formula::Not(Box::new(formula)) }
}

/// A conjunction if `neutral` is true, and otherwise a disjunction.
fn junction(parts: Vec<Formula>, neutral: ExprId, exprs: &mut Exprs) -> Formula {
    let (is_and, mut conditions, mut others) = (neutral == ExprId::TRUE, Vec::new(), Vec::new());
    for part in parts {
        if let Formula::Atom(expr, _) = part { conditions.push(expr) } else { others.push(part) }
    }
    let condition = if is_and { exprs.and(conditions) } else { exprs.or(conditions) };
    if others.is_empty() || condition == exprs.not(neutral) {
        return atom(condition);
    }
    others.extend((condition != neutral).then(|| atom(condition)));
    match others.len() {
        1 => others.remove(0),
        _ if is_and => Formula::And(others),
        _ => Formula::Or(others),
    }
}

/// The condition that two normal formulas have equal atoms. It is false if they differ otherwise.
fn agreement(mut left: Formula, mut right: Formula, exprs: &mut Exprs) -> ExprId {
    let pairs = take_atoms(&mut left).into_iter().zip(take_atoms(&mut right));
    let same = Vec::from_iter(pairs.map(|(left, right)| exprs.equal(left, right)));
    if left == right { exprs.and(same) } else { ExprId::FALSE }
}

fn take_atoms(formula: &mut Formula) -> Vec<ExprId> {
    match formula {
        Formula::Atom(expr, _) => vec![std::mem::replace(expr, ExprId::TRUE)],
        _ => formula.operands_mut().into_iter().flat_map(take_atoms).collect(),
    }
}
