//! Runs that show why a formula has its value, and the tree of subformulas that they bear out.
//!
//! A run grows for as long as the formula needs one path. Where it needs a second, or a state that
//! an agent confuses with this one, another run starts.

mod confusion;
mod pairing;
mod sentence;
#[cfg(test)]
mod tests;
mod tree;
mod words;

use super::{Evidence, Lookalike, Run};
use crate::control::Stoppable;
use crate::logic::{Claim, Course, Logic, Path, Pruning, Way, shortest_path};
use crate::model::{AgentId, ExprId, Formula, MoveId, Quantifier};
use crate::space::{Space, StateSet};
pub use pairing::{Differences, Pairing};
use tree::{Cursor, Ground, Node};
pub use tree::{Reason, Steps};

/// Claims that would need more runs than this are stated and not shown.
const MOST_RUNS: usize = 8;
/// Of the operands of one formula, this many plain ones and this many modal ones are unfolded.
const MOST_OPERANDS: usize = 50;

struct Explainer<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    drafts: Vec<Draft<S::Set>>,
}

struct Draft<Set> {
    /// Until it takes a step, its one state may stand for several.
    path: Path<Set>,
    lookalike: Option<Lookalike>,
    withheld: Vec<(usize, Vec<MoveId>)>,
}

/// Evidence for a claim that is right in all of `initial`, or `None` if a run does not replay.
pub fn explain<'s, S: Space>(logic: &Logic<'s, S>, claim: Claim<'s>, initial: S::Set) -> Stoppable<Option<Evidence>> {
    let mut explainer = Explainer { logic, drafts: Vec::new() };
    let start = explainer.start_run(Path::at(initial));
    let root = explainer.explain(claim, start)?;
    let runs = explainer.drafts.into_iter().map(|Draft { path, lookalike, withheld }| {
        Ok(path.replayed(logic.space)?.map(|trace| Run { lookalike, withheld, ..Run::new(trace, String::new()) }))
    });
    let Some(mut runs) = runs.collect::<Stoppable<Option<Vec<Run>>>>()? else { return Ok(None) };
    let model = logic.space.model();
    for index in 0..runs.len() {
        if let Some(link) = runs[index].lookalike.take() {
            let rows = pairing::aligned(model, &link, [link.other_run, index].map(|run| &runs[run].trace));
            runs[index].lookalike = Some(Lookalike { rows, ..link });
        }
    }
    for (run, caption) in sentence::captions(model, &runs, &root) {
        runs[run].caption = caption;
    }
    Ok(Some(Evidence { tree: tree::flattened(model, &runs, &root), runs }))
}

impl<'s, S: Space> Explainer<'_, 's, S> {
    fn explain(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<Node<'s>> {
        if let Formula::Not(operand) = claim.formula {
            return self.explain(Claim::new(operand, !claim.value), at);
        }
        let has_room = self.drafts.len() < MOST_RUNS;
        let can_go_on = has_room || self.is_at_end(at);
        let (ground, below) = match claim.formula {
            _ if let Some(alternatives) = claim.alternatives() => {
                let (claims, states) = self.logic.reasons(alternatives, self.states(at))?.swap_remove(0);
                self.drafts[at.run].path.states[at.step] = states;
                let below = self.explain_all(&claims, at)?;
                (Ground::Operands { left_out: claims.len() - below.len() }, below)
            }
            Formula::Branching(quantifier, temporal) if claim.value == (*quantifier == Quantifier::Exists) => {
                if can_go_on {
                    self.follow(&Way::all(*quantifier, temporal), at)?
                } else {
                    Ground::NoRoom.alone()
                }
            }
            Formula::Paths(quantifier, path) if claim.value == (*quantifier == Quantifier::Exists) => {
                if can_go_on {
                    self.follow_forever(Claim::new(path, claim.value), at)?
                } else {
                    Ground::NoRoom.alone()
                }
            }
            Formula::Robust(formula) if !claim.value && can_go_on => self.prune(Claim::new(formula, false), at)?,
            Formula::Knows(kind, agents, known) if !claim.value && has_room => {
                return self.confuse(claim, (*kind, agents, known), at);
            }
            Formula::Obliged { agent, green, formula } if !claim.value && has_room => {
                self.break_duty(*agent, *green, Claim::new(formula, false))?
            }
            Formula::Robust(_) | Formula::Knows(..) | Formula::Obliged { .. } if !claim.value => Ground::NoRoom.alone(),
            _ => Ground::Stated.alone(),
        };
        Ok(Node::new(claim, at, ground, below))
    }

    /// Facts about this state come before anything that moves on from it.
    fn explain_all(&mut self, claims: &[Claim<'s>], at: Cursor) -> Stoppable<Vec<Node<'s>>> {
        let (plain, modal): (Vec<Claim>, Vec<Claim>) = claims.iter().partition(|claim| claim.formula.is_plain());
        let claims = [plain, modal].into_iter().flat_map(|claims| claims.into_iter().take(MOST_OPERANDS));
        claims.map(|claim| self.explain(claim, at)).collect()
    }

    fn follow(&mut self, ways: &[Way<'s>], at: Cursor) -> Stoppable<(Ground, Vec<Node<'s>>)> {
        let (way, path) = self.logic.witness(ways, self.states(at))?;
        let at = self.go_on(at, path);
        let path = &self.drafts[at.run].path;
        let end = Cursor { step: path.steps.len(), ..at };
        if way.course == Course::Always {
            let steps =
                if path.loop_start.is_some() { Steps::From(at.step) } else { Steps::between(at.step, end.step) };
            return Ok((Ground::Lasts(at.run), vec![Node { steps, ..self.explain(way.hold[0], at)? }]));
        }
        // The goal goes first, so that it is what the run goes on with.
        let mut below = self.explain_all(&way.goal, end)?;
        let held = way.hold.first().filter(|_| end.step > at.step);
        if let Some(hold) = held {
            below.insert(0, Node { steps: Steps::between(at.step, end.step - 1), ..self.explain(*hold, at)? });
        }
        Ok((Ground::Reaches { end, has_hold: held.is_some() }, below))
    }

    fn follow_forever(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<(Ground, Vec<Node<'s>>)> {
        let at = self.go_on(at, self.logic.path_with(claim, self.states(at))?);
        Ok(Ground::Shape(at.run).alone())
    }

    fn prune(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<(Ground, Vec<Node<'s>>)> {
        let play = Pruning::solve(self.logic, claim)?.play(self.states(at))?;
        let at = self.go_on(at, play.path);
        self.drafts[at.run].withheld.extend(play.withheld.into_iter().map(|(step, moves)| (at.step + step, moves)));
        Ok(Ground::Pruned(at.run).alone())
    }

    fn break_duty(&mut self, agent: AgentId, green: ExprId, broken: Claim<'s>) -> Stoppable<(Ground, Vec<Node<'s>>)> {
        let there = self.run_to(&self.logic.states_where(broken)?.intersect(&self.logic.space.satisfying(green)?)?)?;
        Ok((Ground::Green { agent, there }, vec![self.explain(broken, there)?]))
    }

    /// Adds a path to the cursor's run or, if that has gone another way, to a copy of its start.
    fn go_on(&mut self, at: Cursor, path: Path<S::Set>) -> Cursor {
        let at = if self.is_at_end(at) { at } else { self.start_run(self.drafts[at.run].path.up_to(at.step)) };
        self.drafts[at.run].path.append(path);
        at
    }

    fn run_to(&mut self, goal: &S::Set) -> Stoppable<Cursor> {
        Ok(self.start_run(shortest_path(self.logic.space, &self.logic.start()?, self.logic.world(), goal)?))
    }

    fn start_run(&mut self, path: Path<S::Set>) -> Cursor {
        let end = Cursor { run: self.drafts.len(), step: path.steps.len() };
        self.drafts.push(Draft { path, lookalike: None, withheld: Vec::new() });
        end
    }

    fn states(&self, at: Cursor) -> &S::Set {
        &self.drafts[at.run].path.states[at.step]
    }

    fn is_at_end(&self, at: Cursor) -> bool {
        let path = &self.drafts[at.run].path;
        at.step == path.steps.len() && path.loop_start.is_none()
    }
}
