//! Puts config-settings in force: in the model, or in the text of the protocols.

use rustc_hash::FxHashMap;

use super::conditions::Section;
use super::{Checked, Compiler, error, grammar, one_line, relocate};
use crate::diagnostic::{Place, Span};
use crate::model::AgentId;
use crate::project::Setting;
use crate::syntax::{Dialect, Kind, Name, Node, Parser};

impl Compiler<'_> {
    pub(super) fn enforce(&mut self, index: usize, setting: &Setting) -> Checked<()> {
        let nowhere = |error| relocate(error, |_| Place::Whole);
        let agent = self.agent(&setting.agent, &(0..0)).map_err(nowhere)?;
        let action = self.action(agent, &setting.action, &(0..0)).map_err(nowhere)?;
        self.model.scopes.insert(setting, vec![agent], vec![action]);
        let guard = read_guard(&setting.guard)
            .and_then(|node| match node.kind {
                Kind::Boolean(value) => Ok(self.model.exprs.constant(value.into())),
                _ => self.reader(Section::View(agent)).condition(&node),
            })
            .map_err(|error| relocate(error, |span| Place::Setting(index, span)))?;
        let allowed = &mut self.model.agents[agent].actions[action].allowed;
        *allowed = self.model.exprs.and([*allowed, guard]);
        Ok(())
    }
}

fn read_guard(text: &str) -> Checked<Node<'_>> {
    Parser::whole(text, Dialect::Ispl, Parser::expression).map_err(|error| error.at(Place::File))
}

/// The conditions that settings add to each restricted action, or `None` if it is never allowed.
type Restrictions<'s> = FxHashMap<&'s str, Option<Vec<String>>>;

/// A protocol line, with its condition as a conjunction. No conjuncts mean everywhere.
struct Line<'f> {
    conjuncts: Vec<String>,
    actions: Vec<&'f str>,
}

/// The parts of the text to replace, in order.
pub(super) fn replacements(compiler: &Compiler, settings: &[Setting]) -> Checked<Vec<(Span, String)>> {
    let (text, mut replacements) = (compiler.text, Vec::new());
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for (agent, names) in compiler.names.of.iter_enumerated() {
        let restrictions = restrictions(names.written.name.text, settings)?;
        for (span, lines) in edits(compiler, agent, &restrictions)? {
            let line_start = &text[text[..span.start].rfind('\n').map_or(0, |end| end + 1)..span.start];
            let indent = &line_start[..line_start.len() - line_start.trim_start().len()];
            let separator = format!("{newline}{indent}{}", if span.is_empty() { "  " } else { "" });
            let before = &text[..span.start];
            let kept = if lines.is_empty() { before.strip_suffix(&separator).unwrap_or(before) } else { before };
            let lead = if span.is_empty() { &separator } else { "" };
            replacements.push((kept.len()..span.end, lead.to_owned() + &lines.join(&separator)));
        }
    }
    Ok(replacements)
}

fn restrictions<'s>(agent: &str, settings: &'s [Setting]) -> Checked<Restrictions<'s>> {
    let mut restrictions = Restrictions::default();
    for setting in settings.iter().filter(|setting| setting.agent == agent) {
        let guard = read_guard(&setting.guard)?;
        match guard.kind {
            Kind::Boolean(true) => {}
            Kind::Boolean(false) => drop(restrictions.insert(&setting.action, None)),
            _ => {
                let guards = restrictions.entry(&setting.action).or_insert(Some(Vec::new()));
                guards.iter_mut().for_each(|guards| guards.push(conjunct(&setting.guard, &guard)));
            }
        }
    }
    Ok(restrictions)
}

/// The lines that replace parts of an agent's protocol, in the order of the text.
fn edits(compiler: &Compiler, agent: AgentId, restrictions: &Restrictions) -> Checked<Vec<(Span, Vec<String>)>> {
    if restrictions.is_empty() {
        return Ok(Vec::new());
    }
    let written = compiler.names.of[agent].written;
    let is_restricted = |action: &Name| restrictions.contains_key(action.text);
    // `Other` would spread to the views that a narrowed line gives up.
    let is_narrowed = written.protocol.iter().any(|line| line.actions.iter().all(is_restricted));
    let mut edits = Vec::new();
    let mut replace = |span: Span, conjuncts, actions| edits.push((span, split(conjuncts, actions, restrictions)));
    let mut kept = 0;
    for line in &written.protocol {
        match (&line.condition, line.actions.iter().any(is_restricted)) {
            (Some(node), true) => replace(line.span.clone(), vec![conjunct(compiler.text, node)], &line.actions),
            (None, restricted) if restricted || is_narrowed => {
                replace(line.span.clone(), uncovered(compiler.text, written), &line.actions);
            }
            _ => kept += 1,
        }
    }
    if written.protocol.is_empty() {
        replace(written.protocol_start..written.protocol_start, Vec::new(), &written.actions);
    }
    let line_count = kept + edits.iter().map(|(_, lines)| lines.len()).sum::<usize>();
    // ISPL has no `true` or `false` condition, so those are made from any test.
    let any_test = || any_test(compiler, agent);
    if line_count == 0 {
        let never =
            Line { conjuncts: vec![format!("{0} and !({0})", any_test()?)], actions: vec![written.actions[0].text] };
        edits[0].1.push(never);
    }
    let print = |line: Line| {
        let condition = match (line.conjuncts.is_empty(), line_count) {
            (true, 1) => "Other".to_owned(),
            (true, _) => format!("{0} or !({0})", any_test()?),
            (false, _) => line.conjuncts.join(" and "),
        };
        Ok(format!("{condition} : {{{}}};", line.actions.join(", ")))
    };
    edits.into_iter().map(|(span, lines)| Ok((span, lines.into_iter().map(print).collect::<Checked<_>>()?))).collect()
}

/// One line for the actions that are not restricted, then one for each that is.
fn split<'f>(conjuncts: Vec<String>, actions: &[Name<'f>], restrictions: &Restrictions) -> Vec<Line<'f>> {
    let mut lines = vec![Line { conjuncts: conjuncts.clone(), actions: Vec::new() }];
    for action in actions.iter().map(|action| action.text) {
        match restrictions.get(action) {
            None => lines[0].actions.push(action),
            Some(Some(guards)) => {
                lines.push(Line { conjuncts: [&conjuncts[..], guards].concat(), actions: vec![action] })
            }
            Some(None) => {}
        }
    }
    lines.retain(|line| !line.actions.is_empty());
    lines
}

/// Where `Other` applies.
fn uncovered(text: &str, agent: &grammar::Agent) -> Vec<String> {
    let conditions = agent.protocol.iter().filter_map(|line| line.condition.as_ref());
    conditions.map(|node| format!("!({})", one_line(&text[node.span.clone()]))).collect()
}

fn conjunct(text: &str, node: &Node) -> String {
    let line = one_line(&text[node.span.clone()]);
    if matches!(node.kind, Kind::Or(_)) && !node.parenthesized { format!("({line})") } else { line }
}

fn any_test(compiler: &Compiler, agent: AgentId) -> Checked<String> {
    let model = &compiler.model;
    let seen = model.agents[agent].view.first().ok_or_else(|| {
        let message = "ISPL cannot forbid every action of an environment that has no variables";
        error(&compiler.names.of[agent].written.name.span, message)
    })?;
    let value = model.variables[seen.variable].domain.bounds().low;
    Ok(format!("{} = {}", seen.spelling, model.value_name(seen.variable, value)))
}
