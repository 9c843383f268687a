//! Where vehicles and signs stand on the canvas, at the moment of the run on show.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellwright_engine::floor::{Scene, Sign, Spot};
use cellwright_engine::model::{AgentId, Model, State};
use cellwright_engine::project::Colour;
use cellwright_engine::project::floor::Part;
use egui::{Pos2, Vec2};

use super::parts;
use super::sheet::{LANE_WIDTH, Sheet};
use crate::studio::session::Player;

pub const VEHICLE_RADIUS: f32 = 15.0;
pub const SIGN_RADIUS: f32 = 10.0;
pub const TRAIL_STEPS: usize = 4;
/// More vehicles than this leave no trails.
const MOST_TRAILS: usize = 12;
/// Red is left for collisions.
const COLOURS: [Colour; 5] = [Colour::Blue, Colour::Green, Colour::Pink, Colour::Teal, Colour::Yellow];
/// How far along its lane a sign stands, if there is room.
const SIGN_DISTANCE: f32 = 30.0;

#[derive(Default)]
pub struct Stage {
    pub tokens: Vec<Token>,
    /// Each with what happened there, in words.
    pub collisions: Vec<(Pos2, String)>,
    pub waits: Vec<Waiting>,
    /// The position of each sign, if its lane is drawn.
    pub posts: Vec<Option<Pos2>>,
}

pub struct Token {
    /// A vehicle beyond its fleet's list is selected as the fleet.
    pub part: Part,
    pub name: String,
    pub number: usize,
    pub colour: Colour,
    pub at: Pos2,
    /// Zero if it has not moved.
    pub heading: Vec2,
    /// Where it was in the last steps, the latest first.
    pub trail: Vec<Pos2>,
    /// The place that it is at, or driving to.
    pub place: usize,
    pub goal: Option<usize>,
    pub condition: Condition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Ready,
    Served,
    Halted,
    /// Beyond its fleet's count, or out of the sight of the agent as which the user sees.
    Faint,
}

/// Vehicles are given by their positions among the tokens.
pub struct Waiting {
    pub vehicle: usize,
    pub on: usize,
    pub is_circular: bool,
}

/// The engine's scenes for the last states that were shown.
#[derive(Default)]
pub struct Scenes(Vec<(Arc<Model>, State, Arc<Scene>)>);

impl Scenes {
    fn of(&mut self, model: &Arc<Model>, state: &State) -> Option<Arc<Scene>> {
        let known = self.0.iter().position(|(other, seen, _)| Arc::ptr_eq(other, model) && seen == state);
        let entry = match known {
            Some(index) => self.0.remove(index),
            None => (Arc::clone(model), state.clone(), Arc::new(model.floor.as_ref()?.scene(model, state))),
        };
        self.0.insert(0, entry);
        self.0.truncate(TRAIL_STEPS + 2);
        Some(Arc::clone(&self.0[0].2))
    }
}

impl Stage {
    /// Without a run, the vehicles stand where they start.
    pub fn new(sheet: &Sheet, signs: &[Sign], player: Option<&Player>, scenes: &mut Scenes) -> Self {
        let played = player.and_then(|player| Self::played(sheet, player, scenes));
        let is_played = played.is_some();
        let mut stage = Self { posts: posts(sheet, signs), ..played.unwrap_or_default() };
        if !is_played || player.is_some_and(Player::is_untouched) {
            stage.add_listed(sheet, if is_played { Condition::Faint } else { Condition::Ready });
        }
        stage
    }

    pub fn post_at(&self, point: Pos2) -> Option<usize> {
        self.posts.iter().position(|post| post.is_some_and(|post| post.distance(point) <= SIGN_RADIUS))
    }

    fn played(sheet: &Sheet, player: &Player, scenes: &mut Scenes) -> Option<Self> {
        let (model, fraction) = (player.model(), player.fraction());
        let before = scenes.of(model, player.motion().map_or(player.state(), |motion| motion.before))?;
        let now = scenes.of(model, player.state())?;
        let (origins, targets) = (spread(sheet, &before, &before)?, spread(sheet, &now, &before)?);
        // Marks belong to the scene that the vehicles are nearer to.
        let shown = if fraction < 0.9 { &before } else { &now };
        let (mut stage, mut counts) = (Self::default(), BTreeMap::<usize, usize>::new());
        for (index, vehicle) in model.floor.as_ref()?.vehicles().iter().enumerate() {
            let (from, to, standing) =
                (&before.vehicles[index].spot, &now.vehicles[index].spot, &shown.vehicles[index]);
            let (heading, count) =
                (centre(sheet, to)? - centre(sheet, from)?, counts.entry(vehicle.fleet).or_default());
            let part = vehicle.listed.map_or(Part::Fleet(vehicle.fleet), |listed| Part::Vehicle(vehicle.fleet, listed));
            stage.tokens.push(Token {
                at: if heading == Vec2::ZERO { targets[index] } else { origins[index].lerp(targets[index], fraction) },
                heading: heading.normalized(),
                goal: standing.goal,
                condition: match (standing.is_halted, standing.is_served) {
                    _ if player.seeing_as.is_some_and(|seer| seer != vehicle.agent) => Condition::Faint,
                    (true, _) => Condition::Halted,
                    (_, true) => Condition::Served,
                    _ => Condition::Ready,
                },
                ..Token::new(sheet, part, (vehicle.fleet, *count), next_place(to))?
            });
            *count += 1;
        }
        let steps = if stage.tokens.len() <= MOST_TRAILS { TRAIL_STEPS } else { 0 };
        for step in (0..player.position()).rev().take(steps) {
            let earlier = scenes.of(model, &player.run().state(step))?;
            stage
                .tokens
                .iter_mut()
                .zip(&earlier.vehicles)
                .for_each(|(token, then)| token.trail.extend(centre(sheet, &then.spot)));
        }
        stage.add_troubles(sheet, model, shown);
        Some(stage)
    }

    fn add_troubles(&mut self, sheet: &Sheet, model: &Model, scene: &Scene) {
        for collision in &scene.collisions {
            let names: Vec<&str> = collision.agents.iter().map(|agent| model.agents[*agent].name.as_str()).collect();
            let part = match collision.spot {
                Spot::Place(place) => Part::Place(place),
                Spot::Lane { lane, .. } => Part::Lane(lane),
            };
            let words = format!("{} at {}", names.join(" and "), parts::title(sheet.floor, part).unwrap_or_default());
            self.collisions.extend(centre(sheet, &collision.spot).map(|at| (at, words)));
        }
        let tokens: BTreeMap<AgentId, usize> = scene.vehicles.iter().map(|standing| standing.agent).zip(0..).collect();
        let token_of = |agent: &AgentId| tokens.get(agent).copied();
        for wait in &scene.waits {
            let pairs = wait.on.iter().filter_map(|other| Some((token_of(&wait.agent)?, token_of(other)?)));
            self.waits.extend(pairs.map(|(vehicle, on)| Waiting { vehicle, on, is_circular: wait.is_circular }));
        }
    }

    /// Adds the listed vehicles that have no token yet.
    fn add_listed(&mut self, sheet: &Sheet, condition: Condition) {
        for (number, fleet) in sheet.floor.fleets.iter().enumerate() {
            let shown = self.tokens.iter().filter(|token| parts::fleet_of(token.part) == Some(number)).count();
            let tokens = (shown..fleet.vehicles.len()).filter_map(|index| {
                Token::new(sheet, Part::Vehicle(number, index), (number, index), sheet.plan.start_of(number, index)?)
            });
            self.tokens.extend(tokens.map(|token| Token { condition, ..token }));
        }
    }
}

impl Token {
    fn new(sheet: &Sheet, part: Part, (fleet, index): (usize, usize), place: usize) -> Option<Self> {
        let fleets = &sheet.floor.fleets;
        let turn = if fleets.len() > 1 { fleet } else { index };
        Some(Self {
            part,
            name: parts::vehicle_name(fleets.get(fleet)?, index),
            number: index + 1,
            colour: fleets[fleet].colour.unwrap_or(COLOURS[turn % COLOURS.len()]),
            at: sheet.place(place)?,
            heading: Vec2::ZERO,
            trail: Vec::new(),
            place,
            goal: None,
            condition: Condition::Ready,
        })
    }
}

fn next_place(spot: &Spot) -> usize {
    let (Spot::Place(place) | Spot::Lane { to: place, .. }) = spot;
    *place
}

fn centre(sheet: &Sheet, spot: &Spot) -> Option<Pos2> {
    match *spot {
        Spot::Place(place) => sheet.place(place),
        Spot::Lane { from, to, progress, .. } => Some(sheet.place(from)?.lerp(sheet.place(to)?, progress)),
    }
}

/// The vehicles' positions. Those on one spot stand in a row, each on the side from which it came.
fn spread(sheet: &Sheet, scene: &Scene, earlier: &Scene) -> Option<Vec<Pos2>> {
    let centres = |scene: &Scene| scene.vehicles.iter().map(|one| centre(sheet, &one.spot)).collect::<Option<Vec<_>>>();
    let (mut positions, origins) = (centres(scene)?, centres(earlier)?);
    let mut crowds: BTreeMap<(i32, i32), Vec<usize>> = BTreeMap::new();
    for (index, at) in positions.iter().enumerate() {
        crowds.entry((at.x.round() as i32, at.y.round() as i32)).or_default().push(index);
    }
    for crowd in crowds.values_mut().filter(|crowd| crowd.len() > 1) {
        let apart = (origins[crowd[1]] - origins[crowd[0]]).normalized();
        let way = if apart == Vec2::ZERO { Vec2::X } else { apart };
        crowd.sort_by(|a, b| origins[*a].to_vec2().dot(way).total_cmp(&origins[*b].to_vec2().dot(way)));
        for (rank, index) in crowd.iter().enumerate() {
            positions[*index] +=
                way * (2 * rank + 1) as f32 * VEHICLE_RADIUS - way * crowd.len() as f32 * VEHICLE_RADIUS;
        }
    }
    Some(positions)
}

/// A sign stands on the driver's right, and further ones for the same lane further out. Where it would be on another
/// lane it crosses to the left, or else moves on along its own.
fn posts(sheet: &Sheet, signs: &[Sign]) -> Vec<Option<Pos2>> {
    let mut counts: BTreeMap<(usize, usize, u32), f32> = BTreeMap::new();
    let spots = |sign: &Sign| {
        let (from, to) = (sheet.place(sign.from)?, sheet.place(sign.to)?);
        let (way, count) =
            ((to - from).normalized(), counts.entry((sign.from, sign.to, sign.progress.to_bits())).or_default());
        *count += 1.0;
        let aside = way.rot90() * (LANE_WIDTH / 2.0 + (2.0 * *count - 1.0) * (SIGN_RADIUS + 1.0));
        let (start, furthest) = (from.lerp(to, sign.progress), from.distance(to) / 2.0);
        let feet = [1.0, 1.5, 2.0].map(|times| start + way * furthest.min(SIGN_DISTANCE * times));
        Some(feet.map(|foot| [foot - aside, foot + aside]))
    };
    let spots = Vec::from_iter(signs.iter().map(spots));
    let mut posts = Vec::from_iter(spots.iter().map(|spots| spots.map(|[[usual, _], ..]| usual)));
    let is_clear = |spot: Pos2| !sheet.has_lane_within(spot, SIGN_RADIUS);
    for (index, spots) in spots.iter().enumerate() {
        if posts[index].is_some_and(|usual| !is_clear(usual)) {
            let is_vacant = |spot: Pos2| posts.iter().flatten().all(|post| post.distance(spot) > 2.0 * SIGN_RADIUS);
            let better = spots.iter().flatten().flatten().find(|spot| is_clear(**spot) && is_vacant(**spot));
            posts[index] = better.copied().or(posts[index]);
        }
    }
    posts
}
