//! The floor's commands, and what the studio's general ones do on it.

use std::collections::BTreeSet;

use cellwright_engine::floor;
use cellwright_engine::project::floor::{Floor, Part, Rule, StationKind};
use cellwright_engine::project::{Element, Point, Project};
use egui::{Key, Modifiers};
use egui_phosphor::regular as icon;

use super::edit::adding::Builder;
use super::edit::clipboard::{self, Clip};
use super::edit::{Edit, Splice, moving, pasting};
use super::parts::{self, selected};
use super::tool::Mode;
use super::{FloorRequest, traffic};
use crate::studio::canvas::placing::Alignment;
use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
use crate::studio::shell::{Action, Export};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloorAction {
    /// Starts a project that has a floor and no machines.
    New,
    Import,
    Add,
    AddPlace,
    AddRule,
    /// Vehicles without a cycle, which start on free places and drive about.
    AddRoamers,
    Reverse,
    Use(Mode),
    Traffic,
    ExportLif,
}

const fn tool(
    mode: Mode,
    icon: &'static str,
    name: &'static str,
    key: Key,
) -> (Action, &'static str, &'static str, Modifiers, Key) {
    (Action::Floor(FloorAction::Use(mode)), icon, name, Modifiers::NONE, key)
}

/// In the order of the toolbar.
pub const WITH_KEYS: &[(Action, &str, &str, Modifiers, Key)] = &[
    tool(Mode::Select, icon::CURSOR, "Select and move", Key::V),
    tool(Mode::TwoWay, icon::ARROWS_LEFT_RIGHT, "Draw two-way lanes", Key::T),
    tool(Mode::OneWay, icon::ARROW_RIGHT, "Draw one-way lanes", Key::O),
    tool(Mode::Brush, icon::GRID_NINE, "Paint with the grid brush", Key::G),
    tool(Mode::Station(StationKind::Machine), icon::GEAR, "Put down machines", Key::M),
    tool(Mode::Station(StationKind::Buffer), icon::STACK, "Put down buffers", Key::B),
    tool(Mode::Station(StationKind::Charger), icon::LIGHTNING, "Put down chargers", Key::C),
    tool(Mode::Station(StationKind::Dock), icon::TRUCK, "Put down docks", Key::D),
    tool(Mode::Vehicle, icon::CAR_PROFILE, "Drop vehicles", Key::A),
    tool(Mode::Wall, icon::WALL, "Draw walls", Key::W),
    tool(Mode::Zone, icon::RECTANGLE_DASHED, "Draw zones", Key::Z),
    tool(Mode::Measure, icon::RULER, "Measure with the ruler", Key::R),
    (Action::Floor(FloorAction::AddPlace), icon::MAP_PIN, "Add a place", Modifiers::NONE, Key::P),
    (Action::Floor(FloorAction::Import), icon::DOWNLOAD_SIMPLE, "Import a layout…", Modifiers::COMMAND, Key::I),
];

pub const WITHOUT_KEYS: &[(Action, &str, &str)] = &[
    (Action::Floor(FloorAction::New), icon::FACTORY, "New floor"),
    (Action::Floor(FloorAction::Add), icon::FACTORY, "Add a floor"),
    (Action::Floor(FloorAction::AddRule), icon::TRAFFIC_SIGN, "Add a traffic rule"),
    (Action::Floor(FloorAction::AddRoamers), icon::GARAGE, "Add a roaming fleet"),
    (Action::Floor(FloorAction::Reverse), icon::SWAP, "Reverse the direction"),
    (Action::Floor(FloorAction::Traffic), icon::FIRE, "Map the waiting"),
    (Action::Floor(FloorAction::ExportLif), icon::EXPORT, "Export the floor as LIF…"),
];

/// Whether the command is for the floor, as things stand.
pub fn takes_over(action: Action, session: &Session) -> bool {
    match action {
        Action::Floor(_) => true,
        Action::SelectAll | Action::AddState | Action::AddNote | Action::Arrange => session.tab == Tab::Floor,
        Action::Align(_) | Action::Paint(_) | Action::Duplicate => parts::among(&session.selection).next().is_some(),
        _ => false,
    }
}

/// Why a command that the floor takes over cannot be used now.
pub fn obstacle(action: Action, session: &Session) -> Option<&'static str> {
    let (selection, has_floor) = (&session.selection, session.project().floor.is_some());
    let places = || selected!(selection, Place).take(3).count();
    let is_coloured = |part| matches!(part, Part::Zone(_) | Part::Fleet(_) | Part::Vehicle(..));
    Some(match action {
        _ if !session.is_editable() => "An ISPL file has no floor.",
        Action::Floor(FloorAction::Add) => return has_floor.then_some("The project has a floor."),
        _ if !has_floor => "The project has no floor. The Draw menu adds one.",
        Action::AddState | Action::AddNote | Action::Arrange => "Go to a tab that shows a machine.",
        Action::Floor(FloorAction::Use(_) | FloorAction::AddPlace) if session.tab != Tab::Floor => {
            "Go to the Floor tab."
        }
        Action::Floor(FloorAction::Reverse | FloorAction::AddRule) if selected!(selection, Lane).next().is_none() => {
            "Select a lane."
        }
        Action::Floor(FloorAction::AddRule) if session.project().floor.as_ref()?.fleets.is_empty() => {
            "Drop a vehicle first."
        }
        Action::Floor(FloorAction::Traffic) if session.analysis.refuses(session.revision()) => {
            "The model has errors. The Problems tab leads to them."
        }
        Action::Floor(FloorAction::Traffic) if traffic::model(session).is_none() => "Drop a vehicle first.",
        Action::Align(Alignment::SpreadAcross | Alignment::SpreadDown) if places() < 3 => {
            "Select three or more places."
        }
        Action::Align(_) if places() < 2 => "Select two or more places.",
        Action::Paint(_) if !parts::among(selection).any(is_coloured) => "Select a zone or a vehicle.",
        _ => return None,
    })
}

/// The spot is where the pointer is on the floor.
pub fn perform(action: Action, session: &Session, spot: Option<Point>) -> Vec<Request> {
    let (project, selection) = (session.project(), &session.selection);
    let Some(floor) = &project.floor else { return with_floor(project, Floor::default()) };
    vec![match action {
        Action::SelectAll => Request::Select(parts::drawn(floor).map(Element::Floor).collect()),
        Action::Duplicate => return copy(session).map(|clip| paste(session, clip, None)).unwrap_or_default(),
        Action::Align(alignment) => moving::aligned(floor, selection, alignment).request(None),
        Action::Paint(colour) => moving::coloured(floor, selection, colour).request(None),
        Action::Floor(FloorAction::AddPlace) => {
            let beside_last = floor.places.last().map(|last| Point(last.at.0 + parts::grid(floor), last.at.1));
            return Builder::new(project, floor).add_place(spot.or(beside_last).unwrap_or_default());
        }
        Action::Floor(FloorAction::AddRoamers) => return Builder::new(project, floor).add_roaming_fleet(),
        Action::Floor(FloorAction::AddRule) => return add_rule(floor, selection).into_iter().flatten().collect(),
        Action::Floor(FloorAction::Reverse) => moving::reversed(floor, selection).request(None),
        Action::Floor(FloorAction::Use(mode)) => Request::Floor(FloorRequest::Use(mode)),
        Action::Floor(FloorAction::Traffic) => Request::Floor(FloorRequest::StartTraffic),
        _ => return Vec::new(),
    }]
}

pub fn lif(project: &Project) -> Option<Export> {
    let (floor, name) = (project.floor.clone()?, project.name.clone());
    let make = move |_: &_| {
        let (text, notes) = floor::export_lif(&floor, &name);
        Ok((text.into_bytes(), notes))
    };
    Some(Export::new("Export the floor as LIF", "json", make))
}

pub fn copy(session: &Session) -> Option<Clip> {
    clipboard::copy(session.project().floor.as_ref()?, &session.selection)
}

pub fn cut(session: &Session) -> Option<Clip> {
    clipboard::cut(session.project(), &session.selection)
}

/// In a project without a floor, what was copied becomes the floor.
pub fn paste(session: &Session, clip: Clip, around: Option<Point>) -> Vec<Request> {
    let project = session.project();
    let Some(floor) = &project.floor else { return with_floor(project, pasting::alone(clip.floor)) };
    let (pasted, added) = pasting::paste(project, floor, clip, around);
    vec![Request::Edit(Command::Become(Box::new(pasted)), None), Request::ShowTab(Tab::Floor), Request::Select(added)]
}

/// The context menu's commands for the selection.
pub fn menu(session: &Session) -> &'static [Action] {
    match parts::among(&session.selection).next() {
        None => &[Action::Floor(FloorAction::AddPlace), Action::Floor(FloorAction::Traffic)],
        Some(_) if selected!(session.selection, Lane).next().is_some() => {
            &[Action::Floor(FloorAction::Reverse), Action::Floor(FloorAction::AddRule)]
        }
        Some(_) => &[Action::Rename],
    }
}

pub fn with_floor(project: &Project, floor: Floor) -> Vec<Request> {
    let command = Command::Become(Box::new(Project { floor: Some(floor), ..project.clone() }));
    vec![Request::Edit(command, None), Request::ShowTab(Tab::Floor), Request::Select(BTreeSet::new())]
}

fn add_rule(floor: &Floor, selection: &BTreeSet<Element>) -> Option<[Request; 2]> {
    let (lane, fleet) = (floor.lanes.get(selected!(selection, Lane).next()?)?, floor.fleets.first()?);
    let rule =
        Rule { vehicles: fleet.name.clone(), from: lane.from.clone(), to: lane.to.clone(), guard: "true".to_owned() };
    let edit = Edit { rules: Splice::appending(&floor.rules, [rule]), ..Edit::default() };
    Some([edit.request(None), Request::Select([Element::Floor(Part::Rule(floor.rules.len()))].into())])
}
