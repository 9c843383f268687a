mod dead;
mod highlight;
mod mail;
mod properties;
mod rename;
mod typing;

use crate::project::{self, Project};

const DISTRIBUTOR: &str = include_str!("../../../../sample-projects/distributor.ron");

fn read(text: &str) -> Project {
    project::read(text).expect("the test's project is well formed")
}
