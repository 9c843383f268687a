//! A first tour: a card that says what to try next on a sample, and notices when it is done.

use cellwright_engine::check::Verdict;
use egui::{Align2, Context, Id, Rect, RichText, Stroke, StrokeKind, Ui, vec2};
use egui_phosphor::regular as icon;

use super::Action;
use crate::samples::{SAMPLES, Sample};
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::widgets;

const WIDTH: f32 = 330.0;

#[derive(Default)]
pub struct Tour {
    stop: usize,
    is_done: bool,
}

struct Stop {
    title: &'static str,
    text: &'static str,
    /// The button to draw a ring round.
    button: Option<Action>,
    /// Nothing where there is only something to read.
    is_done: Option<fn(&Session) -> bool>,
}

const STOPS: &[Stop] = &[
    Stop {
        title: "Step the system",
        text: "Two receivers share one distributor. The numbered tokens show which state each agent is in. Press \
               Step a few times: chance picks the actions, unless you pick them in the simulator below.",
        button: Some(Action::Step),
        is_done: Some(|session| Action::Back.obstacle(Some(session)).is_none()),
    },
    Stop {
        title: "Go back",
        text: "The arrows just taken stay marked, and so do the values that changed. Go back a step. From there \
               you could try something else.",
        button: Some(Action::Back),
        is_done: Some(|session| Action::Forward.obstacle(Some(session)).is_none()),
    },
    Stop {
        title: "Check every run",
        text: "A simulation shows one run. Check looks at all of them, and answers each property in the list below.",
        button: Some(Action::Check),
        is_done: Some(|session| exclusive(session).is_some()),
    },
    Stop {
        title: "Watch what goes wrong",
        text: "“exclusive” says that two receivers never collect at once, and it fails. Click that line to play \
               the shortest run that breaks it.",
        button: None,
        is_done: Some(|session| session.current_player().is_some_and(|player| player.showing.is_some())),
    },
    Stop {
        title: "Repair it by hand",
        text: "The receivers ignore the distributor's signal. Click the arrow “collect”, type go as its Guard on \
               the right, and check again. A typing mistake is marked where it stands.",
        button: None,
        is_done: Some(|session| exclusive(session) == Some(&Verdict::Holds)),
    },
    Stop {
        title: "Take it back",
        text: "That repaired one property. Undo the edit, and let Cellwright repair them all.",
        button: Some(Action::Undo),
        is_done: Some(|session| !session.has_unsaved_work()),
    },
    Stop {
        title: "Say what may be restricted",
        text: "A config-setting says when an agent may take an action, given what it sees. In the Settings tab \
               below, tick “collect” and “stay”.",
        button: None,
        is_done: Some(|session| session.ticked_actions().len() >= 2),
    },
    Stop {
        title: "Synthesise the settings",
        text: "Synthesize finds settings under which every property holds, or proves that there are none. They \
               appear on the arrows, and the simulator then keeps to them.",
        button: Some(Action::Synthesize),
        is_done: Some(|session| session.solution().is_some()),
    },
    Stop {
        title: "Draw your own",
        text: "Double-click the canvas to add a state, and drag from a state's rim to connect it. Ctrl+K finds any \
               command, and F1 explains the formulas. The Samples menu has factory floors, messages, budgets, \
               probabilities and proofs.",
        button: None,
        is_done: None,
    },
];

impl Tour {
    pub const SAMPLE: &'static Sample = &SAMPLES[0];

    /// Whether the tour goes on. It ends when another project is opened.
    pub fn show(&mut self, window: &Context, session: &Session) -> bool {
        let Some(stop) = STOPS.get(self.stop).filter(|_| session.project().name == Self::SAMPLE.name) else {
            return false;
        };
        self.is_done |= stop.is_done.is_some_and(|is_done| is_done(session));
        if let Some(button) = stop.button.filter(|_| !self.is_done) {
            let next_pass = window.cumulative_pass_nr() + 1;
            window.data_mut(|data| data.insert_temp(Id::new(SPOTLIGHT), (button, next_pass)));
        }
        let (before, mut is_open) = (self.stop, true);
        egui::Window::new("Tour")
            .open(&mut is_open)
            .resizable(false)
            .collapsible(false)
            .pivot(Align2::LEFT_BOTTOM)
            .default_pos(window.content_rect().left_bottom() + vec2(204.0, -310.0))
            .show(window, |ui| self.card(ui, stop));
        if self.stop != before {
            self.is_done = false;
            window.request_repaint();
        }
        is_open
    }

    fn card(&mut self, ui: &mut Ui, stop: &Stop) {
        ui.set_width(WIDTH);
        ui.label(RichText::new(stop.title).size(16.0));
        ui.label(stop.text);
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.weak(format!("{} of {}", self.stop + 1, STOPS.len()));
            if self.is_done {
                ui.colored_label(Palette::of(ui).good, format!("{} Done", icon::CHECK_CIRCLE));
            }
            widgets::right_aligned(ui, |ui| {
                let onward = match stop.is_done {
                    None => widgets::primary(ui, "Finish the tour"),
                    Some(_) if self.is_done => widgets::primary(ui, "Next"),
                    Some(_) => egui::Button::new("Skip"),
                };
                self.stop += usize::from(ui.add(onward).clicked());
                self.stop -= usize::from(self.stop > 0 && ui.button("Previous").clicked());
            });
        });
    }
}

const SPOTLIGHT: &str = "the button that the tour speaks of";

/// Rings a command's button while the tour asks for it.
pub(super) fn spotlight(ui: &Ui, action: Action, button: Rect) {
    if ui.data(|data| data.get_temp(Id::new(SPOTLIGHT))) == Some((action, ui.ctx().cumulative_pass_nr())) {
        let painter = ui.ctx().layer_painter(ui.layer_id());
        painter.rect_stroke(button.expand(2.0), 6, Stroke::new(3.0, Palette::of(ui).run), StrokeKind::Outside);
    }
}

fn exclusive(session: &Session) -> Option<&Verdict> {
    let verdicts = session.verdicts().filter(|verdicts| session.are_current(verdicts))?;
    verdicts.standings(&session.project().properties).find(|(property, _)| property.name == "exclusive")?.1
}
