//! Finds the uses of a name, and changes them together with its declaration.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::floor::rename_part;
use super::scope::{ENVIRONMENT_NAME, LOCATION, Occurrence, Scope, Symbol};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::{Element, Field, MachineId, Project, rewrite};
use crate::syntax::{self, DomainKind, NOT_MESSAGES};

/// Something that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The element's name. For a transition it is the action, which others may share.
    Element(Element),
    /// The n-th value that a type or a variable lists, or the n-th field of a message.
    Value(Element, usize),
}

/// One place in a text that names a target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usage {
    pub site: Site,
    pub span: Span,
}

/// Every place that names the target, except the target's own.
pub fn usages(project: &Project, target: Target) -> Vec<Usage> {
    let scope = Scope::whole(project);
    let Some(declaration) = declaration(&scope, target) else { return Vec::new() };
    let uses = same_as(&scope, declaration).filter(|other| !std::ptr::eq(*other, declaration));
    uses.map(|other| Usage { site: other.site, span: other.span.clone() }).collect()
}

/// The project with the target and all its uses renamed, or why that would change its meaning.
///
/// Values compare by name. So a state or a value is also renamed in every enumeration that its own
/// is compared with or assigned to.
pub fn rename(project: &Project, target: Target, name: &str) -> Result<Project, String> {
    let scope = Scope::whole(project);
    let declaration = declaration(&scope, target).ok_or("this has no name to change")?;
    let is_unnamed_environment =
        declaration.name.is_empty() && target == Target::Element(Element::Machine(MachineId::Environment));
    if declaration.name == name {
        return Ok(project.clone());
    }
    symbols_of(&scope, declaration).into_iter().try_for_each(|symbol| check_free(&scope, symbol, name))?;
    let mut edits: FxHashMap<Site, Vec<(Span, String)>> = FxHashMap::default();
    let (mut renamed, mut stops) = (project.clone(), BTreeMap::new());
    // The environment keeps answering to its second name.
    for other in same_as(&scope, declaration).filter(|other| other.name == declaration.name || is_unnamed_environment) {
        edits.entry(other.site).or_default().push((other.span.clone(), name.to_owned()));
        if let (Site::Field(Element::Floor(part), Field::Name), Some(floor)) = (other.site, &mut renamed.floor) {
            stops.extend(rename_part(floor, part, other.name, name));
        }
    }
    for other in scope.occurrences.iter().filter(|it| matches!(it.symbol, Symbol::Value(id) if scope.meets_floor(id))) {
        if let Some(stop) = stops.get(other.name) {
            edits.entry(other.site).or_default().push((other.span.clone(), stop.clone()));
        }
    }
    for (site, edits) in edits {
        if let (Some(old), Some(text)) = (site.text(project), site.text_mut(&mut renamed)) {
            *text = rewrite(old, &(0..old.len()), edits);
        }
    }
    check_captures(&scope, &Scope::whole(&renamed), name)?;
    Ok(renamed)
}

/// The names that a type or a variable lists in braces, or those of a message's fields.
pub fn values_of(project: &Project, element: Element) -> Vec<&str> {
    if let Element::Message(_) = element {
        let fields = listing(element).text(project).and_then(|text| syntax::message_fields(text).ok());
        return fields.into_iter().flatten().map(|field| field.name.text).collect();
    }
    let domain = listing(element).text(project).and_then(|text| syntax::domain(text).ok());
    match domain.map(|domain| domain.kind) {
        Some(DomainKind::Values(nodes)) => {
            nodes.iter().map(|node| node.as_name()).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn listing(element: Element) -> Site {
    Site::Field(element, if let Element::Type(_) | Element::Message(_) = element { Field::Text } else { Field::Domain })
}

fn declaration<'s, 'p>(scope: &'s Scope<'p>, target: Target) -> Option<&'s Occurrence<'p>> {
    let (site, position) = match target {
        Target::Element(element @ Element::Transition(..)) => (Site::Field(element, Field::Action), 0),
        Target::Element(element) => (Site::Field(element, Field::Name), 0),
        Target::Value(element, position) => (listing(element), position),
    };
    let is_listed = |it: &&Occurrence| {
        !matches!(target, Target::Value(Element::Message(_), _)) || matches!(it.symbol, Symbol::Field(_))
    };
    scope.occurrences.iter().filter(|occurrence| occurrence.site == site).filter(is_listed).nth(position)
}

/// What is declared, and what a shared sub-network makes one name with it.
fn symbols_of(scope: &Scope, declaration: &Occurrence) -> Vec<Symbol> {
    match declaration.symbol {
        Symbol::Declared(it) => scope.namesakes(it, declaration.name).into_iter().map(Symbol::Declared).collect(),
        symbol => vec![symbol],
    }
}

fn same_as<'s, 'p>(scope: &'s Scope<'p>, declaration: &'s Occurrence<'p>) -> impl Iterator<Item = &'s Occurrence<'p>> {
    let symbols = symbols_of(scope, declaration);
    scope.occurrences.iter().filter(move |other| match other.symbol {
        Symbol::Declared(_) => symbols.contains(&other.symbol),
        _ => is_same(scope, declaration, other),
    })
}

fn is_same(scope: &Scope, one: &Occurrence, other: &Occurrence) -> bool {
    match (one.symbol, other.symbol) {
        _ if one.name != other.name => false,
        (Symbol::Value(first), Symbol::Value(second)) => {
            scope.enumerations.family(first) == scope.enumerations.family(second)
        }
        (Symbol::Action(first), Symbol::Action(second)) => scope.share_action([first, second], one.name),
        (Symbol::Field(first), Symbol::Field(second)) => first == second,
        _ => false,
    }
}

fn check_free(scope: &Scope, symbol: Symbol, name: &str) -> Result<(), String> {
    let reserved: &[&str] = match symbol {
        Symbol::Action(_) => &[syntax::WAIT],
        Symbol::Declared(Element::Message(_)) => &NOT_MESSAGES,
        Symbol::Declared(Element::Resource(_)) => &["remaining"],
        _ => &[LOCATION, "bool", "any"],
    };
    let is_word = !name.is_empty() && name.chars().all(char::is_alphabetic);
    if reserved.contains(&name) || is_word && !syntax::is_name(name) {
        return Err(format!("\"{name}\" is a reserved word"));
    }
    if !syntax::is_name(name) {
        return Err("a name has only letters, digits and \"_\", and starts with a letter".to_owned());
    }
    rival(scope, symbol, name).map_or(Ok(()), |rival| Err(format!("{rival} has this name")))
}

/// What already has the name, among the things that the symbol must differ from.
fn rival(scope: &Scope, symbol: Symbol, name: &str) -> Option<&'static str> {
    let (enumerations, machines) = (&scope.enumerations, &scope.machines);
    let has_state = |id: &MachineId| enumerations.names[machines[id].states].contains(name);
    let has_variable = |id: &MachineId| scope.relatives(Some(*id)).any(|(_, of)| of.variables.contains_key(name));
    let has_condition = |id: &MachineId| scope.condition(Some(*id), name).is_some();
    let first_of = |rivals: &[(bool, &'static str)]| rivals.iter().find(|(is_so, _)| *is_so).map(|(_, what)| *what);
    match symbol {
        Symbol::Action(id) => (scope.action(Some(id), name).0 != Symbol::Unknown).then_some("another action"),
        Symbol::Field(message) => scope.fields[message].iter().any(|field| field.0 == name).then_some("another field"),
        Symbol::Declared(Element::Message(_)) => scope.messages.contains_key(name).then_some("another message"),
        Symbol::Declared(Element::Resource(_)) => scope.resources.contains_key(name).then_some("another resource"),
        Symbol::Declared(Element::Behaviour(id, _)) => {
            scope.relatives(Some(id)).any(|(_, of)| of.behaviours.contains_key(name)).then_some("another behaviour")
        }
        Symbol::Declared(Element::Lemma(_)) => {
            scope.project.lemmas.iter().any(|lemma| lemma.name == name).then_some("another lemma")
        }
        Symbol::Value(id) => {
            let is_related = |other: usize| enumerations.family(other) == enumerations.family(id);
            let related = || machines.keys().filter(|machine| is_related(machines[machine].states));
            let is_listed =
                (0..enumerations.names.len()).any(|at| enumerations.names[at].contains(name) && is_related(at));
            first_of(&[
                (scope.meets_floor(id) && scope.area(name).is_some(), "a part of the floor"),
                (related().any(has_state), "another state"),
                (is_listed, "another value"),
                (related().any(has_variable), "a variable"),
                (related().any(has_condition), "a condition"),
            ])
        }
        Symbol::Declared(element) => {
            let owner =
                if let Element::Variable(id, _) | Element::Condition(id, _) = element { Some(id) } else { None };
            let local = owner.filter(|id| *id != MachineId::Environment);
            let shares_scope = |id: &MachineId| local.is_none_or(|own| *id == own || *id == MachineId::Environment);
            let is_bound = matches!(
                element,
                Element::Constant(_)
                    | Element::Machine(_)
                    | Element::Floor(_)
                    | Element::Variable(..)
                    | Element::Condition(..)
            ) && scope.occurrences.iter().any(|other| {
                other.symbol == Symbol::Bound
                    && other.name == name
                    && local.is_none_or(|own| scope.relatives(other.subject).any(|(id, _)| id == own))
            });
            let is_own_alias = name == ENVIRONMENT_NAME && element == Element::Machine(MachineId::Environment);
            let global = scope.globals.get(name).filter(|_| !is_own_alias).map(|(other, _)| kind(*other));
            global.or(first_of(&[
                (machines.keys().any(|id| shares_scope(id) && has_variable(id)), "a variable"),
                (machines.keys().any(|id| local.is_none_or(|own| *id == own) && has_condition(id)), "a condition"),
                (
                    scope
                        .relatives(owner)
                        .any(|(id, _)| (Some(id) == owner || !scope.is_network(id)) && has_state(&id)),
                    "a state",
                ),
                (is_bound, "a parameter or a quantifier's variable"),
            ]))
        }
        Symbol::Bound | Symbol::Unknown => Some("something else"),
    }
}

fn kind(element: Element) -> &'static str {
    match element {
        Element::Constant(_) => "a constant",
        Element::Type(_) => "a type",
        Element::Machine(_) => "a machine",
        Element::Floor(_) => "a fleet",
        Element::Proposition(_) => "a proposition",
        _ => "a group",
    }
}

/// Reads the renamed project again: each name that meant something must still mean the same. One that
/// meant nothing may now mean the target, which is how a missing declaration gets made.
fn check_captures(before: &Scope, after: &Scope, name: &str) -> Result<(), String> {
    let keeps_meaning = |(old, new): (&Occurrence, &Occurrence)| {
        let is_alike =
            old.symbol == new.symbol || matches!((old.symbol, new.symbol), (Symbol::Value(_), Symbol::Value(_)));
        old.site == new.site && old.is_guess == new.is_guess && (is_alike || old.symbol == Symbol::Unknown)
    };
    let mut pairs = before.occurrences.iter().zip(&after.occurrences);
    match pairs.find(|pair| !keeps_meaning(*pair)).and_then(|(old, _)| old.site.text(before.project)) {
        Some(text) => Err(format!("\"{name}\" would change the meaning of \"{text}\"")),
        None if before.occurrences.len() != after.occurrences.len() => {
            Err(format!("\"{name}\" would be read as an operator"))
        }
        None => Ok(()),
    }
}
