use super::*;
use crate::control::Control;
use crate::model::Formula;
use crate::project::{Setting, apply_settings};

fn in_force(settings: &[[&str; 3]]) -> Options {
    let settings = settings.iter().map(|parts| parts.map(str::to_owned)).map(|[agent, action, guard]| Setting {
        agent,
        action,
        guard,
    });
    Options { settings: settings.collect(), ..Options::default() }
}

#[test]
fn every_spelling_and_value_name_parses_back() {
    let project = sketch(
        "var go | bool | any | R | owner\nvar at | {full, idle} | any | bool | all\nvar full | R | any | | all
        s > tick ||| t\ntemplate R 2\nvar n | -1..0 | any\nidle > act ||| full",
    );
    let model = compile(&project, &Options::default()).unwrap();
    let spellings = Vec::from_iter(model.agents[2].view.iter().map(|seen| seen.spelling.as_str()));
    assert_eq!(spellings, ["state", "n", "go", "at[false]", "at[true]", "full"]);
    assert_spellings_parse_back(&project);
}

#[test]
fn mailboxes_and_networks_parse_back() {
    assert_spellings_parse_back(&sketch(MAILING));
}

const MAILING: &str = "interleaved\ne > tick ||| e\nmessage bid | n: 1..2, who: R\nmessage no
    template R 2\nknows Hub\na > act | k in 1..2 || b || send bid(k, self) to Hub; if k == 2 then send no to Hub
    template Hub\nmailbox 2\nvar bid | bool\ncondition Quiet | not has any
    s > act || receive any from R[1] | s\nruns s Net\nnetwork Net\nx > step ||| y\nfinal y";

#[test]
fn settings_on_mail_are_spelt_out_in_formulas() {
    let mut project = sketch(MAILING);
    project.templates[1].may_wait = true;
    project.properties.push(project::Property { formula: "EF allowed(Hub.step)".into(), ..Default::default() });
    let guard = "inbox(R[2]) == bid and inbox(R[1])[2].bid.n > 1 or s.state == x and Quiet or has no from R[1] and bid";
    let configured =
        apply_settings(&project, &in_force(&[["Hub", "step", guard]]).settings, &Control::default()).unwrap();
    assert_eq!(
        configured.properties[0].formula,
        "EF (Hub.inbox(R[2]) == bid and Hub.inbox(R[1])[2].bid.n > 1 or Hub.s.state == x and Hub.Quiet \
         or Hub has no from R[1] and Hub.bid)"
    );
}

#[test]
fn a_setting_for_one_sender_is_written_into_the_guard() {
    let auction = project::read(samples::AUCTION).unwrap();
    let written = |action| {
        apply_settings(&auction, &in_force(&[["Auctioneer", action, "best == 0"]]).settings, &Control::default())
    };
    let guard = &written("compare(Bidder[2])").unwrap().templates[0].transitions[1].guard;
    assert_eq!(guard, "GetsProposal and (b != Bidder[2] or best == 0)");
    assert!(written("note(Bidder[2])").is_err(), "a guard cannot test a sender without a name");
}

fn assert_spellings_parse_back(project: &Project) {
    let model = compile(project, &Options::default()).unwrap();
    let states = explore(&model).states;
    for (id, agent) in model.agents.iter_enumerated().filter(|(_, agent)| agent.actions.len() > 1) {
        for seen in &agent.view {
            let bounds = model.variables[seen.variable].domain.bounds();
            for value in bounds.low..=bounds.high {
                let guard = format!("{} == {}", seen.spelling, model.value_name(seen.variable, value));
                let configured = compile(project, &in_force(&[[&agent.name, &agent.actions[0].name, &guard]])).unwrap();
                let allowed = configured.agents[id].actions[0].allowed;
                assert!(
                    states.iter().all(|state| configured.holds(allowed, state) == (state[seen.variable] == value)),
                    "{guard}"
                );
            }
        }
    }
}

#[test]
fn setting_reads_only_the_view() {
    let mistakes = compile(&samples::distributor(), &in_force(&[["Receiver", "collect", "not go[1]"]])).unwrap_err();
    assert_eq!(Vec::from_iter(mistakes.into_iter().map(|mistake| mistake.place)), [Place::Setting(0, 4..9)]);
}

#[test]
fn applied_settings_give_the_same_steps_and_the_same_permissions() {
    let mut options = in_force(&[
        ["Receiver", "collect", "go and state == trying"],
        ["Receiver", "stay", "state == trying and not go or state == collecting and self == Receiver[1]"],
        ["Receiver[2]", "rest", "false"],
        ["Distributor", "grant(Receiver[2])", "not req[1] or Receiver[1].state != trying"],
    ]);
    let mut project = samples::distributor();
    let asked =
        ["Receiver[1].collect", "Receiver[2].stay", "Receiver[1].rest", "Receiver[2].rest", "Distributor.grant(2)"];
    project.properties = Vec::from(
        asked.map(|action| project::Property { formula: format!("allowed({action})"), ..Default::default() }),
    );
    let configured = compile(&project, &options).unwrap();
    let applied = apply_settings(&project, &std::mem::take(&mut options.settings), &Control::default()).unwrap();
    let guards = Vec::from_iter(applied.templates[0].transitions.iter().map(|transition| transition.guard.as_str()));
    assert_eq!(guards, ["self != Receiver[2]", "", "not go", "go", "self == Receiver[1]", ""]);
    let applied = compile(&applied, &options).unwrap();
    let found = explore(&configured);
    assert_eq!(found, explore(&applied));
    for (before, after) in configured.properties.iter().zip(&applied.properties) {
        let (before, after) = (before.formula.as_ref().unwrap(), after.formula.as_ref().unwrap());
        assert!(found.states.iter().all(|state| holds(&configured, before, state) == holds(&applied, after, state)));
    }
}

fn holds(model: &Model, formula: &Formula, state: &State) -> bool {
    match formula {
        Formula::Atom(expr, _) => model.holds(*expr, state),
        Formula::Allowed(agent, action) => model.holds(model.agents[*agent].actions[*action].allowed, state),
        Formula::Not(operand) => !holds(model, operand, state),
        Formula::And(parts) => parts.iter().all(|part| holds(model, part, state)),
        Formula::Or(parts) => parts.iter().any(|part| holds(model, part, state)),
        other => panic!("{other:?} is not about one state"),
    }
}

/// The guards of the last template, once the settings are in them. Nothing else may have changed.
fn written_guards(project: &Project, settings: &[[&str; 3]]) -> Vec<String> {
    let options = in_force(settings);
    let applied = apply_settings(project, &options.settings, &Control::default()).unwrap();
    let (before, after) = (compile(project, &options).unwrap(), compile(&applied, &Options::default()).unwrap());
    assert_eq!(explore(&before), explore(&after), "{settings:?}");
    assert!(after.properties.iter().all(|property| property.formula.is_ok()), "{settings:?}");
    applied.templates.last().unwrap().transitions.iter().map(|transition| transition.guard.clone()).collect()
}

#[test]
fn names_that_a_setting_binds_do_not_reach_the_effects() {
    let project = sketch(
        "message order | n: 1..2\ntemplate Shop\nknows Depot
        s > buy ||| t || send order(2) to Depot\ntemplate Kiosk\nknows Depot\ns > buy ||| t || send order(1) to Depot
        template Depot\nmay_wait\nvar last | 0..2\ncondition Large | has order(n) from Shop and n > 1
        s > ship ||| t || if receive order(n) from Kiosk then last := n",
    );
    for (guard, written) in [
        ("has order(n) from Shop and n > 1", "has order(n) from Shop and n > 1 or false"),
        ("state == t or has order(n) from Shop", "has order(n) from Shop or false"),
        ("Large", "Large or false"),
        ("has order(2) from Shop and has order(_) from Kiosk", "has order(2) from Shop and has order(_) from Kiosk"),
    ] {
        assert_eq!(written_guards(&project, &[["Depot", "ship", guard]]), [written]);
    }
}

#[test]
fn a_setting_that_forbids_sending_keeps_the_mailboxes() {
    let mut project = sketch(
        "message order\nmessage cancel\ntemplate Depot\nmay_wait\nvar busy | bool
        s > ship || receive any and not busy | s || busy := true
        template Shop 2\nknows Depot\nmay_wait\nbehaviour Order | send order to Depot
        s > buy | k in 1..2 || t || Order\ns > quit ||| t || send cancel to Depot\ns > rest ||| s",
    );
    let formula = "AG(Depot.inbox(Shop[2]) != order and Depot.inbox(Shop[2]) != cancel)".into();
    project.properties.push(project::Property { formula, ..Default::default() });
    let written = |settings| written_guards(&project, settings);
    assert_eq!(written(&[["Shop", "buy", "false"]]), ["false", "", ""]);
    assert_eq!(written(&[["Shop", "buy", "false"], ["Shop", "quit", "state == t"]]), ["false", "false", ""]);
    assert_eq!(written(&[["Shop", "buy(1)", "false"]]), ["k != 1", "", ""]);
    assert_eq!(
        written(&[["Shop", "buy(1)", "false"], ["Shop", "buy(2)", "false"]]),
        ["k != 1 and k != 2 or false", "", ""]
    );
    assert_eq!(
        written(&[["Shop[1]", "buy", "false"], ["Shop[1]", "quit", "false"], ["Shop[1]", "rest", "false"]]),
        ["self != Shop[1] or false", "self != Shop[1] or false", "self != Shop[1]"]
    );
}
