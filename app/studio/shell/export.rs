//! A file that the studio writes but does not open.

use std::path::Path;
use std::sync::Arc;

use cellwright_engine::control::Control;
use cellwright_engine::project::Setting;

use crate::files;

/// The contents, with remarks for the user, or why there are none.
pub type Made = Result<(Vec<u8>, Vec<String>), String>;

#[derive(Clone)]
pub struct Export {
    pub title: &'static str,
    pub extension: &'static str,
    /// What the user should know before exporting.
    pub caution: Option<&'static str>,
    /// The config-settings that the file will hold.
    pub settings: Option<Vec<Setting>>,
    make: Arc<dyn Fn(&Control) -> Made + Send + Sync>,
}

impl Export {
    /// The contents are made off the UI thread, once there is a path.
    pub fn new(
        title: &'static str,
        extension: &'static str,
        make: impl Fn(&Control) -> Made + Send + Sync + 'static,
    ) -> Self {
        Self { title, extension, caution: None, settings: None, make: Arc::new(make) }
    }

    /// Returns the remarks.
    pub(super) fn write(&self, path: &Path, control: &Control) -> Result<Vec<String>, String> {
        let (bytes, remarks) = (self.make)(control)?;
        control.proceed().map_err(|stopped| stopped.to_string())?;
        files::write_atomically(path, &bytes).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(remarks)
    }
}
