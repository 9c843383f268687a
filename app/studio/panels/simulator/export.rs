//! The branch on show as a CSV or JSON file.

use std::sync::Arc;

use cellwright_engine::step::{self, Json};

use crate::studio::session::Player;
use crate::studio::shell::Export;

pub fn export(player: &Player, extension: &'static str) -> Export {
    let (model, run) = (Arc::clone(player.model()), player.run().clone());
    Export::new("Export the run", extension, move |_| {
        let mut bytes = Vec::new();
        let written = match extension {
            "csv" => step::write_csv(&model, run.course(), Bounded(&mut bytes)),
            _ => serde_json::to_writer_pretty(Bounded(&mut bytes), &Json { model: &model, course: run.course() })
                .map_err(Into::into),
        };
        written.map(|()| (bytes, Vec::new())).map_err(|error| error.to_string())
    })
}

/// An export is made in memory, and a long run of a large model could fill that.
struct Bounded<'b>(&'b mut Vec<u8>);

impl std::io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() > 1 << 30 {
            return Err(std::io::Error::other(
                "the file would exceed 1 GB; save the run as a scenario, and write it with \"cellwright simulate --scenario\"",
            ));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
