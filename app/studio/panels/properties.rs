//! The properties with their verdicts, and what else a check found.

use cellwright_engine::check::{Answer, Evidence, FaultFound, Run, Verdict};
use cellwright_engine::model::{Fairness, Model};
use cellwright_engine::project::{Element, Property};
use egui::{Color32, Response, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{problems, summary};
use crate::studio::canvas::label::around;
use crate::studio::document::{Command, Part};
use crate::studio::elements;
use crate::studio::floor;
use crate::studio::proof;
use crate::studio::request::Request;
use crate::studio::session::{Addition, Session, Tab, Verdicts};
use crate::studio::theme::Palette;
use crate::studio::views::{VIEWS, parts};
use crate::studio::widgets::{self, counted, named, sentence};

/// An estimate for the text font.
const LETTER_WIDTH: f32 = 7.0;
const NAME_WIDTHS: (f32, f32) = (84.0, 150.0);
const MOST_ASSUMPTIONS: usize = 30;

/// One line of the list.
struct Entry<'a> {
    name: &'a str,
    about: &'a str,
    /// With whether it speaks of what is on the screen.
    answer: Option<(&'a Answer, bool)>,
    /// What stands in for the verdict until there is one.
    waiting: &'static str,
    is_selected: bool,
    /// The same for all lines, so that what follows the names lines up.
    name_width: f32,
}

pub fn show(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    let verdicts = session.verdicts();
    egui::ScrollArea::vertical().id_salt("properties").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        summary::of_synthesis(ui, session, requests);
        summary::of_settings(ui, session, requests);
        if let Some(verdicts) = verdicts {
            scope(ui, session, verdicts);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let report = verdicts.and_then(|verdicts| verdicts.report.as_ref());
        let is_current = verdicts.is_some_and(|verdicts| session.are_current(verdicts));
        if let Some(fault) = report.and_then(|report| report.fault.as_ref()).filter(|_| is_current) {
            fault_line(ui, session, fault, requests);
        }
        for warning in report.iter().flat_map(|report| &report.warnings).filter(|_| is_current) {
            widgets::remark(ui, Palette::of(ui).doubt, icon::WARNING, &sentence(warning));
        }
        for run in report.iter().flat_map(|report| &report.remarks).filter(|_| is_current) {
            remark_line(ui, run, requests);
        }
        let listed = session.properties();
        let scenarios = session.project().scenarios.iter().map(|scenario| &scenario.name);
        let names = listed.iter().map(|property| &property.name).chain(scenarios);
        let longest = names.map(|name| name.chars().count()).max().unwrap_or(0);
        let name_width = (longest as f32 * LETTER_WIDTH).clamp(NAME_WIDTHS.0, NAME_WIDTHS.1);
        let properties = || listed.iter().enumerate();
        properties()
            .filter(|(_, property)| !property.off)
            .for_each(|(index, property)| property_line(ui, session, index, property, name_width, requests));
        let is_asked = session.is_editable() && !session.project().allow_deadlocks;
        let failure = verdicts.and_then(|verdicts| verdicts.failure.clone()).filter(|_| is_asked);
        let unfinished = failure.map(|reason| Answer::from(Verdict::Unknown(reason)));
        if let Some(answer) = verdicts.and_then(|verdicts| session.deadlock_answer(verdicts)).or(unfinished.as_ref()) {
            let about = "The agents never get stuck for good.";
            let entry = Entry {
                name: "no deadlock",
                about,
                answer: Some((answer, is_current)),
                waiting: "",
                is_selected: false,
                name_width,
            };
            entry.show(ui, session, requests, |ui| ui.add_space(ui.spacing().icon_width + 6.0));
        }
        properties()
            .filter(|(_, property)| property.off)
            .for_each(|(index, property)| property_line(ui, session, index, property, name_width, requests));
        ui.add_space(4.0);
        if session.is_editable() && widgets::button(ui, icon::PLUS, "Add a property").clicked() {
            requests.push(Request::Add(Addition::Property));
        }
        super::simulator::scenarios::list(ui, session, name_width, requests);
    });
}

/// What the verdicts are about and what they assume.
fn scope(ui: &mut Ui, session: &Session, verdicts: &Verdicts) {
    let palette = Palette::of(ui);
    let subject = if verdicts.settings.is_empty() { "Verdicts as drawn" } else { "Verdicts with settings" };
    if !session.are_current(verdicts) {
        let cause = match session.is_current(verdicts.meaning) {
            false => "the model has changed",
            true if verdicts.is_open => "they are for an open environment",
            true => "they are for a closed environment",
        };
        let text = format!("{subject}, out of date: {cause}.");
        return widgets::remark(ui, palette.doubt, icon::CLOCK_COUNTDOWN, &text);
    }
    if let Some(failure) = &verdicts.failure {
        return widgets::remark(ui, palette.doubt, icon::QUESTION, &format!("The check did not finish: {failure}."));
    }
    let (Some(report), Some(model)) = (&verdicts.report, &verdicts.model) else { return };
    let states = report.reachable_states.as_ref().map_or("states not counted".to_owned(), |count| {
        format!("{count} reachable state{}", if count == "1" { "" } else { "s" })
    });
    let fairness = match model.fairness.len() {
        0 => "no fairness assumed".to_owned(),
        count => counted(count, "fairness assumption"),
    };
    let environment = if verdicts.is_open { ", open environment" } else { "" };
    let bounds = session.project().constants.iter().map(|constant| format!("{} = {}", constant.name, constant.value));
    let bounds = around("  ·  ", &bounds.collect::<Vec<_>>().join(", "), "");
    let text = format!("{subject}{environment}  ·  {states}  ·  {fairness}{bounds}");
    let response = ui.label(RichText::new(text).small().weak());
    if !model.fairness.is_empty() {
        response.on_hover_ui(|ui| {
            let lines = assumptions(session, model);
            lines.iter().take(MOST_ASSUMPTIONS).for_each(|line| drop(ui.label(line)));
            if lines.len() > MOST_ASSUMPTIONS {
                ui.weak(format!("and {} more", lines.len() - MOST_ASSUMPTIONS));
            }
        });
    }
}

fn assumptions(session: &Session, model: &Model) -> Vec<String> {
    let conditions = session.project().fairness.iter().map(|text| format!("Again and again: {text}"));
    let actions = model.fairness.iter().filter_map(|fairness| {
        let (strength, agent, moves) = match fairness {
            Fairness::Recurring(_) => return None,
            Fairness::Weak(agent, moves) => ("Weakly", &model.agents[*agent], moves),
            Fairness::Strong(agent, moves) => ("Strongly", &model.agents[*agent], moves),
        };
        let mut names: Vec<&str> = moves.iter().map(|fair| agent.action_of(*fair).name.as_str()).collect();
        names.dedup();
        Some(format!("{strength} fair for {}: {}", agent.name, names.join(", ")))
    });
    conditions.chain(actions).collect()
}

fn is_checking(session: &Session) -> bool {
    let is_asked = if session.with_settings { session.draft.is_trying() } else { session.analysis.is_checking() };
    is_asked || session.recheck.is_running()
}

fn remark_line(ui: &mut Ui, run: &Run, requests: &mut Vec<Request>) {
    let text = RichText::new(format!("{} {} {}", icon::WARNING, run.caption, icon::PLAY_CIRCLE));
    let button = egui::Button::new(text.color(Palette::of(ui).doubt)).frame_when_inactive(false).wrap();
    if named(ui.add(button), &format!("Warning: {}", run.caption)).on_hover_text("Click to play the run").clicked() {
        requests.push(Request::Watch("Warning.".to_owned(), Evidence::of(run.clone())));
    }
}

fn fault_line(ui: &mut Ui, session: &Session, fault: &FaultFound, requests: &mut Vec<Request>) {
    let text = format!("Model fault in {}: {}", problems::place(session, &fault.diagnostic), fault.diagnostic);
    widgets::banner(ui, Palette::of(ui).bad, |ui| {
        widgets::remark(ui, Palette::of(ui).bad, icon::WARNING_OCTAGON, &text);
        if let Some(trace) = &fault.trace
            && ui.link("Play the run that leads to it").clicked()
        {
            let run = Run::new(trace.clone(), sentence(&fault.diagnostic.to_string()));
            requests.push(Request::Watch("Model fault".to_owned(), Evidence::of(run)));
            requests.extend(elements::at(&fault.diagnostic.place).map(Request::Reveal));
        }
    });
}

fn property_line(
    ui: &mut Ui,
    session: &Session,
    index: usize,
    property: &Property,
    name_width: f32,
    requests: &mut Vec<Request>,
) {
    let is_generated = index >= session.project().properties.len();
    let element = Element::Property(index);
    let answer = session.verdicts().and_then(|verdicts| {
        let (answer, is_same_formula) = verdicts.answer(index, property)?;
        Some((answer, is_same_formula && session.are_current(verdicts)))
    });
    let waiting = match property.off {
        _ if session.analysis.has_error(element) => "has a mistake",
        true => "off",
        false if is_checking(session) => "checking…",
        false => "not checked",
    };
    let about = if property.description.is_empty() { &property.formula } else { &property.description };
    let entry = Entry {
        name: &property.name,
        about,
        answer,
        waiting,
        is_selected: session.selection.contains(&element),
        name_width,
    };
    let mut on = !property.off;
    let response = entry.show(ui, session, requests, |ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        named(
            ui.add_enabled(session.is_editable(), egui::Checkbox::without_text(&mut on)),
            &format!("{} is on", property.name),
        )
        .on_hover_text("Include in Check and Synthesize")
        .on_disabled_hover_text("The formulas of an ISPL file are edited in its text.");
    });
    if let Some((answer, true)) = answer {
        VIEWS.iter().for_each(|view| (view.below_verdict)(ui, session, index, answer, requests));
    } else if !is_checking(session) {
        proof::below_unchecked(ui, session, index);
    }
    if is_generated {
        requests.extend(floor::switch(session.project(), &property.name, on).filter(|_| on == property.off));
        return requests.extend(response.clicked().then_some(Request::ShowTab(Tab::Floor)));
    }
    if on == property.off {
        requests.push(Request::Edit(
            Command::Set(element, Part::Property(Property { off: !on, ..property.clone() })),
            None,
        ));
    }
    requests.extend(response.clicked().then_some(Request::Reveal(element)));
}

impl Entry<'_> {
    fn show(
        &self,
        ui: &mut Ui,
        session: &Session,
        requests: &mut Vec<Request>,
        lead: impl FnOnce(&mut Ui),
    ) -> Response {
        let palette = Palette::of(ui);
        let (color, icon, word) = self.badge(palette);
        let current = self.answer.filter(|(_, is_current)| *is_current).map(|(answer, _)| answer);
        let evidence = current.and_then(|answer| answer.evidence.as_ref());
        let response = widgets::row(ui, &format!("{}: {word}", self.name), self.is_selected, |ui| {
            lead(ui);
            let is_stale = self.answer.is_some() && current.is_none();
            widgets::cell(
                ui,
                if is_stale { 128.0 } else { 100.0 },
                RichText::new(format!("{icon} {word}")).color(color),
            );
            let taken = widgets::line(ui, self.name).rect.width();
            ui.add_space((if session.is_editable() { self.name_width } else { 16.0 } - taken).max(0.0));
            widgets::right_aligned(ui, |ui| {
                if evidence.is_some() {
                    ui.colored_label(palette.accent, icon::PLAY_CIRCLE).on_hover_text("Click to play the evidence");
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    widgets::line(ui, RichText::new(self.about).small().weak())
                });
            });
        });
        if let Some(evidence) = evidence.filter(|_| response.clicked()) {
            requests.push(Request::Watch(
                format!("Property “{}” {}.", self.name, if word == "error" { "has an error" } else { &word }),
                evidence.clone(),
            ));
        }
        if let Some(answer) = current {
            remarks(ui, session, answer);
        }
        response
    }

    fn badge(&self, palette: &Palette) -> (Color32, &'static str, String) {
        let Some((answer, is_current)) = self.answer else {
            return (palette.weak, icon::CIRCLE_DASHED, self.waiting.to_owned());
        };
        if !is_current {
            return (palette.weak, icon::CLOCK_COUNTDOWN, format!("{}, out of date", answer.verdict.name()));
        }
        let (color, icon) = parts::verdict_look(palette, &answer.verdict);
        (color, icon, answer.verdict.name().to_owned())
    }
}

/// A reason that all answers share stands once, above the list.
fn remarks(ui: &mut Ui, session: &Session, answer: &Answer) {
    let verdicts = session.verdicts();
    let has_fault = verdicts.and_then(|verdicts| verdicts.report.as_ref()).is_some_and(|report| report.fault.is_some());
    let reason = match &answer.verdict {
        Verdict::Unknown(reason) if verdicts.and_then(|verdicts| verdicts.failure.as_ref()) != Some(reason) => {
            Some(reason.clone())
        }
        Verdict::Error(error) if !has_fault => Some(problems::wording(error)),
        _ => None,
    };
    for text in reason.iter().chain(&answer.warnings) {
        ui.horizontal_top(|ui| {
            ui.add_space(26.0);
            ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
            widgets::remark(ui, Palette::of(ui).doubt, icon::WARNING, &sentence(text));
        });
    }
}
