//! Comparisons with a symbol that the slot never holds, which is how a misspelt symbol shows.

use brahms_syntax::{Diagnostic, did_you_mean};

use super::{Linter, Suspects};
use crate::ir::{Comparison, Expr, Test, Value};

pub(super) fn never_stored(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    let conditions = model.frames.values().flat_map(|frame| &frame.guard).map(|it| (&it.test, Some(it.span)));
    let patterns = model.detectables.values().map(|detectable| (&detectable.pattern, None));
    for (test, span) in conditions.chain(patterns) {
        let Test::Compare(left, Comparison::Equal | Comparison::NotEqual, right) = test else { continue };
        let ((Expr::Slot(slot), &Expr::Value(Value::Text(symbol)))
        | (&Expr::Value(Value::Text(symbol)), Expr::Slot(slot))) = (left, right)
        else {
            continue;
        };
        // A slot with no symbol at all has another warning.
        let stored = linter.values.of_attribute(slot.attribute);
        if stored.contains(Value::Text(symbol)) || stored.texts().next().is_none() {
            continue;
        }
        let (symbol, span) = (&as_written(model.text(symbol)), span.unwrap_or(slot.span));
        suspects.judge(span, || {
            let message = format!("nothing stores `{symbol}` in `{}`", model.attribute(slot.attribute).name);
            let warning = Diagnostic::warning(message).with_label(span, format!("never equal to `{symbol}`"));
            let stored = Vec::from_iter(stored.texts().map(|text| as_written(model.text(text))));
            Some(warning.with_optional_hint(did_you_mean(symbol, stored.iter().map(String::as_str))))
        });
    }
}

/// In quotes, if it could not be told from the words around it.
fn as_written(text: &str) -> String {
    if text.is_empty() || text.contains(' ') { format!("{text:?}") } else { text.to_owned() }
}
