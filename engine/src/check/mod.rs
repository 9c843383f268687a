//! Model checking.

mod report;

pub use report::{Answer, Evidence, FaultFound, Lookalike, Report, Run, Verdict};
