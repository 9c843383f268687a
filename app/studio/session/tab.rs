//! What the middle of the window shows.

use cellwright_engine::project::{Element, MachineId, Project};

use crate::studio::elements;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tab {
    All,
    /// Who sees, writes and reacts to what.
    System,
    Machine(MachineId),
    Floor,
    Explorer,
    /// Two runs that an agent cannot tell apart.
    SideBySide,
    /// The two states of a step that breaks an induction.
    Breach,
}

impl Tab {
    /// The tab of this name that a project can open on, or else its usual one.
    pub fn to_open(project: &Project, name: &str) -> Self {
        let mut tabs = project.machines().map(|(id, _)| Self::Machine(id)).chain([Self::All, Self::System]);
        tabs.find(|tab| tab.name(project) == name).unwrap_or(if project.floor.is_some() {
            Self::Floor
        } else {
            Self::All
        })
    }

    /// As it stands in the names of files.
    pub fn name(self, project: &Project) -> &str {
        match self {
            Self::All => "machines",
            Self::System => "system",
            Self::Machine(id) => elements::name(project, Element::Machine(id)).unwrap_or_default(),
            Self::Floor => "floor",
            Self::Explorer => "states",
            Self::SideBySide => "runs",
            Self::Breach => "step",
        }
    }

    pub fn shows(self, machine: MachineId) -> bool {
        self == Self::All || self == Self::Machine(machine)
    }
}
