//! The floor on the canvas: what is kept from frame to frame, and one frame's work.

use cellwright_engine::floor;
use cellwright_engine::project::floor::{Floor, Part};
use cellwright_engine::project::{Element, Point};
use egui::emath::TSTransform;
use egui::{Pos2, Rect, Response, Vec2};

use super::edit::moving;
use super::paint::{Brush, Distance, ground, heat};
use super::plan::Plan;
use super::sheet::{Sheet, scale_for};
use super::stage::{Scenes, Stage};
use super::surroundings::{Hit, Surroundings};
use super::tool::{Mode, Tool};
use super::{overlay, parts, rules};
use crate::studio::canvas::scene::Pen;
use crate::studio::canvas::tool::Input;
use crate::studio::canvas::{Frame, Picture};
use crate::studio::document::Command;
use crate::studio::elements;
use crate::studio::request::Request;
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;
use crate::studio::widgets::sentence;

/// The zoom at which a floor should fill the canvas, and the page that a picture should fill.
const FITTED_ZOOM: f32 = 1.1;
const PAGE: Vec2 = Vec2::new(1200.0, 750.0);
/// A larger floor is exported smaller, and so in less detail.
const LARGEST_PICTURE: f32 = 8000.0;
/// Room under an exported floor for the scale, and for the heat map's legend.
const FOOTERS: [f32; 2] = [20.0, 100.0];
/// In metres.
const FINE_NUDGE: f32 = 0.01;

#[derive(Default)]
pub struct FloorView {
    /// With the version of the file that it was made for.
    plan: Option<(u64, Plan)>,
    scale: Option<f32>,
    tool: Tool,
    scenes: Scenes,
    stage: Stage,
    /// The places in sensing range, with the meaning, the place and the range that they are for.
    sensed: Option<((u64, usize, u32), Vec<usize>)>,
    /// Where the pointer is, or was when the context menu opened.
    pub spot: Option<Point>,
}

impl FloorView {
    pub fn redraw(&mut self, session: &Session, is_fitted: bool, viewport: Rect) {
        self.redraw_for(session, session.current_player(), is_fitted, viewport);
    }

    /// A gesture moves only what is selected, so the plan waits for its end. The scale changes only
    /// while the camera fits the whole floor, so nothing jumps under the user's hands.
    pub fn redraw_for(&mut self, session: &Session, player: Option<&Player>, is_fitted: bool, viewport: Rect) {
        let (version, Some(floor)) = (session.revision().file, &session.project().floor) else { return };
        self.plan.take_if(|(made_for, plan)| {
            *made_for != version && (session.document.gesture().is_none() || !plan.fits(floor))
        });
        let (_, plan) = self.plan.get_or_insert_with(|| (version, Plan::new(floor)));
        if is_fitted || self.scale.is_none() {
            self.scale = Some(scale_for(plan, viewport.size() / FITTED_ZOOM));
        }
        if let Some(sheet) = sheet(&self.plan, self.scale, session) {
            self.stage = Stage::new(&sheet, &session.floor.signs, player, &mut self.scenes);
        }
        self.sense(session, floor);
    }

    pub fn sheet<'a>(&'a self, session: &'a Session) -> Option<Sheet<'a>> {
        sheet(&self.plan, self.scale, session)
    }

    pub fn bounds(&self, session: &Session) -> Rect {
        let bounds = |sheet: Sheet| sheet.bounds().union(ground::plan_bounds(&sheet, session).unwrap_or(Rect::NOTHING));
        self.sheet(session).map_or(Rect::NOTHING, bounds)
    }

    pub fn bounds_of(&self, session: &Session, element: Element) -> Option<Rect> {
        let (Element::Floor(part), sheet) = (element, self.sheet(session)?) else { return None };
        let token = self.stage.tokens.iter().find(|token| token.part == part).map(|token| token.at);
        let is_for_rule = |sign: &floor::Sign| sign.rule.map(Part::Rule) == Some(part);
        let post = session.floor.signs.iter().position(is_for_rule).and_then(|sign| *self.stage.posts.get(sign)?);
        token.or(post).map(Rect::from_pos).or_else(|| sheet.bounds_of(part))
    }

    /// Moves the selection by steps of the grid, or by fine ones.
    pub fn nudged(&self, session: &Session, steps: Vec2, is_fine: bool) -> Option<Command> {
        let sheet = self.sheet(session)?;
        let by = steps * if is_fine { FINE_NUDGE } else { parts::grid(sheet.floor) };
        Some(Command::Floor(Box::new(moving::shifted(moving::lifted(&sheet, &session.selection), by))))
    }

    /// Steps the tool and paints the floor.
    pub fn run(&mut self, frame: Frame, session: &Session, requests: &mut Vec<Request>) {
        let (Frame { response, pen, inputs, pointer, slack, extends, snaps }, mode) = (frame, session.floor.mode);
        let Some(sheet) = sheet(&self.plan, self.scale, session) else { return };
        let is_close = Distance::of(pen, &sheet) == Distance::Close && !pen.is_sketching();
        let around = Surroundings { session, sheet, stage: &self.stage, mode, slack, is_close, extends, snaps };
        for input in inputs {
            // The second click of a double click must not add a second vehicle or station.
            if !matches!(input, Input::Click(_)) || !inputs.iter().any(|other| matches!(other, Input::DoubleClick(_))) {
                self.tool = std::mem::take(&mut self.tool).step(*input, &around, requests);
            }
        }
        if !response.context_menu_opened() {
            self.spot = pointer.map(|point| around.snapped(point));
        }
        let resting = pointer.filter(|_| self.tool == Tool::Idle);
        let hovered = resting.filter(|_| mode == Mode::Select).and_then(|point| around.hit(point)).map(Hit::part);
        ground::floor_plan(pen, &sheet, session);
        ground::grid(pen, &sheet);
        self.paint(pen, sheet, session, hovered);
        if let Some(cursor) = overlay::paint(pen, &around, &self.tool, pointer) {
            response.ctx.set_cursor_icon(cursor);
        }
        resting.into_iter().for_each(|point| explain(response, &around, point, requests));
    }

    pub fn picture(&self, session: &Session, palette: &Palette) -> Picture {
        let has_legend = session.floor.traffic.on_show(session).is_some();
        framed(self.bounds(session), FOOTERS[usize::from(has_legend)], palette, |pen| {
            if let Some(sheet) = self.sheet(session) {
                ground::floor_plan(pen, &sheet, session);
                self.paint(pen, sheet, session, None);
            }
        })
    }

    pub fn paint(&self, pen: Pen, sheet: Sheet, session: &Session, hovered: Option<Part>) {
        let (sensed, signs) = (self.sensed.as_ref().map_or(&[][..], |(_, places)| places), &session.floor.signs);
        Brush { pen, sheet, stage: &self.stage, signs, session: Some(session), hovered, sensed }.floor();
        ground::scale_bar(pen, &sheet);
        session.floor.traffic.on_show(session).into_iter().for_each(|traffic| heat::legend(pen, traffic));
    }

    /// For the first vehicle that is selected, alone or with its fleet.
    fn sense(&mut self, session: &Session, floor: &Floor) {
        let is_selected = |part| session.selection.contains(&Element::Floor(part));
        let key = self.stage.tokens.iter().find_map(|token| {
            let index =
                parts::fleet_of(token.part).filter(|at| is_selected(token.part) || is_selected(Part::Fleet(*at)))?;
            let fleet = floor.fleets.get(index)?;
            let own = if let Part::Vehicle(_, listed) = token.part { fleet.vehicles.get(listed)?.range } else { None };
            Some((session.revision().meaning, token.place, own.unwrap_or(fleet.range.0)))
        });
        if self.sensed.as_ref().map(|(known, _)| *known) != key {
            let asked = key.zip(self.plan.as_ref());
            self.sensed = asked.map(|(key @ (_, place, range), (_, plan))| (key, plan.sensed(floor, place, range)));
        }
    }
}

/// The floor as it is drawn, with its vehicles where the player has them, or else at their starts.
pub fn picture_of(floor: &Floor, player: Option<&Player>, palette: &Palette) -> Picture {
    let (plan, signs) = (Plan::new(floor), floor::signs(floor, &[]));
    let sheet = Sheet { floor, plan: &plan, scale: scale_for(&plan, PAGE), loose: None };
    let stage = Stage::new(&sheet, &signs, player, &mut Scenes::default());
    framed(sheet.bounds(), FOOTERS[0], palette, |pen| {
        Brush { pen, sheet, stage: &stage, signs: &signs, session: None, hovered: None, sensed: &[] }.floor();
        ground::scale_bar(pen, &sheet);
    })
}

fn framed(bounds: Rect, footer: f32, palette: &Palette, paint: impl FnOnce(Pen)) -> Picture {
    let shrink = TSTransform::from_scaling((LARGEST_PICTURE / bounds.size().max_elem().max(1.0)).min(1.0));
    let page = shrink * bounds;
    Picture::new(page.with_max_y(page.bottom() + footer), palette, |pen| {
        paint(Pen { to_screen: pen.to_screen * shrink, ..pen })
    })
}

fn sheet<'a>(plan: &'a Option<(u64, Plan)>, scale: Option<f32>, session: &'a Session) -> Option<Sheet<'a>> {
    let ((version, plan), floor) = (plan.as_ref()?, session.project().floor.as_ref()?);
    let loose = (*version != session.revision().file).then_some(&session.selection);
    Some(Sheet { floor, plan, scale: scale?, loose })
}

/// Tells what the sign under the pointer says, or what is wrong with the part there.
fn explain(response: &Response, around: &Surroundings, point: Pos2, requests: &mut Vec<Request>) {
    let session = around.session;
    let lines: Vec<String> = if let Some(sign) = around.stage.post_at(point).and_then(|at| session.floor.signs.get(at))
    {
        requests.extend(rules::lights(sign));
        vec![sentence(&sign.sentence)]
    } else {
        let here = [around.hit(point).map(Hit::part), around.place_at(point).map(Part::Place)];
        let is_here = |element| matches!(element, Element::Floor(part) if here.contains(&Some(part)));
        let problems = session.analysis.diagnostics.iter();
        let problems = problems.filter(|problem| elements::at(&problem.place).is_some_and(is_here));
        problems.take(3).map(|problem| sentence(&problem.to_string())).collect()
    };
    if !lines.is_empty() {
        response.clone().on_hover_text_at_pointer(lines.join("\n"));
    }
}
