//! Random models, on which both state spaces must agree with a naive reference.
//!
//! `CELLWRIGHT_SEEDS=5000` runs more seeds than the few that keep the test suite quick.

mod checking;
mod exploring;
mod export;
mod mail;
mod networks;
mod random;
mod reference;
mod stepping;
mod synthesis;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("CELLWRIGHT_SEEDS").map_or(usual, |count| count.parse().expect("a number of seeds"))
}
