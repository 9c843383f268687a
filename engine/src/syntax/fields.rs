//! The small grammars of a project's fields: effects, domains, bindings and triggers.

use std::rc::Rc;

use super::expression::Level;
use super::{
    Assignment, Binder, Binding, Domain, DomainKind, Effect, EffectKind, Error, Name, Node, Parsed, Parser, Quantified,
    Token, Trigger,
};

impl<'t> Parser<'t> {
    pub(super) fn effects(&mut self) -> Parsed<Vec<Effect<'t>>> {
        let mut effects = Vec::new();
        while !matches!(self.token(), Token::End | Token::CloseBrace) {
            if self.eat(Token::Semicolon) {
                continue;
            }
            effects.push(self.nested(Self::effect)?);
            if !self.at_end_of_effect() {
                return Err(self.expected("\";\" or a new line"));
            }
        }
        Ok(effects)
    }

    fn at_end_of_effect(&self) -> bool {
        matches!(self.token(), Token::End | Token::CloseBrace | Token::Semicolon) || self.at_new_line()
    }

    fn effect(&mut self) -> Parsed<Effect<'t>> {
        let start = self.start();
        let kind = match self.word() {
            "if" => self.conditional_effect(),
            "for" if self.peek(1).1 == "each" => self.for_each(),
            _ if self.at_verb("send") => self.send(),
            _ if self.at_verb("receive") => Err(self.misplaced_receive()),
            _ => self.assignment(),
        };
        kind.map(|kind| Effect { kind, span: self.since(start) })
    }

    fn conditional_effect(&mut self) -> Parsed<EffectKind<'t>> {
        let condition = self.enclosed("if", "then")?;
        let then = self.block()?;
        let otherwise = if self.eat_word("else") { self.block()? } else { Vec::new() };
        Ok(EffectKind::If { condition, then, otherwise })
    }

    fn for_each(&mut self) -> Parsed<EffectKind<'t>> {
        self.expect_word("for")?;
        self.expect_word("each")?;
        let bindings = self.bindings()?;
        let filter = self.filter()?;
        if !self.at(Token::OpenBrace) {
            self.expect_word(":")?;
        }
        Ok(EffectKind::ForEach { bindings, filter, body: self.block()? })
    }

    /// A fairness condition such as `for each i in Robot: Robot[i].idle`.
    pub(crate) fn family(&mut self) -> Parsed<Quantified<'t>> {
        self.expect_word("for")?;
        self.expect_word("each")?;
        let (bindings, filter) = (self.bindings()?, self.filter()?);
        self.expect_word(":")?;
        Ok(Quantified { binder: Binder::Forall, bindings, filter, body: self.sentence()?.body })
    }

    fn block(&mut self) -> Parsed<Vec<Effect<'t>>> {
        if !self.eat(Token::OpenBrace) {
            return self.nested(Self::effect).map(|only| vec![only]);
        }
        let effects = self.effects()?;
        self.expect_word("}")?;
        Ok(effects)
    }

    fn assignment(&mut self) -> Parsed<EffectKind<'t>> {
        if !self.at(Token::Name) && self.word() != "self" {
            return Err(self.expected("an effect such as \"x := 1\""));
        }
        let target = self.nested(Self::path)?;
        let how = match self.token() {
            Token::Assign => Assignment::Set,
            Token::PlusAssign => Assignment::Add,
            Token::MinusAssign => Assignment::Subtract,
            _ if let Some(text) = target.as_name().filter(|_| self.at_end_of_effect() || self.word() == "else") => {
                return Ok(EffectKind::Behaviour(Name { text, span: target.span }));
            }
            _ => return Err(self.expected("\":=\", \"+=\" or \"-=\"")),
        };
        self.advance();
        Ok(EffectKind::Assign { target, how, value: self.expression()? })
    }

    pub(super) fn domain(&mut self) -> Parsed<Domain<'t>> {
        let start = self.start();
        let kind = if self.eat(Token::OpenBrace) {
            let values = self.separated(Self::expression)?;
            self.expect_word("}")?;
            DomainKind::Values(values)
        } else {
            let low = self.boxed(Level::Compare)?;
            match low.as_name().filter(|_| !self.at(Token::DotDot)) {
                Some("bool") => DomainKind::Boolean,
                Some(name) => DomainKind::Named(name),
                None => DomainKind::Range(low, self.expect_word("..").and_then(|()| self.boxed(Level::Compare))?),
            }
        };
        Ok(Domain { kind, span: self.since(start) })
    }

    pub(super) fn bindings(&mut self) -> Parsed<Vec<Binding<'t>>> {
        let mut bindings = Vec::new();
        loop {
            let names = self.separated(|parser| parser.name("a name to bind"))?;
            self.expect_word("in")?;
            let domain = Rc::new(self.domain()?);
            bindings.extend(names.into_iter().map(|name| Binding { name, domain: Rc::clone(&domain) }));
            if !self.eat(Token::Comma) {
                return Ok(bindings);
            }
        }
    }

    pub(super) fn array_index(&mut self) -> Parsed<(Option<Name<'t>>, Domain<'t>)> {
        let is_named = matches!(self.peek(1).1, "in" | ",");
        let name = is_named.then(|| self.name("a name to bind")).transpose()?;
        let domain = (!is_named || self.eat_word("in")).then(|| self.domain()).transpose()?;
        match domain.filter(|_| !self.at(Token::Comma)) {
            Some(domain) => Ok((name, domain)),
            None => Err(Error::new(self.advance().span, "an array has one index")),
        }
    }

    pub(super) fn filter(&mut self) -> Parsed<Option<Node<'t>>> {
        self.eat_word("where").then(|| self.expression()).transpose()
    }

    pub(super) fn trigger(&mut self) -> Parsed<Trigger<'t>> {
        let any = self.peek(1).0 == Token::Name && self.eat_word("any");
        let agent = self.name("a template, as in \"Robot[i].leave\"")?;
        let index = self.at(Token::OpenBracket).then(|| self.enclosed("[", "]")).transpose()?;
        self.expect(Token::Dot, "\".\" and an action")?;
        let action = self.name("an action")?;
        let arguments = if self.at(Token::Open) { self.arguments()? } else { Vec::new() };
        Ok(Trigger { any, agent, index, action, arguments })
    }
}
