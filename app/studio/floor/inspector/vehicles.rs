//! The pages for fleets and vehicles.

use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Amount, Fleet, Floor, Part, Routing, Vehicle};
use cellwright_engine::project::{Element, Field};
use egui_phosphor::regular as icon;

use super::fields::{self, Shared};
use crate::studio::floor::edit::Splice;
use crate::studio::floor::parts;
use crate::studio::panels::inspector::form::Form;
use crate::studio::panels::link;
use crate::studio::widgets;

const RANGES: std::ops::RangeInclusive<u32> = 0..=50;

pub fn show(form: &mut Form, floor: &Floor) -> Splice<Fleet> {
    match form.element {
        Some(Element::Floor(Part::Fleet(index))) if let Some(before) = floor.fleets.get(index) => {
            let mut new = before.clone();
            fleet(form, floor, index, &mut new);
            Splice::replacing((new != *before).then_some((index, new)))
        }
        _ => vehicles(form, floor).unwrap_or_default(),
    }
}

fn fleet(form: &mut Form, floor: &Floor, index: usize, fleet: &mut Fleet) {
    form.text("Count", &mut fleet.count, form.editor(Field::Count, "as many as are listed; or N"), None);
    form.field_remarks(Field::Count);
    fleet.routing = routing(form, Shared::one(fleet.routing)).unwrap_or(fleet.routing);
    fleet.range = range(form, Shared::one(fleet.range.0)).map_or(fleet.range, Amount);
    fleet.colour = form.colour(Some(fleet.colour)).unwrap_or(fleet.colour);
    if let Some(new) =
        cycle(form, floor, Shared::one(fleet.cycle.clone()), "A vehicle without a cycle drives about freely.")
    {
        fleet.cycle = new;
    }
    form.section("Listed vehicles");
    form.help("Vehicles beyond the list start on free places.");
    (0..fleet.vehicles.len()).for_each(|number| row(form, floor, Part::Vehicle(index, number)));
}

/// A value that equals the fleet's is left to the fleet.
fn vehicles(form: &mut Form, floor: &Floor) -> Option<Splice<Fleet>> {
    let listed = parts::among(&form.session.selection).filter_map(|part| match part {
        Part::Vehicle(index, number) => Some((index, number, floor.fleets.get(index)?.vehicles.get(number)?)),
        _ => None,
    });
    let picked: Vec<(usize, usize, &Vehicle)> = listed.collect();
    let each = || picked.iter().map(|(index, _, vehicle)| (&floor.fleets[*index], *vehicle));
    let (first_fleet, first) = each().next()?;
    super::heading(form, picked.len(), "vehicle");
    let is_alone = form.element.is_some();
    if is_alone {
        form.ui.monospace(parts::vehicle_name(first_fleet, picked[0].1));
    }
    let start = is_alone.then(|| fields::place(form, "Starts at", floor, &first.start, &first.start)).flatten();
    let routing = routing(form, Shared::of(each().map(|(fleet, it)| it.routing.unwrap_or(fleet.routing)))?);
    let range = range(form, Shared::of(each().map(|(fleet, it)| it.range.unwrap_or(fleet.range.0)))?);
    let cycles = each().map(|(fleet, it)| if it.cycle.is_empty() { &fleet.cycle } else { &it.cycle }.clone());
    let cycle = cycle(form, floor, Shared::of(cycles)?, "Without a cycle it drives about freely.");
    if is_alone {
        form.section("Belongs to");
        row(form, floor, Part::Fleet(picked[0].0));
    }
    if start.is_none() && routing.is_none() && range.is_none() && cycle.is_none() {
        return None;
    }
    let mut change = Splice::changing(&floor.fleets, BTreeSet::from_iter(picked.iter().map(|it| it.0)), |_| {});
    for (index, fleet) in change.items_mut() {
        for (_, number, _) in picked.iter().filter(|it| it.0 == index) {
            let vehicle = &mut fleet.vehicles[*number];
            start.iter().for_each(|new| vehicle.start.clone_from(new));
            routing.iter().for_each(|new| vehicle.routing = (*new != fleet.routing).then_some(*new));
            range.iter().for_each(|new| vehicle.range = (*new != fleet.range.0).then_some(*new));
            cycle.iter().for_each(|new| vehicle.cycle = if *new == fleet.cycle { Vec::new() } else { new.clone() });
        }
    }
    Some(change)
}

fn routing(form: &mut Form, shared: Shared<Routing>) -> Option<Routing> {
    let options = [(Routing::Shortest, "Shortest paths only".to_owned()), (Routing::Free, "Free".to_owned())];
    fields::choice(form, "Routing", shared, options)
}

fn range(form: &mut Form, shared: Shared<u32>) -> Option<u32> {
    let unit = if shared.value == 1 { " lane far" } else { " lanes far" };
    let range = fields::number(form, "Senses", shared, RANGES, unit);
    form.help("It senses how full the ringed places are, not who is there.");
    range
}

fn cycle(form: &mut Form, floor: &Floor, shared: Shared<Vec<String>>, if_empty: &str) -> Option<Vec<String>> {
    form.section("Cycle of stations");
    if !shared.is_common {
        form.help("The cycles differ. A change gives this one to all.");
    } else if shared.value.is_empty() {
        form.help(if floor.stations.is_empty() { "Put stations on the floor first." } else { if_empty });
    }
    let mut stops = shared.value.clone();
    for (index, name) in shared.value.iter().enumerate() {
        let station = floor.stations.iter().position(|station| station.name == *name);
        let response = widgets::row(form.ui, &format!("Stop {}: {name}", index + 1), false, |ui| {
            ui.weak(station.map_or(icon::QUESTION, |at| parts::station_kind(floor.stations[at].kind).1));
            widgets::line(ui, format!("{}. {name}", index + 1));
            widgets::right_aligned(ui, |ui| {
                if widgets::icon_button(ui, icon::X, &format!("Remove stop {}", index + 1)).clicked() {
                    stops.remove(index);
                }
                if index > 0
                    && widgets::icon_button(ui, icon::CARET_UP, &format!("Move stop {} up", index + 1)).clicked()
                {
                    stops.swap(index - 1, index);
                }
            });
        });
        station.into_iter().for_each(|at| link(&response, Element::Floor(Part::Station(at)), form.requests));
    }
    let stations = floor.stations.iter().map(|station| (Some(&station.name), station.name.clone()));
    stops.extend(fields::choice(form, "Add a stop", Shared::one(None), stations).flatten().cloned());
    (stops != shared.value).then_some(stops)
}

fn row(form: &mut Form, floor: &Floor, part: Part) {
    let ((kind, sign), title) = (parts::appearance(part), parts::title(floor, part).unwrap_or_default());
    let response = widgets::row(form.ui, &format!("{kind} {title}"), false, |ui| {
        ui.weak(sign);
        widgets::line(ui, &title);
    });
    link(&response, Element::Floor(part), form.requests);
}
