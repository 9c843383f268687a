//! Where features meet, a shortcut must agree with the plain check of one size, or refuse.

use crate::{Folder, Ran};

fn check(model: &str, options: &str, properties: &[&str]) -> Ran {
    let path = format!("{}/tests/cli/models/combinations/{model}.ron", env!("CARGO_MANIFEST_DIR"));
    let folder = Folder::new();
    folder.write("model.ron", std::fs::read(path).unwrap());
    folder.ask(&format!("check model.ron --json {options}"), properties)
}

#[test]
fn nothing_is_proved_that_has_an_error_at_some_size() {
    for (model, size) in [("allowed-premise", 4), ("filtered", 4), ("late-mistake", 4), ("sized-proposition", 21)] {
        assert_eq!(check(model, &format!("--set N={size}"), &[]).status, 2, "{model}");
        assert!(check(model, "--set N=any", &[]).verdicts().iter().all(|verdict| verdict != "holds"), "{model}");
    }
}

#[test]
fn a_named_condition_of_one_agent_reads_only_that_agents_element() {
    assert_eq!(check("owners-condition", "--set N=4", &[]).verdicts(), ["holds"]);
}

#[test]
fn a_named_condition_cannot_hide_an_agents_identity_from_the_abstraction() {
    let never_hit = ["<Node[1]> P>=1 [G<=2 !hit]"];
    assert_eq!(check("outer-index", "--set N=5", &never_hit).verdicts(), ["fails"]);
    assert_eq!(check("outer-index", "--set N=any", &never_hit).verdicts(), ["unknown"]);
}

#[test]
fn a_crowd_keeps_its_own_elements_of_the_environments_arrays() {
    assert_eq!(check("own-elements", "", &["P<=0 [F hit]", "AG !hit"]).verdicts(), ["fails", "fails"]);
}

#[test]
fn settings_are_not_written_into_guards_behind_a_lemmas_back() {
    let folder = Folder::new();
    folder.write("model.ron", include_str!("models/combinations/lemma-on-settings.ron"));
    let ran = folder.run("convert model.ron out.ron --configuration d");
    assert!(ran.status == 2 && ran.stderr.contains("this lemma speaks of the settings"), "{ran:?}");
}

#[test]
fn a_delivery_query_does_not_end_the_search_for_a_collision() {
    let folder = Folder::new();
    folder.run("sample plant");
    let ran =
        folder.ask("check plant.ron --json --set N=any", &["no_collision", "delivery(Vehicle[1], Store, Lathe) =?"]);
    assert_eq!(ran.verdicts()[0], "fails", "{ran:?}");
}

#[test]
fn an_answer_does_not_depend_on_the_property_before_it() {
    assert_eq!(check("hidden-choice", "", &["two"]).verdicts(), ["unknown"]);
    assert_eq!(check("hidden-choice", "", &[]).verdicts(), ["value", "unknown"]);
}
