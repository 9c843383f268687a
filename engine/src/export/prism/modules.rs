//! Splits a model into modules that draw independently, and labels their commands with joint moves.
//!
//! Updates that read each other's outcomes share a module. In a decision process, all modules take
//! each round together, under a label that says as much of each agent's move as other modules read.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::index_vec;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::commands::{self, Picks};
use super::spelling::Speller;
use super::{Checked, Kind, inexpressible};
use crate::chance::Substitution;
use crate::diagnostic::Place;
use crate::model::{AgentId, Expr, ExprId, Model, MoveId, Timing, UpdateId, VarId};

const MAX_COMMANDS: usize = 200_000;

struct Module {
    updates: Vec<UpdateId>,
    /// The agents whose outcomes it draws.
    agents: Vec<AgentId>,
    expressions: Vec<ExprId>,
    variables: Vec<VarId>,
}

/// The moves that each agent may make under a label. One that is left out does not act.
struct Label {
    name: String,
    moves: BTreeMap<AgentId, Vec<MoveId>>,
}

struct Writer<'s> {
    speller: &'s mut Speller,
    kind: Kind,
    commands: usize,
}

pub fn write(speller: &mut Speller, kind: Kind) -> Checked<String> {
    let modules = modules(&speller.model)?;
    let mut writer = Writer { speller, kind, commands: 0 };
    let mut parts = if kind == Kind::Game { writer.game(&modules)? } else { writer.process(&modules)? };
    if speller.start.is_none() {
        parts.push(format!("init {} endinit\n", speller.condition(speller.model.initial)?));
    }
    Ok(parts.join("\n"))
}

/// No other name has two underscores in a row.
pub fn player(agent: AgentId) -> String {
    format!("player__{}", agent.index())
}

fn modules(model: &Model) -> Checked<Vec<Module>> {
    let expressions = |update: UpdateId| {
        let rules = model.updates[update].rules.iter();
        let chances = rules.clone().flat_map(|rule| rule.chance).flat_map(|it| [it.numerator, it.denominator]);
        let values = rules.clone().flat_map(|rule| &rule.assignments).map(|(_, value)| *value);
        rules.map(|rule| rule.when).chain(chances).chain(values)
    };
    let mut linked = UnionFind::new(model.updates.len());
    let is_needed = |id: &UpdateId| id.index() < model.agents.len() || !model.updates[*id].rules.is_empty();
    let updates = Vec::from_iter(model.updates.indices().filter(is_needed));
    for &id in &updates {
        if let (true, Some(second)) = (id.index() >= model.agents.len(), model.updates[id].rules.get(1)) {
            return Err(inexpressible(&second.origin, "a choice among writes to a shared variable"));
        }
        model.exprs.reads(expressions(id)).fired.iter().for_each(|other| _ = linked.union(id.index(), other.index()));
    }
    let mut groups: IndexMap<usize, Vec<UpdateId>> = IndexMap::new();
    updates.into_iter().for_each(|id| groups.entry(linked.find(id.index())).or_default().push(id));
    let module = |updates: Vec<UpdateId>| Module {
        agents: updates.iter().map(|id| AgentId::new(id.index())).filter(|id| *id < model.agents.len()).collect(),
        expressions: updates.iter().flat_map(|id| expressions(*id)).collect(),
        variables: updates.iter().flat_map(|id| model.updates[*id].variables()).collect(),
        updates,
    };
    let mut modules = Vec::from_iter(groups.into_values().map(module));
    let written = BTreeSet::from_iter(modules.iter().flat_map(|module| module.variables.clone()));
    modules[0].variables.extend(model.variables.indices().filter(|variable| !written.contains(variable)));
    // A variable with one value is never read, and PRISM has no such range.
    let varies = |variable: &VarId| model.variables[*variable].domain.bounds().only().is_none();
    modules.iter_mut().for_each(|module| module.variables.retain(varies));
    Ok(modules)
}

fn possible_moves(model: &Model, agent: AgentId) -> Vec<MoveId> {
    let moves = &model.agents[agent].moves;
    moves.indices().filter(|id| moves[*id].guard != ExprId::FALSE).collect()
}

fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Checked<Vec<Vec<T>>> {
    lists.into_iter().try_fold(vec![Vec::new()], |starts: Vec<Vec<T>>, list| {
        if starts.len() * list.len() > MAX_COMMANDS {
            return Err(too_large());
        }
        Ok(starts
            .iter()
            .flat_map(|start| list.iter().map(|last| [start, std::slice::from_ref(last)].concat()))
            .collect())
    })
}

fn too_large() -> crate::diagnostic::Diagnostic {
    let construct = format!("this many agents that see each other's actions in {MAX_COMMANDS} commands");
    inexpressible(&Place::Whole, &construct).with_remedy("export fewer of them")
}

impl Writer<'_> {
    fn process(&mut self, modules: &[Module]) -> Checked<Vec<String>> {
        let is_interleaved = self.speller.model.timing == Timing::Interleaved;
        let labels = if is_interleaved { self.turns() } else { self.joint_moves(modules)? };
        let mut parts = Vec::new();
        for module in modules {
            let mut lines = Vec::new();
            for Label { name, moves } in &labels {
                let mut picks = index_vec![None; self.speller.model.agents.len()];
                moves.iter().for_each(|(agent, moves)| picks[*agent] = Some(moves[0]));
                let acting = Vec::from_iter(module.agents.iter().copied().filter(|agent| moves.contains_key(agent)));
                for own in product(acting.iter().map(|agent| moves[agent].clone()))? {
                    acting.iter().zip(own).for_each(|(agent, own)| picks[*agent] = Some(own));
                    // An agent's own module must have a command for its move, as that holds the guard.
                    lines.extend(self.commands(module, name, &picks, &acting, !acting.is_empty())?);
                }
            }
            parts.push(self.module(module, lines));
        }
        Ok(parts)
    }

    fn turns(&mut self) -> Vec<Label> {
        let mut labels = Vec::new();
        for agent in self.speller.model.agents.indices() {
            for picked in possible_moves(&self.speller.model, agent) {
                labels.push(Label { name: self.move_name(agent, picked), moves: [(agent, vec![picked])].into() });
            }
        }
        labels
    }

    fn joint_moves(&mut self, modules: &[Module]) -> Checked<Vec<Label>> {
        let (model, mut sorts) = (&mut self.speller.model, Vec::new());
        for agent in model.agents.indices() {
            let is_reader = |it: &&Module| {
                !it.agents.contains(&agent) && model.exprs.reads(it.expressions.clone()).picks.contains(&agent)
            };
            let foreign = Vec::from_iter(modules.iter().filter(is_reader).flat_map(|module| &module.expressions));
            let mut alike: IndexMap<Vec<ExprId>, Vec<MoveId>> = IndexMap::new();
            for picked in possible_moves(model, agent) {
                let mut round = Substitution::new(|leaf: &Expr| match *leaf {
                    Expr::Picked(picker, other) if picker == agent => Some((other == picked).into()),
                    _ => None,
                });
                let seen = foreign.iter().map(|expression| round.apply(&mut model.exprs, **expression)).collect();
                alike.entry(seen).or_default().push(picked);
            }
            sorts.push(Vec::from_iter(alike.into_values()));
        }
        let label = |moves: Vec<Vec<MoveId>>| Label {
            name: self.speller.names.fresh("step"),
            moves: (0..).map(AgentId::new).zip(moves).collect(),
        };
        Ok(product(sorts)?.into_iter().map(label).collect())
    }

    /// Each agent is a player whose module only offers its moves. The other modules react to those.
    fn game(&mut self, modules: &[Module]) -> Checked<Vec<String>> {
        let (mut players, mut parts, mut names) = (String::new(), Vec::new(), BTreeMap::new());
        for agent in self.speller.model.agents.indices() {
            let own = self.speller.names.fresh(&format!("{} moves", self.speller.model.agents[agent].name));
            players += &format!("player {} {own} endplayer\n", player(agent));
            let mut text = format!("module {own}\n");
            for picked in possible_moves(&self.speller.model, agent) {
                let (name, guard) = (self.move_name(agent, picked), self.guard(agent, picked));
                text += &format!("  [{name}] {} -> true;\n", self.speller.condition(guard)?);
                names.insert((agent, picked), name);
            }
            parts.push(text + "endmodule\n");
        }
        for module in modules.iter().filter(|module| !module.variables.is_empty()) {
            let (model, mut lines) = (&self.speller.model, Vec::new());
            let mut read = Vec::from_iter(model.exprs.reads(module.expressions.clone()).picks);
            read.extend(read.is_empty().then_some(AgentId::new(0)));
            let mut picks = index_vec![None; model.agents.len()];
            for joint in product(read.iter().map(|agent| possible_moves(model, *agent)))? {
                read.iter().zip(&joint).for_each(|(agent, picked)| picks[*agent] = Some(*picked));
                let label = Vec::from_iter(read.iter().copied().zip(joint).map(|picked| names[&picked].as_str()));
                let acting = Vec::from_iter(module.agents.iter().copied().filter(|agent| read.contains(agent)));
                lines.extend(self.commands(module, &label.join(", "), &picks, &acting, false)?);
            }
            parts.push(self.module(module, lines));
        }
        parts.insert(0, players);
        Ok(parts)
    }

    /// Without `is_needed`, there are none if none of them changes anything.
    fn commands(
        &mut self,
        module: &Module,
        label: &str,
        picks: &Picks,
        acting: &[AgentId],
        is_needed: bool,
    ) -> Checked<Vec<String>> {
        let guards = Vec::from_iter(acting.iter().filter_map(|agent| Some(self.guard(*agent, picks[*agent]?))));
        let guard = self.speller.model.exprs.and(guards);
        let commands = commands::write(self.speller, &module.updates, picks, guard, self.kind == Kind::Process)?;
        self.commands += commands.len();
        if self.commands > MAX_COMMANDS {
            return Err(too_large());
        }
        if !is_needed && commands.iter().all(|(_, effect)| effect.is_none()) {
            return Ok(Vec::new());
        }
        let line = |(guard, effect): (String, Option<String>)| {
            format!("[{label}] {guard} -> {};", effect.as_deref().unwrap_or("true"))
        };
        Ok(commands.into_iter().map(line).collect())
    }

    fn module(&mut self, module: &Module, commands: Vec<String>) -> String {
        let speller = &mut *self.speller;
        let name = match (module.agents.first(), module.variables.first()) {
            (Some(agent), _) => speller.model.agents[*agent].name.clone(),
            (None, variable) => variable.map_or_else(String::new, |variable| speller.variables[*variable].clone()),
        };
        let name = speller.names.fresh(&format!("{name} module"));
        let declarations = module.variables.iter().map(|variable| speller.declaration(*variable));
        format!(
            "module {name}\n{}endmodule\n",
            String::from_iter(declarations.chain(commands).map(|line| format!("  {line}\n")))
        )
    }

    fn guard(&mut self, agent: AgentId, picked: MoveId) -> ExprId {
        let Model { exprs, agents, .. } = &mut self.speller.model;
        exprs.and([agents[agent].moves[picked].guard, agents[agent].action_of(picked).allowed])
    }

    fn move_name(&mut self, agent: AgentId, picked: MoveId) -> String {
        let agent = &self.speller.model.agents[agent];
        self.speller.names.fresh(&format!("{} {}", agent.name, agent.action_of(picked).label()))
    }
}
