//! A property over a range of a constant.

mod page;
mod plot;

use std::ops::RangeInclusive;

use cellwright_engine::check::Engine;
use cellwright_engine::control::Stopped;
use cellwright_engine::source::Options;
use cellwright_engine::sweep::{Row, Sweep, Table};
use egui_phosphor::regular as icon;

use super::session::Session;
use super::views::{Pane, Slot, View};
use super::worker::Job;
use page::SweepPage;

/// How many values a sweep has until the user says otherwise.
const USUAL_LENGTH: i64 = 8;

pub const VIEW: View = View {
    is_offered: |session| Form::of(session).is_some(),
    update,
    is_busy: |session| session.sweep.job.is_some(),
    ..View::new::<SweepPage>(Slot::Pane(Pane::Sweep), icon::CHART_LINE, "Sweep")
};

/// What the session keeps.
#[derive(Default)]
pub struct SweepState {
    form: Option<Form>,
    results: Option<Results>,
    job: Option<Job<(), Row>>,
    /// Why the last sweep did not start, or did not finish.
    failure: Option<String>,
}

pub enum SweepRequest {
    /// Shows the pane and starts, for the property at a position in the project.
    Open {
        property: usize,
        constant: String,
        range: RangeInclusive<i64>,
    },
    Fill(Form),
    Stop,
}

#[derive(Clone, PartialEq)]
pub struct Form {
    property: usize,
    constant: String,
    first: i64,
    last: i64,
}

/// With what they are about.
struct Results {
    table: Table,
    range: RangeInclusive<i64>,
    formula: String,
    meaning: u64,
    is_open: bool,
}

pub fn handle(session: &mut Session, request: SweepRequest) {
    match request {
        SweepRequest::Open { property, constant, range } => {
            let form = Form { property, constant, first: *range.start(), last: *range.end() };
            session.sweep = start(session, form.clone()).unwrap_or_else(|reason| SweepState {
                form: Some(form),
                failure: Some(reason),
                ..SweepState::default()
            });
            session.pane = Some(Pane::Sweep);
        }
        SweepRequest::Fill(form) => session.sweep.form = Some(form),
        SweepRequest::Stop => session.sweep.failure = session.sweep.job.take().map(|_| Stopped::Cancelled.to_string()),
    }
}

fn start(session: &Session, form: Form) -> Result<SweepState, String> {
    let mut project = session.project().clone();
    let formula = session.properties().get(form.property).ok_or("there is no such property")?.formula.clone();
    project.properties.iter_mut().enumerate().for_each(|(index, property)| property.off = index != form.property);
    let (range, is_open) = (form.first..=form.last, session.is_open);
    let sweep = Sweep {
        constant: form.constant.clone(),
        range: range.clone(),
        only: Some(form.property.into()),
        open_environment: is_open,
        engine: Engine::Automatic,
    };
    let table = sweep.table(&project, &Options::default()).map_err(|mistake| mistake.to_string())?;
    let job = Job::spawn(&session.window, move |line| {
        sweep.run(&project, &Options::default(), &line.control, &mut |row, _| line.send(row))
    });
    let results = Results { table, range, formula, meaning: session.revision().meaning, is_open };
    Ok(SweepState { form: Some(form), results: Some(results), job: Some(job), failure: None })
}

fn update(session: &mut Session) {
    let SweepState { results: Some(results), job, failure, .. } = &mut session.sweep else { return };
    if let Some(ending) = Job::poll_with(job, |row| results.table.rows.push(row)) {
        *failure = ending.err();
    }
}

impl Form {
    /// What the user has filled in, as far as it fits the project. Nothing if there is nothing to sweep.
    fn of(session: &Session) -> Option<Self> {
        let (project, filled, properties) = (session.project(), session.sweep.form.clone(), session.properties().len());
        let constant = project.constants.first().filter(|_| session.is_editable() && properties > 0)?;
        let fits =
            |form: &Self| form.property < properties && project.constants.iter().any(|own| own.name == form.constant);
        Some(filled.filter(fits).unwrap_or_else(|| Self::around(0, &constant.name, constant.value)))
    }

    fn around(property: usize, constant: &str, value: i64) -> Self {
        let first = value.saturating_sub(USUAL_LENGTH / 2).max(value.min(1));
        Self { property, constant: constant.to_owned(), first, last: first.saturating_add(USUAL_LENGTH - 1) }
    }
}

impl Results {
    fn are_current(&self, session: &Session) -> bool {
        let has_formula = session.properties().iter().any(|property| property.formula == self.formula);
        session.is_current(self.meaning) && session.is_open == self.is_open && has_formula
    }
}
