//! A project as a tree of plain values, and the layout of text that is written afresh.

use std::fmt::Write;

use ron2::ast::{self, Expr, StructBody};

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
        let document = ast::parse_document(&text).expect("RON that was just written can be parsed");
        Self::from_expr(&document.value.expect("a project is a value"), &text)
    }

    fn from_expr(expr: &Expr, text: &str) -> Self {
        let new = |shape, head: &str, items| Self { shape, head: head.to_owned(), items };
        let unnamed = |expr| (String::new(), Self::from_expr(expr, text));
        let record = |head, fields: &[ast::StructField]| {
            let fields = fields.iter().map(|field| (field.name.name.to_string(), Self::from_expr(&field.value, text)));
            new(Shape::Record, head, fields.filter(|(_, value)| !value.is_blank()).collect())
        };
        match expr {
            Expr::String(string) => new(Shape::Atom, &quoted(&string.value), Vec::new()),
            Expr::Number(number) if !number.raw.parse().is_ok_and(f64::is_finite) => {
                new(Shape::Number, "0", Vec::new())
            }
            Expr::Number(number) => new(Shape::Number, number.raw.trim_end_matches(".0"), Vec::new()),
            Expr::Option(option) if let Some(some) = &option.value => Self::from_expr(&some.expr, text),
            Expr::Seq(list) => new(Shape::List, "", list.items.iter().map(|item| unnamed(&item.expr)).collect()),
            Expr::Tuple(tuple) => {
                new(Shape::Tuple, "", tuple.elements.iter().map(|item| unnamed(&item.expr)).collect())
            }
            Expr::AnonStruct(anonymous) => record("", &anonymous.fields),
            Expr::Struct(named) => match &named.body {
                Some(StructBody::Tuple(tuple)) => {
                    new(Shape::Tuple, &named.name.name, tuple.elements.iter().map(|item| unnamed(&item.expr)).collect())
                }
                Some(StructBody::Fields(body)) => record(&named.name.name, &body.fields),
                None => new(Shape::Atom, &named.name.name, Vec::new()),
            },
            _ => new(Shape::Atom, &text[expr.span().start_offset..expr.span().end_offset], Vec::new()),
        }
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
