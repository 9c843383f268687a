//! A change to one list, in a single pass however many items it concerns.

/// Takes items out and puts others in. Both lists are in ascending order.
#[derive(Clone, Debug, PartialEq)]
pub struct Splice<T> {
    /// Positions before the change.
    removed: Vec<usize>,
    /// With their positions after the change.
    inserted: Vec<(usize, T)>,
}

pub enum Fate<T> {
    Stays,
    Goes,
    Becomes(T),
}

impl<T> Default for Splice<T> {
    fn default() -> Self {
        Self { removed: Vec::new(), inserted: Vec::new() }
    }
}

impl<T: Clone + PartialEq> Splice<T> {
    /// The positions must ascend.
    pub fn replacing(items: impl IntoIterator<Item = (usize, T)>) -> Self {
        let inserted = Vec::from_iter(items);
        Self { removed: inserted.iter().map(|(index, _)| *index).collect(), inserted }
    }

    /// Replaces the items at some ascending positions with changed copies.
    pub fn changing(list: &[T], positions: impl IntoIterator<Item = usize>, mut change: impl FnMut(&mut T)) -> Self {
        let mut splice = Self::replacing(positions.into_iter().filter_map(|at| Some((at, list.get(at)?.clone()))));
        splice.items_mut().for_each(|(_, item)| change(item));
        splice
    }

    pub fn appending(list: &[T], items: impl IntoIterator<Item = T>) -> Self {
        Self { removed: Vec::new(), inserted: (list.len()..).zip(items).collect() }
    }

    pub fn deciding(list: &[T], mut fate: impl FnMut(usize, &T) -> Fate<T>) -> Self {
        let mut splice = Self::default();
        for (index, item) in list.iter().enumerate() {
            match fate(index, item) {
                Fate::Stays => continue,
                Fate::Goes => {}
                Fate::Becomes(new) => splice.inserted.push((index + splice.inserted.len() - splice.removed.len(), new)),
            }
            splice.removed.push(index);
        }
        splice
    }

    /// Items are matched by position.
    pub fn between(old: &[T], new: &[T]) -> Self {
        let inserted = new.iter().enumerate().filter(|(index, item)| old.get(*index) != Some(item));
        Self {
            removed: (0..old.len()).filter(|index| new.get(*index) != Some(&old[*index])).collect(),
            inserted: inserted.map(|(index, item)| (index, item.clone())).collect(),
        }
    }

    /// Returns the splice that leads back.
    pub fn apply(mut self, list: &mut Vec<T>) -> Self {
        if self.is_in_place() {
            self.inserted.iter_mut().for_each(|(index, item)| std::mem::swap(item, &mut list[*index]));
            return self;
        }
        let untouched = self.removed.first().copied().into_iter().chain(self.positions().next()).min().unwrap_or(0);
        let mut inverse = Self { removed: self.positions().collect(), inserted: Vec::new() };
        let (mut removed, mut inserted) = (self.removed.into_iter().peekable(), self.inserted.into_iter().peekable());
        for (index, item) in (untouched..).zip(list.split_off(untouched)) {
            while let Some((_, new)) = inserted.next_if(|(at, _)| *at == list.len()) {
                list.push(new);
            }
            match removed.next_if_eq(&index) {
                Some(_) => inverse.inserted.push((index, item)),
                None => list.push(item),
            }
        }
        list.extend(inserted.map(|(_, new)| new));
        inverse
    }

    pub fn fits(&self, list: &[T]) -> bool {
        self.removed.last().is_none_or(|last| *last < list.len())
            && self.positions().last().is_none_or(|last| last < list.len() - self.removed.len() + self.inserted.len())
    }

    /// Whether it only replaces items, each with one that is alike.
    pub fn keeps(&self, list: &[T], is_alike: impl Fn(&T, &T) -> bool) -> bool {
        self.is_in_place() && self.inserted.iter().all(|(index, new)| is_alike(&list[*index], new))
    }

    /// Whether it only replaces items and adds others at the end.
    pub fn keeps_positions(&self) -> bool {
        self.positions().take(self.removed.len()).eq(self.removed.iter().copied())
    }

    pub fn is_idle(&self, list: &[T]) -> bool {
        self.keeps(list, T::eq)
    }

    /// What is put at a position.
    pub fn get(&self, index: usize) -> Option<&T> {
        self.inserted.binary_search_by_key(&index, |(at, _)| *at).ok().map(|found| &self.inserted[found].1)
    }

    /// Of what is put in.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.inserted.iter().map(|(index, _)| *index)
    }

    pub fn items_mut(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        self.inserted.iter_mut().map(|(index, item)| (*index, item))
    }

    fn is_in_place(&self) -> bool {
        self.positions().eq(self.removed.iter().copied())
    }
}

impl<T> Fate<T> {
    pub fn unless(goes: bool) -> Self {
        if goes { Self::Goes } else { Self::Stays }
    }
}
