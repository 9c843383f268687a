//! Starts a job again when its tables or its variable order turn out badly.
//!
//! oxidd's tables cannot grow, and its cache is filled when it is made. So they start small, and a
//! job that outgrows them starts again with larger ones. So does a job for which sifting proposes
//! an order. That order suits only a sample of the diagrams, so it is on trial until it has come
//! as far as the last one did, and the job goes back if that takes it much longer.

use std::rc::Rc;

use super::encode::Encoder;
use super::kernel::{Kernel, Milestone};
use super::layout::Layout;
use super::sifting::{Reviewer, Trial};
use super::{Glimpse, SymbolicSpace};
use crate::control::{Control, Stoppable, Stopped};
use crate::model::Model;

/// After this much work, the first order is first reviewed.
const FIRST_REVIEW: usize = 30_000;
/// What an order on trial may spend beyond the work of the one that it is to replace.
const TRIAL_MARGIN: usize = 200_000;

/// The order that has brought the job furthest.
struct Incumbent {
    order: Vec<usize>,
    milestone: Milestone,
    work: usize,
}

/// Runs a job on the model's reachable states, and hands its outcome to `finish`.
pub fn with_space<T>(
    model: &Model,
    control: &Control,
    glimpse: Glimpse,
    job: impl Fn(&mut SymbolicSpace) -> Stoppable<T>,
    finish: impl FnOnce(Stoppable<T>),
) {
    let (mut layout, mut first_review) = (Layout::new(model), FIRST_REVIEW);
    let mut cache_entries = if layout.bits() <= 40 { 1 << 16 } else { 1 << 18 };
    let mut reviewer = Rc::new(Reviewer::new(layout.group_of_each_bit(), first_review, None, control));
    let mut incumbent = Incumbent { order: layout.order().to_vec(), milestone: Milestone::default(), work: 0 };
    loop {
        let kernel = Kernel::new(layout.bits(), cache_entries, Rc::clone(&reviewer), control);
        let outcome =
            kernel.enter(|| job(&mut SymbolicSpace::explore(Encoder::new(model, &layout, &kernel), glimpse)?));
        let (proposal, milestone, work) = (reviewer.better_order().cloned(), kernel.milestone(), kernel.work());
        let is_behind = milestone < incumbent.milestone && layout.order() != incumbent.order;
        let goes_back = is_behind && (reviewer.has_failed(milestone, work) || proposal.is_none() && !kernel.can_grow());
        if !matches!(outcome, Err(Stopped::MemoryLimit)) || !goes_back && proposal.is_none() && !kernel.can_grow() {
            return finish(outcome);
        }
        if milestone >= incumbent.milestone {
            incumbent = Incumbent { order: layout.order().to_vec(), milestone, work };
        }
        if !goes_back && (proposal.is_none() || work > 4 * cache_entries) {
            cache_entries *= 4;
        }
        // A job that starts again is a long one, which a large cache repays.
        cache_entries = cache_entries.max(1 << 20);
        // Reviews start ever later, so they cannot keep a job from ending.
        let trial = if goes_back {
            layout.set_order(incumbent.order.clone());
            first_review = 4 * first_review.max(incumbent.work);
            None
        } else if let Some(proposal) = proposal {
            layout.reorder(&proposal);
            first_review += first_review / 2;
            Some(Trial { milestone: incumbent.milestone, work: 2 * incumbent.work + TRIAL_MARGIN })
        } else {
            continue;
        };
        reviewer = Rc::new(Reviewer::new(layout.group_of_each_bit(), first_review, trial, control));
    }
}
