use std::collections::BTreeSet;

use cellwright_engine::project::{self, Machine, MachineId, Outcome, Point, Project, State, Transition};
use cellwright_engine::source::Source;
use egui::{pos2, vec2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::diagram::Diagram;
use super::drawings::Drawings;
use super::route::{distance_to_path, distance_to_pill};
use super::{label, layout};
use crate::samples::SAMPLES;
use crate::studio::session::{Opened, Session, Tab};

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
    Diagram::new(MachineId::Environment, machine, |state| machine.states[state].at.unwrap(), Default::default())
}

#[track_caller]
fn assert_labels_apart(diagram: &Diagram) {
    let labels = diagram.arrows.iter().map(|arrow| arrow.label).filter(|label| label.is_positive());
    let boxes: Vec<_> = labels.chain(diagram.states.iter().map(|node| node.rect)).collect();
    for (index, one) in boxes.iter().enumerate() {
        assert!(boxes[..index].iter().all(|other| !other.intersects(one.shrink(0.5))), "{one:?} collides");
    }
}

#[track_caller]
fn assert_readable(machine: &Machine) {
    let diagram = draw(machine);
    assert_labels_apart(&diagram);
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

#[test]
fn a_bent_arrow_passes_through_its_bends_from_rim_to_rim() {
    let mut bent = machine(&[(0.0, 0.0), (400.0, 0.0)], &[(0, &[1]), (1, &[1])]);
    bent.transitions[0].route.bends = vec![Point(-100.0, 90.0), Point(100.0, -90.0)];
    bent.transitions[1].route.bends = vec![Point(0.0, 120.0)];
    let diagram = draw(&bent);
    for (arrow, point) in [(0, pos2(100.0, 90.0)), (0, pos2(300.0, -90.0)), (1, pos2(400.0, 120.0))] {
        let path = &diagram.arrows[arrow].path;
        assert!(distance_to_path(path, point) < 2.0, "{point:?}");
        assert!(distance_to_pill(diagram.states[1].rect, path[path.len() - 1]).abs() < 1.0);
    }
}

#[test]
fn a_drag_routes_only_the_arrows_that_it_stretches() {
    let mut chain = machine(
        &[(0.0, 0.0), (300.0, 0.0), (600.0, 0.0), (450.0, 300.0)],
        &[(0, &[1]), (1, &[2]), (3, &[0]), (3, &[3])],
    );
    let mut diagram = draw(&chain);
    let path =
        |diagram: &Diagram, index| diagram.arrows.iter().find(|arrow| arrow.transition == index).unwrap().path.clone();
    let before = [1, 3].map(|index| path(&diagram, index));
    // The state lands on an arrow, which a new drawing would bend around it.
    chain.states[3].at = Some(Point(450.0, 0.0));
    diagram.follow(&chain, |state| chain.states[state].at.unwrap());
    assert_eq!(path(&diagram, 1), before[0]);
    assert_ne!(path(&draw(&chain), 1), before[0]);
    assert_eq!(path(&diagram, 3), Vec::from_iter(before[1].iter().map(|point| *point - vec2(0.0, 300.0))));
    assert!(distance_to_pill(diagram.states[3].rect, path(&diagram, 2)[0]).abs() < 1.0);
}

#[test]
fn a_typed_label_is_split_into_its_fields() {
    let blank = machine(&[(0.0, 0.0)], &[(0, &[0])]).transitions.remove(0);
    for (line, fields) in [
        ("go", ["go", "", "", ""]),
        ("go(i in 1..(N/2)) [a[i] / 2 > 0] / x := x / 2", ["go", "i in 1..(N/2)", "a[i] / 2 > 0", "x := x / 2"]),
        ("go [half[", ["go", "", "half[", ""]),
        ("go [ok] stray / x := 1", ["go stray", "", "ok", "x := 1"]),
    ] {
        let typed = super::in_place::with_line(blank.clone(), line);
        assert_eq!([&typed.action, &typed.parameters, &typed.guard, &typed.outcomes[0].effects], fields);
    }
}

#[test]
fn a_patched_diagram_has_the_arrows_of_a_new_one() {
    let chance = &mut ChaCha8Rng::seed_from_u64(0);
    let mut random_machine = || {
        let spots = Vec::from_iter((0..chance.random_range(1..5)).map(|index| (index as f32 * 200.0, 0.0)));
        let mut state = || chance.random_range(0..spots.len());
        let ends = Vec::from_iter((0..state() * 2).map(|_| (state(), [state(), state()])));
        machine(&spots, &Vec::from_iter(ends.iter().map(|(from, to)| (*from, &to[..]))))
    };
    let arrows =
        |diagram: &Diagram| BTreeSet::from_iter(diagram.arrows.iter().map(|it| (it.transition, it.branch, it.ends)));
    let mut diagram = draw(&random_machine());
    for _ in 0..200 {
        let next = random_machine();
        diagram.follow(&next, |state| next.states[state].at.unwrap());
        let new = draw(&next);
        assert_eq!((diagram.states.len(), diagram.arrows.len()), (new.states.len(), new.arrows.len()));
        assert_eq!(arrows(&diagram), arrows(&new));
    }
}

#[test]
fn labels_that_have_no_room_beside_their_arrows_move_further_out() {
    let transitions = Vec::from_iter((0..12).map(|index| (index % 2, &[0, 1][..])));
    let mut crowded = machine(&[(0.0, 0.0), (300.0, 0.0)], &transitions);
    let outcomes = crowded.transitions.iter_mut().flat_map(|transition| &mut transition.outcomes);
    outcomes.for_each(|outcome| outcome.effects = "level := level + 1; is_full := level > 3".to_owned());
    assert_labels_apart(&draw(&crowded));
}

#[test]
fn a_large_machine_is_patched_at_once_and_then_drawn_anew() {
    let spots = Vec::from_iter((0..450).map(|index| ((index % 20) as f32 * 220.0, (index / 20) as f32 * 160.0)));
    let targets = Vec::from_iter((0..450).map(|index| [(index + 1) % 450]));
    let mut large = machine(&spots, &Vec::from_iter(targets.iter().map(|to| &to[..]).enumerate()));
    let (mut session, mut drawings) = (Session::new(&Default::default(), Opened::blank()), Drawings::default());
    let shown = |drawings: &Drawings| {
        let arrows = &drawings.sheet(Tab::Machine(MachineId::Template(0))).placed[0].0.arrows;
        Vec::from_iter(arrows.iter().map(|arrow| (arrow.transition, arrow.path.clone())))
    };
    for at in [Point(0.0, 0.0), Point(330.0, 160.0)] {
        large.states[0].at = Some(at);
        session
            .become_source(Source::Project(Box::new(Project { templates: vec![large.clone()], ..Default::default() })));
        drawings.redraw(&session);
        assert_eq!(shown(&drawings).len(), 450);
    }
    let anew = Vec::from_iter(draw(&large).arrows.into_iter().map(|arrow| (arrow.transition, arrow.path)));
    assert_ne!(shown(&drawings), anew);
    while drawings.is_busy() {
        std::thread::yield_now();
    }
    drawings.redraw(&session);
    assert_eq!(shown(&drawings), anew);
}
