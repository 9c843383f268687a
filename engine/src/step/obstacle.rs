//! Why an agent cannot take an action: the part of its guard that is false, and the values that
//! make it so. It is read back from the checked model, so it names the very instance of a
//! quantifier or element of an array, in every language.

use super::Entry;
use crate::model::{
    Agent, AgentId, Arithmetic, Bounds, Expr, ExprId, MailboxId, Model, MoveId, State, VarId, shortened,
};

/// Parts of a condition that are nested more deeply are left out.
const DEEPEST: usize = 5;

/// A move that an agent cannot make, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub blocked: MoveId,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Such as `needs stock > 0, but stock is 0`.
    Guard(String),
    /// The guard holds, and a config-setting forbids the action.
    Setting,
}

struct Reading<'a> {
    model: &'a Model,
    agent: &'a Agent,
    state: &'a State,
    /// The variables that say which drawn state the agent is in, or where a vehicle is.
    places: Vec<VarId>,
}

impl Model {
    /// One for each action that leaves the state which the agent is in, and that it cannot take.
    pub fn obstacles<'a>(&'a self, id: AgentId, state: &'a State) -> impl Iterator<Item = Obstacle> {
        let agent = &self.agents[id];
        let nested = self.nests.get(&id).into_iter().flatten().map(|nest| nest.location);
        let on_floor = self.floor.as_ref().and_then(|plant| plant.vehicle(id)).map(|vehicle| vehicle.variables.place);
        let reading = Reading {
            model: self,
            agent,
            state,
            places: agent.location.into_iter().chain(nested).chain(on_floor).collect(),
        };
        let mut is_settled = vec![false; agent.actions.len()];
        self.legal_moves(id, state).into_iter().for_each(|legal| is_settled[agent.moves[legal].action.index()] = true);
        agent.moves.iter_enumerated().filter_map(move |(blocked, offer)| {
            let is_fallback = offer.transitions.is_empty() && agent.actions[offer.action].name == "wait";
            if is_fallback || is_settled[offer.action.index()] || reading.given_place(offer.guard).high == 0 {
                return None;
            }
            is_settled[offer.action.index()] = true;
            let cause = if self.holds(offer.guard, state) { Cause::Setting } else { reading.cause(offer.guard) };
            Some(Obstacle { blocked, cause })
        })
    }

    /// Sentences on what holds an agent up in a deadlock, each with the move that it is about.
    pub fn blockage<'a>(&'a self, id: AgentId, state: &'a State) -> impl Iterator<Item = (Option<MoveId>, String)> {
        let (agent, mut obstacles) = (&self.agents[id], self.obstacles(id, state).peekable());
        let idle = self.legal_moves(id, state).into_iter().find(|legal| !agent.moves[*legal].transitions.is_empty());
        let other = match idle {
            Some(idle) => Some(format!("can {}, which changes nothing", agent.action_of(idle).label())),
            None => obstacles.peek().is_none().then(|| "has no transition that it could take from here".to_owned()),
        };
        let blocked = obstacles.map(move |Obstacle { blocked, cause }| {
            (Some(blocked), format!("cannot {}: {cause}", self.describe_move(state, id, blocked)))
        });
        let all = blocked.chain(other.map(|other| (idle, other)));
        all.map(move |(about, predicate)| (about, format!("{} {predicate}.", agent.name)))
    }
}

impl std::fmt::Display for Cause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Guard(need) => write!(f, "it {need}"),
            Self::Setting => f.write_str("a config-setting forbids it"),
        }
    }
}

impl Reading<'_> {
    fn cause(&self, guard: ExprId) -> Cause {
        let mut read = Vec::new();
        let need = self.unmet(guard, true, 0, &mut read);
        let mut entries: Vec<Entry> = read.into_iter().map(|read| Entry::holding(self.model, read)).collect();
        entries.sort_unstable();
        entries.dedup();
        let facts = shortened(entries.into_iter().map(|entry| self.fact(entry)), ", ");
        Cause::Guard(if facts.is_empty() { format!("needs {need}") } else { format!("needs {need}, but {facts}") })
    }

    fn fact(&self, entry: Entry) -> String {
        let value = entry.value(self.model, self.state);
        match entry {
            Entry::Variable(variable) => format!("{} is {value}", self.name(variable)),
            Entry::Mailbox(mailbox) => format!("inbox({}) is {value}", self.sender(mailbox)),
        }
    }

    /// What an expression can be in the agent's present drawn state, whatever else holds.
    fn given_place(&self, id: ExprId) -> Bounds {
        match &self.model.exprs[id] {
            Expr::Variable(variable) if self.places.contains(variable) => Bounds::exactly(self.state[*variable]),
            Expr::Variable(_) => self.model.exprs.bounds(id),
            other => other.bounds(|operand| self.given_place(operand)),
        }
    }

    /// What would give a condition the truth value that it lacks. Notes the variables that it names.
    fn unmet(&self, id: ExprId, wanted: bool, depth: usize, read: &mut Vec<VarId>) -> String {
        let holds = |part: ExprId| self.model.holds(part, self.state);
        match &self.model.exprs[id] {
            _ if depth > DEEPEST => "…".to_owned(),
            Expr::If(condition, then, otherwise) => match if holds(*condition) { *then } else { *otherwise } {
                ExprId::TRUE | ExprId::FALSE => self.unmet(*condition, !holds(*condition), depth, read),
                taken => self.unmet(taken, wanted, depth, read),
            },
            Expr::Not(operand) => self.unmet(*operand, !wanted, depth, read),
            Expr::And(parts) | Expr::Or(parts) if matches!(self.model.exprs[id], Expr::And(_)) == wanted => {
                // Later parts may mean nothing without the first that fails.
                let first = parts.iter().find(|part| holds(**part) != wanted).unwrap_or(&parts[0]);
                self.unmet(*first, wanted, depth, read)
            }
            Expr::And(parts) | Expr::Or(parts) => {
                let hopeful = parts.iter().filter(|part| self.given_place(**part).contains(wanted.into()));
                shortened(hopeful.map(|part| self.unmet(*part, wanted, depth + 1, read)), " or ")
            }
            Expr::Variable(variable) => self.test(*variable, 1, wanted, read),
            Expr::Equal(left, right) => match self.comparison(*left, *right) {
                Some((variable, value)) => self.test(variable, value, wanted, read),
                None => self.relation(*left, if wanted { "==" } else { "!=" }, *right, read),
            },
            Expr::Less(left, right) if self.model.exprs.as_constant(*left).is_some() => {
                self.relation(*right, if wanted { ">" } else { "<=" }, *left, read)
            }
            Expr::Less(left, right) => self.relation(*left, if wanted { "<" } else { ">=" }, *right, read),
            _ => {
                read.extend(self.model.exprs.reads([id]).variables);
                "other values".to_owned()
            }
        }
    }

    /// A variable and the value that it is compared with, in either order.
    fn comparison(&self, left: ExprId, right: ExprId) -> Option<(VarId, i64)> {
        let (exprs, sides) = (&self.model.exprs, [self.branch_taken(left), self.branch_taken(right)]);
        [sides, [sides[1], sides[0]]].into_iter().find_map(|[tested, constant]| {
            let (Expr::Variable(variable), value) = (&exprs[tested], exprs.as_constant(constant)?) else { return None };
            exprs.bounds(tested).contains(value).then_some((*variable, value))
        })
    }

    fn test(&self, variable: VarId, value: i64, is_equal: bool, read: &mut Vec<VarId>) -> String {
        if self.model.is_sensor(variable) && !is_equal {
            return "room there".to_owned();
        }
        read.push(variable);
        let (model, bounds) = (self.model, self.model.variables[variable].domain.bounds());
        let (value, is_equal) = match !is_equal && bounds.low + 1 == bounds.high {
            true => (bounds.low + bounds.high - value, true),
            false => (value, is_equal),
        };
        let (name, spelt) = (self.name(variable), model.value_name(variable, value));
        let front = model.mailbox_of(variable).filter(|mailbox| model.mailboxes[*mailbox].slots[0].kind == variable);
        match (front.map(|mailbox| self.sender(mailbox)), spelt.as_str(), is_equal) {
            (Some(sender), _, true) if value != 0 => format!("the message {spelt} from {sender}"),
            (Some(sender), _, false) if value == 0 => format!("a message from {sender}"),
            (None, "true", true) => name,
            (None, "false", true) => format!("not {name}"),
            _ => format!("{name} {} {spelt}", if is_equal { "==" } else { "!=" }),
        }
    }

    fn relation(&self, left: ExprId, operator: &str, right: ExprId, read: &mut Vec<VarId>) -> String {
        format!("{} {operator} {}", self.term(left, 0, read), self.term(right, 0, read))
    }

    fn term(&self, id: ExprId, depth: usize, read: &mut Vec<VarId>) -> String {
        let id = self.branch_taken(id);
        match &self.model.exprs[id] {
            Expr::Variable(variable) => {
                read.push(*variable);
                self.name(*variable)
            }
            Expr::Arithmetic(operator, left, right) if depth < DEEPEST - 2 => {
                let [left, right] = [left, right].map(|operand| self.term(*operand, depth + 1, read));
                let calculation = format!("{left} {} {right}", symbol(*operator));
                if depth == 0 { calculation } else { format!("({calculation})") }
            }
            Expr::Constant(value) => value.to_string(),
            _ => format!("(now {})", self.model.value(id, self.state)),
        }
    }

    /// Of a choice, such as that of an array's element, only what is chosen in this state.
    fn branch_taken(&self, mut id: ExprId) -> ExprId {
        while let Expr::If(condition, then, otherwise) = self.model.exprs[id] {
            id = if self.model.holds(condition, self.state) { then } else { otherwise };
        }
        id
    }

    fn name(&self, variable: VarId) -> String {
        let seen = self.agent.view.iter().find(|seen| seen.variable == variable);
        seen.map_or_else(|| self.model.variable_name(variable), |seen| seen.spelling.clone())
    }

    fn sender(&self, mailbox: MailboxId) -> &str {
        &self.model.agents[self.model.mailboxes[mailbox].sender].name
    }
}

fn symbol(operator: Arithmetic) -> char {
    match operator {
        Arithmetic::Add => '+',
        Arithmetic::Subtract => '-',
        Arithmetic::Multiply => '*',
        Arithmetic::Divide => '/',
        Arithmetic::Remainder => '%',
    }
}
