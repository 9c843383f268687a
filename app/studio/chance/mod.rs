//! Probabilities: the value beside a sampled estimate, the strategy that attains it, and how it
//! changes with the number of agents.

mod curve;
mod page;
mod plan;
mod plot;
mod weight;

use cellwright_engine::check::{Answer, Detail, Question};
use cellwright_engine::export;
use cellwright_engine::model::PropertyId;
use egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use super::request::Request;
use super::session::Session;
use super::shell::Export;
use super::views::{Pane, Slot, View};
use super::widgets::{named, sentence};
use curve::Curve;
use page::ChancePage;
use plan::Plan;
pub use weight::Weight;

/// A model that is too large to search for faults can still be written, with a remark.
const FAULT_SEARCH: std::time::Duration = std::time::Duration::from_secs(10);

pub const VIEW: View = View {
    is_offered: |session| session.chance.study.is_some(),
    update,
    is_busy: |session| session.chance.study.as_ref().is_some_and(Study::is_busy),
    mark: plan::mark,
    below_verdict,
    ..View::new::<ChancePage>(Slot::Pane(Pane::Chance), icon::DICE_FIVE, "Chance")
};

/// What the session keeps.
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
    property: PropertyId,
    name: String,
    formula: String,
    meaning: u64,
    plan: Plan,
    /// Nothing if no template has a constant for its count.
    curve: Option<Curve>,
}

/// One of the two files that PRISM reads.
#[derive(Clone, Copy)]
pub enum PrismFile {
    Model,
    Properties,
}

pub fn handle(session: &mut Session, request: ChanceRequest) {
    let window = session.window.clone();
    match (request, &mut session.chance.study) {
        (ChanceRequest::Open(index), _) => open(session, index),
        (ChanceRequest::Play, Some(study)) => {
            if let Some(request) = study.plan.playing(&study.name, study.meaning) {
                session.handle(request);
            }
        }
        (ChanceRequest::SampleMore, Some(study)) => study.plan.sample_more(&window),
        (ChanceRequest::Plot(last), Some(Study { curve: Some(curve), .. })) => curve.extend(&window, last),
        (ChanceRequest::Stop, Some(study)) => study.stop(),
        _ => {}
    }
}

/// Of the system as it is drawn.
pub fn prism_export(session: &Session, file: PrismFile) -> Export {
    let snapshot = session.snapshot();
    let (title, extension) = match file {
        PrismFile::Model => ("Export the model for PRISM", "prism"),
        PrismFile::Properties => ("Export the properties for PRISM", "props"),
    };
    Export::new(title, extension, move |control| {
        let model = snapshot.compile(&[]).map_err(|mistakes| sentence(&mistakes[0].to_string()))?;
        let written =
            export::prism(&model, &Question::whole(&model).properties, &control.part().with_time_limit(FAULT_SEARCH));
        let export::Prism { model, properties, warnings } = written.map_err(|refusal| refusal.to_string())?;
        Ok((if let PrismFile::Model = file { model } else { properties }.into_bytes(), warnings))
    })
}

fn open(session: &mut Session, index: usize) {
    let Some(property) = session.properties().get(index).cloned() else { return };
    session.pane = Some(Pane::Chance);
    let settings = session.verdicts().map(|verdicts| verdicts.settings.clone()).unwrap_or_default();
    let is_same =
        |study: &Study| study.property == index && study.is_current(session) && study.plan.is_under(&settings);
    if session.chance.study.as_ref().is_some_and(is_same) {
        return;
    }
    let (id, snapshot) = (PropertyId::new(index), session.snapshot());
    session.chance.study = Some(Study {
        property: id,
        meaning: snapshot.revision.meaning,
        curve: Curve::start(&session.window, &snapshot.source, &settings, id),
        plan: Plan::start(&session.window, snapshot, settings, id),
        name: if property.name.is_empty() { property.formula.clone() } else { property.name },
        formula: property.formula,
    });
}

fn update(session: &mut Session) {
    let is_stale = session.chance.study.as_ref().is_some_and(|study| study.is_busy() && !study.is_current(session));
    let Some(study) = &mut session.chance.study else { return };
    study.plan.poll();
    study.curve.iter_mut().for_each(Curve::poll);
    if is_stale {
        study.stop();
    }
}

fn below_verdict(ui: &mut Ui, session: &Session, index: usize, answer: &Answer, requests: &mut Vec<Request>) {
    let Some(Detail::Chance(finding)) = &answer.detail else { return };
    ui.horizontal_wrapped(|ui| {
        ui.add_space(26.0);
        ui.label(RichText::new(sentence(&finding.to_string())).strong());
        let link = ui.link(RichText::new(format!("{} Strategy and plot", icon::DICE_FIVE)).small());
        let name = session.properties().get(index).map(|property| format!("Strategy and plot for {}", property.name));
        requests.extend(
            named(link, &name.unwrap_or_default()).clicked().then_some(Request::Chance(ChanceRequest::Open(index))),
        );
    });
}

impl Study {
    fn is_current(&self, session: &Session) -> bool {
        let is_same = |property: &cellwright_engine::project::Property| property.formula == self.formula;
        session.is_current(self.meaning) && session.properties().get(self.property.index()).is_some_and(is_same)
    }

    fn is_busy(&self) -> bool {
        self.plan.is_busy() || self.curve.as_ref().is_some_and(Curve::is_busy)
    }

    fn stop(&mut self) {
        self.plan.stop();
        self.curve.iter_mut().for_each(Curve::stop);
    }
}
