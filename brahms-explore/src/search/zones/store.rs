//! The stored zones, of which only the largest of each situation are explored.

use rustc_hash::FxHashMap;

use super::zone::includes;

#[derive(Default)]
pub struct Store {
    pub states: Vec<State>,
    bounds: Vec<i64>,
    /// By situation, its states that no other includes.
    largest: Vec<Vec<(Summary, u32)>>,
    /// The states by the hash of their situation and zone.
    index: hashbrown::HashTable<u32>,
    /// By situation, the state that takes in each zone for which there is no room.
    hulls: FxHashMap<u32, u32>,
}

pub struct State {
    pub situation: u32,
    bounds: std::ops::Range<usize>,
    hash: u64,
    /// A state that was found later, and includes it.
    pub covered_by: Option<u32>,
}

pub enum Found {
    Equal(u32),
    Included(u32),
    /// With the states that it includes.
    New(u32, Vec<u32>),
    NoRoom,
}

/// Which zones of a situation have a state of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Every,
    Largest,
    One,
    NoMore,
}

/// Sums of bounds, none of which is smaller for a larger zone. They rule out most inclusions at a glance.
type Summary = [f32; 16];

impl Store {
    pub fn zone(&self, state: u32) -> &[i64] {
        &self.bounds[self.states[state as usize].bounds.clone()]
    }

    pub fn insert(&mut self, situation: u32, zone: &[i64], room: Room) -> Found {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (situation, zone));
        let is_equal = |&it: &u32| self.states[it as usize].situation == situation && self.zone(it) == zone;
        if let Some(&equal) = self.index.find(hash, is_equal) {
            return Found::Equal(equal);
        }
        let (number, mut covered) = (self.states.len() as u32, Vec::new());
        if room != Room::Every {
            self.largest.resize_with(self.largest.len().max(situation as usize + 1), Vec::new);
            let (own, mut largest) = (summary(zone), std::mem::take(&mut self.largest[situation as usize]));
            let at_least = |large: &Summary, small: &Summary| {
                large.iter().zip(small).fold(true, |all, (a, b)| all & (a >= b))
            };
            if let Some(place) =
                largest.iter().rposition(|(its, it)| at_least(its, &own) && includes(self.zone(*it), zone))
            {
                // One that includes a zone is likely to include the next.
                let (last, including) = (largest.len() - 1, largest[place].1);
                largest.swap(place, (place + last).div_ceil(2));
                self.largest[situation as usize] = largest;
                return Found::Included(including);
            }
            let replaces = || largest.iter().all(|(_, it)| includes(zone, self.zone(*it)));
            if room == Room::NoMore || (room == Room::One && !replaces()) {
                self.largest[situation as usize] = largest;
                return Found::NoRoom;
            }
            let smaller =
                largest.extract_if(.., |(its, it)| at_least(&own, its) && includes(zone, self.zone(*it)));
            covered.extend(smaller.map(|(_, it)| it));
            covered.iter().for_each(|&it| self.states[it as usize].covered_by = Some(number));
            largest.push((own, number));
            self.largest[situation as usize] = largest;
        }
        self.push(situation, zone, hash);
        self.index.insert_unique(hash, number, |&it| self.states[it as usize].hash);
        Found::New(number, covered)
    }

    /// The state of the least zone that includes this one and the others that found no room. It may be new.
    pub fn hull(&mut self, situation: u32, zone: &[i64], is_explored: impl Fn(u32) -> bool) -> u32 {
        let hull = match self.hulls.get(&situation).copied() {
            Some(hull) if !is_explored(hull) || includes(self.zone(hull), zone) => hull,
            Some(hull) => self.push(situation, &Vec::from(self.zone(hull)), 0),
            None => self.push(situation, zone, 0),
        };
        self.hulls.insert(situation, hull);
        let bounds = &mut self.bounds[self.states[hull as usize].bounds.clone()];
        bounds.iter_mut().zip(zone).for_each(|(bound, other)| *bound = (*bound).max(*other));
        hull
    }

    fn push(&mut self, situation: u32, zone: &[i64], hash: u64) -> u32 {
        let bounds = self.bounds.len()..self.bounds.len() + zone.len();
        self.states.push(State { situation, bounds, hash, covered_by: None });
        self.bounds.extend_from_slice(zone);
        self.states.len() as u32 - 1
    }
}

fn summary(zone: &[i64]) -> Summary {
    let size = zone.len().isqrt();
    let mut sums = [0_i64; 16];
    for (row, bounds) in zone.chunks_exact(size).enumerate() {
        for (other, &bound) in bounds.iter().enumerate() {
            // Bounds on one timer and on its neighbours differ most from zone to zone.
            let place = if row > other { (row + other) % 8 } else { 8 + (row + other) % 8 };
            sums[place] += bound.clamp(-1 << 42, 1 << 42);
        }
    }
    sums.map(|sum| sum as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_largest_zones_of_a_situation_are_kept() {
        let (mut store, window) = (Store::default(), |least: i64, most| [0, -least, most, 0]);
        assert!(matches!(store.insert(1, &window(2, 5), Room::Largest), Found::New(0, _)));
        assert!(matches!(store.insert(1, &window(3, 4), Room::Largest), Found::Included(0)));
        assert!(matches!(store.insert(2, &window(3, 4), Room::Largest), Found::New(1, _)));
        assert!(
            matches!(store.insert(1, &window(1, 5), Room::Largest), Found::New(2, covered) if covered == [0])
        );
        assert!(matches!(store.insert(1, &window(2, 5), Room::Largest), Found::Equal(0)));
        assert!(matches!(store.insert(1, &window(3, 4), Room::Every), Found::New(3, _)));
    }

    #[test]
    fn a_hull_grows_in_place_until_it_is_explored() {
        let (mut store, window) = (Store::default(), |least: i64, most| [0, -least, most, 0]);
        assert!(matches!(store.insert(1, &window(1, 2), Room::One), Found::New(0, _)));
        assert!(matches!(store.insert(1, &window(4, 5), Room::One), Found::NoRoom));
        assert_eq!([window(4, 5), window(7, 8)].map(|it| store.hull(1, &it, |_| false)), [1, 1]);
        assert_eq!([window(6, 6), window(9, 9)].map(|it| store.hull(1, &it, |_| true)), [1, 2]);
        assert_eq!([store.zone(1), store.zone(2)], [window(4, 8), window(4, 9)]);
    }
}
