//! The words that can stand at the cursor.

use super::loose::{Word, words};
use super::scope::{ENVIRONMENT_NAME, LOCATION, Scope, Sort};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::{Audience, Element, Field, MachineId, Project};
use crate::syntax::{self, Token};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    /// The word that a candidate replaces.
    pub span: Span,
    /// Those that start with what is typed come first.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub text: String,
    /// What it is, or what it means.
    pub detail: &'static str,
}

type Offers<'p> = Vec<(&'p str, &'static str)>;

const MODALS: [(&str, &str); 10] = [
    ("AG", "always"),
    ("AF", "sooner or later"),
    ("AX", "in the next round"),
    ("EF", "possibly, some time"),
    ("EG", "possibly forever"),
    ("EX", "possibly next"),
    ("K", "an agent knows"),
    ("GK", "everybody knows"),
    ("GCK", "common knowledge"),
    ("allowed", "a setting allows"),
];

/// `text` is what the field holds now, which may be ahead of the project. The cursor is a byte offset.
pub fn complete(project: &Project, element: Element, field: Field, text: &str, cursor: usize) -> Completion {
    let (words, cursor) = (words(text), text.floor_char_boundary(cursor));
    let is_word = |word: &Word| word.1.starts_with(|first: char| first.is_alphanumeric() || first == '_');
    let current = words.iter().find(|word| is_word(word) && word.2.start < cursor && cursor <= word.2.end);
    let span = current.map_or(cursor..cursor, |word| word.2.clone());
    let before = &words[..words.partition_point(|word| word.2.end <= span.start)];
    let mut scope = Scope::declared(project);
    scope.enter(element);
    scope.site = Site::Field(element, field);
    scope.bind_loosely(before);
    let typed = text[span.start..cursor].to_lowercase();
    let mut offers = scope.offers(element, field, before);
    let mut seen = std::collections::BTreeSet::new();
    offers.retain(|(name, _)| !name.is_empty() && seen.insert(*name));
    offers.retain(|(name, _)| name.to_lowercase().find(&typed).is_some_and(|at| at == 0 || typed.len() > 1));
    offers.sort_by_key(|(name, _)| !name.to_lowercase().starts_with(&typed));
    let candidates = offers.into_iter().map(|(name, detail)| Candidate { text: name.to_owned(), detail }).collect();
    Completion { span, candidates }
}

impl<'p> Scope<'p> {
    fn offers(&self, element: Element, field: Field, before: &[Word]) -> Offers<'p> {
        let is_domain = matches!(field, Field::Domain | Field::Per) || matches!(element, Element::Type(_));
        match before {
            _ if matches!(field, Field::Name | Field::From | Field::To) => Vec::new(),
            _ if field == Field::Action => self.actions(self.subject),
            [path @ .., (Token::Dot, ..)] => match self.sort_of_last(path).machine() {
                Some(owner) if !self.expects_action(before) => self.members_of(owner),
                owner => self.actions(owner),
            },
            [.., (_, "in", _)] => self.domains(),
            [.., (_, "forall" | "exists" | "each", _)] => Vec::new(),
            [] if is_domain => self.domains(),
            _ if is_domain || matches!(field, Field::Count | Field::Parameters) => self.globals_where(is_constant),
            [] | [(_, "any", _)] if field == Field::On => {
                [self.globals_where(is_machine), vec![("any", "once a round")]].concat()
            }
            _ if matches!(element, Element::Group(_)) => {
                self.globals_where(|other| is_machine(other) || is_group(other))
            }
            _ if self.expects_action(before) => [self.actions(self.subject), self.globals_where(is_machine)].concat(),
            [.., (_, "for", _)] => vec![("each", "keyword")],
            [.., (Token::Name | Token::Number | Token::Close | Token::CloseBracket, last, _)]
                if field != Field::Effects && !MODALS.iter().any(|(modal, _)| modal == last) =>
            {
                keywords(&["and", "or", "in", "where", "then", "else"])
            }
            _ => self.operands(element, field, before),
        }
    }

    fn operands(&self, element: Element, field: Field, before: &[Word]) -> Offers<'p> {
        let mut offers = Offers::new();
        let own = self.variable(Site::Field(element, Field::Name).text(self.project).map_or("", String::as_str));
        let expected =
            own.filter(|_| field == Field::Initial).map_or(self.expected_sort(before), |(_, shape)| shape.sort);
        if let Sort::Enumeration(id) = expected {
            offers.extend(self.enumerations.names[id].iter().map(|name| (*name, "value")));
        }
        offers.extend(self.bound.iter().rev().map(|(name, _)| (*name, "bound name")));
        if field != Field::Initial {
            offers.extend(self.readable(field).map(|(name, _)| (name, "variable")));
        }
        let is_in_sight = |other: Element| match other {
            Element::Proposition(_) => {
                self.is_formula && (other < element || !matches!(element, Element::Proposition(_)))
            }
            Element::Group(_) => self.is_formula,
            _ => is_constant(other) || is_machine(other),
        };
        offers.extend(self.globals_where(is_in_sight));
        if matches!(element, Element::Property(_) | Element::Fairness(_)) {
            offers.extend(MODALS);
        }
        offers.extend(keywords(match field {
            Field::Initial => &["any", "self"],
            Field::Guard => &[LOCATION, "self"],
            Field::Condition => &[LOCATION, "self", "does"],
            Field::Effects => &[LOCATION, "self", "does", "for", "then", "else", "and", "or"],
            _ => &[],
        }));
        offers.extend(keywords(&["true", "false", "none", "not", "forall", "exists", "count", "if"]));
        offers
    }

    /// The variables that a field can read by their bare names. An agent's guard reads only its view.
    pub fn readable(&self, field: Field) -> impl Iterator<Item = (&'p str, Element)> {
        let agent = self.subject.filter(|id| *id != MachineId::Environment);
        let own = agent.and_then(|id| self.machines.get(&id)).into_iter().flat_map(|members| &members.variables);
        let shared = self.machines[&MachineId::Environment].variables.iter().filter(move |(_, (element, shape))| {
            let (Some(agent), Field::Guard, Element::Variable(_, index)) = (agent, field, element) else { return true };
            match &self.project.environment.variables[*index].shown_to {
                Audience::Nobody => false,
                Audience::Owner => shape.index == Some(Sort::Agent(agent)),
                Audience::All => true,
                Audience::Templates(names) => self.project.machine(agent).is_some_and(|of| names.contains(&of.name)),
            }
        });
        own.chain(shared).map(|(name, (element, _))| (*name, *element))
    }

    fn members_of(&self, owner: MachineId) -> Offers<'p> {
        let members = &self.machines[&owner];
        let states = self.enumerations.names[members.states].iter().map(|name| (*name, "state"));
        states.chain(members.variables.keys().map(|name| (*name, "variable"))).collect()
    }

    fn actions(&self, owner: Option<MachineId>) -> Offers<'p> {
        let members = owner.and_then(|id| self.machines.get(&id)).into_iter();
        members.flat_map(|members| members.actions.keys()).map(|name| (*name, "action")).collect()
    }

    fn domains(&self) -> Offers<'p> {
        let is_set = |element| matches!(element, Element::Type(_) | Element::Machine(MachineId::Template(_)));
        [self.globals_where(is_set), vec![("bool", "false or true")], self.globals_where(is_constant)].concat()
    }

    fn globals_where(&self, is_wanted: impl Fn(Element) -> bool) -> Offers<'p> {
        let has_own_name =
            syntax::is_name(&self.project.environment.name) && self.project.environment.name != ENVIRONMENT_NAME;
        let globals = self.globals.iter().filter(|(name, _)| !has_own_name || **name != ENVIRONMENT_NAME);
        let described =
            globals.filter(|(_, (element, _))| is_wanted(*element)).map(|(name, (element, _))| match element {
                Element::Constant(_) => (*name, "constant"),
                Element::Type(_) => (*name, "type"),
                Element::Machine(MachineId::Environment) => (*name, "environment"),
                Element::Machine(_) => (*name, "template"),
                Element::Proposition(_) => (*name, "proposition"),
                _ => (*name, "group"),
            });
        described.collect()
    }
}

fn keywords(words: &[&'static str]) -> Offers<'static> {
    words.iter().map(|word| (*word, "keyword")).collect()
}

fn is_constant(element: Element) -> bool {
    matches!(element, Element::Constant(_))
}

fn is_machine(element: Element) -> bool {
    matches!(element, Element::Machine(_))
}

fn is_group(element: Element) -> bool {
    matches!(element, Element::Group(_))
}
