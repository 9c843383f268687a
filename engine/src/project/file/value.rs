//! A project as a tree of plain values, and the layout of text that is written afresh.

use std::fmt::Write;

use super::outline::{Form, Node, Outline};
use crate::project::Project;

pub(super) const INDENT: &str = "    ";
const LINE_WIDTH: usize = 120;
/// Numbers count as this wide, so that moving something never rearranges lines.
const NUMBER_WIDTH: usize = 4;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Value {
    pub shape: Shape,
    /// An atom's text, or the name before the brackets.
    pub head: String,
    /// Keys are empty in a list or a tuple.
    pub items: Vec<(String, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Atom,
    Number,
    Tuple,
    List,
    Record,
}

impl Value {
    pub fn of(project: &Project) -> Self {
        let text = ron::to_string(project).expect("a project holds only what RON can write");
        Self::from_node(Outline::parse(&text).expect("RON that was just written can be parsed").root, &text)
    }

    fn from_node(node: Node, text: &str) -> Self {
        let (inside, items) = match node.form {
            Form::Atom => return Self::atom(&text[node.span]),
            Form::Wrapped(inner) => return Self::from_node(*inner, text),
            Form::Brackets { inside, items } => (inside, items),
        };
        let (head, bracket) = text[node.span.start..inside.start].split_at(inside.start - node.span.start - 1);
        let shape = match items.first() {
            _ if bracket == "[" => Shape::List,
            Some(first) if first.key.is_empty() => Shape::Tuple,
            _ => Shape::Record,
        };
        let items = items.into_iter().filter_map(|item| {
            // An empty floor is still a floor.
            let is_some = matches!(item.value.form, Form::Wrapped(_));
            let value = Self::from_node(item.value, text);
            (shape != Shape::Record || is_some || !value.is_blank()).then_some((item.key, value))
        });
        let mut items: Vec<_> = items.collect();
        items.shrink_to_fit();
        Self { shape, head: head.to_owned(), items }
    }

    fn atom(text: &str) -> Self {
        let (shape, head) = match text.parse::<f64>() {
            Ok(number) if number.is_finite() => (Shape::Number, text.trim_end_matches(".0").to_owned()),
            Ok(_) => (Shape::Number, "0".to_owned()),
            Err(_) if text.starts_with('"') && text.contains('\\') => (
                Shape::Atom,
                quoted(&ron::from_str::<String>(text).expect("a string that was just written can be read")),
            ),
            Err(_) => (Shape::Atom, text.to_owned()),
        };
        Self { shape, head, items: Vec::new() }
    }

    /// Whether a field with this value is left out.
    fn is_blank(&self) -> bool {
        match self.shape {
            Shape::Atom => matches!(self.head.as_str(), "\"\"" | "false" | "None"),
            Shape::List | Shape::Record => self.head.is_empty() && self.items.is_empty(),
            Shape::Number | Shape::Tuple => false,
        }
    }

    pub fn field(&self, key: &str) -> Option<&Self> {
        self.items.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Several records in a list get a line each, however short they are.
    pub fn needs_lines(&self) -> bool {
        let is_table = self.shape == Shape::List && self.items.len() > 1 && self.items[0].1.shape == Shape::Record;
        is_table || self.items.iter().any(|(_, item)| item.needs_lines())
    }

    /// The text, for a line that is indented by `depth` steps and has `key_width` characters before
    /// the value. Depth 0 is the whole file.
    pub fn print(&self, depth: usize, key_width: usize) -> String {
        let mut text = String::new();
        self.print_into(&mut text, Some((depth, key_width)));
        text
    }

    /// Without a position, everything goes on one line.
    fn print_into(&self, text: &mut String, position: Option<(usize, usize)>) {
        text.push_str(&self.head);
        let (open, close) = match self.shape {
            Shape::Atom | Shape::Number => return,
            Shape::List => ('[', ']'),
            Shape::Tuple | Shape::Record => ('(', ')'),
        };
        let broken = position.filter(|&(depth, key_width)| !self.fits(depth, key_width)).map(|(depth, _)| depth);
        text.push(open);
        for (index, (key, item)) in self.items.iter().enumerate() {
            match broken {
                Some(depth) => text.extend(["\n", &INDENT.repeat(depth + 1)]),
                None if index > 0 => text.push_str(", "),
                None => {}
            }
            let label = label(key);
            text.push_str(&label);
            item.print_into(text, broken.map(|depth| (depth + 1, label.len())));
            text.extend(broken.map(|_| ','));
        }
        text.extend(broken.map(|depth| format!("\n{}", INDENT.repeat(depth))));
        text.push(close);
    }

    fn fits(&self, depth: usize, key_width: usize) -> bool {
        let is_short = || depth * INDENT.len() + key_width + self.width() < LINE_WIDTH;
        self.shape == Shape::Tuple || self.items.is_empty() || (depth > 0 && !self.needs_lines() && is_short())
    }

    fn width(&self) -> usize {
        let items = self.items.iter().map(|(key, item)| label(key).len() + item.width() + ", ".len());
        if self.shape == Shape::Number { NUMBER_WIDTH } else { self.head.chars().count() + items.sum::<usize>() }
    }
}

/// What precedes an item's value.
pub(super) fn label(key: &str) -> String {
    if key.is_empty() { String::new() } else { format!("{key}: ") }
}

/// Unlike `ron`, leaves apostrophes and accents as they are.
fn quoted(string: &str) -> String {
    let mut text = String::from('"');
    for character in string.chars() {
        if character.is_control() || matches!(character, '"' | '\\' | '\u{2028}' | '\u{2029}' | '\u{feff}') {
            let _ = write!(text, "{}", character.escape_default());
        } else {
            text.push(character);
        }
    }
    text + "\""
}
