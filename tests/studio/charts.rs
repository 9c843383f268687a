//! The sequence chart and the timeline of variables.

use egui::vec2;

use crate::user::User;

/// Only one run is possible: a ping, a pong, and a second ping that comes too late.
const RALLY: &str = r#"(version: 1, messages: [(name: "ping", text: "n: 1..2"), (name: "pong")], templates: [
    (name: "Left", acquaintances: ["Right"], states: [(name: "a", initial: true), (name: "b"), (name: "c", final: true)],
        transitions: [(from: "a", action: "serve", outcomes: [(to: "b", effects: "send ping(1) to Right")]),
            (from: "b", action: "again", guard: "receive pong", outcomes: [(to: "c", effects: "send ping(2) to Right")])]),
    (name: "Right", acquaintances: ["Left"], states: [(name: "x", initial: true), (name: "y", final: true)],
        transitions: [(from: "x", action: "hit", guard: "receive ping(n)", outcomes: [(to: "y", effects: "send pong to Left")])]),
])"#;

fn rally() -> User {
    let mut user = User::with_text("rally.ron", RALLY);
    (0..3).for_each(|_| user.click("Step"));
    user.click("Charts tab");
    user
}

/// A highlight adds a shape to the canvas.
fn shapes_on_canvas_over(user: &mut User, at: egui::Pos2) -> usize {
    user.harness.hover_at(at);
    user.wait(1);
    let canvas = user.rect("Canvas").expand(1.0);
    user.harness.output().shapes.iter().filter(|shape| canvas.contains_rect(shape.clip_rect)).count()
}

#[test]
fn the_sequence_chart_follows_each_message_and_is_tied_to_the_canvas() {
    let mut user = rally();
    user.expect(&[
        "Left at step 1: serve, now b. Left sends ping(1) to Right",
        "Right at step 2: hit, now y. Right receives ping(1) from Left. Right sends pong to Left",
        "Left sends ping(2) to Right, which is final, so it is discarded",
    ]);
    let (aside, cell) = (user.centre("Charts tab"), user.centre("Left at step 1"));
    assert!(shapes_on_canvas_over(&mut user, aside) < shapes_on_canvas_over(&mut user, cell));
    user.click("Left at step 1");
    user.expect(&["Step 1 of 3"]);
    user.expect_rest();
}

#[test]
fn the_timeline_shows_values_and_mailboxes_under_a_filter() {
    let mut user = rally();
    user.click("Timeline");
    user.expect(&[
        "Left.state is a from step 0, b from step 1, c from step 3",
        "Right.inbox(Left) is empty from step 0, [ping(1)] from step 1, empty from step 2",
    ]);
    user.fill("Filter variables", "INBOX");
    assert!(!user.sees("Left.state is") && user.sees("Left.inbox(Right) is"));
}

#[test]
fn a_loop_stays_marked_under_any_filter() {
    let mut user = User::with_distributor();
    user.click("Check");
    user.click("served: fails");
    user.click("Charts tab");
    user.fill("Filter agents", "nobody");
    user.expect(&["again, forever"]);
    user.click("Timeline");
    user.fill("Filter variables", "go[2]");
    user.expect(&[": loop to "]);
}

#[test]
fn both_charts_export_as_svg() {
    let (mut user, folder) = (rally(), tempfile::tempdir().unwrap());
    for (chart, texts) in [("Sequence", [">ping(1)<", ">serve<"]), ("Timeline", [">[pong]<", ">Right.inbox(Left)<"])] {
        let path = folder.path().join(format!("{chart}.svg"));
        user.click(chart);
        user.click("Export the chart");
        user.answer_with_path(&path);
        let svg = std::fs::read_to_string(path).unwrap();
        assert!(svg.starts_with("<svg") && texts.iter().all(|text| svg.contains(text)), "{svg}");
    }
}

#[test]
fn a_long_run_of_many_agents_is_drawn_only_where_it_is_in_sight() {
    let mut user = User::with_distributor().without_rechecks();
    user.set_receivers("40");
    user.choose("Speed", "1000/s");
    user.click("Play");
    user.wait(1);
    user.click("Pause");
    user.click("Charts tab");
    let cells = |user: &User| user.texts().iter().filter(|text| text.contains("] at step ")).count();
    assert!((10..80).contains(&cells(&user)) && !user.sees("at step 0:"), "{:#?}", user.texts());
    for (bar, way) in [("Scroll through the steps", vec2(0.0, -900.0)), ("Scroll through the lanes", vec2(900.0, 0.0))]
    {
        let middle = user.centre(bar);
        user.drag(middle, middle + way);
    }
    user.expect(&["Receiver[40] at step 0: now waiting"]);
    assert!((10..80).contains(&cells(&user)));
    // egui panics here if a scroll bar has the id of the chart's tooltip.
    user.harness.hover_at(user.centre("Sequence chart"));
    user.wait(2);
}

#[test]
fn vehicles_are_charted_in_the_floors_words() {
    let mut user = User::with_file(std::path::Path::new("sample-projects/plant.ron"));
    (0..4).for_each(|_| user.click("Step"));
    user.click("Charts tab");
    assert!(
        user.texts()
            .iter()
            .any(|text| text.contains("] at step ") && text.contains(": move to ") && text.contains(", now "))
    );
    user.click("Timeline");
    user.fill("Filter variables", "sensor, place");
    assert!(
        user.sees("].place is ")
            && !user.texts().iter().any(|text| text.contains("].sensor") && text.contains(" from step"))
    );
}
