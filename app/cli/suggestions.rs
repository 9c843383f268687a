//! `cellwright synthesize --suggest`.

use cellwright_engine::control::Control;
use cellwright_engine::synthesis::{self, Remedies, Remedy, Task};
use serde_json::{Value, json};

use super::input::Input;
use super::synthesize::setting_line;
use super::{Refusal, progress};

pub fn search(input: &Input, task: &Task, control: &Control) -> Result<Remedies, Refusal> {
    let announce = |remedy: &Remedy| progress::note(&format!("found: {}", remedy.change));
    progress::watch(control, || synthesis::remedies(&input.source, &input.options, task, control, announce))
        .map_err(|mistakes| input.refuse(&mistakes))
}

pub fn to_lines(remedies: &Remedies) -> Vec<String> {
    let heading = match (remedies.found.is_empty(), remedies.unknown.is_empty()) {
        (false, _) => "Each of these changes makes it possible:",
        (true, true) => "It stays impossible with any one more action configured or variable shown.",
        (true, false) => "No change was found that makes it possible.",
    };
    let mut lines = vec![String::new(), heading.to_owned()];
    for remedy in &remedies.found {
        lines.push(format!("  {}", remedy.change));
        lines.extend(remedy.solution.settings.iter().map(|setting| format!("    {}", setting_line(&setting.text))));
        lines.extend(remedy.solution.warnings.iter().map(|warning| format!("    warning: {warning}")));
    }
    lines.extend((!remedies.unknown.is_empty()).then(|| "These were not decided:".to_owned()));
    lines.extend(remedies.unknown.iter().map(|(change, reason)| format!("  {change}: {reason}")));
    lines
}

pub fn add_to_json(answer: &mut Value, remedies: &Remedies) {
    let suggestion = |Remedy { change, solution, .. }: &Remedy| {
        let settings: Vec<_> = solution.settings.iter().map(|setting| &setting.text).collect();
        json!({"change": change.to_string(), "settings": settings, "warnings": solution.warnings})
    };
    answer["suggestions"] = remedies.found.iter().map(suggestion).collect();
    answer["undecided"] = remedies
        .unknown
        .iter()
        .map(|(change, reason)| json!({"change": change.to_string(), "reason": reason}))
        .collect();
}
