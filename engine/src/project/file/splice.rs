//! Carries the difference between two values over to the text of the first.

use super::matching::match_entries;
use super::outline::{Form, Item, Node, Outline};
use super::value::{INDENT, Shape, Value, label};
use crate::diagnostic::Span;

pub(super) fn splice(outline: &Outline, old: &Value, new: &Value) -> String {
    let text = outline.text;
    let is_crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    let newline = if is_crlf { "\r\n" } else { "\n" };
    let mut splicer = Splicer { outline, newline, output: String::with_capacity(text.len()), in_line_comment: false };
    splicer.copy(0..outline.root.span.start);
    splicer.value(&outline.root, Some(old), new, Position { depth: 0, key_width: 0 });
    splicer.copy(outline.root.span.end..text.len());
    splicer.output
}

struct Splicer<'a> {
    outline: &'a Outline<'a>,
    newline: &'static str,
    output: String,
    /// Whatever is written next must start on a new line.
    in_line_comment: bool,
}

#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    key_width: usize,
}

/// What becomes of one item between brackets.
enum Step<'v> {
    /// An item of the text, with the value that it had and the one that it gets. A field that spells
    /// out its default has neither.
    Keep(usize, Option<&'v Value>, Option<&'v Value>),
    Insert(&'v (String, Value)),
    Remove(usize),
}

/// The items between two brackets, each with the comments above it and beside it.
struct Rows<'n> {
    items: &'n [Item],
    /// The comments beside the opening bracket.
    opening: Span,
    spans: Vec<Span>,
    /// What precedes a new item, if items have lines of their own.
    line_start: Option<String>,
    /// The depth of the items' lines.
    depth: usize,
}

impl Splicer<'_> {
    fn value(&mut self, node: &Node, old: Option<&Value>, new: &Value, position: Position) {
        if old == Some(new) {
            return self.copy(node.span.clone());
        }
        let blank = Value { shape: new.shape, head: new.head.clone(), items: Vec::new() };
        let old = old.unwrap_or(&blank);
        match &node.form {
            Form::Wrapped(inner) => {
                self.copy(node.span.start..inner.span.start);
                self.value(inner, Some(old), new, position);
                self.copy(inner.span.end..node.span.end);
            }
            Form::Brackets { inside, items } if self.can_edit(node, old, new, position) => {
                self.copy(node.span.start..inside.start);
                let rows = self.rows(inside, items, position.depth);
                self.items(&rows, &plan(items, old, new));
                self.copy(rows.spans.last().unwrap_or(&rows.opening).end..node.span.end);
            }
            _ => {
                self.keep_comments(node.span.clone(), "an earlier value", position.depth);
                self.write(&new.print(position.depth, position.key_width));
            }
        }
    }

    /// Whether to edit the items one by one. Text that nobody has laid out by hand is printed afresh
    /// instead, so that it spreads over lines as it grows.
    fn can_edit(&self, node: &Node, old: &Value, new: &Value, position: Position) -> bool {
        let lines_up = old.shape == Shape::Record || old.items.len() == node.items().len();
        if old.shape != new.shape || old.head != new.head || !lines_up {
            return false;
        }
        if !self.outline.comment_spans(node.span.clone()).is_empty() {
            return true;
        }
        let text = &self.outline.text[node.span.clone()];
        let outgrows_line = !text.contains('\n') && new.needs_lines() && !old.needs_lines();
        !outgrows_line && !node.items().is_empty() && text != old.print(position.depth, position.key_width)
    }

    fn rows<'n>(&self, inside: &Span, items: &'n [Item], depth: usize) -> Rows<'n> {
        let text = self.outline.text;
        let mut spans = Vec::with_capacity(items.len());
        let mut start = self.end_of_line(inside.start, items.first().map_or(inside.end, |first| first.start));
        let mut line_start = None;
        let opening = inside.start..start;
        for (index, item) in items.iter().enumerate() {
            if let Some((_, indent)) = text[start..item.start].rsplit_once('\n') {
                line_start.get_or_insert_with(|| format!("\n{}", &indent[..indent.len() - indent.trim_start().len()]));
            }
            let end = item.comma.map_or(item.value.span.end, |comma| comma + 1);
            let end = self.end_of_line(end, items.get(index + 1).map_or(inside.end, |next| next.start));
            spans.push(start..end);
            start = end;
        }
        if items.is_empty() && text[inside.clone()].contains('\n') {
            line_start = Some(format!("\n{}", INDENT.repeat(depth + 1)));
        }
        Rows { items, opening, spans, depth: depth + usize::from(line_start.is_some()), line_start }
    }

    /// The end of the comments that finish the line at `from`; `from` if the line goes on to `limit`.
    fn end_of_line(&self, from: usize, limit: usize) -> usize {
        let mut end = from;
        for comment in self.outline.comment_spans(from..limit) {
            if self.outline.text[end..comment.start].contains('\n') {
                return end;
            }
            end = comment.end;
        }
        if self.outline.text[end..limit].contains('\n') { end } else { from }
    }

    fn items(&mut self, rows: &Rows, steps: &[Step]) {
        self.copy(rows.opening.clone());
        let ends_with_comma = rows.items.last().map_or(rows.line_start.is_some(), |last| last.comma.is_some());
        let last = steps.iter().rposition(|step| !matches!(step, Step::Remove(_)));
        let mut is_first = true;
        for (index, step) in steps.iter().enumerate() {
            let comma = if ends_with_comma || Some(index) != last { "," } else { "" };
            let separator = rows.line_start.as_deref().unwrap_or(if is_first { "" } else { " " });
            match *step {
                Step::Keep(row, old, new) => {
                    let lead = rows.spans[row].start..rows.items[row].start;
                    let is_bare = self.outline.text[lead.clone()].trim_matches(' ').is_empty();
                    if is_bare && is_first != (row == 0) {
                        self.write(separator)
                    } else {
                        self.copy(lead)
                    }
                    self.item(rows, row, old, new, comma);
                }
                Step::Insert((key, value)) => {
                    let label = label(key);
                    self.write(&[separator, &label, &value.print(rows.depth.max(1), label.len()), comma].concat());
                }
                Step::Remove(row) => {
                    let name = format!("the removed {}", self.name_of(&rows.items[row]));
                    self.keep_comments(rows.spans[row].clone(), &name, rows.depth);
                    continue;
                }
            }
            is_first = false;
        }
    }

    fn item(&mut self, rows: &Rows, row: usize, old: Option<&Value>, new: Option<&Value>, comma: &str) {
        let (item, end) = (&rows.items[row], rows.spans[row].end);
        let span = &item.value.span;
        self.copy(item.start..span.start);
        let position = Position { depth: rows.depth.max(1), key_width: span.start - item.start };
        match new {
            Some(new) => self.value(&item.value, old, new, position),
            None => self.copy(span.clone()),
        }
        self.copy(span.end..item.comma.unwrap_or(span.end));
        self.write(comma);
        self.copy(item.comma.map_or(span.end, |comma| comma + 1)..end);
    }

    /// Such as `guard` or `"trying"`.
    fn name_of(&self, item: &Item) -> String {
        if !item.key.is_empty() {
            return format!("field \"{}\"", item.key);
        }
        let named = item.value.items().iter().find(|field| matches!(field.key.as_str(), "name" | "action" | "on"));
        let name = named.map(|field| &self.outline.text[field.value.span.clone()]).filter(|name| !name.contains('\n'));
        name.map_or_else(|| "entry".to_owned(), |name| format!("entry {name}"))
    }

    /// Leaves the comments of something that is gone, under a line that says what they were about.
    fn keep_comments(&mut self, span: Span, subject: &str, depth: usize) {
        let line_start = format!("\n{}", INDENT.repeat(depth));
        for (index, comment) in self.outline.comment_spans(span).iter().enumerate() {
            if index == 0 {
                self.write(&format!("{line_start}// About {subject}:"));
            }
            self.write(&line_start);
            self.copy(comment.clone());
        }
    }

    fn copy(&mut self, span: Span) {
        let text = self.outline.text;
        self.push(&text[span.clone()]);
        if let Some(last) = self.outline.comment_spans(span.clone()).last() {
            self.in_line_comment = last.end == span.end && text[last.start..].starts_with("//");
        }
    }

    fn write(&mut self, text: &str) {
        self.push(&text.replace('\n', self.newline));
    }

    fn push(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.in_line_comment) && !text.starts_with('\n') && !text.starts_with("\r\n") {
            let line = self.output.rsplit('\n').next().unwrap_or_default();
            let indent = line[..line.len() - line.trim_start().len()].to_owned();
            self.output.extend([self.newline, &indent]);
        }
        self.output.push_str(text);
    }
}

fn plan<'v>(items: &[Item], old: &'v Value, new: &'v Value) -> Vec<Step<'v>> {
    match new.shape {
        Shape::Record => plan_fields(items, old, new),
        Shape::Tuple if old.items.len() == new.items.len() => {
            plan_entries(old, new, (0..items.len()).map(Some).collect())
        }
        _ => plan_entries(old, new, match_entries(&old.items, &new.items)),
    }
}

/// Fields stay in the order of the text. A new one follows the field that is declared before it.
fn plan_fields<'v>(items: &[Item], old: &'v Value, new: &'v Value) -> Vec<Step<'v>> {
    let row_of = |key: &str| items.iter().position(|item| item.key == key);
    let inserted_from = |start: usize| new.items[start..].iter().take_while(|(key, _)| row_of(key).is_none());
    let mut steps: Vec<Step> = inserted_from(0).map(Step::Insert).collect();
    for (row, item) in items.iter().enumerate() {
        steps.push(match (old.field(&item.key), new.field(&item.key)) {
            (Some(_), None) => Step::Remove(row),
            (old, new) => Step::Keep(row, old, new),
        });
        if let Some(position) = new.items.iter().position(|(key, _)| *key == item.key) {
            steps.extend(inserted_from(position + 1).map(Step::Insert));
        }
    }
    steps
}

/// Entries take the new order. A removed one leaves its comments after the entry that preceded it.
fn plan_entries<'v>(old: &'v Value, new: &'v Value, sources: Vec<Option<usize>>) -> Vec<Step<'v>> {
    let mut is_kept = vec![false; old.items.len()];
    sources.iter().flatten().for_each(|row| is_kept[*row] = true);
    let removed_from = |start: usize| (start..is_kept.len()).take_while(|row| !is_kept[*row]).map(Step::Remove);
    let mut steps: Vec<Step> = removed_from(0).collect();
    for (entry, source) in new.items.iter().zip(sources) {
        steps.push(source.map_or(Step::Insert(entry), |row| Step::Keep(row, Some(&old.items[row].1), Some(&entry.1))));
        steps.extend(source.into_iter().flat_map(|row| removed_from(row + 1)));
    }
    steps
}
