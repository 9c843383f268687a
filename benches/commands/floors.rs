//! Floors, the simulator and project files.

use crate::row::Row;

const PLANT: &str = "sample-projects/plant.ron";
const DISTRIBUTOR: &str = "sample-projects/distributor.ron";

pub fn rows() -> Vec<Row> {
    vec![
        Row::file("check, floor", PLANT, &[3, 4, 6], "check"),
        Row::file("traffic rules", PLANT, &[3, 4], "synthesize --property no_collision --property no_gridlock"),
        Row::file("delivery time, floor", PLANT, &[2, 3], "check --property delivery_time"),
        Row::generated("collision search, floor", "vehicles.ron", vehicles, &[30, 300], "check"),
        Row::generated("simulate 1,000 rounds, floor", "vehicles.ron", vehicles, &[30, 300], "simulate --steps 1000"),
        Row::file("simulate 1,000 rounds", DISTRIBUTOR, &[10, 100], "simulate --steps 1000"),
        Row::generated("replay a scenario, floor", "steps.ron", steps, &[10_000, 100_000], "simulate --scenario long"),
        Row::generated("import a map, floor", "places.map", map, &[5_700, 57_000], "convert OUT.ron"),
        Row::generated("import LIF, floor", "nodes.json", lif, &[3_000, 30_000], "convert OUT.ron"),
        Row::generated("open and save, floor", "places.ron", places, &[5_700, 57_000], "convert OUT.ron"),
        Row::generated("export LIF, floor", "places.ron", places, &[5_700, 57_000], "convert OUT.json"),
    ]
}

fn each(count: usize, entry: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(entry)).join(",\n")
}

/// A project whose floor is a grid 50 places wide, with more fields of the floor and of the project.
fn hall(count: usize, floor: &str, rest: &str) -> String {
    let places = each(count, |at| format!(r#"(name: "p{at}", at: ({}, {}))"#, at % 50, at / 50));
    let lanes = (0..count).flat_map(|at| [(at, at + 50)].into_iter().chain((at % 50 < 49).then_some((at, at + 1))));
    let lanes = lanes.filter(|(_, to)| *to < count);
    let lanes: String =
        lanes.map(|(from, to)| format!("(from: \"p{from}\", to: \"p{to}\", two_way: true),\n")).collect();
    format!("(version: 1, floor: (places: [{places}], lanes: [{lanes}], {floor}), {rest})")
}

fn places(count: usize) -> String {
    hall(count, "", "")
}

fn vehicles(count: usize) -> String {
    hall(2_500, &format!(r#"fleets: [(name: "Vehicle", count: "{count}", routing: Free)]"#), "")
}

/// One vehicle drives to and fro.
fn steps(count: usize) -> String {
    let steps = each(count, |step| format!(r#"(does: ["Vehicle[1].move(p{})"])"#, (step + 1) % 2));
    let fleet = r#"fleets: [(name: "Vehicle", routing: Free, vehicles: [(start: "p0")])]"#;
    hall(100, fleet, &format!(r#"scenarios: [(name: "long", steps: [{steps}])]"#))
}

fn map(places: usize) -> String {
    let row = ".".repeat(100) + "\n";
    format!("height {}\nwidth 100\nmap\n{}", places / 100, row.repeat(places / 100))
}

/// A ring, with something to keep on each edge.
fn lif(count: usize) -> String {
    let nodes = each(count, |at| {
        let (y, x) = (at as f64 / count as f64 * std::f64::consts::TAU).sin_cos();
        format!(r#"{{"nodeId": "node {at}", "nodePosition": {{"x": {:.3}, "y": {:.3}}}}}"#, 5e3 * x, 5e3 * y)
    });
    let edges = each(count, |at| {
        let kept = r#""vehicleTypeEdgeProperties": [{"vehicleTypeId": "cart", "maxSpeed": 1.5}]"#;
        format!(
            r#"{{"edgeId": "e{at}", "startNodeId": "node {at}", "endNodeId": "node {}", {kept}}}"#,
            (at + 1) % count
        )
    });
    format!(r#"{{"layouts": [{{"nodes": [{nodes}], "edges": [{edges}]}}]}}"#)
}
