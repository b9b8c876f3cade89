//! The copies of one host. Each serves one session at a time.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::HostOptions;
use super::connection::Connection;
use super::launch::Launch;

pub(super) struct Pool {
    /// `None` for a host that was already running, of which there can be no more copies.
    launch: Option<Launch>,
    hello: String,
    options: HostOptions,
    copies: Mutex<Copies>,
    given_back: Condvar,
}

struct Copies {
    idle: Vec<Connection>,
    lent: usize,
}

const RUNNING: &str = "the host of `--host-pipes`";

impl Pool {
    pub fn new(launch: Option<Launch>, hello: &str, options: &HostOptions) -> Self {
        let pipes = options.pipes.iter().rev().filter(|_| launch.is_none());
        let idle = pipes.map(|pipes| Connection::over(pipes.clone(), RUNNING, options)).collect();
        let copies = Mutex::new(Copies { idle, lent: 0 });
        Self { launch, hello: hello.to_owned(), options: options.clone(), copies, given_back: Condvar::new() }
    }

    pub fn name(&self) -> &str {
        self.launch.as_ref().map_or(RUNNING, |launch| &launch.name)
    }

    /// Each class that it serves, and whether that is pure.
    pub fn classes(&self) -> Result<BTreeMap<String, bool>, String> {
        let connection = self.lend(false)?;
        let classes = connection.ready.iter().flat_map(|ready| ready.classes.clone()).collect();
        self.give_back(connection);
        Ok(classes)
    }

    pub fn lend(&self, fresh: bool) -> Result<Connection, String> {
        let must_wait =
            |copies: &mut Copies| self.launch.is_none() && copies.idle.is_empty() && copies.lent > 0;
        let mut copies =
            self.given_back.wait_while(self.copies(), must_wait).unwrap_or_else(PoisonError::into_inner);
        let idle = copies.idle.pop();
        copies.lent += 1;
        drop(copies);
        self.prepare(idle, fresh).inspect_err(|_| self.note_return(None))
    }

    /// One that is broken, or in the middle of a call, is ended.
    pub fn give_back(&self, connection: Connection) {
        self.note_return(Some(connection).filter(Connection::is_idle));
    }

    fn prepare(&self, idle: Option<Connection>, fresh: bool) -> Result<Connection, String> {
        let resets = |connection: &Connection| connection.ready.as_ref().is_some_and(|ready| ready.resets);
        let mut connection = match (idle.filter(|it| !fresh || !it.is_used || resets(it)), &self.launch) {
            (Some(connection), _) => connection,
            (None, Some(launch)) => Connection::start(launch, &self.options)?,
            (None, None) => return Err(format!("{RUNNING} has failed before, and cannot be started again")),
        };
        if connection.ready.is_none() {
            connection.greet(&self.hello)?;
        }
        if self.launch.is_none() && !resets(&connection) {
            return Err(format!("{RUNNING} must say `\"resets\": true`"));
        }
        if fresh && connection.is_used {
            connection.reset()?;
        }
        Ok(connection)
    }

    fn note_return(&self, connection: Option<Connection>) {
        let mut copies = self.copies();
        copies.idle.extend(connection);
        copies.lent -= 1;
        self.given_back.notify_all();
    }

    fn copies(&self) -> MutexGuard<'_, Copies> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
