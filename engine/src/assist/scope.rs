//! What the names of a project stand for. Unlike the compiler it evaluates nothing, so it sees every
//! text once, even one that no agent ever runs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::floor::Areas;
use super::site::Site;
use crate::diagnostic::Span;
use crate::project::{Element, MachineId, Project};

pub(super) use crate::syntax::{ENVIRONMENT_NAME, LOCATION};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    /// An element that has a name of its own, other than a state.
    Declared(Element),
    /// A field of this message.
    Field(usize),
    /// A state or another value, of this enumeration.
    Value(usize),
    Action(MachineId),
    /// A parameter, or a name that a quantifier or a pattern binds.
    Bound,
    Unknown,
}

/// As much of a type as it takes to tell what names mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sort {
    #[default]
    Other,
    Boolean,
    Agent(MachineId),
    Enumeration(usize),
    /// A state that runs this sub-network.
    Network(MachineId),
    /// A slot of a mailbox.
    Slot,
    /// This message in a slot.
    Message(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shape {
    pub sort: Sort,
    /// What it can be indexed by.
    pub index: Option<Sort>,
}

#[derive(Clone, Debug)]
pub(super) struct Occurrence<'p> {
    pub site: Site,
    pub span: Span,
    pub name: &'p str,
    pub symbol: Symbol,
    /// The machine whose variables are in sight here.
    pub subject: Option<MachineId>,
    /// Its text has a syntax error, so only the neighbouring words tell what it means.
    pub is_guess: bool,
}

#[derive(Default)]
pub(super) struct Members<'p> {
    /// The enumeration of the machine's states.
    pub states: usize,
    pub variables: BTreeMap<&'p str, (Element, Shape)>,
    pub conditions: BTreeMap<&'p str, Element>,
    pub behaviours: BTreeMap<&'p str, Element>,
    /// The sub-network that each state runs.
    pub runs: BTreeMap<&'p str, MachineId>,
    /// The drawings whose declarations are in sight in this one, starting with itself.
    pub relatives: Vec<MachineId>,
    /// With the sorts of their parameters.
    pub actions: BTreeMap<&'p str, Vec<Sort>>,
}

/// Values compare by name, so enumerations that meet anywhere form a family that shares its names.
#[derive(Default)]
pub(super) struct Enumerations<'p> {
    /// Hashed, as a floor has very many and each keystroke of a rename reads them anew. [`Self::sorted`] lists them.
    pub names: Vec<FxHashSet<&'p str>>,
    /// The first enumeration that declares each name.
    pub homes: FxHashMap<&'p str, usize>,
    /// Others only list names that are declared elsewhere.
    pub declares: Vec<bool>,
    parents: Vec<usize>,
}

impl<'p> Enumerations<'p> {
    pub fn add(&mut self, names: impl IntoIterator<Item = &'p str>, declares: bool) -> usize {
        let id = self.names.len();
        self.names.push(names.into_iter().collect());
        self.homes.reserve(self.names[id].len());
        for name in self.names[id].iter().filter(|_| declares) {
            self.homes.entry(name).or_insert(id);
        }
        self.declares.push(declares);
        self.parents.push(id);
        id
    }

    pub fn sorted(&self, id: usize) -> impl Iterator<Item = &'p str> + use<'p> {
        BTreeSet::from_iter(self.names[id].iter().copied()).into_iter()
    }

    pub fn family(&self, mut id: usize) -> usize {
        while self.parents[id] != id {
            id = self.parents[id];
        }
        id
    }

    pub fn meet(&mut self, first: Sort, second: Sort) {
        if let (Sort::Enumeration(first), Sort::Enumeration(second)) = (first, second) {
            let (first, second) = (self.family(first), self.family(second));
            self.parents[first.max(second)] = first.min(second);
        }
    }

    /// A name that no enumeration of its family declares belongs to the first one that does.
    pub fn adopt_strays(&mut self) {
        let (declaring, listing): (Vec<_>, Vec<_>) = (0..self.names.len()).partition(|id| self.declares[*id]);
        let mut families: FxHashMap<usize, Vec<&FxHashSet<&str>>> = FxHashMap::default();
        declaring.into_iter().for_each(|id| families.entry(self.family(id)).or_default().push(&self.names[id]));
        let is_declared =
            |id, name| families.get(&self.family(id)).into_iter().flatten().any(|names| names.contains(name));
        let listed = listing.into_iter().flat_map(|id| self.names[id].iter().map(move |name| (id, *name)));
        let strays = Vec::from_iter(listed.filter(|(id, name)| !is_declared(*id, *name)));
        for (id, name) in strays {
            if let Some(home) = self.homes.get(name) {
                self.meet(Sort::Enumeration(id), Sort::Enumeration(*home));
            }
        }
    }
}

/// The project's declarations, and the position of a walk over its texts.
pub(super) struct Scope<'p> {
    pub project: &'p Project,
    pub globals: BTreeMap<&'p str, (Element, Sort)>,
    pub machines: BTreeMap<MachineId, Members<'p>>,
    pub messages: BTreeMap<&'p str, usize>,
    /// Of each message.
    pub fields: Vec<Vec<(&'p str, Sort)>>,
    pub resources: BTreeMap<&'p str, usize>,
    pub enumerations: Enumerations<'p>,
    /// Nothing without a floor.
    pub areas: Option<Areas>,
    pub occurrences: Vec<Occurrence<'p>>,
    pub site: Site,
    pub subject: Option<MachineId>,
    /// Innermost last.
    pub bound: Vec<(&'p str, Sort)>,
    /// The named conditions whose patterns have been bound since the element was entered.
    pub expanded: BTreeSet<Element>,
    /// How many named conditions the walk is inside.
    pub depth: usize,
    /// Whether a list of names brings them into being here.
    pub is_declaring: bool,
    pub is_formula: bool,
}

impl<'p> Scope<'p> {
    pub fn note(&mut self, name: &'p str, span: &Span, symbol: Symbol) {
        let (site, subject) = (self.site, self.subject);
        self.occurrences.push(Occurrence { site, span: span.clone(), name, symbol, subject, is_guess: false });
    }

    pub fn bound_sort(&self, name: &str) -> Option<Sort> {
        self.bound.iter().rfind(|(bound, _)| *bound == name).map(|(_, sort)| *sort)
    }

    /// A variable that is in sight without an agent before it.
    pub fn variable(&self, name: &str) -> Option<(Element, Shape)> {
        let mut owners = self.relatives(self.subject).chain(self.relatives(Some(MachineId::Environment)));
        owners.find_map(|(_, members)| members.variables.get(name).copied())
    }

    pub fn condition(&self, owner: Option<MachineId>, name: &str) -> Option<Element> {
        self.relatives(owner).find_map(|(_, members)| members.conditions.get(name).copied())
    }

    pub fn behaviour(&self, name: &str) -> Symbol {
        let found = self.relatives(self.subject).find_map(|(_, members)| members.behaviours.get(name).copied());
        found.map_or(Symbol::Unknown, Symbol::Declared)
    }

    pub fn resource(&self, name: &str) -> Symbol {
        self.resources.get(name).map_or(Symbol::Unknown, |index| Symbol::Declared(Element::Resource(*index)))
    }

    /// Propositions and groups exist only for formulas.
    pub fn global(&self, name: &str) -> Option<(Element, Sort)> {
        let is_in_sight = |element| self.is_formula || !matches!(element, Element::Proposition(_) | Element::Group(_));
        self.globals.get(name).copied().filter(|(element, _)| is_in_sight(*element))
    }

    /// Whether a name means anything other than a value of an enumeration.
    pub fn is_declared(&self, name: &str) -> bool {
        name == LOCATION
            || self.bound_sort(name).is_some()
            || self.variable(name).is_some()
            || self.condition(self.subject, name).is_some()
            || self.global(name).is_some()
    }

    /// What a bare name means where no enumeration is expected. The order is the compiler's.
    pub fn look_up(&self, name: &str) -> (Symbol, Shape) {
        let plain = |sort| Shape { sort, index: None };
        if let Some(sort) = self.bound_sort(name) {
            return (Symbol::Bound, plain(sort));
        }
        if name == LOCATION {
            return self.member(self.host().unwrap_or(MachineId::Environment), name);
        }
        if let Some(condition) = self.condition(self.subject, name) {
            return (Symbol::Declared(condition), plain(Sort::Boolean));
        }
        if let Some((element, shape)) = self.variable(name) {
            return (Symbol::Declared(element), shape);
        }
        match (self.global(name), self.enumerations.homes.get(name)) {
            (Some((element @ (Element::Machine(_) | Element::Floor(_)), sort)), _) => {
                (Symbol::Declared(element), Shape { sort, index: Some(sort) })
            }
            (Some((element @ (Element::Constant(_) | Element::Proposition(_)), sort)), _) => {
                (Symbol::Declared(element), plain(sort))
            }
            (_, Some(home)) => (Symbol::Value(*home), plain(Sort::Enumeration(*home))),
            (Some((element, _)), None) => (Symbol::Declared(element), Shape::default()),
            (None, None) => (Symbol::Unknown, Shape::default()),
        }
    }

    pub fn member(&self, owner: MachineId, name: &str) -> (Symbol, Shape) {
        let Some(members) = self.machines.get(&owner) else { return (Symbol::Unknown, Shape::default()) };
        match self.relatives(Some(owner)).find_map(|(_, members)| members.variables.get(name)) {
            _ if name == LOCATION => (Symbol::Bound, Shape { sort: Sort::Enumeration(members.states), index: None }),
            _ if self.enumerations.names[members.states].contains(name) => {
                let sort = members.runs.get(name).map_or(Sort::Boolean, |network| Sort::Network(*network));
                (Symbol::Value(members.states), Shape { sort, index: None })
            }
            _ if let Some(condition) = self.condition(Some(owner), name) => {
                (Symbol::Declared(condition), Shape { sort: Sort::Boolean, index: None })
            }
            Some((element, shape)) => (Symbol::Declared(*element), *shape),
            None => (Symbol::Unknown, Shape::default()),
        }
    }

    /// What a name means after a dot.
    pub fn part_of(&self, whole: Sort, name: &str) -> (Symbol, Shape) {
        let found = match whole {
            Sort::Agent(owner) | Sort::Network(owner) => return self.member(owner, name),
            Sort::Slot => self.messages.get(name).map(|at| (self.message(name), Sort::Message(*at))),
            Sort::Message(at) => self.fields[at].iter().find(|it| it.0 == name).map(|it| (Symbol::Field(at), it.1)),
            Sort::Other | Sort::Boolean | Sort::Enumeration(_) => None,
        };
        found.map_or((Symbol::Unknown, Shape::default()), |(symbol, sort)| (symbol, Shape { sort, index: None }))
    }

    pub fn action(&self, owner: Option<MachineId>, name: &str) -> (Symbol, Vec<Sort>) {
        let found =
            self.relatives(owner).find_map(|(id, of)| Some((Symbol::Action(id), of.actions.get(name)?.clone())));
        found.unwrap_or((Symbol::Unknown, Vec::new()))
    }
}

impl Sort {
    pub fn machine(self) -> Option<MachineId> {
        if let Self::Agent(id) = self { Some(id) } else { None }
    }
}
