//! The tabs above the canvas, with its tools, and those above the inspector.

use cellwright_engine::project::Element;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::canvas::Canvas;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab};
use crate::studio::shell::Action;
use crate::studio::views::{self, Slot};
use crate::studio::{elements, widgets};

const NAMED_TAB_WIDTH: f32 = 90.0;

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

/// Only the open one has room for its name.
pub fn pane_tabs(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let pane_of = |view: &views::View| {
        if let Slot::Pane(pane) = view.slot { Some((Some(pane), view.icon, view.title)) } else { None }
    };
    let panes: Vec<_> = views::listed(session).filter_map(pane_of).collect();
    if panes.is_empty() {
        return;
    }
    let has_room = ui.available_width() > (panes.len() + 1) as f32 * NAMED_TAB_WIDTH;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for (pane, icon, name) in [(None, icon::SLIDERS, "Inspector")].into_iter().chain(panes) {
            let is_open = session.pane == pane;
            let text = if is_open || has_room { format!("{icon} {name}") } else { icon.to_owned() };
            if widgets::tab(ui, is_open, &text, name).on_hover_text(name).clicked() {
                requests.push(Request::ShowPane(pane));
            }
        }
    });
    ui.add_space(4.0);
}

fn tab_strip(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let memory = ui.id().with("open tab");
    let has_changed =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(memory, Tab::All), session.tab)) != session.tab;
    let machines = session.project().machines();
    let machines = machines.map(|(id, machine)| {
        (
            Tab::Machine(id),
            elements::look(session.project(), Element::Machine(id)).1,
            elements::machine_name(id, machine),
        )
    });
    let views = views::listed(session)
        .filter_map(|view| if let Slot::Tab(tab) = view.slot { Some((tab, view.icon, view.title)) } else { None });
    for (tab, icon, name) in
        [(Tab::System, icon::SHARE_NETWORK, "System"), (Tab::All, icon::SQUARES_FOUR, "All machines")]
            .into_iter()
            .chain(views)
            .chain(machines)
    {
        let response = widgets::tab(ui, session.tab == tab, &format!("{icon} {name}"), name);
        if session.tab == tab && has_changed {
            response.scroll_to_me(None);
        }
        requests.extend(response.clicked().then_some(Request::ShowTab(tab)));
    }
    if session.is_editable() && widgets::icon_button(ui, icon::PLUS, "New template").clicked() {
        requests.push(Request::Add(Addition::Template));
    }
}
