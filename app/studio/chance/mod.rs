//! Probabilities: the value beside a sampled estimate, the strategy that attains it, and how it
//! changes with the number of agents.

mod curve;
mod page;
mod plan;
mod weight;

use cellwright_engine::check::Answer;
use cellwright_engine::model::PropertyId;
use cellwright_engine::project::Property;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::views::{self, Basis, Pane, Slot, View, parts};
use super::widgets::{self, sentence};
use super::worker::Status;
use curve::{Curve, finding};
use page::ChancePage;
use plan::Plan;
pub use weight::Weight;

pub const VIEW: View = View {
    is_offered: |session| session.chance.study.is_some(),
    update,
    progress,
    stop,
    mark: weight::mark,
    below_verdict,
    ..View::new::<ChancePage>(Slot::Pane(Pane::Chance), icon::DICE_FIVE, "Chance")
};

#[derive(Default)]
pub struct ChanceState {
    study: Option<Study>,
}

pub enum ChanceRequest {
    /// Studies the property at this position.
    Open(usize),
    Play,
    SampleMore,
    /// Plots the value up to this size.
    Plot(i64),
    Stop,
}

/// One property, as it was when it was opened.
struct Study {
    property: Property,
    basis: Basis,
    plan: Plan,
    /// Nothing if no template has a constant for its count.
    curve: Option<Curve>,
}

pub fn handle(session: &mut Session, request: ChanceRequest) {
    match (request, &mut session.chance.study) {
        (ChanceRequest::Open(index), _) => open(session, index),
        (ChanceRequest::Play, Some(study)) => {
            if let Some(load) = study.plan.playing(&study.property.name, &study.basis) {
                views::simulate(session, load);
            }
        }
        (ChanceRequest::SampleMore, Some(study)) => study.plan.sample_more(&session.window),
        (ChanceRequest::Plot(last), Some(Study { curve: Some(curve), .. })) => curve.extend(&session.window, last),
        (ChanceRequest::Stop, _) => stop(session),
        _ => {}
    }
}

fn open(session: &mut Session, index: usize) {
    let Some(property) = session.properties().get(index).cloned() else { return };
    session.pane = Some(Pane::Chance);
    let is_same = |study: &Study| {
        study.property == property && study.basis.is_current(session) && study.plan.search.failure().is_none()
    };
    if session.chance.study.as_ref().is_some_and(is_same) {
        return;
    }
    let (id, snapshot) = (PropertyId::new(index), session.snapshot());
    let basis = Basis::in_force(session).asking(session, &property.formula);
    let curve = Curve::start(&session.window, &snapshot.source, basis.settings(), id);
    let plan = Plan::start(&session.window, snapshot, basis.settings().to_vec(), id);
    session.chance.study = Some(Study { property, basis, plan, curve });
}

fn update(session: &mut Session) {
    if let Some(study) = &mut session.chance.study {
        study.plan.poll(&session.window);
        study.curve.iter_mut().for_each(Curve::poll);
    }
}

fn progress(session: &Session) -> Option<Status> {
    let Study { plan, curve, .. } = session.chance.study.as_ref()?;
    plan.search.status().or_else(|| curve.as_ref()?.work.status()).or_else(|| plan.sampling.status())
}

fn stop(session: &mut Session) {
    if let Some(Study { plan, curve, .. }) = &mut session.chance.study {
        plan.search.stop();
        plan.sampling.stop();
        curve.iter_mut().for_each(|curve| curve.work.stop());
    }
}

fn below_verdict(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let Some(finding) = finding(answer) else { return };
    let name = format!("Strategy and plot for {}", session.properties()[index].name);
    parts::below_verdict(ui, |ui| {
        widgets::line(ui, RichText::new(sentence(&finding.to_string())).strong());
        let link = parts::link(ui, icon::DICE_FIVE, "Strategy and plot", &name);
        requests.extend(link.clicked().then_some(Request::Chance(ChanceRequest::Open(index))));
    });
}

impl Study {
    /// Where its property is now. One whose formula was edited goes by its name.
    fn position(&self, session: &Session) -> Option<usize> {
        let now = session.properties();
        let same_formula = now.iter().position(|other| other.formula == self.property.formula);
        same_formula.or_else(|| now.iter().position(|other| other.name == self.property.name))
    }
}
