//! Properties, settings and problems, under the buttons that ask the engine.

use egui::{Frame, Margin, Panel, RichText, Ui};

use super::{SimulatorPanel, problems, properties, settings};
use crate::studio::request::Request;
use crate::studio::session::{ResultsTab, Session};
use crate::studio::shell::Action;
use crate::studio::widgets;

const TABS: [(ResultsTab, &str); 4] = [
    (ResultsTab::Properties, "Properties"),
    (ResultsTab::Settings, "Settings"),
    (ResultsTab::Problems, "Problems"),
    (ResultsTab::Simulator, "Simulator"),
];

/// The simulator is given if it has no room of its own, and then becomes a tab.
pub fn results(ui: &mut Ui, session: &Session, simulator: Option<&mut SimulatorPanel>, requests: &mut Vec<Request>) {
    let tabs = &TABS[..TABS.len() - usize::from(simulator.is_none())];
    let current =
        tabs.iter().map(|(tab, _)| *tab).find(|tab| *tab == session.results_tab).unwrap_or(ResultsTab::Properties);
    ui.horizontal(|ui| heading(ui, session, tabs, current, requests));
    ui.add_space(2.0);
    if let (ResultsTab::Simulator, Some(simulator)) = (current, simulator) {
        return simulator.show(ui, session, requests);
    }
    let frame = Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO });
    Panel::bottom("switches").frame(frame).show(ui, |ui| ui.horizontal(|ui| switches(ui, session, requests)));
    match current {
        ResultsTab::Properties | ResultsTab::Simulator => properties::show(ui, session, requests),
        ResultsTab::Settings => settings::show(ui, session, requests),
        ResultsTab::Problems => problems::show(ui, session, requests),
    }
}

fn heading(
    ui: &mut Ui,
    session: &Session,
    tabs: &[(ResultsTab, &str)],
    current: ResultsTab,
    requests: &mut Vec<Request>,
) {
    let problems = session.analysis.diagnostics.len();
    ui.spacing_mut().item_spacing.x = 0.0;
    for &(tab, name) in tabs {
        let text =
            if tab == ResultsTab::Problems && problems > 0 { format!("{name} ({problems})") } else { name.to_owned() };
        if widgets::tab(ui, current == tab, &text, name).clicked() {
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
}

fn switches(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    ui.spacing_mut().interact_size.y = 16.0;
    let (mut is_open, mut rechecks) = (session.is_open, session.recheck.is_on);
    let open = ui.checkbox(&mut is_open, RichText::new("Open environment").small()).on_hover_text(
        "Check and Synthesize require the properties to hold even if the environment withholds some of its moves.",
    );
    requests.extend(open.changed().then_some(Request::OpenEnvironment(is_open)));
    ui.add_space(8.0);
    let recheck = ui.checkbox(&mut rechecks, RichText::new("Recheck after edits").small());
    requests.extend(recheck.changed().then_some(Request::CheckAfterEdits(rechecks)));
    let note = if session.recheck.is_running() {
        "checking…"
    } else if rechecks && session.recheck.is_slow {
        "less often, as the model is slow"
    } else {
        return;
    };
    widgets::line(ui, RichText::new(note).small().weak());
}
