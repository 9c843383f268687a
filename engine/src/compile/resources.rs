//! Resources, the costs of transitions, and the amounts in a budget formula.

use super::context::{Access, Context, Text};
use super::transitions::{Occasion, liveness};
use super::types::Type;
use super::{Checked, Compiler, all};
use crate::diagnostic::{Place, Span};
use crate::model::{AgentId, Amount, ExprId, Resource, ResourceId, Size};
use crate::project::{Element, Field, Transition};
use crate::syntax::{self, Kind, Name, Node};

const REMAINING: &str = "remaining";
const UNLIMITED: &str = "inf";

pub(super) type Cost<'p> = (Text<'p>, Checked<Vec<(Name<'p>, Node<'p>)>>);

impl<'p> Compiler<'p> {
    /// Resources have names of their own, so that a stock variable can be called after one.
    pub(super) fn declare_resources(&mut self) {
        for (index, resource) in self.project.resources.iter().enumerate() {
            let element = Element::Resource(index);
            let name = Text::field(element, Field::Name, &resource.name);
            let is_taken = self.model.resources.iter().any(|earlier| earlier.name == resource.name);
            if self.check_name(name).is_ok() && (is_taken || resource.name == REMAINING) {
                self.error(name.whole(), format!("the name \"{}\" is already in use", resource.name));
            }
            let capacity = self.resource_capacity(Text::field(element, Field::Capacity, &resource.capacity));
            self.model.resources.push(Resource {
                name: resource.name.clone(),
                capacity: capacity.unwrap_or_default(),
                by_maximum: resource.by_maximum,
                origin: Place::Element(element),
            });
        }
    }

    pub(super) fn parse_cost(&mut self, element: Element, transition: &'p Transition) -> Cost<'p> {
        let text = Text::field(element, Field::Cost, &transition.cost);
        (text, self.parse(text, syntax::costs))
    }

    pub(super) fn lower_cost(
        &mut self,
        cost: &Cost,
        occasion: &Occasion,
        is_picked: ExprId,
    ) -> Vec<(ResourceId, ExprId)> {
        let (text, Ok(entries)) = cost else { return Vec::new() };
        if entries.is_empty() {
            return Vec::new();
        }
        let mut context = self.context_for(*text, Access::Guard, occasion);
        context.assume(liveness(is_picked));
        let costs = all(entries.iter().enumerate().map(|(position, (name, node))| {
            if entries[..position].iter().any(|(earlier, _)| earlier.text == name.text) {
                return Err(context.error(&name.span, format!("\"{}\" already has a cost here", name.text)));
            }
            Ok((context.resource(name.text, &name.span)?, context.typed(node, Type::Integer)?))
        }));
        let mut costs = context.commit(is_picked).and(costs).unwrap_or_default();
        costs.sort_unstable();
        costs
    }

    fn resource_capacity(&mut self, text: Text) -> Checked<Option<i64>> {
        let Some(node) = self.parse_optional(text, syntax::expression)? else { return Ok(None) };
        match self.context(text, Access::Constant, None).constant(&node, Type::Integer)? {
            capacity @ 0.. => Ok(Some(capacity)),
            _ => Err(self.error(text.whole(), "a capacity cannot be negative")),
        }
    }
}

impl Context<'_, '_> {
    pub fn budget(&mut self, coalition: &[AgentId], written: &[syntax::Amount]) -> Checked<Vec<Amount>> {
        let mut sizes: Vec<(ResourceId, Option<AgentId>, Option<Size>)> = Vec::new();
        // A bare `remaining` is for whatever the rest of the list leaves open.
        let (rest, named): (Vec<_>, Vec<_>) =
            written.iter().partition(|(subject, _)| subject.as_name() == Some(REMAINING));
        for (subject, size) in named.into_iter().chain(rest) {
            let (holders, resources) = self.accounts(coalition, subject)?;
            let size = self.amount_size(size.as_ref())?;
            for (holder, resource) in holders.iter().flat_map(|holder| resources.iter().map(move |id| (*holder, *id))) {
                self.spend(sizes.len() as u64, &subject.span)?;
                let overlaps = |other: &Option<AgentId>| *other == holder || other.is_none() || holder.is_none();
                if !sizes.iter().any(|(taken, other, _)| *taken == resource && overlaps(other)) {
                    sizes.push((resource, holder, size));
                } else if subject.as_name() != Some(REMAINING) {
                    let message = format!("{} already has an amount in this budget", self.quote(&subject.span));
                    return Err(self.error(&subject.span, message));
                } else {
                    let is_open = |member: &&AgentId| {
                        !sizes
                            .iter()
                            .any(|(taken, other, _)| *taken == resource && other.is_none_or(|other| other == **member))
                    };
                    let open =
                        Vec::from_iter(coalition.iter().filter(is_open).map(|member| (resource, Some(*member), size)));
                    sizes.extend(open);
                }
            }
        }
        Ok(sizes
            .into_iter()
            .filter_map(|(resource, holder, size)| Some(Amount { resource, holder, size: size? }))
            .collect())
    }

    /// Whose and which resources an amount is of.
    fn accounts(&mut self, coalition: &[AgentId], subject: &Node) -> Checked<(Vec<Option<AgentId>>, Vec<ResourceId>)> {
        match &subject.kind {
            Kind::Name(REMAINING) => Ok((vec![None], self.compiler.model.resources.indices().collect())),
            Kind::Name(name) => Ok((vec![None], vec![self.resource(name, &subject.span)?])),
            Kind::Member(holder, name) => {
                let holders = self.members(holder)?;
                if holders.iter().any(|agent| coalition.binary_search(agent).is_err()) {
                    let message = format!(
                        "{} is not in the coalition, and a bound on opponents makes checking undecidable",
                        self.quote(&holder.span)
                    );
                    return Err(self.error(&holder.span, message));
                }
                Ok((holders.into_iter().map(Some).collect(), vec![self.resource(name.text, &name.span)?]))
            }
            _ => Err(self.error(&subject.span, "expected a resource, as in \"energy\" or \"Robot[1].energy\"")),
        }
    }

    /// Nothing for an unlimited amount.
    fn amount_size(&mut self, size: Option<&Node>) -> Checked<Option<Size>> {
        let Some(node) = size else { return Ok(Some(Size::Asked)) };
        match node.as_name().filter(|name| !self.is_declared(name)) {
            Some(REMAINING) => Ok(Some(Size::Remaining)),
            Some(UNLIMITED) => Ok(None),
            _ => match self.constant(node, Type::Integer)? {
                size @ 0.. => Ok(Some(Size::Given(size))),
                size => Err(self.error(&node.span, format!("a budget cannot be negative, and this is {size}"))),
            },
        }
    }

    fn resource(&mut self, name: &str, span: &Span) -> Checked<ResourceId> {
        self.compiler.model.resources.position(|resource| resource.name == name).ok_or_else(|| {
            let error = self.diagnostic(span, format!("there is no resource \"{name}\""));
            let known = |compiler: &Compiler| compiler.model.resources.iter().map(|known| known.name.clone()).collect();
            self.compiler.misspelt(error, name, known)
        })
    }
}
