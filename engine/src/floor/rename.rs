//! Renames a part of the floor together with its uses.

use super::named_parts;
use crate::diagnostic::Span;
use crate::project::floor::{Floor, Part};
use crate::project::{Project, rewrite};
use crate::syntax::{self, Dialect, Parser, Token};

/// The functions whose last arguments are names on the floor.
const FUNCTIONS: [&str; 6] = ["at", "free", "load", "arrived", "delivery", "move"];

/// Why a place, station, zone or fleet cannot have this name.
pub fn check_name(project: &Project, part: Part, name: &str) -> Result<(), String> {
    let floor = project.floor.as_ref().ok_or("there is no floor")?;
    if !syntax::is_name(name) {
        return Err("a name has only letters, digits and \"_\", starts with a letter, and is not reserved".to_owned());
    }
    let is_taken = match part {
        Part::Fleet(index) => {
            let fleets = floor.fleets.iter().enumerate().filter(|(other, _)| *other != index);
            let machines = project.machines().map(|(_, machine)| &machine.name);
            let shared = project.environment.variables.iter().map(|variable| &variable.name);
            let definitions = project.types.iter().chain(&project.propositions).chain(&project.groups);
            (fleets.map(|(_, fleet)| &fleet.name).chain(machines).chain(shared))
                .chain(project.constants.iter().map(|constant| &constant.name))
                .chain(definitions.map(|definition| &definition.name))
                .any(|other| other == name)
        }
        _ => named_parts(floor).any(|(other, own)| other != part && own == name),
    };
    if is_taken { Err(format!("the name \"{name}\" is already in use")) } else { Ok(()) }
}

/// Gives a place, station, zone or fleet a new name, wherever it is named. An error changes nothing.
pub fn rename(project: &mut Project, part: Part, name: &str) -> Result<(), String> {
    check_name(project, part, name)?;
    let floor = project.floor.as_mut().ok_or("there is no floor")?;
    let old = std::mem::replace(name_of(floor, part).ok_or("this has no name to change")?, name.to_owned());
    let is_fleet = matches!(part, Part::Fleet(_));
    // Uses of a name that two parts had stay with the other.
    if !is_fleet && named_parts(floor).any(|(_, own)| *own == old) {
        return Ok(());
    }
    references(floor, part).into_iter().filter(|used| **used == old).for_each(|used| name.clone_into(used));
    let edit = |text: &mut String| {
        let edits = uses(text, &old, is_fleet).into_iter().map(|span| (span, name.to_owned()));
        *text = rewrite(text, &(0..text.len()), edits.collect());
    };
    floor.rules.iter_mut().flat_map(|rule| [&mut rule.vehicles, &mut rule.guard]).for_each(edit);
    texts(project).into_iter().for_each(edit);
    Ok(())
}

/// The texts outside the floor that can name a part of it.
fn texts(project: &mut Project) -> Vec<&mut String> {
    let mut texts: Vec<&mut String> = project.properties.iter_mut().map(|property| &mut property.formula).collect();
    let mut definitions = vec![&mut project.types, &mut project.propositions, &mut project.groups, &mut project.lemmas];
    for machine in project.templates.iter_mut().chain([&mut project.environment]) {
        definitions.extend([&mut machine.conditions, &mut machine.behaviours]);
        texts.extend(machine.variables.iter_mut().flat_map(|it| [&mut it.domain, &mut it.per, &mut it.initial]));
        texts.extend(machine.reactions.iter_mut().flat_map(|it| [&mut it.on, &mut it.condition, &mut it.effects]));
        for transition in &mut machine.transitions {
            texts.extend([&mut transition.parameters, &mut transition.guard]);
            texts.extend(transition.outcomes.iter_mut().flat_map(|it| [&mut it.condition, &mut it.effects]));
        }
    }
    texts.extend(definitions.into_iter().flatten().map(|definition| &mut definition.text));
    texts.extend(&mut project.fairness);
    for scenario in &mut project.scenarios {
        let steps = scenario.steps.iter_mut().flat_map(|step| [&mut step.does, &mut step.gives, &mut step.expect]);
        texts.extend(steps.chain([&mut scenario.start, &mut scenario.expect]).flatten());
    }
    let settings = project.configurations.iter_mut().flat_map(|configuration| &mut configuration.settings);
    texts.extend(settings.flat_map(|setting| [&mut setting.agent, &mut setting.action, &mut setting.guard]));
    texts
}

fn name_of(floor: &mut Floor, part: Part) -> Option<&mut String> {
    Some(match part {
        Part::Place(index) => &mut floor.places.get_mut(index)?.name,
        Part::Station(index) => &mut floor.stations.get_mut(index)?.name,
        Part::Zone(index) => &mut floor.zones.get_mut(index)?.name,
        Part::Fleet(index) => &mut floor.fleets.get_mut(index)?.name,
        _ => return None,
    })
}

/// The floor's fields that hold the name of a part of this kind.
fn references(floor: &mut Floor, part: Part) -> Vec<&mut String> {
    let mut names = Vec::new();
    match part {
        Part::Place(_) => {
            names.extend(floor.lanes.iter_mut().flat_map(|lane| [&mut lane.from, &mut lane.to]));
            names.extend(floor.rules.iter_mut().flat_map(|rule| [&mut rule.from, &mut rule.to]));
            names.extend(floor.stations.iter_mut().flat_map(|station| &mut station.places));
            names.extend(floor.fleets.iter_mut().flat_map(|fleet| &mut fleet.vehicles).map(|own| &mut own.start));
        }
        Part::Station(_) => {
            for fleet in &mut floor.fleets {
                names.extend(fleet.cycle.iter_mut().chain(fleet.vehicles.iter_mut().flat_map(|own| &mut own.cycle)));
            }
        }
        _ => {}
    }
    names
}

/// Where a text names a fleet, or else a part of the floor: inside one of [`FUNCTIONS`], or compared
/// with a vehicle's `place` or `goal`.
fn uses(text: &str, name: &str, is_fleet: bool) -> Vec<Span> {
    let (mut parser, mut words) = (Parser::new(text, Dialect::Project), Vec::new());
    while !parser.at(Token::End) {
        let word = parser.advance();
        words.push((word.text, word.span));
    }
    let word = |at: Option<usize>| at.and_then(|at| words.get(at)).map_or("", |(text, _)| *text);
    let (mut callees, mut found) = (Vec::new(), Vec::new());
    for (at, (text, span)) in words.iter().enumerate() {
        let (before, after) = (word(at.checked_sub(1)), word(Some(at + 1)));
        match *text {
            "(" => callees.push(before),
            ")" => drop(callees.pop()),
            _ if *text != name || before == "." => {}
            _ => {
                let callee = callees.last().copied().filter(|callee| FUNCTIONS.contains(callee));
                let is_vehicle = before == "(" && matches!(callee, Some("at" | "delivery"));
                let is_argument = callee.is_some() && !is_vehicle && matches!((before, after), ("(" | ",", "," | ")"));
                let is_compared = matches!(before, "==" | "!=") && matches!(word(at.checked_sub(2)), "place" | "goal");
                found.extend(((is_argument || is_compared) != is_fleet).then(|| span.clone()));
            }
        }
    }
    found
}
