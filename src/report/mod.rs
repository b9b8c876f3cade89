//! Each command words what it found once, as a [`Report`]. [`text`], [`json`] and [`files`] draw that.

mod curve;
pub mod distributions;
mod estimated;
pub mod files;
pub mod json;
pub mod one_run;
pub mod rare;
pub mod refined;
pub mod sampled;
mod start_only;
mod swept;
pub mod text;
pub mod verified;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use brahms::Loaded;
use brahms_explore::limits::Limits;
use brahms_explore::verify::{Shown, limit_text};
use brahms_export::report::{Case, Condition, ConditionKind, Finding, Report, Sentence, Tone};
use brahms_export::timeline::{Page, Run};
use brahms_model::ir::{Order, Property, Time, Unit};
use brahms_semantics::Ending;
use brahms_sim::account::{Inquiry, MOST_RULES, Topic};
use brahms_sim::{Excerpt, Mismatch, Trace, time_of_day};
use indicatif::HumanCount;
use serde_json::Value;

use self::files::PageArguments;
use self::text::Writer;
use crate::limits::{self, Afterwards};
use crate::outcome::{Exit, Failure, Outcome};
use crate::sweep::Point;
use crate::terminal;

/// A page of a sweep has the runs of its first settings, up to about this many.
const MOST_RUNS_OF_A_SWEEP: usize = 40;

/// The account of a run with fewer rules is given whatever the limits say.
const ALWAYS_EXPLAINED: u64 = 10_000;
const BYTES_TO_EXPLAIN_A_RULE: u64 = 1_200;

pub struct Reported {
    pub report: Report,
    /// The same as numbers, in the fields that format 1 of the JSON promises.
    pub data: Value,
    pub exit: Exit,
}

/// What every result of a command rests on, and how much to say of it.
#[derive(Clone, Copy)]
pub struct Basis<'a> {
    pub loaded: &'a Loaded,
    pub order: Order,
    pub until: Option<Time>,
    pub strategy: Option<&'a Path>,
    pub point: Option<&'a Point>,
    pub warm_up: Time,
    /// Whether anyone will read the account of a run.
    pub explains: bool,
    pub in_full: bool,
}

/// What a run is shown for.
pub enum Purpose<'a> {
    Breaks(&'a str),
    Shows(&'a str),
    AtomErrs(&'a str),
    Diverges,
    Errs,
}

/// Those of `verify` or `sample` so far: one, or one for each setting of a sweep.
pub struct Reports<'a> {
    page: &'a PageArguments,
    is_sweep: bool,
    is_json: bool,
    pub all: Vec<Reported>,
    runs: Vec<Run>,
    /// By index into `all`, the models of those settings whose runs may have to be replayed for the JSON.
    models: BTreeMap<usize, Loaded>,
    /// Why a sweep lacks its later settings.
    pub cut: Option<Sentence>,
}

impl<'a> Basis<'a> {
    pub fn new(loaded: &'a Loaded, page: &PageArguments) -> Self {
        let Loaded { order, until, .. } = *loaded;
        Self {
            loaded,
            order,
            until,
            strategy: None,
            point: None,
            warm_up: 0,
            explains: true,
            in_full: page.full,
        }
    }

    /// With nothing found yet.
    fn report(self) -> Report {
        let members =
            self.loaded.members.iter().map(|size| format!("members({}", size.replacen('=', ")=", 1)));
        let set = members
            .chain(self.loaded.set.iter().cloned())
            .map(|set| ConditionKind::Set.saying(format!("with {set}")));
        let order = (self.order == Order::Declared)
            .then(|| ConditionKind::Order.saying("with turns in the declared order only"));
        let strategy = self.strategy.map(|path| {
            ConditionKind::Strategy
                .saying(format!("following the strategy {}", path.file_name().unwrap_or_default().display()))
        });
        let until = self.until.map(|until| {
            ConditionKind::Until.saying(format!("with no run followed beyond {}", self.clock(until)))
        });
        let warm_up = (self.warm_up > 0).then(|| {
            ConditionKind::Excluded
                .saying(format!("with waits and long runs measured from {}", self.clock(self.warm_up)))
        });
        let (model, host) = (self.loaded.program.model(), self.loaded.program.host());
        let pure = host.filter(|host| host.is_timeless()).and_then(|host| {
            let served = model.java_classes().into_iter().filter(|&class| host.classes().contains_key(class));
            let served = Some(Vec::from_iter(served.map(str::to_owned))).filter(|it| !it.is_empty())?;
            Some(
                ConditionKind::Pure
                    .saying(format!("with {} taken to be pure", brahms_sim::listed(served, 4))),
            )
        });
        let settings = self.point.map(|point| point.settings.clone()).unwrap_or_default();
        Report {
            settings,
            conditions: set.chain(order).chain(strategy).chain(pure).chain(warm_up).chain(until).collect(),
            ..Report::default()
        }
    }

    /// The conditions that no other column of a table of runs gives.
    pub fn for_a_table(self) -> Option<String> {
        let report = self.report();
        let shared =
            swept::unswept(&report).filter(|it| it.kind != ConditionKind::Until).map(|it| it.text.clone());
        let own =
            self.loaded.properties.properties.iter().flat_map(|property| {
                assumptions(property).map(|it| format!("{} {}", property.name, it.text))
            });
        Some(Vec::from_iter(shared.chain(own)).join("; ")).filter(|text| !text.is_empty())
    }

    /// With no answer yet.
    fn finding(self, property: &Property) -> Finding {
        let (name, claim, definitions) =
            (property.name.clone(), property.text.clone(), property.definitions.clone());
        Finding {
            name,
            claim,
            definitions,
            conditions: assumptions(property).collect(),
            ..Finding::default()
        }
    }

    fn inquiry(self, topic: Topic<'a>) -> Inquiry<'a> {
        Inquiry { program: &self.loaded.program, topic, start: self.loaded.start, in_full: self.in_full }
    }

    /// `reason` concludes it, unless the account can say more.
    fn case(self, purpose: Purpose, topic: Topic, trace: Trace, reason: &str) -> Result<Case, Failure> {
        let mut case = self.bare_case(purpose, trace, reason);
        if let Topic::Property(properties, index) = topic {
            case.conditions.extend(assumptions(&properties.properties[index]).map(as_an_afterthought));
        }
        let (rules, bytes) = (case.trace.stop.rules, BYTES_TO_EXPLAIN_A_RULE * case.trace.stop.rules);
        let limit =
            Afterwards.exceeded(0, bytes).filter(|_| (ALWAYS_EXPLAINED..=MOST_RULES).contains(&rules));
        if let Some(limit) = limit.filter(|_| self.explains).map(limit_text) {
            case.notes.push(format!(
                "The run has {} steps, too many to explain within {limit}. `--json` and `--traces` give them all.",
                HumanCount(rules)
            ));
        } else if self.explains {
            case.account = self.inquiry(topic).account(&case.trace).map_err(internal_error)?;
            let Some(account) = &case.account else {
                case.notes
                    .push(format!("The run has over {} steps, too many to explain.", HumanCount(MOST_RULES)));
                return Ok(case);
            };
            (case.focus, case.notes) = (account.focus, account.notes.clone());
            case.conclusion.text = account.conclusion.clone().unwrap_or(case.conclusion.text);
        }
        Ok(case)
    }

    /// The case of a run that a search has found.
    fn shown(self, purpose: Purpose, topic: Topic, shown: &Shown, reason: &str) -> Result<Case, Failure> {
        let (trace, file) = (shown.trace.clone(), shown.file.clone());
        if !shown.truncated {
            return Ok(Case { file, ..self.case(purpose, topic, trace, reason)? });
        }
        let end = self.clock(trace.stop.time);
        let notes = vec![format!("The run is too long to replay. Only its beginning is kept, up to {end}.")];
        Ok(Case { file, notes, label: "Its beginning".to_owned(), ..self.bare_case(purpose, trace, reason) })
    }

    fn bare_case(self, purpose: Purpose, trace: Trace, reason: &str) -> Case {
        let (title, label, flag, tone) = match purpose {
            Purpose::Breaks(name) => {
                (format!("breaks {name}"), "Counterexample", format!("✕ {name} fails"), Tone::Bad)
            }
            Purpose::Shows(name) => {
                (format!("shows {name}"), "The run", format!("✓ {name} is shown"), Tone::Good)
            }
            Purpose::AtomErrs(name) => (
                format!("leaves {name} undecided"),
                "The run",
                format!("? {name} meets an error"),
                Tone::Doubtful,
            ),
            Purpose::Diverges => ("diverges".to_owned(), "The run", "✕ diverges".to_owned(), Tone::Bad),
            Purpose::Errs => ("meets an error".to_owned(), "The run", "✕ error".to_owned(), Tone::Bad),
        };
        let (title, label, conclusion) =
            (format!("A run that {title}"), label.to_owned(), tone.saying(reason));
        Case {
            title,
            label,
            flag,
            conditions: self.report().conditions.into_iter().map(as_an_afterthought).collect(),
            conclusion,
            trace,
            focus: None,
            notes: Vec::new(),
            account: None,
            run: None,
            file: None,
        }
    }

    /// The message of a divergence, or of an error with its place.
    fn placed(self, ending: &Ending, message: &str) -> String {
        match ending {
            Ending::Error(error) => format!("{}: {error}", self.loaded.sources.location(error.span())),
            _ => message.to_owned(),
        }
    }

    fn clock(self, time: Time) -> String {
        time_of_day(self.loaded.start, time)
    }
}

fn as_an_afterthought(condition: Condition) -> String {
    format!("; {}", condition.text)
}

fn assumptions(property: &Property) -> impl Iterator<Item = Condition> {
    property.assumed.iter().map(|formula| ConditionKind::Assumption.saying(format!("assuming {formula}")))
}

/// A run-time error or a divergence.
fn problem(is_error: bool, message: String) -> (Finding, Purpose<'static>) {
    let (name, purpose) =
        if is_error { ("run-time error", Purpose::Errs) } else { ("divergence", Purpose::Diverges) };
    (
        Finding {
            name: name.to_owned(),
            claim: message,
            answer: Tone::Bad.saying("problem"),
            ..Finding::default()
        },
        purpose,
    )
}

/// What an axis says.
fn unit_text(unit: Unit) -> &'static str {
    match unit {
        Unit::Chance => "chance",
        Unit::Seconds => "seconds",
        Unit::Amount => "value",
    }
}

fn problem_kind(ending: &Ending) -> &'static str {
    if matches!(ending, Ending::Error(_)) { "error" } else { "divergence" }
}

fn interrupted(report: &mut Report, runs: u64) {
    let text = format!("{} stopped the sample after {}", limits::stopper(), terminal::counted(runs, "run"));
    report.summary.push(Tone::Doubtful.saying(format!("Interrupted: {text}.")));
    report.conditions.push(ConditionKind::Cut.saying(text));
}

fn internal_error(mismatch: Mismatch) -> Failure {
    Failure::new(format!("internal error, so a run cannot be shown: {mismatch}"))
}

impl<'a> Reports<'a> {
    pub fn new(page: &'a PageArguments, is_sweep: bool, is_json: bool) -> Self {
        Self {
            page,
            is_sweep,
            is_json,
            all: Vec::new(),
            runs: Vec::new(),
            models: BTreeMap::new(),
            cut: None,
        }
    }

    /// The terminal tells no runs of a sweep.
    pub fn basis<'b>(&self, loaded: &'b Loaded, point: &'b Point) -> Basis<'b> {
        let explains = !self.is_sweep || self.is_json || self.has_room_for_runs();
        Basis { point: Some(point), explains, ..Basis::new(loaded, self.page) }
    }

    pub fn add(&mut self, loaded: &Loaded, mut reported: Reported) -> Result<(), Failure> {
        if self.has_room_for_runs() {
            for case in reported.report.cases_mut().filter(|case| case.trace.stop.rules <= MOST_RULES) {
                case.run = Some(self.runs.len());
                self.runs.push(files::record(loaded, &case.trace)?);
            }
        } else if self.is_sweep && !self.is_json {
            reported
                .report
                .problems
                .iter_mut()
                .chain(&mut reported.report.results)
                .for_each(|it| it.cases.clear());
        }
        self.all.push(reported);
        Ok(())
    }

    /// The model of the latest report, if that is not the first one loaded.
    pub fn keep_model(&mut self, loaded: Loaded) {
        let mut long_runs = Vec::new();
        self.all.last_mut().into_iter().for_each(|last| json::list_long_runs(last, &loaded, &mut long_runs));
        if !long_runs.is_empty() {
            self.models.insert(self.all.len() - 1, loaded);
        }
    }

    fn has_room_for_runs(&self) -> bool {
        self.page.is_given() && self.runs.len() < MOST_RUNS_OF_A_SWEEP
    }

    pub fn print(&mut self, loaded: &Loaded, excerpt: &Excerpt) -> Result<(), Failure> {
        if self.is_json {
            let mut long_runs = Vec::new();
            for (index, reported) in self.all.iter_mut().enumerate() {
                json::list_long_runs(reported, self.models.get(&index).unwrap_or(loaded), &mut long_runs);
            }
            let value = &json::of_all(&mut self.all, self.is_sweep, self.cut.is_none());
            return Ok(terminal::print_json(&json::Streamed { value, long_runs: &long_runs })?);
        }
        let mut output = terminal::output();
        let mut writer = Writer { output: &mut output, start: loaded.start, excerpt };
        let reports = Vec::from_iter(self.all.iter().map(|it| &it.report));
        match reports[..] {
            [report] if !self.is_sweep => writer.report(report)?,
            _ => writer.sweep(&reports, &self.cut)?,
        }
        Ok(output.flush()?)
    }

    /// Writes the page, if one was asked for.
    pub fn save(self, model: &Path, loaded: &Loaded, subtitle: String) -> Outcome {
        let least = if self.cut.is_some() { Exit::Inconclusive } else { Exit::Done };
        let exit = self.all.iter().map(|it| it.exit).fold(least, Exit::max);
        let mut page = Page { subtitle, opens_at_results: true, runs: self.runs, ..Page::default() };
        if self.is_sweep && self.page.is_given() {
            let reports = Vec::from_iter(self.all.iter().map(|it| &it.report));
            (page.summary, page.grid) = (swept::summary(&reports, &self.cut), swept::grid(&reports));
            page.plots = swept::plots(&reports, &loaded.properties);
        }
        page.reports = self.all.into_iter().map(|it| it.report).collect();
        self.page.save(model, loaded, page).map(|()| exit)
    }
}
