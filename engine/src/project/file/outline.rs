//! Where the values and the comments of a RON text are.

use ron2::ast::{self, Expr, StructBody};

use crate::diagnostic::{Diagnostic, Place, Span};

pub(super) struct Outline<'t> {
    pub text: &'t str,
    pub root: Node,
    /// In order. A line comment's span leaves out the line's end.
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
    /// The parser has no limit on nesting, so `ron` must have accepted the text.
    pub fn parse(text: &'t str) -> Result<Self, Diagnostic> {
        let body = text.trim_start_matches('\u{feff}');
        let builder = Builder { shift: text.len() - body.len() };
        let document = ast::parse_document(body)
            .map_err(|error| Diagnostic::error(Place::File(builder.span(error.span())), error.kind().to_string()))?;
        let root = document.value.ok_or_else(|| Diagnostic::error(Place::Whole, "the file is empty"))?;
        let mut outline = Self { text, root: builder.node(&root), comments: Vec::new() };
        let mut atoms = Vec::new();
        outline.root.collect_strings(text, &mut atoms);
        let mut from = 0;
        for atom in atoms.into_iter().chain(std::iter::once(text.len()..text.len())) {
            outline.find_comments(from..atom.start);
            from = atom.end;
        }
        Ok(outline)
    }

    pub fn comment_spans(&self, within: Span) -> &[Span] {
        let first = |offset: usize| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[first(within.start)..first(within.end)]
    }

    pub fn comments_in(&self, within: Span) -> impl Iterator<Item = &'t str> {
        self.comment_spans(within).iter().map(|span| &self.text[span.clone()])
    }

    /// The gap must hold no string.
    fn find_comments(&mut self, mut gap: Span) {
        while let Some(slash) = self.text[gap.clone()].find('/') {
            let start = gap.start + slash;
            gap.start = start + comment_length(&self.text[start..gap.end]);
            self.comments.push(start..gap.start);
        }
    }
}

fn comment_length(text: &str) -> usize {
    if text.starts_with("//") {
        return text.lines().next().map_or(text.len(), str::len);
    }
    let (mut length, mut depth) = (0, 0);
    while length < text.len() {
        match text.as_bytes()[length..] {
            [b'/', b'*', ..] => (length, depth) = (length + 2, depth + 1),
            [b'*', b'/', ..] if depth == 1 => return length + 2,
            [b'*', b'/', ..] => (length, depth) = (length + 2, depth - 1),
            _ => length += 1,
        }
    }
    length
}

impl Node {
    pub fn items(&self) -> &[Item] {
        match &self.form {
            Form::Atom => &[],
            Form::Wrapped(inner) => inner.items(),
            Form::Brackets { items, .. } => items,
        }
    }

    fn collect_strings(&self, text: &str, strings: &mut Vec<Span>) {
        match &self.form {
            Form::Atom if !text[self.span.clone()].ends_with(')') => strings.push(self.span.clone()),
            Form::Atom => {}
            Form::Wrapped(inner) => inner.collect_strings(text, strings),
            Form::Brackets { items, .. } => items.iter().for_each(|item| item.value.collect_strings(text, strings)),
        }
    }
}

/// Moves spans past a byte-order mark, which the parser does not get to see.
struct Builder {
    shift: usize,
}

type ParsedSpan = ron2::error::Span;

impl Builder {
    fn span(&self, span: &ParsedSpan) -> Span {
        span.start_offset + self.shift..span.end_offset + self.shift
    }

    fn node(&self, expr: &Expr) -> Node {
        let form = match expr {
            Expr::Option(option) => {
                option.value.as_ref().map_or(Form::Atom, |some| Form::Wrapped(Box::new(self.node(&some.expr))))
            }
            Expr::Seq(list) => {
                let items = list.items.iter().map(|item| self.item(None, &item.expr, &item.comma));
                self.brackets(&list.open_bracket, items.collect(), &list.close_bracket)
            }
            Expr::Tuple(tuple) => self.tuple(&tuple.open_paren, &tuple.elements, &tuple.close_paren),
            Expr::AnonStruct(record) => self.record(&record.open_paren, &record.fields, &record.close_paren),
            Expr::Struct(named) => match &named.body {
                Some(StructBody::Tuple(tuple)) => self.tuple(&tuple.open_paren, &tuple.elements, &tuple.close_paren),
                Some(StructBody::Fields(body)) => self.record(&body.open_brace, &body.fields, &body.close_brace),
                None => return Node { span: self.span(&named.name.span), form: Form::Atom },
            },
            _ => Form::Atom,
        };
        Node { span: self.span(expr.span()), form }
    }

    fn tuple(&self, open: &ParsedSpan, elements: &[ast::TupleElement], close: &ParsedSpan) -> Form {
        let items = elements.iter().map(|element| self.item(None, &element.expr, &element.comma));
        self.brackets(open, items.collect(), close)
    }

    fn record(&self, open: &ParsedSpan, fields: &[ast::StructField], close: &ParsedSpan) -> Form {
        let items = fields.iter().map(|field| self.item(Some(&field.name), &field.value, &field.comma));
        self.brackets(open, items.collect(), close)
    }

    fn brackets(&self, open: &ParsedSpan, items: Vec<Item>, close: &ParsedSpan) -> Form {
        Form::Brackets { inside: self.span(open).end..self.span(close).start, items }
    }

    fn item(&self, key: Option<&ast::Ident>, value: &Expr, comma: &Option<ParsedSpan>) -> Item {
        let value = self.node(value);
        Item {
            key: key.map_or("", |key| key.name.trim_start_matches("r#")).to_owned(),
            start: key.map_or(value.span.start, |key| self.span(&key.span).start),
            value,
            comma: comma.as_ref().map(|comma| self.span(comma).start),
        }
    }
}
