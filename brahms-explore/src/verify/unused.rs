//! What no run uses.

use brahms_model::ir::Model;
use brahms_syntax::Span;
use rustc_hash::FxHashSet;

use crate::space::Coverage;

/// The frames that no run starts, and the detectables that never fire, of the declared performers.
pub(super) fn unused(model: &Model, coverage: &Coverage) -> [Vec<String>; 2] {
    let (mut never_started, mut never_fired) = (Vec::new(), Vec::new());
    for who in model.performers() {
        let Some(behaviour) = model.concept(who).behaviour else { continue };
        let frame = |owner, key| {
            let (it, used) = (&model.frames[key], coverage.started.contains(&(who, key)));
            Part { owner, name: &it.name, span: it.span, used }
        };
        let detectable = |owner, key| {
            let (it, used) = (&model.detectables[key], coverage.fired.contains(&(who, key)));
            Part { owner: Some(owner), name: &it.name, span: it.span, used }
        };
        let mut frames: Vec<Part> =
            model.behaviours[behaviour].frames().map(|key| frame(None, key)).collect();
        let mut detectables = Vec::new();
        for caller in model.frames_within(behaviour).into_iter().map(|key| &model.frames[key]) {
            detectables.extend(caller.detectables.iter().map(|&key| detectable(&caller.name, key)));
            for activity in caller.calls().map(|call| &model.activities[call.activity]) {
                let Some(composite) = activity.composite() else { continue };
                let inner = model.behaviours[composite.behaviour].frames();
                frames.extend(inner.map(|key| frame(Some(&activity.name), key)));
                detectables.extend(composite.detectables.iter().map(|&key| detectable(&activity.name, key)));
            }
        }
        never_started.extend(names(&model.concept(who).name, &frames));
        never_fired.extend(names(&model.concept(who).name, &detectables));
    }
    [never_started, never_fired]
}

struct Part<'a> {
    /// The frame or composite in which it is written.
    owner: Option<&'a String>,
    name: &'a String,
    /// Copies of one declaration share it, and any of them will do.
    span: Span,
    used: bool,
}

/// A name is given with its owner only if another part of that name is used.
fn names(performer: &str, parts: &[Part]) -> Vec<String> {
    let (used_spans, used_names): (FxHashSet<_>, FxHashSet<_>) =
        parts.iter().filter(|part| part.used).map(|part| (part.span, part.name)).unzip();
    let name = |part: &Part| match part.owner.filter(|_| used_names.contains(part.name)) {
        Some(owner) => format!("{performer}.{owner}.{}", part.name),
        None => format!("{performer}.{}", part.name),
    };
    let mut listed = FxHashSet::default();
    let unused = parts.iter().filter(|part| !used_spans.contains(&part.span));
    unused.map(name).filter(|name| listed.insert(name.clone())).collect()
}
