//! Reads a formula back in plain words. Parentheses stay wherever the words alone would be ambiguous.

use super::patterns::BLANK;
use crate::compile::{allowed_action, family_as_forall};
use crate::model::{Knowledge, Quantifier, Query, Relation};
use crate::project::Project;
use crate::syntax::{
    self, Amount, Binder, Comparison, DomainKind, INBOX, Kind, Logic, Mail, Modal, Name, Node, Quantified, SIZE,
    Temporal,
};

/// One sentence without its capital and full stop, or nothing if the formula has a syntax error.
pub fn in_words(project: &Project, formula: &str) -> Option<String> {
    let respelt = family_as_forall(formula);
    let text = respelt.as_deref().unwrap_or(formula);
    let sentence = syntax::formula(text).ok()?;
    let words = Speaker { project, text }.say(&sentence.body);
    Some(if sentence.logic == Logic::Ltl { format!("on every run, {words}") } else { words })
}

struct Speaker<'a> {
    project: &'a Project,
    text: &'a str,
}

impl Speaker<'_> {
    fn say(&self, node: &Node) -> String {
        match &node.kind {
            Kind::Not(inner) => {
                self.atom(inner, false).unwrap_or_else(|| format!("it is not so that {}", self.last(inner)))
            }
            Kind::And(parts) => self.join(parts, " and "),
            Kind::Or(parts) => self.join(parts, " or "),
            Kind::Implies(premise, conclusion) => format!("if {}, then {}", self.inner(premise), self.say(conclusion)),
            Kind::Iff(left, right) => format!("{} exactly when {}", self.part(left), self.part(right)),
            Kind::Quantified(quantified) if quantified.binder != Binder::Count => self.quantified(quantified),
            Kind::Modal(modal) => self.modal(modal),
            _ => self.atom(node, true).unwrap_or_else(|| self.written(node).to_owned()),
        }
    }

    /// In parentheses, unless it is a single fact.
    fn part(&self, node: &Node) -> String {
        let fact = if let Kind::Not(inner) = &node.kind { self.is_atom(inner) } else { self.is_atom(node) };
        if fact { self.say(node) } else { format!("({})", self.say(node)) }
    }

    /// A clause that a comma or a word ends, so that a list of facts needs no parentheses.
    fn inner(&self, node: &Node) -> String {
        if matches!(node.kind, Kind::And(_) | Kind::Or(_)) { self.say(node) } else { self.part(node) }
    }

    /// A clause at the end, where only a list could be taken to go on with what came before.
    fn last(&self, node: &Node) -> String {
        match &node.kind {
            Kind::And(parts) if parts.len() == 2 => format!("both {}", self.say(node)),
            Kind::And(_) | Kind::Or(_) | Kind::Iff(..) => self.part(node),
            _ => self.say(node),
        }
    }

    fn join(&self, parts: &[Node], word: &str) -> String {
        Vec::from_iter(parts.iter().map(|part| self.part(part))).join(word)
    }

    fn is_atom(&self, node: &Node) -> bool {
        matches!(
            node.kind,
            Kind::Boolean(_)
                | Kind::Name(_)
                | Kind::Member(..)
                | Kind::Index(..)
                | Kind::Call(..)
                | Kind::Compare(..)
                | Kind::Mail(_)
        )
    }

    fn atom(&self, node: &Node, is_so: bool) -> Option<String> {
        let is = if is_so { "is" } else { "is not" };
        Some(match &node.kind {
            _ if !self.is_atom(node) => return None,
            Kind::Name(BLANK) => if is_so { "…" } else { "not …" }.to_owned(),
            Kind::Boolean(truth) => (*truth == is_so).to_string(),
            Kind::Member(agent, name) if self.is_state(agent, name.text) => {
                format!("{} {is} in the state {}", self.term(agent), name.text)
            }
            Kind::Member(outer, name) if self.runs_network(outer) => {
                format!("{} {is} in the state {}", self.term(outer), name.text)
            }
            Kind::Mail(mail) => self.mail(mail, is_so),
            Kind::Compare(how, left, right) => self.comparison(*how, left, right, is_so),
            _ => match allowed_action(node) {
                Some(action) => format!("{} {is} allowed", self.term(action)),
                None => format!("{} is {is_so}", self.term(node)),
            },
        })
    }

    fn mail(&self, mail: &Mail, is_so: bool) -> String {
        let receiver = mail.receiver.as_ref().map_or("it".to_owned(), |receiver| self.term(receiver));
        let sender = mail.sender.as_ref().map_or(String::new(), |sender| format!(" from {}", self.term(sender)));
        let message = mail.message.as_ref().map_or("message".to_owned(), |message| {
            let fields = Vec::from_iter(message.fields.iter().map(|field| self.written(field))).join(", ");
            format!("message {}{}", message.name.text, if fields.is_empty() { fields } else { format!("({fields})") })
        });
        format!("{receiver} has {} {message}{sender} to read next", if is_so { "a" } else { "no" })
    }

    fn runs_network(&self, node: &Node) -> bool {
        let mut states = self.project.machines().flat_map(|(_, machine)| &machine.states);
        matches!(&node.kind, Kind::Member(_, name) if states.any(|it| it.name == name.text && !it.runs.is_empty()))
    }

    fn budget(&self, amounts: &[Amount]) -> String {
        let amounts = amounts.iter().map(|(subject, size)| {
            let resource = match &subject.kind {
                Kind::Member(holder, resource) => format!("{} for {}", resource.text, self.term(holder)),
                _ => self.written(subject).to_owned(),
            };
            match size.as_ref().map(|size| self.written(size)) {
                None => format!("how little {resource}"),
                Some("remaining") if resource == "remaining" => "what remains".to_owned(),
                Some("remaining") => format!("the {resource} that remains"),
                Some("inf") => format!("unlimited {resource}"),
                Some(size) => format!("{size} {resource}"),
            }
        });
        Vec::from_iter(amounts).join(" and ")
    }

    fn comparison(&self, how: Comparison, left: &Node, right: &Node, is_so: bool) -> String {
        let relation = match (how, is_so) {
            (Comparison::Equal, true) | (Comparison::NotEqual, false) => "is",
            (Comparison::NotEqual, true) | (Comparison::Equal, false) => "is not",
            (Comparison::Less, true) | (Comparison::AtLeast, false) => "is less than",
            (Comparison::AtLeast, true) | (Comparison::Less, false) => "is at least",
            (Comparison::Greater, true) | (Comparison::AtMost, false) => "is more than",
            (Comparison::AtMost, true) | (Comparison::Greater, false) => "is at most",
        };
        match &left.kind {
            Kind::Quantified(count) if count.binder == Binder::Count => {
                let amount = match relation {
                    "is" => "exactly",
                    "is not" => "other than",
                    _ => relation.trim_start_matches("is "),
                };
                format!("for {amount} {} {}, {}", self.term(right), self.range(count, ""), self.part(&count.body))
            }
            _ => format!("{} {relation} {}", self.term(left), self.term(right)),
        }
    }

    fn is_state(&self, agent: &Node, name: &str) -> bool {
        let template = if let Kind::Index(template, _) = &agent.kind { template.as_name() } else { agent.as_name() };
        let named = self.project.machines().find(|(_, machine)| Some(machine.name.as_str()) == template);
        let mut owners = self.project.machines().filter(|(id, _)| named.is_none_or(|(named, _)| named == *id));
        owners.any(|(_, machine)| machine.states.iter().any(|state| state.name == name))
    }

    fn term(&self, node: &Node) -> String {
        let is_template =
            |node: &Node| self.project.templates.iter().any(|of| Some(of.name.as_str()) == node.as_name());
        match &node.kind {
            Kind::Name(BLANK) => "…".to_owned(),
            Kind::Index(template, index) if is_template(template) => {
                format!("{} {}", self.written(template), self.written(index))
            }
            Kind::Call(callee, senders)
                if let (Kind::Member(owner, Name { text: INBOX, .. }), [sender]) = (&callee.kind, &senders[..]) =>
            {
                format!("{}'s mail from {}", self.term(owner), self.term(sender))
            }
            Kind::Call(callee, mailboxes) if let (Some(SIZE), [mailbox]) = (callee.as_name(), &mailboxes[..]) => {
                format!("the amount of {}", self.term(mailbox))
            }
            Kind::Member(owner, name) => format!("{}'s {}", self.term(owner), name.text),
            Kind::Quantified(count) if count.binder == Binder::Count => {
                format!("the number of {} for which {}", self.range(count, ""), self.part(&count.body))
            }
            _ => self.written(node).to_owned(),
        }
    }

    fn written(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }

    fn quantified(&self, quantified: &Quantified) -> String {
        let word = if quantified.binder == Binder::Forall { "every " } else { "some " };
        format!("for {}, {}", self.range(quantified, word), self.say(&quantified.body))
    }

    fn range(&self, quantified: &Quantified, word: &str) -> String {
        let bindings = quantified.bindings.iter().map(|binding| match binding.domain.kind {
            DomainKind::Named(domain) => format!("{word}{domain} {}", binding.name.text),
            _ => format!("{word}{} in {}", binding.name.text, &self.text[binding.domain.span.clone()]),
        });
        let filter =
            quantified.filter.as_ref().map_or(String::new(), |filter| format!(" where {}", self.inner(filter)));
        Vec::from_iter(bindings).join(" and ") + &filter
    }

    fn modal(&self, modal: &Modal) -> String {
        let group = |members: &[Node]| match Vec::from_iter(members.iter().map(|member| self.term(member))) {
            names if names.is_empty() => "the empty group".to_owned(),
            names => names.join(" and "),
        };
        match modal {
            Modal::Branching(Quantifier::All, temporal) => self.on_all_runs(temporal),
            Modal::Branching(Quantifier::Exists, temporal) => {
                format!("it is possible that {}", self.on_a_run(temporal))
            }
            Modal::Linear(temporal) => self.on_a_run(temporal),
            Modal::Paths(Quantifier::All, path) => format!("on every run, {}", self.say(path)),
            Modal::Paths(Quantifier::Exists, path) => format!("on some run, {}", self.say(path)),
            Modal::Knows(agent, fact) => format!("{} knows that {}", self.term(agent), self.last(fact)),
            Modal::Obliged(agent, fact) => {
                format!("wherever {} behaves correctly, {}", self.term(agent), self.say(fact))
            }
            Modal::GroupKnows(kind, members, fact) => {
                let (members, fact) = (group(members), self.last(fact));
                match kind {
                    Knowledge::Everybody => format!("everybody in {members} knows that {fact}"),
                    Knowledge::Distributed => format!("by pooling what they see, {members} would know that {fact}"),
                    Knowledge::Common => format!("it is common knowledge among {members} that {fact}"),
                }
            }
            Modal::Strategy(members, goal) => format!("{} can make sure that {}", group(members), self.on_a_run(goal)),
            Modal::Budget(members, amounts, goal) => {
                format!("with {}, {} can make sure that {}", self.budget(amounts), group(members), self.on_a_run(goal))
            }
            Modal::Chance(None, query, path) => format!("{} that {}", chance(*query), self.say(path)),
            Modal::Chance(Some(members), query, path) => {
                format!("if {} play best, {} that {}", group(members), chance(*query), self.say(path))
            }
        }
    }

    fn on_all_runs(&self, temporal: &Temporal) -> String {
        let Temporal::Always(invariant, None) = temporal else { return self.on_a_run(temporal) };
        match &invariant.kind {
            Kind::Not(bad) => format!("it never happens that {}", self.last(bad)),
            Kind::Implies(premise, conclusion) => format!("whenever {}, {}", self.inner(premise), self.say(conclusion)),
            Kind::Modal(inner) if let Modal::Branching(quantifier, Temporal::Eventually(goal, None)) = &**inner => {
                match quantifier {
                    Quantifier::All => format!("again and again {}", self.last(goal)),
                    Quantifier::Exists => {
                        format!("whatever has happened, it is still possible that later {}", self.last(goal))
                    }
                }
            }
            _ => self.on_a_run(temporal),
        }
    }

    fn on_a_run(&self, temporal: &Temporal) -> String {
        let rounds = |deadline: &Node| match self.written(deadline) {
            "1" => "1 round".to_owned(),
            count => format!("{count} rounds"),
        };
        match temporal {
            Temporal::Next(fact) => format!("after the next round {}", self.last(fact)),
            Temporal::Eventually(goal, None) => format!("sooner or later {}", self.last(goal)),
            Temporal::Eventually(goal, Some(deadline)) => format!("within {} {}", rounds(deadline), self.last(goal)),
            Temporal::Always(fact, None) => format!("at all times, {}", self.last(fact)),
            Temporal::Always(fact, Some(deadline)) => format!("now and for {} {}", rounds(deadline), self.last(fact)),
            Temporal::Until(hold, goal, deadline) => {
                let when =
                    deadline.as_ref().map_or("sooner or later".to_owned(), |at| format!("within {}", rounds(at)));
                format!("{when} {}, and until then {}", self.part(goal), self.last(hold))
            }
        }
    }
}

fn chance(query: Query) -> String {
    match query {
        Query::Maximum => "how high the chance can be".to_owned(),
        Query::Minimum => "how low the chance can be".to_owned(),
        Query::Plain => "what the chance is".to_owned(),
        Query::Threshold(relation, numerator, denominator) => {
            let relation = match relation {
                Relation::Less => "less than",
                Relation::AtMost => "at most",
                Relation::Greater => "more than",
                Relation::AtLeast => "at least",
            };
            format!("there is a chance of {relation} {}", numerator as f64 / denominator as f64)
        }
    }
}
