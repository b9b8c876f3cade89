//! Concepts, their attributes, and the paths between areas.

use std::sync::Arc;

use brahms_syntax::Span;
use serde::Serialize;

use super::{BehaviourKey, ConceptId, Expr, SlotRef, TemplateKey, Time};

#[derive(Clone, Debug, Serialize)]
pub struct Concept {
    /// The short name where that is unique, else the qualified one.
    pub name: String,
    pub span: Span,
    pub kind: ConceptKind,
    pub in_library: bool,
    /// Every group, class or areadef above it, nearest first. Concepts with the same parents share one list.
    pub ancestors: Arc<[ConceptId]>,
    pub part_of: Vec<ConceptId>,
    /// The frames of an agent or object that has any. Instances that add none of their own share one.
    pub behaviour: Option<BehaviourKey>,
    /// For a group, class or areadef that a `create_` activity may make an instance of.
    pub template: Option<TemplateKey>,
    pub display: Option<String>,
    /// `cost` divided by `time_unit`, both inherited; `time_unit` is 1 if not given.
    pub cost_per_second: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum ConceptKind {
    Group,
    /// External agents too; they have no behaviour.
    Agent,
    Class,
    Object,
    ConceptualClass,
    ConceptualObject,
    AreaDef,
    Area,
}

impl ConceptKind {
    pub fn is_performer(self) -> bool {
        matches!(self, Self::Agent | Self::Object)
    }

    pub fn is_instance(self) -> bool {
        matches!(self, Self::Agent | Self::Object | Self::ConceptualObject | Self::Area)
    }
}

/// The kinds of concept that a meta type such as `ActiveInstance` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Kinds(u8);

impl Kinds {
    pub fn of(kinds: &[ConceptKind]) -> Self {
        Self(kinds.iter().fold(0, |set, &kind| set | 1 << kind as u8))
    }

    pub fn contains(self, kind: ConceptKind) -> bool {
        self.0 & (1 << kind as u8) != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Type {
    /// `int` and `long`.
    Integer,
    Double,
    Boolean,
    /// `string` and `symbol`.
    Text,
    /// The instances of a group, class or areadef.
    Instance(ConceptId),
    Meta(Kinds),
    /// A map's entry, a `map` parameter, or a `java(...)` value: anything.
    Any,
}

impl Type {
    pub fn is_concept(self) -> bool {
        matches!(self, Self::Instance(_) | Self::Meta(_))
    }

    /// Whether a variable of this type ranges over a concept.
    pub fn ranges_over(self, concept: &Concept) -> bool {
        match self {
            Self::Instance(parent) => {
                concept.kind.is_instance() && concept.ancestors.iter().copied().any(|it| it == parent)
            }
            Self::Meta(kinds) => kinds.contains(concept.kind) && !concept.in_library,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Attribute {
    pub name: String,
    pub kind: AttributeKind,
    /// Who declares it, and with what type: for a relation, that of its right side.
    pub declarations: Vec<(ConceptId, Type)>,
}

impl Attribute {
    /// The types to which a value that is stored in it may be converted: several, if its declarations disagree.
    pub fn stored_types(&self) -> Vec<Type> {
        let mut types = Vec::new();
        for &(_, of_type) in self.declarations.iter().filter(|_| self.kind == AttributeKind::Plain) {
            let of_type = if matches!(of_type, Type::Integer | Type::Double) { of_type } else { Type::Any };
            types.extend((!types.contains(&of_type)).then_some(of_type));
        }
        types.extend((types.len() != 1 && !types.contains(&Type::Any)).then_some(Type::Any));
        types
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum AttributeKind {
    Plain,
    Map,
    Relation,
}

#[derive(Clone, Debug, Serialize)]
pub struct Path {
    pub name: String,
    pub span: Span,
    pub areas: [ConceptId; 2],
    pub distance: Time,
}

/// What a created concept starts as.
#[derive(Clone, Debug, Serialize)]
pub struct Template {
    /// `Agent`, `Object`, `ConceptualObject` or `Area`.
    pub kind: ConceptKind,
    /// Begins with the type that gives the new concept its default name.
    pub ancestors: Arc<[ConceptId]>,
    pub behaviour: Option<BehaviourKey>,
    pub location: Option<ConceptId>,
    /// Made of values and `current` only. A later statement overrides an earlier one.
    pub beliefs: Vec<(SlotRef, Expr)>,
    pub facts: Vec<(SlotRef, Expr)>,
}
