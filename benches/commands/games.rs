//! Budgets, probabilities and exports.

use crate::row::Row;

pub fn rows() -> Vec<Row> {
    let (jamming, arms) = ("sample-projects/jamming.ron", "sample-projects/pick-and-place.ron");
    vec![
        Row::file("probability, crowd", jamming, &[5, 50], "check --property delivery"),
        Row::file("probability, counted", arms, &[6, 12], "check --property in_time"),
        Row::file("probability, counted", "benches/models/coin.ron", &[], "check --property all_heads"),
        Row::file("probability", "benches/models/hoists.ron", &[3, 4], "check --property at_all"),
        Row::file("probability, deadline", "benches/models/hoists.ron", &[3, 4], "check --property in_time"),
        Row::generated("probability, slow to mix", "walk.ron", walk, &[10_000, 100_000], "check --property ever"),
        Row::generated("probability, long deadline", "walk.ron", walk, &[10, 100], "check --property in_an_age"),
        Row::generated("least budget for F", "rover.ron", rover, &[300, 1_000], "check --property across"),
        Row::generated("least budget for G", "rover.ron", rover, &[300, 1_000], "check --property for_ever"),
        Row::generated(
            "least budgets, two resources",
            "shuttle.ron",
            shuttle,
            &[100, 1_000],
            "check --property cheapest",
        ),
        Row::generated("strategy", "shuttle.ron", shuttle, &[10, 100], "check --property cheapest --strategy"),
        Row::file("sweep", "sample-projects/leach.ron", &[], "check --sweep ITERATIONS=1..100"),
        Row::file("export, ISPL", "sample-projects/distributor.ron", &[10, 100], "convert OUT.ispl"),
        Row::file("export, PRISM", arms, &[2, 4], "convert OUT.prism"),
    ]
}

/// A fair walk from the middle of a line to one of its ends.
fn walk(length: usize) -> String {
    format!(
        r#"(version: 1, allow_deadlocks: true,
            environment: (variables: [(name: "x", domain: "0..{length}", initial: "{length} / 2", shown_to: All)]),
            templates: [(name: "Walker", states: [(name: "on", initial: true)], transitions: [
                (from: "on", action: "step", guard: "x > 0 and x < {length}", outcomes: [
                    (to: "on", probability: "1/2", effects: "x += 1"), (to: "on", probability: "1/2", effects: "x -= 1"),
                ])])],
            properties: [
                (name: "ever", formula: "P=? [F x == 0]"),
                (name: "in_an_age", formula: "P=? [X F<=4000000000 x == 0]"),
            ])"#
    )
}

/// A square grid with uneven costs and 25 chargers.
fn rover(side: usize) -> String {
    let (last, gap) = (side - 1, side / 5);
    let step = |(action, guard, effects, cost): (&str, String, &str, &str)| {
        format!(
            r#"(from: "on", action: "{action}", guard: "{guard}", cost: "energy: {cost}",
                outcomes: [(to: "on", effects: "{effects}")]),"#
        )
    };
    let steps = [
        ("east", format!("x < {last}"), "x += 1", "1 + (x * 7 + y * 13) % 5"),
        ("west", "x > 0".to_owned(), "x -= 1", "1 + (x * 3 + y * 11) % 4"),
        ("north", format!("y < {last}"), "y += 1", "1 + (x * x + y * 5) % 7"),
        ("south", "y > 0".to_owned(), "y -= 1", "1 + (x + y * y) % 3"),
        ("charge", format!("x % {gap} == {gap} / 2 and y % {gap} == {gap} / 2"), "", "-20"),
    ];
    format!(
        r#"(version: 1, resources: [(name: "energy")],
            templates: [(name: "Rover", variables: [(name: "x", domain: "0..{last}"), (name: "y", domain: "0..{last}")],
                states: [(name: "on", initial: true)], transitions: [{}])],
            properties: [
                (name: "across", formula: "<Rover : energy=?> F (Rover.x == {last} and Rover.y == {last})"),
                (name: "for_ever", formula: "<Rover : energy=?> G true"),
            ])"#,
        steps.map(step).concat()
    )
}

fn shuttle(trips: usize) -> String {
    let mut project =
        cellwright_engine::project::read(include_str!("../../sample-projects/shuttle.ron")).expect("a sample");
    project.constants.iter_mut().filter(|constant| constant.name == "TRIPS").for_each(|it| it.value = trips as i64);
    cellwright_engine::project::write(&project, None)
}
