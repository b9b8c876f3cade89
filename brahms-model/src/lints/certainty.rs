//! Concludes that leave the belief to chance and, by default, not the fact.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};

pub(super) fn belief_only(linter: &Linter, suspects: &mut Suspects) {
    for conclude in linter.model.frames.values().flat_map(|frame| frame.concludes()) {
        // `bc: 0` alone is the usual way to write only the fact.
        let is_certain = conclude.belief_certainty.number().is_some_and(|it| it == 0.0 || it == 100.0);
        if is_certain || conclude.fact_certainty.number() != Some(100.0) {
            continue;
        }
        suspects.judge(conclude.span, || {
            // The intermediate form has the default filled in, so only the text tells whether it was meant.
            let tokens: Vec<_> = brahms_syntax::token_texts(linter.map.snippet(conclude.span)).collect();
            (!tokens.windows(2).any(|pair| pair == ["fc", ":"])).then(|| {
                let target = linter.quote(conclude.target.span);
                Diagnostic::warning(format!(
                    "this conclude sets the fact `{target}` every time, whatever its `bc`"
                ))
                .with_label(conclude.span, "`fc` is 100 unless it is given")
                .with_hint("add `fc: 0` to leave the fact alone, or `fc: 100` if this is what you mean")
            })
        });
    }
}
