//! Fields that edit one part or many alike. Each returns the value that the user gave it.

use std::ops::RangeInclusive;

use cellwright_engine::project::Point;
use cellwright_engine::project::floor::Floor;
use egui::emath::Numeric;
use egui::{DragValue, Key};

use crate::studio::floor::edit::Splice;
use crate::studio::floor::sheet::{position, tidy};
use crate::studio::panels::inspector::form::Form;

/// In metres.
pub const COORDINATES: RangeInclusive<f32> = -1e6..=1e6;
/// A menu of places lists only so many.
const NEAREST_PLACES: usize = 40;

/// The selected items of one list.
pub struct Group<'a, T> {
    list: &'a [T],
    picked: Vec<usize>,
    change: Splice<T>,
}

/// The first item's value, and whether all have it.
#[derive(Clone, Copy)]
pub struct Shared<V> {
    pub value: V,
    pub is_common: bool,
}

impl<'a, T: Clone + PartialEq> Group<'a, T> {
    pub fn new(list: &'a [T], picked: impl Iterator<Item = usize>) -> Self {
        Self { list, picked: picked.filter(|index| *index < list.len()).collect(), change: Splice::default() }
    }

    pub fn count(&self) -> usize {
        self.picked.len()
    }

    /// The item, if nothing else is selected.
    pub fn only(&self, form: &Form) -> Option<&'a T> {
        self.list.get(*self.picked.first().filter(|_| form.element.is_some())?)
    }

    /// Shows a field, unless the group is empty, and gives all items its new value.
    pub fn field<V: PartialEq + Clone>(
        &mut self,
        get: impl Fn(&T) -> V,
        set: impl Fn(&mut T, V),
        show: impl FnOnce(Shared<V>) -> Option<V>,
    ) {
        if let Some(new) = Shared::of(self.picked.iter().map(|index| get(&self.list[*index]))).and_then(show) {
            self.change = Splice::changing(self.list, self.picked.iter().copied(), |item| set(item, new.clone()));
        }
    }

    pub fn into_change(self) -> Splice<T> {
        self.change
    }
}

impl<V: PartialEq> Shared<V> {
    pub fn one(value: V) -> Self {
        Self { value, is_common: true }
    }

    pub fn of(mut values: impl Iterator<Item = V>) -> Option<Self> {
        let value = values.next()?;
        Some(Self { is_common: values.all(|other| other == value), value })
    }

    pub fn common(self) -> Option<V> {
        self.is_common.then_some(self.value)
    }
}

pub fn metres(form: &mut Form, label: &str, shared: Shared<f32>, range: RangeInclusive<f32>) -> Option<f32> {
    number(form, label, shared, range, " m").map(tidy)
}

/// A field for each coordinate.
pub fn point(form: &mut Form, [across, down]: [&str; 2], Point(x, y): Point) -> Option<Point> {
    let (new_x, new_y) =
        (metres(form, across, Shared::one(x), COORDINATES), metres(form, down, Shared::one(y), COORDINATES));
    new_x.or(new_y).map(|_| Point(new_x.unwrap_or(x), new_y.unwrap_or(y)))
}

pub fn number<N: Numeric>(
    form: &mut Form,
    label: &str,
    Shared { mut value, is_common }: Shared<N>,
    range: RangeInclusive<N>,
    unit: &str,
) -> Option<N> {
    let suffix = format!("{unit}{}", if is_common { "" } else { " (they differ)" });
    let field = DragValue::new(&mut value).range(range).clamp_existing_to_range(false).speed(0.05).suffix(suffix);
    let response = form.drag(label, field.custom_formatter(|value, _| ((value * 1e3).round() / 1e3).to_string()));
    let is_confirmed = !is_common && response.lost_focus() && form.ui.input(|input| input.key_pressed(Key::Enter));
    (response.changed() || is_confirmed).then_some(value)
}

pub fn choice<V: PartialEq + Clone>(
    form: &mut Form,
    label: &str,
    shared: Shared<V>,
    options: impl IntoIterator<Item = (V, String)>,
) -> Option<V> {
    let (options, current, mut chosen) = (Vec::from_iter(options), shared.common(), None);
    let shown = options.iter().find(|(option, _)| Some(option) == current.as_ref()).map(|(_, text)| text.as_str());
    form.menu(label, shown.unwrap_or(if current.is_some() { "" } else { "Several" }), |ui| {
        for (option, text) in &options {
            if ui.selectable_label(Some(option) == current.as_ref(), text).clicked() {
                chosen = Some(option.clone());
            }
        }
    });
    chosen
}

/// A menu of the places around the one that `near` names.
pub fn place(form: &mut Form, label: &str, floor: &Floor, current: &str, near: &str) -> Option<String> {
    let mut chosen = None;
    form.menu(label, current, |ui| {
        let centre = floor.places.iter().find(|place| place.name == near).map(|place| position(place.at));
        let distance = |at: Point| position(at).distance(centre.unwrap_or_default());
        let mut places: Vec<_> = floor.places.iter().collect();
        if places.len() > NEAREST_PLACES {
            places.select_nth_unstable_by(NEAREST_PLACES, |a, b| distance(a.at).total_cmp(&distance(b.at)));
            places.truncate(NEAREST_PLACES);
        }
        places.sort_by(|a, b| distance(a.at).total_cmp(&distance(b.at)));
        for place in places {
            if ui.selectable_label(place.name == current, &place.name).clicked() {
                chosen = Some(place.name.clone());
            }
        }
    });
    chosen
}
