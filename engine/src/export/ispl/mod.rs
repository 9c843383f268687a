//! Writes the model of a project as ISPL, with the same verdicts.
//!
//! The stages are: unfold budgets and what else ISPL lacks, group moves into actions, give each variable its
//! lines, decide which agent holds it, and spell it all out.

mod budgets;
mod condition;
mod evolution;
mod expressions;
mod formulas;
mod polynomial;
mod protocols;
mod sections;
mod spelling;
mod unfolding;
mod values;

use std::borrow::Cow;

use index_vec::{IndexVec, index_vec};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Checked;
use super::faults::rule_out_faults;
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::unsupported;
use crate::model::{
    AgentId, ENVIRONMENT, ExprId, Fairness, Formula, Language, Model, Property, PropertyId, RuleId, Temporal, UpdateId,
    VarId,
};
use crate::source::Options;
use condition::{Condition, Simplifier, Subject};
use expressions::Cases;
use formulas::FormulaWriter;
use protocols::Party;
use sections::{section, wrapped};
use spelling::{Reader, Spelling, party_names};
use unfolding::{unfolded, with_fair_states};
use values::Values;

/// MCMAS wraps larger literals.
const LARGEST_NUMBER: u64 = i32::MAX as u64;

const LANGUAGE: &str = "ISPL";

#[derive(Clone, Debug, PartialEq)]
pub struct Ispl {
    pub text: String,
    /// What whoever checks the file must know. The text has them as comments.
    pub warnings: Vec<String>,
}

struct Exporter<'m> {
    model: &'m Model,
    simplifier: Simplifier,
    conditions: FxHashMap<ExprId, Condition>,
    cases: FxHashMap<ExprId, Cases>,
    /// Where each rule fires or, if ISPL makes the choice among rules, where it can.
    fired: FxHashMap<(UpdateId, RuleId), Condition>,
    parties: Vec<Party>,
    lines: IndexVec<VarId, Cases>,
    holders: IndexVec<VarId, AgentId>,
    /// The agents, other than the environment, that see each variable.
    viewers: IndexVec<VarId, Vec<AgentId>>,
    /// A construct that could not be translated, which [`Self::proceed`] gives its place.
    obstacle: Option<String>,
}

/// The model of a project, with its settings in force and these properties as its formulas.
/// `control` limits the search for a model fault, which ISPL could not report.
pub fn ispl(model: &Model, properties: &[PropertyId], control: &Control) -> Checked<Ispl> {
    if model.language == Language::Ispl {
        return Err(Diagnostic::error(Place::Whole, "this model is written in ISPL already"));
    }
    if model.agents.len() == 1 {
        return Err(inexpressible(&Place::Whole, "a model without agents"));
    }
    let (without_budgets, mut warnings) = budgets::unfolded(model, properties, control)?;
    let (original, model) = (model, &*for_export(&without_budgets, properties));
    let formulas = properties.iter().map(|id| formula(model, &model.properties[*id])).collect::<Checked<Vec<_>>>()?;
    let mut fair = with_fair_states(model)?;
    warnings.extend((fair.variables.len() > model.variables.len()).then(|| {
        "ISPL has fair states but no fair actions, so hidden variables record who acted; they add states and change no verdict"
            .to_owned()
    }));
    guard_strategies(&mut fair, &formulas);
    let body = Exporter::new(&fair)?.write(&formulas)?;
    warnings.extend(rule_out_faults(
        LANGUAGE,
        original,
        properties.iter().map(|id| &original.properties[*id]),
        control,
    )?);
    let remarks = warnings.iter().map(|warning| format!("-- Note: {warning}."));
    let lines: Vec<String> = remarks.chain(body.iter().flat_map(|line| wrapped(line))).collect();
    let text = lines.join("\n") + "\n";
    match crate::ispl::compile(&text, &Options::default()) {
        Ok(_) => Ok(Ispl { text, warnings }),
        Err(mistakes) => {
            Err(Diagnostic::error(Place::Whole, format!("the ISPL would not be readable: {}", mistakes[0])))
        }
    }
}

/// A model whose derived variables, if it still has any, are to be left out. That makes far shorter
/// ISPL, but shows vehicles to each other, so it is not done where knowledge matters.
fn for_export<'m>(model: &'m Model, properties: &[PropertyId]) -> Cow<'m, Model> {
    let mut formulas =
        properties.iter().flat_map(|id| &model.properties[*id].formula).chain(model.recurring_formulas());
    match formulas.any(|formula| formula.contains(&|part| matches!(part, Formula::Knows(..)))) {
        _ if model.derived.is_empty() => Cow::Borrowed(model),
        true => Cow::Owned(Model { derived: Default::default(), ..model.clone() }),
        false => Cow::Owned(model.with_definitions_inlined()),
    }
}

fn inexpressible(place: &Place, construct: &str) -> Diagnostic {
    super::inexpressible(LANGUAGE, place, construct)
}

fn formula<'m>(model: &Model, property: &'m Property) -> Checked<(&'m Property, Formula)> {
    let formula = property.formula.as_ref().map_err(Diagnostic::clone)?;
    let unfolded = unfolded(model, formula, &property.origin);
    let unfolded = unfolded.map_err(|refusal| refusal.with_remedy(format!("switch off \"{}\"", property.name)))?;
    match unsupported(model, formula) {
        Some(reason) => Err(inexpressible(&property.origin, &format!("\"{}\": {reason}", property.name))),
        None => Ok((property, unfolded)),
    }
}

/// MCMAS crashes on `<g>(f U h)` without fairness. A condition that always holds prevents that.
fn guard_strategies(model: &mut Model, formulas: &[(&Property, Formula)]) {
    let is_until = |part: &Formula| matches!(part, Formula::Strategy(_, goal) if matches!(**goal, Temporal::Until(..)));
    if model.fairness.is_empty() && formulas.iter().any(|(_, formula)| formula.contains(&is_until)) {
        model.fairness.push(Fairness::Recurring(Formula::Atom(ExprId::TRUE, String::new())));
    }
}

impl<'m> Exporter<'m> {
    fn new(model: &'m Model) -> Checked<Self> {
        let mut simplifier = Simplifier::default();
        for (id, variable) in model.variables.iter_enumerated() {
            let bounds = variable.domain.bounds();
            if bounds.low.unsigned_abs().max(bounds.high.unsigned_abs()) > LARGEST_NUMBER {
                return Err(inexpressible(&variable.origin, &format!("a range with numbers beyond {LARGEST_NUMBER}")));
            }
            simplifier.possible.insert(Subject::Variable(id), bounds.into());
        }
        let mut viewers = index_vec![Vec::new(); model.variables.len()];
        for (id, agent) in model.agents.iter_enumerated().filter(|(id, _)| *id != ENVIRONMENT) {
            agent.view.iter().for_each(|seen| viewers[seen.variable].push(id));
        }
        let (conditions, cases, fired, parties, holders, obstacle) = Default::default();
        let lines = index_vec![Cases::new(); model.variables.len()];
        Ok(Self { model, simplifier, conditions, cases, fired, parties, lines, holders, viewers, obstacle })
    }

    fn write(mut self, formulas: &[(&Property, Formula)]) -> Checked<Vec<String>> {
        self.define_protocols()?;
        self.define_evolution()?;
        self.choose_holders();
        let (initial, parties) = (self.initial_values()?, party_names(&self));
        let mut writer = FormulaWriter::new(self.model, &parties);
        let mut formulae = Vec::new();
        for (property, formula) in formulas {
            formulae.push(format!("-- {}", property.name.replace(char::is_control, " ")));
            formulae.push(writer.property(formula, &property.origin)? + ";");
        }
        if formulae.is_empty() {
            formulae.push("-- ISPL needs a formula, and the project has none that is switched on.".to_owned());
            formulae.push(writer.property(&Formula::Atom(ExprId::TRUE, String::new()), &Place::Whole)? + ";");
        }
        let fairness: Vec<String> =
            self.model.recurring_formulas().map(|formula| writer.fairness(formula) + ";").collect();
        let mut propositions = Vec::new();
        for ((condition, _), (name, place)) in &writer.propositions {
            propositions.push((name, self.condition(*condition)));
            self.proceed(place)?;
        }
        let spelling = Spelling::new(&self, &parties);
        let define = |(name, condition)| format!("{name} if {};", spelling.condition(&condition, Reader::Evaluation));
        let groups = writer.groups.iter().map(|(agents, name)| {
            format!("{name} = {{{}}};", Vec::from_iter(agents.iter().map(|agent| &*parties[agent.index()])).join(", "))
        });
        let mut blocks = vec![vec!["Semantics = SingleAssignment;".to_owned()]];
        blocks.extend((0..parties.len()).map(|party| spelling.agent(party, &initial)));
        blocks.push(section("Evaluation", propositions.into_iter().map(define)));
        blocks.push(section("InitStates", spelling.initial_states(&initial)));
        blocks.extend((!writer.groups.is_empty()).then(|| section("Groups", groups)));
        blocks.extend((!fairness.is_empty()).then(|| section("Fairness", fairness)));
        blocks.push(section("Formulae", formulae));
        Ok(blocks.join(&String::new()))
    }

    /// The values that each variable can start with.
    fn initial_values(&mut self) -> Checked<IndexMap<VarId, Values>> {
        let variables = self.model.variables.iter_enumerated().filter(|(id, _)| !self.model.is_derived(*id));
        let mut initial: IndexMap<VarId, Values> =
            variables.map(|(id, own)| (id, own.domain.bounds().into())).collect();
        let tests = match self.condition(self.model.initial) {
            Condition::Junction(true, tests) => tests,
            only => vec![only],
        };
        self.proceed(&Place::Whole)?;
        for test in tests {
            let Condition::In(Subject::Variable(variable), values) = test else {
                return Err(inexpressible(&Place::Whole, "initial values that depend on each other"));
            };
            initial[&variable] = initial[&variable].intersect(&values);
        }
        Ok(initial)
    }

    /// Blames the place for whatever could not be translated since the last call.
    fn proceed(&self, place: &Place) -> Checked<()> {
        match &self.obstacle {
            Some(construct) => Err(inexpressible(place, construct)),
            None if self.simplifier.is_exhausted() => {
                Err(inexpressible(place, "this in a condition of bearable length"))
            }
            None => Ok(()),
        }
    }
}
