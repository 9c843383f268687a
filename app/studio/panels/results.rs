//! Properties, settings and problems, under the buttons that ask the engine.

use egui::Ui;

use super::{problems, properties, settings};
use crate::studio::request::Request;
use crate::studio::session::{ResultsTab, Session};
use crate::studio::shell::Action;
use crate::studio::widgets;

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
