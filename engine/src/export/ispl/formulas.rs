//! Unfolded formulas as text, and the propositions and groups that they need.

use indexmap::IndexMap;

use super::spelling::identifiers;
use super::{Checked, inexpressible};
use crate::diagnostic::Place;
use crate::export::identifiers::Identifiers;
use crate::model::{AgentId, ExprId, Formula, Knowledge, Model, Quantifier, Temporal};

/// Operators as words, the longer ones first.
const WORDS: [(&str, &str); 12] = [
    ("<->", " iff "),
    ("->", " implies "),
    ("==", " is "),
    ("!=", " is not "),
    ("<=", " at most "),
    (">=", " at least "),
    ("<", " below "),
    (">", " above "),
    ("!", " not "),
    ("+", " plus "),
    ("*", " times "),
    ("%", " mod "),
];

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Fairness,
    Ctl,
    Ltl,
    CtlStar,
}

pub struct FormulaWriter<'w> {
    model: &'w Model,
    agents: &'w [String],
    section: Section,
    /// MCMAS confuses a group with a proposition of the same name.
    names: Identifiers,
    /// By condition, and by whether it is for fairness: MCMAS misreads one that is used both ways.
    pub propositions: IndexMap<(ExprId, bool), (String, Place)>,
    pub groups: IndexMap<Vec<AgentId>, String>,
    place: Place,
}

impl<'w> FormulaWriter<'w> {
    pub fn new(model: &'w Model, agents: &'w [String]) -> Self {
        let (propositions, groups, place) = Default::default();
        Self { model, agents, section: Section::Ctl, names: identifiers(), propositions, groups, place }
    }

    pub fn fairness(&mut self, formula: &Formula) -> String {
        (self.section, self.place) = (Section::Fairness, Place::Whole);
        self.text(formula)
    }

    pub fn property(&mut self, formula: &Formula, place: &Place) -> Checked<String> {
        let has_paths = formula.contains(&|part| matches!(part, Formula::Paths(..)));
        if has_paths && formula.contains(&|part| matches!(part, Formula::Branching(..) | Formula::Strategy(..))) {
            return Err(inexpressible(place, "a path formula together with CTL operators or strategies"));
        }
        let prefix;
        (self.section, prefix) = match formula {
            Formula::Paths(Quantifier::All, path) if is_ltl(path) => (Section::Ltl, "LTL "),
            _ if has_paths => (Section::CtlStar, "CTL* "),
            _ => (Section::Ctl, ""),
        };
        self.place = place.clone();
        Ok(format!("{prefix}{}", self.text(formula)))
    }

    fn text(&mut self, formula: &Formula) -> String {
        let letter = |quantifier: &Quantifier| if *quantifier == Quantifier::All { "A" } else { "E" };
        match formula {
            Formula::Atom(condition, label) => self.proposition(*condition, label),
            Formula::Not(operand) => format!("!{}", self.operand(operand)),
            Formula::And(parts) => self.joined(parts.iter(), " and "),
            Formula::Or(parts) => self.joined(parts.iter(), " or "),
            Formula::Implies(left, right) => self.joined([&**left, right].into_iter(), " -> "),
            Formula::Branching(quantifier, goal) => format!("{}{}", letter(quantifier), self.temporal(goal)),
            Formula::Strategy(agents, goal) => format!("<{}>{}", self.group(agents), self.temporal(goal)),
            Formula::Linear(goal) => self.temporal(goal),
            Formula::Paths(_, path) if self.section == Section::Ltl => self.text(path),
            Formula::Paths(quantifier, path) => format!("{}({})", letter(quantifier), self.text(path)),
            Formula::Knows(kind, agents, known) => {
                let (operator, who) = match (kind, &agents[..]) {
                    (_, [agent]) => ("K", self.agents[agent.index()].clone()),
                    (Knowledge::Everybody, _) => ("GK", self.group(agents)),
                    (Knowledge::Distributed, _) => ("DK", self.group(agents)),
                    (Knowledge::Common, _) => ("GCK", self.group(agents)),
                };
                format!("{operator}({who}, {})", self.text(known))
            }
            _ => unreachable!("unfolding removes every other operator"),
        }
    }

    fn temporal(&mut self, goal: &Temporal) -> String {
        let (operator, operand) = match goal {
            Temporal::Next(operand) => ("X", operand),
            Temporal::Eventually(operand, _) => ("F", operand),
            Temporal::Always(operand, _) => ("G", operand),
            Temporal::Until(hold, goal, _) => return format!("({} U {})", self.operand(hold), self.operand(goal)),
        };
        match operand {
            Formula::Atom(..) => format!("{operator} {}", self.text(operand)),
            _ => format!("{operator}({})", self.text(operand)),
        }
    }

    fn joined<'f>(&mut self, parts: impl Iterator<Item = &'f Formula>, connective: &str) -> String {
        parts.map(|part| self.operand(part)).collect::<Vec<_>>().join(connective)
    }

    /// In path formulas, `!` and MCMAS's temporal operators reach further than they seem to.
    fn operand(&mut self, formula: &Formula) -> String {
        let is_tight = match formula {
            Formula::Atom(..) | Formula::Knows(..) => true,
            Formula::And(_) | Formula::Or(_) | Formula::Implies(..) => false,
            _ => matches!(self.section, Section::Ctl | Section::Fairness),
        };
        if is_tight { self.text(formula) } else { format!("({})", self.text(formula)) }
    }

    fn proposition(&mut self, condition: ExprId, label: &str) -> String {
        let define = || {
            let name = match condition {
                ExprId::TRUE => "anywhere".to_owned(),
                ExprId::FALSE => "nowhere".to_owned(),
                _ => WORDS.iter().fold(label.to_owned(), |name, (symbol, word)| name.replace(symbol, word)),
            };
            (self.names.fresh(&name), self.place.clone())
        };
        self.propositions.entry((condition, self.section == Section::Fairness)).or_insert_with(define).0.clone()
    }

    fn group(&mut self, agents: &[AgentId]) -> String {
        let all = &self.model.agents;
        let define = || {
            let first = &all[agents[0]];
            let template = all.indices().filter(|agent| all[*agent].machine == first.machine);
            self.names.fresh(&match agents.len() > 1 && template.eq(agents.iter().copied()) {
                true => format!("every {}", first.template),
                false => agents.iter().fold("team".to_owned(), |name, agent| name + " " + &all[*agent].name),
            })
        };
        self.groups.entry(agents.to_vec()).or_insert_with(define).clone()
    }
}

/// In LTL, only knowledge starts a new path.
fn is_ltl(path: &Formula) -> bool {
    match path {
        Formula::Knows(_, _, known) if let Formula::Paths(Quantifier::All, path) = &**known => is_ltl(path),
        Formula::Paths(..) => false,
        _ => path.operands().into_iter().all(is_ltl),
    }
}
