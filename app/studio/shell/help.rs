//! The window that explains the operators of formulas.

use egui::{Context, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::operators::{OPERATORS, Operator};
use crate::studio::theme::Palette;
use crate::studio::widgets;

#[derive(Default)]
pub struct Help {
    query: String,
}

impl Help {
    /// Whether it stays open.
    pub fn show(&mut self, window: &Context) -> bool {
        let mut is_open = true;
        egui::Window::new("Formula operators")
            .open(&mut is_open)
            .collapsible(false)
            .default_size([560.0, 520.0])
            .default_pos(window.content_rect().center_top() + egui::vec2(-300.0, 80.0))
            .show(window, |ui| self.content(ui));
        is_open
    }

    fn content(&mut self, ui: &mut Ui) {
        let field = egui::TextEdit::singleline(&mut self.query).hint_text("Search, such as AF, knows or deadline");
        widgets::named(ui.add(field.desired_width(f32::INFINITY)), "Search the operators");
        let query = self.query.trim().to_lowercase();
        let says = |text: &str| text.to_lowercase().contains(&query);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let mut is_empty = true;
            for (topic, operators) in OPERATORS {
                let found = operators.iter().filter(|of| says(topic) || says(of.form) || says(of.meaning));
                for (index, operator) in found.enumerate() {
                    if index == 0 {
                        ui.add_space(8.0);
                        widgets::caption(ui, topic);
                    }
                    entry(ui, operator);
                    is_empty = false;
                }
            }
            if is_empty {
                ui.weak("No operator matches.");
            }
        });
    }
}

fn entry(ui: &mut Ui, operator: &Operator) {
    ui.horizontal_top(|ui| {
        widgets::cell(ui, 170.0, RichText::new(operator.form).monospace().color(Palette::of(ui).accent));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add_space(2.0);
            ui.add(egui::Label::new(operator.meaning).wrap());
            ui.horizontal_top(|ui| {
                if widgets::icon_button(ui, icon::COPY, &format!("Copy the example of {}", operator.form)).clicked() {
                    ui.ctx().copy_text(operator.example.to_owned());
                }
                let example = egui::Label::new(RichText::new(operator.example).monospace().weak()).wrap();
                ui.add(example).on_hover_text(format!("Try it on the sample “{}”.", operator.sample));
            });
        });
    });
    ui.add_space(3.0);
}
