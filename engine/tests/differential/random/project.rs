//! Random projects, with both timings, every kind of fairness, shared writes and faults.

use cellwright_engine::project::{
    Audience, Definition, Machine, Outcome, Project, Property, Reaction, State, Timing, Transition, Variable,
};
use cellwright_engine::source::Source;

use super::formulas::Vocabulary;
use super::{Dice, Logics};

pub fn generate(dice: &mut Dice, logics: Logics) -> (Source, Vec<String>) {
    let count = 1 + dice.below(2);
    let agents: Vec<String> = (1..=count).map(|index| format!("R[{index}]")).collect();
    let is_interleaved = !matches!(logics, Logics::Strategies | Logics::MixedSettings) && dice.one_in(2);
    let has_fair_actions = !matches!(logics, Logics::Strategies | Logics::MixedSettings) && dice.one_in(3);

    let steps = ["", "", "", "", "", "", "n := (n + 1) % 3", "o := true", "o := false", "holder := self", "n += 1"];
    let mut robot = machine(dice, "R", &["o", "not o"], &steps, has_fair_actions);
    robot.count = count.to_string();
    let steps = ["", "o := not o", "n := 0", "n := (n - 1) / 2 + 1", "holder := none"];
    let mut environment = machine(dice, "Cell", &["o", "n > 0", "n == 2", "holder == none"], &steps, has_fair_actions);
    let variable = |name: &str, domain: &str, shown_to| Variable {
        name: name.into(),
        domain: domain.into(),
        shown_to,
        ..Variable::default()
    };
    environment.variables = vec![
        variable("o", "bool", Audience::All),
        variable("n", "0..2", Audience::Nobody),
        variable("holder", "R", if dice.one_in(4) { Audience::All } else { Audience::Nobody }),
    ];
    environment.variables[0].initial = dice.pick(&["", "any"]);
    environment.reactions.extend(dice.one_in(3).then(|| Reaction {
        on: "any R.b".into(),
        effects: "o := true".into(),
        ..Reaction::default()
    }));

    let mut atoms = vec!["o".to_owned(), "n == 0".to_owned(), "Cell.s0".to_owned()];
    atoms.extend(agents.iter().flat_map(|agent| [format!("{agent}.s0"), format!("{agent}.s1")]));
    let fairness = Vec::from_iter(dice.one_in(5).then(|| dice.condition(&atoms)));
    if logics == Logics::Settings && dice.one_in(2) {
        atoms.extend(["allowed(R[1].a)".to_owned(), "allowed(R[1].b)".to_owned()]);
    }
    let groups = ["g", "h"].map(|name| Definition { name: name.into(), text: dice.some(&agents).join(", ") });
    let vocabulary = Vocabulary { logics, atoms, agents, groups: vec!["g".into(), "h".into()], is_project: true };
    let property = |number| Property { name: format!("f{number}"), formula: String::new(), ..Property::default() };
    let count = if matches!(logics, Logics::Settings | Logics::MixedSettings) { 1 + dice.below(2) } else { 6 };
    let project = Project {
        properties: (0..count)
            .map(|number| Property { formula: vocabulary.property(dice), ..property(number) })
            .collect(),
        timing: if is_interleaved { Timing::Interleaved } else { Timing::Synchronous },
        unfair_scheduler: dice.one_in(2),
        environment,
        templates: vec![robot],
        groups: groups.into(),
        fairness,
        ..Project::default()
    };
    (Source::Project(Box::new(project)), dice.some(&["R.a", "R[1].b"]))
}

fn machine(dice: &mut Dice, name: &str, tests: &[&str], effects: &[&str], has_fair_actions: bool) -> Machine {
    let names = &["s0", "s1", "s2"][..2 + usize::from(dice.one_in(3))];
    let mut states: Vec<State> = names.iter().map(|name| State { name: (*name).into(), ..State::default() }).collect();
    states[0].initial = true;
    states.iter_mut().skip(2).for_each(|state| state.is_final = dice.one_in(2));
    let mut transitions = Vec::new();
    for number in 0..3 + dice.below(3) {
        let outcomes = (0..=usize::from(dice.one_in(3))).map(|_| Outcome {
            to: dice.pick(names),
            condition: if dice.one_in(4) { dice.condition(&["n == 1", "does(R[1].a)"]) } else { String::new() },
            effects: dice.pick(effects),
            ..Outcome::default()
        });
        transitions.push(Transition {
            outcomes: outcomes.collect(),
            from: names[if number < 2 { 0 } else { dice.below(2) }].into(),
            action: ["a", "b"][number % 2].into(),
            guard: if dice.one_in(4) { dice.condition(tests) } else { String::new() },
            ..Transition::default()
        });
    }
    let mut fair = |action: &str| Vec::from_iter((has_fair_actions && dice.one_in(2)).then(|| action.to_owned()));
    let (weakly_fair, strongly_fair) = (fair("a"), fair("b"));
    Machine {
        name: name.into(),
        states,
        transitions,
        weakly_fair,
        strongly_fair,
        may_wait: dice.one_in(4),
        ..Machine::default()
    }
}
