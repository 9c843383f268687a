//! The panels around the canvas.

mod inspector;
mod problems;
mod properties;
mod run_graph;
mod settings;
mod simulator;
mod timeline;
mod tree;

use cellwright_engine::project::Element;
use egui::{Response, RichText, Ui};

use super::elements;
use super::request::Request;
use super::session::{Addition, ResultsTab, Session, Tab};
use super::shell::Action;
use super::widgets;
pub use inspector::show as inspector;
pub use simulator::SimulatorPanel;
pub use tree::Tree;

/// The canvas's tabs, and its tools.
pub fn tabs(ui: &mut Ui, session: &Session, zoom: f32, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        widgets::right_aligned(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for action in [Action::Arrange, Action::ZoomToFit, Action::ZoomIn] {
                action.icon_button(ui, Some(session), requests);
            }
            ui.add_sized([38.0, 22.0], egui::Label::new(RichText::new(format!("{:.0}%", zoom * 100.0)).small().weak()));
            Action::ZoomOut.icon_button(ui, Some(session), requests);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.style_mut().always_scroll_the_only_direction = true;
                egui::ScrollArea::horizontal()
                    .auto_shrink([false, true])
                    .show(ui, |ui| tab_strip(ui, session, requests));
            });
        });
    });
}

fn tab_strip(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let machines = session.project().machines();
    let machines = machines.map(|(id, machine)| {
        (Tab::Machine(id), elements::icon(Element::Machine(id)), elements::machine_name(id, machine))
    });
    for (tab, icon, name) in
        [(Tab::All, egui_phosphor::regular::SQUARES_FOUR, "All machines")].into_iter().chain(machines)
    {
        if widgets::tab(ui, session.tab == tab, &format!("{icon} {name}"), name).clicked() {
            requests.push(Request::ShowTab(tab));
        }
    }
    if session.is_editable() && widgets::icon_button(ui, egui_phosphor::regular::PLUS, "New template").clicked() {
        requests.push(Request::Add(Addition::Template));
    }
}

/// Properties, settings and problems, under the buttons that ask the engine.
pub fn results(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        let problems = session.analysis.diagnostics.len();
        ui.spacing_mut().item_spacing.x = 0.0;
        for (tab, name) in [
            (ResultsTab::Properties, "Properties"),
            (ResultsTab::Settings, "Settings"),
            (ResultsTab::Problems, "Problems"),
        ] {
            let text = if tab == ResultsTab::Problems && problems > 0 {
                format!("{name} ({problems})")
            } else {
                name.to_owned()
            };
            if widgets::tab(ui, session.results_tab == tab, &text, name).clicked() {
                requests.push(Request::ShowResults(tab));
            }
        }
        ui.spacing_mut().item_spacing.x = 6.0;
        widgets::right_aligned(ui, |ui| {
            if session.analysis.is_running() {
                Action::Cancel.text_button(ui, Some(session), requests);
            } else {
                Action::Check.show(ui, widgets::primary(ui, Action::Check.text(None)), Some(session), requests);
                Action::Synthesize.text_button(ui, Some(session), requests);
            }
        });
    });
    ui.add_space(2.0);
    match session.results_tab {
        ResultsTab::Properties => properties::show(ui, session, requests),
        ResultsTab::Settings => settings::show(ui, session, requests),
        ResultsTab::Problems => problems::show(ui, session, requests),
    }
}

/// Hovering lights the element up on the canvas, and clicking goes there.
fn link(response: &Response, element: Element, requests: &mut Vec<Request>) {
    requests.extend(response.hovered().then_some(Request::Light(element)));
    requests.extend(response.clicked().then_some(Request::Reveal(element)));
}
