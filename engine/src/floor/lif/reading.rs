//! Reads LIF leniently, since few real files meet its schema.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::writing::{position, station_position};
use super::{LAYOUT, Object, layouts};
use crate::diagnostic::{Diagnostic, Place};
use crate::floor::import::{Imported, Namer};
use crate::model::shortened;
use crate::project::Point;
use crate::project::floor::{self, Floor, Lane, Station, StationKind};

/// Further out, a position would not be exact to a metre.
const FARTHEST: f64 = 1e7;

#[derive(Default)]
struct Reader {
    floor: Floor,
    namer: Namer,
    /// The place of each node, by id.
    places: FxHashMap<String, usize>,
    /// The lanes that still lack their way back, by the places at their ends.
    one_way: FxHashMap<[usize; 2], Vec<usize>>,
    /// What each lane keeps, by direction.
    edges: Vec<Vec<Object>>,
    /// The ids of edges and of stations.
    ids: FxHashSet<(&'static str, String)>,
    /// Each kind of change, with the ids that it was made to.
    notes: BTreeMap<&'static str, Vec<String>>,
    unmodelled: BTreeSet<String>,
    vehicle_types: BTreeSet<String>,
    mistakes: Vec<Diagnostic>,
}

type ReadElement = fn(&mut Reader, Object) -> Result<(), String>;

/// All layouts of the file as one floor. A pair of opposite edges becomes one two-way lane.
pub fn lif(text: &str) -> Result<Imported, Vec<Diagnostic>> {
    let mut file = parse(text).map_err(|mistake| vec![mistake])?;
    let (mut reader, mut layouts) = (Reader::default(), layouts(&mut file));
    if layouts.is_empty() {
        let message = "this is not a LIF file: it has no \"layouts\", nor \"origins\" with layouts";
        return Err(vec![Diagnostic::error(Place::Whole, message)]);
    }
    // An edge or a station may name a node of a later layout.
    for (key, read) in [("nodes", Reader::node as ReadElement), ("edges", Reader::edge), ("stations", Reader::station)]
    {
        for (number, layout) in layouts.iter_mut().enumerate() {
            for element in reader.take(layout, key, number) {
                let mistake = read(&mut reader, element).err();
                reader.mistakes.extend(mistake.map(|message| Diagnostic::error(Place::Whole, message)));
            }
        }
    }
    let count = layouts.len();
    reader.floor.kept = Value::Object(file).to_string();
    reader.finish(count)
}

fn parse(text: &str) -> Result<Object, Diagnostic> {
    let body = text.trim_start_matches('\u{feff}');
    serde_json::from_str(body).map_err(|error| {
        let lines: usize = body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let offset = text.floor_char_boundary(text.len() - body.len() + lines + error.column().saturating_sub(1));
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        Diagnostic::error(Place::File(offset..offset), format!("this is not a JSON object: {cause}"))
    })
}

impl Reader {
    /// Empties one of a layout's lists.
    fn take(&mut self, layout: &mut Object, key: &str, number: usize) -> Vec<Object> {
        let elements = match layout.get_mut(key) {
            Some(Value::Array(elements)) => std::mem::take(elements),
            None | Some(Value::Null) => Vec::new(),
            Some(_) => vec![Value::Null],
        };
        let Ok(mut elements) = serde_json::from_value::<Vec<Object>>(elements.into()) else {
            let message = format!("\"{key}\" of layout {} must be a list of objects", number + 1);
            self.mistakes.push(Diagnostic::error(Place::Whole, message));
            return Vec::new();
        };
        elements
            .iter_mut()
            .filter(|_| number > 0)
            .for_each(|element| _ = element.insert(LAYOUT.to_owned(), number.into()));
        elements
    }

    fn node(&mut self, mut node: Object) -> Result<(), String> {
        let id =
            id(&node, "nodeId").ok_or_else(|| format!("node {} has no \"nodeId\"", self.floor.places.len() + 1))?;
        if self.places.contains_key(&id) {
            return Err(format!("there are two nodes with the id \"{id}\""));
        }
        let (name, at) = (self.name(&mut node, "nodeId", &id, "n"), point(node.get("nodePosition")));
        if at.is_some_and(|at| node["nodePosition"] == position(at)) {
            node.shift_remove("nodePosition");
        }
        self.survey(&node, &id);
        self.places.insert(id.clone(), self.floor.places.len());
        self.floor.places.push(floor::Place {
            name,
            at: at.unwrap_or_default(),
            kept: text(node),
            ..Default::default()
        });
        at.map(drop)
            .ok_or_else(|| format!("the node \"{id}\" needs a \"nodePosition\" with numbers x and y, in metres"))
    }

    fn edge(&mut self, mut edge: Object) -> Result<(), String> {
        let own = self.unique_id(&edge, "edge", "edgeId")?;
        let mut end = |key| self.place(&format!("the edge \"{own}\""), key, edge.shift_remove(key).as_ref());
        let (from, to) = (end("startNodeId")?, end("endNodeId")?);
        self.survey(&edge, &own);
        if let Some(lane) = self.one_way.get_mut(&[to, from]).filter(|_| from != to).and_then(Vec::pop) {
            self.floor.lanes[lane].two_way = true;
            self.edges[lane].push(edge);
            self.note("edges joined with their opposites into two-way lanes", &own);
            return Ok(());
        }
        self.one_way.entry([from, to]).or_default().push(self.floor.lanes.len());
        let [from, to] = [from, to].map(|place| self.floor.places[place].name.clone());
        self.floor.lanes.push(Lane { from, to, ..Lane::default() });
        self.edges.push(vec![edge]);
        Ok(())
    }

    fn station(&mut self, mut station: Object) -> Result<(), String> {
        let own = self.unique_id(&station, "station", "stationId")?;
        let (key, subject) = ("interactionNodeIds", format!("the station \"{own}\""));
        let nodes = match station.shift_remove(key) {
            Some(Value::Array(nodes)) => nodes,
            single => single.into_iter().filter(|node| !node.is_null()).collect(),
        };
        let places = nodes.iter().map(|node| self.place(&subject, key, Some(node))).collect::<Result<Vec<_>, _>>()?;
        let first = places.first().map(|place| self.floor.places[*place].at).unwrap_or_default();
        let at = point(station.get("stationPosition"));
        let offset = at.map(|at| Point(at.0 - first.0, at.1 - first.1));
        if at.is_none() && station.contains_key("stationPosition") {
            self.note("stations without a usable position, which stand beside their first node", &own);
        } else if offset.is_some_and(|offset| station["stationPosition"] == position(station_position(first, offset))) {
            station.shift_remove("stationPosition");
        }
        let (kind, name) = (kind(&station), self.name(&mut station, "stationId", &own, "s"));
        self.survey(&station, &own);
        let places = places.into_iter().map(|place| self.floor.places[place].name.clone()).collect();
        self.floor.stations.push(Station { name, kind, places, offset, kept: text(station), ..Station::default() });
        Ok(())
    }

    fn unique_id(&mut self, element: &Object, what: &'static str, key: &str) -> Result<String, String> {
        let own = id(element, key).ok_or_else(|| format!("an entry among the {what}s has no \"{key}\""))?;
        if self.ids.insert((what, own.clone())) {
            Ok(own)
        } else {
            Err(format!("there are two {what}s with the id \"{own}\""))
        }
    }

    fn place(&self, subject: &str, key: &str, node: Option<&Value>) -> Result<usize, String> {
        let node = node.and_then(spelt).ok_or_else(|| format!("{subject} has no usable \"{key}\""))?;
        self.places.get(&node).copied().ok_or_else(|| format!("{subject} needs the node \"{node}\", which is missing"))
    }

    /// The element keeps its id only where that is not its name.
    fn name(&mut self, element: &mut Object, key: &str, id: &str, prefix: &str) -> String {
        let name = self.namer.name(id, prefix);
        if element[key] == name.as_str() {
            element.shift_remove(key);
        } else {
            self.note("ids that were changed into names which formulas can use", &format!("{id} to {name}"));
        }
        name
    }

    /// Notes what an element has beyond the model, and where it bends the schema.
    fn survey(&mut self, element: &Object, id: &str) {
        let modelled = ["nodeId", "edgeId", "stationId", "nodePosition", "stationPosition", LAYOUT];
        self.unmodelled.extend(element.keys().filter(|key| !modelled.contains(&key.as_str())).cloned());
        if element.get("stationHeight").is_some_and(Value::is_string) {
            self.note("stations whose height is text and not a number", id);
        }
        let lists =
            element.iter().filter(|(key, _)| key.ends_with("Properties")).filter_map(|(_, list)| list.as_array());
        let by_type: Vec<&Value> = lists.flatten().collect();
        let types = by_type.iter().filter_map(|own| own.get("vehicleTypeId").or(own.get("mobileRobotTypes")));
        self.vehicle_types.extend(types.map(Value::to_string));
        let is_radians = |angle: &Value| angle.as_f64().is_some_and(|angle| angle.abs() <= 3.15);
        let mut angles = by_type.iter().flat_map(|own| [own.get("theta"), own.get("vehicleOrientation")]).flatten();
        if !angles.all(is_radians) {
            self.note("elements with an angle that is not in radians from -pi to pi, which is kept as it is", id);
        }
    }

    fn note(&mut self, change: &'static str, id: &str) {
        self.notes.entry(change).or_default().push(id.to_owned());
    }

    fn finish(mut self, layouts: usize) -> Result<Imported, Vec<Diagnostic>> {
        if !self.mistakes.is_empty() {
            return Err(self.mistakes);
        }
        for (lane, edges) in self.floor.lanes.iter_mut().zip(self.edges) {
            lane.kept = Value::from(edges).to_string();
        }
        let changes = self
            .notes
            .into_iter()
            .map(|(change, ids)| format!("{change} ({}): {}", ids.len(), shortened(ids.into_iter(), ", ")));
        let mut notes: Vec<String> = changes.collect();
        notes.extend((layouts > 1).then(|| format!("the file's {layouts} layouts are drawn on one floor")));
        if self.vehicle_types.len() > 1 {
            notes.push("the file has several vehicle types, but every vehicle may use every place and lane".to_owned());
        }
        if !self.unmodelled.is_empty() {
            notes.push(format!("kept for export, but not modelled: {}", Vec::from_iter(self.unmodelled).join(", ")));
        }
        notes.push("every lane takes one round and every place holds one vehicle; y now points down".to_owned());
        Ok(Imported { floor: self.floor, notes })
    }
}

fn id(element: &Object, key: &str) -> Option<String> {
    element.get(key).and_then(spelt)
}

pub(super) fn spelt(id: &Value) -> Option<String> {
    id.as_str().map(str::to_owned).or_else(|| id.as_number().map(ToString::to_string))
}

/// LIF's y points up.
pub(super) fn point(position: Option<&Value>) -> Option<Point> {
    let metres = |key: &str| {
        let value = position?.get(key)?;
        value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|metres| metres.abs() <= FARTHEST)
    };
    Some(Point(metres("x")? as f32, 0.0 - metres("y")? as f32))
}

/// LIF has no kinds of station, so the icon is guessed from the words that describe one.
fn kind(station: &Object) -> StationKind {
    let words = station.values().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").to_lowercase();
    let hints = [
        ("charg", StationKind::Charger),
        ("shelf", StationKind::Buffer),
        ("buffer", StationKind::Buffer),
        ("storage", StationKind::Buffer),
        ("dock", StationKind::Dock),
    ];
    hints.into_iter().find(|(hint, _)| words.contains(hint)).map_or(StationKind::Machine, |(_, kind)| kind)
}

fn text(element: Object) -> String {
    Value::Object(element).to_string()
}
