//! What is wrong with the input, and where.

use std::ops::Range;

use crate::project::{Element, Field, MachineId};

/// Byte offsets into the text that a [`Place`] names.
pub type Span = Range<usize>;

/// Comparing two names takes the product of their lengths, so a longer one gets no suggestion.
const MAX_MISSPELT_BYTES: usize = 100;

/// Where something was written or drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Place {
    /// The input as a whole.
    #[default]
    Whole,
    /// Text of the file itself: ISPL, or RON that could not be read.
    File(Span),
    /// One element of a project.
    Element(Element),
    /// Text inside one field of a project's element.
    Field(Element, Field, Span),
    /// Text of the n-th formula in [`crate::source::Options::formulas`].
    Formula(usize, Span),
    /// Text of the guard of the n-th of [`crate::source::Options::settings`].
    Setting(usize, Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// A mistake or a doubt about the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub place: Place,
    /// The cause, in the modeller's words.
    pub message: String,
    /// What to do about it, where that is known.
    pub remedy: Option<Box<str>>,
    /// The remedy as an edit, where it needs no further choice.
    pub repair: Option<Box<Repair>>,
}

/// An edit of a project that removes a mistake. [`crate::assist::Fix`] carries it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Puts this in the place of the text that the diagnostic points at.
    Replace(String),
    /// Shows a variable of the environment to a template, or else each element to its owner.
    Show { variable: String, template: Option<String> },
    /// Makes the machine's first state initial.
    Start(MachineId),
    /// Lets one machine send to another, by their names.
    Acquaint { sender: String, receiver: String },
}

impl Diagnostic {
    pub fn error(place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, place, message: message.into(), remedy: None, repair: None }
    }

    pub fn warning(place: Place, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(place, message) }
    }

    pub fn with_remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into().into()), repair: None, ..self }
    }

    pub(crate) fn with_repair(self, remedy: impl Into<String>, repair: Repair) -> Self {
        Self { repair: Some(Box::new(repair)), ..self.with_remedy(remedy) }
    }

    /// Offers a text in the place of the one that is pointed at.
    pub(crate) fn offering(self, text: &str) -> Self {
        self.with_repair(format!("try \"{text}\""), Repair::Replace(text.to_owned()))
    }

    /// Offers the known name that is closest to a misspelt one, if any is close.
    pub fn suggesting<S: AsRef<str>>(self, typed: &str, known: impl IntoIterator<Item = S>) -> Self {
        if typed.len() >= MAX_MISSPELT_BYTES {
            return self;
        }
        let typed = typed.to_lowercase();
        let length = typed.chars().count();
        let tolerance = length.div_ceil(3);
        let nearest = known
            .into_iter()
            .filter(|name| name.as_ref().chars().count().abs_diff(length) <= tolerance)
            .map(|name| (strsim::damerau_levenshtein(&typed, &name.as_ref().to_lowercase()), name))
            .filter(|(distance, _)| *distance <= tolerance)
            .min_by_key(|(distance, _)| *distance);
        match nearest {
            Some((_, name)) => self.offering(name.as_ref()),
            None => self,
        }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

/// The line and column of a byte offset, both from 1. Columns count characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or(before).trim_start_matches('\u{feff}');
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}
