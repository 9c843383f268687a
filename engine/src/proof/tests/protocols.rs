//! The samples and the classic protocols.

use super::*;

macro_rules! protocols {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../benches/protocols/", $name, ".ron")))),*]
    };
}

pub const QUICK: [(&str, &str); 7] =
    protocols!("test-and-set", "lock-server", "token-passing", "msi", "mesi", "moesi", "two-phase-commit");
pub const GERMAN: &str = include_str!("../../../../benches/protocols/german.ron");

#[test]
fn the_lock_is_proved_with_the_one_lemma_that_a_person_would_write() {
    let conclusion = first(&task(LOCK));
    assert_eq!(conclusion.answer.verdict, Verdict::Holds);
    assert_eq!(lemma_texts(&conclusion), ["forall i in Robot: Robot[i].working -> owner == i"]);
    let cases = Vec::from_iter(conclusion.proof().unwrap().cases.iter().map(|case| case.name.as_str()));
    assert_eq!(cases, ["base", "Robot.ask", "Robot.take", "Robot.release", "wait"]);
}

#[test]
fn the_airline_needs_lemmas_and_each_is_an_invariant_that_an_ordinary_check_confirms() {
    for conclusion in run(&task(AIRLINE)).properties {
        assert_eq!(conclusion.answer.verdict, Verdict::Holds, "{}", conclusion.name);
        let all = Vec::from_iter(lemma_texts(&conclusion).into_iter().map(|lemma| format!("({lemma})")));
        assert!(all.len() >= 2);
        assert_eq!(verdicts_at(&asking(task(AIRLINE), &format!("AG({})", all.join(" and "))), 4), [Verdict::Holds]);
    }
}

#[test]
fn the_crowd_first_fails_with_seven_and_the_run_replays() {
    let conclusion = first(&task(CROWD));
    let instance = conclusion.failure().unwrap();
    assert_eq!((&conclusion.answer.verdict, instance.size()), (&Verdict::Fails, 7));
    let trace = &conclusion.answer.evidence.as_ref().unwrap().runs[0].trace;
    assert_eq!((trace.replay(&instance.model), trace.rounds.len()), (Ok(()), 2));
}

#[test]
fn classic_protocols_are_proved_without_a_lemma_given() {
    for (name, text) in QUICK {
        assert_eq!(first(&task(text)).answer.verdict, Verdict::Holds, "{name}");
    }
}

#[test]
fn a_protocol_with_a_slip_fails_at_the_least_size_that_shows_it() {
    let slips = [
        (0, "condition: \"!locked\", ", "", 2),
        (1, "available and lock_sent[i]", "lock_sent[i]", 2),
        (3, "line[j] := shared", "line[j] := modified", 2),
        (6, "forall i in Participant: heard[i]", "exists i in Participant: heard[i]", 2),
        (6, "forall i in Participant: heard[i]", "count(i in Participant: heard[i]) >= 4", 5),
    ];
    for (protocol, right, wrong, size) in slips {
        let conclusion = first(&task(&QUICK[protocol].1.replace(right, wrong)));
        assert_eq!(conclusion.answer.verdict, Verdict::Fails, "{wrong}");
        assert_eq!(conclusion.failure().unwrap().size(), size, "{wrong}");
    }
}

#[test]
fn the_distributor_is_safe_for_any_size_only_with_its_settings() {
    let mut task = configured_distributor();
    assert_eq!(first(&task).answer.verdict, Verdict::Holds);
    task.options.settings.clear();
    assert_eq!(first(&task).failure().map(Instance::size), Some(2));
}

#[test]
fn settings_that_strand_an_agent_only_in_a_large_system_are_an_error_there() {
    let mut task = asking(task(CROWD), "AG true");
    task.project.constants[1].value = 4;
    let visitor = &mut task.project.templates[0];
    let mut linger = visitor.transitions[0].clone();
    linger.outcomes[0].to = "away".to_owned();
    visitor.transitions.push(linger);
    visitor.may_wait = false;
    // Four must leave as the sign goes up, and a fifth who steps on in that round cannot.
    task.options.settings = vec![setting("Visitor", "leave", "!full")];
    let conclusion = first(&task);
    assert!(matches!(conclusion.answer.verdict, Verdict::Error(_)), "{:?}", conclusion.answer.verdict);
    assert_eq!(conclusion.failure().unwrap().size(), 5);
}
