//! What is timed: one command, on a model at several sizes.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const CELLWRIGHT: &str = env!("CARGO_BIN_EXE_cellwright");

pub struct Row {
    feature: &'static str,
    file: String,
    /// Writes the file for a size. Without it, the size is the project's constant `N`.
    generator: Option<fn(usize) -> String>,
    sizes: &'static [usize],
    /// The command and its options, as words without spaces. `OUT.x` is a file in a scratch folder.
    command: &'static str,
}

/// A row at one size, with its file on disk.
pub struct Case<'r> {
    row: &'r Row,
    size: Option<usize>,
    file: PathBuf,
    scratch: TempDir,
}

impl Row {
    /// Without sizes, the file is taken as it is.
    pub fn file(feature: &'static str, file: &str, sizes: &'static [usize], command: &'static str) -> Self {
        Self { feature, file: file.to_owned(), generator: None, sizes, command }
    }

    /// The name's extension tells the format.
    pub fn generated(
        feature: &'static str,
        name: &str,
        generator: fn(usize) -> String,
        sizes: &'static [usize],
        command: &'static str,
    ) -> Self {
        Self { generator: Some(generator), ..Self::file(feature, name, sizes, command) }
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.feature.contains(word) || self.file.contains(word)
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> {
        let sizes = self.sizes.iter().copied().map(Some).chain(self.sizes.is_empty().then_some(None));
        sizes.map(|size| {
            let (mut file, scratch) = (PathBuf::from(&self.file), TempDir::new().expect("a scratch folder"));
            if let Some((generator, size)) = self.generator.zip(size) {
                file = scratch.path().join(file);
                std::fs::write(&file, generator(size)).expect("the scratch folder takes a file");
            }
            Case { row: self, size, file, scratch }
        })
    }
}

impl Case<'_> {
    pub fn feature(&self) -> &str {
        self.row.feature
    }

    pub fn model(&self) -> String {
        let stem = self.file.file_stem().unwrap_or_default().display();
        self.size.map_or(stem.to_string(), |size| format!("{stem}, N = {size}"))
    }

    pub fn is_plain_check(&self) -> bool {
        self.row.command == "check"
    }

    pub fn command(&self) -> Command {
        // An import refuses to replace the project of an earlier run.
        std::fs::remove_file(self.scratch.path().join("OUT.ron")).ok();
        self.with_words(self.row.command)
    }

    /// The file itself or its export, unless that is refused.
    pub fn as_ispl(&self) -> Option<PathBuf> {
        if self.file.extension().is_some_and(|extension| extension == "ispl") {
            return Some(self.file.clone());
        }
        let export = self.with_words("convert OUT.ispl").output().expect("our own program runs");
        export.status.success().then(|| self.scratch.path().join("OUT.ispl"))
    }

    fn with_words(&self, words: &str) -> Command {
        let (mut command, mut words) = (Command::new(CELLWRIGHT), words.split_whitespace());
        let folder = |word: &str| if word.starts_with("OUT.") { self.scratch.path() } else { Path::new("") };
        command.args(words.next()).arg(&self.file).args(words.map(|word| folder(word).join(word)));
        command.args(self.size.filter(|_| self.row.generator.is_none()).map(|size| format!("--set=N={size}")));
        command
    }
}
