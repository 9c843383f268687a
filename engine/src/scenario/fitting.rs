//! Finds a round in which the agents take given actions and some variables get given values.
//!
//! What is left open is a series of *turns*: which transition an action follows, and which outcome
//! it has. A *path* says what is taken at each. Changing one turn at a time finds the path where
//! agents' outcomes are independent, however many there are. Failing that, all paths are tried.

use index_vec::IndexVec;

use crate::model::{AgentId, MoveId, State, VarId};
use crate::step::{Change, Picks, Refusal, Round, Stepper};

const MOST_PATHS: usize = 20_000;

/// The moves among which each agent picks. One that does not take part has none.
pub(super) type Offers = IndexVec<AgentId, Vec<MoveId>>;

pub(super) struct Attempt {
    pub path: Vec<usize>,
    /// How many ways there are at each turn.
    widths: Vec<usize>,
    pub round: Round,
    /// What the round assigns, even if it is refused.
    pub values: State,
    pub result: Result<Vec<Change>, Refusal>,
}

pub(super) enum Misfit {
    /// With the values that came nearest.
    Impossible(State),
    TooManyPaths,
}

#[derive(Clone, Copy)]
pub(super) enum Guide<'a> {
    /// Beyond its end, the first way is taken.
    Path(&'a [usize]),
    Round(&'a Round),
}

impl Attempt {
    pub fn new(stepper: &mut Stepper, offers: &Offers, guide: Guide) -> Self {
        let (mut path, mut widths) = (Vec::new(), Vec::new());
        let mut turn = |width: usize, in_round: &dyn Fn(&Round) -> Option<usize>| {
            let way = match guide {
                Guide::Path(given) => given.get(path.len()).copied(),
                Guide::Round(round) => in_round(round),
            };
            let way = way.filter(|way| *way < width).unwrap_or(0);
            path.push(way);
            widths.push(width);
            way
        };
        let picks = offers.iter_enumerated().map(|(agent, moves)| match moves[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(moves[turn(moves.len(), &|round| moves.iter().position(|m| round.picks[agent] == Some(*m)))]),
        });
        let picks: Picks = picks.collect();
        let result = stepper.play(&picks, |_, update, ready| {
            ready[turn(ready.len(), &|round| ready.iter().position(|rule| round.fired[update] == Some(*rule)))]
        });
        let mut values = stepper.state().clone();
        stepper.assignments().for_each(|(variable, value)| values[variable] = value);
        Self { path, widths, round: stepper.round().clone(), values, result }
    }

    /// The paths that differ from this one at a turn.
    pub fn detours(&self, turn: usize) -> Vec<Vec<usize>> {
        let ways = (0..self.widths[turn]).filter(|way| *way != self.path[turn]);
        ways.map(|way| [&self.path[..turn], &[way], &self.path[turn + 1..]].concat()).collect()
    }

    /// How far it is from the wanted values, and then whether it is refused.
    fn shortfall(&self, wanted: &[(VarId, i64)]) -> (u128, bool) {
        let distances = wanted.iter().map(|(variable, value)| u128::from(self.values[*variable].abs_diff(*value)));
        (distances.sum(), self.result.is_err())
    }

    fn next_path(&self) -> Option<Vec<usize>> {
        let turn = (0..self.path.len()).rfind(|turn| self.path[*turn] + 1 < self.widths[*turn])?;
        Some([&self.path[..turn], &[self.path[turn] + 1]].concat())
    }
}

/// The round is a refused one only if no other fits.
pub(super) fn fit(stepper: &mut Stepper, offers: &Offers, wanted: &[(VarId, i64)]) -> Result<Attempt, Misfit> {
    let is_perfect = |attempt: &Attempt| attempt.shortfall(wanted) == (0, false);
    let better = |best: Attempt, other: Attempt| std::cmp::min_by_key(best, other, |attempt| attempt.shortfall(wanted));
    let mut best = Attempt::new(stepper, offers, Guide::Path(&[]));
    let mut turn = 0;
    while !is_perfect(&best) && turn < best.path.len() {
        let detours = best.detours(turn);
        best = detours.iter().map(|path| Attempt::new(stepper, offers, Guide::Path(path))).fold(best, better);
        turn += 1;
    }
    let mut untried = Some(Vec::new());
    for _ in 0..MOST_PATHS {
        let Some(path) = untried.as_ref().filter(|_| !is_perfect(&best)) else { break };
        let attempt = Attempt::new(stepper, offers, Guide::Path(path));
        untried = attempt.next_path();
        best = better(best, attempt);
    }
    match (best.shortfall(wanted), untried) {
        ((0, _), _) => Ok(best),
        (_, None) => Err(Misfit::Impossible(best.values)),
        (_, Some(_)) => Err(Misfit::TooManyPaths),
    }
}
