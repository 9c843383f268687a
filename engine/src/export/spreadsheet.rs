//! Config-settings as one CSV table.
//!
//! A spreadsheet reads `true`, `-1` and `MARCH1` as other than text, by rules that depend on its
//! language. So no name or value has a cell to itself: each is part of a phrase, such as
//! `go = true`, that starts with a name and is therefore no formula either.

use std::io::{self, Write};

use csv::{QuoteStyle, Terminator, Writer, WriterBuilder};
use indexmap::IndexSet;

use super::inputs::inputs;
use crate::model::Model;
use crate::synthesis::FoundSetting;

/// Without it, Excel takes the file to be in the computer's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) fn spreadsheet_writer<W: Write>(mut out: W) -> io::Result<Writer<W>> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    Ok(WriterBuilder::new().quote_style(QuoteStyle::Always).terminator(Terminator::CRLF).from_writer(out))
}

/// A row for each verified view of each of the [`controller_tables`](super::controller_tables), and one that denies
/// all other views.
pub fn csv(model: &Model, settings: &[FoundSetting]) -> String {
    let inputs = Vec::from_iter(settings.iter().map(|setting| inputs(model, setting)));
    let seen: IndexSet<&String> = inputs.iter().flatten().map(|input| &input.name).collect();
    let mut writer = spreadsheet_writer(Vec::new()).expect("memory can be written");
    let mut write = |lead: [&str; 3], cells: Vec<String>| {
        let record = lead.into_iter().chain(cells.iter().map(String::as_str));
        writer.write_record(record).expect("rows of one length can be written to memory");
    };
    write(["setting", "view", "decision"], seen.iter().map(|name| format!("sees {name}")).collect());
    for (setting, inputs) in settings.iter().zip(&inputs) {
        let name = format!("{}.{}", setting.text.agent, setting.text.action);
        let cells = |values: &[String]| {
            let mut cells = vec![String::new(); seen.len()];
            for (input, value) in inputs.iter().filter_map(|input| Some((input, values.get(input.column)?))) {
                let position = seen.get_index_of(&input.name).expect("every input was collected");
                cells[position] = format!("{} = {value}", input.name);
            }
            cells
        };
        for (number, (values, allows)) in (1..).zip(&setting.views) {
            write([&name, &format!("view {number}"), if *allows { "allow" } else { "deny" }], cells(values));
        }
        write([&name, "any other view", "deny"], cells(&[]));
    }
    let bytes = writer.into_inner().expect("memory can be flushed");
    String::from_utf8(bytes).expect("only text was written")
}
