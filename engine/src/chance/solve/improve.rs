//! Exact values, by strategy improvement (Hoffman and Karp) in one component after another.

use num_rational::BigRational;
use num_traits::{One, Zero};

use super::components::{components, is_cyclic};
use super::eliminate::{Row, eliminate};
use super::graph::{Certainty, certainties};
use super::matrix::best;
use super::sweep::node_value;
use crate::chance::effort::{Attempt, Effort, refuse};
use crate::chance::game::{Game, Node, Side, Turn};
use crate::chance::number::Number;
use crate::chance::reach::Reach;

/// A node of a component in which the sides take turns.
struct Menu {
    is_seekers: bool,
    rows: Vec<Row<BigRational>>,
}

/// Right for the nodes that the roots reach.
pub fn values(reach: &Reach<BigRational>, effort: &mut Effort) -> Attempt<Vec<BigRational>> {
    let (game, certainties) = (&*reach.game, certainties(reach, effort)?);
    let known = |certainty: &Certainty| if *certainty < Certainty::Nearly { Zero::zero() } else { One::one() };
    let mut values: Vec<BigRational> = certainties.iter().map(known).collect();
    let is_open = |node: Node| certainties[node as usize] == Certainty::Sometimes;
    for component in components(game, &reach.roots, is_open, effort)?.iter() {
        let found = match is_cyclic(game, component) {
            true => of_component(game, reach.seeker, component, &values, Clone::clone, effort)?,
            false => vec![node_value(game, reach.seeker, component[0], &values, &mut Zero::zero(), effort)?],
        };
        component.iter().zip(found).for_each(|(node, value)| values[*node as usize] = value);
    }
    Ok(values)
}

/// The values of a component, given those outside it. None of them may be 0 on the graph.
pub fn of_component<W: Number>(
    game: &Game<W>,
    seeker: Side,
    component: &[Node],
    outside: &[W],
    convert: impl Fn(&W) -> BigRational,
    effort: &mut Effort,
) -> Attempt<Vec<BigRational>> {
    let menu = |node: &Node| {
        let Turn::Of(side) = game.turn(*node) else { return refuse("both sides choose at once on a cycle") };
        effort.spend(game.successors(*node).len() as u64 * 2_000)?;
        let rows = game.choices(*node).map(|choice| Row::of(game, component, (*node, choice), outside, &convert));
        Ok(Menu { is_seekers: side == seeker, rows: rows.collect::<Attempt<_>>()? })
    };
    let menus = component.iter().map(menu).collect::<Attempt<Vec<Menu>>>()?;
    // The seeker starts with choices that leave whatever the avoider does. Strict improvement keeps that so.
    let mut chosen = ways_out(&menus, effort)?;
    loop {
        let rows = menus.iter().zip(&chosen).map(|(menu, at)| menu.rows[*at].clone()).collect();
        let (values, _) = eliminate(rows, 0, effort)?;
        if !switch(&menus, false, &values, &mut chosen, effort)? && !switch(&menus, true, &values, &mut chosen, effort)?
        {
            return Ok(values);
        }
    }
}

fn ways_out(menus: &[Menu], effort: &mut Effort) -> Attempt<Vec<usize>> {
    let mut chosen: Vec<Option<usize>> = vec![None; menus.len()];
    while chosen.contains(&None) {
        for (at, menu) in menus.iter().enumerate() {
            effort.spend(16 * menu.rows.len() as u64)?;
            let leads_out =
                |row: &Row<BigRational>| !row.leak.is_zero() || row.inner.keys().any(|to| chosen[*to].is_some());
            let way = match menu.is_seekers {
                true => menu.rows.iter().position(leads_out),
                false => menu.rows.iter().all(leads_out).then_some(0),
            };
            chosen[at] = chosen[at].or(way);
        }
    }
    Ok(chosen.into_iter().flatten().collect())
}

/// Gives one side its best choices where they are strictly better, and tells whether there were any.
fn switch(
    menus: &[Menu],
    is_seeker: bool,
    values: &[BigRational],
    chosen: &mut [usize],
    effort: &mut Effort,
) -> Attempt<bool> {
    let mut has_switched = false;
    for (at, menu) in menus.iter().enumerate().filter(|(_, menu)| menu.is_seekers == is_seeker && menu.rows.len() > 1) {
        effort.spend(menu.rows.iter().map(|row| 2 * row.inner.len() as u64 + 1).sum::<u64>() * values[at].cost())?;
        let (position, value) = best(menu.rows.iter().map(|row| row.value(values).unwrap_or_default()), is_seeker);
        if value != values[at] {
            (chosen[at], has_switched) = (position, true);
        }
    }
    Ok(has_switched)
}
