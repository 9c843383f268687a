//! Compiles and draws an ISPL file.
#![no_main]

use cellwright_engine::ispl;
use cellwright_engine::source::{Options, Source};

libfuzzer_sys::fuzz_target!(|text: &str| {
    cellwright_fuzz::compile(&Source::Ispl(text.to_owned()), &Options::default(), text);
    drop(ispl::draw(text));
});
