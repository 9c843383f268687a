//! One page that needs nothing else: no script, no font and no other file.

use cellwright_engine::check::{Run, Verdict};
use cellwright_engine::project::Setting;

use super::{Case, Dossier, escape, steps};
use crate::studio::Picture;

const STYLE: &str = include_str!("page.css");
/// Each picture repeats the drawing, so only the first runs get one.
const MOST_PICTURED_RUNS: usize = 12;

impl Dossier {
    pub fn html(&self) -> String {
        let (title, cases) = (escape(self.title()), &self.cases);
        let scope = joined(&self.scope, |(name, value)| {
            format!("<div><dt>{}</dt><dd>{}</dd></div>", escape(name), escape(value))
        });
        let body = [
            format!("<h1>{title}</h1>\n{}", paragraph("lead", &self.project.description)),
            format!("<p class=\"tally\">{}</p>\n<dl>{scope}</dl>\n", tally(cases)),
            joined(&self.warnings, |warning| paragraph("warning", &format!("Warning: {warning}"))),
            section(
                "Verdicts",
                table(
                    &["Verdict", "Name", "What was asked"],
                    (1..).zip(cases).map(|(number, case)| verdict(number, case)),
                ),
            ),
            section(
                "Config-settings in force",
                table(&["Agent", "Action", "Only when"], self.settings.iter().map(setting)),
            ),
            section("The system", self.diagrams()),
            section("Evidence", self.evidence()),
            format!("<footer>{} checked with Cellwright {}</footer>\n", escape(&self.file), env!("CARGO_PKG_VERSION")),
        ];
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
            body.concat()
        )
    }

    fn diagrams(&self) -> String {
        joined(Picture::each_of(&self.project), |(caption, picture)| figure(&caption, &picture))
    }

    /// What went wrong is open. A run behind a success is there for those who want it.
    fn evidence(&self) -> String {
        let mut pictures = 0..MOST_PICTURED_RUNS;
        let shown = (1..).zip(&self.cases).filter(|(_, case)| !case.runs().is_empty());
        joined(shown, |(number, case)| {
            let runs = joined((1..).zip(case.runs()), |(position, run)| {
                let heading = if case.runs().len() > 1 { format!("<h3>Run {position}</h3>\n") } else { String::new() };
                heading + &self.run(case, run, position == 1 && pictures.next().is_some())
            });
            let open = if matches!(case.answer.verdict, Verdict::Holds | Verdict::Value) { "" } else { " open" };
            let summary = format!("<summary>{} {}</summary>", badge(&case.answer.verdict), escape(&case.name));
            format!("<details{open}>\n{summary}\n<div id=\"evidence-{number}\">\n{runs}</div>\n</details>\n")
        })
    }

    fn run(&self, case: &Case, run: &Run, is_pictured: bool) -> String {
        let last = run.trace.rounds.len();
        let picture = is_pictured.then(|| {
            figure(&format!("At step {last}"), &Picture::of_step(&self.project, &case.model, &run.trace, last))
        });
        paragraph("reason", &run.caption) + &steps::table(&case.model, run) + &picture.unwrap_or_default()
    }
}

fn verdict(number: usize, case: &Case) -> String {
    let name = if case.name == case.formula { format!("Formula {number}") } else { escape(&case.name) };
    let link =
        if case.runs().is_empty() { String::new() } else { format!("<a href=\"#evidence-{number}\">See the run</a>") };
    let asked = [
        paragraph("", &case.description),
        code(&case.formula),
        paragraph("reason", &case.reason().unwrap_or_default()),
        code_block(&case.details().join("\n")),
        joined(&case.answer.warnings, |warning| paragraph("warning", &format!("Warning: {warning}"))),
        link,
    ];
    format!("<td>{}</td><th>{name}</th><td>{}</td>", badge(&case.answer.verdict), asked.concat())
}

fn tally(cases: &[Case]) -> String {
    let mut counts: Vec<(&Verdict, usize)> = Vec::new();
    for verdict in cases.iter().map(|case| &case.answer.verdict) {
        match counts.iter_mut().find(|(counted, _)| counted.name() == verdict.name()) {
            Some((_, count)) => *count += 1,
            None => counts.push((verdict, 1)),
        }
    }
    joined(counts, |(verdict, count)| format!("<span>{} × {count}</span> ", badge(verdict)))
}

fn badge(verdict: &Verdict) -> String {
    let sign = match verdict {
        Verdict::Holds => "✓",
        Verdict::Fails => "✗",
        Verdict::Value => "=",
        Verdict::Unknown(_) => "?",
        Verdict::Error(_) => "!",
    };
    format!("<b class=\"{0}\">{sign} {0}</b>", verdict.name())
}

fn setting(setting: &Setting) -> String {
    format!("<th>{}</th><td>{}</td><td>{}</td>", escape(&setting.agent), code(&setting.action), code(&setting.guard))
}

fn figure(caption: &str, picture: &Picture) -> String {
    format!("<figure>\n{}<figcaption>{}</figcaption>\n</figure>\n", picture.svg(), escape(caption))
}

/// Like the others below, this leaves out what would be empty.
fn section(title: &str, content: String) -> String {
    if content.is_empty() { content } else { format!("<h2>{title}</h2>\n{content}") }
}

fn table(headings: &[&str], rows: impl Iterator<Item = String>) -> String {
    let (headings, rows) =
        (joined(headings, |heading| format!("<th>{heading}</th>")), joined(rows, |row| format!("<tr>{row}</tr>\n")));
    if rows.is_empty() { rows } else { format!("<table>\n<thead><tr>{headings}</tr></thead>\n{rows}</table>\n") }
}

fn paragraph(class: &str, text: &str) -> String {
    around(&format!("<p class=\"{class}\">"), text, "</p>\n")
}

fn code(text: &str) -> String {
    around("<code>", text, "</code>")
}

fn code_block(text: &str) -> String {
    around("<pre>", text, "</pre>\n")
}

fn around(open: &str, text: &str, close: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("{open}{}{close}", escape(text)) }
}

pub(super) fn joined<T>(items: impl IntoIterator<Item = T>, markup: impl FnMut(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}
