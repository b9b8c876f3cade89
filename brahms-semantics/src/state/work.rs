//! What a performer has under way.

use std::sync::Arc;

use brahms_model::ir::{ActivityKey, DetectableKey, FrameKey, Time, Value};
use smallvec::SmallVec;

use super::SharedSet;

/// The performer's own work, or that inside one composite.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Level {
    pub current: Option<Workframe>,
    /// Suspended, in impasse or released, in ascending order of instance.
    pub set_aside: Vec<Workframe>,
    /// The instances of frames that do not repeat, with only their `foreach` variables bound.
    pub started: SharedSet<Instance>,
}

impl Level {
    /// This level, then the one inside its current workframe, and so on inwards.
    pub fn active(&self) -> impl Iterator<Item = &Level> {
        std::iter::successors(Some(self), |level| level.inner())
    }

    pub fn inner(&self) -> Option<&Level> {
        self.current.as_ref()?.progress.as_ref()?.inner.as_deref()
    }

    pub fn under_way(&self) -> impl Iterator<Item = &Workframe> {
        self.current.iter().chain(&self.set_aside)
    }

    /// Every activity that has begun and is under way, at any depth.
    pub fn begun(&self) -> Vec<&Progress> {
        let own = self.under_way().filter_map(|workframe| workframe.progress.as_ref());
        own.flat_map(|it| it.inner.iter().flat_map(|inner| inner.begun()).chain([it])).collect()
    }

    pub fn change_times_left(&mut self, change: &mut impl FnMut(&mut Window)) {
        for progress in
            self.current.iter_mut().chain(&mut self.set_aside).filter_map(|it| it.progress.as_mut())
        {
            progress.inner.iter_mut().for_each(|inner| inner.change_times_left(change));
            change(&mut progress.left);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.current.is_none() && self.set_aside.is_empty()
    }

    #[inline(always)]
    pub(crate) fn put_aside(&mut self, workframe: Workframe) {
        let index = self.set_aside.partition_point(|other| other.instance < workframe.instance);
        self.set_aside.reserve_exact(1);
        self.set_aside.insert(index, workframe);
    }
}

/// A frame with values for its variables.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    pub frame: FrameKey,
    pub bindings: Bindings,
}

impl Instance {
    /// Most frames have few variables, and the general ways to fill a `SmallVec` are slow for those.
    #[inline(always)]
    pub(crate) fn new(frame: FrameKey, bindings: &[Binding]) -> Self {
        let bindings = match bindings {
            [] => Bindings::new(),
            [only] => Bindings::from_buf([only.clone()]),
            _ => Bindings::from_vec(bindings.to_vec()),
        };
        Self { frame, bindings }
    }
}

impl Clone for Instance {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self::new(self.frame, &self.bindings)
    }
}

/// One for each variable of the frame.
pub type Bindings = SmallVec<[Binding; 1]>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Binding {
    Unbound,
    One(Value),
    /// A `collectall` variable's values, in the order in which steps take them.
    All(Arc<Vec<Value>>),
}

/// A workframe instance that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Workframe {
    pub instance: Instance,
    pub priority: i64,
    /// An index into the frame's body.
    pub step: u32,
    pub status: Status,
    /// Whether its own detectables are live.
    pub watching: bool,
    /// The `when(N)` detectables that caused its present impasse.
    pub held_by: Option<Arc<Vec<DetectableKey>>>,
    /// The activity at `step`, once it has begun.
    pub progress: Option<Progress>,
}

/// Those that can be resumed are in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Current,
    Suspended,
    Released,
    Impasse,
}

/// An activity that has begun.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Progress {
    pub activity: ActivityKey,
    /// One for each parameter; with `collectall`, one such list after another.
    pub arguments: Arguments,
    /// The time to its next finishing time while it is set aside. While it runs, the scheduler keeps that.
    pub left: Window,
    pub marks: Option<Box<Marks>>,
    /// A composite's level.
    pub inner: Option<Box<Level>>,
    /// Whether a composite's detectables are live.
    pub watching: bool,
}

/// `None` leaves a parameter unbound.
pub type Arguments = SmallVec<[Option<Value>; 1]>;

/// How far an activity has come among the moments at which `when(N)` detectables look.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Marks {
    /// A search by zones may leave it open. Each stretch between two looks is then known only by its own bounds.
    pub duration: Window,
    /// The percentage of it that will have been spent at the next finishing time; of several, the least.
    pub next: u8,
    /// Whether the detectables due at `next` have had their look.
    pub looked: bool,
}

impl Marks {
    pub fn seconds(duration: Time, percent: u8) -> Time {
        (u128::from(duration) * u128::from(percent) / 100) as Time
    }

    /// The time to `next`. It grows by the same amount with each 100 seconds of the duration.
    pub(crate) fn left_after(&self, percent: u8) -> Window {
        let durations = self.duration.earliest..=self.duration.latest;
        let left = |duration| Self::seconds(duration, self.next) - Self::seconds(duration, percent);
        Window {
            earliest: durations.clone().take(100).map(left).min().unwrap_or(0),
            latest: durations.rev().take(100).map(left).max().unwrap_or(0),
        }
    }
}

/// A time that is equally likely to be any from `earliest` to `latest`. They differ for a hidden duration only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Window {
    pub earliest: Time,
    pub latest: Time,
}

impl Window {
    pub fn exactly(time: Time) -> Self {
        Self { earliest: time, latest: time }
    }

    /// The odds that it is `earliest`.
    pub fn odds_of_earliest(self) -> f64 {
        1.0 / (self.latest - self.earliest + 1) as f64
    }

    pub fn after(self, clock: Time) -> Self {
        Self { earliest: self.earliest + clock, latest: self.latest + clock }
    }

    pub(crate) fn counted_from(self, clock: Time) -> Self {
        Self { earliest: self.earliest - clock, latest: self.latest - clock }
    }
}
