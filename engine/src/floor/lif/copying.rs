//! Fits the details that imported parts keep to where the parts are pasted.

use serde_json::Value;

use super::writing::{new_element, position};
use super::{Object, kept, objects};
use crate::project::Point;
use crate::project::floor::Floor;

/// For parts that have been moved `by` some metres on their way to the target. Ids stay, as an export repeats none.
pub fn adapt_copy(copy: &mut Floor, target: &Floor, by: Point) {
    let is_version_2 = kept(&target.kept).pop().is_some_and(|file| file.contains_key("origins"));
    let [node, edge] = ["Node", "Edge"].map(|kind| new_element(kind, is_version_2));
    let by = position(by);
    for place in &mut copy.places {
        edit(&mut place.kept, |own| complete(own, &node));
    }
    for lane in &mut copy.lanes {
        edit(&mut lane.kept, |own| {
            complete(own, &edge);
            shift_trajectories(own, &by);
        });
    }
}

fn edit(text: &mut String, change: impl FnMut(&mut Object)) {
    let before = kept(text);
    let mut after = before.clone();
    after.iter_mut().for_each(change);
    if after != before {
        *text = if text.starts_with('[') { Value::from(after) } else { after.remove(0).into() }.to_string();
    }
}

/// The two versions name their lists of properties differently, and each demands its own.
fn complete(element: &mut Object, demanded: &Object) {
    for (list, properties) in demanded {
        element.entry(list).or_insert_with(|| properties.clone());
    }
}

/// The points of a curve are coordinates on the floor.
fn shift_trajectories(edge: &mut Object, by: &Value) {
    let by_type = edge.values_mut().filter_map(Value::as_array_mut).flatten();
    let curves = by_type.filter_map(|properties| properties.get_mut("trajectory")?.as_object_mut());
    for (axis, value) in curves.flat_map(|curve| objects(curve, "controlPoints")).flatten() {
        if let (Some(old), Some(by)) = (value.as_f64(), by[axis].as_f64().filter(|by| *by != 0.0)) {
            *value = (((old + by) * 1e9).round() / 1e9).into();
        }
    }
}
