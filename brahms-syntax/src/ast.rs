//! The syntax tree of a model file.
//!
//! Concepts, activities and frames share one shape of [`Body`], and any name may stand before a field's
//! colon. Which entries belong where is checked later, when a message can say what the owner does take.

use crate::Span;
pub use crate::words::{Action, Comparison, Direction, Operator, Quantifier};

/// A name is the span of its text.
pub type Name = Span;

/// Names with dots between them. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Path(pub Box<[Name]>);

impl Path {
    pub fn span(&self) -> Span {
        self.0[0].to(self.last())
    }

    pub fn last(&self) -> Name {
        self.0[self.0.len() - 1]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub package: Option<Path>,
    pub imports: Vec<Import>,
    pub concepts: Vec<Concept>,
    /// The text left out, or perhaps misread, because of syntax errors. A name in it may be a declaration.
    pub skipped: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// `jimport`, which names Java classes.
    pub java: bool,
    /// Empty in `import *;`.
    pub path: Vec<Name>,
    pub wildcard: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Concept {
    pub kind: ConceptKind,
    pub name: Name,
    /// After `memberof`, `extends` or `instanceof`.
    pub parents: Box<[Path]>,
    pub part_of: Box<[Path]>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConceptKind {
    Group,
    Agent,
    ExternalAgent,
    Class,
    Object,
    ConceptualClass,
    ConceptualObject,
    AreaDef,
    Area,
    Path,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub entries: Box<[Entry]>,
    pub span: Span,
}

/// A field or a section, with the word that introduces it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub keyword: Name,
    pub kind: EntryKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EntryKind {
    /// `keyword: a, b;`, with at least one value.
    Field(Vec<Expression>),
    About(Vec<Transfer>),
    Attributes(Vec<Member>),
    Relations(Vec<Member>),
    InitialBeliefs(Vec<Test>),
    InitialFacts(Vec<Test>),
    Activities(Vec<Activity>),
    Workframes(Vec<Frame>),
    Thoughtframes(Vec<Frame>),
    Variables(Vec<Variable>),
    Detectables(Vec<Detectable>),
    Guard(Vec<Condition>),
    Do(Vec<Step>),
}

/// An attribute, a relation or a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub declared_type: Type,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `int` and its like, or a concept.
    Named(Path),
    Relation(Path),
    Java(Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub kind: ActivityKind,
    pub keyword: Name,
    pub name: Name,
    pub parameters: Vec<Member>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActivityKind {
    Primitive,
    Move,
    Communicate,
    Broadcast,
    Get,
    Put,
    CreateObject,
    CreateAgent,
    CreateArea,
    Gesture,
    Java,
    Composite,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    pub direction: Direction,
    pub pattern: Test,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub name: Name,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub quantifier: Quantifier,
    pub declared_type: Type,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Detectable {
    pub name: Name,
    /// The `N` of `when(N)`.
    pub percent: Option<Expression>,
    pub pattern: Test,
    pub certainties: Vec<Certainty>,
    pub action: Action,
}

/// `bc: 50` and its like.
#[derive(Clone, Debug, PartialEq)]
pub struct Certainty {
    pub keyword: Name,
    pub value: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub kind: ConditionKind,
    pub test: Test,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    KnownValue,
    Not,
    Known,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    Conclude { change: Test, certainties: Vec<Certainty> },
    Call { name: Name, arguments: Vec<Expression> },
    Delete(Expression),
}

/// Whatever stands in the brackets of a condition, an initial statement, a conclude or a pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub left: Expression,
    pub rest: TestRest,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TestRest {
    Nothing,
    Comparison(Comparison, Expression),
    Relation { name: Name, right: Option<Expression>, truth: Option<Truth> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExpressionKind {
    /// Without its sign, so that the least 64-bit integer can be written.
    Integer(u64),
    Double(f64),
    String(Box<str>),
    /// `true`, `current`, a variable, a symbol, `p.X` or `X.attribute(key)`: only name lookup can tell.
    Path {
        path: Path,
        key: Option<Box<Expression>>,
    },
    AnyMember(Box<AnyMember>),
    /// `?`
    Anything,
    Negate(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
}

/// `<Type>`, `<Type>.attribute` or `<Type>.attribute(key)`.
#[derive(Clone, Debug, PartialEq)]
pub struct AnyMember {
    pub of: Path,
    pub attribute: Option<Name>,
    pub key: Option<Box<Expression>>,
}
