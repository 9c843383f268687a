//! Strips under the menus that warn of a risk to the user's work.

use egui::{Frame, Margin, Panel, Ui};
use egui_phosphor::regular as icon;

use super::watch::Alteration;
use super::{Action, Departure};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;

pub fn show(
    ui: &mut Ui,
    session: &Session,
    alteration: Option<Alteration>,
    autosave_failure: Option<&str>,
    requests: &mut Vec<Request>,
) {
    if let (Some(alteration), Some(path)) = (alteration, &session.storage.path) {
        let what = if alteration == Alteration::Changed { "has changed on disk" } else { "is no longer on disk" };
        strip(ui, "alteration", &format!("{} {what}.", session.title()), |ui| match alteration {
            Alteration::Changed => {
                requests.extend(ui.button("Reload").clicked().then(|| Request::Leave(Departure::File(path.clone()))));
                requests.extend(ui.button("Keep my version").clicked().then_some(Request::IgnoreAlteration));
            }
            Alteration::Removed => {
                requests.extend(ui.button("Save it again").clicked().then_some(Request::Do(Action::Save)));
            }
        });
    }
    if let Some(cause) = autosave_failure {
        strip(ui, "autosave", &format!("No recovery copy can be kept, so save often. {cause}"), |_| {});
    }
}

fn strip(ui: &mut Ui, id: &'static str, text: &str, buttons: impl FnOnce(&mut Ui)) {
    let palette = Palette::of(ui);
    let frame = Frame::new().fill(palette.tint(palette.doubt)).inner_margin(Margin::symmetric(10, 4));
    Panel::top(id).frame(frame).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(palette.doubt, format!("{} {text}", icon::WARNING));
            buttons(ui);
        });
    });
}
