//! What a controller must know to look a setting up, under names that mean something on the shop floor.

use rustc_hash::FxHashMap;

use crate::floor::as_rule;
use crate::model::{Domain, Model, VarId};
use crate::synthesis::FoundSetting;

pub struct Input {
    /// Its position in the setting's views.
    pub column: usize,
    pub variable: VarId,
    pub name: String,
}

/// The agent's view. A traffic rule is for one place, so it needs no input for that, and names what is sensed there.
pub fn inputs(model: &Model, setting: &FoundSetting) -> Vec<Input> {
    // Synthesis may have put the columns in another order than the view's.
    let view = model.agents[setting.agents[0]].view.iter();
    let variables = FxHashMap::from_iter(view.map(|seen| (&seen.spelling, seen.variable)));
    let all = setting.columns.iter().enumerate();
    let all = all.map(|(column, name)| Input { column, variable: variables[name], name: name.clone() });
    let at_lane = model.floor.as_deref().filter(|plant| plant.is_rule(setting)).and_then(|plant| {
        Some((plant, plant.vehicle(setting.agents[0])?, plant.network.number(&as_rule(&setting.text)?.from)?))
    });
    let Some((plant, vehicle, position)) = at_lane else { return all.collect() };
    let range = setting.agents.iter().filter_map(|agent| Some(plant.vehicle(*agent)?.duty.range)).max();
    let named = |input: Input| {
        let Some(sensor) = vehicle.variables.sensors.iter().position(|own| *own == input.variable) else {
            return (input.variable != vehicle.variables.place).then_some(input);
        };
        let (cell, _) = plant.sights[vehicle.fleet][position].get(sensor).filter(|(_, far)| Some(*far) <= range)?;
        let reading = if model.variables[input.variable].domain == Domain::Boolean { "occupied" } else { "load" };
        Some(Input { name: format!("{reading}({})", plant.network.cell_name(*cell)), ..input })
    };
    all.filter_map(named).collect()
}
