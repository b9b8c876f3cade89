//! The limits on every command: memory, time and Ctrl-C.
//!
//! One thread watches the whole process. Work that can stop in good order asks for the [`stop_flag`], or has a
//! [`Watchdog`]. Whatever does not, or does not stop when asked, is ended by the `backstop`.

mod backstop;
mod memory;
mod watchdog;

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use brahms_explore::limits::{Limit, Limits};
use brahms_explore::verify::limit_text;
use clap::Args;

use self::memory::Gauge;
pub use self::watchdog::{LimitArguments, Watchdog};
use crate::terminal;

#[derive(Args, Clone, Copy, Debug, Default)]
pub struct Allowance {
    /// Stay within this much memory, such as 500M or 4G [default: what is free]
    #[arg(long, global = true, help_heading = "Limits", value_name = "SIZE", value_parser = parse_bytes)]
    max_memory: Option<u64>,
    /// Stop after this long, such as 90s or 10m
    #[arg(long, global = true, help_heading = "Limits", value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,
}

/// Of a run or a search. The rest is left for checking, reporting and saving what it found.
const WORK_SHARE_OF_MEMORY: f64 = 0.72;
/// The rest allows for growth between two looks, and for the report.
const CHECKS_SHARE_OF_MEMORY: f64 = 0.9;
const WHOLE_SHARE_OF_MEMORY: f64 = 0.97;
/// A process fills no more bytes than this in a second, which tells how soon to look again.
const FASTEST_GROWTH: f64 = 8e9;
const BETWEEN_LOOKS: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(50)];
const BETWEEN_UPDATES: Duration = Duration::from_millis(200);
/// The checks may outlast a timeout or Ctrl-C by a fifth of the time spent, and by this much at least.
const LEAST_GRACE: Duration = Duration::from_secs(2);
/// The report may then take half the processor time so far, and this much at least. To wait for a reader costs none.
const LEAST_TO_REPORT: Duration = Duration::from_secs(5);

static ALLOWANCE: OnceLock<Allowance> = OnceLock::new();
static CLOCK: Mutex<Option<Clock>> = Mutex::new(None);
static RESIDENT: AtomicU64 = AtomicU64::new(0);
static MAX_MEMORY: AtomicU64 = AtomicU64::new(u64::MAX);
/// Whether any work that can stop in good order has begun, and whether that is a run.
static CAN_STOP: AtomicBool = AtomicBool::new(false);
static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static STOP: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RUNS_STOPPED: Latch = Latch::new();
static TIME_IS_UP: Latch = Latch::new();
static CHECKS_STOPPED: Latch = Latch::new();

/// Call it once, before any other thread is started.
pub fn hold(allowance: Allowance) {
    memory::spare_address_space();
    ALLOWANCE.get_or_init(|| allowance);
    MAX_MEMORY.store(allowance.max_memory.unwrap_or(u64::MAX), Relaxed);
    renew();
    std::thread::spawn(move || watch(allowance));
}

/// Gives the next piece of work the whole timeout to itself.
pub fn renew() {
    let mut clock = lock(&CLOCK);
    *clock = Some(Clock { began: Instant::now(), checks_end: None, report_ends: None });
    if !is_interrupted() {
        [&RUNS_STOPPED, &TIME_IS_UP, &CHECKS_STOPPED].into_iter().for_each(Latch::clear);
        STOP.store(false, Relaxed);
    }
}

/// For runs: from now on any limit sets this flag, and leaves them time to stop.
pub fn stop_flag() -> &'static AtomicBool {
    CAN_STOP.store(true, Relaxed);
    IS_RUNNING.store(true, Relaxed);
    &STOP
}

/// What has set the [`stop_flag`].
pub fn stopped_by() -> Option<Limit> {
    RUNS_STOPPED.get()
}

/// The same in words, for work that is known to have been stopped.
pub fn stopper() -> &'static str {
    limit_text(stopped_by().unwrap_or(Limit::Interrupt))
}

/// The timeout, or Ctrl-C.
pub fn time_is_up() -> Option<Limit> {
    TIME_IS_UP.get()
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Relaxed)
}

/// Whether to give up waiting for a host. That costs a search its verdicts, so only Ctrl-C makes one do it.
pub fn cannot_wait() -> bool {
    is_interrupted() || (IS_RUNNING.load(Relaxed) && time_is_up().is_some())
}

/// Asks the work to stop, for Ctrl-C. False if it cannot, or has been asked before.
pub fn interrupt() -> bool {
    let _not_renewed = lock(&CLOCK);
    let is_heard = CAN_STOP.load(Relaxed) && !IS_INTERRUPTED.swap(true, Relaxed);
    if is_heard {
        TIME_IS_UP.set(Limit::Interrupt);
        stop_runs(Limit::Interrupt);
    }
    is_heard
}

pub fn timeout() -> Option<Duration> {
    ALLOWANCE.get()?.timeout
}

/// What a program that is started now may take.
pub fn memory_for_a_peer() -> u64 {
    ALLOWANCE.get().and_then(|it| it.max_memory).unwrap_or_else(|| Gauge::new().free())
}

/// The limits on checking and showing what was found: they outlast those on finding it by a little.
pub struct Afterwards;

impl Limits for Afterwards {
    fn exceeded(&self, _states: u64, extra_bytes: u64) -> Option<Limit> {
        CHECKS_STOPPED.get().or_else(|| out_of_memory(extra_bytes, CHECKS_SHARE_OF_MEMORY))
    }
}

fn out_of_memory(extra_bytes: u64, share: f64) -> Option<Limit> {
    let wanted = RESIDENT.load(Relaxed).saturating_add(extra_bytes);
    (wanted as f64 > share * MAX_MEMORY.load(Relaxed) as f64).then_some(Limit::Memory)
}

fn stop_runs(limit: Limit) {
    RUNS_STOPPED.set(limit);
    STOP.store(true, Relaxed);
}

fn watch(allowance: Allowance) {
    let (mut gauge, mut updated, mut affordable) = (Gauge::new(), None::<Instant>, u64::MAX);
    if gauge.look().resident == 0 && allowance.max_memory.is_some() {
        terminal::note("Memory cannot be measured on this system, so it is not limited.");
    }
    loop {
        let usage = gauge.look();
        if updated.is_none_or(|at| at.elapsed() >= BETWEEN_UPDATES) {
            // Other programs may have taken memory since the last time.
            affordable = allowance.max_memory.unwrap_or_else(|| usage.resident.saturating_add(gauge.free()));
            updated = Some(Instant::now());
            watchdog::draw_progress();
        }
        let most = affordable.min(usage.addressable());
        RESIDENT.store(usage.resident, Relaxed);
        MAX_MEMORY.store(most, Relaxed);
        let is_overdue = lock(&CLOCK).as_mut().and_then(|it| it.tick(allowance.timeout, usage.busy));
        if let Some(limit) = out_of_memory(0, WHOLE_SHARE_OF_MEMORY).or(is_overdue) {
            backstop::end(limit);
        }
        // A peak while loading says nothing of the run that follows.
        out_of_memory(0, WORK_SHARE_OF_MEMORY)
            .filter(|_| IS_RUNNING.load(Relaxed))
            .into_iter()
            .for_each(stop_runs);
        let room = (WORK_SHARE_OF_MEMORY * most as f64 - usage.resident as f64).max(0.0);
        std::thread::sleep(
            Duration::from_secs_f64(room / FASTEST_GROWTH).clamp(BETWEEN_LOOKS[0], BETWEEN_LOOKS[1]),
        );
    }
}

struct Clock {
    began: Instant,
    /// Counted from `began`.
    checks_end: Option<Duration>,
    /// In processor time.
    report_ends: Option<Duration>,
}

impl Clock {
    /// Stops each kind of work when its time comes. Gives the limit if even the report's has.
    fn tick(&mut self, timeout: Option<Duration>, busy: Duration) -> Option<Limit> {
        let elapsed = self.began.elapsed();
        if timeout.is_some_and(|timeout| elapsed >= timeout) {
            TIME_IS_UP.set(Limit::Timeout);
            stop_runs(Limit::Timeout);
        }
        let limit = time_is_up()?;
        // With no time at all, a search still reports that it has found nothing.
        if !CAN_STOP.load(Relaxed) && elapsed >= LEAST_GRACE {
            return Some(limit);
        }
        if elapsed < *self.checks_end.get_or_insert(elapsed + LEAST_GRACE.max(elapsed / 5)) {
            return None;
        }
        CHECKS_STOPPED.set(limit);
        (busy >= *self.report_ends.get_or_insert(busy + LEAST_TO_REPORT.max(busy / 2))).then_some(limit)
    }
}

/// The first limit that it was given.
struct Latch(AtomicU8);

impl Latch {
    const LIMITS: [Limit; 3] = [Limit::Memory, Limit::Timeout, Limit::Interrupt];

    const fn new() -> Self {
        Self(AtomicU8::new(u8::MAX))
    }

    fn get(&self) -> Option<Limit> {
        Self::LIMITS.get(usize::from(self.0.load(Relaxed))).copied()
    }

    fn set(&self, limit: Limit) {
        let code = Self::LIMITS.iter().position(|&it| it == limit).map_or(u8::MAX, |it| it as u8);
        _ = self.0.compare_exchange(u8::MAX, code, Relaxed, Relaxed);
    }

    fn clear(&self) {
        self.0.store(u8::MAX, Relaxed);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
