//! Upward-closed sets of vectors, held as their minimal points.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

/// Points that stand one after the other, while they are gathered.
pub type Cells = SmallVec<[i64; 8]>;

/// Inserting points one by one beats merging if the set has this many times as many.
const FEW: usize = 8;

/// No point is at or below another in every component. The points are in lexicographic order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Antichain {
    width: usize,
    /// Most sets have one point, which should need no allocation.
    cells: SmallVec<[i64; 2]>,
}

pub fn is_at_most(one: &[i64], other: &[i64]) -> bool {
    one.iter().zip(other).all(|(one, other)| one <= other)
}

/// The point that has a value on one axis, and `floor` on the others.
pub fn on_axis(width: usize, axis: usize, value: i64, floor: i64) -> impl Iterator<Item = i64> {
    (0..width).map(move |other| if other == axis { value } else { floor })
}

impl Antichain {
    /// `width` must not be 0.
    pub fn empty(width: usize) -> Self {
        Self { width, cells: SmallVec::new() }
    }

    /// Everything at or above `floor` in each component.
    pub fn whole(width: usize, floor: i64) -> Self {
        Self { width, cells: smallvec![floor; width] }
    }

    /// What lies at or above any of the points, which stand one after the other in `cells`.
    pub fn above(width: usize, cells: &[i64]) -> Self {
        if width == 1 {
            return Self { width, cells: cells.iter().copied().min().into_iter().collect() };
        }
        if cells.len() <= width {
            return Self { width, cells: SmallVec::from_slice(cells) };
        }
        let mut points: Vec<&[i64]> = cells.chunks_exact(width).collect();
        // The points mostly come as a few sorted runs, which the stable sort only merges.
        points.sort();
        let mut kept = SmallVec::<[i64; 2]>::new();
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
        let candidates = self.candidates(|axis, own| own <= point[axis]);
        candidates.map(|index| self.point(index)).find(|own| is_at_most(own, point))
    }

    /// Positions outside which no point passes a test on every axis. With a value, the test must pass all lower ones.
    pub fn candidates(&self, passes: impl Fn(usize, i64) -> bool) -> Range<usize> {
        if self.width != 2 {
            return 0..self.len();
        }
        let (stairs, _) = self.cells.as_chunks();
        stairs.partition_point(|[_, y]| !passes(1, *y))..stairs.partition_point(|[x, _]| passes(0, *x))
    }

    pub fn contains(&self, point: &[i64]) -> bool {
        self.below(point).is_some()
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.points().all(|point| self.contains(point))
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut cells = Cells::from_slice(&self.cells);
        cells.extend_from_slice(&other.cells);
        Self::above(self.width, &cells)
    }

    /// The union, in a time that follows the other set's size if that is small.
    pub fn absorb(&mut self, other: &Self) {
        if self.width != 2 || other.len() * FEW > self.len() {
            *self = self.union(other);
            return;
        }
        for point in other.points().filter(|point| !self.contains(point)).collect::<Vec<_>>() {
            let (stairs, _) = self.cells.as_chunks();
            let start = stairs.partition_point(|[x, _]| *x < point[0]);
            let end = start + stairs[start..].partition_point(|[_, y]| *y >= point[1]);
            self.cells.drain(2 * start..2 * end);
            self.cells.insert_from_slice(2 * start, point);
        }
    }

    /// What lies above those of the points that the other set lacks.
    pub fn beyond(&self, other: &Self) -> Self {
        let cells = self.points().filter(|point| !other.contains(point)).flatten().copied().collect();
        Self { width: self.width, cells }
    }

    pub fn intersect_with(&mut self, other: &Self) {
        if self.len() == 1 && other.len() == 1 {
            self.cells.iter_mut().zip(&other.cells).for_each(|(own, other)| *own = (*own).max(*other));
        } else if self.is_empty() || other.is_empty() {
            self.cells.clear();
        } else {
            let corners = if self.width == 2 { self.corners_in_plane(other) } else { self.corners(other) };
            *self = Self::above(self.width, &corners);
        }
    }

    /// The image under a function that writes a point's image, or says that it has none.
    pub fn map(&self, width: usize, mut image: impl FnMut(&[i64], &mut [i64]) -> bool) -> Self {
        let (mut cells, mut mapped) = (Cells::with_capacity(self.len() * width), Cells::from_elem(0, width));
        for point in self.points() {
            if image(point, &mut mapped) {
                cells.extend_from_slice(&mapped);
            }
        }
        Self::above(width, &cells)
    }

    /// The negations of the vectors that are not in the set. No vector is below `floor` in this set,
    /// or below `new_floor` in the result.
    pub fn mirrored_complement(&self, floor: i64, new_floor: i64) -> Self {
        self.outside(0..self.len(), floor, new_floor)
    }

    /// The mirrored complement of what lies above some of the points. Halving keeps most intersections small.
    fn outside(&self, points: Range<usize>, floor: i64, new_floor: i64) -> Self {
        match points.len() {
            0 => Self::whole(self.width, new_floor),
            1 => {
                let raised = self.point(points.start).iter().enumerate().filter(|(_, value)| **value > floor);
                let short_of = raised.flat_map(|(axis, value)| on_axis(self.width, axis, 1 - value, new_floor));
                Self::above(self.width, &Cells::from_iter(short_of))
            }
            _ => {
                let middle = points.start.midpoint(points.end);
                let mut outside = self.outside(points.start..middle, floor, new_floor);
                outside.intersect_with(&self.outside(middle..points.end, floor, new_floor));
                outside
            }
        }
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

    /// The steps that can form a corner with the other staircase. Of those wholly to its left only the last can,
    /// and of those wholly below it only the first.
    fn stairs_beside(&self, other: &Self) -> &[i64] {
        let (stairs, _) = self.cells.as_chunks();
        let (leftmost, lowest) = (other.cells[0], other.cells[other.cells.len() - 1]);
        let start = stairs.partition_point(|[x, _]| *x <= leftmost).saturating_sub(1);
        let last = start + stairs[start..].partition_point(|[_, y]| *y > lowest);
        stairs[start..stairs.len().min(last + 1)].as_flattened()
    }

    /// Walks down both staircases, always on the one that is higher.
    fn corners_in_plane(&self, other: &Self) -> Vec<i64> {
        let (mut left, mut right, mut cells) = (self.stairs_beside(other), other.stairs_beside(self), Vec::new());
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
