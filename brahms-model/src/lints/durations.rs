//! Durations that are sure to be an error, or that count for nothing.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};
use crate::ir::{Activity, ActivityKind, Call, Value};

pub(super) fn faulty(linter: &Linter, suspects: &mut Suspects) {
    for (call, activity) in linter.casts.iter().flat_map(|cast| cast.calls(linter.model)) {
        let fields = [&activity.random, &activity.min_duration, &activity.max_duration];
        let place =
            if fields.into_iter().all(|it| it.constant().is_some()) { activity.span } else { call.span };
        suspects.judge(place, || {
            let (fault, hint) = fault(call, activity)?;
            let warning = Diagnostic::warning(format!("`{}` {fault}", activity.name));
            Some(warning.with_label(place, "").with_hint(hint))
        });
    }
}

fn fault(call: &Call, activity: &Activity) -> Option<(String, &'static str)> {
    let seconds = |duration| call.given(duration).number().map(f64::trunc);
    let (min, max) = (seconds(&activity.min_duration), seconds(&activity.max_duration));
    let is_random = call.given(&activity.random).constant() == Some(Value::Boolean(true));
    let is_never_random = activity.random.constant() == Some(Value::Boolean(false));
    let takes_its_route = matches!(activity.kind, ActivityKind::Move { .. }) && max == Some(0.0);
    let error = "to begin it is a run-time error";
    match (min, max) {
        (_, Some(max)) if max < 0.0 => Some((format!("has a `max_duration` of {max}"), error)),
        (Some(min), _) if is_random && min < 0.0 => Some((format!("has a `min_duration` of {min}"), error)),
        (Some(min), Some(max)) if is_random && min > max && !takes_its_route => {
            Some((format!("has a `min_duration` of {min}, above its `max_duration` of {max}"), error))
        }
        (Some(min), Some(max)) if is_never_random && min > 0.0 && min != max => Some((
            "ignores its `min_duration`".to_owned(),
            "add `random: true;` for a range; without it, only `max_duration` counts",
        )),
        _ => None,
    }
}
