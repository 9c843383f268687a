//! The grid maps and scenarios of the Moving AI Lab's pathfinding benchmarks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::{COUNT, FLEET, Imported};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::shortened;
use crate::project::Point;
use crate::project::floor::{self, Fleet, Floor, Lane, Station, StationKind, Vehicle, Wall};

/// A project of this many places still fits the limit on its file's size.
const MAX_PLACES: usize = 200_000;
/// How many of a scenario's agents become vehicles, unless a number is asked for.
const USUAL_VEHICLES: usize = 100;

type Read<T> = Result<T, Vec<Diagnostic>>;

/// A line that is not blank, without the space around it.
#[derive(Clone, Copy)]
struct Line<'t> {
    text: &'t str,
    start: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Land,
    Water,
    Blocked,
}

/// One metre per cell. Places that share a side get a two-way lane.
pub fn map(text: &str) -> Read<Imported> {
    let mut lines = lines(text);
    let [height, width] = header(&mut lines)?;
    let rows: Vec<Line> = lines.collect();
    let grid = rows.iter().enumerate().map(|(y, row)| grounds(*row, y, width)).collect::<Read<Vec<_>>>()?;
    if grid.len() != height {
        let span = rows.get(height).map_or(text.len()..text.len(), |surplus| surplus.span());
        return mistake(span, format!("the map has {} rows, but its height is {height}", grid.len()));
    }
    let places = grid.iter().flatten().filter(|cell| **cell == Ground::Land).count();
    if places > MAX_PLACES {
        return mistake(0..0, format!("the map has {places} places; the limit is {MAX_PLACES}"));
    }
    let mut imported = Imported::default();
    (0..height).for_each(|y| add_row(&mut imported.floor, &grid, y));
    imported
        .notes
        .push("each passable cell is a place of one square metre, and there are no diagonal moves".to_owned());
    let wet = (0..height).filter(|y| grid[*y].contains(&Ground::Water));
    let wet = shortened(wet.map(|y| format!("row {y}")), ", ");
    imported.notes.extend((!wet.is_empty()).then(|| format!("water became walls in {wet}, counted from 0")));
    Ok(imported)
}

/// The file name of the map that a scenario is for, without its folder.
pub fn scenario_map_name(text: &str) -> Read<String> {
    let first = agents(text)?.into_iter().next().ok_or_else(|| vec![error(0..0, "the scenario has no agents")])?;
    Ok(first.map.rsplit(['/', '\\']).next().unwrap_or(first.map).to_owned())
}

/// The map's floor with the scenario's first agents, each going back and forth between goal and start.
pub fn scenario(text: &str, map: &Floor, vehicles: Option<usize>) -> Read<Imported> {
    let agents = agents(text)?;
    let count = vehicles.unwrap_or(agents.len().min(USUAL_VEHICLES));
    if !(1..=agents.len()).contains(&count) {
        return mistake(0..0, format!("the scenario has {} agents, so it cannot give {count} vehicles", agents.len()));
    }
    let places: FxHashSet<&str> = map.places.iter().map(|place| place.name.as_str()).collect();
    let (mut floor, mut stations) = (map.clone(), FxHashMap::default());
    let mut fleet = Fleet { name: FLEET.to_owned(), count: COUNT.to_owned(), ..Fleet::default() };
    for (number, agent) in (1..).zip(&agents[..count]) {
        let mut station = |what: &str, [x, y]: [usize; 2]| {
            if !places.contains(name(x, y).as_str()) {
                let message = format!("the {what} of agent {number}, column {x} and row {y}, is not a passable cell");
                return mistake(agent.line.span(), message);
            }
            let added = stations.entry([x, y]).or_insert_with(|| {
                let (kind, places) = (StationKind::Dock, vec![name(x, y)]);
                floor.stations.push(Station { name: format!("s{x}_{y}"), kind, places, ..Station::default() });
                format!("s{x}_{y}")
            });
            Ok(added.clone())
        };
        let mut cycle = vec![station("goal", agent.goal)?, station("start", agent.start)?];
        cycle.dedup();
        fleet.vehicles.push(Vehicle { start: name(agent.start[0], agent.start[1]), cycle, ..Vehicle::default() });
    }
    floor.fleets.push(fleet);
    let mut notes = vec![
        "each start and goal became a station, and each vehicle goes back and forth between its two".to_owned(),
        "buckets and path lengths were dropped".to_owned(),
    ];
    notes.extend(
        (count < agents.len()).then(|| format!("only the first {count} of {} agents were taken", agents.len())),
    );
    Ok(Imported { floor, notes })
}

struct Agent<'t> {
    line: Line<'t>,
    map: &'t str,
    start: [usize; 2],
    goal: [usize; 2],
}

fn agents(text: &str) -> Read<Vec<Agent<'_>>> {
    let mut lines = lines(text);
    match lines.next() {
        Some(first) if first.text.starts_with("version") => lines.map(agent).collect(),
        first => mistake(first.map_or(0..0, Line::span), "a scenario starts with \"version 1\""),
    }
}

/// A map's name may have spaces in it, so the numbers are counted from the end.
fn agent(line: Line<'_>) -> Read<Agent<'_>> {
    let fields: Vec<&str> = line.text.split_whitespace().collect();
    let [bucket, _, .., _, _, x, y, goal_x, goal_y, _] = fields[..] else {
        return mistake(line.span(), format!("an agent has nine fields, and this one has {}", fields.len()));
    };
    let number = |field: &str| {
        field.parse().or_else(|_| mistake(line.span(), format!("\"{field}\" is not the number of a column or row")))
    };
    let map =
        (0..7).fold(&line.text[bucket.len()..], |rest, _| rest.trim_end_matches(|it: char| !it.is_whitespace()).trim());
    Ok(Agent { line, map, start: [number(x)?, number(y)?], goal: [number(goal_x)?, number(goal_y)?] })
}

/// The height and the width.
fn header<'t>(lines: &mut impl Iterator<Item = Line<'t>>) -> Read<[usize; 2]> {
    let mut size = [None; 2];
    for line in lines {
        match (&line.text.split_whitespace().collect::<Vec<_>>()[..], size) {
            (["type", ..], _) => {}
            ([key @ ("height" | "width"), value], _) if let Ok(value) = value.parse() => {
                size[usize::from(*key == "width")] = Some(value);
            }
            (["map"], [Some(height), Some(width)]) => return Ok([height, width]),
            _ => {
                return mistake(line.span(), "expected \"height\" and \"width\", each with a number, and then \"map\"");
            }
        }
    }
    mistake(0..0, "this is not a map: it has no line \"map\"")
}

fn grounds(row: Line, y: usize, width: usize) -> Read<Vec<Ground>> {
    let ground = |(x, letter): (usize, char)| match letter {
        '.' | 'G' | 'S' => Ok(Ground::Land),
        'W' => Ok(Ground::Water),
        '@' | 'O' | 'T' => Ok(Ground::Blocked),
        _ => {
            let span = row.start + x..row.start + x + letter.len_utf8();
            mistake(span, format!("unknown terrain {letter:?} in row {y}, column {x}, counted from 0"))
        }
    };
    let cells = row.text.char_indices().map(ground).collect::<Read<Vec<_>>>()?;
    if cells.len() != width {
        return mistake(row.span(), format!("row {y} has {} cells, but the map's width is {width}", cells.len()));
    }
    Ok(cells)
}

/// Each run of blocked cells is one wall.
fn add_row(floor: &mut Floor, grid: &[Vec<Ground>], y: usize) {
    let is_land = |x: usize, y: usize| grid.get(y).and_then(|row| row.get(x)) == Some(&Ground::Land);
    for x in 0..grid[y].len() {
        let at = Point(x as f32, y as f32);
        if is_land(x, y) {
            floor.places.push(floor::Place { name: name(x, y), at, ..floor::Place::default() });
            let neighbours = [(x + 1, y), (x, y + 1)].into_iter().filter(|(x, y)| is_land(*x, *y));
            let lane = |(to_x, to_y)| Lane { from: name(x, y), to: name(to_x, to_y), two_way: true, ..Lane::default() };
            floor.lanes.extend(neighbours.map(lane));
        } else if let Some(wall) = floor.walls.last_mut().filter(|_| x > 0 && !is_land(x - 1, y)) {
            wall.to = at;
        } else {
            floor.walls.push(Wall { from: at, to: at, ..Wall::default() });
        }
    }
}

fn name(x: usize, y: usize) -> String {
    format!("p{x}_{y}")
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split_inclusive(['\n', '\r']).scan(0, |start, line| {
        let content = line.trim_start_matches('\u{feff}').trim_start();
        *start += line.len();
        Some(Line { text: content.trim_end(), start: *start - content.len() })
    });
    lines.filter(|line| !line.text.is_empty())
}

impl Line<'_> {
    fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }
}

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Place::File(span), message)
}

fn mistake<T>(span: Span, message: impl Into<String>) -> Read<T> {
    Err(vec![error(span, message)])
}
