//! Reads, saves and compiles a project. What is read must survive saving.
#![no_main]

use cellwright_engine::project;
use cellwright_engine::source::{Options, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut read = match project::read(text) {
        Ok(read) => read,
        Err(mistakes) => return cellwright_fuzz::check_places(&mistakes, &Options::default(), text),
    };
    assert_eq!(project::write(&read, Some(text)), text);
    cellwright_fuzz::compile(&Source::Project(Box::new(read.clone())), &Options::default(), text);
    read.templates.reverse();
    read.properties.pop();
    for previous in [Some(text), None] {
        assert_eq!(project::read(&project::write(&read, previous)).as_ref(), Ok(&read));
    }
});
