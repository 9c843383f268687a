//! Colours, fonts and spacing. Each colour has one meaning, and a shape or a word always goes
//! with it.

use cellwright_engine::assist::Highlight;
use cellwright_engine::project::Colour;
use egui::{Color32, Context, FontFamily, FontId, Stroke, TextStyle, Theme, Ui, Visuals, vec2};

const SCALES: [f32; 9] = [0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0];

pub struct Palette {
    pub panel: Color32,
    pub canvas: Color32,
    /// States, cards and text fields.
    pub surface: Color32,
    pub button: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    /// Arrows and the rims of states.
    pub ink: Color32,
    /// Selection, and what can happen next.
    pub accent: Color32,
    /// The run: tokens, the arrow just taken, changed values.
    pub run: Color32,
    /// Config-settings.
    pub setting: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub doubt: Color32,
    /// The user's own colours, in the order of [`Colour`].
    shades: [Color32; 6],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub const LIGHT: Palette = Palette {
    panel: rgb(0xf3f5f8),
    canvas: rgb(0xfcfdfe),
    surface: rgb(0xffffff),
    button: rgb(0xe3e8ef),
    border: rgb(0xd0d7e1),
    text: rgb(0x111827),
    weak: rgb(0x4f5b6e),
    ink: rgb(0x5f6c80),
    accent: rgb(0x1d5fd1),
    run: rgb(0xc2500a),
    setting: rgb(0x7c35d6),
    good: rgb(0x11753a),
    bad: rgb(0xc51f2d),
    doubt: rgb(0x8f6400),
    shades: [rgb(0xd92d20), rgb(0xc99700), rgb(0x1f9d47), rgb(0x0a97a5), rgb(0x2f6fed), rgb(0xd6409f)],
};

const DARK: Palette = Palette {
    panel: rgb(0x1c212b),
    canvas: rgb(0x13171e),
    surface: rgb(0x252c39),
    button: rgb(0x2f3847),
    border: rgb(0x384254),
    text: rgb(0xe9edf4),
    weak: rgb(0xa3aec0),
    ink: rgb(0x8996ab),
    accent: rgb(0x6aa8ff),
    run: rgb(0xffa552),
    setting: rgb(0xc6a0ff),
    good: rgb(0x5cd68c),
    bad: rgb(0xff7b84),
    doubt: rgb(0xecc94f),
    shades: [rgb(0xff6b61), rgb(0xf5d43f), rgb(0x56d676), rgb(0x3fd4e0), rgb(0x6c9dff), rgb(0xff82cd)],
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        Self::for_theme(Theme::from_dark_mode(ui.visuals().dark_mode))
    }

    pub fn for_theme(theme: Theme) -> &'static Self {
        if theme == Theme::Dark { &DARK } else { &LIGHT }
    }

    /// A background that goes with text of this colour.
    pub fn tint(&self, color: Color32) -> Color32 {
        self.canvas.lerp_to_gamma(color, 0.15)
    }

    /// Inside a machine's frame.
    pub fn card(&self) -> Color32 {
        self.canvas.lerp_to_gamma(self.panel, 0.45)
    }

    pub fn shade(&self, colour: Colour) -> Color32 {
        self.shades[colour as usize]
    }

    pub fn highlight(&self, kind: Highlight) -> Color32 {
        match kind {
            Highlight::Keyword => self.accent,
            Highlight::Modal => self.setting,
            Highlight::Literal => self.run,
            Highlight::Comment => self.good,
            Highlight::Name | Highlight::Member | Highlight::Symbol => self.text,
            Highlight::Invalid => self.bad,
        }
    }

    fn visuals(&self, mut visuals: Visuals) -> Visuals {
        visuals.panel_fill = self.panel;
        visuals.window_fill = self.panel;
        visuals.window_stroke = Stroke::new(1.0, self.border);
        visuals.extreme_bg_color = self.canvas;
        visuals.faint_bg_color = self.surface;
        visuals.weak_text_color = Some(self.weak);
        visuals.hyperlink_color = self.accent;
        visuals.error_fg_color = self.bad;
        visuals.warn_fg_color = self.doubt;
        visuals.selection.bg_fill = self.panel.lerp_to_gamma(self.accent, 0.22);
        visuals.selection.stroke = Stroke::new(1.0, self.accent);
        // A blinking cursor would repaint a window that is otherwise idle.
        visuals.text_cursor.blink = false;
        let hovered = self.button.lerp_to_gamma(self.accent, 0.16);
        let widgets = &mut visuals.widgets;
        for (widget, fill, rim) in [
            (&mut widgets.noninteractive, self.panel, self.border),
            (&mut widgets.inactive, self.button, self.border),
            (&mut widgets.hovered, hovered, self.ink),
            (&mut widgets.active, hovered, self.accent),
            (&mut widgets.open, self.button, self.ink),
        ] {
            (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
            widget.bg_stroke = Stroke::new(1.0, rim);
            widget.fg_stroke.color = self.text;
            widget.corner_radius = 4.into();
            widget.expansion = 0.0;
        }
        visuals
    }
}

/// The scale of the whole window that is some steps larger than the present one.
pub fn next_scale(ctx: &Context, steps: isize) -> f32 {
    let current = SCALES.iter().rposition(|scale| *scale <= ctx.zoom_factor()).unwrap_or_default();
    SCALES[current.saturating_add_signed(steps).min(SCALES.len() - 1)]
}

pub fn set_scale(ctx: &Context, scale: f32) {
    ctx.set_zoom_factor(scale.clamp(SCALES[0], SCALES[SCALES.len() - 1]));
}

pub fn install(ctx: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    // Hack has the arrows and logic signs that the text font lacks. It comes after the icons,
    // some of whose code points it also uses.
    fonts.families.entry(FontFamily::Proportional).or_default().insert(2, "Hack".to_owned());
    ctx.set_fonts(fonts);
    // The studio has commands for these keys, which also remember the scale.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.set_visuals_of(Theme::Light, LIGHT.visuals(Visuals::light()));
    ctx.set_visuals_of(Theme::Dark, DARK.visuals(Visuals::dark()));
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(13.5)),
            (TextStyle::Button, FontId::proportional(13.5)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
    });
}
