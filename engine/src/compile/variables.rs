//! The declarations of variables, and the model's variables that they give.

use std::rc::Rc;

use super::blueprint::{Declaration, LOCATION, SHARED, Sight};
use super::context::{Access, Text};
use super::limits::MAX_VARIABLES;
use super::types::{Set, Type};
use super::{Checked, Compiler, Global, all};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{self, Bounds, Domain};
use crate::project::{Audience, Element, Field, Variable};
use crate::syntax;

impl<'p> Compiler<'p> {
    pub(super) fn declare_variables(&mut self) -> Checked<()> {
        for blueprint in 0..self.blueprints.len() {
            self.blueprints[blueprint].first_variable = self.model.variables.len();
            (0..self.blueprints[blueprint].frames.len())
                .try_for_each(|frame| self.declare_location(blueprint, frame))?;
            for (id, drawing) in self.blueprints[blueprint].drawings() {
                for (position, variable) in drawing.variables.iter().enumerate() {
                    self.declare_variable(blueprint, Element::Variable(id, position), variable)?;
                }
            }
            self.add_variables(blueprint)?;
        }
        Ok(())
    }

    fn declare_location(&mut self, blueprint: usize, frame: usize) -> Checked<()> {
        let (machine, offset) =
            (&self.blueprints[blueprint].frames[frame], self.blueprints[blueprint].variables_per_agent);
        let names: Vec<String> = machine.drawing.states.iter().map(|state| state.name.clone()).collect();
        if names.is_empty() {
            return Ok(());
        }
        let (bounds, origin) =
            (Bounds { low: 0, high: names.len() as i64 - 1 }, Place::Element(Element::Machine(machine.id)));
        let kind = Type::Enumeration(self.enumerations.intern(names));
        self.add_declaration(Declaration {
            name: LOCATION,
            blueprint,
            frame: Some(frame),
            initial: None,
            bounds,
            kind,
            per: None,
            index_name: None,
            offset,
            sight: Sight::Blueprints(Vec::new()),
            origin,
        })
    }

    /// Fails only at a limit.
    fn declare_variable(&mut self, blueprint: usize, element: Element, variable: &'p Variable) -> Checked<()> {
        let name = Text::field(element, Field::Name, &variable.name);
        let is_fresh = self.check_variable_name(blueprint, name).is_ok();
        match self.declaration(blueprint, element, variable) {
            Ok(declaration) if is_fresh => return self.add_declaration(declaration),
            Err(reported) if is_fresh => drop(self.blueprints[blueprint].variables.insert(name.content, Err(reported))),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn check_variable_name(&mut self, blueprint: usize, name: Text) -> Checked<()> {
        self.check_fresh(name)?;
        let machine = &self.blueprints[blueprint];
        let what = match name.content {
            name if machine.states.contains_key(name) => "state",
            name if machine.variables.contains_key(name) => "variable",
            _ => return Ok(()),
        };
        Err(self.error(name.whole(), format!("{} already has a {what} \"{}\"", machine.name, name.content)))
    }

    fn declaration(&mut self, blueprint: usize, element: Element, variable: &'p Variable) -> Checked<Declaration<'p>> {
        let text = Text::field(element, Field::Domain, &variable.domain);
        let values = self.parse(text, syntax::domain).and_then(|domain| self.unbroken_range(text, &domain));
        let per = self.indices(Text::field(element, Field::Per, &variable.per));
        let (values, (per, index_name)) = (values?, per?);
        let origin = Place::Element(element);
        let sight = self.sight(blueprint, &variable.shown_to, per.as_ref(), &origin)?;
        Ok(Declaration {
            name: &variable.name,
            blueprint,
            frame: None,
            initial: Some(Text::field(element, Field::Initial, &variable.initial)),
            kind: values.kind,
            bounds: values.storable(),
            per,
            index_name,
            offset: self.blueprints[blueprint].variables_per_agent,
            sight,
            origin,
        })
    }

    /// What an array is indexed by: a domain, or a binding such as `i in Robot`.
    fn indices(&mut self, text: Text<'p>) -> Checked<(Option<Set>, Option<&'p str>)> {
        let Some((name, domain)) = self.parse_optional(text, syntax::array_index)? else { return Ok((None, None)) };
        Ok((Some(self.unbroken_range(text, &domain)?), name.map(|name| name.text)))
    }

    pub(super) fn unbroken_range(&mut self, text: Text, domain: &syntax::Domain) -> Checked<Set> {
        let mut context = self.context(text, Access::Constant, None);
        match context.set(domain)? {
            Set { listed: Some(_), .. } => Err(context.error_with_remedy(
                &domain.span,
                "a variable or a field cannot range over a list of numbers or agents",
                "use a range such as 0..5, a template, or names of their own",
            )),
            set if set.size() == 0 => {
                Err(context.error(&domain.span, format!("the range {}..{} is empty", set.bounds.low, set.bounds.high)))
            }
            set => Ok(set),
        }
    }

    fn sight(&mut self, blueprint: usize, audience: &Audience, per: Option<&Set>, origin: &Place) -> Checked<Sight> {
        let is_per_agent = per.is_some_and(|per| matches!(per.kind, Type::Agent(_)));
        let (message, remedy) = match audience {
            Audience::Nobody => return Ok(Sight::Blueprints(Vec::new())),
            _ if blueprint != SHARED => ("only the environment's variables can be shown", "move it to the environment"),
            Audience::Owner if !is_per_agent => ("this variable has no owner to show it to", "make it one per agent"),
            Audience::Owner => return Ok(Sight::Owner),
            Audience::All => return Ok(Sight::All),
            Audience::Templates(names) => {
                return all(names.iter().map(|name| self.blueprint_named(name, origin.clone()))).map(Sight::Blueprints);
            }
        };
        Err(self.report(Diagnostic::error(origin.clone(), message).with_remedy(remedy)))
    }

    pub(super) fn blueprint_named(&mut self, name: &str, place: Place) -> Checked<usize> {
        if let Some(Ok(Global::Machine(blueprint))) = self.globals.get(name) {
            return Ok(*blueprint);
        }
        let error = Diagnostic::error(place, format!("unknown template \"{name}\""));
        Err(self.misspelt(error, name, |this| this.blueprints.iter().map(|known| known.name.to_owned()).collect()))
    }

    fn add_declaration(&mut self, declaration: Declaration<'p>) -> Checked<()> {
        let (blueprint, size) = (declaration.blueprint, declaration.per.as_ref().map_or(1, Set::size));
        let machine = &self.blueprints[blueprint];
        let added = (machine.variables_per_agent as u64 + size).saturating_mul(machine.count as u64);
        let total = added.saturating_add(machine.first_variable as u64);
        self.limit(total, MAX_VARIABLES, "variables", declaration.origin.clone())?;
        let (machine, declaration) = (&mut self.blueprints[blueprint], Rc::new(declaration));
        machine.variables_per_agent += size as usize;
        // The machine's own location comes first, and is the one that `state` means.
        machine.variables.entry(declaration.name).or_insert(Ok(declaration.clone()));
        if let Some(frame) = declaration.frame {
            machine.frames[frame].location = Some(declaration.clone());
        }
        machine.declarations.push(declaration);
        Ok(())
    }

    fn add_variables(&mut self, blueprint: usize) -> Checked<()> {
        let declarations = self.blueprints[blueprint].declarations.clone();
        for number in 1..=self.blueprints[blueprint].count {
            for declaration in &declarations {
                let Bounds { low, high } = declaration.indices();
                let (domain, weight) = self.domain(declaration.kind, declaration.bounds);
                self.spend(weight * (high - low + 1) as u64, || declaration.origin.clone())?;
                for index in low..=high {
                    let name = match (&declaration.per, declaration.frame) {
                        (Some(per), _) => format!("{}[{}]", declaration.name, self.spell_index(per.kind, index)),
                        (_, Some(frame)) => format!("{}{LOCATION}", self.blueprints[blueprint].frames[frame].path),
                        (None, None) => declaration.name.to_owned(),
                    };
                    let (owner, origin) = (self.blueprints[blueprint].agent(number), declaration.origin.clone());
                    self.model.variables.push(model::Variable { name, owner, domain: domain.clone(), origin });
                }
            }
        }
        Ok(())
    }

    /// A variable's domain, and the steps that a copy of it costs.
    pub(super) fn domain(&self, kind: Type, Bounds { low, high }: Bounds) -> (Domain, u64) {
        match kind {
            Type::Enumeration(id) => (Domain::Named(self.enumerations.shared_names(id)), 1),
            Type::Agent(target) => {
                let agents = (1..=high).map(|number| self.blueprints[target].agent(number));
                (Domain::Reference(agents.collect()), high as u64 / 2)
            }
            Type::Boolean => (Domain::Boolean, 1),
            Type::Integer | Type::Nobody => (Domain::Integer { low, high }, 1),
        }
    }
}
