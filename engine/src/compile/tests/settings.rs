use super::*;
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
    project.properties.push(project::Property { formula: "EF allowed(Hub.step)".into(), ..Default::default() });
    let guard = "inbox(R[2]) == bid and inbox(R[1])[2].bid.n > 1 or s.state == x and Quiet or has no from R[1] and bid";
    let configured = apply_settings(&project, &in_force(&[["Hub", "step", guard]]).settings).unwrap();
    assert_eq!(
        configured.properties[0].formula,
        "EF (Hub.inbox(R[2]) == bid and Hub.inbox(R[1])[2].bid.n > 1 or Hub.s.state == x and Hub.Quiet \
         or Hub has no from R[1] and Hub.bid)"
    );
}

#[test]
fn a_setting_for_one_sender_is_written_into_the_guard() {
    let auction = project::read(samples::AUCTION).unwrap();
    let written = |action| apply_settings(&auction, &in_force(&[["Auctioneer", action, "best == 0"]]).settings);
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
    let applied = apply_settings(&project, &std::mem::take(&mut options.settings)).unwrap();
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
