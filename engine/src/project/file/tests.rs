use expect_test::{Expect, expect};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::value::Value;
use super::{locate, read, reading, splice, write};
use crate::diagnostic::{Place, line_and_column};
use crate::project::*;

const DISTRIBUTOR: &str = include_str!("../../../../sample-projects/distributor.ron");

const SEEDS: u64 = 80;

const COMMENTED: &str = r#"// Head
(
    version: 1,
    environment: (
        states: [ // Opening
            // Above a
            (name: "a", initial: true, at: (0, 0)), // Beside a
            (name: "b", /* Inside b */ at: (220, 0)),
            // Above c
            (name: "c", at: (440, 0)), // Beside c
            // Closing
        ],
    ),
)
// Foot"#;

fn edited(text: &str, edit: impl FnOnce(&mut Project)) -> String {
    let mut project = read(text).unwrap();
    edit(&mut project);
    write(&project, Some(text))
}

fn refusal(text: &str, expected: Expect) {
    let error = read(text).unwrap_err().remove(0);
    let (line, column) = line_and_column(text, locate(text, &error.place).unwrap());
    expected.assert_eq(&format!("{line}:{column} {error}"));
}

#[test]
fn untouched_project_keeps_every_byte() {
    let odd = "#![enable(implicit_some)]\nProject(\tversion:1,allow_deadlocks:false,environment:Machine(states:[State(at:Some((1.50,2e1)))]))";
    for text in [DISTRIBUTOR, COMMENTED, odd, &format!("\u{feff}{}", DISTRIBUTOR.replace('\n', "\r\n"))] {
        assert_eq!(edited(text, |_| {}), text);
    }
}

#[test]
fn moving_a_state_changes_one_line() {
    let windows = format!("\u{feff}{}", DISTRIBUTOR.replace('\n', "\r\n"));
    assert_eq!(read(&windows), read(DISTRIBUTOR));
    for text in [DISTRIBUTOR, &windows, &write(&read(DISTRIBUTOR).unwrap(), None)] {
        let saved = edited(text, |project| project.templates[0].states[1].at = Some(Point(-1234.5, 7.0)));
        let changed: Vec<_> = saved.split('\n').zip(text.split('\n')).filter(|(new, old)| new != old).collect();
        assert_eq!(changed.len(), 1);
        assert_eq!(changed[0].0.trim(), r#"(name: "trying", at: (-1234.5, 7)),"#);
    }
}

#[test]
fn comments_follow_their_entries_and_outlive_them() {
    let saved = edited(COMMENTED, |project| {
        let states = &mut project.environment.states;
        states.remove(1);
        states.swap(0, 1);
        states[0].name = "renamed".into();
        states.insert(1, State { name: "it's new".into(), is_final: true, ..State::default() });
        project.name = "Named".into();
    });
    let expected = r#"// Head
(
    version: 1,
    name: "Named",
    environment: (
        states: [ // Opening
            // Above c
            (name: "renamed", at: (440, 0)), // Beside c
            (name: "it's new", final: true),
            // Above a
            (name: "a", initial: true, at: (0, 0)), // Beside a
            // About the removed entry "b":
            /* Inside b */
            // Closing
        ],
    ),
)
// Foot"#;
    assert_eq!(saved, expected);
}

#[test]
fn bad_files_get_a_place_and_a_cause() {
    refusal(
        "",
        expect![[
            r#"1:1 this is not a Cellwright project: it has no format version; a project starts with "(version: 1,""#
        ]],
    );
    refusal(
        "(nmae: 3)",
        expect![[
            r#"1:1 this is not a Cellwright project: it has no format version; a project starts with "(version: 1,""#
        ]],
    );
    refusal(
        "(floor: [1], version: 2, ???",
        expect![
            "1:14 the file has format version 2, and this Cellwright reads up to 1; open it with a newer Cellwright"
        ],
    );
    refusal("\u{feff}(version: 1,\r\n nmae: \"x\")", expect![[r#"2:2 unknown field "nmae"; try "name""#]]);
    refusal("(version: 1, name: \"é\", name: \"\")", expect![[r#"1:25 the field "name" is given twice"#]]);
    refusal("(version: 1, timing: interleaved)", expect![[r#"1:22 unknown choice "interleaved"; try "Interleaved""#]]);
    refusal(
        "(version: 1, environment: (states: [(at: (1, NaN))]))",
        expect!["1:46 a coordinate must be a finite number"],
    );
    refusal(
        "(version: 1, environment: (states: [(at: (1e40, 1))]))",
        expect!["1:43 a coordinate must be a finite number"],
    );
    refusal("(version: 1, name: \"a\"\n  description: \"b\")", expect!["2:3 expected comma"]);
    refusal("(version: 1, name: 3)", expect!["1:20 expected string"]);
    assert!(read(&format!("(x: {}, version: 1)", "[".repeat(100_000))).is_err());
}

#[test]
fn places_are_found_through_escapes() {
    let text = "\u{feff}(version: 1, fairness: [\"\\u{e9}\\t\\\"é\r\n\\x41 here\", r#\"\\n\" here\"#], properties: [(name: \"p\")])";
    for (index, condition) in read(text).unwrap().fairness.iter().enumerate() {
        let start = condition.find("here").unwrap();
        let offset = locate(text, &Place::Field(Element::Fairness(index), Field::Text, start..start + 4));
        assert_eq!(offset, text.match_indices("here").nth(index).map(|(offset, _)| offset));
    }
    assert_eq!(locate(text, &Place::Field(Element::Property(0), Field::Formula, 0..0)), text.find("(name"));
    assert_eq!(locate(text, &Place::Element(Element::Property(1))), None);
}

#[test]
fn coordinate_that_is_not_finite_does_not_spoil_the_file() {
    for wrong in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let saved = edited(COMMENTED, |project| project.environment.states[2].at = Some(Point(wrong, 5.0)));
        assert_eq!(read(&saved).unwrap().environment.states[2].at, Some(Point(0.0, 5.0)));
    }
}

#[test]
fn any_series_of_edits_round_trips_and_keeps_every_comment() {
    for seed in 0..SEEDS {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut project = Project::default();
        (0..25).for_each(|_| mutate(&mut project, random));
        let fresh = write(&project, None);
        assert_eq!(read(&fresh).as_ref(), Ok(&project), "seed {seed}");
        let typed = if seed % 2 == 0 { fresh } else { spelt_out(&project, random) };
        let (mut text, count) = with_comments(&typed, random);
        for _ in 0..4 {
            (0..4).for_each(|_| mutate(&mut project, random));
            // Without the fallback of `write`, which would hide a bad splice.
            let (before, outline) = reading::read_with_outline(&text).unwrap();
            text = splice::splice(&outline, &Value::of(&before), &Value::of(&project));
            assert_eq!(read(&text).as_ref(), Ok(&project), "seed {seed}\n{text}");
            assert!((0..count).all(|n| text.matches(&format!("#{n}#")).count() == 1), "seed {seed}\n{text}");
        }
    }
}

/// In a style that the writer never uses: with every default, `Some(…)`, and perhaps the names of records.
fn spelt_out(project: &Project, random: &mut ChaCha8Rng) -> String {
    let style =
        ron::ser::PrettyConfig::new().indentor("\t").struct_names(random.random()).compact_arrays(random.random());
    ron::ser::to_string_pretty(project, style.depth_limit(random.random_range(0..7))).unwrap()
}

#[test]
fn an_edit_leaves_the_rest_of_a_typed_file_alone() {
    for seed in 0..SEEDS / 4 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut project = Project::default();
        (0..40).for_each(|_| mutate(&mut project, random));
        let places = &mut project.floor.get_or_insert_default().places;
        let index = random.random_range(0..=places.len());
        places.insert(index, floor::Place { name: "before".to_owned(), ..Default::default() });
        let (text, _) = with_comments(&spelt_out(&project, random), random);
        let saved = edited(&text, |project| project.floor.as_mut().unwrap().places[index].name = "after".to_owned());
        assert_eq!(saved, text.replace("before", "after"), "seed {seed}");
    }
}

/// Puts numbered comments next to the punctuation of a text.
fn with_comments(text: &str, random: &mut ChaCha8Rng) -> (String, usize) {
    let (mut result, mut count, mut in_string, mut escaped) = (String::new(), 0, false, false);
    for character in text.chars() {
        let is_punctuation = !in_string && "()[],:\n".contains(character);
        for piece in [character.to_string(), String::new()] {
            // RON allows nothing between a tuple's name and its bracket.
            if is_punctuation && !result.ends_with("Point") && random.random_ratio(1, 12) {
                let styles = [format!("/* #{count}# /* \" */ */"), format!(" // #{count}# \" /*\n")];
                result += styles.choose(random).unwrap();
                count += 1;
            }
            result += &piece;
        }
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    (if random.random() { result.replace('\n', "\r\n") } else { result }, count)
}

fn any_text(random: &mut ChaCha8Rng) -> String {
    let pieces =
        ["a", "b", "\"", "\\", "'", "\n", "\r\n", "\0", "//", "/*", "e\u{301}", "\u{feff}", "🤖", "),", "None"];
    (0..random.random_range(0..3)).map(|_| *pieces.choose(random).unwrap()).collect()
}

fn edit_list<T: Default>(list: &mut Vec<T>, random: &mut ChaCha8Rng, edit: impl FnOnce(&mut T, &mut ChaCha8Rng)) {
    let index = random.random_range(0..=list.len());
    match random.random_range(0..8) {
        0 if index < list.len() => return drop(list.remove(index)),
        1 => return list.shuffle(random),
        2..5 if index < list.len() => {}
        _ => list.insert(index, T::default()),
    }
    edit(&mut list[index], random);
}

fn mutate(project: &mut Project, random: &mut ChaCha8Rng) {
    match random.random_range(0..14) {
        0 => project.description = any_text(random),
        1 => project.timing = *[Timing::Synchronous, Timing::Interleaved].choose(random).unwrap(),
        2 => edit_list(&mut project.fairness, random, |text, random| *text = any_text(random)),
        3 => edit_list(&mut project.constants, random, |constant, random| {
            *constant = Constant { name: any_text(random), value: *[0, i64::MIN, i64::MAX].choose(random).unwrap() };
        }),
        4 => edit_list(&mut project.templates, random, mutate_machine),
        5 if random.random_ratio(1, 8) => project.floor = None,
        5..9 => mutate_floor(project.floor.get_or_insert_default(), random),
        9 => edit_list(&mut project.scenarios, random, |scenario, random| {
            edit_list(&mut scenario.steps, random, |step, random| {
                step.by_chance = random.random_bool(0.5).then_some(scenario::Stretch { rounds: 0, seed: 0 });
            });
        }),
        _ => mutate_machine(&mut project.environment, random),
    }
}

/// A floor has defaults other than 0, and options whose value can be 0 or empty.
fn mutate_floor(floor: &mut Floor, random: &mut ChaCha8Rng) {
    match random.random_range(0..4) {
        0 => floor.picture = random.random_bool(0.5).then(Default::default),
        1 => edit_list(&mut floor.places, random, |place, random| {
            (place.kept, place.capacity.0) = (any_text(random), random.random_range(0..3));
        }),
        2 => edit_list(&mut floor.lanes, random, |lane, random| lane.two_way = random.random()),
        _ => edit_list(&mut floor.fleets, random, |fleet, random| {
            fleet.range.0 = random.random_range(0..3);
            edit_list(&mut fleet.vehicles, random, |vehicle, random| {
                vehicle.range = random.random_bool(0.5).then_some(0);
                vehicle.routing = random.random_bool(0.5).then(Default::default);
            });
        }),
    }
}

fn mutate_machine(machine: &mut Machine, random: &mut ChaCha8Rng) {
    match random.random_range(0..4) {
        0 => edit_list(&mut machine.variables, random, |variable, random| {
            let audiences = [
                Audience::Nobody,
                Audience::All,
                Audience::Templates(vec![]),
                Audience::Templates(vec![any_text(random)]),
            ];
            variable.shown_to = audiences.choose(random).unwrap().clone();
        }),
        1 => edit_list(&mut machine.transitions, random, |transition, random| {
            transition.guard = any_text(random).repeat(20);
            edit_list(&mut transition.outcomes, random, |outcome, random| outcome.to = any_text(random));
        }),
        _ => edit_list(&mut machine.states, random, |state, random| {
            let y = *[0.1, -0.0, 100.0, f32::MAX, f32::MIN_POSITIVE].choose(random).unwrap();
            state.at = random.random_bool(0.7).then(|| Point(random.random_range(-1e4..1e4), y));
            (state.name, state.is_final) = (any_text(random), random.random());
        }),
    }
}

#[test]
fn lone_carriage_returns_are_named_as_the_cause() {
    let mistakes = super::read("// A comment\r(\r    version: 1,\r)\r").unwrap_err();
    assert_eq!(mistakes[0].message, "the lines of this file end in a carriage return alone");
}

#[test]
fn a_floor_with_nothing_on_it_is_saved() {
    let project = Project { floor: Some(Default::default()), ..Project::default() };
    for previous in [None, Some("(version: 1)")] {
        assert_eq!(read(&write(&project, previous)).as_ref(), Ok(&project));
    }
}
