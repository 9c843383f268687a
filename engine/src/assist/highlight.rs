//! Sorts the words of a text by how they are shown. It reads tokens only, so no mistake upsets it.

use crate::diagnostic::Span;
use crate::syntax::{self, Dialect, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Keyword,
    /// An operator of time, knowledge, obligation or chance.
    Modal,
    /// A number, `true`, `false` or `none`.
    Literal,
    Name,
    /// A name after a dot.
    Member,
    /// An operator or a punctuation mark.
    Symbol,
    Comment,
    /// A character that the language does not have.
    Invalid,
}

/// The spans are in order and cover everything but white space.
pub fn highlight(text: &str, dialect: Dialect) -> Vec<(Span, Highlight)> {
    let tokens: Vec<(Token, Span)> = syntax::tokens(text, dialect).collect();
    let word_at = |index: usize| tokens.get(index).map_or((Token::End, ""), |(token, at)| (*token, &text[at.clone()]));
    let (mut spans, mut end) = (Vec::with_capacity(tokens.len()), 0);
    for (index, (_, span)) in tokens.iter().enumerate() {
        spans.extend(comments(text, end..span.start));
        spans.push((span.clone(), classify(word_at(index.wrapping_sub(1)), word_at(index), word_at(index + 1))));
        end = span.end;
    }
    spans.extend(comments(text, end..text.len()));
    spans
}

/// The lexer skips only white space and comments, so a `--` between two tokens starts one.
fn comments(text: &str, gap: Span) -> impl Iterator<Item = (Span, Highlight)> {
    let mut start = gap.start;
    text[gap].split_inclusive('\n').filter_map(move |line| {
        let line_start = start;
        start += line.len();
        line.find("--").map(|at| (line_start + at..line_start + line.trim_end().len(), Highlight::Comment))
    })
}

type Word<'t> = (Token, &'t str);

/// Projects do not reserve every word that has a meaning, so there the neighbours decide.
fn classify(before: Word, (token, word): Word, after: Word) -> Highlight {
    let is_reserved = token == Token::Keyword;
    let is_called = after.0 == Token::Open;
    let is_applied = is_called || matches!(after.0, Token::Name | Token::Keyword | Token::Not | Token::AtMost);
    match (token, word) {
        (Token::Number | Token::Decimal, _) | (Token::Keyword, "true" | "false" | "none") => Highlight::Literal,
        (Token::Unknown, _) => Highlight::Invalid,
        (Token::Name, _) if before.0 == Token::Dot => Highlight::Member,
        (_, "AX" | "EX" | "AF" | "EF" | "AG" | "EG" | "LTL" | "CTL*" | "Pmax" | "Pmin")
            if !matches!(after.0, Token::Dot | Token::OpenBracket) =>
        {
            Highlight::Modal
        }
        (_, "A" | "E" | "X" | "F" | "G" | "U") if is_reserved || is_applied => Highlight::Modal,
        (_, "K" | "O" | "GK" | "DK" | "GCK") if is_reserved || is_called => Highlight::Modal,
        (Token::Keyword | Token::And | Token::Or | Token::Not, _) if word.starts_with(char::is_alphabetic) => {
            Highlight::Keyword
        }
        (Token::Name, "count" | "does" | "allowed") if is_called => Highlight::Keyword,
        (Token::Name, "for") if after.1 == "each" => Highlight::Keyword,
        (Token::Name, "each") if before.1 == "for" => Highlight::Keyword,
        (Token::Name, _) => Highlight::Name,
        _ => Highlight::Symbol,
    }
}
