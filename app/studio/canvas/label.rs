//! The text on arrows. It is monospaced and broken into lines here, so that its size on the canvas
//! is known without fonts and is the same at every zoom.

use cellwright_engine::ispl::OTHERWISE;
use cellwright_engine::project::{Machine, MachineId, Outcome, Reaction, State, Transition, Variable};
use cellwright_engine::syntax::is_name;
use egui::{Vec2, vec2};

use crate::studio::elements;

pub const FONT_SIZE: f32 = 12.0;
pub const LINE_HEIGHT: f32 = 15.0;
pub const CHARACTER_WIDTH: f32 = FONT_SIZE * 0.603;
/// Room for the icon before the line of a setting.
pub const ICON_WIDTH: f32 = 16.0;
const COLUMNS: usize = 28;
/// A name has no spaces to break at.
const ACTION_COLUMNS: usize = 44;
/// The inspector and the tooltip have the rest.
const LINES_PER_PART: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Action,
    Detail,
    Setting,
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub lines: Vec<(Role, String)>,
}

impl Text {
    pub fn add(&mut self, role: Role, text: &str) {
        let columns = if role == Role::Action { ACTION_COLUMNS } else { COLUMNS };
        self.lines.extend(wrap(text, columns, LINES_PER_PART).into_iter().map(|line| (role, line)));
    }

    pub fn add_trigger(&mut self, transition: &Transition) {
        self.add(Role::Action, &action(transition));
        self.add(Role::Detail, &around("[", &transition.guard, "]"));
        self.add(Role::Detail, &cost(transition));
    }

    /// Writes an arrow of a named condition and a named behaviour as `HasProposal / Decide`, if it is one.
    pub fn add_as_named(&mut self, transition: &Transition) -> bool {
        let [Outcome { condition, probability, effects, .. }] = &transition.outcomes[..] else { return false };
        let (guard, behaviour) = (transition.guard.trim(), effects.trim());
        if !(is_name(guard) && is_name(behaviour) && condition.is_empty() && probability.is_empty()) {
            return false;
        }
        let letters = |name: &str| name.replace('_', "").to_lowercase();
        let names_its_action = letters(&action(transition)) == letters(behaviour);
        if !names_its_action {
            self.add(Role::Action, &action(transition));
        }
        self.add(if names_its_action { Role::Action } else { Role::Detail }, &format!("{guard} / {behaviour}"));
        self.add(Role::Detail, &cost(transition));
        true
    }

    pub fn add_outcome(&mut self, outcome: &Outcome) {
        self.add(Role::Detail, &condition(outcome));
        self.add(Role::Detail, &probability(outcome));
        self.add(Role::Detail, &around("/ ", &outcome.effects, ""));
    }

    /// Outcomes that share their target, and so their arrow.
    pub fn add_outcomes(&mut self, outcomes: &[(usize, &Outcome)]) {
        match outcomes {
            [] | [_] | [_, _] => outcomes.iter().for_each(|(_, outcome)| self.add_outcome(outcome)),
            _ => self.add(Role::Detail, &format!("/ {} outcomes", outcomes.len())),
        }
    }

    pub fn size(&self) -> Vec2 {
        let widths =
            self.lines.iter().map(|(role, line)| width(line) + if *role == Role::Setting { ICON_WIDTH } else { 0.0 });
        vec2(widths.fold(0.0, f32::max), self.lines.len() as f32 * LINE_HEIGHT)
    }
}

/// The whole of a transition's text, as `action [guard] / effects`.
pub fn in_full(transition: &Transition) -> String {
    let mut text = action(transition) + &around(" [", &transition.guard, "]") + &around(" ", &cost(transition), "");
    for outcome in &transition.outcomes {
        if transition.outcomes.len() > 1 {
            text += &around("\n→ ", &outcome.to, "");
        }
        text += &(around(" ", &condition(outcome), "")
            + &around(" ", &probability(outcome), "")
            + &around(" / ", &outcome.effects, ""));
    }
    text
}

pub fn title(id: MachineId, machine: &Machine) -> String {
    let kind = if machine.is_network { " (sub-network)".to_owned() } else { around(" × ", &machine.count, "") };
    elements::machine_name(id, machine).to_owned() + &kind
}

/// With the sub-network that it runs.
pub fn state(state: &State) -> String {
    state.name.clone() + &around(" : ", &state.runs, "")
}

pub fn variable(variable: &Variable) -> String {
    format!("{}{}: {}", variable.name, around("[", &variable.per, "]"), variable.domain)
}

pub fn reaction(reaction: &Reaction) -> String {
    format!("on {}{}: {}", reaction.on, around(" if ", &reaction.condition, ""), reaction.effects)
}

pub fn width(line: &str) -> f32 {
    line.chars().count() as f32 * CHARACTER_WIDTH
}

/// Nothing, if the text is blank.
pub fn around(before: &str, text: &str, after: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{before}{}{after}", text.trim()) }
}

/// Breaks after a statement or at a space where it can, and ends with an ellipsis where the lines run out.
pub fn wrap(text: &str, columns: usize, most_lines: usize) -> Vec<String> {
    let words = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let characters: Vec<char> = words.take((columns + 1) * most_lines + 2).collect();
    let mut rest = &characters[..characters.len().saturating_sub(1)];
    let mut lines = Vec::new();
    while rest.len() > columns && lines.len() + 1 < most_lines {
        let after_statement = rest[..=columns].windows(2).rposition(|pair| pair == [';', ' ']).map(|at| at + 1);
        let space =
            after_statement.or(rest[..=columns].iter().rposition(|character| *character == ' ').filter(|at| *at > 1));
        lines.push(rest[..space.unwrap_or(columns)].iter().collect());
        rest = &rest[space.map_or(columns, |at| at + 1)..];
    }
    if rest.len() > columns {
        lines.push(rest[..columns - 1].iter().chain(&['…']).collect());
    } else if !rest.is_empty() {
        lines.push(rest.iter().collect());
    }
    lines
}

/// A machine stays where no outcome applies, so an outcome that only says so needs no branch.
pub fn drawn_outcomes(transition: &Transition) -> Vec<(usize, &Outcome)> {
    let only_stays = |outcome: &Outcome| {
        outcome.condition == OTHERWISE && outcome.to == transition.from && outcome.effects.is_empty()
    };
    transition.outcomes.iter().enumerate().filter(|(_, outcome)| !only_stays(outcome)).collect()
}

fn condition(outcome: &Outcome) -> String {
    around(if outcome.condition == OTHERWISE { "" } else { "if " }, &outcome.condition, "")
}

fn cost(transition: &Transition) -> String {
    around("costs ", &transition.cost, "")
}

fn probability(outcome: &Outcome) -> String {
    around("p = ", &outcome.probability, "")
}

fn action(transition: &Transition) -> String {
    let name = if transition.action.trim().is_empty() { "?" } else { &transition.action };
    name.to_owned() + &around("(", &transition.parameters, ")")
}
