//! Ready-made texts for a field, so that it can be filled from a menu.

use super::completion::role;
use super::patterns::{BLANK, Pattern};
use super::scope::{ENVIRONMENT_NAME, Scope, Sort};
use super::site::Site;
use crate::project::floor::{Fleet, Floor};
use crate::project::{Element, Field, Machine, MachineId, Project};

/// A menu offers this many of a template's agents by number.
const MAX_AGENTS: i64 = 4;
/// A menu offers this many of a floor's stations, zones and places, in that order.
const MAX_AREAS: usize = 24;
/// The group of conditions on variables that the guard's agent does not see.
pub(super) const HIDDEN: &str = "Not yet shown to it";

/// One entry of a menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The submenu that it belongs in, if any. Choices of one group follow each other.
    pub group: String,
    pub text: String,
}

/// Texts that fit one field, made of the project's own names.
pub fn choices(project: &Project, element: Element, field: Field) -> Vec<Choice> {
    let mut scope = Scope::declared(project);
    scope.enter(element);
    let templates = || with_agents(project).map(|(_, template)| template.name.clone());
    let types = || project.types.iter().map(|definition| definition.name.clone());
    let texts = |texts: &[&str]| Vec::from_iter(texts.iter().map(|text| (*text).to_owned())).into_iter();
    match (element, role(element, field)) {
        (_, Field::Runs) => grouped("", project.templates.iter().filter(|it| it.is_network).map(|it| it.name.clone())),
        (_, Field::Cost) => {
            let changes = |name| [1, -1].map(|amount| format!("{name}: {amount}"));
            grouped("", project.resources.iter().flat_map(|resource| changes(&resource.name)))
        }
        (_, Field::Probability) => grouped("", texts(&["1/2", "1/3", "0.1", "0.9"])),
        (Element::Message(_), Field::Text) => {
            let domains = texts(&["bool", "0..3"]).chain(types()).chain(templates());
            grouped("", domains.map(|domain| format!("value: {domain}")))
        }
        (_, Field::Count) => grouped("", texts(&["2", "3"]).chain(project.constants.iter().map(|of| of.name.clone()))),
        (_, Field::Domain) => grouped("", texts(&["bool", "0..3", "{low, high}"]).chain(types()).chain(templates())),
        (Element::Type(_), _) => grouped("", texts(&["0..3", "{low, high}"])),
        (_, Field::Per) => grouped("", templates().chain(types()).chain(texts(&["1..3"]))),
        (_, Field::Parameters) => {
            grouped("", templates().chain(types()).chain(texts(&["1..3"])).map(|domain| format!("i in {domain}")))
        }
        (_, Field::Initial) => {
            let own = Site::Field(element, Field::Name).text(project).and_then(|name| scope.variable(name));
            grouped(
                "",
                scope.values_of(own.map_or(Sort::Other, |(_, shape)| shape.sort)).into_iter().chain(texts(&["any"])),
            )
        }
        (_, Field::On) => scope.triggers(),
        (_, Field::Effects) => {
            [scope.named_texts(element, Field::Effects), scope.assignments(), scope.sends()].concat()
        }
        (_, field @ (Field::Guard | Field::Condition)) => {
            [scope.named_texts(element, field), scope.local_conditions(field), scope.mail_tests(element, field)]
                .concat()
        }
        (Element::Group(_), _) => {
            grouped("", templates().chain(agents(project, None)).collect::<std::collections::BTreeSet<_>>())
        }
        (Element::Proposition(index), Field::Text) => {
            let is_later = |text: &String| project.propositions.iter().skip(index).any(|later| later.name == *text);
            conditions(project, None).into_iter().filter(|choice| !is_later(&choice.text)).collect()
        }
        (Element::Fairness(_) | Element::Lemma(_), Field::Text) => conditions(project, None),
        _ => Vec::new(),
    }
}

/// Single agents, as a formula spells them. `each` is a bound name and the template it ranges over.
pub fn agents(project: &Project, each: Option<(&str, &str)>) -> Vec<String> {
    let vehicles = fleets(project).flat_map(|(_, fleet)| vehicles(project, fleet, each));
    with_agents(project).flat_map(|(_, template)| spellings(project, template, each)).chain(vehicles).collect()
}

/// The names of the templates and fleets that a quantifier can range over.
pub fn families(project: &Project) -> impl Iterator<Item = &String> {
    let counted = project.templates.iter().filter(|template| !template.count.trim().is_empty());
    counted.map(|template| &template.name).chain(fleets(project).map(|(_, fleet)| &fleet.name))
}

fn fleets(project: &Project) -> impl Iterator<Item = (&Floor, &Fleet)> {
    project.floor.iter().flat_map(|floor| floor.fleets.iter().map(move |fleet| (floor, fleet)))
}

/// The templates that are not sub-networks.
fn with_agents(project: &Project) -> impl Iterator<Item = (MachineId, &Machine)> {
    project.machines().skip(1).filter(|(_, template)| !template.is_network)
}

/// Conditions on the whole state, for formulas.
pub fn conditions(project: &Project, each: Option<(&str, &str)>) -> Vec<Choice> {
    let (scope, mut choices) = (Scope::declared(project), Vec::new());
    let other = free_name(project, each.map(|(name, _)| name));
    let mut offer = |name: &String, agents: Vec<String>, facts: &dyn Fn(&str) -> Vec<String>| {
        choices.extend(agents.iter().flat_map(|agent| grouped(agent, facts(agent))));
        if families(project).any(|family| family == name) {
            let facts = facts(&format!("{name}[{other}]"));
            for (group, binder) in [("Some", "exists"), ("Every", "forall")] {
                let quantified = facts.iter().map(|fact| format!("({binder} {other} in {name}: {fact})"));
                choices.extend(grouped(&format!("{group} {name}"), quantified));
            }
        }
    };
    for (id, template) in with_agents(project) {
        offer(&template.name, spellings(project, template, each), &|agent| scope.facts(id, agent));
    }
    for (floor, fleet) in fleets(project) {
        offer(&fleet.name, vehicles(project, fleet, each), &|vehicle| vehicle_facts(floor, vehicle));
    }
    choices.extend(fleets(project).take(1).flat_map(|(floor, _)| grouped("Floor", floor_facts(floor))));
    let environment =
        Some(project.environment.name.as_str()).filter(|name| !name.is_empty()).unwrap_or(ENVIRONMENT_NAME);
    choices.extend(grouped(environment, scope.facts(MachineId::Environment, environment)));
    choices.extend(grouped("Propositions", project.propositions.iter().map(|definition| definition.name.clone())));
    choices
}

fn areas(floor: &Floor) -> impl Iterator<Item = &String> {
    let stations = floor.stations.iter().map(|station| &station.name);
    let places = floor.places.iter().map(|place| &place.name);
    stations.chain(floor.zones.iter().map(|zone| &zone.name)).chain(places).take(MAX_AREAS)
}

fn vehicle_facts(floor: &Floor, vehicle: &str) -> Vec<String> {
    let served = (!floor.stations.is_empty()).then(|| format!("arrived({vehicle})"));
    let whereabouts = areas(floor).map(|area| format!("at({vehicle}, {area})"));
    served.into_iter().chain([format!("{vehicle}.halted")]).chain(whereabouts).collect()
}

fn floor_facts(floor: &Floor) -> impl Iterator<Item = String> {
    let arrivals = floor.stations.iter().take(MAX_AREAS).map(|station| format!("arrived({})", station.name));
    ["collision()".to_owned()].into_iter().chain(arrivals).chain(areas(floor).map(|area| format!("free({area})")))
}

/// The budgets, or the questions about a chance, that a pattern can start from.
pub fn measures(project: &Project, pattern: Pattern) -> Vec<Choice> {
    let amounts =
        project.resources.iter().flat_map(|resource| ["?", "5"].map(|size| format!("{}={size}", resource.name)));
    match pattern {
        Pattern::CanAfford => grouped("", amounts),
        _ => grouped("", ["Pmax=?", "Pmin=?", "P>=0.9", "P>=1", "P<0.01"].map(str::to_owned)),
    }
}

/// A short name that a formula can bind, other than one that is bound already.
pub fn free_name(project: &Project, bound: Option<&str>) -> String {
    let mut scope = Scope::declared(project);
    scope.is_formula = true;
    let mut names = ["i", "j", "k"].map(str::to_owned).into_iter().chain((1..).map(|number| format!("i{number}")));
    names.find(|name| Some(name.as_str()) != bound && !scope.is_declared(name)).unwrap_or_default()
}

fn spellings(project: &Project, template: &Machine, each: Option<(&str, &str)>) -> Vec<String> {
    match template.count.trim() {
        "" => vec![template.name.clone()],
        count => numbered(project, &template.name, count, each),
    }
}

fn vehicles(project: &Project, fleet: &Fleet, each: Option<(&str, &str)>) -> Vec<String> {
    match fleet.count.trim() {
        "" => numbered(project, &fleet.name, &fleet.vehicles.len().to_string(), each),
        count => numbered(project, &fleet.name, count, each),
    }
}

fn numbered(project: &Project, name: &str, count: &str, each: Option<(&str, &str)>) -> Vec<String> {
    let constant = || project.constants.iter().find(|constant| constant.name == count).map(|constant| constant.value);
    let numbers =
        (1..=count.parse().ok().or_else(constant).unwrap_or(1).min(MAX_AGENTS)).map(|number| number.to_string());
    let bound = each.filter(|(_, of)| *of == name).map(|(bound, _)| bound.to_owned());
    bound.into_iter().chain(numbers).map(|index| format!("{name}[{index}]")).collect()
}

fn grouped(group: &str, texts: impl IntoIterator<Item = String>) -> Vec<Choice> {
    texts.into_iter().map(|text| Choice { group: group.to_owned(), text }).collect()
}

/// Such as `bid(2)`.
fn applied(message: &str, fields: impl Iterator<Item = String>) -> String {
    let fields: Vec<String> = fields.collect();
    if fields.is_empty() { message.to_owned() } else { format!("{message}({})", fields.join(", ")) }
}

impl Scope<'_> {
    /// What can be said of one agent: its states, its variables, and its elements of shared arrays.
    fn facts(&self, id: MachineId, agent: &str) -> Vec<String> {
        let states = self.project.machine(id).into_iter().flat_map(|machine| &machine.states);
        let mut facts: Vec<String> = states.map(|state| format!("{agent}.{}", state.name)).collect();
        facts.extend(self.nested_states(id).map(|path| format!("{agent}.{path}")));
        facts.extend(self.machines[&id].conditions.keys().map(|name| format!("{agent}.{name}")));
        if self.agent_machines().any(|sender| self.acquaintances(sender).any(|known| known == id)) {
            facts.extend(self.messages.keys().map(|message| format!("{agent} has {message}")));
        }
        let variables = self.relatives(Some(id)).flat_map(|(_, members)| &members.variables);
        for (name, (_, shape)) in variables.filter(|(_, (_, shape))| shape.index.is_none()) {
            let path = if id == MachineId::Environment { (*name).to_owned() } else { format!("{agent}.{name}") };
            facts.extend(self.tests(&path, shape.sort));
        }
        let index = agent.split(['[', ']']).nth(1).unwrap_or(agent);
        for (name, (_, shape)) in self.machines[&MachineId::Environment].variables.iter() {
            if shape.index == Some(Sort::Agent(id)) {
                facts.extend(self.tests(&format!("{name}[{index}]"), shape.sort));
            } else if shape.index.is_none() && shape.sort == Sort::Agent(id) {
                facts.push(format!("{name} == {agent}"));
            }
        }
        facts
    }

    /// Such as `booking.granted`, for the networks that a drawing's own states run.
    fn nested_states(&self, id: MachineId) -> impl Iterator<Item = String> {
        self.machines[&id].runs.iter().flat_map(|(state, network)| {
            let inner = self.project.machine(*network).into_iter().flat_map(|network| &network.states);
            inner.map(move |inner| format!("{state}.{}", inner.name))
        })
    }

    /// The named behaviours or conditions other than the element itself, and the states of sub-networks.
    fn named_texts(&self, element: Element, field: Field) -> Vec<Choice> {
        let is_effect = field == Field::Effects;
        let named =
            self.relatives(self.subject).flat_map(|(_, of)| if is_effect { &of.behaviours } else { &of.conditions });
        let names = named.filter(|(_, other)| **other != element).map(|(name, _)| (*name).to_owned());
        grouped("", names.chain(self.subject.filter(|_| !is_effect).into_iter().flat_map(|id| self.nested_states(id))))
    }

    fn sends(&self) -> Vec<Choice> {
        let known = self.subject.into_iter().flat_map(|id| self.acquaintances(id));
        let named =
            known.filter_map(|id| self.project.machine(id)).map(|of| of.name.as_str()).filter(|it| !it.is_empty());
        let mut receivers: Vec<&str> = named.collect();
        if receivers.len() > 1 {
            receivers.insert(0, "all");
        }
        let value = |sort| if sort == Sort::Other { BLANK.to_owned() } else { self.values_of(sort).swap_remove(0) };
        let messages =
            self.messages.iter().map(|(name, at)| applied(name, self.fields[*at].iter().map(|it| value(it.1))));
        grouped("Send", messages.flat_map(|message| receivers.iter().map(move |to| format!("send {message} to {to}"))))
    }

    fn mail_tests(&self, element: Element, field: Field) -> Vec<Choice> {
        let pattern = |name: &str| if self.is_declared(name) { BLANK } else { name }.to_owned();
        let mut choices = Vec::new();
        for sender in self.senders().filter_map(|id| self.project.machine(id)) {
            let name = if sender.name.is_empty() { ENVIRONMENT_NAME } else { &sender.name };
            let can_receive =
                !matches!(element, Element::Reaction(..)) && (field == Field::Guard || sender.count.is_empty());
            let receives = self.messages.iter().filter(|_| can_receive).map(|(message, at)| {
                format!("receive {} from {name}", applied(message, self.fields[*at].iter().map(|it| pattern(it.0))))
            });
            let looks = self.messages.keys().chain([&"any"]).map(|message| format!("has {message} from {name}"));
            choices.extend(grouped(&format!("Mail from {name}"), receives.chain(looks)));
        }
        choices
    }

    fn values_of(&self, sort: Sort) -> Vec<String> {
        let values = match sort {
            Sort::Boolean => vec!["true", "false"],
            Sort::Enumeration(id) => self.enumerations.sorted(id).collect(),
            Sort::Agent(id) if self.host() == Some(id) => vec!["none", "self"],
            Sort::Agent(_) => vec!["none"],
            Sort::Other | Sort::Network(_) | Sort::Slot | Sort::Message(_) => vec!["0", "1"],
        };
        values.into_iter().map(str::to_owned).collect()
    }

    fn tests(&self, path: &str, sort: Sort) -> Vec<String> {
        match sort {
            Sort::Boolean => vec![path.to_owned(), format!("not {path}")],
            Sort::Other => vec![format!("{path} == 0"), format!("{path} > 0")],
            _ => self.values_of(sort).iter().map(|value| format!("{path} == {value}")).collect(),
        }
    }

    /// The variables in sight, each as it is written here. An array needs an index that is at hand.
    fn paths(&self, field: Field) -> Vec<(String, Sort)> {
        let path = |(name, _): (&str, Element)| {
            let (_, shape) = self.variable(name)?;
            let is_shared = self.machines[&MachineId::Environment].variables.contains_key(name);
            let Some(index) =
                shape.index.filter(|index| !is_shared || index.machine().is_none_or(|id| Some(id) != self.host()))
            else {
                return Some((name.to_owned(), shape.sort));
            };
            let bound = self.bound.iter().find(|(_, sort)| *sort == index).map(|(bound, _)| *bound);
            Some((format!("{name}[{}]", bound.or(index.machine().map(|_| "1"))?), shape.sort))
        };
        self.readable(field).filter_map(path).collect()
    }

    fn local_conditions(&self, field: Field) -> Vec<Choice> {
        let mut choices = grouped("", self.paths(field).into_iter().flat_map(|(path, sort)| self.tests(&path, sort)));
        // Picking one of these leads to the error whose fix shows the variable.
        let seen = self.paths(field);
        let hidden = self.paths(Field::Condition).into_iter().filter(|path| !seen.contains(path));
        choices.extend(grouped(HIDDEN, hidden.flat_map(|(path, sort)| self.tests(&path, sort))));
        for (id, template) in with_agents(self.project) {
            for agent in spellings(self.project, template, None) {
                let actions = self.actions_of(id).filter(|_| field == Field::Condition);
                let states = template.states.iter().filter(|_| self.subject == Some(MachineId::Environment));
                let tests = actions.map(|action| format!("does({agent}.{action})"));
                choices.extend(grouped(&agent, states.map(|state| format!("{agent}.{}", state.name)).chain(tests)));
            }
        }
        choices
    }

    fn assignments(&self) -> Vec<Choice> {
        let assignments = self.paths(Field::Effects).into_iter().flat_map(|(path, sort)| match sort {
            Sort::Other => ["+= 1", "-= 1", ":= 0"].map(|change| format!("{path} {change}")).to_vec(),
            _ => self.values_of(sort).iter().map(|value| format!("{path} := {value}")).collect(),
        });
        grouped("", assignments)
    }

    fn actions_of(&self, id: MachineId) -> impl Iterator<Item = &str> + Clone {
        let actions = self.relatives(Some(id)).flat_map(|(_, members)| members.actions.keys().copied());
        Vec::from_iter(actions.collect::<std::collections::BTreeSet<_>>()).into_iter()
    }

    fn triggers(&self) -> Vec<Choice> {
        let of_template = |(id, template): (MachineId, &Machine)| {
            let (name, actions) = (&template.name, self.actions_of(id));
            if template.count.trim().is_empty() {
                return grouped(name, actions.map(|action| format!("{name}.{action}")));
            }
            let each = grouped(&format!("Each {name}"), actions.clone().map(|action| format!("{name}[i].{action}")));
            [each, grouped(&format!("Any {name}"), actions.map(|action| format!("any {name}.{action}")))].concat()
        };
        with_agents(self.project).flat_map(of_template).collect()
    }
}
