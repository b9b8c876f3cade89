//! The frames of one kind in order of priority, and which of them are worth a test.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::{FramePlan, Operation};
use crate::ir::{AttributeId, Comparison, Expr, Frame, FrameKey, FrameKind, KeyRef, Model, Test, Value};

#[derive(Debug, Default)]
pub struct Ranking {
    /// From the highest priority down. A *place* is an index into these.
    pub frames: Vec<RankedFrame>,
    pub selectors: Vec<Selector>,
    /// The places of the frames that no selector has, if there is any selector.
    pub unselected: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct RankedFrame {
    pub frame: FrameKey,
    /// The highest that an instance can have.
    pub priority: i64,
    /// Its place in a performer's `quiet` set; 0 if it has none.
    pub bit: u64,
}

/// A belief that many guards begin by comparing with a constant, as the steps of a long procedure do.
#[derive(Debug)]
pub struct Selector {
    pub belief: Expr,
    /// The highest of those frames.
    pub priority: i64,
    pub places: FxHashMap<Value, Vec<usize>>,
}

impl Ranking {
    pub(super) fn new(
        model: &Model,
        plans: &SecondaryMap<FrameKey, FramePlan>,
        mut frames: Vec<RankedFrame>,
        many: usize,
    ) -> Self {
        frames.sort_by_key(|it| std::cmp::Reverse(it.priority));
        let tests =
            Vec::from_iter(frames.iter().map(|it| first_test(&model.frames[it.frame], &plans[it.frame])));
        let mut by_belief = BTreeMap::<_, Vec<_>>::new();
        for (place, test) in tests.iter().enumerate() {
            test.iter().for_each(|&(name, belief, value)| {
                by_belief.entry(name).or_default().push((place, belief, value))
            });
        }
        by_belief.retain(|_, tests| tests.len() >= many);
        let selector = |tests: &Vec<(usize, &Expr, Value)>| {
            let mut places = FxHashMap::<_, Vec<_>>::default();
            tests.iter().for_each(|&(place, _, value)| places.entry(value).or_default().push(place));
            Selector { belief: tests[0].1.clone(), priority: frames[tests[0].0].priority, places }
        };
        let is_unselected =
            |&place: &usize| tests[place].is_none_or(|(name, ..)| !by_belief.contains_key(&name));
        Self {
            selectors: by_belief.values().map(selector).collect(),
            unselected: (0..frames.len()).filter(|_| !by_belief.is_empty()).filter(is_unselected).collect(),
            frames,
        }
    }
}

/// A subject, unless that is `current`, and an attribute.
type SlotName = (Option<Value>, AttributeId);

/// The belief and the constant, if the guard begins by asking that they be equal.
fn first_test<'f>(frame: &'f Frame, plan: &FramePlan) -> Option<(SlotName, &'f Expr, Value)> {
    let Operation::Check(index) = *plan.guard.first().filter(|_| frame.kind != FrameKind::Factframe)? else {
        return None;
    };
    let condition = Some(&frame.guard[index]).filter(|it| !it.negated)?;
    let Test::Compare(belief @ Expr::Slot(slot), Comparison::Equal, Expr::Value(value)) = &condition.test
    else {
        return None;
    };
    let is_plain = slot.key == KeyRef::None && matches!(slot.subject, Expr::Current | Expr::Value(_));
    (is_plain && !matches!(value, Value::Double(_)))
        .then(|| ((slot.subject.constant(), slot.attribute), belief, *value))
}
