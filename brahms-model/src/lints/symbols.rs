//! Comparisons with a symbol that the slot never holds, which is how a misspelt symbol shows.

use brahms_syntax::{Diagnostic, did_you_mean};

use super::{Linter, Suspects};
use crate::ir::{Comparison, Expr, Test, Value};

/// Looking for a likely spelling among more symbols than this would make the cost quadratic.
const MOST_SYMBOLS_COMPARED: usize = 200;

pub(super) fn never_stored(linter: &Linter) -> Vec<Diagnostic> {
    let model = linter.model;
    let conditions = model.frames.values().flat_map(|frame| &frame.guard).map(|it| (&it.test, Some(it.span)));
    let patterns = model.detectables.values().map(|detectable| (&detectable.pattern, None));
    let mut suspects = Suspects::default();
    for (test, span) in conditions.chain(patterns) {
        let Test::Compare(left, Comparison::Equal | Comparison::NotEqual, right) = test else { continue };
        let ((Expr::Slot(slot), &Expr::Value(Value::Text(symbol)))
        | (&Expr::Value(Value::Text(symbol)), Expr::Slot(slot))) = (left, right)
        else {
            continue;
        };
        // A slot with no symbol at all has another warning.
        if linter.values.could_be(slot.attribute, Value::Text(symbol))
            || linter.values.texts(slot.attribute).next().is_none()
        {
            continue;
        }
        let (symbol, span) = (model.text(symbol), span.unwrap_or(slot.span));
        suspects.judge(span, || {
            let stored = linter.values.texts(slot.attribute).take(MOST_SYMBOLS_COMPARED);
            let message = format!("nothing stores `{symbol}` in `{}`", model.attribute(slot.attribute).name);
            let warning = Diagnostic::warning(message).with_label(span, format!("never equal to `{symbol}`"));
            Some(warning.with_optional_hint(did_you_mean(symbol, stored.map(|text| model.text(text)))))
        });
    }
    suspects.warnings()
}
