#![doc = include_str!("../README.md")]

pub mod assist;
pub mod budget;
pub mod chance;
pub mod check;
pub mod compile;
pub mod control;
pub mod diagnostic;
mod digraph;
pub mod explore;
pub mod export;
pub mod floor;
pub mod ispl;
mod logic;
pub mod model;
pub mod project;
pub mod proof;
pub mod scenario;
pub mod source;
mod space;
pub mod step;
pub mod strategy;
pub mod sweep;
pub mod syntax;
pub mod synthesis;
