//! The traffic rules as a list of sentences, numbered as their signs are.

use cellwright_engine::floor::Sign;
use cellwright_engine::project::Element;
use cellwright_engine::project::floor::Part;
use egui::{Label, RichText, Sense, Ui};

use super::edit::Edit;
use super::parts;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

/// For each fleet, whether synthesis may make traffic rules for it.
pub fn ticks(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let Some(floor) = &session.project().floor else { return };
    for (index, fleet) in floor.fleets.iter().enumerate() {
        ui.horizontal(|ui| {
            widgets::cell(ui, 96.0, format!("{} {}", parts::appearance(Part::Fleet(index)).1, fleet.name));
            let mut is_ticked = !fleet.fixed;
            let tick = ui.checkbox(&mut is_ticked, RichText::new("move").monospace());
            if named(tick, &format!("{}.move is configurable", fleet.name)).changed() {
                requests.push(Edit::of_fleet(floor, index, |fleet| fleet.fixed = !is_ticked).request(None));
            }
        });
    }
}

pub fn section(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    if !session.floor.signs.is_empty() {
        ui.add_space(4.0);
        widgets::caption(ui, "Traffic rules");
        list(ui, session, requests);
    }
}

/// The sign's lane, the place that it leads to, and the places that the rule watches.
pub fn lights(sign: &Sign) -> impl Iterator<Item = Request> {
    let places = sign.watched.iter().chain([&sign.to]).map(|place| Part::Place(*place));
    places.chain([Part::Lane(sign.lane)]).map(|part| Request::Light(Element::Floor(part)))
}

fn list(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    for (number, sign) in (1..).zip(&session.floor.signs) {
        let text = sentence(&sign.sentence);
        let row = ui.horizontal_top(|ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            ui.add_sized([20.0, 0.0], Label::new(RichText::new(number.to_string()).color(Palette::of(ui).setting)));
            ui.add(Label::new(&text).wrap());
        });
        let response = ui.interact(row.response.rect, ui.id().with(("rule", number)), Sense::click());
        response.widget_info(|| egui::WidgetInfo::new(egui::WidgetType::Link));
        let response = named(response, &format!("Rule {number}: {text}"));
        if response.hovered() {
            ui.painter().rect_filled(response.rect.expand(2.0), 4, Palette::of(ui).setting.gamma_multiply(0.1));
            requests.extend(lights(sign));
        }
        if response.clicked() {
            let part = sign.rule.map_or(Part::Lane(sign.lane), Part::Rule);
            requests.extend([Request::ShowTab(Tab::Floor), Request::Reveal(Element::Floor(part))]);
        }
    }
}
