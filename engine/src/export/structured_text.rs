//! Config-settings as functions in IEC 61131-3 Structured Text.
//!
//! Every identifier has a prefix, so none is a keyword or a standard function of any dialect.

use indexmap::IndexMap;

use super::identifiers::Identifiers;
use super::inputs::{Input, inputs};
use super::tables::SHARED_REFERENCES;
use crate::model::{Bounds, Domain, Model, VarId};
use crate::synthesis::FoundSetting;

const HEADING: &str = "Config-settings from Cellwright. Each function returns TRUE in the verified views that allow its action,\n   \
                       and FALSE in every other view. The action's own guard must hold as well.";

struct Parameter {
    /// Its position in the views.
    column: usize,
    identifier: String,
    data_type: &'static str,
    remark: String,
    /// The constant for each named value. A value's number is its position.
    constants: IndexMap<String, String>,
}

/// One function for each of the [`controller_tables`](super::controller_tables). Its inputs are the agent's view.
pub fn structured_text(model: &Model, settings: &[FoundSetting]) -> String {
    let mut functions = Identifiers::ignoring_case();
    let mut lines = vec![format!("(* {HEADING} *)")];
    for setting in settings {
        let name = functions.fresh(&format!("Allow {} {}", setting.text.agent, setting.text.action));
        lines.push(String::new());
        lines.extend(function(&name, setting, &parameters(model, setting)));
    }
    lines.join("\n") + "\n"
}

fn function(name: &str, setting: &FoundSetting, inputs: &[Parameter]) -> Vec<String> {
    let text = &setting.text;
    let equals = if text.guard.is_empty() { "" } else { " On the verified views this equals: " };
    let mut lines = vec![
        comment(&format!("{}.{}.{equals}{}", text.agent, text.action, text.guard)),
        format!("FUNCTION {name} : BOOL"),
    ];
    let declarations =
        inputs.iter().map(|input| format!("{} : {}; {}", input.identifier, input.data_type, comment(&input.remark)));
    lines.extend(block("VAR_INPUT", declarations.collect()));
    let constants = inputs.iter().flat_map(|input| {
        input.constants.iter().enumerate().map(|(number, (value, constant))| {
            format!("{constant} : {} := {number}; {}", input.data_type, comment(value))
        })
    });
    lines.extend(block("VAR CONSTANT", constants.collect()));
    lines.push(format!("    {name} := FALSE;"));
    for (view, _) in setting.views.iter().filter(|(_, allows)| *allows) {
        let tests: Vec<String> = inputs.iter().map(|input| input.test(&view[input.column])).collect();
        let condition = if tests.is_empty() { "TRUE".to_owned() } else { tests.join(" AND ") };
        lines.push(format!("    IF {condition} THEN\n        {name} := TRUE;\n    END_IF;"));
    }
    lines.push("END_FUNCTION".to_owned());
    lines
}

fn block(keyword: &str, declarations: Vec<String>) -> Option<String> {
    (!declarations.is_empty()).then(|| format!("{keyword}\n    {}\nEND_VAR", declarations.join("\n    ")))
}

fn parameters(model: &Model, setting: &FoundSetting) -> Vec<Parameter> {
    let mut locals = Identifiers::ignoring_case();
    let parameter = |Input { column, variable, name }| {
        let domain = &model.variables[variable].domain;
        let values = value_names(model, setting, column, variable);
        let (data_type, remark) = match domain {
            Domain::Boolean => ("BOOL", name.clone()),
            Domain::Integer { low, high } => (integer_type(domain.bounds()), format!("{name}: {low}..{high}")),
            _ => (integer_type(domain.bounds()), format!("{name}: one of its constants below")),
        };
        let identifier = locals.fresh(&format!("in {name}"));
        let constants = values.into_iter().map(|value| (value.clone(), locals.fresh(&format!("c {name} {value}"))));
        Parameter { column, identifier, data_type, remark, constants: constants.collect() }
    };
    inputs(model, setting).into_iter().map(parameter).collect()
}

fn value_names(model: &Model, setting: &FoundSetting, column: usize, variable: VarId) -> Vec<String> {
    match &model.variables[variable].domain {
        Domain::Boolean | Domain::Integer { .. } => Vec::new(),
        Domain::Named(names) => names.to_vec(),
        Domain::Reference(agents) => {
            let names: Vec<String> = (0..=agents.len() as i64).map(|value| model.value_name(variable, value)).collect();
            // Some agents of a template can share views, although each has a setting of its own.
            let is_shared =
                setting.agents.len() > 1 || setting.views.iter().any(|(view, _)| !names.contains(&view[column]));
            if is_shared { SHARED_REFERENCES.map(str::to_owned).into() } else { names }
        }
    }
}

/// A negative literal is read as a negated positive one, which must fit too.
fn integer_type(bounds: Bounds) -> &'static str {
    match bounds.high.max(-bounds.low) {
        size if size <= i16::MAX.into() => "INT",
        size if size <= i32::MAX.into() => "DINT",
        _ => "LINT",
    }
}

impl Parameter {
    fn test(&self, value: &str) -> String {
        match (self.data_type, value) {
            ("BOOL", "true") => self.identifier.clone(),
            ("BOOL", _) => format!("NOT {}", self.identifier),
            _ => format!("({} = {})", self.identifier, self.constants.get(value).map_or(value, String::as_str)),
        }
    }
}

/// A space on each side of a star keeps it from opening or closing a comment.
fn comment(text: &str) -> String {
    let spaced = text.replace('*', " * ").replace(char::is_control, " ");
    format!("(* {} *)", spaced.split_whitespace().collect::<Vec<_>>().join(" "))
}
