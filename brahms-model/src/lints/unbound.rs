//! Variables that a step needs, and that nothing has bound.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};
use crate::ir::{Activity, ActivityKind, Expr, Frame, Model, Name, Step};

pub(super) fn by_the_guard(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    for frame in linter.casts.iter().flat_map(|cast| cast.frames(model)) {
        for (index, variable) in (0..).zip(&frame.variables) {
            suspects.judge(variable.span, || {
                let step = first_need(model, frame, &Expr::Name(Name::Variable(index)))?;
                let (name, frame) = (&variable.name, &frame.name);
                let effect = match step {
                    Step::Call(_) => "so this is a run-time error",
                    _ => "so this is skipped",
                };
                Some(
                    Diagnostic::warning(format!("the guard of `{frame}` never binds `{name}`"))
                        .with_label(variable.span, "it has no value")
                        .with_label(step.span(), effect)
                        .with_hint(format!("a variable gets its values from the conditions that mention it; test `{name}` in `when(...)`")),
                )
            });
        }
    }
}

/// The first step that cannot do without a variable, if nothing before it could have given it a value.
fn first_need<'f>(model: &Model, frame: &'f Frame, variable: &Expr) -> Option<&'f Step> {
    if is_in_guard(frame, variable) {
        return None;
    }
    for step in &frame.body {
        let mut is_needed = false;
        if let Step::Call(call) = step {
            let activity = &model.activities[call.activity];
            let may_bind = match &activity.kind {
                ActivityKind::Create(it) => {
                    it.destination.is_some_and(|it| call.arguments[it as usize] == *variable)
                }
                ActivityKind::Java { .. } | ActivityKind::Composite(_) => call.arguments.contains(variable),
                _ => activity.is_stub && call.arguments.contains(variable),
            };
            if may_bind {
                return None;
            }
            is_needed = needed_fields(activity).any(|field| call.given(field) == variable);
        } else {
            step.walk(&mut |it| is_needed |= it == variable);
        }
        if is_needed {
            return Some(step);
        }
    }
    None
}

/// Those that are sure to be read as it begins. In what it says, an unbound name matches anything.
fn needed_fields(activity: &Activity) -> impl Iterator<Item = &Expr> {
    let own: Vec<&Expr> = match &activity.kind {
        ActivityKind::Move { location, .. } => vec![location],
        ActivityKind::Communicate { with: all, .. } | ActivityKind::Get { items: all } => {
            all.iter().collect()
        }
        ActivityKind::Broadcast { to, .. } => to.areas.iter().collect(),
        ActivityKind::Put { items, destination } => items.iter().chain(destination).collect(),
        ActivityKind::Create(create) => create.location.iter().chain([&create.quantity]).collect(),
        ActivityKind::Gesture { gesture } => vec![gesture],
        _ => Vec::new(),
    };
    own.into_iter().chain([&activity.max_duration, &activity.random])
}

fn is_in_guard(frame: &Frame, variable: &Expr) -> bool {
    let mut is_mentioned = false;
    frame.guard.iter().for_each(|condition| condition.test.walk(&mut |it| is_mentioned |= it == variable));
    is_mentioned
}

/// Java code would have bound it.
pub(super) fn by_a_stub(linter: &Linter, suspects: &mut Suspects) {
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
    let mut is_bound = is_in_guard(frame, variable);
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
