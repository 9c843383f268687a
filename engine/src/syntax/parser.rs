//! The parser's position in the text, and the steps that every grammar takes.

use super::lexer::Lexer;
use super::{Error, Kind, Logic, Name, Node, Parsed, Token};
use crate::diagnostic::Span;

/// How deep a tree may be. Whatever walks one may recurse.
pub const MAX_NESTING: usize = 256;

/// The two languages differ in their comments, reserved words and some operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Project,
    Ispl,
}

/// Reads a text from left to right, and stops at its first mistake.
pub struct Parser<'t> {
    text: &'t str,
    pub(super) dialect: Dialect,
    /// Set inside a formula.
    pub(super) logic: Option<Logic>,
    /// Set in the brackets after `P`, outside any operator that has paths of its own.
    pub(super) is_in_brackets: bool,
    pub(super) allows_decimals: bool,
    lexer: Lexer<'t>,
    token: Token,
    span: Span,
    previous_end: usize,
    depth: usize,
    /// The depth of the deepest node in the subtree that is being read.
    deepest: usize,
    pub(super) max_nesting: usize,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        let mut lexer = Lexer::new(text, dialect, 0);
        let (token, span) = lexer.next_token();
        Self {
            text,
            dialect,
            logic: None,
            is_in_brackets: false,
            allows_decimals: false,
            lexer,
            token,
            span,
            previous_end: 0,
            depth: 0,
            deepest: 0,
            max_nesting: MAX_NESTING,
        }
    }

    /// Reads a text that holds one `rule` and nothing more.
    pub fn whole<T>(text: &'t str, dialect: Dialect, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut parser = Self::new(text, dialect);
        let result = rule(&mut parser)?;
        parser.expect(Token::End, "nothing more")?;
        Ok(result)
    }

    pub fn token(&self) -> Token {
        self.token
    }

    /// The text of the next token.
    pub fn word(&self) -> &'t str {
        &self.text[self.span.clone()]
    }

    /// Where the next token starts.
    pub fn start(&self) -> usize {
        self.span.start
    }

    /// From `start` to the end of the last token that was taken.
    pub fn since(&self, start: usize) -> Span {
        start..self.previous_end
    }

    pub fn at(&self, token: Token) -> bool {
        self.token == token
    }

    pub fn advance(&mut self) -> Name<'t> {
        let taken = Name { text: self.word(), span: self.span.clone() };
        self.previous_end = self.span.end;
        (self.token, self.span) = self.lexer.next_token();
        taken
    }

    pub fn eat(&mut self, token: Token) -> bool {
        self.at(token).then(|| self.advance()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, token: Token, wanted: &str) -> Parsed<Name<'t>> {
        if self.at(token) { Ok(self.advance()) } else { Err(self.expected(wanted)) }
    }

    /// Takes a keyword or a punctuation mark.
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("\"{word}\""))) }
    }

    pub fn name(&mut self, wanted: &str) -> Parsed<Name<'t>> {
        if matches!(self.token, Token::Keyword | Token::And | Token::Or) {
            let message = format!("expected {wanted}, found the reserved word \"{}\"", self.word());
            return Err(Error::new(self.span.clone(), message));
        }
        self.expect(Token::Name, wanted)
    }

    /// A whole number, with its minus sign if it has one.
    pub fn integer(&mut self) -> Parsed<i64> {
        let start = self.start();
        let sign = if self.eat(Token::Minus) { -1 } else { 1 };
        let digits = self.expect(Token::Number, "a whole number")?.text;
        let size = digits.parse().ok().filter(|size| crate::model::Bounds::LIMIT.contains(*size));
        size.map(|size| sign * size)
            .ok_or_else(|| Error::new(self.since(start), "this number is too large; the limit is 2^60"))
    }

    /// A decimal number, as its digits and the power of ten to divide them by.
    pub(super) fn decimal(&mut self) -> Parsed<(i64, i64)> {
        let Name { text, span } = self.advance();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fraction = fraction.trim_end_matches('0');
        let digits = format!("{whole}{fraction}").parse().ok();
        let exact = digits.zip(10_i64.checked_pow(fraction.len() as u32));
        let fits = |(digits, scale): &(i64, i64)| crate::model::Bounds::LIMIT.contains(*digits.max(scale));
        exact.filter(fits).ok_or_else(|| Error::new(span, "this number has too many digits; the limit is 18"))
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The error for a next token that is not the wanted one.
    pub fn expected(&self, wanted: &str) -> Error {
        let found = match (self.token, self.word()) {
            (Token::End, _) => "the end of the text".to_owned(),
            (Token::Unknown, word) if !word.bytes().all(|byte| byte.is_ascii_graphic()) => {
                format!("the character U+{:04X}", word.chars().next().map_or(0, u32::from))
            }
            (_, word) => format!("\"{word}\""),
        };
        let replacement = match (self.token, self.dialect, self.word()) {
            (Token::Unknown, Dialect::Ispl, "==" | ":=") => Some("="),
            (Token::Unknown, _, "&&" | "&") => Some("and"),
            (Token::Unknown, _, "||" | "|") => Some("or"),
            _ => None,
        };
        let remedy = match (self.token, self.word()) {
            (Token::Unknown, "!=") => Some("ISPL writes \"not equal\" as \"<>\""),
            (Token::Decimal, _) => Some("numbers are whole"),
            _ => None,
        };
        let span = if self.at(Token::End) { self.since(self.previous_end) } else { self.span.clone() };
        Error { span, message: format!("expected {wanted}, found {found}"), remedy, replacement }
    }

    /// The token that comes `distance` after the next one.
    pub(super) fn peek(&self, distance: usize) -> (Token, &'t str) {
        let mut lexer = Lexer::new(self.text, self.dialect, self.span.end);
        let (token, span) = (0..distance).fold((self.token, self.span.clone()), |_, _| lexer.next_token());
        (token, &self.text[span])
    }

    /// The text after the next token.
    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.span.end..]
    }

    pub(super) fn at_new_line(&self) -> bool {
        self.text[self.previous_end..self.span.start].contains('\n')
    }

    pub(super) fn node(&self, start: usize, kind: Kind<'t>) -> Node<'t> {
        Node { kind, span: self.since(start), parenthesized: false }
    }

    /// Reads a subtree one level further down.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.deepen()?;
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Accounts for a node that is put above what has been read of the current subtree.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > self.max_nesting {
            let message = format!("this is nested more than {} levels deep", self.max_nesting);
            return Err(Error::new(self.span.clone(), message));
        }
        Ok(())
    }
}
