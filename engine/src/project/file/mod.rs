//! Project files: RON that is meant to be read, edited and compared by people too.

mod locate;
mod matching;
mod outline;
mod reading;
mod scanner;
mod splice;
#[cfg(test)]
mod tests;
mod value;

use super::Project;
pub use locate::{Locator, locate, locate_configuration};
use outline::Outline;
pub(super) use reading::finite;
pub use reading::{FormatVersion, MAX_FILE_BYTES, read};
use value::Value;

/// The text of a project. `previous` is the text that it was read from or last saved as: whatever
/// has not changed since keeps its bytes, and every comment is kept.
///
/// A coordinate that is not finite is written as 0.
pub fn write(project: &Project, previous: Option<&str>) -> String {
    let fresh = |value: &Value| value.print(0, 0) + "\n";
    let Some((before, outline)) = previous.and_then(|text| reading::read_with_outline(text).ok()) else {
        return fresh(&Value::of(project));
    };
    if before == *project {
        return outline.text.to_owned();
    }
    let value = Value::of(project);
    let spliced = splice::splice(&outline, &Value::of(&before), &value);
    // Values are compared only where projects differ, as they do by a coordinate that is not finite.
    if read(&spliced).is_ok_and(|saved| saved == *project || Value::of(&saved) == value) {
        return spliced;
    }
    // RON extensions can spell a value in ways that splicing does not follow. Only the layout is lost.
    comments_alone(&outline) + &fresh(&value)
}

fn comments_alone(outline: &Outline) -> String {
    outline.comments_in(0..outline.text.len()).map(|comment| format!("{comment}\n")).collect()
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
