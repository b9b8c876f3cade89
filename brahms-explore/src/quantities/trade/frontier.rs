//! The pairs of costs that can be guaranteed: a convex curve, and all that is above it or to its right.

/// The second objective's cost, and then the first's.
pub type Point = [f64; 2];

/// The corners, from left to right and ever lower. With none, nothing finite can be guaranteed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frontier(pub Vec<Point>);

impl Frontier {
    /// All that a toss among these gives.
    pub fn hull(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points: Vec<Point> =
            points.into_iter().filter(|it| it[0].is_finite() && it[1].is_finite()).collect();
        points.sort_by(|left, right| left[0].total_cmp(&right[0]).then(left[1].total_cmp(&right[1])));
        let mut corners: Vec<Point> = Vec::new();
        for point in points {
            if corners.last().is_some_and(|last| last[1] <= point[1]) {
                continue;
            }
            while let [.., before, last] = corners[..]
                && last[1] >= between(before, point, last[0])
            {
                corners.pop();
            }
            corners.push(point);
        }
        Self(corners)
    }

    /// What can be guaranteed in both.
    pub fn meet(&self, other: &Self) -> Self {
        let (Some(own), Some(theirs)) = (self.0.first(), other.0.first()) else { return Self::default() };
        let start = own[0].max(theirs[0]);
        let mut places: Vec<f64> =
            self.0.iter().chain(&other.0).map(|it| it[0]).filter(|&it| it >= start).collect();
        places.sort_by(f64::total_cmp);
        let heights: Vec<_> = places.into_iter().map(|x| (x, self.at(x), other.at(x))).collect();
        let crossings = heights.windows(2).filter_map(|pair| {
            let [before, after] = [0, 1].map(|end| pair[end].1 - pair[end].2);
            let along = before / (before - after);
            let part = |from: f64, to: f64| from + along * (to - from);
            (before * after < 0.0).then(|| [part(pair[0].0, pair[1].0), part(pair[0].1, pair[1].1)])
        });
        Self::hull(heights.iter().map(|&(x, own, theirs)| [x, own.max(theirs)]).chain(crossings))
    }

    /// The mean of some, by their odds (a Minkowski sum).
    pub fn mean<'a>(parts: impl Iterator<Item = (&'a Self, f64)>) -> Self {
        let (mut start, mut edges) = ([0.0; 2], Vec::new());
        for (Self(corners), odds) in parts {
            let Some(first) = corners.first() else { return Self::default() };
            start = [0, 1].map(|axis| start[axis] + odds * first[axis]);
            edges.extend(
                corners.windows(2).map(|ends| [0, 1].map(|axis| odds * (ends[1][axis] - ends[0][axis]))),
            );
        }
        edges.sort_by(|left: &Point, right| (left[1] / left[0]).total_cmp(&(right[1] / right[0])));
        let later = edges.into_iter().scan(start, |at, edge| {
            *at = [at[0] + edge[0], at[1] + edge[1]];
            Some(*at)
        });
        Self::hull([start].into_iter().chain(later))
    }

    pub fn shift(&mut self, by: Point) {
        self.0.iter_mut().for_each(|point| *point = [point[0] + by[0], point[1] + by[1]]);
    }

    /// Drops corners where that raises it by at most `most`, and gives the most by which it rose.
    pub fn thin(&mut self, most: f64) -> f64 {
        let (corners, mut risen) = (&self.0, 0.0_f64);
        let Some(last) = corners.len().checked_sub(1).filter(|&last| last > 1) else { return 0.0 };
        let (mut is_kept, mut stretches) = (vec![true; corners.len()], vec![(0, last)]);
        while let Some((from, to)) = stretches.pop() {
            let depth = |at: usize| between(corners[from], corners[to], corners[at][0]) - corners[at][1];
            match (from + 1..to).max_by(|&left, &right| depth(left).total_cmp(&depth(right))) {
                Some(deepest) if depth(deepest) > most => stretches.extend([(from, deepest), (deepest, to)]),
                Some(deepest) => {
                    risen = risen.max(depth(deepest));
                    is_kept[from + 1..to].fill(false);
                }
                None => {}
            }
        }
        let mut is_kept = is_kept.into_iter();
        self.0.retain(|_| is_kept.next() == Some(true));
        risen
    }

    /// The least first cost, when the second may be this much.
    pub fn at(&self, x: f64) -> f64 {
        let after = self.0.partition_point(|point| point[0] <= x);
        match (after.checked_sub(1).map(|index| self.0[index]), self.0.get(after)) {
            (None, _) => f64::INFINITY,
            (Some(last), None) => last[1],
            (Some(before), Some(&after)) => between(before, after, x),
        }
    }

    /// The most by which it is above a point of the other, once that is moved a little to the right.
    pub fn excess(&self, other: &Self, little: f64) -> f64 {
        other.0.iter().map(|point| self.at(point[0] + little) - point[1]).fold(0.0, f64::max)
    }
}

/// The height of the line through two points.
pub fn between(left: Point, right: Point, x: f64) -> f64 {
    left[1] + (right[1] - left[1]) * ((x - left[0]) / (right[0] - left[0]))
}
