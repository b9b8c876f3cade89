//! The report of `refines`.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use brahms::Loaded;
use brahms_explore::verify::refinement::{self, Entry, Next, Refined, Side, SideProblem};
use brahms_explore::verify::{Verdict, limit_text};
use brahms_export::report::{Condition, ConditionKind, Finding, Report, Tone};
use brahms_export::timeline::Page;
use brahms_sim::account::{MOST_RULES, Topic};
use brahms_sim::{Excerpt, listed};
use serde_json::json;

use super::files::{self, PageArguments};
use super::text::Writer;
use super::{Basis, Purpose, json};
use crate::outcome::{Exit, Failure, Outcome};
use crate::terminal::{self, counted};

/// Of the entries that are shared, and of those that are allowed.
const MOST_LISTED: usize = 10;

pub struct Compared<'a> {
    pub new: (&'a Path, &'a Loaded),
    pub old: (&'a Path, &'a Loaded),
    pub found: &'a Refined,
    pub elapsed: Duration,
}

impl Compared<'_> {
    pub fn tell(&self, page: &PageArguments, is_json: bool) -> Outcome {
        let ((path, new), found) = (self.new, self.found);
        let mut report = self.report(page)?;
        if is_json {
            let (mut value, mut long_runs) = (json::of_one(json!(found), &report), Vec::new());
            for (index, SideProblem { model, problem }) in found.problems.iter().enumerate() {
                let run = value["problems"][index].get_mut("trace");
                json::list_long_run(run, self.loaded(*model), &problem.trace.trace, &mut long_runs);
            }
            if let Some(failure) = &found.failure {
                json::list_long_run(value.get_mut("trace"), new, &failure.trace.trace, &mut long_runs);
            }
            terminal::print_json(&json::Streamed { value: &value, long_runs: &long_runs })?;
        } else {
            let mut output = terminal::output();
            Writer { output: &mut output, start: new.start, excerpt: &Excerpt::default() }.report(&report)?;
            output.flush()?;
        }
        let mut runs = Vec::new();
        let sides = found.problems.iter().map(|it| it.model).chain([Side::New]);
        for (finding, side) in report.problems.iter_mut().chain(&mut report.results).zip(sides) {
            for case in
                finding.cases.iter_mut().filter(|it| page.is_given() && it.trace.stop.rules <= MOST_RULES)
            {
                case.run = Some(runs.len());
                runs.push(files::record(self.loaded(side), &case.trace)?);
            }
        }
        let subtitle = "refines".to_owned();
        page.save(
            path,
            new,
            Page { subtitle, opens_at_results: true, runs, reports: vec![report], ..Page::default() },
        )?;
        Ok(if found.problems.is_empty() { found.verdict.into() } else { Exit::Fails })
    }

    fn loaded(&self, side: Side) -> &Loaded {
        if side == Side::New { self.new.1 } else { self.old.1 }
    }

    fn report(&self, page: &PageArguments) -> Result<Report, Failure> {
        let (found, basis) = (self.found, |side| Basis::new(self.loaded(side), page));
        let [new, old] = [Side::New, Side::Old].map(|side| basis(side).report().conditions);
        let mut report = Report {
            conditions: new.iter().filter(|it| old.contains(it)).cloned().collect(),
            ..Report::default()
        };
        for (side, own, other) in [(Side::New, &new, &old), (Side::Old, &old, &new)] {
            let alone = |it: &Condition| it.kind.saying(format!("{} in the {side} model", it.text));
            report.conditions.extend(own.iter().filter(|it| !other.contains(it)).map(alone));
        }
        for SideProblem { model, problem: met } in &found.problems {
            let (mut problem, purpose) =
                super::problem(true, format!("in the {model} model: {}", met.message));
            // A report has one clock.
            if self.loaded(*model).start == self.new.1.start {
                problem.cases.push(basis(*model).shown(purpose, Topic::Problem, &met.trace, &met.message)?);
            }
            report.problems.push(problem);
        }
        report.results.push(self.result(basis(Side::New))?);

        let (states, transitions) =
            (counted(found.states, "state"), counted(found.transitions, "transition"));
        let counts = format!("{states} and {transitions} in {:.2} s", self.elapsed.as_secs_f64());
        let cut = found.stopped_by.map(|limit| format!("CUT SHORT by {}", limit_text(limit)));
        report.summary.push(match (&cut, found.complete) {
            (Some(cut), _) => Tone::Bad.saying(format!("THE COMPARISON WAS {cut}, after {counts}.")),
            (None, true) => Tone::Plain.saying(format!("Both searches are complete: {counts}.")),
            (None, false) => Tone::Doubtful.saying(format!(
                "A search stopped early, after {counts}. Run-time errors further on were not looked for."
            )),
        });
        report.conditions.extend(cut.map(|cut| ConditionKind::Cut.saying(cut)));
        Ok(report)
    }

    fn result(&self, basis: Basis) -> Result<Finding, Failure> {
        let (found, properties) = (self.found, &basis.loaded.properties);
        let tone = match found.verdict {
            Verdict::Holds if found.up_to.is_some() => Tone::Partial,
            Verdict::Holds => Tone::Good,
            Verdict::Fails => Tone::Bad,
            Verdict::Inconclusive => Tone::Doubtful,
        };
        let up_to = found.up_to.map(|until| format!(" up to {}", basis.clock(until))).unwrap_or_default();
        let observed = listed(found.observations.iter().map(|it| format!("`{it}`")).collect(), MOST_LISTED);
        let (timed, every_step) =
            (found.mode.timed.then_some(", timed"), found.mode.every_step.then_some(", at every step"));
        let how = String::from_iter(timed.into_iter().chain(every_step));
        let mut result = Finding {
            name: "refines".to_owned(),
            claim: format!("{} refines {} on {observed}{how}", self.new.0.display(), self.old.0.display()),
            answer: tone.saying(format!("{}{up_to}", found.verdict)),
            remarks: found.reason.iter().chain(&found.notes).cloned().collect(),
            ..Finding::default()
        };
        for definition in properties.properties.iter().flat_map(|it| &it.definitions) {
            result.definitions.extend((!result.definitions.contains(definition)).then(|| definition.clone()));
        }
        if let Some((failure, reason)) = found.failure.as_ref().zip(found.reason.as_ref()) {
            let mut case = basis.shown(
                Purpose::Breaks("refines"),
                Topic::Observed(properties),
                &failure.trace,
                reason,
            )?;
            case.title = "A run of the new model that parts from the old".to_owned();
            case.notes.splice(..0, self.parting(basis, failure));
            result.cases.push(case);
        }
        Ok(result)
    }

    /// The end of the trace that the two share, and how each goes on.
    fn parting(&self, basis: Basis, failure: &refinement::Failure) -> Vec<String> {
        let refinement::Failure { shared, observed, allowed, allowed_in_full, .. } = failure;
        let entry = |Entry { values, time, latest }: &Entry| {
            let each =
                self.found.observations.iter().zip(values).map(|(what, value)| format!("{what}: {value}"));
            let when = match (time.map(|it| basis.clock(it)), latest.map(|it| basis.clock(it))) {
                (Some(first), Some(last)) => format!("from {first} to {last}, "),
                (time, _) => time.map(|time| format!("at {time}, ")).unwrap_or_default(),
            };
            when + &Vec::from_iter(each).join("; ")
        };
        let next = |next: &Next| match next {
            Next::Entry(it) => entry(it),
            Next::Silence { up_to: Some(until), .. } => format!("nothing more up to {}", basis.clock(*until)),
            Next::Silence { .. } => "nothing more, ever".to_owned(),
        };
        let earlier = shared.len().saturating_sub(MOST_LISTED);
        let mut lines = Vec::from_iter(
            (earlier > 0).then(|| format!("Both can show {} first.", counted(earlier as u64, "other entry"))),
        );
        lines.extend(shared[earlier..].iter().map(|it| format!("Both can show:  {}", entry(it))));
        lines.push(format!("The new shows:  {}", next(observed)));
        lines.extend(allowed.iter().take(MOST_LISTED).map(|it| format!("The old allows: {}", next(it))));
        if allowed.len() > MOST_LISTED || !allowed_in_full {
            lines.push("The old allows more than is listed here.".to_owned());
        }
        lines
    }
}
