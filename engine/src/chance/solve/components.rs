//! The strongly connected components of a game, whose nodes are in descending order.

use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Game, Node};
use crate::chance::number::Number;
use crate::digraph::Lists;

/// Those of the nodes inside that the roots reach through such nodes, each after all that it leads to.
pub fn components<N: Number>(
    game: &Game<N>,
    roots: &[Node],
    is_inside: impl Fn(Node) -> bool,
    effort: &mut Effort,
) -> Attempt<Lists> {
    effort.spend(game.sweep_work())?;
    Ok(Lists::components(game.nodes(), roots.iter().copied(), is_inside, |node| game.successors(node)))
}

/// A node's position in its component, if it is in this one.
pub fn position(component: &[Node], node: Node) -> Option<usize> {
    component.binary_search_by(|other| node.cmp(other)).ok()
}

pub fn is_cyclic<N: Number>(game: &Game<N>, component: &[Node]) -> bool {
    component.len() > 1 || game.successors(component[0]).contains(&component[0])
}
