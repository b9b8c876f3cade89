//! The runs that teach the odds, and count for nothing in the estimate.

use super::biased::{Approach, Biased, Manner, Pupil};
use super::gauge::{BANDS, Extent, Gauge};
use super::landmarks::Landmarks;
use super::odds::Lessons;
use super::trial::Trial;
use super::{Doubt, Study};
use crate::monitor::Outcome;
use crate::sample::NeverEnds;

/// A height is aimed at only if so many runs reach it.
const FEWEST_TEACHERS: usize = 10;
const MOST_TEACHERS: u64 = 800;
const MOST_GAUGES: usize = 32;
/// With fewer, the scouts are too few to try even the simplest timings that meet.
const FEWEST_RUNS_FOR_MEETINGS: u64 = 3000;

/// Runs that came to one height or, at infinity, to the event. Each has its seed and its weight there.
struct Class {
    height: f64,
    teachers: Vec<(u64, f64)>,
}

/// What is known of one approach.
#[derive(Default)]
struct Schooling {
    lessons: Lessons,
    /// The last height that was aimed at.
    reached: f64,
    /// How many batches have taught it nothing.
    failures: u32,
    has_risen: bool,
    has_arrived: bool,
}

impl Study<'_> {
    /// Makes batches of `size`, each with the odds that the last has taught.
    pub(super) fn learn(&mut self, size: u64, budget: u64) -> Result<(), NeverEnds> {
        let mut trials = self.make(size)?;
        self.survey(&trials);
        // The first runs had no gauges to climb, and no landmarks to meet.
        let may_meet = trials.iter().any(|it| it.course.has_wide_durations);
        if may_meet && self.plan.runs.end - self.plan.runs.start < FEWEST_RUNS_FOR_MEETINGS {
            self.found.doubt.get_or_insert(Doubt::FewRuns);
        }
        if !self.method.gauges.is_empty() || may_meet {
            trials = self.make(size)?;
        }
        let mut schoolings = Vec::from_iter(self.method.approaches.iter().map(|_| Schooling::default()));
        loop {
            self.note(&trials);
            let most = MOST_TEACHERS.min(size / 2) as usize;
            let (mut is_enough, most) =
                (true, most / schoolings.iter().filter(|it| it.failures == 0).count().max(1));
            for (index, schooling) in schoolings.iter_mut().enumerate() {
                let own = Vec::from_iter(trials.iter().filter(|it| it.course.approach == index));
                let gauge = self.method.approaches[index].gauge;
                let class = self.class(&own, gauge, schooling.reached);
                let (is_climbing, is_stuck) = (class.height.is_finite(), class.teachers.is_empty());
                schooling.reached = if is_climbing { class.height } else { schooling.reached };
                schooling.has_arrived |= !is_stuck && !is_climbing;
                schooling.has_risen |=
                    own.iter().any(|it| it.course.peaks.get(gauge).is_some_and(|&peak| peak > 1e-6));
                schooling.failures += u32::from(is_stuck);
                // A scout's draws, and those towards a lower height, are soon bettered.
                let is_on_target =
                    !is_stuck && !is_climbing && self.method.approaches[index].manner != Manner::Scout;
                is_enough &= is_on_target && class.worth() >= own.len() as f64 / 4.0;
                if !is_stuck {
                    self.teach(
                        &class,
                        most.min(budget.saturating_sub(self.found.runs) as usize),
                        &mut schooling.lessons,
                    )?;
                    self.method.approaches[index].bias = schooling.lessons.bias();
                }
                if is_on_target {
                    schooling.lessons.fade()
                } else {
                    schooling.lessons = Lessons::default()
                }
                self.method.approaches[index].manner = if is_stuck { Manner::Scout } else { Manner::Biased };
            }
            self.keep(&mut schoolings, |it| it.has_arrived || it.has_risen || it.failures < 3);
            if is_enough || trials.is_empty() || self.found.runs + size + size / 2 > budget {
                break;
            }
            trials = self.make(size)?;
        }
        let is_stranded = |it: &Schooling| it.has_risen && it.reached < BANDS && !it.has_arrived;
        if schoolings.iter().any(is_stranded) && schoolings.iter().any(|it| it.has_arrived) {
            self.found.doubt.get_or_insert(Doubt::Stranded);
        }
        self.keep(&mut schoolings, |it| it.has_arrived);
        Ok(())
    }

    /// Gives up the other approaches, unless that would leave none.
    fn keep(&mut self, schoolings: &mut Vec<Schooling>, is_kept: impl Fn(&Schooling) -> bool) {
        if schoolings.iter().any(&is_kept) {
            let mut kept = schoolings.iter().map(&is_kept);
            self.method.approaches.retain(|_| kept.next() == Some(true));
            schoolings.retain(is_kept);
        }
    }

    /// Takes from plain runs which side of a query is the rare one, the landmarks, and which numbers have far to go.
    fn survey(&mut self, trials: &[Trial]) {
        let true_ones = trials.iter().filter(|it| it.outcome >= Outcome::HoldsUpToCut).count();
        self.found.is_complement = self.question.is_query && 2 * true_ones > trials.len();
        self.note(trials);
        let event = self.question.formula.clone();
        let event = if self.question.is_query && !self.found.is_complement { event } else { event.negated() };
        self.method.usual_draws = trials.iter().map(|it| it.course.draws).max().unwrap_or(0);
        self.method.landmarks = Landmarks::new(trials.iter().map(|it| &it.course.ends));
        self.method.is_surveying = false;
        let each =
            std::mem::take(&mut self.method.numbers).into_iter().enumerate().filter_map(|(index, number)| {
                let extents = Vec::from_iter(trials.iter().filter_map(|it| it.course.extents[index]));
                Some((Gauge::of(number, &extents, &event)?, extents.iter().any(Extent::varies)))
            });
        let mut gauges = Vec::from_iter(each);
        // Of a slot's fact and its subject's belief, one is enough.
        if self.question.towards.is_some() {
            gauges.sort_by_key(|&(_, varies)| !varies);
            gauges.truncate(1);
        } else if gauges.len() > MOST_GAUGES {
            self.found.doubt.get_or_insert(Doubt::TooManyNumbers);
            gauges.clear();
        }
        let approaches = if self.question.towards.is_some() { 1 } else { gauges.len() + 1 };
        self.method.approaches =
            (0..approaches).map(|gauge| Approach { gauge, ..Approach::default() }).collect();
        self.method.gauges = gauges.into_iter().map(|it| it.0).collect();
    }

    /// Those that met the event by way of this gauge, if they are enough. Otherwise the aim is the height that a tenth of the runs reach, or
    /// the next that enough of them do.
    fn class(&self, trials: &[&Trial], gauge: usize, reached: f64) -> Class {
        let is_its_own = |peaks: &[f64]| {
            let highest = peaks.iter().copied().fold(0.0, f64::max);
            match peaks.get(gauge) {
                _ if self.question.towards.is_some() => true,
                Some(&peak) => peak >= BANDS / 2.0 && peak >= 0.75 * highest.min(BANDS),
                None => highest < BANDS / 2.0,
            }
        };
        let hits = Vec::from_iter(
            trials
                .iter()
                .filter(|it| self.is_hit(it) && is_its_own(&it.course.peaks))
                .map(|it| (it.seed, it.course.weight())),
        );
        let peaks = trials.iter().filter_map(|it| Some(it.course.ladder.last()?.0));
        let mut peaks = Vec::from_iter(peaks.filter(|&peak| peak > reached + 1e-6));
        peaks.sort_by(|a, b| b.total_cmp(a));
        peaks.truncate(FEWEST_TEACHERS.max(trials.len() / 10));
        if hits.len() >= FEWEST_TEACHERS || peaks.len() < FEWEST_TEACHERS || gauge >= self.method.gauges.len()
        {
            return Class { height: f64::INFINITY, teachers: hits };
        }
        let height = peaks[peaks.len() - 1];
        let rung = |it: &&Trial| Some((it.seed, it.course.ladder.iter().find(|it| it.0 >= height)?.1));
        Class { height, teachers: trials.iter().filter_map(rung).collect() }
    }

    /// Makes the teachers again, to learn from their draws.
    fn teach(&mut self, class: &Class, most: usize, lessons: &mut Lessons) -> Result<(), NeverEnds> {
        // The heaviest count alike, or one lucky run would teach alone (Koblents and Míguez, 2015).
        // Those of a far rarer way are not counted among them, however many they are.
        let rivals = class.shares(class.teachers.len().min(2)).filter(|it| it.1 > 1e-4).count();
        let weighed = class.shares(rivals.isqrt().max(rivals.min(2)));
        for (seed, weight) in weighed.filter(|it| it.1 > 1e-3).take(most) {
            let mut chooser = Biased::new(&self.method, seed);
            chooser.pupil = Some(Pupil { lessons, weight, height: class.height });
            self.found.runs += u64::from(self.bench.run(seed, chooser)?.is_some());
        }
        Ok(())
    }
}

impl Class {
    /// Each seed with its weight, as a share of at most 1 of the weight with this rank.
    fn shares(&self, rank: usize) -> impl Iterator<Item = (u64, f64)> {
        let mut weights = Vec::from_iter(self.teachers.iter().map(|it| it.1));
        weights.sort_by(|a, b| b.total_cmp(a));
        self.teachers.iter().map(move |&(seed, weight)| (seed, (weight - weights[rank - 1]).exp().min(1.0)))
    }

    /// How many runs of equal weight it is worth.
    fn worth(&self) -> f64 {
        self.shares(1).map(|it| it.1).sum::<f64>().powi(2) / self.shares(1).map(|it| it.1 * it.1).sum::<f64>()
    }
}
