//! Diagnostics as `path:line:column`, with the line that they point into.

use std::io::Write;
use std::path::Path;

use cellwright_engine::diagnostic::{Diagnostic, Place, Severity, line_and_column};
use cellwright_engine::project::Locator;
use cellwright_engine::source::Options;
use serde_json::{Value, json};

const MAX_SHOWN: usize = 20;
/// How many characters of a long line are shown on each side of the caret.
const CONTEXT: usize = 60;

/// The texts that a diagnostic can point into.
pub struct Texts<'a> {
    path: &'a Path,
    file: &'a str,
    options: &'a Options,
    locator: Locator<'a>,
}

/// Writes to standard error. If that is closed, there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Keeps a file's text from steering the terminal.
pub fn printable(line: &str) -> String {
    line.replace(char::is_control, " ")
}

impl<'a> Texts<'a> {
    pub fn new(path: &'a Path, file: &'a str, options: &'a Options) -> Self {
        Self { path, file, options, locator: Locator::new(file) }
    }

    pub fn describe(&self, diagnostics: &[Diagnostic]) -> String {
        let shown: String =
            diagnostics.iter().take(MAX_SHOWN).map(|diagnostic| self.describe_one(diagnostic)).collect();
        match diagnostics.len().saturating_sub(MAX_SHOWN) {
            0 => shown,
            more => format!("{shown}and {more} more\n"),
        }
    }

    pub fn to_json(&self, diagnostic: &Diagnostic) -> Value {
        let position = self.position(&diagnostic.place);
        let (line, column) = position.map(|(text, offset)| line_and_column(text, offset)).unzip();
        json!({"message": diagnostic.to_string(), "line": line, "column": column})
    }

    fn describe_one(&self, diagnostic: &Diagnostic) -> String {
        let origin = match diagnostic.place {
            Place::Formula(..) => "--property".to_owned(),
            Place::Setting(index, _) if let Some(setting) = self.options.settings.get(index) => {
                printable(&format!("setting {}.{}", setting.agent, setting.action))
            }
            _ => self.path.display().to_string(),
        };
        let severity = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
        let message = printable(&diagnostic.to_string());
        match self.position(&diagnostic.place) {
            None => format!("{origin}: {severity}: {message}\n"),
            Some((text, offset)) => {
                let (line, column) = line_and_column(text, offset);
                format!("{origin}:{line}:{column}: {severity}: {message}\n{}", excerpt(text, line, column))
            }
        }
    }

    fn position(&self, place: &Place) -> Option<(&str, usize)> {
        match place {
            Place::Formula(index, span) => Some((self.options.formulas.get(*index)?, span.start)),
            Place::Setting(index, span) if !span.is_empty() => {
                Some((&self.options.settings.get(*index)?.guard, span.start))
            }
            Place::Setting(..) => None,
            _ => Some((self.file, self.locator.find(place)?)),
        }
    }
}

fn excerpt(text: &str, line: usize, column: usize) -> String {
    let Some(source) = text.trim_start_matches('\u{feff}').lines().nth(line - 1) else { return String::new() };
    let skipped = (column - 1).saturating_sub(CONTEXT);
    let shown: String = source.chars().skip(skipped).take(2 * CONTEXT).collect();
    let (number, caret) = (line.to_string(), column - skipped);
    format!(" {number} | {}\n {:width$} | {:>caret$}\n", printable(&shown).trim_end(), "", "^", width = number.len())
}
