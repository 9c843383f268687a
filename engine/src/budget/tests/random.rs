//! Random games against a reference that unfolds the budget into the state.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{ask, compile, read};
use crate::check::{Detail, Engine, Verdict};
use crate::control::Control;
use crate::strategy::{self, Effort, Request, Side};

const USUAL_GAMES: u64 = 200;

struct Game {
    capacities: Vec<Option<i64>>,
    /// For each state, each choice's costs and the states that can follow it.
    choices: Vec<Vec<(Vec<i64>, Vec<usize>)>>,
    /// The states in which `p` holds, and those in which `q` does.
    labels: [Vec<bool>; 2],
    /// The highest level that the reference follows.
    cap: i64,
}

enum Goal {
    Label(usize),
    Both(Box<Goal>, Box<Goal>),
    Next(Box<Goal>),
    Until(Box<Goal>, Box<Goal>, Option<u32>),
    Always(Box<Goal>, Option<u32>),
}

/// Beyond the cap, a level either stays at the cap or is unlimited from then on.
struct Unfolding<'g> {
    game: &'g Game,
    levels: Vec<Vec<i64>>,
    /// For each state with its levels: for each choice that can be paid for, what can follow.
    choices: Vec<Vec<Vec<usize>>>,
}

impl Game {
    fn random(dice: &mut ChaCha8Rng) -> Self {
        let (width, states): (usize, usize) = (dice.random_range(1..=3), dice.random_range(2..=5));
        let (largest, cap): (i64, i64) = [(9, 70), (4, 16), (2, 6)][width - 1];
        let lowest = Vec::from_iter((0..width).map(|_| if dice.random_ratio(1, 4) { 0 } else { -largest }));
        let choice = |dice: &mut ChaCha8Rng| {
            let is_free = dice.random_ratio(1, 8);
            let cost =
                |low: &i64| if is_free || dice.random_ratio(1, 4) { 0 } else { dice.random_range(*low..=largest) };
            let mut costs: Vec<i64> = lowest.iter().map(cost).collect();
            if width > 1 && dice.random_ratio(1, 2) {
                let (spent, gained) = (dice.random_range(0..width), dice.random_range(0..width));
                costs = vec![0; width];
                costs[gained] = dice.random_range(lowest[gained]..=0);
                costs[spent] = dice.random_range(1..=largest);
            }
            (costs, (0..1 + usize::from(dice.random_ratio(1, 3))).map(|_| dice.random_range(0..states)).collect())
        };
        Self {
            choices: (0..states)
                .map(|_| (0..dice.random_range(1..=width + 1)).map(|_| choice(dice)).collect())
                .collect(),
            capacities: (0..width).map(|_| dice.random_ratio(1, 3).then(|| dice.random_range(0..=cap))).collect(),
            labels: [
                (0..states).map(|state| state == 0 || dice.random_ratio(5, 6)).collect(),
                (0..states).map(|state| state == states - 1).collect(),
            ],
            cap,
        }
    }

    /// Waiting, which `remaining` requires, leads to a trap, so that it changes nothing else.
    fn project(&self) -> String {
        let trap = self.choices.len();
        let mut transitions = String::new();
        for (state, choices) in self.choices.iter().enumerate() {
            for (index, (costs, successors)) in choices.iter().enumerate() {
                let costs = Vec::from_iter(costs.iter().enumerate().map(|(axis, cost)| format!("r{axis}: {cost}")));
                let outcomes =
                    Vec::from_iter(successors.iter().map(|next| format!(r#"(to: "s", effects: "at := {next}")"#)));
                let (costs, outcomes) = (costs.join(", "), outcomes.join(", "));
                transitions += &format!(
                    r#"(from: "s", action: "a{index}", guard: "at == {state}", cost: "{costs}", outcomes: [{outcomes}]),"#
                );
            }
        }
        let resources = self.capacities.iter().enumerate().map(|(axis, capacity)| {
            format!(r#"(name: "r{axis}", capacity: "{}")"#, capacity.map(|own| own.to_string()).unwrap_or_default())
        });
        let [p, q] = self.labels.each_ref().map(|label| {
            (0..trap)
                .filter(|state| label[*state])
                .map(|state| format!("at == {state}"))
                .collect::<Vec<_>>()
                .join(" or ")
        });
        format!(
            r#"(version: 1, resources: [{}], propositions: [(name: "p", text: "{p}"), (name: "q", text: "{q}")],
                environment: (variables: [(name: "at", domain: "0..{trap}", shown_to: All)],
                              reactions: [(on: "Player.wait", effects: "at := {trap}")]),
                templates: [(name: "Player", may_wait: true, states: [(name: "s", initial: true)], transitions: [{transitions}])])"#,
            Vec::from_iter(resources).join(", ")
        )
    }
}

impl Goal {
    fn random(dice: &mut ChaCha8Rng, may_nest: bool) -> Self {
        let deadline = dice.random_ratio(1, 5).then(|| dice.random_range(0..8));
        let kind = dice.random_range(0..9);
        let mut operand = |label| match may_nest && dice.random_ratio(1, 5) {
            true => Box::new(Self::Both(Box::new(Self::Label(label)), Box::new(Self::random(dice, false)))),
            false => Box::new(Self::Label(label)),
        };
        match kind {
            0 => Self::Next(operand(0)),
            1..=4 => Self::Until(operand(0), operand(1), deadline),
            _ => Self::Always(operand(0), deadline),
        }
    }

    fn text(&self, amounts: &str) -> String {
        let limit = |deadline: &Option<u32>| deadline.map(|rounds| format!("<={rounds}")).unwrap_or_default();
        let inner = |goal: &Self| goal.text("remaining");
        match self {
            Self::Label(label) => ["p", "q"][*label].to_owned(),
            Self::Both(left, right) => format!("({} and {})", inner(left), inner(right)),
            Self::Next(goal) => format!("<Player : {amounts}> X {}", inner(goal)),
            Self::Until(hold, goal, deadline) => {
                format!("<Player : {amounts}> ({} U{} {})", inner(hold), limit(deadline), inner(goal))
            }
            Self::Always(hold, deadline) => format!("<Player : {amounts}> G{} {}", limit(deadline), inner(hold)),
        }
    }
}

impl<'g> Unfolding<'g> {
    fn new(game: &'g Game, is_kind: bool) -> Self {
        let (unlimited, mut levels) = (game.cap + 1, vec![Vec::<i64>::new()]);
        for _ in &game.capacities {
            levels = levels
                .iter()
                .flat_map(|start| (0..=unlimited).map(move |last| [start, &[last][..]].concat()))
                .collect();
        }
        let after = |before: &[i64], costs: &[i64]| {
            before.iter().zip(costs).zip(&game.capacities).try_fold(0, |index, ((level, cost), capacity)| {
                let left = match capacity {
                    Some(capacity) => (level.min(capacity) - cost).min(*capacity),
                    None if is_kind && *level == unlimited => unlimited,
                    None => (level - cost).min(if is_kind { unlimited } else { game.cap }),
                };
                (left >= 0).then(|| index * (unlimited as usize + 1) + left as usize)
            })
        };
        let mut choices = Vec::new();
        for (own, before) in game.choices.iter().flat_map(|own| levels.iter().map(move |before| (own, before))) {
            let following = |(costs, successors): &(Vec<i64>, Vec<usize>)| {
                after(before, costs).map(|index| successors.iter().map(|next| next * levels.len() + index).collect())
            };
            choices.push(own.iter().filter_map(following).collect());
        }
        Self { game, levels, choices }
    }

    fn wins(&self, goal: &Goal) -> Vec<bool> {
        let all = || 0..self.choices.len();
        let forces =
            |target: &[bool], from: usize| self.choices[from].iter().any(|next| next.iter().all(|to| target[*to]));
        let iterate = |mut current: Vec<bool>, deadline: &Option<u32>, step: &dyn Fn(&[bool], usize) -> bool| {
            for _ in 0..deadline.unwrap_or(u32::MAX) {
                let next = Vec::from_iter(all().map(|from| step(&current, from)));
                if next == current {
                    break;
                }
                current = next;
            }
            current
        };
        match goal {
            Goal::Label(label) => all().map(|from| self.game.labels[*label][from / self.levels.len()]).collect(),
            Goal::Both(left, right) => self.wins(left).iter().zip(self.wins(right)).map(|(a, b)| *a && b).collect(),
            Goal::Next(goal) => iterate(self.wins(goal), &Some(1), &forces),
            Goal::Until(hold, goal, deadline) => {
                let hold = self.wins(hold);
                iterate(self.wins(goal), deadline, &|won, from| won[from] || hold[from] && forces(won, from))
            }
            Goal::Always(hold, deadline) => {
                iterate(self.wins(hold), deadline, &|safe, from| safe[from] && forces(safe, from))
            }
        }
    }
}

fn covers(least: &[Vec<i64>], levels: &[i64]) -> bool {
    least.iter().any(|needs| needs.iter().zip(levels).all(|(need, level)| need <= level))
}

#[test]
fn least_budgets_lie_between_the_two_unfoldings_and_have_strategies() {
    let (mut pinned, mut trade_offs, mut undecided) = (0, 0, 0);
    let games =
        std::env::var("CELLWRIGHT_SEEDS").map_or(USUAL_GAMES, |count| count.parse().expect("a number of seeds"));
    for seed in 0..games {
        let dice = &mut ChaCha8Rng::seed_from_u64(seed);
        let (game, goal) = (Game::random(dice), Goal::random(dice, true));
        let formula = |sizes: &dyn Fn(usize) -> String| {
            goal.text(
                &Vec::from_iter((0..game.capacities.len()).map(|axis| format!("r{axis}={}", sizes(axis)))).join(", "),
            )
        };
        let (project, asking) = (read(&game.project()), formula(&|_| "?".to_owned()));
        let context = format!("seed {seed}: {asking}\n{}", game.project());
        let model = compile(project.clone(), &asking, &[]);
        let answer = ask(&model);
        let Some(Detail::Budget(found)) = &answer.detail else { panic!("{:?} for {context}", answer.verdict) };
        let possible = found.not_ruled_out.as_ref().unwrap_or(&found.budgets);

        let [strict, kind] = [false, true].map(|is_kind| Unfolding::new(&game, is_kind));
        let (surely, perhaps) = (strict.wins(&goal), kind.wins(&goal));
        let inside =
            || strict.levels.iter().enumerate().filter(|(_, levels)| levels.iter().all(|level| *level <= game.cap));
        for (index, levels) in inside() {
            assert!(!surely[index] || covers(possible, levels), "{levels:?} suffices, {found:?}, {context}");
            assert!(perhaps[index] || !covers(&found.budgets, levels), "{levels:?} fails, {found:?}, {context}");
        }
        pinned += u64::from(inside().all(|(index, _)| surely[index] == perhaps[index]));
        trade_offs += u64::from(found.budgets.len() > 1);
        undecided += u64::from(found.not_ruled_out.is_some());

        if found.not_ruled_out.is_none() && !found.budgets.is_empty() {
            let (property, amounts) = (model.properties.last_idx(), Vec::new());
            let request = Request { property, amounts, effort: Effort::FULL, engine: Engine::Automatic };
            let strategies = strategy::find(&model, &request, &Control::default());
            let budgets = strategies.map(|all| Vec::from_iter(all.into_iter().map(|own| own.budget)));
            assert_eq!(budgets.as_ref(), Ok(&found.budgets), "{context}");
        }

        let some = Vec::from_iter(game.capacities.iter().map(|_| dice.random_range(0..=game.cap / 2)));
        for amounts in found.budgets.first().into_iter().chain([&some]) {
            let verdict = ask(&compile(project.clone(), &formula(&|axis| amounts[axis].to_string()), &[])).verdict;
            let winner = if covers(&found.budgets, amounts) { Side::Coalition } else { Side::Opponents };
            let expected = if winner == Side::Coalition { Verdict::Holds } else { Verdict::Fails };
            assert_eq!(verdict, expected, "{amounts:?}, {context}");
            let (property, amounts) = (model.properties.last_idx(), amounts.clone());
            let request = Request { property, amounts, effort: Effort::FULL, engine: Engine::Automatic };
            let strategies = strategy::find(&model, &request, &Control::default());
            assert_eq!(strategies.map(|all| all[0].winner), Ok(winner), "{:?}, {context}", request.amounts);
        }
    }
    assert!(
        pinned > games / 2 && trade_offs > games / 40 && undecided < games / 20,
        "{pinned} {trade_offs} {undecided}"
    );
}
