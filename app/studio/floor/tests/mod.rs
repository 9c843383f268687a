mod random;
mod rules;

use std::cell::RefCell;
use std::collections::BTreeSet;

use cellwright_engine::project::floor::{Floor, Lane, Part, Place};
use cellwright_engine::project::{self, Element, Point, Project};
use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2, pos2, vec2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::edit::clipboard::{self, Clip};
use super::edit::{Edit, Fate, Splice, moving, pasting};
use super::index::Index;
use super::paint::Brush;
use super::plan::Plan;
use super::sheet::{PITCH, Sheet};
use super::stage::Stage;
use crate::history::Way;
use crate::studio::canvas::scene::{Pen, Scene};
use crate::studio::document::{Command, Document};
use crate::studio::theme::LIGHT;

const YARD: &str = r#"(version: 1, floor: Some((
    places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0)), (name: "c", at: (2, 0)), (name: "d", at: (3, 0))],
    lanes: [(from: "a", to: "b", two_way: true), (from: "b", to: "c", two_way: true), (from: "c", to: "d")],
    stations: [(name: "In", places: ["a"]), (name: "Out", places: ["a", "d"])],
    zones: [(name: "Aisle", from: (0.5, -1), to: (2.5, 1))],
    fleets: [(name: "Cart", vehicles: [(start: "a"), (start: "d", cycle: ["In", "Out"])])],
    rules: [(vehicles: "Cart", from: "b", to: "a", guard: "true"), (vehicles: "Cart", from: "b", to: "c", guard: "true")],
)))"#;

fn yard() -> Document {
    Document::new(project::read(YARD).unwrap())
}

fn floor(document: &Document) -> &Floor {
    document.project().floor.as_ref().unwrap()
}

fn elements(parts: &[Part]) -> BTreeSet<Element> {
    parts.iter().copied().map(Element::Floor).collect()
}

/// What Select all selects.
fn everything(document: &Document) -> BTreeSet<Element> {
    super::parts::drawn(floor(document)).map(Element::Floor).collect()
}

fn cut(document: &mut Document, selection: BTreeSet<Element>) -> Clip {
    let clip = clipboard::cut(document.project(), &selection).unwrap();
    document.apply(Command::Delete(selection), None);
    clip
}

fn paste(document: &mut Document, clip: Clip, around: Option<Point>) {
    let (project, _) = pasting::paste(document.project(), floor(document), clip, around);
    document.apply(Command::Become(Box::new(project)), None);
}

fn grid(side: usize) -> Floor {
    let name = |index: usize| format!("p{index}");
    let at = |index: usize| Point((index % side) as f32, (index / side) as f32);
    let neighbours = (0..side * side).flat_map(|from| [(from, from + 1), (from, from + side)]);
    let joined = neighbours.filter(|(from, to)| *to < side * side && (to % side != 0 || to - from == side));
    Floor {
        places: (0..side * side).map(|index| Place { name: name(index), at: at(index), ..Place::default() }).collect(),
        lanes: joined.map(|(from, to)| Lane { from: name(from), to: name(to), ..Lane::default() }).collect(),
        ..Floor::default()
    }
}

#[test]
fn a_splice_does_what_it_was_told_and_its_inverse_undoes_it() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..500 {
        let mut some = || Vec::from_iter((0..random.random_range(0..8)).map(|_| random.random_range(0..3)));
        let (old, new): (Vec<u8>, Vec<u8>) = (some(), some());
        let fate =
            |_, item: &u8| [Fate::Stays, Fate::Goes, Fate::Becomes(9)].into_iter().nth(usize::from(*item)).unwrap();
        let decided = old.iter().filter(|item| **item != 1).map(|item| if *item == 2 { 9 } else { 0 }).collect();
        for (splice, expected) in [
            (Splice::between(&old, &new), new.clone()),
            (Splice::deciding(&old, fate), decided),
            (Splice::appending(&old, new.clone()), [old.clone(), new.clone()].concat()),
        ] {
            let mut list = old.clone();
            assert!(splice.fits(&list));
            let inverse = splice.apply(&mut list);
            assert_eq!(list, expected);
            inverse.apply(&mut list);
            assert_eq!(list, old);
        }
    }
}

#[test]
fn the_index_misses_nothing_that_touches_an_area() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let mut rect = || {
        let corner = pos2(random.random_range(-100.0..100.0), random.random_range(-100.0..100.0));
        Rect::from_min_size(corner, vec2(random.random(), random.random()) * 2f32.powi(random.random_range(-2..8)))
    };
    let items = Vec::from_iter((0..400).map(|_| rect()));
    let index = Index::new(1.5, items.iter().copied().zip(0..));
    for area in (0..200).map(|_| rect()) {
        let mut found = BTreeSet::new();
        index.near(area, 0.0, |item: usize| assert!(found.insert(item)));
        assert!((0..items.len()).all(|item| found.contains(&item) || !items[item].intersects(area)), "{area:?}");
    }
}

#[test]
fn deleting_a_place_takes_what_needs_it_and_undo_brings_all_back() {
    let mut document = yard();
    document.apply(Command::Delete(elements(&[Part::Place(0)])), None);
    let expected = r#"(version: 1, floor: Some((
        places: [(name: "b", at: (1, 0)), (name: "c", at: (2, 0)), (name: "d", at: (3, 0))],
        lanes: [(from: "b", to: "c", two_way: true), (from: "c", to: "d")],
        stations: [(name: "Out", places: ["d"])],
        zones: [(name: "Aisle", from: (0.5, -1), to: (2.5, 1))],
        fleets: [(name: "Cart", vehicles: [(start: "d", cycle: ["Out"])])],
        rules: [(vehicles: "Cart", from: "b", to: "c", guard: "true")],
    )))"#;
    assert_eq!(*document.project(), project::read(expected).unwrap());
    document.go(Way::Back);
    assert_eq!(document.project(), yard().project());
}

#[test]
fn a_move_changes_the_meaning_only_if_a_zone_gains_or_loses_a_place() {
    let changes_meaning = |parts: &[Part], by: Vec2| {
        let mut document = yard();
        let plan = Plan::new(floor(&document));
        let sheet = Sheet { floor: floor(&document), plan: &plan, scale: PITCH, loose: None };
        let edit = moving::shifted(moving::lifted(&sheet, &elements(parts)), by);
        document.apply(Command::Floor(Box::new(edit)), None);
        assert_ne!(document.revision().file, 0);
        document.revision().meaning != 0
    };
    assert!(!changes_meaning(&[Part::Place(1)], vec2(0.0, 0.5)));
    assert!(!changes_meaning(&[Part::Station(0)], vec2(5.0, 5.0)));
    assert!(!changes_meaning(&[Part::Zone(0), Part::Lane(1)], vec2(0.0, 7.0)));
    assert!(changes_meaning(&[Part::Place(1)], vec2(0.0, 2.0)));
    assert!(changes_meaning(&[Part::Zone(0)], vec2(1.0, 0.0)));
}

#[test]
fn a_pasted_copy_has_names_and_ground_of_its_own() {
    let mut document = yard();
    let clip = clipboard::copy(floor(&document), &elements(&[Part::Lane(0), Part::Station(0), Part::Vehicle(0, 0)]));
    paste(&mut document, clip.unwrap(), None);
    let pasted = floor(&document);
    let places = Vec::from_iter(pasted.places[4..].iter().map(|place| (place.name.as_str(), place.at)));
    assert_eq!(places, [("a1", Point(0.0, 2.0)), ("b1", Point(1.0, 2.0))]);
    assert_eq!((&*pasted.lanes[3].from, &*pasted.lanes[3].to), ("a1", "b1"));
    assert_eq!((&*pasted.stations[2].name, &*pasted.stations[2].places[0]), ("In1", "a1"));
    assert_eq!((pasted.fleets.len(), &*pasted.fleets[0].vehicles[2].start), (1, "a1"));
}

#[test]
fn an_edit_for_another_floor_does_nothing() {
    let edit = Edit { places: Splice::replacing([(9, Place::default())]), ..Edit::default() };
    for mut document in [yard(), Document::new(Project::default())] {
        document.apply(Command::Floor(Box::new(edit.clone())), None);
        assert!(!document.can_go(Way::Back));
    }
}

#[test]
fn a_frame_has_as_many_figures_as_are_in_sight_however_large_the_floor() {
    let figures = |floor: &Floor, plan: &Plan, zoom: f32| {
        let (scene, viewport) = (RefCell::<Scene>::default(), Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0)));
        let pen = Pen { scene: &scene, palette: &LIGHT, to_screen: TSTransform::from_scaling(zoom), viewport };
        let sheet = Sheet { floor, plan, scale: PITCH, loose: None };
        Brush { pen, sheet, stage: &Stage::default(), signs: &[], session: None, hovered: None, sensed: &[] }.floor();
        scene.into_inner().figures.len()
    };
    let [small, large] = [40, 160].map(|side| {
        let floor = grid(side);
        let plan = Plan::new(&floor);
        [1.0, 0.2, 0.02].map(|zoom| figures(&floor, &plan, zoom))
    });
    assert_eq!(small[..2], large[..2]);
    // At 1.6 pixels a place, two rows make one bar.
    assert_eq!((small[2], large[2]), (20, 80));
}

#[test]
fn what_is_sensed_on_the_lanes_in_range_is_what_is_sensed_on_the_whole_floor() {
    let (mut floor, mut chance) = (grid(14), ChaCha8Rng::seed_from_u64(1));
    floor.lanes.retain(|_| chance.random_bool(0.9));
    for lane in &mut floor.lanes {
        (lane.rounds.0, lane.two_way) = (chance.random_range(1..=3), chance.random());
    }
    floor.places.iter_mut().for_each(|place| place.capacity.0 = chance.random_range(1..=2));
    let plan = Plan::new(&floor);
    for (place, range) in (0..=floor.places.len()).flat_map(|place| [0, 1, 2, 5, u32::MAX].map(|range| (place, range)))
    {
        assert_eq!(plan.sensed(&floor, place, range), cellwright_engine::floor::sensed(&floor, place, range));
    }
}

fn rules(document: &Document) -> Vec<String> {
    let rules = floor(document).rules.iter();
    rules.map(|rule| format!("{} {}>{} if {}", rule.vehicles, rule.from, rule.to, rule.guard)).collect()
}

fn ruled_yard() -> Document {
    let mut project = project::read(YARD).unwrap();
    let floor = project.floor.as_mut().unwrap();
    floor.rules[0].vehicles = "Cart[1]".to_owned();
    (floor.rules[1].vehicles, floor.rules[1].guard) = ("Cart[2]".to_owned(), "free(c) and goal == Out".to_owned());
    Document::new(project)
}

#[test]
fn a_rule_stays_with_its_vehicle_when_an_earlier_one_is_deleted() {
    let mut document = ruled_yard();
    document.apply(Command::Delete(elements(&[Part::Vehicle(0, 0)])), None);
    assert_eq!(rules(&document), ["Cart[1] b>c if free(c) and goal == Out"]);
}

#[test]
fn the_rules_of_a_copy_watch_the_copy() {
    let mut document = ruled_yard();
    let clip = clipboard::copy(floor(&document), &elements(&[Part::Whole])).unwrap();
    paste(&mut document, clip, None);
    assert_eq!(rules(&document)[3], "Cart[4] b1>c1 if free(c1) and goal == Out1");
}

#[test]
fn a_copied_vehicle_takes_its_own_rules_and_no_others() {
    let mut document = ruled_yard();
    let selection = elements(&[Part::Lane(0), Part::Lane(1), Part::Vehicle(0, 1)]);
    let clip = clipboard::copy(floor(&document), &selection).unwrap();
    paste(&mut document, clip, None);
    assert_eq!(rules(&document)[2..], ["Cart[3] b1>c1 if free(c1) and goal == Out"]);
}

#[test]
fn cutting_all_places_and_pasting_them_loses_nothing() {
    let (mut document, places) = (ruled_yard(), elements(&[0, 1, 2, 3].map(Part::Place)));
    let clip = clipboard::copy(floor(&document), &places).unwrap();
    document.apply(Command::Delete(places), None);
    assert!(floor(&document).fleets.is_empty() && floor(&document).rules.is_empty());
    paste(&mut document, clip, None);
    assert_eq!(document.project(), ruled_yard().project());
}

#[test]
fn a_paste_keeps_imported_details_and_an_export_repeats_no_id() {
    let text = r#"{"layouts": [{"nodes": [
        {"nodeId": "1", "mapId": "hall", "nodePosition": {"x": 0, "y": 0}, "vehicleTypeNodeProperties": []},
        {"nodeId": "2", "mapId": "hall", "nodePosition": {"x": 2, "y": 0}, "vehicleTypeNodeProperties": []}],
        "edges": [{"edgeId": "e", "startNodeId": "1", "endNodeId": "2", "vehicleTypeEdgeProperties": [
            {"maxSpeed": 0.5, "trajectory": {"controlPoints": [{"x": 0, "y": 0}, {"x": 1, "y": 0.5, "weight": 2}]}}]}]}]}"#;
    let original = cellwright_engine::floor::import::lif(text).unwrap().floor;
    let clip = clipboard::copy(&original, &elements(&[Part::Lane(0)])).unwrap();
    let exported_after_paste = |target: Floor| {
        let mut document = Document::new(Project { floor: Some(target), ..Project::default() });
        paste(&mut document, clip.clone(), Some(Point(11.0, 3.0)));
        cellwright_engine::floor::export_lif(floor(&document), "").0
    };
    let exported = exported_after_paste(original.clone());
    assert_eq!(cellwright_engine::floor::import::lif(&exported).unwrap().floor.places.len(), 4);
    let layout = &serde_json::from_str::<serde_json::Value>(&exported).unwrap()["layouts"][0];
    assert_eq!([&layout["nodes"][0]["nodeId"], &layout["nodes"][3]["mapId"]], ["1", "hall"]);
    assert_eq!(
        layout["edges"][1]["vehicleTypeEdgeProperties"][0].to_string(),
        r#"{"maxSpeed":0.5,"trajectory":{"controlPoints":[{"x":10.0,"y":-3.0},{"x":11.0,"y":-2.5,"weight":2}]}}"#
    );
    let of_version_2 = Floor { kept: r#"{"origins": [{"layouts": [{}]}]}"#.to_owned(), ..Floor::default() };
    assert_eq!(exported_after_paste(of_version_2).matches("mobileRobotTypeNodeProperties").count(), 2);
}
