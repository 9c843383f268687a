//! The canvas and the inspector.

use cellwright::samples::SAMPLES;
use cellwright_engine::project;
use egui::{Key, Modifiers, vec2};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::user::{User, file};

#[test]
fn a_rubber_band_moves_its_states_in_one_undo_step() {
    let mut user = User::with_distributor();
    let before = user.project().clone();
    let band = user.rect("State waiting").union(user.rect("State trying")).expand(14.0);
    user.drag(band.left_top(), band.right_bottom());
    user.drag_state("trying", vec2(0.0, -25.0));
    let moved = user.template().states.iter().zip(&before.templates[0].states).map(|(new, old)| new.at != old.at);
    assert_eq!(moved.collect::<Vec<_>>(), [true, true, false]);
    user.command(Key::Z);
    assert_eq!(*user.project(), before);
}

#[test]
fn escape_puts_a_dragged_state_back() {
    let mut user = User::with_distributor();
    let (before, centre) = (user.project().clone(), user.rect("State full").center());
    user.hold_and_move(centre, centre + vec2(0.0, 60.0));
    assert_ne!(*user.project(), before);
    user.press(Modifiers::NONE, Key::Escape);
    assert_eq!(*user.project(), before);
}

#[test]
fn a_state_keeps_its_arrows_while_its_name_passes_through_another() {
    let mut user = User::with_distributor();
    user.click("State trying");
    user.fill("Name", "waiting");
    user.expect(&["Another state has this name."]);
    user.type_text("_long");
    user.expect(&["Arrow collect from waiting_long"]);
    let targets: Vec<&str> =
        user.template().transitions.iter().map(|transition| transition.outcomes[0].to.as_str()).collect();
    assert_eq!(targets, ["waiting", "waiting_long", "waiting_long", "collecting", "collecting", "waiting"]);
}

#[test]
fn a_problem_leads_to_its_field_and_blocks_check_with_a_reason() {
    let mut user = User::with_distributor();
    user.click("Arrow collect from trying");
    user.fill("Guard", "goo");
    user.click("Project");
    assert!(user.obstacle("Check").unwrap().contains("errors"));
    for way in ["Check", "Error in Receiver › collect"] {
        user.click("Project");
        user.click(way);
        assert_eq!(user.widget("Guard").value().as_deref(), Some("goo"));
    }
    user.click("Project");
    user.press(Modifiers::NONE, Key::F5);
    user.expect(&["The model has errors", "goo"]);
}

#[test]
fn no_command_changes_the_project_under_a_drag() {
    let mut user = User::with_distributor();
    let label = user.centre("Arrow ask from waiting");
    user.hold_and_move(label, label + vec2(0.0, 40.0));
    user.press(Modifiers::NONE, Key::Delete);
    let actions = user.template().transitions.iter().map(|transition| &transition.action);
    assert!(actions.eq(["rest", "ask", "stay", "collect", "stay", "leave"]));
}

#[test]
fn text_is_laid_out_at_the_zoomed_size() {
    let mut user = User::with_distributor();
    (0..6).for_each(|_| user.press(Modifiers::NONE, Key::Plus));
    user.run("collecting");
    let zoom = user.rect("State collecting").height() / 42.0;
    let size = user.harness.output().shapes.iter().find_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) if text.galley.text() == "collecting" && text.galley.size().y > 40.0 => {
            Some(text.galley.job.sections[0].format.font_id.size)
        }
        _ => None,
    });
    assert!(zoom > 4.0 && (size.unwrap() - 15.0 * zoom).abs() < 1.0, "{zoom} {size:?}");
}

#[test]
fn random_gestures_undo_to_the_same_bytes() {
    let (_folder, path) = file("random.ron", SAMPLES[0].text);
    let mut user = User::with_file(&path);
    let mut chance = ChaCha8Rng::seed_from_u64(7);
    for turn in 0..40 {
        let mut state = || user.template().states.choose(&mut chance).unwrap().name.clone();
        let (one, other) = (state(), state());
        match chance.random_range(0..12) {
            0 => user.drag_state(&one, vec2(chance.random_range(10.0..40.0), chance.random_range(-40.0..40.0))),
            1 => user.connect(&one, &other),
            2 => user.double_click(user.rect(&format!("State {one}")).center() + vec2(90.0, 60.0)),
            3 => {
                user.click(&format!("State {one}"));
                user.fill("Name", &format!("s{turn}"));
            }
            4..9 => {
                user.click(&format!("State {one}"));
                user.run(["duplicate", "colour pink", "add a note", "add a loop", "final or not"][turn % 5]);
            }
            9 => {
                user.connect(&one, &other);
                user.press(Modifiers::NONE, Key::Enter);
                user.drag(user.centre("Head of the arrow"), user.centre(&format!("State {one}")));
            }
            _ if user.template().states.len() > 2 => {
                user.click(&format!("State {one}"));
                user.press(Modifiers::NONE, Key::Delete);
            }
            _ => {}
        }
        user.click("Zoom to fit");
        let saved = project::write(user.project(), Some(SAMPLES[0].text));
        assert_eq!(project::read(&saved).as_ref(), Ok(user.project()));
    }
    user.expect(&["unsaved changes"]);
    while user.obstacle("Undo").is_none() {
        user.command(Key::Z);
    }
    user.command(Key::S);
    assert_eq!(std::fs::read_to_string(path).unwrap(), SAMPLES[0].text);
}

#[test]
fn a_model_is_built_from_a_new_project_with_the_tree_and_the_inspector() {
    let mut user = User::at_start();
    user.click("New");
    for list in ["Constants", "Types", "Propositions", "Groups", "Fairness"] {
        user.click(&format!("Add to {list}"));
    }
    user.click("Template Agent in the tree");
    user.fill("Count", "N1");
    user.double_click(user.rect("State idle").center() + vec2(300.0, 0.0));
    user.type_text("busy");
    user.connect("idle", "busy");
    user.type_text("start");
    user.click("Add an outcome");
    user.click("Environment Environment in the tree");
    user.click("Add a variable");
    user.type_text("started");
    user.fill("One per", "Agent");
    user.choose("Shown to", "Each agent its own");
    user.click("Environment Environment in the tree");
    user.click("Add a reaction");
    user.type_text("Agent[i].start");
    user.fill("Effects", "started[i] := true");
    user.click("Add a property");
    user.fill("Formula", "AG(Agent[1].busy -> started[1])");
    user.click("Check");
    // Both agents start in the first round, and each then is idle or busy: 1 + 2 * 2 states.
    user.expect(&[
        "No errors",
        "5 reachable states",
        "property1: holds",
        "no deadlock: fails",
        "1 fairness assumption",
    ]);
}

#[test]
fn a_machine_that_grows_stays_in_its_row() {
    let mut user = User::with_distributor();
    user.click("State trying");
    let nudge = egui::Event::Key {
        key: Key::ArrowRight,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    user.harness.input_mut().events.extend(vec![nudge; 80]);
    user.settle();
    let is_beside = |user: &User| user.rect("State full").right() < user.rect("State waiting").left();
    assert!(is_beside(&user));
    user.press(Modifiers::NONE, Key::F);
    assert!(!is_beside(&user));
}
