//! Names and expressions, in a language that keeps conditions and numbers apart.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Checked, inexpressible};
use crate::diagnostic::Place;
use crate::export::identifiers::Identifiers;
use crate::model::{Arithmetic, Bounds, Domain, ENVIRONMENT, Expr, ExprId, Model, State, VarId};
use crate::step::InitialStates;

const INTEGERS: Bounds = Bounds { low: -(i32::MAX as i64), high: i32::MAX as i64 };
/// A longer expression gets a name, so that one which is shared is written once.
const LONGEST_INLINE: usize = 240;
const RESERVED: &str = "A C E F G I LRA P Pmax Pmin R Rmax Rmin S T U W X bool ceil clock const csg ctmc ctmdp deadlock double \
    dtmc endinit endinvariant endmodule endobservables endplayer endrewards endsystem false filter floor formula func \
    global init int invariant label log ma max mdp min mod module multi nondeterministic observable observables of player \
    pomdp popta pow prob probabilistic pta rate rewards round smg stochastic system true atLeastOneOf atMostOneOf exactlyOneOf";

pub struct Speller {
    pub model: Model,
    pub names: Identifiers,
    pub variables: IndexVec<VarId, String>,
    /// Nothing if there are several.
    pub start: Option<State>,
    spelt: FxHashMap<ExprId, String>,
    definitions: Vec<String>,
}

impl Speller {
    pub fn new(model: Model) -> Checked<Self> {
        let mut names = Identifiers::avoiding(|name| RESERVED.split_whitespace().any(|word| word == name));
        let mut variables = IndexVec::new();
        for (id, variable) in model.variables.iter_enumerated() {
            if !INTEGERS.covers(variable.domain.bounds()) {
                return Err(inexpressible(&variable.origin, "a number beyond 2^31"));
            }
            let name = if variable.owner == ENVIRONMENT { variable.name.clone() } else { model.variable_name(id) };
            variables.push(names.fresh(&name));
        }
        let (mut search, mut starts) = (InitialStates::new(&model), Vec::new());
        while !search.is_finished() && starts.len() < 2 {
            starts.extend(search.advance(|| false));
        }
        let start = starts.pop().filter(|_| starts.is_empty());
        Ok(Self { model, names, variables, start, spelt: FxHashMap::default(), definitions: Vec::new() })
    }

    pub fn definitions(&self) -> String {
        self.definitions.concat()
    }

    pub fn declaration(&self, id: VarId) -> String {
        let (domain, value) = (&self.model.variables[id].domain, self.start.as_ref().map(|start| start[id]));
        let Bounds { low, high } = domain.bounds();
        let (range, value) = match domain {
            Domain::Boolean => ("bool".to_owned(), value.map(|value| (value != 0).to_string())),
            _ => (format!("[{low}..{high}]"), value.map(|value| value.to_string())),
        };
        let legend = match domain {
            Domain::Named(_) | Domain::Reference(_) => {
                let names = (low..=high).map(|value| format!("{value} {}", self.model.value_name(id, value)));
                format!(" // {}", Vec::from_iter(names).join(", "))
            }
            _ => String::new(),
        };
        format!(
            "{} : {range}{};{legend}",
            self.variables[id],
            value.map_or_else(String::new, |it| format!(" init {it}"))
        )
    }

    pub fn assignment(&mut self, variable: VarId, value: ExprId) -> Checked<String> {
        let is_boolean = self.model.variables[variable].domain == Domain::Boolean;
        let value = if is_boolean { self.condition(value)? } else { self.number(value)? };
        Ok(format!("({}'={value})", self.variables[variable]))
    }

    pub fn condition(&mut self, id: ExprId) -> Checked<String> {
        Ok(match self.model.exprs.as_constant(id) {
            Some(value) => (value != 0).to_string(),
            None if self.is_condition(id) => self.spell(id)?,
            None => format!("({}!=0)", self.spell(id)?),
        })
    }

    pub fn number(&mut self, id: ExprId) -> Checked<String> {
        let text = self.spell(id)?;
        Ok(if self.is_condition(id) { format!("({text} ? 1 : 0)") } else { text })
    }

    /// A constant may be of any size here, as the quotient is no integer.
    pub fn fraction(&mut self, numerator: ExprId, denominator: ExprId) -> Checked<String> {
        let mut part = |id| match self.model.exprs.as_constant(id) {
            Some(value) if !INTEGERS.contains(value) => Ok(format!("{value}.0")),
            _ => self.number(id),
        };
        Ok(format!("{}/{}", part(numerator)?, part(denominator)?))
    }

    fn is_condition(&self, id: ExprId) -> bool {
        match self.model.exprs[id] {
            Expr::Variable(variable) => self.model.variables[variable].domain == Domain::Boolean,
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Equal(..) | Expr::Less(..) => true,
            _ => false,
        }
    }

    /// It needs no further parentheses.
    fn spell(&mut self, id: ExprId) -> Checked<String> {
        if let Some(spelt) = self.spelt.get(&id) {
            return Ok(spelt.clone());
        }
        if !INTEGERS.covers(self.model.exprs.bounds(id)) {
            return Err(inexpressible(&Place::Whole, "a calculation that could go beyond 2^31"));
        }
        let mut text = match self.model.exprs[id].clone() {
            Expr::Constant(value) if value < 0 => format!("({value})"),
            Expr::Constant(value) => value.to_string(),
            Expr::Variable(variable) => self.variables[variable].clone(),
            Expr::Picked(..) | Expr::Fired(..) => unreachable!("each command has its round filled in"),
            Expr::Not(operand) => format!("(!{})", self.condition(operand)?),
            Expr::And(parts) => self.joined(&parts, " & ")?,
            Expr::Or(parts) => self.joined(&parts, " | ")?,
            Expr::Equal(left, right) => format!("({}={})", self.number(left)?, self.number(right)?),
            Expr::Less(left, right) => format!("({}<{})", self.number(left)?, self.number(right)?),
            Expr::Arithmetic(operator, left, right) => self.calculation(operator, left, right)?,
            Expr::If(test, then, otherwise) => {
                format!("({} ? {} : {})", self.condition(test)?, self.number(then)?, self.number(otherwise)?)
            }
            Expr::Lookup(table, index) => {
                let Bounds { low, high } = self.model.exprs.bounds(index);
                decision(&self.number(index)?, low, &Vec::from_iter((low..=high).map(|at| table.get(at))))
            }
        };
        if text.len() > LONGEST_INLINE {
            let name = self.names.fresh("part");
            self.definitions.push(format!("formula {name} = {text};\n"));
            text = name;
        }
        self.spelt.insert(id, text.clone());
        Ok(text)
    }

    fn joined(&mut self, parts: &[ExprId], sign: &str) -> Checked<String> {
        let parts = parts.iter().map(|part| self.condition(*part)).collect::<Checked<Vec<_>>>()?;
        Ok(format!("({})", parts.join(sign)))
    }

    fn calculation(&mut self, operator: Arithmetic, left: ExprId, right: ExprId) -> Checked<String> {
        let (may_be_zero, left, right) =
            (self.model.exprs.bounds(right).contains(0), self.number(left)?, self.number(right)?);
        let text = match operator {
            Arithmetic::Add => return Ok(format!("({left}+{right})")),
            Arithmetic::Subtract => return Ok(format!("({left}-{right})")),
            Arithmetic::Multiply => return Ok(format!("({left}*{right})")),
            Arithmetic::Divide => format!("floor({left}/{right})"),
            Arithmetic::Remainder => format!("({left}-{right}*floor({left}/{right}))"),
        };
        Ok(if may_be_zero { format!("({right}=0 ? 0 : {text})") } else { text })
    }
}

/// Finds by halving the value at an index, where the first of the values is at `first`.
fn decision(index: &str, first: i64, values: &[i64]) -> String {
    if values.iter().all(|value| *value == values[0]) {
        return format!("({})", values[0]);
    }
    let (below, above) = values.split_at(values.len() / 2);
    let middle = first + below.len() as i64;
    format!("({index}<{middle} ? {} : {})", decision(index, first, below), decision(index, middle, above))
}
