//! What all the threads of a search have in common.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use brahms_model::analysis::{Alike, Need, Reach, Relevance};
use brahms_model::ir::{ActivityKey, Atom, AtomId, ConceptId, FrameKey, Slot, Time, Value};
use brahms_semantics::{Alarm, Holder, RunError, Snapshot, System};
use rustc_hash::{FxHashMap, FxHashSet};

use super::packing::layout::{Codes, Layout, Part};
use super::packing::machine::describe;
use super::turns::visibility::Visibility;
use crate::graph::{Shape, Valuation};
use crate::interner::Interner;
use crate::limits::{LONG_INSTANT, Limit, Limits, Pace, Unlimited};
use crate::space::{Coverage, Question, Width};

pub struct Shared<'a> {
    pub question: Question<'a>,
    pub limits: &'a dyn Limits,
    /// `None` if every slot is kept.
    pub relevance: Option<Arc<Relevance>>,
    /// If the times left are kept in zones, whose search then sorts the members itself: the activities that a `when(N)`
    /// splits into each of their lengths even so.
    pub zones: Option<Vec<ActivityKey>>,
    pub alike: Alike,
    pub visibility: Visibility,
    /// The atoms that are kept up to date after every rule, with the slots that each reads.
    pub watched: Vec<(AtomId, Vec<Reach>)>,
    /// Those that are worked out in settled states only.
    pub deferred: Vec<(AtomId, Vec<Reach>)>,
    /// All the slots of `watched`.
    pub visible: Vec<Reach>,
    /// The times at which a wait must stop, ascending. The clock is left out if there are none, and
    /// stays at the last.
    pub stops: Vec<Time>,
    /// Set while instants that were expanded once are expanded again, which no limit may stop.
    pub retracing: AtomicBool,
    /// The first limit that has cut a rule short.
    pub alarmed_by: OnceLock<Limit>,
    start: Snapshot,
    layout: RwLock<Layout>,
    findings: Mutex<Findings>,
}

#[derive(Default)]
pub struct Findings {
    pub coverage: Coverage,
    pub errors: Vec<RunError>,
    /// Each with its valuation, which it does not yet have a number for, and with its error if it is one.
    pub shapes: Interner<(Shape, Valuation, Option<u32>)>,
    /// The workframes that have been suspended, and those whose location has changed by no activity of their own.
    pub suspended: FxHashSet<FrameKey>,
    pub carried: FxHashSet<ConceptId>,
    /// The most options that each performer's ties, and each random duration, have had.
    pub widths: FxHashMap<String, u64>,
}

/// Why a state could not be expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The layout has grown. Catch up with it, and try again.
    Stale,
    /// A number has outgrown what the relevance took for granted. Search again, without that.
    Immodest,
    /// The caller asked which turns are independent, and to tell would cost more than it could save.
    Crowded,
    /// An instant is very long, and the caller knows of a run that never leaves one.
    Runaway,
    Limit(Limit),
}

impl From<Limit> for Halt {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl Halt {
    pub fn limit(self) -> Option<Limit> {
        if let Self::Limit(limit) = self { Some(limit) } else { None }
    }
}

impl Alarm for Shared<'_> {
    fn is_raised(&self) -> bool {
        self.pace().reserve(0).map_err(|limit| self.alarmed_by.set(limit)).is_err()
    }
}

impl<'a> Shared<'a> {
    /// Makes a search with all that the relevance may hope for, and again without it if the search says so.
    pub fn serve<T>(
        question: Question<'a>,
        limits: &'a dyn Limits,
        mut search: impl FnMut(Self) -> Option<T>,
    ) -> T {
        let mut attempts = [true, false].into_iter().map(|hopeful| Self::new(question, limits, hopeful));
        attempts.find_map(&mut search).expect("with nothing taken for granted, no number is immodest")
    }

    pub fn new(question: Question<'a>, limits: &'a dyn Limits, hopeful: bool) -> Self {
        let (program, properties) = (question.program, question.properties);
        let mut layout = Layout::default();
        let (mut watched, mut deferred, mut stops) = (Vec::new(), Vec::new(), Vec::new());
        for (named, id) in properties.atoms.iter().zip((0..).map(AtomId)) {
            layout.add_cell(Part::Atom(id.0), Codes::Number, 1);
            match named.atom {
                Atom::Time(_, time) => stops.extend([time, time.saturating_add(1)]),
                Atom::Settled | Atom::Finished | Atom::Proposition(_) => {}
                _ if question.settled_only.contains(&id) => deferred.push((id, Reach::of_atom(&named.atom))),
                _ => watched.push((id, Reach::of_atom(&named.atom))),
            }
        }
        stops.extend(question.until);
        stops.retain(|&stop| question.until.is_none_or(|until| stop <= until));
        stops.sort_unstable();
        stops.dedup();
        let clock_width = stops.last().map_or(0, |last| Time::BITS - last.leading_zeros());
        layout.add_cell(Part::Clock, Codes::Number, clock_width);
        let populations = Codes::Populations(Interner::of(Arc::default()));
        layout.add_cell(Part::Population, populations, program.changes_population().into());
        let model = program.model();
        let takes_turns = |&who: &ConceptId| model.concept(who).behaviour.is_some();
        model.performers().filter(takes_turns).for_each(|who| layout.add_actor(who));
        let read: Vec<_> = properties.atoms.iter().flat_map(|named| Reach::of_atom(&named.atom)).collect();
        let relevance =
            (!question.every_slot).then(|| Arc::new(Relevance::new(model, program.values(), &read, hopeful)));
        Self {
            question,
            limits,
            alike: question
                .alike
                .zip(relevance.as_ref())
                .map(|(alike, it)| alike.under(model, it))
                .unwrap_or_default(),
            relevance,
            zones: None,
            visibility: Visibility::new(properties.atoms.len(), question.views),
            visible: watched.iter().flat_map(|(_, reaches)| reaches).copied().collect(),
            watched,
            deferred,
            stops,
            retracing: AtomicBool::new(false),
            alarmed_by: OnceLock::new(),
            start: System::new(program).snapshot(),
            layout: RwLock::new(layout),
            findings: Mutex::default(),
        }
    }

    pub fn need(&self, holder: Holder, slot: Slot) -> Need {
        self.relevance.as_ref().map_or(Need::Value, |relevance| relevance.of_slot(holder.believer(), slot))
    }

    /// What a slot holds at the start.
    pub fn start(&self, holder: Holder, slot: Slot) -> Option<Value> {
        let store = match holder {
            Holder::Facts => self.start.facts.get(slot.subject.index()),
            Holder::Beliefs(who) => self.start.performers.get(who.index()).map(|performer| &performer.0),
        };
        store?.get(slot)
    }

    pub fn layout(&self) -> RwLockReadGuard<'_, Layout> {
        self.layout.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn layout_mut(&self) -> RwLockWriteGuard<'_, Layout> {
        self.layout.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An index into the findings' errors.
    pub fn intern_error(&self, error: RunError) -> u32 {
        let errors = &mut self.findings().errors;
        errors.iter().position(|known| *known == error).unwrap_or_else(|| {
            errors.push(error);
            errors.len() - 1
        }) as u32
    }

    /// No limit stops what was done once from being done again.
    #[inline]
    pub fn pace(&self) -> Pace<'a> {
        Pace::new(if self.retracing.load(Ordering::Relaxed) { &Unlimited } else { self.limits })
    }

    /// As [`Pace::within_instant`], where each state follows from another by a rule or a round, so that there may be no end.
    #[inline]
    pub fn pace_chain(&self, count: usize, bytes_each: usize) -> Result<(), Halt> {
        if count == LONG_INSTANT && !self.retracing.load(Ordering::Relaxed) && self.limits.is_runaway() {
            return Err(Halt::Runaway);
        }
        Ok(self.pace().within_instant(count, bytes_each)?)
    }

    /// What any of those who are alike does in some run, each does.
    pub fn coverage(&self) -> Coverage {
        fn spread<T: Copy + Eq + std::hash::Hash>(alike: &Alike, deeds: &mut FxHashSet<(ConceptId, T)>) {
            let firsts: FxHashSet<_> =
                deeds.iter().filter_map(|&(who, deed)| Some((alike.set_of(who)?[0], deed))).collect();
            deeds.extend(firsts.into_iter().flat_map(|(first, deed)| {
                alike.set_of(first).into_iter().flatten().map(move |&who| (who, deed))
            }));
        }
        let mut coverage = self.findings().coverage.clone();
        spread(&self.alike, &mut coverage.started);
        spread(&self.alike, &mut coverage.fired);
        coverage
    }

    /// What has the most distinct values, widest first, by its name in a system.
    pub fn widest(&self, system: &System) -> Vec<Width> {
        let layout = self.layout();
        let cells = layout.parts.iter().zip(&layout.codes).filter_map(|(&part, codes)| match (part, codes) {
            (Part::Slot(holder, slot), Codes::Values(values)) => {
                Some((describe(system, holder, slot), values.items.len() as u64))
            }
            (Part::Population, Codes::Populations(populations)) => {
                Some(("the concepts created and deleted".to_owned(), populations.items.len() as u64))
            }
            _ => None,
        });
        let findings = self.findings();
        let others = findings.widths.iter().map(|(what, &values)| (what.clone(), values));
        let mut widths: Vec<_> = cells
            .chain(others)
            .filter(|&(_, values)| values > 1)
            .map(|(what, values)| Width { what, values })
            .collect();
        widths.sort_by(|left, right| right.values.cmp(&left.values).then_with(|| left.what.cmp(&right.what)));
        widths
    }
}
