//! The pane beside the canvas.

use cellwright_engine::chance::{Advice, Interval};
use cellwright_engine::check::Verdict;
use cellwright_engine::model::Model;
use cellwright_engine::step::Choices;
use egui::{DragValue, Label, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;

use super::curve::{Curve, finding};
use super::plan::percent;
use super::{ChanceRequest, PrismFile, Study, plot, prism_export};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::Page;
use crate::studio::widgets::{banner, button, caption, cell, icon_button, named, primary, remark, sentence};

const MAX_PLOTTED_SIZE: i64 = 200;
const NAME_WIDTH: f32 = 70.0;
const MAX_LISTED_MOVES: usize = 12;

/// What only the widgets need.
#[derive(Default)]
pub struct ChancePage {
    /// The size up to which the user wants the plot to go.
    last: i64,
}

impl Page for ChancePage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(study) = &session.chance.study else {
            ui.weak("Check a property with a probability, and follow the link below its verdict.");
            return;
        };
        let (mut asked, is_current) = (Vec::new(), study.is_current(session));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            heading(ui, study, is_current, &mut asked);
            ui.add_enabled_ui(is_current, |ui| {
                values(ui, session, study, &mut asked);
                strategy(ui, session, study, &mut asked);
                study.curve.iter().for_each(|curve| self.sizes(ui, curve, &mut asked));
            });
            section(ui, "Export for PRISM");
            ui.horizontal_wrapped(|ui| {
                for (file, name) in [(PrismFile::Model, "Model…"), (PrismFile::Properties, "Properties…")] {
                    requests.extend(
                        button(ui, icon::EXPORT, name).clicked().then(|| Request::Export(prism_export(session, file))),
                    );
                }
            });
        });
        requests.extend(asked.into_iter().map(Request::Chance));
    }
}

impl ChancePage {
    fn sizes(&mut self, ui: &mut Ui, curve: &Curve, asked: &mut Vec<ChanceRequest>) {
        let (palette, constant) = (Palette::of(ui), curve.constant());
        section(ui, &format!("For any {constant}"));
        plot::show(ui, curve);
        let sizes = curve.bounds.as_ref().and_then(|bounds| bounds.sizes.as_ref());
        match (&curve.verdict, sizes.and_then(|sizes| sizes.failing)) {
            (Some(Verdict::Holds), _) => {
                remark(ui, palette.good, icon::CHECK_CIRCLE, &format!("Holds for every {constant}."))
            }
            (Some(Verdict::Fails), Some(size)) => {
                remark(ui, palette.bad, icon::X_CIRCLE, &format!("Fails first at {constant}={size}."))
            }
            (Some(Verdict::Fails), None) => {
                remark(ui, palette.bad, icon::X_CIRCLE, &format!("Fails for a large enough {constant}."))
            }
            (Some(Verdict::Unknown(reason)), _) => remark(ui, palette.doubt, icon::QUESTION, &(sentence(reason) + ".")),
            (Some(Verdict::Error(mistake)), _) => {
                remark(ui, palette.bad, icon::WARNING, &(sentence(&mistake.to_string()) + "."))
            }
            (Some(Verdict::Value) | None, _) => {}
        }
        let notes = curve.bounds.iter().filter(|_| curve.verdict.is_some()).map(ToString::to_string);
        for note in notes.chain(sizes.and_then(|sizes| sizes.caveat()).map(str::to_owned)) {
            ui.add(Label::new(sentence(&note) + ".").wrap());
        }
        ui.horizontal(|ui| {
            let plots = button(ui, icon::CHART_LINE, "Plot up to").clicked();
            named(
                ui.add(
                    DragValue::new(&mut self.last).range(curve.last..=MAX_PLOTTED_SIZE).prefix(format!("{constant}=")),
                ),
                "Last size",
            );
            asked.extend(plots.then_some(ChanceRequest::Plot(self.last)));
        });
    }
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(10.0);
    caption(ui, title);
}

fn heading(ui: &mut Ui, study: &Study, is_current: bool, asked: &mut Vec<ChanceRequest>) {
    ui.horizontal(|ui| {
        if study.is_busy() {
            ui.spinner();
            asked.extend(button(ui, icon::STOP, "Stop computing").clicked().then_some(ChanceRequest::Stop));
        }
        ui.add(Label::new(RichText::new(&study.name).strong()).truncate());
    });
    ui.add(Label::new(RichText::new(&study.formula).monospace().weak()).wrap());
    if !is_current {
        banner(ui, Palette::of(ui).doubt, |ui| {
            remark(ui, Palette::of(ui).text, icon::CLOCK_COUNTER_CLOCKWISE, "This is about an earlier version.");
            let again = button(ui, icon::ARROW_CLOCKWISE, "Compute again").clicked();
            asked.extend(again.then_some(ChanceRequest::Open(study.property.index())));
        });
    }
}

fn values(ui: &mut Ui, session: &Session, study: &Study, asked: &mut Vec<ChanceRequest>) {
    let (plan, index) = (&study.plan, study.property.index());
    let checked = || {
        let verdicts = session.verdicts().filter(|verdicts| verdicts.meaning == study.meaning)?;
        let (answer, is_current) = verdicts.answer(index, session.properties().get(index)?)?;
        finding(answer).filter(|_| is_current && study.is_current(session)).map(|found| found.interval)
    };
    section(ui, "Probability");
    ui.horizontal_wrapped(|ui| {
        cell(ui, NAME_WIDTH, RichText::new("Computed").weak());
        let computed = checked().or(plan.found.as_ref().map(|found| found.strategy.value));
        ui.label(RichText::new(computed.map_or_else(|| "…".to_owned(), |value| value.to_string())).strong());
    });
    if plan.estimate.runs == 0 {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        let (mean, runs, Interval { low, high }) =
            (plan.estimate.mean(), plan.estimate.runs, plan.estimate.confidence());
        cell(ui, NAME_WIDTH, RichText::new("Sampled").weak());
        ui.label(format!("{mean:.4} in {runs} runs, 95% confidence [{low:.4}, {high:.4}]"))
            .on_hover_text("How often the path formula held when both sides played their best");
        if !plan.is_busy() {
            asked.extend(icon_button(ui, icon::PLUS, "Sample more").clicked().then_some(ChanceRequest::SampleMore));
        }
    });
}

fn strategy(ui: &mut Ui, session: &Session, study: &Study, asked: &mut Vec<ChanceRequest>) {
    let (palette, plan) = (Palette::of(ui), &study.plan);
    section(ui, "Best strategy");
    let Some(found) = &plan.found else {
        return match &plan.failure {
            Some(reason) => remark(ui, palette.doubt, icon::QUESTION, &format!("There is none to show: {reason}.")),
            None => _ = ui.weak("Searching…"),
        };
    };
    let play = named(ui.add(primary(ui, format!("{} Play in the simulator", icon::PLAY))), "Play in the simulator");
    asked.extend(play.clicked().then_some(ChanceRequest::Play));
    if found.strategy.value.width() > 1e-4 {
        ui.add(Label::new(format!("Against the best opponents it achieves {}.", found.strategy.value)).wrap());
    }
    match plan.advice(session).filter(|_| study.is_current(session)) {
        Some(Advice::Mix(mix, value)) => {
            ui.weak(format!("At this step, with {:.4} from here on:", value.middle()));
            let entry = |(choices, weight): &(Choices, f64)| {
                format!("{} {}", percent(*weight), joint_move(&found.model, choices))
            };
            ui.add(Label::new(Vec::from_iter(mix.iter().take(MAX_LISTED_MOVES).map(entry)).join("  ·  ")).wrap());
            if mix.len() > MAX_LISTED_MOVES {
                ui.weak(format!("and {} more", mix.len() - MAX_LISTED_MOVES));
            }
        }
        Some(Advice::Settled(true)) => {
            remark(ui, palette.good, icon::CHECK_CIRCLE, "The path formula holds on this run.")
        }
        Some(Advice::Settled(false)) => remark(ui, palette.bad, icon::X_CIRCLE, "The path formula fails on this run."),
        Some(Advice::Astray) | None => {}
    }
}

/// Leaves out the agents that have nothing else to do.
fn joint_move(model: &Model, choices: &Choices) -> String {
    let picks = choices.picks.iter().map(|(agent, picked)| (&model.agents[*agent], *picked));
    let moves = picks.filter(|(agent, _)| agent.moves.len() > 1);
    let moves =
        Vec::from_iter(moves.map(|(agent, picked)| format!("{}.{}", agent.name, agent.action_of(picked).label())));
    if moves.is_empty() { "nothing to choose".to_owned() } else { moves.join(", ") }
}
