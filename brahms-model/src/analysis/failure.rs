//! Where a run may meet a run-time error, but for an overflow that takes more than [`super::MOST_WRITES`] writes.

use brahms_syntax::Span;

use super::domain::Interval;
use super::values::Values;
use crate::ir::{
    ActivityKind, Atom, Call, Conclude, Expr, FrameKey, LONGEST_DURATION, Model, Operator, Step, TextId,
    Value,
};

/// The place of each error that a frame may meet.
pub fn failures(model: &Model, values: &Values, key: FrameKey) -> Vec<Span> {
    let (frame, mut finder) =
        (&model.frames[key], Finder { model, values, frame: Some(key), places: Vec::new() });
    frame.guard.iter().for_each(|condition| condition.test.walk(&mut |expr| finder.operation(expr)));
    for detectable in model.detectables_of(frame).map(|key| &model.detectables[key]) {
        detectable.pattern.walk(&mut |expr| finder.operation(expr));
        detectable.certainty.walk(&mut |expr| finder.operation(expr));
        finder.certainty(&detectable.certainty, detectable.span);
    }
    frame.body.iter().for_each(|step| finder.step(step));
    finder.places
}

pub(super) fn failures_of_step(model: &Model, values: &Values, frame: FrameKey, step: usize) -> Vec<Span> {
    let mut finder = Finder { model, values, frame: Some(frame), places: Vec::new() };
    finder.step(&model.frames[frame].body[step]);
    finder.places
}

pub fn atom_can_fail(model: &Model, values: &Values, atom: &Atom) -> bool {
    let mut finder = Finder { model, values, frame: None, places: Vec::new() };
    atom.tests().for_each(|test| test.walk(&mut |expr| finder.operation(expr)));
    !finder.places.is_empty()
}

struct Finder<'m> {
    model: &'m Model,
    values: &'m Values,
    frame: Option<FrameKey>,
    places: Vec<Span>,
}

impl Finder<'_> {
    fn step(&mut self, step: &Step) {
        step.walk(&mut |expr| self.operation(expr));
        match step {
            Step::Conclude(conclude) => self.conclude(conclude),
            Step::Call(call) => self.call(call),
            Step::Delete(..) => {}
        }
    }

    fn operation(&mut self, expr: &Expr) {
        let Some((left, operator, right, span)) = expr.operation() else { return };
        let operands = |values: &Values| [left, right].map(|it| values.evaluate(self.frame, it));
        let has_no_result = || {
            let [left, right] = operands(self.values.for_ever(self.model));
            left.may_have_no_result(operator, &right)
        };
        let [left, right] = operands(self.values);
        let is_total = matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
        if left.calculate(operator, &right).1 || !is_total && has_no_result() {
            self.places.push(span);
        }
    }

    fn conclude(&mut self, conclude: &Conclude) {
        let value = self.values.evaluate(self.frame, &conclude.value);
        if self
            .model
            .attribute(conclude.target.attribute)
            .stored_types()
            .into_iter()
            .any(|it| value.clone().converted(it).1)
        {
            self.places.push(conclude.span);
        }
        self.certainty(&conclude.belief_certainty, conclude.span);
        self.certainty(&conclude.fact_certainty, conclude.span);
    }

    /// One that is read from a slot may be absent.
    fn certainty(&mut self, certainty: &Expr, span: Span) {
        if !certainty.number().is_some_and(|percent| Interval { least: 0.0, most: 100.0 }.contains(percent)) {
            self.places.push(span);
        }
    }

    /// Only the plainest call is taken to be safe.
    fn call(&mut self, call: &Call) {
        let activity = &self.model.activities[call.activity];
        let seconds = |duration| {
            call.given(duration).number().filter(|it| (0.0..=LONGEST_DURATION as f64).contains(it))
        };
        let is_safe = matches!(activity.kind, ActivityKind::Primitive)
            && call.arguments.iter().all(|it| matches!(it.constant(), Some(Value::Integer(_))))
            && matches!(activity.random, Expr::Value(Value::Boolean(_)))
            && matches!(activity.when, Expr::Value(Value::Text(TextId::START | TextId::END)))
            && seconds(&activity.min_duration)
                .zip(seconds(&activity.max_duration))
                .is_some_and(|(min, max)| min <= max);
        if !is_safe {
            self.places.push(call.span);
            activity.walk(&mut |expr| self.operation(expr));
        }
    }
}
