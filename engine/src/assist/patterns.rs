//! The usual shapes of a property, as forms with blanks for conditions.

use crate::compile::allowed_action;
use crate::model::Quantifier;
use crate::syntax::{self, Binder, Comparison, DomainKind, Kind, Modal, Node, Quantified, Temporal};

/// Stands in a formula for a blank that is not filled. It is an unknown name, so the property gets
/// no verdict until it is.
pub const BLANK: &str = "_";
/// The same for a budget.
const NO_BUDGET: &str = "_=?";

/// A shape of property. [`Draft::formula`] has the formula of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    Never,
    #[default]
    Always,
    Eventually,
    AgainAndAgain,
    Possibly,
    LeadsTo,
    Recover,
    /// Of the agents of a template, or else of two conditions.
    Exclusion,
    Knows,
    CanEnsure,
    /// The same, on a budget.
    CanAfford,
    Chance,
}

/// A pattern with its blanks filled, or some of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Draft {
    pub pattern: Pattern,
    /// A name for each agent of a template in turn, and that template.
    pub each: Option<(String, String)>,
    pub first: String,
    pub second: String,
    /// Who knows, or who can ensure.
    pub agent: String,
    /// A budget such as `energy=6`, or a question about a chance such as `P>=0.9`.
    pub measure: String,
}

impl Draft {
    /// The text of the property, with [`BLANK`] for what is not filled in.
    pub fn formula(&self) -> String {
        let is_tight =
            |node: &Node| matches!(node.kind, Kind::Name(_) | Kind::Member(..) | Kind::Index(..) | Kind::Boolean(_));
        let is_closed = |node: &Node| {
            !node.contains(&|part| matches!(part.kind, Kind::Quantified(_) | Kind::If(_)) && !part.parenthesized)
                && !matches!(node.kind, Kind::Implies(..) | Kind::Iff(..))
        };
        let (p, q) = (filled(&self.first, |_| true), filled(&self.second, |_| true));
        let (tight_p, tight_q) = (filled(&self.first, is_tight), filled(&self.second, is_tight));
        let (premise, agent) = (filled(&self.first, is_closed), filled(&self.agent, |_| true));
        let or = |text: &str, blank: &str| if text.trim().is_empty() { blank } else { text.trim() }.to_owned();
        let coalition = or(&self.agent, BLANK);
        let body = match (self.pattern, &self.each) {
            (Pattern::Never, _) => format!("AG !{tight_p}"),
            (Pattern::Always, _) => format!("AG {tight_p}"),
            (Pattern::Eventually, _) => format!("AF {tight_p}"),
            (Pattern::AgainAndAgain, _) => format!("AG AF {tight_p}"),
            (Pattern::Possibly, _) => format!("EF {tight_p}"),
            (Pattern::LeadsTo, _) => format!("AG({premise} -> AF {tight_q})"),
            (Pattern::Recover, _) => format!("AG EF {tight_p}"),
            (Pattern::Exclusion, Some((name, template))) => return format!("AG count({name} in {template}: {p}) <= 1"),
            (Pattern::Exclusion, None) => format!("AG !({tight_p} and {tight_q})"),
            (Pattern::Knows, _) => format!("AG({premise} -> K({agent}, {q}))"),
            (Pattern::CanEnsure, _) => format!("<{coalition}> F {tight_p}"),
            (Pattern::CanAfford, _) => format!("<{coalition} : {}> F {tight_p}", or(&self.measure, NO_BUDGET)),
            (Pattern::Chance, _) => format!("{} [F {tight_p}]", or(&self.measure, "Pmax=?")),
        };
        self.each.as_ref().map_or(String::new(), |(name, template)| format!("forall {name} in {template}: ")) + &body
    }

    /// The draft of a formula that fits a pattern, however it is spaced and bracketed.
    pub fn of(formula: &str) -> Option<Self> {
        let body = syntax::formula(formula).ok()?.body;
        let reader = Reader { text: formula };
        match &body.kind {
            Kind::Quantified(family) if family.binder == Binder::Forall && family.filter.is_none() => {
                let draft = reader.draft(&family.body, true).filter(|draft| draft.each.is_none())?;
                Some(Self { each: Some(only_binding(family)?), ..draft })
            }
            _ => reader.draft(&body, false),
        }
    }
}

/// A blank's text, in parentheses unless it can do without.
fn filled(text: &str, stands_alone: impl Fn(&Node) -> bool) -> String {
    match text.trim() {
        "" => BLANK.to_owned(),
        text if syntax::formula(text).is_ok_and(|read| read.body.parenthesized || stands_alone(&read.body)) => {
            text.to_owned()
        }
        text => format!("({text})"),
    }
}

struct Reader<'t> {
    text: &'t str,
}

impl Reader<'_> {
    fn draft(&self, node: &Node, is_for_each: bool) -> Option<Draft> {
        if let Some(goal) = eventually(node, Quantifier::All) {
            return self.fill(Pattern::Eventually, goal, None);
        }
        if let Some(goal) = eventually(node, Quantifier::Exists) {
            return self.fill(Pattern::Possibly, goal, None);
        }
        let Some(invariant) = always(node) else { return self.measured(node) };
        let special = match &invariant.kind {
            Kind::Not(inner) => match &inner.kind {
                Kind::And(parts) if parts.len() == 2 && !is_for_each => {
                    self.fill(Pattern::Exclusion, &parts[0], parts.get(1))
                }
                _ => self.fill(Pattern::Never, inner, None),
            },
            Kind::Implies(premise, conclusion) => self.response(premise, conclusion),
            Kind::Compare(Comparison::AtMost, count, most) if most.kind == Kind::Number(1) => self.at_most_one(count),
            Kind::Quantified(pairs) => self.no_two(pairs),
            _ => [(Quantifier::Exists, Pattern::Recover), (Quantifier::All, Pattern::AgainAndAgain)]
                .into_iter()
                .find_map(|(quantifier, pattern)| self.fill(pattern, eventually(invariant, quantifier)?, None)),
        };
        let special = special.filter(|draft| !is_for_each || draft.each.is_none());
        special.or_else(|| self.fill(Pattern::Always, invariant, None))
    }

    /// The patterns about strategies, budgets and chances of getting somewhere.
    fn measured(&self, node: &Node) -> Option<Draft> {
        let (pattern, members, goal, measure) = match modal(node)? {
            Modal::Strategy(members, goal) => (Pattern::CanEnsure, &members[..], goal, ""),
            Modal::Budget(members, amounts, goal) => {
                let rest = &self.text[amounts.first()?.0.span.start..];
                let end = super::loose::words(rest).into_iter().find(|word| word.1 == ">")?.2.start;
                (Pattern::CanAfford, &members[..], goal, &rest[..end])
            }
            Modal::Chance(None, _, path) if let Some(Modal::Linear(goal)) = modal(path) => (
                Pattern::Chance,
                &[][..],
                goal,
                self.text[node.span.clone()].trim_start_matches('(').split('[').next()?,
            ),
            _ => return None,
        };
        let Temporal::Eventually(goal, None) = goal else { return None };
        if members.is_empty() && pattern != Pattern::Chance {
            return None;
        }
        let agent = members.iter().map(|member| self.blank(member)).collect::<Option<Vec<_>>>()?.join(", ");
        let measure = Some(measure.trim()).filter(|measure| *measure != NO_BUDGET).unwrap_or_default().to_owned();
        Some(Draft { agent, measure, ..self.fill(pattern, goal, None)? })
    }

    fn response(&self, premise: &Node, conclusion: &Node) -> Option<Draft> {
        match modal(conclusion)? {
            Modal::Knows(agent, fact) => {
                Some(Draft { agent: self.blank(agent)?, ..self.fill(Pattern::Knows, premise, Some(fact))? })
            }
            _ => self.fill(Pattern::LeadsTo, premise, Some(eventually(conclusion, Quantifier::All)?)),
        }
    }

    fn at_most_one(&self, count: &Node) -> Option<Draft> {
        let Kind::Quantified(count) = &count.kind else { return None };
        let each = only_binding(count).filter(|_| count.binder == Binder::Count && count.filter.is_none())?;
        Some(Draft { each: Some(each), ..self.fill(Pattern::Exclusion, &count.body, None)? })
    }

    fn no_two(&self, pairs: &Quantified) -> Option<Draft> {
        let (name, template, condition) = exclusive_pairs(self.text, pairs)?;
        Some(Draft {
            each: Some((name.to_owned(), template.to_owned())),
            ..self.fill(Pattern::Exclusion, condition, None)?
        })
    }

    fn fill(&self, pattern: Pattern, first: &Node, second: Option<&Node>) -> Option<Draft> {
        let second = second.map_or(Some(String::new()), |second| self.blank(second))?;
        Some(Draft { pattern, first: self.blank(first)?, second, ..Draft::default() })
    }

    /// Only a condition on one state fits in a blank.
    fn blank(&self, node: &Node) -> Option<String> {
        let text = &self.text[node.span.clone()];
        let text = if node.parenthesized { text[1..text.len() - 1].trim() } else { text };
        let is_plain = !node.contains(&|part| modal(part).is_some() || allowed_action(part).is_some());
        is_plain.then(|| if text == BLANK { String::new() } else { text.to_owned() })
    }
}

/// The `i`, the template and the `p(i)` of `forall i, j in T: i != j -> !(p(i) and p(j))`, or of its
/// form with `where`.
fn exclusive_pairs<'n, 't>(text: &str, pairs: &'n Quantified<'t>) -> Option<(&'t str, &'t str, &'n Node<'t>)> {
    let (Binder::Forall, [i, j]) = (pairs.binder, pairs.bindings.as_slice()) else { return None };
    let DomainKind::Named(template) = i.domain.kind else { return None };
    let template = Some(template).filter(|_| i.domain.kind == j.domain.kind)?;
    let (differ, claim) = match (&pairs.filter, &pairs.body.kind) {
        (Some(filter), _) => (filter, &pairs.body),
        (None, Kind::Implies(premise, conclusion)) => (&**premise, &**conclusion),
        _ => return None,
    };
    let (Kind::Compare(Comparison::NotEqual, left, right), Kind::Not(both)) = (&differ.kind, &claim.kind) else {
        return None;
    };
    let Kind::And(parts) = &both.kind else { return None };
    let [first, second] = parts.as_slice() else { return None };
    let (i, j) = (i.name.text, j.name.text);
    let words =
        |node: &Node| Vec::from_iter(super::loose::words(&text[node.span.clone()]).into_iter().map(|word| word.1));
    let for_j = Vec::from_iter(words(first).into_iter().map(|word| if word == i { j } else { word }));
    let is_symmetric = !words(first).contains(&j) && for_j == words(second);
    (is_symmetric && i != j && (left.as_name(), right.as_name()) == (Some(i), Some(j))).then_some((i, template, first))
}

fn only_binding(quantified: &Quantified) -> Option<(String, String)> {
    let [only] = quantified.bindings.as_slice() else { return None };
    let DomainKind::Named(template) = only.domain.kind else { return None };
    Some((only.name.text.to_owned(), template.to_owned()))
}

fn modal<'n, 't>(node: &'n Node<'t>) -> Option<&'n Modal<'t>> {
    if let Kind::Modal(modal) = &node.kind { Some(modal) } else { None }
}

fn always<'n, 't>(node: &'n Node<'t>) -> Option<&'n Node<'t>> {
    if let Modal::Branching(Quantifier::All, Temporal::Always(operand, None)) = modal(node)? {
        Some(operand)
    } else {
        None
    }
}

fn eventually<'n, 't>(node: &'n Node<'t>, wanted: Quantifier) -> Option<&'n Node<'t>> {
    match modal(node)? {
        Modal::Branching(quantifier, Temporal::Eventually(goal, None)) if *quantifier == wanted => Some(goal),
        _ => None,
    }
}
