//! Processes and descriptors, on Unix.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::hosts::launch::Launch;

const GUARDIAN: &str = "trap '' HUP INT TERM; read -r _; kill -s KILL 0";
/// Moves the pipes to descriptors 3 and 4, where nothing prints by accident.
const REDIRECT: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >&2"#;

/// The host, its guardian, and the pipes from and to the host.
pub(super) fn spawn(launch: &Launch) -> io::Result<(Child, Child, [File; 2])> {
    let mut command = shell(REDIRECT);
    command.args(&launch.words).envs(launch.variables.iter().copied());
    launch.folder.iter().for_each(|folder| _ = command.current_dir(folder));
    let (mut host, guardian) = spawn_guarded(command.stdout(Stdio::piped()))?;
    let ends = [host.stdout.take().map(OwnedFd::from), host.stdin.take().map(OwnedFd::from)];
    let files = ends.map(|end| File::from(end.expect("both are piped")));
    never_block(&files[1]);
    Ok((host, guardian.expect("Unix has guardians"), files))
}

/// A process, and its guardian. To wait for that, or to end without doing so, kills the process and all that it started.
pub(crate) fn spawn_guarded(command: &mut Command) -> io::Result<(Child, Option<Child>)> {
    let mut guardian =
        shell(GUARDIAN).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    let child = command.process_group(guardian.id() as i32).spawn().inspect_err(|_| _ = guardian.wait())?;
    Ok((child, Some(guardian)))
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, "brahms-host"]).stdin(Stdio::piped());
    command
}

/// A copy of an inherited descriptor. No host that we start inherits either.
pub(super) fn adopt(descriptor: i32) -> io::Result<File> {
    // Far from the numbers that a later option could name by mistake.
    const LEAST: i32 = 100;
    // SAFETY: `fcntl` fails on a descriptor that is not open, and the copy that it makes is ours alone.
    let file = unsafe {
        let copy = libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, LEAST);
        if copy < 0 {
            return Err(io::Error::last_os_error());
        }
        libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        File::from_raw_fd(copy)
    };
    never_block(&file);
    Ok(file)
}

/// Whether it can be read, or written, within that time. One whose other end has closed can.
pub(super) fn is_ready(file: &File, to_write: bool, patience: Duration) -> bool {
    let events = if to_write { libc::POLLOUT } else { libc::POLLIN };
    let mut watched = libc::pollfd { fd: file.as_raw_fd(), events, revents: 0 };
    // SAFETY: it is one valid `pollfd`.
    unsafe { libc::poll(&mut watched, 1, patience.as_millis() as i32) > 0 }
}

fn never_block(file: &File) {
    // SAFETY: the descriptor is open, and only its flags change.
    unsafe {
        let flags = libc::fcntl(file.as_raw_fd(), libc::F_GETFL);
        libc::fcntl(file.as_raw_fd(), libc::F_SETFL, flags | libc::O_NONBLOCK);
    }
}
