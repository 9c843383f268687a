use crate::{BRIDGE, COUNTER, Folder, Ran};

#[track_caller]
fn assert_refused(ran: &Ran, cause: &str) {
    assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "no \"{cause}\" in {ran:?}");
}

#[test]
fn a_mistake_in_ispl_shows_its_line_and_a_caret() {
    let folder = Folder::new();
    folder.write("typo.ispl", BRIDGE.replace("if West.place", "if West.plaec"));
    let expected = "typo.ispl:47:19: error: West has no variable \"plaec\"; try \"place\"
 47 |   west_on if West.plaec = bridge;
    |                   ^
";
    assert_refused(&folder.run("check typo.ispl --json"), expected);
}

#[test]
fn a_mistake_in_a_project_is_found_in_its_file() {
    let folder = Folder::new();
    folder.write("typo.ron", COUNTER.replace("0..LIMIT", "0..LIMTI"));
    assert_refused(&folder.run("check typo.ron"), "typo.ron:8:53: error: ");
    folder.write("cut.ron", &COUNTER[..COUNTER.find("templates").unwrap()]);
    assert_refused(&folder.run("simulate cut.ron"), "cut.ron:");
    folder.write("latin.ron", [COUNTER.as_bytes(), b"// caf\xe9"].concat());
    assert_refused(&folder.run("convert latin.ron out.ron"), "latin.ron:15:7: error: this is not UTF-8");
    assert!(!folder.path("out.ron").exists());
}

#[test]
fn a_mistake_in_a_property_is_refused_before_any_work() {
    let folder = Folder::new();
    assert_refused(&folder.ask("check bridge.ispl", &["AG (west_on"]), "--property:1:12: error: expected \")\"");
    assert_refused(&folder.ask("check bridge.ispl", &["3"]), "there is no property 3");
    assert_refused(&folder.ask("check distributor.ron", &["exclusiv"]), "try \"exclusive\"");
    assert_refused(&folder.ask("check distributor.ron", &[&"(".repeat(5000)]), "nested more than");
}

#[test]
fn wrong_arguments_name_their_cause() {
    let folder = Folder::new();
    folder.write("half.ron", r#"(version: 1, constants: [(name: "N", value: 1.5)])"#);
    folder.write("twice.ron", "(version: 1, configurations: [(name: \"c\"),\n(name: \"c\")])");
    folder.write("empty.ispl", "");
    folder.write("binary.ispl", [0, 0xff, 0x1b]);
    for (words, cause) in [
        ("chek distributor.ron --json", "try \"check\""),
        ("check half.ron", "half.ron:1:45: error: a whole number is needed"),
        ("check twice.ron --configuration c", "twice.ron:2:1: error: there is already a configuration \"c\""),
        ("synthesize twice.ron --save-as c --output out.ron", "twice.ron:2:1: error: there is already"),
        ("chek", "expected check, synthesize"),
        ("check missing.ron", "missing.ron: error: cannot read the file"),
        ("check notes.txt", "must end in .ron or .ispl"),
        ("check empty.ispl", "empty.ispl:1:1: error: the file is empty"),
        ("check binary.ispl", "found the character U+0000"),
        ("check bridge.ispl --set N=3", "ISPL has no constants"),
        ("check distributor.ron --set n=3", "no such constant; try \"N\""),
        ("check distributor.ron --set N=two", "whole number"),
        ("check distributor.ron --set N=1000000000000", "distributor.ron:"),
        ("check distributor.ron --timeout NaN", "number of seconds"),
        ("simulate distributor.ron --set N=any", "needs a number"),
        ("synthesize bridge.ispl", "--configure"),
        ("synthesize bridge.ispl --configure West.entr", "entr"),
        ("synthesize bridge.ispl --configure West.enter --output out.ron", "cannot be written as a project"),
        ("synthesize bridge.ispl --configure West.enter --output nowhere/out.ispl", "does not exist"),
        ("convert distributor.ron out.txt", "must end in .ron, .ispl, .prism, .csv or .st"),
    ] {
        assert_refused(&folder.run(words), cause);
    }
}
