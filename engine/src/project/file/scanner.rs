//! Finds the brackets, atoms and comments of a RON text.
//!
//! `ron` keeps no positions, and a full syntax tree takes over a hundred bytes for each byte of text,
//! which a large floor cannot afford.

use super::outline::{Form, Item, Node};
use crate::diagnostic::Span;

const MAX_DEPTH: usize = 64;

pub(super) struct Scanner<'t> {
    text: &'t str,
    pub offset: usize,
    /// In order. A line comment's span leaves out the line's end.
    pub comments: Vec<Span>,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, offset: text.len() - text.trim_start_matches('\u{feff}').len(), comments: Vec::new() }
    }

    /// The one value, after any attributes such as `#![enable(…)]`.
    pub fn document(&mut self) -> Option<Node> {
        while self.eat('#') {
            self.eat('!');
            self.value(0)?;
        }
        let root = self.value(0)?;
        self.skip_space();
        Some(root)
    }

    fn rest(&self) -> &'t str {
        &self.text[self.offset..]
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.skip_space();
        let is_there = self.rest().starts_with(wanted);
        self.offset += usize::from(is_there);
        is_there
    }

    fn skip_space(&mut self) {
        loop {
            self.offset = self.text.len() - self.rest().trim_start_matches(is_space).len();
            if !self.rest().starts_with('/') {
                return;
            }
            let start = self.offset;
            self.offset += comment_length(self.rest());
            self.comments.push(start..self.offset);
        }
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        self.skip_space();
        let (start, head) = (self.offset, self.atom()?);
        let atom = Node { span: start..self.offset, form: Form::Atom };
        let close = match () {
            () if self.eat('(') => ')',
            () if head.is_empty() && self.eat('[') => ']',
            () => return (!head.is_empty()).then_some(atom),
        };
        let (open, mut items) = (self.offset, Vec::new());
        while !self.eat(close) {
            items.push(self.item(depth + 1)?);
        }
        items.shrink_to_fit();
        let form = match (head, close, items.len()) {
            ("", ')', 0) => Form::Atom,
            ("Some", _, 1) => Form::Wrapped(Box::new(items.pop()?.value)),
            _ => Form::Brackets { inside: open..self.offset - 1, items },
        };
        Some(Node { span: start..self.offset, form })
    }

    fn item(&mut self, depth: usize) -> Option<Item> {
        let mut value = (depth < MAX_DEPTH).then(|| self.value(depth))??;
        let (start, mut key) = (value.span.start, String::new());
        if self.eat(':') {
            self.text[value.span].trim_start_matches("r#").clone_into(&mut key);
            value = self.value(depth)?;
        }
        let comma = self.eat(',').then(|| self.offset - 1);
        Some(Item { key, start, value, comma })
    }

    /// A string, a number or a name, which is empty before a bracket.
    fn atom(&mut self) -> Option<&'t str> {
        let rest = self.rest();
        let is_delimiter = |letter: char| {
            is_space(letter) || matches!(letter, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | '/' | '"')
        };
        let word = &rest[..rest.find(is_delimiter).unwrap_or(rest.len())];
        let length = match (rest[word.len()..].strip_prefix('"'), word.strip_prefix('r')) {
            (None, _) => word.len(),
            (Some(body), Some(hashes)) => word.len() + body.find(&format!("\"{hashes}"))? + hashes.len() + 2,
            (Some(body), None) => {
                let mut is_escaped = false;
                let mut ends = |byte| {
                    let is_end = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    is_end
                };
                word.len() + body.bytes().position(&mut ends)? + 2
            }
        };
        self.offset += length;
        Some(&rest[..length])
    }
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{200e}' | '\u{200f}')
}

fn comment_length(text: &str) -> usize {
    if text.starts_with("//") {
        return text.lines().next().map_or(text.len(), str::len);
    }
    let (mut length, mut depth) = (0, 0);
    while length < text.len() {
        match text.as_bytes()[length..] {
            [b'/', b'*', ..] => (length, depth) = (length + 2, depth + 1),
            [b'*', b'/', ..] if depth <= 1 => return length + 2,
            [b'*', b'/', ..] => (length, depth) = (length + 2, depth - 1),
            _ => length += 1,
        }
    }
    length
}
