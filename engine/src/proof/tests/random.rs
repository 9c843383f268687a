//! Seeded random projects that use every construct the method covers.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::project::{Audience, Constant, Machine, Outcome, Property, Reaction, State, Timing, Transition, Variable};

/// `CELLWRIGHT_SEEDS=100..5000` makes a longer hunt of the tests that draw from here.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("CELLWRIGHT_SEEDS").ok();
    let ends = asked.as_deref().and_then(|range| range.split_once(".."));
    ends.map_or(0..usual, |(start, end)| start.parse().unwrap()..end.parse().unwrap())
}

/// What an agent of `A` can read in a guard. `p` is the transition's agent parameter.
const SEEN: &[&str] = &[
    "g",
    "n == 0",
    "n < 2",
    "n > 0",
    "owner == none",
    "owner == self",
    "mine",
    "x",
    "c == red",
    "c != blue",
    "self == 1",
    "Calm",
    "friend == self",
    "friend == none",
    "friend != none and up[friend]",
    "up[owner]",
    "up[p]",
    "p != self",
    "owner == p",
    "exists j in A: up[j]",
    "forall j in A where j != self: !up[j]",
    "count(j in A: up[j]) < 2",
    "count(j in A: up[j]) == n",
    "k == 1",
    "2 / n == 1",
    "knows[p]",
    "exists j in A: knows[j] and up[j]",
    "bit[n % 2]",
];
const SENSED: &[&str] = &[
    "exists j in A where j != self: does(A[j].a)",
    "does(a)",
    "does(Environment.e)",
    "exists j in A: does(A[j].t(self))",
    "forall j in B: does(B[j].wait)",
    "count(j in A: does(A[j].b)) == 1",
    "owner != none and does(A[owner].b)",
];
const DONE: &[&str] = &[
    "g := true",
    "g := false",
    "g := !g",
    "n += 1",
    "n -= 1",
    "if n < 2 then n += 1",
    "if n > 0 then n := n - 1",
    "n := 0",
    "owner := self",
    "owner := none",
    "mine := true",
    "mine := false",
    "up[self] := !up[self]",
    "up[self] := x",
    "x := !x",
    "x := g",
    "Act",
    "c := green",
    "c := if x then red else blue",
    "friend := owner",
    "friend := p",
    "up[p] := true",
    "owner := p",
    "for each j in A: up[j] := false",
    "for each j in A where j != self: mine[j] := false",
    "for each j in A where up[j]: n += 1",
    "if friend != none then up[friend] := x",
    "n += k",
    "knows[p] := true",
    "for each j in A: knows[j] := up[j]",
    "bit[k] := x",
    "bit[n] := true",
    "g := exists j in A: up[j]",
    "for each j in A: up[j] := up[self]",
    "g := x and g",
    "g := if x then true else g",
    "bit[1] := n < 2 and bit[n]",
    "for each j in A: up[j] := owner == none or up[owner]",
    "g := exists j in A where up[j]: g",
];
/// What the environment and the formulas can read. `i` is an agent of `A`.
const GLOBAL: &[&str] = &[
    "g",
    "n == 0",
    "n == 2",
    "owner == none",
    "owner == i",
    "mine[i]",
    "up[i]",
    "A[i].x",
    "A[i].Calm",
    "A[i].s0",
    "A[i].s1",
    "A[i].s2",
    "A[i].friend == i",
    "c == red",
    "exists j in A: A[j].s1",
    "forall j in A: !A[j].s2",
    "count(j in A: A[j].s1) > n",
    "count(j in A: A[j].s2) >= 3",
    "exists b in B: B[b].on",
    "owner != none and A[owner].s1",
    "bit[1]",
];
const RULED: &[&str] = &[
    "g := true",
    "g := false",
    "mine[i] := true",
    "mine[i] := false",
    "owner := i",
    "owner := none",
    "up[i] := A[i].x",
    "n := 1",
    "n += 1",
    "if n > 0 then n -= 1",
    "n := count(j in A: A[j].s2)",
    "c := blue",
    "for each j in A: up[j] := j == i",
    "n += count(j in A: does(A[j].a))",
];
const TRIGGERS: &[&str] = &[
    "A[i].a",
    "A[i].b",
    "A[i].wait",
    "any A.a",
    "A[j].t(i)",
    "any A.t(i)",
    "A[i].v(1)",
    "any A.v(k)",
    "A[1].b",
    "B.flip",
];
const INVARIANTS: &[&str] = &[
    "forall i, j in A where i != j: AG !(A[i].s2 and A[j].s2)",
    "forall i, j in A where i != j: AG(A[i].s2 -> !A[j].s1 or $)",
    "forall i in A: AG(A[i].s2 -> $)",
    "forall i in A: AG(A[i].s1 and $ -> $)",
    "forall i in A: AG($ or $ or $)",
    "AG(count(j in A: A[j].s2) <= 3)",
    "AG(count(j in A: !A[j].s0) + n <= 4)",
    "AG(exists i in A: $ or $)",
    "forall i in A: AG(allowed(A[i].a) or $)",
];
/// Name, domain, index, initial values, and audience.
const SHARED: &[(&str, &str, &str, &[&str], Audience)] = &[
    ("g", "bool", "", &["", "true", "any"], Audience::All),
    ("n", "0..2", "", &["", "1", "2"], Audience::All),
    ("c", "{red, green, blue}", "", &["", "any"], Audience::All),
    ("owner", "A", "", &["", "", "A[1]", "any"], Audience::All),
    ("mine", "bool", "i in A", &["", "", "i == 1"], Audience::Owner),
    ("up", "bool", "A", &[""], Audience::All),
    ("bit", "bool", "0..1", &[""], Audience::All),
];
const OWN: &[(&str, &str, &str, &[&str], Audience)] = &[
    ("x", "bool", "", &["", "self == 1"], Audience::Nobody),
    ("friend", "A", "", &["", "self"], Audience::Nobody),
    ("knows", "bool", "A", &[""], Audience::Nobody),
];

struct Generator {
    random: ChaCha8Rng,
    /// The variables and bound names that texts may not use.
    absent: Vec<&'static str>,
}

/// With `is_small`, the state space stays within reach of a check at size 7.
pub fn task(seed: u64, is_small: bool) -> Task {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut absent = Vec::from_iter(SHARED.iter().chain(OWN).map(|variable| variable.0).chain(["B"]));
    for _ in 0..if is_small { 4 } else { 6 } {
        absent.remove(random.random_range(0..absent.len()));
    }
    absent.extend(
        ["knows", "friend"].into_iter().filter(|name| is_small && (*name == "knows" || !seed.is_multiple_of(4))),
    );
    Generator { random, absent }.task()
}

/// Left to chance, most projects would have a fault with two agents already. Now few do.
pub fn mostly_faultless(seed: u64, is_small: bool) -> Task {
    let is_sound = |task: &Task| seed.is_multiple_of(8) || verdicts_at(task, 2)[0].name() != "error";
    (0..).map(|attempt| task(seed * 101 + attempt, is_small)).find(is_sound).unwrap()
}

pub fn describe(seed: u64, task: &Task) -> String {
    format!("seed {seed}, {:?}\n{}", task.options.settings, project::write(&task.project, None))
}

fn states(names: &[&str]) -> Vec<State> {
    names
        .iter()
        .map(|name| State { name: (*name).to_owned(), initial: *name == names[0], ..State::default() })
        .collect()
}

impl Generator {
    fn task(mut self) -> Task {
        let timing = if self.chance(0.5) { Timing::Synchronous } else { Timing::Interleaved };
        let mut templates = vec![self.main_template()];
        templates.extend((!self.absent.contains(&"B")).then(|| self.second_template()));
        let formula = self.pick(INVARIANTS, &[]).split('$').map(str::to_owned).collect::<Vec<_>>();
        let formula = formula.into_iter().reduce(|left, right| left + &self.test(GLOBAL, &[]) + &right).unwrap();
        let project = Project {
            timing,
            unfair_scheduler: true,
            constants: vec![Constant { name: "N".to_owned(), value: 2 }],
            environment: self.environment(),
            templates,
            properties: vec![Property { name: "p".to_owned(), formula, ..Property::default() }],
            ..Project::default()
        };
        let restricted = self.pick(&["a", "b", "t", "v(1)"], &[]);
        let settings =
            Vec::from_iter(self.chance(0.25).then(|| setting("A", restricted, &self.test(SEEN, &["p", "k"]))));
        Task::new(project, Options { settings, ..Options::default() }, vec!["N".to_owned()], vec![PropertyId::new(0)])
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability)
    }

    /// A text that uses none of the absent or `unbound` names, or a blank one.
    fn pick(&mut self, texts: &[&'static str], unbound: &[&str]) -> &'static str {
        let is_known = |word: &str| !self.absent.contains(&word) && !unbound.contains(&word);
        let usable =
            Vec::from_iter(texts.iter().filter(|text| text.split(|c: char| !c.is_alphanumeric()).all(is_known)));
        if usable.is_empty() { "" } else { usable[self.random.random_range(0..usable.len())] }
    }

    fn test(&mut self, atoms: &[&'static str], unbound: &[&str]) -> String {
        let atom = Some(self.pick(atoms, unbound)).filter(|atom| !atom.is_empty()).unwrap_or("true");
        match self.random.random_range(0..8) {
            0 => format!("(({atom}) {} {})", self.pick(&["and", "or", "->", "<->"], &[]), self.test(atoms, unbound)),
            1 | 2 => format!("!({atom})"),
            _ => format!("({atom})"),
        }
    }

    fn maybe_test(&mut self, probability: f64, atoms: &[&'static str], unbound: &[&str]) -> String {
        if self.chance(probability) { self.test(atoms, unbound) } else { String::new() }
    }

    fn effects(&mut self, effects: &[&'static str], unbound: &[&str]) -> String {
        let picked =
            Vec::from_iter((0..self.pick(&["", "1", "1", "1", "11"], &[]).len()).map(|_| self.pick(effects, unbound)));
        Vec::from_iter(picked.into_iter().filter(|effect| !effect.is_empty())).join("; ")
    }

    fn variables(&mut self, offered: &[(&'static str, &str, &str, &[&'static str], Audience)]) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (name, domain, per, initial, shown_to) in offered {
            let [name, domain, per, initial] = [*name, *domain, *per, self.pick(initial, &[])].map(str::to_owned);
            let is_present = !self.absent.contains(&name.as_str());
            variables.extend(is_present.then(|| Variable { name, domain, per, initial, shown_to: shown_to.clone() }));
        }
        variables
    }

    fn main_template(&mut self) -> Machine {
        let mut states = states(&["s0", "s1", "s2"]);
        states[2].is_final = self.chance(0.1);
        let actions =
            [("a", "", &["p", "k"][..]), ("b", "", &["p", "k"]), ("t", "p in A", &["k"]), ("v", "k in 0..1", &["p"])];
        let (shift, mut transitions) = (self.random.random_range(0..4), Vec::new());
        for (position, (action, parameters, unbound)) in actions.into_iter().enumerate() {
            let from = (position + shift) % 4 % 3;
            let count = if self.chance(0.2) { 2 } else { 1 };
            let mut outcomes = Vec::from_iter((0..count).map(|number| Outcome {
                to: format!("s{}", (from + 1 + number) % 3),
                condition: if self.chance(0.5) {
                    self.maybe_test(0.3, SENSED, unbound)
                } else {
                    self.maybe_test(0.3, SEEN, unbound)
                },
                effects: self.effects(DONE, unbound),
                ..Outcome::default()
            }));
            if count == 2 && self.chance(0.4) {
                outcomes[1].condition = outcomes[0].condition.clone();
                let shares = self.pick(&["0.25,3/4", "0,1"], &[]).split(',');
                outcomes.iter_mut().zip(shares).for_each(|(outcome, share)| outcome.probability = share.to_owned());
            }
            let [from, action, parameters] = [&format!("s{from}"), action, parameters].map(str::to_owned);
            let guard = self.maybe_test(0.6, SEEN, unbound);
            transitions.push(Transition { from, action, parameters, guard, outcomes, ..Transition::default() });
        }
        let (name, count, may_wait, variables) =
            ("A".to_owned(), "N".to_owned(), self.chance(0.5), self.variables(OWN));
        let named = |name: &str, text| vec![Definition { name: name.to_owned(), text }];
        let conditions = named("Calm", self.test(SEEN, &["p", "k", "Calm"]));
        let behaviours = named("Act", self.effects(DONE, &["p", "k", "Act"]));
        Machine { name, count, may_wait, variables, states, transitions, conditions, behaviours, ..Machine::default() }
    }

    fn second_template(&mut self) -> Machine {
        let transitions = Vec::from_iter([("off", "on"), ("on", "off")].map(|(from, to)| Transition {
            from: from.to_owned(),
            action: "flip".to_owned(),
            guard: self.maybe_test(0.6, &["g", "n > 0", "owner == none", "exists j in A: up[j]"], &[]),
            outcomes: vec![Outcome {
                to: to.to_owned(),
                effects: self.effects(&["g := false", "n := 0", "owner := none", "if self == 1 then n += 1"], &[]),
                ..Outcome::default()
            }],
            ..Transition::default()
        }));
        let (name, count) = ("B".to_owned(), self.pick(&["N", "N", "2", ""], &[]).to_owned());
        Machine {
            name,
            count,
            may_wait: self.chance(0.5),
            states: states(&["off", "on"]),
            transitions,
            ..Machine::default()
        }
    }

    fn environment(&mut self) -> Machine {
        let outcome = Outcome { to: "e0".to_owned(), effects: self.effects(RULED, &[]), ..Outcome::default() };
        let [from, action, parameters] = ["e0", "e", "i in A"].map(str::to_owned);
        let guard = self.test(GLOBAL, &[]);
        let transitions =
            vec![Transition { from, action, parameters, guard, outcomes: vec![outcome], ..Transition::default() }];
        let reactions = Vec::from_iter((0..self.random.random_range(0..3)).map(|_| {
            let on = self.pick(TRIGGERS, &[]);
            let unbound: &[&str] = if on.contains("[i]") || on.contains("(i)") { &[] } else { &["i"] };
            let (condition, effects) = (self.maybe_test(0.3, GLOBAL, unbound), self.effects(RULED, unbound));
            Reaction { on: on.to_owned(), condition, effects }
        }));
        let (may_wait, variables) = (self.chance(0.5), self.variables(SHARED));
        Machine { may_wait, variables, states: states(&["e0"]), transitions, reactions, ..Machine::default() }
    }
}
