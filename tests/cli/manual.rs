//! Runs what the manual shows.
//!
//! In a `console` block, a line that starts with `$ ` is run by the shell, and the lines after it
//! are what it prints. A line `...` stands for any lines, and `[..]` for any part of a line.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn commands_print_what_the_manual_says() {
    let mut commands = 0;
    for (page, text) in pages() {
        let folder = Folder::new();
        for models in ["sample-projects", "tests/cli/models", "benches/models"] {
            copy(&Path::new(ROOT).join(models), &folder.path(models));
        }
        for block in blocks(&text, "console") {
            for example in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
                let printed = shell(&folder, command);
                let [expected, lines] = [expected, &printed].map(|text| Vec::from_iter(text.trim_end().lines()));
                assert!(fits(&expected, &lines), "{}: {command} prints\n{printed}", page.display());
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

#[test]
fn whole_projects_in_the_manual_compile() {
    let (folder, mut projects) = (Folder::new(), 0);
    for (page, text) in pages() {
        for block in blocks(&text, "ron").filter(|block| block.contains("version: 1")) {
            folder.write("example.ron", block);
            let ran = folder.run("simulate example.ron --steps 1");
            assert_eq!(ran.status, 0, "{}: {ran:?}", page.display());
            projects += 1;
        }
    }
    assert!(projects > 0);
}

#[test]
fn links_lead_to_pages_and_headings_that_exist() {
    for (page, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let linked = std::fs::read(&path).unwrap_or_else(|_| panic!("{}: no {target}", page.display()));
            let has_heading =
                String::from_utf8_lossy(&linked).lines().any(|line| anchor_of(line).as_deref() == Some(anchor));
            assert!(anchor.is_empty() || has_heading, "{}: no {target}", page.display());
        }
    }
}

fn anchor_of(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    Some(heading.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), ""))
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = std::fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "ARCHITECTURE.md"].map(|name| Path::new(ROOT).join(name)));
    paths.filter(|path| path.is_file()).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

fn blocks<'t>(text: &'t str, language: &str) -> impl Iterator<Item = &'t str> {
    text.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            _ = std::fs::copy(entry.path(), target).unwrap()
        }
    }
}

/// Both streams, as a terminal would show them.
fn shell(folder: &Folder, command: &str) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_cellwright")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let script = format!("exec 2>&1\n{command}");
    let output = Command::new("sh").args(["-c", &script]).env("PATH", path).current_dir(folder.path("")).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn fits(expected: &[&str], lines: &[&str]) -> bool {
    match expected {
        [] => lines.is_empty(),
        ["...", rest @ ..] => (0..=lines.len()).any(|skipped| fits(rest, &lines[skipped..])),
        [first, rest @ ..] => {
            lines.first().is_some_and(|line| line_fits(first, line.trim_end())) && fits(rest, &lines[1..])
        }
    }
}

fn line_fits(pattern: &str, line: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("[..]") else { return pattern == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).filter_map(|at| line.get(at..)).any(|tail| line_fits(rest, tail)))
}
