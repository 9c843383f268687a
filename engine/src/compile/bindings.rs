//! Sets of values, and the names that range over them.

use rustc_hash::FxHashSet;

use super::blueprint::SHARED;
use super::context::{Access, Context};
use super::limits::MAX_COPIES;
use super::types::{Set, Type, Value};
use super::{Checked, Global, all};
use crate::model::ExprId;
use crate::syntax::{ANYTHING, Binding, Domain, DomainKind, Name, Node};

impl Context<'_, '_> {
    pub fn set(&mut self, domain: &Domain) -> Checked<Set> {
        match &domain.kind {
            DomainKind::Boolean => Ok(Set::range(Type::Boolean, 0, 1)),
            DomainKind::Range(low, high) => {
                let (low, high) = (self.constant(low, Type::Integer), self.constant(high, Type::Integer));
                Ok(Set::range(Type::Integer, low?, high?))
            }
            DomainKind::Values(nodes) => {
                let is_plain = |node: &Node| node.as_name().is_some_and(|name| !self.stands_for_value(name));
                if self.lists_floor_names() || nodes.iter().all(is_plain) {
                    self.enumeration(nodes)
                } else {
                    self.listed(nodes)
                }
            }
            DomainKind::Named(name) => self.named_set(name, domain),
        }
    }

    pub fn bind(&mut self, name: &str, kind: Type, value: i64) {
        let expr = self.exprs().constant(value);
        self.bound.push((name.to_owned(), Value { expr, kind }));
    }

    /// The name that a pattern binds: one that means nothing yet, not even a value of the wanted type.
    pub fn new_name<'t>(&self, pattern: &Node<'t>, kind: Type) -> Option<&'t str> {
        let is_value = |name| matches!(kind, Type::Enumeration(_)) && self.compiler.enumerations.has_value(name);
        pattern.as_name().filter(|name| *name == ANYTHING || !self.is_declared(name) && !is_value(name))
    }

    /// Visits every combination of values with the names bound to it, and passes on the filter's
    /// condition. Combinations that the filter rules out for good are skipped.
    pub fn expand(
        &mut self,
        bindings: &[Binding],
        filter: Option<&Node>,
        visit: &mut dyn FnMut(&mut Self, ExprId) -> Checked<()>,
    ) -> Checked<()> {
        let Some((binding, rest)) = bindings.split_first() else {
            return self.scoped(|context| match filter.map_or(Ok(ExprId::TRUE), |it| context.proviso(it, true))? {
                ExprId::FALSE => Ok(()),
                condition => visit(context, condition),
            });
        };
        self.check_bindable(&binding.name)?;
        let set = self.set(&binding.domain)?;
        if let Type::Agent(_) = set.kind {
            self.compiler.censuses += 1;
            self.read_count += 1;
        }
        self.scoped(|context| {
            context.copies = context.copies.saturating_mul(set.size());
            let place = context.text.place(binding.domain.span.clone());
            context.compiler.limit(context.copies, MAX_COPIES, "copies of the text", place)?;
            let slot = context.bound.len();
            context.bind(binding.name.text, set.kind, 0);
            context.note_agents_in_play();
            set.members().try_for_each(|member| {
                context.spend(1, &binding.name.span)?;
                context.bound[slot].1.expr = context.exprs().constant(member);
                context.expand(rest, filter, visit)
            })
        })
    }

    /// Whether a name is that of a variable that is in sight without an agent before it.
    pub fn is_variable(&self, name: &str) -> bool {
        let blueprints = [self.subject.map_or(SHARED, |subject| subject.blueprint), SHARED];
        blueprints.iter().any(|at| self.compiler.blueprints.get(*at).is_some_and(|of| of.variables.contains_key(name)))
    }

    fn check_bindable(&mut self, name: &Name) -> Checked<()> {
        /// Each one is a level of recursion.
        const MAX_BOUND: usize = 32;
        if self.bound.len() >= MAX_BOUND {
            return Err(self.error(&name.span, format!("at most {MAX_BOUND} names can be bound at once")));
        }
        let is_global =
            matches!(self.compiler.globals.get(name.text), Some(Ok(Global::Constant(_) | Global::Machine(_))));
        if is_global || self.is_variable(name.text) {
            return Err(self.error(&name.span, format!("the name \"{}\" is already in use", name.text)));
        }
        Ok(())
    }

    fn stands_for_value(&self, name: &str) -> bool {
        matches!(self.compiler.globals.get(name), Some(Ok(Global::Constant(_) | Global::Machine(_))))
            || self.bound.iter().any(|(bound, _)| bound == name)
    }

    /// Only a declaration can bring in new names, so a misspelt one elsewhere does not pass.
    fn enumeration(&mut self, nodes: &[Node]) -> Checked<Set> {
        let mut seen = FxHashSet::default();
        let names = all(nodes.iter().map(|node| match node.as_name().unwrap_or_default() {
            name if !seen.insert(name) => Err(self.error(&node.span, format!("\"{name}\" is listed twice"))),
            name if self.access != Access::Constant && !self.compiler.enumerations.has_value(name) => {
                Err(self.unknown_name(name, &node.span))
            }
            name => Ok(name.to_owned()),
        }))?;
        let high = names.len() as i64 - 1;
        Ok(Set::range(Type::Enumeration(self.compiler.enumerations.intern(names)), 0, high))
    }

    fn listed(&mut self, nodes: &[Node]) -> Checked<Set> {
        let mut kind = None;
        for node in nodes {
            let found = self.value(node)?.kind;
            kind = Some(kind.map_or(Ok(found), |kind| self.unite(kind, found, node))?);
        }
        let kind = kind.unwrap_or(Type::Integer);
        let mut members = all(nodes.iter().map(|node| self.constant(node, kind)))?;
        let mut seen = FxHashSet::default();
        members.retain(|member| seen.insert(*member));
        Ok(Set { listed: Some(members.into()), ..Set::range(kind, 0, 0) })
    }

    fn named_set(&mut self, name: &str, domain: &Domain) -> Checked<Set> {
        match self.compiler.globals.get(name).cloned().transpose()? {
            Some(Global::Type(set)) => Ok(set),
            Some(Global::Machine(at)) => Ok(Set::range(Type::Agent(at), 1, self.compiler.blueprints[at].count)),
            Some(Global::Constant(_)) => {
                Err(self.error_offering(&domain.span, format!("\"{name}\" is a number"), &format!("1..{name}")))
            }
            _ => {
                let error = self.diagnostic(&domain.span, format!("unknown type or template \"{name}\""));
                let error = error.with_remedy("write bool, a range such as 0..3, or values such as {red, green}");
                Err(self.compiler.misspelt(error, name, |compiler| {
                    let sets = compiler.globals.iter();
                    let sets = sets.filter(|(_, meaning)| matches!(meaning, Ok(Global::Type(_) | Global::Machine(_))));
                    sets.map(|(name, _)| *name).chain(["bool"]).map(str::to_owned).collect()
                }))
            }
        }
    }
}
