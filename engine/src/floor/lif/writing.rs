//! Writes a floor as LIF: in the version that it was imported from, or else in version 1.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::reading::{point, spelt};
use super::{LAYOUT, Object, kept, layouts};
use crate::project::Point;
use crate::project::floor::{Amount, Floor, Lane, Station};

struct Writer<'f> {
    floor: &'f Floor,
    is_version_2: bool,
    /// The id of each place's node, with its position.
    nodes: FxHashMap<&'f str, (Value, Point)>,
    ids: FxHashSet<(&'static str, String)>,
    /// Each with the name of its list.
    elements: Vec<(&'static str, Object)>,
}

/// The text of the file, and notes on what LIF cannot hold. `name` is the project's.
pub fn export_lif(floor: &Floor, name: &str) -> (String, Vec<String>) {
    let mut file = kept(&floor.kept).pop().unwrap_or_default();
    if layouts(&mut file).is_empty() {
        file = new_file(name);
    }
    let (nodes, ids, elements) = Default::default();
    let mut writer = Writer { floor, is_version_2: file.contains_key("origins"), nodes, ids, elements };
    writer.nodes();
    let dangling = floor.lanes.iter().filter(|lane| writer.lane(lane).is_none()).count();
    floor.stations.iter().for_each(|station| writer.station(station));
    let mut layouts = layouts(&mut file);
    for (list, mut element) in writer.elements {
        let number = element.shift_remove(LAYOUT).and_then(|number| number.as_u64()).unwrap_or(0) as usize;
        let number = if number < layouts.len() { number } else { 0 };
        match layouts[number].entry(list).or_insert(Value::Null) {
            Value::Array(elements) => elements.push(element.into()),
            other => *other = json!([element]),
        }
    }
    (format!("{:#}\n", Value::Object(file)), losses(floor, dangling))
}

/// The schema wants a time of export. A fixed one keeps the same floor giving the same file.
fn new_file(name: &str) -> Object {
    let about = json!({
        "projectIdentification": name,
        "creator": "Cellwright",
        "exportTimestamp": "1970-01-01T00:00:00.00Z",
        "lifVersion": "1.0.0",
    });
    let layout = json!({"layoutId": "floor", "layoutVersion": "1", "nodes": [], "edges": [], "stations": []});
    Object::from_iter([("metaInformation".to_owned(), about), ("layouts".to_owned(), json!([layout]))])
}

fn losses(floor: &Floor, dangling: usize) -> Vec<String> {
    let is_special = |amount: Amount| amount != Amount::default();
    let mut rounds =
        floor.lanes.iter().map(|lane| lane.rounds).chain(floor.stations.iter().map(|station| station.rounds));
    let one_way = floor.lanes.iter().filter(|lane| !lane.two_way);
    let one_way: FxHashSet<[&String; 2]> = one_way.map(|lane| [&lane.from, &lane.to]).collect();
    let lost = [
        ("vehicles", !floor.fleets.is_empty()),
        ("traffic rules", !floor.rules.is_empty()),
        ("walls", !floor.walls.is_empty()),
        ("zones", !floor.zones.is_empty()),
        ("the picture", floor.picture.is_some()),
        ("capacities", floor.places.iter().any(|place| is_special(place.capacity))),
        ("durations", rounds.any(is_special)),
        ("stations' agents", floor.stations.iter().any(|station| !station.agent.is_empty())),
        ("lanes with a missing end", dangling > 0),
        (
            "which opposite lanes are separate tracks",
            one_way.iter().any(|&[from, to]| from != to && one_way.contains(&[to, from])),
        ),
    ];
    let lost: Vec<&str> = lost.into_iter().filter(|(_, is_there)| *is_there).map(|(what, _)| what).collect();
    Vec::from_iter(
        (!lost.is_empty()).then(|| format!("LIF cannot hold these, so they are left out: {}", lost.join(", "))),
    )
}

impl Writer<'_> {
    fn nodes(&mut self) {
        for place in &self.floor.places {
            let mut rest = kept(&place.kept).pop().unwrap_or_else(|| new_element("Node", self.is_version_2));
            let id = self.id("nodeId", &mut rest, &place.name);
            self.nodes.entry(&place.name).or_insert((id.clone(), place.at));
            let at = moved(rest.shift_remove("nodePosition"), place.at, |kept| kept == place.at);
            self.add("nodes", [("nodeId", id), ("nodePosition", at)], rest);
        }
    }

    fn lane(&mut self, lane: &Lane) -> Option<()> {
        let mut ends = [&lane.from, &lane.to].map(|name| self.nodes.get(name.as_str()).map(|(id, _)| id.clone()));
        let mut own = kept(&lane.kept).into_iter();
        for _ in 0..=usize::from(lane.two_way) {
            let (from, to) = (ends[0].clone()?, ends[1].clone()?);
            let mut rest = own.next().unwrap_or_else(|| new_element("Edge", self.is_version_2));
            let id = self.id("edgeId", &mut rest, &format!("{}-{}", spelt(&from)?, spelt(&to)?));
            self.add("edges", [("edgeId", id), ("startNodeId", from), ("endNodeId", to)], rest);
            ends.reverse();
        }
        Some(())
    }

    fn station(&mut self, station: &Station) {
        let mut rest = kept(&station.kept).pop().unwrap_or_default();
        let id = self.id("stationId", &mut rest, &station.name);
        let nodes: Vec<_> = station.places.iter().filter_map(|place| self.nodes.get(place.as_str())).cloned().collect();
        if let Some(offset) = station.offset {
            let first = nodes.first().map(|(_, at)| *at).unwrap_or_default();
            let is_unmoved = |kept: Point| Point(kept.0 - first.0, kept.1 - first.1) == offset;
            let at = moved(rest.get("stationPosition").cloned(), station_position(first, offset), is_unmoved);
            rest.insert("stationPosition".to_owned(), at);
        }
        let nodes = nodes.into_iter().map(|(id, _)| id).collect();
        self.add("stations", [("stationId", id), ("interactionNodeIds", nodes)], rest);
    }

    /// The id that an element came with, unless a copy of it has that already.
    fn id(&mut self, key: &'static str, rest: &mut Object, name: &str) -> Value {
        let numbered = (self.ids.len()..).map(|number| format!("{name}_{number}").into());
        let mut ids = rest.shift_remove(key).into_iter().chain([name.into()]).chain(numbered);
        ids.find(|id| spelt(id).is_some_and(|id| self.ids.insert((key, id)))).unwrap_or_default()
    }

    fn add<const N: usize>(&mut self, list: &'static str, first: [(&str, Value); N], rest: Object) {
        self.elements.push((list, first.into_iter().map(|(key, value)| (key.to_owned(), value)).chain(rest).collect()));
    }
}

/// What the schema demands of a node or an edge that was not imported.
pub(super) fn new_element(kind: &str, is_version_2: bool) -> Object {
    let (list, mut properties) = if is_version_2 {
        let types = json!([{"manufacturer": "any", "seriesName": "any"}]);
        (format!("mobileRobotType{kind}Properties"), json!({"mobileRobotTypes": types}))
    } else {
        (format!("vehicleType{kind}Properties"), json!({"vehicleTypeId": "any"}))
    };
    if kind == "Edge" && !is_version_2 {
        properties["rotationAllowed"] = true.into();
    }
    Object::from_iter([(list, json!([properties]))])
}

/// A position as it was imported if it has not moved, and otherwise with new coordinates.
fn moved(kept: Option<Value>, at: Point, is_unmoved: impl Fn(Point) -> bool) -> Value {
    match (kept, position(at)) {
        (Some(kept), _) if point(Some(&kept)).is_some_and(is_unmoved) => kept,
        (Some(Value::Object(kept)), Value::Object(new)) => Value::Object(kept.into_iter().chain(new).collect()),
        (_, new) => new,
    }
}

/// With the fewest digits that give the same coordinates again.
pub(super) fn position(at: Point) -> Value {
    let metres = |value: f32| value.to_string().parse::<f64>().unwrap_or_default();
    json!({"x": metres(at.0), "y": metres(0.0 - at.1)})
}

pub(super) fn station_position(first_place: Point, offset: Point) -> Point {
    Point(first_place.0 + offset.0, first_place.1 + offset.1)
}
