//! Declared types, and which values may meet.

use brahms_syntax::{Span, ast};

use super::{Lowerer, error_at};
use crate::index::Kind;
use crate::ir::ConceptKind::{Agent, Area, AreaDef, Class, ConceptualClass, ConceptualObject, Group, Object};
use crate::ir::{ConceptKind, Double, Expr, Kinds, Type, Value};

const EVERY_KIND: &[ConceptKind] =
    &[Group, Agent, Class, Object, ConceptualClass, ConceptualObject, AreaDef, Area];

pub const META_TYPES: [(&str, &[ConceptKind]); 14] = [
    ("Concept", EVERY_KIND),
    ("ActiveConcept", &[Group, Agent, Class, Object]),
    ("ActiveClass", &[Group, Class]),
    ("ActiveInstance", &[Agent, Object]),
    ("Group", &[Group]),
    ("Agent", &[Agent]),
    ("Class", &[Class]),
    ("Object", &[Object]),
    ("ConceptualConcept", &[ConceptualClass, ConceptualObject]),
    ("ConceptualClass", &[ConceptualClass]),
    ("ConceptualObject", &[ConceptualObject]),
    ("GeographyConcept", &[AreaDef, Area]),
    ("AreaDef", &[AreaDef]),
    ("Area", &[Area]),
];

pub const PLAIN_TYPES: [(&str, Type); 7] = [
    ("int", Type::Integer),
    ("long", Type::Integer),
    ("double", Type::Double),
    ("boolean", Type::Boolean),
    ("string", Type::Text),
    ("symbol", Type::Text),
    ("map", Type::Any),
];

/// An expression with what is known of its value. A named concept has the type [`Type::Instance`] of itself.
#[derive(Clone, Debug)]
pub struct Typed {
    pub expr: Expr,
    pub of_type: Type,
    pub span: Span,
}

pub fn any_concept() -> Type {
    Type::Meta(Kinds::of(EVERY_KIND))
}

pub fn kinds_in(kinds: Kinds) -> impl Iterator<Item = ConceptKind> {
    EVERY_KIND.iter().copied().filter(move |&kind| kinds.contains(kind))
}

/// The kind of a type's instances, or of an instance itself.
pub fn instance_kind(kind: ConceptKind) -> ConceptKind {
    match kind {
        Group | Agent => Agent,
        Class | Object => Object,
        ConceptualClass | ConceptualObject => ConceptualObject,
        AreaDef | Area => Area,
    }
}

pub fn describe_type(of_type: Type) -> &'static str {
    match of_type {
        Type::Integer | Type::Double => "a number",
        Type::Boolean => "a boolean",
        Type::Text => "text",
        Type::Instance(_) | Type::Meta(_) => "a concept",
        Type::Any => "any value",
    }
}

/// Numbers, booleans, text and concepts each go only with their own sort.
pub fn go_together(left: Type, right: Type) -> bool {
    left == Type::Any || right == Type::Any || describe_type(left) == describe_type(right)
}

/// A value as a slot of some type holds it. `None` for a double beyond the integers.
pub fn converted(value: Value, to: Type) -> Option<Value> {
    match (value, to) {
        (Value::Integer(number), Type::Double) => Double::new(number as f64).map(Value::Double),
        (Value::Double(number), Type::Integer) => {
            i64::try_from(number.get() as i128).ok().map(Value::Integer)
        }
        _ => Some(value),
    }
}

impl Lowerer<'_> {
    /// After an error this is [`Type::Any`], which causes no more.
    pub(super) fn declared_type(&mut self, declared: &ast::Type) -> Type {
        match declared {
            ast::Type::Named(path) => self.named_type(path),
            ast::Type::Java(_) => Some(Type::Any),
            ast::Type::Relation(path) => {
                self.fail(error_at(path.span(), "`relation(...)` can only be the type of an attribute"))
            }
        }
        .unwrap_or(Type::Any)
    }

    fn named_type(&mut self, path: &ast::Path) -> Option<Type> {
        let word = self.text(path.span());
        self.offer_words(path.span(), Kind::Word, PLAIN_TYPES.iter().map(|plain| plain.0));
        match PLAIN_TYPES.iter().find(|(plain, _)| *plain == word) {
            Some(&(_, plain)) => Some(plain),
            None => self.concept_type(path),
        }
    }

    /// A group, class, areadef or meta type.
    pub(super) fn concept_type(&mut self, path: &ast::Path) -> Option<Type> {
        let word = self.text(path.last());
        if let Some((_, kinds)) = META_TYPES.iter().find(|(meta, _)| *meta == word)
            && matches!(&*self.dotted(&path.0[..path.0.len() - 1]), "" | "brahms.base")
            && self.matches(&path.0).is_empty()
        {
            self.note_undeclared(&path.0);
            return Some(Type::Meta(Kinds::of(kinds)));
        }
        let built_in = PLAIN_TYPES.iter().map(|plain| plain.0).chain(META_TYPES.iter().map(|meta| meta.0));
        self.offer_concepts(path.last(), |kind| !kind.is_instance());
        self.offer_words(path.last(), Kind::Type, META_TYPES.iter().map(|meta| meta.0));
        let concept = self.concept_or(&path.0, |_| built_in.collect())?;
        if self.model.concept(concept).kind.is_instance() {
            let error = error_at(path.span(), format!("{}, not a type", self.kind_of(concept)));
            return self.fail(error.with_hint("use a group, a class or an areadef that it belongs to"));
        }
        Some(Type::Instance(concept))
    }

    pub(super) fn name_of_type(&self, of_type: Type) -> &str {
        match of_type {
            Type::Instance(concept) => self.name_of(concept),
            Type::Meta(kinds) => {
                META_TYPES.iter().find(|(_, meta)| Kinds::of(meta) == kinds).map_or("Concept", |meta| meta.0)
            }
            plain => PLAIN_TYPES.iter().find(|(_, each)| *each == plain).map_or("map", |plain| plain.0),
        }
    }

    pub(super) fn require_type(&mut self, value: &Typed, wanted: Type) -> Option<()> {
        self.note_passing(value.of_type, wanted);
        if go_together(value.of_type, wanted) {
            return Some(());
        }
        let (found, wanted) = (describe_type(value.of_type), describe_type(wanted));
        self.fail(error_at(
            value.span,
            format!("{} is {found}, but {wanted} is needed", self.quote(value.span)),
        ))
    }
}
