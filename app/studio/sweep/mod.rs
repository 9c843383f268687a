//! A property over a range of a constant.

mod page;
mod plot;

use std::ops::RangeInclusive;

use cellwright_engine::check::Engine;
use cellwright_engine::source::Options;
use cellwright_engine::sweep::{Row, Sweep, Table};
use egui_phosphor::regular as icon;

use super::session::Session;
use super::views::{Basis, Pane, Slot, View, Work};
use page::SweepPage;

/// How many values a sweep has until the user says otherwise.
const USUAL_LENGTH: i64 = 8;

pub const VIEW: View = View {
    is_offered: |session| Form::of(session).is_some(),
    update,
    progress: |session| session.sweep.work.status(),
    stop: |session| session.sweep.work.stop(),
    ..View::new::<SweepPage>(Slot::Pane(Pane::Sweep), icon::CHART_LINE, "Sweep")
};

#[derive(Default)]
pub struct SweepState {
    form: Option<Form>,
    results: Option<Results>,
    work: Work<(), Row>,
}

pub enum SweepRequest {
    /// Shows the pane and starts.
    Start(Form),
    Fill(Form),
    Stop,
}

#[derive(Clone, PartialEq)]
pub struct Form {
    /// A position among the session's properties.
    pub property: usize,
    pub constant: String,
    pub first: i64,
    pub last: i64,
}

struct Results {
    table: Table,
    range: RangeInclusive<i64>,
    basis: Basis,
}

pub fn handle(session: &mut Session, request: SweepRequest) {
    match request {
        SweepRequest::Start(form) => {
            match start(session, &form) {
                Ok((results, work)) => (session.sweep.results, session.sweep.work) = (Some(results), work),
                Err(reason) => session.sweep.work = Work::Ended(Err(reason)),
            }
            (session.sweep.form, session.pane) = (Some(form), Some(Pane::Sweep));
        }
        SweepRequest::Fill(form) => session.sweep.form = Some(form),
        SweepRequest::Stop => session.sweep.work.stop(),
    }
}

fn start(session: &Session, form: &Form) -> Result<(Results, Work<(), Row>), String> {
    let mut project = session.project().clone();
    let formula = session.properties().get(form.property).ok_or("there is no such property")?.formula.clone();
    // The compiler spends little on a property that is off.
    project.properties.iter_mut().enumerate().for_each(|(index, property)| property.off = index != form.property);
    let range = form.first..=form.last;
    let sweep = Sweep {
        constant: form.constant.clone(),
        range: range.clone(),
        only: Some(form.property.into()),
        open_environment: session.is_open,
        engine: Engine::Automatic,
    };
    let table = sweep.table(&project, &Options::default()).map_err(|mistake| mistake.to_string())?;
    let work = Work::start(&session.window, "Sweeping", move |line| {
        sweep.run(&project, &Options::default(), &line.control, &mut |row, _| line.send(row));
        Ok(())
    });
    Ok((Results { table, range, basis: Basis::as_drawn(session).asking(session, &formula) }, work))
}

fn update(session: &mut Session) {
    if let SweepState { results: Some(results), work, .. } = &mut session.sweep {
        work.poll_with(|row| results.table.rows.push(row));
    }
}

impl Form {
    /// What the user has filled in, as far as it fits the project. Nothing if there is nothing to sweep.
    fn of(session: &Session) -> Option<Self> {
        let (project, filled, properties) = (session.project(), session.sweep.form.clone(), session.properties().len());
        let constant = project.constants.first().filter(|_| session.is_editable() && properties > 0)?;
        let fits =
            |form: &Self| form.property < properties && project.constants.iter().any(|own| own.name == form.constant);
        let first_on = || session.properties().iter().position(|property| !property.off).unwrap_or(0);
        Some(filled.filter(fits).unwrap_or_else(|| Self::around(first_on(), &constant.name, constant.value)))
    }

    fn around(property: usize, constant: &str, value: i64) -> Self {
        let first = value.saturating_sub(USUAL_LENGTH / 2).max(value.min(1));
        Self { property, constant: constant.to_owned(), first, last: first.saturating_add(USUAL_LENGTH - 1) }
    }
}
