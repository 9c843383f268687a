use super::*;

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
