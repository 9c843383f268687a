//! The explorer's tab: its tools above, the picture, and the selected state beside it.

use cellwright_engine::explore::{Exploration, MOST_NODES, NodeId, Truth};
use cellwright_engine::model::AgentId;
use egui::{CentralPanel, ComboBox, Frame, Key, Margin, Panel, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;

use super::map::Map;
use super::{ExplorerRequest, ExplorerState, Shown, details, shapes};
use crate::studio::canvas::Picture;
use crate::studio::canvas::camera::Camera;
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::{self, Page, parts};
use crate::studio::widgets::{self, counted, named};

#[derive(Default)]
pub struct ExplorerPage {
    map: Map,
    typed: String,
    /// The selection that was last brought into sight.
    followed: Option<NodeId>,
}

impl Page for ExplorerPage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let (explorer, palette) = (&session.explorer, Palette::of(ui));
        let padded = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(8, 6));
        let Some(shown) = &explorer.shown else {
            let text =
                if session.analysis.refuses(session.revision()) { "The model has errors." } else { "Compiling…" };
            return drop(CentralPanel::default().frame(padded).show(ui, |ui| ui.weak(text)));
        };
        let (exploration, mut asked) = (&shown.exploration, Vec::new());
        let player = session.current_player().filter(|_| shown.basis.is_current(session));
        self.map.refresh(explorer, exploration, player.and_then(|player| exploration.find(player.state())), palette);
        Panel::top("explorer tools").frame(padded).show(ui, |ui| {
            ui.horizontal(|ui| self.questions(ui, session, exploration, &mut asked));
            ui.horizontal_wrapped(|ui| self.tools(ui, session, shown, &mut asked));
            notices(ui, session, shown, &mut asked);
        });
        if let Some(id) = explorer.selected {
            let width = ui.available_width();
            let panel = Panel::right("explored state").frame(padded).default_size((width * 0.4).min(260.0));
            panel
                .size_range(160.0..=(width * 0.5).max(160.0))
                .show(ui, |ui| details::show(ui, session, shown, id, &mut asked));
        }
        let reveal = explorer.selected.filter(|id| self.followed.replace(*id) != Some(*id));
        CentralPanel::default()
            .frame(Frame::new().fill(palette.canvas))
            .show(ui, |ui| asked.extend(self.map.show(ui, exploration, reveal)));
        requests.extend(asked.into_iter().map(Request::Explorer));
    }

    fn camera(&mut self) -> Option<&mut Camera> {
        Some(&mut self.map.camera)
    }

    fn picture(&self, _session: &Session, palette: &Palette) -> Option<Picture> {
        self.map.picture(palette)
    }
}

impl ExplorerPage {
    fn questions(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        exploration: &Exploration,
        asked: &mut Vec<ExplorerRequest>,
    ) {
        ui.label("Colour by");
        widgets::right_aligned(ui, |ui| {
            grouping(ui, &session.explorer, exploration, asked);
            let mut is_entered = false;
            let menu = ui.menu_button(icon::CARET_DOWN, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| {
                    for property in session.properties().iter() {
                        if ui.button(&property.name).on_hover_text(&property.formula).clicked() {
                            (self.typed, is_entered) = (property.formula.clone(), true);
                        }
                    }
                });
            });
            named(menu.response, "Colour by a property").on_hover_text("Take a property's formula");
            let field =
                TextEdit::singleline(&mut self.typed).font(TextStyle::Monospace).hint_text("any formula, then Enter");
            let field = named(ui.add(field.desired_width(ui.available_width())), "Formula to colour by");
            let is_new = self.typed != session.explorer.formula || ui.input(|input| input.key_pressed(Key::Enter));
            if is_entered || field.lost_focus() && is_new {
                asked.push(ExplorerRequest::Colour(self.typed.clone()));
            }
        });
    }

    fn tools(&self, ui: &mut Ui, session: &Session, shown: &Shown, asked: &mut Vec<ExplorerRequest>) {
        let (exploration, nodes) = (&shown.exploration, shown.exploration.nodes());
        let full = exploration.is_full().then_some("The picture is full.");
        let done = nodes.iter().all(|node| node.is_expanded()).then_some("Every state on show has been expanded.");
        let no_run = session.current_player().filter(|_| shown.basis.is_current(session)).is_none();
        let no_run = no_run.then_some("The simulator has no run of this model.");
        let no_model =
            views::model_in_force(session).is_none().then_some("The model has errors, or is being compiled.");
        let mut tool = |icon, name, help, obstacle, request| {
            asked.extend(parts::command(ui, icon, name, help, obstacle).then_some(request));
        };
        let help = "Add a page of successors to every state that has none yet";
        tool(icon::TREE_VIEW, "Expand all", help, full.or(done), ExplorerRequest::ExpandAll);
        if !exploration.has_all_initial() {
            tool(icon::PLUS, "Initial states", "Add more of the initial states", full, ExplorerRequest::MoreInitial);
        }
        let help = "Add or find the simulator's state, which a dot marks";
        tool(icon::MAP_PIN, "Simulator's state", help, no_run, ExplorerRequest::Adopt);
        let help = "Forget all but the initial states of the present model";
        tool(icon::ARROW_COUNTER_CLOCKWISE, "Start again", help, no_model, ExplorerRequest::StartAgain);
        let is_whole = exploration.has_all_initial() && nodes.iter().all(|node| node.is_complete());
        let extent = if is_whole { ", all there are" } else { " shown" };
        let settings = if shown.basis.settings().is_empty() { "" } else { ", with settings" };
        ui.weak(format!("{}{extent}{settings}", counted(nodes.len(), "state")));
        for truth in [Truth::Holds, Truth::Fails, Truth::Undefined, Truth::Unfair] {
            let (count, (sign, word, color)) =
                (self.map.truths().filter(|own| *own == truth).count(), shapes::look(Palette::of(ui), truth));
            if count > 0 {
                ui.colored_label(color, format!("{sign} {word} in {count}"));
            }
        }
    }
}

fn grouping(ui: &mut Ui, explorer: &ExplorerState, exploration: &Exploration, asked: &mut Vec<ExplorerRequest>) {
    let agents = &exploration.model().agents;
    let text =
        |agent: Option<AgentId>| agent.map_or("Not grouped".to_owned(), |id| format!("As {} sees", agents[id].name));
    let menu = ComboBox::from_id_salt("grouping").width(150.0).truncate().selected_text(text(explorer.grouped_by));
    let menu = menu.show_ui(ui, |ui| {
        for agent in [None].into_iter().chain(agents.indices().map(Some)) {
            if ui.selectable_label(agent == explorer.grouped_by, text(agent)).clicked() {
                asked.push(ExplorerRequest::Group(agent));
            }
        }
    });
    named(menu.response, "Group by view").on_hover_text("Put states that an agent cannot tell apart in one box");
}

fn notices(ui: &mut Ui, session: &Session, shown: &Shown, asked: &mut Vec<ExplorerRequest>) {
    let (explorer, palette) = (&session.explorer, Palette::of(ui));
    shown.basis.change(session).into_iter().for_each(|change| parts::out_of_date(ui, change));
    if shown.exploration.is_full() {
        let text = format!("The picture holds {MOST_NODES} states. To go on, select one and keep only that.");
        widgets::remark(ui, palette.doubt, icon::INFO, &text);
    }
    if shown.exploration.has_all_initial() && shown.exploration.nodes().is_empty() {
        parts::setback(ui, "no state satisfies the initial condition");
    }
    explorer.growth.failure().into_iter().for_each(|reason| parts::setback(ui, reason));
    explorer.colouring.failure().into_iter().for_each(|reason| parts::setback(ui, &format!("no colours: {reason}")));
    asked.extend(parts::progress(ui, super::progress(session)).then_some(ExplorerRequest::Stop));
}
