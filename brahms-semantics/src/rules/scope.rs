//! Evaluation of expressions and tests.

use brahms_model::ir::{
    ActivityKey, ConceptId, Double, Expr, Frame, FrameKind, Key, KeyRef, Name, Operator, Slot, SlotRef, Step,
    Test, Type, Value,
};
use brahms_syntax::Span;

use super::arithmetic::{calculate, compare, truncate};
use crate::error::{Result, RunError};
use crate::state::{Binding, Holder, Instance, Region, Subject, System};

/// Where an expression is evaluated: for whom, in which store, and with what bound.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub system: &'s System<'s>,
    pub who: ConceptId,
    pub store: Holder,
    pub frame: Option<&'s Frame>,
    pub variables: &'s [Binding],
    /// The activity whose fields these are. The composites around it are found in the performer's work.
    pub call: Option<(ActivityKey, &'s [Option<Value>])>,
    /// Values being tried for wildcards and `collectall` variables.
    pub trial: &'s [(Name, Value)],
    /// Writes that have been imagined but not made, the latest last.
    pub imagined: &'s [(Holder, Slot, Value)],
    /// Whether the performer must think again when what this reads has changed.
    pub wakes: bool,
}

impl<'s> Scope<'s> {
    pub fn new(system: &'s System<'s>, who: ConceptId, store: Holder) -> Self {
        Self {
            system,
            who,
            store,
            frame: None,
            variables: &[],
            call: None,
            trial: &[],
            imagined: &[],
            wakes: false,
        }
    }

    pub fn of_frame(
        system: &'s System<'s>,
        who: ConceptId,
        frame: &'s Frame,
        variables: &'s [Binding],
    ) -> Self {
        let store = if frame.kind == FrameKind::Factframe { Holder::Facts } else { Holder::Beliefs(who) };
        Self { frame: Some(frame), variables, ..Self::new(system, who, store) }
    }

    pub fn of_instance(system: &'s System<'s>, who: ConceptId, instance: &'s Instance) -> Self {
        Self::of_frame(system, who, &system.model().frames[instance.frame], &instance.bindings)
    }

    /// `knownval(test)`, or `known(slot)`.
    #[inline(always)]
    pub fn test(&self, test: &Test) -> Result<bool> {
        Ok(match test {
            Test::Compare(left, comparison, right) => {
                let Some(left) = self.operand(left)? else { return Ok(false) };
                self.operand(right)?.is_some_and(|right| compare(left, *comparison, right))
            }
            Test::Present(slot) => self.is_present(slot)?,
        })
    }

    fn is_present(&self, slot: &SlotRef) -> Result<bool> {
        Ok(match slot.key {
            KeyRef::Whole => !self.entries(slot)?.is_empty(),
            _ => self.slot(slot)?.is_some_and(|slot| self.read(self.store, slot).is_some()),
        })
    }

    /// [`Self::evaluate`], with a short cut for a plain belief, where the rules spend most of their time.
    #[inline(always)]
    pub fn operand(&self, expr: &Expr) -> Result<Option<Value>> {
        if let Expr::Slot(slot) = expr
            && let (Some(slot), Holder::Beliefs(who), []) = (self.plain_slot(slot), self.store, self.imagined)
            && self.system.accesses.is_none()
        {
            return Ok(self.system.performer(who).beliefs.get_plain(slot.subject, slot.attribute).copied());
        }
        self.evaluate(expr)
    }

    /// The concept, if the expression names one outright.
    #[inline(always)]
    fn plain_concept(&self, expr: &Expr) -> Option<ConceptId> {
        match expr {
            Expr::Current => Some(self.who),
            Expr::Value(Value::Concept(concept)) => Some(*concept),
            Expr::Name(Name::Variable(index)) => match self.variables.get(*index as usize)? {
                Binding::One(Value::Concept(concept)) => Some(*concept),
                _ => None,
            },
            _ => None,
        }
    }

    /// `None` if a slot is absent, a name is unbound, or arithmetic meets `unknown`.
    #[inline(always)]
    pub fn evaluate(&self, expr: &Expr) -> Result<Option<Value>> {
        match expr {
            Expr::Value(value) => Ok(Some(*value)),
            Expr::Current => Ok(Some(Value::Concept(self.who))),
            Expr::Name(name) => Ok(self.name(*name)),
            _ => self.evaluate_compound(expr),
        }
    }

    #[inline(never)]
    fn evaluate_compound(&self, expr: &Expr) -> Result<Option<Value>> {
        let (left, operator, right, span) = match expr {
            Expr::Slot(slot) => return Ok(self.slot(slot)?.and_then(|slot| self.read(self.store, slot))),
            Expr::Negate(operand, span) => (Value::Integer(0), Operator::Subtract, &**operand, *span),
            Expr::Binary(binary) => match self.operand(&binary.left)? {
                Some(left) => (left, binary.operator, &binary.right, binary.span),
                None => return Ok(None),
            },
            Expr::Value(_) | Expr::Current | Expr::Name(_) => return self.evaluate(expr),
        };
        self.operand(right)?.map_or(Ok(None), |right| calculate(left, operator, right, span))
    }

    /// The one slot that a reference names, if its subject and key have suitable values.
    #[inline(always)]
    pub fn slot(&self, slot: &SlotRef) -> Result<Option<Slot>> {
        let named = match self.plain_slot(slot) {
            Some(plain) => Some((plain.subject, plain.key)),
            None => self.subject_and_key(slot)?,
        };
        Ok(named.map(|(subject, key)| Slot { subject, attribute: slot.attribute, key }))
    }

    /// The same, if it has no key and names its subject outright.
    #[inline(always)]
    pub(super) fn plain_slot(&self, slot: &SlotRef) -> Option<Slot> {
        let subject = self.plain_concept(&slot.subject).filter(|_| matches!(slot.key, KeyRef::None))?;
        Some(Slot::plain(subject, slot.attribute))
    }

    #[inline(never)]
    fn subject_and_key(&self, slot: &SlotRef) -> Result<Option<(ConceptId, Key)>> {
        let Some(subject) = self.concept(&slot.subject)? else { return Ok(None) };
        let key = match &slot.key {
            KeyRef::None | KeyRef::Whole => Some(Key::None),
            KeyRef::Is(key) => self.evaluate(key)?.and_then(Key::from_value),
        };
        Ok(key.map(|key| (subject, key)))
    }

    pub fn concept(&self, expr: &Expr) -> Result<Option<ConceptId>> {
        Ok(if let Some(Value::Concept(concept)) = self.evaluate(expr)? { Some(concept) } else { None })
    }

    /// The present entries of the map, or pairs of the relation, whatever key the reference gives.
    pub fn entries(&self, slot: &SlotRef) -> Result<Vec<(Slot, Value)>> {
        let subject = self.concept(&slot.subject)?;
        Ok(subject.map_or_else(Vec::new, |it| self.scan(self.store, Region::whole(it, slot.attribute))))
    }

    #[inline(always)]
    pub fn name(&self, name: Name) -> Option<Value> {
        let bound = match (name, self.call) {
            (Name::Variable(index), _) => match self.variables.get(index as usize) {
                Some(Binding::One(value)) => Some(*value),
                _ => None,
            },
            (Name::Parameter(activity, index), Some((called, arguments))) if called == activity => {
                arguments.get(index as usize).copied().flatten()
            }
            (Name::Parameter(activity, index), _) => {
                self.open_arguments(activity).and_then(|arguments| *arguments.get(index as usize)?)
            }
            (Name::Wildcard(..), _) => None,
        };
        // Only a name that has no one value is ever tried.
        bound.or_else(|| self.tried(name))
    }

    #[inline(never)]
    fn tried(&self, name: Name) -> Option<Value> {
        self.trial.iter().find(|(tried, _)| *tried == name).map(|&(_, value)| value)
    }

    /// Those of a composite that is open.
    #[inline(never)]
    fn open_arguments(&self, activity: ActivityKey) -> Option<&'s [Option<Value>]> {
        let levels = self.system.performer(self.who).work.active();
        let mut open = levels.filter_map(|level| level.current.as_ref()?.progress.as_ref());
        open.find(|progress| progress.activity == activity).map(|progress| &progress.arguments[..])
    }

    pub fn type_of(&self, name: Name) -> Type {
        match name {
            Name::Variable(index) => self.frame.map_or(Type::Any, |it| it.variables[index as usize].of_type),
            Name::Parameter(activity, index) => {
                self.system.model().activities[activity].parameters[index as usize].of_type
            }
            Name::Wildcard(_, of_type) => of_type,
        }
    }

    /// The value as a variable of this type would hold it, if it can.
    #[inline(always)]
    pub fn admit(&self, value: Value, of_type: Type) -> Option<Value> {
        match (value, of_type) {
            (Value::Concept(concept), Type::Instance(_) | Type::Meta(_)) => {
                self.depend_on(Subject::Deletion);
                self.system.is_a(concept, of_type).then_some(value)
            }
            (_, Type::Instance(_) | Type::Meta(_)) => None,
            (_, Type::Any)
            | (Value::Unknown, _)
            | (Value::Integer(_), Type::Integer)
            | (Value::Double(_), Type::Double)
            | (Value::Boolean(_), Type::Boolean)
            | (Value::Text(_), Type::Text) => Some(value),
            (Value::Integer(number), Type::Double) => Double::new(number as f64).map(Value::Double),
            (Value::Double(number), Type::Integer) => {
                truncate(number.get()).filter(|_| number.get().fract() == 0.0).map(Value::Integer)
            }
            _ => None,
        }
    }

    /// A certainty, as odds from 0 to 1.
    #[inline(always)]
    pub fn certainty(&self, expr: &Expr, span: Span) -> Result<f64> {
        match expr {
            Expr::Value(Value::Integer(100)) => Ok(1.0),
            Expr::Value(Value::Integer(0)) => Ok(0.0),
            _ => self.computed_certainty(expr, span),
        }
    }

    fn computed_certainty(&self, expr: &Expr, span: Span) -> Result<f64> {
        let value = self.evaluate(expr)?;
        match value.and_then(Value::number) {
            Some(percent) if (0.0..=100.0).contains(&percent) => Ok(percent / 100.0),
            _ => Err(RunError::new(
                span,
                format!("a certainty must be from 0 to 100, but {}", self.blame(expr, value)),
            )),
        }
    }

    /// Says what is wrong with the value of an expression, after "but".
    pub fn blame(&self, expr: &Expr, value: Option<Value>) -> String {
        if let Some(value) = value {
            return format!("it is `{}`", self.system.value_shown(value));
        }
        let mut reason = None;
        expr.walk(&mut |part| match part {
            _ if reason.is_some() => {}
            Expr::Name(name) if self.name(*name).is_none() => {
                let own = self.name_text(*name);
                reason = Some(match self.variable_behind(*name).filter(|variable| *variable != own) {
                    Some(variable) => format!("`{variable}`, which is passed as `{own}`, is unbound"),
                    None => format!("`{own}` is unbound"),
                });
            }
            Expr::Slot(slot) => {
                if let Ok(Some(slot)) = self.slot(slot)
                    && self.system.peek(self.store, slot).is_none()
                {
                    let kind = if self.store == Holder::Facts { "fact" } else { "belief" };
                    reason = Some(format!("there is no {kind} about `{}`", self.system.slot_text(slot)));
                }
            }
            _ => {}
        });
        reason.unwrap_or_else(|| "part of it is `unknown`".to_owned())
    }

    /// The variable that was passed for a parameter, through any composites.
    fn variable_behind(&self, mut name: Name) -> Option<&'s str> {
        let callers =
            self.system.performer(self.who).work.active().filter_map(|level| level.current.as_ref());
        for caller in Vec::from_iter(callers).into_iter().rev() {
            let frame = &self.system.model().frames[caller.instance.frame];
            if let (Name::Parameter(activity, index), Some(Step::Call(call))) =
                (name, frame.body.get(caller.step as usize))
                && call.activity == activity
            {
                match call.arguments[index as usize] {
                    Expr::Name(Name::Variable(variable)) => {
                        return Some(&frame.variables[variable as usize].name);
                    }
                    Expr::Name(outer) => name = outer,
                    _ => return None,
                }
            }
        }
        None
    }

    fn name_text(&self, name: Name) -> &'s str {
        match name {
            Name::Variable(index) => self.frame.map_or("?", |frame| &frame.variables[index as usize].name),
            Name::Parameter(activity, index) => {
                &self.system.model().activities[activity].parameters[index as usize].name
            }
            Name::Wildcard(..) => "?",
        }
    }

    pub fn read(&self, holder: Holder, slot: Slot) -> Option<Value> {
        if let Some(&(.., value)) = self.imagined.iter().rfind(|it| it.0 == holder && it.1 == slot) {
            return Some(value);
        }
        if self.wakes && holder == Holder::Facts {
            self.system.add_reader(self.who, Subject::Attribute(Some(slot.subject), slot.attribute));
        }
        self.system.read(holder, slot)
    }

    pub fn scan(&self, holder: Holder, region: Region) -> Vec<(Slot, Value)> {
        if let (true, Holder::Facts, Some(attribute)) = (self.wakes, holder, region.attribute) {
            self.system.add_reader(self.who, Subject::Attribute(region.subject, attribute));
        }
        let mut found: Vec<_> = self.system.scan(holder, region).collect();
        for &(_, slot, value) in self.imagined.iter().filter(|it| it.0 == holder && region.contains(it.1)) {
            match found.binary_search_by_key(&slot, |&(slot, _)| slot) {
                Ok(index) => found[index].1 = value,
                Err(index) => found.insert(index, (slot, value)),
            }
        }
        found
    }

    #[inline(always)]
    pub(crate) fn depend_on(&self, change: Subject) {
        if self.wakes && self.system.program().changes_population() {
            self.system.add_reader(self.who, change);
        }
    }
}
