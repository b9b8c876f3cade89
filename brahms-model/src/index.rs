//! What each name in the text means. Lowering records it for an editor, which so needs no rules of its own.

use std::collections::BTreeMap;

use brahms_syntax::{FileId, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{AttributeId, ConceptId, Type};

/// A name that means nothing. Wherever it is looked up, the index lists what could have stood there.
pub const HOLE: &str = "_to_be_completed_";

#[derive(Clone, Debug, Default)]
pub struct Index {
    /// The model's files, in declaration order.
    pub files: Vec<FileId>,
    /// In the order of the text. A name that may mean several declarations has one for each.
    pub mentions: Vec<Mention>,
    /// What could stand in place of [`HOLE`].
    pub offers: BTreeMap<String, Kind>,
    /// Whether a symbol could too.
    pub offers_symbols: bool,
    /// Whether `printBelief` or `retractBelief` is given a name that only the run knows.
    pub computes_names: bool,
    pub(crate) attributes: FxHashMap<(ConceptId, AttributeId), Span>,
    /// A value of one type is passed or stored as the other, though they are unrelated.
    pub(crate) mixed_types: FxHashSet<[ConceptId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention {
    pub span: Span,
    /// The name, where it is declared.
    pub declaration: Span,
    pub role: Role,
    /// For an attribute or a relation: which, and the type of its subject.
    pub slot: Option<(AttributeId, Type)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Declares(Kind),
    Uses,
    /// It is a declaration too, and hides the other from some concept. So they must keep one name.
    Overrides,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A group, class or areadef, or a type of the language.
    Type,
    /// An agent, object, area or path.
    Instance,
    Attribute,
    Relation,
    Activity,
    /// A frame or a detectable.
    Frame,
    /// A variable or a parameter.
    Variable,
    /// A parameter of a `java` activity, which its code asks for by name.
    HostParameter,
    /// What a statement of a properties file names.
    Definition,
    /// Only ever offered.
    Symbol,
    /// A field, a section, or a word of the language.
    Word,
}
