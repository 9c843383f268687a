//! Runs that show why a formula has its value.
//!
//! A run grows for as long as the formula needs one path. Where it needs a second, or a state that
//! an agent confuses with this one, another run starts.

use super::{Evidence, Lookalike, Run};
use crate::control::Stoppable;
use crate::logic::{Claim, Course, Logic, Path, Pruning, Way, observers, pooled_view, shortest_path};
use crate::model::{AgentId, ENVIRONMENT, Formula, Knowledge, MoveId, Quantifier, shortened};
use crate::space::{Space, StateSet};

/// Claims that would need more runs than this are stated and not shown.
const MOST_RUNS: usize = 8;

struct Explainer<'l, 's, S: Space> {
    logic: &'l Logic<'s, S>,
    drafts: Vec<Draft<S::Set>>,
}

struct Draft<Set> {
    /// Until it takes a step, its one state may stand for several.
    path: Path<Set>,
    sentences: Vec<Sentence>,
    lookalike: Option<Lookalike>,
    withheld: Vec<(usize, Vec<MoveId>)>,
}

enum Sentence {
    /// What is true at a step.
    Facts(usize, Vec<String>),
    Other(String),
}

#[derive(Clone, Copy)]
struct Cursor {
    run: usize,
    step: usize,
}

/// Evidence for a claim that is right in all of `initial`, or `None` if a run does not replay.
pub fn explain<'s, S: Space>(logic: &Logic<'s, S>, claim: Claim<'s>, initial: S::Set) -> Stoppable<Option<Evidence>> {
    let mut explainer = Explainer { logic, drafts: Vec::new() };
    let start = explainer.start_run(Path::at(initial));
    explainer.explain(claim, start)?;
    let runs = explainer.drafts.into_iter().map(|Draft { path, sentences, lookalike, withheld }| {
        let caption = sentences.into_iter().map(Sentence::text).collect::<Vec<_>>().join(" ");
        Ok(path.replayed(logic.space)?.map(|trace| Run { trace, caption, lookalike, withheld }))
    });
    Ok(runs.collect::<Stoppable<Option<_>>>()?.map(|runs| Evidence { runs }))
}

impl Sentence {
    fn text(self) -> String {
        match self {
            Self::Facts(step, facts) => format!("At step {step}: {}.", shortened(facts.into_iter(), " and ")),
            Self::Other(text) => text,
        }
    }
}

impl<'s, S: Space> Explainer<'_, 's, S> {
    fn explain(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<()> {
        if let Some(alternatives) = claim.alternatives() {
            let (claims, states) = self.logic.reasons(alternatives, self.states(at))?.swap_remove(0);
            self.drafts[at.run].path.states[at.step] = states;
            return self.explain_all(&claims, at);
        }
        let has_room = self.drafts.len() < MOST_RUNS;
        let can_go_on = has_room || self.is_at_end(at);
        match claim.formula {
            Formula::Branching(quantifier, temporal)
                if claim.value == (*quantifier == Quantifier::Exists) && can_go_on =>
            {
                self.follow(&Way::all(*quantifier, temporal), at)
            }
            Formula::Paths(quantifier, path) if claim.value == (*quantifier == Quantifier::Exists) && can_go_on => {
                self.follow_forever(Claim::new(path, claim.value), at)
            }
            Formula::Robust(formula) if !claim.value && can_go_on => self.prune(Claim::new(formula, false), at),
            Formula::Knows(kind, agents, known) if !claim.value && has_room => self.confuse(*kind, agents, known, at),
            Formula::Obliged { agent, green, formula } if !claim.value && has_room => {
                self.state(claim, at);
                let broken = Claim::new(formula, false);
                let there =
                    self.run_to(&self.logic.states_where(broken)?.intersect(&self.logic.space.satisfying(*green)?)?)?;
                self.say(
                    there,
                    format!("At step {}, {} is green.", there.step, self.logic.space.model().agents[*agent].name),
                );
                self.explain(broken, there)
            }
            _ => {
                self.state(claim, at);
                Ok(())
            }
        }
    }

    /// Facts about this state come before anything that moves on from it.
    fn explain_all(&mut self, claims: &[Claim<'s>], at: Cursor) -> Stoppable<()> {
        let (plain, modal): (Vec<Claim>, Vec<Claim>) = claims.iter().partition(|claim| claim.formula.is_plain());
        plain.into_iter().chain(modal).try_for_each(|claim| self.explain(claim, at))
    }

    fn follow(&mut self, ways: &[Way<'s>], at: Cursor) -> Stoppable<()> {
        let (way, path) = self.logic.witness(ways, self.states(at))?;
        let at = self.go_on(at, path);
        let path = &self.drafts[at.run].path;
        let end = Cursor { step: path.steps.len(), ..at };
        if way.course != Course::Always {
            return self.explain_all(&way.goal, end);
        }
        let hold = way.hold[0];
        let lasting = self.logic.space.model().describe_as(hold.formula, hold.value);
        let sentence = match (path.loop_start, way.deadline) {
            (Some(start), None) => {
                format!("From step {} on, forever: {lasting}. The run loops back to step {start}.", at.step)
            }
            (Some(start), Some(rounds)) => {
                format!("From step {} on, for {rounds} rounds: {lasting}. The run loops back to step {start}.", at.step)
            }
            (None, _) => format!("From step {} to step {}: {lasting}.", at.step, end.step),
        };
        self.say(at, sentence);
        if hold.formula.is_plain() { Ok(()) } else { self.explain(hold, at) }
    }

    fn follow_forever(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<()> {
        let at = self.go_on(at, self.logic.path_with(claim, self.states(at))?);
        let shape = self.logic.space.model().describe_as(claim.formula, claim.value);
        let start = self.drafts[at.run].path.loop_start.unwrap_or(at.step);
        self.say(at, format!("From step {} on, this run has: {shape}. The run loops back to step {start}.", at.step));
        Ok(())
    }

    fn prune(&mut self, claim: Claim<'s>, at: Cursor) -> Stoppable<()> {
        let model = self.logic.space.model();
        let play = Pruning::solve(self.logic, claim)?.play(self.states(at))?;
        let at = self.go_on(at, play.path);
        let environment = &model.agents[ENVIRONMENT];
        let enforced = model.describe_as(claim.formula, claim.value);
        self.say(at, format!("From step {} on, {} can see to it that {enforced}.", at.step, environment.name));
        if let Some((step, moves)) = play.withheld.first() {
            let names = shortened(moves.iter().map(|withheld| environment.action_of(*withheld).label()), ", ");
            self.say(at, format!("At step {} it withholds {names}.", at.step + step));
        }
        self.drafts[at.run].withheld.extend(play.withheld.into_iter().map(|(step, moves)| (at.step + step, moves)));
        Ok(())
    }

    /// Adds a path to the cursor's run or, if that has gone another way, to a copy of its start.
    fn go_on(&mut self, at: Cursor, path: Path<S::Set>) -> Cursor {
        let at = if self.is_at_end(at) { at } else { self.start_run(self.drafts[at.run].path.up_to(at.step)) };
        self.drafts[at.run].path.append(path);
        at
    }

    /// Shows a chain of states, each looking like the last to someone, that ends where `known` fails.
    fn confuse(&mut self, kind: Knowledge, agents: &[AgentId], known: &'s Formula, mut at: Cursor) -> Stoppable<()> {
        let (logic, model) = (self.logic, self.logic.space.model());
        let here = logic.space.least(self.states(at))?;
        self.drafts[at.run].path.states[at.step] = here.clone();
        let doubted = Claim::new(known, false);
        let links = logic.links_to(kind, agents, &here, logic.states_where(doubted)?)?;
        if links.is_empty() {
            self.state(doubted, at);
            let sentence = format!(
                "What is false cannot be known, so {} cannot know {}.",
                model.list_agents(agents),
                model.describe(known)
            );
            self.say(at, sentence);
            return if known.is_plain() { Ok(()) } else { self.explain(doubted, at) };
        }
        for target in &links {
            for observer in observers(kind, agents) {
                let alike =
                    logic.space.lookalikes(&pooled_view(model, observer), self.states(at))?.intersect(target)?;
                if alike.is_empty() {
                    continue;
                }
                let (there, who) = (self.run_to(&alike)?, model.list_agents(observer));
                self.say(
                    at,
                    format!("{who} cannot tell step {} from step {} of run {}.", at.step, there.step, there.run + 1),
                );
                self.say(
                    there,
                    format!("To {who}, step {} looks like step {} of run {}.", there.step, at.step, at.run + 1),
                );
                let lookalike =
                    Lookalike { agents: observer.to_vec(), step: there.step, other_run: at.run, other_step: at.step };
                self.drafts[there.run].lookalike = Some(lookalike);
                at = there;
                break;
            }
        }
        self.explain(doubted, at)
    }

    fn run_to(&mut self, goal: &S::Set) -> Stoppable<Cursor> {
        Ok(self.start_run(shortest_path(self.logic.space, &self.logic.start()?, self.logic.world(), goal)?))
    }

    fn start_run(&mut self, path: Path<S::Set>) -> Cursor {
        let end = Cursor { run: self.drafts.len(), step: path.steps.len() };
        self.drafts.push(Draft { path, sentences: Vec::new(), lookalike: None, withheld: Vec::new() });
        end
    }

    fn states(&self, at: Cursor) -> &S::Set {
        &self.drafts[at.run].path.states[at.step]
    }

    fn is_at_end(&self, at: Cursor) -> bool {
        let path = &self.drafts[at.run].path;
        at.step == path.steps.len() && path.loop_start.is_none()
    }

    fn say(&mut self, at: Cursor, sentence: String) {
        self.drafts[at.run].sentences.push(Sentence::Other(sentence));
    }

    fn state(&mut self, claim: Claim, at: Cursor) {
        let fact = self.logic.space.model().describe_as(claim.formula, claim.value);
        match self.drafts[at.run].sentences.last_mut() {
            Some(Sentence::Facts(step, facts)) if *step == at.step => {
                facts.extend((!facts.contains(&fact)).then_some(fact))
            }
            _ => self.drafts[at.run].sentences.push(Sentence::Facts(at.step, vec![fact])),
        }
    }
}
