//! `brahms refines`.

use std::path::PathBuf;
use std::time::Instant;

use brahms::{Loaded, Refusal, Serving};
use brahms_explore::verify::Verification;
use brahms_explore::verify::refinement::{Mode, Refined, Refinement, Side};
use brahms_model::ir::Order;
use brahms_syntax::Time;
use clap::Args;

use crate::commands::verify::{SearchArguments, make_folder, save_trace};
use crate::limits::{Afterwards, Watchdog};
use crate::options::{HostArguments, ModelArguments, PropertyArguments, ThreadArguments, order_parser};
use crate::outcome::{Failure, Outcome};
use crate::outputs::{Kind, Outputs};
use crate::report::files::PageArguments;
use crate::report::refined::Compared;

const SIDES: &str = "Options for one model";

/// Check that a new design does nothing that an old one, or a specification, could not
#[derive(Args)]
#[command(
    after_help = "Example:\n  brahms refines scenarios/comet-lander/fixed.ron scenarios/comet-lander --observe uplinked"
)]
pub struct Refines {
    /// The new design: a scenario file, a folder with scenario.ron, an entry .b file, or a folder of .b files
    new: PathBuf,

    /// The old design, or a specification
    old: PathBuf,

    /// A formula with no temporal operator, or a slot, as in 'fact (Nurse.state)'; it may use each model's `let`s (repeatable)
    #[arg(long, value_name = "WHAT", required = true)]
    observe: Vec<String>,

    /// Observe the time of each change too
    #[arg(long)]
    timed: bool,

    /// Observe the state after every rule, and not only the settled ones
    #[arg(long)]
    every_step: bool,

    /// The last instant to run: seconds (90), a duration (1h30m) or a time of day (17:00)
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,

    /// Replace a slot's initial value in both models (repeatable)
    #[arg(long, value_name = "SLOT=VALUE")]
    set: Vec<String>,

    /// Add members to a group or a class of both models until it has this many, as in 'Robot=4' (repeatable)
    #[arg(long, value_name = "GROUP=N")]
    members: Vec<String>,

    /// The order of the turns in a round, in both models
    #[arg(long, value_parser = order_parser())]
    order: Option<Order>,

    /// A .props file with the `let`s of both models, in place of their scenarios'
    #[arg(long, value_name = "FILE")]
    props: Option<PathBuf>,

    /// Write the report as one JSON document
    #[arg(long)]
    json: bool,

    /// Save each run that is shown to this folder, for `brahms replay`
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,

    #[command(flatten)]
    page: PageArguments,

    #[command(flatten)]
    threads: ThreadArguments,

    #[command(flatten)]
    search: SearchArguments,

    /// As --set, for the new model alone
    #[arg(long, value_name = "SLOT=VALUE", help_heading = SIDES)]
    new_set: Vec<String>,
    /// As --set, for the old model alone
    #[arg(long, value_name = "SLOT=VALUE", help_heading = SIDES)]
    old_set: Vec<String>,
    /// As --members, for the new model alone
    #[arg(long, value_name = "GROUP=N", help_heading = SIDES)]
    new_members: Vec<String>,
    /// As --members, for the old model alone
    #[arg(long, value_name = "GROUP=N", help_heading = SIDES)]
    old_members: Vec<String>,
    /// As --order, for the new model alone
    #[arg(long, value_name = "ORDER", value_parser = order_parser(), help_heading = SIDES)]
    new_order: Option<Order>,
    /// As --order, for the old model alone
    #[arg(long, value_name = "ORDER", value_parser = order_parser(), help_heading = SIDES)]
    old_order: Option<Order>,
    /// As --props, for the new model alone
    #[arg(long, value_name = "FILE", help_heading = SIDES)]
    new_props: Option<PathBuf>,
    /// As --props, for the old model alone
    #[arg(long, value_name = "FILE", help_heading = SIDES)]
    old_props: Option<PathBuf>,

    #[command(flatten)]
    hosts: HostArguments,
}

impl Refines {
    pub fn execute(self) -> Outcome {
        self.threads.start()?;
        let (new, old) = (self.load(Side::New)?, self.load(Side::Old)?);
        self.traces.as_deref().map(make_folder).transpose()?;
        let mut outputs = Outputs::new(&new, None).reading(&old);
        outputs.claim(Kind::PAGE, self.page.path())?;
        let began = Instant::now();
        let mut found = self.compare(&new, &old)?;
        let elapsed = began.elapsed();

        // A file that cannot be saved should not cost the answer.
        let mut saved = Ok(());
        let problems = (1..).zip(&mut found.problems);
        let problems =
            problems.map(|(number, it)| (format!("problem.{number}"), it.model, &mut it.problem.trace));
        let failure = found.failure.iter_mut().map(|it| ("refines".to_owned(), Side::New, &mut it.trace));
        for (name, side, shown) in problems.chain(failure) {
            if side == Side::New { &new } else { &old }.sign(&mut shown.trace);
            if let Some(folder) = &self.traces {
                saved = saved.and(save_trace(&name, shown, folder, &mut outputs));
            }
        }
        let compared = Compared { new: (&self.new, &new), old: (&self.old, &old), found: &found, elapsed };
        let exit = compared.tell(&self.page, self.json)?;
        saved.map(|()| exit)
    }

    fn load(&self, side: Side) -> Result<Loaded, Failure> {
        let (path, set, members, order, props) = match side {
            Side::New => (&self.new, &self.new_set, &self.new_members, self.new_order, &self.new_props),
            Side::Old => (&self.old, &self.old_set, &self.old_members, self.old_order, &self.old_props),
        };
        let model = ModelArguments {
            path: path.clone(),
            set: [&self.set[..], set].concat(),
            members: [&self.members[..], members].concat(),
            until: self.until,
            order: order.or(self.order),
            hosts: self.hosts.clone(),
            observed: self.observe.clone(),
            ..ModelArguments::default()
        };
        let properties =
            PropertyArguments { props: props.clone().or(self.props.clone()), formulas: Vec::new() };
        let loaded = model.load(Some(&properties)).and_then(|mut loaded| {
            let diagnostics = Refinement::refusals(&loaded.properties);
            if !diagnostics.is_empty() {
                return Err(Refusal { diagnostics, sources: loaded.sources }.into());
            }
            // A specification need not have the design's activities.
            if !loaded.program.model().java_classes().is_empty() {
                loaded.start_hosts(Serving::Searches)?;
            }
            Ok(loaded)
        });
        loaded.inspect_err(|_| crate::terminal::note(format!("In the {side} model, {}:", path.display())))
    }

    fn compare(&self, new: &Loaded, old: &Loaded) -> Result<Refined, Failure> {
        let plans = [self.search.plan(new)?, self.search.plan(old)?];
        let watchdog = Watchdog::start(self.search.limits);
        let (search_limits, check_limits) = (&watchdog, &Afterwards);
        let [new_side, old_side] =
            [(new, &plans[0]), (old, &plans[1])].map(|(Loaded { program, sources, .. }, plan)| {
                Verification { program, plan, sources, search_limits, check_limits }
            });
        let mode = Mode { timed: self.timed, every_step: self.every_step };
        let found = Refinement { new: new_side, old: old_side, mode }.run();
        [new, old].into_iter().try_for_each(|loaded| loaded.audit_hosts(check_limits))?;
        Ok(found.map_err(brahms_syntax::Diagnostic::from)?)
    }
}
