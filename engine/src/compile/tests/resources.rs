use super::*;
use crate::project::Resource;

fn shuttles(cost: &str, formula: &str) -> Result<Model, String> {
    let mut project = sketch("template S 2\nvar load | 0..2 | 2\nhome > go | | | away");
    project.resources = ["energy", "money"].map(|name| Resource { name: name.into(), ..Resource::default() }).into();
    project.templates[0].transitions[0].cost = cost.into();
    let options = Options { formulas: vec![formula.into()], ..Options::default() };
    compile(&project, &options).map_err(|mistakes| mistakes[0].message.clone())
}

fn budget(formula: &str) -> String {
    let described = |model: Model| model.describe(model.properties[0].formula.as_ref().unwrap());
    shuttles("", formula).map_or_else(|mistake| mistake, described)
}

#[test]
fn a_cost_may_read_the_view_and_may_be_production() {
    let model = shuttles("money = -1, energy: 1 + load", "true").unwrap();
    let state = explore(&model).states.pop_first().unwrap();
    let costs = model.agents[1].moves[0].costs.iter();
    let costs = costs.map(|(resource, cost)| (model.resources[*resource].name.as_str(), model.value(*cost, &state)));
    assert_eq!(Vec::from_iter(costs), [("energy", 3), ("money", -1)]);
}

#[test]
fn mistakes_in_a_cost_are_named() {
    assert_eq!(shuttles("enrgy: 1", "true").unwrap_err(), "there is no resource \"enrgy\"");
    assert_eq!(shuttles("money: 1, money: 2", "true").unwrap_err(), "\"money\" already has a cost here");
}

#[test]
fn amounts_are_pooled_or_held() {
    assert_eq!(budget("<S : energy=2*3, money=inf> X true"), "<S[1], S[2] : energy=6> X true");
    assert_eq!(budget("<S : S.energy=?> X true"), "<S[1], S[2] : S[1].energy=?, S[2].energy=?> X true");
    assert_eq!(budget("<S[1] : money=1, remaining> X true"), "<S[1] : money=1, energy=remaining> X true");
}

#[test]
fn mistakes_in_a_budget_are_named() {
    assert_eq!(budget("<S : energy=-1> X true"), "a budget cannot be negative, and this is -1");
    assert_eq!(
        budget("<S[1] : S[2].energy=1> X true"),
        "\"S[2]\" is not in the coalition, and a bound on opponents makes checking undecidable"
    );
    assert_eq!(budget("<S : energy=1, S[1].energy=1> X true"), "\"S[1].energy\" already has an amount in this budget");
}
