//! What some updates do under one joint move, as guarded lotteries.

use index_vec::IndexVec;

use super::spelling::Speller;
use super::{Checked, inexpressible};
use crate::chance::Substitution;
use crate::model::{AgentId, Chance, Expr, ExprId, Model, MoveId, RuleId, UpdateId};

/// How many values are tried to show that two conditions exclude each other.
const MAX_TRIES: usize = 1 << 12;
const MAX_BRANCHES: usize = 1 << 16;

pub type Picks = IndexVec<AgentId, Option<MoveId>>;

/// One way in which the agents' updates so far can go.
#[derive(Clone)]
struct Command {
    guard: ExprId,
    branches: Vec<Branch>,
}

#[derive(Clone, Default)]
struct Branch {
    shares: Vec<Chance>,
    fired: Vec<(UpdateId, RuleId)>,
}

/// The commands without their labels, or nothing for one that changes nothing. Several may apply at
/// once only if `may_overlap`.
pub fn write(
    speller: &mut Speller,
    updates: &[UpdateId],
    picks: &Picks,
    guard: ExprId,
    may_overlap: bool,
) -> Checked<Vec<(String, Option<String>)>> {
    let mut commands = vec![Command { guard, branches: vec![Branch::default()] }];
    let (own, shared) = updates.split_at(updates.partition_point(|update| update.index() < picks.len()));
    for update in own {
        let ways = ways(&mut speller.model, *update, picks, guard, may_overlap)?;
        let size = |commands: &[Command]| commands.iter().map(|command| command.branches.len()).sum::<usize>();
        if size(&commands) * size(&ways) > MAX_BRANCHES {
            let origin = &speller.model.agents[update.index()].moves[0].origin;
            return Err(inexpressible(origin, "the joint outcomes of so many agents that write shared variables"));
        }
        let pairs = commands.iter().flat_map(|command| ways.iter().map(move |way| (command, way)));
        commands = pairs.map(|(command, way)| together(&mut speller.model, command, way)).collect();
    }
    commands.retain(|command| command.guard != ExprId::FALSE);
    commands.iter().map(|command| spell(speller, command, shared, picks)).collect()
}

fn filled_in<'a>(
    picks: &'a Picks,
    fired: &'a [(UpdateId, RuleId)],
) -> Substitution<impl Fn(&Expr) -> Option<i64> + 'a> {
    Substitution::new(move |leaf: &Expr| match *leaf {
        Expr::Picked(agent, picked) => Some((picks[agent] == Some(picked)).into()),
        Expr::Fired(update, rule) => Some(fired.contains(&(update, rule)).into()),
        _ => None,
    })
}

/// Each outcome without a probability, the lottery of the others, and staying.
fn ways(model: &mut Model, update: UpdateId, picks: &Picks, guard: ExprId, may_overlap: bool) -> Checked<Vec<Command>> {
    let (Model { exprs, updates, .. }, mut round) = (&mut *model, filled_in(picks, &[]));
    let (mut ways, mut drawn, mut lottery) = (Vec::new(), Vec::new(), Vec::new());
    for (id, rule) in updates[update].rules.iter_enumerated() {
        let (when, fired) = (round.apply(exprs, rule.when), vec![(update, id)]);
        match rule.chance {
            _ if when == ExprId::FALSE => {}
            None => ways.push(Command { guard: when, branches: vec![Branch { shares: Vec::new(), fired }] }),
            Some(Chance { numerator, denominator }) => {
                let (numerator, denominator) = (round.apply(exprs, numerator), round.apply(exprs, denominator));
                let share = Chance {
                    numerator: exprs.if_else(when, numerator, ExprId::FALSE),
                    denominator: if exprs.bounds(denominator).low > 0 {
                        denominator
                    } else {
                        exprs.if_else(when, denominator, ExprId::TRUE)
                    },
                };
                drawn.push(when);
                lottery.push(Branch { shares: vec![share], fired });
            }
        }
    }
    for (at, way) in ways.iter().enumerate().filter(|_| !may_overlap) {
        let earlier = model.exprs.or(ways[..at].iter().map(|other| other.guard));
        let both = model.exprs.and([guard, earlier, way.guard]);
        if may_hold(model, both, &mut { MAX_TRIES }) {
            let origin = &model.updates[update].rules[way.branches[0].fired[0].1].origin;
            return Err(inexpressible(origin, "a coalition's game in which the opponents choose among outcomes"));
        }
    }
    ways.push(Command { guard: model.exprs.or(drawn), branches: lottery });
    let any = model.exprs.or(ways.iter().map(|way| way.guard));
    ways.push(Command { guard: model.exprs.not(any), branches: vec![Branch::default()] });
    ways.retain(|way| way.guard != ExprId::FALSE);
    Ok(ways)
}

/// It may also say yes when it has run out of tries.
fn may_hold(model: &mut Model, condition: ExprId, tries: &mut usize) -> bool {
    let Some(variable) = model.exprs.reads([condition]).variables.pop_first() else {
        return condition != ExprId::FALSE;
    };
    let bounds = model.variables[variable].domain.bounds();
    (bounds.low..=bounds.high).any(|value| {
        *tries = tries.saturating_sub(1);
        let value_of = |leaf: &Expr| (*leaf == Expr::Variable(variable)).then_some(value);
        let rest = Substitution::new(value_of).apply(&mut model.exprs, condition);
        *tries == 0 || may_hold(model, rest, tries)
    })
}

fn together(model: &mut Model, one: &Command, other: &Command) -> Command {
    let pairs = one.branches.iter().flat_map(|first| other.branches.iter().map(move |second| (first, second)));
    let both = |(first, second): (&Branch, &Branch)| Branch {
        shares: [&first.shares[..], &second.shares].concat(),
        fired: [&first.fired[..], &second.fired].concat(),
    };
    Command { guard: model.exprs.and([one.guard, other.guard]), branches: pairs.map(both).collect() }
}

fn spell(
    speller: &mut Speller,
    command: &Command,
    shared: &[UpdateId],
    picks: &Picks,
) -> Checked<(String, Option<String>)> {
    let (mut branches, mut changes) = (Vec::new(), false);
    for branch in &command.branches {
        let assignments = assignments(speller, branch, shared, picks)?;
        changes |= !assignments.is_empty();
        let effect = if assignments.is_empty() { "true".to_owned() } else { assignments.join(" & ") };
        let shares = branch.shares.iter().map(|share| speller.fraction(share.numerator, share.denominator));
        let shares = shares.collect::<Checked<Vec<_>>>()?.join(" * ");
        branches.push(if shares.is_empty() { effect } else { format!("{shares} : {effect}") });
    }
    Ok((speller.condition(command.guard)?, changes.then(|| branches.join(" + "))))
}

/// Those of the rules that fire, and of the updates of shared variables, which have one rule each.
fn assignments(speller: &mut Speller, branch: &Branch, shared: &[UpdateId], picks: &Picks) -> Checked<Vec<String>> {
    let (mut round, mut assignments) = (filled_in(picks, &branch.fired), Vec::new());
    let fired = branch.fired.iter().map(|(update, rule)| (*update, *rule, true));
    for (update, rule, is_certain) in fired.chain(shared.iter().map(|update| (*update, RuleId::new(0), false))) {
        let rule = speller.model.updates[update].rules[rule].clone();
        let when = if is_certain { ExprId::TRUE } else { round.apply(&mut speller.model.exprs, rule.when) };
        for (variable, value) in rule.assignments {
            let (old, exprs) = (speller.model.read(variable), &mut speller.model.exprs);
            let value = round.apply(exprs, value);
            let value = exprs.if_else(when, value, old);
            if value != old && speller.model.exprs.as_constant(old).is_none() {
                assignments.push(speller.assignment(variable, value)?);
            }
        }
    }
    Ok(assignments)
}
