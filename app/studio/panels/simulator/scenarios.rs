//! The project's scenarios: their list, and the inspector's page for one.

use cellwright_engine::assist;
use cellwright_engine::project::{Element, Field, Scenario};
use cellwright_engine::scenario::{Replay, Standing};
use egui::{Align, Color32, Layout, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::studio::panels::inspector::editor::Editor;
use crate::studio::panels::inspector::form::Form;
use crate::studio::request::Request;
use crate::studio::session::{Session, Simulation};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, counted, sentence};

pub fn list(ui: &mut Ui, session: &Session, name_width: f32, requests: &mut Vec<Request>) {
    if !session.project().scenarios.is_empty() {
        ui.add_space(8.0);
        widgets::caption(ui, "Scenarios");
    }
    for (index, scenario) in session.project().scenarios.iter().enumerate() {
        let (element, replay) = (Element::Scenario(index), session.replay(index));
        let (color, sign, word) = badge(Palette::of(ui), replay);
        let length = counted(scenario.rounds(), "step");
        let about = if scenario.description.is_empty() { &length } else { &scenario.description };
        let name = format!("Scenario {}: {word}", scenario.name);
        let response = widgets::row(ui, &name, session.selection.contains(&element), |ui| {
            ui.add_space(ui.spacing().icon_width + 6.0);
            widgets::cell(ui, 100.0, RichText::new(format!("{sign} {word}")).color(color));
            let taken = widgets::line(ui, &scenario.name).rect.width();
            ui.add_space((name_width - taken).max(0.0));
            widgets::right_aligned(ui, |ui| {
                if is_playable(replay) {
                    ui.colored_label(Palette::of(ui).accent, icon::PLAY_CIRCLE).on_hover_text("Click to play it");
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    widgets::line(ui, RichText::new(about).small().weak())
                });
            });
        });
        if response.clicked() {
            requests.extend([Request::Reveal(element), Request::Simulate(Simulation::PlayScenario(index))]);
        }
        if let Some(flaw) = replay.and_then(|replay| replay.flaw.as_ref()) {
            ui.horizontal_top(|ui| {
                ui.add_space(26.0);
                ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
                widgets::remark(ui, color, icon::WARNING, &format!("{}.", sentence(&flaw.to_string())));
            });
        }
    }
}

fn is_playable(replay: Option<&Replay>) -> bool {
    replay.is_some_and(|replay| replay.run.is_some())
}

fn badge(palette: &Palette, replay: Option<&Replay>) -> (Color32, &'static str, &'static str) {
    let Some(Replay { standing, .. }) = replay else { return (palette.weak, icon::CIRCLE_DASHED, "not replayed") };
    let (color, sign) = match standing {
        Standing::Holds => (palette.good, icon::CHECK_CIRCLE),
        Standing::Fails => (palette.bad, icon::X_CIRCLE),
        Standing::Unknown => (palette.doubt, icon::QUESTION),
        Standing::Error => (palette.bad, icon::WARNING_OCTAGON),
    };
    (color, sign, standing.name())
}

pub fn page(form: &mut Form, index: usize, scenario: &mut Scenario) {
    form.prose("Name", &mut scenario.name, "such as two_bid");
    form.prose("Description", &mut scenario.description, "What this run shows");
    scenario.constants.iter_mut().for_each(|constant| form.number(&constant.name, &mut constant.value));
    form.section("Expected at the end");
    expectations(form, "Expectation", &mut scenario.expect);
    if form.button(icon::PLUS, "Expect more") {
        scenario.expect.push(String::new());
    }
    form.section(&counted(scenario.rounds(), "step"));
    steps(form, scenario);
    let replay = form.session.replay(index);
    if form.button(icon::PLAY_CIRCLE, "Play the scenario") {
        form.requests.push(Request::Simulate(Simulation::PlayScenario(index)));
    }
    if let Some(flaw) = replay.and_then(|replay| replay.flaw.as_ref()) {
        let (color, sign, _) = badge(Palette::of(form.ui), replay);
        widgets::remark(form.ui, color, sign, &format!("{}.", sentence(&flaw.to_string())));
    }
}

/// The list shows what each step does, and the step that is selected in it can have expectations.
fn steps(form: &mut Form, scenario: &mut Scenario) {
    let memory = form.id("step");
    let mut selected: Option<usize> = form.ui.data(|data| data.get_temp(memory));
    let ends = scenario.steps.iter().scan(0, |end, step| {
        *end += step.rounds();
        Some(*end)
    });
    let ends: Vec<usize> = ends.collect();
    let height = widgets::ROW_HEIGHT * scenario.steps.len().min(7) as f32;
    form.ui.allocate_ui(egui::vec2(form.ui.available_width(), height), |ui| {
        widgets::rows(ui, "scenario steps", ends.len(), None, |ui, index| {
            let step = &scenario.steps[index];
            let what = match step.by_chance {
                Some(stretch) => format!("{} by the seed {}", counted(step.rounds(), "round"), stretch.seed),
                None if step.does.is_empty() => "everybody waits".to_owned(),
                None => {
                    step.does.iter().take(8).chain(step.gives.iter().take(8)).cloned().collect::<Vec<_>>().join(", ")
                }
            };
            let text = format!("{}  {what}  {}", ends[index], if step.expect.is_empty() { "" } else { icon::FLAG });
            let name = format!("Scenario step {}: {what}", ends[index]);
            if widgets::row(ui, &name, selected == Some(index), |ui| {
                drop(widgets::line(ui, RichText::new(text).small()))
            })
            .clicked()
            {
                selected = Some(index);
            }
        });
    });
    let Some((index, step)) = selected.and_then(|index| Some((index, scenario.steps.get_mut(index)?))) else {
        return form.help("Select a step to expect something after it.");
    };
    form.ui.data_mut(|data| data.insert_temp(memory, index));
    expectations(form, &format!("Step {} expectation", ends[index]), &mut step.expect);
    if form.button(icon::PLUS, &format!("Expect after step {}", ends[index])) {
        step.expect.push(String::new());
    }
}

fn expectations(form: &mut Form, label: &str, conditions: &mut Vec<String>) {
    let project = form.session.project();
    // An expectation has the names that a new proposition would.
    let like = Element::Proposition(project.propositions.len());
    let completer = |text: &str, cursor| assist::complete(project, like, Field::Text, text, cursor);
    let mut removed = None;
    for (index, condition) in conditions.iter_mut().enumerate() {
        let (label, id) = (format!("{label} {}", index + 1), form.id(&format!("{label} {index}")));
        let editor = Editor { hint: "such as Robot[1].done", completer: Some(&completer), ..Editor::default() };
        let row = egui::vec2(form.ui.available_width(), 0.0);
        form.ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Min), |ui| {
            if widgets::icon_button(ui, icon::X, &format!("Remove {}", label.to_lowercase())).clicked() {
                removed = Some(index);
            }
            let field = widgets::named(ui.vertical(|ui| editor.show(ui, id, condition)).inner, &label);
            form.gesture = field.changed().then_some(field.id).or(form.gesture);
        });
    }
    removed.into_iter().for_each(|index| drop(conditions.remove(index)));
}
