//! The studio and the command line.

pub mod cli;
mod describe;
pub mod files;
mod history;
pub mod layouts;
pub mod operators;
mod report;
pub mod samples;
pub mod studio;
pub mod text;
