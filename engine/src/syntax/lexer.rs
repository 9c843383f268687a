//! Splits text into tokens. It never fails: what it cannot read is a token that no rule accepts.

use super::Dialect;
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name,
    /// A reserved word of the dialect.
    Keyword,
    Number,
    Decimal,
    And,
    Or,
    Not,
    Implies,
    Iff,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Ampersand,
    Bar,
    Caret,
    Tilde,
    Assign,
    PlusAssign,
    MinusAssign,
    Open,
    Close,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Dot,
    DotDot,
    Comma,
    Colon,
    Semicolon,
    Question,
    Unknown,
    End,
}

pub(super) struct Lexer<'t> {
    text: &'t str,
    dialect: Dialect,
    offset: usize,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str, dialect: Dialect, offset: usize) -> Self {
        Self { text, dialect, offset }
    }

    pub(super) fn next_token(&mut self) -> (Token, Span) {
        self.skip_layout();
        let rest = &self.text[self.offset..];
        let (token, length) = match rest.chars().next() {
            None => (Token::End, 0),
            Some('0'..='9') => self.number(rest),
            Some(first) if self.starts_name(first) => self.word(rest),
            Some(first) => self.symbol(rest.as_bytes()).unwrap_or((Token::Unknown, first.len_utf8())),
        };
        self.offset += length;
        (token, self.offset - length..self.offset)
    }

    fn skip_layout(&mut self) {
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [b'-', b'-', ..] if self.dialect == Dialect::Ispl => rest.find('\n').unwrap_or(rest.len()),
                [0x80..=0xff, ..] => match rest.chars().next() {
                    Some(mark @ '\u{feff}') if self.offset == 0 => mark.len_utf8(),
                    Some(space) if space.is_whitespace() && self.dialect == Dialect::Project => space.len_utf8(),
                    _ => return,
                },
                _ => return,
            };
        }
    }

    fn starts_name(&self, first: char) -> bool {
        match self.dialect {
            Dialect::Ispl => first.is_ascii_alphabetic(),
            Dialect::Project => first == '_' || unicode_ident::is_xid_start(first),
        }
    }

    fn number(&self, rest: &str) -> (Token, usize) {
        let digits = |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let whole = digits(rest.as_bytes());
        match &rest.as_bytes()[whole..] {
            [b'.', fraction @ ..] if digits(fraction) > 0 => (Token::Decimal, whole + 1 + digits(fraction)),
            _ => (Token::Number, whole),
        }
    }

    fn word(&self, rest: &str) -> (Token, usize) {
        let end = match self.dialect {
            Dialect::Ispl => rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_'),
            Dialect::Project => rest.find(|letter| !unicode_ident::is_xid_continue(letter)),
        };
        let word = &rest[..end.unwrap_or(rest.len())];
        let token = match word {
            "CTL" if rest.starts_with("CTL*") => return (Token::Keyword, "CTL*".len()),
            "and" => Token::And,
            "or" => Token::Or,
            "not" if self.dialect == Dialect::Project => Token::Not,
            _ if is_reserved(word, self.dialect) => Token::Keyword,
            _ => Token::Name,
        };
        (token, word.len())
    }

    fn symbol(&self, rest: &[u8]) -> Option<(Token, usize)> {
        let in_project = |token| if self.dialect == Dialect::Project { token } else { Token::Unknown };
        let in_ispl = |token| if self.dialect == Dialect::Ispl { token } else { Token::Unknown };
        Some(match rest {
            [b'<', b'-', b'>', ..] => (Token::Iff, 3),
            [b'-', b'>', ..] => (Token::Implies, 2),
            [b'<', b'>', ..] => (Token::NotEqual, 2),
            [b'<', b'=', ..] => (Token::AtMost, 2),
            [b'>', b'=', ..] => (Token::AtLeast, 2),
            [b'.', b'.', ..] => (Token::DotDot, 2),
            [b'!', b'=', ..] => (in_project(Token::NotEqual), 2),
            [b'=', b'=', ..] => (in_project(Token::Equal), 2),
            [b'&', b'&', ..] => (in_project(Token::And), 2),
            [b'|', b'|', ..] => (in_project(Token::Or), 2),
            [b':', b'=', ..] => (in_project(Token::Assign), 2),
            [b'+', b'=', ..] => (in_project(Token::PlusAssign), 2),
            [b'-', b'=', ..] => (in_project(Token::MinusAssign), 2),
            _ => (
                match rest.first()? {
                    b'!' => Token::Not,
                    b'=' => Token::Equal,
                    b'<' => Token::Less,
                    b'>' => Token::Greater,
                    b'+' => Token::Plus,
                    b'-' => Token::Minus,
                    b'*' => Token::Star,
                    b'/' => Token::Slash,
                    b'(' => Token::Open,
                    b')' => Token::Close,
                    b'{' => Token::OpenBrace,
                    b'}' => Token::CloseBrace,
                    b'.' => Token::Dot,
                    b',' => Token::Comma,
                    b':' => Token::Colon,
                    b';' => Token::Semicolon,
                    b'%' => in_project(Token::Percent),
                    b'[' => in_project(Token::OpenBracket),
                    b']' => in_project(Token::CloseBracket),
                    b'?' => in_project(Token::Question),
                    b'&' => in_ispl(Token::Ampersand),
                    b'|' => in_ispl(Token::Bar),
                    b'^' => in_ispl(Token::Caret),
                    b'~' => in_ispl(Token::Tilde),
                    _ => return None,
                },
                1,
            ),
        })
    }
}

#[rustfmt::skip]
fn is_reserved(word: &str, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Project => matches!(
            word,
            "true" | "false" | "none" | "self" | "if" | "then" | "else" | "forall" | "exists" | "in" | "where"
        ),
        Dialect::Ispl => matches!(
            word,
            "Semantics" | "MultiAssignment" | "MA" | "SingleAssignment" | "SA" | "Agent" | "Environment" | "Obsvars"
                | "Lobsvars" | "Vars" | "RedStates" | "GreenStates" | "Actions" | "Action" | "Protocol" | "Other"
                | "Evolution" | "Evaluation" | "InitStates" | "Groups" | "Fairness" | "Formulae" | "end" | "if"
                | "boolean" | "true" | "false" | "LTL" | "A" | "E" | "F" | "G" | "K" | "O" | "U" | "X" | "AX" | "EX"
                | "AF" | "EF" | "AG" | "EG" | "GK" | "GCK" | "DK"
        ),
    }
}
