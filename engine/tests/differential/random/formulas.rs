//! Random formulas, in the syntax that projects and ISPL have in common.

use super::{Dice, Logics};

pub struct Vocabulary {
    pub logics: Logics,
    pub atoms: Vec<String>,
    pub agents: Vec<String>,
    pub groups: Vec<String>,
    /// Deadlines, `<->` and `allowed` are not part of ISPL files.
    pub is_project: bool,
}

impl Vocabulary {
    pub fn property(&self, dice: &mut Dice) -> String {
        match self.logics {
            Logics::Linear if dice.one_in(2) => format!("CTL* {}", self.quantified(dice, 3)),
            Logics::Linear => format!("LTL {}", self.path(dice, 3)),
            Logics::Settings if dice.one_in(8) => format!("LTL {}", self.path(dice, 2)),
            Logics::MixedSettings if dice.one_in(3) => {
                format!("CTL* {}{}", dice.pick(&["", "!"]), self.quantified(dice, 2))
            }
            _ if dice.one_in(3) => format!("AG({})", self.state(dice, 2)),
            _ => self.state(dice, 3),
        }
    }

    fn state(&self, dice: &mut Dice, depth: usize) -> String {
        if depth == 0 || dice.one_in(8) {
            return format!("{}({})", dice.pick(&["", "!"]), dice.pick(&self.atoms));
        }
        let (left, right) = (self.state(dice, depth - 1), self.state(dice, depth - 1));
        let is_strategic = matches!(self.logics, Logics::Strategies | Logics::MixedSettings) && !dice.one_in(3);
        let who = if is_strategic { format!("<{}>", dice.pick(&self.groups)) } else { dice.pick(&["A", "E"]) };
        match dice.below(10) {
            0 => format!("!({left})"),
            1 | 2 => self.joined(dice, &left, &right),
            3 => format!("K({}, {left})", dice.pick(&self.agents)),
            4 => format!("{}({}, {left})", dice.pick(&["GK", "DK", "GCK"]), dice.pick(&self.groups)),
            5 => format!("{who}X({left})"),
            6 => format!("{who}(({left}) U{} ({right}))", self.deadline(dice)),
            _ => format!("{who}{}{}({left})", dice.pick(&["F", "G"]), self.deadline(dice)),
        }
    }

    fn quantified(&self, dice: &mut Dice, depth: usize) -> String {
        format!("({}({}))", dice.pick(&["A", "E"]), self.path(dice, depth))
    }

    fn path(&self, dice: &mut Dice, depth: usize) -> String {
        if depth == 0 {
            return self.state(dice, 0);
        }
        let (left, right) = (self.path(dice, depth - 1), self.path(dice, depth / 2));
        match dice.below(9) {
            0 => format!("!({left})"),
            1 | 2 => self.joined(dice, &left, &right),
            3 => format!("K({}, {})", dice.pick(&self.agents), self.state(dice, 0)),
            4 => format!("X({left})"),
            5 => format!("(({left}) U ({right}))"),
            6 if dice.one_in(2) => format!("(G(F({})) {} ({left}))", self.state(dice, 0), dice.pick(&["and", "->"])),
            _ => format!("{}{}({left})", dice.pick(&["F", "G"]), self.deadline(dice)),
        }
    }

    fn joined(&self, dice: &mut Dice, left: &str, right: &str) -> String {
        let operators = ["and", "or", "->", "<->"];
        format!("(({left}) {} ({right}))", dice.pick(&operators[..3 + usize::from(self.is_project)]))
    }

    fn deadline(&self, dice: &mut Dice) -> String {
        if self.is_project && dice.one_in(4) { format!("<={} ", dice.below(3)) } else { String::new() }
    }
}
