//! What synthesis has answered, and how the settings in hand stand.

use cellwright_engine::check::Evidence;
use egui::{Color32, Ui};
use egui_phosphor::regular as icon;

use crate::studio::request::Request;
use crate::studio::session::{Applied, Finding, Outcome, Session, Standing, Trial, Tuning};
use crate::studio::theme::Palette;
use crate::studio::widgets::{self, counted, sentence};

pub fn of_synthesis(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    if let Some(finding) = &session.analysis.finding {
        outcome(ui, session, finding, requests);
    }
}

pub fn of_settings(ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
    if let Some(trial) = &session.draft.trial {
        standing(ui, session, trial, requests);
    }
    if session.is_applying() {
        widgets::remark(ui, Palette::of(ui).weak, icon::HOURGLASS, "Writing the settings into the guards…");
    } else if let Some(applied) = session.just_applied() {
        application(ui, applied);
    }
}

fn outcome(ui: &mut Ui, session: &Session, finding: &Finding, requests: &mut Vec<Request>) {
    let (palette, is_current) = (Palette::of(ui), finding.goal == session.goal());
    let (color, icon, text) = match &finding.outcome {
        None | Some(Outcome::Configurable) => return,
        Some(Outcome::Exhausted) if !is_current => return,
        Some(Outcome::Exhausted) => (palette.doubt, icon::INFO, "There is no other solution.".to_owned()),
        Some(Outcome::Impossible { conflict, .. }) => (palette.bad, icon::PROHIBIT, impossible(finding, conflict)),
        Some(Outcome::Unknown(why)) => (palette.doubt, icon::QUESTION, format!("Synthesis has no answer: {why}.")),
    };
    let (color, text) = if is_current { (color, text) } else { (palette.weak, format!("Out of date. {text}")) };
    widgets::banner(ui, color, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        widgets::remark(ui, color, icon, &text);
        if let (Some(Outcome::Impossible { warnings, .. }), true) = (&finding.outcome, is_current) {
            warn(ui, warnings);
            if session.is_editable() && session.project().templates.iter().any(|template| !template.may_wait) {
                let text = "Settings must also leave every agent a legal action. “May wait at any time” gives it one.";
                ui.label(egui::RichText::new(text).small().weak());
            }
            suggestions(ui, session, finding, requests);
        }
    });
}

fn impossible(finding: &Finding, conflict: &[String]) -> String {
    let aim = match conflict {
        [] => "keep the model free of faults, with a legal action for every agent and a fair run".to_owned(),
        [only] => format!("make {only} hold"),
        [most @ .., last] => format!("make {} and {last} hold together", most.join(", ")),
    };
    let environment = if finding.goal.is_open { " in an open environment" } else { "" };
    let pins = if finding.goal.pinned.is_empty() { "" } else { ", with the pinned ones as they are" };
    format!("Impossible: no settings for {} {aim}{environment}{pins}.", finding.goal.actions.join(", "))
}

fn suggestions(ui: &mut Ui, session: &Session, finding: &Finding, requests: &mut Vec<Request>) {
    let (palette, found) = (Palette::of(ui), finding.suggestions.as_ref());
    for change in found.iter().flat_map(|found| &found.helpful) {
        let button = widgets::button(ui, icon::WRENCH, &sentence(&change.to_string()));
        if button.on_hover_text("Settings exist after this change. Click to make it and synthesize again.").clicked() {
            requests.push(Request::Tune(Tuning::Remedy(change.clone())));
        }
    }
    match found.map(|found| (&found.doubt, found)) {
        Some(_) if finding.is_suggesting() => drop(ui.weak("Trying one change at a time…")),
        Some((Some(doubt), _)) => warn(ui, &[format!("Some changes are undecided: {doubt}.")]),
        Some((None, found)) if found.helpful.is_empty() => {
            let text = format!("No single change helps ({} tried).", counted(found.useless, "change"));
            widgets::remark(ui, palette.weak, icon::INFO, &text);
        }
        _ => {}
    }
    if !session.analysis.is_running() && found.is_none_or(|found| found.doubt.is_some()) {
        let button = widgets::button(ui, icon::LIGHTBULB, "Suggest a change").on_hover_text(
            "Look for one more action to configure, one more variable to show, or a longer sensing range",
        );
        requests.extend(button.clicked().then_some(Request::Tune(Tuning::Suggest)));
    }
}

fn standing(ui: &mut Ui, session: &Session, trial: &Trial, requests: &mut Vec<Request>) {
    let standing = session.standing(trial);
    let (color, icon, text) = judgement(Palette::of(ui), &standing, trial.is_found);
    let is_current = standing != Standing::OutOfDate;
    widgets::banner(ui, color, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
            let mut on = session.with_settings;
            requests.extend(ui.checkbox(&mut on, "With settings").changed().then_some(Request::UseSettings(on)));
            if session.draft.is_trying() {
                requests.extend(ui.link("Stop").clicked().then_some(Request::Tune(Tuning::Stop)));
            } else if standing != Standing::Mistaken && !session.are_decided(&trial.verdicts) {
                requests.extend(ui.link("Check the settings").clicked().then_some(Request::Tune(Tuning::Check)));
            }
            ui.vertical(|ui| widgets::remark(ui, color, icon, &text));
        });
        if let Some(run) = trial.flaw.as_ref().and_then(|flaw| flaw.run.as_ref())
            && is_current
            && session.with_settings
            && ui.link("Play the run that leads there").clicked()
        {
            requests.push(Request::Watch("Stuck under the settings.".to_owned(), Evidence::of(run.clone())));
        }
        warn(ui, if is_current { &trial.warnings } else { &[] });
    });
}

fn judgement(palette: &Palette, standing: &Standing, is_found: bool) -> (Color32, &'static str, String) {
    let (color, icon, text) = match standing {
        Standing::OutOfDate => (palette.weak, icon::CLOCK_COUNTDOWN, "The settings' check is out of date."),
        Standing::BeingChecked => (palette.weak, icon::HOURGLASS, "Checking the settings…"),
        Standing::Mistaken => (palette.bad, icon::X_CIRCLE, "The settings have a mistake."),
        Standing::Flawed(why) => {
            return (palette.bad, icon::HAND_PALM, format!("These settings are no solution: {why}."));
        }
        Standing::Unmet(names) => {
            return (palette.bad, icon::X_CIRCLE, format!("These settings do not meet {}.", names.join(", ")));
        }
        Standing::Incomplete => (palette.doubt, icon::QUESTION, "The settings are not fully checked."),
        Standing::Deadlocks if is_found => {
            (palette.bad, icon::HAND_PALM, "Configurable, but the agents can deadlock under the settings found.")
        }
        Standing::Deadlocks => (
            palette.bad,
            icon::HAND_PALM,
            "The agents can deadlock under these settings, although the properties hold.",
        ),
        Standing::Met if is_found => (palette.setting, icon::SLIDERS_HORIZONTAL, "Configurable: settings were found."),
        Standing::Met => (palette.setting, icon::SLIDERS_HORIZONTAL, "These settings meet every property."),
    };
    (color, icon, text.to_owned())
}

fn application(ui: &mut Ui, applied: &Applied) {
    let palette = Palette::of(ui);
    let (color, text) = match &applied.failure {
        Some(cause) => (palette.bad, format!("The settings could not be applied: {cause}.")),
        None => (palette.setting, "The settings are now a part of the guards. Undo takes them out again.".to_owned()),
    };
    widgets::banner(ui, color, |ui| {
        widgets::remark(ui, color, icon::SEAL_CHECK, &text);
        if !applied.rewritten.is_empty() {
            let names = applied.rewritten.join(", ");
            let text = format!(
                "In {names}, allowed(…) would now always be true, so the setting's condition has taken its place. \
                 These formulas will not follow later settings."
            );
            warn(ui, &[text]);
        }
    });
}

fn warn(ui: &mut Ui, warnings: &[String]) {
    warnings.iter().for_each(|warning| widgets::remark(ui, Palette::of(ui).doubt, icon::WARNING, &sentence(warning)));
}
