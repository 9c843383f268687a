//! Opens the studio, or says what the machine lacks for it.

use std::panic::{self, PanicHookInfo};
use std::path::PathBuf;

use super::{Refusal, Status};
use crate::studio;

const DISPLAY: &str = "No display can be reached. Run this on a desktop, or through \"ssh -X\".";
const WINDOW_LIBRARIES: &str = "A library for windows is missing. On Debian or Ubuntu:\n  \
    sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";
const GRAPHICS: &str = "The studio needs OpenGL 2 or later. Install the graphics driver, or on Debian or Ubuntu \
    a software one:\n  sudo apt install libgl1 libegl1 libgl1-mesa-dri";

pub fn open_studio(file: Option<PathBuf>) -> Status {
    // The keyboard's library is loaded by a dependency that panics without it.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match missing_library(panic) {
        Some(cause) => std::process::exit(refuse(cause, WINDOW_LIBRARIES).code().into()),
        None => usual(panic),
    }));
    match studio::run(file) {
        Ok(()) => Status::Success,
        Err(error) => {
            let cause = error.to_string();
            let advice = match error {
                eframe::Error::Winit(_) | eframe::Error::WinitEventLoop(_) if cause.contains("librar") => {
                    WINDOW_LIBRARIES
                }
                eframe::Error::Winit(_) | eframe::Error::WinitEventLoop(_) => DISPLAY,
                _ => GRAPHICS,
            };
            // The window library begins its messages with the place in its own source.
            refuse(
                cause.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&cause, |(_, rest)| rest),
                advice,
            )
        }
    }
}

fn missing_library<'p>(panic: &'p PanicHookInfo) -> Option<&'p str> {
    panic.payload_as_str().filter(|message| message.contains("libxkbcommon"))
}

fn refuse(cause: &str, advice: &str) -> Status {
    let hint = "\"cellwright --help\" lists the commands that need no display.";
    Refusal::new(format!("cannot open the studio: {cause}\n{advice}\n{hint}")).print()
}
