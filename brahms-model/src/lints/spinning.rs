//! Repeating frames that never let time pass.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};
use crate::analysis::spinning;
use crate::ir::FrameKind;

pub(super) fn frames(linter: &Linter, suspects: &mut Suspects) {
    let spinning = spinning(linter.model);
    for (key, frame) in linter.model.frames.iter().filter(|(_, frame)| frame.repeat) {
        suspects.judge(frame.span, || {
            // While it is in an activity others take turns, and a host of theirs may falsify its guard.
            let may_be_stopped = linter.model.is_hosted && frame.calls().next().is_some();
            (spinning.contains(&key) && !may_be_stopped).then(|| {
                Diagnostic::warning(format!(
                    "once `{}` starts, it repeats for ever at one instant",
                    frame.name
                ))
                .with_label(frame.span, "it takes no time, and does nothing to make its guard false")
                .with_hint(if frame.kind == FrameKind::Thoughtframe {
                    "conclude something that its guard tests, or leave out `repeat: true`"
                } else {
                    "give an activity a `max_duration`, or conclude something that its guard tests"
                })
            })
        });
    }
}
