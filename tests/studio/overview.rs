//! The system's overview.

use cellwright_engine::project::Audience;
use egui::{Key, Modifiers, vec2};

use crate::user::{User, file};

const SHOP: &str = r#"(
    version: 1,
    environment: (
        name: "Shop",
        variables: [(name: "stock", domain: "0..3"), (name: "open", domain: "bool", shown_to: All)],
    ),
    templates: [
        (
            name: "Buyer",
            states: [(name: "in", initial: true, at: (0, 0))],
            transitions: [(from: "in", action: "buy", outcomes: [(to: "in", condition: "stock > 0", effects: "stock -= 1")])],
        ),
        (
            name: "Clerk",
            states: [(name: "idle", initial: true, at: (0, 0))],
            transitions: [(from: "idle", action: "watch", outcomes: [(to: "idle", condition: "does(Buyer.buy)")])],
        ),
    ],
)"#;

#[test]
fn the_overview_says_who_sees_writes_and_reacts_to_what() {
    let mut user = User::with_distributor();
    user.click("System tab");
    user.expect(&["Receiver × N: sees its own go", "Receiver × N: does ask", "Distributor: serve reacts to leave"]);
    let (_folder, path) = file("shop.ron", SHOP);
    user.open(&path);
    user.click("System tab");
    user.expect(&["Buyer: senses stock", "Buyer: writes stock", "Clerk: sees open", "Clerk: watch reacts to buy"]);
    assert!(!user.sees("Clerk: senses") && !user.sees("Clerk: writes"));
}

#[test]
fn dragging_links_shows_moves_and_hides_variables() {
    let (_folder, path) = file("shop.ron", SHOP);
    let mut user = User::with_file(&path);
    let audience = |user: &User, index: usize| user.project().environment.variables[index].shown_to.clone();
    let only = |name: &str| Audience::Templates(vec![name.to_owned()]);
    user.click("System tab");
    user.drag(user.centre("Shop: stock"), user.centre("Title of Clerk"));
    assert_eq!(audience(&user, 0), only("Clerk"));
    user.drag(user.centre("Clerk: sees stock"), user.centre("Title of Buyer"));
    assert_eq!(audience(&user, 0), only("Buyer"));
    user.drag(user.centre("Buyer: sees stock"), user.rect("Canvas").left_top() + vec2(4.0, 4.0));
    assert_eq!(audience(&user, 0), Audience::Nobody);
    user.click("Buyer: sees open");
    user.press(Modifiers::NONE, Key::Delete);
    assert_eq!(audience(&user, 1), only("Clerk"));
}
