//! A lemma as text. The proof reads that text back, so what is shown is what is proved.

use super::{Frame, Literal, Test};
use crate::proof::theory::{Theory, Type};

impl Frame {
    /// The lemma that no view has the cube, as a condition in the project's language.
    pub fn lemma(&self, theory: &Theory, cube: &[usize]) -> String {
        let letters = ["i", "j", "k", "l", "m"].map(str::to_owned).into_iter().chain((1..).map(|n| format!("i{n}")));
        let slots = self.slots_in(cube);
        let mut names = vec![String::new(); self.slots.len()];
        slots.iter().zip(letters.filter(|name| !theory.is_declared(name))).for_each(|(at, name)| names[*at] = name);
        let mut literals: Vec<Literal> = cube.iter().map(|literal| self.literals[*literal]).collect();
        // A negative test is last, so that the conclusion reads as a positive one.
        literals.sort_by_key(|literal| (literal.test == Test::IsNot, literal.cell));
        let Some((last, premises)) = literals.split_last() else { return "false".to_owned() };
        let premises = Vec::from_iter(premises.iter().map(|literal| self.spell(theory, *literal, &names)));
        let conclusion = self.spell(theory, last.negated(), &names);
        let body = if premises.is_empty() { conclusion } else { format!("{} -> {conclusion}", premises.join(" and ")) };
        let (mut bindings, mut distinct) = (Vec::new(), Vec::new());
        for group in slots.chunk_by(|a, b| self.slots[*a] == self.slots[*b]) {
            let bound = Vec::from_iter(group.iter().map(|slot| names[*slot].as_str()));
            bindings.push(format!("{} in {}", bound.join(", "), theory.machines[self.slots[group[0]]].name));
            distinct.extend(
                (0..bound.len())
                    .flat_map(|b| (0..b).map(move |a| (a, b)))
                    .map(|(a, b)| [bound[a], bound[b]].join(" != ")),
            );
        }
        match (bindings.join(", "), distinct.join(" and ")) {
            (bindings, _) if bindings.is_empty() => body,
            (bindings, filter) if filter.is_empty() => format!("forall {bindings}: {body}"),
            (bindings, filter) => format!("forall {bindings} where {filter}: {body}"),
        }
    }

    fn spell(&self, theory: &Theory, Literal { cell, test, value }: Literal, names: &[String]) -> String {
        let (cell, sign) = (&self.cells[cell], if test == Test::IsNot { "!" } else { "" });
        let variable = cell.variable.map(|at| &theory.variables[at]);
        let mut name = theory.terms.functions[cell.symbols[0]].name.clone();
        let mut spelt =
            usize::try_from(value).ok().and_then(|slot| names.get(slot)).map_or("none", String::as_str).to_owned();
        if let Some(variable) = variable {
            let (owner, own) =
                variable.spell(theory, &Vec::from_iter(cell.slots.iter().map(|slot| names[*slot].clone())));
            spelt = if cell.refers_to.is_some() { spelt } else { theory.spell(&variable.kind, value) };
            if variable.is_location() {
                return format!("{sign}{owner}.{spelt}");
            }
            name = if variable.machine == 0 { own } else { format!("{owner}.{own}") };
            if variable.kind == Type::Truth {
                return format!("{sign}{name}");
            }
        }
        let operator = match test {
            Test::Is => "==",
            Test::IsNot => "!=",
            Test::AtMost => "<=",
            Test::AtLeast => ">=",
        };
        format!("{name} {operator} {spelt}")
    }
}

impl Literal {
    fn negated(self) -> Self {
        let (test, step) = match self.test {
            Test::Is => (Test::IsNot, 0),
            Test::IsNot => (Test::Is, 0),
            Test::AtMost => (Test::AtLeast, 1),
            Test::AtLeast => (Test::AtMost, -1),
        };
        Self { test, value: self.value + step, ..self }
    }
}
