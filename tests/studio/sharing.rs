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
