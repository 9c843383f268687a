//! Small widgets that several panels share.

use egui::{
    Button, Color32, Frame, Label, Margin, Response, RichText, Sense, Stroke, Ui, UiBuilder, WidgetInfo, WidgetText,
    WidgetType, vec2,
};

use super::theme::Palette;

pub const ROW_HEIGHT: f32 = 22.0;

/// Sets what a screen reader calls a widget whose visible text is an icon or is missing.
pub fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

pub fn icon_button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.add(Button::new(icon).frame_when_inactive(false).small()), name).on_hover_text(name)
}

pub fn button(ui: &mut Ui, icon: &str, name: &str) -> Response {
    named(ui.button(format!("{icon} {name}")), name)
}

pub fn primary(ui: &Ui, text: impl Into<String>) -> Button<'static> {
    let palette = Palette::of(ui);
    Button::new(RichText::new(text).color(palette.canvas)).fill(palette.accent).stroke(Stroke::NONE)
}

pub fn tab(ui: &mut Ui, selected: bool, text: &str, name: &str) -> Response {
    let palette = Palette::of(ui);
    let text = RichText::new(text).color(if selected { palette.text } else { palette.weak });
    let response = ui.add(Button::new(text).frame_when_inactive(false).stroke(Stroke::NONE));
    if selected {
        ui.painter().hline(response.rect.x_range(), response.rect.bottom() + 1.0, Stroke::new(2.0, palette.accent));
    }
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, selected, format!("{name} tab")));
    response
}

pub fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(0.6).weak());
}

/// One line of text, cut to fit.
pub fn line(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// Wrapping text after an icon.
pub fn remark(ui: &mut Ui, color: Color32, icon: &str, text: &str) {
    ui.horizontal_top(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.colored_label(color, icon);
        ui.add(Label::new(RichText::new(text).color(color)).wrap());
    });
}

/// A tinted strip as wide as the panel.
pub fn banner(ui: &mut Ui, color: Color32, content: impl FnOnce(&mut Ui)) {
    Frame::new().fill(Palette::of(ui).tint(color)).corner_radius(4).inner_margin(Margin::symmetric(8, 4)).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width());
            content(ui);
        },
    );
}

/// A clickable line of a list, exactly [`ROW_HEIGHT`] high so that the list can be virtualised.
pub fn row(ui: &mut Ui, name: &str, selected: bool, content: impl FnOnce(&mut Ui)) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, selected, name));
    if selected {
        ui.painter().rect_filled(rect, 4, ui.visuals().selection.bg_fill);
    } else if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, 4, Palette::of(ui).button);
    }
    let inside = UiBuilder::new().id_salt(response.id).max_rect(rect.shrink2(vec2(5.0, 0.0)));
    let mut inside = ui.new_child(inside.layout(egui::Layout::left_to_right(egui::Align::Center)));
    if ui.is_rect_visible(rect) {
        content(&mut inside);
    }
    response
}

/// A list that builds only the rows in sight, and scrolls to `reveal` if that is given.
pub fn rows(ui: &mut Ui, id: &str, count: usize, reveal: Option<usize>, mut show: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut area = egui::ScrollArea::vertical().id_salt(id).auto_shrink(false).min_scrolled_height(0.0);
    let memory = ui.id().with((id, "offset"));
    if let Some(index) = reveal {
        let offset: f32 = ui.data(|data| data.get_temp(memory)).unwrap_or_default();
        let top = index as f32 * ROW_HEIGHT;
        area = area.vertical_scroll_offset(offset.max(top + ROW_HEIGHT - ui.available_height()).min(top));
    }
    let output = area.show_rows(ui, ROW_HEIGHT, count, |ui, range| range.for_each(|index| show(ui, index)));
    ui.data_mut(|data| data.insert_temp(memory, output.state.offset.y));
}

/// Fills a fixed width of a row, so that what follows lines up.
pub fn cell(ui: &mut Ui, width: f32, text: impl Into<WidgetText>) {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), layout, |ui| {
        ui.set_min_width(width);
        line(ui, text);
    });
}

pub fn right_aligned(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), content);
}

/// Begins with a capital, for the engine's messages, which are written to follow a colon.
pub fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Such as "1 error" or "2 errors".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The items of a menu, of which it builds only those in sight.
pub fn long_menu(ui: &mut Ui, count: usize, mut item: impl FnMut(&mut Ui, usize)) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let (area, height) = (egui::ScrollArea::vertical().max_height(320.0), ui.spacing().interact_size.y);
    area.show_rows(ui, height, count, |ui, range| range.for_each(|index| item(ui, index)));
}
