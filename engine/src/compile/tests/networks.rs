//! Sub-networks. Their meaning is also compared with flat machines, on random ones.

use expect_test::expect;

use super::mistakes::check;
use super::*;
use crate::check::{Question, Verdict};
use crate::control::Control;
use crate::project::{Setting, apply_settings};

const NESTED: &str = "template R 2\nvar n | 0..1
    idle > begin ||| work\nwork > good || work.done | idle\nwork > bad || work.failed | broken\nruns work Job
    network Job\nvar tried | bool\nfirst > next ||| check || tried := true
    check > pass || check.yes | done\ncheck > fail || check.no | failed\nruns check Test\nfinal done\nfinal failed
    network Test\ncondition Odd | n == 1\nask > agree || Odd | yes\nask > flip ||| no || n := 1 - n\nfinal yes\nfinal no";

#[test]
fn formulas_read_nested_states() {
    let formulas = [
        "AG(R[1].work <-> R[1].state == work)",
        "AG(R[1].work.check.yes -> R[1].work.check and R[1].work and R[1].tried and R[1].Odd)",
        "AG(R[1].idle -> not R[1].work.first and R[1].work.state == first)",
        "AF R[1].work.check.no",
        "EF R[1].work.done",
    ];
    let options = Options { formulas: formulas.map(str::to_owned).to_vec(), ..Options::default() };
    let model = std::sync::Arc::new(compile(&sketch(NESTED), &options).unwrap());
    let report = crate::check::check(&model, &Question::whole(&model), &Control::default(), |_, _| {});
    let holds = Vec::from_iter(report.properties.iter().map(|(_, answer)| answer.verdict == Verdict::Holds));
    assert_eq!(holds, [true, true, true, true, false]);
}

#[test]
fn a_setting_for_a_network_is_written_into_its_guard() {
    let setting = Setting { agent: "R".into(), action: "flip".into(), guard: "state == work and n == 0".into() };
    let configured = apply_settings(&sketch(NESTED), &[setting], &Control::default()).unwrap();
    assert_eq!(configured.templates[2].transitions[1].guard, "state == work and n == 0");
}

#[test]
fn mistakes_are_at_their_words() {
    let project = sketch(
        "template R\na > go || a.nowhere | b\nb > go ||| c\nc > go ||| d\nruns a One\nruns b Onne\nruns c R\nruns d One\nfinal d
        network One\np > go ||| q\nruns p Two\nfinal q\nnetwork Two\np > go || lost | q\nruns p One\nfinal q
        network Spare\np > go ||| q",
    );
    check(
        &project,
        expect![[r#"
        [Onne] there is no sub-network "Onne"; try "One"
        [R] R has agents of its own, so a state cannot run it
        [One] "d" is final, so it cannot run a sub-network
        [One] a sub-network cannot run itself: One runs Two runs One; draw a loop instead
        [nowhere] One has no state "nowhere"
        [lost] unknown name "lost"
        Spare has no final state, so a state that runs it is never left
        no agent runs Spare, so it is not checked
    "#]],
    );
}

#[test]
fn networks_that_multiply_are_refused() {
    let level =
        |n: usize| format!("network N{n}\na > go ||| b\nb > go ||| c\nfinal c\nruns a N{0}\nruns b N{0}\n", n + 1);
    let lines = format!(
        "template R\na > go ||| a\nruns a N0\n{}network N40\na > go ||| b\nfinal b",
        String::from_iter((0..40).map(level))
    );
    let mistakes = compile(&sketch(&lines), &Options::default()).unwrap_err();
    assert_eq!(mistakes[0].message, "this makes 201 copies of sub-networks in one machine; the limit is 200");
}

#[test]
fn a_state_may_have_the_name_of_the_network_that_it_runs() {
    let model = model_of(
        "template R\nJob > leave || Job.state == done | idle\nruns Job Job
        network Job\nfirst > next ||| done\nfinal done",
    );
    assert_eq!(explore(&model).states.len(), 3);
}
