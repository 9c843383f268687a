//! The agents and the initial states of an ISPL file, as lines of text.

use indexmap::IndexMap;

use super::LARGEST_NUMBER;
use super::condition::{Condition, Subject};
use super::spelling::{Reader, Spelling};
use super::values::Values;
use crate::model::{Bounds, Domain, VarId};

const WIDTH: usize = 110;
/// A range that can start with any value is widened by at most this many, as each must be excluded.
const MAX_EXCLUDED: i64 = 64;

/// A keyword, its indented lines and its end. A colon after the keyword is not repeated.
pub fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let keyword = heading.split([' ', ':']).next().unwrap_or(heading);
    let body = lines.into_iter().map(|line| format!("  {line}"));
    std::iter::once(heading.to_owned()).chain(body).chain([format!("end {keyword}")]).collect()
}

/// Breaks a long statement after its connectives and commas.
pub fn wrapped(line: &str) -> Vec<String> {
    let indent = line.len() - line.trim_start().len();
    let (mut lines, mut rest) = (Vec::new(), line);
    let mut margin = String::new();
    while rest.len() > WIDTH && !line.trim_start().starts_with("--") {
        let breaks =
            [" and ", " or ", ", "].into_iter().filter_map(|word| Some(rest[..WIDTH].rfind(word)? + word.len()));
        let Some(end) = breaks.max().or_else(|| Some(WIDTH + rest[WIDTH..].find(' ')? + 1)) else { break };
        lines.push(format!("{margin}{}", rest[..end].trim_end()));
        (rest, margin) = (&rest[end..], " ".repeat(indent + 4));
    }
    lines.push(margin + rest);
    lines
}

impl Spelling<'_> {
    pub fn agent(&self, party: usize, initial: &IndexMap<VarId, Values>) -> Vec<String> {
        let (of, mut body) = (self.of, Vec::new());
        let mut held: Vec<VarId> =
            of.model.stored_variables().filter(|variable| of.holders[*variable].index() == party).collect();
        // MCMAS starts from the order of the declarations.
        if party == 0 && !of.model.mailboxes.is_empty() {
            let neighbours = of.model.neighbours();
            held.sort_by_key(|variable| neighbours[*variable]);
        }
        let (public, private): (Vec<VarId>, Vec<VarId>) = held.iter().partition(|id| party == 0 && of.is_public(**id));
        let declarations =
            |variables: &[VarId]| Vec::from_iter(variables.iter().map(|id| self.declaration(*id, initial)));
        let is_shown = |id: &VarId| {
            of.holders[*id].index() == 0
                && !of.is_public(*id)
                && of.viewers[*id].iter().any(|agent| agent.index() == party)
        };
        let shown: Vec<&str> = of.holders.indices().filter(is_shown).map(|id| self.variables[id].as_str()).collect();
        body.extend((!shown.is_empty()).then(|| format!("Lobsvars = {{{}}};", shown.join(", "))));
        if !public.is_empty() {
            body.extend(section("Obsvars:", declarations(&public)));
        }
        if held.is_empty() {
            body.extend(section("Vars:", [format!("{} : {{{}}};", self.placeholder.0, self.placeholder.1)]));
        } else if !private.is_empty() {
            body.extend(section("Vars:", declarations(&private)));
        }
        body.push(format!("Actions = {{{}}};", self.actions[party].join(", ")));
        body.extend(section("Protocol:", self.protocol(party)));
        body.extend(section("Evolution:", self.evolution(party, &held)));
        let remark = of.parties[party].remark.iter().map(|remark| format!("-- {remark}"));
        remark.chain(section(&format!("Agent {}", self.parties[party]), body)).collect()
    }

    fn declaration(&self, variable: VarId, initial: &IndexMap<VarId, Values>) -> String {
        let (name, domain) = (&self.variables[variable], &self.of.model.variables[variable].domain);
        match domain {
            Domain::Boolean => format!("{name} : boolean;"),
            Domain::Integer { low, high } => match self.declared_high(variable, &initial[&variable]) {
                declared if declared == *high => format!("{name} : {low}..{high};"),
                declared => format!("{name} : {low}..{declared}; -- never above {high}"),
            },
            Domain::Named(_) | Domain::Reference(_) => {
                let values = Values::from(domain.bounds());
                let names: Vec<String> = values.iter().map(|value| self.value(variable, value)).collect();
                format!("{name} : {{{}}};", names.join(", "))
            }
        }
    }

    /// MCMAS counts some states twice unless the size of each range is a power of two, and not 1.
    fn declared_high(&self, variable: VarId, initial: &Values) -> i64 {
        let domain = &self.of.model.variables[variable].domain;
        let bounds @ Bounds { low, high } = domain.bounds();
        let widened = low + (1 << bounds.bits().max(1)) - 1;
        let is_cheap = initial.count() == 1 || widened - high <= MAX_EXCLUDED;
        let fits = matches!(domain, Domain::Integer { .. }) && widened.unsigned_abs() <= LARGEST_NUMBER;
        if fits && is_cheap { widened } else { high }
    }

    fn protocol(&self, party: usize) -> Vec<String> {
        let (own, names) = (&self.of.parties[party], &self.actions[party]);
        let mut by_condition: IndexMap<Condition, Vec<&str>> = IndexMap::new();
        let listed = own.actions.len() - usize::from(own.ends_with_other);
        for (act, name) in own.actions[..listed].iter().zip(names) {
            let ways = match &act.enabled {
                Condition::Junction(false, ways) if !ways.is_empty() => &ways[..],
                only => std::slice::from_ref(only),
            };
            for way in ways.iter().flat_map(|way| self.by_state(party, way)) {
                by_condition.entry(way).or_default().push(name);
            }
        }
        // Actions that are always enabled join every line, since no condition is simply true.
        let always = by_condition.shift_remove(&Condition::TRUE).unwrap_or_default();
        let line =
            |condition: String, names: &[&str]| format!("{condition} : {{{}}};", [names, &always].concat().join(", "));
        let conditions =
            by_condition.iter().map(|(when, names)| line(self.condition(when, Reader::Party(party)), names));
        let others: Vec<&str> = names[listed..].iter().map(String::as_str).collect();
        let other = (others.len() + always.len() > 0).then(|| line("Other".to_owned(), &others));
        conditions.chain(other).collect()
    }

    /// A test for several of an agent's drawn states becomes one for each, so that each has one line.
    fn by_state(&self, party: usize, condition: &Condition) -> Vec<Condition> {
        let location = self.of.model.agents.get(party).and_then(|agent| agent.location).map(Subject::Variable);
        match condition {
            Condition::In(subject, states) if Some(*subject) == location => {
                let states = self.of.simplifier.possible[subject].intersect(states);
                states.iter().map(|state| Condition::is(*subject, state as usize)).collect()
            }
            _ => vec![condition.clone()],
        }
    }

    fn evolution(&self, party: usize, held: &[VarId]) -> Vec<String> {
        let (reader, mut lines) = (Reader::Party(party), Vec::new());
        for variable in held {
            for (value, when) in &self.of.lines[*variable] {
                let value = value
                    .as_number()
                    .map_or_else(|| self.calculation(value, reader), |number| self.value(*variable, number));
                lines.push(format!("{} = {value} if {};", self.variables[*variable], self.condition(when, reader)));
            }
        }
        // Only the environment's evolution may be empty.
        lines.extend((lines.is_empty() && party != 0).then(|| format!("{0} if {0};", self.any_test(reader))));
        lines
    }

    /// One line for each agent.
    pub fn initial_states(&self, initial: &IndexMap<VarId, Values>) -> Vec<String> {
        let mut by_holder: IndexMap<usize, Vec<String>> = IndexMap::new();
        for (variable, values) in initial {
            let (name, bounds) =
                (self.variable(*variable, Reader::Evaluation), self.of.model.variables[*variable].domain.bounds());
            let excluded = Values::between(bounds.low, self.declared_high(*variable, values)).minus(values);
            let test = |value| format!("{name} = {}", self.value(*variable, value));
            let tests = by_holder.entry(self.of.holders[*variable].index()).or_default();
            match values.count() {
                1 => tests.extend(values.iter().map(test)),
                _ => tests.extend(excluded.iter().map(|value| format!("!({})", test(value)))),
            }
        }
        by_holder.sort_keys();
        let mut lines: Vec<String> =
            by_holder.values().filter(|tests| !tests.is_empty()).map(|tests| tests.join(" and ")).collect();
        lines.extend(lines.is_empty().then(|| self.condition(&Condition::TRUE, Reader::Evaluation)));
        (lines.join(" and\n") + ";").lines().map(str::to_owned).collect()
    }
}
