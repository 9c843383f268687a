//! The syntax that projects and ISPL share: one lexer, one parser of expressions and formulas, and
//! the small grammars of a project's fields.
//!
//! The functions here read a whole text in the project dialect. Trees are untyped, borrow their
//! names from the text, and are never deeper than [`MAX_NESTING`].

mod expression;
mod fields;
mod lexer;
mod lower;
mod mail;
mod modal;
mod parser;
#[cfg(test)]
mod tests;
mod tree;

use crate::diagnostic::{Diagnostic, Place, Repair, Span};
pub use lexer::Token;
pub(crate) use lower::{Scope, Vocabulary, lower, lower_part};
pub(crate) use mail::{EMPTY, INBOX, NOT_MESSAGES, SIZE};
pub use parser::{Dialect, MAX_NESTING, Parser};
pub use tree::*;

/// The environment answers to this name as well as to its own.
pub(crate) const ENVIRONMENT_NAME: &str = "Environment";
/// The variable that holds a machine's drawn state.
pub(crate) const LOCATION: &str = "state";
/// What a machine does without a transition.
pub(crate) const WAIT: &str = "wait";
/// The pattern that fits any value and binds nothing.
pub(crate) const ANYTHING: &str = "_";
/// How much of a text a message quotes.
const MAX_QUOTE: usize = 60;

/// A mistake in a text whose place in the project is known only to the caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
    pub remedy: Option<&'static str>,
    /// The word that was meant.
    replacement: Option<&'static str>,
}

pub type Parsed<T> = Result<T, Error>;

/// A guard, a condition or a value. Temporal and knowledge operators are ordinary names here.
pub fn expression(text: &str) -> Parsed<Node<'_>> {
    Parser::whole(text, Dialect::Project, Parser::expression)
}

/// A property, a lemma or a fairness condition, with its prefix if it has one.
pub fn formula(text: &str) -> Parsed<Sentence<'_>> {
    Parser::whole(text, Dialect::Project, Parser::sentence)
}

/// Any number of effects, separated by `;` or new lines.
pub fn effects(text: &str) -> Parsed<Vec<Effect<'_>>> {
    Parser::whole(text, Dialect::Project, Parser::effects)
}

/// The text of a named condition.
pub(crate) fn named_condition(text: &str) -> Parsed<Node<'_>> {
    named(text, Parser::expression)
}

/// The text of a named behaviour.
pub(crate) fn named_behaviour(text: &str) -> Parsed<Vec<Effect<'_>>> {
    named(text, Parser::effects)
}

/// A named text stands inside those that use it, so it adds to their depth and may have little itself.
fn named<'t, T>(text: &'t str, rule: impl FnOnce(&mut Parser<'t>) -> Parsed<T>) -> Parsed<T> {
    Parser::whole(text, Dialect::Project, |parser| {
        parser.max_nesting = MAX_NESTING / 8;
        rule(parser)
    })
}

/// Such as `price: 0..3, urgent: bool`, or nothing.
pub(crate) fn message_fields(text: &str) -> Parsed<Vec<Binding<'_>>> {
    Parser::whole(text, Dialect::Project, |parser| {
        if parser.at(Token::End) { Ok(vec![]) } else { parser.separated(Parser::message_field) }
    })
}

/// An expression that may hold decimal numbers.
pub(crate) fn probability(text: &str) -> Parsed<Node<'_>> {
    Parser::whole(text, Dialect::Project, |parser| {
        parser.allows_decimals = true;
        parser.expression()
    })
}

/// Such as `energy: 3, money: -1`, or nothing.
pub fn costs(text: &str) -> Parsed<Vec<(Name<'_>, Node<'_>)>> {
    Parser::whole(text, Dialect::Project, |parser| {
        if parser.at(Token::End) { Ok(vec![]) } else { parser.separated(Parser::cost) }
    })
}

/// Such as `bool`, `0..N`, `{red, green}` or `Robot`.
pub fn domain(text: &str) -> Parsed<Domain<'_>> {
    Parser::whole(text, Dialect::Project, Parser::domain)
}

/// Such as `i, j in Receiver, k in 0..2`, or nothing.
pub fn parameters(text: &str) -> Parsed<Vec<Binding<'_>>> {
    Parser::whole(text, Dialect::Project, |parser| if parser.at(Token::End) { Ok(vec![]) } else { parser.bindings() })
}

/// What an array is indexed by: a domain, or a binding such as `i in Robot`, which names the index.
pub(crate) fn array_index(text: &str) -> Parsed<(Option<Name<'_>>, Domain<'_>)> {
    Parser::whole(text, Dialect::Project, Parser::array_index)
}

/// Such as `Robot[i].ask` or `any Robot.pass(k)`.
pub fn trigger(text: &str) -> Parsed<Trigger<'_>> {
    Parser::whole(text, Dialect::Project, Parser::trigger)
}

/// The members of a group, separated by commas, with or without braces.
pub(crate) fn group(text: &str) -> Parsed<Vec<Node<'_>>> {
    Parser::whole(text, Dialect::Project, |parser| {
        if parser.at(Token::OpenBrace) { parser.group() } else { parser.separated(Parser::path) }
    })
}

/// The tokens of any text, however wrong, without the final [`Token::End`].
pub fn tokens(text: &str, dialect: Dialect) -> impl Iterator<Item = (Token, Span)> {
    let mut lexer = lexer::Lexer::new(text, dialect, 0);
    std::iter::from_fn(move || Some(lexer.next_token()).filter(|(token, _)| *token != Token::End))
}

/// Whether a word is among the tokens of a text.
pub(crate) fn mentions(text: &str, word: &str) -> bool {
    tokens(text, Dialect::Project).any(|(_, span)| text[span] == *word)
}

/// A part of a text in quotation marks, cut short if it is long.
pub(crate) fn quoted(part: &str) -> String {
    let end = part.floor_char_boundary(MAX_QUOTE);
    format!("\"{}{}\"", &part[..end], if end < part.len() { "…" } else { "" })
}

/// Whether the text is one name that a project's expressions can use.
pub fn is_name(text: &str) -> bool {
    Parser::whole(text, Dialect::Project, |parser| parser.name("a name")).is_ok_and(|name| name.text == text)
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), remedy: None, replacement: None }
    }

    pub fn with_remedy(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// The diagnostic, given where the text stands, as in `error.at(Place::File)`.
    pub fn at(self, place: impl FnOnce(Span) -> Place) -> Diagnostic {
        let error = Diagnostic::error(place(self.span), self.message);
        match self.replacement {
            Some(word) => error.with_repair(format!("write \"{word}\""), Repair::Replace(word.to_owned())),
            None => Diagnostic { remedy: self.remedy.map(Box::from), ..error },
        }
    }
}
