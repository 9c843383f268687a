//! Automatic layout, by dagre. It can be slow, so it runs on the worker.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use cellwright_engine::project::{Machine, Point};
use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use egui::{Rect, Vec2, pos2, vec2};

use super::diagram::{state_numbers, state_size};
use super::label::{Text, drawn_outcomes};

/// Layered layout of more connections than this takes minutes and reads no better than a grid.
const MOST_CONNECTIONS: usize = 400;
/// A small machine in which most states lead to most others has no layers; a ring shows it best.
const LARGEST_RING: usize = 12;
const GRID_CELL: Vec2 = vec2(260.0, 190.0);

/// A position for every state, whatever it has now.
pub fn arrange(machine: &Machine) -> Vec<Point> {
    let labels = label_sizes(machine);
    if labels.len().max(machine.states.len()) > MOST_CONNECTIONS || labels.keys().all(|(from, to)| from == to) {
        return grid(machine.states.len());
    }
    let connections = labels.keys().filter(|(from, to)| from != to).count();
    if machine.states.len() <= LARGEST_RING && connections > machine.states.len() * 2 {
        return ring(machine.states.len());
    }
    let mut graph = Graph::new();
    // Dagre breaks cycles by a search in this order, which puts initial states on the left.
    let mut order: Vec<usize> = (0..machine.states.len()).collect();
    order.sort_by_key(|index| !machine.states[*index].initial);
    for index in order {
        let own = state_size(&super::label::state(&machine.states[index]));
        let size =
            labels.get(&(index, index)).map_or(own, |label| vec2(own.x.max(label.x * 0.8), own.y + label.y + 60.0));
        graph.set_node(
            key(index),
            Some(NodeLabel { width: size.x.into(), height: size.y.into(), ..Default::default() }),
        );
    }
    for ((from, to), size) in labels.iter().filter(|((from, to), _)| from != to) {
        let label = EdgeLabel { width: (size.x * 0.8).into(), height: size.y.into(), ..Default::default() };
        graph.set_edge(key(*from), key(*to), Some(label), None);
    }
    let options = LayoutOptions { rankdir: RankDir::LR, nodesep: 60.0, ranksep: 44.0, ..Default::default() };
    dagre::layout(&mut graph, Some(options));
    let placed =
        |index| graph.node(&key(index)).and_then(|node| Some(Point(node.x?.round() as f32, node.y?.round() as f32)));
    (0..machine.states.len()).map(|index| placed(index).unwrap_or_default()).collect()
}

/// Positions for the states that have none, clear of those that have one.
pub fn suggest(machine: &Machine) -> Vec<Point> {
    let room = |name, Point(x, y)| Rect::from_center_size(pos2(x, y), state_size(name));
    let fixed: Vec<Rect> = machine.states.iter().filter_map(|state| Some(room(&state.name, state.at?))).collect();
    let mut positions = arrange(machine);
    for (state, position) in machine.states.iter().zip(&mut positions).filter(|(state, _)| state.at.is_none()) {
        while fixed.iter().any(|other| other.intersects(room(&state.name, *position))) {
            position.1 += GRID_CELL.y / 2.0;
        }
    }
    positions
}

fn key(state: usize) -> String {
    format!("s{state}")
}

fn grid(count: usize) -> Vec<Point> {
    let columns = (count as f32).sqrt().ceil() as usize;
    (0..count)
        .map(|index| Point((index % columns) as f32 * GRID_CELL.x, (index / columns) as f32 * GRID_CELL.y))
        .collect()
}

fn ring(count: usize) -> Vec<Point> {
    let radius = count as f32 * vec2(66.0, 44.0);
    let spots = (0..count).map(|index| (Vec2::angled(PI + TAU * index as f32 / count as f32) * radius).round());
    spots.map(|spot| Point(spot.x, spot.y)).collect()
}

/// The room that the labels from one state to another need together.
fn label_sizes(machine: &Machine) -> BTreeMap<(usize, usize), Vec2> {
    let numbers = state_numbers(machine);
    let mut sizes = BTreeMap::new();
    for transition in &machine.transitions {
        let outcomes = drawn_outcomes(transition);
        // A fork has a stem and a branch one after the other, each with a label.
        let stretch = if outcomes.iter().any(|(_, other)| other.to != outcomes[0].1.to) { 1.8 } else { 1.0 };
        for (_, outcome) in outcomes {
            if let (Some(from), Some(to)) = (numbers.get(transition.from.as_str()), numbers.get(outcome.to.as_str())) {
                let mut text = Text::default();
                text.add_trigger(transition);
                text.add_outcome(outcome);
                let all: &mut Vec2 = sizes.entry((*from, *to)).or_default();
                *all = vec2(all.x.max(text.size().x * stretch), all.y + text.size().y);
            }
        }
    }
    sizes
}
