//! The traffic rules as a list of sentences, numbered as their signs are.

use cellwright_engine::floor::Sign;
use cellwright_engine::project::floor::Part;
use cellwright_engine::project::{Element, Setting};
use egui::{Label, Rect, Response, RichText, Sense, Ui, vec2};

use super::edit::Edit;
use super::parts;
use crate::studio::request::Request;
use crate::studio::session::{Session, Tab};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, named, sentence};

const NUMBER_WIDTH: f32 = 20.0;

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
    list(ui, session, "Traffic rules", |_| true, requests);
}

/// The rules that are part of the floor, to go with the lines of the settings.
pub fn own_section(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    list(ui, session, "The floor's own rules", |sign| sign.rule.is_some(), requests);
}

/// The number of a setting's sign, which stands for its sentence.
pub fn number_of(ui: &mut Ui, session: &Session, setting: &Setting, requests: &mut Vec<Request>) {
    let settings = session.floor.signed.as_ref().map_or(&[][..], |basis| basis.settings());
    let is_own = |sign: &Sign| sign.setting.and_then(|index| settings.get(index)) == Some(setting);
    if let Some((number, sign)) = (1..).zip(&session.floor.signs).find(|(_, sign)| is_own(sign)) {
        let rect = numeral(ui, number).rect;
        link(ui, rect, number, sign, requests).on_hover_text(sentence(&sign.sentence));
    } else if session.floor.signs.iter().any(|sign| sign.setting.is_some()) {
        ui.allocate_space(vec2(NUMBER_WIDTH, 0.0));
    }
}

/// The sign's lane, the place that it leads to, and the places that the rule watches.
pub fn lights(sign: &Sign) -> impl Iterator<Item = Request> {
    let places = sign.watched.iter().chain([&sign.to]).map(|place| Part::Place(*place));
    places.chain([Part::Lane(sign.lane)]).map(|part| Request::Light(Element::Floor(part)))
}

fn list(ui: &mut Ui, session: &Session, title: &str, is_listed: fn(&Sign) -> bool, requests: &mut Vec<Request>) {
    if session.floor.signs.iter().any(is_listed) {
        ui.add_space(4.0);
        widgets::caption(ui, title);
    }
    for (number, sign) in (1..).zip(&session.floor.signs).filter(|(_, sign)| is_listed(sign)) {
        let row = ui.horizontal_top(|ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            numeral(ui, number);
            ui.add(Label::new(sentence(&sign.sentence)).wrap());
        });
        link(ui, row.response.rect, number, sign, requests);
    }
}

fn numeral(ui: &mut Ui, number: usize) -> Response {
    let size = [NUMBER_WIDTH, ui.spacing().interact_size.y];
    ui.add_sized(size, Label::new(RichText::new(number.to_string()).color(Palette::of(ui).setting)))
}

fn link(ui: &Ui, rect: Rect, number: usize, sign: &Sign, requests: &mut Vec<Request>) -> Response {
    let response = ui.interact(rect, ui.id().with(("rule", number)), Sense::click());
    response.widget_info(|| egui::WidgetInfo::new(egui::WidgetType::Link));
    let response = named(response, &format!("Rule {number}: {}", sentence(&sign.sentence)));
    if response.hovered() {
        ui.painter().rect_filled(rect.expand(2.0), 4, Palette::of(ui).setting.gamma_multiply(0.1));
        requests.extend(lights(sign));
    }
    if response.clicked() {
        let part = sign.rule.map_or(Part::Lane(sign.lane), Part::Rule);
        requests.extend([Request::ShowTab(Tab::Floor), Request::Reveal(Element::Floor(part))]);
    }
    response
}
