//! An ISPL file under edit. Its bytes are what is kept and saved, and the text is only a reading of
//! them, so line ends, a byte-order mark and bytes that are not UTF-8 change only where they are edited.

use std::ops::Range;

use dissimilar::Chunk;
use encoding_rs::UTF_8;

use crate::files;
use crate::history::{History, Way};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A part of the text and what replaces it.
pub type Replacement = (Range<usize>, String);

pub struct Text {
    bytes: Vec<u8>,
    /// Without the byte-order mark, with `\n` for each line end and U+FFFD for what is not UTF-8.
    text: String,
    /// Undo brings the old number back.
    version: u64,
    last_version: u64,
    history: History<Step>,
    /// Where in the text the newest undo step left off, while typing there continues that step.
    typing_at: Option<usize>,
    /// Where in the text the last undo or redo changed something.
    pub travelled_to: Option<(u64, usize)>,
}

/// What leads to a neighbouring version, applied from last to first.
struct Step {
    splices: Vec<(Range<usize>, Vec<u8>)>,
    version: u64,
}

impl Text {
    /// UTF-16, which MCMAS cannot read, becomes UTF-8.
    pub fn new(bytes: Vec<u8>) -> Self {
        let bytes =
            if files::encoding(&bytes) == UTF_8 { bytes } else { body(files::decode(&bytes).0.as_bytes()).to_vec() };
        let (text, history) = (decode(&bytes), History::new());
        Self { bytes, text, version: 0, last_version: 0, history, typing_at: None, travelled_to: None }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_after_mark(&self) -> &[u8] {
        body(&self.bytes)
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn can_go(&self, way: Way) -> bool {
        self.history.can_go(way)
    }

    /// Each replacement is in the text that the earlier ones left. What is typed or rubbed out at
    /// one spot of a line is one undo step.
    pub fn edit(&mut self, replacements: Vec<Replacement>) {
        let (Some((first, _)), Some((last, typed))) = (replacements.first(), replacements.last()) else { return };
        let continues = self.typing_at.is_some_and(|at| at == first.start || at == first.end);
        let typing_at = (!typed.contains('\n')).then_some(last.start + typed.len());
        let mut step =
            self.history.past.pop_if(|_| continues).unwrap_or(Step { splices: Vec::new(), version: self.version });
        for (range, typed) in replacements {
            let part = (self.byte_at(range.start)..self.byte_at(range.end), self.encode(&typed));
            step.splices.push(splice(&mut self.bytes, part));
        }
        self.history.record(step);
        self.last_version += 1;
        (self.text, self.version, self.typing_at) = (decode(&self.bytes), self.last_version, typing_at);
    }

    /// Replaces parts of the present text, which come in order, as one undo step.
    pub fn replace_parts(&mut self, mut replacements: Vec<Replacement>) {
        replacements.reverse();
        self.end_typing();
        self.edit(replacements);
        self.end_typing();
    }

    /// Makes the text equal to another, as one undo step that touches only what differs.
    pub fn become_equal_to(&mut self, new: &str) {
        let (mut at, mut replacements) = (0, Vec::new());
        for chunk in dissimilar::diff(&self.text, new) {
            match chunk {
                Chunk::Equal(same) => at += same.len(),
                Chunk::Delete(gone) => replacements.push((at..at + gone.len(), String::new())),
                Chunk::Insert(added) => {
                    replacements.push((at..at, added.to_owned()));
                    at += added.len();
                }
            }
        }
        self.end_typing();
        self.edit(replacements);
        self.end_typing();
    }

    pub fn end_typing(&mut self) {
        self.typing_at = None;
    }

    /// Undoes or redoes.
    pub fn go(&mut self, way: Way) {
        self.history.go(way, |step| {
            let splices: Vec<_> = step.splices.into_iter().rev().map(|part| splice(&mut self.bytes, part)).collect();
            (self.text, self.typing_at) = (decode(&self.bytes), None);
            self.travelled_to = splices.last().map(|(range, _)| (step.version, decode(&self.bytes[..range.end]).len()));
            Step { splices, version: std::mem::replace(&mut self.version, step.version) }
        });
    }

    fn byte_at(&self, offset_in_text: usize) -> usize {
        let (mut byte, mut left) = (self.bytes.len() - body(&self.bytes).len(), offset_in_text);
        for (piece, length) in pieces(&self.bytes) {
            if left < piece.len() {
                return byte + left;
            }
            (byte, left) = (byte + length, left - piece.len());
        }
        byte
    }

    /// New lines end as the file's first does.
    fn encode(&self, typed: &str) -> Vec<u8> {
        let first_line = self.bytes.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
        typed.replace('\n', if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" }).into_bytes()
    }
}

/// Returns the splice that takes this one back.
fn splice(bytes: &mut Vec<u8>, (range, new): (Range<usize>, Vec<u8>)) -> (Range<usize>, Vec<u8>) {
    (range.start..range.start + new.len(), bytes.splice(range, new).collect())
}

fn body(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

fn decode(bytes: &[u8]) -> String {
    pieces(bytes).map(|(piece, _)| piece).collect()
}

/// The text in pieces, each with its length in the file. Where the two differ, it is one character.
fn pieces(bytes: &[u8]) -> impl Iterator<Item = (&str, usize)> {
    body(bytes).utf8_chunks().flat_map(|chunk| {
        let lines = chunk.valid().split_inclusive('\n').flat_map(|line| match line.strip_suffix("\r\n") {
            Some(content) => [(content, content.len()), ("\n", 2)],
            None => [(line, line.len()), ("", 0)],
        });
        lines.chain((!chunk.invalid().is_empty()).then_some(("\u{fffd}", chunk.invalid().len())))
    })
}
