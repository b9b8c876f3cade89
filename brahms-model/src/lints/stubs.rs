//! Variables that Java code would have bound, and that its stub leaves unbound.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};
use crate::ir::{ActivityKind, Expr, Frame, Model, Step};

pub(super) fn binding_nothing(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    for frame in linter.casts.iter().flat_map(|cast| cast.frames(model)) {
        for (index, step) in frame.body.iter().enumerate() {
            let Step::Call(call) = step else { continue };
            let activity = &model.activities[call.activity];
            suspects.judge(call.span, || {
                let (variable, user) =
                    call.arguments.iter().filter(|_| activity.is_stub).find_map(|argument| {
                        Some((
                            &frame.variables[argument.variable()?].name,
                            first_unbound_use(model, frame, index, argument)?,
                        ))
                    })?;
                let (span, effect) = match user {
                    Step::Conclude(conclude) => (conclude.span, "so this conclude is skipped"),
                    Step::Delete(_, span) => (*span, "so this `delete` is skipped"),
                    Step::Call(call) => (call.span, "so this gets no value for it"),
                };
                let warning = format!("`{}` is a stub, and a stub binds nothing", activity.name);
                Some(
                    Diagnostic::warning(warning)
                        .with_label(call.span, format!("`{variable}` stays unbound"))
                        .with_label(span, effect)
                        .with_hint("write in the model what the Java code would work out"),
                )
            });
        }
    }
}

/// The first step after the call at `index` that needs the variable, if no guard, creation or host binds it.
fn first_unbound_use<'f>(model: &Model, frame: &'f Frame, index: usize, variable: &Expr) -> Option<&'f Step> {
    let mut is_bound = false;
    frame.guard.iter().for_each(|condition| condition.test.walk(&mut |it| is_bound |= it == variable));
    for (place, step) in frame.body.iter().enumerate() {
        if let Step::Call(call) = step {
            let activity = &model.activities[call.activity];
            if let ActivityKind::Create(create) = &activity.kind {
                is_bound |= create.destination.is_some_and(|it| call.arguments[it as usize] == *variable);
            } else if model.is_hosted && matches!(activity.kind, ActivityKind::Java { .. }) {
                is_bound |= call.arguments.contains(variable);
            } else if activity.is_stub {
                continue;
            }
        }
        let mut is_used = false;
        step.walk(&mut |it| is_used |= it == variable);
        if is_used && !is_bound && place > index {
            return Some(step);
        }
    }
    None
}
