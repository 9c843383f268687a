//! Messages. Their meaning is also compared with plain queues, on random protocols.

use expect_test::expect;

use super::mistakes::check;
use super::*;

fn warnings(lines: &str) -> String {
    let project = sketch(lines);
    String::from_iter(model_of(lines).warnings.iter().map(|warning| pointed(&project, warning) + "\n"))
}

/// What the mailboxes can hold.
fn contents(model: &Model) -> BTreeSet<String> {
    let of_state = |state: &State| {
        Vec::from_iter(model.mailboxes.indices().map(|id| model.mailbox_contents(id, state).join(" "))).join(" / ")
    };
    explore(model).states.iter().map(of_state).collect()
}

#[test]
fn messages_queue_in_the_order_of_the_text() {
    let model = model_of(
        "message m | n: 1..3
        template A\nknows B\na > go ||| b || send m(2) to B; for each k in {3, 1}: send m(k) to all
        template B\nmailbox 3\ns > read || receive m | s",
    );
    assert_eq!(Vec::from_iter(contents(&model)), ["", "m(1)", "m(2) m(3) m(1)", "m(3) m(1)"]);
}

#[test]
fn receiving_makes_room_first() {
    let lines = "message m\ntemplate A\nknows B\na > go ||| a || send m to B\ntemplate B\ns > read || receive m | s";
    assert_eq!(explore(&model_of(lines)).faults, BTreeSet::new());
    let faults = explore(&model_of(&format!("{lines}\nmay_wait"))).faults;
    assert_eq!(
        Vec::from_iter(faults),
        ["the mailbox from A to B is full; raise the mailbox capacity of B, which is 1"]
    );
}

#[test]
fn a_message_to_a_final_agent_is_discarded_in_plain_sight() {
    let model = model_of(
        "message m\ntemplate A\nknows B\na > pause ||| b\nb > go ||| b || send m to B; send m to B
        template B\ns > stop ||| t\nfinal t",
    );
    let found = explore(&model);
    let last = found.states.last().unwrap();
    assert_eq!((found.states.len(), found.faults.len()), (2, 0));
    let told = model.traffic(last, &rounds(&model, last)[0]).into_iter().map(|it| model.describe_traffic(&it));
    assert_eq!(Vec::from_iter(told), ["A sends m to B, which is final, so it is discarded"; 2]);
}

#[test]
fn only_pairs_that_can_send_have_mailboxes() {
    let model = model_of(
        "message m\ntemplate R 4\nknows R
        a > go ||| b || send m to R[self % 4 + 1]\nb > take || receive m from p | a",
    );
    let names = Vec::from_iter(model.mailboxes.indices().map(|id| model.mailbox_name(id)));
    assert_eq!(names, ["R[1].inbox(R[4])", "R[2].inbox(R[1])", "R[3].inbox(R[2])", "R[4].inbox(R[3])"]);
    assert_eq!(Vec::from_iter(model.agents[2].view.iter().map(|seen| &*seen.spelling)), ["state", "inbox(R[1])"]);
    assert_eq!(model.agents[2].actions[1].label(), "take(R[1])");
}

#[test]
fn a_lone_peer_finds_its_mailbox_empty() {
    let model = model_of(
        "message m\ntemplate R 1\nknows R\na > go ||| b || send m to all\nb > see | i in R | inbox(i) == m | c",
    );
    assert_eq!((model.mailboxes.len(), explore(&model).states.len()), (0, 2));
}

#[test]
fn a_received_agent_can_be_answered() {
    let model = model_of(
        "interleaved\nmessage ask | who: R\nmessage hello
        template R 2\nknows Hub\na > go || self == 1 | b || send ask(R[2]) to Hub\nb > hear || receive hello | b
        template Hub\nknows R\ncondition Asked | receive ask(w)\nbehaviour Greet | send hello to w
        s > pass || Asked | s || Greet",
    );
    assert_eq!(Vec::from_iter(contents(&model)), [" /  / ", " /  / ask(R[2])", " / hello / "]);
}

#[test]
fn faults_of_fields_and_double_receipts_are_named() {
    let faults = |lines: &str| Vec::from_iter(explore(&model_of(lines)).faults);
    let sender = "message m | n: 0..1\ntemplate A\nknows B\nvar x | 0..2 | 2\n";
    assert_eq!(
        faults(&format!("{sender}a > go ||| b || send m(x) to B\ntemplate B\ns > read || receive m | s")),
        ["A: \"x\" does not fit the field \"n\", whose range is 0..1"]
    );
    assert_eq!(
        faults(&format!(
            "{sender}a > go ||| b || send m(1) to B\ntemplate B\nvar y | bool
            s > read || receive m | s || if receive m(1) then y := true"
        )),
        ["B.inbox(A) is received from twice in one round"]
    );
}

#[test]
fn mistakes_are_at_their_words() {
    let project = sketch(
        "message bid | price: 1..3\nmessage empty\nmessage odd | a: bool, a: bool
        on A.one || if receive bid then send bid(1) to B
        template A\nknows B\nknows Nobody\nmailbox 0
        condition Loop | not Loop\nbehaviour Again | Again
        a > one ||| a || send bid(1) to B\na > one ||| a || send bid(1) to C; send bid to B; send bid(4) to B; send bid(true) to B; send bdi to B
        a > two || Loop | a || Again; Agian\na > three || receive bid | a\na > four ||| a || receive bid
        template B\nvar x | 0..3
        s > one || receive bid(p, q) and p > 1 | s || x := p\ns > two || receive bid or x == 1 | s
        s > three || receive bid and receive any | s\ns > four || receive bid from C | s
        s > five || inbox(A)[2] == bid or inbox(A).bid.prise > 1 or A has bid | s
        template C\nc > one ||| c || send bid(1) to all",
    );
    check(
        &project,
        expect![[r#"
        [empty] "empty" is a reserved word
        [a] there is already a field "a"
        [0] a mailbox holds 1 to 100 messages, not 0
        unknown template "Nobody"
        [C] C is a stranger to A, which cannot send to it; add "C" to the acquaintances of "A"
        [bid] "bid" has 1 field (price), not 0
        [4] "4" does not fit the field "price", whose range is 1..3
        [true] expected a number, found true or false
        [bdi] there is no message "bdi"; try "bid"
        [Loop] "Loop" is defined by means of itself
        [Again] "Again" is defined by means of itself
        [Agian] there is no behaviour "Agian"; try "Again"
        [receive bid] nobody can send to A; add A to the acquaintances of the sender
        [receive] "receive" is a condition, as the message may not be there; put it in the guard, or between "if" and "then"
        [bid] "bid" has 1 field (price), not 2
        [receive bid] only a transition can receive, in a part of its guard or of a condition that must hold; look at the message with "has"
        [receive any] a round can receive only one message from a sender; receive the second in another transition
        [C] B is a stranger to C, which cannot send to it; add "B" to the acquaintances of "C"
        [2] this mailbox has the positions 1 to 1, not 2
        [prise] "bid" has no field "prise"; try "price"
        [A has bid] B cannot see "A has bid", which belongs to another agent
        [send bid(1) to all] C has no acquaintances to send to; list the templates that it may send to
        [receive bid] only a transition can receive, in a part of its guard or of a condition that must hold; look at the message with "has"
        [B] B is a stranger to Environment, which cannot send to it; add "B" to the acquaintances of "Environment"
    "#]],
    );
}

#[test]
fn messages_that_go_nowhere_get_a_warning() {
    let lines = "message ping\nmessage pong\nmessage spare\ntemplate A\nknows B\na > go ||| b || send ping to B
        template B\ns > read || receive pong | s";
    expect![[r#"
        [ping] B never receives "ping" from A; give B a guard with "receive ping"
        [pong] A never sends "pong" to B
        nobody sends or receives "spare"
    "#]]
    .assert_eq(&warnings(lines));
    assert!(!warnings(&lines.replace("receive pong", "receive any")).contains("never"));
}

#[test]
fn the_words_of_mail_stay_free_as_names() {
    let model = model_of(
        "template A\nvar has | bool\nvar send | bool\nvar size | bool\na > go || not has | a || has := size; send := has",
    );
    assert_eq!(model.variables.len(), 4);
    assert_eq!(crate::syntax::effects("send := has\nreceive := send\nsend\nx := 1").map(|all| all.len()), Ok(4));
}

#[test]
fn the_auction_grows_in_proportion_to_its_bidders() {
    let auction = project::read(samples::AUCTION).unwrap();
    let size = |bidders| compile(&auction, &samples::with_size(bidders)).unwrap().exprs.count();
    assert!(size(400) < 11 * size(40));
}

#[test]
fn a_formula_may_range_over_a_mailbox_that_nobody_sends_to() {
    let project = sketch(
        "message bid | price: 0..2
        template P 2\nknows P\na > offer ||| b || send bid(2) to P",
    );
    let compiles = |formula: &str| {
        compile(&project, &Options { formulas: vec![formula.to_owned()], ..Options::default() }).is_ok()
    };
    assert!(compiles("exists j in P: EF P[1].inbox(j).bid.price == 2"));
    assert!(!compiles("exists j in P: EF P[1].inbox(j).bid.price == 3"));
}

#[test]
fn a_transition_that_is_switched_off_may_name_a_missing_agent() {
    let compiles = |guard: &str| {
        let lines = format!("message m\ntemplate R 2\nvar x | R\ns > a || {guard} | t || x := R[3]");
        compile(&sketch(&lines), &Options::default()).is_ok()
    };
    assert_eq!(["false", "1 > 2 or false", "2 > 1 or false"].map(compiles), [true, true, false]);
}
