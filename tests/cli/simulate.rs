use crate::{BRIDGE, Folder};

#[test]
fn the_seed_decides_the_run() {
    let folder = Folder::new();
    let trace =
        |seed| folder.run(&format!("simulate distributor.ron --steps 30 --seed {seed} --json")).json()["trace"].take();
    assert_eq!(trace(1)["states"].as_array().unwrap().len(), 31);
    assert_eq!(trace(1), trace(1));
    assert_ne!(trace(1), trace(2));
}

#[test]
fn a_run_ends_at_a_fault_or_where_an_agent_cannot_act() {
    let folder = Folder::new();
    let ran = folder.run("simulate counter.ron --set LIMIT=4 --json");
    assert_eq!((ran.status, &ran.json()["trace"]["states"][4]["Counter.total"]), (2, &serde_json::json!(4)));
    folder.write(
        "stuck.ispl",
        BRIDGE.replace("place = bank : {wait, enter};\n    place = bridge : {leave};", "place = bank : {enter};"),
    );
    let ran = folder.run("simulate stuck.ispl");
    assert_eq!((ran.status, ran.stdout.lines().last()), (1, Some("Stopped: deadlock: no legal action for West")));
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_run_is_written_without_holding_its_text() {
    use std::io::Read;

    let folder = Folder::new();
    let mut command = folder.command("simulate distributor.ron --set N=30 --steps 3000 --json");
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut stdout = child.stdout.take().unwrap();
    stdout.read_exact(&mut [0]).unwrap();
    // The full pipe keeps the process alive.
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let heap = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let kilobytes: u64 = heap.trim_end_matches("kB").trim().parse().unwrap();
    let written = std::io::copy(&mut stdout, &mut std::io::sink()).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(kilobytes * 1024 < written, "{kilobytes} kB for {written} bytes");
}

/// `Counter.n` climbs to 2 and is then stuck. `MARCH1` is what a spreadsheet would read as a date.
const STUCK: &str = r#"(version: 1, templates: [(name: "Counter", variables: [(name: "n", domain: "0..2")],
    states: [(name: "MARCH1", initial: true), (name: "done", final: true)],
    transitions: [(from: "MARCH1", action: "count", guard: "n < 2", outcomes: [(to: "MARCH1", effects: "n += 1")])])],
    allow_deadlocks: true,
    scenarios: [(name: "twice", steps: [(does: ["Counter.count"]), (does: ["Counter.count"])], expect: ["Counter.n == 2"])])"#;

#[test]
fn a_deadlock_ends_the_run_at_once_and_says_what_blocks() {
    let folder = Folder::new();
    folder.write("stuck.ron", STUCK.replace("allow_deadlocks: true,", ""));
    let ran = folder.run("simulate stuck.ron --steps 1000000 --json");
    assert_eq!((ran.status, ran.json()["trace"]["states"].as_array().unwrap().len()), (1, 3));
    assert_eq!(ran.json()["blocked"], serde_json::json!(["Counter cannot count: it needs n < 2, but n is 2."]));
}

#[test]
fn a_run_ends_where_its_condition_holds() {
    let folder = Folder::new();
    folder.write("stuck.ron", STUCK);
    let ran = folder.run("simulate stuck.ron --until Counter.n==1");
    assert_eq!((ran.status, ran.stdout.lines().count()), (0, 4), "{}", ran.stdout);
    assert_eq!(folder.run("simulate stuck.ron --until Counter.n==2 --steps 1").status, 3);
    let ran = folder.run("simulate stuck.ron --until Counter.m==1");
    assert!(ran.status == 2 && ran.stderr.contains("try \"n\""), "{}", ran.stderr);
}

#[test]
fn a_table_has_numbers_bare_and_names_in_phrases() {
    let folder = Folder::new();
    folder.write("stuck.ron", STUCK);
    let expected = "\u{feff}\"step\",\"note\",\"actions\",\"messages\",\"Counter.state\",\"Counter.n\"\r\n\
        \"0\",\"\",\"\",\"\",\"state = MARCH1\",\"0\"\r\n\
        \"1\",\"\",\"Environment: wait; Counter: count\",\"\",\"state = MARCH1\",\"1\"\r\n";
    assert_eq!(folder.run("simulate stuck.ron --steps 1 --csv").stdout, expected);
}

#[test]
fn scenarios_count_towards_the_status_of_a_whole_check() {
    let folder = Folder::new();
    folder.write("stuck.ron", STUCK);
    let ran = folder.run("check stuck.ron --json");
    assert_eq!((ran.status, ran.json()["scenarios"][0]["verdict"].as_str()), (0, Some("holds")));
    folder.write("stuck.ron", STUCK.replace("n < 2", "n < 1"));
    let reason = "Counter cannot count: it needs n < 1, but n is 1";
    let expected =
        serde_json::json!({"name": "twice", "verdict": "fails", "steps_played": 1, "step": 2, "reason": reason});
    let ran = folder.run("check stuck.ron --json");
    assert_eq!((ran.status, &ran.json()["scenarios"][0]), (1, &expected));
    assert_eq!(folder.run("check stuck.ron --property true").status, 0);
    let ran = folder.run("simulate stuck.ron --scenario twice");
    assert!(ran.status == 1 && ran.stdout.ends_with(&format!("at step 2: {reason}\n")), "{}", ran.stdout);
    let ran = folder.run("simulate stuck.ron --scenario twise");
    assert!(ran.status == 2 && ran.stderr.contains("try \"twice\""), "{}", ran.stderr);
}

#[test]
fn a_trace_lists_messages_and_mailboxes() {
    let folder = Folder::new();
    folder.write("auction.ron", include_str!("../../sample-projects/auction.ron"));
    let trace = folder.run("simulate auction.ron --set N=1 --steps 1 --json").json()["trace"].take();
    let call = serde_json::json!([{"from": "Auctioneer", "to": "Bidder[1]", "message": "call", "fate": "sent"}]);
    assert_eq!(trace["messages"][0], call);
    assert_eq!(trace["states"][1]["Bidder[1].inbox(Auctioneer)"], serde_json::json!(["call"]));
}
