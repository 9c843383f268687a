//! The drawing twice, side by side under one camera, with other tokens on each.

use egui::{CentralPanel, FontId, Frame, Margin, Panel, Response, Ui, UiBuilder, vec2};

use crate::studio::canvas::camera::Camera;
use crate::studio::canvas::{Picture, Still};
use crate::studio::session::{Player, Session};
use crate::studio::theme::Palette;

const GAP: f32 = 40.0;

#[derive(Default)]
pub struct Twins {
    stills: [Still; 2],
    pub camera: Camera,
}

impl Twins {
    /// The strip below the drawings, which must be shown before them.
    pub fn footer(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
        let frame = Frame::new().fill(Palette::of(ui).canvas).inner_margin(Margin::symmetric(8, 5));
        Panel::bottom("below the drawings").frame(frame).resizable(false).show(ui, content);
    }

    /// One drawing for each of one or two players, below what `heading` shows for its side.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        players: &[Player],
        mut heading: impl FnMut(&mut Ui, usize),
    ) -> Vec<Response> {
        let palette = Palette::of(ui);
        let panel = CentralPanel::default().frame(Frame::new().fill(palette.canvas)).show(ui, |ui| {
            let (left, right) = ui.max_rect().split_left_right_at_fraction(1.0 / players.len() as f32);
            ui.painter().vline(right.left(), right.y_range(), (1.0, palette.border));
            let sides = [left, right].into_iter().zip(players).enumerate().map(|(side, (half, player))| {
                let mut half = ui.new_child(UiBuilder::new().id_salt(side).max_rect(half.shrink(4.0)));
                half.vertical_centered(|ui| heading(ui, side));
                self.stills[side].show(&mut half, session, player, &mut self.camera)
            });
            sides.collect()
        });
        panel.inner
    }

    pub fn picture(
        &self,
        session: &Session,
        palette: &Palette,
        players: &[Player],
        heading: impl Fn(usize) -> String,
    ) -> Picture {
        let bounds = self.stills[0].bounds(session);
        let shift = |side: usize| vec2((bounds.width() + GAP) * side as f32, 0.0);
        let all = bounds.union(bounds.translate(shift(players.len() - 1))).with_min_y(bounds.top() - GAP);
        Picture::new(all, palette, |pen| {
            for (side, (still, player)) in self.stills.iter().zip(players).enumerate() {
                let (pen, at) = (pen.shifted(shift(side)), bounds.left_top() - vec2(0.0, GAP / 2.0));
                pen.text(at, &heading(side), FontId::proportional(17.0), palette.text);
                still.paint(pen, session, player);
            }
        })
    }
}
