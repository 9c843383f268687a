//! The tree of subformulas, told as one sentence for each run.

use super::tree::{Cursor, Ground, Node, Steps};
use super::words::{looping, step_name, values, words};
use crate::check::Run;
use crate::logic::Claim;
use crate::model::{Domain, ENVIRONMENT, Formula, Model, shortened};

/// A longer story is cut short. The tree has the rest.
const MOST_CLAUSES: usize = 10;

struct Teller<'a> {
    model: &'a Model,
    runs: &'a [Run],
    /// The run whose steps need no "of run 2".
    home: usize,
    /// The step that was named last.
    named: Option<Cursor>,
    clauses_left: usize,
}

/// The first run's caption tells the whole story, and another's the part for which it was started.
pub fn captions(model: &Model, runs: &[Run], root: &Node) -> Vec<(usize, String)> {
    let teller = |home| Teller { model, runs, home, named: None, clauses_left: MOST_CLAUSES };
    let others = root.walk().filter_map(|(_, node)| {
        let run = node.ground.witness().filter(|run| *run != node.at.run)?;
        Some((run, teller(run).branch(node)))
    });
    // Every clause begins with a word of the teller's own.
    let sentence = |clause: String| format!("{}{}.", clause[..1].to_uppercase(), clause[1..].trim_end_matches('.'));
    [(0, teller(0).clause(root))].into_iter().chain(others).map(|(run, clause)| (run, sentence(clause))).collect()
}

impl Teller<'_> {
    fn branch(&mut self, node: &Node) -> String {
        let Ground::Confused { observer, there } = &node.ground else { return self.clause(node) };
        let (who, other) = (self.model.list_agents(observer), step_name(node.at, self.home));
        self.named = Some(*there);
        format!("to {who}, step {} looks like {other}, although here {}", there.step, self.clause(&node.below[0]))
    }

    fn clause(&mut self, node: &Node) -> String {
        let Some(left) = self.clauses_left.checked_sub(1) else { return "…".to_owned() };
        self.clauses_left = left;
        let (model, claim) = (self.model, node.claim);
        match &node.ground {
            _ if claim.formula.is_plain() => self.when(node.at) + &self.facts(&[node]),
            Ground::Stated | Ground::NoRoom => self.when(node.at) + &words(model, claim),
            Ground::Operands { .. } => self.list(&node.below, matches!(claim.formula, Formula::Implies(..))),
            Ground::Reaches { has_hold: false, .. } => self.list(&node.below, false),
            Ground::Reaches { end, has_hold: true } => {
                let (last, hold) = (step_name(Cursor { step: end.step - 1, ..*end }, self.home), &node.below[0]);
                format!("up to {last}, {}, and {}", words(model, hold.claim), self.list(&node.below[1..], false))
            }
            Ground::Lasts(run) => self.lasting(&node.below[0], *run),
            Ground::Shape(run) => self.shape(claim, Cursor { run: *run, ..node.at }),
            Ground::Pruned(run) => self.pruning(claim, Cursor { run: *run, ..node.at }),
            Ground::Confused { .. } => {
                format!("{}{}, because {}", self.when(node.at), words(model, claim), self.confusion(node))
            }
            Ground::Untrue => {
                format!(
                    "{}{}, because in fact {}",
                    self.when(node.at),
                    words(model, claim),
                    self.clause(&node.below[0])
                )
            }
            Ground::Green { agent, there } => {
                let (when, agent) = (self.when(node.at), &model.agents[*agent].name);
                format!("{when}{}, because {agent} is green at {}", words(model, claim), self.over_there(*there, node))
            }
        }
    }

    /// Facts come first. What follows a premise is in contrast to it.
    fn list(&mut self, nodes: &[Node], is_contrast: bool) -> String {
        let (plain, modal): (Vec<&Node>, Vec<&Node>) = nodes.iter().partition(|node| node.claim.formula.is_plain());
        let mut clauses = Vec::from_iter(plain.first().map(|first| self.when(first.at) + &self.facts(&plain)));
        for node in modal {
            let is_last = self.clauses_left == 0;
            clauses.push(self.clause(node));
            if is_last {
                break;
            }
        }
        clauses.join(if is_contrast { ", yet " } else { ", and " })
    }

    /// The atoms below some plain claims. A comparison of numbers comes with them.
    fn facts(&self, nodes: &[&Node]) -> String {
        let mut facts: Vec<String> = Vec::new();
        for (_, node) in nodes.iter().flat_map(|node| node.walk()) {
            let Formula::Atom(condition, _) = node.claim.formula else { continue };
            let read = self.model.exprs.reads([*condition]).variables.into_iter();
            let numbers = read.filter(|id| matches!(self.model.variables[*id].domain, Domain::Integer { .. }));
            let state = &self.runs[node.at.run].trace.states[node.at.step];
            let fact = match values(self.model, &Vec::from_iter(numbers), state) {
                numbers if numbers.is_empty() => words(self.model, node.claim),
                numbers => format!("{} ({numbers})", words(self.model, node.claim)),
            };
            facts.extend((!facts.contains(&fact)).then_some(fact));
        }
        shortened(facts.into_iter(), " and ")
    }

    fn lasting(&mut self, hold: &Node, run: usize) -> String {
        let (first, lasts) = (step_name(Cursor { run, ..hold.at }, self.home), words(self.model, hold.claim));
        self.named = None;
        match hold.steps {
            Steps::From(_) => format!(
                "from {first} on, {lasts}, and that lasts forever, as the run {}",
                looping(&self.runs[run].trace)
            ),
            Steps::Between(_, last) => format!("from {first} to the deadline at step {last}, {lasts}"),
            Steps::At(_) => format!("at the deadline, which is {first}, {lasts}"),
        }
    }

    fn shape(&mut self, claim: Claim, at: Cursor) -> String {
        let (verb, path) = (if claim.value { "satisfies" } else { "breaks" }, claim.formula.operands()[0]);
        self.named = None;
        let (from, path) = (step_name(at, self.home), self.model.describe(path));
        format!("from {from} on, a run that {} forever {verb} {path}", looping(&self.runs[at.run].trace))
    }

    fn pruning(&mut self, claim: Claim, at: Cursor) -> String {
        let (environment, enforced) = (&self.model.agents[ENVIRONMENT], Claim::new(claim.formula.operands()[0], false));
        let first = self.runs[at.run].withheld.iter().find(|(step, _)| *step >= at.step);
        let means = first.map_or(String::new(), |(step, moves)| {
            let names = shortened(environment.describe_moves(moves).into_iter(), ", ");
            format!(", beginning by withholding {names} at step {step}")
        });
        self.named = None;
        let (from, enforced) = (step_name(at, self.home), words(self.model, enforced));
        format!("from {from} on, {} can see to it that {enforced}{means}", environment.name)
    }

    /// A chain for common knowledge names the claim only once.
    fn confusion(&mut self, node: &Node) -> String {
        let Ground::Confused { observer, there } = &node.ground else { return self.clause(node) };
        let (who, next) = (self.model.list_agents(observer), &node.below[0]);
        if std::ptr::eq(next.claim.formula, node.claim.formula) && self.clauses_left > 0 {
            self.clauses_left -= 1;
            let there = step_name(*there, self.home);
            return format!("{who} cannot tell that step from {there}, and {}", self.confusion(next));
        }
        format!("{who} cannot tell that step from {}", self.over_there(*there, node))
    }

    fn over_there(&mut self, there: Cursor, node: &Node) -> String {
        self.named = Some(there);
        format!("{}, where {}", step_name(there, self.home), self.clause(&node.below[0]))
    }

    fn when(&mut self, at: Cursor) -> String {
        if self.named.replace(at) == Some(at) { String::new() } else { format!("at {}, ", step_name(at, self.home)) }
    }
}
