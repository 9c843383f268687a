//! Strongly connected components, after Tarjan, "Depth-First Search and Linear Graph Algorithms"
//! (1972), without recursion.

use super::states::Number;

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

/// A node on the search's path.
struct Visit<I> {
    /// Its position on the stack, counted from 1.
    height: u32,
    /// The lowest height that it is known to reach.
    lowest: u32,
    untried: I,
}

/// Shows `visit` each component that the roots reach through nodes inside, after all that it leads to.
/// Nodes are below `count`.
pub fn components<I: Iterator<Item = Number>>(
    count: Number,
    roots: impl Iterator<Item = Number>,
    is_inside: impl Fn(Number) -> bool,
    successors: impl Fn(Number) -> I,
    mut visit: impl FnMut(&[Number]),
) {
    let mut heights = Vec::from_iter((0..count).map(|node| if is_inside(node) { UNSEEN } else { PLACED }));
    let (mut stack, mut path) = (Vec::new(), Vec::<Visit<I>>::new());
    for root in roots {
        let mut entering = (heights[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering {
                stack.push(node);
                let height = stack.len() as u32;
                heights[node as usize] = height;
                path.push(Visit { height, lowest: height, untried: successors(node) });
            }
            let Some(Visit { lowest, untried, .. }) = path.last_mut() else { break };
            entering = untried.find(|next| match heights[*next as usize] {
                UNSEEN => true,
                height => {
                    *lowest = height.min(*lowest);
                    false
                }
            });
            let Some(done) = path.pop_if(|_| entering.is_none()) else { continue };
            if done.lowest == done.height {
                let start = done.height as usize - 1;
                stack[start..].iter().for_each(|member| heights[*member as usize] = PLACED);
                visit(&stack[start..]);
                stack.truncate(start);
            } else if let Some(parent) = path.last_mut() {
                parent.lowest = parent.lowest.min(done.lowest);
            }
        }
    }
}
