//! A file that the studio writes but does not open.

use std::path::Path;
use std::sync::Arc;

use cellwright_engine::control::Control;
use cellwright_engine::project::Setting;

use crate::files;
use crate::studio::canvas::{Picture, PictureFormat};

/// The contents, with remarks for the user, or why there are none.
pub type Made = Result<(Vec<u8>, Vec<String>), String>;
type Maker = dyn Fn(&Path, &Control) -> Made + Send + Sync;

#[derive(Clone)]
pub struct Export {
    pub(super) title: &'static str,
    /// The usual one first.
    pub(super) extensions: Vec<&'static str>,
    /// What the file will hold, where the title does not say it all.
    pub(super) about: Option<&'static str>,
    /// Success needs no confirming.
    pub(super) is_quiet: bool,
    /// Follows the project's name in the name that is suggested.
    pub part: String,
    /// What the user should know before exporting.
    pub caution: Option<&'static str>,
    /// The config-settings that the file will hold.
    pub settings: Option<Vec<Setting>>,
    make: Arc<Maker>,
}

impl Export {
    /// The contents are made off the UI thread, once there is a path.
    pub fn new(
        title: &'static str,
        extension: &'static str,
        make: impl Fn(&Control) -> Made + Send + Sync + 'static,
    ) -> Self {
        Self::making(title, vec![extension], Arc::new(move |_, control| make(control)))
    }

    /// An SVG or PNG file, as its name says. `about` says how much the picture takes in.
    pub fn picture(part: &str, about: &'static str, picture: Picture) -> Self {
        let make = move |path: &Path, _: &Control| {
            Ok((picture.clone().encode(PictureFormat::of(path).unwrap_or(PictureFormat::Svg))?, Vec::new()))
        };
        let plain = Self::making("Export the diagram", vec!["svg", "png"], Arc::new(make));
        Self { part: part.to_owned(), about: Some(about), is_quiet: true, ..plain }
    }

    fn making(title: &'static str, extensions: Vec<&'static str>, make: Arc<Maker>) -> Self {
        Self {
            title,
            extensions,
            about: None,
            is_quiet: false,
            part: String::new(),
            caution: None,
            settings: None,
            make,
        }
    }

    /// Returns the remarks, or nothing if a file is in the way. One may appear while the contents are made.
    pub(super) fn write(
        &self,
        path: &Path,
        may_overwrite: bool,
        control: &Control,
    ) -> Result<Option<Vec<String>>, String> {
        let has_room = || may_overwrite || !path.is_file();
        if !has_room() {
            return Ok(None);
        }
        let (bytes, remarks) = (self.make)(path, control)?;
        control.proceed().map_err(|stopped| stopped.to_string())?;
        let is_written =
            files::write_if(path, &bytes, has_room).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(is_written.then_some(remarks))
    }
}
