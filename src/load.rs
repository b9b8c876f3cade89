//! From a path and options to a model that is ready to run.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brahms_explore::limits::Limits;
use brahms_explore::pure::Pure;
use brahms_explore::verify;
use brahms_explore::verify::{Plan, Report, Verification};
use brahms_model::host::{Absent, Host};
use brahms_model::ir::{Order, Properties, Slot, Time};
use brahms_model::lints::{PropertyWarnings, lint, lint_properties};
use brahms_model::load::{Assignment, Questions, Sources, load_model, load_properties, load_slot};
use brahms_model::program::Program;
use brahms_semantics::RunOptions;
use brahms_sim::Trace;
use brahms_syntax::{Colour, Diagnostic, SourceMap, render_all};

use crate::disk::Disk;
use crate::hosts::{HostOptions, Hosts};
use crate::scenario::Scenario;

/// Loads a scenario file, a folder with `scenario.ron`, an entry `.b` file, or a folder of `.b` files.
/// It starts no host: [`Loaded::start_hosts`] does.
pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Loaded, Refusal> {
    load_from(&Disk, path.as_ref(), options)
}

pub(crate) fn load_from(files: &dyn Sources, path: &Path, options: &Options) -> Result<Loaded, Refusal> {
    let mut sources = SourceMap::default();
    let mut diagnostics = Vec::new();
    let Some((scenario, program, properties)) = parts(files, path, options, &mut sources, &mut diagnostics)
    else {
        return Err(Refusal { diagnostics, sources });
    };
    let PropertyWarnings { warnings, notes } = lint_properties(program.model(), &properties, &sources);
    diagnostics.extend(warnings);
    Ok(Loaded {
        notes,
        program,
        properties,
        sources,
        warnings: diagnostics,
        start: scenario.start,
        until: options.until.or(scenario.until).map(|until| until.seconds_after(scenario.start)),
        order: options.order.unwrap_or(scenario.order),
        set: options.set.clone(),
        members: options.members.clone(),
        hosts: options.hosts.clone(),
        pure: None,
        scenario,
    })
}

/// What the command line can change in a scenario.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// New initial values, such as `Person.patience=5`. They come after the scenario's, and so win.
    pub set: Vec<String>,
    /// Whether those come from a trace.
    pub set_is_stored: bool,
    /// The sizes of groups and classes, such as `Robot=4`. They too win over the scenario's.
    pub members: Vec<String>,
    pub until: Option<brahms_syntax::Time>,
    pub order: Option<Order>,
    /// A `.props` file in place of the scenario's.
    pub props: Option<PathBuf>,
    /// Formulas or queries in place of the scenario's, named `p1`, `p2`, ….
    pub formulas: Vec<String>,
    /// What `refines` observes. These are then the only properties, and the file gives only its `let`s.
    pub observed: Vec<String>,
    /// Leaves the scenario's own properties unread.
    pub skip_scenario_properties: bool,
    pub hosts: HostOptions,
    /// The classes whose calls a trace has recorded, so that they need no host.
    pub recorded: Vec<String>,
}

/// What hosts are started for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serving {
    /// Each run begins with a fresh state in the host.
    Runs,
    /// Searches, and runs that follow a strategy. Only pure activities can serve those.
    Searches,
}

/// A model, with what is asked of it.
pub struct Loaded {
    pub program: Program,
    pub properties: Properties,
    /// What spans point into.
    pub sources: SourceMap,
    pub warnings: Vec<Diagnostic>,
    /// As written, or the defaults if there was no scenario file.
    pub scenario: Scenario,
    /// The time of day at second 0, in seconds after midnight.
    pub start: Time,
    /// The last instant to run, in seconds from the start.
    pub until: Option<Time>,
    pub order: Order,
    /// The initial values that were given beyond the scenario's.
    pub set: Vec<String>,
    /// The sizes that were.
    pub members: Vec<String>,
    /// For each property, the warnings that go with its verdict.
    notes: Vec<Vec<String>>,
    hosts: HostOptions,
    pure: Option<Arc<Pure>>,
}

impl Loaded {
    /// Starts those that the options and the scenario name, if any. They end when this is dropped.
    pub fn start_hosts(&mut self, serving: Serving) -> Result<(), Refusal> {
        if !self.hosts.name_any(&self.scenario) {
            return Ok(());
        }
        let started = Hosts::start(self.program.model(), &self.scenario, &self.hosts);
        let mut host: Arc<dyn Host> = Arc::new(started.map_err(|error| self.refusal(vec![error]))?);
        if serving == Serving::Searches {
            host = self.pure.insert(Arc::new(Pure::new(host))).clone();
        }
        self.program.serve(host);
        let refusals = self.pure.iter().flat_map(|_| Pure::refusals(&self.program)).collect::<Vec<_>>();
        if refusals.is_empty() { Ok(()) } else { Err(self.refusal(refusals)) }
    }

    /// Takes the hosts that were started for the same model with other settings.
    pub fn with_hosts_of(mut self, other: &Self) -> Self {
        other.program.host().into_iter().for_each(|host| self.program.serve(host.clone()));
        Self { pure: other.pure.clone(), ..self }
    }

    /// After a search: it refuses if a host has shown that what the search found cannot be trusted.
    pub fn audit_hosts(&self, limits: &dyn Limits) -> Result<(), Refusal> {
        self.pure.iter().try_for_each(|pure| pure.audit(limits)).map_err(|fault| self.refusal(vec![fault]))
    }

    /// The slot that an option names, which may have to be one for a number.
    pub fn slot(&self, option: &str, text: &str, is_number: bool) -> Result<Slot, Refusal> {
        let mut sources = self.sources.clone();
        let file = sources.add(format!("<{option}>"), text);
        load_slot(&sources, self.program.model(), file, is_number)
            .map_err(|diagnostics| Refusal { diagnostics, sources })
    }

    /// Notes in a trace of this model what a replay must be given again.
    pub fn sign(&self, trace: &mut Trace) {
        (trace.set, trace.members) = (self.set.clone(), self.members.clone());
        trace.format = trace.earliest_format();
    }

    pub fn run_options(&self) -> RunOptions {
        RunOptions { order: self.order, until: self.until, ..RunOptions::default() }
    }

    /// Explores every run, and answers each property and query.
    pub fn verify(&self, limits: &dyn Limits) -> Result<Report, Refusal> {
        self.answer(&self.plan(false)?, limits, limits)
    }

    /// What a search must find out. It refuses a query that cannot be answered exactly.
    pub fn plan(&self, unreduced: bool) -> Result<Plan, Refusal> {
        let options = verify::Options {
            order: self.order,
            until: self.until,
            start: self.start,
            unreduced,
            ..Default::default()
        };
        Plan::new(self.properties.clone(), options).map_err(|diagnostics| self.refusal(diagnostics))
    }

    /// As [`Self::verify`], with limits of their own for the search and for the checks of what it found.
    pub fn answer(
        &self,
        plan: &Plan,
        search_limits: &dyn Limits,
        check_limits: &dyn Limits,
    ) -> Result<Report, Refusal> {
        let Self { program, sources, .. } = self;
        let verification = Verification { program, plan, sources, search_limits, check_limits };
        if program.host().is_some_and(|host| !host.is_timeless()) {
            return Err(
                self.refusal(vec![Diagnostic::error("a search needs hosts that were started for searches")])
            );
        }
        let found = verification.run();
        self.audit_hosts(check_limits)?;
        let mut report = found.map_err(|refusal| self.refusal(vec![refusal.into()]))?;
        for (result, notes) in report.results.iter_mut().zip(&self.notes) {
            result.notes.extend_from_slice(notes);
        }
        Ok(report)
    }

    fn refusal(&self, diagnostics: Vec<Diagnostic>) -> Refusal {
        Refusal { diagnostics, sources: self.sources.clone() }
    }
}

/// Why input was refused. It displays as the messages that the command line prints.
pub struct Refusal {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

fn parts(
    files: &dyn Sources,
    path: &Path,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Scenario, Program, Properties)> {
    let scenario =
        Scenario::find_in(files, path, sources).map_err(|errors| diagnostics.extend(errors)).ok()?;
    let given = options
        .set
        .iter()
        .map(|text| Assignment { is_stored: options.set_is_stored, ..Assignment::new("<--set>", text) });
    let mut settings = scenario.settings();
    settings.set.extend(given);
    settings.members.extend(options.members.iter().map(|text| Assignment::new("<--members>", text)));
    let (model, found) = load_model(files, &scenario.model, &settings, sources);
    diagnostics.extend(found.into_iter().map(|diagnostic| scenario.relocate(diagnostic, sources)));
    let mut model = model?;
    if options.hosts.name_any(&scenario) || !options.recorded.is_empty() {
        model.admit_hosts();
    }
    diagnostics.extend(lint(&model, sources));

    let own = options.formulas.is_empty() && !options.skip_scenario_properties;
    let file = match (&options.props, scenario.properties.as_ref().filter(|_| own)) {
        (Some(path), _) => Some(files.add_to(sources, path)),
        (None, Some((path, span))) => {
            Some(files.add_to(sources, path).map_err(|error| error.with_label(*span, "named here")))
        }
        (None, None) => None,
    };
    let file = file.transpose().map_err(|error| diagnostics.push(error)).ok()?;
    let (formulas, are_observed) =
        ([&options.formulas[..], &options.observed].concat(), !options.observed.is_empty());
    let questions = Questions { file, formulas, start: scenario.start, are_observed };
    let (properties, found) = load_properties(&mut model, &questions, sources);
    diagnostics.extend(found);
    let mut program = Program::new(model);
    if !options.recorded.is_empty() {
        program.serve(Arc::new(Absent::serving(&options.recorded)));
    }
    Some((scenario, program, properties?))
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&render_all(&self.diagnostics, &self.sources, Colour::Plain))
    }
}

impl fmt::Debug for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Refusal {}
