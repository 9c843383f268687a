//! A project that is written as ISPL and read back has the same verdicts and states.

use std::sync::Arc;

use cellwright_engine::check::{Question, Report, Verdict, check};
use cellwright_engine::control::Control;
use cellwright_engine::model::{Fairness, Model};
use cellwright_engine::project::{self, Setting};
use cellwright_engine::source::{Options, Source};
use cellwright_engine::{export, ispl};

use crate::random::{Case, Logics};
use crate::seeds;

fn answers(model: &Arc<Model>) -> (Report, Vec<Verdict>) {
    let question = Question { properties: model.properties.indices().collect(), ..Question::default() };
    let report = check(model, &question, &Control::default(), |_, _| {});
    let verdicts = report.properties.iter().map(|(_, answer)| answer.verdict.clone()).collect();
    (report, verdicts)
}

/// Whether the model could be written. It must be unless it has a fault or strong fairness.
fn round_trip(model: &Arc<Model>, name: &str) -> bool {
    let (report, verdicts) = answers(model);
    let has = |kind: fn(&Fairness) -> bool| model.fairness.iter().any(kind);
    let written = export::ispl(model, &Vec::from_iter(model.properties.indices()), &Control::default());
    if report.fault.is_some() || has(|fairness| matches!(fairness, Fairness::Strong(..))) {
        assert!(written.unwrap_err().message.starts_with("ISPL cannot express"), "{name}");
        return false;
    }
    let text = written.unwrap_or_else(|refusal| panic!("{refusal}\n{name}")).text;
    let (read_back, its_verdicts) = answers(&Arc::new(ispl::compile(&text, &Options::default()).unwrap()));
    assert_eq!(its_verdicts, verdicts, "{name}\n{text}");
    if !has(|fairness| matches!(fairness, Fairness::Weak(..))) {
        assert_eq!(read_back.reachable_states, report.reachable_states, "{name}\n{text}");
    }
    true
}

#[test]
fn random_projects_keep_their_verdicts() {
    let (mut tried, mut written) = (0, 0);
    for seed in seeds(160).map(|seed| 2 * seed + 1) {
        let logics = [Logics::Ctl, Logics::Settings, Logics::Linear, Logics::Strategies][seed as usize / 2 % 4];
        let case = Case::new(seed, logics);
        // A setting can leave an agent without a legal action.
        let setting = Setting { agent: "R".into(), action: "a".into(), guard: "o".into() };
        let options =
            Options { settings: Vec::from_iter(seed.is_multiple_of(3).then_some(setting)), ..Options::default() };
        let mut model = case.source.compile(&options).unwrap();
        let (_, verdicts) = answers(&Arc::new(model.clone()));
        let mut is_decided = verdicts.iter().map(|verdict| !matches!(verdict, Verdict::Unknown(_)));
        model.properties.retain(|_| is_decided.next().unwrap());
        if !model.properties.is_empty() {
            tried += 1;
            written += usize::from(round_trip(&Arc::new(model), &format!("{:?} {case}", options.settings)));
        }
    }
    assert!(4 * written > tried, "{written} of {tried}");
}

#[test]
fn random_protocols_keep_their_verdicts() {
    let cases = seeds(24).filter_map(|seed| Case::mailing(seed, Logics::Ctl));
    assert!(cases.filter(|case| round_trip(&case.model, &case.to_string())).count() > 3);
}

fn compiled(text: &str) -> Arc<Model> {
    Arc::new(Source::Project(Box::new(project::read(text).unwrap())).compile(&Options::default()).unwrap())
}

#[test]
fn samples_keep_their_verdicts() {
    let charger = include_str!("../../../sample-projects/charger.ron");
    assert!(!round_trip(&compiled(charger), "charger"));
    for text in [
        include_str!("../../../sample-projects/distributor.ron"),
        include_str!("../../../sample-projects/packing-line.ron"),
        include_str!("../../../sample-projects/cell.ron"),
        &include_str!("../../../sample-projects/auction.ron").replace("value: 3", "value: 2"),
        &include_str!("../../../sample-projects/dock-booking.ron").replace("value: 30", "value: 1"),
        &charger.replace("strongly_fair:", "weakly_fair:"),
        include_str!("models/awkward.ron"),
    ] {
        assert!(round_trip(&compiled(text), text));
    }
}

#[test]
fn refusals_name_the_construct() {
    for (old, new, construct) in [
        ("AF<=3", "AF<=51", "a deadline of more than 50 rounds"),
        ("-3..2", "-3..3000000000", "a range with numbers beyond 2147483647"),
        ("\"0..5\"", "\"0..50000\"", "a division, an index or a choice of values that has more than 4096 cases"),
        ("AG owner != none -> true", "AG 1 / Agent[1].load > 0", "a model fault, and one is reachable"),
    ] {
        let model = compiled(&include_str!("models/awkward.ron").replace(old, new));
        let refusal =
            export::ispl(&model, &Vec::from_iter(model.properties.indices()), &Control::default()).unwrap_err();
        assert!(refusal.message.starts_with(&format!("ISPL cannot express {construct}")), "{refusal}");
        assert_ne!(refusal.place, Default::default());
    }
}
