//! Reshaping, copying and arranging on the canvas, and the command palette.

use cellwright::samples::SAMPLES;
use cellwright_engine::project::{self, Colour, Point, Route};
use egui::{Key, Modifiers, vec2};

use crate::user::{User, file};

const ASK: usize = 1;

fn positions(user: &User) -> Vec<Point> {
    user.template().states.iter().map(|state| state.at.unwrap()).collect()
}

fn names(user: &User) -> Vec<&str> {
    user.template().states.iter().map(|state| state.name.as_str()).collect()
}

#[test]
fn either_end_of_an_arrow_can_be_dragged_to_another_state() {
    let mut user = User::with_distributor();
    user.click("Arrow ask from waiting");
    user.drag(user.centre("Head of the arrow"), user.centre("State collecting"));
    user.drag(user.centre("Tail of the arrow"), user.centre("State trying"));
    let ask = user.template().transitions[ASK].clone();
    assert_eq!((ask.from.as_str(), ask.outcomes[0].to.as_str()), ("trying", "collecting"));
    user.drag(user.centre("Head of the arrow"), user.centre("State empty"));
    assert_eq!(user.template().transitions[ASK], ask, "a state of another machine is no end");
}

#[test]
fn bends_labels_colours_and_notes_are_saved_and_leave_verdicts_current() {
    let (_folder, path) = file("drawn.ron", SAMPLES[0].text);
    let mut user = User::with_file(&path);
    user.click("Check");
    let middle = user.centre("State waiting").lerp(user.centre("State trying"), 0.5);
    user.drag(middle, middle + vec2(0.0, 40.0));
    assert!(user.centre("Bend 1 of the arrow").distance(middle + vec2(0.0, 40.0)) < 2.0);
    let label = user.centre("Arrow ask from waiting");
    user.drag(label, label + vec2(25.0, -60.0));
    assert!(user.centre("Arrow ask from waiting").distance(label + vec2(25.0, -60.0)) < 2.0);
    user.run("colour teal");
    user.run("add a note");
    user.enter("Asks <once>");
    user.expect(&["Note Asks <once>", "exclusive: fails"]);
    assert!(!user.sees("out of date"), "{:#?}", user.texts());
    user.command(Key::S);
    let saved = project::read(&std::fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!((&saved, saved.templates[0].transitions[ASK].colour), (user.project(), Some(Colour::Teal)));

    user.click("Arrow ask from waiting");
    user.double_click(user.centre("Bend 1 of the arrow"));
    assert!(user.template().transitions[ASK].route.bends.is_empty());
    user.right_click("Arrow ask from waiting");
    user.click("Reset bends and labels");
    assert_eq!(user.template().transitions[ASK].route, Route::default());
}

#[test]
fn a_dragged_state_lines_up_with_another_and_changes_one_line() {
    let (_folder, path) = file("moved.ron", SAMPLES[0].text);
    let mut user = User::with_file(&path);
    let below_trying = egui::pos2(user.centre("State trying").x - 3.0, user.centre("State collecting").y);
    user.drag(user.centre("State collecting"), below_trying);
    user.press(Modifiers::NONE, Key::ArrowUp);
    user.press(Modifiers::SHIFT, Key::ArrowRight);
    user.command(Key::S);
    assert_eq!(std::fs::read_to_string(path).unwrap(), SAMPLES[0].text.replace("(130, 200)", "(261, 190)"));
}

#[test]
fn states_are_aligned_distributed_and_arranged_in_one_step_each() {
    let mut user = User::with_distributor();
    user.click("Receiver tab");
    user.click("State collecting");
    user.press(Modifiers::NONE, Key::ArrowLeft);
    user.command(Key::A);
    user.run("distribute horiz");
    user.run("align row");
    let in_a_row = [Point(0.0, 100.0), Point(260.0, 100.0), Point(130.0, 100.0)];
    assert_eq!(positions(&user), in_a_row);
    user.command(Key::L);
    assert_ne!(positions(&user), in_a_row);
    user.command(Key::Z);
    assert_eq!(positions(&user), in_a_row);
}

#[test]
fn what_is_cut_from_one_project_is_pasted_into_another_with_its_arrows() {
    let mut user = User::with_distributor();
    user.click("Receiver tab");
    user.command(Key::A);
    let text = user.cut();
    assert!(user.template().states.is_empty());

    let mut other = User::at_start();
    other.click("New");
    other.paste("not a project");
    other.expect(&["The clipboard holds no part of a project."]);
    other.paste(&text);
    other.paste(&text);
    assert_eq!(names(&other), ["idle", "waiting", "trying", "collecting", "waiting_2", "trying_2", "collecting_2"]);
    assert_eq!(other.template().states.iter().filter(|state| state.initial).count(), 1);
    other.expect(&["Arrow collect from trying_2", "No errors"]);
    other.command(Key::Z);
    assert_eq!((names(&other).len(), other.template().transitions.len()), (4, 6));
}

#[test]
fn a_template_and_an_arrow_can_be_duplicated() {
    let mut user = User::with_distributor();
    user.click("Arrow ask from waiting");
    user.command(Key::D);
    assert_eq!((names(&user).len(), &user.template().transitions[6]), (3, &user.template().transitions[ASK]));
    user.click("Template Receiver in the tree");
    user.command(Key::D);
    let copy = &user.project().templates[1];
    assert_eq!((copy.name.as_str(), &copy.transitions), ("Receiver_2", &user.template().transitions));
}

#[test]
fn names_and_labels_are_typed_on_the_canvas() {
    let mut user = User::with_distributor();
    user.double_click(user.centre("Arrow ask from waiting"));
    user.enter("beg [!req] / go[self] := false");
    let beg = user.template().transitions[ASK].clone();
    assert_eq!([&beg.action, &beg.guard, &beg.outcomes[0].effects], ["beg", "!req", "go[self] := false"]);
    assert_eq!(user.project().environment.reactions[0].on, "Receiver[i].beg");
    let before = user.project().clone();
    user.click("State trying");
    user.press(Modifiers::NONE, Key::F2);
    user.type_text("hoping");
    user.expect(&["Arrow collect from hoping"]);
    assert!(user.project().properties[0].formula.contains("Receiver[i].hoping"));
    user.press(Modifiers::NONE, Key::Escape);
    assert_eq!(*user.project(), before);
}

#[test]
fn an_arrow_that_ends_on_an_empty_spot_makes_a_state_in_the_same_undo_step() {
    let mut user = User::at_start();
    user.click("New");
    let (before, rim) = (user.project().clone(), user.rect("State idle").right_center());
    user.drag(rim, rim + vec2(240.0, 0.0));
    assert_eq!(
        (names(&user), user.template().transitions[0].outcomes[0].to.as_str()),
        (vec!["idle", "state1"], "state1")
    );
    user.command(Key::Z);
    assert_eq!(*user.project(), before);
}

#[test]
fn the_palette_goes_to_elements_and_says_why_a_command_is_unavailable() {
    let mut user = User::with_distributor();
    user.run("serve from full");
    assert_eq!(user.widget("Action").value().as_deref(), Some("serve"));
    user.run("distribute vert");
    user.expect(&["Select three or more states."]);
    user.press(Modifiers::NONE, Key::Escape);
    let canvas = user.rect("Canvas");
    user.run("hide panels");
    assert!(user.rect("Canvas").contains_rect(canvas) && !user.sees("Problems tab"));
    user.run("larger interface");
    assert_eq!(user.harness.ctx.zoom_factor(), 1.1);
}

#[test]
fn an_exported_diagram_has_its_highlights_and_replaces_a_file_only_when_told_to() {
    let (_folder, path) = file("picture.svg", "precious");
    let mut user = User::with_distributor();
    user.command(Key::E);
    user.answer_with_path(&path);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");
    user.click("Overwrite");
    let svg = std::fs::read_to_string(&path).unwrap();
    // The tokens of both receivers, and the dashes of the arrows that are legal.
    for part in [">collecting</text>", ">1</text>", ">2</text>", r#"stroke-dasharray="7 4""#] {
        assert!(svg.contains(part), "no {part} in {svg}");
    }
}
