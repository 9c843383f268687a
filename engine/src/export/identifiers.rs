//! Distinct ASCII identifiers for users' names.

use rustc_hash::{FxHashMap, FxHashSet};

const MAX_STEM: usize = 48;

/// One name space of the language that is written.
#[derive(Clone, Default)]
pub struct Identifiers {
    ignores_case: bool,
    is_reserved: Option<fn(&str) -> bool>,
    taken: FxHashSet<String>,
    /// The last number that was added to each stem.
    numbers: FxHashMap<String, usize>,
}

impl Identifiers {
    pub fn ignoring_case() -> Self {
        Self { ignores_case: true, ..Self::default() }
    }

    pub fn avoiding(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved: Some(is_reserved), ..Self::default() }
    }

    /// An identifier that resembles the name and has not been given out before.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut stem = stem(name);
        stem.extend(self.is_reserved.is_some_and(|is_reserved| is_reserved(&stem)).then_some('_'));
        let mut identifier = stem.clone();
        while !self.taken.insert(if self.ignores_case { identifier.to_lowercase() } else { identifier.clone() }) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            identifier = format!("{stem}_{number}");
        }
        identifier
    }
}

/// A letter, then letters and digits with single underscores between them. `go[2]` gives `go2`, and
/// a letter of another script gives its code point.
fn stem(name: &str) -> String {
    let (mut spelt, mut previous) = (String::new(), ' ');
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '[' if previous.is_ascii_alphabetic() && letters.peek().is_some_and(char::is_ascii_digit) => {}
            '-' => spelt += " minus ",
            _ if letter.is_ascii_alphanumeric() => spelt.push(letter),
            _ if letter.is_ascii() => spelt.push(' '),
            _ => spelt += &format!("u{:04x}", u32::from(letter)),
        }
        previous = letter;
    }
    let mut stem = spelt.split_whitespace().collect::<Vec<_>>().join("_");
    if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
        stem.insert(0, 'x');
    }
    stem.truncate(MAX_STEM);
    stem.trim_end_matches('_').to_owned()
}
