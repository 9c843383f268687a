//! What each operator of a formula means, with an example that can be checked on a sample.

pub struct Operator {
    pub form: &'static str,
    pub meaning: &'static str,
    /// The file name of the sample that the example is about.
    pub sample: &'static str,
    pub example: &'static str,
}

const fn of(form: &'static str, meaning: &'static str, sample: &'static str, example: &'static str) -> Operator {
    Operator { form, meaning, sample, example }
}

/// By topic.
pub const OPERATORS: &[(&str, &[Operator])] = &[
    ("Logic", LOGIC),
    ("Time", TIME),
    ("Single runs", SINGLE_RUNS),
    ("Knowledge", KNOWLEDGE),
    ("Messages and sub-networks", MESSAGES),
    ("Config-settings", CONFIG_SETTINGS),
    ("Strategies", STRATEGIES),
    ("Budgets", BUDGETS),
    ("Probabilities", PROBABILITIES),
    ("The floor", FLOOR),
];

const LOGIC: &[Operator] = &[
    of("not p", "p is false. “!p” means the same.", "distributor", "AG not Receiver[1].collecting"),
    of("p and q", "Both are true.", "distributor", "EF(Receiver[1].trying and Receiver[2].trying)"),
    of("p or q", "At least one is true.", "distributor", "AG(Distributor.empty or Distributor.full)"),
    of(
        "p -> q",
        "If p is true, so is q. Where p is false, nothing is asked.",
        "distributor",
        "AG(go[1] -> Distributor.full)",
    ),
    of("p <-> q", "Both are true, or both are false.", "distributor", "AG(Distributor.full <-> not Distributor.empty)"),
    of(
        "forall i in T: p",
        "p is true for every agent of a template, or every value of a range. A “where” leaves some out.",
        "distributor",
        "forall i, j in Receiver where i != j: AG !(go[i] and go[j])",
    ),
    of(
        "exists i in T: p",
        "p is true for at least one.",
        "distributor",
        "EF exists i in Receiver: Receiver[i].collecting",
    ),
    of(
        "count(i in T: p)",
        "For how many p is true.",
        "distributor",
        "AG count(i in Receiver: Receiver[i].collecting) <= 1",
    ),
    of(
        "if p then a else b",
        "a where p is true, and b elsewhere.",
        "distributor",
        "AG(if go[1] then Distributor.full else true)",
    ),
];

const TIME: &[Operator] = &[
    of(
        "AG p",
        "Always: p is true at every step of every run.",
        "distributor",
        "AG !(Receiver[1].collecting and Receiver[2].collecting)",
    ),
    of(
        "AF p",
        "Eventually: every run comes to a step where p is true.",
        "distributor",
        "AG(Receiver[1].trying -> AF Receiver[1].collecting)",
    ),
    of(
        "AX p",
        "Next: p is true after the next round, whatever happens in it.",
        "distributor",
        "AG(go[1] -> AX Distributor.full)",
    ),
    of(
        "A(p U q)",
        "Until: every run comes to q, and p is true at each step before.",
        "distributor",
        "A(Distributor.empty U req[1])",
    ),
    of(
        "EF p",
        "Possibly: some run comes to p. AG EF p says that p can always still be reached.",
        "distributor",
        "AG EF Receiver[1].waiting",
    ),
    of("EG p", "On some run, p is true forever.", "distributor", "EG Receiver[1].waiting"),
    of("EX p", "Some next round makes p true.", "distributor", "EX Receiver[1].trying"),
    of(
        "E(p U q)",
        "Some run comes to q, with p true at each step before.",
        "distributor",
        "E(Receiver[2].waiting U Receiver[1].collecting)",
    ),
    of("AF<=k p", "A deadline of k rounds. It can follow any F, G or U.", "distributor", "AG(req[1] -> AF<=4 go[1])"),
];

const SINGLE_RUNS: &[Operator] = &[
    of(
        "LTL f",
        "f is true of every run. In f, X, F, G and U stand alone and nest freely.",
        "distributor",
        "LTL G F Receiver[1].trying -> G F go[1]",
    ),
    of(
        "X f, F f, G f",
        "On this run, f is true after the next round; at some time; at all times.",
        "distributor",
        "LTL G(go[1] -> X F Receiver[1].waiting)",
    ),
    of(
        "f U g",
        "On this run, g becomes true, and f is true until then.",
        "distributor",
        "LTL Distributor.empty U Distributor.full",
    ),
    of(
        "CTL* A f, CTL* E f",
        "f is true of every run, or of some. A and E can stand inside f too.",
        "distributor",
        "CTL* E G F Receiver[1].collecting",
    ),
];

const KNOWLEDGE: &[Operator] = &[
    of(
        "K(a, p)",
        "Agent a knows p: p is true in every reachable state that looks the same to it.",
        "distributor",
        "AG(go[1] -> K(Receiver[1], !go[2]))",
    ),
    of(
        "GK(g, p)",
        "Everybody in the group knows p.",
        "distributor",
        "AG(Distributor.full -> GK(Receiver, Distributor.full))",
    ),
    of(
        "DK(g, p)",
        "The group would know p if its members pooled what they see.",
        "distributor",
        "AG(go[1] -> DK({Receiver[1], Receiver[2]}, go[1]))",
    ),
    of(
        "GCK(g, p)",
        "Common knowledge: everybody knows p, knows that everybody knows it, and so on.",
        "distributor",
        "AG GCK(Receiver, !(go[1] and go[2]))",
    ),
    of(
        "O(a, p)",
        "p is true wherever agent a behaves correctly, which in an ISPL file is outside its red states.",
        "distributor",
        "O(Receiver[1], !(go[1] and go[2]))",
    ),
];

const MESSAGES: &[Operator] = &[
    of(
        "a has m from b",
        "The oldest message from b to a is m. Without “from”, any sender will do, and “any” is any message.",
        "auction",
        "AG(Bidder[1] has accept -> Auctioneer.success)",
    ),
    of(
        "a.inbox(b)",
        "The oldest message from b to a, or “empty”. “[2]” after it is the next one, and “.m.f” is a field.",
        "auction",
        "EF Auctioneer.inbox(Bidder[1]).proposal.price == 3",
    ),
    of(
        "size(a.inbox(b))",
        "How many messages from b wait for a.",
        "auction",
        "AG size(Bidder[1].inbox(Auctioneer)) <= 1",
    ),
    of(
        "a.s.t",
        "Agent a is in the state s, and the sub-network that runs there is in t.",
        "dock-booking",
        "EF Truck[1].booking.refused",
    ),
];

const CONFIG_SETTINGS: &[Operator] = &[of(
    "allowed(a.x)",
    "The settings let agent a take action x here, whether or not its guard holds.",
    "distributor",
    "AG(allowed(Receiver[1].collect) -> go[1])",
)];

const STRATEGIES: &[Operator] = &[of(
    "<A> F p",
    "The agents A can force this, whatever the others do, if they see the whole state. The goal is X, F, G or U.",
    "distributor",
    "<Receiver[1]> F Receiver[1].collecting",
)];

const BUDGETS: &[Operator] = &[
    of(
        "<A : r=6> F p",
        "The agents A can force this without ever having spent more than 6 of r. A resource that is not named is unlimited.",
        "shuttle",
        "<Shuttle : energy=6, money=3> F done",
    ),
    of("<A : r=?> F p", "The least budgets with which they can.", "shuttle", "<Shuttle : energy=?, money=?> F done"),
    of(
        "<A : T.r=6> G p",
        "Each agent of T has 6 of its own, instead of a pool. T[1].r is one agent's.",
        "patrol",
        "<Robot : Robot.energy=8> G safe",
    ),
    of(
        "<A : remaining> G p",
        "Inside another budget: with what that has left.",
        "patrol",
        "<Robot : energy=8> X <Robot : remaining> G safe",
    ),
];

const PROBABILITIES: &[Operator] = &[
    of(
        "<A> Pmax=? [F<=k p]",
        "The highest probability that the agents A can guarantee, whatever the others do. Pmin asks for the lowest.",
        "jamming",
        "<Node[1]> Pmax=? [F<=10 received == 2]",
    ),
    of(
        "<A> P>=r [G p]",
        "They can guarantee at least this probability. The brackets may combine X, F, G and U.",
        "pick-and-place",
        "<Arm> P>=0.9 [(F filled) and (G<=6 broken == 0)]",
    ),
    of(
        "Pmax=? [F p]",
        "Without agents, the best case over all choices. “P>=r” then asks that the bound holds under all choices.",
        "pick-and-place",
        "Pmax=? [F<=6 filled]",
    ),
];

const FLOOR: &[Operator] = &[
    of("at(v, X)", "The vehicle is in a place, a zone or a station.", "corridor", "EF at(Vehicle[1], bay)"),
    of("load(X)", "How many vehicles are there.", "corridor", "AG load(west_aisle) <= 1"),
    of("free(X)", "Each of its places has room for one more vehicle.", "corridor", "AG EF free(east_aisle)"),
    of("arrived(S)", "A vehicle is being served at the station.", "corridor", "AG EF arrived(Lathe)"),
    of("arrived(v)", "The vehicle is being served at its next station.", "corridor", "AF<=20 arrived(Vehicle[1])"),
    of("collision()", "Some vehicles have collided, which halts them.", "corridor", "AG not collision()"),
    of(
        "delivery(v, S, T) =?",
        "The fewest and the most rounds from leaving one station to reaching another, if nobody dawdles.",
        "corridor",
        "delivery(Vehicle[1], Dock, Lathe) =?",
    ),
];
