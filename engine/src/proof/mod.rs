//! Proofs of invariants for any number of agents.

#[derive(Debug, PartialEq)]
pub struct Finding {}
