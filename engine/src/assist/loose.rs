//! Makes what sense it can of a text that does not parse, from neighbouring words alone.

use super::scope::{Scope, Sort, Symbol};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::Field;
use crate::syntax::{self, Dialect, Token};

pub(super) type Word<'t> = (Token, &'t str, Span);

/// How many words before a name are read to find its owner.
const MAX_PATH: usize = 64;

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    syntax::tokens(text, Dialect::Project).map(|(token, span)| (token, &text[span.clone()], span)).collect()
}

impl<'p> Scope<'p> {
    /// Notes the names of a text that has a syntax error.
    pub fn guess(&mut self, text: &'p str) {
        let (words, outer, first) = (words(text), self.bound.len(), self.occurrences.len());
        self.bind_loosely(&words);
        for (index, (_, name, span)) in words.iter().enumerate().filter(|(_, word)| word.0 == Token::Name) {
            let symbol = match &words[..index] {
                [path @ .., (Token::Dot, ..)] => match self.sort_of_last(path).machine() {
                    Some(owner) if !self.expects_action(&words[..index]) => self.member(owner, name).0,
                    owner => self.action(owner, name).0,
                },
                before => match (self.expected_sort(before), self.look_up(name).0) {
                    (Sort::Enumeration(id), _) if self.enumerations.names[id].contains(name) => Symbol::Value(id),
                    (_, symbol) => symbol,
                },
            };
            self.note(name, span, symbol);
        }
        self.occurrences[first..].iter_mut().for_each(|occurrence| occurrence.is_guess = true);
        self.bound.truncate(outer);
    }

    /// Binds the names before each `in`.
    pub fn bind_loosely(&mut self, words: &[Word<'p>]) {
        for (index, _) in words.iter().enumerate().filter(|(_, word)| word.1 == "in") {
            let sort = words.get(index + 1).and_then(|word| self.global(word.1)).map_or(Sort::Other, |(_, sort)| sort);
            let mut before = &words[..index];
            while let [rest @ .., (Token::Name, name, _)] = before
                && rest.last().is_none_or(|word| word.1 != "in")
            {
                self.bound.push((name, sort));
                let [earlier @ .., (Token::Comma, ..)] = rest else { break };
                before = earlier;
            }
        }
    }

    /// The sort of the path, such as `Robot[i].partner`, that these words end with.
    pub fn sort_of_last(&self, words: &[Word]) -> Sort {
        match without_index(&words[words.len().saturating_sub(MAX_PATH)..]) {
            [.., (_, "self", _)] => self.subject.map_or(Sort::Other, Sort::Agent),
            [path @ .., (Token::Dot, ..), (Token::Name, name, _)] => {
                self.sort_of_last(path).machine().map_or(Sort::Other, |owner| self.member(owner, name).1.sort)
            }
            [.., (Token::Name, name, _)] => self.look_up(name).1.sort,
            _ => Sort::Other,
        }
    }

    /// The sort that a comparison or an assignment wants after these words.
    pub fn expected_sort(&self, before: &[Word]) -> Sort {
        match before {
            [path @ .., (Token::Equal | Token::NotEqual | Token::Assign, ..)] => self.sort_of_last(path),
            _ => Sort::Other,
        }
    }

    /// Whether these words end in a trigger, in `does(` or in `allowed(`, with at most an agent after it.
    pub fn expects_action(&self, before: &[Word]) -> bool {
        let mut rest = &before[before.len().saturating_sub(MAX_PATH)..];
        while let [path @ .., (Token::Dot, ..)] = rest {
            rest = without_index(path).split_last().map_or(&[], |(_, earlier)| earlier);
        }
        let is_trigger = matches!(self.site, Site::Field(_, Field::On));
        matches!(rest, [.., (_, "does" | "allowed", _), (Token::Open, ..)])
            || is_trigger && matches!(before.last(), Some((Token::Dot, ..)))
    }
}

fn without_index<'w, 't>(words: &'w [Word<'t>]) -> &'w [Word<'t>] {
    let mut depth = 0;
    for (index, (token, ..)) in words.iter().enumerate().rev() {
        match token {
            Token::CloseBracket => depth += 1,
            Token::OpenBracket if depth == 1 => return &words[..index],
            Token::OpenBracket if depth > 1 => depth -= 1,
            _ if depth == 0 => break,
            _ => {}
        }
    }
    words
}
