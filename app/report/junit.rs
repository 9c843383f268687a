//! JUnit XML. A check that did not finish is an error and not a skip, so that no build passes on it.

use cellwright_engine::check::Verdict;

use super::{Case, Dossier, escape};
use crate::describe::traces;

impl Dossier {
    pub fn junit(&self) -> String {
        let cases = &self.cases;
        let count = |tag| cases.iter().filter(|case| problem(&case.answer.verdict) == Some(tag)).count();
        let totals = format!(r#"tests="{}" failures="{}" errors="{}""#, cases.len(), count("failure"), count("error"));
        let property = |(name, value): &(String, String)| {
            format!("      <property name=\"{}\" value=\"{}\"/>\n", escape(name), escape(value))
        };
        let properties: String = self.scope.iter().map(property).collect();
        let cases: String = cases.iter().map(|case| self.test_case(case)).collect();
        let warnings = element("    ", "system-err", "", &self.warnings);
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  \
             <testsuite name=\"{}\" {totals} skipped=\"0\">\n    <properties>\n{properties}    </properties>\n\
             {cases}{warnings}  </testsuite>\n</testsuites>\n",
            escape(self.title())
        )
    }

    fn test_case(&self, case: &Case) -> String {
        let verdict = case.answer.verdict.name();
        let problem = problem(&case.answer.verdict).map(|tag| {
            let message = escape(&case.reason().unwrap_or(verdict.to_owned()));
            let runs = case.runs().iter().flat_map(|run| {
                [vec![run.caption.clone()], traces::to_lines(&case.model, &run.trace, &run.withheld)].concat()
            });
            let lines = Vec::from_iter([case.formula.clone()].into_iter().chain(runs));
            element("      ", tag, &format!(" type=\"{verdict}\" message=\"{message}\""), &lines)
        });
        let notes = element("      ", "system-out", "", &[case.details(), case.answer.warnings.clone()].concat());
        let stem = self.file.rsplit_once('.').map_or(&*self.file, |(stem, _)| stem);
        format!(
            "    <testcase classname=\"{}.{}\" name=\"{}\">\n{}{notes}    </testcase>\n",
            escape(stem),
            case.kind,
            escape(&case.name),
            problem.unwrap_or_default()
        )
    }
}

fn problem(verdict: &Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Holds | Verdict::Value => None,
        Verdict::Fails => Some("failure"),
        Verdict::Unknown(_) | Verdict::Error(_) => Some("error"),
    }
}

/// Nothing, without any lines.
fn element(indent: &str, tag: &str, attributes: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("{indent}<{tag}{attributes}>{}</{tag}>\n", escape(&lines.join("\n")))
    }
}
