//! Upward-closed sets of vectors, held as their minimal points.

/// No point is at or below another in every component. The points are in lexicographic order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Antichain {
    width: usize,
    cells: Vec<i64>,
}

pub fn is_at_most(one: &[i64], other: &[i64]) -> bool {
    one.iter().zip(other).all(|(one, other)| one <= other)
}

impl Antichain {
    /// `width` must not be 0.
    pub fn empty(width: usize) -> Self {
        Self { width, cells: Vec::new() }
    }

    /// Everything at or above `floor` in each component.
    pub fn whole(width: usize, floor: i64) -> Self {
        Self { width, cells: vec![floor; width] }
    }

    /// What lies at or above any of the points, which stand one after the other in `cells`.
    pub fn above(width: usize, mut cells: Vec<i64>) -> Self {
        if cells.len() <= width {
            return Self { width, cells };
        }
        if width == 1 {
            cells = Vec::from_iter(cells.into_iter().min());
            return Self { width, cells };
        }
        let mut points: Vec<&[i64]> = cells.chunks_exact(width).collect();
        points.sort_unstable();
        let mut kept: Vec<i64> = Vec::new();
        // In a plane, the last point that was kept is the only one that can lie below the next.
        let rivals = if width == 2 { 1 } else { usize::MAX };
        for point in points {
            if !kept.rchunks_exact(width).take(rivals).any(|earlier| is_at_most(earlier, point)) {
                kept.extend_from_slice(point);
            }
        }
        Self { width, cells: kept }
    }

    pub fn len(&self) -> usize {
        self.cells.len() / self.width
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn cells(&self) -> &[i64] {
        &self.cells
    }

    pub fn points(&self) -> std::slice::ChunksExact<'_, i64> {
        self.cells.chunks_exact(self.width)
    }

    pub fn point(&self, index: usize) -> &[i64] {
        &self.cells[index * self.width..][..self.width]
    }

    /// The first minimal point at or below this one.
    pub fn below(&self, point: &[i64]) -> Option<&[i64]> {
        self.points().find(|own| is_at_most(own, point))
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        self.below(point).is_some()
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::above(self.width, [&self.cells[..], &other.cells].concat())
    }

    pub fn assign(&mut self, other: &Self) {
        self.cells.clone_from(&other.cells);
    }

    pub fn intersect_with(&mut self, other: &Self) {
        if self.len() == 1 && other.len() == 1 {
            self.cells.iter_mut().zip(&other.cells).for_each(|(own, other)| *own = (*own).max(*other));
        } else if self.is_empty() || other.is_empty() {
            self.cells.clear();
        } else {
            let corners = if self.width == 2 { self.corners_in_plane(other) } else { self.corners(other) };
            *self = Self::above(self.width, corners);
        }
    }

    /// The image under a function that writes a point's image, or says that it has none.
    pub fn map(&self, width: usize, mut image: impl FnMut(&[i64], &mut [i64]) -> bool) -> Self {
        let (mut cells, mut mapped) = (Vec::with_capacity(self.len() * width), vec![0; width]);
        for point in self.points() {
            if image(point, &mut mapped) {
                cells.extend_from_slice(&mapped);
            }
        }
        Self::above(width, cells)
    }

    /// The negations of the vectors that are not in the set. No vector is below `floor` in this set,
    /// or below `new_floor` in the result.
    pub fn mirrored_complement(&self, floor: i64, new_floor: i64) -> Self {
        let mut outside = Self::whole(self.width, new_floor);
        for point in self.points() {
            let short_of = |(axis, value): (usize, &i64)| {
                let value = *value;
                (0..self.width).map(move |other| if other == axis { 1 - value } else { new_floor })
            };
            let cells = point.iter().enumerate().filter(|(_, value)| **value > floor).flat_map(short_of);
            outside.intersect_with(&Self::above(self.width, cells.collect()));
        }
        outside
    }

    fn corners(&self, other: &Self) -> Vec<i64> {
        let (inside, outside): (Vec<&[i64]>, _) = other.points().partition(|point| self.contains(point));
        let mut cells = inside.concat();
        for own in self.points() {
            if other.contains(own) {
                cells.extend_from_slice(own);
            } else {
                cells.extend(outside.iter().flat_map(|point| own.iter().zip(*point).map(|(a, b)| *a.max(b))));
            }
        }
        cells
    }

    /// Walks down both staircases, always on the one that is higher.
    fn corners_in_plane(&self, other: &Self) -> Vec<i64> {
        let (mut left, mut right, mut cells) = (&self.cells[..], &other.cells[..], Vec::new());
        while let ([x, y, after_left @ ..], [u, v, after_right @ ..]) = (left, right) {
            cells.extend([*x.max(u), *y.max(v)]);
            if y >= v {
                left = after_left;
            } else {
                right = after_right;
            }
        }
        cells
    }
}
