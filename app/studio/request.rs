//! What panels ask for. They only read the session; their requests are carried out after the frame.

use std::collections::BTreeSet;

use cellwright_engine::check::Evidence;
use cellwright_engine::project::{Element, MachineId};

use super::chance::ChanceRequest;
use super::document::{Command, Gesture};
use super::evidence::EvidenceRequest;
use super::explorer::ExplorerRequest;
use super::floor::FloorRequest;
use super::proof::ProofRequest;
use super::session::{Addition, Replacement, ResultsTab, Simulation, Tab, Tuning};
use super::shell::{Action, Departure, Export, Leftover};
use super::strategy::StrategyRequest;
use super::sweep::SweepRequest;
use super::views::Pane;

pub enum Request {
    Do(Action),
    Leave(Departure),
    Edit(Command, Option<Gesture>),
    AbandonGesture,
    Add(Addition),
    /// Makes an action configurable, or not.
    Tick(MachineId, String, bool),
    Select(BTreeSet<Element>),
    /// Selects an element and brings it into sight.
    Reveal(Element),
    /// Lights an element up for as long as the request is repeated.
    Light(Element),
    FocusInspector,
    ShowTab(Tab),
    /// Nothing brings the inspector back.
    ShowPane(Option<Pane>),
    Evidence(EvidenceRequest),
    Strategy(StrategyRequest),
    Chance(ChanceRequest),
    Proof(ProofRequest),
    Sweep(SweepRequest),
    Floor(FloorRequest),
    Explorer(ExplorerRequest),
    ShowResults(ResultsTab),
    UseSettings(bool),
    OpenEnvironment(bool),
    CheckAfterEdits(bool),
    Tune(Tuning),
    /// Asks for a path and writes a file there.
    Export(Export),
    /// Asks for the path of a floor plan.
    ChoosePicture,
    /// Keeps what is in the window although the file has changed on disk.
    IgnoreAlteration,
    DeleteLeftover(Box<Leftover>),
    /// Edits an ISPL file.
    EditText(Vec<Replacement>),
    /// Plays the evidence for one of the verdicts on show, under a title.
    Watch(String, Evidence),
    /// Goes to a run of the evidence, and to a step of it.
    ShowRun(usize, usize),
    GoToStep(usize),
    Simulate(Simulation),
}
