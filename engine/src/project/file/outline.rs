//! Where the values and the comments of a RON text are.

use super::scanner::Scanner;
use crate::diagnostic::{Diagnostic, Place, Span};

pub(super) struct Outline<'t> {
    pub text: &'t str,
    pub root: Node,
    comments: Vec<Span>,
}

pub(super) struct Node {
    pub span: Span,
    pub form: Form,
}

pub(super) enum Form {
    Atom,
    /// `Some(…)`, which means the same as what it holds.
    Wrapped(Box<Node>),
    /// `inside` lies between the brackets.
    Brackets {
        inside: Span,
        items: Vec<Item>,
    },
}

pub(super) struct Item {
    /// Empty in a list or a tuple.
    pub key: String,
    /// Where the key starts, or the value if there is none.
    pub start: usize,
    pub value: Node,
    pub comma: Option<usize>,
}

impl<'t> Outline<'t> {
    /// Does not check that the text is RON, only that its brackets and strings are closed.
    pub fn parse(text: &'t str) -> Result<Self, Diagnostic> {
        let mut scanner = Scanner::new(text);
        let root = scanner.document().ok_or_else(|| {
            Diagnostic::error(
                Place::File(scanner.offset..scanner.offset),
                "this way of writing a value is not supported",
            )
        })?;
        Ok(Self { text, root, comments: scanner.comments })
    }

    pub fn comment_spans(&self, within: Span) -> &[Span] {
        let first = |offset: usize| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[first(within.start)..first(within.end)]
    }

    pub fn comments_in(&self, within: Span) -> impl Iterator<Item = &'t str> {
        self.comment_spans(within).iter().map(|span| &self.text[span.clone()])
    }
}

impl Node {
    pub fn items(&self) -> &[Item] {
        match &self.form {
            Form::Atom => &[],
            Form::Wrapped(inner) => inner.items(),
            Form::Brackets { items, .. } => items,
        }
    }
}
