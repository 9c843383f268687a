//! A property's value for one size after another, and its bounds for all of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use cellwright_engine::chance::{self, Finding, Interval};
use cellwright_engine::check::{Answer, Detail, Question, Verdict, check};
use cellwright_engine::compile::compile_within;
use cellwright_engine::model::PropertyId;
use cellwright_engine::project::{Project, Setting};
use cellwright_engine::source::{Options, Source};
use egui::Context;

use crate::studio::views::{Outcome, Work};
use crate::studio::worker::Line;

const FIRST_SIZES: i64 = 6;

pub struct Curve {
    subject: Subject,
    pub last: i64,
    /// The size that the project has.
    pub current: i64,
    pub values: BTreeMap<i64, Interval>,
    pub bounds: Option<Finding>,
    /// For any size.
    pub verdict: Option<Verdict>,
    pub work: Work<(), News>,
}

#[derive(Clone)]
struct Subject {
    project: Arc<Project>,
    settings: Vec<Setting>,
    constant: String,
    property: PropertyId,
}

pub enum News {
    Bounds(Finding),
    Verdict(Verdict),
    Value(i64, Interval),
}

impl Curve {
    /// Over the first constant that is a template's count.
    pub fn start(window: &Context, source: &Source, settings: &[Setting], property: PropertyId) -> Option<Self> {
        let Source::Project(project) = source else { return None };
        let is_count = |name: &str| project.templates.iter().any(|template| template.count.trim() == name);
        let constant = project.constants.iter().find(|constant| is_count(&constant.name))?;
        let (project, settings) = (Arc::new(Project::clone(project)), settings.to_vec());
        let subject = Subject { project, settings, constant: constant.name.clone(), property };
        let (values, bounds, verdict, work) = Default::default();
        let mut curve = Self { subject, last: 0, current: constant.value, values, bounds, verdict, work };
        curve.extend(window, FIRST_SIZES);
        Some(curve)
    }

    pub fn constant(&self) -> &str {
        &self.subject.constant
    }

    /// The levels that are known so far to bound every size.
    pub fn levels(&self) -> Vec<f64> {
        let Some(Finding { interval, sizes: Some(sizes), .. }) = &self.bounds else { return Vec::new() };
        let mut is_known = [sizes.limit.is_some(), sizes.has_null_action && !sizes.values.is_empty()];
        if !sizes.maximises {
            is_known.reverse();
        }
        [interval.low, interval.high].into_iter().zip(is_known).filter(|(_, known)| *known).map(|it| it.0).collect()
    }

    /// Finds what is missing up to a size.
    pub fn extend(&mut self, window: &Context, last: i64) {
        // Bounds that were stopped for taking too long would hold up every point again.
        let (subject, needs_bounds) = (self.subject.clone(), self.verdict.is_none() && self.work.failure().is_none());
        let missing = Vec::from_iter((1..=last).filter(|size| !self.values.contains_key(size)));
        self.last = last;
        self.work = Work::start(window, "Plotting", move |line| {
            let known = if needs_bounds { subject.bound(line) } else { Vec::new() };
            for size in missing.into_iter().filter(|size| !known.contains(size) && line.control.proceed().is_ok()) {
                subject.value_at(size, line).into_iter().for_each(|value| line.send(News::Value(size, value)));
            }
            Ok(())
        });
    }

    pub fn poll(&mut self) {
        self.work.poll_with(|news| match news {
            News::Bounds(finding) => {
                self.values.extend(finding.sizes.iter().flat_map(|sizes| sizes.values.clone()));
                self.bounds = Some(finding);
            }
            News::Verdict(verdict) => self.verdict = Some(verdict),
            News::Value(size, value) => _ = self.values.insert(size, value),
        });
    }
}

impl Subject {
    fn options(&self) -> Options {
        Options { settings: self.settings.clone(), ..Options::default() }
    }

    /// Returns the sizes whose values it has sent on the way.
    fn bound(&self, line: &Line<Outcome<()>, News>) -> Vec<i64> {
        let mut tell = |finding: &Finding| line.send(News::Bounds(finding.clone()));
        let answer = chance::for_any_size(
            &self.project,
            &self.options(),
            &self.constant,
            self.property,
            &line.control,
            &mut tell,
        );
        finding(&answer).into_iter().for_each(tell);
        line.send(News::Verdict(answer.verdict.clone()));
        finding(&answer).iter().flat_map(|found| &found.sizes).flat_map(|sizes| &sizes.values).map(|it| it.0).collect()
    }

    fn value_at(&self, size: i64, line: &Line<Outcome<()>, News>) -> Option<Interval> {
        let options = Options { constants: vec![(self.constant.clone(), size)], ..self.options() };
        let model = Arc::new(compile_within(&self.project, &options, &line.control).ok()?.ok()?);
        let question = Question { properties: vec![self.property], ..Question::default() };
        finding(&check(&model, &question, &line.control, |_, _| {}).properties[0].1).map(|found| found.interval)
    }
}

pub fn finding(answer: &Answer) -> Option<&Finding> {
    if let Some(Detail::Chance(finding)) = &answer.detail { Some(finding) } else { None }
}

#[test]
fn bounds_that_were_stopped_are_not_sought_again_before_the_points() {
    let project = cellwright_engine::project::read(include_str!("../../../sample-projects/jamming.ron")).unwrap();
    let (window, source) = (Context::default(), Source::Project(Box::new(project)));
    let mut curve = Curve::start(&window, &source, &[], PropertyId::new(0)).unwrap();
    curve.work.stop();
    curve.extend(&window, 2);
    while curve.work.is_running() {
        std::thread::yield_now();
        curve.poll();
    }
    assert_eq!((Vec::from_iter(curve.values.into_keys()), curve.verdict), (vec![1, 2], None));
}
