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
