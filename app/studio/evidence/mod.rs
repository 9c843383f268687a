//! Why a verdict is what it is: one sentence, the tree of subformulas, and for knowledge two runs
//! side by side.

mod comparison;
mod drawings;
mod tree;

use cellwright_engine::check::{Answer, Pairing};
use cellwright_engine::project::{Element, Property};
use egui::{Label, RichText, Ui};
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::{Player, Session, Simulation, Tab};
use super::shell::Action;
use super::theme::Palette;
use super::views::{self, Basis, Page, Pane, Slot, View, parts};
use super::widgets;
use comparison::Comparison;
use drawings::Drawings;
use tree::Tree;

pub const VIEW: View = View {
    is_offered: |session| session.player.as_ref().is_some_and(|player| player.showing.is_some()),
    update: close_if_empty,
    below_verdict,
    ..View::new::<EvidencePage>(Slot::Pane(Pane::Evidence), icon::TREE_STRUCTURE, "Evidence")
};

pub const SIDE_BY_SIDE: View = View {
    is_offered: |session| session.current_player().and_then(pair).is_some(),
    ..View::new::<Drawings>(Slot::Tab(Tab::SideBySide), icon::COLUMNS, "Side by side")
};

#[derive(Default)]
pub struct EvidenceState {
    /// Counts the evidence that has been put on show, so that the widgets can start afresh.
    watched: u64,
    /// Of the evidence on show.
    basis: Basis,
}

pub enum EvidenceRequest {
    /// Plays a pair of runs from the start of the longer.
    PlayBoth,
}

#[derive(Default)]
struct EvidencePage {
    watched: u64,
    /// Where there is a pair of runs, the tree is shown in its place.
    prefers_tree: bool,
    tree: Tree,
    comparison: Comparison,
}

/// The pair of runs that the run on show belongs to, and the row that its step is in.
struct Pair<'p> {
    pairing: Pairing<'p>,
    /// The side of the run on show.
    side: usize,
    row: usize,
}

pub fn handle(session: &mut Session, EvidenceRequest::PlayBoth: EvidenceRequest) {
    let Some(Pair { pairing, .. }) = session.player.as_ref().and_then(pair) else { return };
    let run = pairing.runs[usize::from(pairing.traces[1].rounds.len() > pairing.traces[0].rounds.len())];
    session.play(|player| {
        player.show_run(run, 0);
        player.is_playing = player.last_step() > 0;
    });
}

/// New evidence is on show. If it is about knowledge, its runs play side by side.
pub fn introduce(session: &mut Session) {
    session.evidence = EvidenceState { watched: session.evidence.watched + 1, basis: basis(session) };
    if session.current_player().and_then(pair).is_some() {
        (session.tab, session.pane) = (Tab::SideBySide, Some(Pane::Evidence));
        handle(session, EvidenceRequest::PlayBoth);
    }
}

/// The evidence on show is for the property whose answer has it, or else for a deadlock, a fault or a warning.
fn basis(session: &Session) -> Basis {
    let shown = session.player.as_ref().and_then(|player| player.showing.as_ref()).map(|showing| &showing.evidence);
    let has_it = |(index, property): &(usize, &Property)| {
        let answer = session.verdicts().and_then(|verdicts| verdicts.answer(*index, property));
        answer.is_some_and(|(answer, is_same_formula)| is_same_formula && answer.evidence.as_ref() == shown)
    };
    match session.properties().iter().enumerate().find(has_it) {
        Some((_, property)) => Basis::in_force(session).asking(session, &property.formula),
        None => Basis::in_force(session),
    }
}

fn close_if_empty(session: &mut Session) {
    if session.tab == Tab::SideBySide && !(SIDE_BY_SIDE.is_offered)(session) {
        session.tab = views::drawing_tab(session);
    }
    if session.pane == Some(Pane::Evidence) && !(VIEW.is_offered)(session) {
        session.pane = None;
    }
}

fn below_verdict(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let is_chosen = session.selection.contains(&Element::Property(index)) && (VIEW.is_offered)(session);
    if is_chosen && !VIEW.is_open(session) && answer.evidence.as_ref().is_some_and(|evidence| evidence.tree.len() > 1) {
        parts::below_verdict(ui, |ui| {
            let link = parts::link(ui, icon::TREE_STRUCTURE, "Show why, part by part", "Show why");
            requests.extend(link.clicked().then_some(Request::ShowPane(Some(Pane::Evidence))));
        });
    }
}

fn pair(player: &Player) -> Option<Pair<'_>> {
    let showing = player.showing.as_ref()?;
    let pairing = showing.evidence.pairing(player.model(), showing.run)?;
    let side = usize::from(pairing.runs[1] == showing.run);
    Some(Pair { row: pairing.row(side, player.position()), side, pairing })
}

impl Page for EvidencePage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some((player, showing)) =
            session.player.as_ref().and_then(|player| Some((player, player.showing.as_ref()?)))
        else {
            return;
        };
        if self.watched != session.evidence.watched {
            *self = Self { watched: session.evidence.watched, ..Self::default() };
        }
        let (palette, is_current, pair) = (Palette::of(ui), session.is_current(player.meaning), pair(player));
        widgets::banner(ui, palette.run, |ui| {
            widgets::line(ui, RichText::new(&showing.title).color(palette.run));
            let room = egui::ScrollArea::vertical().id_salt("sentence").max_height(ui.available_height() * 0.25);
            room.min_scrolled_height(0.0).show(ui, |ui| ui.add(Label::new(&showing.evidence.runs[0].caption).wrap()));
        });
        session.evidence.basis.change(session).into_iter().for_each(|change| parts::out_of_date(ui, change));
        ui.horizontal_wrapped(|ui| self.controls(ui, session, player, pair.is_some(), requests));
        parts::lighting_if(is_current, requests, |own| match pair.filter(|_| !self.prefers_tree) {
            Some(pair) => self.comparison.show(ui, session, player.model(), &pair, own),
            None => self.tree.show(ui, player, showing, own),
        });
    }
}

impl EvidencePage {
    fn controls(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        player: &Player,
        has_pair: bool,
        requests: &mut Vec<Request>,
    ) {
        if has_pair {
            ui.selectable_value(&mut self.prefers_tree, false, "Both runs");
            ui.selectable_value(&mut self.prefers_tree, true, "Tree");
            if player.is_playing {
                Action::Play.text_button(ui, Some(session), requests);
            } else if widgets::button(ui, icon::PLAY, "Play both").clicked() {
                requests.push(Request::Evidence(EvidenceRequest::PlayBoth));
            }
        }
        let (step, help) = (player.position(), "Go on from this step in the simulator, with choices of your own");
        let obstacle = (!session.is_current(player.meaning)).then_some("This evidence is out of date.");
        if parts::command(ui, icon::STEERING_WHEEL, &format!("Take over at step {step}"), help, obstacle) {
            requests.push(Request::Simulate(Simulation::TakeOver(step)));
        }
    }
}
