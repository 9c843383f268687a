//! Certificates against z3. These tests are ignored unless asked for, as they need it installed.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::rounds::{Cell, Expected, cells, expectations};
use super::*;
use crate::proof::terms::Range;
use crate::proof::theory::Theory;

/// The answers to the queries, up to the first that is among `last`. A query that takes too long is `unknown`.
fn z3(script: String, last: &[&str]) -> Vec<String> {
    let mut command = Command::new("z3");
    let mut z3 =
        command.args(["-in", "-t:20000"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("z3 runs");
    let (mut input, mut answers) = (z3.stdin.take().unwrap(), Vec::new());
    std::thread::spawn(move || input.write_all(script.as_bytes()));
    for answer in BufReader::new(z3.stdout.take().unwrap()).lines() {
        answers.push(answer.unwrap());
        if answers.last().is_some_and(|answer| last.contains(&answer.as_str())) {
            z3.kill().unwrap();
            break;
        }
    }
    z3.wait().unwrap();
    answers
}

/// Nothing if z3 accepts the certificate. Otherwise its first other answer.
fn objection(script: String) -> Option<String> {
    let (queries, answers) = (script.matches("(check-sat)").count(), z3(script, &["sat", "unknown"]));
    let objection = answers.iter().find(|answer| *answer != "unsat").cloned();
    assert!(objection.is_some() || answers.len() == queries, "{answers:?}");
    objection
}

fn is_accepted(script: String) -> bool {
    objection(script).is_none()
}

fn proved_tasks() -> Vec<Task> {
    let texts = [LOCK, AIRLINE].into_iter().chain(protocols::QUICK.map(|(_, text)| text));
    let mut charger = task(include_str!("../../../../sample-projects/charger.ron"));
    charger.properties.retain(|id| is_invariant(&charger.project, &charger.project.properties[id.index()].formula));
    texts.map(task).chain([configured_distributor(), charger]).collect()
}

#[test]
#[ignore = "needs z3"]
fn z3_accepts_the_certificate_of_every_sample_and_protocol() {
    for task in proved_tasks().into_iter().chain([task(protocols::GERMAN)]) {
        let report = run(&task);
        assert_eq!(report.theorems().len(), task.properties.len(), "{}", task.project.name);
        assert!(is_accepted(certificate(&task, &report.theorems()).unwrap()), "{}", task.project.name);
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_rejects_a_certificate_without_a_needed_lemma() {
    let mut refuted = 0;
    for task in proved_tasks() {
        let report = run(&task);
        let theorem = &report.theorems()[0];
        for position in 0..theorem.lemmas.len().min(3) {
            let lemmas = [&theorem.lemmas[..position], &theorem.lemmas[position + 1..]].concat();
            let script = certificate(&task, &[Theorem { lemmas: &lemmas, ..*theorem }]).unwrap();
            // Where agents refer to each other, z3 may give up before it finds the counterexample.
            match objection(script).as_deref() {
                Some("sat") => refuted += 1,
                other => assert_eq!(other, Some("unknown"), "{} without {position}", task.project.name),
            }
        }
    }
    assert!(refuted >= 10);
}

#[test]
#[ignore = "needs z3"]
fn z3_rejects_a_certificate_for_an_invariant_that_first_fails_with_seven() {
    let task = task(CROWD);
    let theorem = Theorem { name: "safe", formula: &task.project.properties[0].formula, lemmas: &[] };
    assert_eq!(objection(certificate(&task, &[theorem]).unwrap()).as_deref(), Some("sat"));
}

#[test]
#[ignore = "needs z3"]
fn z3_accepts_the_certificates_of_random_proofs() {
    let mut accepted = 0;
    for seed in random::seeds(20) {
        let task = Task { largest_size: 3, ..random::mostly_faultless(seed, true) };
        if let theorems @ [_] = &run(&task).theorems()[..] {
            assert!(is_accepted(certificate(&task, theorems).unwrap()), "{}", random::describe(seed, &task));
            accepted += 1;
        }
    }
    assert!(accepted >= 5);
}

fn agent(theory: &Theory, sort: usize, number: usize) -> String {
    let name = theory.machines[sort].name;
    if number == 0 { format!("|none of {name}|") } else { format!("|{name} {number}|") }
}

/// Says that each sort has just these agents.
fn population(theory: &Theory, size: usize) -> String {
    let declare = |sort: usize| {
        let (name, all) = (theory.machines[sort].name, Vec::from_iter((0..=size).map(|at| agent(theory, sort, at))));
        let constants =
            Vec::from_iter(all[1..].iter().map(|agent| format!("(declare-const {agent} |agents of {name}|)")));
        let options = Vec::from_iter(all.iter().map(|agent| format!("(= a {agent})"))).join(" ");
        let first =
            theory.machines[sort].first.map_or(String::new(), |_| format!("(assert (= |{name}[1]| {}))", all[1]));
        let closure = format!("(assert (forall ((a |agents of {name}|)) (or {options})))");
        format!("{} (assert (distinct {})) {closure} {first}\n", constants.join(" "), all.join(" "))
    };
    theory.sorts().into_iter().map(declare).collect()
}

fn spelt(theory: &Theory, cells: &[Cell]) -> String {
    let equations = cells.iter().map(|(symbol, numbers, value)| {
        let function = &theory.terms.functions[*symbol];
        let arguments =
            Vec::from_iter(function.arguments.iter().zip(numbers).map(|(sort, at)| agent(theory, *sort, *at)));
        let value = match function.range {
            Range::Truth => (*value == 1).to_string(),
            Range::Numbers(_) => value.to_string(),
            Range::Names(_) => format!("|<{}>|", theory.names[*value as usize]),
            Range::Agents { sort, .. } => agent(theory, sort, *value as usize),
        };
        match arguments.join(" ") {
            none if none.is_empty() => format!("(= |{}| {value})", function.name),
            arguments => format!("(= (|{}| {arguments}) {value})", function.name),
        }
    });
    format!("(and {})", Vec::from_iter(equations).join(" "))
}

#[test]
#[ignore = "needs z3"]
fn the_rounds_of_a_certificate_are_those_of_the_stepper() {
    let tasks = proved_tasks().into_iter().chain(random::seeds(12).map(|seed| random::task(seed, false)));
    for (seed, task) in (0..).zip(tasks) {
        let Ok(theory) = Theory::new(&task.project, &task.options, &task.constants) else { continue };
        let model = model_at(&task, 2);
        let mut queries = Vec::new();
        for Expected { state, is_initial, successors } in expectations(&model, seed, 3) {
            let now = spelt(&theory, &cells(&theory, &model, 2, &state, false));
            queries.push((format!("{now} initial"), is_initial));
            queries.push((format!("{now} (or stuck (and round fault))"), successors.is_none()));
            let Some(successors) = successors else { continue };
            let nexts =
                Vec::from_iter(successors.iter().map(|next| spelt(&theory, &cells(&theory, &model, 2, next, true))));
            queries.extend(nexts.iter().take(8).map(|next| (format!("{now} round update {next}"), true)));
            queries.push((format!("{now} round update (not (or {}))", nexts.join(" ")), false));
        }
        let asked = queries.iter().map(|(query, _)| format!("(push 1) (assert (and {query})) (check-sat) (pop 1)\n"));
        let answers =
            z3(certificate(&task, &[]).unwrap() + &population(&theory, 2) + &asked.collect::<String>(), &["unknown"]);
        let expected =
            Vec::from_iter(queries.iter().map(|(_, is_possible)| if *is_possible { "sat" } else { "unsat" }));
        assert_eq!(answers, expected, "{}", random::describe(seed, &task));
    }
}
