//! Messages, named texts, sub-networks, resources and scenarios.

use std::sync::Arc;

use super::read;
use crate::assist::{Fix, Highlight, Site, Target, choices, complete, dead_parts, highlight, rename};
use crate::compile::compile;
use crate::control::Control;
use crate::project::{Element, Field, MachineId};
use crate::source::Options;
use crate::syntax::Dialect;

const S: MachineId = MachineId::Template(0);
const R: MachineId = MachineId::Template(1);
const DEAL: MachineId = MachineId::Template(2);

/// Both templates run one sub-network, which reads a variable that each of them has.
pub const TALKS: &str = r#"(version: 1, timing: Interleaved,
    constants: [(name: "N", value: 2)],
    types: [(name: "Colour", text: "{red, green}")],
    messages: [(name: "bid", text: "price: 0..N, tint: Colour, who: R"), (name: "go")],
    resources: [(name: "fuel", capacity: "N")],
    templates: [
        (name: "S", acquaintances: ["R"], mailbox: "N",
            variables: [(name: "bid", domain: "0..N"), (name: "mood", domain: "{calm, cross}")],
            conditions: [(name: "Gets", text: "receive bid(n, red, who) from b and n >= bid"), (name: "Idle", text: "not has any")],
            behaviours: [(name: "Log", text: "bid := n; if who != none then send go to who else Call"), (name: "Call", text: "send go to all")],
            states: [(name: "idle", initial: true), (name: "deal", runs: "Deal")],
            transitions: [
                (from: "idle", action: "read", guard: "Gets", cost: "fuel: n", outcomes: [(to: "deal", effects: "Log; send go to b")]),
                (from: "deal", action: "stop", guard: "deal.done and Idle and inbox(R[1]) != bid and deal.state == done",
                    outcomes: [(to: "idle", probability: "1/N"), (to: "deal", probability: "1 - 1/N")]),
            ]),
        (name: "R", count: "N", acquaintances: ["S"], variables: [(name: "mood", domain: "{calm, cross}")],
            states: [(name: "idle", initial: true, runs: "Deal")],
            transitions: [
                (from: "idle", action: "offer", parameters: "k in Colour", outcomes: [(to: "idle", effects: "send bid(1, k, self) to S")]),
                (from: "idle", action: "stop", outcomes: [(to: "idle", effects: "if receive go then got := false")]),
            ]),
        (name: "Deal", is_network: true, variables: [(name: "got", domain: "bool")], weakly_fair: ["stop"],
            states: [(name: "asking", initial: true), (name: "done", final: true), (name: "lost")],
            transitions: [(from: "asking", action: "stop", guard: "mood == calm", outcomes: [(to: "done", effects: "got := true")])]),
    ],
    properties: [
        (name: "a", formula: "AG(S has bid(1, green, _) from R[1] -> S.inbox(R[1])[N].bid.tint == red or S.deal.asking or S.Idle)"),
        (name: "b", formula: "<S : fuel=N> F (size(R[1].inbox(S)) > 0 and R[2].got and allowed(R[1].stop))"),
    ],
    lemmas: [(name: "low", text: "AG S.bid <= N")],
    scenarios: [(name: "s", constants: [(name: "N", value: 2)],
        steps: [(does: ["R[1].offer(red)"], gives: ["R[1].mood == calm"])], expect: ["S has bid"])],
    configurations: [(name: "c", settings: [(agent: "S", action: "read(R[1])", guard: "inbox(R[1]).bid.price > 0 or Idle")])],
)"#;

#[test]
fn renaming_reaches_scenarios_and_lemmas() {
    let renamed = |element, name| rename(&read(TALKS), Target::Element(element), name).unwrap();
    let message = renamed(Element::Message(0), "quote");
    assert_eq!(message.scenarios[0].expect, ["S has quote"]);
    assert_eq!(message.lemmas[0].text, "AG S.bid <= N");
    assert_eq!(renamed(Element::Variable(S, 0), "best").lemmas[0].text, "AG S.best <= N");
    assert_eq!(renamed(Element::Transition(R, 0), "quote").scenarios[0].steps[0].does, ["R[1].quote(red)"]);
    assert_eq!(renamed(Element::Constant(0), "M").scenarios[0].constants[0].name, "M");
}

#[test]
fn what_a_shared_network_names_is_renamed_in_all_that_run_it() {
    let renamed = rename(&read(TALKS), Target::Element(Element::Variable(S, 1)), "temper").unwrap();
    assert_eq!(renamed.templates[1].variables[0].name, "temper");
    assert_eq!(renamed.scenarios[0].steps[0].gives, ["R[1].temper == calm"]);
}

#[test]
fn completion_knows_the_new_names() {
    let (read_bid, property) = (Element::Transition(S, 0), Element::Property(0));
    for (element, field, typed, expected) in [
        (read_bid, Field::Guard, "receive ", "bid go any"),
        (read_bid, Field::Guard, "receive bid(x, y, z) f", "from"),
        (read_bid, Field::Guard, "receive bid(amount, _, _) and am", "amount"),
        (read_bid, Field::Guard, "inbox(R[1]) == ", "bid go empty"),
        (read_bid, Field::Guard, "Ge", "Gets"),
        (read_bid, Field::Guard, "deal.", "asking done lost state"),
        (read_bid, Field::Cost, "", "fuel"),
        (Element::Outcome(S, 0, 0), Field::Effects, "Lo", "Log"),
        (Element::Outcome(S, 0, 0), Field::Effects, "send go to ", "all who b R"),
        (Element::Behaviour(S, 0), Field::Text, "send bid(1, red, wh", "who"),
        (Element::Transition(DEAL, 0), Field::Guard, "mo", "mood"),
        (Element::State(S, 0), Field::Runs, "", "Deal"),
        (Element::Message(1), Field::Text, "c: Co", "Colour"),
        (property, Field::Formula, "S.inbox(R[1])[2].bid.", "price tint who"),
        (property, Field::Formula, "<R[1], S : ", "fuel"),
        (Element::Lemma(0), Field::Text, "AG S.deal.d", "done"),
    ] {
        let offered = complete(&read(TALKS), element, field, typed, typed.len()).candidates;
        assert_eq!(Vec::from_iter(offered.into_iter().map(|it| it.text)).join(" "), expected, "{typed}");
    }
}

#[test]
fn offered_texts_compile_once_their_blanks_are_filled() {
    let project = read(TALKS);
    let (transition, outcome) = (Element::Transition(R, 0), Element::Outcome(R, 1, 0));
    for (element, field, wanted) in [
        (transition, Field::Guard, "receive go from S"),
        (transition, Field::Cost, "fuel: -1"),
        (outcome, Field::Condition, "idle.done"),
        (outcome, Field::Effects, "send bid(_, green, none) to S"),
    ] {
        let offered = choices(&project, element, field);
        assert!(offered.iter().any(|choice| choice.text == wanted), "{offered:?}");
        for choice in offered {
            let mut filled = project.clone();
            *Site::Field(element, field).text_mut(&mut filled).unwrap() = choice.text.replace('_', "1");
            assert_eq!(compile(&filled, &Options::default()).err(), None, "{choice:?}");
        }
    }
}

#[test]
fn a_stranger_can_be_made_an_acquaintance() {
    let mut project = read(TALKS);
    project.templates[1].acquaintances.clear();
    let fix = compile(&project, &Options::default()).unwrap_err().iter().find_map(Fix::of).unwrap();
    assert_eq!((fix.title().as_str(), fix.apply(&project)), ("Let R send to S", Some(read(TALKS))));
}

#[test]
fn the_words_of_mail_are_keywords_only_where_they_mean_mail() {
    let text = "if receive any from b then send to(size(inbox(b))) to all; send := has + from";
    let marked = highlight(text, Dialect::Project).into_iter().filter(|(_, kind)| *kind == Highlight::Keyword);
    let keywords = Vec::from_iter(marked.map(|(span, _)| &text[span])).join(" ");
    assert_eq!(keywords, "if receive any from then send size inbox to all");
}

#[test]
fn only_the_unreached_states_of_a_network_are_dead() {
    let project = read(include_str!("../../../../sample-projects/dock-booking.ron"));
    let dead = |trucks| {
        let options = Options { constants: vec![("N".into(), trucks), ("PATIENCE".into(), 1)], ..Options::default() };
        let warnings = dead_parts(&Arc::new(compile(&project, &options).unwrap()), &project, &Control::default());
        Vec::from_iter(warnings.unwrap().into_iter().filter_map(|it| it.message.split('"').nth(1).map(str::to_owned)))
    };
    assert_eq!(dead(2), [""; 0]);
    assert_eq!(dead(1), ["turn_away", "retry", "refused", "hear_no"]);
}
