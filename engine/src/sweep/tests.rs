use std::ops::RangeInclusive;

use super::{Sweep, Table, summary};
use crate::budget::tests::{SHUTTLE, read};
use crate::check::Engine;
use crate::control::Control;
use crate::source::Options;

fn swept(constant: &str, range: RangeInclusive<i64>, formulas: &[&str], control: &Control) -> Result<Table, String> {
    let mut project = read(SHUTTLE);
    project.properties.truncate(1);
    let options = Options { formulas: formulas.iter().map(|text| (*text).to_owned()).collect(), ..Options::default() };
    let sweep =
        Sweep { constant: constant.to_owned(), range, only: None, open_environment: false, engine: Engine::Automatic };
    let mut table = sweep.table(&project, &options).map_err(|mistake| mistake.to_string())?;
    sweep.run(&project, &options, control, &mut |row, _| table.rows.push(row));
    Ok(table)
}

#[test]
fn a_value_that_does_not_compile_spoils_only_its_row() {
    let table = swept("TRIPS", -1..=1, &["-TRIPS < 0"], &Control::default()).unwrap();
    let cells = Vec::from_iter(table.rows.iter().map(|row| Vec::from_iter(row.answers.iter().map(summary))));
    assert_eq!(cells, [["error", "error"], ["(0, 0)", "fails"], ["(0, 2) (1, 1) (3, 0)", "holds"]]);
    let csv = table.csv();
    let lines = Vec::from_iter(csv.lines().filter(|line| !line.starts_with("-1,")));
    let expected = [
        "TRIPS,property,verdict,reachable states,energy,money,reason",
        "0,cheapest,value,2,0,0,",
        "0,'-TRIPS < 0,fails,2,,,",
        "1,cheapest,value,3,0,2,",
        "1,cheapest,value,3,1,1,",
        "1,cheapest,value,3,3,0,",
        "1,'-TRIPS < 0,holds,3,,,",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_stopped_sweep_leaves_its_rows_unknown() {
    let control = Control::default();
    control.cancel();
    let table = swept("TRIPS", 1..=3, &[], &control).unwrap();
    assert_eq!(Vec::from_iter(table.rows.iter().map(|row| summary(&row.answers[0]))), ["unknown"; 3]);
}

#[test]
fn a_range_that_cannot_be_swept_is_refused() {
    let refusal = |constant, first, last| swept(constant, first..=last, &[], &Control::default()).unwrap_err();
    assert!(refusal("TRIP", 1, 2).ends_with("no such constant; try \"TRIPS\""));
    assert!(refusal("TRIPS", 2, 1).ends_with("is empty"));
    assert!(refusal("TRIPS", i64::MIN, i64::MAX).ends_with("more than 10000 values"));
}

#[test]
fn a_delivery_has_its_times_in_the_table() {
    let row = read(
        r#"(version: 1, constants: [(name: "N", value: 1)], floor: (
            places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0))], lanes: [(from: "a", to: "b", two_way: true, rounds: 3)],
            stations: [(name: "West", places: ["a"]), (name: "East", places: ["b"])],
            fleets: [(name: "Cart", count: "N", vehicles: [(start: "a", cycle: ["East", "West"])])],
        ), properties: [(name: "time", formula: "delivery(Cart[1], West, East) =?")])"#,
    );
    let (only, options) = (Some(0.into()), Options::default());
    let sweep = Sweep { constant: "N".into(), range: 1..=1, only, open_environment: false, engine: Engine::Automatic };
    let mut table = sweep.table(&row, &options).unwrap();
    sweep.run(&row, &options, &Control::default(), &mut |row, _| table.rows.push(row));
    assert_eq!(summary(&table.rows[0].answers[0]), "3 rounds at best, 3 rounds at worst");
    assert!(table.csv().contains("rounds at best,rounds at worst") && table.csv().contains(",3,3,"));
}

#[test]
fn a_row_keeps_the_warnings_of_its_check() {
    let project = read(
        r#"(version: 1, constants: [(name: "N", value: 1)], fairness: ["x < N"], properties: [(name: "low", formula: "x < N")],
        environment: (variables: [(name: "x", domain: "0..1", initial: "any")]))"#,
    );
    let (constant, options) = ("N".to_owned(), Options::default());
    let sweep = Sweep { constant, range: 1..=2, only: None, open_environment: false, engine: Engine::Automatic };
    let mut table = sweep.table(&project, &options).unwrap();
    sweep.run(&project, &options, &Control::default(), &mut |row, _| table.rows.push(row));
    let expected = ["1,low,holds,2,\"some initial states have no fair run, and were not checked\"", "2,low,holds,2,"];
    assert_eq!(Vec::from_iter(table.csv().lines().skip(1)), expected);
}
