//! Imports LIF and MovingAI files. What is imported must survive saving.
#![no_main]

use cellwright_engine::floor::{self, import};
use cellwright_engine::project;
use cellwright_engine::source::Options;

const MAP: &str = "height 3\nwidth 4\nmap\n....\n.@@.\n....\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let map = import::map(MAP).unwrap();
    for result in [import::lif(text), import::map(text), import::scenario(text, &map.floor, None)] {
        match result {
            Ok(imported) => {
                floor::problems(&imported.floor);
                floor::export_lif(&imported.floor, "floor");
                let read = imported.into_project("floor", None);
                assert_eq!(project::read(&project::write(&read, None)).as_ref(), Ok(&read));
            }
            Err(mistakes) => cellwright_fuzz::check_places(&mistakes, &Options::default(), text),
        }
    }
});
