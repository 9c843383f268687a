use std::collections::BTreeSet;

use cellwright_engine::project::{self, Element, Outcome, State, Transition};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::samples::SAMPLES;

const RECEIVER: MachineId = MachineId::Template(0);

fn distributor() -> Document {
    Document::new(project::read(SAMPLES[0].text).unwrap())
}

fn random_command(project: &Project, chance: &mut ChaCha8Rng) -> Option<Command> {
    let (id, machine) = *project.machines().collect::<Vec<_>>().choose(chance)?;
    let name = format!("n{}", chance.random_range(0..6));
    let (state, transition) =
        (chance.random_range(0..=machine.states.len()), chance.random_range(0..=machine.transitions.len()));
    let mut any_state = || machine.states.choose(chance).map(|state| state.name.clone());
    let (from, to, fork) = (any_state(), any_state(), any_state());
    Some(match chance.random_range(0..20) {
        0..4 => Command::Add(
            Element::State(id, state),
            Part::State(State { name, at: Some(Point(1.0, 2.0)), ..Default::default() }),
        ),
        4..8 => {
            let outcomes = [to?, fork?].map(|to| Outcome { to, ..Default::default() }).into();
            let part = Part::Transition(Transition { from: from?, action: name, outcomes, ..Default::default() });
            Command::Add(Element::Transition(id, transition), part)
        }
        8..11 => {
            Command::Set(Element::State(id, state), Part::State(State { name, ..machine.states.get(state)?.clone() }))
        }
        11..13 => {
            let renamed = Transition { action: name, ..machine.transitions.get(transition)?.clone() };
            Command::Set(Element::Transition(id, transition), Part::Transition(renamed))
        }
        13..15 => Command::MoveStates(vec![(id, state, Point(chance.random_range(-99.0..99.0), 0.0))]),
        15 => Command::SetTraits(id, Traits { configurable: vec![name], ..Traits::of(machine) }),
        16..19 => Command::Delete(
            [Element::State(id, state), Element::Transition(id, transition), Element::Property(0)].into(),
        ),
        _ => Command::Delete([Element::Machine(id), Element::State(id, state)].into()),
    })
}

#[test]
fn random_edits_keep_arrows_attached_and_undo_and_redo_exactly() {
    for seed in 0..30 {
        let (mut document, mut chance) = (distributor(), ChaCha8Rng::seed_from_u64(seed));
        let mut versions = vec![(document.project().clone(), document.revision())];
        for _ in 0..40 {
            let Some(command) = random_command(document.project(), &mut chance) else { continue };
            document.apply(command, None);
            if document.revision() != versions[versions.len() - 1].1 {
                versions.push((document.project().clone(), document.revision()));
            }
            for (_, machine) in document.project().machines() {
                let names: BTreeSet<&String> = machine.states.iter().map(|state| &state.name).collect();
                let mut ends =
                    machine.transitions.iter().flat_map(|t| t.outcomes.iter().map(|o| &o.to).chain([&t.from]));
                assert!(ends.all(|end| names.contains(end)), "seed {seed}");
            }
        }
        for version in versions.iter().rev() {
            assert_eq!((document.project(), document.revision()), (&version.0, version.1), "seed {seed}");
            document.undo();
        }
        assert_eq!(project::write(document.project(), Some(SAMPLES[0].text)), SAMPLES[0].text);
        versions.iter().for_each(|_| document.redo());
        assert_eq!(*document.project(), versions[versions.len() - 1].0, "seed {seed}");
    }
}

#[test]
fn a_long_drag_is_one_change_and_no_change_if_it_ends_where_it_began() {
    let mut document = distributor();
    let mut drag_to = |x| {
        document.apply(Command::MoveStates(vec![(RECEIVER, 0, Point(x, 0.0))]), Some(Gesture::new("drag")));
        (document.undo.iter().map(|step| step.changes.len()).collect::<Vec<_>>(), document.revision().meaning)
    };
    assert!((1..100).all(|x| drag_to(x as f32) == (vec![1], 0)));
    assert_eq!(drag_to(0.0), (vec![], 0));
}

#[test]
fn an_actions_marks_follow_its_last_transition() {
    let mut document = distributor();
    let traits =
        Traits { configurable: vec!["collect".into(), "stay".into()], ..Traits::of(&document.project().templates[0]) };
    document.apply(Command::SetTraits(RECEIVER, traits), None);
    let renamed = Transition { action: "take".into(), ..document.project().templates[0].transitions[3].clone() };
    document.apply(Command::Set(Element::Transition(RECEIVER, 3), Part::Transition(renamed)), None);
    assert_eq!(document.project().templates[0].configurable, ["take", "stay"]);
    document.apply(Command::Delete([Element::State(RECEIVER, 1)].into()), None);
    assert_eq!(document.project().templates[0].configurable, ["stay"]);
}

#[test]
fn deleting_a_state_moves_none_of_those_that_were_laid_out() {
    let mut project = distributor().project().clone();
    project.templates[0].states.iter_mut().for_each(|state| state.at = None);
    let mut document = Document::new(project.clone());
    document.suggest([(RECEIVER, vec![Point(1.0, 0.0), Point(2.0, 0.0), Point(3.0, 0.0)])].into());
    document.apply(Command::Delete([Element::State(RECEIVER, 0)].into()), None);
    assert_eq!([0, 1].map(|state| document.position(RECEIVER, state)), [Point(2.0, 0.0), Point(3.0, 0.0)]);
    document.undo();
    assert_eq!(*document.project(), project);
}
