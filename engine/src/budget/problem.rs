//! One budget operator, ready to be solved, with the operators below it that take what it leaves.

use super::admit::takes_remaining;
use super::antichain::Antichain;
use super::arena::Arena;
use super::contest::{Axis, Contest, HOPELESS, Side};
use super::fixpoint::{Fixpoint, Meter};
use super::{Account, Listed, Solving, Trouble};
use crate::logic::{Claim, Course, Goal};
use crate::model::{Amount, Bounds, Budget, Formula, Size};
use crate::space::{ListedSet, Space};

/// The weight of the one resource that counts most, in the search for states that no budget saves.
const HEAVY: i64 = 1 << 20;

pub struct Problem<'p> {
    pub budget: &'p Budget,
    pub goal: Goal<'p>,
    pub accounts: Vec<Account>,
    arena: Arena,
    hold: Option<Operand<'p>>,
    target: Option<Operand<'p>>,
}

/// Where a formula holds, and with what levels.
enum Operand<'p> {
    States(ListedSet),
    /// All operands of one of the alternatives hold.
    Any(Vec<Vec<Operand<'p>>>),
    Remaining(Box<Problem<'p>>),
}

/// How to cut off an iteration that could rise forever.
#[derive(Clone, Copy)]
pub struct Cut {
    /// Levels are followed up to this many times the largest cost.
    pub scale: i64,
    /// Who may be credited with too much.
    pub favours: Side,
}

/// For each state, the budgets with which a formula and its operands hold.
pub struct Solved {
    pub sufficient: Vec<Antichain>,
    pub hold: Option<Vec<Antichain>>,
    pub target: Option<Vec<Antichain>>,
}

impl<'p> Problem<'p> {
    /// The logic must know where the budget operators below this one hold, unless they take what remains.
    pub fn new(logic: &Listed<'p, '_>, budget: &'p Budget) -> Solving<Self> {
        let accounts = Vec::from_iter(budget.amounts.iter().map(|amount| Account::new(logic.space.model(), amount)));
        let goal = Goal::of(&budget.goal);
        let operand = |formula| Operand::new(logic, Claim::new(formula, true));
        let (hold, target) = (goal.hold.map(operand).transpose()?, goal.target.map(operand).transpose()?);
        Ok(Self { budget, goal, arena: Arena::new(logic.space, &budget.coalition, &accounts)?, accounts, hold, target })
    }

    /// Whether the answer can depend on the cut.
    pub fn needs_cut(&self) -> bool {
        let can_rise = self.goal.course == Course::Always && self.goal.deadline.is_none() && self.width() > 1;
        can_rise && self.axes().iter().any(|axis| axis.capacity.is_none())
            || self.hold.iter().chain(&self.target).any(Operand::needs_cut)
    }

    /// How many times the largest cost the levels of interest are at most, roughly.
    pub fn natural_scale(&self) -> i64 {
        let given = self.budget.amounts.iter().map(|amount| if let Size::Given(size) = amount.size { size } else { 0 });
        let in_costs = given.enumerate().map(|(axis, size)| size / self.largest_cost(axis));
        in_costs.max().unwrap_or(0) + self.arena.states().len() as i64
    }

    pub fn solve(&self, cut: Cut, meter: &mut Meter) -> Solving<Solved> {
        let mut of = |operand: &Option<Operand>| operand.as_ref().map(|own| own.budgets(self, cut, meter)).transpose();
        let mut solved = Solved { hold: of(&self.hold)?, target: of(&self.target)?, sufficient: Vec::new() };
        let mut contest = self.contest(&solved);
        let mut seeds = self.seeds(&contest, &solved);
        let secured = match (self.goal.course, self.goal.deadline) {
            (Course::Next, _) => self.arena.states().map(|state| contest.before(state, &seeds)).collect(),
            (_, Some(rounds)) => Fixpoint::new(&contest, seeds, meter).count_rounds(rounds, |_, _| Ok(true))?,
            (Course::Until, None) => Fixpoint::new(&contest, seeds, meter).settle()?,
            (Course::Always, None) => {
                self.add_hopeless(&mut seeds, meter)?;
                self.cut_off(&mut contest.axes, solved.hold.as_deref().unwrap_or_default(), cut);
                Fixpoint::new(&contest, seeds.iter().map(|seed| contest.fitted(seed)).collect(), meter).settle()?
            }
        };
        solved.sufficient = match contest.racer {
            Side::Coalition => secured,
            Side::Opponents => secured.into_iter().map(|lacking| contest.rest(&lacking)).collect(),
        };
        Ok(solved)
    }

    pub fn contest<'c>(&'c self, operands: &'c Solved) -> Contest<'c> {
        let racer = if self.goal.course == Course::Always { Side::Opponents } else { Side::Coalition };
        let hold = operands.hold.as_deref().filter(|_| racer == Side::Coalition);
        Contest { arena: &self.arena, prices: &self.arena.prices, axes: self.axes(), racer, hold }
    }

    pub fn seeds(&self, contest: &Contest, operands: &Solved) -> Vec<Antichain> {
        let operand = if contest.racer == Side::Coalition { &operands.target } else { &operands.hold };
        operand.iter().flatten().map(|holding| contest.seed(holding)).collect()
    }

    /// The budgets that are within the given amounts, as levels of the accounts at some positions.
    pub fn within_given(&self, sufficient: &Antichain, width: usize, position: impl Fn(usize) -> usize) -> Antichain {
        sufficient.map(width, |needs, image| {
            self.budget.amounts.iter().zip(needs).enumerate().all(|(axis, (amount, need))| match amount.size {
                Size::Given(size) => *need <= size,
                Size::Asked | Size::Remaining => {
                    image[position(axis)] = *need;
                    true
                }
            })
        })
    }

    fn width(&self) -> usize {
        self.accounts.len()
    }

    fn costs(&self, axis: usize) -> impl Iterator<Item = i64> {
        self.arena.prices.iter().skip(axis).step_by(self.width()).copied()
    }

    fn largest_cost(&self, axis: usize) -> i64 {
        self.costs(axis).map(i64::abs).fold(1, i64::max)
    }

    fn is_produced(&self, axis: usize) -> bool {
        self.costs(axis).any(|cost| cost < 0)
    }

    /// Without production, a given amount is as good as a capacity, and keeps antichains small.
    fn axes(&self) -> Vec<Axis> {
        let capacity = |axis: usize| match self.budget.amounts[axis].size {
            Size::Given(size) if !self.is_produced(axis) => Some(self.accounts[axis].filled(size)),
            _ => self.accounts[axis].capacity,
        };
        (0..self.width()).map(|axis| Axis { capacity: capacity(axis), horizon: None }).collect()
    }

    /// With one resource or without production, a least budget never pays for a state twice. So it is
    /// bounded, and the cut goes no further than that bound.
    fn cut_off(&self, axes: &mut [Axis], hold: &[Antichain], cut: Cut) {
        let is_bounded = self.width() == 1 || !(0..self.width()).any(|axis| self.is_produced(axis));
        for (index, axis) in axes.iter_mut().enumerate().filter(|(_, axis)| axis.capacity.is_none()) {
            let reserve = hold.iter().flat_map(Antichain::points).map(|needs| needs[index]).max().unwrap_or(0);
            let reach = |scale: i64| self.largest_cost(index).saturating_mul(scale).saturating_add(reserve);
            let (bound, level) = (reach(self.arena.states().len() as i64), reach(cut.scale).min(Bounds::LIMIT.high));
            match cut.favours {
                _ if self.width() == 1 || is_bounded && bound <= level => axis.capacity = Some(bound),
                Side::Opponents => axis.capacity = Some(level),
                Side::Coalition => axis.horizon = Some(level),
            }
        }
    }

    /// Marks the states from which the opponents can drain some weighted sum of the resources. There,
    /// the antichains would otherwise recede forever.
    fn add_hopeless(&self, seeds: &mut [Antichain], meter: &mut Meter) -> Solving<()> {
        let width = self.width();
        for heavy in (0..=width).filter(|_| width > 1) {
            let weighted = |costs: &[i64]| {
                let parts =
                    (0..width).map(|axis| i128::from(costs[axis]) * i128::from(if axis == heavy { HEAVY } else { 1 }));
                i64::try_from(parts.sum::<i128>()).ok().filter(|sum| Bounds::LIMIT.contains(*sum))
            };
            let Some(prices) = self.arena.prices.chunks_exact(width).map(weighted).collect::<Option<Vec<i64>>>() else {
                continue;
            };
            let bound = prices.iter().fold(0, |a, b| a.max(*b)).saturating_mul(seeds.len() as i64);
            let axes = vec![Axis { capacity: Some(bound), horizon: None }];
            let contest = Contest { arena: &self.arena, prices: &prices, axes, racer: Side::Opponents, hold: None };
            let is_lost =
                |lacking: &Antichain| lacking.points().any(|point| point.iter().all(|value| *value == HOPELESS));
            let project = |seed| if is_lost(seed) { Antichain::whole(1, HOPELESS) } else { Antichain::empty(1) };
            let lacking = match Fixpoint::new(&contest, seeds.iter().map(project).collect(), meter).settle() {
                Err(Trouble::Overflow(..)) => continue,
                lacking => lacking?,
            };
            for (seed, _) in seeds.iter_mut().zip(&lacking).filter(|(_, lacking)| is_lost(lacking)) {
                *seed = Antichain::whole(width, HOPELESS);
            }
        }
        Ok(())
    }
}

impl<'p> Operand<'p> {
    fn new(logic: &Listed<'p, '_>, claim: Claim<'p>) -> Solving<Self> {
        if !takes_remaining(claim.formula) {
            return Ok(Self::States(logic.states_where(claim)?));
        }
        if let Formula::Budget(budget) = claim.formula {
            return Ok(Self::Remaining(Box::new(Problem::new(logic, budget)?)));
        }
        let all = |claims: Vec<Claim<'p>>| claims.into_iter().map(|claim| Self::new(logic, claim)).collect();
        claim.alternatives().into_iter().flatten().map(all).collect::<Solving<_>>().map(Self::Any)
    }

    fn needs_cut(&self) -> bool {
        match self {
            Self::States(_) => false,
            Self::Any(alternatives) => alternatives.iter().flatten().any(Self::needs_cut),
            Self::Remaining(inner) => inner.needs_cut(),
        }
    }

    /// For each state, the levels of the outer problem's accounts with which the operand holds.
    fn budgets(&self, outer: &Problem, cut: Cut, meter: &mut Meter) -> Solving<Vec<Antichain>> {
        let width = outer.width();
        let where_true = |test: &dyn Fn(u32) -> bool| -> Vec<Antichain> {
            let budgets = |state| if test(state) { Antichain::whole(width, 0) } else { Antichain::empty(width) };
            outer.arena.states().map(budgets).collect()
        };
        match self {
            Self::States(states) => Ok(where_true(&|state| states.contains(state))),
            Self::Any(alternatives) => alternatives.iter().try_fold(where_true(&|_| false), |any, operands| {
                let mut all = where_true(&|_| true);
                for operand in operands {
                    let budgets = operand.budgets(outer, cut, meter)?;
                    all.iter_mut().zip(&budgets).for_each(|(all, own)| all.intersect_with(own));
                }
                Ok(any.iter().zip(&all).map(|(any, all)| any.union(all)).collect())
            }),
            Self::Remaining(inner) => {
                let source = |axis: usize| {
                    let Amount { resource, holder, .. } = inner.budget.amounts[axis];
                    let mut amounts = outer.budget.amounts.iter();
                    let position = amounts.position(|amount| (amount.resource, amount.holder) == (resource, holder));
                    position.expect("only what the outer budget has can remain")
                };
                let sufficient = inner.solve(cut, meter)?.sufficient;
                Ok(sufficient.iter().map(|own| inner.within_given(own, width, source)).collect())
            }
        }
    }
}
