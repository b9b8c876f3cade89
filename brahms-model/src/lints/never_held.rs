//! Guards and detectables that wait for a slot which can never be there.

use brahms_syntax::Diagnostic;

use super::{Linter, Suspects};
use crate::analysis::{Cast, Way};
use crate::ir::{FrameKey, FrameKind, SlotRef};

pub(super) fn in_guards(linter: &Linter, suspects: &mut Suspects) {
    for cast in &linter.casts {
        for &frame in &cast.frames {
            suspects.judge(linter.model.frames[frame].span, || in_guard(linter, cast, frame));
        }
    }
}

fn in_guard(linter: &Linter, cast: &Cast, key: FrameKey) -> Option<Diagnostic> {
    let (own, frame) = (cast.behaviour, &linter.model.frames[key]);
    let could = |ways: &[Way], slot: &SlotRef| {
        linter.presence.could_hold(linter.model, ways, Some(own), Some(key), slot)
    };
    let beliefs = Way::into_beliefs(own);
    let reads_facts = frame.kind == FrameKind::Factframe;
    let mut needed = frame.guard.iter().filter(|it| !it.negated).flat_map(|condition| condition.test.slots());
    let ways: &[Way] = if reads_facts { &[Way::Fact] } else { &beliefs };
    let slot = needed.find(|slot| !could(ways, slot))?;
    let (name, who, text) = (&frame.name, linter.name(cast.example), linter.quote(slot.span));
    let (cause, hint) = match reads_facts {
        true if could(&beliefs, slot) => (
            format!("there is never a fact about `{text}`"),
            "it is only a belief, and an object's workframe reads the facts unless it has `type: dataframe;`",
        ),
        true => (format!("there is never a fact about `{text}`"), "give it an initial fact, or conclude it"),
        false if could(&[Way::Fact], slot) => (
            format!("`{who}` never has a belief about `{text}`"),
            "it is only a fact, and this guard reads beliefs: add an initial belief, a detectable or a message",
        ),
        false => (
            format!("`{who}` never has a belief about `{text}`"),
            "give it an initial belief, conclude it, or send it",
        ),
    };
    let warning = Diagnostic::warning(format!("`{name}` can never start: {cause}"));
    let label = match linter.presence.could_hold(linter.model, ways, Some(own), None, slot) {
        true => "only this frame would give it a value, once it had started",
        false => "nothing gives this a value",
    };
    Some(warning.with_label(slot.span, label).with_hint(hint))
}

pub(super) fn in_detectables(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    for cast in &linter.casts {
        let own = cast.behaviour;
        let ways = [Way::Fact, Way::Own(own), Way::Told(Some(own)), Way::Told(None)];
        for detectable in model.detectables_within(own).into_iter().map(|key| &model.detectables[key]) {
            suspects.judge(detectable.span, || {
                let mut noticed = detectable.pattern.left_slots().into_iter();
                let slot = noticed.find(|slot| !linter.presence.could_hold(model, &ways, Some(own), None, slot))?;
                let warning = Diagnostic::warning(format!(
                    "the detectable `{}` can never hold: nothing writes `{}` as a fact, or sends it to `{}`",
                    detectable.name,
                    linter.quote(slot.span),
                    linter.name(cast.example)
                ));
                let hint = "a fact comes from `initial_facts`, or from a workframe's conclude without `fc: 0`; \
                            a thoughtframe never writes one";
                Some(warning.with_label(slot.span, "there is never such a fact").with_hint(hint))
            });
        }
    }
}
