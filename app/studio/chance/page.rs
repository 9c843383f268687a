//! The pane beside the canvas.

use cellwright_engine::chance::{Advice, Interval};
use cellwright_engine::check::Verdict;
use cellwright_engine::model::Model;
use cellwright_engine::step::Choices;
use egui::{DragValue, Label, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icon;
use egui_plot::{HLine, LineStyle, Points};

use super::curve::{Curve, finding};
use super::weight::percent;
use super::{ChanceRequest, Study};
use crate::studio::request::Request;
use crate::studio::session::Session;
use crate::studio::theme::Palette;
use crate::studio::views::{Page, parts, plot};
use crate::studio::widgets::{self, named, sentence};

const LARGEST_PLOTTED_SIZE: i64 = 200;
const NAME_WIDTH: f32 = 70.0;
const MOST_MOVES_LISTED: usize = 12;
/// A strategy whose value is known less well than this says so.
const TIGHT_WIDTH: f64 = 1e-4;

#[derive(Default)]
pub struct ChancePage {
    /// The size up to which the user wants the plot to go.
    last: i64,
}

impl Page for ChancePage {
    fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let Some(study) = &session.chance.study else { return };
        let (mut asked, change, plot_height) = (Vec::new(), study.basis.change(session), plot::height(ui, 0.36));
        parts::heading(ui, &study.property.name, &study.property.formula, &study.basis);
        asked.extend(parts::progress(ui, super::progress(session)).then_some(ChanceRequest::Stop));
        change.into_iter().for_each(|change| parts::out_of_date(ui, change));
        if change.is_some() || study.plan.search.failure().is_some() {
            again(ui, session, study, &mut asked);
        }
        ScrollArea::vertical().id_salt("chance").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            ui.add_enabled_ui(change.is_none(), |ui| {
                values(ui, session, study, &mut asked);
                strategy(ui, session, study, &mut asked);
                study.curve.iter().for_each(|curve| self.sizes(ui, curve, plot_height, &mut asked));
            });
        });
        requests.extend(asked.into_iter().map(Request::Chance));
    }
}

impl ChancePage {
    fn sizes(&mut self, ui: &mut Ui, curve: &Curve, height: f32, asked: &mut Vec<ChanceRequest>) {
        let constant = curve.constant();
        parts::section(ui, &format!("For any {constant}"));
        conclusion(ui, curve);
        curve.work.failure().into_iter().for_each(|reason| parts::setback(ui, &format!("not finished: {reason}")));
        chart(ui, curve, height);
        ui.horizontal(|ui| {
            let is_asked = widgets::button(ui, icon::CHART_LINE, "Plot up to").clicked();
            let field = DragValue::new(&mut self.last).range(curve.last..=LARGEST_PLOTTED_SIZE);
            named(ui.add(field.prefix(format!("{constant}="))), "Last size");
            asked.extend(is_asked.then_some(ChanceRequest::Plot(self.last)));
        });
    }
}

fn again(ui: &mut Ui, session: &Session, study: &Study, asked: &mut Vec<ChanceRequest>) {
    let position = study.position(session);
    let obstacle = match position {
        None => Some("The project no longer has this property."),
        _ if session.is_open => Some("A probability needs a closed environment."),
        _ => None,
    };
    let help = "Study this property in the project as it is now";
    let is_asked = parts::command(ui, icon::ARROW_CLOCKWISE, "Compute again", help, obstacle);
    asked.extend(position.filter(|_| is_asked).map(ChanceRequest::Open));
}

fn values(ui: &mut Ui, session: &Session, study: &Study, asked: &mut Vec<ChanceRequest>) {
    let plan = &study.plan;
    parts::section(ui, "Probability");
    if let Some(computed) = checked(session, study).or(plan.search.value().map(|found| found.strategy.value)) {
        ui.horizontal(|ui| {
            widgets::cell(ui, NAME_WIDTH, RichText::new("Computed").weak());
            widgets::line(ui, RichText::new(computed.to_string()).strong());
        });
    }
    if plan.estimate.runs == 0 {
        return;
    }
    let (mean, runs, Interval { low, high }) = (plan.estimate.mean(), plan.estimate.runs, plan.estimate.confidence());
    ui.horizontal(|ui| {
        widgets::cell(ui, NAME_WIDTH, RichText::new("Sampled").weak());
        widgets::line(ui, format!("{mean:.4} in {runs} runs"))
            .on_hover_text("How often the path formula held when both sides played their best");
        if !plan.sampling.is_running() && widgets::icon_button(ui, icon::PLUS, "Sample more").clicked() {
            asked.push(ChanceRequest::SampleMore);
        }
    });
    ui.horizontal(|ui| {
        ui.add_space(NAME_WIDTH + ui.spacing().item_spacing.x);
        widgets::line(ui, RichText::new(format!("95% confidence [{low:.4}, {high:.4}]")).small().weak());
    });
}

/// The interval of the property's verdict, if that is about the very same question.
fn checked(session: &Session, study: &Study) -> Option<Interval> {
    let verdicts = session.verdicts().filter(|it| session.are_current(it) && it.settings == study.basis.settings())?;
    let (answer, is_same_formula) = verdicts.answer(study.position(session)?, &study.property)?;
    finding(answer).filter(|_| is_same_formula && study.basis.is_current(session)).map(|found| found.interval)
}

fn strategy(ui: &mut Ui, session: &Session, study: &Study, asked: &mut Vec<ChanceRequest>) {
    let plan = &study.plan;
    parts::section(ui, "Best strategy");
    let Some(found) = plan.search.value() else {
        return match plan.search.failure() {
            Some(reason) => parts::setback(ui, &format!("no strategy to show: {reason}")),
            None => drop(ui.weak("Searching…")),
        };
    };
    let help = "Start a run in which the strategy makes its players' moves";
    asked.extend(
        parts::main_command(ui, icon::PLAY, "Play in the simulator", help, None).then_some(ChanceRequest::Play),
    );
    if found.strategy.value.width() > TIGHT_WIDTH {
        ui.add(Label::new(format!("Against the best opponents it achieves {}.", found.strategy.value)).wrap());
    }
    match plan.advice(session, &study.basis) {
        Some(Advice::Mix(mix, value)) => {
            let prospect = value.in_words(3, |end| if end == 0.0 { "0%".to_owned() } else { percent(end) });
            ui.weak(format!("At this step, with {prospect} from here on:"));
            // A weight stays on the line of its move.
            let entry = |(choices, weight): &(Choices, f64)| {
                format!("{}\u{a0}{}", percent(*weight), joint_move(&found.model, choices))
            };
            let entries = Vec::from_iter(mix.iter().take(MOST_MOVES_LISTED).map(entry));
            ui.add(Label::new(entries.join("\u{a0}\u{a0}·\u{a0} ")).wrap());
            if mix.len() > MOST_MOVES_LISTED {
                ui.weak(format!("and {} more", mix.len() - MOST_MOVES_LISTED));
            }
        }
        Some(Advice::Settled(true)) => parts::verdict(ui, &Verdict::Holds, "the path formula holds on this run"),
        Some(Advice::Settled(false)) => parts::verdict(ui, &Verdict::Fails, "the path formula fails on this run"),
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

/// What is known of all sizes, once the search for it has ended.
fn conclusion(ui: &mut Ui, curve: &Curve) {
    let (Some(verdict), constant) = (&curve.verdict, curve.constant()) else { return };
    let sizes = curve.bounds.as_ref().and_then(|bounds| bounds.sizes.as_ref());
    let text = match (verdict, sizes.and_then(|sizes| sizes.failing)) {
        (Verdict::Holds, _) => Some(format!("holds for every {constant}")),
        (Verdict::Fails, Some(size)) => Some(format!("fails first at {constant}={size}")),
        (Verdict::Fails, None) => Some(format!("fails for a large enough {constant}")),
        (Verdict::Unknown(reason), _) => Some(reason.clone()),
        (Verdict::Error(mistake), _) => Some(mistake.to_string()),
        (Verdict::Value, _) => None,
    };
    text.iter().for_each(|text| parts::verdict(ui, verdict, text));
    let caveat = sizes.and_then(|sizes| sizes.caveat()).map(str::to_owned);
    for note in curve.bounds.iter().map(ToString::to_string).chain(caveat) {
        ui.add(Label::new(sentence(&note) + ".").wrap());
    }
}

fn chart(ui: &mut Ui, curve: &Curve, height: f32) {
    let (palette, constant, levels) = (Palette::of(ui), curve.constant(), curve.levels());
    let values = Vec::from_iter(curve.values.iter().map(|(size, value)| (*size, *value)));
    let drawn = curve.values.get(&curve.current).map(|value| [curve.current as f64, value.middle()]);
    let key = [
        (!levels.is_empty()).then(|| format!("No {constant} takes the value past a dashed line.")),
        drawn.map(|_| "The ring is the size as drawn.".to_owned()),
    ];
    let frame = plot::over(ui, "value against size", constant, &(1..=curve.last), height);
    plot::probabilities(ui, frame, constant, &values, move |plot| {
        for level in levels {
            plot.hline(HLine::new("", level).color(palette.run).style(LineStyle::dashed_loose()));
        }
        plot.points(Points::new("", Vec::from_iter(drawn)).color(palette.accent).filled(false).radius(7.0));
    });
    parts::footnote(ui, &Vec::from_iter(key.into_iter().flatten()).join(" "));
}
