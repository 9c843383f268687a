//! End-to-end tests of the command line. They run the real binary, without a display.

mod any_size;
mod bad_input;
mod budgets;
mod cell;
mod chance;
mod check;
mod combinations;
mod configurations;
mod exports;
mod files;
mod floor;
mod format;
mod install;
#[cfg(unix)]
mod manual;
mod messages;
#[cfg(unix)]
mod mishaps;
mod pictures;
mod reports;
mod simulate;
mod synthesize;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const DISTRIBUTOR: &str = include_str!("../../sample-projects/distributor.ron");
const BRIDGE: &str = include_str!("models/bridge.ispl");
const COUNTER: &str = include_str!("models/counter.ron");

/// A scratch folder that holds the three models.
struct Folder(TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, text) in [("distributor.ron", DISTRIBUTOR), ("bridge.ispl", BRIDGE), ("counter.ron", COUNTER)] {
            folder.write(name, text);
        }
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellwright"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    fn run(&self, words: &str) -> Ran {
        self.ask(words, &[])
    }

    /// Runs a command with a `--property` for each of the properties.
    fn ask(&self, words: &str, properties: &[&str]) -> Ran {
        let properties = properties.iter().flat_map(|property| ["--property", property]);
        let output = self.command(words).args(properties).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:?}"))
    }

    fn verdicts(&self) -> Vec<String> {
        let verdict = |property: &Value| property["verdict"].as_str().unwrap().to_owned();
        self.json()["properties"].as_array().unwrap().iter().map(verdict).collect()
    }
}
