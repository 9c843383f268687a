//! The diagram operations that oxidd lacks, on its nodes and its cache.
//!
//! Unlike oxidd's own, these can be stopped half-way. They file their results under the cache
//! tags of oxidd operations that this crate never calls.

use std::cell::Cell;

use oxidd::bcdd::BCDDFunction;
use oxidd::util::{AllocResult, OutOfMemory};
use oxidd::{BooleanFunction, Function, HasLevel, InnerNode, Manager, Node};
use oxidd_core::util::{EdgeDropGuard, Ref};
use oxidd_core::{ApplyCache, DiagramRules, HasApplyCache};
use oxidd_rules_bdd::complement_edge::{BCDDOp, BCDDRules, EdgeTag};
use rustc_hash::FxHashMap;

use super::kernel::{Bdd, Level};

type Store<'id> = <BCDDFunction as Function>::Manager<'id>;
type Link<'a, 'id> = Ref<'a, <Store<'id> as Manager>::Edge>;
pub type Edge<'m, 'id> = EdgeDropGuard<'m, Store<'id>>;

const STEPS_BETWEEN_LOOKS: usize = 1 << 14;
const IMAGE_TAGS: [BCDDOp; 2] = [BCDDOp::ForallAnd, BCDDOp::ForallXor];
const CLOSURE_TAGS: [BCDDOp; 2] = [BCDDOp::UniqueAnd, BCDDOp::UniqueXor];
const TERMINAL: Level = Level::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

pub struct Budget<'a> {
    pub work: &'a Cell<usize>,
    pub last_step: usize,
    /// After this step, a closure returns what it has found so far.
    pub pause_step: usize,
    pub may_go_on: &'a dyn Fn() -> bool,
}

pub struct Recursion<'m, 'id: 'm> {
    store: &'m Store<'id>,
    budget: Budget<'m>,
}

impl<'m, 'id> Recursion<'m, 'id> {
    pub fn new(store: &'m Store<'id>, budget: Budget<'m>) -> Self {
        Self { store, budget }
    }

    pub fn edge<'a>(&self, f: &'a Bdd) -> Link<'a, 'id> {
        f.0.as_edge(self.store)
    }

    /// The literals must be in order.
    pub fn cube(&self, literals: &[(Level, bool)]) -> AllocResult<Edge<'m, 'id>> {
        literals.iter().rev().try_fold(self.constant(true), |rest, &(level, value)| {
            let nothing = self.constant(false);
            self.node(level, if value { [nothing, rest] } else { [rest, nothing] })
        })
    }

    pub fn and_exists<'a>(
        &'a self,
        f: Link<'a, 'id>,
        g: Link<'a, 'id>,
        mut levels: Link<'a, 'id>,
    ) -> AllocResult<Edge<'m, 'id>> {
        if self.is(f, false) || self.is(g, false) || f == g.with_tag(!g.tag()) {
            return Ok(self.constant(false));
        }
        let top = self.level(f).min(self.level(g));
        if top == TERMINAL {
            return Ok(self.constant(true));
        }
        while self.level(levels) < top {
            levels = self.split(levels, self.level(levels))[1];
        }
        if self.level(levels) == TERMINAL {
            match (self.is(f, true), self.is(g, true) || f == g) {
                (true, _) => return Ok(self.own(g)),
                (_, true) => return Ok(self.own(f)),
                _ => {}
            }
        }
        self.cached(BCDDOp::ExistAnd, [f.min(g), f.max(g), levels], || {
            let (f, g) = (self.split(f, top), self.split(g, top));
            let low = self.and_exists(f[0], g[0], levels)?;
            if self.level(levels) != top {
                self.node(top, [low, self.and_exists(f[1], g[1], levels)?])
            } else if self.is(low.borrowed(), true) {
                Ok(low)
            } else {
                self.or(low, self.and_exists(f[1], g[1], levels)?)
            }
        })
    }

    /// Conjunction, quantification and renaming in one pass. The relation reads no choice bits.
    pub fn image<'a>(
        &'a self,
        direction: Direction,
        set: Link<'a, 'id>,
        relation: Link<'a, 'id>,
        within: Link<'a, 'id>,
    ) -> AllocResult<Edge<'m, 'id>> {
        if self.is(set, false) || self.is(relation, false) || self.is(within, false) {
            return Ok(self.constant(false));
        }
        if self.is(relation, true) {
            return Ok(self.own(within));
        }
        self.cached(IMAGE_TAGS[direction as usize], [set, relation, within], || {
            let top = self.level(set).min(self.level(relation)).min(self.level(within)) & !1;
            let (set, within) = (self.split(set, top), self.split(within, top));
            let steps = self.steps(direction, relation, top);
            let arriving = |to: usize| {
                let from_low = self.image(direction, set[0], steps[0][to], within[to])?;
                if from_low.borrowed() == within[to] {
                    return Ok(from_low);
                }
                self.or(from_low, self.image(direction, set[1], steps[1][to], within[to])?)
            };
            self.node(top, [arriving(0)?, arriving(1)?])
        })
    }

    /// REACH of Brand, Bäck and Laarman, "A Decision Diagram Operation for Reachability" (FM 2023),
    /// with a bounding set added. It exhausts the steps that keep the top bit before it takes one
    /// that flips it, which gives the gains of saturation on a relation that is in one piece.
    pub fn closure<'a>(
        &'a self,
        direction: Direction,
        set: Link<'a, 'id>,
        relation: Link<'a, 'id>,
        within: Link<'a, 'id>,
    ) -> AllocResult<Edge<'m, 'id>> {
        let is_stuck = self.level(set) == TERMINAL || self.is(relation, false) || self.is(within, false);
        if is_stuck || set == within {
            return Ok(self.own(set));
        }
        if self.is(relation, true) {
            return self.or(self.own(set), self.own(within));
        }
        self.cached(CLOSURE_TAGS[direction as usize], [set, relation, within], || {
            let top = self.level(set).min(self.level(relation)).min(self.level(within)) & !1;
            let (steps, within) = (self.steps(direction, relation, top), self.split(within, top));
            let mut halves = self.split(set, top).map(|half| self.own(half));
            let mut is_due = [true, true];
            while let Some(from) = is_due.iter().position(|due| *due) {
                let to = 1 - from;
                halves[from] = self.closure(direction, halves[from].borrowed(), steps[from][from], within[from])?;
                if self.is_paused() {
                    break;
                }
                let crossed = self.image(direction, halves[from].borrowed(), steps[from][to], within[to])?;
                let grown = self.or(crossed, self.own(halves[to].borrowed()))?;
                is_due[from] = false;
                is_due[to] |= grown.borrowed() != halves[to].borrowed();
                halves[to] = grown;
                self.spend()?;
            }
            self.node(top, halves)
        })
    }

    pub fn swap_now_and_next<'a>(&'a self, f: Link<'a, 'id>) -> AllocResult<Edge<'m, 'id>> {
        let top = self.level(f);
        if top == TERMINAL {
            return Ok(self.own(f));
        }
        self.cached(BCDDOp::Unique, [f], || {
            let [low, high] = self.split(f, top);
            self.node(top ^ 1, [self.swap_now_and_next(low)?, self.swap_now_and_next(high)?])
        })
    }

    pub fn assume<'a>(&'a self, f: Link<'a, 'id>, values: &[Option<bool>]) -> AllocResult<Edge<'m, 'id>> {
        self.assume_below(f, values, &mut FxHashMap::default())
    }

    fn assume_below<'a>(
        &'a self,
        mut f: Link<'a, 'id>,
        values: &[Option<bool>],
        known: &mut FxHashMap<Link<'a, 'id>, Edge<'m, 'id>>,
    ) -> AllocResult<Edge<'m, 'id>> {
        while let Some(Some(value)) = values.get(self.level(f) as usize) {
            f = self.split(f, self.level(f))[usize::from(*value)];
        }
        let top = self.level(f);
        if top == TERMINAL {
            return Ok(self.own(f));
        }
        if !known.contains_key(&f) {
            let [low, high] = self.split(f, top);
            let halves = [self.assume_below(low, values, known)?, self.assume_below(high, values, known)?];
            known.insert(f, self.node(top, halves)?);
        }
        Ok(self.own(known[&f].borrowed()))
    }

    /// The parts of a relation by the top bit's value where a step starts, then where it arrives.
    #[inline]
    fn steps<'a>(&'a self, direction: Direction, relation: Link<'a, 'id>, top: Level) -> [[Link<'a, 'id>; 2]; 2] {
        let [low, high] = self.split(relation, top);
        let (low, high) = (self.split(low, top + 1), self.split(high, top + 1));
        match direction {
            Direction::Forward => [low, high],
            Direction::Backward => [[low[0], high[0]], [low[1], high[1]]],
        }
    }

    #[inline]
    fn cached<const N: usize>(
        &self,
        tag: BCDDOp,
        operands: [Link<'_, 'id>; N],
        compute: impl FnOnce() -> AllocResult<Edge<'m, 'id>>,
    ) -> AllocResult<Edge<'m, 'id>> {
        let cache = self.store.apply_cache();
        if let Some(known) = cache.get(self.store, tag, &operands) {
            return Ok(EdgeDropGuard::new(self.store, known));
        }
        self.spend()?;
        let result = compute()?;
        if !(self.is_paused() && CLOSURE_TAGS.contains(&tag)) {
            cache.add(self.store, tag, &operands, result.borrowed());
        }
        Ok(result)
    }

    #[inline]
    fn is_paused(&self) -> bool {
        self.budget.work.get() > self.budget.pause_step
    }

    #[inline]
    fn spend(&self) -> AllocResult<()> {
        let work = self.budget.work.get() + 1;
        self.budget.work.set(work);
        let must_stop =
            work > self.budget.last_step || work.is_multiple_of(STEPS_BETWEEN_LOOKS) && !(self.budget.may_go_on)();
        if must_stop { Err(OutOfMemory) } else { Ok(()) }
    }

    #[inline]
    fn level(&self, f: Link<'_, 'id>) -> Level {
        match self.store.get_node(f) {
            Node::Inner(node) => node.level(),
            Node::Terminal(_) => TERMINAL,
        }
    }

    /// The function where the variable at `level` is false, then where it is true.
    #[inline]
    fn split<'a>(&'a self, f: Link<'a, 'id>, level: Level) -> [Link<'a, 'id>; 2] {
        match self.store.get_node(f) {
            Node::Inner(node) if node.level() == level => {
                let (high, low) = (node.child(0), node.child(1));
                [low.with_tag(low.tag() ^ f.tag()), high.with_tag(high.tag() ^ f.tag())]
            }
            _ => [f, f],
        }
    }

    #[inline]
    fn node(&self, level: Level, [low, high]: [Edge<'m, 'id>; 2]) -> AllocResult<Edge<'m, 'id>> {
        let reduced = BCDDRules::reduce(self.store, level, [high.into_edge(), low.into_edge()]);
        Ok(EdgeDropGuard::new(self.store, reduced.then_insert(self.store, level)?))
    }

    #[inline]
    fn or(&self, f: Edge<'m, 'id>, g: Edge<'m, 'id>) -> AllocResult<Edge<'m, 'id>> {
        if self.is(f.borrowed(), false) {
            Ok(g)
        } else if self.is(g.borrowed(), false) {
            Ok(f)
        } else {
            Ok(EdgeDropGuard::new(self.store, BCDDFunction::or_edge(self.store, f.borrowed(), g.borrowed())?))
        }
    }

    #[inline]
    fn is(&self, f: Link<'_, 'id>, value: bool) -> bool {
        self.store.get_node(f).is_any_terminal() && (f.tag() == EdgeTag::None) == value
    }

    #[inline]
    fn constant(&self, value: bool) -> Edge<'m, 'id> {
        let edge = if value { BCDDFunction::t_edge(self.store) } else { BCDDFunction::f_edge(self.store) };
        EdgeDropGuard::new(self.store, edge)
    }

    #[inline]
    fn own(&self, f: Link<'_, 'id>) -> Edge<'m, 'id> {
        EdgeDropGuard::new(self.store, self.store.clone_edge(f))
    }
}

impl Bdd {
    /// Computes a value for each node from the leaves up. `node` gets the level, then the values
    /// for false and for true.
    pub fn fold<T: Clone>(&self, leaves: [T; 2], mut node: impl FnMut(Level, &T, &T) -> T) -> T {
        fn below<'a, 'id, T>(
            store: &'a Store<'id>,
            f: Link<'a, 'id>,
            positions: &mut FxHashMap<Link<'a, 'id>, usize>,
            values: &mut Vec<T>,
            combine: &mut impl FnMut(Level, &T, &T) -> T,
        ) -> usize {
            let Node::Inner(node) = store.get_node(f) else { return usize::from(f.tag() == EdgeTag::None) };
            if let Some(position) = positions.get(&f) {
                return *position;
            }
            let (high, low) = BCDDFunction::cofactors_node(f.tag(), node);
            let (low, high) =
                (below(store, low, positions, values, combine), below(store, high, positions, values, combine));
            values.push(combine(node.level(), &values[low], &values[high]));
            positions.insert(f, values.len() - 1);
            values.len() - 1
        }
        self.0.with_manager_shared(|store, root| {
            let mut values = leaves.to_vec();
            let position = below(store, root, &mut FxHashMap::default(), &mut values, &mut node);
            values.swap_remove(position)
        })
    }

    /// If the function is a conjunction of literals, the levels that it makes true.
    pub fn as_cube(&self) -> Option<Vec<Level>> {
        fn walk<'a, 'id>(store: &'a Store<'id>, mut f: Link<'a, 'id>) -> Option<Vec<Level>> {
            let is_false = |f: Link<'a, 'id>| store.get_node(f).is_any_terminal() && f.tag() != EdgeTag::None;
            let mut set = Vec::new();
            while let Node::Inner(node) = store.get_node(f) {
                let (high, low) = BCDDFunction::cofactors_node(f.tag(), node);
                set.extend(is_false(low).then(|| node.level()));
                f = if is_false(low) { high } else { is_false(high).then_some(low)? };
            }
            (!is_false(f)).then_some(set)
        }
        self.0.with_manager_shared(|store, root| walk(store, root))
    }

    /// The function where the variable at `level` is false, then where it is true. It must read none above.
    pub fn split(&self, level: Level) -> [Self; 2] {
        let is_top = self.0.with_manager_shared(|store, root| match store.get_node(root) {
            Node::Inner(node) => node.level() == level,
            Node::Terminal(_) => false,
        });
        match self.0.cofactors().filter(|_| is_top) {
            Some((high, low)) => [Self(low), Self(high)],
            None => [self.clone(), self.clone()],
        }
    }

    /// The levels that the function depends on, in order.
    pub fn support(&self) -> Vec<Level> {
        let mut levels = Vec::new();
        self.fold([(), ()], |level, (), ()| levels.push(level));
        levels.sort_unstable();
        levels.dedup();
        levels
    }
}
