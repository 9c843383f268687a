//! End-to-end tests of the studio, through its real widgets and without a display.

mod background;
mod charts;
mod declarations;
mod drawing;
mod editing;
mod evidence;
mod explorer;
mod files;
mod floor;
mod from_scratch;
mod inspector;
mod ispl;
mod learning;
mod monkey;
mod overview;
mod proof;
mod recheck;
mod recovery;
mod results;
mod settings;
mod sharing;
mod simulator;
mod story;
mod strategies;
mod user;
mod window;
