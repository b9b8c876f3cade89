//! One copy of a host: its process, and the lines to and from it. No wait for it is without a limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Child, ExitStatus};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use brahms_model::host::Message;
use brahms_sim::duration_text;

use super::HostOptions;
use super::launch::Launch;
use super::messages::{self, Ready};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "unsupported.rs")]
pub(super) mod system;

/// A wait is made of these, so that the limit does not count a time for which the command was suspended.
const SLICE: Duration = Duration::from_millis(100);
/// A virtual machine may be slow to start.
const LEAST_FOR_HELLO: Duration = Duration::from_secs(60);
/// For a host to end by itself, and for a call to end after Ctrl-C.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_LINE: usize = 64 << 20;

/// The descriptors from which a host is read, and to which it is written.
#[derive(Clone, Debug)]
pub struct Pipes(Arc<[File; 2]>);

/// `R,W`: two inherited descriptors. Read it before the program opens any of its own.
impl FromStr for Pipes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.parse().ok().filter(|&number: &i32| number > 2);
        let numbers = text.split_once(',').and_then(|(read, write)| number(read).zip(number(write)));
        let (read, write) = numbers.ok_or("expected the numbers of two descriptors above 2, such as 5,6")?;
        let adopt = |number| system::adopt(number).map_err(|error| format!("descriptor {number}: {error}"));
        Ok(Self(Arc::new([adopt(read)?, adopt(write)?])))
    }
}

pub(super) struct Connection {
    /// Before `process`, so that the host sees the end of its input before it is waited for.
    pipes: Pipes,
    process: Option<Process>,
    name: String,
    unread: Vec<u8>,
    /// How much of `unread` has been taken as lines.
    taken: usize,
    timeout: Duration,
    is_interrupted: fn() -> bool,
    /// The limit on what is under way, and how long has been waited in it.
    limit: Duration,
    waited: Duration,
    is_busy: bool,
    pub ready: Option<Ready>,
    /// Whether it has had a call since it was fresh.
    pub is_used: bool,
}

struct Process {
    host: Child,
    /// It leads the host's process group, and kills that when its input ends, however brahms does.
    guardian: Child,
    /// How long it may take to end by itself.
    grace: Duration,
}

impl Connection {
    pub fn start(launch: &Launch, options: &HostOptions) -> Result<Self, String> {
        let (host, guardian, files) =
            system::spawn(launch).map_err(|error| format!("cannot start {}: {error}", launch.name))?;
        let mut connection = Self::over(Pipes(Arc::new(files)), &launch.name, options);
        connection.process = Some(Process { host, guardian, grace: Duration::ZERO });
        Ok(connection)
    }

    pub fn over(pipes: Pipes, name: &str, options: &HostOptions) -> Self {
        let &HostOptions { timeout, is_interrupted, .. } = options;
        let (process, unread, taken, waited, is_busy, ready, is_used) = Default::default();
        let name = name.to_owned();
        Self {
            pipes,
            process,
            name,
            unread,
            taken,
            timeout,
            is_interrupted,
            limit: timeout,
            waited,
            is_busy,
            ready,
            is_used,
        }
    }

    /// Whether it is sound, and between calls.
    pub fn is_idle(&self) -> bool {
        !self.is_busy
    }

    pub fn greet(&mut self, hello: &str) -> Result<(), String> {
        self.begin(self.timeout.max(LEAST_FOR_HELLO), hello.to_owned())?;
        let ready = self.read(messages::ready)?;
        self.set_busy(false);
        self.ready = Some(ready.map_err(|cause| format!("{} could not start: {cause}", self.name))?);
        Ok(())
    }

    pub fn reset(&mut self) -> Result<(), String> {
        self.begin(self.timeout, messages::RESET.to_owned())?;
        self.is_used = false;
        self.set_busy(false);
        Ok(())
    }

    pub fn call(&mut self, line: String) -> Result<(), String> {
        self.is_used = true;
        self.begin(self.timeout, line)
    }

    pub fn hear(&mut self) -> Result<Message, String> {
        self.read(messages::message).inspect(|message| self.set_busy(!message.ends_call()))
    }

    pub fn send(&mut self, mut line: String) -> Result<(), String> {
        line.push('\n');
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            match (&self.pipes.0[1]).write(rest) {
                Ok(count) => rest = &rest[count..],
                Err(error) if is_passing(&error) => self.wait(true)?,
                // What it said before it went is still worth reading.
                Err(_) => break,
            }
        }
        Ok(())
    }

    fn begin(&mut self, limit: Duration, line: String) -> Result<(), String> {
        (self.limit, self.waited) = (limit, Duration::ZERO);
        self.set_busy(true);
        self.send(line)
    }

    fn set_busy(&mut self, is_busy: bool) {
        self.is_busy = is_busy;
        self.process.iter_mut().for_each(|it| it.grace = if is_busy { Duration::ZERO } else { GRACE });
    }

    fn read<T>(&mut self, parse: fn(&[u8]) -> Option<T>) -> Result<T, String> {
        let mut searched = 0;
        let length = loop {
            let unread = &self.unread[self.taken..];
            if let Some(end) = unread[searched..].iter().position(|&byte| byte == b'\n') {
                break searched + end;
            }
            searched = unread.len();
            if searched > LONGEST_LINE {
                return Err(format!("{} sent a line of more than 64 MiB", self.name));
            }
            self.fill()?;
        };
        let line = &self.unread[self.taken..][..length];
        self.taken += length + 1;
        parse(line).ok_or_else(|| {
            let beginning = String::from_utf8_lossy(&line[..line.len().min(200)]);
            format!("{} sent a line that is no message of the protocol here: {beginning:?}", self.name)
        })
    }

    fn fill(&mut self) -> Result<(), String> {
        self.unread.drain(..std::mem::take(&mut self.taken));
        self.wait(false)?;
        let mut buffer = [0; 1 << 12];
        match (&self.pipes.0[0]).read(&mut buffer) {
            Ok(count @ 1..) => self.unread.extend_from_slice(&buffer[..count]),
            Err(error) if is_passing(&error) => {}
            _ => return Err(self.departure(GRACE).unwrap_or_else(|| format!("{} has hung up", self.name))),
        }
        Ok(())
    }

    fn wait(&mut self, to_write: bool) -> Result<(), String> {
        loop {
            if self.waited >= self.limit {
                let limit = duration_text(self.limit.as_secs());
                return Err(format!(
                    "{} did not finish within {limit}, which `--host-timeout` sets",
                    self.name
                ));
            } else if self.waited >= GRACE && (self.is_interrupted)() {
                return Err(Message::INTERRUPTED.to_owned());
            }
            let (began, file) = (Instant::now(), &self.pipes.0[usize::from(to_write)]);
            let is_ready = system::is_ready(file, to_write, SLICE);
            self.waited += began.elapsed().min(2 * SLICE);
            if is_ready {
                return Ok(());
            }
            // A child of the host's may hold the pipe open.
            if let Some(departure) = self.departure(Duration::ZERO)
                && !system::is_ready(&self.pipes.0[usize::from(to_write)], to_write, Duration::ZERO)
            {
                return Err(departure);
            }
        }
    }

    /// How the process has ended, if it does within that time.
    fn departure(&mut self, patience: Duration) -> Option<String> {
        let status = self.process.as_mut()?.status(patience)?;
        let hint = if status.code() == Some(127) { "; is the program installed?" } else { "" };
        Some(format!("{} has exited ({status}){hint}", self.name))
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

impl Process {
    fn status(&mut self, patience: Duration) -> Option<ExitStatus> {
        let began = Instant::now();
        loop {
            match self.host.try_wait() {
                Ok(None) if began.elapsed() < patience => {
                    std::thread::sleep(began.elapsed() / 8 + Duration::from_micros(100))
                }
                status => return status.ok()?,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.status(self.grace);
        // This closes the guardian's input first.
        self.guardian.wait().ok();
        self.host.kill().ok();
        self.host.wait().ok();
    }
}
