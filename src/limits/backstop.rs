//! Ends a command that has met a limit where it cannot stop in good order.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use brahms_explore::limits::Limit;
use brahms_explore::verify::{Judgement, Verdict, limit_text};

use super::lock;
use crate::outcome::Exit;

/// The properties that some run has been shown to break, each with whether it was expected to fail.
static FAILURES: Mutex<Vec<(String, bool)>> = Mutex::new(Vec::new());

/// Only a failure is kept, since no other answer is true without its conditions.
pub(super) fn keep(judgement: &Judgement) {
    let (failure, mut failures) = ((judgement.name.clone(), judgement.expected_to_fail), lock(&FAILURES));
    if judgement.verdict == Some(Verdict::Fails) && judgement.trace.is_some() && !failures.contains(&failure)
    {
        failures.push(failure);
    }
}

/// It may be called with no memory left, and by several threads.
pub(super) fn end(limit: Limit) -> ! {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    let mut exit = Exit::Inconclusive;
    if IS_ENDING.swap(true, Relaxed) {
        std::thread::sleep(Duration::from_secs(1));
    } else {
        let mut errors = std::io::stderr();
        // A progress line may be there.
        let start = if errors.is_terminal() { "\n" } else { "" };
        _ = writeln!(errors, "{start}Stopped: {} ended the command at once.", limit_text(limit));
        for (name, is_expected) in FAILURES.try_lock().iter().flat_map(|failures| failures.iter()) {
            _ = writeln!(errors, "Before that, `{name}` was found to fail.");
            exit = exit.max(if *is_expected { Exit::Done } else { Exit::Fails });
        }
        brahms::abandon_writes();
    }
    std::process::exit(exit.code().into())
}

/// The system's, but to be refused memory is a limit like any other, and no abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline(always)]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { end(Limit::Memory) } else { block }
}
