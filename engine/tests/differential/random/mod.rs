//! Seeded generators of small models, as the text that a user would write.

mod formulas;
mod ispl;
mod project;
pub mod protocol;

use std::sync::Arc;

use cellwright_engine::model::Model;
use cellwright_engine::source::{Options, Source};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::reference::{Graph, Table};

pub struct Dice(ChaCha8Rng);

/// What the formulas of a case may use besides CTL and knowledge.
#[derive(Clone, Copy, PartialEq)]
pub enum Logics {
    Ctl,
    /// `allowed(…)`, and now and then LTL.
    Settings,
    /// Few properties, as for synthesis, with strategies and CTL* among them.
    MixedSettings,
    Linear,
    Strategies,
}

pub struct Case {
    pub seed: u64,
    pub source: Source,
    pub model: Arc<Model>,
    /// Actions that synthesis could be asked to configure.
    pub configurable: Vec<String>,
}

impl Case {
    /// Even seeds give ISPL, odd ones a project.
    pub fn new(seed: u64, logics: Logics) -> Self {
        let mut dice = Dice::new(seed);
        let (source, configurable) = if seed.is_multiple_of(2) {
            ispl::generate(&mut dice, logics)
        } else {
            project::generate(&mut dice, logics)
        };
        Self::compiled(seed, source, configurable)
    }

    /// A project whose agents exchange messages, unless it has more states than the reference can bear.
    pub fn mailing(seed: u64, logics: Logics) -> Option<Self> {
        let mut dice = Dice::new(seed);
        let project = protocol::Protocol::random(&mut dice, true).with_properties(&mut dice, logics);
        let case =
            Self::compiled(seed, Source::Project(Box::new(project)), dice.some(&["Hub.t0", "Hub.t1", "Peer.t1"]));
        let is_small =
            |model: &Model| model.variables.len() <= 24 && Graph::up_to(model, Table::new(), 60).states.len() < 60;
        is_small(&case.model).then_some(case)
    }

    /// A project with two agents of one template, whose guards tell them apart.
    pub fn uneven(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (Source::Project(mut project), _) = project::generate(&mut dice, Logics::Settings) else { unreachable!() };
        project.templates[0].count = "2".into();
        for transition in &mut project.templates[0].transitions {
            transition.guard = dice.pick(&["", "", "self == R[1]", "self == R[2] or o", "self == R[1] or not o"]);
        }
        Self::compiled(seed, Source::Project(project), dice.some(&["R.a", "R.b"]))
    }

    fn compiled(seed: u64, source: Source, configurable: Vec<String>) -> Self {
        let mut case = Self { seed, source, model: Arc::default(), configurable };
        case.model =
            Arc::new(case.source.compile(&Options::default()).unwrap_or_else(|errors| panic!("{errors:?}\n{case}")));
        for property in &case.model.properties {
            assert!(property.formula.is_ok(), "{:?}\n{case}", property.formula);
        }
        case
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let text = match &self.source {
            Source::Ispl(text) => text.clone(),
            Source::Project(project) => cellwright_engine::project::write(project, None),
        };
        write!(f, "seed {}, configuring {:?}:\n{text}", self.seed, self.configurable)
    }
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<S: AsRef<str>>(&mut self, options: &[S]) -> String {
        options.choose(&mut self.0).expect("something to pick from").as_ref().to_owned()
    }

    /// At least one of the options, in their order.
    fn some<S: AsRef<str>>(&mut self, options: &[S]) -> Vec<String> {
        let sure = self.below(options.len());
        let chosen = options.iter().enumerate().filter(|(position, _)| *position == sure || self.one_in(2));
        chosen.map(|(_, option)| option.as_ref().to_owned()).collect()
    }

    /// A boolean combination of one or two atoms.
    fn condition<S: AsRef<str>>(&mut self, atoms: &[S]) -> String {
        match self.below(6) {
            0 => format!("({} and {})", self.pick(atoms), self.pick(atoms)),
            1 => format!("({} or {})", self.pick(atoms), self.pick(atoms)),
            2 => format!("!({})", self.pick(atoms)),
            _ => self.pick(atoms),
        }
    }
}
