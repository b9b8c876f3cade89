//! The report of `run` and `replay`.

use brahms_export::report::{Finding, Sentence, Tone};
use brahms_export::timeline::excerpt;
use brahms_semantics::{Ending, System};
use brahms_sim::account::{Inquiry, Topic};
use brahms_sim::monitor::{Outcome, Reading};
use brahms_sim::{FigureLayout, JsonEvent, Judge, Spread, Trace, duration_text};
use serde_json::{Value, json};

use super::{Basis, Purpose, Reported, start_only};
use crate::outcome::{Exit, Failure};
use crate::simulation::{figures, rows};
use crate::terminal::counted;

pub struct OneRun<'a> {
    pub basis: Basis<'a>,
    pub system: &'a System<'a>,
    pub ending: &'a Ending,
    pub judge: &'a Judge<'a>,
    pub seed: Option<u64>,
    /// It finishes the sentence for a run that was stopped.
    pub why_stopped: &'a str,
    pub figures: Option<(&'a FigureLayout<'a>, Vec<f64>)>,
}

type TraceFor<'a> = &'a dyn Fn(&Inquiry) -> Trace;

impl OneRun<'_> {
    pub fn report(&self, figures_in_full: bool, trace_for: TraceFor) -> Result<Reported, Failure> {
        let Self { basis, system, ending, .. } = *self;
        let end = JsonEvent::end(system, ending, Some(&basis.loaded.sources));
        let mut reported = Reported { report: basis.report(), data: json!(end), exit: Exit::Done };
        if let Some((layout, values)) = &self.figures {
            reported.data["figures"] = figures::json(layout, |index| values[index].into());
            let spreads = Vec::from_iter(values.iter().copied().map(Spread::of));
            reported.report.figures = figures::table(layout, &spreads, figures_in_full);
        }
        let mut entries = Vec::new();
        for (index, reading) in self.judge.readings(system, ending).into_iter().enumerate() {
            let (result, entry) = self.result(index, reading, trace_for)?;
            reported.exit = reported.exit.max(match (result.answer.tone, reading) {
                (Tone::Bad, _) => Exit::Fails,
                (_, Reading::Errs) => Exit::Inconclusive,
                _ => Exit::Done,
            });
            reported.report.results.push(result);
            entries.push(entry);
        }
        if !entries.is_empty() {
            reported.data["results"] = entries.into();
        }
        if let JsonEvent::End { message: Some(message), .. } = end {
            let (mut problem, purpose) = super::problem(matches!(ending, Ending::Error(_)), message.clone());
            if let Ending::Error(error) = ending {
                problem.remarks.push(excerpt(&basis.loaded.sources, error.span()));
            }
            let trace = trace_for(&basis.inquiry(Topic::Problem));
            problem.cases.push(basis.case(purpose, Topic::Problem, trace, &message)?);
            reported.report.problems.push(problem);
            reported.exit = Exit::Fails;
        }
        reported.report.summary = self.summary();
        Ok(reported)
    }

    fn result(
        &self,
        index: usize,
        reading: Reading,
        trace_for: TraceFor,
    ) -> Result<(Finding, Value), Failure> {
        let (basis, properties, now) = (self.basis, &self.basis.loaded.properties, self.system.clock());
        let property @ brahms_model::ir::Property { name, claim, .. } = &properties.properties[index];
        let (mut result, text) = (basis.finding(property), rows::reading_text(claim, reading));
        let mut entry = json!({"name": name, "reading": text});
        let mut purpose = None;
        result.answer = match reading {
            Reading::Errs if let Some(error) = self.judge.error_in(property) => {
                let place = basis.loaded.sources.location(error.span());
                let reason = format!("it reads an atom that meets an error: {place}: {error}");
                (entry["reason"], purpose) = (json!(reason), Some(Purpose::AtomErrs(name)));
                Tone::Doubtful.saying(format!("undecided, as {reason}"))
            }
            Reading::Outcome(Outcome::HoldsUpToCut) => {
                entry["up_to"] = now.into();
                Tone::Partial.saying(format!("true up to {}", basis.clock(now)))
            }
            Reading::Outcome(Outcome::Fails) if rows::is_claim_of_each_run(claim) => {
                purpose = Some(Purpose::Breaks(name));
                let tone = if property.expected_to_fail { Tone::Expected } else { Tone::Bad };
                tone.saying(text + start_only::suffix(claim))
            }
            Reading::Outcome(Outcome::Holds | Outcome::Fails) => {
                Tone::Plain.saying(text + start_only::suffix(claim))
            }
            Reading::Outcome(Outcome::Undecided) => Tone::Doubtful.saying(text),
            _ => Tone::Plain.saying(text),
        };
        if let Some(purpose) = purpose {
            let topic = Topic::Property(properties, index);
            let case = basis.case(
                purpose,
                topic,
                trace_for(&basis.inquiry(topic)),
                "it is false of the run as a whole",
            )?;
            result.remarks.extend(case.account.as_ref().and_then(|account| account.conclusion.clone()));
            result.cases.push(case);
        }
        result.remarks.extend(start_only::hint(claim).map(str::to_owned));
        Ok((result, entry))
    }

    fn summary(&self) -> Vec<Sentence> {
        let system = self.system;
        let (tone, verb, why) = match self.ending {
            Ending::Finished if system.has_work_under_way() => {
                (Tone::Doubtful, "Finished", "nobody can go on, though a workframe is still under way")
            }
            Ending::Finished => (Tone::Plain, "Finished", "nobody has anything left to do"),
            Ending::Until => (Tone::Plain, "Ended", "that is the `until` time"),
            Ending::Diverged(_) => (Tone::Bad, "Diverged", "the model loops without time passing"),
            Ending::Error(_) => (Tone::Bad, "Failed", "the model met a run-time error"),
            Ending::Stopped => (Tone::Doubtful, "Stopped", self.why_stopped),
        };
        let (activities, length) =
            (counted(system.finished_activities(), "activity"), duration_text(system.clock()));
        let seed = self.seed.map(|seed| format!(", with seed {seed}")).unwrap_or_default();
        vec![
            tone.saying(format!("{verb} at {}: {why}.", self.basis.clock(system.clock()))),
            Tone::Plain.saying(format!("{activities} in {length}{seed}.")),
        ]
    }
}
