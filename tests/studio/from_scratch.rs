//! The distributor, drawn from an empty project with the pointer and the keyboard alone.

use egui::{Key, Modifiers, vec2};

use crate::user::User;

#[test]
fn the_distributor_is_drawn_from_an_empty_project() {
    let mut user = User::at_start();
    user.click("New");
    draw_receiver(&mut user);
    draw_distributor(&mut user);
    user.click("System tab");
    for variable in ["req", "go"] {
        user.drag(user.centre(&format!("Environment: {variable}[")), user.centre("Title of Receiver"));
    }
    user.expect(&["sees its own req", "sees its own go", "No errors"]);
    user.press(Modifiers::NONE, Key::F5);
    user.expect(&["106 reachable states"]);
}

fn draw_receiver(user: &mut User) {
    user.click("Template Agent in the tree");
    user.fill("Name", "Receiver");
    user.fill("Count", "2");
    user.double_click(user.centre("State idle"));
    user.enter("waiting");
    for (name, offset) in [("trying", vec2(300.0, 0.0)), ("collecting", vec2(150.0, 180.0))] {
        user.double_click(user.centre("State waiting") + offset);
        user.enter(name);
    }
    for (from, action, to) in [
        ("waiting", "rest", "waiting"),
        ("waiting", "ask", "trying"),
        ("trying", "stay", "trying"),
        ("trying", "collect", "collecting"),
        ("collecting", "stay", "collecting"),
        ("collecting", "leave", "waiting"),
    ] {
        user.connect(from, to);
        user.enter(action);
    }
}

fn draw_distributor(user: &mut User) {
    user.click("Environment tab");
    user.double_click(user.centre("Canvas") - vec2(150.0, 0.0));
    user.enter("empty");
    user.double_click(user.centre("State empty") + vec2(340.0, 0.0));
    user.enter("full");
    for name in ["req", "go"] {
        user.run("add a variable to the environment");
        user.type_text(name);
        user.fill("One per", "Receiver");
    }
    user.connect("empty", "full");
    user.enter("grant(i in Receiver) [req[i]] / req[i] := false; go[i] := true");
    user.connect("full", "empty");
    user.enter("serve");
    user.fill("Condition", "exists i in Receiver: does(Receiver[i].leave)");
    for (trigger, effects) in [("Receiver[i].ask", "req[i] := true"), ("Receiver[i].leave", "go[i] := false")] {
        user.click("Title of Environment");
        user.click("Add a reaction");
        user.type_text(trigger);
        user.fill("Effects", effects);
    }
}
