//! The inspector's pages for the floor. A field applies to every selected part of its kind.

mod fields;
pub mod overview;
mod vehicles;

use cellwright_engine::assist::{self, Target};

use cellwright_engine::project::floor::{Amount, Floor, Lane, Metres, Part, Place, Rule, Station, Wall, Zone};
use cellwright_engine::project::{Element, Field, Point, Project};
use egui_phosphor::regular as icon;

use super::FloorAction;
use super::edit::{Edit, Splice};
use super::parts::{self, STATION_KINDS, selected};
use crate::studio::document::Command;
use crate::studio::panels::inspector::editor::Editor;
use crate::studio::panels::inspector::form::Form;
use crate::studio::shell::Action;
use crate::studio::widgets::{counted, sentence};
use fields::{COORDINATES, Group, Shared};

const AMOUNTS: std::ops::RangeInclusive<u32> = 1..=100;

/// The fields of the selected parts of the floor.
pub fn show(form: &mut Form) -> Option<Command> {
    let floor = form.session.project().floor.as_ref()?;
    match form.element {
        Some(Element::Floor(Part::Whole)) => return overview::show(form),
        Some(Element::Floor(part)) if parts::has_name(part) => {
            let current = parts::name(floor, part)?;
            form.renaming("Name", current, Editor::default(), |base, name| renamed(base, part, name));
        }
        _ => {}
    }
    let edit = Edit {
        traits: None,
        places: places(form, floor),
        lanes: lanes(form, floor),
        stations: stations(form, floor),
        walls: walls(form, floor),
        zones: zones(form, floor),
        fleets: vehicles::show(form, floor),
        rules: rule(form, floor),
    };
    (edit != Edit::default()).then(|| Command::Floor(Box::new(edit)))
}

/// A new name also reaches the lanes, cycles, rules and formulas that use the old one.
pub fn renamed(base: &Project, part: Part, name: &str) -> Result<Command, String> {
    let project = assist::rename(base, Target::Element(Element::Floor(part)), name)?;
    Ok(Command::Become(Box::new(project)))
}

/// Among several parts, each kind has a heading.
fn heading(form: &mut Form, count: usize, noun: &str) {
    if count > 0 && form.element.is_none() {
        form.section(&counted(count, noun));
    }
}

fn places(form: &mut Form, floor: &Floor) -> Splice<Place> {
    let mut group = Group::new(&floor.places, selected!(form.session.selection, Place));
    heading(form, group.count(), "place");
    group.field(|it| it.at.0, |it, x| it.at.0 = x, |x| fields::metres(form, "X", x, COORDINATES));
    group.field(|it| it.at.1, |it, y| it.at.1 = y, |y| fields::metres(form, "Y", y, COORDINATES));
    let capacity = |shared| fields::number(form, "Capacity", shared, AMOUNTS, "");
    group.field(|it| it.capacity.0, |it, new| it.capacity = Amount(new), capacity);
    if let Some(place) = group.only(form) {
        form.help(&format!("Formulas can ask at(Vehicle[1], {0}), load({0}) and free({0}).", place.name));
        imported(form, &place.kept);
    }
    group.into_change()
}

fn lanes(form: &mut Form, floor: &Floor) -> Splice<Lane> {
    let mut group = Group::new(&floor.lanes, selected!(form.session.selection, Lane));
    heading(form, group.count(), "lane");
    if let Some(Lane { from, to, .. }) = group.only(form) {
        group.field(|it| it.from.clone(), |it, new| it.from = new, |_| fields::place(form, "From", floor, from, to));
        group.field(|it| it.to.clone(), |it, new| it.to = new, |_| fields::place(form, "To", floor, to, from));
    }
    let options = [(true, "Two-way".to_owned()), (false, "One-way".to_owned())];
    group.field(
        |it| it.two_way,
        |it, new| it.two_way = new,
        |shared| fields::choice(form, "Direction", shared, options),
    );
    let rounds = |shared| fields::number(form, "Rounds", shared, AMOUNTS, "");
    group.field(|it| it.rounds.0, |it, new| it.rounds = Amount(new), rounds);
    if group.count() > 0 {
        Action::Floor(FloorAction::Reverse).text_button(form.ui, Some(form.session), form.requests);
    }
    if let Some(lane) = group.only(form) {
        Action::Floor(FloorAction::AddRule).text_button(form.ui, Some(form.session), form.requests);
        imported(form, &lane.kept);
    }
    group.into_change()
}

fn stations(form: &mut Form, floor: &Floor) -> Splice<Station> {
    let mut group = Group::new(&floor.stations, selected!(form.session.selection, Station));
    heading(form, group.count(), "station");
    let kinds = STATION_KINDS.map(|kind| (kind, parts::station_kind(kind).0.to_owned()));
    group.field(|it| it.kind, |it, new| it.kind = new, |shared| fields::choice(form, "Kind", shared, kinds));
    group.field(
        |it| it.rounds.0,
        |it, new| it.rounds = Amount(new),
        |shared| fields::number(form, "Service", shared, AMOUNTS, if shared.value == 1 { " round" } else { " rounds" }),
    );
    group.field(|it| it.agent.clone(), |it, new| it.agent = new, |shared| agent(form, shared));
    if let Some(station) = group.only(form) {
        form.help(&format!("The guards of the agent that it is bound to can read arrived({}).", station.name));
        group.field(|it| it.places.clone(), |it, new| it.places = new, |shared| served_at(form, floor, shared.value));
        imported(form, &station.kept);
    }
    group.into_change()
}

/// A template stands for all of its agents.
fn agent(form: &mut Form, shared: Shared<String>) -> Option<String> {
    let session = form.session;
    let templates = session.project().templates.iter().filter(|template| !template.is_network);
    let mut names: Vec<String> = templates.map(|template| template.name.clone()).collect();
    let agents = session.analysis.model(session.revision().meaning).into_iter().flat_map(|model| model.agents.iter());
    let single: Vec<String> =
        agents.filter(|agent| names.contains(&agent.template)).map(|it| it.name.clone()).collect();
    names.extend(single.into_iter().chain([shared.value.clone()]).filter(|name| !name.is_empty()));
    names.sort();
    names.dedup();
    let options = names.into_iter().map(|name| (name.clone(), name));
    fields::choice(form, "Bound to", shared, [(String::new(), "No agent".to_owned())].into_iter().chain(options))
}

fn served_at(form: &mut Form, floor: &Floor, before: Vec<String>) -> Option<Vec<String>> {
    let mut places = before.clone();
    form.section("Serves vehicles at");
    for (index, name) in before.iter().enumerate() {
        if let Some(new) = fields::place(form, &format!("Place {}", index + 1), floor, name, name) {
            places[index] = new;
        }
    }
    let added = fields::place(form, "Also at", floor, "", before.first().map_or("", String::as_str));
    places.extend(added.filter(|name| !before.contains(name)));
    if before.len() > 1 && form.button(icon::MINUS, "Remove the last place") {
        places.pop();
    }
    (places != before).then_some(places)
}

fn walls(form: &mut Form, floor: &Floor) -> Splice<Wall> {
    let mut group = Group::new(&floor.walls, selected!(form.session.selection, Wall));
    heading(form, group.count(), "wall");
    span(form, &mut group, |it| [it.from, it.to], |it, new| [it.from, it.to] = new);
    let thickness = |shared| fields::metres(form, "Thickness", shared, parts::GRID_STEPS);
    group.field(|it| it.thickness.0, |it, new| it.thickness = Metres(new), thickness);
    if group.count() > 0 {
        form.help("Walls are only drawn. Vehicles keep to the lanes, also through a wall.");
    }
    group.into_change()
}

fn zones(form: &mut Form, floor: &Floor) -> Splice<Zone> {
    let mut group = Group::new(&floor.zones, selected!(form.session.selection, Zone));
    heading(form, group.count(), "zone");
    span(form, &mut group, |it| [it.from, it.to], |it, new| [it.from, it.to] = new);
    group.field(|it| it.colour, |it, new| it.colour = new, |shared| form.colour(shared.common()));
    if let Some(zone) = group.only(form) {
        let members = counted(floor.places.iter().filter(|place| zone.contains(place.at)).count(), "place");
        form.help(&format!("A name for {members}, as in load({}) <= 1. By itself it restricts nothing.", zone.name));
    }
    group.into_change()
}

/// The two points of a single wall or zone.
fn span<T: Clone + PartialEq>(
    form: &mut Form,
    group: &mut Group<T>,
    get: fn(&T) -> [Point; 2],
    set: fn(&mut T, [Point; 2]),
) {
    if group.only(form).is_some() {
        group.field(get, set, |Shared { value: [from, to], .. }| {
            let new = (fields::point(form, ["From X", "From Y"], from), fields::point(form, ["To X", "To Y"], to));
            new.0.or(new.1).map(|_| [new.0.unwrap_or(from), new.1.unwrap_or(to)])
        });
    }
}

fn rule(form: &mut Form, floor: &Floor) -> Splice<Rule> {
    let (Some(Element::Floor(Part::Rule(index))), signs) = (form.element, &form.session.floor.signs) else {
        return Splice::default();
    };
    let Some(before) = floor.rules.get(index) else { return Splice::default() };
    let mut rule = before.clone();
    form.text("Vehicles", &mut rule.vehicles, Editor { hint: "Vehicle, or Vehicle[2]", ..Editor::default() }, None);
    rule.from = fields::place(form, "From", floor, &before.from, &before.to).unwrap_or(rule.from);
    rule.to = fields::place(form, "To", floor, &before.to, &before.from).unwrap_or(rule.to);
    form.text("Only when", &mut rule.guard, form.editor(Field::Guard, "such as free(a1) and free(a2)"), None);
    form.field_remarks(Field::Guard);
    if let Some(sign) = signs.iter().find(|sign| sign.rule == Some(index)) {
        form.ui.label(sentence(&sign.sentence));
    }
    Splice::replacing((rule != *before).then_some((index, rule)))
}

/// An imported restriction must not pass for one that is obeyed.
fn imported(form: &mut Form, kept: &str) {
    if !kept.is_empty() {
        form.section("Imported, and ignored");
        form.help("The simulator and the checker ignore these details. An export to LIF writes them back.");
        form.ui.add(egui::Label::new(egui::RichText::new(kept).monospace().weak()).wrap().selectable(true));
    }
}
