//! Turns text into a project, or says where and why it is none.

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Place};
use crate::project::Project;

const VERSION: u64 = 1;
/// A larger project file is refused.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// Stands for the `version` field of a file. A project in memory is always of the current version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64")]
pub struct FormatVersion;

impl From<u64> for FormatVersion {
    fn from(_: u64) -> Self {
        Self
    }
}

impl From<FormatVersion> for u64 {
    fn from(_: FormatVersion) -> Self {
        VERSION
    }
}

/// Reads the text of a project file. It may still have mistakes that only compiling finds.
pub fn read(text: &str) -> Result<Project, Vec<Diagnostic>> {
    read_with_outline(text).map(|(project, _)| project).map_err(|error| vec![error])
}

pub(super) fn read_with_outline(text: &str) -> Result<(Project, Outline<'_>), Diagnostic> {
    if text.len() > MAX_FILE_BYTES {
        return Err(Diagnostic::error(
            Place::Whole,
            format!("a project file can have at most {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    // Line ends inside strings must not depend on the system that last saved the file.
    let clean = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    if let (Some(end), false) = (text.find('\r'), text.contains('\n')) {
        let error = Diagnostic::error(Place::File(end..end), "the lines of this file end in a carriage return alone");
        return Err(error.with_remedy("save it with LF or CRLF line ends"));
    }
    check_version(text, &clean)?;
    let project = options().from_str(&clean).map_err(|error| describe(text, error))?;
    Ok((project, Outline::parse(text)?))
}

pub(in crate::project) fn finite<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    let number = f32::deserialize(deserializer)?;
    if number.is_finite() { Ok(number) } else { Err(de::Error::custom("a coordinate must be a finite number")) }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME).with_recursion_limit(32)
}

/// Comes first, because any other complaint about a file of another version would mislead.
fn check_version(text: &str, clean: &str) -> Result<(), Diagnostic> {
    let mut version = None;
    let outcome = options().from_str_seed(clean, VersionSearch(&mut version));
    let missing = Diagnostic::error(Place::File(0..0), "this is not a Cellwright project: it has no format version")
        .with_remedy(format!("a project starts with \"(version: {VERSION},\""));
    match (version, outcome) {
        (Some(VERSION), _) => Ok(()),
        (Some(version), Err(stop)) if version > VERSION => {
            let message = format!("the file has format version {version}, and this Cellwright reads up to {VERSION}");
            let end = offset(text, &stop.span.end);
            let field = Place::File(text[..end].rfind("version").unwrap_or(0)..end);
            Err(Diagnostic::error(field, message).with_remedy("open it with a newer Cellwright"))
        }
        (Some(version), _) => Err(Diagnostic { message: format!("there is no format version {version}"), ..missing }),
        (None, Err(error)) if clean.contains("version") => Err(describe(text, error)),
        (None, _) => Err(missing),
    }
}

/// Reads as far as the version, and stops there with an error.
struct VersionSearch<'a>(&'a mut Option<u64>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Version,
    #[serde(other)]
    Other,
}

impl<'de> DeserializeSeed<'de> for VersionSearch<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_struct("Project", &["version"], self)
    }
}

impl<'de> Visitor<'de> for VersionSearch<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a project")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key()? {
            if let Key::Version = key {
                *self.0 = Some(fields.next_value()?);
                return Err(de::Error::custom("found"));
            }
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

fn describe(text: &str, error: ron::error::SpannedError) -> Diagnostic {
    use ron::Error::{
        DuplicateStructField, ExpectedComma, ExpectedStructLikeEnd, NoSuchEnumVariant, NoSuchStructField,
    };
    let place = place(text, &error.span);
    let unknown = |what: &str, found: &str, expected: &[&str]| {
        Diagnostic::error(place.clone(), format!("unknown {what} \"{found}\""))
            .with_remedy(format!("expected one of {}", expected.join(", ")))
            .suggesting(found, expected)
    };
    match &error.code {
        NoSuchStructField { expected, found, .. } => unknown("field", found, expected),
        NoSuchEnumVariant { expected, found, .. } => unknown("choice", found, expected),
        DuplicateStructField { field, .. } => Diagnostic::error(place, format!("the field \"{field}\" is given twice")),
        ExpectedComma | ExpectedStructLikeEnd if let Some(start) = fraction_start(text, &error.span.end) => {
            Diagnostic::error(Place::File(start..start), "a whole number is needed here")
        }
        other => {
            let mut message = other.to_string();
            message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
            // These are found by looking at the next token, so the span is that of the one before.
            let ahead = message.starts_with("expected") || matches!(other, ron::Error::TrailingCharacters);
            let end = offset(text, &error.span.end);
            Diagnostic::error(if ahead { Place::File(end..end) } else { place }, message)
        }
    }
}

/// Where the digits start, if reading a whole number stopped at its decimal point.
fn fraction_start(text: &str, stop: &ron::error::Position) -> Option<usize> {
    let (before, after) = text.split_at(offset(text, stop));
    let start = before.trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    (start < before.len() && after.starts_with('.')).then_some(start)
}

fn place(text: &str, span: &ron::error::Span) -> Place {
    Place::File(offset(text, &span.start)..offset(text, &span.end))
}

fn offset(text: &str, position: &ron::error::Position) -> usize {
    let body = text.trim_start_matches('\u{feff}');
    let line: usize = body.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
    let column: usize = body[line..].chars().take(position.col - 1).map(char::len_utf8).sum();
    text.len() - body.len() + line + column
}
