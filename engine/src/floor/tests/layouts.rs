//! LIF and MovingAI files.

use serde_json::{Value, json};

use super::corridor;
use crate::diagnostic::{Diagnostic, Place, line_and_column};
use crate::floor::{Counts, counts, export_lif, import, problems};
use crate::project::floor::{Floor, Lane, StationKind};
use crate::project::{self, Point};

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.G@\n.TW\n";

/// Two layouts that name each other's nodes, with most of what real files get wrong.
fn awkward_layouts() -> Value {
    let passable = json!([{"vehicleTypeId": "tug", "maxSpeed": 1.5, "rotationAllowed": true}]);
    json!([
        {
            "layoutId": "ground",
            "nodes": [
                {"nodeId": "gate", "nodePosition": {"x": 0.1, "y": 2.5}, "vehicleTypeNodeProperties": [{"theta": "None"}]},
                {"nodeId": "7-b", "nodePosition": {"x": 1_234.567_890_123, "y": 0, "z": 3}, "colour": "red"},
            ],
            "edges": [
                {"edgeId": "out", "startNodeId": "gate", "endNodeId": "7-b", "vehicleTypeEdgeProperties": passable},
                {"edgeId": "up", "startNodeId": "7-b", "endNodeId": "7_b"},
                {"edgeId": "back", "startNodeId": "7-b", "endNodeId": "gate"},
            ],
        },
        {
            "layoutId": "loft",
            "nodes": [{"nodeId": "7_b", "nodePosition": {"x": 4.0, "y": -1.0}}],
            "edges": [{"edgeId": "down", "startNodeId": "7_b", "endNodeId": "7-b"}],
            "stations": [
                {"stationId": "gate", "interactionNodeIds": ["gate", "7_b"], "stationHeight": "0.5", "stationPosition": {}},
                {"stationId": "c", "interactionNodeIds": ["7_b"], "stationType": "CHARGING", "stationPosition": {"x": 4.1, "y": 0.3}},
            ],
        },
    ])
}

/// With each list of edges in order, which means nothing in LIF.
fn normalised(mut value: Value) -> Value {
    match &mut value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| *item = normalised(item.take()));
            items.sort_by_key(|item| item.get("edgeId").map(Value::to_string));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| *field = normalised(field.take())),
        _ => {}
    }
    value
}

fn exported(floor: &Floor) -> Value {
    serde_json::from_str(&export_lif(floor, "plant").0).unwrap()
}

fn complaint<T: std::fmt::Debug>(text: &str, outcome: Result<T, Vec<Diagnostic>>) -> String {
    let mistake = outcome.unwrap_err().remove(0);
    match mistake.place {
        Place::File(ref span) => format!("{:?} {mistake}", line_and_column(text, span.start)),
        _ => mistake.to_string(),
    }
}

#[test]
fn lif_of_either_version_survives_a_project_file() {
    let files = [
        json!({"metaInformation": {"lifVersion": "0.11.0"}, "layouts": awkward_layouts()}),
        json!({"metaInformation": {}, "origins": [{"originId": "hall", "layouts": awkward_layouts()}]}),
    ];
    for file in files {
        let saved = project::write(&import::lif(&file.to_string()).unwrap().into_project("plant", None), None);
        let floor = project::read(&saved).unwrap().floor.unwrap();
        assert_eq!(counts(&floor), Counts { places: 3, lanes: 4, stations: 2 });
        assert_eq!(normalised(exported(&floor)), normalised(file));
    }
}

#[test]
fn an_import_says_what_it_changed_and_ignores() {
    let import::Imported { floor, notes } = import::lif(&json!({"layouts": awkward_layouts()}).to_string()).unwrap();
    assert_eq!(Vec::from_iter(floor.places.iter().map(|place| &place.name)), ["gate", "n7_b", "n7_b_2"]);
    assert_eq!((floor.places[0].at, floor.stations[1].kind), (Point(0.1, -2.5), StationKind::Charger));
    for words in
        ["7-b to n7_b", "gate to gate_2", "(2): back, down", "not in radians", "height is text", "colour", "2 layouts"]
    {
        assert!(notes.iter().any(|note| note.contains(words)), "{words} in {notes:#?}");
    }
    let warnings: Vec<String> = problems(&floor).iter().map(ToString::to_string).collect();
    assert_eq!(warnings, ["the imported restriction \"maxSpeed\" is ignored here"]);
}

#[test]
fn edits_reach_the_export_and_spare_the_rest() {
    let mut floor = import::lif(&json!({"layouts": awkward_layouts()}).to_string()).unwrap().floor;
    floor.places[1].at = Point(5.0, -6.0);
    floor.lanes.push(Lane { to: floor.places[2].name.clone(), two_way: false, ..floor.lanes[0].clone() });
    let ground = &exported(&floor)["layouts"][0];
    assert_eq!(
        ground["nodes"][1],
        json!({"nodeId": "7-b", "nodePosition": {"x": 5.0, "y": 6.0, "z": 3}, "colour": "red"})
    );
    assert_eq!(
        Vec::from_iter(ground["edges"].as_array().unwrap().iter().map(|it| &it["edgeId"])),
        ["out", "back", "up", "gate-7_b"]
    );
}

#[test]
fn a_drawn_floor_comes_back_from_lif() {
    let drawn = corridor().floor.unwrap();
    let (text, losses) = export_lif(&drawn, "corridor");
    assert_eq!(losses, ["LIF cannot hold these, so they are left out: vehicles, walls, zones, durations"]);
    let graph = |floor: &Floor| {
        let places = Vec::from_iter(floor.places.iter().map(|place| (place.name.clone(), place.at)));
        let lanes = Vec::from_iter(floor.lanes.iter().map(|lane| (lane.from.clone(), lane.to.clone(), lane.two_way)));
        (places, lanes, Vec::from_iter(floor.stations.iter().map(|it| (it.name.clone(), it.places.clone(), it.offset))))
    };
    assert_eq!(graph(&import::lif(&text).unwrap().floor), graph(&drawn));
}

#[test]
fn broken_lif_names_the_element() {
    let node = json!({"nodeId": "a", "nodePosition": {"x": 0, "y": 0}});
    let cases = [
        (json!({"nodes": [node, node]}), "there are two nodes with the id \"a\""),
        (
            json!({"nodes": [node], "edges": [{"edgeId": "e", "startNodeId": "a", "endNodeId": "b"}]}),
            "the edge \"e\" needs the node \"b\", which is missing",
        ),
        (
            json!({"stations": [{"stationId": "s", "interactionNodeIds": [3]}]}),
            "the station \"s\" needs the node \"3\", which is missing",
        ),
        (
            json!({"nodes": [{"nodeId": "a"}]}),
            "the node \"a\" needs a \"nodePosition\" with numbers x and y, in metres",
        ),
        (json!({"nodes": 4}), "\"nodes\" of layout 1 must be a list of objects"),
    ];
    for (layout, expected) in cases {
        assert_eq!(complaint("", import::lif(&json!({"layouts": [layout]}).to_string())), expected);
    }
    assert!(complaint("{\n  \"a\": ]", import::lif("{\n  \"a\": ]")).starts_with("(2, 8) this is not a JSON object"));
    assert!(import::lif(&"{\"a\":".repeat(100_000)).is_err());
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let imported = import::map(MAP).unwrap();
    assert_eq!(counts(&imported.floor), Counts { places: 3, lanes: 4, stations: 0 });
    assert_eq!(Vec::from_iter(imported.floor.walls.iter().map(|it| [it.from.0, it.to.0])), [[2.0, 2.0], [1.0, 2.0]]);
    for text in
        [MAP.replace('\n', "\r\n"), MAP.trim_end().to_owned(), MAP.replace("type octile\n", "\u{feff}") + "\n\n"]
    {
        assert_eq!(import::map(&text).as_ref(), Ok(&imported));
    }
}

#[test]
fn a_broken_map_names_its_row() {
    let cases = [
        (MAP.replace(".TW", ".T"), "(6, 1) row 1 has 2 cells, but the map's width is 3"),
        (MAP.replace('T', "é"), "(6, 2) unknown terrain 'é' in row 1, column 1, counted from 0"),
        (MAP.replace("height 2", "height 9999999999"), "(7, 1) the map has 2 rows, but its height is 9999999999"),
        (
            MAP.replace("width 3\n", ""),
            "(3, 1) expected \"height\" and \"width\", each with a number, and then \"map\"",
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(complaint(&text, import::map(&text)), expected);
    }
}

#[test]
fn a_scenario_gives_vehicles_that_shuttle() {
    let (text, map) = (
        "version 1\n0\tmaps/my hall.map\t3\t2\t1\t0\t0\t1\t2\n0\tx\t3\t2\t0\t0\t2\t0\t0",
        import::map(MAP).unwrap().floor,
    );
    assert_eq!(import::scenario_map_name(text).unwrap(), "my hall.map");
    let vehicles = import::scenario(text, &map, Some(1)).unwrap().floor.fleets.remove(0).vehicles;
    assert_eq!((vehicles.len(), &*vehicles[0].start, vehicles[0].cycle.join(" ")), (1, "p1_0", "s0_1 s1_0".to_owned()));
    let expected = "(3, 1) the goal of agent 2, column 2 and row 0, is not a passable cell";
    assert_eq!(complaint(text, import::scenario(text, &map, None)), expected);
}

#[test]
fn water_is_reported_with_its_row() {
    assert_eq!(import::map(MAP).unwrap().notes[1], "water became walls in row 1, counted from 0");
}
