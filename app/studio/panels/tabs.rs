//! The canvas's tabs, and its tools.

use cellwright_engine::project::Element;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::canvas::Canvas;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab};
use crate::studio::shell::Action;
use crate::studio::{elements, widgets};

pub fn tabs(ui: &mut Ui, session: &Session, canvas: &Canvas, requests: &mut Vec<Request>) {
    ui.horizontal(|ui| {
        widgets::right_aligned(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let magnet = egui::Button::selectable(!canvas.moves_freely, RichText::new(icon::MAGNET).size(16.0));
            Action::Snap.show(ui, magnet, Some(session), requests);
            for action in [Action::Arrange, Action::ZoomToFit, Action::ZoomIn] {
                action.icon_button(ui, Some(session), requests);
            }
            ui.add_sized(
                [38.0, 22.0],
                egui::Label::new(RichText::new(format!("{:.0}%", canvas.zoom(session.tab) * 100.0)).small().weak()),
            );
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
        [(Tab::System, icon::SHARE_NETWORK, "System"), (Tab::All, icon::SQUARES_FOUR, "All machines")]
            .into_iter()
            .chain(machines)
    {
        if widgets::tab(ui, session.tab == tab, &format!("{icon} {name}"), name).clicked() {
            requests.push(Request::ShowTab(tab));
        }
    }
    if session.is_editable() && widgets::icon_button(ui, icon::PLUS, "New template").clicked() {
        requests.push(Request::Add(Addition::Template));
    }
}
