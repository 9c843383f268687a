use crate::{BRIDGE, Folder};

const PAPER: [&str; 4] = ["served", "leaves", "exclusive", "knows_alone"];
const BOTH: &str = "synthesize distributor.ron --json --configure Receiver.collect,Receiver.stay";

fn verdict(words: &str, properties: &[&str]) -> (i32, String) {
    let ran = Folder::new().ask(words, properties);
    (ran.status, ran.json()["verdict"].as_str().unwrap().to_owned())
}

fn expected(is_configurable: bool) -> (i32, String) {
    if is_configurable { (0, "configurable".to_owned()) } else { (1, "impossible".to_owned()) }
}

#[test]
fn restricting_collect_alone_lets_a_receiver_stay_forever() {
    assert_eq!(verdict("synthesize distributor.ron --json --configure Receiver.collect", &PAPER), expected(false));
}

#[test]
fn only_two_receivers_can_all_be_served() {
    for size in 2..=4 {
        assert_eq!(verdict(&format!("{BOTH} --set N={size}"), &PAPER), expected(size == 2), "N={size}");
    }
    assert_eq!(verdict(&format!("{BOTH} --open-environment"), &PAPER), expected(true));
}

#[test]
fn service_can_stay_possible_for_more_receivers() {
    let properties = ["leaves", "exclusive", "knows_alone", "servable"];
    for size in 2..=4 {
        assert_eq!(verdict(&format!("{BOTH} --set N={size}"), &properties), expected(true), "N={size}");
    }
}

#[test]
fn properties_of_the_settings_cannot_all_be_met() {
    let [fifth, sixth, seventh] = ["allowed_when_safe", "collects_when_allowed", "permission_ends"];
    let choices: [&[&str]; 6] =
        [&[fifth], &[sixth], &[seventh], &[fifth, seventh], &[sixth, seventh], &[fifth, sixth, seventh]];
    for extra in choices {
        assert_eq!(verdict(BOTH, &[&PAPER, extra].concat()), expected(extra.len() < 3), "{extra:?}");
    }
}

#[test]
fn a_configured_project_passes_its_check_and_keeps_its_comments() {
    let folder = Folder::new();
    let ran = folder.run("synthesize distributor.ron --configure Receiver.collect,Receiver.stay --output out.ron");
    assert!(ran.stdout.contains("Receiver: collect only when "), "{ran:?}");
    assert_eq!(folder.run("check out.ron").status, 0);
    assert!(folder.read("out.ron").contains("// A grant in the same round"));
}

#[test]
fn a_configured_ispl_file_passes_its_check() {
    let folder = Folder::new();
    let ran = folder.run("synthesize bridge.ispl --configure West.enter,East.enter --output out.ispl --json");
    assert_eq!((ran.status, ran.json()["settings"].as_array().unwrap().len()), (0, 2));
    assert_eq!(folder.run("check out.ispl --json").verdicts(), ["holds", "holds"]);
}

#[test]
fn nothing_is_written_without_a_solution() {
    let folder = Folder::new();
    let ran = folder.run("synthesize bridge.ispl --configure West.enter --output out.ispl --json");
    assert_eq!((ran.status, &ran.json()["conflict"]), (1, &serde_json::json!(["1", "2"])));
    let ran = folder.run(&format!("{BOTH} --set N=9 --timeout 0 --output out.ron"));
    assert_eq!((ran.status, &ran.json()["verdict"]), (3, &serde_json::json!("unknown")));
    assert!(!folder.path("out.ispl").exists() && !folder.path("out.ron").exists());
}

#[test]
fn settings_that_would_change_a_property_are_only_kept_by_name() {
    let folder = Folder::new();
    let project = r#"(version: 1, templates: [(name: "R", states: [(name: "s", initial: true)],
        variables: [(name: "x", domain: "0..1", initial: "any")],
        transitions: [(from: "s", action: "a", guard: "x < 1", outcomes: [(to: "s")]),
                      (from: "s", action: "b", outcomes: [(to: "s")])])], allow_deadlocks: true,
properties: [(name: "p", formula: "AG(allowed(R.a) -> R.x == 0)")])"#;
    folder.write("in.ron", project);
    let words = "synthesize in.ron --configure R.b --pin R.a=1/(1-x)==1 --output out.ron";
    let ran = folder.run(words);
    assert!(ran.status == 2 && ran.stderr.starts_with("in.ron:5:14: error: "), "{ran:?}");
    assert!(ran.stderr.contains("property \"p\"; keep them as a named configuration"), "{ran:?}");
    assert!(!folder.path("out.ron").exists());
    assert_eq!(folder.run(&format!("{words} --save-as kept")).status, 0);
    assert_eq!(folder.run("check out.ron --configuration kept").status, 0);
}

#[test]
fn comments_in_another_encoding_survive_between_rewritten_lines() {
    let (folder, comment) = (Folder::new(), b" --\xe9\xff\r\n");
    let commented = |text: &str| Vec::from_iter(text.lines().flat_map(|line| [line.as_bytes(), comment].concat()));
    folder.write("old.ispl", commented(BRIDGE));
    let ran = folder.run("synthesize old.ispl --configure West.enter,East.enter --output new.ispl");
    assert_eq!((ran.status, folder.run("check new.ispl").status), (0, 0), "{ran:?}");
    let written = std::fs::read(folder.path("new.ispl")).unwrap();
    assert_eq!(written.windows(comment.len()).filter(|bytes| bytes == comment).count(), BRIDGE.lines().count());
}

#[test]
fn an_agent_that_cannot_act_is_not_called_a_fault() {
    let ran =
        Folder::new().run("synthesize bridge.ispl --configure East.enter --pin West.wait=false --pin West.enter=false");
    assert!(ran.status == 1 && ran.stdout.contains("a legal action for every agent"), "{ran:?}");
}
