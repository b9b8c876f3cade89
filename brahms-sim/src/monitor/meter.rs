//! What a run earns, and the episodes in which it waits.

use brahms_model::ir::{ConceptId, Earning, Formula, Reward, Time, Wait};

/// The stretch of a run that long runs and waits are measured over.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    pub warm_up: Time,
    pub until: Option<Time>,
}

/// One wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Episode {
    pub member: Option<ConceptId>,
    pub start: Time,
    /// For one that is open, its age at the end of the run.
    pub length: Time,
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Meter<'a> {
    /// It stops at the first state in which its goal is true.
    Until {
        earnings: Earnings<'a>,
        goal: Option<&'a Formula>,
    },
    /// Of the reward, and of what that is divided by. Each has its total at the start and in the middle of the window.
    LongRun {
        earnings: [Earnings<'a>; 2],
        marks: [Time; 2],
        before: Vec<[f64; 2]>,
    },
    Waits {
        waits: Vec<Waiter<'a>>,
        warm_up: Time,
        ended: Vec<Episode>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Earnings<'a> {
    reward: &'a Reward,
    /// For each formula that earns each time it becomes true.
    were_true: Vec<bool>,
    rate: f64,
    since: Time,
    pub total: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Waiter<'a> {
    wait: &'a Wait,
    was_triggered: bool,
    starts: Vec<Time>,
}

impl<'a> Meter<'a> {
    pub fn until(reward: &'a Reward, goal: &'a Formula) -> Self {
        Self::Until { earnings: Earnings::new(reward), goal: Some(goal) }
    }

    pub fn long_run(rewards: [&'a Reward; 2], Window { warm_up, until }: Window) -> Self {
        let marks = [warm_up, warm_up.midpoint(until.unwrap_or(warm_up).max(warm_up))];
        Self::LongRun { earnings: rewards.map(Earnings::new), marks, before: Vec::new() }
    }

    pub fn waits(waits: &'a [Wait], window: Window) -> Self {
        let waits = waits.iter().map(|wait| Waiter { wait, was_triggered: false, starts: Vec::new() });
        Self::Waits { waits: waits.collect(), warm_up: window.warm_up, ended: Vec::new() }
    }

    /// `has_changed` is false if only the clock has moved.
    pub fn observe(&mut self, time: Time, atoms: &[bool], has_changed: bool) {
        let is_true = |formula: &Formula| formula.is_true(&|atom| atoms[atom.index()]);
        match self {
            Self::Until { goal: None, .. } => {}
            Self::Until { earnings, goal } => {
                earnings.observe(time, is_true);
                goal.take_if(|goal| is_true(goal));
            }
            Self::LongRun { earnings, marks, before } => {
                // All of the instant at a mark comes before it.
                while let Some(&mark) = marks.get(before.len()).filter(|&&mark| mark < time) {
                    before.push(earnings.each_ref().map(|it| it.total_at(mark)));
                }
                earnings.iter_mut().for_each(|it| it.observe(time, is_true));
            }
            Self::Waits { .. } if !has_changed => {}
            Self::Waits { waits, warm_up, ended } => {
                for Waiter { wait, was_triggered, starts } in waits {
                    if !std::mem::replace(was_triggered, is_true(&wait.from))
                        && *was_triggered
                        && time >= *warm_up
                    {
                        starts.push(time);
                    }
                    if !starts.is_empty() && is_true(&wait.to) {
                        ended.extend(starts.drain(..).map(|start| Episode::of(wait, start, time, false)));
                    }
                }
            }
        }
    }

    /// Those that have ended, in that order, and then those that are open.
    pub fn episodes(&self, now: Time) -> impl Iterator<Item = Episode> {
        let (waits, ended): (&[_], &[_]) = match self {
            Self::Waits { waits, ended, .. } => (waits, ended),
            _ => (&[], &[]),
        };
        let open = waits
            .iter()
            .flat_map(move |it| it.starts.iter().map(move |&start| Episode::of(it.wait, start, now, true)));
        ended.iter().copied().chain(open)
    }
}

impl Episode {
    fn of(wait: &Wait, start: Time, end: Time, is_open: bool) -> Self {
        Self { member: wait.member, start, length: end - start, is_open }
    }
}

impl<'a> Earnings<'a> {
    fn new(reward: &'a Reward) -> Self {
        let were_true = vec![false; reward.formulas(Earning::EachTime).count()];
        Self { reward, were_true, rate: 0.0, since: 0, total: 0.0 }
    }

    /// Time passes only in the last state of an instant, which is a settled one.
    fn total_at(&self, time: Time) -> f64 {
        self.total + self.rate * (time - self.since) as f64
    }

    fn observe(&mut self, time: Time, is_true: impl Fn(&Formula) -> bool) {
        (self.total, self.since) = (self.total_at(time), time);
        for ((amount, formula), was_true) in self.reward.formulas(Earning::EachTime).zip(&mut self.were_true)
        {
            if !std::mem::replace(was_true, is_true(formula)) && *was_true {
                self.total += amount;
            }
        }
        self.rate = self.rate_if(is_true);
    }

    pub fn rate_if(&self, is_true: impl Fn(&Formula) -> bool) -> f64 {
        self.reward.earned(Earning::PerSecond, is_true)
    }
}
