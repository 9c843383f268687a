//! Drives the studio as a person does: by what is on the screen, with pointer and keys.

use std::path::Path;
use std::time::{Duration, Instant};

use cellwright::studio::Studio;
use cellwright_engine::project::{Machine, Project};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

const FRAMES_PER_SECOND: usize = 20;
const PATIENCE: Duration = Duration::from_secs(120);

pub struct User {
    pub harness: Harness<'static, Studio>,
    /// Keeps the open file, whose loss would bring up a notice that shifts the panels.
    pub _folder: Option<tempfile::TempDir>,
}

impl User {
    pub fn at_start() -> Self {
        let builder = Harness::builder().with_size([1500.0, 900.0]).with_step_dt(1.0 / FRAMES_PER_SECOND as f32);
        let mut user =
            Self { _folder: None, harness: builder.build_eframe(|creation| Studio::new(&creation.egui_ctx, None)) };
        user.settle();
        user
    }

    pub fn with_distributor() -> Self {
        let mut user = Self::at_start();
        user.click("Sample Distributor");
        user
    }

    pub fn with_file(path: &Path) -> Self {
        let mut user = Self::at_start();
        user.open(path);
        user
    }

    pub fn with_text(name: &str, text: &str) -> Self {
        let (folder, path) = file(name, text);
        Self { _folder: Some(folder), ..Self::with_file(&path) }
    }

    pub fn project(&self) -> &Project {
        self.harness.state().project().expect("a project is open")
    }

    pub fn template(&self) -> &Machine {
        &self.project().templates[0]
    }

    /// Runs frames until no job is left.
    pub fn settle(&mut self) {
        let started = Instant::now();
        self.harness.run_steps(2);
        while self.harness.state().is_busy() {
            assert!(started.elapsed() < PATIENCE, "a job does not end");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
        self.harness.run_steps(2);
    }

    pub fn wait(&mut self, seconds: usize) {
        self.harness.run_steps(seconds * FRAMES_PER_SECOND);
    }

    /// Everything that a screen reader could say.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self.harness.root().children_recursive().map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or(node.value())).collect()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.texts().iter().any(|shown| shown.contains(text))
    }

    #[track_caller]
    pub fn expect(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.sees(text), "no {text:?} among {:#?}", self.texts());
        }
    }

    /// The widget of this name, or else the first whose name begins so. Plain text does not count.
    #[track_caller]
    pub fn widget(&self, name: &str) -> Node<'_> {
        let find = |matches: fn(&str, &str) -> bool| {
            let mut nodes = self.harness.root().children_recursive();
            nodes.find(|node| node.accesskit_node().label().is_some_and(|label| matches(&label, name)))
        };
        let found = find(|label, name| label == name).or_else(|| find(|label, name| label.starts_with(name)));
        found.unwrap_or_else(|| panic!("no widget {name:?} among {:#?}", self.texts()))
    }

    pub fn rect(&self, name: &str) -> Rect {
        self.widget(name).rect()
    }

    pub fn centre(&self, name: &str) -> Pos2 {
        self.rect(name).center()
    }

    /// Why a command is disabled.
    pub fn obstacle(&self, name: &str) -> Option<String> {
        self.widget(name).accesskit_node().description()
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.click_without_waiting(name);
        self.settle();
    }

    #[track_caller]
    pub fn click_without_waiting(&mut self, name: &str) {
        self.widget(name).click();
        self.harness.run_steps(2);
    }

    pub fn right_click(&mut self, name: &str) {
        self.widget(name).click_secondary();
        self.settle();
    }

    pub fn double_click(&mut self, at: Pos2) {
        self.wait(1);
        self.harness.hover_at(at);
        [true, false, true, false].into_iter().for_each(|pressed| self.button(at, pressed));
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold_and_move(from, to);
        self.button(to, false);
        self.settle();
    }

    pub fn hold_and_move(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.button(from, true);
        (1..=4).for_each(|quarter| self.harness.hover_at(from.lerp(to, quarter as f32 / 4.0)));
        self.harness.step();
    }

    pub fn drag_state(&mut self, name: &str, by: Vec2) {
        let centre = self.rect(&format!("State {name}")).center();
        self.drag(centre, centre + by);
    }

    pub fn connect(&mut self, from: &str, to: &str) {
        let rim = self.rect(&format!("State {from}")).center_top() + vec2(0.0, 1.0);
        self.drag(rim, self.rect(&format!("State {to}")).center());
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn command(&mut self, key: Key) {
        self.press(Modifiers::COMMAND, key);
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.harness.event(Event::Text(character.to_string())));
        self.settle();
    }

    pub fn enter(&mut self, text: &str) {
        self.type_text(text);
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Takes the command palette's best match.
    pub fn run(&mut self, query: &str) {
        self.command(Key::K);
        self.enter(query);
    }

    /// Returns what went to the clipboard.
    pub fn cut(&mut self) -> String {
        self.harness.event(Event::Cut);
        self.harness.step();
        let copied = self.harness.output().platform_output.commands.iter().find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        self.settle();
        copied.expect("something was copied")
    }

    pub fn paste(&mut self, text: &str) {
        self.harness.event(Event::Paste(text.to_owned()));
        self.settle();
    }

    /// Replaces a field's text and leaves the cursor in it.
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.command(Key::A);
        self.type_text(text);
    }

    pub fn choose(&mut self, menu: &str, option: &str) {
        self.click(menu);
        self.harness.get_all_by_label(option).last().expect("the menu has the option").click();
        self.settle();
    }

    pub fn answer_with_path(&mut self, path: &Path) {
        self.click("Path");
        self.command(Key::A);
        self.harness.event(Event::Text(path.display().to_string()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn open(&mut self, path: &Path) {
        self.command(Key::O);
        self.answer_with_path(path);
    }

    pub fn save_as(&mut self, path: &Path) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.answer_with_path(path);
    }

    pub fn tick(&mut self, actions: &[&str]) {
        self.click("Settings tab");
        actions.iter().for_each(|action| self.click(&format!("{action} is configurable")));
        self.click("Properties tab");
    }

    pub fn set_receivers(&mut self, count: &str) {
        self.click("Constant N in the tree");
        self.fill("Value", count);
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn button(&self, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
}

/// A file in a folder that lasts as long as the first part of the result.
pub fn file(name: &str, text: &str) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    (folder, path)
}
