//! Ctrl-C and other signals. Work that can stop in good order does so, and none leaves half a file behind.

use crate::limits::interrupt;

/// Call it once, before anything is saved.
#[cfg(unix)]
pub fn watch() {
    use std::time::{Duration, Instant};

    use signal_hook::consts::*;

    /// `timeout` and batch systems signal a process and then its group, and Python passes a Ctrl-C on as SIGTERM. Each
    /// pair means one request, and may come in either order.
    const ONE_REQUEST: Duration = Duration::from_secs(1);

    let fatal =
        [SIGHUP, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGXFSZ, SIGABRT];
    let watched = fatal.into_iter().filter(|&signal| has_default_action(signal)).chain([SIGINT]);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched) else { return };
    std::thread::spawn(move || {
        let (mut asked, mut has_had_ctrl_c) = (None::<Instant>, false);
        for signal in &mut signals {
            let is_second_ctrl_c = signal == SIGINT && std::mem::replace(&mut has_had_ctrl_c, true);
            let is_echo = !is_second_ctrl_c && asked.is_some_and(|at| at.elapsed() < ONE_REQUEST);
            match signal {
                SIGINT | SIGTERM | SIGHUP if interrupt() => asked = Some(Instant::now()),
                SIGINT | SIGTERM | SIGHUP if is_echo => {}
                _ => {
                    brahms::abandon_writes();
                    if signal != SIGINT || asked.is_none() {
                        signal_hook::low_level::emulate_default_handler(signal).ok();
                    }
                    std::process::exit(128 + signal);
                }
            }
        }
    });
}

/// A signal that is ignored, as SIGHUP is under `nohup`, must stay so.
#[cfg(unix)]
fn has_default_action(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

#[cfg(not(unix))]
pub fn watch() {
    let handler = || {
        if !interrupt() {
            brahms::abandon_writes();
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).ok();
}
