//! A chooser that draws by other odds than the model's, and keeps count of how much that favours the run.

use std::hash::BuildHasher;

use brahms_model::ir::{ConceptId, Time};
use brahms_semantics::{Chooser, Draw, DrawKind, FreeChoice, RandomDuration, Ranker, System};
use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::gauge::{Extent, Gauge, Number};
use super::landmarks::{Ends, Landmarks};
use super::lengths::Lengths;
use super::odds::{Bias, Lessons, Occasion, Shares, Site, WAYS, scaled};
use crate::seeded::Seeded;

/// An outcome with odds up to this is an upset.
const UNLIKELY: f64 = 0.2;
const MOST_BANDS: f64 = 400.0;

/// How the runs of one batch are drawn.
pub struct Method<'a> {
    /// Each run takes one at random. There is one for each gauge, and one for none, or the way to the event that is
    /// learnt first would crowd out the others.
    pub approaches: Vec<Approach>,
    pub gauges: Vec<Gauge<'a>>,
    /// Those whose extents are to be noted.
    pub numbers: Vec<Number<'a>>,
    /// The most that a plain run was seen to make.
    pub usual_draws: u64,
    pub landmarks: Landmarks,
    /// Whether those are still to be found.
    pub is_surveying: bool,
}

#[derive(Default)]
pub struct Approach {
    /// The one that it makes climb first, if there is one with this index.
    pub gauge: usize,
    pub bias: Bias,
    pub manner: Manner,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Manner {
    Biased,
    /// Each run tries wild odds of its own for a stretch.
    Scout,
    #[default]
    Plain,
}

/// What the draws of one run came to. A weight is the log of its true odds over those that it was drawn by.
#[derive(Default)]
pub struct Course {
    pub approach: usize,
    own_weight: f64,
    /// What that would be under each approach's bias.
    weights: Vec<f64>,
    manner: Manner,
    pub draws: u64,
    /// Noted only for a survey.
    pub ends: Ends,
    pub has_wide_durations: bool,
    /// Each new height, with the weight until then.
    pub ladder: Vec<(f64, f64)>,
    /// The highest reading of each gauge.
    pub peaks: Vec<f64>,
    pub extents: Vec<Option<Extent>>,
}

impl Course {
    pub fn weight(&self) -> f64 {
        if self.manner == Manner::Biased { self.weight_by_biases() } else { self.own_weight }
    }

    /// Any of them might have drawn it (the balance heuristic; Veach and Guibas, 1995).
    pub fn weight_by_biases(&self) -> f64 {
        let least = self.weights.iter().copied().fold(f64::INFINITY, f64::min);
        least
            - (self.weights.iter().map(|it| (least - it).exp()).sum::<f64>() / self.weights.len() as f64).ln()
    }
}

/// Where a run that is made again is to be noted, with what weight, and up to what height.
pub struct Pupil<'a> {
    pub lessons: &'a mut Lessons,
    pub weight: f64,
    pub height: f64,
}

pub struct Biased<'a> {
    method: &'a Method<'a>,
    plain: Seeded,
    scout: Option<Scout>,
    upsets: FxHashSet<u64>,
    which: u64,
    /// Of each gauge, and the odds under each approach, at the latest draw.
    readings: Vec<f64>,
    biased: Vec<Shares>,
    pub pupil: Option<Pupil<'a>>,
    pub course: Course,
}

struct Scout {
    draws: std::ops::Range<u64>,
    /// At 0 all outcomes are equally likely. Above it, `salt` has each site lean to its first or its last.
    lean: f64,
    salt: u64,
    /// Whether it tries meetings, and whether it tries the other draws.
    tries: [bool; 2],
}

impl<'a> Biased<'a> {
    pub fn new(method: &'a Method<'a>, seed: u64) -> Self {
        let mut plain = Seeded::new(seed);
        let approach = plain.0.random_range(0..method.approaches.len());
        let manner = method.approaches[approach].manner;
        let scout = (manner == Manner::Scout).then(|| {
            let (random, usual) = (&mut plain.0, method.usual_draws);
            // A stretch may begin before the run, or the first draws would seldom be in one.
            let length: u64 = 4 << random.random_range(0..6);
            let end = random.random_range(1..=usual + length);
            let draws = match random.random_range(0..3) {
                0 => 0..2 * usual + 1000,
                _ => end.saturating_sub(length)..end,
            };
            let lean = [0.0, 0.0, 2.0, 5.0][random.random_range(0..4)];
            let tries =
                [[false, true], [false, true], [true, true], [true, false]][random.random_range(0..4)];
            Scout { draws, lean, salt: random.random(), tries }
        });
        let (weights, extents) = (vec![0.0; method.approaches.len()], vec![None; method.numbers.len()]);
        let course = Course {
            approach,
            manner,
            weights,
            extents,
            peaks: vec![0.0; method.gauges.len()],
            ..Course::default()
        };
        let (upsets, readings, biased) = Default::default();
        Self { method, plain, scout, upsets, which: 0, readings, biased, pupil: None, course }
    }

    /// Reads the numbers.
    pub fn look(&mut self, system: &System) {
        let (Method { gauges, numbers, approaches, .. }, course) = (self.method, &mut self.course);
        numbers.iter().zip(&mut course.extents).for_each(|(number, extent)| number.extend(extent, system));
        self.readings.clear();
        self.readings.extend(gauges.iter().map(|gauge| gauge.read(system)));
        course.peaks.iter_mut().zip(&self.readings).for_each(|(peak, &reading)| *peak = peak.max(reading));
        let (_, height) = Gauge::progress(gauges, &self.readings, approaches[course.approach].gauge);
        if course.ladder.last().is_none_or(|top| height > top.0) {
            course.ladder.push((height, course.own_weight));
        }
        self.pupil.take_if(|pupil| height >= pupil.height);
    }

    fn draw(&mut self, system: &System, site: Site, who: ConceptId, plain: Shares) -> usize {
        self.look(system);
        let Method { gauges, approaches, usual_draws, .. } = self.method;
        let occasion = |approach: &Approach| {
            let (leader, height) = Gauge::progress(gauges, &self.readings, approach.gauge);
            let band = height.clamp(-MOST_BANDS, MOST_BANDS).floor() as i32;
            Occasion {
                site,
                rival: (gauges.len() > 1).then_some(who),
                leader,
                band,
                upsets: self.upsets.len(),
                who,
                which: self.which,
            }
        };
        // Odds that keep a run from ending are given up.
        let is_too_long = self.course.draws > 100 * usual_draws + 10_000;
        self.biased.clear();
        self.biased.extend(
            approaches.iter().map(|it| if is_too_long { plain } else { it.bias.odds(occasion(it), &plain) }),
        );
        let odds = match &self.scout {
            Some(scout) if scout.draws.contains(&self.course.draws) => scout.odds(site, who, &plain),
            _ if self.course.manner == Manner::Biased => self.biased[self.course.approach],
            _ => plain,
        };
        let mut rest = self.plain.0.random::<f64>();
        let last = odds.iter().rposition(|&odds| odds > 0.0).unwrap_or(0);
        let is_drawn = |&way: &usize| {
            rest -= odds[way];
            rest < 0.0
        };
        let way = (0..last).find(is_drawn).unwrap_or(last);
        self.course.draws += 1;
        self.course.own_weight += (plain[way] / odds[way]).ln();
        self.course
            .weights
            .iter_mut()
            .zip(&self.biased)
            .for_each(|(it, odds)| *it += (plain[way] / odds[way]).ln());
        if let Some(pupil) = &mut self.pupil {
            pupil.lessons.add(occasion(&approaches[self.course.approach]), &plain, way, pupil.weight);
        }
        way
    }
}

impl Scout {
    fn odds(&self, site: Site, who: ConceptId, plain: &Shares) -> Shares {
        if !self.tries[usize::from(!matches!(site, Site::Meeting(..)))] {
            return *plain;
        }
        let ways = plain.iter().filter(|&&odds| odds > 0.0).count();
        if let Site::Meeting(..) = site {
            // The nearest ways are the likeliest to matter.
            return scaled(&shares(ways, |_| 1.0), &shares(ways, |way| 1.0 / (way + 1) as f64));
        }
        // In half of the runs, all who share a site lean the same way.
        let who = self.salt.is_multiple_of(2).then_some(who);
        let side = (FxBuildHasher.hash_one((self.salt, site, who)) % 3) as f64 - 1.0;
        let slope = self.lean * side / (ways - 1) as f64;
        scaled(&shares(ways, |_| 1.0), &shares(ways, |way| (slope * way as f64).exp()))
    }
}

fn shares(ways: usize, share: impl Fn(usize) -> f64) -> Shares {
    std::array::from_fn(|way| if way < ways { share(way) } else { 0.0 })
}

impl Chooser for Biased<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        let ways = choice.options.len();
        if ways > WAYS {
            return self.plain.choose(system, choice);
        }
        let site = Site::Choice(choice.options[0].frame, ways);
        self.draw(system, site, choice.who, shares(ways, |_| 1.0 / ways as f64))
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        let (is_fact, plain) =
            (draw.kind == DrawKind::Fact, shares(2, |way| [draw.odds, 1.0 - draw.odds][way]));
        let site = Site::Coin(draw.span, is_fact, (2.0 * (plain[0] / plain[1]).log2()).round() as i32);
        let way = self.draw(system, site, draw.who, plain);
        let coin = FxBuildHasher.hash_one((draw.span, is_fact, draw.who));
        if if plain[way] <= UNLIKELY { self.upsets.insert(coin) } else { self.upsets.remove(&coin) } {
            self.which ^= coin;
        }
        way == 0
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        let (whole, &RandomDuration { who, activity, .. }) = (duration.min..duration.max + 1, duration);
        let count = whole.end - whole.start;
        let is_wide = count > WAYS as Time;
        self.course.has_wide_durations |= is_wide;
        let spans = if is_wide { self.method.landmarks.meetings(system, who, &whole) } else { Vec::new() };
        let (ways, lengths) = Lengths::meetings(whole, &spans);
        let present = ways.iter().fold(0, |set, way| set << 1 | u8::from(way.is_some()));
        let ways = Vec::from_iter(ways.into_iter().flatten());
        if !ways.is_empty() {
            let plain =
                shares(ways.len() + 1, |way| ways.get(way).unwrap_or(&lengths).count() as f64 / count as f64);
            if let Some(way) = ways.get(self.draw(system, Site::Meeting(activity, present), who, plain)) {
                return Some(way.nth(self.plain.0.random_range(0..way.count())));
            }
        }
        let stretches = lengths.stretches();
        let share = |way: usize| (stretches[way].end - stretches[way].start) as f64 / lengths.count() as f64;
        let way =
            self.draw(system, Site::Duration(activity, stretches.len()), who, shares(stretches.len(), share));
        Some(lengths.nth(self.plain.0.random_range(stretches[way].clone())))
    }

    fn seed(&mut self) -> Option<u64> {
        self.plain.seed()
    }
}

impl Ranker for Biased<'_> {
    fn turn(&mut self, system: &System, who: ConceptId) {
        if self.method.is_surveying && system.is_due(who) {
            self.course.ends.note(system, who);
        }
    }

    fn rank(&mut self, system: &System, who: ConceptId) -> u32 {
        self.plain.rank(system, who)
    }
}
