use cellwright_engine::project::{self, Machine, MachineId, Outcome, Point, State, Transition};

use super::diagram::Diagram;
use super::route::distance_to_pill;
use super::{label, layout};
use crate::samples::SAMPLES;

/// States are named by their position in the list.
fn machine(positions: &[(f32, f32)], transitions: &[(usize, &[usize])]) -> Machine {
    let state = |(index, &(x, y)): (usize, &(f32, f32))| State {
        name: index.to_string(),
        at: Some(Point(x, y)),
        ..Default::default()
    };
    let transition = |(from, targets): &(usize, &[usize])| Transition {
        from: from.to_string(),
        action: "action".to_owned(),
        guard: "x > 0".to_owned(),
        outcomes: targets.iter().map(|to| Outcome { to: to.to_string(), ..Default::default() }).collect(),
        ..Default::default()
    };
    let (states, transitions) =
        (positions.iter().enumerate().map(state).collect(), transitions.iter().map(transition).collect());
    Machine { states, transitions, ..Default::default() }
}

fn draw(machine: &Machine) -> Diagram {
    Diagram::new(MachineId::Environment, machine, |state| machine.states[state].at.unwrap(), |_| Vec::new())
}

#[track_caller]
fn assert_readable(machine: &Machine) {
    let diagram = draw(machine);
    let labels = diagram.arrows.iter().map(|arrow| arrow.label).filter(|label| label.is_positive());
    let boxes: Vec<_> = labels.chain(diagram.states.iter().map(|node| node.rect)).collect();
    for (index, one) in boxes.iter().enumerate() {
        assert!(boxes[..index].iter().all(|other| !other.intersects(one.shrink(0.5))), "{one:?} collides");
    }
    for point in diagram.arrows.iter().flat_map(|arrow| &arrow.path) {
        assert!(
            diagram.states.iter().all(|node| distance_to_pill(node.rect, *point) > -1.0),
            "{point:?} is in a state"
        );
    }
}

#[test]
fn the_samples_are_drawn_without_collisions() {
    for sample in SAMPLES {
        project::read(sample.text).unwrap().machines().for_each(|(_, machine)| assert_readable(machine));
    }
}

#[test]
fn loops_parallels_opposites_and_forks_keep_clear_of_each_other() {
    let transitions: &[(usize, &[usize])] =
        &[(0, &[0]), (0, &[0]), (0, &[1]), (0, &[1]), (1, &[0]), (0, &[2]), (1, &[1, 2, 3])];
    assert_readable(&machine(&[(0.0, 0.0), (280.0, 0.0), (560.0, 0.0), (420.0, 260.0)], transitions));
}

#[test]
fn states_on_one_spot_or_far_apart_are_drawn_with_finite_shapes() {
    let diagram = draw(&machine(&[(0.0, 0.0), (0.0, 0.0), (1e12, -1e12)], &[(0, &[1]), (1, &[2]), (2, &[0, 1])]));
    assert!(
        diagram.frame.is_finite() && diagram.arrows.iter().flat_map(|arrow| &arrow.path).all(|point| point.is_finite())
    );
}

#[test]
fn automatic_layout_is_readable() {
    let mut ring =
        machine(&[(0.0, 0.0); 5], &[(0, &[1]), (1, &[2]), (2, &[3]), (3, &[0]), (1, &[4]), (4, &[4]), (4, &[1])]);
    let positions = layout::arrange(&ring);
    ring.states.iter_mut().zip(positions).for_each(|(state, at)| state.at = Some(at));
    assert_readable(&ring);
}

#[test]
fn long_text_wraps_at_spaces_and_ends_with_an_ellipsis() {
    assert_eq!(label::wrap("one  two\nthree", 7, 3), ["one two", "three"]);
    assert_eq!(label::wrap("größenwahnsinnig", 5, 2), ["größe", "nwah…"]);
    assert!(label::wrap("  ", 5, 2).is_empty());
}
