//! The `--strategy` options: `verify` saves one, and `run` and `sample` follow it.

use std::io::Write;
use std::path::{Path, PathBuf};

use brahms::{Loaded, Refusal, Serving};
use brahms_explore::strategy::{self, NoStrategy};
use brahms_explore::verify::{Options, Plan, limit_text};
use brahms_sim::strategy::Strategy;
use brahms_syntax::Diagnostic;
use clap::Args;

use crate::limits::{self, LimitArguments, Watchdog};
use crate::options::quoted;
use crate::outcome::{Exit, Failure, Outcome};
use crate::{stored, terminal};

/// The file has them all.
const ROWS_SHOWN: usize = 40;

#[derive(Args)]
pub struct SaveStrategy {
    /// Save an optimal strategy for the query to this file, and show it as a table
    #[arg(long, value_name = "FILE")]
    strategy: Option<PathBuf>,

    /// The query to save a strategy for, if there are several
    #[arg(long, value_name = "NAME", requires = "strategy")]
    strategy_for: Option<String>,
}

/// A strategy that has been asked for, and can be had.
pub struct Wanted<'a> {
    loaded: &'a Loaded,
    path: PathBuf,
    plan: Plan,
    index: usize,
}

#[derive(Args, Clone)]
pub struct FollowStrategy {
    /// Make free choices as this file from `verify --strategy` says, and all others at random
    #[arg(long, value_name = "FILE")]
    strategy: Option<PathBuf>,
}

impl SaveStrategy {
    pub fn path(&self) -> Option<&Path> {
        self.strategy.as_deref()
    }

    /// Refuses what it can before any search.
    pub fn wanted<'a>(&self, loaded: &'a Loaded) -> Result<Option<Wanted<'a>>, Failure> {
        let Some(path) = self.strategy.clone() else { return Ok(None) };
        let options = Options {
            order: loaded.order,
            until: loaded.until,
            unreduced: true,
            start: loaded.start,
            ..Options::default()
        };
        let plan = Plan::new(loaded.properties.clone(), options).map_err(|errors| refuse(loaded, errors))?;
        let name = |index: usize| &plan.properties.properties[index].name;
        let all =
            || plan.queries.iter().enumerate().filter_map(|(index, query)| Some((index, query.as_ref()?)));
        let named: Vec<_> =
            all().filter(|it| self.strategy_for.as_ref().is_none_or(|that| that == name(it.0))).collect();
        let [(index, query)] = named[..] else {
            let names: Vec<String> = all().map(|(index, _)| name(index).clone()).collect();
            let message = match &self.strategy_for {
                _ if names.is_empty() => {
                    "`--strategy` needs a query about a probability or a reward".to_owned()
                }
                Some(wanted) => format!("no query about a probability or a reward is named `{wanted}`"),
                None => "`--strategy` saves a strategy for one query, and there are several".to_owned(),
            };
            let hint = (!names.is_empty())
                .then(|| format!("give `--strategy-for` one of {}", brahms_sim::listed(names, 12)));
            return Err(Diagnostic::error(message).with_optional_hint(hint).into());
        };
        strategy::check(&plan.properties, index, query).map_err(|error| refuse(loaded, vec![error]))?;
        Ok(Some(Wanted { loaded, path, plan, index }))
    }
}

impl Wanted<'_> {
    /// Searches for it, saves it, and shows it unless standard output is taken by JSON.
    pub fn save(self, limits: LimitArguments, json: bool) -> Outcome {
        let Self { loaded, path, plan, index } = self;
        let query = plan.queries[index].as_ref().expect("the property is a query");
        limits::renew();
        let watchdog = Watchdog::start(limits);
        let found = strategy::find(plan.question(&loaded.program), index, query, &watchdog);
        loaded.audit_hosts(&watchdog)?;
        drop(watchdog);
        let strategy = match found {
            Ok(strategy) => strategy,
            Err(NoStrategy::Refused(error)) => return Err(refuse(loaded, vec![error])),
            Err(NoStrategy::Stopped(limit)) => {
                terminal::note(format!("No strategy is saved: {} stopped its search.", limit_text(limit)));
                return Ok(Exit::Inconclusive);
            }
        };
        stored::save(&path, &strategy.to_text())?;
        if !json {
            let (name, path) = (&plan.properties.properties[index].name, path.display());
            let mut output = terminal::output();
            write!(output, "\nA strategy for `{name}`, saved in {path}.\n\n{strategy:.ROWS_SHOWN$}")?;
            output.flush()?;
        }
        Ok(Exit::Done)
    }
}

impl FollowStrategy {
    pub fn path(&self) -> Option<&Path> {
        self.strategy.as_deref()
    }

    /// A run that follows a strategy rehearses each call.
    pub fn serving(&self) -> Serving {
        if self.strategy.is_some() { Serving::Searches } else { Serving::Runs }
    }

    /// The option as it would be typed again, after a space; or nothing.
    pub fn command_line(&self) -> String {
        let option = |path: &PathBuf| format!(" --strategy={}", quoted(&path.display().to_string()));
        self.strategy.as_ref().map(option).unwrap_or_default()
    }

    pub fn load(&self, loaded: &Loaded) -> Result<Option<Strategy>, Failure> {
        let Some(path) = &self.strategy else { return Ok(None) };
        let strategy = stored::read(path, Strategy::from_text)?;
        let refusal = |cause| Failure::new(format!("cannot follow `{}`: {cause}", path.display()));
        strategy.check(loaded.program.model(), loaded.order).map_err(refusal)?;
        Ok(Some(strategy))
    }
}

fn refuse(loaded: &Loaded, diagnostics: Vec<Diagnostic>) -> Failure {
    Refusal { diagnostics, sources: loaded.sources.clone() }.into()
}
