use std::sync::Arc;

use super::*;
use crate::check::{Question, Verdict, check};
use crate::control::Control;

pub(super) fn distributor() -> Project {
    project::read(ALL[0]).unwrap()
}

pub(super) fn with_size(n: i64) -> Options {
    Options { constants: vec![("N".into(), n)], ..Options::default() }
}

/// The counts are those of the same system written in ISPL.
#[test]
fn distributor_has_the_known_number_of_states() {
    for (n, states) in [(2, 106), (3, 1112)] {
        let model = compile(&distributor(), &with_size(n)).unwrap();
        assert!(model.faults.is_empty() && model.warnings.is_empty());
        assert!(model.properties.iter().all(|property| property.formula.is_ok() && property.faults.is_empty()));
        assert_eq!(explore(&model).states.len(), states);
    }
}

pub(super) const AUCTION: &str = include_str!("../../../../sample-projects/auction.ron");
pub(super) const DOCK: &str = include_str!("../../../../sample-projects/dock-booking.ron");

pub(super) const ALL: [&str; 3] = [
    include_str!("../../../../sample-projects/distributor.ron"),
    include_str!("../../../../sample-projects/charger.ron"),
    include_str!("../../../../sample-projects/packing-line.ron"),
];

#[test]
fn samples_have_no_mistakes_and_reach_no_fault() {
    for text in ALL {
        let model = compile(&project::read(text).unwrap(), &Options::default()).unwrap();
        assert_eq!(model.warnings, []);
        model.properties.iter().for_each(|property| assert_eq!(property.formula.as_ref().err(), None));
        assert_eq!(explore(&model).faults, BTreeSet::new());
    }
}

/// `+` for each property that holds and `-` for each that fails, then the same for freedom from deadlock.
fn verdicts(project: &Project) -> String {
    let model = Arc::new(compile(project, &Options::default()).unwrap());
    let report = check(&model, &Question::whole(&model), &Control::default(), |_, _| {});
    let answers = report.properties.iter().map(|(_, answer)| answer).chain(&report.deadlock);
    String::from_iter(answers.map(|answer| match answer.verdict {
        Verdict::Holds => '+',
        Verdict::Fails => '-',
        Verdict::Value | Verdict::Unknown(_) | Verdict::Error(_) => '?',
    }))
}

#[test]
fn samples_do_what_their_comments_say() {
    let [distributor, mut charger, mut packing] = ALL.map(|text| project::read(text).unwrap());
    assert_eq!([&distributor, &charger, &packing].map(verdicts), ["----++", "+++++", "+-++"]);
    charger.templates[0].strongly_fair.clear();
    assert_eq!(verdicts(&charger), "++-++");
    packing.constants[2].value = 4;
    assert_eq!(verdicts(&packing), "--++");
    packing.templates[0].transitions[0].guard = "stock > 0".into();
    assert!(verdicts(&packing).starts_with("???"));
}
