//! Sorts the words of a text by how they are shown. It reads tokens only, so no mistake upsets it.

use super::floor::FUNCTIONS;
use crate::diagnostic::Span;
use crate::syntax::{self, Dialect, INBOX, SIZE, Token};

/// How a word is shown.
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
        let (before, word, after) = (word_at(index.wrapping_sub(1)), word_at(index), word_at(index + 1));
        let is_chance = word.1 == "P"
            && matches!(word_at(index + 2).0, Token::Number | Token::Decimal | Token::Question)
            && [3, 5].iter().any(|distance| word_at(index + distance).0 == Token::OpenBracket);
        let kind = match dialect {
            Dialect::Project if is_chance => Highlight::Modal,
            Dialect::Project if is_about_mail(before, word, after) => Highlight::Keyword,
            _ => classify(before, word, after),
        };
        spans.push((span.clone(), kind));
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

fn is_about_mail(before: Word, (_, word): Word, after: Word) -> bool {
    let follows_verb = matches!(before.1, "send" | "receive" | "has");
    match word {
        "send" | "receive" | "has" => after.0 == Token::Name && before.0 != Token::Dot && !follows_verb,
        "to" | "from" => {
            matches!(before.0, Token::Name | Token::Close)
                && !follows_verb
                && (after.0 == Token::Name || after.1 == "self")
        }
        "all" => before.1 == "to",
        "any" => follows_verb,
        INBOX | SIZE => after.0 == Token::Open && !follows_verb,
        _ => false,
    }
}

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
        (Token::Name, _) if is_called && FUNCTIONS.iter().any(|(name, _)| *name == word) => Highlight::Keyword,
        (Token::Name, "for") if after.1 == "each" => Highlight::Keyword,
        (Token::Name, "each") if before.1 == "for" => Highlight::Keyword,
        (Token::Name, _) => Highlight::Name,
        _ => Highlight::Symbol,
    }
}
