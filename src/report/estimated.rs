//! What a sample says of one property or query.

use brahms_export::report::{Amount, ConditionKind, Finding, Tone};
use brahms_model::ir::{Claim, Measure, Optimum, Property, Time, Unit};
use brahms_sim::{Estimate, Estimator, Lengths, Statistic, duration_text, proportion_interval};
use serde_json::{Map, Value, json};

use super::start_only;
use crate::outcome::Exit;
use crate::simulation::figures::spread_json;
use crate::table::{number_text, seconds_text};
use crate::terminal::counted;

const PERCENTILES: [(f64, &str); 4] = [(0.5, "50%"), (0.9, "90%"), (0.95, "95%"), (0.99, "99%")];

pub struct Estimated<'a> {
    pub property: &'a Property,
    pub estimator: &'a Estimator,
    /// `until`, if some run reached it.
    pub cut_at: Option<Time>,
    /// Whether some run reads an atom that meets an error.
    pub errs: bool,
}

/// What an estimate's interval says of a threshold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Met,
    Missed,
    Unknown,
}

impl Estimated<'_> {
    /// Gives the result its answer and what qualifies that, and returns the same as data.
    pub fn answer(&self, result: &mut Finding) -> (Value, Exit) {
        let Self { property, estimator, .. } = *self;
        result.claim = question(property);
        let Some(estimate @ Estimate { value, lower, upper }) = estimator.estimate() else {
            result.answer = Tone::Plain.saying("needs verify");
            let data = json!({"name": property.name, "value": null, "lower": null, "upper": null, "needs": "verify"});
            return (data, Exit::Done);
        };
        let mut data = json!({
            "name": property.name, "question": result.claim, "value": value.map(number), "lower": number(lower), "upper": number(upper),
        });
        let (standing, is_open) =
            (Standing::of(property, self.against_a_threshold(estimate)), estimator.undecided() > 0);
        let fails = self.failing_seed().is_some() || standing == Some(Standing::Missed);
        let is_all_excluded =
            value.is_none() && (self.is_long_run() || matches!(estimator, Estimator::Frequency(_)));
        let is_in_doubt = standing.map_or(is_open || is_all_excluded, |it| it == Standing::Unknown);
        let (mut tone, verdict, exit) = verdict(property, fails, is_in_doubt);
        if tone == Tone::Plain && self.is_partial() {
            tone = Tone::Partial;
        }
        result.answer = tone.saying(format!("{verdict}{}", self.estimate_text(estimate)));
        result.amount = match estimator {
            Estimator::Frequency(it) if it.holds_up_to_cut > 0 => {
                amount(Estimate { lower: 0.0, ..estimate }, true)
            }
            _ => amount(estimate, is_open),
        };
        self.count(result, &mut data);
        result.remarks.extend(start_only::hint(&property.claim).map(str::to_owned));
        if self.shows_no_spread(estimate) && (standing.is_some() || value == Some(0.0)) {
            result
                .remarks
                .push("every run gave the same, which does not bound what a rarer run may give".to_owned());
        }
        result.remarks.extend(standing.map(|it| it.text(property)));
        result.remarks.extend(
            (property.expected_to_fail && !fails)
                .then(|| "expected to fail, and no run has shown that".to_owned()),
        );
        if fails || exit == Exit::Inconclusive {
            data["verdict"] = json!(if fails { "fails" } else { "inconclusive" });
        }
        self.failing_seed().into_iter().for_each(|seed| data["seed"] = json!(seed));
        (data, exit)
    }

    /// What the runs show of the query's own value. With no value, they settle nothing.
    fn against_a_threshold(&self, estimate: Estimate) -> Estimate {
        let seen = |value| Estimate { value: Some(value), lower: value, upper: value };
        match (&self.property.claim, self.estimator) {
            // One run is enough to show a wait.
            (Claim::TimeFrom { optimum: Optimum::Max, .. }, Estimator::Mean(it)) if it.infinite > 0 => {
                estimate
            }
            (Claim::TimeFrom { optimum: Optimum::Max, .. }, Estimator::Mean(it)) if it.values.count > 0 => {
                seen(it.values.most)
            }
            (Claim::TimeFrom { .. }, Estimator::Mean(it)) if it.values.count > 0 && it.undecided == 0 => {
                seen(it.values.least)
            }
            (Claim::TimeFrom { .. }, _) => Estimate::default(),
            // What comes after `until` is all of the long run.
            (_, Estimator::Mean(it)) if it.cut > 0 => Estimate::default(),
            (_, Estimator::Mean(it)) if self.shows_no_spread(estimate) => {
                let share = proportion_interval(it.values.count, it.values.count).0;
                Estimate { lower: estimate.lower * share, upper: f64::INFINITY, ..estimate }
            }
            _ if self.shows_no_spread(estimate) => Estimate::default(),
            _ => estimate,
        }
    }

    /// Whether it is a mean whose interval has no width.
    fn shows_no_spread(&self, Estimate { value, lower, upper }: Estimate) -> bool {
        let is_mean = matches!(self.estimator, Estimator::Mean(_) | Estimator::Waits(..));
        is_mean && value.is_some_and(|it| it.is_finite() && upper - lower <= 1e-12 * it)
    }

    pub fn failing_seed(&self) -> Option<u64> {
        match (&self.property.claim, self.estimator) {
            (Claim::Formula(_), Estimator::Frequency(frequency)) => frequency.failing_seed,
            _ => None,
        }
    }

    /// How the runs were divided.
    fn count(&self, result: &mut Finding, data: &mut Value) {
        let (when, cut) = (start_only::suffix(&self.property.claim), duration_text(self.cut_at.unwrap_or(0)));
        let undecided = if self.errs { "undecided" } else { "cut off undecided" };
        let counts = match self.estimator {
            Estimator::NeedsVerify => Vec::new(),
            Estimator::Frequency(it) => {
                let holds = it.holds + it.holds_up_to_cut;
                data["runs"] = json!({"true": holds, "false": it.fails, "undecided": it.undecided, "excluded": it.excluded});
                if let Some(until) = self.cut_at.filter(|_| it.holds_up_to_cut + it.undecided > 0) {
                    data["up_to"] = json!(until);
                }
                vec![
                    (None, it.holds, format!("true{when}")),
                    (None, it.fails, format!("false{when}")),
                    (Some(ConditionKind::Until), it.holds_up_to_cut, format!("true up to {cut}")),
                    (Some(ConditionKind::Undecided), it.undecided, undecided.to_owned()),
                    (Some(ConditionKind::Excluded), it.excluded, "left out by an assumption".to_owned()),
                ]
            }
            Estimator::Mean(it) => {
                data["runs"] = json!({
                    "measured": it.values.count - it.undecided, "infinite": it.infinite, "undecided": it.undecided, "excluded": it.excluded,
                });
                data["measured"] = json!((it.values.count > 0).then(|| spread_json(&it.values)));
                if it.cut > 0 {
                    data["up_to"] = json!(self.cut_at);
                }
                result.conditions.extend(it.drift().map(|drift| {
                    ConditionKind::Until.saying(format!(
                        "the later half of each run gives {}, so the interval is widened; raise `--until`, or give a `--warm-up`",
                        self.show(it.values.mean() + drift)
                    ))
                }));
                let (open, excluded) = match self.property.claim.lone_measure() {
                    Some(Measure::LongRun { .. }) => {
                        ("no rate is known, so it counts as 0", "the clock stops")
                    }
                    Some(Measure::Expected { reward, .. }) if !reward.is_time() => {
                        ("the reward so far counts", "")
                    }
                    _ => ("an open wait counts as its age", "never triggered"),
                };
                vec![
                    (
                        None,
                        it.values.count,
                        format!("from {} to {}", self.show(it.values.least), self.show(it.values.most)),
                    ),
                    (None, it.infinite, "infinite".to_owned()),
                    (Some(ConditionKind::Until), it.cut, format!("measured only up to {cut}")),
                    (Some(ConditionKind::Undecided), it.undecided, open.to_owned()),
                    (Some(ConditionKind::Excluded), it.excluded, excluded.to_owned()),
                ]
            }
            Estimator::Quantile(_, lengths) => {
                let (open, never) = (
                    lengths.open_ages.count,
                    lengths.counts.get(&brahms_sim::FOR_EVER).map_or(0, |it| it[0]),
                );
                data["runs"] = json!({"measured": lengths.count() - open - never, "infinite": never, "undecided": open, "excluded": 0});
                vec![
                    (None, never, "infinite".to_owned()),
                    (Some(ConditionKind::Undecided), open, undecided.to_owned()),
                ]
            }
            Estimator::Waits(lengths, erring) => {
                describe_waits(lengths, result, data);
                vec![(
                    Some(ConditionKind::Undecided),
                    *erring,
                    "an atom that meets an error is taken for false".to_owned(),
                )]
            }
        };
        let mut decided = Vec::new();
        for (kind, count, what) in counts.into_iter().filter(|it| it.1 > 0) {
            let text = format!("{what} in {}", counted(count, "run"));
            match kind {
                Some(kind) => result.conditions.push(kind.saying(text)),
                None => decided.push(text),
            }
        }
        result.remarks.extend((!decided.is_empty()).then(|| decided.join("; ")));
    }

    /// The value and its interval. One that runs were cut off from says how far it reaches.
    fn estimate_text(&self, Estimate { value, lower, upper }: Estimate) -> String {
        let (is_open, is_chance) =
            (self.estimator.undecided() > 0, matches!(self.estimator, Estimator::Frequency(_)));
        let value = match (value.map(|it| self.show(it)), self.cut_at.map(duration_text)) {
            (None, _) => "unknown".to_owned(),
            (Some(text), _) if !is_open && !self.is_partial() || value == Some(f64::INFINITY) => text,
            (Some(value), _) if is_open && !is_chance => format!("at least {value}"),
            (Some(value), Some(until)) => format!("{value} {} {until}", if is_open { "by" } else { "up to" }),
            (Some(value), None) => format!("{value} so far"),
        };
        let what = match self.estimator {
            Estimator::Frequency(_) => "chance ",
            Estimator::Quantile(..) => "",
            _ => "mean ",
        };
        format!("{what}{value} [{}, {}]", self.show(lower), self.show(upper))
    }

    fn show(&self, value: f64) -> String {
        if self.property.claim.unit() == Some(Unit::Seconds) {
            seconds_text(value)
        } else {
            number_text(value)
        }
    }

    /// Whether some runs tell only as far as `until`, though they leave nothing undecided.
    fn is_partial(&self) -> bool {
        match self.estimator {
            Estimator::Frequency(it) => it.holds_up_to_cut > 0,
            Estimator::Mean(it) => it.cut > 0,
            _ => false,
        }
    }

    fn is_long_run(&self) -> bool {
        matches!(self.property.claim.lone_measure(), Some(Measure::LongRun { .. }))
    }
}

fn describe_waits(lengths: &Lengths, result: &mut Finding, data: &mut Value) {
    let (open, ages) = (lengths.open_ages.count, &lengths.open_ages);
    let at_least = |is_lower_bound| if is_lower_bound { "at least " } else { "" };
    let interval_text = |it: Estimate| format!("[{}, {}]", seconds_text(it.lower), seconds_text(it.upper));
    let (mut quantiles, mut intervals) = (Map::new(), Map::new());
    let mut lower_bounds =
        Vec::from_iter(["value", "most"].map(str::to_owned).into_iter().filter(|_| open > 0));
    for (share, name) in PERCENTILES {
        let Statistic { estimate, is_lower_bound } = lengths.quantile(share);
        quantiles.insert(share.to_string(), json!(estimate.value));
        intervals.insert(share.to_string(), json!([estimate.lower, estimate.upper].map(number)));
        lower_bounds.extend(is_lower_bound.then(|| share.to_string()));
        let text = estimate.value.map_or("none".to_owned(), |value| {
            format!("{}{} {}", at_least(is_lower_bound), seconds_text(value), interval_text(estimate))
        });
        result
            .remarks
            .extend(estimate.value.map(|_| format!("{}: {text}", name.replace('%', "th percentile"))));
        result.percentiles.push((name, amount(estimate, is_lower_bound), text));
    }
    let longest = lengths
        .most()
        .map(|most| format!(", of which the longest is {}{}", at_least(open > 0), duration_text(most)));
    result.remarks.push(format!("{}{}", counted(lengths.count(), "wait"), longest.unwrap_or_default()));
    if open > 0 {
        result.conditions.push(ConditionKind::Undecided.saying(format!(
            "{} still open when a run ended, aged {} to {}; with each counted as its age, the mean is in {}",
            counted(open, "wait"),
            seconds_text(ages.least),
            seconds_text(ages.most),
            interval_text(lengths.mean_so_far()),
        )));
    }
    let so_far = lengths.mean_so_far();
    (data["quantiles"], data["quantile_intervals"]) = (quantiles.into(), intervals.into());
    (data["most"], data["episodes"], data["open"]) =
        (json!(lengths.most()), json!(lengths.count()), json!(open));
    (data["open_ages"], data["lower_bounds"]) =
        (json!((open > 0).then(|| spread_json(ages))), json!(lower_bounds));
    data["interval_so_far"] = json!([so_far.lower, so_far.upper].map(number));
}

impl Standing {
    /// `None` with no threshold. Uniform choices give a value between the least and the greatest, so it can show
    /// that a `min` is too low, but not that a `max` is.
    pub fn of(property: &Property, Estimate { value, lower, upper }: Estimate) -> Option<Self> {
        let (bound, unit) = (property.threshold?, property.claim.unit()?);
        let (least, most) = match optimum(property) {
            None => (lower, upper),
            Some(Optimum::Min) => (0.0, upper),
            Some(Optimum::Max) => (lower, if unit == Unit::Chance { 1.0 } else { f64::INFINITY }),
        };
        Some(match value.and(bound.is_met(least, most, unit)) {
            Some(true) => Self::Met,
            Some(false) => Self::Missed,
            None => Self::Unknown,
        })
    }

    pub fn text(self, property: &Property) -> String {
        match (self, optimum(property)) {
            (Self::Met, None) => "all of the interval meets the threshold",
            (Self::Missed, None) => "none of the interval meets the threshold",
            (Self::Unknown, None) => "the interval does not settle the threshold",
            (Self::Met, Some(_)) => "uniform choices meet the threshold, so the `min` or `max` does",
            (Self::Missed, Some(_)) => "uniform choices miss the threshold, so the `min` or `max` does",
            (Self::Unknown, Some(_)) => {
                "uniform choices do not settle the threshold for the `min` or `max`, which `verify` gives"
            }
        }
        .to_owned()
    }
}

fn optimum(property: &Property) -> Option<Optimum> {
    match &property.claim {
        Claim::Query(query) => query.objective.optimum,
        Claim::TimeFrom { optimum, .. } => Some(*optimum),
        _ => None,
    }
}

/// With the words that begin the answer. No sample shows that a property holds, so one that is expected to fail and
/// has not is left open.
pub fn verdict(property: &Property, fails: bool, is_in_doubt: bool) -> (Tone, &'static str, Exit) {
    match (fails, property.expected_to_fail) {
        (true, false) => (Tone::Bad, "fails: ", Exit::Fails),
        (true, true) => (Tone::Expected, "fails, as expected: ", Exit::Done),
        (false, expected) if expected || is_in_doubt => (Tone::Doubtful, "", Exit::Inconclusive),
        (false, _) => (Tone::Plain, "", Exit::Done),
    }
}

pub fn amount(Estimate { value, lower, upper }: Estimate, is_open: bool) -> Option<Amount> {
    value.map(|value| match value {
        f64::INFINITY => Amount::Infinite,
        _ if is_open => Amount::Open { lower, upper },
        _ => Amount::Value { value, lower, upper },
    })
}

fn number(value: f64) -> Value {
    if value.is_finite() { json!(value) } else { json!("infinity") }
}

/// What is estimated. A query's `min` or `max` is left out, since a sample gives neither.
pub fn question(property: &Property) -> String {
    let text = property.text.clone();
    let rest = text.split_once(' ').map_or("", |(_, rest)| rest);
    match &property.claim {
        _ if property.threshold.is_some() => text,
        Claim::Query(query) if query.lone_measure().is_some() => query.objective.text.clone(),
        Claim::TimeFrom { optimum: Optimum::Min, .. } => format!("mean of each run's shortest {rest}"),
        Claim::TimeFrom { optimum: Optimum::Max, .. } => format!("mean of each run's longest {rest}"),
        _ => text,
    }
}
