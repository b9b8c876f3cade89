//! Where a rule goes by the order in which concepts are declared, and that may change what it does.

use brahms_syntax::Span;

use super::failure::failures_of_step;
use super::{Reach, Term, Values, failures};
use crate::ir::{
    Action, ActivityKind, AttributeId, Call, ConceptId, ConceptKind, Conclude, Direction, Expr, Frame,
    FrameKey, FrameKind, Key, KeyRef, Model, Operator, Quantifier, Slot, SlotRef, Step, Topic, Type, Value,
};

/// The first such place for these members, with words to follow the name of one.
pub(super) fn dependence(model: &Model, values: &Values, members: &[ConceptId]) -> Option<(String, Span)> {
    let each = model
        .frames
        .iter()
        .filter_map(|(key, frame)| Inquiry { model, values, members, key, frame }.dependence());
    each.min_by_key(|&(_, span)| span).map(|(reason, span)| (reason.to_owned(), span))
}

struct Inquiry<'m> {
    model: &'m Model,
    values: &'m Values,
    members: &'m [ConceptId],
    key: FrameKey,
    frame: &'m Frame,
}

impl Inquiry<'_> {
    fn dependence(&self) -> Option<(&'static str, Span)> {
        const ERRORS: &str = "is tried in its turn here, which decides what error is met";
        let Self { model, frame, .. } = *self;
        let errors = failures(model, self.values, self.key);
        let has =
            |quantifier| (0..frame.variables.len()).any(|index| self.is_over_members(index, quantifier));
        let can_fail = |expr: &Expr| expr.operation().is_some_and(|(.., span)| errors.contains(&span));
        for detectable in model.detectables_of(frame).map(|key| &model.detectables[key]) {
            let (mut fails, mut is_open) = (false, false);
            detectable.pattern.walk(&mut |expr| {
                fails |= can_fail(expr);
                is_open |= matches!(expr, Expr::Name(_));
            });
            if fails && is_open {
                return Some((ERRORS, detectable.span));
            }
            let is_inner = || {
                let mut composites = model.activities.values().filter_map(|activity| activity.composite());
                composites.any(|it| model.behaviours[it.behaviour].workframes.contains(&self.key))
            };
            if detectable.action == Action::Impasse && has(Quantifier::Foreach) && is_inner() {
                return Some((
                    "is watched again in its turn here, when the composite resumes",
                    detectable.span,
                ));
            }
        }
        let mut failing = 0;
        frame
            .guard
            .iter()
            .for_each(|condition| condition.test.walk(&mut |expr| failing += u32::from(can_fail(expr))));
        if failing > 1
            && [Quantifier::Foreach, Quantifier::Forone, Quantifier::Collectall].into_iter().any(has)
        {
            return Some((ERRORS, frame.span));
        }
        for (index, step) in frame.body.iter().enumerate() {
            let mut collected = Vec::new();
            step.walk(&mut |expr| collected.extend(self.variable(expr, Quantifier::Collectall)));
            let is_free = match step {
                Step::Call(call) if let Some(reason) = self.dependence_of_call(call) => {
                    return Some((reason, call.span));
                }
                _ if collected.is_empty() => true,
                Step::Conclude(conclude) => self.is_spread(index, conclude) || self.is_sum(index, conclude),
                Step::Call(call) => self.is_free_of_order(call),
                Step::Delete(concept, _) => matches!(concept, Expr::Name(_)),
            };
            if !is_free {
                return Some((
                    "is collected here for a step whose effect may depend on the order",
                    step.span(),
                ));
            }
        }
        None
    }

    fn dependence_of_call(&self, call: &Call) -> Option<&'static str> {
        let activity = &self.model.activities[call.activity];
        if matches!(activity.kind, ActivityKind::Move { .. }) && self.may_ride_with_the_unseen() {
            return Some(
                "may be carried here, and arrive before or after a thing that is no agent or object",
            );
        }
        let takes_the_first = [Quantifier::Forone, Quantifier::Collectall];
        if self.frame.priority.is_none() && call.given(&activity.priority).constant().is_none() {
            // The values of other variables come with those of the first solution.
            let mut variables = 0..self.frame.variables.len();
            if !call.given(&activity.priority).variables().is_empty()
                && variables
                    .any(|it| takes_the_first.iter().any(|&quantifier| self.is_over_members(it, quantifier)))
            {
                return Some("may give its priority to a frame here, by being the first solution");
            }
        }
        let text = match &activity.kind {
            ActivityKind::Create(create) => create.destination_name.as_ref()?,
            ActivityKind::RetractBelief { name, .. } => name,
            _ => return None,
        };
        let domain = self.values.of(self.key, call.given(text));
        self.members
            .iter()
            .any(|&it| domain.contains(Value::Concept(it)))
            .then_some("may be used as a text here")
    }

    /// An agent sees such a thing arrive, but does not find it on looking around. `get` takes none.
    fn may_ride_with_the_unseen(&self) -> bool {
        let Self { model, members, .. } = *self;
        let is_unseen = |&(slot, _): &(Slot, Value)| {
            slot.attribute == AttributeId::CONTAINS
                && matches!(slot.key, Key::Concept(item) if !model.concept(item).kind.is_performer())
        };
        let concluded = model.frames.values().flat_map(Frame::concludes).map(|it| &it.target);
        let mut written = concluded.chain(model.templates.values().flat_map(|it| &it.facts).map(|it| &it.0));
        model.concept(members[0]).kind == ConceptKind::Agent
            && (model.start.facts.iter().any(is_unseen)
                || written.any(|it| it.attribute == AttributeId::CONTAINS))
    }

    /// Whether each value has a slot of its own to write, and reads none that another writes.
    fn is_spread(&self, step: usize, conclude: &Conclude) -> bool {
        let target = Reach::of(&conclude.target, None);
        let mut has_own_slot = true;
        conclude.walk(&mut |expr| {
            if let Some(index) = expr.variable()
                && self.frame.variables[index].quantifier == Quantifier::Collectall
            {
                has_own_slot &= [target.subject, target.key].contains(&Term::Variable(index));
            }
        });
        has_own_slot
            && failures_of_step(self.model, self.values, self.key, step).len() <= 1
            && conclude
                .inputs()
                .iter()
                .all(|slot| slot.attribute != conclude.target.attribute || is_same(slot, &conclude.target))
            && !self.steers_noticing(conclude.target.attribute)
    }

    /// Whether it surely adds a whole number for each value to one slot, which no detectable sees grow.
    fn is_sum(&self, step: usize, conclude: &Conclude) -> bool {
        let Some((Expr::Slot(total), Operator::Add | Operator::Subtract, added, _)) =
            conclude.value.operation()
        else {
            return false;
        };
        let (attribute, mut is_fixed) = (conclude.target.attribute, true);
        conclude.target.walk(&mut |expr| is_fixed &= self.variable(expr, Quantifier::Collectall).is_none());
        let read = if self.frame.kind == FrameKind::Factframe {
            &conclude.fact_certainty
        } else {
            &conclude.belief_certainty
        };
        let mut patterns = self.model.detectables.values().flat_map(|detectable| detectable.pattern.slots());
        is_fixed
            && is_same(total, &conclude.target)
            && read.number() == Some(100.0)
            && !conclude.has_draw()
            && failures_of_step(self.model, self.values, self.key, step).is_empty()
            && self.values.of(self.key, &conclude.value).is_whole()
            && self.values.of_attribute(attribute).is_whole()
            && added.slots().iter().all(|slot| slot.attribute != attribute)
            && patterns.all(|slot| slot.attribute != attribute)
    }

    /// The first value gives the time, and then each has the effect.
    fn is_free_of_order(&self, call: &Call) -> bool {
        let activity = &self.model.activities[call.activity];
        let varies = |field: &Expr| {
            let is_collected = |it: usize| self.frame.variables[it].quantifier == Quantifier::Collectall;
            call.given(field).variables().into_iter().any(is_collected)
        };
        let is_about_it =
            |subject: &Expr| self.variable(call.given(subject), Quantifier::Collectall).is_some();
        let commutes = match &activity.kind {
            ActivityKind::Primitive | ActivityKind::Print { .. } | ActivityKind::PrintBelief { .. } => true,
            ActivityKind::Communicate { about, .. } | ActivityKind::Broadcast { about, .. } => {
                let asks_each_of_itself = |topic: &Topic| matches!(topic, Topic::Slots(slot) if is_about_it(&slot.subject) && slot.inner_slots().is_empty());
                let collected =
                    self.frame.variables.iter().filter(|it| it.quantifier == Quantifier::Collectall).count();
                about.iter().all(|it| it.direction == Direction::Send)
                    || (collected == 1
                        && about
                            .iter()
                            .all(|it| it.direction == Direction::Receive && asks_each_of_itself(&it.topic)))
            }
            _ => false,
        };
        commutes
            && ![&activity.random, &activity.min_duration, &activity.max_duration, &activity.when]
                .into_iter()
                .any(varies)
            && call.arguments.iter().all(|argument| argument.operation().is_none())
    }

    /// Whether a detectable reads the attribute to tell what it notices, or how surely.
    fn steers_noticing(&self, attribute: AttributeId) -> bool {
        self.model.detectables.values().any(|detectable| {
            let inner = detectable.pattern.left_slots().into_iter().flat_map(SlotRef::inner_slots);
            inner.chain(detectable.certainty.slots()).any(|slot| slot.attribute == attribute)
        })
    }

    fn variable(&self, expr: &Expr, quantifier: Quantifier) -> Option<usize> {
        expr.variable().filter(|&index| self.is_over_members(index, quantifier))
    }

    fn is_over_members(&self, index: usize, quantifier: Quantifier) -> bool {
        let variable = &self.frame.variables[index];
        variable.quantifier == quantifier
            && (variable.of_type == Type::Any
                || variable.of_type.ranges_over(self.model.concept(self.members[0])))
    }
}

/// Whether the two surely name one slot.
fn is_same(one: &SlotRef, other: &SlotRef) -> bool {
    let reach = Reach::of(one, None);
    reach == Reach::of(other, None)
        && reach.subject != Term::Any
        && (reach.key != Term::Any || one.key == KeyRef::None)
}
