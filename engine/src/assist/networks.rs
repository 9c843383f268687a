//! The names that a machine shares with the sub-networks that it runs.

use super::scope::{Members, Scope, Shape, Sort, Symbol};
use crate::project::{Element, MachineId};

impl<'p> Scope<'p> {
    /// Notes which states run which networks. The machines must all be declared.
    pub fn relate_machines(&mut self) {
        for (id, machine) in self.project.machines() {
            let runs = machine.states.iter().filter_map(|state| match self.globals.get(state.runs.trim())? {
                (Element::Machine(network), _) if self.is_network(*network) => Some((state.name.as_str(), *network)),
                _ => None,
            });
            let runs = runs.collect();
            let members = self.machines.entry(id).or_default();
            (members.runs, members.relatives) = (runs, vec![id]);
        }
        for host in Vec::from_iter(self.machines.keys().copied().filter(|id| !self.is_network(*id))) {
            let family = self.family_of(host);
            for member in &family {
                let relatives = &mut self.machines.entry(*member).or_default().relatives;
                let added = Vec::from_iter(family.iter().filter(|other| !relatives.contains(other)));
                relatives.extend(added);
            }
        }
    }

    /// A machine, and the networks that it runs however deep.
    fn family_of(&self, host: MachineId) -> Vec<MachineId> {
        let (mut family, mut next) = (vec![host], 0);
        while let Some(member) = family.get(next).copied() {
            for network in self.machines[&member].runs.values() {
                family.extend((!family.contains(network)).then_some(*network));
            }
            next += 1;
        }
        family
    }

    pub fn is_network(&self, id: MachineId) -> bool {
        id != MachineId::Environment && self.project.machine(id).is_some_and(|machine| machine.is_network)
    }

    pub fn relatives(&self, of: Option<MachineId>) -> impl Iterator<Item = (MachineId, &Members<'p>)> {
        let relatives = of.and_then(|id| self.machines.get(&id)).into_iter().flat_map(|members| &members.relatives);
        relatives.map(|id| (*id, &self.machines[id]))
    }

    /// The machine whose agents run the subject's texts: the subject itself, or the first to run it.
    pub fn host(&self) -> Option<MachineId> {
        self.relatives(self.subject).map(|(id, _)| id).find(|id| !self.is_network(*id)).or(self.subject)
    }

    /// What a bare name means before a dot, where it can be a state that runs a network.
    pub fn running_state(&self, name: &str) -> Option<(Symbol, Shape)> {
        let mut drawings =
            [self.subject, self.host()].into_iter().flatten().filter(|_| self.bound_sort(name).is_none());
        drawings
            .find(|id| self.machines.get(id).is_some_and(|of| of.runs.contains_key(name)))
            .map(|id| self.member(id, name))
    }

    /// A variable, a condition or a behaviour, with those of the same name that a shared network's texts
    /// also mean.
    pub fn namesakes(&self, element: Element, name: &str) -> Vec<Element> {
        let lookup = |members: &Members| match element {
            Element::Variable(..) => members.variables.get(name).map(|(element, _)| *element),
            Element::Condition(..) => members.conditions.get(name).copied(),
            Element::Behaviour(..) => members.behaviours.get(name).copied(),
            _ => None,
        };
        let uses = self.occurrences.iter().filter(|it| it.name == name && matches!(it.symbol, Symbol::Declared(_)));
        let networks = uses.filter_map(|it| it.subject).filter(|id| self.is_network(*id));
        let meant = |id| Vec::from_iter(self.relatives(Some(id)).filter_map(|(_, members)| lookup(members)));
        let mut groups: Vec<Vec<Element>> = networks.map(meant).collect();
        let mut found = vec![element];
        while let Some(linked) = groups.iter().position(|group| group.iter().any(|other| found.contains(other))) {
            found.extend(groups.swap_remove(linked));
        }
        found
    }

    /// Whether two drawings' actions of this name are one action of some agent.
    pub fn share_action(&self, drawings: [MachineId; 2], name: &str) -> bool {
        let mut networks =
            self.machines.iter().filter(|(id, of)| self.is_network(**id) && of.actions.contains_key(name));
        drawings[0] == drawings[1] || networks.any(|(_, of)| drawings.iter().all(|id| of.relatives.contains(id)))
    }

    /// A shared network compares its hosts' variables of one name with the same values.
    pub fn unite_shared_variables(&mut self) {
        let mut pairs: Vec<(Sort, Sort)> = Vec::new();
        for used in self.occurrences.iter().filter(|it| it.subject.is_some_and(|id| self.is_network(id))) {
            let shapes = self.relatives(used.subject).filter_map(|(_, members)| members.variables.get(used.name));
            let sorts = Vec::from_iter(shapes.map(|(_, shape)| shape.sort));
            pairs.extend(sorts.windows(2).map(|pair| (pair[0], pair[1])));
        }
        pairs.into_iter().for_each(|(first, second)| self.enumerations.meet(first, second));
    }
}
