//! Odds that favour an event, learnt from runs that met it (the cross-entropy method; Rubinstein, 1997).

use std::hash::{Hash, Hasher};

use brahms_model::ir::{ActivityKey, ConceptId, FrameKey};
use brahms_syntax::Span;
use rustc_hash::{FxHashMap, FxHasher};

/// The most outcomes that one draw has.
pub const WAYS: usize = 12;

/// A number for each outcome of a draw, and 0 beyond its last.
pub type Shares = [f64; WAYS];

/// A place in the model that draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    /// With whether it is a conclude's `fc`, and roughly its odds.
    Coin(Span, bool, i32),
    /// With the number of its outcomes.
    Duration(ActivityKey, usize),
    /// How a duration meets the end of another, with the set of the ways in which it can.
    Meeting(ActivityKey, u8),
    Choice(FrameKey, usize),
}

/// One draw, and what the run had come to by then.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Occasion {
    pub site: Site,
    /// Who draws, where that matters more than how far the run has come.
    pub rival: Option<ConceptId>,
    /// Which gauge is to climb next, and the height so far.
    pub leader: usize,
    pub band: i32,
    /// How many coins last fell the unlikely way.
    pub upsets: usize,
    pub who: ConceptId,
    /// A hash of which those are.
    pub which: u64,
}

const DEPTHS: usize = 7;
/// The depth at which a set is of one band.
const OF_A_BAND: usize = 3;

impl Occasion {
    /// Names for ever narrower sets of occasions. A clash only costs efficiency.
    fn sets(&self) -> [u64; DEPTHS] {
        let mut hasher = FxHasher::default();
        (self.site, self.rival).hash(&mut hasher);
        let [coarse, fine, band] = [4, 2, 0].map(|shift| (self.band >> shift) as u64);
        [
            0,
            (self.leader as u64) << 32 ^ coarse,
            fine,
            band,
            self.upsets as u64,
            self.who.0.into(),
            self.which,
        ]
        .map(|part| {
            (part, 1_u8).hash(&mut hasher);
            hasher.finish()
        })
    }
}

/// For each occasion, what to multiply the true odds by. The default leaves them alone.
#[derive(Default)]
pub struct Bias {
    factors: FxHashMap<u64, Shares>,
    /// The highest band of which enough is known. It stands for those above it.
    tops: FxHashMap<(Site, Option<ConceptId>, usize), i32>,
}

impl Bias {
    pub fn odds(&self, mut occasion: Occasion, plain: &Shares) -> Shares {
        if let Some(&top) = self.tops.get(&(occasion.site, occasion.rival, occasion.leader)) {
            occasion.band = occasion.band.min(top);
        }
        let factors = occasion.sets().into_iter().rev().find_map(|set| self.factors.get(&set));
        factors.map_or(*plain, |factors| scaled(plain, factors))
    }
}

/// The products, made to add up to 1.
pub fn scaled(odds: &Shares, factors: &Shares) -> Shares {
    let products: Shares = std::array::from_fn(|way| odds[way] * factors[way]);
    let sum: f64 = products.iter().sum();
    products.map(|product| product / sum)
}

/// How the draws fell on runs that met the event, each weighed by its true odds.
#[derive(Default)]
pub struct Lessons([FxHashMap<u64, Tally>; DEPTHS]);

struct Tally {
    first: Occasion,
    seen: Shares,
    expected: Shares,
    weights: f64,
    squares: f64,
}

/// No outcome gets less than this share of its true odds, so none is lost, and the estimate stays unbiased.
const LEAST_KEPT: f64 = 0.02;
const ENOUGH_DRAWS: f64 = 20.0;
/// Bounds the memory for a model whose occasions never repeat.
const MOST_SETS: usize = 200_000;

impl Lessons {
    pub fn add(&mut self, occasion: Occasion, plain: &Shares, way: usize, weight: f64) {
        for (tallies, set) in self.0.iter_mut().zip(occasion.sets()) {
            if tallies.len() >= MOST_SETS && !tallies.contains_key(&set) {
                return;
            }
            let new = || Tally {
                first: occasion,
                seen: [0.0; WAYS],
                expected: [0.0; WAYS],
                weights: 0.0,
                squares: 0.0,
            };
            let tally = tallies.entry(set).or_insert_with(new);
            tally.seen[way] += weight;
            tally.expected.iter_mut().zip(plain).for_each(|(sum, odds)| *sum += weight * odds);
            tally.weights += weight;
            tally.squares += weight * weight;
        }
    }

    /// Makes what has been learnt count for less than what is to come.
    pub fn fade(&mut self) {
        for tally in self.0.iter_mut().flat_map(|tallies| tallies.values_mut()) {
            tally
                .seen
                .iter_mut()
                .chain(&mut tally.expected)
                .chain([&mut tally.weights])
                .for_each(|sum| *sum /= 2.0);
            tally.squares /= 4.0;
        }
    }

    /// Each set of occasions keeps the odds of the set around it, unless its own draws differ by more than luck.
    pub fn bias(&self) -> Bias {
        let mut bias = Bias::default();
        for (depth, tallies) in self.0.iter().enumerate() {
            for (&set, tally) in tallies {
                let sets = tally.first.sets();
                let around = sets[..depth].iter().rev().find_map(|set| bias.factors.get(set));
                let own = tally.factors(around.unwrap_or(&[1.0; WAYS]));
                bias.factors.extend(own.map(|factors| (set, factors)));
            }
        }
        for Tally { first, .. } in self.0[OF_A_BAND].values().filter(|tally| tally.draws() >= ENOUGH_DRAWS) {
            let top = bias.tops.entry((first.site, first.rival, first.leader)).or_insert(first.band);
            *top = first.band.max(*top);
        }
        bias
    }
}

impl Tally {
    /// How many draws of equal weight it is worth.
    fn draws(&self) -> f64 {
        self.weights * self.weights / self.squares
    }

    fn factors(&self, around: &Shares) -> Option<Shares> {
        let [plain, seen] = [self.expected, self.seen].map(|sums| sums.map(|sum| sum / self.weights));
        let ways = plain.iter().filter(|&&odds| odds > 0.0).count();
        let inherited = scaled(&plain, around);
        // A lean to one end takes far fewer draws to learn than a whole shape does.
        let leaning = if ways > 2 {
            self.moved(inherited, with_mean_of(&seen, &inherited, &plain), 1)
        } else {
            inherited
        };
        let odds = self.moved(leaning, seen, ways - 1);
        let kept = LEAST_KEPT.max(1.0 / (self.draws() + 1.0));
        let factor = |way: usize| if way < ways { kept + (1.0 - kept) * odds[way] / plain[way] } else { 1.0 };
        (odds != inherited).then(|| std::array::from_fn(factor))
    }

    /// From some odds towards others, as far as the draws bear out (after James and Stein, 1961).
    fn moved(&self, from: Shares, to: Shares, freedom: usize) -> Shares {
        let terms = (0..WAYS).filter(|&way| self.seen[way] > 0.0);
        let gain: f64 = terms.map(|way| self.seen[way] / self.weights * (to[way] / from[way]).ln()).sum();
        // The G statistic, which luck alone makes about equal to the freedom.
        let (surprise, luck) = (2.0 * self.draws() * gain, 2.0 * freedom as f64 + 2.0);
        let trust = if surprise > luck { 1.0 - luck / surprise } else { 0.0 };
        std::array::from_fn(|way| from[way] + trust * (to[way] - from[way]))
    }
}

/// The odds, made to lean exponentially until their mean is that of `wanted`. An outcome's value is its middle quantile.
fn with_mean_of(wanted: &Shares, odds: &Shares, plain: &Shares) -> Shares {
    let values: Shares = std::array::from_fn(|way| plain[..way].iter().sum::<f64>() + plain[way] / 2.0);
    let mean = |odds: &Shares| odds.iter().zip(values).map(|(odds, value)| odds * value).sum::<f64>();
    let leaning = |slope: f64| scaled(odds, &values.map(|value| (slope * value).exp()));
    let (mut low, mut high) = (-200.0, 200.0);
    for _ in 0..20 {
        let middle = f64::midpoint(low, high);
        *(if mean(&leaning(middle)) < mean(wanted) { &mut low } else { &mut high }) = middle;
    }
    leaning(low)
}
