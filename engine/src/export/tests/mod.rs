mod shop_floor;

use crate::compile::sketch::sketch;
use crate::control::Control;
use crate::project::{self, Project, Setting};
use crate::source::{Options, Source};
use crate::synthesis::{Solution, Synthesis, Task, synthesize};

pub(crate) fn distributor() -> Project {
    project::read(include_str!("../../../../sample-projects/distributor.ron")).unwrap()
}

/// A cart shuttles between the ends of a row. `west` and `east` are the agents of the stations there.
pub(crate) fn row(west: &str, east: &str) -> Project {
    let floor = format!(
        r#"(version: 1, floor: (
            places: [(name: "a", at: (0, 0)), (name: "b", at: (1, 0)), (name: "c", at: (2, 0))],
            lanes: [(from: "b", to: "c", two_way: true), (from: "a", to: "b", two_way: true)],
            stations: [(name: "West", places: ["a"], agent: "{west}"), (name: "East", places: ["c"], agent: "{east}")],
            fleets: [(name: "Cart", count: "1", vehicles: [(start: "a", cycle: ["East", "West"])])],
        ))"#
    );
    Project { floor: project::read(&floor).unwrap().floor, ..sketch("template M 2\nmay_wait\ns > work ||| s") }
}

pub(crate) fn source(project: Project) -> Source {
    Source::Project(Box::new(project))
}

fn setting(agent: &str, action: &str, guard: &str) -> Setting {
    Setting { agent: agent.into(), action: action.into(), guard: guard.into() }
}

pub(crate) fn task(configure: &[&str], properties: &[usize]) -> Task {
    Task {
        configure: configure.iter().map(|name| (*name).to_owned()).collect(),
        properties: properties.iter().map(|index| (*index).into()).collect(),
        ..Task::default()
    }
}

pub(crate) fn solution(source: &Source, task: &Task) -> Solution {
    match synthesize(source, &Options::default(), task, &Control::default()).unwrap() {
        Synthesis::Configurable(solution) => *solution,
        other => panic!("{other:?}"),
    }
}

#[test]
fn settings_that_leave_an_agent_no_action_are_refused() {
    let lamp = r#"(version: 1, templates: [(name: "Lamp", states: [(name: "dark", initial: true)],
        transitions: [(from: "dark", action: "glow", outcomes: [(to: "dark")])])])"#;
    let options = Options { settings: vec![setting("Lamp", "glow", "false")], ..Options::default() };
    let (model, control) = (source(project::read(lamp).unwrap()).compile(&options).unwrap(), Control::default());
    for refusal in [super::ispl(&model, &[], &control).err(), super::prism(&model, &[], &control).err()] {
        assert!(refusal.is_some_and(|refusal| refusal.message.contains("without a legal action")));
    }
}
