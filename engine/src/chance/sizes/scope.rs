//! Reads off a project's texts whether its agents know each other only by the set of their actions.
//!
//! A compiled model cannot show that for every size: at a small one, `count(…) > 5` is simply false.

use std::collections::BTreeSet;

use crate::chance::effort::{Attempt, refuse};
use crate::project::{Definition, Machine, MachineId, Project, Setting};
use crate::syntax::{self, Dialect, Token};

/// The sizes that a formula is about.
pub struct Scope {
    /// Without what the formula does not use, which may not compile at every size.
    pub project: Project,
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
    pub fn of(project: &Project, settings: &[Setting], constant: &str, formula: &str) -> Attempt<Self> {
        if project.floor.is_some() {
            return refuse("the project has a floor");
        }
        let is_crowded = |machine: &Machine| !machine.is_network && machine.count.trim() == constant;
        let crowded = Vec::from_iter(project.machines().filter(|(_, machine)| is_crowded(machine)));
        if crowded.is_empty() {
            return refuse(format!("no template has the count {constant}"));
        }
        let reader = Reader { project, constant, crowded: crowded.iter().map(|(_, it)| it.name.as_str()).collect() };
        for definition in project.types.iter().chain(&project.messages) {
            reader.read_rule(&format!("\"{}\"", definition.name), &definition.text, false)?;
        }
        project.machines().try_for_each(|(_, machine)| reader.read_machine(machine, is_crowded(machine)))?;
        for Setting { agent, action, guard } in settings {
            let what = format!("the config-setting for {agent}.{action}");
            [agent, guard].into_iter().try_for_each(|text| reader.read_rule(&what, text, false))?;
        }
        let mut used = BTreeSet::new();
        let least = reader.read_formula("the formula", formula, &mut used)?;
        let mut project = project.clone();
        project.propositions.retain(|proposition| used.contains(&proposition.name));
        project.groups.retain(|group| used.contains(&group.name));
        (project.lemmas, project.scenarios) = Default::default();
        Ok(Self { project, templates: crowded.into_iter().map(|(id, _)| id).collect(), least })
    }
}

impl Reader<'_> {
    fn read_machine(&self, machine: &Machine, is_crowded: bool) -> Attempt<()> {
        let name = if machine.name.is_empty() { "the environment" } else { &machine.name };
        let knows_crowd = machine.acquaintances.iter().any(|other| self.crowded.contains(&other.as_str()));
        if knows_crowd || is_crowded && !machine.acquaintances.is_empty() {
            return refuse(format!("{name} sends messages, whose mailboxes tell agents apart"));
        }
        // A sub-network may run in an agent of the crowd.
        let read = |what: String, text: &str| self.read_rule(&what, text, is_crowded || machine.is_network);
        read(format!("the count of {name}"), if is_crowded { "" } else { &machine.count })?;
        read(format!("the mailbox of {name}"), &machine.mailbox)?;
        for variable in &machine.variables {
            let texts = [&variable.domain, &variable.per, &variable.initial];
            texts
                .into_iter()
                .try_for_each(|text| read(format!("the variable \"{}\" of {name}", variable.name), text))?;
        }
        for Definition { name: own, text } in machine.conditions.iter().chain(&machine.behaviours) {
            read(format!("\"{own}\" of {name}"), text)?;
            if self.reads_outer_index(text) {
                return refuse(format!("\"{own}\" of {name} reads the identity of an agent, in \"{}\"", text.trim()));
            }
        }
        for transition in &machine.transitions {
            let outcomes = transition.outcomes.iter().flat_map(|it| [&it.condition, &it.probability, &it.effects]);
            let what = format!("the transition \"{}\" of {name} from \"{}\"", transition.action, transition.from);
            let texts = [&transition.parameters, &transition.guard, &transition.cost];
            texts.into_iter().chain(outcomes).try_for_each(|text| read(what.clone(), text))?;
        }
        for reaction in &machine.reactions {
            let what = format!("the reaction to \"{}\"", reaction.on);
            let trigger = Words::of(&reaction.on);
            if self.crowded.contains(&trigger.word(0)) {
                return refuse(format!("{what} fires once per agent, and so counts them; \"any\" would fire once"));
            }
            let trigger =
                if trigger.word(0) == "any" { reaction.on.split_once('.').map_or("", |it| it.1) } else { &reaction.on };
            [trigger, &reaction.condition, &reaction.effects]
                .into_iter()
                .try_for_each(|text| read(what.clone(), text))?;
        }
        Ok(())
    }

    /// A named text sees the names that are bound where it is used, which may be anywhere.
    fn reads_outer_index(&self, text: &str) -> bool {
        let indices = self.project.machines().flat_map(|(_, machine)| rule_texts(machine)).flat_map(|user| {
            let words = Words::of(user);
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

fn rule_texts(machine: &Machine) -> impl Iterator<Item = &String> {
    let of_arrows = machine.transitions.iter().flat_map(|transition| {
        let outcomes = transition.outcomes.iter().flat_map(|it| [&it.condition, &it.probability, &it.effects]);
        outcomes.chain([&transition.guard, &transition.cost])
    });
    let of_reactions = machine.reactions.iter().flat_map(|reaction| [&reaction.condition, &reaction.effects]);
    of_arrows.chain(of_reactions).chain(machine.conditions.iter().chain(&machine.behaviours).map(|named| &named.text))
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
