use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::mail::TALKS;
use super::{DISTRIBUTOR, read};
use crate::assist::{Site, Target, rename, usages, values_of};

use crate::compile::compile;
use crate::control::Control;
use crate::floor::named_parts;
use crate::model::{Formula, Model};
use crate::project::floor::Part;
use crate::project::{self, Element, Field, MachineId, Project};
use crate::scenario;
use crate::source::Options;

const R: MachineId = MachineId::Template(0);
const ENVIRONMENT: MachineId = MachineId::Environment;

/// Uses names in every kind of text, and the same names for different things.
pub const WORKS: &str = r#"(version: 1,
    constants: [(name: "N", value: 2)],
    types: [(name: "Colour", text: "{red, green}"), (name: "Load", text: "0..N")],
    environment: (name: "Cell",
        variables: [
            (name: "light", domain: "Colour", initial: "(green)", shown_to: Templates(["R"])),
            (name: "paint", domain: "{red, blue}"),
            (name: "last", domain: "{idle, busy, off}", initial: "off"),
            (name: "holder", domain: "R"),
            (name: "seen", domain: "bool", per: "c in Colour", initial: "c == red"),
        ],
        reactions: [(on: "R[i].go(red)", condition: "i.busy or Environment.light == red", effects: "holder := i; seen[red] := true")],
    ),
    templates: [
        (name: "R", count: "N", variables: [(name: "load", domain: "Load")],
            states: [(name: "idle", initial: true), (name: "busy")],
            transitions: [
                (from: "idle", action: "go", parameters: "k in Colour", guard: "k == light and load < N",
                    outcomes: [(to: "busy", effects: "load += 1; last := state")]),
                (from: "busy", action: "stop", outcomes: [(to: "idle", condition: "does(S.stop) or not does(go)",
                    effects: "for each c in {red, green}: seen[c] := false; light := if load > 0 then red else green")]),
            ],
            configurable: ["go"], weakly_fair: ["go(green)"], strongly_fair: ["stop"]),
        (name: "S", variables: [(name: "load", domain: "bool")], states: [(name: "idle", initial: true), (name: "away")],
            transitions: [(from: "idle", action: "stop", guard: "load or idle == state", outcomes: [(to: "away", effects: "paint := red")])]),
    ],
    propositions: [(name: "full", text: "exists i in R: R[i].load == N")],
    groups: [(name: "all", text: "R, S"), (name: "more", text: "all, R[1]")],
    fairness: ["for each i in R: R[i].idle or S.idle"],
    properties: [
        (name: "a", formula: "AG(full -> AF<=N GK(more, holder != none -> holder.busy))"),
        (name: "b", formula: "forall i, j in R: AG(allowed(R[i].go(red)) -> K(R[j], S.load or paint == red))"),
    ],
    configurations: [(name: "calm", settings: [(agent: "R[2]", action: "go(red)", guard: "state == idle and load == 0 and light != red")])],
)"#;

/// Names on the floor, beside constants, machines, states and values of the same names.
const YARD: &str = r#"(version: 1,
    constants: [(name: "N", value: 2), (name: "b", value: 1)],
    environment: (
        variables: [(name: "spot", domain: "{a, c, off}"), (name: "open", domain: "bool", shown_to: Templates(["V"]))],
        reactions: [(on: "V[i].serve", condition: "i.place == spot and free(yard)", effects: "spot := c; open := true")],
    ),
    templates: [(name: "Saw", states: [(name: "a", initial: true), (name: "V")],
        transitions: [(from: "a", action: "move", guard: "arrived(Saw) and state == a", outcomes: [(to: "V")])])],
    properties: [
        (formula: "forall v in V: AG(at(v, b) and arrived(v) -> v.goal == Saw or Saw.V or a_b_1 == V[b].place)"),
        (formula: "delivery(V[1], Dock, Saw) =?"),
    ],
    configurations: [(name: "calm", settings: [(agent: "V[1]", action: "move(c, b)", guard: "free(b) and goal == Dock")])],
    scenarios: [(start: ["V[1].place == a"], steps: [(does: ["V[1].serve"], gives: ["V[1].goal == Saw"])], expect: ["at(V[1], Dock)"])],
    floor: (
        places: [(name: "a"), (name: "b", at: (1, 0)), (name: "c", at: (2, 0))],
        lanes: [(from: "a", to: "b", two_way: true, rounds: 2), (from: "b", to: "c", two_way: true)],
        stations: [(name: "Dock", places: ["a"]), (name: "Saw", places: ["c"], agent: "Saw")],
        zones: [(name: "yard", from: (0.5, -1), to: (3, 1))],
        fleets: [(name: "V", count: "N", cycle: ["Dock", "Saw"], vehicles: [(start: "a"), (start: "c")])],
        rules: [(vehicles: "V[N]", from: "a_b_1", to: "b", guard: "open and load(b) < N and goal != Dock")],
    ),
)"#;

fn compiled(project: &Project) -> Model {
    let settings = project.configurations.iter().flat_map(|configuration| configuration.settings.clone()).collect();
    let model = compile(project, &Options { settings, ..Options::default() });
    model.unwrap_or_else(|errors| panic!("{errors:?}\n{}", project::write(project, None)))
}

/// Everything that decides a verdict, without the names.
fn skeleton(model: &Model) -> String {
    let nameless = |formula: &Formula| format!("{formula:?}").split('"').step_by(2).collect::<String>();
    let exprs = Vec::from_iter((0..model.exprs.count()).map(|id| &model.exprs[id.into()]));
    let domains = Vec::from_iter(model.variables.iter().map(|variable| variable.domain.bounds()));
    let agents = Vec::from_iter(model.agents.iter().map(|agent| {
        (agent.seen_variables(), &agent.moves, Vec::from_iter(agent.actions.iter().map(|action| action.allowed)))
    }));
    let formulas = Vec::from_iter(model.properties.iter().map(|property| nameless(property.formula.as_ref().unwrap())));
    let fairness: String = format!("{:?}", model.fairness).split('"').step_by(2).collect();
    format!("{:?}", (exprs, domains, agents, &model.updates, model.initial, fairness, formulas, model.warnings.len()))
}

fn targets(project: &Project) -> Vec<Target> {
    let mut elements = Vec::from_iter((0..project.constants.len()).map(Element::Constant));
    elements.extend((0..project.types.len()).map(Element::Type));
    elements.extend((0..project.propositions.len()).map(Element::Proposition));
    elements.extend((0..project.groups.len()).map(Element::Group));
    elements.extend((0..project.messages.len()).map(Element::Message));
    elements.extend((0..project.resources.len()).map(Element::Resource));
    elements.extend((0..project.lemmas.len()).map(Element::Lemma));
    if let Some(floor) = &project.floor {
        let parts = named_parts(floor).map(|(part, _)| part).chain((0..floor.fleets.len()).map(Part::Fleet));
        elements.extend(parts.map(Element::Floor));
    }
    for (id, machine) in project.machines() {
        elements.push(Element::Machine(id));
        elements.extend((0..machine.conditions.len()).map(|index| Element::Condition(id, index)));
        elements.extend((0..machine.behaviours.len()).map(|index| Element::Behaviour(id, index)));
        elements.extend((0..machine.variables.len()).map(|index| Element::Variable(id, index)));
        elements.extend((0..machine.states.len()).map(|index| Element::State(id, index)));
        elements.extend((0..machine.transitions.len()).map(|index| Element::Transition(id, index)));
    }
    let values =
        |element: Element| (0..values_of(project, element).len()).map(move |index| Target::Value(element, index));
    elements.into_iter().flat_map(|element| values(element).chain([Target::Element(element)])).collect()
}

#[test]
fn random_renames_leave_the_compiled_model_the_same() {
    let names = "a b i j k c N R S red green blue idle busy off load light go stop full all more Colour Cell \
        Environment AG K U A count does for each wait state größe x y z bid price n who got send has from to all inbox size empty asking deal Gets Log fuel V v Saw place goal yard halted free";
    let names: Vec<&str> = names.split_whitespace().collect();
    let mut accepted = 0;
    for seed in 0..18 {
        let mut chance = ChaCha8Rng::seed_from_u64(seed);
        let mut project = read([DISTRIBUTOR, WORKS, TALKS, WORKS, TALKS, YARD][seed as usize % 6]);
        let expected = skeleton(&compiled(&project));
        for _ in 0..60 {
            let (target, name) = (*targets(&project).choose(&mut chance).unwrap(), names.choose(&mut chance).unwrap());
            let Ok(renamed) = rename(&project, target, name) else { continue };
            let is_same = skeleton(&compiled(&renamed)) == expected;
            assert!(is_same, "seed {seed}: {target:?} to {name} in\n{}", project::write(&project, None));
            (project, accepted) = (renamed, accepted + 1);
        }
    }
    assert!(accepted > 250, "only {accepted} renames were accepted");
}

#[test]
fn a_fresh_name_is_always_accepted() {
    for project in [WORKS, TALKS, YARD].map(read) {
        for target in targets(&project) {
            let renamed = rename(&project, target, "fresh").unwrap();
            assert_eq!(skeleton(&compiled(&renamed)), skeleton(&compiled(&project)), "{target:?}");
            assert_eq!(usages(&renamed, target).len(), usages(&project, target).len());
        }
    }
}

#[test]
fn a_state_is_renamed_with_the_values_it_meets_and_no_others() {
    let renamed = rename(&read(WORKS), Target::Element(Element::State(R, 0)), "parked").unwrap();
    assert_eq!(renamed.environment.variables[2].domain, "{parked, busy, off}");
    assert_eq!(renamed.fairness, ["for each i in R: R[i].parked or S.idle"]);
    assert_eq!(renamed.configurations[0].settings[0].guard, "state == parked and load == 0 and light != red");
    assert_eq!(renamed.templates[1], read(WORKS).templates[1]);
}

#[test]
fn a_name_that_clashes_or_captures_is_refused() {
    let refusal = |element, name| rename(&read(WORKS), Target::Element(element), name).unwrap_err();
    assert_eq!(refusal(Element::Variable(R, 0), "light"), "a variable has this name");
    assert_eq!(refusal(Element::Constant(0), "k"), "a parameter or a quantifier's variable has this name");
    assert_eq!(refusal(Element::State(R, 0), "off"), "another value has this name");
    assert_eq!(refusal(Element::Transition(R, 0), "wait"), "\"wait\" is a reserved word");
    assert!(refusal(Element::Variable(ENVIRONMENT, 0), "green").contains("would change the meaning"));
}

#[test]
fn a_half_typed_text_is_renamed_too() {
    let mut project = read(WORKS);
    project.properties[0].formula = "forall i in R: AG(i.load > S.load + R[i].load and".to_owned();
    let renamed = rename(&project, Target::Element(Element::Variable(R, 0)), "cargo").unwrap();
    assert_eq!(renamed.properties[0].formula, "forall i in R: AG(i.cargo > S.load + R[i].cargo and");
}

#[test]
fn the_usages_of_an_action_are_those_of_its_own_machine() {
    let found = usages(&read(WORKS), Target::Element(Element::Transition(MachineId::Template(1), 0)));
    let found = Vec::from_iter(found.into_iter().map(|usage| (usage.site, usage.span)));
    assert_eq!(found, [(Site::Field(Element::Outcome(R, 1, 0), Field::Condition), 7..11)]);
}

#[test]
fn a_scenario_on_a_floor_still_passes_after_any_rename() {
    let project = read(YARD);
    for target in targets(&project) {
        let replay = scenario::replay(&rename(&project, target, "fresh").unwrap(), &[], &[0], &Control::default());
        assert_eq!(replay[0].standing, scenario::Standing::Holds, "{target:?}: {:?}", replay[0].flaw);
    }
}
