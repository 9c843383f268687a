//! Makes what sense it can of a text that does not parse, from neighbouring words alone.

use super::mail::expects_message;
use super::scope::{Scope, Sort, Symbol};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::Field;
use crate::syntax::{self, Dialect, INBOX, Token};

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
                before @ [path @ .., (Token::Dot, ..)] if self.expects_action(before) => {
                    self.action(self.sort_of_last(path).machine(), name).0
                }
                [path @ .., (Token::Dot, ..)] => self.part_of(self.sort_of_last(path), name).0,
                before if expects_message(before) || self.expected_sort(before) == Sort::Slot => self.message(name),
                before if self.expects_resource(before) => self.resource(name),
                before => match (self.expected_sort(before), self.look_up(name).0) {
                    (Sort::Enumeration(id), _) if self.enumerations.names[id].contains(name) => Symbol::Value(id),
                    (_, Symbol::Unknown) => self.behaviour(name),
                    (_, symbol) => symbol,
                },
            };
            self.note(name, span, symbol);
        }
        self.occurrences[first..].iter_mut().for_each(|occurrence| occurrence.is_guess = true);
        self.bound.truncate(outer);
    }

    /// Binds the names before each `in`, and the new ones that follow `receive` or `has`.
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
        for (index, _) in words.iter().enumerate().filter(|(_, word)| matches!(word.1, "receive" | "has")) {
            let rest = words[index..].iter().skip(2).take(MAX_PATH);
            let patterns = rest.take_while(|word| !matches!(word.0, Token::And | Token::Or | Token::Keyword));
            for (_, name, _) in patterns.filter(|word| word.0 == Token::Name && word.1 != "from") {
                if self.look_up(name).0 == Symbol::Unknown {
                    self.bound.push((name, Sort::Other));
                }
            }
        }
    }

    /// The sort of the path, such as `Robot[i].partner`, that these words end with.
    pub fn sort_of_last(&self, words: &[Word]) -> Sort {
        match without_index(&words[words.len().saturating_sub(MAX_PATH)..]) {
            [.., (_, "self", _)] => self.host().map_or(Sort::Other, Sort::Agent),
            [path @ .., (Token::Dot, ..), (Token::Name, name, _)] => self.part_of(self.sort_of_last(path), name).1.sort,
            [.., (Token::Name, name, _)] => self.running_state(name).unwrap_or_else(|| self.look_up(name)).1.sort,
            call if matches!(without_brackets(call, [Token::Open, Token::Close]), [.., (_, INBOX, _)]) => Sort::Slot,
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

    /// Whether these words end where a cost or a budget names a resource.
    pub fn expects_resource(&self, before: &[Word]) -> bool {
        if matches!(self.site, Site::Field(_, Field::Cost)) {
            return matches!(before, [] | [.., (Token::Comma, ..)]);
        }
        let coalition = before.iter().rev().take(MAX_PATH).take_while(|word| word.0 != Token::Greater);
        let mut marks = coalition.filter(|word| word.0 == Token::Less || word.0 == Token::Colon || word.1 == "in");
        let is_in_budget = marks.next().is_some_and(|word| word.0 == Token::Colon)
            && marks.next().is_some_and(|word| word.0 == Token::Less);
        self.is_formula && is_in_budget && matches!(before, [.., (Token::Colon | Token::Comma, ..)])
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
    without_brackets(words, [Token::OpenBracket, Token::CloseBracket])
}

/// The words before the pair of brackets that they end with, if they do.
pub(super) fn without_brackets<'w, 't>(words: &'w [Word<'t>], [open, close]: [Token; 2]) -> &'w [Word<'t>] {
    let mut depth = 0;
    for (index, (token, ..)) in words.iter().enumerate().rev() {
        match *token {
            token if token == close => depth += 1,
            token if token == open && depth == 1 => return &words[..index],
            token if token == open && depth > 1 => depth -= 1,
            _ if depth == 0 => break,
            _ => {}
        }
    }
    words
}
