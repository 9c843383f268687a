//! Undo and redo, for anything whose steps can be turned round.

pub struct History<Step> {
    /// The newest last.
    pub past: Vec<Step>,
    future: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Back,
    Forward,
}

impl<Step> History<Step> {
    pub fn new() -> Self {
        Self { past: Vec::new(), future: Vec::new() }
    }

    /// A new edit, after which nothing can be redone.
    pub fn record(&mut self, step: Step) {
        self.past.push(step);
        self.future.clear();
    }

    pub fn can_go(&self, way: Way) -> bool {
        !if way == Way::Back { &self.past } else { &self.future }.is_empty()
    }

    /// `take` carries out the nearest step and returns the one that leads back.
    pub fn go(&mut self, way: Way, take: impl FnOnce(Step) -> Step) {
        match way {
            Way::Back => self.future.extend(self.past.pop().map(take)),
            Way::Forward => self.past.extend(self.future.pop().map(take)),
        }
    }

    pub fn steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.past.iter_mut().chain(&mut self.future)
    }

    pub fn forget_future(&mut self) {
        self.future.clear();
    }
}
