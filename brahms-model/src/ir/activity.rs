//! Activities. A field is a value, `current` or a parameter, with its default filled in.

use brahms_syntax::Span;
use serde::Serialize;

use super::{BehaviourKey, DetectableKey, Direction, Expr, SlotRef, TemplateKey, Type};

#[derive(Clone, Debug, Serialize)]
pub struct Activity {
    pub name: String,
    /// Of the name.
    pub span: Span,
    pub display: Option<Expr>,
    pub parameters: Vec<Parameter>,
    pub priority: Expr,
    pub random: Expr,
    pub min_duration: Expr,
    pub max_duration: Expr,
    /// The text `start` or `end`.
    pub when: Expr,
    pub resources: Vec<Expr>,
    pub kind: ActivityKind,
    /// A Java activity that runs as a primitive one.
    pub is_stub: bool,
}

impl Activity {
    /// Visits the expressions of all its fields.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        let areas = |areas: &'a Areas| areas.areas.iter().chain([&areas.sub_areas]);
        let mut fields =
            vec![&self.priority, &self.random, &self.min_duration, &self.max_duration, &self.when];
        fields.extend(self.display.iter().chain(&self.resources));
        match &self.kind {
            ActivityKind::Primitive | ActivityKind::Composite(_) => {}
            ActivityKind::Move { location, departure, arrival } => {
                fields.extend(areas(departure).chain(areas(arrival)).chain([location]))
            }
            ActivityKind::Communicate { with, .. } | ActivityKind::Get { items: with } => fields.extend(with),
            ActivityKind::Broadcast { to, .. } => fields.extend(areas(to)),
            ActivityKind::Put { items, destination } => fields.extend(items.iter().chain(destination)),
            ActivityKind::Create(create) => {
                if let Source::Concept { source, action } = &create.source {
                    fields.extend([source, action]);
                }
                fields.extend(
                    [&create.destination_name, &create.location, &create.part_of].into_iter().flatten(),
                );
                fields.extend(create.inhabitants.iter().chain([&create.quantity]));
            }
            ActivityKind::Gesture { gesture: only } | ActivityKind::Java { class: only } => fields.push(only),
            ActivityKind::Print { text, argument } => fields.extend(argument.iter().chain([text])),
            ActivityKind::PrintBelief { concept, name } => fields.extend([concept, name]),
            ActivityKind::RetractBelief { concept, name, key } => {
                fields.extend(key.iter().chain([concept, name]))
            }
        }
        fields.into_iter().for_each(|field| field.walk(visit));
        self.transfers().iter().for_each(|transfer| transfer.topic.walk(visit));
    }

    pub fn transfers(&self) -> &[Transfer] {
        match &self.kind {
            ActivityKind::Communicate { about, .. } | ActivityKind::Broadcast { about, .. } => about,
            _ => &[],
        }
    }

    pub fn composite(&self) -> Option<&Composite> {
        if let ActivityKind::Composite(composite) = &self.kind { Some(composite) } else { None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    pub name: String,
    pub of_type: Type,
}

#[derive(Clone, Debug, Serialize)]
#[repr(u8)]
pub enum ActivityKind {
    /// A Java activity listed under `stubs` too.
    Primitive,
    Move {
        location: Expr,
        departure: Areas,
        arrival: Areas,
    },
    Communicate {
        with: Vec<Expr>,
        about: Vec<Transfer>,
    },
    Broadcast {
        to: Areas,
        about: Vec<Transfer>,
    },
    Get {
        items: Vec<Expr>,
    },
    Put {
        items: Vec<Expr>,
        destination: Option<Expr>,
    },
    Create(Box<Create>),
    Gesture {
        gesture: Expr,
    },
    /// One that is neither the library's nor a stub. Beginning it is an error, unless a host serves it.
    Java {
        class: Expr,
    },
    /// `println`; with an argument to put in place of `%1`, `println_c` and `println_n`.
    Print {
        text: Expr,
        argument: Option<Expr>,
    },
    /// `name` is a text: the name of an attribute or relation.
    PrintBelief {
        concept: Expr,
        name: Expr,
    },
    RetractBelief {
        concept: Expr,
        name: Expr,
        key: Option<Expr>,
    },
    Composite(Composite),
}

/// A list of areas, with its `...SubAreas` flag.
#[derive(Clone, Debug, Serialize)]
pub struct Areas {
    pub areas: Vec<Expr>,
    pub sub_areas: Expr,
}

#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    pub direction: Direction,
    pub topic: Topic,
    /// The right side as written, for an attribute. It never affects what travels.
    pub written_value: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize)]
pub enum Topic {
    Slots(SlotRef),
    /// Every belief about a concept.
    Concept(Expr),
}

impl Topic {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Slots(slot) => slot.walk(visit),
            Self::Concept(concept) => concept.walk(visit),
        }
    }
}

/// `create_object`, `create_agent` and `create_area`.
#[derive(Clone, Debug, Serialize)]
pub struct Create {
    pub source: Source,
    pub quantity: Expr,
    /// The parameter through which the caller's variable is bound.
    pub destination: Option<u32>,
    pub destination_name: Option<Expr>,
    pub location: Option<Expr>,
    /// An area's `partof`.
    pub part_of: Option<Expr>,
    pub inhabitants: Vec<Expr>,
}

#[derive(Clone, Debug, Serialize)]
pub enum Source {
    /// Groups or an areadef that are known before the run.
    Template(TemplateKey),
    /// `action` is the text `new` or `copy`. `source` gives a type with a template, or an instance, which
    /// for `new` stands for its nearest ancestor.
    Concept { source: Expr, action: Expr },
}

#[derive(Clone, Debug, Serialize)]
pub struct Composite {
    pub end_condition: EndCondition,
    /// Their patterns have no variables, and are read in the calling workframe's store.
    pub detectables: Vec<DetectableKey>,
    pub behaviour: BehaviourKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum EndCondition {
    Nowork,
    Detectable,
}
