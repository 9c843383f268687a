//! A proof as SMT-LIB: the model over uninterpreted sorts of agents, the invariants and their lemmas.
//!
//! It is written from the project's texts alone. Nothing that the search found out goes into it but
//! the wording of the lemmas, so a solver that answers `unsat` throughout has done the whole proof.

use super::report::Lemma;
use super::terms::{Function, Range, Shape, Sort, Term};
use super::theory::{Covered, Theory};
use super::{Task, in_words};
use crate::model::{Arithmetic, Bounds};

const WIDTH: usize = 100;
const MAX_SPELT_VALUES: i64 = 64;
const PREAMBLE: &str = "\
; A proof by induction over rounds, for any number of agents. Every query must be unsatisfiable.
; A name with ' is the state after the round. Each sort has its template's agents, and `none`.
; Matching on patterns can loop on references between agents, so z3 is to instantiate from models.
(set-option :smt.ematching false)
(set-logic ALL)
(define-fun quotient ((a Int) (b Int)) Int (ite (= b 0) 0 (ite (< b 0) (div (- a) (- b)) (div a b))))
(define-fun remainder ((a Int) (b Int)) Int (ite (= b 0) 0 (- a (* b (quotient a b)))))";

/// An invariant, and the lemmas with which it is inductive.
pub struct Theorem<'a> {
    pub name: &'a str,
    pub formula: &'a str,
    pub lemmas: &'a [Lemma],
}

/// An s-expression.
enum Text {
    Atom(String),
    List(Vec<Text>),
}

struct Writer<'t> {
    theory: &'t Theory<'t>,
    lines: Vec<String>,
}

/// The error says why the project has no such encoding.
pub fn certificate(task: &Task, theorems: &[Theorem]) -> Result<String, String> {
    write(task, theorems).map_err(|obstacle| in_words(&obstacle))
}

fn write(task: &Task, theorems: &[Theorem]) -> Covered<String> {
    let mut theory = Theory::new(&task.project, &task.options, &task.constants)?;
    let mut claims = Vec::new();
    for theorem in theorems {
        let texts = [theorem.formula].into_iter().chain(theorem.lemmas.iter().map(|lemma| lemma.text.as_str()));
        claims.push(texts.map(|text| Ok((text, theory.claim(text, None)?))).collect::<Covered<Vec<_>>>()?);
    }
    let mut writer = Writer { theory: &theory, lines: vec![PREAMBLE.to_owned()] };
    writer.declarations();
    writer.model();
    for (theorem, claims) in theorems.iter().zip(claims) {
        writer.comment(&format!("The proof of {}.", theorem.name));
        writer.lines.push("(push 1)".to_owned());
        let mut names = Vec::new();
        for (position, (text, claim)) in claims.into_iter().enumerate() {
            let name = if position == 0 { "invariant".to_owned() } else { format!("lemma {position}") };
            writer.define(text, &name, claim.now);
            writer.define("The same after the round.", &format!("{name}'"), claim.next);
            names.push(name);
        }
        writer.queries(&names);
        writer.lines.push("(pop 1)".to_owned());
    }
    Ok(writer.lines.join("\n") + "\n")
}

fn atom(text: impl ToString) -> Text {
    Text::Atom(text.to_string())
}

fn quoted(name: &str) -> Text {
    atom(format!("|{}|", name.replace(['|', '\\'], "_")))
}

fn call(head: impl ToString, operands: impl IntoIterator<Item = Text>) -> Text {
    Text::List([atom(head)].into_iter().chain(operands).collect())
}

fn number(value: i64) -> Text {
    if value < 0 { call("-", [atom(value.unsigned_abs())]) } else { atom(value) }
}

impl Writer<'_> {
    fn comment(&mut self, text: &str) {
        self.lines.push(format!("\n; {}", text.replace(char::is_control, " ")));
    }

    fn emit(&mut self, text: &Text) {
        self.lines.push(text.laid_out(0));
    }

    fn declarations(&mut self) {
        let theory = self.theory;
        self.comment("The states, the values of enumerations, and the moves.");
        let names = (0..theory.names.len()).map(|code| Text::List(vec![self.name(code as i64)]));
        self.emit(&call("declare-datatypes", [atom("((Name 0))"), Text::List(vec![Text::List(names.collect())])]));
        for sort in theory.sorts() {
            self.comment(&format!("Any number of agents of {}.", theory.machines[sort].name));
            self.emit(&call("declare-sort", [self.sort(sort), atom(0)]));
            self.emit(&call("declare-const", [self.nobody(sort), self.sort(sort)]));
            let agent = Text::List(vec![Text::List(vec![atom("a"), self.sort(sort)])]);
            self.emit(&call("assert", [call("exists", [agent, call("distinct", [atom("a"), self.nobody(sort)])])]));
        }
        self.comment("The variables and the choices of a round, each with its domain.");
        theory.terms.functions.iter().for_each(|function| self.declare(function));
    }

    fn declare(&mut self, Function { name, arguments, range }: &Function) {
        let result = match range {
            Range::Truth => atom("Bool"),
            Range::Numbers(_) => atom("Int"),
            Range::Names(_) => atom("Name"),
            Range::Agents { sort, .. } => self.sort(*sort),
        };
        let sorts = Text::List(arguments.iter().map(|sort| self.sort(*sort)).collect());
        self.emit(&call("declare-fun", [quoted(name), sorts, result]));
        let names = || ["a", "b"].into_iter().take(arguments.len()).map(atom);
        let value = || applied(name, names().collect());
        let domain = match range {
            Range::Truth | Range::Agents { or_none: true, .. } => return,
            Range::Numbers(bounds) => call("<=", [number(bounds.low), value(), number(bounds.high)]),
            Range::Names(codes) => {
                joined("or", codes.iter().map(|code| call("=", [value(), self.name(*code)])).collect())
            }
            Range::Agents { sort, .. } => call("distinct", [value(), self.nobody(*sort)]),
        };
        let bound = Vec::from_iter(names().zip(arguments).map(|(name, sort)| Text::List(vec![name, self.sort(*sort)])));
        let fact = if bound.is_empty() { domain } else { call("forall", [Text::List(bound), domain]) };
        self.emit(&call("assert", [fact]));
    }

    fn model(&mut self) {
        let theory = self.theory;
        self.define("The initial states.", "initial", theory.initial);
        self.define("A guard has no value, or settings leave an agent without a legal action.", "stuck", theory.stuck);
        self.define("The choices of the round are legal.", "round", theory.round);
        self.define("The round meets a model fault.", "fault", theory.fault);
        self.define("More agents add and subtract in the round than `update` counts.", "excess", theory.excess);
        self.define("What a round with neither does to the state.", "update", theory.update);
    }

    fn define(&mut self, comment: &str, name: &str, term: Term) {
        self.comment(comment);
        self.emit(&call("define-fun", [quoted(name), atom("()"), atom("Bool"), self.term(term)]));
    }

    fn queries(&mut self, claims: &[String]) {
        let all = |suffix: &str| joined("and", claims.iter().map(|name| quoted(&format!("{name}{suffix}"))).collect());
        self.query("Base case.", [atom("initial"), call("not", [all("")])]);
        self.query("No state is stuck.", [all(""), atom("stuck")]);
        self.query("No round has a fault.", [all(""), atom("round"), atom("(or fault excess)")]);
        for name in claims {
            let broken = call("not", [quoted(&format!("{name}'"))]);
            self.query(&format!("Every round keeps {name}."), [all(""), atom("round"), atom("update"), broken]);
        }
    }

    fn query(&mut self, comment: &str, parts: impl IntoIterator<Item = Text>) {
        self.comment(comment);
        self.lines.push("(push 1)".to_owned());
        self.emit(&call("assert", [call("and", parts)]));
        self.lines.push("(check-sat)\n(pop 1)".to_owned());
    }

    /// The brackets keep a state called `true` or `round` apart from the solver's names and this file's.
    fn name(&self, code: i64) -> Text {
        quoted(&format!("<{}>", self.theory.names[code as usize]))
    }

    fn sort(&self, sort: Sort) -> Text {
        quoted(&format!("agents of {}", self.theory.machines[sort].name))
    }

    fn nobody(&self, sort: Sort) -> Text {
        quoted(&format!("none of {}", self.theory.machines[sort].name))
    }

    fn term(&self, term: Term) -> Text {
        let terms = &self.theory.terms;
        let operands = || terms[term].operands().into_iter().map(|operand| self.term(operand));
        match terms[term] {
            Shape::Truth(truth) => atom(truth),
            Shape::Number(value) => number(value),
            Shape::Name(code) => self.name(code),
            Shape::Nobody(sort) => self.nobody(sort),
            Shape::Var(var) => atom(format!("a{}", var.index())),
            Shape::Apply(symbol, _) => applied(&terms.functions[symbol].name, operands().collect()),
            Shape::Not(operand) => self.negation(operand),
            Shape::And(_) => call("and", operands()),
            Shape::Equal(..) => call("=", operands()),
            Shape::Less(..) => call("<", operands()),
            Shape::Arithmetic(operator, left, right) => self.calculation(operator, left, right),
            Shape::If(..) => call("ite", operands()),
            Shape::AtLeast(count, var, body) => {
                let (sort, name) = (terms.sorts[var], format!("a{}", var.index()));
                let copies =
                    Vec::from_iter((1..=count).map(|n| if count == 1 { name.clone() } else { format!("{name}_{n}") }));
                let bound = copies.iter().map(|copy| Text::List(vec![atom(copy), self.sort(sort)]));
                let distinct = call("distinct", copies.iter().map(atom).chain([self.nobody(sort)]));
                let bodies = copies.iter().map(|copy| match count {
                    1 => self.term(body),
                    _ => call("let", [atom(format!("(({name} {copy}))")), self.term(body)]),
                });
                call("exists", [Text::List(bound.collect()), call("and", [distinct].into_iter().chain(bodies))])
            }
        }
    }

    /// A product or a quotient of two variables is written value by value, which keeps it linear.
    fn calculation(&self, operator: Arithmetic, left: Term, right: Term) -> Text {
        let (terms, Bounds { low, high }) = (&self.theory.terms, self.theory.terms.bounds(right));
        let is_linear = matches!(operator, Arithmetic::Add | Arithmetic::Subtract)
            || terms.as_constant(right).is_some()
            || operator == Arithmetic::Multiply && terms.as_constant(left).is_some();
        if is_linear || high.saturating_sub(low) > MAX_SPELT_VALUES {
            return call(spelling(operator), [self.term(left), self.term(right)]);
        }
        let with = |value| call(spelling(operator), [atom("x"), number(value)]);
        let by_value = (low..high)
            .rfold(with(high), |rest, value| call("ite", [call("=", [atom("y"), number(value)]), with(value), rest]));
        call("let", [Text::List(vec![call("x", [self.term(left)]), call("y", [self.term(right)])]), by_value])
    }

    fn negation(&self, term: Term) -> Text {
        match self.theory.terms[term] {
            Shape::Not(operand) => self.term(operand),
            Shape::And(ref parts) => call("or", parts.iter().map(|part| self.negation(*part))),
            Shape::AtLeast(1, var, body) => {
                let (sort, name) = (self.theory.terms.sorts[var], || atom(format!("a{}", var.index())));
                let bound = Text::List(vec![Text::List(vec![name(), self.sort(sort)])]);
                call(
                    "forall",
                    [bound, call("=>", [call("distinct", [name(), self.nobody(sort)]), self.negation(body)])],
                )
            }
            _ => call("not", [self.term(term)]),
        }
    }
}

fn applied(name: &str, arguments: Vec<Text>) -> Text {
    if arguments.is_empty() { quoted(name) } else { Text::List([quoted(name)].into_iter().chain(arguments).collect()) }
}

/// The standard asks for at least two operands.
fn joined(operator: &str, mut parts: Vec<Text>) -> Text {
    if parts.len() == 1 { parts.remove(0) } else { call(operator, parts) }
}

fn spelling(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "quotient",
        Arithmetic::Remainder => "remainder",
    }
}

impl Text {
    /// What is left of the room after the text, if it fits on one line.
    fn room_after(&self, room: usize) -> Option<usize> {
        match self {
            Self::Atom(text) => room.checked_sub(text.len() + 1),
            Self::List(items) => items.iter().try_fold(room.checked_sub(2)?, |room, item| item.room_after(room)),
        }
    }

    /// Leading atoms stay on the first line, as a command's name and signature do.
    fn laid_out(&self, depth: usize) -> String {
        let items = match self {
            Self::Atom(text) => return text.clone(),
            Self::List(items) => items,
        };
        let fits = self.room_after(WIDTH).is_some();
        let head =
            if fits { items.len() } else { items.iter().take(4).take_while(|of| matches!(of, Self::Atom(_))).count() };
        let mut text = String::from("(");
        for (position, item) in items.iter().enumerate() {
            match position {
                0 => {}
                _ if position < head => text.push(' '),
                _ => text += &format!("\n{}", "  ".repeat(depth + 1)),
            }
            text += &item.laid_out(depth + 1);
        }
        text + ")"
    }
}
