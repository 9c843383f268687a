//! Seeded random input on the samples. `CELLWRIGHT_SEEDS=100` tries all of them, and does not wait for jobs, so that
//! gestures meet them in every phase.

use cellwright::samples::SAMPLES;
use cellwright_engine::project;
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase, vec2};
use egui_kittest::kittest::NodeT;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::user::{User, file};

const GESTURES: usize = 60;
/// Their checks are quick even without optimisation.
const SMALL_SAMPLES: [&str; 4] = ["distributor", "corridor", "shuttle", "lock"];
/// These would leave the project or write files.
const AVOIDED: [&str; 9] = ["File", "Samples", "Help", "Open…", "Save", "Export", "Import", "Browse", "Take the tour"];
const TEXTS: [&str; 10] = ["x", "0", "-1", "99999999999999999999", "true", "N", "(", "é 漢\"\\", "AG ", " and "];
const KEYS: [Key; 16] = [
    Key::Delete,
    Key::Enter,
    Key::Escape,
    Key::Tab,
    Key::ArrowLeft,
    Key::ArrowDown,
    Key::F2,
    Key::F5,
    Key::F6,
    Key::F8,
    Key::F10,
    Key::Comma,
    Key::Period,
    Key::S,
    Key::L,
    Key::Plus,
];
const COMMAND_KEYS: [Key; 6] = [Key::A, Key::D, Key::L, Key::R, Key::Y, Key::Z];

struct Monkey {
    user: User,
    chance: ChaCha8Rng,
}

#[test]
fn random_input_breaks_nothing_and_can_all_be_undone() {
    let seeds = std::env::var("CELLWRIGHT_SEEDS").ok().map(|seeds| seeds.parse().unwrap());
    let samples = SAMPLES.iter().filter(|sample| seeds.is_some() || SMALL_SAMPLES.contains(&sample.file));
    for (seed, sample) in (0..seeds.unwrap_or(SMALL_SAMPLES.len() as u64)).zip(samples.cycle()) {
        println!("seed {seed}, on {}", sample.file);
        let (_folder, path) = file("sample.ron", sample.text);
        let mut monkey = Monkey { user: User::with_file(&path), chance: ChaCha8Rng::seed_from_u64(seed) };
        let original = monkey.user.project().clone();
        for _ in 0..GESTURES {
            monkey.gesture();
            if seeds.is_none() {
                monkey.user.settle();
            }
            let texts = monkey.user.texts();
            assert_eq!(texts.iter().find(|text| text.to_lowercase().contains("internal error")), None);
            if texts.iter().any(|text| text == "Path") {
                monkey.press(Modifiers::NONE, Key::Escape);
            }
        }
        let saved = project::write(monkey.user.project(), Some(sample.text));
        assert_eq!(project::read(&saved).as_ref(), Ok(monkey.user.project()));
        monkey.undo_everything();
        assert_eq!(*monkey.user.project(), original);
    }
}

impl Monkey {
    fn gesture(&mut self) {
        let (at, chance) = (self.widget(), &mut self.chance);
        let near = at + vec2(chance.random_range(-150.0..150.0), chance.random_range(-150.0..150.0));
        match chance.random_range(0..22) {
            0..9 => self.clicks(at, PointerButton::Primary, 1),
            9 => self.clicks(at, PointerButton::Primary, 2),
            10 => self.clicks(near, PointerButton::Primary, 2),
            11 => self.clicks(at, PointerButton::Secondary, 1),
            12 | 13 => {
                self.user.hold_and_move(at, near);
                if let Some(key) = KEYS.choose(chance).filter(|_| chance.random_ratio(1, 3)) {
                    self.user.harness.key_press(*key);
                    self.user.harness.hover_at(at.lerp(near, 0.9));
                }
                self.button(near, PointerButton::Primary, false);
            }
            14 => {
                let modifiers = *[Modifiers::NONE, Modifiers::COMMAND].choose(chance).unwrap();
                let (unit, delta, phase) = (MouseWheelUnit::Point, near - at, TouchPhase::Move);
                self.user.harness.hover_at(at);
                self.user.harness.event(Event::MouseWheel { unit, delta, phase, modifiers });
            }
            20 => self.user.harness.event(Event::Cut),
            21 => self.user.harness.event(Event::Paste(SAMPLES.choose(chance).unwrap().text.to_owned())),
            15 | 16 => self.user.harness.event(Event::Text((*TEXTS.choose(chance).unwrap()).to_owned())),
            17 => self.user.harness.key_press_modifiers(Modifiers::COMMAND, *COMMAND_KEYS.choose(chance).unwrap()),
            _ => self.user.harness.key_press(*KEYS.choose(chance).unwrap()),
        }
        self.user.harness.run_steps(2);
    }

    /// The middle of something that has a name and is below the menus.
    fn widget(&mut self) -> Pos2 {
        let window = self.user.harness.ctx.content_rect();
        let nodes = self.user.harness.root().children_recursive().filter(|node| {
            let node = node.accesskit_node();
            let is_wanted = |name: String| !AVOIDED.iter().any(|avoided| name.starts_with(avoided));
            node.bounding_box().is_some() && node.label().is_some_and(is_wanted)
        });
        let centres =
            Vec::from_iter(nodes.map(|node| node.rect().center()).filter(|at| window.contains(*at) && at.y > 30.0));
        *centres.choose(&mut self.chance).unwrap_or(&window.center())
    }

    fn clicks(&mut self, at: Pos2, button: PointerButton, count: usize) {
        let at = at.max(Pos2::new(0.0, 40.0));
        self.user.harness.hover_at(at);
        (0..2 * count).for_each(|event| self.button(at, button, event % 2 == 0));
    }

    fn button(&self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.user.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.user.harness.key_press_modifiers(modifiers, key);
        self.user.harness.run_steps(2);
    }

    fn undo_everything(&mut self) {
        (0..3).for_each(|_| self.press(Modifiers::NONE, Key::Escape));
        for _ in 0..4 * GESTURES {
            if self.user.obstacle("Undo").is_some() {
                return;
            }
            self.press(Modifiers::COMMAND, Key::Z);
        }
    }
}
