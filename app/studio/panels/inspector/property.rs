//! The page of a property: a pattern with blanks to fill, the formula, and what it says in plain words.

use cellwright_engine::assist::{self, Choice, Completion, Draft, Pattern};
use cellwright_engine::project::{Element, Field, Project, Property};
use egui_phosphor::regular as icon;

use super::editor::Editor;
use super::form::Form;
use super::picker::{Joining, Picker};
use crate::studio::theme::Palette;
use crate::studio::widgets;

const PATTERNS: [(Pattern, &str, &str); 12] = [
    (Pattern::Never, "Never", "Something bad does not happen, in any run."),
    (Pattern::Always, "Always", "Something is so at every step of every run."),
    (Pattern::Eventually, "Eventually", "Every run gets there, sooner or later."),
    (Pattern::AgainAndAgain, "Always eventually", "Every run gets there again and again."),
    (Pattern::Possibly, "Possibly", "At least one run gets there."),
    (Pattern::LeadsTo, "Leads to", "Each time one thing happens, another follows."),
    (Pattern::Recover, "Can always recover", "Whatever happens, there is still a way there."),
    (Pattern::Exclusion, "Mutual exclusion", "No two at the same time."),
    (Pattern::Knows, "Knows that", "An agent can tell from what it sees."),
    (Pattern::CanEnsure, "Can ensure", "Some agents can force it, whatever the others do."),
    (Pattern::CanAfford, "Can afford", "Some agents can force it with the resources that they have."),
    (Pattern::Chance, "Chance of", "How likely a run is to get there."),
];

pub fn show(form: &mut Form, element: Element, property: &mut Property) {
    form.code("Name", Field::Name, &mut property.name, "such as no_collision");
    if form.session.is_editable() {
        builder(form, element, &mut property.formula);
    }
    form.formula("Formula", Field::Formula, &mut property.formula, "such as AG !collision");
    form.prose("Description", &mut property.description, "Why it matters");
    form.flag("Switched off", &mut property.off, "Check and Synthesize leave it out.");
}

/// The draft is remembered, because a half-typed blank gives a formula that fits no pattern.
fn builder(form: &mut Form, element: Element, formula: &mut String) {
    let (memory, project) = (form.id("draft"), form.session.project());
    let kept = form.ui.data(|data| data.get_temp::<Draft>(memory)).filter(|draft| draft.formula() == *formula);
    let before = kept.or_else(|| Draft::of(formula));
    let mut draft = before.clone();
    let title = PATTERNS.iter().find(|(pattern, ..)| Some(*pattern) == before.as_ref().map(|draft| draft.pattern));
    form.menu("Pattern", title.map_or("None fits", |(_, title, _)| title), |ui| {
        for (pattern, name, help) in PATTERNS {
            if ui.selectable_label(title.is_some_and(|title| title.0 == pattern), name).on_hover_text(help).clicked() {
                draft = Some(with_pattern(project, before.clone().unwrap_or_default(), pattern));
            }
        }
    });
    let Some(mut draft) = draft else { return };
    audience(form, &mut draft);
    blanks(form, element, &mut draft);
    if Some(&draft) != before.as_ref() {
        *formula = draft.formula();
        form.ui.data_mut(|data| data.insert_temp(memory, draft));
    }
}

fn with_pattern(project: &Project, mut draft: Draft, pattern: Pattern) -> Draft {
    if draft.first == "true" {
        draft.first.clear();
    }
    if pattern != draft.pattern {
        draft.measure.clear();
    }
    if pattern == Pattern::Exclusion && draft.first.is_empty() {
        draft.each = draft.each.or(families(project).next());
    }
    Draft { pattern, ..draft }
}

/// Each fleet and each template that has a count, with a free name for its agents.
fn families(project: &Project) -> impl Iterator<Item = (String, String)> {
    let name = assist::free_name(project, None);
    assist::families(project).map(move |family| (name.clone(), family.clone()))
}

fn audience(form: &mut Form, draft: &mut Draft) {
    let (whole, each) = match draft.pattern {
        Pattern::Exclusion => ("Two conditions", "At most one"),
        _ => ("The whole system", "Each"),
    };
    let others = families(form.session.project()).filter(|(_, of)| draft.each.as_ref().is_none_or(|own| own.1 != *of));
    let titled = draft.each.clone().into_iter().chain(others).map(|family| {
        let title = format!("{each} {}[{}]", family.1, family.0);
        (Some(family), title)
    });
    let titled: Vec<_> = [(None, whole.to_owned())].into_iter().chain(titled).collect();
    if titled.len() > 1 {
        form.choice(
            "About",
            &mut draft.each,
            &Vec::from_iter(titled.iter().map(|(each, title)| (each.clone(), &**title))),
        );
    }
}

fn blanks(form: &mut Form, element: Element, draft: &mut Draft) {
    let project = form.session.project();
    let each = draft.each.as_ref().map(|(name, template)| (name.as_str(), template.as_str()));
    let (first, second) = match draft.pattern {
        Pattern::Never => ("Never", None),
        Pattern::Always => ("Always", None),
        Pattern::Eventually | Pattern::AgainAndAgain | Pattern::Possibly | Pattern::Recover => ("Gets to", None),
        Pattern::CanEnsure | Pattern::CanAfford | Pattern::Chance => ("Gets to", None),
        Pattern::LeadsTo => ("Whenever", Some("Later")),
        Pattern::Exclusion if each.is_some() => ("At a time", None),
        Pattern::Exclusion => ("One", Some("The other")),
        Pattern::Knows => ("Whenever", Some("Knows that")),
    };
    let context = each.map_or(String::new(), |(name, template)| format!("forall {name} in {template}: "));
    let completer = |text: &str, cursor: usize| {
        let whole =
            assist::complete(project, element, Field::Formula, &(context.clone() + text), context.len() + cursor);
        Completion { span: whole.span.start - context.len()..whole.span.end - context.len(), ..whole }
    };
    let mut blank = |label: &str, text: &mut String, hint, picker: Picker| {
        form.text(label, text, Editor { hint, completer: Some(&completer), ..Editor::default() }, Some(picker));
    };
    let choices = || assist::conditions(project, each);
    let conditions = || Picker { joining: Joining::Condition, choices: &choices };
    blank(first, &mut draft.first, "pick a condition", conditions());
    if matches!(draft.pattern, Pattern::Knows | Pattern::CanEnsure | Pattern::CanAfford) {
        let agents = assist::agents(project, each).into_iter().map(|text| Choice { group: String::new(), text });
        let choices = || agents.clone().collect();
        let (label, joining) =
            if draft.pattern == Pattern::Knows { ("Agent", Joining::Replace) } else { ("Agents", Joining::List(", ")) };
        blank(label, &mut draft.agent, "pick an agent", Picker { joining, choices: &choices });
    }
    let (pattern, measure) = (draft.pattern, &mut draft.measure);
    let choices = || assist::measures(project, pattern);
    let picker = |joining| Picker { joining, choices: &choices };
    match pattern {
        Pattern::CanAfford => blank("Budget", measure, "such as energy=6", picker(Joining::List(", "))),
        Pattern::Chance => blank("Question", measure, "Pmax=?", picker(Joining::Replace)),
        _ => {}
    }
    if let Some(second) = second {
        blank(second, &mut draft.second, "pick a condition", conditions());
    }
}

impl Form<'_> {
    /// A field as wide as the panel, with its formula read back in words.
    pub fn formula(&mut self, label: &str, field: Field, text: &mut String, hint: &str) {
        self.section(label);
        self.is_wide = true;
        self.code(label, field, text, hint);
        self.is_wide = false;
        if let Some(words) = assist::in_words(self.session.project(), text) {
            let (color, words) = (Palette::of(self.ui).weak, widgets::sentence(&words));
            widgets::remark(self.ui, color, icon::CHAT_TEXT, &if words.ends_with('…') { words } else { words + "." });
        }
    }
}
