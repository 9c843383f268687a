//! Texts that name actions, such as `does(Robot[i].pass(2))`.

use super::context::{Access, Context, Subject};
use super::types::{candidates, select};
use super::{Checked, Reported, all};
use crate::model::{ActionId, ExprId};
use crate::syntax::{ActionText, INBOX, Kind, Name, Node, SIZE};

/// Some actions of one name, as a text picks them.
struct Selection<'p> {
    name: &'p str,
    /// Each with the condition that the arguments pick it. A bare name picks all, and has none.
    chosen: Option<Vec<(ActionId, ExprId)>>,
}

impl<'p> Context<'_, 'p> {
    pub fn call(&mut self, node: &Node, callee: &Node, arguments: &[Node]) -> Checked<ExprId> {
        let message = match (callee.as_name(), arguments, self.access) {
            (Some("does"), [action], Access::Round) => return self.does(action),
            (Some("does"), [_], _) => "only outcomes and reactions can read the round's actions",
            (Some("does" | "allowed"), [] | [_, _, ..], _) => "this takes one action, such as \"Robot[1].leave\"",
            (Some("allowed"), ..) => "only a formula can read a setting, and not inside a value",
            (name, ..) => {
                let error = self.diagnostic(&callee.span, format!("unknown function {}", self.quote(&callee.span)));
                let known = ["does", "allowed", "count", INBOX, SIZE].map(str::to_owned);
                return Err(self.compiler.misspelt(error, name.unwrap_or_default(), |_| {
                    known.into_iter().filter(|known| Some(known.as_str()) != name).collect()
                }));
            }
        };
        Err(self.error(&node.span, message))
    }

    pub fn split_action<'n, 't>(&mut self, node: &'n Node<'t>) -> Checked<ActionText<'n, 't>> {
        node.as_action().ok_or_else(|| self.error(&node.span, "expected an action, such as \"Robot[1].leave\""))
    }

    /// The name of one of a machine's actions, checked against the number of arguments it is given.
    pub fn action_name(&mut self, blueprint: usize, name: &Name, arguments: usize) -> Checked<&'p str> {
        let machine = &self.compiler.blueprints[blueprint];
        let Some((found, family)) = machine.repertoire.families.get_key_value(name.text) else {
            let error = self.diagnostic(&name.span, format!("{} has no action \"{}\"", machine.name, name.text));
            return Err(self.compiler.misspelt(error, name.text, |compiler| {
                compiler.blueprints[blueprint].repertoire.families.keys().map(|name| (*name).to_owned()).collect()
            }));
        };
        match family.signature.as_ref().map(Vec::len) {
            _ if family.is_broken => Err(Reported),
            Some(wanted) if arguments != 0 && arguments != wanted => {
                let plural = if wanted == 1 { "" } else { "s" };
                Err(self.error(&name.span, format!("\"{found}\" has {wanted} parameter{plural}, not {arguments}")))
            }
            _ => Ok(found),
        }
    }

    /// The actions that a name and constant arguments pick. There is at least one, if arguments are given.
    pub fn fixed_actions(&mut self, blueprint: usize, name: &Name, arguments: &[Node]) -> Checked<Vec<ActionId>> {
        let access = std::mem::replace(&mut self.access, Access::Constant);
        let selection = self.selection(blueprint, name, arguments);
        self.access = access;
        let Selection { name: found, chosen } = selection?;
        match chosen {
            None => Ok(self.compiler.blueprints[blueprint].repertoire.families[found].members.clone()),
            Some(chosen) if chosen.is_empty() => {
                Err(self.error(&name.span, format!("\"{found}\" never has these arguments")))
            }
            Some(chosen) => Ok(chosen.into_iter().map(|(action, _)| action).collect()),
        }
    }

    fn selection(&mut self, blueprint: usize, name: &Name, arguments: &[Node]) -> Checked<Selection<'p>> {
        let found = self.action_name(blueprint, name, arguments.len())?;
        if arguments.is_empty() {
            return Ok(Selection { name: found, chosen: None });
        }
        let signature = self.compiler.blueprints[blueprint].repertoire.families[found].signature.clone();
        let values =
            all(arguments.iter().zip(signature.unwrap_or_default()).map(|(node, kind)| self.typed(node, kind)))?;
        let (repertoire, exprs) = (&self.compiler.blueprints[blueprint].repertoire, &mut self.compiler.model.exprs);
        let family = &repertoire.families[found];
        let constants: Option<Vec<i64>> = values.iter().map(|value| exprs.as_constant(*value)).collect();
        let chosen: Vec<_> = match constants {
            Some(constants) => {
                Vec::from_iter(family.by_arguments.get(&constants).map(|action| (*action, ExprId::TRUE)))
            }
            None => Vec::from_iter(family.members.iter().map(|action| {
                let pairs = values.iter().zip(&repertoire.actions[*action].arguments);
                let tests: Vec<ExprId> = pairs.map(|(value, wanted)| exprs.equal_to(*value, *wanted)).collect();
                (*action, exprs.and(tests))
            })),
        };
        Ok(Selection { name: found, chosen: Some(chosen) })
    }

    fn does(&mut self, node: &Node) -> Checked<ExprId> {
        let (agent, name, arguments) = self.split_action(node)?;
        let (blueprint, number) =
            self.agent(agent.unwrap_or(&Node { kind: Kind::Myself, span: name.span.clone(), parenthesized: false }))?;
        let selection = self.selection(blueprint, &name, arguments)?;
        let numbers = self.compiler.blueprints[blueprint].numbers();
        let numbers = candidates(self.exprs(), number, numbers);
        let actions = selection.chosen.as_ref().map_or(1, Vec::len);
        self.spend((numbers.high - numbers.low + 1) as u64 * actions as u64, &node.span)?;
        let options: Vec<ExprId> = (numbers.low..=numbers.high)
            .map(|number| self.takes_any(Subject { blueprint, number }, &selection))
            .collect();
        Ok(select(self.exprs(), number, numbers, &mut |_, number| options[(number - numbers.low) as usize]))
    }

    fn takes_any(&mut self, subject: Subject, selection: &Selection<'p>) -> ExprId {
        let Some(chosen) = &selection.chosen else { return self.compiler.takes(subject, selection.name, None) };
        let options = Vec::from_iter(chosen.iter().map(|(action, condition)| {
            let takes = self.compiler.takes(subject, selection.name, Some(*action));
            self.exprs().and([*condition, takes])
        }));
        self.exprs().or(options)
    }
}
