//! What `cellwright check` says about strategies.

use std::sync::Arc;

use cellwright_engine::budget::ANY_LEVEL;
use cellwright_engine::check::{Answer, Detail, Engine, Report, Verdict};
use cellwright_engine::control::Control;
use cellwright_engine::model::{Model, PropertyId};
use cellwright_engine::step::{Entry, Trace};
use cellwright_engine::strategy::{self, Effort, Finding, Position, Reply, Request, Side, Strategy};
use serde_json::{Value, json};

use crate::describe::traces;

/// A property's position in the report, and its strategies or why there are none.
pub type Found = (usize, Result<Vec<Strategy>, String>);

/// Adds what is to be said below the verdicts of strategy formulas.
pub fn annotate(model: &Model, report: &mut Report) {
    for (property, answer) in &mut report.properties {
        if answer.detail.is_none() && has_strategies(model, *property, answer) {
            let own_views = strategy::own_views(model, *property).filter(|_| answer.verdict == Verdict::Holds);
            answer.detail = Some(Detail::Strategy(Arc::new(Finding { own_views })));
        }
    }
}

fn has_strategies(model: &Model, property: PropertyId, answer: &Answer) -> bool {
    matches!(answer.verdict, Verdict::Holds | Verdict::Fails | Verdict::Value)
        && strategy::is_about_strategies(model, property)
}

/// For least budgets, the strategy of each.
pub fn find(model: &Arc<Model>, report: &Report, engine: Engine, control: &Control) -> Vec<Found> {
    let properties = report.properties.iter().enumerate();
    let with_strategies = properties.filter(|(_, (property, answer))| has_strategies(model, *property, answer));
    let of = |property| {
        strategy::find(model, &Request { property, amounts: Vec::new(), effort: Effort::FULL, engine }, control)
    };
    with_strategies.map(|(index, (property, _))| (index, of(*property))).collect()
}

pub fn to_lines(model: &Model, report: &Report, found: &[Found]) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, strategies) in found {
        let name = &model.properties[report.properties[*index].0].name;
        lines.extend(
            strategies
                .as_ref()
                .err()
                .into_iter()
                .flat_map(|reason| [String::new(), format!("No strategy for {name}: {reason}.")]),
        );
        for strategy in strategies.iter().flatten() {
            lines.extend([String::new(), format!("Strategy for {name}"), strategy.caption(model)]);
            for start in &strategy.starts {
                if !start.lead_in.rounds.is_empty() {
                    lines.extend(traces::to_lines(model, &start.lead_in, &[]));
                }
                lines.push(format!("  start at {}", start.position));
            }
            lines.extend(
                strategy
                    .positions
                    .iter()
                    .enumerate()
                    .flat_map(|(number, at)| position_lines(model, strategy, number, at)),
            );
        }
    }
    lines
}

fn position_lines(model: &Model, strategy: &Strategy, number: usize, position: &Position) -> Vec<String> {
    let entries = Entry::all(model).into_iter();
    let values = entries.map(|entry| format!("{} = {}", entry.name(model), entry.value(model, &position.state)));
    let sign = if strategy.winner == Side::Coalition { ">=" } else { "<=" };
    let levels = strategy.accounts.iter().zip(&position.levels).filter(|(_, level)| **level != ANY_LEVEL);
    let levels = levels.map(|(account, level)| format!("{} {sign} {level}", account.name));
    let facts = values.chain(levels).chain(position.rounds_left.map(|rounds| format!("rounds left = {rounds}")));
    let mut deeds = Vec::from_iter(position.ending.map(|ending| ending.describe().to_owned()));
    for turn in &position.turns {
        let Reply { round, .. } = &turn.replies[0];
        let (own, other) = (strategy.own_actions(model, round), strategy.other_actions(model, round));
        let next = Vec::from_iter(turn.replies.iter().map(|reply| reply.position.to_string())).join(" or ");
        deeds.push(match strategy.winner {
            Side::Coalition => format!("do {own}, and go to {next}"),
            Side::Opponents => format!("against {other}: do {own}, and go to {next}"),
        });
    }
    deeds.extend(deeds.is_empty().then(|| "the coalition has no move that it can make".to_owned()));
    let heading = format!("  {number:<5} {}", Vec::from_iter(facts).join(", "));
    [heading].into_iter().chain(deeds.iter().map(|deed| format!("  {:5}   {deed}", ""))).collect()
}

pub fn add_to_json(check: &mut Value, model: &Model, found: &[Found]) {
    for (index, strategies) in found {
        let property = &mut check["properties"][*index];
        match strategies {
            Ok(strategies) => property["strategies"] = strategies.iter().map(|own| to_json(model, own)).collect(),
            Err(reason) => property["no_strategy"] = reason.as_str().into(),
        }
    }
}

fn to_json(model: &Model, strategy: &Strategy) -> Value {
    let levels = |levels: &[i64]| -> Value {
        let names = strategy.accounts.iter().map(|account| account.name.as_str());
        names.zip(levels.iter().map(|level| Some(*level).filter(|level| *level != ANY_LEVEL))).collect()
    };
    let positions = strategy.positions.iter().map(|position| {
        let replies = position.turns.iter().flat_map(|turn| &turn.replies);
        let rounds = replies
            .map(|reply| json!({"actions": model.actions_in(&position.state, &reply.round).collect::<Value>(), "next": reply.position}));
        json!({
            "state": traces::to_json(model, &Trace::starting_at(position.state.clone()))["states"][0],
            "levels": levels(&position.levels),
            "rounds_left": position.rounds_left,
            "ending": position.ending.map(|ending| ending.describe()),
            "rounds": rounds.collect::<Value>(),
        })
    });
    let starts = strategy
        .starts
        .iter()
        .map(|start| json!({"position": start.position, "trace": traces::to_json(model, &start.lead_in)}));
    json!({
        "formula": strategy.formula,
        "winner": if strategy.winner == Side::Coalition { "coalition" } else { "opponents" },
        "budget": levels(&strategy.budget),
        "starts": starts.collect::<Value>(),
        "positions": positions.collect::<Value>(),
    })
}
