//! The studio and the command line.

pub mod files;
