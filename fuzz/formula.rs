//! Reads a formula as the editor and the compiler do.
#![no_main]

use std::sync::LazyLock;

use cellwright_engine::assist;
use cellwright_engine::project::{self, Element, Field, Project};
use cellwright_engine::source::{Options, Source};

static PROJECTS: LazyLock<Vec<Project>> = LazyLock::new(|| {
    let texts = [
        include_str!("../sample-projects/distributor.ron"),
        include_str!("../sample-projects/dock-booking.ron"),
        include_str!("../sample-projects/corridor.ron"),
        include_str!("../sample-projects/shuttle.ron"),
    ];
    texts.map(|text| Project { properties: Vec::new(), ..project::read(text).unwrap() }).into()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let options = Options { formulas: vec![text.to_owned()], ..Options::default() };
    // Compiling the project takes far longer than reading the formula, so each text meets only one.
    let project = &PROJECTS[text.len() % PROJECTS.len()];
    assist::in_words(project, text);
    assist::complete(project, Element::Property(0), Field::Formula, text, text.floor_char_boundary(text.len() / 2));
    cellwright_fuzz::compile(&Source::Project(Box::new(project.clone())), &options, "");
});
