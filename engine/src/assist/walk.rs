//! Notes what each name in a syntax tree means.

use super::scope::{Scope, Shape, Sort, Symbol};
use crate::diagnostic::Span;
use crate::project::{Element, MachineId};
use crate::syntax::{
    ANYTHING, Amount, Binding, Comparison, Domain, DomainKind, EMPTY, Effect, EffectKind, INBOX, Kind, Modal, Name,
    Node, Quantified, SIZE, Temporal, Trigger,
};

impl<'p> Scope<'p> {
    pub fn node(&mut self, node: &Node<'p>) -> Shape {
        let sort = match &node.kind {
            Kind::Name(name) => return self.name(name, node),
            Kind::Myself => self.host().map_or(Sort::Other, Sort::Agent),
            Kind::Member(base, name) => {
                let whole = self.owner(base);
                let (symbol, shape) = self.part_of(whole, name.text);
                self.note(name.text, &name.span, symbol);
                return shape;
            }
            Kind::Index(base, index) => {
                let base = self.node(base);
                self.beside(index, base.index.unwrap_or_default());
                base.sort
            }
            Kind::Call(callee, senders) if is_inbox(callee) => {
                callee.operands().into_iter().chain(senders).for_each(|agent| self.visit(agent));
                Sort::Slot
            }
            Kind::If(parts) => {
                let [_, then, otherwise] = self.enclosing(|scope| parts.each_ref().map(|part| scope.node(part).sort));
                self.enumerations.meet(then, otherwise);
                if then == Sort::Other { otherwise } else { then }
            }
            _ => {
                self.operation(node);
                Sort::Other
            }
        };
        Shape { sort, index: None }
    }

    pub fn visit(&mut self, node: &Node<'p>) {
        self.node(node);
    }

    /// The sort of what stands before a dot.
    fn owner(&mut self, node: &Node<'p>) -> Sort {
        let Some((name, (symbol, shape))) = node.as_name().and_then(|name| Some((name, self.running_state(name)?)))
        else {
            return self.node(node).sort;
        };
        self.note_name(node, name, symbol);
        shape.sort
    }

    /// Undoes the bindings that `walk` makes.
    pub fn enclosing<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, expanded) = (self.bound.len(), self.expanded.clone());
        let result = walk(self);
        self.bound.truncate(outer);
        // Inside a named condition nothing is expanded twice, so that the work stays small.
        if self.depth == 0 {
            self.expanded = expanded;
        }
        result
    }

    pub fn costs(&mut self, costs: &[(Name<'p>, Node<'p>)]) {
        for (resource, amount) in costs {
            self.note(resource.text, &resource.span, self.resource(resource.text));
            self.visit(amount);
        }
    }

    /// Where one of an enumeration's values is expected, its name means that value.
    pub fn beside(&mut self, node: &Node<'p>, expected: Sort) {
        if let (Sort::Enumeration(id), Some(name)) = (expected, node.as_name())
            && (self.enumerations.names[id].contains(name) || self.is_stop_of(id, name))
            && !matches!(self.bound_sort(name), Some(Sort::Enumeration(_)))
        {
            return self.note_name(node, name, Symbol::Value(id));
        }
        if let Some(name) = node.as_name().filter(|name| expected == Sort::Slot && self.messages.contains_key(name)) {
            return self.note_name(node, name, self.message(name));
        }
        if expected == Sort::Slot && node.as_name() == Some(EMPTY) {
            return;
        }
        let found = self.node(node).sort;
        self.enumerations.meet(found, expected);
    }

    pub fn domain(&mut self, domain: &Domain<'p>) -> Sort {
        match &domain.kind {
            DomainKind::Boolean => Sort::Boolean,
            DomainKind::Range(low, high) => {
                self.node(low);
                self.node(high);
                Sort::Other
            }
            DomainKind::Named(name) => {
                let found = self.global(name);
                let whole = Node { kind: Kind::Name(name), span: domain.span.clone(), parenthesized: false };
                self.note_name(&whole, name, found.map_or(Symbol::Unknown, |(element, _)| Symbol::Declared(element)));
                found.map_or(Sort::Other, |(_, sort)| sort)
            }
            DomainKind::Values(nodes) => self.values(nodes),
        }
    }

    pub fn bind(&mut self, bindings: &[Binding<'p>]) {
        // `i, j in Robot` has one domain for both.
        for sharing in bindings.chunk_by(|a, b| a.domain.span == b.domain.span) {
            let sort = self.domain(&sharing[0].domain);
            sharing.iter().for_each(|binding| self.bind_name(&binding.name, sort));
        }
    }

    pub fn bind_name(&mut self, name: &Name<'p>, sort: Sort) {
        self.note(name.text, &name.span, Symbol::Bound);
        self.bound.push((name.text, sort));
    }

    pub fn quantified(&mut self, quantified: &Quantified<'p>) {
        self.under(&quantified.bindings, &quantified.filter, |scope| scope.visit(&quantified.body));
    }

    pub fn effects(&mut self, effects: &[Effect<'p>]) {
        for effect in effects {
            match &effect.kind {
                EffectKind::Assign { target, value, .. } => {
                    let sort = self.node(target).sort;
                    self.beside(value, sort);
                }
                EffectKind::ForEach { bindings, filter, body } => {
                    self.under(bindings, filter, |scope| scope.effects(body))
                }
                EffectKind::If { condition, then, otherwise } => {
                    self.enclosing(|scope| {
                        scope.visit(condition);
                        scope.effects(then);
                    });
                    self.effects(otherwise);
                }
                EffectKind::Send { message, receiver } => self.send(message, receiver.as_ref()),
                EffectKind::Behaviour(name) => self.note(name.text, &name.span, self.behaviour(name.text)),
            }
        }
    }

    /// Leaves the trigger's new names bound.
    pub fn trigger(&mut self, trigger: &Trigger<'p>) {
        let (symbol, agent) = self.look_up(trigger.agent.text);
        self.note(trigger.agent.text, &trigger.agent.span, symbol);
        let signature = self.note_action(agent.sort.machine(), &trigger.action);
        let arguments = trigger.arguments.iter().zip(signature);
        for (pattern, sort) in trigger.index.iter().map(|index| (index, agent.sort)).chain(arguments) {
            self.pattern(pattern, sort);
        }
    }

    /// A name that means nothing yet is bound.
    pub fn pattern(&mut self, pattern: &Node<'p>, sort: Sort) {
        let is_value = |name| matches!(sort, Sort::Enumeration(_)) && self.enumerations.homes.contains_key(name);
        if pattern.as_name() == Some(ANYTHING) {
            return;
        }
        match pattern.as_name().filter(|name| !self.is_declared(name) && !is_value(*name)) {
            Some(name) => {
                self.note_name(pattern, name, Symbol::Bound);
                self.bound.push((name, sort));
            }
            None => self.beside(pattern, sort),
        }
    }

    /// Such as `Robot[i].pass(2)`, or a bare action of `own`.
    pub fn action_use(&mut self, node: &Node<'p>, own: Option<MachineId>) {
        let Some((agent, name, arguments)) = node.as_action() else { return self.visit(node) };
        let owner = agent.map_or(own, |agent| self.node(agent).sort.machine());
        let signature = self.note_action(owner, &Name { span: self.bare_span(&name.span, name.text), ..name });
        arguments.iter().zip(signature).for_each(|(argument, sort)| self.beside(argument, sort));
    }

    /// Agents, templates and groups.
    pub fn members(&mut self, members: &[Node<'p>]) {
        for member in members {
            let name = member.as_name().filter(|name| self.bound_sort(name).is_none());
            match name.and_then(|name| Some((name, self.global(name)?.0))) {
                Some((name, group @ Element::Group(_))) => self.note_name(member, name, Symbol::Declared(group)),
                _ => self.visit(member),
            }
        }
    }

    fn name(&mut self, name: &'p str, node: &Node<'p>) -> Shape {
        let (mut symbol, mut shape) = self.look_up(name);
        if let Symbol::Value(_) = symbol {
            // What it meets later tells whose value it is.
            let alone = self.enumerations.add([name], false);
            (symbol, shape.sort) = (Symbol::Value(alone), Sort::Enumeration(alone));
        }
        self.note_name(node, name, symbol);
        if let Symbol::Declared(condition @ Element::Condition(..)) = symbol {
            self.expand_condition(condition);
        }
        shape
    }

    fn operation(&mut self, node: &Node<'p>) {
        match &node.kind {
            Kind::Call(callee, arguments) if self.is_floor_function(callee) => {
                self.floor_arguments(callee.as_name().unwrap_or_default(), arguments);
            }
            Kind::Call(callee, arguments) if matches!(callee.as_name(), Some("does" | "allowed")) => {
                arguments.iter().for_each(|action| self.action_use(action, self.subject));
            }
            Kind::Compare(Comparison::Equal | Comparison::NotEqual, left, right) => {
                let is_untyped = |node: &Node| node.as_name().is_some_and(|name| !self.is_declared(name));
                let (first, second) =
                    if is_untyped(left) && !is_untyped(right) { (right, left) } else { (left, right) };
                let sort = self.node(first).sort;
                self.beside(second, sort);
            }
            Kind::Call(callee, arguments) if callee.as_name() == Some(SIZE) => {
                arguments.iter().for_each(|mailbox| self.visit(mailbox));
            }
            Kind::Quantified(quantified) => self.quantified(quantified),
            Kind::Mail(mail) => self.mail(mail),
            Kind::And(parts) => parts.iter().for_each(|part| self.visit(part)),
            kind => {
                if let Kind::Modal(modal) = kind {
                    self.modal_subjects(modal);
                }
                self.enclosing(|scope| node.operands().into_iter().for_each(|operand| scope.visit(operand)));
            }
        }
    }

    /// What a modal operator holds besides its operands.
    fn modal_subjects(&mut self, modal: &Modal<'p>) {
        let (members, temporal) = match modal {
            Modal::Paths(..) => return,
            Modal::Knows(agent, _) | Modal::Obliged(agent, _) => return self.visit(agent),
            Modal::GroupKnows(_, members, _) => return self.members(members),
            Modal::Branching(_, temporal) | Modal::Linear(temporal) => (&[][..], temporal),
            Modal::Chance(members, ..) => return self.members(members.as_deref().unwrap_or_default()),
            Modal::Strategy(members, temporal) => (&members[..], temporal),
            Modal::Budget(members, amounts, temporal) => {
                amounts.iter().for_each(|amount| self.amount(amount));
                (&members[..], temporal)
            }
        };
        self.members(members);
        if let Temporal::Eventually(_, Some(deadline))
        | Temporal::Always(_, Some(deadline))
        | Temporal::Until(_, _, Some(deadline)) = temporal
        {
            self.node(deadline);
        }
    }

    fn amount(&mut self, (subject, size): &Amount<'p>) {
        match &subject.kind {
            Kind::Member(holder, resource) => {
                self.members(std::slice::from_ref(holder));
                self.note(resource.text, &resource.span, self.resource(resource.text));
            }
            Kind::Name(resource) => self.note_name(subject, resource, self.resource(resource)),
            _ => self.visit(subject),
        }
        size.iter().filter(|size| size.span != subject.span).for_each(|size| self.visit(size));
    }

    fn values(&mut self, nodes: &[Node<'p>]) -> Sort {
        let stands_for_value = |name| {
            self.bound_sort(name).is_some()
                || matches!(
                    self.global(name),
                    Some((Element::Constant(_) | Element::Machine(_) | Element::Floor(_), _))
                )
        };
        let names: Option<Vec<_>> =
            nodes.iter().map(|node| node.as_name().filter(|name| !stands_for_value(name))).collect();
        let Some(names) = names else {
            let sorts: Vec<Sort> = nodes.iter().map(|node| self.node(node).sort).collect();
            sorts.windows(2).for_each(|pair| self.enumerations.meet(pair[0], pair[1]));
            return sorts.into_iter().find(|sort| *sort != Sort::Other).unwrap_or_default();
        };
        let id = self.enumerations.add(names.iter().copied(), self.is_declaring);
        nodes.iter().zip(names).for_each(|(node, name)| self.note_name(node, name, Symbol::Value(id)));
        Sort::Enumeration(id)
    }

    fn under(&mut self, bindings: &[Binding<'p>], filter: &Option<Node<'p>>, body: impl FnOnce(&mut Self)) {
        self.enclosing(|scope| {
            scope.bind(bindings);
            filter.iter().for_each(|filter| scope.visit(filter));
            body(scope);
        });
    }

    /// The sorts of the action's parameters, and then no sort for any argument too many.
    fn note_action(&mut self, owner: Option<MachineId>, name: &Name<'p>) -> impl Iterator<Item = Sort> + use<> {
        let (symbol, signature) = self.action(owner, name.text);
        self.note(name.text, &name.span, symbol);
        signature.into_iter().chain(std::iter::repeat(Sort::Other))
    }

    pub fn note_name(&mut self, node: &Node, name: &'p str, symbol: Symbol) {
        self.note(name, &self.bare_span(&node.span, name), symbol);
    }

    /// A node's span includes its parentheses.
    fn bare_span(&self, span: &Span, name: &str) -> Span {
        let written = self.site.text(self.project).and_then(|text| text.get(span.clone()));
        let start = span.start + written.and_then(|written| written.find(name)).unwrap_or(0);
        start..start + name.len()
    }
}

fn is_inbox(callee: &Node) -> bool {
    matches!(callee.kind, Kind::Name(INBOX) | Kind::Member(_, Name { text: INBOX, .. }))
}
