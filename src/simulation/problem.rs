//! Divergences and run-time errors, shown with their source.

use std::collections::BTreeSet;

use brahms::Loaded;
use brahms_model::ir::{ActivityKind, Call, Expr, Model, Value};
use brahms_model::program::Program;
use brahms_semantics::{DivergenceKind, Ending, RunError};
use brahms_syntax::Diagnostic;

use crate::terminal;

const MOST_LABELS: usize = 6;

/// Shows it on standard error. `message` says what the divergence or the error is.
pub fn report(loaded: &Loaded, ending: &Ending, message: &str) {
    let model = loaded.program.model();
    terminal::diagnose(&[diagnostic(model, ending, message)], &loaded.sources);
    // It stands outside the message's frame, so that it can be pasted.
    if let Ending::Error(error) = ending
        && let Some(stubs) = stubs_hint(&loaded.program, error)
    {
        terminal::note(stubs);
    }
}

fn diagnostic(model: &Model, ending: &Ending, message: &str) -> Diagnostic {
    let diagnostic = Diagnostic::error(brahms_sim::printable(message));
    match ending {
        Ending::Error(error) if let Some(call) = java_call(model, error).filter(|_| model.is_hosted) => {
            let declared = model.activities[call.activity].span;
            brahms::host_failure(message).with_label(error.span(), "").with_label(declared, "declared here")
        }
        Ending::Error(error) => diagnostic.with_label(error.span(), ""),
        Ending::Diverged(divergence) => {
            let frames: BTreeSet<_> = divergence.frames.iter().map(|it| model.frames[it.1].span).collect();
            let detectables: BTreeSet<_> =
                divergence.detectables.iter().map(|it| model.detectables[it.1].span).collect();
            let frames =
                frames.into_iter().take(MOST_LABELS).map(|span| (span, "this starts again and again"));
            let detectables =
                detectables.into_iter().take(MOST_LABELS).map(|span| (span, "this keeps acting"));
            let hint = match divergence.kind {
                DivergenceKind::Recurrence => "make the loop take time, or make it falsify a guard",
                DivergenceKind::TooManyRules(_) => {
                    "make the loop take time, or falsify a guard; if it does end, raise `--max-rules`"
                }
            };
            frames
                .chain(detectables)
                .fold(diagnostic, |it, (span, text)| it.with_label(span, text))
                .with_hint(hint)
        }
        _ => diagnostic,
    }
}

fn java_call<'m>(model: &'m Model, error: &RunError) -> Option<&'m Call> {
    model.java_calls().map(|(call, _)| call).find(|call| call.span == error.span())
}

/// If the error is that a Java activity was reached: all the classes that the model still needs.
fn stubs_hint(program: &Program, error: &RunError) -> Option<String> {
    let model = program.model();
    let is_unserved = |class: &&str| program.host().is_none_or(|host| !host.classes().contains_key(*class));
    let class = |kind: &ActivityKind| match kind {
        ActivityKind::Java { class: Expr::Value(Value::Text(class)) } => {
            Some(model.text(*class)).filter(is_unserved)
        }
        _ => None,
    };
    class(&model.activities[java_call(model, error)?.activity].kind)?;
    let classes: BTreeSet<&str> =
        model.activities.values().filter_map(|activity| class(&activity.kind)).collect();
    let lines: String = classes.iter().map(|class| format!("    {class:?},\n")).collect();
    Some(format!(
        "`--java`, `--python` and `--host` run such activities.\nTo stub every Java class that the model needs, add to scenario.ron:\nstubs: [\n{lines}],"
    ))
}
