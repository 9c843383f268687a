//! Writes the model of a project in the PRISM language, with the same states and probabilities.
//!
//! It is a decision process, which Storm reads too, unless some property has choices on both
//! sides. Then it is a concurrent game for PRISM-games.

mod commands;
mod modules;
mod properties;
mod spelling;
#[cfg(test)]
mod tests;

use super::Checked;
use super::faults::rule_out_faults;
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{AgentId, ExprId, Formula, Language, Model, PropertyId, Timing};
use spelling::Speller;

const LANGUAGE: &str = "PRISM";

#[derive(Clone, Debug, PartialEq)]
pub struct Prism {
    pub model: String,
    pub properties: String,
    /// What whoever checks the files must know. The model has them as comments.
    pub warnings: Vec<String>,
}

/// Who makes the choices, as far as the properties tell agents apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// No coalition has a choice.
    Process,
    /// Some coalition has every choice of move, so no outcome may be left to its opponents.
    Team,
    Game,
}

/// The model, with its settings in force, and those of these properties that have a probability.
/// `control` limits the search for a model fault, which PRISM could not report.
pub fn prism(model: &Model, properties: &[PropertyId], control: &Control) -> Checked<Prism> {
    if model.language == Language::Ispl {
        return Err(inexpressible(&Place::Whole, "a model that is written in ISPL"));
    }
    let (mut kind, mut asked, mut warnings) = (Kind::Process, Vec::new(), Vec::new());
    for property in properties.iter().map(|id| &model.properties[*id]) {
        let formula = property.formula.as_ref().map_err(Clone::clone)?;
        if formula.contains(&|part| matches!(part, Formula::Chance(_))) {
            kind = kind.max(kind_of(model, formula));
            asked.push((property, formula));
        } else {
            warnings.push(format!("the property {} has no probability, and is left out", property.name));
        }
    }
    if kind != Kind::Process && model.timing == Timing::Interleaved {
        return Err(inexpressible(&Place::Whole, "a coalition with interleaved timing"));
    }
    warnings.extend((!model.fairness.is_empty()).then(|| "fairness is left out".to_owned()));
    let mut speller = Speller::new(Model { derived: Default::default(), ..model.clone() })?;
    let modules = modules::write(&mut speller, kind)?;
    let (properties, labels) = properties::write(&mut speller, kind, &asked)?;
    warnings.extend(rule_out_faults(LANGUAGE, model, asked.iter().map(|(property, _)| *property), control)?);
    let notes = warnings.iter().map(|warning| format!("// Note: {warning}.\n")).collect();
    let header = format!("{}\n", if kind == Kind::Game { "csg" } else { "mdp" });
    let parts = [notes, header, speller.definitions(), modules, labels];
    let model = Vec::from_iter(parts.into_iter().filter(|part: &String| !part.is_empty())).join("\n");
    Ok(Prism { model, properties, warnings })
}

/// The agents that may have a choice of move.
fn choosers(model: &Model) -> impl Iterator<Item = AgentId> {
    let has_choice = |id: &AgentId| model.agents[*id].moves.iter().filter(|it| it.guard != ExprId::FALSE).count() > 1;
    model.agents.indices().filter(has_choice)
}

fn kind_of(model: &Model, formula: &Formula) -> Kind {
    let own = match formula {
        Formula::Chance(odds) => kind_with(model, odds.coalition.as_deref().unwrap_or_default()),
        _ => Kind::Process,
    };
    formula.operands().into_iter().map(|operand| kind_of(model, operand)).fold(own, Kind::max)
}

fn kind_with(model: &Model, coalition: &[AgentId]) -> Kind {
    match choosers(model).partition::<Vec<_>, _>(|agent| coalition.contains(agent)) {
        (members, _) if members.is_empty() => Kind::Process,
        (_, others) if others.is_empty() => Kind::Team,
        _ => Kind::Game,
    }
}

fn inexpressible(place: &Place, construct: &str) -> Diagnostic {
    super::inexpressible(LANGUAGE, place, construct)
}
