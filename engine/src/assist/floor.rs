//! The floor's words in texts. Places, zones and stations have names of their own, apart from all others.

use super::loose::Word;
use super::scope::{Scope, Sort};
use crate::floor::named_parts;
use crate::project::Element;
use crate::project::floor::Part;
use crate::syntax::{Comparison, Kind, Node, Token};

pub(super) const FUNCTIONS: [(&str, &str); 6] = [
    ("at", "a vehicle is in a place, zone or station"),
    ("free", "there is room"),
    ("load", "how many vehicles are there"),
    ("arrived", "a vehicle is being served"),
    ("collision", "some vehicles have collided"),
    ("delivery", "best and worst time"),
];
const MEMBERS: [(&str, &str); 3] = [("place", "variable"), ("goal", "variable"), ("halted", "state")];

impl<'p> Scope<'p> {
    pub fn declare_fleets(&mut self) {
        for (index, fleet) in self.project.floor.iter().flat_map(|floor| floor.fleets.iter().enumerate()) {
            self.globals.entry(&fleet.name).or_insert((Element::Floor(Part::Fleet(index)), Sort::Other));
        }
    }

    /// The operands to read, if the node's others are names on the floor.
    pub fn beside_floor_names<'n>(&self, node: &'n Node<'p>) -> Option<Vec<&'n Node<'p>>> {
        let floor = self.project.floor.as_ref()?;
        let is_own = |node: &Node| node.as_name().is_some_and(|name| named_parts(floor).any(|(_, own)| own == name));
        let is_vehicles = |node: &Node| matches!(&node.kind, Kind::Member(base, name) if matches!(name.text, "place" | "goal") && !self.is_drawn(base));
        match &node.kind {
            Kind::Call(callee, arguments) if FUNCTIONS.iter().any(|(name, _)| callee.as_name() == Some(name)) => {
                Some(arguments.iter().filter(|argument| !is_own(argument)).collect())
            }
            Kind::Compare(Comparison::Equal | Comparison::NotEqual, left, right) => [(left, right), (right, left)]
                .into_iter()
                .find(|(one, other)| is_vehicles(one) && is_own(other))
                .map(|(one, _)| vec![&**one]),
            _ => None,
        }
    }

    fn is_drawn(&self, agent: &Node) -> bool {
        let name = if let Kind::Index(base, _) = &agent.kind { base.as_name() } else { agent.as_name() };
        name.is_some_and(|name| self.look_up(name).1.sort.machine().is_some())
    }

    /// What can follow, if only a word of the floor can.
    pub fn about_floor(&self, before: &[Word]) -> Option<Vec<(&'p str, &'static str)>> {
        let floor = self.project.floor.as_ref()?;
        let parts = |is_wanted: fn(Part) -> bool| {
            let kind = |part| match part {
                Part::Station(_) => "station",
                Part::Zone(_) => "zone",
                _ => "place",
            };
            named_parts(floor).filter(|(part, _)| is_wanted(*part)).map(|(part, name)| (&**name, kind(part))).collect()
        };
        let is_station = |part| matches!(part, Part::Station(_));
        let open = before.iter().rposition(|word| matches!(word.0, Token::Open | Token::Close));
        let callee = open.filter(|at| before[*at].0 == Token::Open).and_then(|at| before.get(at.checked_sub(1)?));
        match (before, callee.map(|word| word.1)) {
            ([.., (Token::Open, ..)], Some("free" | "load")) | ([.., (Token::Comma, ..)], Some("at")) => {
                Some(parts(|_| true))
            }
            ([.., (Token::Open, ..)], Some("arrived")) | ([.., (Token::Comma, ..)], Some("delivery")) => {
                Some(parts(is_station))
            }
            ([.., (_, "goal", _), (_, "==" | "!=", _)], _) => Some(parts(is_station)),
            ([.., (_, "place", _), (_, "==" | "!=", _)], _) => Some(parts(|part| matches!(part, Part::Place(_)))),
            ([.., (_, name, _), (Token::OpenBracket, ..), _, (Token::CloseBracket, ..), (Token::Dot, ..)], _) => {
                floor.fleets.iter().any(|fleet| fleet.name == *name).then(|| MEMBERS.to_vec())
            }
            _ => None,
        }
    }
}
