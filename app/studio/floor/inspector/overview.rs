//! The page of the floor as a whole: its rules, its traffic, its grid and its plan.

use std::ops::RangeInclusive;

use cellwright_engine::floor::{self, Traffic};
use cellwright_engine::project::floor::{Floor, Metres, Picture};
use cellwright_engine::project::{Element, Property};
use egui_phosphor::regular as icon;

use super::fields::{self, Shared};
use crate::studio::document::{Command, Part, unused_name};
use crate::studio::floor::edit::{Edit, Traits};
use crate::studio::floor::paint::heat;
use crate::studio::floor::sheet::{position, saved, tidy};
use crate::studio::floor::{FloorAction, FloorRequest, parts, rules, traffic};
use crate::studio::panels::inspector::form::Form;
use crate::studio::request::Request;
use crate::studio::shell::Action;
use crate::studio::theme::Palette;
use crate::studio::views::{self, Work};
use crate::studio::widgets::{self, counted};

const RUN_LENGTHS: RangeInclusive<usize> = 100..=10_000_000;
const LENGTHS: RangeInclusive<f32> = 0.01..=1e6;
/// In grid steps.
const FIRST_WIDTH: f32 = 20.0;
const MOST_STATIONS_LISTED: usize = 8;

pub fn show(form: &mut Form) -> Option<Command> {
    let floor = form.session.project().floor.as_ref()?;
    let sizes = [(floor.places.len(), "place"), (floor.lanes.len(), "lane"), (floor.stations.len(), "station")];
    form.help(&sizes.map(|(count, noun)| counted(count, noun)).join("  ·  "));
    if floor.fleets.is_empty() && !floor.places.is_empty() {
        Action::Floor(FloorAction::AddRoamers).text_button(form.ui, Some(form.session), form.requests);
    }
    rules::section(form.ui, form.session, form.requests);
    random_run(form, floor);
    delivery(form, floor);
    let mut traits = Traits::of(floor);
    form.section("Drawing");
    traits.grid = fields::metres(form, "Grid", Shared::one(floor.grid.0), parts::GRID_STEPS).map_or(floor.grid, Metres);
    traits.picture = plan(form, floor);
    (traits != Traits::of(floor)).then(|| Command::Floor(Box::new(Edit { traits: Some(traits), ..Edit::default() })))
}

fn random_run(form: &mut Form, floor: &Floor) {
    let (session, survey) = (form.session, &form.session.floor.traffic);
    form.section("Random run");
    let rounds = fields::number(form, "Length", Shared::one(survey.rounds), RUN_LENGTHS, " rounds");
    form.requests.extend(rounds.map(|rounds| Request::Floor(FloorRequest::SetRounds(rounds))));
    Action::Floor(FloorAction::Traffic).text_button(form.ui, Some(session), form.requests);
    let is_stopped = views::parts::progress(form.ui, survey.work.status());
    form.requests.extend(is_stopped.then_some(Request::Floor(FloorRequest::StopTraffic)));
    match (&survey.work, survey.basis.change(session)) {
        (Work::Idle | Work::Running(..), _) => {}
        (Work::Ended(Err(reason)), _) => views::parts::setback(form.ui, reason),
        (_, Some(change)) => views::parts::out_of_date(form.ui, change),
        (Work::Ended(Ok(traffic)), None) => {
            figures(form, floor, traffic);
            let mut is_shown = !survey.is_hidden;
            form.flag("Show the heat map", &mut is_shown, "Where vehicles stood waiting.");
            form.requests.extend((is_shown == survey.is_hidden).then_some(Request::Floor(FloorRequest::ToggleHeat)));
        }
    }
}

fn figures(form: &mut Form, floor: &Floor, traffic: &Traffic) {
    form.ui.label(heat::deliveries(traffic));
    let stations = floor.stations.iter().zip(&traffic.deliveries).filter(|(_, count)| **count > 0);
    let stations =
        stations.map(|(station, count)| format!("{} {:.1}", station.name, heat::per_100_rounds(traffic, *count)));
    form.help(&stations.take(MOST_STATIONS_LISTED).collect::<Vec<_>>().join("  ·  "));
    let restarts = [(traffic.collisions, "collision"), (traffic.gridlocks, "gridlock"), (traffic.halts, "model fault")];
    let restarts =
        Vec::from_iter(restarts.iter().filter(|it| it.0 > 0).map(|(count, noun)| counted(*count as usize, noun)));
    if !restarts.is_empty() {
        let text = format!("The run had to begin again after {}.", restarts.join(" and "));
        widgets::remark(form.ui, Palette::of(form.ui).bad, icon::WARNING, &text);
    }
}

/// The question becomes a property, so that its answer is kept up to date like any verdict.
fn delivery(form: &mut Form, floor: &Floor) {
    let session = form.session;
    let Some((model, plant)) = traffic::model(session).and_then(|model| Some((model, model.floor.as_ref()?))) else {
        return;
    };
    let carriers = plant.vehicles().iter().filter_map(|vehicle| {
        let fleet = floor.fleets.get(vehicle.fleet)?;
        let own = vehicle.listed.and_then(|at| Some(&fleet.vehicles.get(at)?.cycle)).filter(|own| !own.is_empty());
        Some((&model.agents[vehicle.agent].name, own.unwrap_or(&fleet.cycle))).filter(|(_, cycle)| cycle.len() > 1)
    });
    let carriers = Vec::from_iter(carriers);
    if carriers.is_empty() {
        return;
    }
    form.section("Delivery time");
    let (carrier, cycle) = carriers[remembered(form, "Carrier", carriers.iter().map(|it| it.0.clone()).collect())];
    let legs = Vec::from_iter(cycle.iter().zip(cycle.iter().cycle().skip(1)));
    let (from, to) = legs[remembered(form, "Leg", legs.iter().map(|(from, to)| format!("{from} → {to}")).collect())];
    if form.button(icon::TIMER, "Ask for the best and worst time") {
        let (properties, formula) = (&session.project().properties, floor::delivery_query(carrier, from, to));
        if properties.iter().all(|property| property.off || property.formula != formula) {
            let name = unused_name("delivery", properties.iter().map(|property| &property.name));
            let description = format!("The best and the worst time of {carrier} from {from} to {to}.");
            let property = Part::Property(Property { name, formula, description, ..Property::default() });
            form.requests.push(Request::Edit(Command::Add(Element::Property(properties.len()), property), None));
        }
        form.requests.push(Request::Do(Action::Check));
    }
}

/// A menu whose choice is no part of the project. Returns the position of the option, of which there must be one.
fn remembered(form: &mut Form, label: &str, options: Vec<String>) -> usize {
    let memory = form.id(label).with("chosen");
    let current = form.ui.data(|data| data.get_temp(memory)).filter(|at| *at < options.len()).unwrap_or(0);
    let chosen = fields::choice(form, label, Shared::one(current), options.into_iter().enumerate()).unwrap_or(current);
    form.ui.data_mut(|data| data.insert_temp(memory, chosen));
    chosen
}

fn plan(form: &mut Form, floor: &Floor) -> Option<Picture> {
    let state = &form.session.floor;
    let mut picture = floor.picture.clone().unwrap_or_else(|| first_picture(floor));
    form.prose("Floor plan", &mut picture.path, "a .png or .jpg file");
    if form.button(icon::IMAGE, "Choose a picture…") {
        form.requests.push(Request::ChoosePicture);
    }
    if picture.path.is_empty() {
        return floor.picture.clone().filter(|unchanged| *unchanged == picture);
    }
    if let Some(cause) = state.backdrop.failure() {
        views::parts::setback(form.ui, &format!("the floor plan is not shown: {cause}"));
    }
    picture.at = fields::point(form, ["Left", "Top"], picture.at).unwrap_or(picture.at);
    picture.width = fields::metres(form, "Width", Shared::one(picture.width.0), LENGTHS).map_or(picture.width, Metres);
    let Some([from, to]) = state.measured.map(|ends| ends.map(position)) else {
        form.help("To scale the plan, measure a known length on it with the ruler.");
        return Some(picture);
    };
    form.help("Type the true length of the measured line, and the plan is scaled to it.");
    let memory = form.id("true length");
    let typed = form.ui.data(|data| data.get_temp(memory)).unwrap_or(1.0);
    let length = fields::metres(form, "True length", Shared::one(typed), LENGTHS).unwrap_or(typed);
    form.ui.data_mut(|data| data.insert_temp(memory, length));
    if form.button(icon::RULER, "Scale the plan") {
        let factor = length / from.distance(to);
        picture.at = saved(from + (position(picture.at) - from) * factor);
        picture.width = Metres(tidy(picture.width.0 * factor));
        form.requests.push(Request::Floor(FloorRequest::Use(state.mode)));
    }
    Some(picture)
}

pub fn first_picture(floor: &Floor) -> Picture {
    Picture { width: Metres(FIRST_WIDTH * parts::grid(floor)), ..Picture::default() }
}
