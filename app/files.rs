//! Reads models from disk and saves files without ever leaving half of one.

use std::borrow::Cow;
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;
use cellwright_engine::diagnostic::{Diagnostic, Place, line_and_column};
use cellwright_engine::project;
use cellwright_engine::source::Source;
use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};

const MAX_FILE_MEGABYTES: u64 = 64;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// A save holds its folder's lock only for a moment. Whoever keeps it longer is doing something else.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Loaded {
    pub source: Source,
    /// The file's text, which diagnostics point into and whose comments a save keeps.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ron,
    Ispl,
}

/// Tells a file's contents from others without keeping them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

/// Why a file could not be read.
#[derive(Clone, Debug)]
pub struct FileError {
    pub path: PathBuf,
    /// As much of the file as the diagnostics point into.
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "ron" => Ok(Self::Ron),
            Some(extension) if extension == "ispl" => Ok(Self::Ispl),
            _ => Err(FileError::about(path, "the name of a model's file must end in .ron or .ispl")),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Ron => "ron",
            Self::Ispl => "ispl",
        }
    }
}

impl Fingerprint {
    pub fn of(contents: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        contents.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Nothing if the file cannot be read. Reading anything but a plain file could wait for ever.
    pub fn of_file(path: &Path) -> Option<Self> {
        path.is_file().then(|| read_bytes(path).ok()).flatten().map(|bytes| Self::of(&bytes))
    }
}

/// Reads a project, or the text of an ISPL file, whose mistakes show when it is compiled.
pub fn read_source(path: &Path) -> Result<Loaded, FileError> {
    read_source_and_bytes(path).map(|(loaded, _)| loaded)
}

pub fn read_source_and_bytes(path: &Path) -> Result<(Loaded, Vec<u8>), FileError> {
    let format = Format::of(path)?;
    let bytes = read_bytes(path).map_err(|error| unreadable(path, &error))?;
    // An ISPL comment may hold any bytes. Elsewhere, the parser refuses the replacement character.
    let text = if format == Format::Ispl { decode(&bytes).0.into_owned() } else { strictly(path, &bytes)? };
    let source = match format {
        Format::Ispl => Ok(Source::Ispl(text.clone())),
        Format::Ron => project::read(&text).map(|project| Source::Project(Box::new(project))),
    };
    match source {
        Ok(source) => Ok((Loaded { source, text }, bytes)),
        Err(diagnostics) => Err(FileError { path: path.to_owned(), text, diagnostics }),
    }
}

/// The text of any file, without its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    let text = strictly(path, &read_bytes(path).map_err(|error| unreadable(path, &error))?)?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The encoding that the byte-order mark names, or UTF-8.
pub fn encoding(bytes: &[u8]) -> &'static Encoding {
    Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding)
}

/// The text, with its byte-order mark so that a save keeps that, and whether any bytes were no text.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    encoding(bytes).decode_without_bom_handling(bytes)
}

fn strictly(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    let (text, is_broken) = decode(bytes);
    let text = text.into_owned();
    // UTF-16 without a byte-order mark reads as UTF-8 that is full of NULs.
    let Some(at) = text.find(|character| character == '\0' || is_broken && character == char::REPLACEMENT_CHARACTER)
    else {
        return Ok(text);
    };
    let mistake = Diagnostic::error(Place::File(at..at), format!("this is not {} text", encoding(bytes).name()));
    Err(FileError { path: path.to_owned(), text, diagnostics: vec![mistake.with_remedy("save the file as UTF-8")] })
}

fn unreadable(path: &Path, error: &io::Error) -> FileError {
    FileError::about(path, format!("cannot read the file: {error}"))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MEGABYTES << 20);
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {MAX_FILE_MEGABYTES} MB")));
    }
    Ok(bytes)
}

/// Replaces a file in one step, keeping its permissions. A symbolic link stays, and its target
/// is replaced. After a failure the old file is as it was.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    write_if(path, contents, || true).map(drop)
}

/// As [`write_atomically`], if the condition holds. No other save comes between the condition and the replacement.
/// Returns whether it was written.
pub fn write_if(path: &Path, contents: &[u8], condition: impl FnOnce() -> bool) -> io::Result<bool> {
    let target = follow_links(path)?;
    // Renaming over a file needs no permission to write it, so that is not checked for us.
    if target.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut file = AtomicWriteFile::open(&target)?;
    file.write_all(contents)?;
    // The slow part comes first, which leaves a program that takes no lock the least time to save unnoticed.
    file.sync_all()?;
    let _lock = lock_folder_of(&target);
    if condition() { file.commit().map(|()| true) } else { file.discard().map(|()| false) }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// The folder is locked because the file may not exist yet, and a replacement would leave its lock behind. Nothing
/// where folders cannot be locked, as on Windows.
fn lock_folder_of(file: &Path) -> Option<File> {
    let (folder, started) = (File::open(std::path::absolute(file).ok()?.parent()?).ok()?, Instant::now());
    loop {
        match folder.try_lock() {
            Ok(()) => return Some(folder),
            Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_millis(2))
            }
            Err(_) => return None,
        }
    }
}

/// As [`write_atomically`], with a failure that names the file.
pub fn save(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    save_if(path, contents, || true).map(drop)
}

/// As [`write_if`], with a failure that names the file.
pub fn save_if(path: &Path, contents: &[u8], condition: impl FnOnce() -> bool) -> Result<bool, FileError> {
    write_if(path, contents, condition)
        .map_err(|error| FileError::about(path, format!("cannot write the file: {error}")))
}

/// As [`save`], but refuses to replace a file.
pub fn save_new(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    let is_written = save_if(path, contents, || !path.exists())?;
    if is_written { Ok(()) } else { Err(FileError::about(path, "this file exists already; name another")) }
}

/// Whether both paths lead to one file that exists.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

impl FileError {
    pub fn about(path: &Path, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), text: String::new(), diagnostics: vec![Diagnostic::error(Place::Whole, message)] }
    }
}

impl std::fmt::Display for FileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { "\n" }, self.path.display())?;
            if let Place::File(span) = &diagnostic.place {
                let (line, column) = line_and_column(&self.text, span.start);
                write!(f, ":{line}:{column}")?;
            }
            write!(f, ": {diagnostic}")?;
        }
        Ok(())
    }
}

impl std::error::Error for FileError {}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn of_simultaneous_saves_over_one_version_only_one_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("shared.ron");
        // First there is no file, and then there is the first winner's.
        for round in 0..2 {
            let known = Fingerprint::of_file(path);
            let save = |writer: u8| {
                let is_unchanged = || {
                    let now = Fingerprint::of_file(path);
                    std::thread::sleep(Duration::from_millis(50));
                    now == known
                };
                write_if(path, &[round, writer], is_unchanged).unwrap().then(|| vec![round, writer])
            };
            let ends = std::thread::scope(|scope| {
                [1, 2, 3].map(|writer| scope.spawn(move || save(writer))).map(|thread| thread.join().unwrap())
            });
            assert_eq!(Vec::from_iter(ends.into_iter().flatten()), [std::fs::read(path).unwrap()]);
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
    }

    #[test]
    fn a_lock_that_cannot_be_had_prevents_no_save() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.ron");
        let _held = lock_folder_of(&path).unwrap();
        write_atomically(&path, b"saved").unwrap();
        assert_eq!(std::fs::read(path).unwrap(), b"saved");
    }
}
