//! What a newly installed binary can do with nothing beside it.

use cellwright::operators::OPERATORS;
use cellwright::samples::SAMPLES;

use crate::{DISTRIBUTOR, Folder};

#[test]
fn every_sample_file_is_built_in() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-projects")).unwrap();
    let paths =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|kind| kind == "ron"));
    let listing = Folder::new().run("sample").stdout;
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(listing.lines().any(|line| line.split(' ').next() == Some(name)), "{name} is not in {listing}");
    }
}

#[test]
fn a_sample_is_written_once_and_never_over_a_file() {
    let folder = Folder::new();
    assert_eq!(folder.run("sample distributor mine.ron").status, 0);
    assert_eq!(folder.read("mine.ron"), DISTRIBUTOR);
    let again = folder.run("sample charger mine.ron");
    assert_eq!((again.status, folder.read("mine.ron").as_str()), (2, DISTRIBUTOR));
    assert!(folder.run("sample chargr").stderr.contains("try \"charger\""));
}

#[test]
fn it_tells_its_version_and_completes_its_options() {
    let folder = Folder::new();
    assert_eq!(folder.run("--version").stdout, concat!("cellwright ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).stdout.contains("open-environment"), "{shell}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_says_so() {
    let ran = Folder::new().run("distributor.ron");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("No display can be reached") && !ran.stderr.contains(".rs:"), "{ran:?}");
}

#[test]
fn each_example_in_the_help_gets_an_answer_on_its_sample() {
    let (folder, operators) = (Folder::new(), || OPERATORS.iter().flat_map(|(_, operators)| *operators));
    let mut answered = 0;
    for sample in SAMPLES {
        let examples: Vec<&str> = operators().filter(|of| of.sample == sample.file).map(|of| of.example).collect();
        if !examples.is_empty() {
            folder.write("sample.ron", sample.text);
            let verdicts = folder.ask("check sample.ron --json", &examples).verdicts();
            answered +=
                verdicts.iter().filter(|verdict| ["holds", "fails", "value"].contains(&verdict.as_str())).count();
        }
    }
    assert_eq!(answered, operators().count());
}
