//! The names in an ISPL file, and conditions and calculations as text.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Exporter;
use super::condition::{Condition, Sign, Subject};
use super::polynomial::Polynomial;
use super::protocols::Party;
use super::values::Values;
use crate::export::identifiers::Identifiers;
use crate::model::{Domain, ENVIRONMENT, VarId};
use crate::syntax::{Dialect, Parser, Token};

/// Who reads a condition.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Party(usize),
    /// The sections after the agents.
    Evaluation,
}

pub struct Spelling<'e> {
    pub of: &'e Exporter<'e>,
    pub parties: &'e [String],
    pub actions: Vec<Vec<String>>,
    pub variables: IndexVec<VarId, String>,
    values: FxHashMap<String, String>,
    /// The variable, and its value, of an agent that would have none.
    pub placeholder: (String, String),
}

pub fn identifiers() -> Identifiers {
    Identifiers::avoiding(|word| !Parser::new(word, Dialect::Ispl).at(Token::Name))
}

impl<'e> Spelling<'e> {
    pub fn new(of: &'e Exporter, parties: &'e [String]) -> Self {
        let actions = of.parties.iter().map(|party| {
            let mut names = identifiers();
            party.actions.iter().map(|act| names.fresh(&act.name)).collect()
        });
        // A variable may not have the name of any value that its agent sees.
        let (model, mut shared, mut values) = (of.model, identifiers(), FxHashMap::default());
        for (id, variable) in model.variables.iter_enumerated() {
            if let Domain::Named(_) | Domain::Reference(_) = variable.domain {
                for value in Values::from(variable.domain.bounds()).iter() {
                    values.entry(model.value_name(id, value)).or_insert_with_key(|name| shared.fresh(name));
                }
            }
        }
        let placeholder = (shared.fresh("unused"), shared.fresh("constant"));
        let mut by_holder = vec![shared; model.agents.len()];
        let variables = model.variables.iter_enumerated().map(|(id, variable)| {
            let name = if of.holders[id] == variable.owner { variable.name.clone() } else { model.variable_name(id) };
            by_holder[of.holders[id].index()].fresh(&name)
        });
        Self { of, parties, actions: actions.collect(), variables: variables.collect(), values, placeholder }
    }

    pub fn value(&self, variable: VarId, value: i64) -> String {
        let name = self.of.model.value_name(variable, value);
        match self.of.model.variables[variable].domain {
            Domain::Boolean | Domain::Integer { .. } => name,
            Domain::Named(_) | Domain::Reference(_) => self.values[&name].clone(),
        }
    }

    pub fn condition(&self, condition: &Condition, reader: Reader) -> String {
        self.junction(condition, reader).0
    }

    /// The text, and whether its outermost connective is `and`, if it has one.
    fn junction(&self, condition: &Condition, reader: Reader) -> (String, Option<bool>) {
        let (is_all, parts) = match condition {
            Condition::Compare(difference, sign) => return (self.comparison(difference, *sign, reader), None),
            Condition::In(subject, values) => self.tests(*subject, values, reader),
            Condition::Junction(holds, parts) if parts.is_empty() => {
                let test = self.any_test(reader);
                (!holds, vec![test.clone(), format!("!({test})")])
            }
            Condition::Junction(is_all, parts) => {
                let operand = |part| match self.junction(part, reader) {
                    (text, Some(inner)) if inner != *is_all => format!("({text})"),
                    (text, _) => text,
                };
                (*is_all, parts.iter().map(operand).collect())
            }
        };
        (parts.join(if is_all { " and " } else { " or " }), (parts.len() > 1).then_some(is_all))
    }

    /// The tests that say that the subject has one of the values, and whether all must hold.
    fn tests(&self, subject: Subject, values: &Values, reader: Reader) -> (bool, Vec<String>) {
        let possible = &self.of.simplifier.possible[&subject];
        let (inside, outside) = (possible.intersect(values), possible.minus(values));
        let is_negative = outside.count() < inside.count();
        let listed = if is_negative { &outside } else { &inside };
        let (name, value): (_, Box<dyn Fn(i64) -> String>) = match subject {
            Subject::Variable(variable) => {
                (self.variable(variable, reader), Box::new(move |value| self.value(variable, value)))
            }
            Subject::Action(party) => {
                (self.member(party, "Action", reader), Box::new(move |act| self.actions[party][act as usize].clone()))
            }
            Subject::Move(_) => unreachable!("moves have been replaced by actions"),
        };
        let has_only_equality = matches!(subject, Subject::Action(_));
        let is_number = matches!(subject, Subject::Variable(id) if matches!(self.of.model.variables[id].domain, Domain::Integer { .. }));
        if is_number && !has_only_equality && listed.count() > 1 {
            return ranges(&name, &inside, possible.ranges()[0]);
        }
        let test = |listed| match (is_negative, has_only_equality) {
            (false, _) => format!("{name} = {}", value(listed)),
            (true, false) => format!("{name} <> {}", value(listed)),
            (true, true) => format!("!({name} = {})", value(listed)),
        };
        (is_negative, listed.iter().map(test).collect())
    }

    /// ISPL has no `true` or `false` condition, so those are made from any test.
    pub fn any_test(&self, reader: Reader) -> String {
        let party = if let Reader::Party(party) = reader { party } else { 1 };
        match self.of.model.stored_variables().find(|variable| self.of.holders[*variable].index() == party) {
            Some(variable) => {
                let value = self.value(variable, self.of.model.variables[variable].domain.bounds().low);
                format!("{} = {value}", self.variable(variable, reader))
            }
            None => format!("{} = {}", self.member(party, &self.placeholder.0, reader), self.placeholder.1),
        }
    }

    pub fn variable(&self, variable: VarId, reader: Reader) -> String {
        self.member(self.of.holders[variable].index(), &self.variables[variable], reader)
    }

    fn member(&self, party: usize, name: &str, reader: Reader) -> String {
        if reader == Reader::Party(party) { name.to_owned() } else { format!("{}.{name}", self.parties[party]) }
    }

    fn comparison(&self, difference: &Polynomial, sign: Sign, reader: Reader) -> String {
        let leading = difference.terms().filter(|(factors, coefficient)| !factors.is_empty() && *coefficient > 0);
        let left: Polynomial = leading.map(|(factors, coefficient)| (factors.to_vec(), coefficient)).collect();
        let (left, right) = match left.as_number() {
            Some(_) => {
                (Polynomial::number(difference.offset()), Polynomial::number(difference.offset()).minus(difference))
            }
            None => (left.clone(), left.minus(difference)),
        };
        let operator = match sign {
            Sign::Zero => "=",
            Sign::NotZero => "<>",
            Sign::Negative => "<",
            Sign::NotNegative => ">=",
        };
        format!("{} {operator} {}", self.calculation(&left, reader), self.calculation(&right, reader))
    }

    pub fn calculation(&self, calculation: &Polynomial, reader: Reader) -> String {
        if let Some(number) = calculation.as_number() {
            return number.to_string();
        }
        let mut terms: Vec<(&[VarId], i64)> = calculation.terms().collect();
        terms.sort_by_key(|(factors, coefficient)| (*coefficient < 0, factors.is_empty()));
        let mut text = if terms[0].1 < 0 { "0".to_owned() } else { String::new() };
        for (factors, coefficient) in terms {
            let number = (coefficient.abs() != 1 || factors.is_empty()).then(|| coefficient.abs().to_string());
            let product = number.into_iter().chain(factors.iter().map(|factor| self.variable(*factor, reader)));
            text += if coefficient < 0 {
                " - "
            } else if text.is_empty() {
                ""
            } else {
                " + "
            };
            text += &product.collect::<Vec<_>>().join(" * ");
        }
        text
    }
}

fn ranges(name: &str, values: &Values, (lowest, highest): (i64, i64)) -> (bool, Vec<String>) {
    let tests = |&(low, high): &(i64, i64)| match low == high {
        true => vec![format!("{name} = {low}")],
        false => {
            let limits = [
                (low > lowest).then(|| format!("{name} >= {low}")),
                (high < highest).then(|| format!("{name} <= {high}")),
            ];
            limits.into_iter().flatten().collect()
        }
    };
    match values.ranges() {
        [only] => (true, tests(only)),
        several => (false, several.iter().map(|range| tests(range).join(" and ")).collect()),
    }
}

/// The name of each ISPL agent.
pub fn party_names(exporter: &Exporter) -> Vec<String> {
    let mut names = identifiers();
    let name = |(index, party): (usize, &Party)| match index == ENVIRONMENT.index() {
        true => "Environment".to_owned(),
        false => names.fresh(&party.name),
    };
    exporter.parties.iter().enumerate().map(name).collect()
}
