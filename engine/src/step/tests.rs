use std::sync::Arc;

use super::*;
use crate::project;
use crate::source::{Options, Source};

fn model(text: &str) -> Arc<Model> {
    let source = Source::Project(Box::new(project::read(text).unwrap()));
    Arc::new(source.compile(&Options::default()).unwrap())
}

fn distributor() -> Arc<Model> {
    model(include_str!("../../../sample-projects/distributor.ron"))
}

fn played(model: Arc<Model>, seed: u64, steps: usize) -> Simulator {
    let mut simulator = Simulator::new(model, seed).unwrap();
    (0..steps).for_each(|_| simulator.step(&Choices::default()).unwrap());
    simulator
}

/// One agent `A` in the state `s`, with `x` in `0..3`. The environment has `clock` in `0..3`, shown to all.
fn with_clock(clock_effect: &str, transitions: &str) -> Arc<Model> {
    model(&format!(
        r#"(version: 1, environment: (variables: [(name: "clock", domain: "0..3", shown_to: All)],
            states: [(name: "e", initial: true)],
            transitions: [(from: "e", action: "tick", outcomes: [(to: "e", effects: "{clock_effect}")])]),
        templates: [(name: "A", variables: [(name: "x", domain: "0..3")],
            states: [(name: "s", initial: true), (name: "done", final: true)], transitions: [{transitions}])])"#
    ))
}

fn first_halt(model: Arc<Model>) -> Option<(usize, Halt)> {
    let mut walk = Walk::new(model, 0).unwrap();
    (0..50).find_map(|step| Some((step, walk.advance(&Choices::default()).err()?)))
}

fn picking(agent: usize, picked: usize) -> Choices {
    Choices { picks: [(AgentId::new(agent), MoveId::new(picked))].into(), ..Choices::default() }
}

const SET_X: &str = r#"(from: "s", action: "set", parameters: "k in 1..3", outcomes: [(to: "s", effects: "x := k")])"#;

#[test]
fn a_recording_gives_back_every_step_across_checkpoints() {
    let model = distributor();
    let mut walk = Walk::new(Arc::clone(&model), 5).unwrap();
    let mut trace = Trace::starting_at(walk.state().clone());
    for _ in 0..2_000 {
        walk.advance(&Choices::default()).unwrap();
        trace.push(walk.round().clone(), walk.state().clone());
    }
    assert_eq!(trace.replay(&model), Ok(()));
    let run = Recording::of(&trace);
    assert!(run.bytes() > 5 * 4096, "the run needs several checkpoints");
    assert_eq!(run.excerpt(0..=2_000), trace);
    for step in 1..=600 {
        let reader = run.reader(step);
        assert_eq!((&reader.moment().state, &reader.moment().round), (&trace.states[step], &trace.rounds[step - 1]));
        assert_eq!(reader.changes(), Change::between(&trace.states[step - 1], &trace.states[step]));
        let mut regrown = run.up_to(step);
        regrown.push(&trace.rounds[step], &trace.states[step + 1], &[]);
        assert!(regrown.agrees_with(&run, step + 1), "{step}");
    }
}

#[test]
fn memory_follows_what_changes_and_not_the_size_of_a_state() {
    let model = model(
        r#"(version: 1, timing: Interleaved, templates: [(name: "Lamp", count: "500",
            states: [(name: "off", initial: true), (name: "on")],
            transitions: [(from: "off", action: "light", outcomes: [(to: "on")]), (from: "on", action: "dim", outcomes: [(to: "off")])])])"#,
    );
    let bytes = played(model, 0, 5_000).run().bytes();
    assert!(bytes < 5_000 * 50, "{bytes}");
}

#[test]
fn another_choice_branches_and_the_same_choice_follows_its_branch() {
    let mut simulator = played(with_clock("", SET_X), 0, 0);
    let x = |simulator: &Simulator| *simulator.state().last().unwrap();
    [0, 1, 2].into_iter().for_each(|picked| simulator.step(&picking(1, picked)).unwrap());
    simulator.go_to(1);
    simulator.step(&picking(1, 2)).unwrap();
    let shape = |simulator: &Simulator| -> Vec<_> {
        simulator.runs().branches().iter().map(|branch| (branch.left_at, branch.run.last_step())).collect()
    };
    assert_eq!((shape(&simulator), x(&simulator)), (vec![(None, 3), (Some(1), 2)], 3));
    simulator.go_to(1);
    simulator.step(&picking(1, 1)).unwrap();
    assert_eq!((shape(&simulator).len(), simulator.runs().current(), x(&simulator)), (2, 0, 2));
}

#[test]
fn going_back_does_not_change_what_chance_does() {
    let (straight, mut wandering) = (played(distributor(), 9, 40), played(distributor(), 9, 25));
    wandering.go_to(3);
    (3..40).for_each(|_| wandering.step(&Choices::default()).unwrap());
    assert_eq!(wandering.runs().branches().len(), 1);
    assert_eq!(wandering.run().excerpt(0..=40), straight.run().excerpt(0..=40));
}

#[test]
fn outcomes_follow_their_probabilities_unless_one_is_forced() {
    let model = with_clock(
        "",
        r#"(from: "s", action: "toss", outcomes: [(to: "s", probability: "1/10", effects: "x := 1"),
            (to: "s", probability: "3/10", effects: "x := 2"), (to: "s", probability: "6/10", effects: "x := 3")])"#,
    );
    let (mut walk, mut counts) = (Walk::new(model, 1).unwrap(), [0_i32; 4]);
    for _ in 0..5_000 {
        walk.advance(&Choices::default()).unwrap();
        counts[*walk.state().last().unwrap() as usize] += 1;
    }
    // The largest standard deviation is 35.
    assert!(counts.iter().zip([0, 500, 1_500, 3_000]).all(|(count, mean)| (count - mean).abs() < 140), "{counts:?}");
    let forced = Choices { rules: [(UpdateId::new(1), RuleId::new(0))].into(), ..Choices::default() };
    for _ in 0..20 {
        walk.advance(&forced).unwrap();
        assert_eq!(walk.state().last(), Some(&1));
    }
}

#[test]
fn a_deadlock_stops_the_run_although_the_environment_and_a_loop_go_on() {
    let transitions = r#"(from: "s", action: "go", guard: "x == 0", outcomes: [(to: "s", effects: "x := 1")]),
        (from: "s", action: "spin", guard: "x == 1", outcomes: [(to: "s", effects: "x := 1")])"#;
    let halt = first_halt(with_clock("clock := (clock + 1) % 4", transitions));
    assert_eq!(halt, Some((1, Halt::Deadlock(vec![AgentId::new(1)]))));
}

#[test]
fn waiting_for_the_environment_is_no_deadlock() {
    let transitions = r#"(from: "s", action: "go", guard: "clock == 3", outcomes: [(to: "done")])"#;
    let halt = first_halt(with_clock("if clock < 3 then clock += 1", transitions));
    assert!(matches!(halt, None | Some((4, Halt::Finished))), "{halt:?}");
    let halt = first_halt(with_clock("clock := 3", transitions));
    assert_eq!(halt, Some((2, Halt::Finished)));
}

/// Sets `x` to the number of rounds so far, modulo 3, plus 1.
struct Counting;

impl Pilot for Counting {
    fn choose(&self, at: &Situation, _: &mut Dice) -> Choices {
        picking(1, at.memory[0] as usize % 3)
    }

    fn start(&self, _: &Model, _: &State) -> Vec<i64> {
        vec![0]
    }

    fn remember(&self, _: &Model, memory: &mut [i64], _: &State, _: &Round, _: &State) {
        memory[0] += 1;
    }
}

#[test]
fn a_pilot_overrules_the_user_and_remembers_the_step_on_show() {
    let mut simulator = played(with_clock("", SET_X), 0, 4).with_pilot(Arc::new(Counting));
    for (from, x) in [(4, 2), (2, 3), (0, 1)] {
        simulator.go_to(from);
        simulator.step(&picking(1, 1)).unwrap();
        assert_eq!((simulator.state().last(), simulator.situation().memory), (Some(&x), &[from as i64 + 1][..]));
    }
}

fn blockage(model: &Model, agent: usize, state: &State) -> Vec<String> {
    model.blockage(AgentId::new(agent), state).map(|(_, sentence)| sentence).collect()
}

#[test]
fn a_false_guard_is_explained_by_its_first_false_part() {
    for (guard, expected) in [
        ("x == 0 and clock > 1 and x > 2", "clock > 1, but clock is 0"),
        ("x == 2 or not clock < 3", "x == 2 or clock >= 3, but clock is 0, x is 0"),
        ("forall k in 1..3: x + k != 2", "x + 2 != 2, but x is 0"),
        ("if x == 0 then clock == 1 else clock == 2", "clock == 1, but clock is 0"),
    ] {
        let model =
            with_clock("", &format!(r#"(from: "s", action: "go", guard: "{guard}", outcomes: [(to: "done")])"#));
        let start = played(Arc::clone(&model), 0, 0).state().clone();
        assert_eq!(blockage(&model, 1, &start), [format!("A cannot go: it needs {expected}.")]);
    }
}

#[test]
fn a_missing_message_is_named_with_its_sender() {
    let model = model(include_str!("../../../sample-projects/auction.ron"));
    let start = played(Arc::clone(&model), 0, 0).state().clone();
    let expected =
        "Bidder[1] cannot consider: it needs the message call from Auctioneer, but inbox(Auctioneer) is empty.";
    assert_eq!(blockage(&model, 2, &start), [expected]);
}

#[test]
fn an_agent_knows_what_holds_in_every_reachable_state_with_its_view() {
    // `copy` is set to 2 or 3 in the round that sets `lit`, and `A` sees only `lit`.
    let text = r#"(version: 1, environment: (
            variables: [(name: "lit", domain: "bool", shown_to: All), (name: "copy", domain: "0..3"), (name: "spare", domain: "0..3")],
            states: [(name: "e", initial: true)],
            transitions: [(from: "e", action: "light", outcomes: [(to: "e", effects: "lit := true; copy := 2"), (to: "e", effects: "lit := true; copy := 3")])]),
        templates: [(name: "A", states: [(name: "s", initial: true)], transitions: [(from: "s", action: "look", guard: "lit", outcomes: [(to: "s")])])])"#;
    let texts = ["copy > 1", "copy == 2", "copy / 2", "nonsense"].map(str::to_owned);
    let source = Source::Project(Box::new(project::read(text).unwrap()));
    let model = Arc::new(source.compile_probes(&Options::default(), &texts).unwrap());
    let mut walk = Walk::new(Arc::clone(&model), 0).unwrap();
    walk.throw(&Choices::default()).map(|changes| walk.take(&changes)).unwrap();
    let found = insight(&model, AgentId::new(1), walk.state(), &crate::control::Control::default()).unwrap();
    let possible = |name: &str| &found.possible[&model.variables.position(|variable| variable.name == name).unwrap()];
    assert_eq!((found.states.as_str(), possible("copy"), possible("spare")), ("2", &vec![2, 3], &vec![0]));
    assert_eq!(found.known, [Some(1), None, Some(1), None]);
}

#[test]
fn shared_parts_of_an_expression_are_evaluated_once() {
    let mut model = Model::clone(&with_clock("", SET_X));
    let last = model.variables.last_idx();
    let x = model.read(last);
    // Each level reads the one below twice, and `(p == (p == q))` is `q`.
    let [mut level, is_two] = [1, 2].map(|value| model.exprs.equal_to(x, value));
    for _ in 0..80 {
        let inner = model.exprs.equal(level, is_two);
        level = model.exprs.equal(level, inner);
    }
    let mut state: State = vec![0; model.variables.len()].into();
    for x in 0..=3 {
        state[last] = x;
        assert_eq!(model.holds(level, &state), x == 2);
    }
}

#[test]
fn values_that_are_much_compared_stay_right_in_any_domain() {
    for low in [-20, -5, 0, 1, 100] {
        let model = model(&format!(
            r#"(version: 1, timing: Interleaved,
            environment: (variables: [(name: "at", domain: "{low}..{low} + 19", per: "i in R", initial: "{low} + i", shown_to: All)]),
            templates: [(name: "R", count: "9", variables: [(name: "odd", domain: "bool")], states: [(name: "on", initial: true)], transitions: [
                (from: "on", action: "roam", outcomes: [(to: "on", effects: "odd := !odd; at[self] := {low} + (at[self] - {low} + 1) % 20")]),
                (from: "on", action: "rest", guard: "forall j in R where j != self: at[j] != at[self]", outcomes: [(to: "on")]),
                (from: "on", action: "lead", guard: "forall j in R: at[j] + 1 != at[self]", outcomes: [(to: "on")])])])"#
        ));
        let mut simulator = played(Arc::clone(&model), 0, 0);
        let mut stepper = Stepper::new(Arc::clone(&model), simulator.state());
        for _ in 0..100 {
            stepper.go_to(simulator.state());
            for agent in model.agents.indices() {
                assert_eq!(stepper.legal_moves(agent), model.legal_moves(agent, simulator.state()), "from {low}");
            }
            simulator.step(&Choices::default()).unwrap();
        }
    }
}
