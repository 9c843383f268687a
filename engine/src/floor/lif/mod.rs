//! The VDMA's Layout Interchange Format, versions 1 and 2.
//!
//! Each imported node, edge and station keeps, as JSON in its `kept` field, all that the floor does not
//! say of it. The floor keeps the rest of the file, with its layouts emptied.

mod copying;
mod reading;
mod writing;

use serde_json::{Map, Value};

use super::at;
use crate::diagnostic::Diagnostic;
use crate::project::floor::{Floor, Part};
pub use copying::adapt_copy;
pub use reading::lif;
pub use writing::export_lif;

type Object = Map<String, Value>;

/// In what an element keeps: the position of its layout among all the file's, unless it is the first.
const LAYOUT: &str = "$layout";
/// Fields that say which vehicles may pass, or how. The model obeys none of them.
const RESTRICTIONS: [&str; 9] = [
    "loadRestriction",
    "maxSpeed",
    "maximumSpeed",
    "maxHeight",
    "minHeight",
    "maximumMobileRobotHeight",
    "minimumLoadHandlingDeviceHeight",
    "reentryAllowed",
    "rotationAllowed",
];

/// The layouts of a file of either version.
fn layouts(file: &mut Object) -> Vec<&mut Object> {
    let holders = if file.contains_key("origins") { objects(file, "origins") } else { vec![file] };
    holders.into_iter().flat_map(|holder| objects(holder, "layouts")).collect()
}

fn objects<'v>(holder: &'v mut Object, key: &str) -> Vec<&'v mut Object> {
    holder.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut).collect()
}

/// A lane keeps a list, with an entry for each direction.
fn kept(text: &str) -> Vec<Object> {
    match serde_json::from_str(text) {
        Ok(Value::Object(one)) => vec![one],
        Ok(several) => serde_json::from_value(several).unwrap_or_default(),
        Err(_) => Vec::new(),
    }
}

/// One warning for each kind of restriction that imported places and lanes carry, at the first of them.
pub(super) fn ignored_restrictions(floor: &Floor) -> Vec<Diagnostic> {
    let places = floor.places.iter().enumerate().map(|(index, place)| (Part::Place(index), &place.kept));
    let lanes = floor.lanes.iter().enumerate().map(|(index, lane)| (Part::Lane(index), &lane.kept));
    let imported: Vec<(Part, &String)> = places.chain(lanes).filter(|(_, text)| !text.is_empty()).collect();
    let warning = |field: &str| {
        let (given, lifted) = (format!("\"{field}\":"), format!("\"{field}\":true"));
        let binds = |text: &String| text.matches(&given).count() > text.matches(&lifted).count();
        let mut carriers = imported.iter().filter(|(_, text)| binds(text));
        let (first, _) = carriers.next()?;
        let more = match carriers.count() {
            0 => String::new(),
            more => format!(" and in {more} more"),
        };
        Some(Diagnostic::warning(at(*first), format!("the imported restriction \"{field}\" is ignored here{more}")))
    };
    RESTRICTIONS.into_iter().filter_map(warning).collect()
}
