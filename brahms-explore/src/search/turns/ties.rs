//! Tied thoughtframes that are independent need only one order.

use brahms_model::analysis::{Effect, Reach, Term, effects};
use brahms_model::ir::{ActivityKey, ConceptId, Conclude, Frame, FrameKind, Model, Quantifier, Time};
use brahms_semantics::{
    Binding, Chooser, Draw, Enumerator, FreeChoice, FreeChoiceKind, Instance, RandomDuration, System,
};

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
    /// With zones, the activities whose length is fixed as they begin if a `when(N)` needs it. The rest are left open.
    pub split: Option<&'a [ActivityKey]>,
    /// Whether the last rule left such a length open.
    pub left_open: bool,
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
        let may_stay_open = self.split.is_some_and(|split| !split.contains(&duration.activity));
        if duration.can_hide || !may_stay_open || duration.open_from == duration.max {
            return self.enumerator.duration(system, duration);
        }
        let length =
            self.enumerator.duration(system, &RandomDuration { max: duration.open_from, ..*duration });
        self.left_open = length == Some(duration.open_from);
        length.filter(|_| !self.left_open)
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
        if self.keeps_odds
            && (frame.concludes().any(Conclude::has_draw) || is(Quantifier::Forone).next().is_some())
        {
            return false;
        }
        let own = footprint(model, frame, who, |index| match instance.bindings[index] {
            Binding::One(value) => Term::Is(value),
            _ => Term::Any,
        });
        if own.iter().any(|own| own.writes && visible.iter().any(|seen| own.reach.overlaps(seen))) {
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
                footprint(model, &model.frames[other], who, |index| match instance.bindings.get(index) {
                    Some(&Binding::One(value)) if other == instance.frame && bound == 1 => {
                        Term::AnyBut(value)
                    }
                    _ => Term::Any,
                });
            !own.iter()
                .any(|own| theirs.iter().any(|it| (own.writes || it.writes) && own.reach.overlaps(&it.reach)))
        })
    }
}

/// What a thoughtframe may touch, given what is known of its variables.
fn footprint(model: &Model, frame: &Frame, who: ConceptId, variable: impl Fn(usize) -> Term) -> Vec<Effect> {
    let bind = |term| if let Term::Variable(index) = term { variable(index) } else { term };
    let bind = |it: Effect| Effect { reach: it.reach.for_performer(Some(who)).map(bind), ..it };
    effects(model, frame).into_iter().map(bind).collect()
}
