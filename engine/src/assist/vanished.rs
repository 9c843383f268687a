//! Rewrites a traffic rule's guard for a floor that has lost some of its names.

use std::collections::HashMap;

use crate::project::rewrite;
use crate::syntax::{self, Comparison, Kind, Node};

/// The names that have gone, each with those of its places that are left. Only a zone or a station has any.
pub type Vanished = HashMap<String, Vec<String>>;

enum Rest {
    Constant(bool),
    /// It can stand where the original stood.
    Text(String),
}

/// No vehicle is ever at a place that has gone, or heading for such a station. Nothing if the guard names none of them.
pub fn guard_without(guard: &str, vanished: &Vanished) -> Option<String> {
    let node = syntax::expression(guard).ok()?;
    Some(Reader { text: guard, vanished }.rest(&node, true)?.into_text())
}

struct Reader<'a> {
    text: &'a str,
    vanished: &'a Vanished,
}

impl Reader<'_> {
    /// Nothing if the node stays as it is. A loose one can become a conjunction without parentheses.
    fn rest(&self, node: &Node, is_loose: bool) -> Option<Rest> {
        let places = |node: &Node| self.vanished.get(node.as_name()?);
        match &node.kind {
            Kind::Call(callee, arguments) if let Some(left) = arguments.last().and_then(places) => {
                let call = &self.text[callee.span.start..arguments.last()?.span.start];
                let terms = Vec::from_iter(left.iter().map(|place| format!("{call}{place})")));
                match callee.as_name()? {
                    "free" if terms.is_empty() => Some(Rest::Constant(true)),
                    "free" => Some(joined(&terms, " and ", !is_loose && terms.len() > 1)),
                    "load" if terms.is_empty() => Some(Rest::Text("0".to_owned())),
                    "load" => Some(joined(&terms, " + ", terms.len() > 1)),
                    "at" if !terms.is_empty() => Some(joined(&terms, " or ", terms.len() > 1)),
                    "at" | "arrived" => Some(Rest::Constant(false)),
                    _ => None,
                }
            }
            Kind::Compare(how @ (Comparison::Equal | Comparison::NotEqual), left, right)
                if places(left).or(places(right)).is_some() =>
            {
                Some(Rest::Constant(*how == Comparison::NotEqual))
            }
            Kind::And(parts) => self.junction(node, parts, true),
            Kind::Or(parts) => self.junction(node, parts, false),
            kind => {
                let rests = node.operands().into_iter().filter_map(|it| Some((it.span.clone(), self.rest(it, false)?)));
                let rests = Vec::from_iter(rests);
                if let (Kind::Not(_), [(_, Rest::Constant(value))]) = (kind, &rests[..]) {
                    return Some(Rest::Constant(!value));
                }
                let edits = Vec::from_iter(rests.into_iter().map(|(span, rest)| (span, rest.into_text())));
                (!edits.is_empty()).then(|| Rest::Text(rewrite(self.text, &node.span, edits)))
            }
        }
    }

    fn junction(&self, node: &Node, parts: &[Node], is_and: bool) -> Option<Rest> {
        let rests = Vec::from_iter(parts.iter().map(|part| self.rest(part, is_and)));
        rests.iter().flatten().next()?;
        let mut terms = Vec::new();
        for (part, rest) in parts.iter().zip(rests) {
            match rest {
                Some(Rest::Constant(value)) if value == is_and => {}
                Some(Rest::Constant(value)) => return Some(Rest::Constant(value)),
                Some(Rest::Text(text)) => terms.push(text),
                None => terms.push(self.text[part.span.clone()].to_owned()),
            }
        }
        Some(match terms.is_empty() {
            true => Rest::Constant(is_and),
            false => joined(&terms, if is_and { " and " } else { " or " }, node.parenthesized),
        })
    }
}

impl Rest {
    fn into_text(self) -> String {
        match self {
            Self::Constant(value) => value.to_string(),
            Self::Text(text) => text,
        }
    }
}

fn joined(terms: &[String], operator: &str, is_enclosed: bool) -> Rest {
    let text = terms.join(operator);
    Rest::Text(if is_enclosed { format!("({text})") } else { text })
}
