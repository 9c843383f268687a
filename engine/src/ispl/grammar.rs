//! The sections of an ISPL file, as written.

use crate::diagnostic::Span;
use crate::syntax::{Comparison, Dialect, ENVIRONMENT_NAME, Error, Kind, Name, Node, Parsed, Parser, Sentence, Token};

pub(super) struct File<'t> {
    pub single_assignment: bool,
    /// The environment comes first, and is empty if the file has none.
    pub agents: Vec<Agent<'t>>,
    pub propositions: Vec<(Name<'t>, Node<'t>)>,
    pub initial: Node<'t>,
    pub groups: Vec<(Name<'t>, Vec<Name<'t>>)>,
    pub fairness: Vec<Written<'t>>,
    pub formulas: Vec<Written<'t>>,
}

pub(super) struct Written<'t> {
    pub sentence: Sentence<'t>,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Agent<'t> {
    pub name: Name<'t>,
    /// `Lobsvars`.
    pub observed: Vec<Name<'t>>,
    pub variables: Vec<Declaration<'t>>,
    pub red: Option<Node<'t>>,
    pub actions: Vec<Name<'t>>,
    pub protocol: Vec<ProtocolLine<'t>>,
    /// Where the first line of the protocol would go.
    pub protocol_start: usize,
    pub evolution: Vec<EvolutionLine<'t>>,
}

pub(super) struct Declaration<'t> {
    pub name: Name<'t>,
    pub values: Values<'t>,
    /// Declared under `Obsvars`.
    pub public: bool,
    pub span: Span,
}

pub(super) enum Values<'t> {
    Boolean,
    Range(i64, i64),
    Named(Vec<Name<'t>>),
}

pub(super) struct ProtocolLine<'t> {
    /// `None` for `Other`.
    pub condition: Option<Node<'t>>,
    pub actions: Vec<Name<'t>>,
    pub span: Span,
}

pub(super) struct EvolutionLine<'t> {
    /// Each variable, as a node, with its new value.
    pub assignments: Vec<(Node<'t>, Node<'t>)>,
    pub condition: Node<'t>,
    pub span: Span,
}

pub(super) fn file(text: &str) -> Parsed<File<'_>> {
    let parser = &mut Parser::new(text, Dialect::Ispl);
    if parser.at(Token::End) {
        let only_comments = "the file holds only comments, each of which runs to the next line feed";
        return Err(Error::new(0..0, if text.contains("--") { only_comments } else { "the file is empty" }));
    }
    let file = File {
        single_assignment: semantics(parser)?,
        agents: agents(parser)?,
        propositions: filled_section(parser, "Evaluation", proposition)?,
        initial: initial(parser)?,
        groups: optional_section(parser, "Groups", group)?,
        fairness: optional_section(parser, "Fairness", formula)?,
        formulas: filled_section(parser, "Formulae", formula)?,
    };
    parser.expect(Token::End, "the end of the file")?;
    Ok(file)
}

fn semantics(parser: &mut Parser) -> Parsed<bool> {
    if !parser.eat_word("Semantics") {
        return Ok(false);
    }
    parser.expect_word("=")?;
    let single = match parser.word() {
        "SingleAssignment" | "SA" => true,
        "MultiAssignment" | "MA" => false,
        _ => return Err(parser.expected("\"MultiAssignment\" or \"SingleAssignment\"")),
    };
    parser.advance();
    parser.expect_word(";")?;
    Ok(single)
}

fn agents<'t>(parser: &mut Parser<'t>) -> Parsed<Vec<Agent<'t>>> {
    parser.expect_word("Agent")?;
    let mut environment = Agent { name: Name { text: ENVIRONMENT_NAME, span: 0..0 }, ..Agent::default() };
    if parser.word() == ENVIRONMENT_NAME {
        environment.name = parser.advance();
        environment.variables = optional_section(parser, "Obsvars", |parser| declaration(parser, true))?;
        environment.variables.extend(optional_section(parser, "Vars", |parser| declaration(parser, false))?);
        body(parser, &mut environment)?;
        parser.expect_word("Agent")?;
    }
    let mut agents = vec![environment, agent(parser)?];
    while parser.eat_word("Agent") {
        agents.push(agent(parser)?);
    }
    Ok(agents)
}

fn agent<'t>(parser: &mut Parser<'t>) -> Parsed<Agent<'t>> {
    let mut agent = Agent { name: parser.name("the agent's name")?, ..Agent::default() };
    if parser.eat_word("Lobsvars") {
        agent.observed = listing(parser, "a variable of the environment", true)?;
    }
    agent.variables = filled_section(parser, "Vars", |parser| declaration(parser, false))?;
    body(parser, &mut agent)?;
    Ok(agent)
}

fn body<'t>(parser: &mut Parser<'t>, agent: &mut Agent<'t>) -> Parsed<()> {
    let is_environment = agent.name.text == ENVIRONMENT_NAME;
    if parser.word() == "RedStates" {
        open(parser, "RedStates")?;
        agent.red = (parser.word() != "end").then(|| condition(parser)).transpose()?;
        close(parser, "RedStates")?;
    }
    parser.expect_word("Actions")?;
    agent.actions = listing(parser, "an action", is_environment)?;
    agent.protocol_start = open(parser, "Protocol")?;
    agent.protocol = lines(parser, "Protocol", is_environment, protocol_line)?;
    if let Some(pair) = agent.protocol.windows(2).find(|pair| pair[0].condition.is_none()) {
        return Err(Error::new(pair[1].span.clone(), "\"Other\" must be the last line of a protocol"));
    }
    open(parser, "Evolution")?;
    agent.evolution = lines(parser, "Evolution", is_environment, evolution_line)?;
    close(parser, "Agent")
}

fn declaration<'t>(parser: &mut Parser<'t>, public: bool) -> Parsed<Declaration<'t>> {
    if parser.at(Token::Number) {
        return Err(parser.expected("a variable's name").with_remedy("a name begins with a letter"));
    }
    let name = parser.name("a variable's name")?;
    parser.expect_word(":")?;
    let values = match parser.token() {
        Token::OpenBrace => Values::Named(braced(parser, |parser| parser.name("a value's name"))?),
        Token::Number | Token::Minus => {
            Values::Range(parser.integer()?, parser.expect_word("..").and_then(|()| parser.integer())?)
        }
        _ if parser.eat_word("boolean") => Values::Boolean,
        _ => return Err(parser.expected("\"boolean\", a range such as \"0..3\" or values such as \"{a, b}\"")),
    };
    parser.expect_word(";")?;
    Ok(Declaration { span: parser.since(name.span.start), name, values, public })
}

fn protocol_line<'t>(parser: &mut Parser<'t>) -> Parsed<ProtocolLine<'t>> {
    let start = parser.start();
    let condition = (!parser.eat_word("Other")).then(|| parser.expression()).transpose()?;
    parser.expect_word(":")?;
    let actions = braced(parser, |parser| parser.name("an action"))?;
    parser.expect_word(";")?;
    Ok(ProtocolLine { condition, actions, span: parser.since(start) })
}

fn evolution_line<'t>(parser: &mut Parser<'t>) -> Parsed<EvolutionLine<'t>> {
    let start = parser.start();
    let effects = parser.expression()?;
    if !parser.eat_word("if") {
        return Err(parser.expected("\"if\" and a condition"));
    }
    let (mut assignments, mut pending) = (Vec::new(), vec![effects]);
    while let Some(node) = pending.pop() {
        match node.kind {
            Kind::And(parts) => pending.extend(parts.into_iter().rev()),
            Kind::Compare(Comparison::Equal, target, value) => assignments.push((*target, *value)),
            _ => return Err(Error::new(node.span, "expected assignments such as \"x = 1 and y = 2\"")),
        }
    }
    Ok(EvolutionLine { assignments, condition: condition(parser)?, span: parser.since(start) })
}

fn proposition<'t>(parser: &mut Parser<'t>) -> Parsed<(Name<'t>, Node<'t>)> {
    let name = parser.name("a proposition's name")?;
    parser.expect_word("if")?;
    Ok((name, condition(parser)?))
}

fn initial<'t>(parser: &mut Parser<'t>) -> Parsed<Node<'t>> {
    open(parser, "InitStates")?;
    let initial = condition(parser)?;
    close(parser, "InitStates")?;
    Ok(initial)
}

fn group<'t>(parser: &mut Parser<'t>) -> Parsed<(Name<'t>, Vec<Name<'t>>)> {
    let name = parser.name("a group's name")?;
    parser.expect_word("=")?;
    let members =
        braced(
            parser,
            |parser| {
                if parser.word() == ENVIRONMENT_NAME { Ok(parser.advance()) } else { parser.name("an agent") }
            },
        )?;
    parser.expect_word(";")?;
    Ok((name, members))
}

fn formula<'t>(parser: &mut Parser<'t>) -> Parsed<Written<'t>> {
    let start = parser.start();
    let written = Written { sentence: parser.sentence()?, span: parser.since(start) };
    parser.expect_word(";")?;
    Ok(written)
}

fn condition<'t>(parser: &mut Parser<'t>) -> Parsed<Node<'t>> {
    let condition = parser.expression()?;
    parser.expect_word(";")?;
    Ok(condition)
}

/// `= {a, b};`
fn listing<'t>(parser: &mut Parser<'t>, wanted: &str, may_be_empty: bool) -> Parsed<Vec<Name<'t>>> {
    parser.expect_word("=")?;
    parser.expect_word("{")?;
    let is_empty = may_be_empty && parser.at(Token::CloseBrace);
    let names = if is_empty { Vec::new() } else { parser.separated(|parser| parser.name(wanted))? };
    parser.expect(Token::CloseBrace, "\",\" or \"}\"")?;
    parser.expect_word(";")?;
    Ok(names)
}

fn braced<'t, T>(parser: &mut Parser<'t>, item: impl Rule<'t, T>) -> Parsed<Vec<T>> {
    parser.expect_word("{")?;
    let items = parser.separated(item)?;
    parser.expect(Token::CloseBrace, "\",\" or \"}\"")?;
    Ok(items)
}

trait Rule<'t, T>: FnMut(&mut Parser<'t>) -> Parsed<T> {}

impl<'t, T, F: FnMut(&mut Parser<'t>) -> Parsed<T>> Rule<'t, T> for F {}

fn optional_section<'t, T>(parser: &mut Parser<'t>, title: &str, line: impl Rule<'t, T>) -> Parsed<Vec<T>> {
    if parser.word() != title {
        return Ok(Vec::new());
    }
    open(parser, title)?;
    lines(parser, title, true, line)
}

fn filled_section<'t, T>(parser: &mut Parser<'t>, title: &str, line: impl Rule<'t, T>) -> Parsed<Vec<T>> {
    open(parser, title)?;
    lines(parser, title, false, line)
}

fn lines<'t, T>(
    parser: &mut Parser<'t>,
    title: &str,
    may_be_empty: bool,
    mut line: impl Rule<'t, T>,
) -> Parsed<Vec<T>> {
    let mut lines = Vec::new();
    while parser.word() != "end" && !parser.at(Token::End) {
        lines.push(line(parser)?);
    }
    if lines.is_empty() && !may_be_empty {
        return Err(parser.expected(&format!("at least one line under \"{title}\"")));
    }
    close(parser, title)?;
    Ok(lines)
}

/// Takes a section's heading, and tells where it ends. Only an agent's sections have a colon.
fn open(parser: &mut Parser, title: &str) -> Parsed<usize> {
    parser.expect_word(title)?;
    if matches!(title, "Obsvars" | "Vars" | "RedStates" | "Protocol" | "Evolution") && !parser.eat(Token::Colon) {
        return Err(parser.expected(&format!("\":\" after \"{title}\"")));
    }
    Ok(parser.since(0).end)
}

fn close(parser: &mut Parser, title: &str) -> Parsed<()> {
    if parser.eat_word("end") && parser.eat_word(title) {
        Ok(())
    } else {
        Err(parser.expected(&format!("\"end {title}\"")))
    }
}
