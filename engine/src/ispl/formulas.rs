//! The sections after the agents: propositions, initial states, groups, fairness and formulas.

use super::conditions::Section;
use super::{Checked, Compiler, error, one_line, relocate};
use crate::diagnostic::{Diagnostic, Place, Span};
use crate::model::{AgentId, ExprId, Fairness, Formula, Property};
use crate::syntax::{self, Dialect, Kind, Logic, Modal, Name, Node, Parser, Scope, Sentence, Temporal, Vocabulary};

impl Compiler<'_> {
    pub(super) fn define_questions(&mut self) {
        let file = self.file;
        for (name, node) in &file.propositions {
            let condition = self.attempt(|this| this.reader(Section::Evaluation).condition(node));
            if self.names.propositions.insert(name.text, condition.unwrap_or_default()).is_some() {
                self.warn_of_redefinition("proposition", name);
            }
        }
        let initial = self.attempt(|this| this.reader(Section::InitStates).condition(&file.initial));
        self.model.initial = initial.unwrap_or_default();
        for (name, members) in &file.groups {
            let members = self.attempt(|this| members.iter().map(|who| this.agent(who.text, &who.span)).collect());
            if self.names.groups.insert(name.text, members.unwrap_or_default()).is_some() {
                self.warn_of_redefinition("group", name);
            }
        }
        for written in &file.fairness {
            let condition = self.attempt(|this| this.fairness(&written.sentence, &written.span));
            self.model.fairness.extend(condition);
        }
        for (number, written) in (1..).zip(&file.formulas) {
            if let Some(formula) = self.attempt(|this| this.formula_of_file(&written.sentence)) {
                let text = one_line(&self.text[written.span.clone()]);
                self.add_property(format!("{number}"), text, Ok(formula), Place::File(written.span.clone()));
            }
        }
    }

    /// A formula from outside the file, which may use more than ISPL's own operators.
    pub(super) fn add_formula(&mut self, index: usize, text: &str) {
        let place = |span| Place::Formula(index, span);
        let sentence = Parser::whole(text, Dialect::Ispl, |parser| {
            let sentence = parser.sentence()?;
            parser.eat_word(";");
            Ok(sentence)
        });
        let formula = sentence.map_err(|error| error.at(place)).and_then(|sentence| {
            let warnings = binding_warnings(&sentence).into_iter().map(|warning| relocate(warning, place));
            self.model.warnings.extend(warnings);
            syntax::lower(&sentence, &mut Atoms { compiler: self, text }).map_err(|error| relocate(error, place))
        });
        self.add_property(text.to_owned(), text.to_owned(), formula, place(0..text.len()));
    }

    fn add_property(&mut self, name: String, text: String, formula: Checked<Formula>, origin: Place) {
        self.model.properties.push(Property { name, text, formula, faults: Vec::new(), off: false, origin });
    }

    fn warn_of_redefinition(&mut self, what: &str, name: &Name) {
        self.warn(&name.span, format!("the {what} \"{}\" is declared again; the last one counts", name.text));
    }

    fn fairness(&mut self, sentence: &Sentence, span: &Span) -> Checked<Fairness> {
        let formula = self.formula_of_file(sentence)?;
        if sentence.logic != Logic::Branching || formula.contains(&|part| matches!(part, Formula::Strategy(..))) {
            return Err(error(span, "a fairness condition cannot use LTL, CTL* or a strategy"));
        }
        Ok(Fairness::Recurring(formula))
    }

    fn formula_of_file(&mut self, sentence: &Sentence) -> Checked<Formula> {
        refuse_extensions(&sentence.body)?;
        self.model.warnings.extend(binding_warnings(sentence));
        syntax::lower(sentence, &mut Atoms { text: self.text, compiler: self })
    }
}

/// Keeps a file to the language that other readers of ISPL accept.
fn refuse_extensions(node: &Node) -> Checked<()> {
    let extension = match &node.kind {
        Kind::Iff(..) => "\"<->\"",
        Kind::Boolean(_) => "\"true\" or \"false\"",
        Kind::Call(..) => "\"allowed\"",
        Kind::Compare(..) => "comparisons",
        Kind::Member(_, name) if !matches!(name.text, "RedStates" | "GreenStates") => "variables",
        Kind::Modal(modal) if has_deadline(modal) => "deadlines",
        Kind::Modal(modal) if matches!(&**modal, Modal::Strategy(all, _) | Modal::GroupKnows(_, all, _) if all.len() != 1) => {
            "lists of agents"
        }
        _ => return node.operands().into_iter().try_for_each(refuse_extensions),
    };
    let refusal = error(&node.span, format!("a formula in an ISPL file cannot use {extension}"));
    Err(match node.kind {
        Kind::Compare(..) | Kind::Member(..) => refusal.with_remedy("name the condition under Evaluation"),
        _ => refusal,
    })
}

fn has_deadline(modal: &Modal) -> bool {
    let (Modal::Branching(_, goal) | Modal::Linear(goal) | Modal::Strategy(_, goal)) = modal else { return false };
    matches!(goal, Temporal::Eventually(_, Some(_)) | Temporal::Always(_, Some(_)) | Temporal::Until(_, _, Some(_)))
}

/// Finds where a reader, or MCMAS, would group a formula in another way.
fn binding_warnings(sentence: &Sentence) -> Vec<Diagnostic> {
    let (mut warnings, mut pending) = (Vec::new(), vec![&sentence.body]);
    while let Some(node) = pending.pop() {
        let operands = node.operands();
        let doubt = match &node.kind {
            Kind::Not(operand) if matches!(bare_modal(operand), Some(Modal::Linear(Temporal::Until(..)))) => {
                Some("this \"!\" negates the whole \"U\" formula, not only its left side")
            }
            Kind::And(_) | Kind::Or(_) | Kind::Implies(..)
                if sentence.logic == Logic::CtlStar && operands.iter().rev().skip(1).any(|part| ends_open(part)) =>
            {
                Some("the temporal operator ends before the connective here, but MCMAS lets it run on")
            }
            _ => None,
        };
        let warning = doubt.map(|message| Diagnostic::warning(Place::File(node.span.clone()), message));
        warnings.extend(warning.map(|warning| warning.with_remedy("add parentheses to say which is meant")));
        pending.extend(operands.into_iter().rev());
    }
    warnings
}

fn bare_modal<'n, 't>(node: &'n Node<'t>) -> Option<&'n Modal<'t>> {
    match &node.kind {
        Kind::Modal(modal) if !node.parenthesized => Some(modal),
        _ => None,
    }
}

/// Whether the node's text ends in a state formula that is the operand of a temporal operator.
fn ends_open(node: &Node) -> bool {
    let Some(last) = node.operands().pop().filter(|_| !node.parenthesized) else { return false };
    match bare_modal(node) {
        Some(Modal::Linear(_)) if is_state_formula(last) => true,
        Some(Modal::Knows(..) | Modal::GroupKnows(..)) => false,
        _ => ends_open(last),
    }
}

fn is_state_formula(node: &Node) -> bool {
    match &node.kind {
        Kind::Modal(modal) => !matches!(**modal, Modal::Linear(_)),
        _ => node.operands().into_iter().all(is_state_formula),
    }
}

struct Atoms<'c, 'f> {
    compiler: &'c mut Compiler<'f>,
    /// What the formula's spans refer to.
    text: &'c str,
}

impl Atoms<'_, '_> {
    fn proposition(&self, name: &str, span: &Span) -> Checked<ExprId> {
        self.compiler.names.propositions.get(name).copied().ok_or_else(|| {
            let known = self.compiler.file.propositions.iter().map(|(name, _)| name.text);
            error(span, format!("unknown proposition \"{name}\"")).suggesting(name, known)
        })
    }

    fn allowed(&self, arguments: &[Node], span: &Span) -> Checked<Formula> {
        let [Node { kind: Kind::Member(who, action), .. }] = arguments else {
            return Err(error(span, "expected \"allowed(Agent.action)\""));
        };
        let agent = self.compiler.named_agent(who)?;
        Ok(Formula::Allowed(agent, self.compiler.action(agent, action.text, &action.span)?))
    }
}

impl<'t> Vocabulary<'t> for Atoms<'_, '_> {
    fn place(&self, span: Span) -> Place {
        Place::File(span)
    }

    fn atom(&mut self, node: &Node<'t>, _: Scope) -> Checked<Formula> {
        let condition = match &node.kind {
            Kind::Name(name) => return Ok(Formula::Atom(self.proposition(name, &node.span)?, (*name).to_owned())),
            Kind::Call(_, arguments) => return self.allowed(arguments, &node.span),
            Kind::Member(who, Name { text: "RedStates", .. }) => {
                self.compiler.names.of[self.compiler.named_agent(who)?].red
            }
            Kind::Member(who, Name { text: "GreenStates", .. }) => self.agent(who).map(|agent| self.green(agent))?,
            Kind::Compare(..) => self.compiler.reader(Section::Evaluation).condition(node)?,
            Kind::Boolean(_) | Kind::Member(..) => self.compiler.reader(Section::Evaluation).boolean(node)?,
            _ => return Err(error(&node.span, "expected a formula")),
        };
        Ok(Formula::Atom(condition, one_line(&self.text[node.span.clone()])))
    }

    fn agent(&mut self, node: &Node<'t>) -> Checked<AgentId> {
        self.compiler.named_agent(node)
    }

    fn members(&mut self, node: &Node<'t>) -> Checked<Vec<AgentId>> {
        let name = node.as_name().ok_or_else(|| error(&node.span, "expected a group's name"))?;
        self.compiler.names.groups.get(name).cloned().ok_or_else(|| {
            if self.compiler.is_agent(name) {
                let message = format!("\"{name}\" is an agent, but a group is needed here");
                return error(&node.span, message).with_remedy("declare one under Groups");
            }
            let known = self.compiler.file.groups.iter().map(|(name, _)| name.text);
            error(&node.span, format!("unknown group \"{name}\"")).suggesting(name, known)
        })
    }

    fn constant(&mut self, node: &Node<'t>) -> Checked<i64> {
        match node.kind {
            Kind::Number(number) => Ok(number),
            _ => Err(error(&node.span, "expected a number of rounds")),
        }
    }

    fn green(&mut self, agent: AgentId) -> ExprId {
        self.compiler.model.exprs.not(self.compiler.names.of[agent].red)
    }
}
