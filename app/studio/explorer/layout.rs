//! Where the explorer's states stand: in columns by their distance from a start, or in one box for
//! each view of an agent.

use cellwright_engine::explore::{Arrival, Exploration, NodeId};
use cellwright_engine::model::{AgentId, VarId};
use egui::{Pos2, Rect, Vec2, pos2, vec2};

use super::shapes::CARD;
use crate::studio::canvas::label;

const COLUMN_PITCH: f32 = CARD.x + 90.0;
const PITCH: Vec2 = vec2(CARD.x + 26.0, CARD.y + 14.0);
const BOX_GAP: f32 = 30.0;
const MOST_TITLE_LINES: usize = 4;
const MOST_TITLE_VARIABLES: usize = 12;

#[derive(Default)]
pub struct Layout {
    /// The centre of each state.
    pub centres: Vec<Pos2>,
    pub groups: Vec<Group>,
}

pub struct Group {
    pub rect: Rect,
    /// What the agent sees.
    pub lines: Vec<String>,
    pub members: usize,
}

impl Layout {
    /// Each state stands as near to the one from which it was found as its column has room.
    pub fn by_distance(exploration: &Exploration) -> Self {
        let nodes = exploration.nodes();
        let (mut found_from, mut column) = (vec![Vec::new(); nodes.len()], Vec::new());
        for (id, node) in nodes.iter_enumerated() {
            match node.arrival {
                Arrival::From(before, _) => found_from[before.index()].push(id),
                Arrival::Initial | Arrival::After(_) => column.push(id),
            }
        }
        let (mut centres, mut families, mut x) = (vec![Pos2::ZERO; nodes.len()], vec![(0.0, column)], 0.0);
        while !families.is_empty() {
            let (mut placed, mut free): (Vec<NodeId>, f32) = (Vec::new(), f32::MIN);
            for (middle, family) in families {
                free = free.max(middle - (family.len() as f32 - 1.0) * PITCH.y / 2.0);
                for id in family {
                    (centres[id.index()], free) = (pos2(x, free), free + PITCH.y);
                    placed.push(id);
                }
            }
            let family = |id: &NodeId| (centres[id.index()].y, std::mem::take(&mut found_from[id.index()]));
            families = placed.iter().map(family).filter(|(_, family)| !family.is_empty()).collect();
            x += COLUMN_PITCH;
        }
        Self { centres, groups: Vec::new() }
    }

    pub fn by_view(exploration: &Exploration, agent: AgentId) -> Self {
        let mut layout = Self { centres: vec![Pos2::ZERO; exploration.nodes().len()], groups: Vec::new() };
        let (groups, telling) = (exploration.groups(agent), telling(exploration, agent));
        let width = ((layout.centres.len() + 2 * groups.len()) as f32).sqrt() * PITCH.x;
        let (mut corner, mut bottom) = (Pos2::ZERO, 0.0_f32);
        for members in groups {
            let columns = (members.len() as f32 / 2.5).sqrt().ceil() as usize;
            let inner_width = columns as f32 * PITCH.x;
            let letters = (inner_width / label::CHARACTER_WIDTH) as usize - 2;
            let lines = label::wrap(&view(exploration, &telling, members[0]), letters, MOST_TITLE_LINES);
            let title = lines.len() as f32 * label::LINE_HEIGHT + 10.0;
            let size = vec2(inner_width, title + members.len().div_ceil(columns) as f32 * PITCH.y + 4.0);
            if corner.x > 0.0 && corner.x + size.x > width {
                corner = pos2(0.0, bottom + BOX_GAP);
            }
            for (place, id) in members.iter().enumerate() {
                let cell = vec2((place % columns) as f32 + 0.5, (place / columns) as f32 + 0.5);
                layout.centres[id.index()] = corner + vec2(0.0, title) + cell * PITCH;
            }
            layout.groups.push(Group { rect: Rect::from_min_size(corner, size), lines, members: members.len() });
            (bottom, corner.x) = (bottom.max(corner.y + size.y), corner.x + size.x + BOX_GAP);
        }
        layout
    }

    pub fn bounds(&self) -> Rect {
        let cards = self.centres.iter().map(|centre| Rect::from_center_size(*centre, CARD).expand(22.0));
        cards.chain(self.groups.iter().map(|group| group.rect)).fold(Rect::NOTHING, Rect::union)
    }
}

/// What the agent sees that differs among the states on show, as the rest would fill every title.
fn telling(exploration: &Exploration, agent: AgentId) -> Vec<(&str, VarId)> {
    let nodes = &exploration.nodes().raw;
    let differs = |id: VarId| nodes.windows(2).any(|pair| pair[0].state[id] != pair[1].state[id]);
    let seen = exploration.model().agents[agent].view.iter().filter(|seen| differs(seen.variable));
    seen.take(MOST_TITLE_VARIABLES).map(|seen| (&*seen.spelling, seen.variable)).collect()
}

fn view(exploration: &Exploration, telling: &[(&str, VarId)], id: NodeId) -> String {
    let (model, state) = (exploration.model(), &exploration.nodes()[id].state);
    let values = telling.iter().map(|(name, id)| format!("{name}={}", model.value_name(*id, state[*id])));
    if telling.is_empty() { "all look alike".to_owned() } else { Vec::from_iter(values).join(" ") }
}
