//! Playback, and the clock of a step's animation.

use egui::Context;

use super::Player;

/// In steps per second.
pub const SPEEDS: [f32; 6] = [0.5, 1.0, 2.0, 5.0, 20.0, 1000.0];
/// Playback pauses at each multiple of this, so that a run left alone does not fill the memory.
const LONGEST_PLAYBACK: usize = 1_000_000;
/// A frame takes at most this many steps, and fewer of a large model: about this many values in all.
const MOST_STEPS_PER_FRAME: usize = 50;
const MOST_VALUES_PER_FRAME: usize = 20_000;
/// In seconds. Playback shortens an animation to this share of a step, and drops one too short to see.
const LONGEST_MOTION: f32 = 0.7;
const SHORTEST_MOTION: f32 = 0.1;
const MOVING_SHARE: f32 = 0.8;

/// Times are on egui's clock.
#[derive(Default)]
pub(super) struct Clock {
    /// Playback goes round a loop again and again, instead of ending with it.
    repeats: bool,
    last_step_at: Option<f64>,
    animation: Animation,
}

#[derive(Clone, Copy, Default)]
enum Animation {
    #[default]
    Over,
    Due,
    Running {
        began_at: f64,
        seconds: f32,
        share: f32,
    },
}

impl Clock {
    pub fn note_arrival(&mut self, by_one_round: bool) {
        self.animation = if by_one_round { Animation::Due } else { Animation::Over };
    }

    /// `seconds` is the length of an animation that begins now.
    fn animate(&mut self, window: &Context, now: f64, seconds: f32) {
        let (began_at, seconds) = match self.animation {
            Animation::Over => return,
            Animation::Due => (now, seconds),
            Animation::Running { began_at, seconds, .. } => (began_at, seconds),
        };
        let share = (now - began_at) as f32 / seconds;
        self.animation = Animation::Over;
        if seconds >= SHORTEST_MOTION && share < 1.0 {
            self.animation = Animation::Running { began_at, seconds, share };
            window.request_repaint();
        }
    }
}

impl Player {
    /// How far the animation of the step on show has come: 1 at rest.
    pub fn fraction(&self) -> f32 {
        match self.clock.animation {
            Animation::Over => 1.0,
            Animation::Due => 0.0,
            Animation::Running { share, .. } => egui::emath::easing::sin_in_out(share),
        }
    }

    pub fn toggle_playback(&mut self) {
        self.is_playing = !self.is_playing;
        (self.clock.repeats, self.clock.last_step_at) = (true, None);
        if self.is_playing && self.showing.is_some() && self.next_step().is_none() {
            self.move_to(0);
        }
    }

    pub(super) fn tick(&mut self, window: &Context, speed: f32) {
        let now = window.input(|input| input.time);
        let seconds = if self.is_playing { LONGEST_MOTION.min(MOVING_SHARE / speed) } else { LONGEST_MOTION };
        if self.is_playing {
            self.play_due_steps(window, now, speed);
        }
        self.clock.animate(window, now, seconds);
        if self.preview.is_none() {
            self.preview = Some(self.simulator.preview(&self.chosen));
        }
    }

    fn play_due_steps(&mut self, window: &Context, now: f64, speed: f32) {
        let waited = (now - *self.clock.last_step_at.get_or_insert(now)) as f32;
        let most = (MOST_VALUES_PER_FRAME / self.model().variables.len().max(1)).clamp(1, MOST_STEPS_PER_FRAME);
        let due = ((waited * speed) as usize).min(most);
        for _ in 0..due {
            self.is_playing = self.is_playing && self.advance();
            self.clock.last_step_at = Some(now);
        }
        window.request_repaint_after_secs(1.0 / speed - if due == 0 { waited } else { 0.0 });
    }

    /// Whether playback goes on. A run that was loaded stops at its end, before chance takes over.
    fn advance(&mut self) -> bool {
        match self.next_step().filter(|_| self.chosen.is_empty()) {
            Some(step) => self.move_to(step),
            None if self.showing.is_some() => return false,
            None => {
                self.step();
                return self.halt.is_none() && !self.last_step().is_multiple_of(LONGEST_PLAYBACK);
            }
        }
        let loops = self.clock.repeats && self.next_step().is_some();
        self.title().is_none() || loops || self.position() < self.last_step()
    }
}
