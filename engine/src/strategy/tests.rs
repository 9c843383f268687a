use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::referee::Referee;
use super::rounds::Rounds;
use super::{Effort, Ending, Guide, Note, Play, Request, Side, Standing, Strategy, find, own_views, recheck};
use crate::budget::tests::{PATROL, SHUTTLE, ask, compile, read};
use crate::check::{Engine, Verdict};
use crate::control::{Control, Stoppable};
use crate::logic::Goal;
use crate::model::{Formula, Model, State};
use crate::step::{Choices, Halt, Recording, Simulator};

fn strategies(model: &Arc<Model>, amounts: &[i64], engine: Engine) -> Result<Vec<Strategy>, String> {
    let request =
        Request { property: model.properties.last_idx(), amounts: amounts.to_vec(), effort: Effort::FULL, engine };
    find(model, &request, &Control::default())
}

/// How a play against chance has ended after some rounds, and whether the budget was overspent.
fn played(model: &Arc<Model>, strategy: &Strategy, seed: u64, rounds: usize) -> (Option<Ending>, bool) {
    let play = Arc::new(Play(Arc::new(strategy.clone())));
    let lead_in = Recording::of(&strategy.starts[0].lead_in);
    let mut simulator = Simulator::following(Arc::clone(model), lead_in, seed).with_pilot(play.clone());
    for _ in 0..rounds {
        assert!(matches!(simulator.step(&Choices::default()), Ok(()) | Err(Halt::Deadlock(_))));
    }
    match play.standing(simulator.situation().memory) {
        Standing::Open(_) => (None, false),
        Standing::Ended(ending) => (Some(ending), false),
        Standing::Overspent => (None, true),
        other => panic!("{other:?}"),
    }
}

/// Two agents who pick together where a token goes, with a condition of fairness or two at times.
fn random_project(dice: &mut ChaCha8Rng) -> String {
    let states = dice.random_range(2..=5);
    let some = |dice: &mut ChaCha8Rng, share: u32| {
        let tests = (0..states).filter(|_| dice.random_ratio(share, 4)).map(|state| format!(" or at == {state}"));
        format!("false{}", String::from_iter(tests))
    };
    let (p, q) = (some(dice, 3), some(dice, 1));
    let fairness = Vec::from_iter((0..dice.random_range(0..3)).map(|_| format!("\"{}\"", some(dice, 2)))).join(", ");
    let mut outcomes = |_| {
        let cases = (0..states).flat_map(|state| ["", "!"].map(|not| (state, not)));
        let outcome = |(state, not)| {
            let next = dice.random_range(0..states);
            format!(r#"(to: "s", condition: "at == {state} and {not}does(B.left)", effects: "at := {next}"),"#)
        };
        String::from_iter(cases.map(outcome))
    };
    let [left, right] = [0, 1].map(&mut outcomes);
    format!(
        r#"(version: 1, fairness: [{fairness}], propositions: [(name: "p", text: "{p}"), (name: "q", text: "{q}")],
            environment: (variables: [(name: "at", domain: "0..{states} - 1", initial: "{}")]),
            templates: [
                (name: "A", states: [(name: "s", initial: true)], transitions: [
                    (from: "s", action: "left", outcomes: [{left}]), (from: "s", action: "right", outcomes: [{right}])]),
                (name: "B", states: [(name: "s", initial: true)], transitions: [
                    (from: "s", action: "left", outcomes: [(to: "s")]), (from: "s", action: "right", outcomes: [(to: "s")])])])"#,
        if dice.random_ratio(1, 4) { "any" } else { "0" }
    )
}

#[test]
fn every_verdict_has_the_same_confirmed_strategy_on_both_spaces() {
    let mut winners = Vec::new();
    for seed in 0..150 {
        let dice = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = random_project(dice);
        let goal = ["X p", "F q", "G p", "(p U q)", "F<=2 q", "G<=2 p", "F <B> G p"][dice.random_range(0..7)];
        let formula = format!("<{}> {goal}", ["A", "B", "A, B"][dice.random_range(0..3)]);
        let model = compile(read(&text), &formula, &[]);
        let answer = ask(&model);
        if matches!(answer.verdict, Verdict::Unknown(_)) || !answer.warnings.is_empty() {
            continue;
        }
        let [listed, symbolic] = [Engine::Explicit, Engine::Symbolic].map(|engine| strategies(&model, &[], engine));
        assert_eq!(listed, symbolic, "seed {seed}");
        if listed.is_err() && goal == "(p U q)" && !model.fairness.is_empty() && answer.verdict == Verdict::Holds {
            continue;
        }
        let strategy = listed.unwrap_or_else(|reason| panic!("seed {seed}, {formula}: {reason}\n{text}")).remove(0);
        assert_eq!(strategy.winner == Side::Coalition, answer.verdict == Verdict::Holds, "seed {seed}");
        assert!(played(&model, &strategy, seed, 12).0.is_none_or(|ending| ending.winner() == strategy.winner));
        winners.push(strategy.winner);
    }
    let wins = |side| winners.iter().filter(|winner| **winner == side).count();
    assert!(wins(Side::Coalition) > 25 && wins(Side::Opponents) > 15, "{winners:?}");
}

/// The mouse can only flee to the wall at 39, where the cat then catches it.
#[test]
fn looking_ahead_from_the_start_gives_the_verdicts_of_the_whole_game() {
    let runner = |name: &str, start: i64| {
        format!(
            r#"(name: "{name}", may_wait: true, variables: [(name: "at", domain: "0..39", initial: "{start}")],
                states: [(name: "s", initial: true)], transitions: [
                    (from: "s", action: "on", guard: "at < 39", outcomes: [(to: "s", effects: "at += 1")]),
                    (from: "s", action: "back", guard: "at > 0", outcomes: [(to: "s", effects: "at -= 1")])])"#
        )
    };
    for (start, rounds) in [(36, 3), (35, 4), (34, 5), (28, 11)] {
        let text = format!("(version: 1, templates: [{}, {}])", runner("Cat", start), runner("Mouse", 38));
        let holds = |formula: String| ask(&compile(read(&text), &formula, &[])).verdict == Verdict::Holds;
        let catches = |limit: &str| holds(format!("<Cat> F{limit} Cat.at >= Mouse.at"));
        let escapes = |limit: &str| holds(format!("<Mouse> G{limit} Cat.at < Mouse.at"));
        let (enough, too_few) = (format!("<={rounds}"), format!("<={}", rounds - 1));
        assert!(catches("") && catches(&enough) && !catches(&too_few), "from {start}");
        assert!(!escapes("") && !escapes(&enough) && escapes(&too_few), "from {start}");
    }
}

#[test]
fn the_robots_outlast_any_intruder_and_one_robot_does_not() {
    let model = compile(read(PATROL), "<Robot : Robot.energy=8> G safe", &[]);
    let guard = strategies(&model, &[], Engine::Automatic).unwrap().remove(0);
    assert!((0..10).all(|seed| played(&model, &guard, seed, 40) == (None, false)));
    let model = compile(read(PATROL), "<Robot[1] : energy=12> G safe", &[]);
    let intrusion = strategies(&model, &[], Engine::Automatic).unwrap().remove(0);
    let is_lost = |(ending, is_overspent)| ending == Some(Ending::Broken) || is_overspent;
    assert!((0..10).all(|seed| is_lost(played(&model, &intrusion, seed, 8))));
}

#[test]
fn a_nested_game_starts_where_the_verdict_needs_it() {
    let model = compile(read(SHUTTLE), "AG(Shuttle.trips == 2 -> <Shuttle : energy=6, money=0> F done)", &[]);
    let strategy = strategies(&model, &[], Engine::Automatic).unwrap().remove(0);
    assert_eq!(
        (strategy.starts[0].lead_in.rounds.len(), played(&model, &strategy, 0, 4).0),
        (2, Some(Ending::Achieved))
    );
    let model = compile(read(PATROL), "forall i in Robot: <Robot[i]> F Robot[i].docked", &[]);
    assert_eq!(strategies(&model, &[], Engine::Automatic).unwrap().len(), 2);
}

#[test]
fn a_strategy_that_is_too_large_is_given_up() {
    let model = compile(read(SHUTTLE), "<Shuttle : energy=0, money=200> F done", &[("TRIPS", 100)]);
    let (property, engine) = (model.properties.last_idx(), Engine::Automatic);
    let request = Request { property, amounts: Vec::new(), effort: Effort { positions: 200, ..Effort::FULL }, engine };
    assert_eq!(
        find(&model, &request, &Control::default()),
        Err("the strategy is too large to list and recheck".to_owned())
    );
}

/// Knows nothing, which is enough to judge a goal over single states.
struct Blind;

impl Guide for Blind {
    fn may_pass(&self, _: &State, _: &[i64]) -> Stoppable<bool> {
        unreachable!()
    }

    fn has_arrived(&self, _: &State, _: &[i64]) -> Stoppable<bool> {
        unreachable!()
    }

    fn note(&self, _: Option<&Note>, _: &State, _: &[i64], _: Option<u32>) -> Stoppable<Option<Note>> {
        unreachable!()
    }
}

#[test]
fn the_recheck_rejects_a_strategy_that_was_tampered_with() {
    let passes = |text: &str, formula: &str, tamper: &dyn Fn(&Model, &mut Strategy)| {
        let model = compile(read(text), formula, &[]);
        let mut strategy = strategies(&model, &[], Engine::Automatic).unwrap().remove(0);
        tamper(&model, &mut strategy);
        let Ok(Formula::Budget(budget)) = &model.properties[model.properties.last_idx()].formula else { panic!() };
        let (control, goal) = (Control::default(), Goal::of(&budget.goal));
        let (rounds, coalition) = (&Rounds::new(&model, &control, usize::MAX), &budget.coalition);
        let referee = Referee { model: &model, coalition, accounts: &strategy.accounts, goal, guide: &Blind, rounds };
        recheck::wins(&referee, &strategy).unwrap()
    };
    let (guarded, alone) = ("<Robot : Robot.energy=8> G safe", "<Robot[1] : energy=12> G safe");
    let trips = "<Shuttle : energy=4, money=4> F done";
    assert!(
        passes(PATROL, guarded, &|_, _| {}) && passes(PATROL, alone, &|_, _| {}) && passes(SHUTTLE, trips, &|_, _| {})
    );
    assert!(!passes(PATROL, guarded, &|_, strategy| drop(strategy.positions[0].turns[0].replies.pop())));
    assert!(!passes(PATROL, alone, &|_, strategy| drop(strategy.positions[0].turns.pop())));
    assert!(!passes(SHUTTLE, trips, &|_, strategy| strategy.budget[1] = 3));
    assert!(!passes(SHUTTLE, trips, &|_, strategy| strategy.positions[1].levels[0] += 1));
    assert!(!passes(SHUTTLE, trips, &|_, strategy| strategy.positions[1].ending = Some(Ending::Achieved)));
    // Waiting forever is legal and free, and only never arrives.
    assert!(!passes(SHUTTLE, trips, &|model, strategy| {
        let (shuttle, first) = (strategy.coalition[0], &mut strategy.positions[0]);
        let (wait, turn) = (model.agents[shuttle].moves.last_idx(), &mut first.turns[0]);
        let mut picks = turn.replies[0].round.picks.clone();
        (turn.moves[0], picks[shuttle]) = (wait, Some(wait));
        turn.replies[0].round = model.complete_round(&first.state, picks, Some(&first.state)).unwrap();
        turn.replies[0].position = 0;
    }));
}

#[test]
fn a_goal_goes_to_synthesis_only_if_settings_can_forbid_every_choice() {
    let question = |text: &str, formula| {
        let model = compile(read(text), formula, &[]);
        own_views(&model, model.properties.last_idx())
            .map(|views| format!("{}: {}", views.configure.join(" "), views.formula))
    };
    let restless = PATROL.replace("may_wait: true,", "");
    assert_eq!(question(&restless, "<<Intruder>> F<=3 !safe").unwrap(), "Intruder.break_in: AF<=3 !safe");
    assert_eq!(
        question(&restless, "<Robot[2]> (safe U Robot[2].docked)").unwrap(),
        "Robot[2].watch Robot[2].leave Robot[2].charge Robot[2].resume: A(safe U Robot[2].docked)"
    );
    assert_eq!([question(PATROL, "<Robot> G safe"), question(&restless, "<Robot> G EF safe")], [None, None]);
}
