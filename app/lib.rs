//! The studio and the command line.

pub mod cli;
mod describe;
pub mod files;
mod floor_plan;
mod history;
pub mod layouts;
pub mod operators;
mod report;
pub mod samples;
pub mod studio;
pub mod text;

/// glibc's allocator keeps the freed tables of each thread that has run a job, so the studio would only grow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
