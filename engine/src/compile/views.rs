//! What each agent sees.

use super::blueprint::{SHARED, Sight};
use super::{Checked, Compiler};
use crate::diagnostic::Place;
use crate::model::{Bounds, ENVIRONMENT, Seen, VarId};
use crate::project::Element;

impl Compiler<'_> {
    pub(super) fn add_views(&mut self, blueprint: usize) -> Checked<()> {
        if blueprint == SHARED {
            let seen = self.model.variables.iter_enumerated().map(|(variable, own)| Seen {
                variable,
                spelling: if own.owner == ENVIRONMENT { own.name.clone() } else { self.model.variable_name(variable) },
            });
            self.model.agents[ENVIRONMENT].view = seen.collect();
            return Ok(());
        }
        for number in 1..=self.blueprints[blueprint].count {
            let view = self.view(blueprint, number);
            let (agent, id) = (self.blueprints[blueprint].agent(number), self.blueprints[blueprint].id);
            let steps = 8 * view.len() + self.blueprints[SHARED].declarations.len();
            self.spend(steps as u64, || Place::Element(Element::Machine(id)))?;
            self.model.agents[agent].view = view;
        }
        Ok(())
    }

    fn view(&self, blueprint: usize, number: i64) -> Vec<Seen> {
        let (machine, shared) = (&self.blueprints[blueprint], &self.blueprints[SHARED]);
        let by_name = |variable: VarId| Seen { variable, spelling: self.model.variables[variable].name.clone() };
        let mut view = Vec::new();
        for own in &machine.declarations {
            view.extend((own.indices().low..=own.indices().high).map(|at| by_name(machine.variable(number, own, at))));
        }
        for mailbox in self.model.inboxes(machine.agent(number)) {
            view.extend(self.model.mailboxes[mailbox].variables.clone().map(VarId::new).map(by_name));
        }
        for declaration in &shared.declarations {
            let Some(Bounds { low, high }) = declaration.shown_to(blueprint, number) else { continue };
            view.extend((low..=high).map(|index| shared.variable(1, declaration, index)).map(|variable| {
                match declaration.sight {
                    Sight::Owner => Seen { variable, spelling: declaration.name.to_owned() },
                    _ => by_name(variable),
                }
            }));
        }
        view
    }
}
