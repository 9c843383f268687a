//! Reads off a project's texts whether its agents know each other only by the set of their actions.
//!
//! A compiled model cannot show that for every size: at a small one, `count(…) > 5` is simply false.

use std::collections::BTreeSet;

use super::texts::{self, Role, Text};
use crate::chance::effort::{Attempt, refuse};
use crate::chance::task::WITH_FAIRNESS_CONDITIONS;
use crate::model::PropertyId;
use crate::project::{Machine, MachineId, Project};
use crate::source::Options;
use crate::syntax::{self, Dialect, Token};

/// The sizes that a formula is about.
pub struct Scope {
    /// Both lack the constant, so that a text which reads it unnoticed does not compile. What the formula does not
    /// use may not compile at every size. It is blanked and not removed, so that a mistake keeps its place.
    project: Project,
    pub options: Options,
    /// The templates whose count is the constant.
    pub templates: Vec<MachineId>,
    /// The highest number of an agent in the formula, and at least 1.
    pub least: i64,
}

/// A text as its tokens.
struct Words<'t> {
    text: &'t str,
    tokens: Vec<(Token, &'t str)>,
}

struct Reader<'p> {
    project: &'p Project,
    constant: &'p str,
    crowded: Vec<&'p str>,
}

impl Scope {
    pub fn of(project: &Project, options: &Options, constant: &str, property: PropertyId) -> Attempt<Self> {
        if !project.fairness.is_empty() {
            return refuse(WITH_FAIRNESS_CONDITIONS);
        }
        if project.floor.is_some() {
            return refuse("the project has a floor");
        }
        let mut project = project.clone();
        for (name, value) in &options.constants {
            project.constants.iter_mut().filter(|own| own.name == *name).for_each(|own| own.value = *value);
        }
        let is_crowded = |machine: &Machine| !machine.is_network && machine.count.trim() == constant;
        let (templates, crowded): (Vec<_>, Vec<_>) =
            project.machines().filter(|(_, it)| is_crowded(it)).map(|(id, it)| (id, it.name.as_str())).unzip();
        if crowded.is_empty() {
            return refuse(format!("no template has the count {constant}"));
        }
        let reader = Reader { project: &project, constant, crowded };
        for Text { what, content, .. } in texts::outside_machines(&project, options) {
            reader.read_rule(&what, content, false)?;
        }
        project.machines().try_for_each(|(_, machine)| reader.read_machine(machine, is_crowded(machine)))?;
        let mut formulas = project.properties.iter().map(|own| &own.formula).chain(&options.formulas);
        let (formula, mut used) = (formulas.nth(property.index()).map_or("", String::as_str), BTreeSet::new());
        let least = reader.read_formula("the formula", formula, &mut used)?;
        let anybody = format!("{}[1]", reader.crowded[0]);
        let mut scope = Self { project, options: options.clone(), templates, least };
        scope.blank_all_but(property, &used, &anybody);
        scope.project.constants.retain(|own| own.name != constant);
        scope.options.constants.retain(|(name, _)| name != constant);
        Ok(scope)
    }

    pub fn project_at(&self, size: i64) -> Project {
        let mut project = self.project.clone();
        for template in &self.templates {
            project.machine_mut(*template).into_iter().for_each(|machine| machine.count = size.to_string());
        }
        project
    }

    fn blank_all_but(&mut self, property: PropertyId, used: &BTreeSet<String>, anybody: &str) {
        let Self { project, options, .. } = self;
        for (definitions, blank) in [(&mut project.propositions, "true"), (&mut project.groups, anybody)] {
            definitions.iter_mut().filter(|it| !used.contains(&it.name)).for_each(|it| it.text = blank.to_owned());
        }
        project.properties.iter_mut().zip(0..).for_each(|(own, at)| own.off = property != at);
        let added = options.formulas.iter_mut().zip(project.properties.len()..);
        added.filter(|(_, at)| property != *at).for_each(|(formula, _)| *formula = "true".to_owned());
        options.probes.clear();
        (project.lemmas, project.scenarios) = Default::default();
    }
}

impl Reader<'_> {
    fn read_machine(&self, machine: &Machine, is_crowded: bool) -> Attempt<()> {
        let knows_crowd = machine.acquaintances.iter().any(|other| self.crowded.contains(&other.as_str()));
        if knows_crowd || is_crowded && !machine.acquaintances.is_empty() {
            return refuse(format!("{} sends messages, whose mailboxes tell agents apart", texts::name_of(machine)));
        }
        for Text { what, role, content } in texts::of_machine(machine) {
            let rule = match (role, Words::of(content).word(0)) {
                (Role::Count, _) if is_crowded => continue,
                (Role::Trigger, "any") => content.split_once('.').map_or("", |(_, action)| action),
                (Role::Trigger, agent) if self.crowded.contains(&agent) => {
                    return refuse(format!("{what} fires once per agent, and so counts them; \"any\" would fire once"));
                }
                _ => content,
            };
            // A sub-network may run in an agent of the crowd.
            self.read_rule(&what, rule, is_crowded || machine.is_network)?;
            if role == Role::Named && self.reads_outer_index(content) {
                return refuse(format!("{what} reads the identity of an agent, in \"{}\"", content.trim()));
            }
        }
        Ok(())
    }

    /// A named text sees the names that are bound where it is used, which may be anywhere.
    fn reads_outer_index(&self, text: &str) -> bool {
        let indices = self.project.machines().flat_map(|(_, machine)| texts::of_machine(machine)).flat_map(|user| {
            let words = Words::of(user.content);
            let binds_index = |at: &usize| words.word(at + 1) == "in" && self.crowded.contains(&words.word(at + 2));
            Vec::from_iter((0..words.tokens.len()).filter(binds_index).map(|at| words.word(at)))
        });
        let words = Words::of(text);
        let first_use = |index| {
            (0..words.tokens.len()).find(|at| words.word(*at) == index && (*at == 0 || words.word(at - 1) != "."))
        };
        BTreeSet::from_iter(indices).into_iter().filter_map(first_use).any(|at| words.word(at + 1) != "in")
    }

    /// A crowded template may be named only in `exists i in T`, in `forall i in T`, and in
    /// `does(T[i].…)` for the last such `i`, which is used for nothing else.
    fn read_rule(&self, what: &str, text: &str, is_in_crowd: bool) -> Attempt<()> {
        let words = Words::of(text);
        let mut bound: Vec<&str> = Vec::new();
        for (at, &(token, word)) in words.tokens.iter().enumerate() {
            let back = |steps: usize| at.checked_sub(steps).map_or("", |at| words.word(at));
            let complaint = match token {
                Token::Name if back(1) == "." => continue,
                Token::Name if word == self.constant => format!("reads {word}, the number of agents"),
                Token::Name if self.crowded.contains(&word) => {
                    let is_asked = [back(2), back(1)] == ["does", "("] && bound.last() == Some(&words.word(at + 2));
                    match (back(3), back(1)) {
                        ("exists" | "forall", "in") => {
                            bound.push(back(2));
                            continue;
                        }
                        _ if is_asked && words.word(at + 3) == "]" => continue,
                        ("(", "in") if back(4) == "count" => format!("counts the agents of {word}"),
                        _ => format!("reads the state or the identity of an agent of {word}"),
                    }
                }
                Token::Name
                    if bound.contains(&word)
                        && words.word(at + 1) != "in"
                        && !(back(1) == "[" && self.crowded.contains(&back(2))) =>
                {
                    "reads the identity of an agent".to_owned()
                }
                Token::Keyword if word == "self" && is_in_crowd => "reads the agent's own identity".to_owned(),
                Token::Assign | Token::PlusAssign | Token::MinusAssign if is_in_crowd => {
                    let target = words.target_before(at);
                    if !self.project.environment.variables.iter().any(|variable| variable.name == target) {
                        continue;
                    }
                    format!("writes the shared variable \"{target}\", where a reaction to \"any\" agent is needed")
                }
                _ => continue,
            };
            return refuse(format!("{what} {complaint}, in \"{}\"", words.text.trim()));
        }
        Ok(())
    }

    /// The highest number of an agent in a formula and in the definitions that it uses.
    fn read_formula(&self, what: &str, text: &str, used: &mut BTreeSet<String>) -> Attempt<i64> {
        let (mut pending, mut least) = (vec![(what.to_owned(), text)], 1);
        while let Some((what, text)) = pending.pop() {
            let words = Words::of(text);
            for (at, &(_, word)) in
                words.tokens.iter().enumerate().filter(|(at, _)| *at == 0 || words.word(at - 1) != ".")
            {
                let mut definitions = self.project.propositions.iter().chain(&self.project.groups);
                if word == self.constant {
                    return refuse(format!("{what} reads {word}, the number of agents"));
                } else if self.crowded.contains(&word) {
                    let index = words.word(at + 2);
                    let named = self.project.constants.iter().find(|it| it.name == index && index != self.constant);
                    match named.map(|constant| constant.value).or(index.parse().ok()) {
                        Some(number) if [words.word(at + 1), words.word(at + 3)] == ["[", "]"] => {
                            least = least.max(number)
                        }
                        _ => return refuse(format!("{what} ranges over the agents of {word}, in \"{}\"", text.trim())),
                    }
                } else if let Some(definition) = definitions.find(|it| it.name == word && used.insert(word.to_owned()))
                {
                    pending.push((format!("\"{word}\""), &definition.text));
                }
            }
        }
        Ok(least)
    }
}

impl<'t> Words<'t> {
    fn of(text: &'t str) -> Self {
        Self {
            text,
            tokens: syntax::tokens(text, Dialect::Project).map(|(token, span)| (token, &text[span])).collect(),
        }
    }

    fn word(&self, at: usize) -> &'t str {
        self.tokens.get(at).map_or("", |(_, word)| word)
    }

    /// The name of the variable that the assignment at a position writes.
    fn target_before(&self, at: usize) -> &'t str {
        let mut depth = 0;
        let is_name = |(token, _): &&(Token, &str)| {
            depth += i32::from(*token == Token::CloseBracket) - i32::from(*token == Token::OpenBracket);
            depth == 0 && *token == Token::Name
        };
        self.tokens[..at].iter().rev().find(is_name).map_or("", |(_, word)| word)
    }
}
