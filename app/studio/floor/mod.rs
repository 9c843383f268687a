//! The factory floor: its editor, the runs that play on it, and its traffic.

pub mod actions;
pub mod backdrop;
pub mod bars;
pub mod edit;
mod index;
pub mod inspector;
mod overlay;
mod paint;
pub mod parts;
mod plan;
pub mod rules;
mod sheet;
mod stage;
mod surroundings;
#[cfg(test)]
mod tests;
mod tool;
mod traffic;
mod view;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use cellwright_engine::check::{Answer, Detail};
use cellwright_engine::floor::{self, Sign};
use cellwright_engine::project::floor::Picture;
use cellwright_engine::project::{Point, Project, Property};
use egui::Ui;
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Session, Tab};
use super::theme::Palette;
use super::views::{self, Basis, Slot, View};
use super::widgets;
use crate::floor_plan;
pub use actions::FloorAction;
use backdrop::Backdrop;
use edit::Edit;
use tool::Mode;
use traffic::Survey;
pub use view::{FloorView, picture_of};

pub const VIEW: View = View {
    is_offered: |session| session.project().floor.is_some(),
    update,
    below_verdict,
    progress: |session| session.floor.traffic.work.status(),
    stop: |session| session.floor.traffic.work.stop(),
    ..View::without_page(Slot::Tab(Tab::Floor), icon::FACTORY, "Floor")
};

#[derive(Default)]
pub struct FloorState {
    mode: Mode,
    /// The ends of the line that the ruler last measured.
    measured: Option<[Point; 2]>,
    backdrop: Backdrop,
    traffic: Survey,
    /// For the floor's own rules and the settings in force.
    signs: Vec<Sign>,
    signed: Option<Basis>,
}

pub enum FloorRequest {
    Use(Mode),
    Measured([Point; 2]),
    SetRounds(usize),
    StartTraffic,
    StopTraffic,
    ToggleHeat,
    DismissNotes,
}

impl FloorState {
    pub fn is_loading(&self) -> bool {
        self.backdrop.is_busy()
    }
}

pub fn handle(session: &mut Session, request: FloorRequest) {
    let state = &mut session.floor;
    match request {
        FloorRequest::Use(mode) => (state.mode, state.measured) = (mode, None),
        FloorRequest::Measured(ends) => {
            state.measured = Some(ends);
            session.selection.clear();
        }
        FloorRequest::SetRounds(rounds) => state.traffic.rounds = rounds,
        FloorRequest::StartTraffic => traffic::start(session),
        FloorRequest::StopTraffic => state.traffic.work.stop(),
        FloorRequest::ToggleHeat => state.traffic.is_hidden ^= true,
        FloorRequest::DismissNotes => session.storage.import_notes.clear(),
    }
}

/// The project's own properties, then those that its floor generates.
pub fn properties(project: &Project) -> Cow<'_, [Property]> {
    match floor::properties(project) {
        generated if generated.is_empty() => Cow::Borrowed(&project.properties),
        generated => project.properties.iter().cloned().chain(generated).collect(),
    }
}

/// Switches a generated property on or off.
pub fn switch(project: &Project, name: &String, is_on: bool) -> Option<Request> {
    let edit = Edit::of_traits(project.floor.as_ref()?, |traits| {
        traits.off.retain(|other| other != name);
        traits.off.extend((!is_on).then(|| name.clone()));
    });
    Some(edit.request(None))
}

/// Whether a click on the canvas may add something, which must then stay under the pointer.
pub fn adds_by_click(session: &Session) -> bool {
    session.tab == Tab::Floor && session.floor.mode != Mode::Select
}

/// Compiling copies the project, so it waits until a drag on the floor has ended.
pub fn is_being_dragged(session: &Session) -> bool {
    session.tab == Tab::Floor
        && session.document.gesture().is_some()
        && session.window.input(|input| input.pointer.any_down())
}

/// Shows a picture behind the floor, by its path from the project's file.
pub fn link_picture(session: &mut Session, path: &Path) {
    let Some(floor) = &session.project().floor else { return };
    let old = floor.picture.clone().unwrap_or_else(|| inspector::overview::first_picture(floor));
    let picture = Some(Picture { path: floor_plan::relative(path, session.storage.path.as_deref()), ..old });
    session.handle(Edit::of_traits(floor, |traits| traits.picture = picture).request(None));
}

fn update(session: &mut Session) {
    let wanted = picture_path(session);
    session.floor.backdrop.follow(&session.window, wanted);
    session.floor.traffic.work.poll();
    let Some(floor) = &session.document.project().floor else {
        (session.floor.signs, session.floor.signed) = (Vec::new(), None);
        session.tab = if session.tab == Tab::Floor { Tab::All } else { session.tab };
        return;
    };
    if session.floor.signed.as_ref().is_none_or(|basis| !basis.is_current(session)) {
        let basis = Basis::in_force(session);
        let has_rules = !(floor.rules.is_empty() && basis.settings().is_empty());
        let signs = if has_rules { floor::signs(floor, basis.settings()) } else { Vec::new() };
        (session.floor.signs, session.floor.signed) = (signs, Some(basis));
    }
}

fn below_verdict(ui: &mut Ui, _: &Session, _: usize, answer: &Answer, _: &mut Vec<Request>) {
    if let Some(Detail::Delivery(time)) = &answer.detail {
        views::parts::below_verdict(ui, |ui| {
            widgets::remark(ui, Palette::of(ui).accent, icon::TIMER, &widgets::sentence(&time.to_string()));
        });
    }
}

fn picture_path(session: &Session) -> Option<PathBuf> {
    let picture = session.project().floor.as_ref()?.picture.as_ref()?;
    Some(floor_plan::folder(session.storage.path.as_deref()).join(&picture.path))
}
