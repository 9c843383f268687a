//! Where the environment can make a claim right by withholding its own moves.
//!
//! This is module checking (Kupferman, Vardi and Wolper, "Module Checking", 2001), solved as a
//! Büchi game on sets of states. A node holds the duties of a state and, as in Miyano and Hayashi's
//! breakpoint construction (1984), those "until" duties that are still owed.

use indexmap::IndexSet;

use super::tableau::{Duties, LARGEST_TABLEAU, Promise, Reading, Tableau};
use super::{Claim, Logic, Path, shortest_path};
use crate::control::{Stoppable, Stopped};
use crate::model::{ENVIRONMENT, MoveId};
use crate::space::{Space, StateSet, Via, settle};

/// Promises for "some successor" are shared out in every way, and 7 have 877 ways.
const MOST_PROMISES_TO_SHARE: usize = 7;
/// A play that has not closed a loop by then is shown as far as it got.
const LONGEST_PLAY: usize = 200;

/// A set of states for each node.
type Standing<Set> = Vec<Set>;

/// A choice, and the standing that it aims for.
type Plan<'g, Set> = (&'g Choice<Set>, &'g Standing<Set>);

pub(crate) struct Pruning<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    /// The state formulas that the claim rests on.
    pub state_claims: Vec<Claim<'s>>,
    nodes: Vec<Node<S::Set>>,
    winning: Standing<S::Set>,
}

struct Node<Set> {
    has_duties: bool,
    owes_nothing: bool,
    choices: Vec<Choice<Set>>,
}

struct Choice<Set> {
    open_in: Set,
    /// The node of the successors that take on no promise of their own.
    usual: usize,
    /// The nodes of those that do. They must be different successors.
    special: Vec<usize>,
}

/// A run against the environment's strategy, and the moves that it withholds at each step.
pub(crate) struct Play<Set> {
    pub path: Path<Set>,
    pub withheld: Vec<(usize, Vec<MoveId>)>,
}

impl<'l, 's, S: Space> Pruning<'l, 's, S> {
    pub fn solve(logic: &'l Logic<'s, S>, claim: Claim<'s>) -> Stoppable<Self> {
        let mut tableau = Tableau::new(logic, Reading::Branching);
        let mut known = IndexSet::from([(Duties::from([tableau.duty(claim)]), Duties::new())]);
        let mut nodes = Vec::new();
        while let Some((duties, owed)) = known.get_index(nodes.len()).cloned() {
            let mut choices = Vec::new();
            for (promises, open_in) in tableau.options(duties.iter().copied())? {
                let (for_all, for_some): (Vec<Promise>, Vec<Promise>) =
                    promises.iter().partition(|promise| promise.is_for_all);
                if for_some.len() > MOST_PROMISES_TO_SHARE || known.len() > LARGEST_TABLEAU {
                    return Err(Stopped::FormulaLimit);
                }
                let mut successor = |own: &[Promise]| {
                    let inherited = for_all.iter().chain(own);
                    let still_owed = inherited
                        .clone()
                        .filter(|promise| promise.is_put_off && (owed.is_empty() || owed.contains(&promise.duty)));
                    known
                        .insert_full((
                            inherited.map(|promise| promise.duty).collect(),
                            still_owed.map(|promise| promise.duty).collect(),
                        ))
                        .0
                };
                for groups in partitions(&for_some) {
                    let special = groups.iter().map(|group| successor(group)).collect();
                    choices.push(Choice { open_in: open_in.clone(), usual: successor(&[]), special });
                }
            }
            nodes.push(Node { has_duties: !duties.is_empty(), owes_nothing: owed.is_empty(), choices });
        }
        let mut game = Self { logic, state_claims: tableau.state_claims().collect(), nodes, winning: Vec::new() };
        let everywhere = vec![logic.world.clone(); game.nodes.len()];
        game.winning = settle(logic.space.control(), everywhere, None, |winning| game.attract(winning, |_| {}))?;
        Ok(game)
    }

    /// The states in which the environment can make the claim right.
    pub fn enforceable(&self) -> &S::Set {
        &self.winning[0]
    }

    /// Holds every state that a winning play from these can visit.
    pub fn territory(&self, from: &S::Set) -> Stoppable<S::Set> {
        let space = self.logic.space;
        space.onward(from, &self.winning.iter().try_fold(space.empty(), |all, states| all.union(states))?)
    }

    /// One play from a state where the claim is enforceable. It heads for withheld moves if it can.
    pub fn play(&self, from: &S::Set) -> Stoppable<Play<S::Set>> {
        let space = self.logic.space;
        let mut ranks = Vec::new();
        self.attract(&self.winning, |standing| ranks.push(standing.clone()))?;
        let mut play = Play { path: Path::at(space.least(from)?), withheld: Vec::new() };
        let (mut node, mut visited) = (0, Vec::new());
        while play.path.steps.len() < LONGEST_PLAY {
            let (here, step) = (play.path.end().clone(), play.path.steps.len());
            if let Some((_, _, start)) = visited.iter().find(|(at, state, _)| *at == node && *state == here) {
                play.path.loop_start = Some(*start);
                break;
            }
            visited.push((node, here.clone(), step));
            let (choice, goal) = self.winning_choice(node, &here, &ranks)?;
            let (kept, avoided) = (&goal[choice.usual], self.logic.world.minus(&goal[choice.usual])?);
            let is_idle = choice.special.is_empty() && !self.nodes[choice.usual].has_duties;
            if is_idle || space.post(&here, &Via::Any, &self.logic.world)?.is_empty() {
                break;
            }
            if play.withheld.is_empty()
                && choice.special.is_empty()
                && choice.usual == node
                && self.nodes[node].owes_nothing
            {
                let staying = kept.intersect(&choice.open_in)?;
                let tempted = space.pre(&avoided, &Via::Any, &staying)?;
                if !here.meets(&tempted)? && here.meets(&space.until(&staying, &tempted)?)? {
                    play.path.append(shortest_path(space, &here, &staying, &tempted)?);
                    continue;
                }
            }
            node = choice.special.first().copied().unwrap_or(choice.usual);
            self.take_kept_step(&mut play, &avoided, &goal[node])?;
        }
        Ok(play)
    }

    fn take_kept_step(&self, play: &mut Play<S::Set>, avoided: &S::Set, target: &S::Set) -> Stoppable<()> {
        let (space, here) = (self.logic.space, play.path.end().clone());
        let (mut withheld, mut untouched) = (Vec::new(), Vec::new());
        for candidate in space.model().agents[ENVIRONMENT].moves.indices() {
            let is_safe = space.post(&here, &Via::Taking(ENVIRONMENT, vec![candidate]), avoided)?.is_empty();
            (if is_safe { &mut untouched } else { &mut withheld }).push(candidate);
        }
        play.withheld.extend((!withheld.is_empty()).then_some((play.path.steps.len(), withheld)));
        let untouched = Via::Taking(ENVIRONMENT, untouched);
        if !space.post(&here, &untouched, target)?.is_empty() {
            return play.path.step(space, untouched, target);
        }
        let mut successors = space.post(&here, &Via::Any, target)?;
        loop {
            let next = space.least(&successors)?;
            if !space.prunable(avoided, &[(1, next.clone())], &here)?.is_empty() {
                return play.path.step(space, Via::Any, &next);
            }
            successors = successors.minus(&next)?;
        }
    }

    /// A choice that brings the next breakpoint nearer.
    fn winning_choice<'g>(
        &'g self,
        node: usize,
        state: &S::Set,
        ranks: &'g [Standing<S::Set>],
    ) -> Stoppable<Plan<'g, S::Set>> {
        for goal in if self.nodes[node].owes_nothing { std::slice::from_ref(&self.winning) } else { ranks } {
            for choice in &self.nodes[node].choices {
                if !self.forced_by(choice, goal, state)?.is_empty() {
                    return Ok((choice, goal));
                }
            }
        }
        unreachable!("a play stays among the winning states")
    }

    /// Where a breakpoint can be forced from which a step into `winning` can. `on_rank` sees the
    /// answer grow.
    fn attract(
        &self,
        winning: &Standing<S::Set>,
        mut on_rank: impl FnMut(&Standing<S::Set>),
    ) -> Stoppable<Standing<S::Set>> {
        let space = self.logic.space;
        let forced = |node: &Node<S::Set>, goal: &Standing<S::Set>, within: &S::Set| {
            node.choices.iter().try_fold(space.empty(), |won, choice| won.union(&self.forced_by(choice, goal, within)?))
        };
        let breakpoints =
            self.nodes.iter().zip(winning).map(|(node, within)| {
                if node.owes_nothing { forced(node, winning, within) } else { Ok(space.empty()) }
            });
        settle(space.control(), breakpoints.collect::<Stoppable<_>>()?, None, |attracted: &Standing<S::Set>| {
            on_rank(attracted);
            let grown = self.nodes.iter().zip(winning).zip(attracted).map(|((node, within), won)| {
                if node.owes_nothing {
                    Ok(won.clone())
                } else {
                    won.union(&forced(node, attracted, &within.minus(won)?)?)
                }
            });
            grown.collect()
        })
    }

    /// Different successors for the special nodes exist if every k of them have k to choose from
    /// (Hall's theorem).
    fn forced_by(&self, choice: &Choice<S::Set>, goal: &Standing<S::Set>, within: &S::Set) -> Stoppable<S::Set> {
        let (space, within) = (self.logic.space, within.intersect(&choice.open_in)?);
        if within.is_empty() {
            return Ok(within);
        }
        space.control().proceed()?;
        let needs = (1_usize..1 << choice.special.len()).map(|subset| {
            let mut members = choice.special.iter().enumerate().filter(|(position, _)| subset >> position & 1 == 1);
            Ok((
                subset.count_ones() as usize,
                members.try_fold(space.empty(), |all, (_, node)| all.union(&goal[*node]))?,
            ))
        });
        space.prunable(&self.logic.world.minus(&goal[choice.usual])?, &needs.collect::<Stoppable<Vec<_>>>()?, &within)
    }
}

/// Every way to split the items into groups that are not empty.
fn partitions<T: Copy>(items: &[T]) -> Vec<Vec<Vec<T>>> {
    items.iter().fold(vec![Vec::new()], |splits, item| {
        let placements = |groups: &Vec<Vec<T>>| {
            let with_item = |position: usize| {
                let mut groups = groups.clone();
                groups.resize(groups.len().max(position + 1), Vec::new());
                groups[position].push(*item);
                groups
            };
            (0..=groups.len()).map(with_item).collect::<Vec<_>>()
        };
        splits.iter().flat_map(placements).collect()
    })
}
