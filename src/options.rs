//! The options that several commands share. Each is flattened into a command's arguments.

use std::path::PathBuf;
use std::time::Duration;

use brahms::{Code, HostOptions, Loaded, Options, Pipes, Serving};
use brahms_model::ir::Order;
use brahms_semantics::RunOptions;
use brahms_sim::{Trace, duration_text};
use brahms_syntax::Time;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::limits::{self, parse_duration};
use crate::outcome::Failure;
use crate::terminal;
use crate::terminal::counted;

#[derive(Args, Clone, Default)]
pub struct ModelArguments {
    /// A scenario file, a folder with scenario.ron, an entry .b file, or a folder of .b files
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,

    /// Replace a slot's initial value, as in 'Person.patience=5' (repeatable)
    #[arg(long, value_name = "SLOT=VALUE")]
    pub set: Vec<String>,

    #[arg(skip)]
    pub set_is_stored: bool,

    /// Add members to a group or a class until it has this many, as in 'Robot=4' (repeatable)
    #[arg(long, value_name = "GROUP=N")]
    pub members: Vec<String>,

    /// The last instant to run: seconds (90), a duration (1h30m) or a time of day (17:00)
    #[arg(long, value_name = "TIME")]
    pub until: Option<Time>,

    /// The order of the turns in a round
    #[arg(long, value_parser = order_parser())]
    pub order: Option<Order>,

    #[command(flatten)]
    pub hosts: HostArguments,

    /// The classes whose calls a trace has recorded.
    #[arg(skip)]
    pub recorded: Vec<String>,

    #[arg(skip)]
    pub observed: Vec<String>,
}

const HOSTS: &str = "Options for your own code";

#[derive(Args, Clone, Default)]
pub struct HostArguments {
    /// Serve Java activities from this Python file (repeatable)
    #[arg(long, value_name = "FILE", help_heading = HOSTS)]
    python: Vec<PathBuf>,

    /// Serve Java activities from these folders and jars, separated by `:` (repeatable)
    #[arg(long, value_name = "CLASSPATH", help_heading = HOSTS)]
    java: Vec<String>,

    /// Serve Java activities by this shell command, which speaks the host protocol (repeatable)
    #[arg(long, value_name = "COMMAND", help_heading = HOSTS)]
    host: Vec<String>,

    /// Serve them by a host that is already running, over these inherited descriptors (repeatable)
    #[arg(long, value_name = "R,W", help_heading = HOSTS)]
    host_pipes: Vec<Pipes>,

    /// Run the code that the scenario names
    #[arg(long, help_heading = HOSTS)]
    allow_code: bool,

    /// The longest that a host may take over one call [default: 60s]
    #[arg(long, value_name = "DURATION", value_parser = parse_limit, help_heading = HOSTS)]
    host_timeout: Option<Duration>,
}

impl HostArguments {
    fn options(&self) -> HostOptions {
        let code = Code {
            python: self.python.clone(),
            java: self
                .java
                .iter()
                .flat_map(std::env::split_paths)
                .map(|it| if it == *"" { ".".into() } else { it })
                .collect(),
            commands: self
                .host
                .iter()
                .map(|command| ["/bin/sh", "-c", command].map(str::to_owned).into())
                .collect(),
        };
        HostOptions {
            code,
            pipes: self.host_pipes.clone(),
            allow_code: self.allow_code,
            timeout: self.host_timeout.unwrap_or(HostOptions::default().timeout),
            is_interrupted: limits::cannot_wait,
        }
    }

    /// Those that can be typed again, quoted for a shell.
    fn words(&self) -> impl Iterator<Item = String> {
        let python = self.python.iter().map(|file| ("python", file.display().to_string()));
        let java = self.java.iter().map(|classpath| ("java", classpath.clone()));
        let hosts = self.host.iter().map(|command| ("host", command.clone()));
        let timeout = self.host_timeout.map(|limit| ("host-timeout", duration_text(limit.as_secs())));
        let all = python.chain(java).chain(hosts).chain(timeout);
        let all = all.map(|(name, value)| {
            format!("--{name}{}{}", if value.starts_with('-') { "=" } else { " " }, quoted(&value))
        });
        all.chain(self.allow_code.then(|| "--allow-code".to_owned()))
    }
}

fn parse_limit(text: &str) -> Result<Duration, String> {
    Some(parse_duration(text)?).filter(|it| !it.is_zero()).ok_or_else(|| "it must be at least 1s".to_owned())
}

#[derive(Args, Clone, Default)]
pub struct PropertyArguments {
    /// A .props file, in place of the scenario's properties
    #[arg(long, value_name = "FILE")]
    pub props: Option<PathBuf>,

    /// A formula or query, in place of the scenario's properties (repeatable; named p1, p2, ...)
    #[arg(short = 'p', long = "property", value_name = "FORMULA")]
    pub formulas: Vec<String>,
}

#[derive(Args, Clone, Copy)]
pub struct ThreadArguments {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Args, Clone, Copy)]
pub struct SimulationArguments {
    /// The seed [default: the scenario's, or else a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// A performer that fires this many rules at one instant has diverged
    #[arg(long, value_name = "N", default_value_t = RunOptions::default().max_rules)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_rules: u32,
}

impl PropertyArguments {
    /// Each after a space, quoted for a shell.
    pub fn command_line(&self) -> String {
        let file = self.props.iter().map(|file| format!(" --props {}", quoted(&file.display().to_string())));
        file.chain(self.formulas.iter().map(|formula| format!(" -p {}", quoted(formula)))).collect()
    }

    /// The same for each property alone, and for a command that does not read the scenario's own.
    pub fn command_lines(&self, loaded: &Loaded) -> Vec<String> {
        let props = self.props.clone().or_else(|| Some(loaded.scenario.properties.as_ref()?.0.clone()));
        let in_file = loaded.properties.properties.len() - self.formulas.len();
        let formulas = self.formulas.iter().map(|it| Self { props: None, formulas: vec![it.clone()] });
        let all = std::iter::repeat_n(Self { props, formulas: Vec::new() }, in_file).chain(formulas);
        all.map(|it| it.command_line()).collect()
    }
}

impl ModelArguments {
    /// `brahms VERB` with these arguments, quoted for a shell.
    pub fn command_line(&self, verb: &str, loaded: &Loaded) -> String {
        let path = self.path.display().to_string();
        let path = if path.starts_with('-') { format!("./{path}") } else { path };
        let mut words = vec!["brahms".to_owned(), verb.to_owned(), quoted(&path)];
        words.extend(self.members.iter().map(|size| format!("--members {}", quoted(size))));
        words.extend(self.set.iter().map(|set| format!("--set {}", quoted(set))));
        words.extend(self.until.and(loaded.until).map(|until| format!("--until {}", duration_text(until))));
        words.extend(self.order.map(|order| format!("--order {order:?}").to_lowercase()));
        words.extend(self.hosts.words());
        words.join(" ")
    }

    /// Takes the trace's calls, and its initial values and sizes unless some were given.
    pub fn default_to(&mut self, trace: &Trace) {
        self.recorded.clone_from(&trace.served);
        if self.members.is_empty() {
            self.members.clone_from(&trace.members);
        }
        if self.set.is_empty() {
            (self.set, self.set_is_stored) = (trace.set.clone(), true);
        }
    }

    /// With no `properties`, not even the scenario's are read.
    pub fn options(&self, properties: Option<&PropertyArguments>) -> Options {
        let PropertyArguments { props, formulas } = properties.cloned().unwrap_or_default();
        Options {
            set: self.set.clone(),
            set_is_stored: self.set_is_stored,
            members: self.members.clone(),
            until: self.until,
            order: self.order,
            props,
            formulas,
            skip_scenario_properties: properties.is_none(),
            hosts: self.hosts.options(),
            recorded: self.recorded.clone(),
            observed: self.observed.clone(),
        }
    }

    /// Loads the model, and says on standard error if `check` has warnings to show.
    pub fn load(&self, properties: Option<&PropertyArguments>) -> Result<Loaded, Failure> {
        let mut loaded = brahms::load(&self.path, &self.options(properties));
        let warnings = match &mut loaded {
            Ok(loaded) => loaded.warnings.len(),
            Err(refusal) => refusal.diagnostics.extract_if(.., |it| !it.is_error()).count(),
        };
        if warnings > 0 {
            let warnings = counted(warnings as u64, "warning");
            terminal::note(format!("The model has {warnings}, which `brahms check` shows."));
        }
        Ok(loaded?)
    }

    /// The same, with its hosts started.
    pub fn load_for(
        &self,
        serving: Serving,
        properties: Option<&PropertyArguments>,
    ) -> Result<Loaded, Failure> {
        let mut loaded = self.load(properties)?;
        loaded.start_hosts(serving)?;
        Ok(loaded)
    }
}

impl PropertyArguments {
    /// For a command that leaves the scenario's own properties alone.
    pub fn if_given(&self) -> Option<&Self> {
        (self.props.is_some() || !self.formulas.is_empty()).then_some(self)
    }
}

impl SimulationArguments {
    /// A fresh one is short enough to type.
    pub fn seed(self, loaded: &Loaded) -> u64 {
        self.seed.or(loaded.scenario.seed).unwrap_or_else(|| rand::random::<u32>().into())
    }

    pub fn options(self, loaded: &Loaded) -> RunOptions {
        RunOptions { max_rules: self.max_rules, ..loaded.run_options() }
    }

    /// What a command needs, beyond the model's arguments and a seed, to run in the same way.
    pub fn command_line(self) -> String {
        let is_usual = self.max_rules == RunOptions::default().max_rules;
        if is_usual { String::new() } else { format!(" --max-rules {}", self.max_rules) }
    }
}

impl ThreadArguments {
    /// Sizes the global pool of threads. Call it once, before any parallel work.
    pub fn start(self) -> Result<(), Failure> {
        let threads = self.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
        pool.build_global().map_err(|error| Failure::new(format!("cannot start the threads: {error}")))
    }
}

pub fn order_parser() -> impl TypedValueParser<Value = Order> {
    PossibleValuesParser::new(["any", "declared"])
        .map(|it| if it == "any" { Order::Any } else { Order::Declared })
}

/// One word of a POSIX shell's command.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "_-./=:,".contains(it));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
