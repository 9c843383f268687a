//! Random ISPL files, with deadlocks, steps out of range and one-value domains among them.

use cellwright_engine::source::Source;

use super::formulas::Vocabulary;
use super::{Dice, Logics};

struct Agent {
    name: &'static str,
    declarations: String,
    /// Conditions on what the agent sees.
    tests: Vec<String>,
    /// For each variable, the assignments that it can get.
    assignments: Vec<Vec<String>>,
}

pub fn generate(dice: &mut Dice, logics: Logics) -> (Source, Vec<String>) {
    let is_single = dice.one_in(2);
    let mut agents = vec![environment(dice), robot(dice, "P")];
    agents.extend((!dice.one_in(3)).then(|| robot(dice, "Q")));
    let names: Vec<String> = agents.iter().map(|agent| agent.name.to_owned()).collect();

    let mut text = format!("Semantics = {};\n", if is_single { "SA" } else { "MA" });
    agents.iter().for_each(|agent| text += &agent.text(dice, &names, is_single));
    let mut facts = vec!["Environment.n = 0".to_owned(), "Environment.o = true".to_owned()];
    facts.extend(names[1..].iter().flat_map(|name| [format!("{name}.s = s0"), format!("{name}.s = s1")]));
    text += "Evaluation\n";
    facts.iter().enumerate().for_each(|(number, fact)| text += &format!("  p{number} if {fact};\n"));
    let starts = names[1..].iter().map(|name| format!(" and {name}.s = s0")).collect::<String>();
    let shown = dice.pick(&["", " and Environment.o = false"]);
    text += &format!("end Evaluation\nInitStates Environment.n = 0{shown}{starts}; end InitStates\n");
    let (one, other) = (dice.some(&names).join(", "), dice.some(&names[1..]).join(", "));
    text += &format!("Groups g = {{{one}}}; h = {{{other}}}; end Groups\n");

    let atoms: Vec<String> = (0..facts.len()).map(|number| format!("p{number}")).collect();
    if dice.one_in(3) {
        let conditions: String = (0..=dice.below(2)).map(|_| format!("{}; ", dice.condition(&atoms))).collect();
        text += &format!("Fairness {conditions}end Fairness\n");
    }
    let vocabulary =
        Vocabulary { logics, atoms, agents: names.clone(), groups: vec!["g".into(), "h".into()], is_project: false };
    let count = if matches!(logics, Logics::Settings | Logics::MixedSettings) { 1 + dice.below(2) } else { 6 };
    let formulas: String = (0..count).map(|_| format!("  {};\n", vocabulary.property(dice))).collect();
    let actions: Vec<String> = names[1..].iter().flat_map(|name| [format!("{name}.a"), format!("{name}.b")]).collect();
    (Source::Ispl(format!("{text}Formulae\n{formulas}end Formulae\n")), dice.some(&actions))
}

fn environment(dice: &mut Dice) -> Agent {
    let (low, high) = [(0, 0), (0, 1), (0, 2), (-1, 1), (-2, 2)][dice.below(5)];
    let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
    let steps =
        ["n = 0", "n = n + 1", "n = n - 1", "n = 0 - n", "n = n * n", &format!("n = {high}"), &format!("n = {low}")];
    Agent {
        name: "Environment",
        declarations: format!("Vars: n : {low}..{high}; o : boolean; end Vars"),
        tests: owned(&["n = 0", "n > 0", &format!("n < {high}"), "n * 2 + 1 <> n", "o = true", "o = false"]),
        assignments: vec![owned(&steps), owned(&["o = true", "o = false"])],
    }
}

fn robot(dice: &mut Dice, name: &'static str) -> Agent {
    let values = &["s0", "s1", "s2"][..2 + dice.below(2)];
    let assignments: Vec<String> = values.iter().map(|value| format!("s = {value}")).collect();
    let sees = dice.one_in(2);
    let mut tests = assignments.clone();
    tests.extend(sees.then(|| "Environment.o = true".to_owned()));
    let observed = if sees { "Lobsvars = {o}; " } else { "" };
    Agent {
        name,
        declarations: format!("{observed}Vars: s : {{{}}}; end Vars", values.join(", ")),
        tests,
        assignments: vec![assignments],
    }
}

impl Agent {
    fn text(&self, dice: &mut Dice, everyone: &[String], is_single: bool) -> String {
        let mut text = format!("Agent {}\n  {}\n  Actions = {{a, b}};\n  Protocol:\n", self.name, self.declarations);
        for _ in 0..=dice.below(2) {
            text += &format!("    {} : {{{}}};\n", dice.condition(&self.tests), dice.some(&["a", "b"]).join(", "));
        }
        if !dice.one_in(8) {
            text += &format!("    Other : {{{}}};\n", dice.pick(&["a", "a, b", "a, b"]));
        }
        text += "  end Protocol\n  Evolution:\n";
        for _ in 0..2 + dice.below(3) {
            let each: Vec<String> = self.assignments.iter().map(|options| dice.pick(options)).collect();
            let assignment = if is_single { dice.pick(&each) } else { dice.some(&each).join(" and ") };
            let actor = if dice.one_in(2) { self.name.to_owned() } else { dice.pick(everyone) };
            let prefix = if actor == self.name { String::new() } else { format!("{actor}.") };
            let mut condition = format!("{prefix}Action = {}", dice.pick(&["a", "b"]));
            if !dice.one_in(3) {
                condition += &format!(" {} {}", dice.pick(&["and", "and", "or"]), dice.condition(&self.tests));
            }
            text += &format!("    {assignment} if {condition};\n");
        }
        text + "  end Evolution\nend Agent\n"
    }
}
