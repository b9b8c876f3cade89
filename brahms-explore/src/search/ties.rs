//! Tied thoughtframes that are independent need only one order.

use brahms_model::ir::{
    ActivityKey, AttributeId, ConceptId, Expr, Frame, FrameKind, Key, KeyRef, Name, Quantifier, SlotRef,
    Time, Value,
};
use brahms_semantics::{
    Binding, Chooser, Draw, Enumerator, FreeChoice, FreeChoiceKind, Instance, RandomDuration, System,
};

use super::reads::{Reach, has_draw};

/// Goes every way, except that an independent thoughtframe always goes first.
#[derive(Default)]
pub struct TieBreaker<'a> {
    pub enumerator: Enumerator,
    /// The slots that a property sees between settled states; `None` turns the reduction off.
    pub visible: Option<&'a [Reach]>,
    /// Whether a thoughtframe with a branch of its own must keep its place, as its order tells a chooser something.
    pub keeps_odds: bool,
    /// The answer to the tie of the last rule, if that was not enumerated.
    pub forced: Option<u64>,
    /// The options of each free choice, and of each activity's random duration.
    pub widths: Vec<(Option<ActivityKey>, u64)>,
}

impl Chooser for TieBreaker<'_> {
    fn choose(&mut self, system: &System, choice: &FreeChoice) -> usize {
        self.widths.push((None, choice.options.len() as u64));
        let mut options = choice.options.iter().filter(|_| choice.kind == FreeChoiceKind::Tie);
        let Some(first) = options.position(|option| self.can_go_first(system, choice.who, option)) else {
            return self.enumerator.choose(system, choice);
        };
        self.forced = Some(first as u64);
        first
    }

    fn chance(&mut self, system: &System, draw: &Draw) -> bool {
        self.enumerator.chance(system, draw)
    }

    fn duration(&mut self, system: &System, duration: &RandomDuration) -> Option<Time> {
        self.widths.push((Some(duration.activity), duration.max - duration.min + 1));
        self.enumerator.duration(system, duration)
    }
}

impl TieBreaker<'_> {
    /// Whether no property sees the instance, and it commutes with every one that could run before it.
    fn can_go_first(&self, system: &System, who: ConceptId, instance: &Instance) -> bool {
        let model = system.model();
        let frame = &model.frames[instance.frame];
        let (Some(visible), Some(behaviour), FrameKind::Thoughtframe) =
            (self.visible, system.behaviour(who), frame.kind)
        else {
            return false;
        };
        let is =
            |quantifier| frame.variables.iter().filter(move |variable| variable.quantifier == quantifier);
        if self.keeps_odds && (frame.concludes().any(has_draw) || is(Quantifier::Forone).next().is_some()) {
            return false;
        }
        let own = Footprint::new(frame, who, &|index| match instance.bindings[index] {
            Binding::One(value) => Term::Is(value),
            _ => Term::Any,
        });
        let is_own = |reach: &&Reach| !reach.of_facts && reach.holder.is_none_or(|holder| holder == who);
        let mut seen = visible.iter().filter(is_own).map(Pattern::of_reach);
        if seen.any(|seen| own.writes.iter().any(|written| written.overlaps(&seen))) {
            return false;
        }
        let top = &model.behaviours[behaviour].thoughtframes;
        let before = |other: &Frame| other.priority.unwrap_or(0) >= frame.priority.unwrap_or(0);
        let mut rivals = if top.contains(&instance.frame) {
            top.iter().copied().filter(|&other| before(&model.frames[other])).collect()
        } else {
            model.frames_within(behaviour)
        };
        rivals.retain(|&other| model.frames[other].kind == FrameKind::Thoughtframe);
        let bound = instance.bindings.iter().filter(|binding| **binding != Binding::Unbound).count();
        rivals.into_iter().filter(|&other| other != instance.frame || bound > 0).all(|other| {
            // Another instance of the same frame differs in its one `foreach` variable.
            let theirs =
                Footprint::new(&model.frames[other], who, &|index| match instance.bindings.get(index) {
                    Some(&Binding::One(value)) if other == instance.frame && bound == 1 => Term::Not(value),
                    _ => Term::Any,
                });
            !own.disturbs(&theirs) && !theirs.disturbs(&own)
        })
    }
}

/// The beliefs that a thoughtframe may touch.
struct Footprint {
    reads: Vec<Pattern>,
    writes: Vec<Pattern>,
}

impl Footprint {
    fn new(frame: &Frame, who: ConceptId, variable: &dyn Fn(usize) -> Term) -> Self {
        let term = |expr: &Expr| match expr {
            Expr::Value(value) => Term::Is(*value),
            Expr::Current => Term::Is(Value::Concept(who)),
            Expr::Name(Name::Variable(index)) => variable(*index as usize),
            _ => Term::Any,
        };
        let pattern = |slot: &SlotRef| Pattern {
            attribute: Some(slot.attribute),
            subject: term(&slot.subject),
            key: if let KeyRef::Is(key) = &slot.key { term(key) } else { Term::Any },
        };
        let inputs = frame.concludes().flat_map(|conclude| conclude.inputs());
        Self {
            reads: frame.eligibility_slots().into_iter().chain(inputs).map(pattern).collect(),
            writes: frame.concludes().map(|conclude| pattern(&conclude.target)).collect(),
        }
    }

    fn disturbs(&self, other: &Self) -> bool {
        self.writes
            .iter()
            .any(|written| other.reads.iter().chain(&other.writes).any(|it| written.overlaps(it)))
    }
}

struct Pattern {
    attribute: Option<AttributeId>,
    subject: Term,
    key: Term,
}

#[derive(Clone, Copy)]
enum Term {
    Any,
    Is(Value),
    Not(Value),
}

impl Pattern {
    fn of_reach(reach: &Reach) -> Self {
        Self {
            attribute: reach.region.attribute,
            subject: reach.region.subject.map_or(Term::Any, |subject| Term::Is(Value::Concept(subject))),
            key: reach.region.key.and_then(Key::value).map_or(Term::Any, Term::Is),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let may_equal = |left, right| match (left, right) {
            (Term::Is(left), Term::Is(right)) => left == right,
            (Term::Is(left), Term::Not(right)) | (Term::Not(left), Term::Is(right)) => left != right,
            _ => true,
        };
        self.attribute == other.attribute
            && may_equal(self.subject, other.subject)
            && may_equal(self.key, other.key)
    }
}
