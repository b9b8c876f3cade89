//! The limits on a search: states, memory, time and Ctrl-C. It also draws the progress line.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use brahms_explore::limits::{Counts, Limit, Limits};
use brahms_explore::verify::Judgement;
use indicatif::{HumanBytes, HumanCount, ProgressBar};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::signals;

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct LimitArguments {
    /// Stop the search once it has stored this many states
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_states: Option<u64>,
    /// Stay within this much memory, such as 500M or 4G [default: what the machine has free]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    pub max_memory: Option<u64>,
    /// Stop the search after this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
}

/// Holds a search to its limits, from a thread of its own, until it is dropped.
pub struct Watchdog {
    shared: Arc<Shared>,
    _hang_up: mpsc::Sender<()>,
}

/// The limits on checking what a search found: they outlast the search's own by a little.
pub struct Afterwards<'a>(&'a Shared);

/// The rest is left for the checks.
const SEARCH_SHARE_OF_MEMORY: f64 = 0.72;
/// The rest allows for growth between two looks, and for the report.
const CHECKS_SHARE_OF_MEMORY: f64 = 0.94;
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);
const LOOKS_BETWEEN_UPDATES: u32 = 20;
/// The checks may outlast a timeout or Ctrl-C by a fifth of the time spent, and by this much at least.
const LEAST_GRACE: Duration = Duration::from_secs(2);

struct Shared {
    max_states: u64,
    max_memory: AtomicU64,
    resident: AtomicU64,
    search_stopped: OnceLock<Limit>,
    checks_stopped: OnceLock<Limit>,
    counts: Mutex<Counts>,
    /// Those known so far, which stand above the progress line until the report comes.
    answers: Mutex<Vec<String>>,
    line: ProgressBar,
}

impl Watchdog {
    pub fn start(options: LimitArguments) -> Self {
        let mut gauge = Gauge::new();
        if gauge.resident() == 0 {
            crate::terminal::note("Memory cannot be measured on this system, so it is not limited.");
        }
        let shared = Arc::new(Shared {
            max_states: options.max_states.unwrap_or(u64::MAX),
            resident: gauge.resident().into(),
            max_memory: options.max_memory.unwrap_or_else(|| gauge.affordable()).into(),
            search_stopped: OnceLock::new(),
            checks_stopped: OnceLock::new(),
            counts: Mutex::default(),
            answers: Mutex::default(),
            line: ProgressBar::new_spinner(),
        });
        let (hang_up, hung_up) = mpsc::channel();
        let watched = Arc::clone(&shared);
        let interrupted = signals::interrupt_flag();
        std::thread::spawn(move || watched.watch(options, gauge, interrupted, &hung_up));
        Self { shared, _hang_up: hang_up }
    }

    pub fn afterwards(&self) -> Afterwards<'_> {
        Afterwards(&self.shared)
    }

    pub fn clear_line(&self) {
        self.shared.line.finish_and_clear();
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.clear_line();
    }
}

impl Limits for Watchdog {
    fn exceeded(&self, states: u64, extra_bytes: u64) -> Option<Limit> {
        let shared = &self.shared;
        (shared.search_stopped.get().copied())
            .or((states > shared.max_states).then_some(Limit::States))
            .or_else(|| shared.out_of_memory(extra_bytes, SEARCH_SHARE_OF_MEMORY))
    }

    fn answered(&self, judgement: &Judgement) {
        let value = judgement.quantity.and_then(|quantity| quantity.value).map(|value| value.to_string());
        let answer = judgement.verdict.map(|verdict| verdict.to_string()).or(value);
        let line = format!("{}  {}", judgement.name, answer.as_deref().unwrap_or("no value"));
        let mut answers = self.shared.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if !answers.contains(&line) {
            answers.push(line);
        }
    }

    fn progress(&self, progress: Counts) {
        *self.shared.counts.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    }
}

impl Limits for Afterwards<'_> {
    fn exceeded(&self, _states: u64, extra_bytes: u64) -> Option<Limit> {
        self.0
            .checks_stopped
            .get()
            .copied()
            .or_else(|| self.0.out_of_memory(extra_bytes, CHECKS_SHARE_OF_MEMORY))
    }
}

impl Shared {
    fn out_of_memory(&self, extra_bytes: u64, share: f64) -> Option<Limit> {
        let wanted = self.resident.load(Relaxed).saturating_add(extra_bytes);
        (wanted as f64 > share * self.max_memory.load(Relaxed) as f64).then_some(Limit::Memory)
    }

    fn watch(
        &self,
        options: LimitArguments,
        mut gauge: Gauge,
        interrupted: &AtomicBool,
        hung_up: &mpsc::Receiver<()>,
    ) {
        let began = Instant::now();
        let mut stopped_after = None;
        for look in 1.. {
            let (elapsed, interrupted) = (began.elapsed(), interrupted.load(Relaxed));
            let timed_out = options.timeout.is_some_and(|timeout| elapsed >= timeout);
            if interrupted || timed_out {
                let limit = if interrupted { Limit::Interrupt } else { Limit::Timeout };
                self.search_stopped.get_or_init(|| limit);
                let spent: Duration = *stopped_after.get_or_insert(elapsed);
                if elapsed >= spent + LEAST_GRACE.max(spent / 5) {
                    self.checks_stopped.get_or_init(|| limit);
                }
            }
            if hung_up.recv_timeout(BETWEEN_LOOKS) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            self.resident.store(gauge.resident(), Relaxed);
            if look % LOOKS_BETWEEN_UPDATES == 0 {
                // Other programs may have taken memory since the start.
                if options.max_memory.is_none() {
                    self.max_memory.store(gauge.affordable(), Relaxed);
                }
                self.draw(elapsed);
            }
        }
    }

    fn draw(&self, elapsed: Duration) {
        let counts = *self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.line.is_finished() {
            let answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
            let answers: String = answers.iter().map(|answer| format!("{answer}\n  ")).collect();
            self.line.set_message(format!(
                "{answers}{} states, {} waiting, {}, {} s",
                HumanCount(counts.states),
                HumanCount(counts.waiting),
                HumanBytes(self.resident.load(Relaxed)),
                elapsed.as_secs()
            ));
            self.line.tick();
        }
    }
}

/// What a program started now could take.
pub fn affordable_memory() -> u64 {
    let mut gauge = Gauge::new();
    gauge.affordable().saturating_sub(gauge.resident())
}

struct Gauge(Option<(System, Pid)>);

impl Gauge {
    fn new() -> Self {
        Self(System::new().ok().zip(sysinfo::get_current_pid().ok()))
    }

    fn resident(&mut self) -> u64 {
        let Some((system, pid)) = &mut self.0 else { return 0 };
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), false, memory);
        system.process(*pid).map_or(0, sysinfo::Process::memory)
    }

    /// The most that this process could hold, by the machine's free memory and that of its control group.
    fn affordable(&mut self) -> u64 {
        let resident = self.resident();
        let Some((system, pid)) = &mut self.0 else { return u64::MAX };
        system.refresh_memory();
        let group = system.process(*pid).and_then(sysinfo::Process::cgroup_limits);
        let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
        resident + system.available_memory().min(in_group) / 10 * 9
    }
}

/// Units are powers of 1,000, or of 1,024 with an `i`.
fn parse_bytes(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_ascii_uppercase();
    let (number, unit) =
        upper.split_at(upper.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(upper.len()));
    let unit = unit.strip_suffix('B').unwrap_or(unit);
    let (prefix, base) = unit.strip_suffix('I').map_or((unit, 1000.0), |prefix| (prefix, 1024.0_f64));
    let power = ["", "K", "M", "G", "T"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * base.powi(power as i32)).ceil() as u64),
        _ => Err("expected a size above 0, such as 500M or 4G".to_owned()),
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(brahms_syntax::Time::Seconds(seconds)) => Ok(Duration::from_secs(seconds)),
        _ => Err("expected a duration in whole seconds, such as 90, 90s or 10m".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_with_their_units() {
        for (text, bytes) in [("500M", 500_000_000), ("1.5gb", 1_500_000_000), ("2 MiB", 2 << 20), ("77", 77)]
        {
            assert_eq!(parse_bytes(text), Ok(bytes));
        }
        for text in ["", "M", "0", "-1G", "4X", "1e9", "inf"] {
            assert!(parse_bytes(text).is_err(), "{text}");
        }
    }
}
