//! Completion, menus and fixes.

use super::rename::WORKS;
use super::{DISTRIBUTOR, read};
use crate::assist::choices::HIDDEN;
use crate::assist::{Fix, Site, choices, complete};
use crate::compile::compile;
use crate::project::{Audience, Element, Field, MachineId, Project};
use crate::source::Options;

const GO: Element = Element::Transition(MachineId::Template(0), 0);

#[track_caller]
fn check(element: Element, field: Field, typed: &str, expected: &str) {
    let completion = complete(&read(WORKS), element, field, typed, typed.len());
    assert_eq!(Vec::from_iter(completion.candidates.into_iter().map(|candidate| candidate.text)).join(" "), expected);
}

#[test]
fn completion_offers_what_is_in_scope() {
    let (outcome, property) = (Element::Outcome(MachineId::Template(0), 0, 0), Element::Property(0));
    check(GO, Field::Guard, "l", "load light");
    check(outcome, Field::Condition, "l", "load last light");
    check(GO, Field::Guard, "light == g", "green");
    check(outcome, Field::Condition, "does(R[load + 1].", "go stop");
    check(property, Field::Formula, "forall robot in R: AG(rob", "robot");
    check(property, Field::Formula, "forall a, b in S: AG(a.", "away idle load");
    check(property, Field::Formula, "AG holder.b", "busy");
    check(property, Field::Formula, "exists c in Co", "Colour");
    check(Element::Reaction(MachineId::Environment, 0), Field::On, "any S.", "stop");
    check(Element::Reaction(MachineId::Environment, 0), Field::Effects, "holder := i.l", "load");
}

#[test]
fn every_offered_condition_and_effect_compiles() {
    let project = read(WORKS);
    let outcome = Element::Outcome(MachineId::Template(0), 0, 0);
    let fields = [
        (GO, Field::Guard),
        (outcome, Field::Condition),
        (outcome, Field::Effects),
        (Element::Proposition(0), Field::Text),
    ];
    let offers = fields.map(|(element, field)| (Site::Field(element, field), choices(&project, element, field)));
    for (site, offered) in offers {
        assert!(offered.len() >= 4, "{site:?}");
        for choice in offered {
            let mut filled = project.clone();
            site.text_mut(&mut filled).unwrap().clone_from(&choice.text);
            if choice.group == HIDDEN {
                filled = fixed(&filled).1;
            }
            assert_eq!(compile(&filled, &Options::default()).err(), None, "{choice:?}");
        }
    }
}

fn fixed(project: &Project) -> (String, Project) {
    let fix = Fix::of(&compile(project, &Options::default()).unwrap_err()[0]).expect("the problem has a fix");
    let fixed = fix.apply(project).unwrap();
    assert_eq!(compile(&fixed, &Options::default()).err(), None);
    (fix.title(), fixed)
}

#[test]
fn fixes_repair_the_project() {
    let with_guard = |guard: &str, audience| {
        let mut project = read(DISTRIBUTOR);
        project.templates[0].transitions[0].guard = guard.to_owned();
        project.environment.variables[1].shown_to = audience;
        project
    };
    assert_eq!(
        fixed(&with_guard("not goo", Audience::Owner)),
        ("Change to go".into(), with_guard("not go", Audience::Owner))
    );
    assert_eq!(
        fixed(&with_guard("go", Audience::Nobody)),
        ("Show go to its owner".into(), with_guard("go", Audience::Owner))
    );
    assert_eq!(
        fixed(&with_guard("go[1]", Audience::Owner)).1,
        with_guard("go[1]", Audience::Templates(vec!["Receiver".into()]))
    );
    let mut project = read(DISTRIBUTOR);
    project.templates[0].states[0].initial = false;
    assert_eq!(fixed(&project).1, read(DISTRIBUTOR));
}
