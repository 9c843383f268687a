//! A run as JSON or as CSV, written a step at a time.

use std::io::{self, Write};

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::{Course, Ending, Entry, Round};
use crate::export::spreadsheet_writer;
use crate::model::{Domain, Fate, Model, State};

/// A spreadsheet rounds a number that has more digits.
const EXACT_IN_A_CELL: u64 = 999_999_999_999_999;

/// `actions[n]` and `messages[n]` lead from `states[n]` to the next state, or to the fault after the
/// last. Each list reads the course anew.
pub struct Json<'m, C> {
    pub model: &'m Model,
    pub course: C,
}

/// A list whose items are made as they are written.
struct List<'j, 'm, C>(&'j Json<'m, C>, Listed);

#[derive(Clone, Copy, PartialEq)]
enum Listed {
    States,
    Actions,
    Messages,
}

struct Pairs<I>(I);

#[derive(Serialize)]
#[serde(untagged)]
enum Value {
    Truth(bool),
    Number(i64),
    Name(String),
    Messages(Vec<String>),
}

#[derive(Serialize)]
struct Message<'m> {
    from: &'m str,
    to: &'m str,
    message: String,
    fate: &'static str,
}

impl Model {
    /// The name of each agent that takes part in a round, with its action.
    pub fn actions_in<'a>(
        &'a self,
        before: &'a State,
        round: &'a Round,
    ) -> impl Iterator<Item = (&'a str, String)> + Clone {
        let picks = round.picks.iter_enumerated();
        picks.filter_map(|(id, pick)| Some((self.agents[id].name.as_str(), self.move_label(before, id, (*pick)?))))
    }

    /// A sentence for each message that a round moves.
    pub fn messages_in(&self, before: &State, round: &Round) -> Vec<String> {
        self.traffic(before, round).iter().map(|traffic| self.describe_traffic(traffic)).collect()
    }
}

impl<C: Course> Serialize for Json<'_, C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("states", &List(self, Listed::States))?;
        fields.serialize_entry("actions", &List(self, Listed::Actions))?;
        if !self.model.mailboxes.is_empty() {
            fields.serialize_entry("messages", &List(self, Listed::Messages))?;
        }
        let (loop_start, fault) = match self.course.ending() {
            Ending::Open => (None, None),
            Ending::Loop(start) => (Some(start), None),
            Ending::Fault(_, fault) => (None, Some(&self.model.faults[fault].message)),
        };
        fields.serialize_entry("loop_start", &loop_start)?;
        fields.serialize_entry("fault", &fault)?;
        fields.end()
    }
}

impl<C: Course> Serialize for List<'_, '_, C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (model, mut course) = (self.0.model, self.0.course.clone());
        let mut list = serializer.serialize_seq(None)?;
        if self.1 == Listed::States {
            let entries: Vec<_> = Entry::all(model).into_iter().map(|entry| (entry.name(model), entry)).collect();
            loop {
                let values = entries.iter().map(|(name, entry)| (name, value(model, *entry, course.state())));
                list.serialize_element(&Pairs(values))?;
                if !course.advance() {
                    return list.end();
                }
            }
        }
        let mut write = |before: &State, round: &Round| match self.1 {
            Listed::Messages => list.serialize_element(&messages(model, before, round)),
            _ => list.serialize_element(&Pairs(model.actions_in(before, round))),
        };
        while course.advance() {
            write(&course.before(), course.round())?;
        }
        if let Ending::Fault(round, _) = course.ending() {
            write(course.state(), &round)?;
        }
        list.end()
    }
}

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Pairs<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

fn value(model: &Model, entry: Entry, state: &State) -> Value {
    match entry {
        Entry::Mailbox(mailbox) => Value::Messages(model.mailbox_contents(mailbox, state)),
        Entry::Variable(variable) => match model.variables[variable].domain {
            Domain::Boolean => Value::Truth(state[variable] != 0),
            Domain::Integer { .. } => Value::Number(state[variable]),
            Domain::Named(_) | Domain::Reference(_) => Value::Name(entry.value(model, state)),
        },
    }
}

fn messages<'m>(model: &'m Model, before: &State, round: &Round) -> Vec<Message<'m>> {
    let messages = model.traffic(before, round).into_iter().map(|traffic| Message {
        from: &model.agents[traffic.sender].name,
        to: &model.agents[traffic.receiver].name,
        message: traffic.text,
        fate: match traffic.fate {
            Fate::Received => "received",
            Fate::Sent => "sent",
            Fate::Discarded => "discarded",
        },
    });
    messages.collect()
}

/// A row for each step. Numbers stand alone, so that they can be plotted. Any other value is part of
/// a phrase that starts with a name, which no spreadsheet takes for a date, a truth value or a formula.
pub fn write_csv(model: &Model, mut course: impl Course, out: impl Write) -> io::Result<()> {
    let (entries, mut table) = (Entry::all(model), spreadsheet_writer(out)?);
    let heads = ["step", "note", "actions", "messages"].map(str::to_owned);
    table.write_record(heads.into_iter().chain(entries.iter().map(|entry| entry.name(model))))?;
    let loop_start = if let Ending::Loop(start) = course.ending() { Some(start) } else { None };
    loop {
        let step = course.step();
        let note = loop_start.map_or("", |start| if step > start { "loop" } else { "lead-in" });
        let round = if step == 0 { Default::default() } else { round_cells(model, &course.before(), course.round()) };
        let values = entries.iter().map(|entry| cell(model, *entry, course.state()));
        table.write_record([step.to_string(), note.to_owned()].into_iter().chain(round).chain(values))?;
        if !course.advance() {
            break;
        }
    }
    if let Ending::Fault(round, fault) = course.ending() {
        let lead = [(course.step() + 1).to_string(), format!("fault: {}", model.faults[fault].message)];
        let blanks = entries.iter().map(|_| String::new());
        table.write_record(lead.into_iter().chain(round_cells(model, course.state(), &round)).chain(blanks))?;
    }
    table.flush()
}

fn round_cells(model: &Model, before: &State, round: &Round) -> [String; 2] {
    let actions: Vec<String> =
        model.actions_in(before, round).map(|(agent, action)| format!("{agent}: {action}")).collect();
    [actions.join("; "), model.messages_in(before, round).join("; ")]
}

fn cell(model: &Model, entry: Entry, state: &State) -> String {
    match value(model, entry, state) {
        Value::Number(number) if number.unsigned_abs() <= EXACT_IN_A_CELL => number.to_string(),
        _ => format!("{} = {}", model.variables[entry.first_variable(model)].name, entry.value(model, state)),
    }
}
