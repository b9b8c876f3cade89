//! Expressions, slots and tests, in the scope of a frame.

use brahms_model::ir::{
    AttributeId, ConceptId, Expr, FrameKey, Key, KeyRef, Name, Operator, Slot, SlotRef, Test, Type, Value,
};

use super::code::{Code, Tag};
use super::term::{Constant, LARGEST, Term};
use super::translator::{Faults, Translator};
use super::variables::Store;

#[derive(Clone, Debug)]
pub struct Scope {
    pub performer: ConceptId,
    pub store: Store,
    pub frame: Option<FrameKey>,
    /// A name that is neither here nor in `sets` is unbound.
    pub names: Vec<(Name, Term)>,
    /// Each `collectall` variable's possible values, with the test for having each.
    pub sets: Vec<(Name, Vec<(Code, Constant)>)>,
}

/// A slot's subject and key, evaluated.
pub struct Address {
    pub subject: Term,
    pub attribute: AttributeId,
    /// `None` for a plain attribute, or a whole map or relation.
    pub key: Option<Term>,
}

impl Scope {
    pub fn new(performer: ConceptId, store: Store) -> Self {
        Self { performer, store, frame: None, names: Vec::new(), sets: Vec::new() }
    }

    pub fn get(&self, name: Name) -> Option<&Term> {
        self.names.iter().rev().find(|(each, _)| *each == name).map(|(_, term)| term)
    }

    pub fn with(&self, name: Name, value: Term) -> Self {
        let mut scope = self.clone();
        scope.names.push((name, value));
        scope
    }

    /// The name that an expression consists of, if it has no value.
    pub fn unbound(&self, expr: &Expr) -> Option<Name> {
        match *expr {
            Expr::Name(name) if self.get(name).is_none() && self.sets.iter().all(|set| set.0 != name) => {
                Some(name)
            }
            _ => None,
        }
    }
}

/// The names in some expressions, each once, in order of appearance.
pub fn names_in<'a>(walk: impl FnOnce(&mut dyn FnMut(&'a Expr))) -> Vec<Name> {
    let mut names = Vec::new();
    walk(&mut |expr| {
        if let Expr::Name(name) = *expr
            && !names.contains(&name)
        {
            names.push(name);
        }
    });
    names
}

impl Address {
    /// Whether it stands for this slot, or for a whole map or relation with this slot in it.
    pub fn covers(&self, slot: Slot) -> Code {
        let key = self.key.as_ref().zip(Constant::from_key(slot.key));
        self.subject.has(Tag::Concept(slot.subject))
            & key.map_or(Code::truth(true), |(key, its)| key.same(&its.term()))
    }
}

impl Translator<'_> {
    /// Absent stands for no value.
    pub fn evaluate(&mut self, scope: &Scope, expr: &Expr, faults: &mut Faults) -> Term {
        match expr {
            Expr::Value(value) => self.constant(*value).term(),
            Expr::Current => Term::concept(scope.performer),
            Expr::Name(name) => scope.get(*name).cloned().unwrap_or_else(Term::absent),
            Expr::Slot(slot) => {
                let address = self.address(scope, slot, faults);
                let held = self.held_at(scope.store, &address).into_iter();
                let values: Vec<_> = held.map(|(test, slot)| (test, self.read(scope.store, slot))).collect();
                self.one_of(&values, Term::absent())
            }
            Expr::Negate(operand, span) => {
                let operand = self.evaluate(scope, operand, faults);
                self.calculate(Operator::Subtract, &Term::integer(0), &operand, *span, faults)
            }
            Expr::Binary(binary) => {
                let (left, right) = self.sides(scope, &binary.left, &binary.right, faults);
                self.calculate(binary.operator, &left, &right, binary.span, faults)
            }
        }
    }

    /// The option whose test is true, of which there is at most one.
    pub fn one_of(&mut self, options: &[(Code, Term)], otherwise: Term) -> Term {
        // Each option nests the expression deeper, and Spin parses by a stack of fixed size.
        if options.len() > 1000 {
            self.refuse("a choice among over 1000 slots or areas", None, "each needs a case of its own");
            return otherwise;
        }
        options.iter().fold(otherwise, |rest, (test, value)| value.or_else(test, &rest))
    }

    /// The right side meets no fault if the left has no value.
    fn sides(&mut self, scope: &Scope, left: &Expr, right: &Expr, faults: &mut Faults) -> (Term, Term) {
        let mut met = Faults::default();
        let sides = (self.evaluate(scope, left, faults), self.evaluate(scope, right, &mut met));
        faults.add(&sides.0.present(), &met);
        sides
    }

    /// For an expression with no arithmetic.
    pub fn value(&mut self, scope: &Scope, expr: &Expr) -> Term {
        self.evaluate(scope, expr, &mut Faults::default())
    }

    pub fn constant(&mut self, value: Value) -> Constant {
        match value {
            Value::Unknown => Constant(Tag::Unknown, 0),
            Value::Boolean(truth) => Constant(if truth { Tag::True } else { Tag::False }, 0),
            Value::Text(text) => Constant(Tag::Text(text), 0),
            Value::Concept(concept) => Constant::concept(concept),
            Value::Integer(number) if (-LARGEST..=LARGEST).contains(&number) => Constant(Tag::Number, number),
            Value::Integer(number) => {
                self.refuse(&format!("the integer {number}"), None, "Promela's integers have 32 bits");
                Constant(Tag::Number, 0)
            }
            Value::Double(number) => {
                self.refuse_double(&format!("the double {:?}", number.get()));
                Constant(Tag::Number, 0)
            }
        }
    }

    pub fn refuse_double(&mut self, what: &str) {
        self.refuse(what, None, "Promela has no doubles; count in a smaller unit, with `int`");
    }

    /// Refuses a slot that would turn an integer into a double, or whose key does not fit.
    pub fn require_exact(&mut self, slot: Slot) {
        let (attribute, subject) = (self.model.attribute(slot.attribute), self.model.concept(slot.subject));
        let owns = |owner| owner == slot.subject || subject.ancestors.contains(&owner);
        if attribute.declarations.iter().any(|&(owner, of_type)| of_type == Type::Double && owns(owner)) {
            self.refuse_double(&format!("the double `{}.{}`", subject.name, attribute.name));
        }
        if let Key::Integer(number) = slot.key {
            self.constant(Value::Integer(number));
        }
    }

    pub fn address(&mut self, scope: &Scope, slot: &SlotRef, faults: &mut Faults) -> Address {
        let subject = self.evaluate(scope, &slot.subject, faults);
        let key =
            if let KeyRef::Is(key) = &slot.key { Some(self.evaluate(scope, key, faults)) } else { None };
        Address { subject, attribute: slot.attribute, key }
    }

    /// The slots of a store that an address can stand for, each with the test for that.
    pub fn held_at(&self, store: Store, address: &Address) -> Vec<(Code, Slot)> {
        let subjects = address.subject.concepts().into_iter();
        let slots = subjects.flat_map(|(_, subject)| self.slots_about(store, subject, address.attribute));
        slots.map(|slot| (address.covers(slot), slot)).filter(|(test, _)| !test.is_false()).collect()
    }

    pub fn test(&mut self, scope: &Scope, test: &Test, faults: &mut Faults) -> Code {
        match test {
            Test::Compare(left, comparison, right) => {
                let (left, right) = self.sides(scope, left, right, faults);
                left.compare(*comparison, &right)
            }
            Test::Present(slot) => {
                let address = self.address(scope, slot, faults);
                let held = self.held_at(scope.store, &address).into_iter();
                Code::any(held.map(|(test, slot)| test & self.read(scope.store, slot).present()))
            }
        }
    }

    /// Whether a pattern's slot matches a given one. An unbound name matches anything of its type.
    pub fn matches(&mut self, scope: &Scope, pattern: &SlotRef, slot: Slot) -> Code {
        if pattern.attribute != slot.attribute {
            return Code::truth(false);
        }
        let mut parts = vec![(&pattern.subject, Constant::concept(slot.subject))];
        if let (KeyRef::Is(key), Some(its)) = (&pattern.key, Constant::from_key(slot.key)) {
            parts.push((key, its));
        }
        let (mut scope, mut test) = (scope.clone(), Code::truth(true));
        for (expr, constant) in parts {
            if let Some(name) = scope.unbound(expr) {
                test = test & Code::truth(self.fits(self.type_of(&scope, name), constant.0));
                scope = scope.with(name, constant.term());
            } else if let Expr::Slot(inner) = expr
                && !names_in(|mut visit| inner.walk(&mut visit)).iter().all(|&name| scope.get(name).is_some())
            {
                let held: Vec<Slot> = self.slots(scope.store).collect();
                let gives = |each| {
                    self.matches(&scope, inner, each) & self.read(scope.store, each).same(&constant.term())
                };
                test = test & Code::any(held.into_iter().map(gives));
            } else {
                test = test & self.value(&scope, expr).same(&constant.term());
            }
        }
        test
    }

    pub fn type_of(&self, scope: &Scope, name: Name) -> Type {
        match name {
            Name::Variable(index) => scope
                .frame
                .map_or(Type::Any, |frame| self.model.frames[frame].variables[index as usize].of_type),
            Name::Parameter(activity, index) => {
                self.model.activities[activity].parameters[index as usize].of_type
            }
            Name::Wildcard(_, of_type) => of_type,
        }
    }

    /// Whether a name of this type can have such a value.
    pub fn fits(&self, of_type: Type, tag: Tag) -> bool {
        match (of_type, tag) {
            (_, Tag::Absent) => false,
            (_, Tag::Unknown) => !of_type.is_concept(),
            (Type::Any, _) => true,
            (Type::Integer | Type::Double, Tag::Number)
            | (Type::Boolean, Tag::False | Tag::True)
            | (Type::Text, Tag::Text(_)) => true,
            (_, Tag::Concept(concept)) => of_type.ranges_over(self.model.concept(concept)),
            _ => false,
        }
    }

    /// A scope for each combination of the values of the `collectall` variables among some names.
    pub fn combinations(&mut self, scope: &Scope, names: &[Name]) -> Vec<(Code, Scope)> {
        let mut combinations = vec![(Code::truth(true), scope.clone())];
        for (name, members) in scope.sets.iter().filter(|set| names.contains(&set.0)) {
            if !self.afford(combinations.len() * members.len() * 10) {
                break;
            }
            let extend = |(test, scope): &(Code, Scope)| {
                members
                    .iter()
                    .map(|(member, value)| (test & member, scope.with(*name, value.term())))
                    .collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(extend).collect();
        }
        combinations
    }
}
