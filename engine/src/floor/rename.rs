//! Renames a part of the floor together with its uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::network::Network;
use super::{MOVE, global_names, is_for_vehicles, named_parts};
use crate::project::floor::{Floor, Part};
use crate::project::{Audience, Project, rewrite};
use crate::syntax::{self, Dialect, Parser, Token};

/// The functions whose last arguments are names on the floor.
const FUNCTIONS: [&str; 5] = ["at", "free", "load", "arrived", "delivery"];

struct Renaming {
    /// The new name for each old one. The stops in a lane are named after its ends, and change with them.
    names: FxHashMap<String, String>,
    is_fleet: bool,
    /// These can have a `place`, a `goal` or a `move` of their own.
    machines: FxHashSet<String>,
}

/// Why a place, station, zone or fleet cannot have this name.
pub fn check_name(project: &Project, part: Part, name: &str) -> Result<(), String> {
    let floor = project.floor.as_ref().ok_or("there is no floor")?;
    if !syntax::is_name(name) {
        return Err("a name has only letters, digits and \"_\", starts with a letter, and is not reserved".to_owned());
    }
    let is_taken = match part {
        Part::Fleet(index) => {
            let is_own = floor.fleets.get(index).is_some_and(|fleet| fleet.name == name);
            global_names(project).filter(|other| *other == name).count() > usize::from(is_own)
        }
        _ => named_parts(floor).any(|(other, own)| other != part && own == name),
    };
    if is_taken { Err(format!("the name \"{name}\" is already in use")) } else { Ok(()) }
}

/// Gives a place, station, zone or fleet a new name, wherever it is named. An error changes nothing.
pub fn rename(project: &mut Project, part: Part, name: &str) -> Result<(), String> {
    check_name(project, part, name)?;
    let machines = project.machines().map(|(_, machine)| machine.name.clone()).collect();
    let floor = project.floor.as_mut().ok_or("there is no floor")?;
    let stops = stop_names(floor);
    let old = std::mem::replace(name_of(floor, part).ok_or("this has no name to change")?, name.to_owned());
    let is_fleet = matches!(part, Part::Fleet(_));
    // Uses of a name that two parts had stay with the other.
    if !is_fleet && named_parts(floor).any(|(_, own)| *own == old) {
        return Ok(());
    }
    references(floor, part).into_iter().filter(|used| **used == old).for_each(|used| name.clone_into(used));
    let stops = stops.into_iter().zip(stop_names(floor)).filter(|(old, new)| old != new);
    let renaming = Renaming { names: stops.chain([(old, name.to_owned())]).collect(), is_fleet, machines };
    for rule in &mut floor.rules {
        for end in [&mut rule.from, &mut rule.to].into_iter().filter(|_| matches!(part, Part::Place(_))) {
            renaming.names.get(end).into_iter().for_each(|new| end.clone_from(new));
        }
        [&mut rule.vehicles, &mut rule.guard].into_iter().for_each(|text| renaming.edit(text, true));
    }
    for setting in project.configurations.iter_mut().flat_map(|configuration| &mut configuration.settings) {
        renaming.edit(&mut setting.agent, false);
        let is_vehicles = is_for_vehicles(floor, setting);
        [&mut setting.action, &mut setting.guard].into_iter().for_each(|text| renaming.edit(text, is_vehicles));
    }
    texts(project).into_iter().for_each(|text| renaming.edit(text, false));
    Ok(())
}

/// The names of the positions inside lanes, in order.
fn stop_names(floor: &Floor) -> Vec<String> {
    if floor.lanes.iter().all(|lane| lane.rounds.0 <= 1) {
        return Vec::new();
    }
    Network::new(floor).positions.into_iter().skip(floor.places.len()).map(|stop| stop.name).collect()
}

/// The texts outside the floor and the settings that can name a part of the floor.
fn texts(project: &mut Project) -> Vec<&mut String> {
    let mut texts: Vec<&mut String> = project.properties.iter_mut().map(|property| &mut property.formula).collect();
    let mut definitions = vec![&mut project.types, &mut project.propositions, &mut project.groups, &mut project.lemmas];
    definitions.push(&mut project.messages);
    for machine in project.templates.iter_mut().chain([&mut project.environment]) {
        definitions.extend([&mut machine.conditions, &mut machine.behaviours]);
        texts.extend(&mut machine.acquaintances);
        for variable in &mut machine.variables {
            texts.extend([&mut variable.domain, &mut variable.per, &mut variable.initial]);
            if let Audience::Templates(names) = &mut variable.shown_to {
                texts.extend(names);
            }
        }
        texts.extend(machine.reactions.iter_mut().flat_map(|it| [&mut it.on, &mut it.condition, &mut it.effects]));
        for transition in &mut machine.transitions {
            texts.extend([&mut transition.parameters, &mut transition.guard, &mut transition.cost]);
            texts.extend(
                transition.outcomes.iter_mut().flat_map(|it| [&mut it.condition, &mut it.probability, &mut it.effects]),
            );
        }
    }
    texts.extend(definitions.into_iter().flatten().map(|definition| &mut definition.text));
    texts.extend(&mut project.fairness);
    for scenario in &mut project.scenarios {
        let steps = scenario.steps.iter_mut().flat_map(|step| [&mut step.does, &mut step.gives, &mut step.expect]);
        texts.extend(steps.chain([&mut scenario.start, &mut scenario.expect]).flatten());
    }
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

/// The floor's fields, besides its rules', that hold the name of a part of this kind.
fn references(floor: &mut Floor, part: Part) -> Vec<&mut String> {
    let mut names = Vec::new();
    match part {
        Part::Place(_) => {
            names.extend(floor.lanes.iter_mut().flat_map(|lane| [&mut lane.from, &mut lane.to]));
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

impl Renaming {
    /// A part of the floor is named inside one of [`FUNCTIONS`] or a vehicle's `move`, or compared with
    /// a vehicle's `place` or `goal`. A fleet is named anywhere else. `is_vehicles` says whose text it is.
    fn edit(&self, text: &mut String, is_vehicles: bool) {
        let (mut parser, mut words, mut spans) = (Parser::new(text, Dialect::Project), Vec::new(), Vec::new());
        while !parser.at(Token::End) {
            let word = parser.advance();
            words.push(word.text);
            spans.push(word.span);
        }
        let is_vehicles_own = |at: usize, members: &[&str]| {
            words.get(at).is_some_and(|word| members.contains(word))
                && owner(&words[..at]).map_or(is_vehicles, |owner| !self.machines.contains(owner))
        };
        let (mut callees, mut edits) = (Vec::new(), Vec::new());
        for (at, word) in words.iter().enumerate() {
            let (before, after) = (words[..at].last().copied(), words.get(at + 1).copied());
            match (*word, self.names.get(*word)) {
                ("(", _) => callees.push(at.checked_sub(1)),
                (")", _) => drop(callees.pop()),
                (_, Some(new)) if before != Some(".") => {
                    let takes_names = |callee: usize| {
                        let is_vehicle = callee + 2 == at && matches!(words[callee], "at" | "delivery");
                        FUNCTIONS.contains(&words[callee]) && !is_vehicle || is_vehicles_own(callee, &[MOVE])
                    };
                    let is_argument = matches!((before, after), (Some("(" | ","), Some("," | ")")))
                        && callees.last().copied().flatten().is_some_and(takes_names);
                    let other_side = match (before, after) {
                        (_, Some("[" | ".")) => None,
                        (Some("==" | "!="), _) => at.checked_sub(2),
                        (_, Some("==" | "!=")) => Some(last_of_path(&words, at + 2)),
                        _ => None,
                    };
                    let is_compared = other_side.is_some_and(|side| is_vehicles_own(side, &["place", "goal"]));
                    if (is_argument || is_compared) != self.is_fleet {
                        edits.push((spans[at].clone(), new.clone()));
                    }
                }
                _ => {}
            }
        }
        *text = rewrite(text, &(0..text.len()), edits);
    }
}

/// The `Robot` of words that end in `Robot.` or `Robot[…].`.
fn owner<'t>(words: &[&'t str]) -> Option<&'t str> {
    let mut depth = 0;
    words.strip_suffix(&["."])?.iter().rev().copied().find(|word| {
        depth += i32::from(*word == "]") - i32::from(*word == "[");
        depth == 0 && *word != "["
    })
}

/// The last word of a path such as `Robot[…].place` that begins at `start`.
fn last_of_path(words: &[&str], start: usize) -> usize {
    let mut depth = 0;
    let is_last = |at: &usize| {
        depth += i32::from(words[*at] == "[") - i32::from(words[*at] == "]");
        depth == 0 && words[*at] != "." && !matches!(words.get(at + 1), Some(&("[" | ".")))
    };
    (start..words.len()).find(is_last).unwrap_or(start)
}
