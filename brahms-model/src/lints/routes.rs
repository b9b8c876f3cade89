//! Moves that take their time from a route which does not exist, and so take none.

use brahms_syntax::Diagnostic;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Linter, Suspects};
use crate::ir::{ActivityKind, AttributeId, Comparison, ConceptId, Expr, Frame, Slot, Step, Test, Value};

pub(super) fn missing(linter: &Linter, suspects: &mut Suspects) {
    let model = linter.model;
    let mut networks = UnionFind::new(model.concepts.len());
    model.paths.iter().for_each(|path| _ = networks.union(path.areas[0].index(), path.areas[1].index()));
    let networks = networks.into_labeling();
    let mut homes: FxHashMap<_, _> = model.start.locations.iter().copied().collect();
    homes.extend(model.start.facts.iter().filter_map(|fact| match *fact {
        (Slot { subject, attribute: AttributeId::LOCATION, .. }, Value::Concept(area)) => {
            Some((subject, area))
        }
        _ => None,
    }));
    for cast in &linter.casts {
        let starts = || cast.members.iter().filter_map(|who| homes.get(who).copied());
        // The networks of paths that a member can be in without having made such a move.
        let timed = cast.calls(model).filter_map(|(call, activity)| match &activity.kind {
            ActivityKind::Move { location, .. } if !call.given(&activity.max_duration).is_zero() => {
                call.given(location).concept()
            }
            _ => None,
        });
        let entered: FxHashSet<_> = starts().chain(timed).map(|area| networks[area.index()]).collect();
        let home = starts().next();
        for frame in cast.frames(model) {
            let mut known = place_in_guard(frame);
            for step in &frame.body {
                let Step::Call(call) = step else { continue };
                let activity = &model.activities[call.activity];
                let ActivityKind::Move { location, .. } = &activity.kind else {
                    known = known.filter(|_| activity.composite().is_none());
                    continue;
                };
                let to = call.given(location).concept();
                let from = std::mem::replace(&mut known, to);
                let Some(to) = to.filter(|_| call.given(&activity.max_duration).is_zero()) else { continue };
                suspects.judge(call.span, || {
                    let network = networks[to.index()];
                    let from = from.or(home.filter(|_| !entered.contains(&network)))?;
                    (networks[from.index()] != network).then(|| {
                        let (from, to) = (linter.name(from), linter.name(to));
                        Diagnostic::warning(format!("there is no route from `{from}` to `{to}`"))
                            .with_label(call.span, "so this move takes no time")
                            .with_hint(format!(
                                "add a `path`, or give `{}` a `max_duration`; an area does not share the paths \
                                 of the one that it is part of",
                                activity.name
                            ))
                    })
                });
            }
        }
    }
}

/// The area in a condition `current.location = Area`.
fn place_in_guard(frame: &Frame) -> Option<ConceptId> {
    frame.guard.iter().filter(|condition| !condition.negated).find_map(|condition| match &condition.test {
        Test::Compare(Expr::Slot(slot), Comparison::Equal, area)
            if slot.attribute == AttributeId::LOCATION && slot.subject == Expr::Current =>
        {
            area.concept()
        }
        _ => None,
    })
}
