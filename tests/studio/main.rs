//! End-to-end tests of the studio, through its real widgets and without a display.

mod background;
mod editing;
mod files;
mod inspector;
mod ispl;
mod recheck;
mod recovery;
mod results;
mod settings;
mod simulator;
mod story;
mod user;
