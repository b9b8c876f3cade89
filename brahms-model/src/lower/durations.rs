//! Refusing a constant duration above the longest.

use brahms_syntax::{Diagnostic, Span};

use super::activity::Fields;
use super::{Lowerer, error_at};
use crate::ir::{Expr, Frame, LONGEST_DURATION, Value};

impl<'a> Lowerer<'a> {
    pub(super) fn duration(&mut self, fields: &Fields<'a>, word: &str) -> Expr {
        let duration = self.count(fields, word, 0);
        if is_too_long(&duration)
            && let Some(tree) = self.field(&fields.tree.body, word)
        {
            self.report.add(too_long(self.text(fields.tree.name), tree.span));
        }
        duration
    }

    /// Only after linking is it known which activity a call reaches.
    pub(super) fn refuse_long_arguments(&mut self) {
        for call in self.model.frames.values().flat_map(Frame::calls) {
            let activity = &self.model.activities[call.activity];
            let is_random = *call.given(&activity.random) == Expr::Value(Value::Boolean(true));
            if is_too_long(call.given(&activity.max_duration))
                || is_random && is_too_long(call.given(&activity.min_duration))
            {
                self.report.add(too_long(&activity.name, call.span));
            }
        }
    }
}

fn is_too_long(duration: &Expr) -> bool {
    duration.number().is_some_and(|seconds| seconds.trunc() > LONGEST_DURATION as f64)
}

fn too_long(activity: &str, span: Span) -> Diagnostic {
    error_at(span, format!("`{activity}` is longer than {LONGEST_DURATION} seconds"))
        .with_hint("to wait for ever, use a composite with `end_condition: detectable`")
}
