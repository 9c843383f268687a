//! The studio and the command line.

pub mod cli;
pub mod files;
pub mod samples;
pub mod studio;
pub mod text;
