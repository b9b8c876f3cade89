//! The limits on a search, which are the command's and one on states. It also draws the progress line.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use brahms_explore::limits::{Counts, Limit, Limits};
use brahms_explore::verify::Judgement;
use indicatif::{HumanBytes, HumanCount, ProgressBar};

use super::{CAN_STOP, RESIDENT, WORK_SHARE_OF_MEMORY, backstop, lock, out_of_memory};

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct LimitArguments {
    /// Stop the search once it has stored this many states
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_states: Option<u64>,
}

pub struct Watchdog {
    max_states: u64,
    /// Whether the search asks some other question than the user did.
    is_aside: bool,
    /// In place of the command's timeout.
    time: Option<Duration>,
    progress: Arc<Progress>,
}

struct Progress {
    began: Instant,
    counts: Mutex<Counts>,
    /// Those known so far, which stand above the line until the report comes.
    answers: Mutex<Vec<String>>,
    line: ProgressBar,
}

/// That of the latest search.
static PROGRESS: Mutex<Weak<Progress>> = Mutex::new(Weak::new());

impl Watchdog {
    pub fn start(options: LimitArguments) -> Self {
        let (counts, answers) = Default::default();
        let progress =
            Arc::new(Progress { began: Instant::now(), counts, answers, line: ProgressBar::new_spinner() });
        *lock(&PROGRESS) = Arc::downgrade(&progress);
        CAN_STOP.store(true, Relaxed);
        Self { max_states: options.max_states.unwrap_or(u64::MAX), is_aside: false, time: None, progress }
    }

    /// For a search whose answers are not the user's, and which may have a time of its own.
    pub fn aside(options: LimitArguments, time: Option<Duration>) -> Self {
        let mut watchdog = Self::start(options);
        (watchdog.is_aside, watchdog.time) = (true, time);
        watchdog
    }

    pub fn clear_line(&self) {
        self.progress.line.finish_and_clear();
    }

    fn time_is_up(&self) -> Option<Limit> {
        match self.time {
            Some(_) if super::is_interrupted() => Some(Limit::Interrupt),
            Some(time) => (self.progress.began.elapsed() >= time).then_some(Limit::Timeout),
            None => super::time_is_up(),
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.clear_line();
    }
}

impl Limits for Watchdog {
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit> {
        self.time_is_up()
            .or((states > self.max_states).then_some(Limit::States))
            .or_else(|| out_of_memory(extra_bytes, WORK_SHARE_OF_MEMORY))
    }

    fn answered(&self, judgement: &Judgement) {
        if self.is_aside {
            return;
        }
        backstop::keep(judgement);
        let value = judgement.quantity.and_then(|quantity| quantity.value).map(|value| value.to_string());
        let answer = judgement.verdict.map(|verdict| verdict.to_string()).or(value);
        let line = format!("{}  {}", judgement.name, answer.as_deref().unwrap_or("no value"));
        let mut answers = lock(&self.progress.answers);
        if !answers.contains(&line) {
            answers.push(line);
        }
    }

    fn progress(&self, progress: Counts) {
        *lock(&self.progress.counts) = progress;
    }
}

pub(super) fn draw_progress() {
    let Some(progress) = lock(&PROGRESS).upgrade().filter(|it| !it.line.is_finished()) else { return };
    let counts = *lock(&progress.counts);
    let answers: String = lock(&progress.answers).iter().map(|answer| format!("{answer}\n  ")).collect();
    progress.line.set_message(format!(
        "{answers}{} states, {} waiting, {}, {} s",
        HumanCount(counts.states),
        HumanCount(counts.waiting),
        HumanBytes(RESIDENT.load(Relaxed)),
        progress.began.elapsed().as_secs()
    ));
    progress.line.tick();
}
