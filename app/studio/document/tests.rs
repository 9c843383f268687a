use std::collections::BTreeSet;

use cellwright_engine::assist::{self, Target};
use cellwright_engine::project::{self, Colour, Element, Note, Outcome, Route, State, Transition};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::samples::SAMPLES;
use crate::studio::canvas::clipboard;
use crate::studio::elements;

const RECEIVER: MachineId = MachineId::Template(0);

fn distributor() -> Document {
    Document::new(project::read(SAMPLES[0].text).unwrap())
}

/// Edits that change how a machine is drawn and nothing else.
fn random_restyling(project: &Project, chance: &mut ChaCha8Rng) -> Option<Command> {
    let (id, machine) = *project.machines().collect::<Vec<_>>().choose(chance)?;
    let colour = *[None, Some(Colour::Red), Some(Colour::Teal)].choose(chance)?;
    let (kind, element) =
        (chance.random_range(0..8), elements::drawn(id, machine).collect::<Vec<_>>().choose(chance).copied());
    let mut point = || Point(chance.random_range(-99.0..99.0), chance.random_range(-99.0..99.0));
    let note = Note { text: "a \"note\"\n<два>".to_owned(), at: point(), colour };
    Some(match (kind, Part::at(project, element?)?) {
        (0, _) => Command::Add(Element::Note(id, machine.notes.len()), Part::Note(note)),
        (1, _) => Command::Arrange((0..machine.states.len()).map(|state| (id, state, point())).collect()),
        (2, Part::Note(_)) => Command::Delete([element?].into()),
        (_, Part::State(state)) => {
            Command::Restyle(vec![(element?, Part::State(State { at: Some(point()), colour, ..state }))])
        }
        (_, Part::Transition(mut transition)) => {
            (transition.fork, transition.colour) = (Some(point()), colour);
            for route in transition.outcomes.iter_mut().map(|outcome| &mut outcome.route).chain([&mut transition.route])
            {
                *route = Route { bends: (0..kind % 3).map(|_| point()).collect(), label: Some(point()) };
            }
            Command::Restyle(vec![(element?, Part::Transition(transition))])
        }
        _ => Command::Restyle(vec![(element?, Part::Note(note))]),
    })
}

fn random_pasting(document: &Document, chance: &mut ChaCha8Rng) -> Option<Command> {
    let selection = elements::all(document.project()).filter(|_| chance.random_ratio(1, 10)).collect();
    let (target, _) = *document.project().machines().collect::<Vec<_>>().choose(chance)?;
    let text = project::write(&clipboard::copy(document, &selection), None);
    let pasted = match chance.random() {
        true => clipboard::paste(document, project::read(&text).unwrap(), target, Some(Point(5.0, 5.0))),
        false => clipboard::duplicate(document, &selection),
    };
    Some(Command::Become(Box::new(pasted.project)))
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
            let (kind, before) = (chance.random_range(0..8), document.revision());
            let command = match kind {
                0 => random_pasting(&document, &mut chance),
                1..4 => random_restyling(document.project(), &mut chance),
                _ => random_command(document.project(), &mut chance),
            };
            command.into_iter().for_each(|command| document.apply(command, None));
            if (1..4).contains(&kind) {
                assert_eq!(Revision { file: before.file, ..document.revision() }, before, "seed {seed}");
            }
            if chance.random_ratio(1, 10) {
                let saved = project::write(document.project(), Some(SAMPLES[0].text));
                assert_eq!(project::read(&saved).as_ref(), Ok(document.project()), "seed {seed}");
            }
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
            document.go(Way::Back);
        }
        assert_eq!(project::write(document.project(), Some(SAMPLES[0].text)), SAMPLES[0].text);
        versions.iter().for_each(|_| document.go(Way::Forward));
        assert_eq!(*document.project(), versions[versions.len() - 1].0, "seed {seed}");
    }
}

#[test]
fn a_long_drag_is_one_change_and_no_change_if_it_ends_where_it_began() {
    let mut document = distributor();
    let mut drag_to = |x| {
        document.apply(Command::MoveStates(vec![(RECEIVER, 0, Point(x, 0.0))]), Some(Gesture::new("drag")));
        (document.history.past.iter().map(|step| step.changes.len()).collect::<Vec<_>>(), document.revision().meaning)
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
    document.go(Way::Back);
    assert_eq!(*document.project(), project);
}

#[test]
fn a_rename_writes_down_the_positions_that_were_laid_out() {
    let mut project = distributor().project().clone();
    project.templates[0].states.iter_mut().for_each(|state| state.at = None);
    let (mut document, shown) = (Document::new(project.clone()), [Point(1.0, 0.0), Point(2.0, 0.0), Point(3.0, 0.0)]);
    document.suggest([(RECEIVER, shown.into())].into());
    let renamed = assist::rename(&project, Target::Element(Element::State(RECEIVER, 1)), "a_much_longer_name");
    document.apply(Command::Become(Box::new(renamed.unwrap())), None);
    assert!(document.project().templates[0].states.iter().map(|state| state.at).eq(shown.map(Some)));
}
