//! Scenes as SVG and PNG files.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use cellwright_engine::model::Model;
use cellwright_engine::project::{Machine, Project};
use cellwright_engine::step::{Recording, Simulator, Trace};
use egui::emath::TSTransform;
use egui::{Color32, ColorImage, FontFamily, Pos2, Rect, Stroke, Vec2, vec2};
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use super::diagram::{Diagram, Settings};
use super::drawings::Drawings;
use super::marks::Marks;
use super::paint::Brush;
use super::scene::{Figure, Pen, Scene};
use super::system::System;
use super::{layout, raster};
use crate::studio::session::{Player, Tab};
use crate::studio::theme::{LIGHT, Palette};
use crate::studio::{elements, floor};

const MARGIN: f32 = 12.0;
/// The shape that several machines are packed into.
const PAGE: Vec2 = vec2(1600.0, 1000.0);
const PIXELS_PER_POINT: f32 = 2.0;
/// A larger drawing is scaled down to this many pixels, and to this many a side.
const MOST_PIXELS: f32 = 40e6;
const LONGEST_SIDE: f32 = 16_000.0;
/// Below this, no text would be left to read.
const SMALLEST_SCALE: f32 = 0.2;
/// From the middle of a line of text down to its baseline, in font sizes.
const BASELINE: f32 = 0.35;
/// In pixels.
const THINNEST_IN_THUMBNAIL: f32 = 1.8;
const SMALLEST_IN_THUMBNAIL: f32 = 7.0;
const SYSTEM: &str = "system";
const FLOOR: &str = "floor";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    Svg,
    Png,
}

#[derive(Clone)]
pub struct Picture {
    scene: Scene,
    size: Vec2,
}

impl PictureFormat {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "svg" => Some(Self::Svg),
            "png" => Some(Self::Png),
            _ => None,
        }
    }
}

impl Picture {
    /// Draws all machines, the one that `diagram` names, or for `system` the overview. A project's floor
    /// is drawn for `floor`, and if nothing is named.
    pub fn of(project: &Project, diagram: Option<&str>) -> Result<Self, String> {
        let names = || project.machines().map(|(id, machine)| (id, elements::machine_name(id, machine)));
        let tab = match (diagram, names().find(|(_, name)| Some(*name) == diagram)) {
            (None | Some(FLOOR), None) if let Some(drawn) = &project.floor => {
                return Ok(floor::picture_of(drawn, None, &LIGHT));
            }
            (None, _) => Tab::All,
            (_, Some((id, _))) => Tab::Machine(id),
            (Some(SYSTEM), None) => {
                let system = System::new(project);
                return Ok(Self::new(system.bounds(), &LIGHT, |pen| system.paint(pen, None, None)));
            }
            (Some(unknown), None) => {
                let known: Vec<&str> = names()
                    .map(|(_, name)| name)
                    .chain([SYSTEM])
                    .chain(project.floor.as_ref().map(|_| FLOOR))
                    .collect();
                return Err(format!("there is no diagram \"{unknown}\"; try {}", known.join(", ")));
            }
        };
        Ok(Self::of_machines(project, tab, &Marks::default(), &LIGHT))
    }

    /// The floor and each machine that has states, with a caption for each.
    pub fn each_of(project: &Project) -> Vec<(String, Self)> {
        let floor = project.floor.iter().map(|drawn| ("The floor".to_owned(), floor::picture_of(drawn, None, &LIGHT)));
        let machines = project.machines().filter(|(_, machine)| !machine.states.is_empty()).map(|(id, machine)| {
            let picture = Self::of_machines(project, Tab::Machine(id), &Marks::default(), &LIGHT);
            (elements::machine_name(id, machine).to_owned(), picture)
        });
        floor.chain(machines).collect()
    }

    /// Where everybody is at a step of a run: on the floor, or else in the machines.
    pub fn of_step(project: &Project, model: &Arc<Model>, trace: &Trace, step: usize) -> Self {
        let mut simulator = Simulator::following(Arc::clone(model), Recording::of(trace), 0);
        simulator.go_to(step);
        let player = Player::new(simulator, 0, Vec::new());
        match &project.floor {
            Some(drawn) => floor::picture_of(drawn, Some(&player), &LIGHT),
            None => Self::of_machines(project, Tab::All, &Marks::of_player(project, &player), &LIGHT),
        }
    }

    fn of_machines(project: &Project, tab: Tab, marks: &Marks, palette: &Palette) -> Self {
        let diagrams = project.machines().filter(|(id, _)| tab.shows(*id)).map(|(id, machine)| {
            let is_placed = machine.states.iter().all(|state| state.at.is_some());
            let suggested = if is_placed { Vec::new() } else { layout::suggest(machine) };
            let position = |state: usize| machine.states[state].at.unwrap_or_else(|| suggested[state]);
            Diagram::new(id, machine, position, ticked(machine))
        });
        let drawings = Drawings::packed(diagrams.collect(), PAGE);
        let sheet = drawings.sheet(tab);
        Self::new(sheet.bounds(), palette, |pen| {
            Brush { pen, session: None, marks, hovered: None }.sheet(&sheet, project)
        })
    }

    pub fn new(bounds: Rect, palette: &Palette, paint: impl FnOnce(Pen)) -> Self {
        let bounds = if bounds.is_finite() { bounds } else { Rect::ZERO }.expand(MARGIN);
        let (scene, size) = (RefCell::default(), bounds.size().ceil());
        let to_screen = TSTransform::from_translation(-bounds.min.to_vec2());
        let pen = Pen { scene: &scene, palette, to_screen, viewport: Rect::from_min_size(Pos2::ZERO, size) };
        pen.rect(pen.in_sight(), 0.0, palette.canvas, Stroke::NONE);
        paint(pen);
        Self { scene: scene.into_inner(), size }
    }

    pub fn encode(self, format: PictureFormat) -> Result<Vec<u8>, String> {
        match format {
            PictureFormat::Svg => Ok(self.svg().into_bytes()),
            PictureFormat::Png => self.png(),
        }
    }

    /// The floor, or else the template with the most arrows, scaled to fit a size in pixels. Lines stay bold enough
    /// to be seen, and text that could not be read is left out.
    pub fn thumbnail(project: &Project, room: Vec2, palette: &Palette) -> Option<ColorImage> {
        let busiest = project.machines().skip(1).max_by_key(|(_, template)| template.transitions.len());
        let Self { mut scene, size } = match &project.floor {
            Some(drawn) => floor::picture_of(drawn, None, palette),
            None => Self::of_machines(project, Tab::Machine(busiest?.0), &Marks::default(), palette),
        };
        let scale = (room / size).min_elem();
        scene.figures.retain_mut(|figure| match figure {
            Figure::Line { stroke, .. } | Figure::Box { stroke, .. } if !stroke.is_empty() => {
                stroke.width = stroke.width.max(THINNEST_IN_THUMBNAIL / scale);
                true
            }
            Figure::Text { font, .. } => font.size * scale >= SMALLEST_IN_THUMBNAIL,
            _ => true,
        });
        Some(raster::pixels(scene, size, scale))
    }

    pub fn svg(&self) -> String {
        let Vec2 { x, y } = self.size;
        let figures: String = self.scene.figures.iter().map(|figure| element(figure) + "\n").collect();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{x}\" height=\"{y}\" viewBox=\"0 0 {x} {y}\" \
             xml:space=\"preserve\">\n{figures}</svg>\n"
        )
    }

    fn png(self) -> Result<Vec<u8>, String> {
        let scale = PIXELS_PER_POINT
            .min((MOST_PIXELS / (self.size.x * self.size.y)).sqrt())
            .min(LONGEST_SIDE / self.size.max_elem());
        if scale < SMALLEST_SCALE {
            return Err("the drawing is too large for PNG; try SVG".to_owned());
        }
        png(&raster::pixels(self.scene, self.size, scale))
    }
}

fn png(pixels: &ColorImage) -> Result<Vec<u8>, String> {
    let ([width, height], mut file) = (pixels.size.map(|side| side as u32), Vec::new());
    let written = PngEncoder::new(&mut file).write_image(pixels.as_raw(), width, height, ExtendedColorType::Rgba8);
    written.map(|()| file).map_err(|error| error.to_string())
}

fn ticked(machine: &Machine) -> Settings {
    let transitions = machine.transitions.iter().enumerate();
    let ticked = transitions.filter(|(_, transition)| machine.configurable.contains(&transition.action));
    ticked.map(|(index, _)| (index, vec!["configurable".to_owned()])).collect()
}

fn element(figure: &Figure) -> String {
    match figure {
        Figure::Line { points, stroke, dashes } => {
            let dashes = dashes.map(|[dash, gap]| format!(r#" stroke-dasharray="{dash} {gap}""#)).unwrap_or_default();
            format!(r#"<polyline points="{}" fill="none"{}{dashes}/>"#, listed(points), outline(*stroke))
        }
        Figure::Triangle { corners, fill } => {
            format!(r#"<polygon points="{}"{}/>"#, listed(corners), colour("fill", *fill))
        }
        Figure::Box { rect, radius, fill, stroke } => format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" rx="{radius:.1}"{}{}/>"#,
            rect.left(),
            rect.top(),
            rect.width(),
            rect.height(),
            colour("fill", *fill),
            outline(*stroke)
        ),
        Figure::Bitmap { rect, bitmap } => format!(
            r#"<image x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" href="data:image/png;base64,{}"/>"#,
            rect.left(),
            rect.top(),
            rect.width(),
            rect.height(),
            BASE64_STANDARD.encode(png(&bitmap.pixels).unwrap_or_default())
        ),
        Figure::Text { at, is_centred, text, font, color } => {
            let family = if font.family == FontFamily::Monospace {
                "Hack, DejaVu Sans Mono, Menlo, monospace"
            } else {
                "Ubuntu, Helvetica, Arial, sans-serif"
            };
            format!(
                r#"<text x="{:.1}" y="{:.1}" font-family="{family}" font-size="{}"{}{}>{}</text>"#,
                at.x,
                at.y + font.size * BASELINE,
                font.size,
                if *is_centred { r#" text-anchor="middle""# } else { "" },
                colour("fill", *color),
                crate::report::escape(text)
            )
        }
    }
}

fn listed(points: &[Pos2]) -> String {
    points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

fn outline(stroke: Stroke) -> String {
    if stroke.is_empty() {
        String::new()
    } else {
        format!(r#"{} stroke-width="{:.1}""#, colour("stroke", stroke.color), stroke.width)
    }
}

fn colour(attribute: &str, color: Color32) -> String {
    let [red, green, blue, alpha] = color.to_srgba_unmultiplied();
    let opacity = if color.is_opaque() {
        String::new()
    } else {
        format!(r#" {attribute}-opacity="{:.2}""#, f32::from(alpha) / 255.0)
    };
    format!(r##" {attribute}="#{red:02x}{green:02x}{blue:02x}"{opacity}"##)
}
