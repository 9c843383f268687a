//! The report of what is on the screen.

use crate::user::User;

#[test]
fn a_report_is_of_current_verdicts_only() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), User::with_distributor().without_rechecks());
    user.tick(&["Receiver.collect", "Receiver.stay"]);
    user.click("Synthesize");
    user.run("Export a report");
    user.answer_with_path(&folder.path().join("page.html"));
    user.click("OK");
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains("Config-settings in force") && page.contains("knows_alone") && !page.contains("✗ fails"));
    user.set_receivers("3");
    user.click("File");
    assert!(user.obstacle("Export a report").is_some_and(|reason| reason.starts_with("Check first")));
}

#[test]
fn a_model_is_exported_for_prism_from_the_menu() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), User::with_distributor());
    user.choose("File", "Export the model for PRISM…");
    user.answer_with_path(&folder.path().join("model"));
    assert!(std::fs::read_to_string(folder.path().join("model.prism")).unwrap().contains("endmodule"));
}

#[test]
fn a_report_names_the_properties_as_they_are_now() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), User::with_distributor().without_rechecks());
    user.click("Check");
    user.click("exclusive: fails");
    user.click("Inspector tab");
    user.enter_in("Name", "one_by_one");
    user.enter_in("Description", "Nobody jostles.");
    user.run("Export a report");
    user.answer_with_path(&folder.path().join("page.html"));
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    let row = page.lines().find(|line| line.contains("<th>one_by_one</th>")).expect("the new name has a row");
    assert!(row.contains("✗ fails") && row.contains("Nobody jostles.") && !page.contains("exclusive<"));
}
