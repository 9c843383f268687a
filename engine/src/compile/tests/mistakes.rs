use expect_test::{Expect, expect};

use super::*;

pub fn check(project: &Project, expected: Expect) {
    let mistakes = compile(project, &Options::default()).unwrap_err();
    expected.assert_eq(&String::from_iter(mistakes.iter().map(|mistake| pointed(project, mistake) + "\n")));
}

#[test]
fn every_mistake_is_reported_once_at_its_word() {
    let project = sketch(
        "var hidden | bool
        var go | bool | | Robot | owner
        var broken | 3..1
        on Robot[i].lave || go[i] := true
        template Robot 3
        var load | 0..2 | 7
        var colour | {red, green}
        idle > take || laod < 2 and hidden and broken > 0 | busy || colour := gren; load := true
        busy > leave || go[1] or Robot[2].idle or does(take) | idle | idle | Robot[1].load := 0; state := idle
        busy > wait || load + | idle || colour += 1; go[9] := true",
    );
    check(
        &project,
        expect![[r#"
        [3..1] the range 3..1 is empty
        [wait] "wait" is what a machine does without a transition; let the machine wait at any time, or choose another name
        [7] "load" cannot start with this value
        [laod] unknown name "laod"; try "load"
        [hidden] Robot cannot see "hidden"; show "hidden" to Robot
        [gren] expected one of red, green, found "gren"; try "green"
        [true] expected a number, found true or false
        [Robot[2].idle] Robot cannot see "Robot[2].idle"; keep what others must know in a variable of the environment
        [does(take)] only outcomes and reactions can read the round's actions
        [idle] expected true or false, found the value "idle"; try "state == idle"
        [state] an effect cannot change the state; draw an outcome that leads there
        [go[1]] Robot cannot see "go[1]"; show "go" to Robot, not only to its owner
        [Robot[1].load] only its own agent can write "Robot[1].load"; make it a variable of the environment
        [] expected a value or a condition, found the end of the text
        [colour] "colour" is not a number; set it with ":="
        [9] "go[9]" needs an index that is an agent from 1 to 3
        [lave] Robot has no action "lave"; try "leave"
    "#]],
    );
}

#[test]
fn declarations_and_drawings_are_checked() {
    let mut project = sketch(
        "var x | Robt\nvar x | bool\nvar y | bool | | | owner\ntemplate Robot 0\nvar a | bool\na > go ||| b\ntemplate 2nd",
    );
    project.templates[0].transitions[0].outcomes[0].to = "B".into();
    project.templates[0].weakly_fair = vec!["og".into()];
    project.templates[0].configurable = vec!["gone".into()];
    check(
        &project,
        expect![[r#"
        [0] a template needs at least one agent, not 0
        2nd has no initial state; draw one
        [2nd] "2nd" cannot be a name; use letters, digits and "_", start with a letter, and avoid reserved words
        [Robt] unknown type or template "Robt"; try "Robot"
        [x] the name "x" is already in use
        this variable has no owner to show it to; make it one per agent
        [a] Robot already has a state "a"
        [B] Robot has no state "B"; try "b"
        Robot has no action "og"; try "go"
        Robot has no action "gone"; try "go"
    "#]],
    );
}

#[test]
fn unknown_constant_gets_a_suggestion() {
    let options = Options { constants: vec![("n".into(), 3)], ..Options::default() };
    let mistakes = compile(&samples::distributor(), &options).unwrap_err();
    assert_eq!(mistakes[0].to_string(), "the project has no constant \"n\"; try \"N\"");
}

/// Half-typed projects are compiled at every keystroke.
#[test]
fn scrambled_projects_never_panic() {
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    let words = "i|N|0|-1|self|none|state|Receiver|Receiver[i]|Distributor|go|go[i]|bool|{a, b}|1..0|{1, 2}|any|wait|ask|full|\
        receive|has|inbox(self)|Booking|Dock|all|empty|TimeIsUp|Grant|b|_|N / 0|does(grant(i))|i in 1..0|i in bool|{none}|1152921504606846976|allowed(Distributor.grant)|";
    let words: Vec<&str> = words.split('|').collect();
    let mut compiled = 0;
    for seed in 0..1500 {
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut text = project::write(
            &project::read([&samples::ALL[..], &[samples::AUCTION, samples::DOCK]].concat().choose(random).unwrap())
                .unwrap(),
            None,
        );
        for _ in 0..random.random_range(1..4) {
            let strings: Vec<usize> = text.match_indices('"').map(|(at, _)| at).collect();
            let string = *Vec::from_iter(strings.chunks(2)).choose(random).unwrap();
            let pieces = Vec::from_iter(text[string[0] + 1..string[1]].split(' '));
            let (spoilt, word) = (random.random_range(0..pieces.len()), *words.choose(random).unwrap());
            let content =
                Vec::from_iter((0..pieces.len()).map(|at| if at == spoilt { word } else { pieces[at] })).join(" ");
            text.replace_range(string[0] + 1..string[1], &content);
        }
        match compile(&project::read(&text).unwrap(), &Options::default()) {
            Ok(_) => compiled += 1,
            Err(mistakes) => assert!(mistakes.iter().all(|mistake| !mistake.message.is_empty()), "seed {seed}"),
        }
    }
    assert!(compiled > 50);
}
