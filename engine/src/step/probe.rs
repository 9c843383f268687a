//! Expressions that are read off one state at a time: watches, goals and expectations.

use crate::diagnostic::{Diagnostic, Place};
use crate::model::{Domain, ExprId, Fault, Formula, Model, State, VarId};
use crate::source::{Options, Source};

/// A compiled expression about one state.
#[derive(Clone, Debug)]
pub struct Probe {
    pub expr: ExprId,
    /// States in which it has no value.
    pub faults: Vec<Fault>,
    /// Of the values from 0 on. Any other value is a number.
    pub names: Vec<String>,
    pub is_condition: bool,
}

impl Probe {
    /// The error says why there is no value.
    pub fn value(&self, model: &Model, state: &State) -> Result<i64, &str> {
        match self.faults.iter().find(|fault| model.holds(fault.when, state)) {
            Some(fault) => Err(&fault.message),
            None => Ok(model.value(self.expr, state)),
        }
    }

    pub fn spell(&self, value: i64) -> String {
        let name = usize::try_from(value).ok().and_then(|index| self.names.get(index));
        name.cloned().unwrap_or_else(|| value.to_string())
    }
}

impl Source {
    /// The model with a probe for each text. Its states and rounds are those of the plain model.
    pub fn compile_probes(&self, options: &Options, texts: &[String]) -> Result<Model, Vec<Diagnostic>> {
        if let Self::Project(_) = self {
            return self.compile(&Options { probes: texts.to_vec(), ..options.clone() });
        }
        let mut model = self.compile(&Options { formulas: texts.to_vec(), ..options.clone() })?;
        let added = model.properties.raw.split_off(model.properties.len() - texts.len());
        for (index, property) in added.into_iter().enumerate() {
            let named = model.variables.indices().find(|id| model.variable_name(*id) == property.text.trim());
            let probe = match named {
                Some(variable) => Ok(variable_probe(&mut model, variable)),
                None => property.formula.and_then(|formula| {
                    let place = Place::Formula(index, 0..property.text.len());
                    let expr = plain(&mut model, &formula)
                        .ok_or_else(|| Diagnostic::error(place, "this must be about one state"))?;
                    Ok(Probe { expr, faults: property.faults, names: truth_values(), is_condition: true })
                }),
            };
            model.probes.push(probe);
        }
        Ok(model)
    }
}

impl Model {
    /// One of its probes, which must be true or false.
    pub fn condition_probe(&self, index: usize) -> Result<&Probe, Diagnostic> {
        let probe = self.probes[index].as_ref().map_err(Diagnostic::clone)?;
        let mistake = || Diagnostic::error(Place::Formula(index, 0..0), "this must be true or false");
        Some(probe).filter(|probe| probe.is_condition).ok_or_else(mistake)
    }
}

fn truth_values() -> Vec<String> {
    [false, true].map(|truth| truth.to_string()).into()
}

fn variable_probe(model: &mut Model, variable: VarId) -> Probe {
    let domain = &model.variables[variable].domain;
    let names = match domain {
        Domain::Integer { .. } => Vec::new(),
        _ => (0..=domain.bounds().high).map(|value| model.value_name(variable, value)).collect(),
    };
    Probe { is_condition: *domain == Domain::Boolean, expr: model.read(variable), faults: Vec::new(), names }
}

/// A formula without modal operators, as an expression.
fn plain(model: &mut Model, formula: &Formula) -> Option<ExprId> {
    let parts: Vec<ExprId> = formula.operands().into_iter().map(|part| plain(model, part)).collect::<Option<_>>()?;
    let exprs = &mut model.exprs;
    Some(match formula {
        Formula::Atom(expr, _) => *expr,
        Formula::Not(_) => exprs.not(parts[0]),
        Formula::And(_) => exprs.and(parts),
        Formula::Or(_) => exprs.or(parts),
        Formula::Implies(..) => exprs.if_else(parts[0], parts[1], ExprId::TRUE),
        Formula::Iff(..) => exprs.equal(parts[0], parts[1]),
        _ => return None,
    })
}
