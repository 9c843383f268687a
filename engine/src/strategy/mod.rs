//! Strategies as evidence.

#[derive(Debug, PartialEq)]
pub struct Finding {}
