//! The sentence, the tree and the runs side by side.

use crate::user::User;

fn watching(property: &str) -> User {
    let mut user = User::with_distributor().without_rechecks();
    user.click("Check");
    user.click(&format!("{property}: fails"));
    user
}

#[test]
fn a_knowledge_failure_plays_two_runs_side_by_side() {
    let mut user = watching("knows_alone");
    user.expect(&["Run 1 at step 0", "Run 2 at step 0"]);
    assert!(user.rect("Drawing of run 1").right() <= user.rect("Drawing of run 2").left());
    user.wait(6);
    user.expect(&[
        "At step 2, go[1] is true, yet Receiver[1] does not know that go[2] is false",
        "Run 1 at step 2",
        "Run 2 at step 4",
        "The same to Receiver[1], and this is where knowledge fails.",
        "Distributor.go[2] differs: false or true, hidden from Receiver[1]",
        "Distributor.go[1] is true in both, seen by Receiver[1]",
    ]);
    assert!(!user.sees("different to Receiver[1]"));
    user.click("Row of run 1 step 1 and run 2 step 1: the same to Receiver[1]");
    user.expect(&["Run 1 at step 1", "Run 2 at step 1", "Receiver[2].state differs: waiting or trying, hidden from"]);
    user.expect_rest();
}

#[test]
fn the_user_takes_over_either_run() {
    let mut user = watching("knows_alone");
    user.wait(6);
    user.click("Run 1 at step 2");
    user.click("Take over at step 2");
    assert!(!user.sees("Side by side tab") && !user.sees("Evidence tab"));
    user.click("Step");
    user.expect(&["Step 3 of 3", "Canvas"]);
}

#[test]
fn a_nested_formula_unfolds_as_a_tree_that_leads_to_its_steps() {
    let mut user = watching("served");
    user.click("Show why");
    user.expect(&[
        "At step 1, Receiver[1] is in the state trying, yet from step 1 on, Receiver[1] is not in the state collecting",
        "AF Receiver[1].collecting fails at step 1: the run loops from step",
        "Receiver[1].collecting fails forever from step 1",
    ]);
    user.click("AG (Receiver[1].trying -> AF Receiver[1].collecting) fails at step 0");
    user.expect(&["Step 0 of", "Take over at step 0"]);
    user.click("Receiver[1].trying holds at step 1");
    user.expect(&["Step 1 of", "Take over at step 1"]);
    user.click("Fold AF Receiver[1].collecting");
    assert!(!user.sees("fails forever") && user.sees("trying holds at step 1"));
}

#[test]
fn evidence_is_out_of_date_once_its_formula_is_edited() {
    let mut user = watching("served");
    user.fill("Formula", "true");
    user.click("Evidence tab");
    user.expect(&["Out of date: the formula has changed."]);
    user.command(egui::Key::Z);
    assert!(!user.sees("Out of date"));
}

#[test]
fn a_floor_is_drawn_once_for_each_run() {
    let plant = include_str!("../../sample-projects/plant.ron");
    let mut project = cellwright_engine::project::read(plant).unwrap();
    project.constants.iter_mut().filter(|constant| constant.name == "N").for_each(|constant| constant.value = 1);
    project.properties.truncate(1);
    let property = &mut project.properties[0];
    (property.name, property.formula, property.off) =
        ("knows".to_owned(), "AG K(Door, not arrived(Vehicle[1]))".to_owned(), false);
    let mut user = User::with_text("plant.ron", &cellwright_engine::project::write(&project, None));
    user.click("Check");
    user.click("knows: fails");
    user.expect(&["Drawing of run 1", "Drawing of run 2"]);
    assert_eq!(user.texts().iter().filter(|text| text.starts_with("Vehicle[1] at ")).count(), 2, "{:#?}", user.texts());
}
