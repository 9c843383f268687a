//! Formulas with probabilities. Their conditions become labels of the model.

use indexmap::IndexMap;

use super::modules::player;
use super::spelling::Speller;
use super::{Checked, Kind, inexpressible, kind_with};
use crate::chance::condition_of;
use crate::diagnostic::Place;
use crate::model::{ExprId, Formula, Odds, Property, Query, Relation, Temporal};

struct Writer<'s> {
    speller: &'s mut Speller,
    kind: Kind,
    origin: Place,
    labels: IndexMap<ExprId, String>,
}

/// The text of the properties, and that of the labels.
pub fn write(speller: &mut Speller, kind: Kind, asked: &[(&Property, &Formula)]) -> Checked<(String, String)> {
    let (mut writer, mut text) =
        (Writer { speller, kind, origin: Place::Whole, labels: IndexMap::new() }, String::new());
    for (property, formula) in asked {
        writer.origin = property.origin.clone();
        let mut spelt = match formula {
            Formula::Chance(odds) => writer.odds(odds)?,
            _ => writer.formula(formula)?,
        };
        if writer.speller.start.is_none() {
            spelt = format!("filter({}, {spelt}, \"init\")", over_initial_states(formula));
        }
        text += &format!("\"{}\": {spelt};\n", writer.speller.names.fresh(&property.name));
    }
    let Writer { speller, labels, .. } = writer;
    let label = |(condition, name)| Ok(format!("label \"{name}\" = {};\n", speller.condition(condition)?));
    Ok((text, labels.into_iter().map(label).collect::<Checked<_>>()?))
}

/// The opponents choose the initial state.
fn over_initial_states(formula: &Formula) -> &'static str {
    match formula {
        Formula::Chance(odds) if matches!(odds.query, Query::Threshold(..)) => "forall",
        Formula::Chance(odds) if (odds.query == Query::Minimum) == odds.coalition.is_some() => "max",
        Formula::Chance(_) => "min",
        _ => "forall",
    }
}

impl Writer<'_> {
    /// It needs no further parentheses.
    fn formula(&mut self, formula: &Formula) -> Checked<String> {
        if let Some(condition) = condition_of(&mut self.speller.model, formula) {
            let name = self.labels.entry(condition).or_insert_with(|| {
                let text = self.speller.model.describe(formula);
                self.speller.names.fresh(&format!("is {text}"))
            });
            return Ok(format!("\"{name}\""));
        }
        let mut joined = |sign: &str| {
            let parts = formula.operands().into_iter().map(|part| self.formula(part));
            Ok(parts.collect::<Checked<Vec<_>>>()?.join(sign))
        };
        let text: Checked<String> = match formula {
            Formula::Not(_) => joined("").map(|operand| format!("!{operand}")),
            Formula::And(_) => joined(" & "),
            Formula::Or(_) => joined(" | "),
            Formula::Implies(..) => joined(" | ").map(|both| format!("!{both}")),
            Formula::Iff(..) => joined(" <=> "),
            Formula::Linear(temporal) => self.temporal(temporal),
            Formula::Chance(odds) if matches!(odds.query, Query::Threshold(..)) => self.odds(odds),
            _ => Err(inexpressible(
                &self.origin,
                &format!("{} in or around a probability", self.speller.model.describe(formula)),
            )),
        };
        Ok(format!("({})", text?))
    }

    fn temporal(&mut self, temporal: &Temporal) -> Checked<String> {
        let limit = temporal.deadline().map_or_else(String::new, |rounds| format!("<={rounds}"));
        Ok(match temporal {
            Temporal::Next(operand) => format!("X {}", self.formula(operand)?),
            Temporal::Eventually(goal, _) => format!("F{limit} {}", self.formula(goal)?),
            Temporal::Always(hold, _) => format!("G{limit} {}", self.formula(hold)?),
            Temporal::Until(hold, goal, _) => format!("{} U{limit} {}", self.formula(hold)?, self.formula(goal)?),
        })
    }

    /// A threshold of a decision process is about every way of choosing, and one of a game about some way.
    fn odds(&mut self, odds: &Odds) -> Checked<String> {
        let (model, members) = (&self.speller.model, odds.coalition.as_deref().unwrap_or_default());
        let is_powerless = kind_with(model, members) == Kind::Process;
        let prefix = match self.kind {
            Kind::Game => {
                let players = model.agents.indices().filter(|agent| is_powerless || members.contains(agent));
                format!("<<{}>> ", Vec::from_iter(players.map(player)).join(", "))
            }
            _ => String::new(),
        };
        let path = match &odds.path {
            Formula::Linear(temporal) => self.temporal(temporal)?,
            path => self.formula(path)?,
        };
        let Query::Threshold(relation, numerator, denominator) = odds.query else {
            let maximises = (odds.query != Query::Minimum) != (is_powerless && odds.coalition.is_some());
            return Ok(format!("{prefix}P{}=? [ {path} ]", if maximises { "max" } else { "min" }));
        };
        let [same, opposite] = match relation {
            Relation::Less => ["<", ">="],
            Relation::AtMost => ["<=", ">"],
            Relation::Greater => [">", "<="],
            Relation::AtLeast => [">=", "<"],
        };
        let [numerator, denominator] = [numerator, denominator].map(|part| self.speller.model.exprs.constant(part));
        let level = self.speller.fraction(numerator, denominator)?;
        Ok(match is_powerless == (self.kind == Kind::Game) {
            true => format!("!({prefix}P{opposite}{level} [ {path} ])"),
            false => format!("{prefix}P{same}{level} [ {path} ]"),
        })
    }
}
