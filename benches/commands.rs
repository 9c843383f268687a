//! Times whole commands, and reports their peak memory.
//!
//! `cargo bench --bench commands` runs the table below. Words after `--` pick the rows that contain
//! them, and ISPL files after it are checked instead of the table. If `MCMAS` names that program, it
//! is timed on each check too: on the same ISPL file, or on the project's export.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use wait4::Wait4;

const CELLWRIGHT: &str = env!("CARGO_BIN_EXE_cellwright");
const REPEATS: usize = 3;
const TIME_LIMIT: Duration = Duration::from_secs(60);

const DISTRIBUTOR: &str = "sample-projects/distributor.ron";
const CHARGER: &str = "sample-projects/charger.ron";
const PLANT: &str = "sample-projects/plant.ron";
const TANKS: &str = "benches/models/tanks.ron";
const TOOLS: &str = "benches/models/tools.ron";
const SAFE_AND_SERVABLE: &str = "synthesize --configure Receiver.collect,Receiver.stay \
    --property servable --property leaves --property exclusive --property knows_alone";
const SAFE_AND_SERVED: &str = "synthesize --configure Receiver.collect,Receiver.stay \
    --property served --property leaves --property exclusive --property knows_alone";

/// A feature, a project, the values of its constant `N`, and the command.
const TABLE: &[(&str, &str, &[u32], &str)] = &[
    ("check", DISTRIBUTOR, &[2, 10, 30], "check"),
    ("check", TANKS, &[3, 10, 30], "check"),
    ("check, interleaved and fair", CHARGER, &[3, 30], "check"),
    ("check, open environment", DISTRIBUTOR, &[2, 10], "check --open-environment"),
    ("synthesis, possible", DISTRIBUTOR, &[2, 16], SAFE_AND_SERVABLE),
    ("synthesis, impossible", DISTRIBUTOR, &[3, 6], SAFE_AND_SERVED),
    ("synthesis, possible", TANKS, &[3, 10], "synthesize"),
    ("synthesis, possible", TOOLS, &[3, 12], "synthesize"),
    ("check, floor", PLANT, &[3, 4, 6], "check"),
    ("traffic rules", PLANT, &[3, 4], "synthesize --property no_collision --property no_gridlock"),
    ("simulate 1,000 rounds", DISTRIBUTOR, &[2, 100], "simulate --steps 1000"),
];

struct Row {
    feature: &'static str,
    file: String,
    size: Option<u32>,
    command: &'static str,
}

struct Measurement {
    seconds: f64,
    megabytes: u64,
    /// `None` if the time limit ended it.
    output: Option<String>,
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let (files, filters): (Vec<String>, Vec<String>) = words.into_iter().partition(|word| word.ends_with(".ispl"));
    let mut rows: Vec<Row> =
        files.into_iter().map(|file| Row { feature: "check", file, size: None, command: "check" }).collect();
    if rows.is_empty() {
        for &(feature, file, sizes, command) in TABLE {
            rows.extend(sizes.iter().map(|size| Row { feature, file: file.to_owned(), size: Some(*size), command }));
        }
        rows.retain(|row| filters.iter().all(|filter| row.feature.contains(filter) || row.file.contains(filter)));
    }
    println!("| Feature | Model | Answer | Seconds | MB | MCMAS |\n|---|---|---|---|---|---|");
    for row in rows {
        let mut runs: Vec<Measurement> = (0..REPEATS).map(|_| measure(row.ours(row.command).arg("--json"))).collect();
        runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let (median, peak) = (&runs[REPEATS / 2], runs.iter().map(|run| run.megabytes).max().unwrap_or(0));
        let answer = median.output.as_deref().map_or("time limit".to_owned(), answer);
        let peer = row.beside_peer(median.seconds, &answer).unwrap_or_default();
        println!("| {} | {} | {answer} | {:.3} | {peak} | {peer} |", row.feature, row.model(), median.seconds);
    }
}

impl Row {
    fn model(&self) -> String {
        let stem = Path::new(&self.file).file_stem().unwrap_or_default().display();
        self.size.map_or(stem.to_string(), |size| format!("{stem}, N = {size}"))
    }

    fn ours(&self, words: &str) -> Command {
        let mut command = Command::new(CELLWRIGHT);
        command.args(words.split_whitespace()).arg(&self.file);
        command.args(self.size.map(|size| format!("--set=N={size}")));
        command
    }

    fn beside_peer(&self, our_seconds: f64, our_answer: &str) -> Option<String> {
        let peer = std::env::var_os("MCMAS").filter(|_| self.command == "check")?;
        let folder = tempfile::tempdir().expect("a scratch folder");
        let file = if self.size.is_some() { folder.path().join("export.ispl") } else { self.file.clone().into() };
        if self.size.is_some()
            && !self.ours("convert").arg(&file).output().expect("our own program runs").status.success()
        {
            return Some("no export".to_owned());
        }
        let Measurement { seconds, megabytes, output } = measure(Command::new(peer).arg(file));
        let Some(output) = output else { return Some(format!("over {seconds:.0} s")) };
        let verdicts = output.lines().filter(|line| line.ends_with("in the model"));
        let answer: String = verdicts.map(|line| if line.ends_with("TRUE in the model") { 'T' } else { 'F' }).collect();
        let agreement = if answer == our_answer { String::new() } else { format!(", but it answers {answer}") };
        Some(format!("{seconds:.2} s, {megabytes} MB: {:.0}x{agreement}", seconds / our_seconds))
    }
}

/// A letter for each property, or else the verdict or the length of the run.
fn answer(output: &str) -> String {
    let json: Value = serde_json::from_str(output).unwrap_or_default();
    let letter = |property: &Value| match property["verdict"].as_str() {
        Some("holds") => 'T',
        Some("fails") => 'F',
        _ => '?',
    };
    let letters = json["properties"].as_array().map(|properties| properties.iter().map(letter).collect());
    let rounds = json["trace"]["actions"].as_array().map(|rounds| format!("{} rounds", rounds.len()));
    letters.or(json["verdict"].as_str().map(str::to_owned)).or(rounds).unwrap_or("no answer".to_owned())
}

fn measure(command: &mut Command) -> Measurement {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("the program starts");
    let (mut stdout, (sender, receiver)) =
        (child.stdout.take().expect("output is piped"), crossbeam_channel::bounded(1));
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned()).ok())
    });
    let output = receiver.recv_timeout(TIME_LIMIT).ok().flatten();
    if output.is_none() {
        child.kill().expect("the program can be ended");
    }
    let usage = child.wait4().expect("the program ends").rusage;
    Measurement { seconds: start.elapsed().as_secs_f64(), megabytes: usage.maxrss >> 20, output }
}
