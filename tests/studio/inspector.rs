//! Help with typing, renaming, and building properties.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::NodeT;

use crate::user::User;

impl User {
    /// Goes down the menu beside a field.
    fn pick(&mut self, field: &str, path: &[&str]) {
        self.click(&format!("Choices for {field}"));
        for item in path {
            self.click_in_menu(item);
        }
    }

    /// A submenu's name ends in an arrow, and open menus come last.
    fn click_in_menu(&mut self, item: &str) {
        let is_item = |label: String| label.trim_end_matches(['⏵', ' ']) == item;
        let nodes = self.harness.root().children_recursive();
        let found = nodes.filter(|node| node.accesskit_node().label().is_some_and(is_item)).last();
        found.unwrap_or_else(|| panic!("no {item:?} among {:#?}", self.texts())).click();
        self.settle();
    }

    fn value(&self, field: &str) -> String {
        self.widget(field).value().unwrap_or_default()
    }
}

#[test]
fn two_robots_are_drawn_and_checked_without_typing_an_expression() {
    let mut user = User::at_start();
    user.click("New");
    user.click("Environment Environment in the tree");
    user.click("Add a variable");
    user.type_text("taken");
    user.click("Template Agent in the tree");
    user.fill("Name", "Robot");
    user.pick("Count", &["2"]);
    user.click("Robot tab");
    user.double_click(user.rect("State idle").center() + vec2(300.0, 0.0));
    user.type_text("inside");
    user.connect("inside", "idle");
    user.type_text("leave");
    user.pick("Effects", &["taken := false"]);
    user.connect("idle", "inside");
    user.type_text("enter");
    user.pick("Effects", &["taken := true"]);
    user.pick("Guard", &["Not yet shown to it", "not taken"]);
    user.click("Show taken to Robot");
    user.click("Add a property");
    user.choose("Pattern", "Mutual exclusion");
    user.expect(&["Fill in the pattern's blanks"]);
    user.pick("At a time", &["Robot[i]", "Robot[i].inside"]);
    user.expect(&["At all times, for at most 1 Robot i, Robot i is in the state inside."]);
    // Both robots find the cell free in the same round, unless they take turns.
    user.click("Check");
    user.expect(&["property1: fails"]);
    user.click("Project");
    user.choose("Timing", "Interleaved");
    user.click("Check");
    user.expect(&["3 reachable states", "property1: holds"]);
}

#[test]
fn a_word_is_completed_by_key_or_by_click() {
    let mut user = User::with_distributor();
    user.click("Arrow collect from trying");
    user.fill("Guard", "g");
    user.press(Modifiers::NONE, Key::Tab);
    user.type_text(" and state == t");
    user.press(Modifiers::NONE, Key::ArrowDown);
    user.press(Modifiers::NONE, Key::ArrowUp);
    user.press(Modifiers::NONE, Key::Enter);
    user.type_text(" and r");
    user.click("Complete to req");
    user.type_text(" or g");
    user.press(Modifiers::NONE, Key::Escape);
    assert!(!user.sees("Complete to"));
    user.type_text("o");
    assert_eq!(user.value("Guard"), "go and state == trying and req or go");
    user.command(Key::Z);
    assert_eq!(user.value("Guard"), "");
}

#[test]
fn typing_a_name_renames_every_use_in_one_step() {
    let mut user = User::with_distributor();
    let before = user.project().clone();
    user.click("Template Receiver in the tree");
    user.fill("Name", "N");
    user.expect(&["A constant has this name."]);
    assert_eq!(*user.project(), before);
    user.type_text("ode");
    assert_eq!(user.project().environment.reactions[0].on, "Node[i].ask");
    assert_eq!(user.project().properties[1].formula, "forall i in Node: AG AF !Node[i].collecting");
    user.click("Check");
    user.expect(&["106 reachable states"]);
    user.command(Key::Z);
    assert_eq!(*user.project(), before);
}

#[test]
fn a_shared_action_is_renamed_only_on_request() {
    let mut user = User::with_distributor();
    let actions = |user: &User| [2, 4].map(|index| user.template().transitions[index].action.clone());
    user.click("Arrow stay from trying");
    user.fill("Action", "linger");
    assert_eq!(actions(&user), ["linger", "stay"]);
    user.command(Key::Z);
    user.click("Rename in all 2 transitions");
    user.fill("Action", "linger");
    assert_eq!(actions(&user), ["linger", "linger"]);
    user.click("Arrow leave from collecting");
    user.fill("Action", "ask_off");
    assert_eq!(user.project().environment.reactions[0].on, "Receiver[i].ask");
    assert_eq!(user.project().environment.reactions[1].on, "Receiver[i].ask_off");
}

#[test]
fn a_usage_and_a_problem_lead_to_their_word() {
    let mut user = User::with_distributor();
    user.click("State trying");
    user.click("Find usages");
    // Four ends of arrows and two formulas.
    user.expect(&["6 USAGES"]);
    user.click("Usage in served, formula");
    user.type_text("waitng");
    user.click("Project");
    user.click("Problems tab");
    user.click("Error in served");
    user.type_text("colecting");
    user.click("Fix: Change to collecting");
    assert_eq!(user.value("Formula"), "forall i in Receiver: AG(Receiver[i].collecting -> AF Receiver[i].collecting)");
}

#[test]
fn a_written_formula_is_edited_through_its_pattern() {
    let mut user = User::with_distributor();
    user.click("Properties list");
    user.click("Property served in the tree");
    assert_eq!(user.value("Whenever"), "Receiver[i].trying");
    user.pick("Later", &["or …", "Receiver[i]", "go[i]"]);
    let expected = "forall i in Receiver: AG(Receiver[i].trying -> AF (Receiver[i].collecting or go[i]))";
    assert_eq!(user.project().properties[0].formula, expected);
}

#[test]
fn several_elements_are_edited_at_once() {
    let mut user = User::with_distributor();
    let before = user.project().clone();
    user.command(Key::A);
    user.click("Initial");
    assert!(user.project().machines().flat_map(|(_, machine)| &machine.states).all(|state| state.initial));
    user.fill("Guard", "true");
    assert!(user.template().transitions.iter().all(|transition| transition.guard == "true"));
    user.command(Key::Z);
    user.command(Key::Z);
    assert_eq!(*user.project(), before);
}

#[test]
fn a_value_is_renamed_and_fairness_is_set_for_one_argument() {
    let mut user = User::with_distributor();
    user.click("Environment Distributor in the tree");
    user.command(Key::B);
    user.click("Set it per value");
    user.choose("grant(Receiver[2])", "Weak: if it stays legal");
    assert_eq!(user.project().environment.weakly_fair, ["grant(Receiver[2])"]);
    user.click("Add a variable");
    user.pick("Type", &["{low, high}"]);
    user.pick("Initially", &["high"]);
    user.fill("Value 2", "brimming");
    let variable = &user.project().environment.variables[2];
    assert_eq!([&variable.domain, &variable.initial], ["{low, brimming}", "brimming"]);
    user.expect(&["No errors"]);
}
