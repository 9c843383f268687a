//! Expressions, by precedence climbing.

use super::{Binder, Comparison, Dialect, Error, Kind, Logic, Node, Operator, Parsed, Parser, Quantified, Token};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Loosest,
    Iff,
    Implies,
    Or,
    And,
    Until,
    Temporal,
    Compare,
    BitOr,
    BitAnd,
    Sum,
    Product,
}

impl<'t> Parser<'t> {
    pub fn expression(&mut self) -> Parsed<Node<'t>> {
        self.tighter_than(Level::Loosest)
    }

    /// An expression whose operators all bind tighter than `floor`.
    pub(super) fn tighter_than(&mut self, floor: Level) -> Parsed<Node<'t>> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some(level) = parser.infix_level().filter(|level| *level > floor) {
                left = parser.infix(left, level)?;
            }
            Ok(left)
        })
    }

    pub(super) fn boxed(&mut self, floor: Level) -> Parsed<Box<Node<'t>>> {
        self.tighter_than(floor).map(Box::new)
    }

    fn infix_level(&self) -> Option<Level> {
        match self.token() {
            Token::Iff => Some(Level::Iff),
            Token::Implies => Some(Level::Implies),
            Token::Or => Some(Level::Or),
            Token::And => Some(Level::And),
            Token::Name | Token::Keyword => {
                let is_linear = self.is_in_brackets || matches!(self.logic, Some(Logic::Ltl | Logic::CtlStar));
                (is_linear && self.word() == "U").then_some(Level::Until)
            }
            token => comparison(token).map(|_| Level::Compare).or(operator(token).map(|(_, level)| level)),
        }
    }

    fn infix(&mut self, left: Node<'t>, level: Level) -> Parsed<Node<'t>> {
        self.deepen()?;
        let start = left.span.start;
        let kind = match level {
            Level::Iff | Level::Implies => self.arrow(left),
            Level::Or => self.junction(left, level).map(Kind::Or),
            Level::And => self.junction(left, level).map(Kind::And),
            Level::Until => self.infix_until(left),
            _ => match comparison(self.token()) {
                Some(comparison) => self.comparison(left, comparison),
                None => self.chain(left, level),
            },
        };
        kind.map(|kind| self.node(start, kind))
    }

    fn arrow(&mut self, left: Node<'t>) -> Parsed<Kind<'t>> {
        let build = if self.at(Token::Iff) { Kind::Iff } else { Kind::Implies };
        self.advance();
        Ok(build(Box::new(left), self.boxed(Level::Iff)?))
    }

    fn junction(&mut self, first: Node<'t>, level: Level) -> Parsed<Vec<Node<'t>>> {
        let joiner = self.token();
        let mut parts = Vec::with_capacity(2);
        parts.push(first);
        while self.eat(joiner) {
            parts.push(self.tighter_than(level)?);
        }
        Ok(parts)
    }

    fn comparison(&mut self, left: Node<'t>, how: Comparison) -> Parsed<Kind<'t>> {
        self.advance();
        let right = self.boxed(Level::Compare)?;
        if comparison(self.token()).is_some() {
            let error = Error::new(self.advance().span, "a comparison cannot follow another");
            return Err(error.with_remedy("join them with \"and\""));
        }
        Ok(Kind::Compare(how, Box::new(left), right))
    }

    fn chain(&mut self, first: Node<'t>, level: Level) -> Parsed<Kind<'t>> {
        let mut rest = Vec::new();
        while let Some((operator, _)) = operator(self.token()).filter(|(_, found)| *found == level) {
            self.advance();
            rest.push((operator, self.tighter_than(level)?));
        }
        Ok(Kind::Chain(Box::new(first), rest))
    }

    fn operand(&mut self) -> Parsed<Node<'t>> {
        let start = self.start();
        let kind = match self.token() {
            // ISPL reads `!p U q` as `!(p U q)`. A project reads it as it does `A(!p U q)`.
            Token::Not => {
                self.prefixed(if self.dialect == Dialect::Ispl { Level::And } else { Level::Until }, Kind::Not)
            }
            Token::Tilde => self.prefixed(Level::BitAnd, Kind::Complement),
            Token::Minus if self.dialect == Dialect::Project && self.peek(1).0 != Token::Number => {
                self.prefixed(Level::Product, Kind::Negate)
            }
            _ if self.at_modal() => self.modal().map(Kind::Modal),
            _ if self.dialect == Dialect::Ispl => return self.path(),
            _ if self.word() == "if" => self.conditional(),
            _ => match self.binder() {
                Some(binder) => self.quantified(binder),
                None => return self.path_or_mail(),
            },
        };
        kind.map(|kind| self.node(start, kind))
    }

    fn prefixed(&mut self, floor: Level, build: fn(Box<Node<'t>>) -> Kind<'t>) -> Parsed<Kind<'t>> {
        self.advance();
        self.boxed(floor).map(build)
    }

    fn conditional(&mut self) -> Parsed<Kind<'t>> {
        let mut part = |word| self.expect_word(word).and_then(|()| self.expression());
        Ok(Kind::If(Box::new([part("if")?, part("then")?, part("else")?])))
    }

    /// `count` is a likely name for a variable, so only a binding after it makes it a keyword.
    fn binder(&self) -> Option<Binder> {
        let binds_at =
            |distance| self.peek(distance).0 == Token::Name && matches!(self.peek(distance + 1).1, "in" | ",");
        match self.word() {
            "forall" => Some(Binder::Forall),
            "exists" => Some(Binder::Exists),
            "count" if binds_at(1) || self.peek(1).0 == Token::Open && binds_at(2) => Some(Binder::Count),
            _ => None,
        }
    }

    /// The body runs as far as it can, unless parentheses end it: `count(i in Robot: busy[i]) < 2`.
    fn quantified(&mut self, binder: Binder) -> Parsed<Kind<'t>> {
        self.advance();
        let enclosed = self.eat(Token::Open);
        let bindings = self.nested(Self::bindings)?;
        let filter = self.filter()?;
        self.expect_word(":")?;
        let body = self.expression()?;
        if enclosed {
            self.expect_word(")")?;
        }
        Ok(Kind::Quantified(Box::new(Quantified { binder, bindings, filter, body })))
    }

    /// A primary with its members, indices and arguments.
    pub(super) fn path(&mut self) -> Parsed<Node<'t>> {
        let mut node = self.primary()?;
        while self.continues_path(&node) {
            node = self.extend_path(node)?;
        }
        Ok(node)
    }

    fn continues_path(&self, node: &Node<'t>) -> bool {
        match self.token() {
            Token::Dot | Token::OpenBracket => true,
            Token::Open if self.dialect == Dialect::Ispl => self.logic.is_some() && node.as_name() == Some("allowed"),
            Token::Open => matches!(node.kind, Kind::Name(_) | Kind::Member(..)),
            _ => false,
        }
    }

    fn extend_path(&mut self, node: Node<'t>) -> Parsed<Node<'t>> {
        self.deepen()?;
        let (start, node) = (node.span.start, Box::new(node));
        let kind = if self.eat(Token::Dot) {
            let is_built_in = matches!(self.word(), "Action" | "RedStates" | "GreenStates");
            Kind::Member(node, if is_built_in { self.advance() } else { self.name("a name after \".\"")? })
        } else if self.at(Token::Open) {
            Kind::Call(node, self.arguments()?)
        } else {
            Kind::Index(node, Box::new(self.enclosed("[", "]")?))
        };
        Ok(self.node(start, kind))
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Node<'t>>> {
        self.expect_word("(")?;
        let arguments = if self.at(Token::Close) { Vec::new() } else { self.separated(Self::expression)? };
        self.expect_word(")")?;
        Ok(arguments)
    }

    pub(super) fn enclosed(&mut self, open: &str, close: &str) -> Parsed<Node<'t>> {
        self.expect_word(open)?;
        let inner = self.expression()?;
        self.expect_word(close)?;
        Ok(inner)
    }

    pub(super) fn primary(&mut self) -> Parsed<Node<'t>> {
        let start = self.start();
        if self.at(Token::Open) {
            return self.enclosed("(", ")").map(|inner| Node { span: self.since(start), parenthesized: true, ..inner });
        }
        self.leaf().map(|kind| self.node(start, kind))
    }

    fn leaf(&mut self) -> Parsed<Kind<'t>> {
        let kind = match (self.token(), self.word()) {
            (Token::Number | Token::Minus, _) => return self.integer().map(Kind::Number),
            (Token::Decimal, _) if self.allows_decimals => {
                return self.decimal().map(|(digits, scale)| Kind::Decimal(digits, scale));
            }
            (Token::Keyword, "true") => Kind::Boolean(true),
            (Token::Keyword, "false") => Kind::Boolean(false),
            (Token::Keyword, "none") => Kind::Nobody,
            (Token::Keyword, "self") => Kind::Myself,
            (Token::Keyword, name @ ("Environment" | "Action")) | (Token::Name, name) => Kind::Name(name),
            _ if self.logic.is_some() => return Err(self.expected_formula()),
            _ => return self.name("a value or a condition").map(|name| Kind::Name(name.text)),
        };
        self.advance();
        Ok(kind)
    }
}

fn comparison(token: Token) -> Option<Comparison> {
    Some(match token {
        Token::Equal => Comparison::Equal,
        Token::NotEqual => Comparison::NotEqual,
        Token::Less => Comparison::Less,
        Token::AtMost => Comparison::AtMost,
        Token::Greater => Comparison::Greater,
        Token::AtLeast => Comparison::AtLeast,
        _ => return None,
    })
}

fn operator(token: Token) -> Option<(Operator, Level)> {
    Some(match token {
        Token::Bar => (Operator::BitOr, Level::BitOr),
        Token::Caret => (Operator::BitXor, Level::BitOr),
        Token::Ampersand => (Operator::BitAnd, Level::BitAnd),
        Token::Plus => (Operator::Add, Level::Sum),
        Token::Minus => (Operator::Subtract, Level::Sum),
        Token::Star => (Operator::Multiply, Level::Product),
        Token::Slash => (Operator::Divide, Level::Product),
        Token::Percent => (Operator::Remainder, Level::Product),
        _ => return None,
    })
}
