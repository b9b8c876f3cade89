//! Hosts: the processes that serve Java activities.

mod connection;
mod launch;
mod messages;
mod pool;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use brahms_model::host::{Host, Message, Session};
use brahms_model::ir::Model;
use brahms_syntax::{Diagnostic, Span};

use self::connection::Connection;
pub use self::connection::Pipes;
pub(crate) use self::connection::system::spawn_guarded;
use self::launch::Launch;
pub use self::launch::java_api;
use self::pool::Pool;
use crate::scenario::Scenario;

/// Users' own code.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub python: Vec<PathBuf>,
    /// The entries of a classpath.
    pub java: Vec<PathBuf>,
    /// Each a program and its arguments.
    pub commands: Vec<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct HostOptions {
    /// Each kind replaces the scenario's of that kind.
    pub code: Code,
    /// Copies of one host that is already running.
    pub pipes: Vec<Pipes>,
    /// Whether code that only the scenario names may run.
    pub allow_code: bool,
    /// For one call.
    pub timeout: Duration,
    /// Whether to give up on a host that is slow.
    pub is_interrupted: fn() -> bool,
}

impl Default for HostOptions {
    fn default() -> Self {
        let (code, pipes, allow_code) = Default::default();
        Self { code, pipes, allow_code, timeout: Duration::from_secs(60), is_interrupted: || false }
    }
}

impl Code {
    pub fn is_empty(&self) -> bool {
        self.python.is_empty() && self.java.is_empty() && self.commands.is_empty()
    }

    /// The kinds that the other does not have.
    fn beyond(&self, other: &Self) -> Self {
        fn unless<T: Clone>(own: &[T], other: &[T]) -> Vec<T> {
            if other.is_empty() { own.to_vec() } else { Vec::new() }
        }
        Self {
            python: unless(&self.python, &other.python),
            java: unless(&self.java, &other.java),
            commands: unless(&self.commands, &other.commands),
        }
    }

    fn text(&self) -> String {
        let python = self.python.iter().map(|file| format!("the Python file {file:?}"));
        let java = self.java.iter().map(|entry| format!("Java classes from {entry:?}"));
        let commands = self.commands.iter().map(|words| format!("the command {words:?}"));
        brahms_sim::listed(python.chain(java).chain(commands).collect(), usize::MAX)
    }
}

impl HostOptions {
    pub(crate) fn name_any(&self, scenario: &Scenario) -> bool {
        !(self.code.is_empty() && self.pipes.is_empty() && scenario.code.is_empty())
    }
}

/// Those of one command. They end when it is dropped.
pub(crate) struct Hosts {
    pools: Vec<Pool>,
    /// The pool of each class.
    owners: BTreeMap<String, usize>,
    classes: BTreeMap<String, bool>,
}

impl Hosts {
    /// Starts one copy of each host, and asks what it serves.
    pub fn start(model: &Model, scenario: &Scenario, options: &HostOptions) -> Result<Self, Diagnostic> {
        let named = scenario.code.beyond(&options.code);
        if !named.is_empty() && !options.allow_code {
            let refusal = Diagnostic::error(format!("this scenario would run {}", named.text()));
            let refusal =
                scenario.code_span.into_iter().fold(refusal, |it, span| it.with_label(span, "named here"));
            return Err(
                refusal.with_hint("code can do all that you can; if you trust it, add `--allow-code`")
            );
        }
        let wanted = model.java_classes();
        let hello = messages::hello(&wanted);
        let pool = |launch| Pool::new(launch, &hello, options);
        let mut pools = Vec::from_iter((!options.pipes.is_empty()).then(|| pool(None)));
        pools.extend(Launch::all(&options.code, None)?.into_iter().map(Some).map(pool));
        let given = pools.len();
        // Of two that serve one class, the earlier wins if it is of another rank.
        let rank = |index: usize| (index == 0 && !options.pipes.is_empty(), index < given);
        pools.extend(Launch::all(&named, Some(&scenario.folder))?.into_iter().map(Some).map(pool));

        let (mut owners, mut classes) = (BTreeMap::<String, usize>::new(), BTreeMap::new());
        for (index, pool) in pools.iter().enumerate() {
            for (class, is_pure) in pool.classes().map_err(|cause| failure(&cause))? {
                match owners.get(&class) {
                    None => {
                        owners.insert(class.clone(), index);
                        classes.insert(class, is_pure);
                    }
                    Some(&first) if rank(first) == rank(index) && wanted.contains(class.as_str()) => {
                        let (first, second) = (pools[first].name(), pool.name());
                        return Err(failure(&format!("`{class}` is served by both {first} and {second}")));
                    }
                    Some(_) => {}
                }
            }
        }
        Ok(Self { pools, owners, classes })
    }
}

/// An error in a host's own words, which may run to many lines.
pub fn failure(text: &str) -> Diagnostic {
    let mut lines = text.lines().map(brahms_sim::printable);
    let error = Diagnostic::error(lines.next().unwrap_or_default());
    error.with_optional_hint(lines.reduce(|above, line| above + "\n" + &line))
}

impl Host for Hosts {
    fn classes(&self) -> &BTreeMap<String, bool> {
        &self.classes
    }

    fn open(self: Arc<Self>, fresh: bool) -> Box<dyn Session> {
        let connections = self.pools.iter().map(|_| None).collect();
        Box::new(Lease { hosts: self, fresh, connections, current: Ok(0) })
    }
}

/// It takes a copy of a host at the first call that needs one, and keeps that until it is dropped.
struct Lease {
    hosts: Arc<Hosts>,
    fresh: bool,
    connections: Vec<Option<Connection>>,
    /// The pool that the call went to, or why the call cannot go on.
    current: Result<usize, String>,
}

impl Lease {
    fn with<T>(&mut self, act: impl FnOnce(&mut Connection) -> Result<T, String>) -> Result<T, String> {
        let index = self.current.clone()?;
        let connection = self.connections[index].as_mut().expect("a call has begun");
        act(connection).inspect_err(|cause| self.current = Err(cause.clone()))
    }
}

impl Session for Lease {
    fn call(&mut self, class: &str, _: Span, line: String) {
        let index = self.hosts.owners[class];
        let (pool, held) = (&self.hosts.pools[index], &mut self.connections[index]);
        held.take_if(|it| !it.is_idle()).into_iter().for_each(|broken| pool.give_back(broken));
        let connection = held.take().map_or_else(|| pool.lend(self.fresh), Ok);
        self.current = connection.map(|connection| *held = Some(connection)).map(|()| index);
        self.with(|connection| connection.call(line)).ok();
    }

    fn answer(&mut self, line: String) {
        self.with(|connection| connection.send(line)).ok();
    }

    fn hear(&mut self) -> Message {
        self.with(Connection::hear).unwrap_or_else(Message::Error)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        for (pool, connection) in self.hosts.pools.iter().zip(&mut self.connections) {
            connection.take().into_iter().for_each(|connection| pool.give_back(connection));
        }
    }
}
