//! The pane for probabilities.

use crate::user::User;

fn studying_delivery() -> User {
    let mut user = User::with_text("jamming.ron", include_str!("../../sample-projects/jamming.ron"));
    user.click("Check");
    user.expect(&["Probability [0.6093249917, "]);
    user.click("Strategy and plot for delivery");
    user
}

#[test]
fn the_value_stands_beside_an_estimate_and_a_plot_between_its_bounds() {
    let mut user = studying_delivery();
    user.expect(&[
        "in 10000 runs",
        "95% confidence",
        "Plot of N=1: [0.916556677",
        "N=6: [0.110869977",
        "for every N from 1 on",
    ]);
    user.click("Sample more");
    user.expect(&["in 20000 runs"]);
}

#[test]
fn the_strategy_shows_on_the_arrows_and_plays_in_the_simulator() {
    let mut user = studying_delivery();
    user.expect(&["25% Node[1].try(0)", "25% Node[1].try(3)", "Weight for Node[1]: 100%"]);
    user.click("Play in the simulator");
    user.expect(&["Best strategy for delivery", "Probability from here: 0.6093"]);
    (0..15).for_each(|_| user.click("Step"));
    user.expect(&["on this run."]);
}
