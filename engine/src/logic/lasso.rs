//! Paths that end in a loop.
//!
//! The lead-in is always a shortest way to its loop. Without fairness the whole lasso is a
//! shortest one, unless proving that would take more than a fixed effort. With fairness that
//! problem is NP-hard (Clarke, Grumberg, McMillan and Zhao, DAC 1995), and the loop is built from
//! shortest paths to the demands in turn.

use super::fairness::Demand;
use super::path::{Layers, Path, shortest_path};
use crate::control::Stoppable;
use crate::space::{Graph, StateSet, Via};

/// How many steps of search may go into looking for a shorter lasso.
const SHORTENING_EFFORT: usize = 300;
const LONGEST_WALK: usize = 100;
/// How often a nearest state is tried as the loop's anchor before the search skips ahead.
const NEAR_ANCHORS: usize = 8;

/// A fair path within `hold`, which has this `core`, from a state of `from`. Each of them must have one.
pub(super) fn lasso<G: Graph>(
    graph: &G,
    demands: &[Demand<G::Set>],
    from: &G::Set,
    hold: &G::Set,
    core: &G::Set,
) -> Stoppable<Path<G::Set>> {
    let mut anchor = shortest_path(graph, from, hold, core)?.end().clone();
    if demands.is_empty()
        && let Some(cycle) = walked_cycle(graph, &anchor, core)?
    {
        return shortened(graph, lead_into(graph, from, hold, &cycle)?, from, core);
    }
    for attempt in 0.. {
        if demands.is_empty()
            && let (Some(cycle), _) = shortest_cycle(graph, &anchor, core, usize::MAX)?
        {
            return shortened(graph, lead_into(graph, from, hold, &cycle)?, from, core);
        }
        let ahead = graph.onward(&anchor, core)?;
        let component = graph.until(&ahead, &anchor)?;
        if !demands.is_empty()
            && let Some(cycle) = fair_cycle(graph, demands, &anchor, &component)?
        {
            return lead_into(graph, from, hold, &cycle);
        }
        // The last components of the core are fair, so going on without return must end in one.
        let beyond = ahead.minus(&component)?;
        let mut search = Layers::new(graph, &anchor);
        let mut has_left = false;
        while !(has_left && attempt < NEAR_ANCHORS) && search.advance(core)? {
            let outside = search.frontier().intersect(&beyond)?;
            if !outside.is_empty() {
                (anchor, has_left) = (outside, true);
            }
        }
        assert!(has_left, "a component that is not fair has a way out");
        anchor = graph.least(&anchor)?;
    }
    unreachable!("each attempt leaves a component behind")
}

/// The cycle that a short walk runs into, if any. Unlike a search, a walk never meets a large set.
fn walked_cycle<G: Graph>(graph: &G, start: &G::Set, core: &G::Set) -> Stoppable<Option<Path<G::Set>>> {
    let (mut walk, mut visited) = (Path::at(start.clone()), start.clone());
    for _ in 0..LONGEST_WALK {
        if !graph.post(walk.end(), &Via::Any, &visited)?.is_empty() {
            walk.step(graph, Via::Any, &visited)?;
            let entry = walk.states.iter().position(|state| state == walk.end()).unwrap_or(0);
            return Ok(Some(Path {
                states: walk.states.split_off(entry),
                steps: walk.steps.split_off(entry),
                loop_start: None,
            }));
        }
        walk.step(graph, Via::Any, core)?;
        visited = visited.union(walk.end())?;
    }
    Ok(None)
}

/// A shortest cycle through one state with at most `longest` steps, and the steps of search spent.
fn shortest_cycle<G: Graph>(
    graph: &G,
    anchor: &G::Set,
    region: &G::Set,
    longest: usize,
) -> Stoppable<(Option<Path<G::Set>>, usize)> {
    let closers = graph.pre(anchor, &Via::Any, region)?;
    let mut search = Layers::new(graph, anchor);
    while !search.frontier().meets(&closers)? {
        if closers.is_empty() || search.layers.len() >= longest || !search.advance(region)? {
            return Ok((None, search.layers.len()));
        }
    }
    let mut cycle = search.path_to(search.layers.len() - 1, &closers)?;
    cycle.step(graph, Via::Any, anchor)?;
    Ok((Some(cycle), search.layers.len()))
}

/// A cycle through one state that meets every demand, if the state's component has one.
fn fair_cycle<G: Graph>(
    graph: &G,
    demands: &[Demand<G::Set>],
    anchor: &G::Set,
    component: &G::Set,
) -> Stoppable<Option<Path<G::Set>>> {
    let (mut cycle, mut visited) = (Path::at(anchor.clone()), anchor.clone());
    for demand in demands {
        if demand.is_void_in(component)? || !demand.met_at(&visited)?.is_empty() {
            continue;
        }
        let goal = demand.met_within(graph, component)?;
        if goal.is_empty() {
            return Ok(None);
        }
        let known = cycle.states.len();
        cycle.append(shortest_path(graph, &cycle.end().clone(), component, &goal)?);
        if let Demand::Take { via, .. } = demand
            && demand.met_at(cycle.end())?.is_empty()
        {
            cycle.step(graph, via.clone(), component)?;
        }
        visited = cycle.states[known..].iter().try_fold(visited, |visited, state| visited.union(state))?;
    }
    if cycle.steps.is_empty() {
        return Ok(shortest_cycle(graph, anchor, component, usize::MAX)?.0);
    }
    cycle.append(shortest_path(graph, &cycle.end().clone(), component, anchor)?);
    Ok(Some(cycle))
}

/// A shortest path to the cycle, then once round it.
fn lead_into<G: Graph>(graph: &G, from: &G::Set, hold: &G::Set, cycle: &Path<G::Set>) -> Stoppable<Path<G::Set>> {
    let on_cycle = cycle.states.iter().try_fold(graph.empty(), |all, state| all.union(state))?;
    let mut lasso = shortest_path(graph, from, hold, &on_cycle)?;
    let entry = cycle.states.iter().position(|state| state == lasso.end()).unwrap_or(0);
    let states = [&cycle.states[entry..], &cycle.states[1..=entry]].concat();
    let steps = [&cycle.steps[entry..], &cycle.steps[..entry]].concat();
    lasso.append(Path { states, steps, loop_start: Some(0) });
    Ok(lasso)
}

/// Tries the states near the start, in order, as the entry of a loop that makes a shorter lasso.
fn shortened<G: Graph>(graph: &G, mut best: Path<G::Set>, from: &G::Set, region: &G::Set) -> Stoppable<Path<G::Set>> {
    let (mut search, mut effort) = (Layers::new(graph, from), 0);
    for distance in 0.. {
        let mut entries = search.frontier().clone();
        while !entries.is_empty() {
            if distance + 1 >= best.steps.len() || effort > SHORTENING_EFFORT {
                return Ok(best);
            }
            let entry = graph.least(&entries)?;
            let (cycle, spent) = shortest_cycle(graph, &entry, region, best.steps.len() - distance - 1)?;
            if let Some(cycle) = cycle {
                best = search.path_to(distance, &entry)?;
                best.append(Path { loop_start: Some(0), ..cycle });
            }
            effort += spent;
            entries = entries.minus(&entry)?;
        }
        if !search.advance(region)? {
            break;
        }
    }
    Ok(best)
}
