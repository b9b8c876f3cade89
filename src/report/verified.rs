//! The report of `verify`.

use std::time::Duration;

use brahms_explore::verify::{self, Judgement, Place, ProblemKind, Quantity, Verdict, limit_text};
use brahms_export::report::{Amount, Case, ConditionKind, Finding, Report, Tone};
use brahms_model::ir::{Claim, Time, Unit};
use brahms_sim::account::Topic;
use brahms_sim::duration_text;
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{Basis, Purpose, Reported, start_only};
use crate::outcome::Failure;
use crate::terminal::counted;

const MOST_LISTED: usize = 10;
const MOST_POINTS: usize = 12;
const MOST_TO_BOUND: usize = 5;

/// Why members are not alike is worth a line only in a search of this many states.
const LARGE: u64 = 100_000;

pub struct Verified<'a> {
    pub basis: Basis<'a>,
    pub found: &'a verify::Report,
    pub elapsed: Duration,
    /// For a search that was cut short, a time up to which no run goes wrong.
    pub covered: Option<Time>,
}

impl Verified<'_> {
    pub fn report(&self, with_data: bool) -> Result<Reported, Failure> {
        let (mut report, found) = (self.basis.report(), self.found);
        for met in &found.problems {
            let (mut problem, purpose) = super::problem(met.kind == ProblemKind::Error, met.message.clone());
            problem.cases.push(self.basis.shown(purpose, Topic::Problem, &met.trace, &met.message)?);
            report.problems.push(problem);
        }
        for (index, judgement) in found.results.iter().enumerate() {
            report.results.push(self.result(index, judgement)?);
            let property = &self.basis.loaded.properties.properties[index];
            report
                .plots
                .extend(judgement.points.as_ref().and_then(|points| super::curve::plot(property, points)));
        }
        self.sum_up(&mut report);
        let mut data = if with_data { json!(found) } else { Value::Null };
        if let Some(covered) = self.covered.filter(|_| with_data) {
            data["covered"] = covered.into();
        }
        Ok(Reported { report, data, exit: found.overall().into() })
    }

    fn result(&self, index: usize, judgement: &Judgement) -> Result<Finding, Failure> {
        let properties = &self.basis.loaded.properties;
        let property = &properties.properties[index];
        let mut result = self.basis.finding(property);
        let tone = match (judgement.against_expectation(), judgement.verdict) {
            (Verdict::Fails, _) => Tone::Bad,
            (Verdict::Inconclusive, _) => Tone::Doubtful,
            (_, None) => Tone::Plain,
            (_, Some(Verdict::Fails)) => Tone::Expected,
            _ if judgement.vacuous == Some(true) => Tone::Doubtful,
            _ if judgement.up_to.is_some() => Tone::Partial,
            _ => Tone::Good,
        };
        result.answer = tone.saying(self.answer(judgement, &property.claim, property.assumed.len()));
        if let Some(quantity @ Quantity { lower: Some(lower), upper: Some(upper), value, .. }) =
            judgement.quantity
        {
            result.amount = Some(match (quantity.is_known(), value) {
                (true, Some(f64::INFINITY)) => Amount::Infinite,
                (true, Some(value)) => Amount::Value { value, lower, upper },
                _ => Amount::Open { lower, upper },
            });
            if !quantity.is_known() {
                let bounds = bounds_text(quantity).map(|it| format!("all that is known is that it is {it}"));
                result.conditions.push(
                    ConditionKind::Bounds
                        .saying(bounds.unwrap_or("nothing is known of its value".to_owned())),
                );
            }
        }
        let is_open = judgement.verdict == Some(Verdict::Inconclusive) && judgement.trace.is_none();
        if let Some(covered) = self.covered.filter(|_| is_open && can_be_covered(&property.claim)) {
            result.conditions.push(
                ConditionKind::Cut.saying(format!("no failure in the first {}", duration_text(covered))),
            );
        }
        let luck = "only endless bad luck breaks it: it holds with probability 1, whatever the free choices";
        let remarks = judgement.reason.iter().chain(&judgement.notes).map(String::as_str);
        let remarks = remarks
            .chain(judgement.probability_zero.then_some(luck))
            .chain(start_only::hint(&property.claim));
        result.remarks.extend(remarks.map(str::to_owned));
        let units = Vec::from_iter(property.claim.measures().into_iter().map(|it| it.unit()));
        let points = judgement.points.as_deref().unwrap_or_default();
        // Of a long curve, the ends and some points evenly between them.
        let shown = points.len().min(MOST_POINTS);
        result.remarks.extend((0..shown).map(|at| {
            let point = points[at * (points.len() - 1) / (shown - 1).max(1)];
            format!(
                "{} with {}",
                amount_text(units[0], Some(point[0])),
                amount_text(units[1], Some(point[1]))
            )
        }));

        let (name, reason) = (&judgement.name, judgement.reason.as_deref().unwrap_or("it has become true"));
        if let Some(contrast) = &judgement.contrast {
            let slots = Vec::from_iter(contrast.differences.iter().filter_map(|it| it.slot.clone()));
            let reason = format!("they end the instant {} differently", self.basis.clock(contrast.time));
            for (shown, label) in
                judgement.trace.iter().chain(&judgement.other_trace).zip(["One run", "The other"])
            {
                let case = self.basis.shown(Purpose::Breaks(name), Topic::Slots(&slots), shown, &reason)?;
                let (title, label, flag) =
                    (format!("Two runs that break {name}"), label.to_owned(), "✕ they differ".to_owned());
                result.cases.push(Case { title, label, flag, ..case });
            }
            let each = contrast.differences.iter().take(MOST_LISTED);
            result.differences.extend(each.map(|it| {
                format!("{}: {} in one, {} in the other", it.what, it.outcomes[0], it.outcomes[1])
            }));
            let more = contrast.differences.len().saturating_sub(MOST_LISTED);
            result.differences.extend((more > 0).then(|| format!("and {more} more")));
        } else if let Some(shown) = &judgement.trace {
            let purpose = match judgement.verdict {
                Some(Verdict::Holds) => Purpose::Shows(name),
                Some(Verdict::Fails) => Purpose::Breaks(name),
                _ => Purpose::AtomErrs(name),
            };
            result.cases.push(self.basis.shown(
                purpose,
                Topic::Property(properties, index),
                shown,
                reason,
            )?);
        }
        Ok(result)
    }

    /// A result in a few words.
    fn answer(&self, result: &Judgement, claim: &Claim, assumptions: usize) -> String {
        let mut answer = match (result.verdict, result.quantity) {
            _ if let Some(command) = result.needs => format!("needs {command}"),
            (None, None) if let Some(points) = &result.points => {
                format!("a curve of {}", counted(points.len() as u64, "point"))
            }
            (Some(verdict), Some(quantity)) if quantity.is_known() => {
                format!("{verdict}, with {}", value_text(quantity))
            }
            (Some(verdict), Some(quantity)) => {
                bounds_text(quantity).map_or(verdict.to_string(), |it| format!("{verdict}, {it}"))
            }
            (None, Some(quantity)) => value_text(quantity),
            (None | Some(Verdict::Inconclusive), None) => Verdict::Inconclusive.to_string(),
            (Some(verdict), None) => format!("{verdict}{}", start_only::suffix(claim)),
        };
        answer.extend(result.up_to.map(|until| format!(" up to {}", self.basis.clock(until))));
        // What one run shows rests on nothing, and `race free` tries every order.
        if result.verdict != Some(Verdict::Inconclusive) && result.trace.is_none() {
            let is_ordered =
                self.basis.order == brahms_model::ir::Order::Declared && !matches!(claim, Claim::RaceFree);
            answer.extend(is_ordered.then_some(" in the declared order"));
            answer.extend(
                (assumptions > 0).then(|| format!(" under {}", counted(assumptions as u64, "assumption"))),
            );
        }
        answer.extend((result.vacuous == Some(true)).then_some(", but is vacuous"));
        answer.extend(match (result.expected_to_fail, result.verdict) {
            (true, Some(Verdict::Fails)) => Some(", as expected"),
            (true, Some(Verdict::Holds)) => Some(", but was expected to fail"),
            _ => None,
        });
        answer
    }

    fn sum_up(&self, report: &mut Report) {
        let (found, mut summary) = (self.found, Vec::new());
        let mut say = |tone: Tone, text: String| summary.push(tone.saying(text));
        if found.results.is_empty() {
            let is_sound = found.problems.is_empty() && found.complete;
            let sound = if is_sound { "There is no run-time error or divergence. " } else { "" };
            say(Tone::Plain, format!("{sound}No property was given; add one with -p or --props."));
        }
        for Place { message, place } in &found.warnings {
            say(Tone::Doubtful, format!("Some run meets a warning: {place}: {message}."));
        }
        for (verb, names) in [("started", &found.never_started), ("fired", &found.never_fired)] {
            // Beyond `until`, one still might be.
            let title = self.basis.until.map_or(format!("Never {verb}"), |until| {
                format!("Not {verb} by {}", self.basis.clock(until))
            });
            names.iter().filter(|it| !it.is_empty()).for_each(|it| {
                say(Tone::Plain, format!("{title}: {}.", brahms_sim::listed(it.to_vec(), MOST_LISTED)))
            });
        }
        for Place { message, place } in
            found.unalike.iter().filter(|_| found.states >= LARGE || found.stopped_by.is_some())
        {
            say(Tone::Plain, format!("Not all of a group are alike: {place}: {message}."));
        }
        let (states, transitions) =
            (counted(found.states, "state"), counted(found.transitions, "transition"));
        let (settled, seconds) = (HumanCount(found.settled_states), self.elapsed.as_secs_f64());
        let counts = format!("{states} ({settled} settled) and {transitions} in {seconds:.2} s");
        match (found.stopped_by.map(limit_text), found.complete) {
            (None, false) => {
                say(
                    Tone::Doubtful,
                    format!("The search stopped early, with every property decided: {counts}."),
                );
                say(Tone::Plain, "Run-time errors and divergence further on were not looked for.".to_owned());
            }
            (limit, true) => {
                say(Tone::Plain, format!("The search is complete: {counts}."));
                limit
                    .into_iter()
                    .for_each(|limit| say(Tone::Bad, format!("THE CHECKS WERE CUT SHORT by {limit}.")));
            }
            (Some(limit), false) => {
                let known = "A failure that a cut search finds is real. Nothing else is known of whole runs.";
                say(Tone::Bad, format!("THE SEARCH WAS CUT SHORT by {limit}, after {counts}."));
                say(Tone::Plain, known.to_owned());
                if let Some(covered) = self.covered.map(duration_text) {
                    say(Tone::Doubtful, format!("Every run was followed for its first {covered}."));
                }
                let widest = found.widest.iter().take(MOST_TO_BOUND);
                let widest =
                    Vec::from_iter(widest.map(|it| format!("{} ({})", it.what, HumanCount(it.values))));
                if !widest.is_empty() {
                    let advice = "To make the model smaller, bound what has the most distinct values";
                    say(Tone::Plain, format!("{advice}: {}.", widest.join(", ")));
                }
            }
        }
        report.summary = summary;
        let cut = found
            .stopped_by
            .map(|limit| ConditionKind::Cut.saying(format!("CUT SHORT by {}", limit_text(limit))));
        let has = |kind| found.problems.iter().any(|problem| problem.kind == kind);
        let troubles = [
            (cut.is_some(), "CUT SHORT, "),
            (has(ProblemKind::Divergence), "DIVERGES, "),
            (has(ProblemKind::Error), "RUN-TIME ERROR, "),
        ];
        let troubles = String::from_iter(troubles.iter().filter(|it| it.0).map(|it| it.1));
        let tone = match cut {
            _ if !found.problems.is_empty() => Tone::Bad,
            Some(_) => Tone::Doubtful,
            None => Tone::Plain,
        };
        report.gist.push(("search".to_owned(), tone.saying(troubles + &states)));
        report.conditions.extend(cut);
    }
}

/// Whether a beginning of a run can break it.
pub fn can_be_covered(claim: &Claim) -> bool {
    matches!(claim, Claim::Formula(_) | Claim::DeadlockFree | Claim::DivergenceFree)
}

/// `None` if they rule nothing out.
fn bounds_text(quantity: Quantity) -> Option<String> {
    let [lower, upper] = [quantity.lower, quantity.upper].map(|bound| amount_text(quantity.unit, bound));
    let most = Quantity::unknown(quantity.unit).upper?;
    match (quantity.lower? > 0.0, quantity.upper? < most) {
        (true, true) => Some(format!("from {lower} to {upper}")),
        (true, false) => Some(format!("at least {lower}")),
        (false, true) => Some(format!("at most {upper}")),
        (false, false) => None,
    }
}

/// A value that may be 0 has no digits to show.
fn value_text(quantity: Quantity) -> String {
    bounds_text(quantity)
        .filter(|_| quantity.lower == Some(0.0) && quantity.upper > Some(0.0))
        .unwrap_or_else(|| amount_text(quantity.unit, quantity.value))
}

fn amount_text(unit: Unit, number: Option<f64>) -> String {
    let Some(number) = number else { return "no value".to_owned() };
    // Seven significant digits are all that a solver promises.
    let rounded: f64 = format!("{number:.6e}").parse().unwrap_or(number);
    match number {
        f64::INFINITY => "infinity".to_owned(),
        60.0.. if unit == Unit::Seconds && number.fract() == 0.0 => {
            format!("{number} s ({})", duration_text(number as Time))
        }
        _ if unit == Unit::Seconds => format!("{rounded} s"),
        // Neither "never" nor "surely" may come of rounding.
        _ if 0.0 < number && number < 1e-6 => format!("{rounded:e}"),
        _ if rounded == 1.0 && unit == Unit::Chance => number.to_string(),
        _ => rounded.to_string(),
    }
}
