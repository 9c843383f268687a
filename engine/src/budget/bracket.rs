//! Encloses an answer between one that is too strict and one that is too kind, until they meet.
//!
//! With several resources, the budgets that `G` needs can rise forever. A capacity only harms the
//! coalition, so what suffices under one really suffices. Opponents who claim nothing above some level
//! only harm themselves, so what they refute really fails.

use super::admit::has;
use super::antichain::Antichain;
use super::contest::Side;
use super::fixpoint::Meter;
use super::problem::{Cut, Problem, Solved};
use super::{Solving, Trouble};
use crate::control::Control;
use crate::model::Size;

const FIRST_SCALE: i64 = 2;
const GROWTH: i64 = 4;
/// The last cut lies this many times beyond what the model and the given amounts suggest.
const MARGIN: i64 = 256;
/// All later cuts together may cost one of these, and [`MARGIN`] times what the first did. For given amounts
/// the sides always meet in the end, which is worth waiting for. For least budgets they may never.
const ALLOWANCE_IF_GIVEN: u64 = 50_000_000;
const ALLOWANCE_IF_ASKED: u64 = 50_000;

pub struct Bracket {
    /// Every budget in it suffices.
    pub sure: Solved,
    /// Every budget that suffices is in it. Nothing if `sure` is exact.
    kind: Option<Solved>,
}

impl Bracket {
    /// Widens the cut until the two sides look the same through `view`, or the work allowed is spent.
    pub fn close<T: PartialEq>(
        problem: &Problem,
        control: &Control,
        view: impl Fn(&[Antichain]) -> T,
    ) -> Solving<Self> {
        let (mut meter, mut scale) = (Meter::new(control), FIRST_SCALE);
        let mut bracket = Self::at(problem, scale, &mut meter)?;
        let allowance = if has(problem.budget, Size::Asked) { ALLOWANCE_IF_ASKED } else { ALLOWANCE_IF_GIVEN };
        meter.allowance = allowance + meter.work * MARGIN as u64;
        while bracket.kind.as_ref().is_some_and(|kind| view(&kind.sufficient) != view(&bracket.sure.sufficient))
            && scale / MARGIN < problem.natural_scale()
            && let Some(wider) = scale.checked_mul(GROWTH)
        {
            scale = wider;
            match Self::at(problem, scale, &mut meter) {
                Err(Trouble::Undecided) => break,
                narrower => bracket = narrower?,
            }
        }
        Ok(bracket)
    }

    pub fn possible(&self) -> &Solved {
        self.kind.as_ref().unwrap_or(&self.sure)
    }

    fn at(problem: &Problem, scale: i64, meter: &mut Meter) -> Solving<Self> {
        let mut solve = |favours| problem.solve(Cut { scale, favours }, meter);
        Ok(Self {
            sure: solve(Side::Opponents)?,
            kind: problem.needs_cut().then(|| solve(Side::Coalition)).transpose()?,
        })
    }
}
