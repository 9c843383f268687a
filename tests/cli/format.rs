//! The files in `format-1/` are never edited. Every later version must open them whole.

use cellwright_engine::project;
use cellwright_engine::source::{Options, Source};

#[test]
fn each_frozen_project_opens_compiles_and_saves_unchanged() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1")).unwrap();
    let texts = Vec::from_iter(files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    assert_eq!(texts.len(), 17);
    for text in texts {
        let opened = project::read(&text).unwrap();
        assert_eq!(project::write(&opened, Some(&text)), text);
        assert_eq!(project::read(&project::write(&opened, None)).as_ref(), Ok(&opened));
        let model = Source::Project(Box::new(opened.clone())).compile(&Options::default()).unwrap();
        assert!(model.properties.len() >= opened.properties.len(), "{}", opened.name);
        assert!(model.properties.iter().all(|property| property.formula.is_ok()), "{}", opened.name);
    }
}
