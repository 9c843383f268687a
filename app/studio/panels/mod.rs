//! The panels around the canvas.

pub mod inspector;
mod ispl_editor;
pub mod problems;
mod properties;
mod results;
mod run_graph;
mod setting_lines;
mod settings;
mod simulator;
mod summary;
mod tabs;
mod timeline;
mod tree;

use cellwright_engine::project::Element;
use egui::{Response, Ui};

use super::request::Request;
use super::session::Session;
pub use results::results;
pub use simulator::SimulatorPanel;
pub use tabs::{pane_tabs, tabs};
pub use tree::Tree;

/// An ISPL file is edited as text, so its editor shares the inspector's place.
pub fn inspector(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    if !ispl_editor::show(ui, session, requests) {
        inspector::show(ui, session, requests);
    }
}

/// Hovering lights the element up on the canvas, and clicking goes there.
pub fn link(response: &Response, element: Element, requests: &mut Vec<Request>) {
    requests.extend(response.hovered().then_some(Request::Light(element)));
    requests.extend(response.clicked().then_some(Request::Reveal(element)));
}
