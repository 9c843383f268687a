use super::*;
use crate::export::tests::{distributor, solution, source, task};

fn search(source: &Source, task: &Task) -> (Vec<String>, Remedies) {
    let mut streamed = Vec::new();
    let note = |remedy: &Remedy| streamed.push(remedy.change.to_string());
    let remedies = remedies(source, &Options::default(), task, &Control::default(), note).unwrap();
    assert_eq!(remedies.unknown, []);
    remedies.found.iter().for_each(|remedy| drop(solution(&remedy.source, &remedy.task)));
    let found: Vec<String> = remedies.found.iter().map(|remedy| remedy.change.to_string()).collect();
    assert!(found.iter().all(|change| streamed.contains(change)));
    (found, remedies)
}

#[test]
fn receiver_that_may_stay_forever_needs_stay_configured() {
    let (found, remedies) = search(&source(distributor()), &task(&["Receiver.collect"], &[0, 1, 2, 3]));
    // Receivers that never ask satisfy all four as well.
    assert_eq!(found, ["also configure Receiver.ask", "also configure Receiver.stay"]);
    assert!(remedies.useless.iter().any(|change| change.to_string() == "show go to Receiver"));
}

#[test]
fn own_element_is_suggested_rather_than_the_whole_array() {
    let mut project = distributor();
    project.environment.variables[1].shown_to = Audience::Nobody;
    project.properties[0].formula = "forall i in Receiver: AG(go[i] -> K(Receiver[i], go[i]))".into();
    project.properties[1].formula = "forall i in Receiver: EF(Receiver[i].waiting and go[i])".into();
    let (found, _) = search(&source(project), &task(&["Receiver.collect"], &[0, 1]));
    assert!(found.contains(&"show each agent its own go".to_owned()), "{found:?}");
    assert!(!found.contains(&"show go to Receiver".to_owned()), "{found:?}");
}

const GUESS: &str = "Agent Environment Vars: coin : boolean; noise : boolean; end Vars
    Actions = {}; Protocol: end Protocol Evolution: end Evolution end Agent
    Agent Player -- guesses
    LOBSVARS Vars: said : {nothing, yes, no}; end Vars Actions = {heads, tails}; Protocol: Other : {heads, tails}; end Protocol
    Evolution: said = yes if Action = heads; said = no if Action = tails; end Evolution end Agent
    Evaluation right if Environment.coin = true and Player.said = yes or Environment.coin = false and Player.said = no;
    end Evaluation InitStates Player.said = nothing; end InitStates Formulae AX right; end Formulae";

#[test]
fn ispl_agent_is_shown_the_variable_that_it_needs() {
    for lobsvars in ["", "Lobsvars = {};", "Lobsvars = {noise};"] {
        let source = Source::Ispl(GUESS.replace("LOBSVARS", lobsvars));
        assert_eq!(search(&source, &task(&["Player.heads", "Player.tails"], &[0])).0, ["show coin to Player"]);
    }
}

#[test]
fn cancelled_search_leaves_every_change_unknown() {
    let control = Control::default();
    control.cancel();
    let task = task(&["Receiver.collect"], &[0]);
    let remedies = remedies(&source(distributor()), &Options::default(), &task, &control, |_| {}).unwrap();
    assert_eq!((remedies.found.len(), remedies.useless.len(), remedies.unknown.len()), (0, 0, 6));
}
