//! The listed states, grouped by their values for some variables.

use super::evaluate::Evaluator;
use super::set::Set;
use super::states::{Number, Packing, Rows};
use crate::model::{Model, VarId};
use crate::space::View;

pub struct Classes {
    of_state: Vec<Number>,
    /// In order.
    views: Vec<View>,
}

impl Classes {
    pub fn new(model: &Model, packing: &Packing, states: &Rows, variables: &[VarId]) -> Self {
        let derived = Vec::from_iter(variables.iter().copied().filter(|variable| model.is_derived(*variable)));
        let (mask, mut evaluator) = (packing.mask(variables.iter().copied()), Evaluator::new(model, packing));
        let (mut seen, mut key, mut views) = (Rows::new(mask.len() + derived.len()), Vec::new(), Vec::new());
        let classify = |state| {
            evaluator.enter(states.row(state));
            key.clear();
            key.extend(states.row(state).iter().zip(&mask).map(|(word, mask)| word & mask));
            key.extend(derived.iter().map(|variable| evaluator.variable(*variable) as u64));
            let class = seen.number(&key);
            if class as usize == views.len() {
                views.push((View::from_iter(variables.iter().map(|variable| evaluator.variable(*variable))), class));
            }
            class
        };
        let mut of_state: Vec<Number> = (0..states.count()).map(classify).collect();
        views.sort_unstable();
        let mut ranks = vec![0; views.len()];
        (0..).zip(&views).for_each(|(rank, (_, class))| ranks[*class as usize] = rank);
        of_state.iter_mut().for_each(|class| *class = ranks[*class as usize]);
        Self { of_state, views: views.into_iter().map(|(view, _)| view).collect() }
    }

    /// The views that the set has a state of, in order.
    pub fn views_of(&self, set: &Set) -> Vec<View> {
        self.views.iter().zip(self.met_by(set)).filter(|(_, is_met)| *is_met).map(|(view, _)| view.clone()).collect()
    }

    /// Tells whether a state looks like one of the set.
    pub fn like(&self, set: &Set) -> impl Fn(Number) -> bool + use<'_> {
        self.test(self.met_by(set))
    }

    /// Tells whether a state has one of the views.
    pub fn having(&self, views: &[View]) -> impl Fn(Number) -> bool + use<'_> {
        let mut is_chosen = vec![false; self.views.len()];
        views.iter().flat_map(|view| self.views.binary_search(view)).for_each(|class| is_chosen[class] = true);
        self.test(is_chosen)
    }

    fn met_by(&self, set: &Set) -> Vec<bool> {
        let mut is_met = vec![false; self.views.len()];
        set.iter().for_each(|state| is_met[self.of_state[state as usize] as usize] = true);
        is_met
    }

    fn test(&self, by_class: Vec<bool>) -> impl Fn(Number) -> bool {
        move |state| by_class[self.of_state[state as usize] as usize]
    }
}
