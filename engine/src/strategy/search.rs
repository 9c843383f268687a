//! Finds the games that a verdict rests on, and has a strategy built and rechecked for each.

use std::sync::Arc;

use super::referee::Referee;
use super::rounds::Rounds;
use super::sets::SetGuide;
use super::{Guide, Side, Start, Strategy, build, is_game, recheck};
use crate::budget::{
    Account, Listed, Solving, Trouble, Victory, admitted, decide_budgets, given_amounts, has, least_budgets, with_guide,
};
use crate::check::{Engine, Verdict};
use crate::control::{Control, Stoppable, Stopped};
use crate::logic::{Claim, Course, Goal, Logic, Path, Way, shortest_path};
use crate::model::{AgentId, Amount, Budget, Formula, Model, PropertyId, Quantifier, Size, Temporal};
use crate::space::{ExplicitSpace, Graph, Job, Space, StateSet, run, with_listed};

const MOST_GAMES: usize = 8;
const MOST_STARTS: usize = 32;
/// An estimate of what a position takes, with the text or JSON that is made of it.
const POSITION_BYTES: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Request {
    pub property: PropertyId,
    /// What to put for the amounts that the formula asks for, in its order. With nothing, there is a strategy for
    /// each least budget.
    pub amounts: Vec<i64>,
    pub effort: Effort,
    pub engine: Engine,
}

/// How large a strategy may be before it is given up.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub positions: usize,
    /// Rounds that the stepper tries, in building and rechecking together.
    pub rounds: usize,
}

impl Effort {
    pub const FULL: Self = Self { positions: 200_000, rounds: 20_000_000 };
}

/// A strategy formula with its truth value, at the end of a path.
type Game<'s, Set> = (Claim<'s>, Path<Set>);

/// Nothing for a strategy that has failed its recheck.
type Found = Vec<Option<Strategy>>;

struct Search {
    formula: Formula,
    effort: Effort,
}

/// The strategies that show a property's verdict, which must be `holds`, `fails` or a value. The error
/// says why there are none.
pub fn find(model: &Arc<Model>, request: &Request, control: &Control) -> Result<Vec<Strategy>, String> {
    let property = &model.properties[request.property];
    let reason = |verdict| match verdict {
        Verdict::Error(mistake) => mistake.to_string(),
        Verdict::Unknown(reason) => reason,
        _ => String::new(),
    };
    let effort = Effort { positions: request.effort.positions.min(most_positions(control)), ..request.effort };
    let mut search = Search { formula: admitted(model, property).map_err(reason)?, effort };
    if let Some(budget) = asking(&search.formula).filter(|_| !request.amounts.is_empty()) {
        search.formula = with_amounts(budget, &request.amounts).ok_or("a strategy needs a number for each amount")?;
    }
    let if_none = match asking(&search.formula) {
        Some(_) => "no budget suffices",
        None => "the verdict does not rest on any one strategy",
    };
    control.report(|progress| progress.phase = format!("working out a strategy for {}", property.name));
    let found = match search.formula.contains(&|part| matches!(part, Formula::Budget(_))) {
        true => with_listed(model, control, |space, _: &dyn Fn(())| search.with_budgets(space), drop)
            .unwrap_or_else(|stopped| Err(stopped.into())),
        false => run(model, request.engine, control, search, drop).map_err(Trouble::from),
    };
    let found = found.map_err(|trouble| match trouble {
        Trouble::Stopped(Stopped::RunLimit) => "the strategy is too large to list and recheck".to_owned(),
        other => reason(other.verdict(property)),
    })?;
    match found.into_iter().collect::<Option<Vec<Strategy>>>() {
        Some(strategies) if strategies.is_empty() => Err(if_none.to_owned()),
        Some(strategies) => Ok(strategies),
        // ISPL takes the two ways to miss "U" apart, though opponents may force one of them without choosing which.
        None if !model.fairness.is_empty() => {
            Err("with this fairness, no single strategy could be confirmed".to_owned())
        }
        None => Err("internal error: a strategy failed its recheck; please report this, with the model".to_owned()),
    }
}

fn most_positions(control: &Control) -> usize {
    control.memory_limit() / POSITION_BYTES
}

fn asking(formula: &Formula) -> Option<&Budget> {
    if let Formula::Budget(budget) = formula { has(budget, Size::Asked).then_some(budget) } else { None }
}

/// Nothing if there are too few amounts.
fn with_amounts(budget: &Budget, amounts: &[i64]) -> Option<Formula> {
    let (mut given, mut amounts) = (budget.clone(), amounts.iter());
    for asked in given.amounts.iter_mut().filter(|amount| amount.size == Size::Asked) {
        asked.size = Size::Given(*amounts.next()?);
    }
    Some(Formula::Budget(given.into()))
}

impl Job for Search {
    type Event = ();
    type Output = Found;

    fn run<S: Space>(&self, space: &mut S, _: &dyn Fn(())) -> Stoppable<Found> {
        let logic = Logic::new(&*space)?;
        games(&logic, &self.formula)?.iter().map(|game| self.without_budget(&logic, game)).collect()
    }
}

impl Search {
    fn with_budgets(&self, space: &ExplicitSpace) -> Solving<Found> {
        let logic = Logic::new(space)?;
        decide_budgets(&logic, &self.formula, space.initial())?;
        if let Some(budget) = asking(&self.formula) {
            return self.for_least_budgets(&logic, budget);
        }
        let games = games(&logic, &self.formula)?;
        let found = games.iter().map(|game @ (claim, path)| match claim.formula {
            Formula::Budget(budget) => {
                let budgets = &[given_amounts(&budget.amounts)];
                let victory = Victory { winner: winner(*claim), start: path.end(), budgets };
                with_guide(&logic, budget, victory, self.most_rounds(), |guide| self.strategy(space, game, guide))
            }
            _ => Ok(self.without_budget(&logic, game)?),
        });
        found.collect()
    }

    /// One guide serves them all.
    fn for_least_budgets<'s>(&self, logic: &Listed<'s, '_>, budget: &'s Budget) -> Solving<Found> {
        let (space, least) = (logic.space, least_budgets(logic, budget)?);
        if least.budgets.is_empty() {
            return if least.not_ruled_out.is_some() { Err(Trouble::Undecided) } else { Ok(Vec::new()) };
        }
        let formulas = Vec::from_iter(least.budgets.iter().filter_map(|amounts| with_amounts(budget, amounts)));
        let budgets = &Vec::from_iter(formulas.iter().map(|formula| given_amounts(parts(formula).2)));
        let victory = Victory { winner: Side::Coalition, start: space.initial(), budgets };
        with_guide(logic, budget, victory, self.most_rounds(), |guide| {
            let mut room = most_positions(space.control()).min(MOST_GAMES * self.effort.positions);
            let strategy = |formula| {
                let game = (Claim::new(formula, true), Path::at(space.initial().clone()));
                let found = self.strategy(space, &game, guide)?;
                room =
                    room.checked_sub(found.as_ref().map_or(0, |own| own.positions.len())).ok_or(Stopped::RunLimit)?;
                Ok(found)
            };
            formulas.iter().map(strategy).collect()
        })
    }

    fn most_rounds(&self) -> u32 {
        self.effort.positions as u32
    }

    fn without_budget<'s, S: Space>(
        &self,
        logic: &Logic<'s, S>,
        game: &Game<'s, S::Set>,
    ) -> Stoppable<Option<Strategy>> {
        let ((claim, path), (coalition, goal, _)) = (game, parts(game.0.formula));
        self.strategy(logic.space, game, &SetGuide::new(logic, coalition, Goal::of(goal), claim.value, path.end())?)
    }

    fn strategy<S: Space>(
        &self,
        space: &S,
        (claim, path): &Game<S::Set>,
        guide: &dyn Guide,
    ) -> Stoppable<Option<Strategy>> {
        let (model, (coalition, goal, amounts)) = (space.model(), parts(claim.formula));
        let Some(starts) = starts(space, path)? else { return Ok(None) };
        let accounts = Vec::from_iter(amounts.iter().map(|amount| Account::new(model, amount)));
        let budget = Vec::from_iter(accounts.iter().zip(given_amounts(amounts)).map(|(own, size)| own.filled(size)));
        let rounds = &Rounds::new(model, space.control(), self.effort.rounds);
        let referee = Referee { model, coalition, accounts: &accounts, goal: Goal::of(goal), guide, rounds };
        let (winner, states) = (winner(*claim), Vec::from_iter(starts.iter().map(|start| start.lead_in.last_state())));
        let positions = build::positions(&referee, winner, &states, &budget, self.effort.positions)?;
        let (formula, coalition) = (model.describe(claim.formula), coalition.to_vec());
        let strategy = Strategy { formula, coalition, winner, accounts: accounts.clone(), budget, starts, positions };
        Ok(recheck::wins(&referee, &strategy)?.then_some(strategy))
    }
}

fn winner(claim: Claim) -> Side {
    if claim.value { Side::Coalition } else { Side::Opponents }
}

fn parts(game: &Formula) -> (&[AgentId], &Temporal, &[Amount]) {
    match game {
        Formula::Strategy(coalition, goal) => (coalition, goal, &[]),
        Formula::Budget(budget) => (&budget.coalition, &budget.goal, &budget.amounts),
        _ => unreachable!("only strategy formulas are games"),
    }
}

/// A path without steps may stand for many initial states.
fn starts<S: Space>(space: &S, path: &Path<S::Set>) -> Stoppable<Option<Vec<Start>>> {
    let (mut paths, mut left) = (Vec::new(), path.end().clone());
    while !left.is_empty() && paths.len() < MOST_STARTS {
        let least = space.least(&left)?;
        left = left.minus(&least)?;
        paths.push(if path.steps.is_empty() { Path::at(least) } else { path.clone() });
    }
    let start =
        |(position, path): (usize, &Path<_>)| Ok(path.replayed(space)?.map(|lead_in| Start { lead_in, position }));
    paths.iter().enumerate().map(start).collect()
}

fn games<'s, S: Space>(logic: &Logic<'s, S>, formula: &'s Formula) -> Stoppable<Vec<Game<'s, S::Set>>> {
    let (start, mut games) = (logic.start()?, Vec::new());
    let failing = if matches!(formula, Formula::Strategy(..)) {
        logic.failing_start(formula)?
    } else {
        start.minus(&logic.states(formula)?)?
    };
    let (claim, states) = (Claim::new(formula, failing.is_empty()), if failing.is_empty() { start } else { failing });
    if !states.is_empty() {
        seek(logic, claim, Path::at(states), &mut games)?;
    }
    Ok(games)
}

/// Follows the reasons for a claim, which is right at the end of the path, down to strategy formulas.
fn seek<'s, S: Space>(
    logic: &Logic<'s, S>,
    claim: Claim<'s>,
    mut path: Path<S::Set>,
    games: &mut Vec<Game<'s, S::Set>>,
) -> Stoppable<()> {
    if games.len() == MOST_GAMES || !claim.formula.contains(&is_game) {
        return Ok(());
    }
    let claims = match claim.formula {
        formula if is_game(formula) => {
            games.push((claim, path));
            return Ok(());
        }
        Formula::Branching(quantifier, goal) if claim.value == (*quantifier == Quantifier::Exists) => {
            let ways = Way::all(*quantifier, goal);
            let (way, onward) = logic.witness(&ways, path.end())?;
            path.append(if way.course == Course::Always { onward.up_to(0) } else { onward });
            if way.course == Course::Always { way.hold.clone() } else { way.goal.clone() }
        }
        Formula::Branching(_, goal) => {
            let ((Temporal::Always(lasting, None), true) | (Temporal::Eventually(lasting, None), false)) =
                (&**goal, claim.value)
            else {
                return Ok(());
            };
            let reached = logic.space.onward(path.end(), logic.world())?;
            for conjunct in if claim.value { lasting.conjuncts() } else { vec![lasting] } {
                let Some((claims, states)) = reason(logic, Claim::new(conjunct, claim.value), &reached)? else {
                    continue;
                };
                let mut longer = path.clone();
                longer.append(shortest_path(logic.space, path.end(), logic.world(), &states)?);
                claims.into_iter().try_for_each(|claim| seek(logic, claim, longer.clone(), games))?;
            }
            return Ok(());
        }
        _ if claim.formula.is_boolean() => {
            let Some((claims, states)) = reason(logic, claim, path.end())? else { return Ok(()) };
            path.states[path.steps.len()] = states;
            claims
        }
        _ => Vec::new(),
    };
    claims.into_iter().try_for_each(|claim| seek(logic, claim, path.clone(), games))
}

/// Claims with a game in them, and those of the states in which the given claim is right because of them.
fn reason<'s, S: Space>(
    logic: &Logic<'s, S>,
    claim: Claim<'s>,
    states: &S::Set,
) -> Stoppable<Option<(Vec<Claim<'s>>, S::Set)>> {
    let reasons = logic.reasons(claim.alternatives().unwrap_or_else(|| vec![vec![claim]]), states)?;
    Ok(reasons.into_iter().find(|(claims, _)| claims.iter().any(|claim| claim.formula.contains(&is_game))))
}
