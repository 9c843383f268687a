//! The model's expressions as conditions and calculations.
//!
//! ISPL has no conditional value, no rounding division and no arithmetic on booleans or names, so a
//! value becomes a list of cases that exclude each other.

use indexmap::IndexMap;

use super::condition::{Condition, Sign, Subject};
use super::polynomial::Polynomial;
use super::values::Values;
use super::{Exporter, LARGEST_NUMBER};
use crate::model::{Arithmetic, Bounds, Domain, Expr, ExprId, Table, VarId};

const MAX_CASES: u64 = 4_096;

/// Each value, and where it is the one.
pub type Cases = Vec<(Polynomial, Condition)>;

impl Exporter<'_> {
    pub(super) fn condition(&mut self, id: ExprId) -> Condition {
        if let Some(known) = self.conditions.get(&id) {
            return known.clone();
        }
        let model = self.model;
        let condition = match &model.exprs[id] {
            Expr::Picked(agent, picked) => self.simplifier.all([Condition::is(Subject::Move(*agent), picked.index())]),
            Expr::Fired(update, rule) => self.fired[&(*update, *rule)].clone(),
            Expr::Not(operand) => self.condition(*operand).negated(),
            expr @ (Expr::And(parts) | Expr::Or(parts)) => {
                let parts = parts.iter().map(|part| self.condition(*part)).collect();
                self.simplifier.all([Condition::Junction(matches!(expr, Expr::And(_)), parts)])
            }
            Expr::Equal(left, right) => self.comparison(*left, *right, Sign::Zero),
            Expr::Less(left, right) => self.comparison(*left, *right, Sign::Negative),
            Expr::Constant(_) | Expr::Variable(_) | Expr::Arithmetic(..) | Expr::If(..) | Expr::Lookup(..) => {
                self.comparison(id, ExprId::FALSE, Sign::NotZero)
            }
        };
        self.conditions.insert(id, condition.clone());
        condition
    }

    pub(super) fn cases(&mut self, id: ExprId) -> Cases {
        if let Some(known) = self.cases.get(&id) {
            return known.clone();
        }
        let cases = match self.model.exprs[id] {
            Expr::Constant(value) => vec![(Polynomial::number(value), Condition::TRUE)],
            Expr::Variable(variable) => self.variable_cases(variable),
            Expr::If(test, then, otherwise) => self.either(test, [then, otherwise], &Self::cases),
            Expr::Arithmetic(operator, left, right) => self.calculation(operator, left, right),
            Expr::Lookup(ref table, index) => self.looked_up(table, index),
            _ => {
                let holds = self.condition(id);
                let fails = holds.negated();
                vec![(Polynomial::number(1), holds), (Polynomial::number(0), fails)]
            }
        };
        let cases = self.merged(cases);
        self.cases.insert(id, cases.clone());
        cases
    }

    fn looked_up(&mut self, table: &Table, index: ExprId) -> Cases {
        let indices = self.cases(index);
        let indices = self.numbers(indices, self.model.exprs.bounds(index));
        indices.into_iter().map(|(index, when)| (Polynomial::number(table.get(index.offset())), when)).collect()
    }

    pub(super) fn variable_cases(&mut self, variable: VarId) -> Cases {
        let (whole, domain) =
            (vec![(Polynomial::variable(variable), Condition::TRUE)], &self.model.variables[variable].domain);
        if matches!(domain, Domain::Integer { .. }) { whole } else { self.numbers(whole, domain.bounds()) }
    }

    /// The cases of the first branch where the test holds, and of the second elsewhere.
    pub(super) fn either(
        &mut self,
        test: ExprId,
        branches: [ExprId; 2],
        cases: &dyn Fn(&mut Self, ExprId) -> Cases,
    ) -> Cases {
        let test = self.condition(test);
        let [then, otherwise] = branches.map(|branch| cases(self, branch));
        [self.provided(&test, then), self.provided(&test.negated(), otherwise)].concat()
    }

    pub(super) fn provided(&mut self, proviso: &Condition, cases: Cases) -> Cases {
        let cases = cases.into_iter().map(|(value, when)| (value, self.simplifier.all([proviso.clone(), when])));
        cases.filter(|(_, when)| *when != Condition::FALSE).collect()
    }

    /// One case for each distinct value.
    pub(super) fn merged(&mut self, cases: Cases) -> Cases {
        let mut by_value: IndexMap<Polynomial, Vec<Condition>> = IndexMap::new();
        cases.into_iter().for_each(|(value, when)| by_value.entry(value).or_default().push(when));
        let cases = by_value.into_iter().map(|(value, when)| (value, self.simplifier.any(when)));
        cases.filter(|(_, when)| *when != Condition::FALSE).collect()
    }

    /// The same cases, split until each value is a number within the bounds.
    pub(super) fn numbers(&mut self, cases: Cases, bounds: Bounds) -> Cases {
        let mut split = Cases::new();
        for (value, when) in cases {
            let range = value.as_number().map_or(bounds, Bounds::exactly);
            for number in self.each_of(range).filter(|number| bounds.contains(*number)).map(Polynomial::number) {
                let is_it = self.compare(value.minus(&number), Sign::Zero);
                split.extend(self.provided(&when, vec![(number, is_it)]));
            }
        }
        split
    }

    pub(super) fn require_small(&mut self, calculation: &Polynomial) {
        if calculation.terms().any(|(_, coefficient)| coefficient.unsigned_abs() > LARGEST_NUMBER) {
            self.obstacle.get_or_insert_with(|| format!("a number beyond {LARGEST_NUMBER}"));
        }
    }

    fn each_of(&mut self, bounds: Bounds) -> impl Iterator<Item = i64> + use<> {
        let count = if self.admits(bounds.high.abs_diff(bounds.low) + 1) { usize::MAX } else { 0 };
        (bounds.low..=bounds.high).take(count)
    }

    fn admits(&mut self, cases: u64) -> bool {
        if cases > MAX_CASES {
            self.obstacle.get_or_insert_with(|| {
                format!("a division, an index or a choice of values that has more than {MAX_CASES} cases")
            });
        }
        self.obstacle.is_none()
    }

    fn pairs(&mut self, left: &Cases, right: &Cases) -> Vec<(Polynomial, Polynomial, Condition)> {
        let mut pairs = Vec::new();
        for (first, when) in left {
            if self.admits(pairs.len() as u64) {
                let seconds = self.provided(when, right.clone());
                pairs.extend(seconds.into_iter().map(|(second, when)| (first.clone(), second, when)));
            }
        }
        pairs
    }

    fn comparison(&mut self, left: ExprId, right: ExprId, sign: Sign) -> Condition {
        let (left, right) = (self.cases(left), self.cases(right));
        let mut ways = Vec::new();
        for (first, when) in &left {
            for (second, also) in &right {
                let test = self.compare(first.minus(second), sign);
                if test != Condition::FALSE {
                    ways.push(self.simplifier.all([when.clone(), also.clone(), test]));
                }
            }
        }
        self.simplifier.any(ways)
    }

    fn compare(&mut self, difference: Polynomial, sign: Sign) -> Condition {
        if let Sign::NotZero | Sign::NotNegative = sign {
            return self.compare(difference, if sign == Sign::NotZero { Sign::Zero } else { Sign::Negative }).negated();
        }
        if let Some(number) = difference.as_number() {
            return Condition::truth(if sign == Sign::Zero { number == 0 } else { number < 0 });
        }
        let Some((variable, direction)) = difference.as_shifted() else {
            self.require_small(&difference);
            return Condition::Compare(difference, sign);
        };
        let root = difference.offset().saturating_mul(-direction);
        let values = match (sign, direction) {
            (Sign::Zero, _) => Values::only(root),
            (_, 1) => Values::between(i64::MIN, root.saturating_sub(1)),
            _ => Values::between(root.saturating_add(1), i64::MAX),
        };
        Condition::In(Subject::Variable(variable), values)
    }

    fn calculation(&mut self, operator: Arithmetic, left: ExprId, right: ExprId) -> Cases {
        let (exprs, firsts, mut seconds) = (&self.model.exprs, self.cases(left), self.cases(right));
        if let Arithmetic::Divide | Arithmetic::Remainder = operator {
            seconds = self.numbers(seconds, exprs.bounds(right));
        }
        let mut cases = Cases::new();
        for (first, second, when) in self.pairs(&firsts, &seconds) {
            match operator {
                Arithmetic::Add => cases.push((first.plus(&second), when)),
                Arithmetic::Subtract => cases.push((first.minus(&second), when)),
                Arithmetic::Multiply => cases.push((first.times(&second), when)),
                Arithmetic::Divide | Arithmetic::Remainder => {
                    let results = self.division(operator, &first, exprs.bounds(left), second.offset());
                    cases.extend(self.provided(&when, results));
                }
            }
            self.admits(cases.len() as u64);
        }
        cases
    }

    /// One case for each quotient.
    fn division(&mut self, operator: Arithmetic, dividend: &Polynomial, bounds: Bounds, divisor: i64) -> Cases {
        if divisor == 0 {
            return vec![(Polynomial::number(0), Condition::TRUE)];
        }
        let (bounds, divisors) = (dividend.as_number().map_or(bounds, Bounds::exactly), Bounds::exactly(divisor));
        let (least, beyond) = if divisor > 0 { (0, divisor) } else { (divisor + 1, 1) };
        let quotients = self.each_of(Arithmetic::Divide.bounds(bounds, divisors));
        let case = |quotient: i64| {
            let remainder = dividend.minus(&Polynomial::number(quotient * divisor));
            let limits = [(least, Sign::NotNegative), (beyond, Sign::Negative)]
                .map(|(limit, sign)| self.compare(remainder.minus(&Polynomial::number(limit)), sign));
            let value = if operator == Arithmetic::Divide { Polynomial::number(quotient) } else { remainder };
            (value, self.simplifier.all(limits))
        };
        quotients.map(case).collect()
    }
}
