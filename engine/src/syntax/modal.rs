//! The operators of time, knowledge, obligation and strategy.

use super::expression::Level;
use super::{Amount, Dialect, Error, Kind, Logic, Modal, Name, Node, Parsed, Parser, Sentence, Temporal, Token};
use crate::model::{Knowledge, Quantifier, Query, Relation};

impl<'t> Parser<'t> {
    /// A formula, with its prefix if it has one.
    pub fn sentence(&mut self) -> Parsed<Sentence<'t>> {
        let logic = if self.eat_word("CTL*") {
            Logic::CtlStar
        } else if self.word() == "LTL" && (self.at(Token::Keyword) || self.precedes_operand()) {
            self.advance();
            Logic::Ltl
        } else {
            Logic::Branching
        };
        self.logic = Some(logic);
        let body = self.expression();
        self.logic = None;
        Ok(Sentence { logic, body: body? })
    }

    /// Projects do not reserve the operators' names, so there the next token decides.
    pub(super) fn at_modal(&self) -> bool {
        let Some(logic) = self.logic else { return false };
        let reserved = self.at(Token::Keyword);
        let called = || reserved || self.peek(1).0 == Token::Open;
        let applied = || reserved || self.precedes_operand() || self.precedes_deadline();
        match (self.word(), logic) {
            ("K" | "GK" | "DK" | "GCK", _) | ("O" | "A" | "E", Logic::Branching) => called(),
            ("AX" | "EX" | "AF" | "EF" | "AG" | "EG", Logic::Branching) => applied(),
            ("X" | "F" | "G", Logic::Ltl | Logic::CtlStar) | ("A" | "E", Logic::CtlStar) => applied(),
            ("X" | "F" | "G", Logic::Branching) => self.is_in_brackets && applied(),
            ("<", Logic::Branching) => true,
            ("<>", Logic::Branching) => self.dialect == Dialect::Project,
            (_, Logic::Branching) => self.at_chance(),
            _ => false,
        }
    }

    fn precedes_operand(&self) -> bool {
        match self.peek(1) {
            (Token::Keyword, word) => !matches!(word, "then" | "else" | "in" | "where"),
            (Token::Name, word) => {
                word != "U" || matches!(self.peek(2).0, Token::Dot | Token::OpenBracket | Token::End)
            }
            (Token::Less, _) => self.peek(2).0 != Token::Number,
            (Token::NotEqual, word) => word == "<>" && matches!(self.peek(2).1, "X" | "F" | "G"),
            // `X - 1` and `X-1` subtract from something called `X`, and `X -n < 0` has a sign.
            (Token::Minus, _) => {
                self.rest().starts_with(char::is_whitespace)
                    && !self.rest().trim_start()[1..].starts_with(char::is_whitespace)
            }
            (token, _) => matches!(token, Token::Number | Token::Open | Token::Not),
        }
    }

    fn precedes_deadline(&self) -> bool {
        self.peek(1).0 == Token::AtMost && !matches!(self.peek(3).0, Token::End | Token::Close | Token::And | Token::Or)
    }

    fn at_chance(&self) -> bool {
        matches!(self.word(), "P" | "Pmax" | "Pmin")
            && matches!(self.peek(2).0, Token::Number | Token::Decimal | Token::Question)
            && (self.peek(3).0 == Token::OpenBracket
                || self.peek(3).0 == Token::Slash
                    && self.peek(4).0 == Token::Number
                    && self.peek(5).0 == Token::OpenBracket)
    }

    pub(super) fn modal(&mut self) -> Parsed<Box<Modal<'t>>> {
        let quantifier = if self.word().starts_with('A') { Quantifier::All } else { Quantifier::Exists };
        let was_in_brackets = self.is_in_brackets;
        self.is_in_brackets &= self.at_unary_temporal();
        let modal = match self.word() {
            "<" | "<>" => self.strategy(),
            "P" | "Pmax" | "Pmin" => self.chance(None),
            "K" | "O" | "GK" | "DK" | "GCK" => self.attitude(),
            "X" | "F" | "G" => self.unary_temporal().map(Modal::Linear),
            "A" | "E" => self.quantified_path(quantifier),
            _ => self.unary_temporal().map(|temporal| Modal::Branching(quantifier, temporal)),
        };
        self.is_in_brackets = was_in_brackets;
        modal.map(Box::new)
    }

    fn quantified_path(&mut self, quantifier: Quantifier) -> Parsed<Modal<'t>> {
        self.advance();
        if self.logic == Some(Logic::CtlStar) {
            return self.tighter_than(Level::Temporal).map(|operand| Modal::Paths(quantifier, operand));
        }
        if !self.at(Token::Open) {
            return Err(self.expected("\"(\"").with_remedy("write \"AG p\" as one word, or start with \"CTL*\""));
        }
        self.goal().map(|temporal| Modal::Branching(quantifier, temporal))
    }

    /// An operator whose last letter is `X`, `F` or `G`, and its operand.
    fn unary_temporal(&mut self) -> Parsed<Temporal<'t>> {
        let word = self.advance().text;
        if word.ends_with('X') {
            return self.boxed(Level::Temporal).map(Temporal::Next);
        }
        let deadline = self.deadline()?;
        let build = if word.ends_with('F') { Temporal::Eventually } else { Temporal::Always };
        self.boxed(Level::Temporal).map(|operand| build(operand, deadline))
    }

    fn deadline(&mut self) -> Parsed<Option<Box<Node<'t>>>> {
        self.eat(Token::AtMost).then(|| self.primary().map(Box::new)).transpose()
    }

    pub(super) fn infix_until(&mut self, hold: Node<'t>) -> Parsed<Kind<'t>> {
        let until = self.until(Box::new(hold), Level::Until)?;
        Ok(Kind::Modal(Box::new(Modal::Linear(until))))
    }

    fn until(&mut self, hold: Box<Node<'t>>, floor: Level) -> Parsed<Temporal<'t>> {
        self.expect_word("U")?;
        let deadline = self.deadline()?;
        Ok(Temporal::Until(hold, self.boxed(floor)?, deadline))
    }

    fn at_unary_temporal(&self) -> bool {
        matches!(self.word(), "X" | "F" | "G")
    }

    /// What a path quantifier or a coalition is applied to. `U` splits the whole bracket.
    fn goal(&mut self) -> Parsed<Temporal<'t>> {
        if self.at_unary_temporal() {
            return self.unary_temporal();
        }
        self.expect(Token::Open, "\"X\", \"F\", \"G\" or \"(\"")?;
        let hold = self.boxed(Level::Loosest)?;
        let until = self.until(hold, Level::Loosest)?;
        self.expect_word(")")?;
        Ok(until)
    }

    fn attitude(&mut self) -> Parsed<Modal<'t>> {
        let word = self.advance().text;
        self.expect_word("(")?;
        let mut who = if word.len() == 1 { vec![self.nested(Self::path)?] } else { self.group()? };
        let formula = self.enclosed(",", ")")?;
        Ok(match word {
            "K" => Modal::Knows(who.remove(0), formula),
            "O" => Modal::Obliged(who.remove(0), formula),
            "GK" => Modal::GroupKnows(Knowledge::Everybody, who, formula),
            "DK" => Modal::GroupKnows(Knowledge::Distributed, who, formula),
            _ => Modal::GroupKnows(Knowledge::Common, who, formula),
        })
    }

    /// One member, or several in braces.
    pub(super) fn group(&mut self) -> Parsed<Vec<Node<'t>>> {
        if !self.eat(Token::OpenBrace) {
            return Ok(vec![self.nested(Self::path)?]);
        }
        let members = self.separated(|parser| parser.nested(Self::path))?;
        self.expect_word("}")?;
        Ok(members)
    }

    fn strategy(&mut self) -> Parsed<Modal<'t>> {
        let (members, budget) = self.coalition()?;
        if self.at_chance() && !budget.is_empty() {
            Err(Error::new(self.advance().span, "a probability cannot be combined with a budget"))
        } else if self.at_chance() {
            self.chance(Some(members))
        } else if budget.is_empty() {
            self.goal().map(|goal| Modal::Strategy(members, goal))
        } else {
            self.goal().map(|goal| Modal::Budget(members, budget, goal))
        }
    }

    fn coalition(&mut self) -> Parsed<(Vec<Node<'t>>, Vec<Amount<'t>>)> {
        let (mut members, mut budget) = (Vec::new(), Vec::new());
        if self.eat(Token::NotEqual) {
            return Ok((members, budget));
        }
        self.expect_word("<")?;
        let doubled = matches!(self.word(), "<" | "<>");
        if !self.eat_word("<>") {
            self.eat(Token::Less);
            if !self.at(Token::Greater) {
                members = self.separated(Self::group)?.into_iter().flatten().collect();
            }
            if self.eat(Token::Colon) {
                budget = self.separated(Self::amount)?;
            }
            self.expect_word(">")?;
        }
        if doubled {
            self.expect_word(">")?;
        }
        Ok((members, budget))
    }

    pub(super) fn cost(&mut self) -> Parsed<(Name<'t>, Node<'t>)> {
        let resource = self.name("a resource and its cost, as in \"energy: 3\"")?;
        // Budgets are written with "=", so people write costs that way too.
        if !self.eat(Token::Equal) {
            self.expect_word(":")?;
        }
        Ok((resource, self.expression()?))
    }

    fn amount(&mut self) -> Parsed<Amount<'t>> {
        let resource = self.nested(Self::path)?;
        if resource.as_name() == Some("remaining") && !self.at(Token::Equal) {
            return Ok((resource.clone(), Some(resource)));
        }
        self.expect_word("=")?;
        Ok((resource, if self.eat(Token::Question) { None } else { Some(self.tighter_than(Level::Compare)?) }))
    }

    fn chance(&mut self, members: Option<Vec<Node<'t>>>) -> Parsed<Modal<'t>> {
        let query = self.query()?;
        self.is_in_brackets = true;
        let path = self.enclosed("[", "]")?;
        match ambiguous_operand(&path) {
            None => Ok(Modal::Chance(members, query, path)),
            Some(operand) => Err(Error::new(operand.span.clone(), "tools differ on how far this operator reaches")
                .with_remedy("add parentheses, as in \"F(p and q)\" or \"(F p) and q\"")),
        }
    }

    fn query(&mut self) -> Parsed<Query> {
        let start = self.start();
        let (word, sign) = (self.advance().text, self.token());
        self.advance();
        let relation = match (word, sign, self.eat(Token::Question)) {
            ("Pmax", Token::Equal, true) => return Ok(Query::Maximum),
            ("Pmin", Token::Equal, true) => return Ok(Query::Minimum),
            ("P", Token::Equal, true) => return Ok(Query::Plain),
            ("P", Token::Less, false) => Relation::Less,
            ("P", Token::AtMost, false) => Relation::AtMost,
            ("P", Token::Greater, false) => Relation::Greater,
            ("P", Token::AtLeast, false) => Relation::AtLeast,
            _ => {
                let error = Error::new(self.since(start), "this is no question about a probability");
                return Err(error.with_remedy("write \"Pmax=?\", \"Pmin=?\", or \"P\" with one of <, <=, > and >="));
            }
        };
        let start = self.start();
        let is_whole = self.at(Token::Number);
        let (numerator, scale) = self.decimal()?;
        let denominator = if is_whole && self.eat(Token::Slash) { self.integer()? } else { scale };
        if denominator == 0 || numerator > denominator {
            return Err(Error::new(self.since(start), "a probability is a number from 0 to 1"));
        }
        Ok(Query::Threshold(relation, numerator, denominator))
    }

    pub(super) fn expected_formula(&self) -> Error {
        let error = self.expected("a formula");
        match (self.word(), self.logic) {
            ("X" | "F" | "G", _) => error.with_remedy("put \"A\" or \"E\" before it, or start with \"LTL\""),
            ("AX" | "EX" | "AF" | "EF" | "AG" | "EG", Some(Logic::CtlStar)) => {
                error.with_remedy("after \"CTL*\", write the two letters apart")
            }
            ("AX" | "EX" | "AF" | "EF" | "AG" | "EG" | "A" | "E" | "O" | "<", _) => {
                error.with_remedy("the formula's prefix does not allow this operator")
            }
            _ => error,
        }
    }
}

/// A temporal operator without parentheses, next to a boolean one that PRISM takes to be inside it.
fn ambiguous_operand<'n, 't>(path: &'n Node<'t>) -> Option<&'n Node<'t>> {
    fn is_open_ended(node: &Node, is_followed: bool) -> bool {
        !node.parenthesized
            && match &node.kind {
                Kind::Modal(modal) => match &**modal {
                    Modal::Linear(temporal) => is_followed || matches!(temporal, Temporal::Until(..)),
                    _ => false,
                },
                _ => node.operands().pop().is_some_and(|last| is_open_ended(last, is_followed)),
            }
    }
    let operands = path.operands();
    let is_boolean = matches!(path.kind, Kind::And(_) | Kind::Or(_) | Kind::Implies(..) | Kind::Iff(..));
    let own = (1..).zip(&operands).find(|(count, node)| is_boolean && is_open_ended(node, *count < operands.len()));
    own.map(|(_, node)| *node).or_else(|| operands.into_iter().find_map(ambiguous_operand))
}
