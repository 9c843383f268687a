//! Turns a resource into a stock that everybody draws on, opponents too.
//!
//! Bounding the opponents' budgets is undecidable, but a stock is just a bounded variable of the environment.

use indexmap::IndexMap;

use crate::diagnostic::Place;
use crate::model::{Model, ResourceId};
use crate::project::{Audience, Element, MachineId, Project, Transition, Variable};
use crate::syntax::{self, Dialect};

const SIZE_WITHOUT_CAPACITY: &str = "10";

/// What an action takes from the stock, or adds to it.
struct Use {
    amount: String,
    is_draw: bool,
    transitions: Vec<usize>,
}

/// The project with a full stock that is named after the resource, and that its costs change. If the stock does not
/// cover all draws of a round, none of them happens; production that does not fit is lost. `model` is the project's.
pub fn with_shared_stock(project: &Project, model: &Model, resource: usize) -> Result<Project, String> {
    let (stock, capacity) = (&project.resources[resource].name, project.resources[resource].capacity.trim());
    let size = if capacity.is_empty() { SIZE_WITHOUT_CAPACITY.to_owned() } else { enclosed(capacity) };
    if project.environment.variables.iter().any(|variable| variable.name == *stock) {
        return Err(format!("the environment already has a variable \"{stock}\""));
    }
    let uses = uses(project, model, resource)?;
    let total = |is_draw: bool| {
        let own = uses.iter().filter(|(_, own)| own.is_draw == is_draw);
        Vec::from_iter(own.map(|((id, action), own)| format!("{} * {}", own.amount, takers(project, *id, action))))
            .join(" + ")
    };
    let (drawn, produced, mut shared) = (total(true), total(false), project.clone());
    for ((id, _), Use { amount, is_draw, transitions }) in &uses {
        for index in transitions {
            let transition = &mut shared.machine_mut(*id).expect("uses are of drawn machines").transitions[*index];
            let effect = match is_draw {
                true => format!("{stock} -= {amount}"),
                false => format!("if {stock} + {produced} <= {size} then {stock} += {amount}"),
            };
            for outcome in &mut transition.outcomes {
                let is_blank = outcome.effects.trim().is_empty();
                outcome.effects = if is_blank { effect.clone() } else { format!("{effect}; {}", outcome.effects) };
                if *is_draw {
                    outcome.condition = both(&format!("{stock} >= {drawn}"), &outcome.condition);
                }
            }
            if *is_draw {
                transition.guard = both(&format!("{stock} >= {amount}"), &transition.guard);
            }
        }
    }
    let (name, domain) = (stock.clone(), format!("0..{size}"));
    shared.environment.variables.push(Variable {
        name,
        domain,
        initial: size,
        shown_to: Audience::All,
        ..Variable::default()
    });
    Ok(shared)
}

/// An outcome can read which actions the others take, but not what those cost. So each must have one cost.
fn uses<'p>(
    project: &'p Project,
    model: &Model,
    resource: usize,
) -> Result<IndexMap<(MachineId, &'p str), Use>, String> {
    let (mut uses, mut amounts) = (IndexMap::new(), IndexMap::new());
    for own in model.agents.iter().flat_map(|agent| &agent.moves) {
        let Place::Element(Element::Transition(id, index)) = own.origin else { continue };
        let Some(machine) = project.machine(id) else { continue };
        let (transition, name) = (&machine.transitions[index], &project.resources[resource].name);
        let cost = own.costs.iter().find(|(other, _)| *other == ResourceId::new(resource));
        let (amount, action) =
            (cost.map_or(Some(0), |(_, cost)| model.exprs.as_constant(*cost)), transition.action.as_str());
        if amount.is_none() || *amounts.entry((id, action)).or_insert(amount) != amount {
            return Err(format!("\"{action}\" does not always cost the same {name}"));
        }
        let Some(amount) = amount.filter(|amount| *amount != 0) else { continue };
        if machine.is_network {
            return Err(format!("\"{action}\" is in a sub-network, where other machines cannot see it taken"));
        }
        let text = || spelling(project, transition, name, amount);
        let entry = uses.entry((id, action)).or_insert_with(|| Use {
            amount: text(),
            is_draw: amount > 0,
            transitions: Vec::new(),
        });
        entry.transitions.extend((!entry.transitions.contains(&index)).then_some(index));
    }
    if uses.is_empty() { Err("no transition has a cost in this resource yet".to_owned()) } else { Ok(uses) }
}

/// The size of a cost: the constant that it is written as, or else its number.
fn spelling(project: &Project, transition: &Transition, resource: &str, amount: i64) -> String {
    let costs = syntax::costs(&transition.cost).unwrap_or_default();
    let written =
        costs.iter().find(|(name, _)| name.text == resource).map(|(_, node)| &transition.cost[node.span.clone()]);
    let name = written.map(|text| if amount < 0 { text.strip_prefix('-').unwrap_or_default() } else { text }.trim());
    name.filter(|name| project.constants.iter().any(|constant| constant.name == *name))
        .map_or_else(|| amount.abs().to_string(), str::to_owned)
}

/// How many agents of a machine take an action in this round.
fn takers(project: &Project, id: MachineId, action: &str) -> String {
    match project.machine(id).filter(|_| id != MachineId::Environment) {
        Some(template) if !template.count.trim().is_empty() => {
            format!("count(taker in {0}: does({0}[taker].{action}))", template.name)
        }
        single => {
            format!("(if does({}.{action}) then 1 else 0)", single.map_or("Environment", |template| &template.name))
        }
    }
}

fn both(first: &str, second: &str) -> String {
    let is_loose = |word: &str| ["or", "->", "<->"].contains(&word);
    match second.trim() {
        "" => first.to_owned(),
        text if syntax::tokens(text, Dialect::Project).any(|(_, span)| is_loose(&text[span])) => {
            format!("{first} and ({text})")
        }
        text => format!("{first} and {text}"),
    }
}

fn enclosed(text: &str) -> String {
    if text.chars().all(|character| character.is_alphanumeric() || character == '_') {
        text.to_owned()
    } else {
        format!("({text})")
    }
}
