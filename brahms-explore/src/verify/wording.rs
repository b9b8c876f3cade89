//! Formulas and reasons, in words.

use brahms_model::ir::{Formula, Properties};

use crate::limits::Limit;
use crate::ltl::{MAX_STEPS, Vacuity};
use crate::subject::Stop;

pub(super) fn vacuity_text(properties: &Properties, vacuity: &Vacuity) -> String {
    let text = |formula: &Formula| formula.text(&properties.atoms);
    match vacuity {
        Vacuity::Valid => "it is true of any model at all".to_owned(),
        Vacuity::NeverTriggered { trigger, settled } => {
            format!(
                "its trigger `{}` is never true{}",
                text(trigger),
                if *settled { " in a settled state" } else { "" }
            )
        }
        Vacuity::FalseAtTheStart(trigger) => {
            format!("its trigger `{}` is false at the start of every run", text(trigger))
        }
        Vacuity::AlwaysAnswered(response) => format!("its response `{}` is always true", text(response)),
    }
}

pub fn limit_text(limit: Limit) -> &'static str {
    match limit {
        Limit::States => "the limit on states",
        Limit::Memory => "the limit on memory",
        Limit::Timeout => "the timeout",
        Limit::Interrupt => "Ctrl-C",
    }
}

pub fn stop_text(stop: Stop) -> String {
    match stop {
        Stop::Limit(limit) => format!("{} stopped the check", limit_text(limit)),
        Stop::TooLarge => format!(
            "the formula is too large: its automaton takes more than {} million steps to build",
            MAX_STEPS / 1_000_000
        ),
    }
}
