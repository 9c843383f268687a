//! The panels around the canvas.

mod inspector;
mod problems;
mod properties;
mod results;
mod run_graph;
mod settings;
mod simulator;
mod tabs;
mod timeline;
mod tree;

use cellwright_engine::project::Element;
use egui::Response;

use super::request::Request;
pub use inspector::show as inspector;
pub use results::results;
pub use simulator::SimulatorPanel;
pub use tabs::tabs;
pub use tree::Tree;

/// Hovering lights the element up on the canvas, and clicking goes there.
fn link(response: &Response, element: Element, requests: &mut Vec<Request>) {
    requests.extend(response.hovered().then_some(Request::Light(element)));
    requests.extend(response.clicked().then_some(Request::Reveal(element)));
}
