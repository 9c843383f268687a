//! The words that can stand at the cursor.

use super::floor::FUNCTIONS;
use super::loose::{Word, words};
use super::mail::{expects_message, verb_before_message};
use super::scope::{ENVIRONMENT_NAME, LOCATION, Scope, Sort};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::{Audience, Element, Field, MachineId, Project};
use crate::syntax::{self, EMPTY, INBOX, SIZE, Token};

/// What the editor offers at the cursor.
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

const MODALS: [(&str, &str); 13] = [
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
    ("P", "a probability"),
    ("Pmax", "the highest probability"),
    ("Pmin", "the lowest probability"),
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
    let field = role(element, field);
    let typed = text[span.start..cursor].to_lowercase();
    let mut offers = scope.offers(element, field, before);
    let mut seen = std::collections::BTreeSet::new();
    offers.retain(|(name, _)| !name.is_empty() && seen.insert(*name));
    offers.retain(|(name, _)| name.to_lowercase().find(&typed).is_some_and(|at| at == 0 || typed.len() > 1));
    offers.sort_by_key(|(name, _)| !name.to_lowercase().starts_with(&typed));
    let candidates = offers.into_iter().map(|(name, detail)| Candidate { text: name.to_owned(), detail }).collect();
    Completion { span, candidates }
}

/// The field that a text is written like.
pub(super) fn role(element: Element, field: Field) -> Field {
    match (element, field) {
        (Element::Condition(..), Field::Text) => Field::Guard,
        (Element::Behaviour(..), Field::Text) => Field::Effects,
        (_, Field::Mailbox | Field::Capacity) => Field::Count,
        _ => field,
    }
}

impl<'p> Scope<'p> {
    fn offers(&self, element: Element, field: Field, before: &[Word]) -> Offers<'p> {
        let is_domain = matches!(field, Field::Domain | Field::Per) || matches!(element, Element::Type(_));
        match before {
            _ if matches!(field, Field::Name | Field::From | Field::To) => Vec::new(),
            _ if field == Field::Action => self.actions(self.subject),
            _ if field == Field::Runs => self.networks(),
            _ if let Some(offers) = self.about_floor(before) => offers,
            [path @ .., (Token::Dot, ..)] if self.expects_action(before) => {
                self.actions(self.sort_of_last(path).machine())
            }
            [path @ .., (Token::Dot, ..)] => self.parts_of(self.sort_of_last(path)),
            [.., (_, "in", _)] => self.domains(),
            [.., (Token::Colon, ..)] if matches!(element, Element::Message(_)) => self.domains(),
            [] | [.., (Token::Comma, ..)] if matches!(element, Element::Message(_)) => Vec::new(),
            _ if matches!(element, Element::Message(_)) => self.globals_where(is_constant),
            _ if self.expects_resource(before) => self.resources.keys().map(|name| (*name, "resource")).collect(),
            _ if let Some(offers) = self.about_mail(before) => offers,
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
                    .into_iter()
                    .chain(self.if_mailing(&["has"]))
                    .collect()
            }
            _ => self.operands(element, field, before),
        }
    }

    /// What goes on from `send`, `receive`, `has` or a comparison with a mailbox.
    fn about_mail(&self, before: &[Word]) -> Option<Offers<'p>> {
        Some(match before {
            _ if self.messages.is_empty() => return None,
            [.., (_, "send", _)] => self.parts_of(Sort::Slot),
            _ if expects_message(before) => [self.parts_of(Sort::Slot), vec![("any", "any message")]].concat(),
            _ if self.expected_sort(before) == Sort::Slot => {
                [self.parts_of(Sort::Slot), vec![(EMPTY, "no message")]].concat()
            }
            [rest @ .., (_, "to", _)] if verb_before_message(rest).is_some() => {
                [vec![("all", "all acquaintances")], self.correspondents(self.acquaintances(self.subject?))].concat()
            }
            [rest @ .., (_, "from", _)] if verb_before_message(rest).is_some() && self.subject.is_some() => {
                self.correspondents(self.senders())
            }
            [.., (_, "from", _)] | [.., (_, INBOX, _), (Token::Open, ..)] => self.correspondents(self.agent_machines()),
            _ if verb_before_message(before)? == "send" => keywords(&["to"]),
            _ => keywords(&["from", "and", "or", "then"]),
        })
    }

    /// Some machines, and the names at hand that hold one of their agents.
    fn correspondents(&self, machines: impl Iterator<Item = MachineId>) -> Offers<'p> {
        let machines: Vec<MachineId> = machines.collect();
        let is_one = |name: &str| self.look_up(name).1.sort.machine().is_some_and(|id| machines.contains(&id));
        let bound = self.bound.iter().rev().map(|(name, _)| (*name, "bound name"));
        let names = bound.chain(self.readable(Field::Condition).map(|(name, _)| (name, "variable")));
        names.chain(self.globals_where(is_machine)).filter(|(name, _)| is_one(name)).collect()
    }

    fn if_mailing(&self, words: &[&'static str]) -> Offers<'p> {
        keywords(if self.messages.is_empty() { &[] } else { words })
    }

    fn networks(&self) -> Offers<'p> {
        let networks = self.project.templates.iter().filter(|template| template.is_network);
        networks.map(|network| (network.name.as_str(), "sub-network")).collect()
    }

    fn operands(&self, element: Element, field: Field, before: &[Word]) -> Offers<'p> {
        let mut offers = Offers::new();
        let own = self.variable(Site::Field(element, Field::Name).text(self.project).map_or("", String::as_str));
        let expected =
            own.filter(|_| field == Field::Initial).map_or(self.expected_sort(before), |(_, shape)| shape.sort);
        if let Sort::Enumeration(id) = expected {
            offers.extend(self.enumerations.sorted(id).map(|name| (name, "value")));
        }
        offers.extend(self.bound.iter().rev().map(|(name, _)| (*name, "bound name")));
        if field != Field::Initial {
            offers.extend(self.readable(field).map(|(name, _)| (name, "variable")));
            for (_, members) in self.relatives(self.subject) {
                offers
                    .extend(members.behaviours.keys().filter(|_| field == Field::Effects).map(|it| (*it, "behaviour")));
                offers.extend(members.conditions.keys().map(|name| (*name, "condition")));
                offers.extend(members.runs.keys().map(|name| (*name, "state with a sub-network")));
            }
        }
        let is_in_sight = |other: Element| match other {
            Element::Proposition(_) => {
                self.is_formula && (other < element || !matches!(element, Element::Proposition(_)))
            }
            Element::Group(_) => self.is_formula,
            _ => is_constant(other) || is_machine(other),
        };
        offers.extend(self.globals_where(is_in_sight));
        if matches!(element, Element::Property(_) | Element::Fairness(_) | Element::Lemma(_)) {
            offers.extend(MODALS);
        }
        let is_offered = |(name, _): &(&str, &str)| {
            self.project.floor.is_some()
                && match *name {
                    "delivery" => matches!(element, Element::Property(_)),
                    _ if self.is_formula || self.subject == Some(MachineId::Environment) => true,
                    "at" | "free" | "load" => matches!(element, Element::Floor(_)),
                    name => name == "arrived",
                }
        };
        offers.extend(FUNCTIONS.into_iter().filter(is_offered));
        offers.extend(keywords(match field {
            Field::Initial => &["any", "self"],
            Field::Guard | Field::Cost => &[LOCATION, "self"],
            Field::Condition | Field::Probability => &[LOCATION, "self", "does"],
            Field::Effects => &[LOCATION, "self", "does", "for", "then", "else", "and", "or"],
            _ => &[],
        }));
        offers.extend(self.if_mailing(match field {
            Field::Guard | Field::Condition => &["receive", "has", INBOX, SIZE],
            Field::Effects => &["send", "receive", "has", INBOX, SIZE],
            _ if self.is_formula => &[SIZE],
            _ => &[],
        }));
        offers.extend(keywords(&["true", "false", "none", "not", "forall", "exists", "count", "if"]));
        offers
    }

    /// The variables that a field can read by their bare names. An agent's guard reads only its view.
    pub fn readable(&self, field: Field) -> impl Iterator<Item = (&'p str, Element)> {
        let agent = self.host().filter(|id| *id != MachineId::Environment);
        let own = self.relatives(agent.and(self.subject)).flat_map(|(_, members)| &members.variables);
        let shared = self.machines[&MachineId::Environment].variables.iter().filter(move |(_, (element, shape))| {
            let (Some(agent), Field::Guard | Field::Cost, Element::Variable(_, index)) = (agent, field, element) else {
                return true;
            };
            match &self.project.environment.variables[*index].shown_to {
                Audience::Nobody => false,
                Audience::Owner => shape.index == Some(Sort::Agent(agent)),
                Audience::All => true,
                Audience::Templates(names) => self.project.machine(agent).is_some_and(|of| names.contains(&of.name)),
            }
        });
        own.chain(shared).map(|(name, (element, _))| (*name, *element))
    }

    fn parts_of(&self, whole: Sort) -> Offers<'p> {
        let states = |id| Vec::from_iter(self.enumerations.sorted(self.machines[&id].states).map(|it| (it, "state")));
        match whole {
            Sort::Agent(owner) => {
                let members = self.relatives(Some(owner)).flat_map(|(_, members)| {
                    let variables = members.variables.keys().map(|name| (*name, "variable"));
                    variables.chain(members.conditions.keys().map(|name| (*name, "condition")))
                });
                states(owner).into_iter().chain(members).chain(self.if_mailing(&[INBOX])).collect()
            }
            Sort::Network(network) => [states(network), keywords(&[LOCATION])].concat(),
            Sort::Slot => self.messages.keys().map(|name| (*name, "message")).collect(),
            Sort::Message(message) => self.fields[message].iter().map(|(name, _)| (*name, "field")).collect(),
            Sort::Other | Sort::Boolean | Sort::Enumeration(_) => Vec::new(),
        }
    }

    fn actions(&self, owner: Option<MachineId>) -> Offers<'p> {
        self.relatives(owner).flat_map(|(_, members)| members.actions.keys()).map(|name| (*name, "action")).collect()
    }

    fn domains(&self) -> Offers<'p> {
        let is_set = |element| {
            matches!(element, Element::Type(_) | Element::Machine(MachineId::Template(_)) | Element::Floor(_))
        };
        [self.globals_where(is_set), vec![("bool", "false or true")], self.globals_where(is_constant)].concat()
    }

    fn globals_where(&self, is_wanted: impl Fn(Element) -> bool) -> Offers<'p> {
        let has_own_name =
            syntax::is_name(&self.project.environment.name) && self.project.environment.name != ENVIRONMENT_NAME;
        let globals = self.globals.iter().filter(|(name, _)| !has_own_name || **name != ENVIRONMENT_NAME);
        let globals = globals.filter(|(_, (_, sort))| sort.machine().is_none_or(|id| !self.is_network(id)));
        let described =
            globals.filter(|(_, (element, _))| is_wanted(*element)).map(|(name, (element, _))| match element {
                Element::Constant(_) => (*name, "constant"),
                Element::Type(_) => (*name, "type"),
                Element::Machine(MachineId::Environment) => (*name, "environment"),
                Element::Machine(_) => (*name, "template"),
                Element::Floor(_) => (*name, "fleet"),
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
    matches!(element, Element::Machine(_) | Element::Floor(_))
}

fn is_group(element: Element) -> bool {
    matches!(element, Element::Group(_))
}
