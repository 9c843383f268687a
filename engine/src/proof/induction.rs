//! Searches for lemmas that make an invariant inductive, and keeps only those that it needs.
//!
//! This is Houdini (Flanagan and Leino, 2001) over all the cubes that small systems never have, run
//! lazily: a lemma is written only when it rules out the first state of a step that breaks something.
//! Where none does, the state after the step is admitted, which drops every lemma that it breaks.

use batsat::Lit;

use super::Halt;
use super::agents::Agents;
use super::circuit::Fuel;
use super::ground::Ground;
use super::report::Lemma;
use super::sizes::Listing;
use super::terms::{FALSE, Symbol, TRUE, Term};
use super::theory::{Claim, Theory};
use super::views::{Cube, Frame};

const MAX_CANDIDATES: usize = 3_000;
/// The first two candidates: that there is no model fault, and the invariant.
const NO_FAULT: usize = 0;
const GOAL: usize = 1;

/// How hard one attempt tries.
#[derive(Clone, Copy)]
pub struct Effort {
    /// How many agents of one template a lemma can speak of.
    pub width: usize,
    /// How many references and witnesses the solver follows from the agents of a counterexample.
    pub reach: usize,
}

/// What one solver is asked about.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Base,
    /// States by themselves, for faults that need no round.
    Standstill,
    /// The rounds of one of the theory's cases, or all rounds.
    Step(Option<usize>),
}

struct Obligation {
    stage: Stage,
    ground: Ground,
    /// For each candidate so far, a literal that makes it a hypothesis.
    hypotheses: Vec<Lit>,
}

struct Candidate {
    claim: Claim,
    lemma: Lemma,
    /// Nothing unless it was found here.
    cube: Option<Cube>,
}

/// Where each candidate stands.
#[derive(Clone, Default)]
struct Standing {
    is_alive: Vec<bool>,
    /// By candidate and obligation: the candidates that the solver needed, once it is discharged.
    reasons: Vec<Vec<Option<Vec<usize>>>>,
}

pub struct Induction<'t, 'p> {
    theory: &'t mut Theory<'p>,
    frame: Frame,
    observed: Vec<Symbol>,
    obligations: Vec<Obligation>,
    candidates: Vec<Candidate>,
    standing: Standing,
    /// The stages in which the invariant, or the absence of faults, stays unproved.
    pub broken: Vec<Stage>,
}

impl<'t, 'p> Induction<'t, 'p> {
    pub fn new(
        theory: &'t mut Theory<'p>,
        listings: &[Listing],
        effort: Effort,
        by_case: bool,
        fuel: &Fuel,
    ) -> Result<Self, Halt> {
        let mut frame = Frame::new(theory, effort.width);
        for listing in listings {
            frame.learn(theory, listing, fuel)?;
        }
        let mut stages = vec![Stage::Base];
        stages.extend((theory.stuck != FALSE).then_some(Stage::Standstill));
        // With one move to a round, a solver for each action has far less to consider.
        if by_case || theory.turn.is_some() {
            stages.extend((0..theory.cases.len()).map(|case| Stage::Step(Some(case))));
        } else {
            stages.push(Stage::Step(None));
        }
        let obligations = stages.into_iter().map(|stage| {
            let agents = Agents::open(theory, effort.reach, fuel)?;
            Ok(Obligation { stage, ground: stage.ground(theory, agents)?, hypotheses: Vec::new() })
        });
        let obligations = obligations.collect::<Result<_, Halt>>()?;
        let variables = theory.variables.iter().flat_map(|variable| [variable.now, variable.next]);
        let observed = variables.chain(theory.machines.iter().filter_map(|machine| machine.first)).collect();
        let (candidates, standing, broken) = Default::default();
        Ok(Self { theory, frame, observed, obligations, candidates, standing, broken })
    }

    /// Whether the goal is proved. A hint counts only as long as it is inductive itself. Unless
    /// `to_the_end`, the search ends at the first stage that breaks the goal.
    pub fn prove(&mut self, goal: Claim, hints: &[(Lemma, Claim)], to_the_end: bool) -> Result<bool, Halt> {
        for claim in [Claim { now: TRUE, next: TRUE }, goal] {
            self.add(Candidate { claim, lemma: Lemma::default(), cube: None });
        }
        hints.iter().for_each(|(lemma, claim)| self.add(Candidate { claim: *claim, lemma: lemma.clone(), cube: None }));
        while let Some((candidate, obligation)) = self.next_open() {
            if self.discharge(candidate, obligation)? || self.strengthen(obligation)? {
                continue;
            }
            if candidate > GOAL {
                self.give_up(candidate, obligation);
                continue;
            }
            self.broken.push(self.obligations[obligation].stage);
            self.standing.reasons[candidate][obligation] = Some(Vec::new());
            if !to_the_end {
                break;
            }
        }
        Ok(self.broken.is_empty())
    }

    /// The lemmas, of which none can go without the goal's proof breaking. Those found here go first.
    pub fn pruned(&mut self) -> Result<Vec<Lemma>, Halt> {
        self.standing.keep_only_reasons();
        for candidate in (GOAL + 1..self.candidates.len()).rev() {
            if !self.standing.is_alive[candidate] {
                continue;
            }
            let before = self.standing.clone();
            self.standing.drop_candidate(candidate);
            match self.goal_survives() {
                Ok(true) => self.standing.keep_only_reasons(),
                // A proof with a lemma to spare is still a proof.
                Ok(false) | Err(Halt::TooHard) => self.standing = before,
                Err(stopped) => return Err(stopped),
            }
        }
        Ok(self.alive().filter(|at| *at > GOAL).map(|at| self.candidates[at].lemma.clone()).collect())
    }

    /// The goal and the lemmas, in the state before a round.
    pub fn hypotheses(&self) -> Vec<Term> {
        self.alive().map(|candidate| self.candidates[candidate].claim.now).collect()
    }

    /// Whether a greater reach could prove more.
    pub fn is_cut_short(&self) -> bool {
        self.obligations.iter().any(|obligation| obligation.ground.agents.is_cut_short)
    }

    fn alive(&self) -> impl Iterator<Item = usize> {
        (0..self.candidates.len()).filter(|candidate| self.standing.is_alive[*candidate])
    }

    fn add(&mut self, candidate: Candidate) {
        self.candidates.push(candidate);
        self.standing.is_alive.push(true);
        self.standing.reasons.push(vec![None; self.obligations.len()]);
    }

    fn next_open(&self) -> Option<(usize, usize)> {
        self.alive().find_map(|at| Some((at, self.standing.reasons[at].iter().position(Option::is_none)?)))
    }

    /// Asks the solver for a counterexample. If there is one, it stays to be read.
    fn discharge(&mut self, candidate: usize, obligation: usize) -> Result<bool, Halt> {
        let alive: Vec<usize> = self.alive().collect();
        let (Obligation { stage, ground, hypotheses }, theory) = (&mut self.obligations[obligation], &*self.theory);
        let claim = (candidate != NO_FAULT).then_some(self.candidates[candidate].claim);
        let Some(mut assumptions) = stage.counterexample(theory, ground, claim)? else {
            self.standing.reasons[candidate][obligation] = Some(Vec::new());
            return Ok(true);
        };
        let assumed = if *stage == Stage::Base { Vec::new() } else { alive };
        for at in hypotheses.len()..=assumed.last().copied().unwrap_or(0) {
            let claim = if self.standing.is_alive[at] { self.candidates[at].claim.now } else { TRUE };
            // A literal of its own tells a hypothesis from another that says the same.
            let (holds, switch) = (ground.premise(&theory.terms, claim)?, ground.circuit().fresh());
            ground.circuit().clause([!switch, holds]);
            hypotheses.push(switch);
        }
        assumptions.extend(assumed.iter().map(|at| hypotheses[*at]));
        if ground.is_satisfiable(&theory.terms, &self.observed, &assumptions)? {
            return Ok(false);
        }
        let reasons = assumed.into_iter().filter(|at| ground.circuit().was_needed(hypotheses[*at]));
        self.standing.reasons[candidate][obligation] = Some(reasons.collect());
        Ok(true)
    }

    /// Adds a lemma that rules out the first state of the last counterexample, if there is one.
    fn strengthen(&mut self, obligation: usize) -> Result<bool, Halt> {
        let Obligation { stage, ground, .. } = &self.obligations[obligation];
        if *stage == Stage::Base {
            return Ok(false);
        }
        let views = self.frame.views_in(self.theory, &ground.agents);
        let Some(cube) = self.frame.separating_cube(&views) else { return Ok(false) };
        if self.candidates.len() >= MAX_CANDIDATES {
            return Err(Halt::TooHard);
        }
        let text = self.frame.lemma(self.theory, &cube);
        let claim = self.theory.claim(&text, None).map_err(|_| Halt::TooHard)?;
        self.add(Candidate { claim, lemma: Lemma { name: None, text }, cube: Some(cube) });
        Ok(true)
    }

    /// No lemma saves the candidate from the last counterexample.
    fn give_up(&mut self, candidate: usize, obligation: usize) {
        self.standing.drop_candidate(candidate);
        let Some(cube) = &self.candidates[candidate].cube else { return };
        let Obligation { stage, ground, .. } = &self.obligations[obligation];
        self.frame.concede(cube, self.theory, &ground.agents, *stage != Stage::Base);
        let is_broken = |at: &usize| self.candidates[*at].cube.as_ref().is_some_and(|cube| !self.frame.is_unseen(cube));
        Vec::from_iter(self.alive().filter(is_broken)).into_iter().for_each(|at| self.standing.drop_candidate(at));
    }

    /// Drops the lemmas that are no longer inductive, without looking for new ones.
    fn goal_survives(&mut self) -> Result<bool, Halt> {
        while let Some((candidate, obligation)) = self.next_open() {
            match self.discharge(candidate, obligation)? {
                true => {}
                false if candidate <= GOAL => return Ok(false),
                false => self.standing.drop_candidate(candidate),
            }
        }
        Ok(true)
    }
}

impl Standing {
    fn drop_candidate(&mut self, candidate: usize) {
        self.is_alive[candidate] = false;
        for reasons in self.reasons.iter_mut().flatten() {
            reasons.take_if(|reasons| reasons.contains(&candidate));
        }
    }

    /// Keeps what the goal rests on, directly or not.
    fn keep_only_reasons(&mut self) {
        self.is_alive.fill(false);
        let mut pending = vec![NO_FAULT, GOAL];
        while let Some(candidate) = pending.pop() {
            if !std::mem::replace(&mut self.is_alive[candidate], true) {
                pending.extend(self.reasons[candidate].iter().flatten().flatten());
            }
        }
    }
}

impl Stage {
    /// A solver that knows what the stage takes for granted.
    pub fn ground(self, theory: &Theory, mut agents: Agents) -> Result<Ground, Halt> {
        let premises = match self {
            Self::Base => vec![theory.initial],
            Self::Standstill => Vec::new(),
            Self::Step(None) => vec![theory.round],
            Self::Step(Some(case)) => {
                theory.turn.into_iter().for_each(|turn| agents.restrict(turn, &theory.cases[case].turns));
                vec![theory.round, theory.cases[case].taken]
            }
        };
        let mut ground = Ground::new(agents);
        for premise in premises {
            let holds = ground.premise(&theory.terms, premise)?;
            ground.circuit().clause([holds]);
        }
        Ok(ground)
    }

    /// What to assume for a counterexample to a claim or, without one, for a fault. Nothing if the
    /// stage cannot have one.
    pub fn counterexample(
        self,
        theory: &Theory,
        ground: &mut Ground,
        claim: Option<Claim>,
    ) -> Result<Option<Vec<Lit>>, Halt> {
        let terms = &theory.terms;
        Ok(Some(match (self, claim) {
            (Self::Base, None) | (Self::Standstill, Some(_)) => return Ok(None),
            (Self::Base, Some(claim)) => vec![ground.accusation(terms, claim.now, false)?],
            (Self::Standstill, None) => vec![ground.accusation(terms, theory.stuck, true)?],
            (Self::Step(_), None) => {
                let either =
                    [ground.accusation(terms, theory.fault, true)?, ground.accusation(terms, theory.excess, true)?];
                vec![ground.circuit().or(either)]
            }
            (Self::Step(_), Some(claim)) => {
                vec![ground.accusation(terms, claim.next, false)?, ground.premise(terms, theory.update)?]
            }
        }))
    }
}
