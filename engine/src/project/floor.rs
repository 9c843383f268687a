//! A factory floor as it is drawn and saved. References are names, so any drawing can be held.
//!
//! Positions are in metres, with x to the right and y down. Only zones give them a meaning.

use serde::{Deserialize, Serialize};

use super::{Colour, Point, file};

/// A layout, with the vehicles that drive on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Floor {
    pub name: String,
    /// The distance between the lines of the editor's grid.
    #[serde(skip_serializing_if = "file::is_default")]
    pub grid: Metres,
    pub picture: Option<Picture>,
    pub places: Vec<Place>,
    pub lanes: Vec<Lane>,
    pub stations: Vec<Station>,
    pub walls: Vec<Wall>,
    pub zones: Vec<Zone>,
    pub fleets: Vec<Fleet>,
    /// Traffic rules that are part of the drawing.
    pub rules: Vec<Rule>,
    /// The names of the floor's own properties that run only when they are named.
    pub off: Vec<String>,
    /// What an imported file holds beyond the model, as JSON. An export writes it back.
    pub kept: String,
}

/// A length that is 1 unless it is given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Metres(#[serde(deserialize_with = "file::finite")] pub f32);

/// A whole number that is 1 unless it is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Amount(pub u32);

/// A floor plan behind the drawing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// Relative to the project's file.
    pub path: String,
    /// The top left corner.
    pub at: Point,
    /// The height follows from the picture's proportions.
    pub width: Metres,
}

/// Room for vehicles, at a point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Place {
    pub name: String,
    pub at: Point,
    /// How many vehicles fit.
    #[serde(skip_serializing_if = "file::is_default")]
    pub capacity: Amount,
    pub kept: String,
}

/// A track between two places, which are given by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lane {
    pub from: String,
    pub to: String,
    pub two_way: bool,
    /// How long it takes to drive.
    #[serde(skip_serializing_if = "file::is_default")]
    pub rounds: Amount,
    pub kept: String,
}

/// Where vehicles are served.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Station {
    pub name: String,
    #[serde(skip_serializing_if = "file::is_default")]
    pub kind: StationKind,
    /// A vehicle is served at any one of these.
    pub places: Vec<String>,
    /// The centre of the icon, from the first place. Without one it is put beside that place.
    pub offset: Option<Point>,
    /// How long a vehicle is served.
    #[serde(skip_serializing_if = "file::is_default")]
    pub rounds: Amount,
    /// A template or one agent, such as `Press[2]`, whose guards can read arrivals here.
    pub agent: String,
    pub kept: String,
}

/// Picks the icon, and means nothing to the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StationKind {
    #[default]
    Machine,
    Buffer,
    Charger,
    Dock,
}

/// A stroke with square ends, which reach half its thickness past its points. It means nothing to
/// the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wall {
    pub from: Point,
    pub to: Point,
    #[serde(skip_serializing_if = "file::is_default")]
    pub thickness: Metres,
}

/// A name for the places in a rectangle, which is given by two opposite corners.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Zone {
    pub name: String,
    pub from: Point,
    pub to: Point,
    pub colour: Option<Colour>,
}

/// Vehicles of one kind. A fleet `Vehicle` gives the agents `Vehicle[1]`, `Vehicle[2]` and so on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fleet {
    pub name: String,
    /// A constant expression such as `N`. Empty means the vehicles that are listed. Those beyond
    /// the list start on free places, and repeat the listed vehicles' cycles.
    pub count: String,
    #[serde(skip_serializing_if = "file::is_default")]
    pub routing: Routing,
    /// How many rounds' drive away a vehicle senses places, whichever way the lanes run.
    #[serde(skip_serializing_if = "file::is_default")]
    pub range: Amount,
    /// The stations of vehicles that have no cycle of their own.
    pub cycle: Vec<String>,
    pub vehicles: Vec<Vehicle>,
    /// Keeps synthesis from giving the fleet traffic rules unless it is asked to.
    pub fixed: bool,
    pub colour: Option<Colour>,
}

/// Which lanes a vehicle may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Routing {
    /// Only lanes on a path of the fewest rounds to the next station.
    #[default]
    Shortest,
    Free,
}

/// One vehicle that a fleet lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vehicle {
    /// A place.
    pub start: String,
    /// The stations that it visits in turn, again and again. Empty means the fleet's.
    pub cycle: Vec<String>,
    /// In place of the fleet's.
    pub routing: Option<Routing>,
    /// In place of the fleet's.
    pub range: Option<u32>,
}

/// Vehicles drive from one place to the next only where the guard holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// A fleet (`Vehicle`) or one vehicle (`Vehicle[2]`).
    pub vehicles: String,
    pub from: String,
    pub to: String,
    /// A condition on the vehicle's view, such as `free(a1) and free(a2)`.
    pub guard: String,
}

/// One part of a floor, by its position in the lists that hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    /// The floor itself, with its grid and picture.
    Whole,
    Place(usize),
    Lane(usize),
    Station(usize),
    Wall(usize),
    Zone(usize),
    Fleet(usize),
    /// A fleet, then one of its listed vehicles.
    Vehicle(usize, usize),
    Rule(usize),
}

impl Default for Metres {
    fn default() -> Self {
        Self(1.0)
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self(1)
    }
}

impl Zone {
    pub fn contains(&self, point: Point) -> bool {
        let between = |value: f32, one: f32, other: f32| one.min(other) <= value && value <= one.max(other);
        between(point.0, self.from.0, self.to.0) && between(point.1, self.from.1, self.to.1)
    }
}
