//! Recovery copies. Each is a folder with an ordinary project or ISPL file in it. Its window holds
//! a lock on it, which the system releases however the process ends.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::files::{self, Fingerprint};
use crate::studio::session::{Edition, Extras, Opened, Session};
use crate::studio::widgets::counted;

const FOLDER: &str = "recovery";
/// It is written last, so a folder that has one is complete.
const ABOUT: &str = "about.json";

#[derive(Clone, Serialize, Deserialize)]
pub struct About {
    pub title: String,
    /// The file that the work belongs in.
    pub path: Option<PathBuf>,
    on_disk: Option<Fingerprint>,
    extension: String,
    written: SystemTime,
    extras: Extras,
}

/// A recovery copy that this window owns.
pub struct Shelter {
    folder: PathBuf,
    lock: File,
}

/// A recovery copy whose window is gone.
#[derive(Clone)]
pub struct Leftover {
    folder: PathBuf,
    pub about: About,
    /// The file holds something else than what the work started from.
    pub has_file_changed: bool,
}

impl About {
    pub fn of(session: &Session, extras: Extras) -> Self {
        let storage = &session.storage;
        Self {
            title: session.title(),
            // JSON cannot hold a path that is not Unicode, and the work matters more than its name.
            path: storage.path.clone().filter(|path| path.to_str().is_some()),
            on_disk: storage.on_disk,
            extension: storage.format().extension().to_owned(),
            written: SystemTime::now(),
            extras,
        }
    }

    fn work_in(&self, folder: &Path) -> PathBuf {
        folder.join("work").with_added_extension(&self.extension)
    }
}

/// Writes the work to the window's recovery copy, which is made if there is none.
pub fn shelter(home: &Path, own: &mut Option<Shelter>, work: Edition, about: &About) -> Result<(), String> {
    let describe = |error: io::Error| format!("{}: {error}", home.join(FOLDER).display());
    let shelter = match own {
        Some(shelter) => shelter,
        None => own.insert(Shelter::build(&home.join(FOLDER)).map_err(describe)?),
    };
    work.into_file(about.work_in(&shelter.folder)).write_if(|| true)?;
    let json = serde_json::to_vec(about).map_err(|error| error.to_string())?;
    files::write_atomically(&shelter.folder.join(ABOUT), &json).map_err(describe)
}

/// The newest first.
pub fn leftovers(home: &Path) -> Vec<Leftover> {
    let folders = fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
    let found = folders.filter_map(|folder| {
        let about: About = serde_json::from_slice(&fs::read(folder.join(ABOUT)).ok()?).ok()?;
        let folder = Shelter::claim(folder).ok()?.folder;
        let now = about.path.as_deref().and_then(Fingerprint::of_file);
        Some(Leftover { folder, has_file_changed: now.is_some() && now != about.on_disk, about })
    });
    let mut found: Vec<Leftover> = found.collect();
    found.sort_by_key(|leftover| std::cmp::Reverse(leftover.about.written));
    found
}

impl Shelter {
    pub fn demolish(self) {
        fs::remove_file(self.folder.join(ABOUT)).ok();
        drop(self.lock);
        fs::remove_dir_all(self.folder).ok();
    }

    fn build(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        Self::claim(tempfile::Builder::new().prefix("window-").tempdir_in(parent)?.keep())
    }

    fn claim(folder: PathBuf) -> io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }
}

impl Leftover {
    /// The copy stays on disk, and becomes the window's own.
    pub fn recover(self) -> Result<(Opened, Shelter), String> {
        let shelter = Shelter::claim(self.folder).map_err(|_| "another window has taken this work".to_owned())?;
        let opened = Opened::file(self.about.work_in(&shelter.folder))?;
        Ok((opened.recovered_for(self.about.path, self.about.on_disk, self.about.extras), shelter))
    }

    pub fn delete(self) {
        Shelter::claim(self.folder).into_iter().for_each(Shelter::demolish);
    }

    /// Such as "3 hours ago".
    pub fn age(&self) -> String {
        let minutes = self.about.written.elapsed().unwrap_or_default().as_secs() as usize / 60;
        let mut units = [(24 * 60, "day"), (60, "hour"), (1, "minute")].into_iter();
        let largest = units.find(|(length, _)| minutes >= *length);
        largest.map_or("just now".to_owned(), |(length, unit)| format!("{} ago", counted(minutes / length, unit)))
    }
}
