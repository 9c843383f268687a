//! The inspector's button that makes a shared stock of a resource.

use cellwright_engine::budget::with_shared_stock;
use egui::Ui;
use egui_phosphor::regular as icon;

use crate::studio::document::Command;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::views::parts;
use crate::studio::widgets;

pub fn button(ui: &mut Ui, session: &Session, resource: usize, requests: &mut Vec<Request>) {
    let (meaning, memory) = (session.revision().meaning, ui.id().with(("stock refusal", resource)));
    let help =
        "Adds a variable of the environment that every cost in this resource draws on or adds to, the opponents' too.";
    if widgets::button(ui, icon::STACK, "Make a shared stock").on_hover_text(help).clicked() {
        let model = session.analysis.model(meaning).ok_or_else(|| "the model has errors".to_owned());
        match model.and_then(|model| with_shared_stock(session.project(), model, resource)) {
            Ok(shared) => requests.push(Request::Edit(Command::Become(Box::new(shared)), None)),
            Err(reason) => ui.data_mut(|data| {
                data.insert_temp(memory, (meaning, reason));
            }),
        }
    }
    if let Some((_, reason)) =
        ui.data(|data| data.get_temp::<(u64, String)>(memory)).filter(|(about, _)| *about == meaning)
    {
        parts::setback(ui, &reason);
    }
}
