//! The values 0 and 1, which depend only on which branches there are.
//!
//! The fixpoints are those of de Alfaro, Henzinger and Kupferman, "Concurrent Reachability Games".

use crate::chance::effort::{Attempt, Effort};
use crate::chance::game::{Game, Matrix, Node, Side, Turn};
use crate::chance::number::Number;
use crate::chance::reach::{Reach, Status};
use crate::digraph::Lists;

/// How the seeker can reach the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Never,
    /// The value is strictly between 0 and 1.
    Sometimes,
    /// With any probability below 1, but not with 1.
    Nearly,
    Surely,
}

impl Certainty {
    pub fn value(self) -> Option<f64> {
        (self != Self::Sometimes).then_some(if self == Self::Never { 0.0 } else { 1.0 })
    }
}

/// For every node, without regard to a deadline.
pub fn certainties<N: Number>(reach: &Reach<N>, effort: &mut Effort) -> Attempt<Vec<Certainty>> {
    let game = &*reach.game;
    let nodes = 0..game.nodes();
    let mut search = Search {
        reach,
        backward: Backward::new(game, |node| reach.is_open(node), effort)?,
        is_inside: vec![true; nodes.len()],
        leaks: vec![false; game.all_choices() as usize],
        tight_choices: nodes.clone().map(|node| game.choices(node).len() as u32).collect(),
        takes_risks: true,
    };
    let mut certainties = vec![Certainty::Never; nodes.len()];
    let mut note = |is_inside: &[bool], certainty| {
        certainties.iter_mut().zip(is_inside).filter(|(_, inside)| **inside).for_each(|(each, _)| *each = certainty);
    };
    let mut is_possible = search.attractor(effort)?;
    note(&is_possible, Certainty::Sometimes);
    for certainty in [Certainty::Nearly, Certainty::Surely] {
        search.takes_risks = certainty == Certainty::Nearly;
        if !search.takes_risks && game.is_concurrent() {
            is_possible = search.attractor(effort)?;
        }
        while search.keep(&is_possible, effort)? {
            is_possible = search.attractor(effort)?;
        }
        note(&search.is_inside, certainty);
    }
    Ok(certainties)
}

/// For every node, whether some path through `is_passable` nodes leads from it to a goal.
pub fn can_reach<N: Number>(
    game: &Game<N>,
    is_goal: impl Fn(Node) -> bool,
    is_passable: impl Fn(Node) -> bool,
    effort: &mut Effort,
) -> Attempt<Vec<bool>> {
    let backward = Backward::new(game, |node| is_passable(node) && !is_goal(node), effort)?;
    let mut reaches: Vec<bool> = (0..game.nodes()).map(&is_goal).collect();
    let mut pending: Vec<Node> = (0..game.nodes()).filter(|node| is_goal(*node)).collect();
    while let Some(target) = pending.pop() {
        for (node, _) in backward.leading_to(target, effort)? {
            pending.extend((!std::mem::replace(&mut reaches[node as usize], true)).then_some(node));
        }
    }
    Ok(reaches)
}

/// The choices that lead to each node.
struct Backward {
    choices: Lists,
    owners: Vec<Node>,
}

impl Backward {
    fn new<N: Number>(game: &Game<N>, is_source: impl Fn(Node) -> bool, effort: &mut Effort) -> Attempt<Self> {
        effort.spend(2 * game.sweep_work())?;
        let choices = (0..game.nodes()).filter(|node| is_source(*node)).flat_map(|node| game.choices(node));
        let branches = choices.flat_map(|choice| game.targets(choice).iter().map(move |target| (*target, choice)));
        let mut owners = Vec::with_capacity(game.all_choices() as usize);
        (0..game.nodes()).for_each(|node| owners.resize(game.choices(node).end as usize, node));
        Ok(Self { choices: Lists::grouped(game.nodes(), branches), owners })
    }

    fn leading_to(&self, target: Node, effort: &mut Effort) -> Attempt<impl Iterator<Item = (Node, usize)> + use<'_>> {
        let choices = self.choices.of(target);
        effort.spend(1 + 4 * choices.len() as u64)?;
        Ok(choices.iter().map(|choice| (self.owners[*choice as usize], *choice as usize)))
    }
}

/// Shrinks a region until the seeker can stay inside it and make progress everywhere.
struct Search<'r, N> {
    reach: &'r Reach<N>,
    backward: Backward,
    is_inside: Vec<bool>,
    /// For each choice, whether it may leave the region.
    leaks: Vec<bool>,
    /// For each node, how many of its choices do not.
    tight_choices: Vec<u32>,
    /// The seeker may risk leaving, if progress is more likely by any factor that it likes.
    takes_risks: bool,
}

impl<N: Number> Search<'_, N> {
    /// Drops the other nodes from the region, and those that cannot keep away from them. Tells
    /// whether there were any.
    fn keep(&mut self, is_kept: &[bool], effort: &mut Effort) -> Attempt<bool> {
        let game = &*self.reach.game;
        let is_dropped = |node: &Node| self.is_inside[*node as usize] && !is_kept[*node as usize];
        let mut pending: Vec<Node> = (0..game.nodes()).filter(is_dropped).collect();
        pending.iter().for_each(|node| self.is_inside[*node as usize] = false);
        let shrinks = !pending.is_empty();
        while let Some(target) = pending.pop() {
            for (node, choice) in self.backward.leading_to(target, effort)? {
                if std::mem::replace(&mut self.leaks[choice], true) || !self.is_inside[node as usize] {
                    continue;
                }
                self.tight_choices[node as usize] -= 1;
                let is_avoider = matches!(game.turn(node), Turn::Of(side) if side != self.reach.seeker);
                if is_avoider || self.tight_choices[node as usize] == 0 {
                    self.is_inside[node as usize] = false;
                    pending.push(node);
                }
            }
        }
        Ok(shrinks)
    }

    /// Where the seeker can reach the goal with some probability without leaving the region.
    fn attractor(&self, effort: &mut Effort) -> Attempt<Vec<bool>> {
        let (game, seeker) = (&*self.reach.game, self.reach.seeker);
        effort.spend(game.all_choices().into())?;
        let mut is_attracted: Vec<bool> = self.reach.status.iter().map(|status| *status == Status::Won).collect();
        let mut pending: Vec<Node> = (0..game.nodes()).filter(|node| is_attracted[*node as usize]).collect();
        let (mut advances, mut advancing) = (vec![false; self.leaks.len()], vec![0u32; is_attracted.len()]);
        let mut matrices = Vec::new();
        while !pending.is_empty() {
            while let Some(target) = pending.pop() {
                for (node, choice) in self.backward.leading_to(target, effort)? {
                    let at = node as usize;
                    if is_attracted[at] || !self.is_inside[at] || std::mem::replace(&mut advances[choice], true) {
                        continue;
                    }
                    advancing[at] += 1;
                    match game.turn(node) {
                        Turn::Of(side) if side == seeker => is_attracted[at] = !self.leaks[choice],
                        Turn::Of(_) => is_attracted[at] = advancing[at] as usize == game.choices(node).len(),
                        Turn::Both(matrix) => matrices.push((node, matrix)),
                    }
                    pending.extend(is_attracted[at].then_some(node));
                }
            }
            matrices.sort_unstable_by_key(|(node, _)| *node);
            matrices.dedup_by_key(|(node, _)| *node);
            for (node, matrix) in matrices.drain(..) {
                effort.spend(matrix.cells.len() as u64)?;
                let first = game.choices(node).start as usize;
                is_attracted[node as usize] = self.progresses(matrix, seeker, &self.leaks[first..], &advances[first..]);
                pending.extend(is_attracted[node as usize].then_some(node));
            }
        }
        Ok(is_attracted)
    }

    /// Whether the seeker has a mix that advances against every reply. A move joins the mix once it
    /// leaks only against replies that the moves before it answer, and is then played far less often.
    fn progresses(&self, matrix: &Matrix, seeker: Side, leaks: &[bool], advances: &[bool]) -> bool {
        let mut unanswered: Vec<usize> = (0..matrix.moves(seeker.other())).collect();
        loop {
            let is_safe = |own: &usize| unanswered.iter().all(|reply| !leaks[matrix.cell(seeker, *own, *reply)]);
            let mix: Vec<usize> = (0..matrix.moves(seeker)).filter(is_safe).collect();
            let before = unanswered.len();
            unanswered.retain(|reply| !mix.iter().any(|own| advances[matrix.cell(seeker, *own, *reply)]));
            if unanswered.is_empty() || unanswered.len() == before || !self.takes_risks {
                return unanswered.is_empty();
            }
        }
    }
}
