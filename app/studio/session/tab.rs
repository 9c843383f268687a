//! What the middle of the window shows.

use cellwright_engine::project::MachineId;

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
    pub fn shows(self, machine: MachineId) -> bool {
        self == Self::All || self == Self::Machine(machine)
    }
}
