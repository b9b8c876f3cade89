//! Workframes, thoughtframes and detectables.

use brahms_syntax::Span;
use serde::Serialize;

use super::{
    Action, ActivityKey, ActivityKind, Comparison, DetectableKey, Expr, FrameKey, KeyRef, Model, Name,
    Quantifier, SlotRef, Source, Test, TextId, Type, Value,
};

/// The frames of a performer, or of a composite, each kind in declaration order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Behaviour {
    pub thoughtframes: Vec<FrameKey>,
    pub workframes: Vec<FrameKey>,
}

impl Behaviour {
    pub fn frames(&self) -> impl Iterator<Item = FrameKey> {
        self.thoughtframes.iter().chain(&self.workframes).copied()
    }
}

/// Behaviours share a frame as long as its calls reach the same activities; otherwise each has a copy.
#[derive(Clone, Debug, Serialize)]
pub struct Frame {
    pub name: String,
    /// Of the name.
    pub span: Span,
    pub display: Option<String>,
    pub kind: FrameKind,
    pub repeat: bool,
    /// If not stated: 0 for a thoughtframe, and for a workframe the highest among the activities it calls.
    pub priority: Option<i64>,
    pub variables: Vec<Variable>,
    pub detectables: Vec<DetectableKey>,
    /// As written, left to right.
    pub guard: Vec<Condition>,
    pub body: Vec<Step>,
}

impl Frame {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.body.iter().filter_map(|step| if let Step::Call(call) = step { Some(call) } else { None })
    }

    pub fn concludes(&self) -> impl Iterator<Item = &Conclude> {
        self.body.iter().filter_map(|step| if let Step::Conclude(it) = step { Some(it) } else { None })
    }

    /// Whether it repeats and does nothing but conclude.
    pub fn can_be_futile(&self) -> bool {
        self.repeat && self.body.iter().all(|step| matches!(step, Step::Conclude(_)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum FrameKind {
    Thoughtframe,
    /// A workframe that reads beliefs: any of an agent's, or an object's `dataframe`.
    Dataframe,
    /// An object's workframe that reads the facts.
    Factframe,
}

#[derive(Clone, Debug, Serialize)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub quantifier: Quantifier,
    pub of_type: Type,
}

/// `knownval(t)` and `known(s)`; negated, `not(t)` and `unknown(s)`.
#[derive(Clone, Debug, Serialize)]
pub struct Condition {
    pub negated: bool,
    pub test: Test,
    pub span: Span,
}

/// Where a guard finds the values of a variable.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Equal(&'a Expr),
    /// The keys, or the right sides, that are present.
    Key(&'a SlotRef),
}

impl Condition {
    /// Each variable to which it can give values.
    pub fn bindings(&self) -> Vec<(usize, Binding<'_>)> {
        let mut sources = Vec::new();
        if let Test::Compare(left, Comparison::Equal, right) = &self.test {
            sources.extend([(left, Binding::Equal(right)), (right, Binding::Equal(left))]);
        }
        for slot in self.test.slots() {
            if let KeyRef::Is(key) = &slot.key {
                sources.push((key, Binding::Key(slot)));
            }
        }
        sources
            .into_iter()
            .filter(|_| !self.negated)
            .filter_map(|(to, it)| Some((to.variable()?, it)))
            .collect()
    }
}

impl Binding<'_> {
    /// Whether the variables that must have their values first do.
    pub fn is_ready(self, bound: &[bool]) -> bool {
        let (Self::Equal(source) | Self::Key(SlotRef { subject: source, .. })) = self;
        source.variables().into_iter().all(|variable| bound[variable])
    }
}

#[derive(Clone, Debug, Serialize)]
#[repr(u8)]
pub enum Step {
    Conclude(Conclude),
    Call(Call),
    Delete(Expr, Span),
}

impl Step {
    pub fn span(&self) -> Span {
        match self {
            Self::Conclude(Conclude { span, .. }) | Self::Call(Call { span, .. }) | Self::Delete(_, span) => {
                *span
            }
        }
    }

    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Conclude(conclude) => conclude.walk(visit),
            Self::Call(call) => call.arguments.iter().for_each(|argument| argument.walk(visit)),
            Self::Delete(concept, _) => concept.walk(visit),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Conclude {
    /// If this is a whole map, so is `value`.
    pub target: SlotRef,
    pub value: Expr,
    /// A number or a slot, in per cent.
    pub belief_certainty: Expr,
    /// The same; 0 in a thoughtframe.
    pub fact_certainty: Expr,
    pub span: Span,
}

impl Conclude {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.target.walk(visit);
        [&self.value, &self.belief_certainty, &self.fact_certainty].into_iter().for_each(|it| it.walk(visit));
    }

    /// Whether chance may decide what it does.
    pub fn has_draw(&self) -> bool {
        let is_sure = |certainty: &Expr| certainty.number().is_some_and(|it| it == 0.0 || it == 100.0);
        !is_sure(&self.belief_certainty) || !is_sure(&self.fact_certainty)
    }

    /// The slots that running it reads.
    pub fn inputs(&self) -> Vec<&SlotRef> {
        let read = [&self.value, &self.belief_certainty, &self.fact_certainty].map(Expr::slots);
        [self.target.inner_slots(), read.concat()].concat()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Call {
    pub activity: ActivityKey,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

impl Call {
    /// The `source` of its activity, if that may create a copy of it.
    pub fn copied<'m>(&self, model: &'m Model) -> Option<&'m Expr> {
        let ActivityKind::Create(create) = &model.activities[self.activity].kind else { return None };
        let Source::Concept { source, action } = &create.source else { return None };
        (self.given(action).constant() != Some(Value::Text(TextId::NEW))).then_some(source)
    }

    /// A field of the activity, or the argument that this call gives for it.
    pub fn given<'a>(&'a self, field: &'a Expr) -> &'a Expr {
        match field {
            Expr::Name(Name::Parameter(owner, index)) if *owner == self.activity => {
                &self.arguments[*index as usize]
            }
            _ => field,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Detectable {
    pub name: String,
    /// Of the name.
    pub span: Span,
    /// The N of `when(N)`, up to 100; `None` for `whenever`.
    pub at_percent: Option<u8>,
    pub pattern: Test,
    /// A number or a slot, in per cent.
    pub certainty: Expr,
    pub action: Action,
}
