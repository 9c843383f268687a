//! Strongly connected components, by Tarjan's algorithm with a stack of its own.

use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Game, Node};
use crate::chance::number::Number;

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

/// No component comes before one that it can reach. Within one, later nodes come first, as values
/// mostly flow against the order in which nodes were found.
#[derive(Default)]
pub struct Components {
    nodes: Vec<Node>,
    ends: Vec<u32>,
}

impl Components {
    /// Those of the nodes inside that the roots reach through such nodes.
    pub fn of_game<N: Number>(
        game: &Game<N>,
        roots: &[Node],
        is_inside: impl Fn(Node) -> bool,
        effort: &mut Effort,
    ) -> Attempt<Self> {
        let marks = (0..game.nodes()).map(|node| if is_inside(node) { UNSEEN } else { PLACED }).collect();
        Self::search(marks, roots.iter().copied(), |node| game.successors(node), effort)
    }

    pub fn of_graph<'g>(count: Node, successors: impl Fn(Node) -> &'g [Node], effort: &mut Effort) -> Attempt<Self> {
        Self::search(vec![UNSEEN; count as usize], 0..count, successors, effort)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Node]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(start, end)| &self.nodes[*start as usize..*end as usize])
    }

    /// `lowest` becomes, for each node on the stack, the lowest height that it is known to reach.
    fn search<'g>(
        mut lowest: Vec<u32>,
        roots: impl Iterator<Item = Node>,
        successors: impl Fn(Node) -> &'g [Node],
        effort: &mut Effort,
    ) -> Attempt<Self> {
        let (mut found, mut stack) = (Self::default(), Vec::new());
        // Each node of the path with its height on the stack, and how many successors it has tried.
        let mut path: Vec<(Node, u32, u32)> = Vec::new();
        for root in roots {
            let mut entering = (lowest[root as usize] == UNSEEN).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    effort.spend(4 + 2 * successors(node).len() as u64)?;
                    stack.push(node);
                    lowest[node as usize] = stack.len() as u32;
                    path.push((node, stack.len() as u32, 0));
                }
                let Some((node, height, tried)) = path.last_mut() else { break };
                for next in &successors(*node)[*tried as usize..] {
                    if lowest[*next as usize] == UNSEEN {
                        entering = Some(*next);
                        break;
                    }
                    lowest[*node as usize] = lowest[*node as usize].min(lowest[*next as usize]);
                    *tried += 1;
                }
                if entering.is_none() {
                    if lowest[*node as usize] == *height {
                        let members = &mut stack[*height as usize - 1..];
                        members.iter().for_each(|member| lowest[*member as usize] = PLACED);
                        members.sort_unstable_by(|a, b| b.cmp(a));
                        found.nodes.extend(stack.drain(*height as usize - 1..));
                        found.ends.push(found.nodes.len() as u32);
                    }
                    path.pop();
                }
            }
        }
        Ok(found)
    }
}

/// A node's position in its component, if it is in this one.
pub fn position(component: &[Node], node: Node) -> Option<usize> {
    component.binary_search_by(|other| node.cmp(other)).ok()
}

pub fn is_cyclic<N: Number>(game: &Game<N>, component: &[Node]) -> bool {
    component.len() > 1 || game.successors(component[0]).contains(&component[0])
}
