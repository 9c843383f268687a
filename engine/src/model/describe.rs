//! Formulas as text, for messages.

use super::{AgentId, Amount, Budget, Formula, Knowledge, Model, Odds, Quantifier, Query, Relation, Size, Temporal};

/// How many parts of a long conjunction or disjunction are spelt out.
const SHOWN_PARTS: usize = 4;

impl Model {
    /// A formula for a person to read. Long lists are cut short, so it may not parse.
    pub fn describe(&self, formula: &Formula) -> String {
        let letter = |quantifier: &Quantifier| if *quantifier == Quantifier::All { "A" } else { "E" };
        match formula {
            Formula::Atom(_, text) => text.clone(),
            Formula::Allowed(agent, action) => {
                let agent = &self.agents[*agent];
                format!("allowed({}.{})", agent.name, agent.actions[*action].label())
            }
            Formula::Not(operand) => format!("not {}", self.operand(operand)),
            Formula::And(parts) if parts.is_empty() => "true".to_owned(),
            Formula::Or(parts) if parts.is_empty() => "false".to_owned(),
            Formula::And(parts) => shortened(parts.iter().map(|part| self.operand(part)), " and "),
            Formula::Or(parts) => shortened(parts.iter().map(|part| self.operand(part)), " or "),
            Formula::Implies(left, right) => format!("{} -> {}", self.operand(left), self.operand(right)),
            Formula::Iff(left, right) => format!("{} <-> {}", self.operand(left), self.operand(right)),
            Formula::Branching(quantifier, temporal) => format!("{}{}", letter(quantifier), self.temporal(temporal)),
            Formula::Knows(kind, agents, known) => match (kind, agents.as_slice()) {
                (_, [_]) => format!("K({}, {})", self.list_agents(agents), self.describe(known)),
                (Knowledge::Everybody, _) => format!("GK({{{}}}, {})", self.list_agents(agents), self.describe(known)),
                (Knowledge::Distributed, _) => {
                    format!("DK({{{}}}, {})", self.list_agents(agents), self.describe(known))
                }
                (Knowledge::Common, _) => format!("GCK({{{}}}, {})", self.list_agents(agents), self.describe(known)),
            },
            Formula::Obliged { agent, formula, .. } => {
                format!("O({}, {})", self.agents[*agent].name, self.describe(formula))
            }
            Formula::Strategy(agents, goal) => format!("<{}> {}", self.list_agents(agents), self.temporal(goal)),
            Formula::Budget(budget) => self.budget(budget),
            Formula::Chance(odds) => self.odds(odds),
            Formula::Paths(quantifier, path) => format!("{} {}", letter(quantifier), self.operand(path)),
            Formula::Linear(temporal) => self.temporal(temporal),
            Formula::Robust(formula) => format!("{} whatever the environment withholds", self.operand(formula)),
            Formula::Unsupported(_) => "…".to_owned(),
        }
    }

    /// The statement that a formula has a truth value, fit to stand inside a sentence.
    pub fn describe_as(&self, formula: &Formula, value: bool) -> String {
        match (formula, value) {
            (Formula::Not(operand), _) => self.describe_as(operand, !value),
            (_, true) => self.describe(formula),
            (_, false) => format!("not {}", self.operand(formula)),
        }
    }

    pub fn list_agents(&self, agents: &[AgentId]) -> String {
        shortened(agents.iter().map(|agent| self.agents[*agent].name.clone()), ", ")
    }

    /// Such as `energy` or `Robot[1].energy`.
    pub fn amount_name(&self, amount: &Amount) -> String {
        let holder = amount.holder.map_or_else(String::new, |holder| format!("{}.", self.agents[holder].name));
        holder + &self.resources[amount.resource].name
    }

    fn budget(&self, budget: &Budget) -> String {
        let amounts = budget.amounts.iter().map(|amount| match amount.size {
            Size::Given(size) => format!("{}={size}", self.amount_name(amount)),
            Size::Asked => format!("{}=?", self.amount_name(amount)),
            Size::Remaining => format!("{}=remaining", self.amount_name(amount)),
        });
        format!(
            "<{} : {}> {}",
            self.list_agents(&budget.coalition),
            shortened(amounts, ", "),
            self.temporal(&budget.goal)
        )
    }

    fn odds(&self, odds: &Odds) -> String {
        let coalition =
            odds.coalition.as_ref().map_or_else(String::new, |agents| format!("<{}> ", self.list_agents(agents)));
        let query = match odds.query {
            Query::Maximum => "max=?".to_owned(),
            Query::Minimum => "min=?".to_owned(),
            Query::Plain => "=?".to_owned(),
            Query::Threshold(relation, numerator, denominator) => {
                let sign = match relation {
                    Relation::Less => "<",
                    Relation::AtMost => "<=",
                    Relation::Greater => ">",
                    Relation::AtLeast => ">=",
                };
                format!("{sign}{}", numerator as f64 / denominator as f64)
            }
        };
        format!("{coalition}P{query} [{}]", self.describe(&odds.path))
    }

    fn operand(&self, formula: &Formula) -> String {
        match formula {
            Formula::And(parts) | Formula::Or(parts) if parts.len() == 1 => self.operand(&parts[0]),
            Formula::And(_) | Formula::Or(_) | Formula::Implies(..) | Formula::Iff(..) => {
                format!("({})", self.describe(formula))
            }
            Formula::Atom(_, text) if text.contains(' ') => format!("({text})"),
            _ => self.describe(formula),
        }
    }

    fn temporal(&self, temporal: &Temporal) -> String {
        let limit = |deadline: &Option<u32>| deadline.map_or_else(String::new, |rounds| format!("<={rounds}"));
        match temporal {
            Temporal::Next(operand) => format!("X {}", self.operand(operand)),
            Temporal::Eventually(goal, deadline) => format!("F{} {}", limit(deadline), self.operand(goal)),
            Temporal::Always(hold, deadline) => format!("G{} {}", limit(deadline), self.operand(hold)),
            Temporal::Until(hold, goal, deadline) => {
                format!("({} U{} {})", self.operand(hold), limit(deadline), self.operand(goal))
            }
        }
    }
}

/// Joins the first few parts, and marks that there are more.
pub fn shortened(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let mut parts: Vec<String> = parts.take(SHOWN_PARTS + 1).collect();
    if let Some(surplus) = parts.get_mut(SHOWN_PARTS) {
        *surplus = "…".to_owned();
    }
    parts.join(separator)
}
