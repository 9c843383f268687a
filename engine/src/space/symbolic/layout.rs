//! Which decision diagram bits hold each variable and each choice of a round.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::kernel::Level;
use super::links::Links;
use super::order::Arranger;
use crate::model::{AgentId, Bounds, Model, MoveId, Timing, UpdateId, VarId};

/// Comparing two numbers that lie one after the other costs two to the power of their width.
const NARROWEST_INTERLEAVED: u32 = 4;

/// Something that takes a number of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Variable(VarId),
    /// An agent's move.
    Pick(AgentId),
    /// The rule that an update fires, with 0 for none. Only updates that something reads have one.
    Firing(UpdateId),
    /// A derived variable. No state has these bits; they hold its value while views are handled.
    Derived(VarId),
}

impl Slot {
    pub fn of(model: &Model, variable: VarId) -> Self {
        if model.is_derived(variable) { Self::Derived(variable) } else { Self::Variable(variable) }
    }
}

pub struct Layout {
    widths: Vec<(Slot, u32)>,
    /// Positions in `widths`. The bits of a group's slots alternate, and move as one.
    groups: Vec<Vec<usize>>,
    arranger: Arranger,
    /// The groups from top to bottom.
    order: Vec<usize>,
    /// The level of each bit's current value, lowest bit first.
    levels: FxHashMap<Slot, Vec<Level>>,
    /// For each bit, its slot and group.
    bits: Vec<(Slot, usize)>,
    /// With interleaved timing, pick 0 is for an agent that does not act.
    first_move: i64,
}

impl Layout {
    pub fn new(model: &Model) -> Self {
        let first_move = i64::from(model.timing == Timing::Interleaved);
        let widths = widths(model, first_move);
        let links = Links::of(model, &widths);
        let groups = interleaved_groups(&widths, &links);
        let arranger = Arranger::new(&links.between(&groups, &widths));
        let order = arranger.arrange();
        let mut layout =
            Self { widths, groups, arranger, order, levels: FxHashMap::default(), bits: Vec::new(), first_move };
        layout.assign_levels();
        layout
    }

    /// Puts some groups in a given order, and the others where they then fit best.
    pub fn reorder(&mut self, sifted: &[usize]) {
        self.set_order(self.arranger.around(sifted, &self.order));
    }

    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn set_order(&mut self, order: Vec<usize>) {
        self.order = order;
        self.assign_levels();
    }

    fn assign_levels(&mut self) {
        self.levels = self.widths.iter().map(|(slot, _)| (*slot, Vec::new())).collect();
        self.bits.clear();
        // Below all that defines them, derived bits add the least to a diagram.
        self.order.sort_by_key(|group| matches!(self.widths[self.groups[*group][0]].0, Slot::Derived(_)));
        for &group in &self.order {
            let members = self.groups[group].iter().map(|member| self.widths[*member]);
            for bit in (0..members.clone().map(|(_, width)| width).max().unwrap_or(0)).rev() {
                for (slot, _) in members.clone().filter(|(_, width)| bit < *width) {
                    self.levels.entry(slot).or_default().insert(0, 2 * self.bits.len() as Level);
                    self.bits.push((slot, group));
                }
            }
        }
    }

    pub fn group_of_each_bit(&self) -> Vec<usize> {
        self.bits.iter().map(|(_, group)| *group).collect()
    }

    pub fn bits(&self) -> u32 {
        self.bits.len() as u32
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.levels.contains_key(&slot)
    }

    pub fn levels(&self, slot: Slot) -> &[Level] {
        &self.levels[&slot]
    }

    pub fn is_choice(&self, level: Level) -> bool {
        !matches!(self.bits[level as usize / 2].0, Slot::Variable(_))
    }

    /// The levels of the current state.
    pub fn state_levels(&self) -> impl Iterator<Item = Level> {
        (0..self.bits()).map(|bit| 2 * bit).filter(|level| !self.is_choice(*level))
    }

    /// The literals that give a slot a code.
    pub fn spell(&self, slot: Slot, code: i64) -> impl Iterator<Item = (Level, bool)> {
        self.levels(slot).iter().enumerate().map(move |(bit, level)| (*level, code >> bit & 1 == 1))
    }

    pub fn spell_value(&self, model: &Model, variable: VarId, value: i64) -> impl Iterator<Item = (Level, bool)> {
        self.spell(Slot::of(model, variable), value - model.variables[variable].domain.bounds().low)
    }

    pub fn pick_code(&self, pick: Option<MoveId>) -> i64 {
        pick.map_or(0, |picked| picked.index() as i64 + self.first_move)
    }

    pub fn pick_of(&self, code: i64) -> Option<MoveId> {
        usize::try_from(code - self.first_move).ok().map(MoveId::new)
    }
}

/// Every slot with its width, agent by agent.
fn widths(model: &Model, first_move: i64) -> Vec<(Slot, u32)> {
    let up_to = |high: i64| Bounds { low: 0, high }.bits();
    let mut by_agent: IndexVec<AgentId, Vec<(Slot, u32)>> = (model.agents.iter_enumerated())
        .map(|(id, agent)| vec![(Slot::Pick(id), up_to(agent.moves.len() as i64 - 1 + first_move))])
        .collect();
    for update in model.observed_updates() {
        let observed = &model.updates[update];
        by_agent[observed.owner].push((Slot::Firing(update), up_to(observed.rules.len() as i64)));
    }
    for ((id, variable), agent) in model.variables.iter_enumerated().zip(model.neighbours()) {
        by_agent[agent].push((Slot::of(model, id), variable.domain.bounds().bits()));
    }
    by_agent.into_iter().flatten().collect()
}

/// Positions in `widths`. Wide numbers that are calculated with each other share a group, whose
/// bits alternate, unless they are so many that their carries would cost more than their width.
fn interleaved_groups(widths: &[(Slot, u32)], links: &Links) -> Vec<Vec<usize>> {
    let mut related = UnionFind::new(widths.len());
    for &(left, right) in links.calculated_together() {
        if widths[left].1.min(widths[right].1) >= NARROWEST_INTERLEAVED {
            related.union(left, right);
        }
    }
    let mut families: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for slot in (0..widths.len()).filter(|slot| widths[*slot].1 > 0) {
        families.entry(related.find(slot)).or_default().push(slot);
    }
    let mut groups = Vec::new();
    for family in families.into_values() {
        if family.iter().any(|slot| widths[*slot].1 as usize >= family.len()) {
            groups.push(family);
        } else {
            groups.extend(family.into_iter().map(|slot| vec![slot]));
        }
    }
    groups.sort_unstable();
    groups
}
