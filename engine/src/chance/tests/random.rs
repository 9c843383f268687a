//! Seeded random games, whose exact values must lie in the intervals. `CHANCE_SEEDS` asks for more.

use num_traits::{One, ToPrimitive};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::reference::Listed;
use super::*;
use crate::model::{Formula, Odds};

struct Dice(ChaCha8Rng);

fn seeds(usual: u64) -> impl Iterator<Item = (u64, Dice)> {
    let count = std::env::var("CHANCE_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, Dice(ChaCha8Rng::seed_from_u64(seed))))
}

impl Dice {
    fn one_of<'t>(&mut self, texts: &[&'t str]) -> &'t str {
        texts.choose(&mut self.0).unwrap()
    }

    /// Certain, open or drawn outcomes, each with a target and effects from `result`.
    fn outcomes(&mut self, condition: &str, mut result: impl FnMut(&mut Self) -> (String, String)) -> String {
        let shares = self.one_of(&["", "", ",", "1/2,1/2", "1/3,2/3", "0.1,0.2,0.7", "0.99,0.01"]).split(',');
        let outcome = |share| {
            let (to, effects) = result(self);
            format!(" | {to} @ {share} | {condition} | {effects}")
        };
        shares.map(outcome).collect()
    }

    /// Two players move one token `x`. With `takes_turns`, only one of them has a choice in each place.
    fn board(&mut self, places: u32, takes_turns: bool) -> String {
        let (mut first, mut second) = (String::new(), String::new());
        for place in 0..places - 2 {
            let mut counts = [self.0.random_range(1..=2), self.0.random_range(1..=if takes_turns { 2 } else { 3 })];
            if takes_turns {
                counts[self.0.random_range(0..2)] = 1;
            }
            (0..counts[1]).for_each(|reply| second += &format!("here > b{reply} | | x == {place} | here\n"));
            for own in 0..counts[0] {
                first += &format!("here > a{own} | | x == {place}");
                for reply in 0..counts[1] {
                    let jump = |dice: &mut Self| ("here".into(), format!("x := {}", dice.0.random_range(0..places)));
                    first += &self.outcomes(&format!("does(B.b{reply})"), jump);
                }
                first += "\n";
            }
        }
        format!("var x | 0..{}\n template A\n {first} template B\n {second}", places - 1)
    }

    /// Agents of one template, which see each other in ways that may or may not treat them alike.
    fn team(&mut self, is_interleaved: bool) -> String {
        let mut text =
            format!("var x | 0..2\n var seen | bool | | A\n {}\n", if is_interleaved { "interleaved" } else { "" });
        let reaction = ["", "on any A.a1 | x < 2 | x += 1", "on any A.a0 | | x := 1", "on A[i].a1 | | seen[i] := true"];
        text +=
            &format!("{}\n template A N\n {}\n", self.one_of(&reaction), self.one_of(&["may_wait", "may_wait", ""]));
        let anybody = "exists i in A: does(A[i].a1)";
        let senses =
            [anybody, anybody, anybody, "count(i in A: does(A[i].a0)) > 1", "x == 1", "does(A[2].a1)", "self == 2"];
        let sense = self.one_of(&senses);
        for (from, action) in [("s0", "a0"), ("s0", "a1"), ("s1", self.one_of(&["a0", "a1"]))] {
            text += &format!("{from} > {action} | |");
            for condition in [sense.to_owned(), format!("!({sense})")] {
                text += &self.outcomes(&condition, |dice| (dice.one_of(&["s0", "s1"]).into(), String::new()));
            }
            text += "\n";
        }
        text
    }

    /// A formula that this many rounds settle.
    fn path(&mut self, rounds: u32, depth: u32) -> String {
        let taken = self.0.random_range(0..=rounds);
        let part = |dice: &mut Self, rounds| dice.path(rounds, depth - 1);
        match self.0.random_range(0..8) {
            _ if depth == 0 => format!("(x {} {})", self.one_of(&["==", "<", ">"]), self.0.random_range(0..5)),
            0 if rounds > 0 => format!("(X {})", part(self, rounds - 1)),
            0 | 1 => format!("(F<={taken} {})", part(self, rounds - taken)),
            2 => format!("(G<={taken} {})", part(self, rounds - taken)),
            3 | 4 => format!("({} U<={taken} {})", part(self, rounds - taken), part(self, rounds - taken)),
            5 => format!("(!{})", part(self, rounds)),
            _ => {
                format!("({} {} {})", part(self, rounds), self.one_of(&["and", "or", "->", "<->"]), part(self, rounds))
            }
        }
    }
}

fn odds(model: &Model) -> &Odds {
    match &model.properties[0].formula {
        Ok(Formula::Chance(odds)) => odds,
        other => panic!("{other:?}"),
    }
}

fn listed(model: &Model) -> Listed<'_> {
    Listed::new(model, odds(model).coalition.as_deref().unwrap_or_default())
}

/// The value is found, and as a threshold it is attained and not exceeded.
fn agree(project: &Project, size: i64, who: &str, path: &str, value: &BigRational, case: &str) {
    let answer = |query: &str| answer_of(&model(project, size, &format!("{who} P{query} [{path}]")));
    let found = answer("max=?");
    let interval = finding(&found).interval;
    assert!(contains(interval, value) && found.verdict == Verdict::Value, "{value} for {path}, {found:?} in {case}");
    if value.denom().to_i64().is_some_and(|denominator| denominator < 1 << 59) {
        let verdicts = [">=", ">"].map(|relation| answer(&format!("{relation}{value}")).verdict);
        assert_eq!(verdicts, [Verdict::Holds, Verdict::Fails], "{value} for {path} in {case}");
    }
}

#[test]
fn concurrent_games_with_deadlines() {
    for (seed, mut dice) in seeds(60) {
        let (text, path) = (dice.board(5, false), dice.path(3, 1 + seed as u32 % 3));
        let (project, who) = (sketch(&text), dice.one_of(&["<A>", "<A>", "<B>", "<A, B>"]));
        let model = model(&project, 1, &format!("{who} Pmax=? [{path}]"));
        let value = listed(&model).bounded(&odds(&model).path, &mut vec![0], 3);
        agree(&project, 1, who, &path, &value, &format!("seed {seed}: {who}\n{text}"));
    }
}

#[test]
fn turn_based_games_without_deadlines() {
    for (seed, mut dice) in seeds(60) {
        let text = dice.board(6, true);
        let (project, who) = (sketch(&text), dice.one_of(&["<A>", "<B>", "<A, B>", "<World>"]));
        let model = model(&project, 1, &format!("{who} Pmax=? [x == 5]"));
        let (table, case) = (listed(&model).unbounded(&odds(&model).path), format!("seed {seed}: {who}\n{text}"));
        let most = table.iter().map(|row| row.iter().min().unwrap()).max().unwrap();
        let least = table.iter().map(|row| row.iter().max().unwrap()).min().unwrap();
        agree(&project, 1, who, "F x == 5", most, &case);
        agree(&project, 1, who, "G x != 5", &(BigRational::one() - least), &case);
    }
}

/// No fraction need be the value, but it is no less than with a deadline, and no more than what
/// the opponents concede with a deadline for ending elsewhere.
#[test]
fn concurrent_games_without_deadlines() {
    for (seed, mut dice) in seeds(30) {
        let text = dice.board(5, false);
        let project = sketch(&text);
        let width = Control::default().with_interval_width(1e-3);
        let model = model(&project, 1, "<A> Pmax=? [F x == 4]");
        let found = crate::chance::Checker::new(&model, &width).answer(PropertyId::new(0));
        let Interval { low, high } = finding(&found).interval;
        let soon = finding(&answer(&project, "<A> Pmax=? [F<=200 x == 4]")).interval.low;
        let not_lost = finding(&answer(&project, "<A> Pmax=? [G<=200 x != 3]")).interval.high;
        assert!(
            soon <= high && low <= not_lost && high - low <= 1e-3,
            "seed {seed}: {soon} {not_lost} {found:?}\n{text}"
        );
    }
}

#[test]
fn counted_agents_and_crowds_have_the_values_of_listed_ones() {
    for (seed, mut dice) in seeds(24) {
        let (is_interleaved, size) = (seed % 4 == 0, 3 + i64::from(seed % 4 == 1));
        let text = dice.team(is_interleaved);
        let who = if is_interleaved { "<>" } else { dice.one_of(&["<A[1]>", "<A[1]>", "<A>", "<>"]) };
        let goals = ["A[1].s1", "A[1].s1 and x == 0", "count(i in A: A[i].s1 or seen[i]) == 2"];
        let (project, goal) = (sketch(&text), dice.one_of(&goals[..if size > 3 { 2 } else { 3 }]));
        let model = model(&project, size, &format!("{who} Pmax=? [{goal}]"));
        let (listed, case) = (listed(&model), format!("seed {seed}: {who}\n{text}"));
        agree(&project, size, who, &format!("F<=3 ({goal})"), &listed.within(&odds(&model).path, 3), &case);
        let report = check(&model, &Question::whole(&model), &Control::default(), |_, _| {});
        let plain = Question { properties: Vec::new(), ..Question::whole(&model) };
        assert_eq!(report.reachable_states, Some(listed.states.len().to_string()), "{case}");
        assert_eq!(report.deadlock, check(&model, &plain, &Control::default(), |_, _| {}).deadlock, "{case}");
    }
}
