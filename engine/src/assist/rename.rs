//! Finds the uses of a name, and changes them together with its declaration.

use rustc_hash::FxHashMap;

use super::scope::{ENVIRONMENT_NAME, LOCATION, Occurrence, Scope, Symbol};
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::{Element, Field, MachineId, Project, rewrite};
use crate::syntax::{self, DomainKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The element's name. For a transition it is the action, which others may share.
    Element(Element),
    /// The n-th value that a type or a variable lists.
    Value(Element, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usage {
    pub site: Site,
    pub span: Span,
}

/// Every place that names the target, except the target's own.
pub fn usages(project: &Project, target: Target) -> Vec<Usage> {
    let scope = Scope::whole(project);
    let Some(declaration) = declaration(&scope, target) else { return Vec::new() };
    let others = scope.occurrences.iter().filter(|other| !std::ptr::eq(*other, declaration));
    let uses = others.filter(|other| is_same(&scope, declaration, other));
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
    check_free(&scope, declaration.symbol, name)?;
    let mut edits: FxHashMap<Site, Vec<(Span, String)>> = FxHashMap::default();
    for other in scope.occurrences.iter().filter(|other| is_same(&scope, declaration, other)) {
        // The environment keeps answering to its second name.
        if other.name == declaration.name || is_unnamed_environment {
            edits.entry(other.site).or_default().push((other.span.clone(), name.to_owned()));
        }
    }
    let mut renamed = project.clone();
    for (site, edits) in edits {
        if let Some(text) = site.text_mut(&mut renamed) {
            *text = rewrite(text, &(0..text.len()), edits);
        }
    }
    check_captures(&scope, &Scope::whole(&renamed), name)?;
    Ok(renamed)
}

/// The names that a type or a variable lists in braces.
pub fn values_of(project: &Project, element: Element) -> Vec<&str> {
    let domain = listing(element).text(project).and_then(|text| syntax::domain(text).ok());
    match domain.map(|domain| domain.kind) {
        Some(DomainKind::Values(nodes)) => {
            nodes.iter().map(|node| node.as_name()).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn listing(element: Element) -> Site {
    Site::Field(element, if let Element::Type(_) = element { Field::Text } else { Field::Domain })
}

fn declaration<'s, 'p>(scope: &'s Scope<'p>, target: Target) -> Option<&'s Occurrence<'p>> {
    let (site, position) = match target {
        Target::Element(element @ Element::Transition(..)) => (Site::Field(element, Field::Action), 0),
        Target::Element(element) => (Site::Field(element, Field::Name), 0),
        Target::Value(element, position) => (listing(element), position),
    };
    scope.occurrences.iter().filter(|occurrence| occurrence.site == site).nth(position)
}

fn is_same(scope: &Scope, one: &Occurrence, other: &Occurrence) -> bool {
    match (one.symbol, other.symbol) {
        (Symbol::Declared(first), Symbol::Declared(second)) => first == second,
        _ if one.name != other.name => false,
        (Symbol::Value(first), Symbol::Value(second)) => {
            scope.enumerations.family(first) == scope.enumerations.family(second)
        }
        (Symbol::Action(first), Symbol::Action(second)) => first == second,
        _ => false,
    }
}

fn check_free(scope: &Scope, symbol: Symbol, name: &str) -> Result<(), String> {
    let reserved: &[&str] = if let Symbol::Action(_) = symbol { &["wait"] } else { &[LOCATION, "bool", "any"] };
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
    let has_variable = |id: &MachineId| machines[id].variables.contains_key(name);
    let first_of = |rivals: &[(bool, &'static str)]| rivals.iter().find(|(is_so, _)| *is_so).map(|(_, what)| *what);
    match symbol {
        Symbol::Action(id) => machines[&id].actions.contains_key(name).then_some("another action"),
        Symbol::Value(id) => {
            let is_related = |other: usize| enumerations.family(other) == enumerations.family(id);
            let related = || machines.keys().filter(|machine| is_related(machines[machine].states));
            let is_listed =
                (0..enumerations.names.len()).any(|at| enumerations.names[at].contains(name) && is_related(at));
            first_of(&[
                (related().any(has_state), "another state"),
                (is_listed, "another value"),
                (related().any(has_variable), "a variable"),
            ])
        }
        Symbol::Declared(element) => {
            let owner = if let Element::Variable(id, _) = element { Some(id) } else { None };
            let local = owner.filter(|id| *id != MachineId::Environment);
            let shares_scope = |id: &MachineId| local.is_none_or(|own| *id == own || *id == MachineId::Environment);
            let is_bound = matches!(element, Element::Constant(_) | Element::Machine(_) | Element::Variable(..))
                && scope.occurrences.iter().any(|other| {
                    other.symbol == Symbol::Bound
                        && other.name == name
                        && local.is_none_or(|own| other.subject == Some(own))
                });
            let is_own_alias = name == ENVIRONMENT_NAME && element == Element::Machine(MachineId::Environment);
            let global = scope.globals.get(name).filter(|_| !is_own_alias).map(|(other, _)| kind(*other));
            global.or(first_of(&[
                (machines.keys().any(|id| shares_scope(id) && has_variable(id)), "a variable"),
                (owner.as_ref().is_some_and(has_state), "a state"),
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
