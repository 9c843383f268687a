//! Goes through a project's texts in the compiler's order, and notes what each name in them means.

use rustc_hash::FxHashSet;

use super::scope::{ENVIRONMENT_NAME, Enumerations, Members, Scope, Shape, Sort, Symbol};
use super::site::{ScenarioList, Site};
use crate::compile::family_as_forall;
use crate::project::floor::Part;
use crate::project::{Audience, Element, Field, Machine, MachineId, Project};
use crate::syntax::{self, Parsed, Parser};

impl<'p> Scope<'p> {
    /// Knows the declarations, but has not read what uses them.
    pub fn declared(project: &'p Project) -> Self {
        let mut scope = Self {
            project,
            globals: Default::default(),
            machines: Default::default(),
            messages: Default::default(),
            fields: Vec::new(),
            resources: Default::default(),
            enumerations: Enumerations::default(),
            areas: None,
            occurrences: Vec::new(),
            site: Site::Field(Element::Machine(MachineId::Environment), Field::Name),
            subject: None,
            bound: Vec::new(),
            expanded: Default::default(),
            depth: 0,
            is_declaring: true,
            is_formula: false,
        };
        (0..project.constants.len()).for_each(|index| scope.declare(Element::Constant(index), Sort::Other));
        project.machines().for_each(|(id, machine)| scope.declare_machine(id, machine));
        scope.relate_machines();
        scope.declare_floor();
        for element in (0..project.types.len()).map(Element::Type) {
            let sort = scope.read(Site::Field(element, Field::Text), syntax::domain, Self::domain);
            scope.declare(element, sort);
        }
        (0..project.messages.len()).for_each(|index| scope.declare_message(index));
        for index in 0..project.resources.len() {
            let name = scope.own_name(Element::Resource(index));
            scope.resources.entry(name).or_insert(index);
        }
        for (id, machine) in project.machines() {
            (0..machine.variables.len()).for_each(|index| scope.declare_variable(id, index));
            scope.declare_definitions(id, machine);
        }
        for (id, machine) in project.machines() {
            (0..machine.transitions.len()).for_each(|index| scope.declare_action(id, index));
        }
        (0..project.propositions.len()).for_each(|index| scope.declare(Element::Proposition(index), Sort::Boolean));
        (0..project.groups.len()).for_each(|index| scope.declare(Element::Group(index), Sort::Other));
        (0..project.lemmas.len()).for_each(|index| _ = scope.own_name(Element::Lemma(index)));
        scope.is_declaring = false;
        scope
    }

    /// Has every occurrence of every name.
    pub fn whole(project: &'p Project) -> Self {
        let mut scope = Self::declared(project);
        project.machines().for_each(|(id, machine)| scope.read_machine(id, machine));
        scope.read_traffic_rules();
        scope.read_settings();
        scope.read_formulas();
        scope.read_scenarios();
        scope.read_constant_texts();
        scope.unite_shared_variables();
        scope.enumerations.adopt_strays();
        scope
    }

    /// Takes on the subject and the bound names that an element's fields have.
    pub fn enter(&mut self, element: Element) {
        let before = self.occurrences.len();
        self.bound.clear();
        self.expanded.clear();
        self.subject = None;
        self.is_formula = matches!(
            element,
            Element::Proposition(_)
                | Element::Group(_)
                | Element::Fairness(_)
                | Element::Property(_)
                | Element::Lemma(_)
                | Element::Scenario(_)
        );
        match element {
            Element::Transition(id, index) | Element::Outcome(id, index, _) => {
                self.bind_parameters(Element::Transition(id, index));
                self.borrow_signature(id, index);
                self.subject = Some(id);
                self.bind_patterns(Site::Field(Element::Transition(id, index), Field::Guard));
                self.bind_patterns(Site::Field(element, Field::Condition));
            }
            Element::Condition(id, _) | Element::Behaviour(id, _) => self.enter_definition(id),
            Element::Variable(id, _) => {
                self.array_index(element);
                self.subject = Some(id);
            }
            Element::Floor(Part::Rule(_)) => {
                self.subject =
                    self.read(Site::Field(element, Field::On), syntax::expression, Self::node).sort.machine();
            }
            Element::Reaction(..) => {
                self.subject = Some(MachineId::Environment);
                return self.read(Site::Field(element, Field::On), syntax::trigger, Self::trigger);
            }
            _ => {}
        }
        // The declarations have noted these.
        self.occurrences.truncate(before);
    }

    /// A named text can be used by any transition, so it may mean whatever they bind.
    fn enter_definition(&mut self, id: MachineId) {
        let mut bound = Vec::new();
        for drawing in Vec::from_iter(self.relatives(Some(id)).map(|(id, _)| id)) {
            let transitions = self.project.machine(drawing).map_or(&[][..], |machine| &machine.transitions);
            for (index, transition) in transitions.iter().enumerate() {
                for outcome in 0..transition.outcomes.len().max(1) {
                    self.enter(Element::Outcome(drawing, index, outcome));
                    bound.append(&mut self.bound);
                }
            }
        }
        (self.subject, self.bound) = (Some(id), bound);
    }

    fn read<T, R: Default>(
        &mut self,
        site: Site,
        parse: impl FnOnce(&'p str) -> Parsed<T>,
        walk: impl FnOnce(&mut Self, &T) -> R,
    ) -> R {
        let Some(text) = site.text(self.project).filter(|text| !text.trim().is_empty()) else { return R::default() };
        self.site = site;
        match parse(text) {
            Ok(tree) => walk(self, &tree),
            Err(_) => {
                self.guess(text);
                R::default()
            }
        }
    }

    /// Notes a text that is one name, whether or not that is a valid one.
    fn whole_name(&mut self, site: Site, symbol: impl FnOnce(&Self, &str) -> Symbol) -> &'p str {
        let name = site.text(self.project).map_or("", String::as_str);
        self.site = site;
        self.note(name, &(0..name.len()), symbol(self, name));
        name
    }

    fn own_name(&mut self, element: Element) -> &'p str {
        self.whole_name(Site::Field(element, Field::Name), |_, _| Symbol::Declared(element))
    }

    fn declare_message(&mut self, index: usize) {
        let (name, site) = (self.own_name(Element::Message(index)), Site::Field(Element::Message(index), Field::Text));
        let fields = self.read(site, syntax::message_fields, |scope, fields| scope.message_fields(index, fields));
        self.fields.push(fields);
        self.messages.entry(name).or_insert(index);
    }

    fn declare_definitions(&mut self, id: MachineId, machine: &Machine) {
        for element in (0..machine.conditions.len()).map(|index| Element::Condition(id, index)) {
            let name = self.own_name(element);
            self.machines.entry(id).or_default().conditions.entry(name).or_insert(element);
        }
        for element in (0..machine.behaviours.len()).map(|index| Element::Behaviour(id, index)) {
            let name = self.own_name(element);
            self.machines.entry(id).or_default().behaviours.entry(name).or_insert(element);
        }
    }

    pub fn declare(&mut self, element: Element, sort: Sort) {
        let name = self.own_name(element);
        self.globals.entry(name).or_insert((element, sort));
    }

    fn declare_machine(&mut self, id: MachineId, machine: &'p Machine) {
        self.declare(Element::Machine(id), Sort::Agent(id));
        self.globals.entry(ENVIRONMENT_NAME).or_insert((Element::Machine(id), Sort::Agent(id)));
        let names = machine.states.iter().map(|state| state.name.as_str());
        let states = self.declare_values(names.collect(), |index| Element::State(id, index));
        self.machines.insert(id, Members { states, ..Members::default() });
    }

    /// The enumeration of the names of some elements.
    pub fn declare_values(&mut self, names: Vec<&'p str>, element: impl Fn(usize) -> Element) -> usize {
        let (all, mut seen) = (self.enumerations.add(names.iter().copied(), true), FxHashSet::default());
        let are_distinct = self.enumerations.names[all].len() == names.len();
        self.occurrences.reserve(names.len());
        for (index, name) in names.into_iter().enumerate() {
            // The uses of a name that two elements have are the first one's.
            let own = if are_distinct || seen.insert(name) { all } else { self.enumerations.add([name], true) };
            self.whole_name(Site::Field(element(index), Field::Name), |_, _| Symbol::Value(own));
        }
        all
    }

    fn declare_variable(&mut self, id: MachineId, index: usize) {
        let element = Element::Variable(id, index);
        let name = self.own_name(element);
        let sort = self.read(Site::Field(element, Field::Domain), syntax::domain, Self::domain);
        let shape = Shape { sort, index: self.array_index(element) };
        self.bound.clear();
        self.machines.entry(id).or_default().variables.entry(name).or_insert((element, shape));
    }

    fn array_index(&mut self, variable: Element) -> Option<Sort> {
        let site = Site::Field(variable, Field::Per);
        self.read(site, syntax::array_index, |scope, (name, domain)| {
            let sort = scope.domain(domain);
            name.iter().for_each(|name| scope.bind_name(name, sort));
            Some(sort)
        })
    }

    fn declare_action(&mut self, id: MachineId, index: usize) {
        let element = Element::Transition(id, index);
        let name = self.whole_name(Site::Field(element, Field::Action), |_, _| Symbol::Action(id));
        self.subject = Some(id);
        self.bind_parameters(element);
        let sorts: Vec<Sort> = self.bound.iter().map(|(_, sort)| *sort).collect();
        self.machines.entry(id).or_default().actions.entry(name).or_insert(sorts);
        self.borrow_signature(id, index);
        self.bound.clear();
        self.subject = None;
    }

    fn bind_parameters(&mut self, transition: Element) {
        self.read(Site::Field(transition, Field::Parameters), syntax::parameters, |scope, bindings| {
            scope.bind(bindings)
        });
    }

    /// All transitions of one action share the types of their parameters.
    fn borrow_signature(&mut self, id: MachineId, index: usize) {
        let name = Site::Field(Element::Transition(id, index), Field::Action).text(self.project);
        let (_, signature) = self.action(Some(id), name.map_or("", String::as_str));
        signature.into_iter().zip(&self.bound).for_each(|(known, (_, own))| self.enumerations.meet(known, *own));
    }

    fn read_machine(&mut self, id: MachineId, machine: &'p Machine) {
        self.enter(Element::Machine(id));
        self.read_expression(Site::Field(Element::Machine(id), Field::Count));
        self.read_expression(Site::Field(Element::Machine(id), Field::Mailbox));
        (0..machine.acquaintances.len()).for_each(|index| self.read_expression(Site::Acquaintance(id, index)));
        (0..machine.states.len()).for_each(|at| self.read_expression(Site::Field(Element::State(id, at), Field::Runs)));
        let marks = (0..machine.configurable.len()).map(|index| Site::Configurable(id, index));
        let marks = marks.chain((0..machine.weakly_fair.len()).map(|index| Site::WeaklyFair(id, index)));
        for site in marks.chain((0..machine.strongly_fair.len()).map(|index| Site::StronglyFair(id, index))) {
            self.read(site, syntax::expression, |scope, node| scope.action_use(node, Some(id)));
        }
        (0..machine.variables.len()).for_each(|index| self.read_variable(id, machine, index));
        self.read_definitions(id, machine);
        for (index, transition) in machine.transitions.iter().enumerate() {
            let element = Element::Transition(id, index);
            self.enter(element);
            self.whole_name(Site::Field(element, Field::From), |scope, name| scope.state(id, name));
            self.read_expression(Site::Field(element, Field::Guard));
            self.read(Site::Field(element, Field::Cost), syntax::costs, |scope, costs| scope.costs(costs));
            for outcome in (0..transition.outcomes.len()).map(|number| Element::Outcome(id, index, number)) {
                self.whole_name(Site::Field(outcome, Field::To), |scope, name| scope.state(id, name));
                self.read(Site::Field(outcome, Field::Probability), syntax::probability, Self::node);
                self.read_consequence(outcome);
            }
        }
        for reaction in (0..machine.reactions.len()).map(|index| Element::Reaction(id, index)) {
            self.enter(reaction);
            self.read_consequence(reaction);
        }
    }

    fn read_definitions(&mut self, id: MachineId, machine: &Machine) {
        if machine.conditions.is_empty() && machine.behaviours.is_empty() {
            return;
        }
        self.enter(Element::Condition(id, 0));
        for site in (0..machine.conditions.len()).map(|index| Site::Field(Element::Condition(id, index), Field::Text)) {
            self.enclosing(|scope| scope.read_expression(site));
        }
        for site in (0..machine.behaviours.len()).map(|index| Site::Field(Element::Behaviour(id, index), Field::Text)) {
            self.read(site, syntax::effects, |scope, effects| scope.effects(effects));
        }
    }

    fn state(&self, id: MachineId, name: &str) -> Symbol {
        Some(self.member(id, name).0).filter(|symbol| matches!(symbol, Symbol::Value(_))).unwrap_or(Symbol::Unknown)
    }

    fn read_variable(&mut self, id: MachineId, machine: &Machine, index: usize) {
        let (element, variable) = (Element::Variable(id, index), &machine.variables[index]);
        self.enter(element);
        let shape = self.member(id, &variable.name).1;
        self.bound.iter().for_each(|(_, own)| self.enumerations.meet(*own, shape.index.unwrap_or_default()));
        if variable.initial.trim() != "any" {
            let site = Site::Field(element, Field::Initial);
            self.read(site, syntax::expression, |scope, node| scope.beside(node, shape.sort));
        }
        if let Audience::Templates(names) = &variable.shown_to {
            (0..names.len()).for_each(|at| self.read_expression(Site::Audience(id, index, at)));
        }
    }

    pub fn read_expression(&mut self, site: Site) {
        self.read(site, syntax::expression, Self::node);
    }

    fn read_consequence(&mut self, element: Element) {
        self.enclosing(|scope| {
            scope.read_expression(Site::Field(element, Field::Condition));
            scope.read(Site::Field(element, Field::Effects), syntax::effects, |scope, effects| scope.effects(effects));
        });
    }

    fn read_settings(&mut self) {
        self.bound.clear();
        for (of, configuration) in self.project.configurations.iter().enumerate() {
            for at in 0..configuration.settings.len() {
                self.subject = None;
                let agent = self.read(Site::SettingAgent(of, at), syntax::expression, Self::node).sort.machine();
                self.read(Site::SettingAction(of, at), syntax::expression, |scope, node| scope.action_use(node, agent));
                self.subject = agent;
                self.enclosing(|scope| scope.read_expression(Site::SettingGuard(of, at)));
            }
        }
    }

    fn read_formulas(&mut self) {
        let project = self.project;
        (self.subject, self.is_formula) = (None, true);
        (0..project.propositions.len())
            .for_each(|at| self.read_expression(Site::Field(Element::Proposition(at), Field::Text)));
        for site in (0..project.groups.len()).map(|index| Site::Field(Element::Group(index), Field::Text)) {
            self.read(site, syntax::group, |scope, members| scope.members(members));
        }
        for (index, condition) in project.fairness.iter().enumerate() {
            let site = Site::Field(Element::Fairness(index), Field::Text);
            if family_as_forall(condition).is_some() {
                self.read(site, |text| Parser::whole(text, syntax::Dialect::Project, Parser::family), Self::quantified);
            } else {
                self.read(site, syntax::formula, |scope, sentence| scope.node(&sentence.body));
            }
        }
        let lemmas = (0..project.lemmas.len()).map(|index| Site::Field(Element::Lemma(index), Field::Text));
        for site in
            (0..project.properties.len()).map(|at| Site::Field(Element::Property(at), Field::Formula)).chain(lemmas)
        {
            // A delivery's time is asked for with `=?` at the end.
            let parse = |text: &'p str| {
                syntax::formula(
                    text.trim_end().strip_suffix('?').map_or(text, |rest| rest.trim_end_matches(['=', ' '])),
                )
            };
            self.read(site, parse, |scope, sentence| scope.node(&sentence.body));
        }
    }

    fn read_scenarios(&mut self) {
        use ScenarioList::{Constants, Does, Expect, ExpectAfter, Gives, Start};
        for (index, scenario) in self.project.scenarios.iter().enumerate() {
            let of_steps = (0..scenario.steps.len()).flat_map(|step| [Does(step), Gives(step), ExpectAfter(step)]);
            for list in [Constants, Start].into_iter().chain(of_steps).chain([Expect]) {
                let project = self.project;
                for site in (0..).map(|at| Site::Scenario(index, list, at)).take_while(|it| it.text(project).is_some())
                {
                    match list {
                        Does(_) => self.read(site, syntax::expression, |scope, node| scope.action_use(node, None)),
                        _ => self.read_expression(site),
                    }
                }
            }
        }
    }

    /// The texts outside the machines that name only constants and agents.
    fn read_constant_texts(&mut self) {
        let capacities =
            (0..self.project.resources.len()).map(|at| Site::Field(Element::Resource(at), Field::Capacity));
        let of_floor = self.project.floor.iter().flat_map(|floor| {
            (0..floor.stations.len()).map(Site::StationAgent).chain((0..floor.fleets.len()).map(Site::FleetCount))
        });
        self.is_formula = false;
        capacities.chain(of_floor).for_each(|site| self.read_expression(site));
    }
}
