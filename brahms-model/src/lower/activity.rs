//! Activities and their fields.

use brahms_syntax::ast::{self, ActivityKind as Written};

use super::body::section;
use super::declarations::{ActivityId, Holder};
use super::expression::Scope;
use super::types::{any_concept, converted};
use super::{Lowerer, all, error_at, warning_at};
use crate::ir::{
    Activity, ActivityKind, Areas, Composite, ConceptKind, EndCondition, Expr, Name, Parameter, TextId,
    Transfer, Type, Value,
};

const LIBRARY: &str = "brahms.base.system.";
const TIMED_FIELDS: [&str; 4] = ["random", "min_duration", "max_duration", "resources"];
const END_CONDITIONS: [(&str, EndCondition); 2] =
    [("nowork", EndCondition::Nowork), ("detectable", EndCondition::Detectable)];

/// The activity whose fields are being read. After an error a field has its default, and the model is not used.
pub struct Fields<'a> {
    pub id: ActivityId,
    pub tree: &'a ast::Activity,
    pub scope: Scope<'a>,
}

/// The kinds of concept that a field can use, and a phrase for them.
pub type Wanted = (&'static [ConceptKind], &'static str);
pub const AN_AREA: Wanted = (&[ConceptKind::Area], "an area");
pub const A_PERFORMER: Wanted = (&[ConceptKind::Agent, ConceptKind::Object], "an agent or an object");
pub const ANY_CONCEPT: Wanted = (&[], "");

/// The fields that a kind of activity needs, and the others of its own.
fn own_fields(kind: Written) -> (&'static [&'static str], &'static [&'static str]) {
    match kind {
        Written::Primitive => (&[], &[]),
        Written::Move => (
            &["location"],
            &["detectDepartureIn", "detectArrivalIn", "detectDepartureInSubAreas", "detectArrivalInSubAreas"],
        ),
        Written::Communicate => (&["with", "about"], &["when", "type"]),
        Written::Broadcast => (&["about"], &["to", "toSubAreas", "when", "type"]),
        Written::Get => (&["items"], &["source", "when"]),
        Written::Put => (&["items"], &["destination", "when"]),
        Written::CreateObject => (
            &["action", "source", "destination"],
            &["destination_name", "location", "conceptual_object", "when"],
        ),
        Written::CreateAgent => {
            (&[], &["memberof", "quantity", "destination", "destination_name", "location", "when"])
        }
        Written::CreateArea => {
            (&[], &["instanceof", "partof", "inhabitants", "destination", "destination_name", "when"])
        }
        Written::Gesture => (&["gesture"], &[]),
        Written::Java => (&["class"], &["when"]),
        Written::Composite => {
            (&[], &["end_condition", "detectables", "activities", "workframes", "thoughtframes"])
        }
    }
}

/// The parameter by which a class of the library is told an attribute's name.
pub fn attribute_named_by(class: &str) -> Option<&'static str> {
    match class.strip_prefix(LIBRARY)? {
        "PrintBeliefActivity" => Some("aboutAttribute"),
        "RetractBeliefsActivity" => Some("attribute"),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn activity(&mut self, id: ActivityId) -> Option<Activity> {
        let declared = &self.declarations.activities[id as usize];
        let tree = declared.tree;
        // The library's `println_n` takes any number, and must not turn an integer into a double.
        let in_library = self.model.concept(declared.place.owner).in_library;
        let kept = |of_type| if in_library && of_type == Type::Double { Type::Any } else { of_type };
        let parameters = (tree.parameters.iter().zip(&declared.parameters))
            .map(|(each, &of_type)| Parameter {
                name: self.text(each.name).to_owned(),
                of_type: kept(of_type),
            })
            .collect();
        let fields = &Fields { id, tree, scope: self.scope(declared.place.owner, Some(id)) };
        let (required, optional) = own_fields(tree.kind);
        let timed: &[&str] = if tree.kind == Written::Composite { &[] } else { &TIMED_FIELDS };
        let owner = format!("a `{}`", self.text(tree.keyword));
        self.check_body(&tree.body, &owner, &[&["display", "priority"], timed, required, optional]);
        self.require_fields(&tree.body, tree.name, required);
        let activity = Activity {
            name: self.text(tree.name).to_owned(),
            span: tree.name,
            display: self.setting(fields, "display", Type::Text),
            parameters,
            priority: self.count(fields, "priority", 0),
            random: self.flag(fields, "random", false),
            min_duration: self.duration(fields, "min_duration"),
            max_duration: self.duration(fields, "max_duration"),
            when: self.choice(fields, "when", [("start", TextId::START), ("end", TextId::END)]),
            resources: self.concepts(fields, "resources", ANY_CONCEPT),
            kind: self.activity_kind(fields)?,
            is_stub: false,
        };
        let is_stub = tree.kind == Written::Java && matches!(activity.kind, ActivityKind::Primitive);
        Some(Activity { is_stub, ..activity })
    }

    fn activity_kind(&mut self, fields: &Fields<'a>) -> Option<ActivityKind> {
        Some(match fields.tree.kind {
            Written::Primitive => ActivityKind::Primitive,
            Written::Move => ActivityKind::Move {
                departure: self.areas(fields, "detectDepartureIn", "detectDepartureInSubAreas"),
                arrival: self.areas(fields, "detectArrivalIn", "detectArrivalInSubAreas"),
                location: self.one_concept(fields, "location", AN_AREA)?,
            },
            Written::Communicate => ActivityKind::Communicate {
                with: self.concepts(fields, "with", A_PERFORMER),
                about: self.about(fields)?,
            },
            Written::Broadcast => ActivityKind::Broadcast {
                to: self.areas(fields, "to", "toSubAreas"),
                about: self.about(fields)?,
            },
            Written::Get => {
                self.one_concept(fields, "source", ANY_CONCEPT);
                ActivityKind::Get { items: self.concepts(fields, "items", A_PERFORMER) }
            }
            Written::Put => ActivityKind::Put {
                items: self.concepts(fields, "items", A_PERFORMER),
                destination: self.one_concept(fields, "destination", ANY_CONCEPT),
            },
            Written::CreateObject | Written::CreateAgent | Written::CreateArea => {
                ActivityKind::Create(Box::new(self.create(fields)?))
            }
            Written::Gesture => {
                ActivityKind::Gesture { gesture: self.setting(fields, "gesture", Type::Text)? }
            }
            Written::Java => self.java(fields)?,
            Written::Composite => ActivityKind::Composite(Composite {
                end_condition: (self.word_field(&fields.tree.body, "end_condition", &END_CONDITIONS))
                    .unwrap_or(EndCondition::Nowork),
                detectables: self.detectables(&fields.tree.body, &fields.scope)?,
                behaviour: self.behaviour_inside(Holder::Composite(fields.id)),
            }),
        })
    }

    fn about(&mut self, fields: &Fields<'a>) -> Option<Vec<Transfer>> {
        all(section!(fields.tree.body, About).map(|transfer| self.transfer(transfer, &fields.scope)))
    }

    fn java(&mut self, fields: &Fields<'a>) -> Option<ActivityKind> {
        let class = self.setting(fields, "class", Type::Text)?;
        let Expr::Value(Value::Text(text)) = class else { return Some(ActivityKind::Java { class }) };
        let name = self.model.text(text).to_owned();
        if self.stubs.contains(&name) {
            return Some(ActivityKind::Primitive);
        }
        let in_library =
            self.model.concept(self.declarations.activities[fields.id as usize].place.owner).in_library;
        let (argument, key) =
            (self.parameter(fields, "argument").filter(|_| in_library), self.parameter(fields, "index"));
        let mut required = |word| {
            self.parameter(fields, word).or_else(|| {
                self.fail(error_at(fields.tree.name, format!("`{name}` needs a parameter named `{word}`")))
            })
        };
        Some(match name.strip_prefix(LIBRARY) {
            Some("PrintlnActivity") => ActivityKind::Print { text: required("message")?, argument },
            Some("PrintBeliefActivity") => ActivityKind::PrintBelief {
                concept: required("aboutConcept")?,
                name: required(attribute_named_by(&name)?)?,
            },
            Some("RetractBeliefsActivity") => ActivityKind::RetractBelief {
                concept: required("subject")?,
                name: required(attribute_named_by(&name)?)?,
                key,
            },
            _ => ActivityKind::Java { class },
        })
    }

    pub(super) fn parameter_index(&self, fields: &Fields<'a>, word: &str) -> Option<u32> {
        fields
            .tree
            .parameters
            .iter()
            .position(|parameter| self.text(parameter.name) == word)
            .map(|index| index as u32)
    }

    fn parameter(&self, fields: &Fields<'a>, word: &str) -> Option<Expr> {
        Some(Expr::Name(Name::Parameter(self.links.key(fields.id), self.parameter_index(fields, word)?)))
    }

    pub(super) fn setting(&mut self, fields: &Fields<'a>, word: &str, wanted: Type) -> Option<Expr> {
        let tree = self.field(&fields.tree.body, word)?;
        self.value_or_parameter(fields, word, tree, wanted)
    }

    fn value_or_parameter(
        &mut self,
        fields: &Fields<'a>,
        word: &str,
        tree: &ast::Expression,
        wanted: Type,
    ) -> Option<Expr> {
        match self.value_of_type(tree, wanted, &fields.scope)?.expr {
            simple @ (Expr::Value(_) | Expr::Current | Expr::Name(_)) => Some(simple),
            _ => self.fail(
                error_at(tree.span, format!("`{word}` must be a value or a parameter"))
                    .with_hint(format!("add a parameter, and pass {} in the call", self.quote(tree.span))),
            ),
        }
    }

    pub(super) fn count(&mut self, fields: &Fields<'a>, word: &str, default: i64) -> Expr {
        let stated = self.field(&fields.tree.body, word).and_then(|tree| {
            match self.value_or_parameter(fields, word, tree, Type::Integer)? {
                Expr::Value(Value::Double(number)) if number.get().fract() == 0.0 => {
                    let whole = converted(Value::Double(number), Type::Integer).map(Expr::Value);
                    whole.or_else(|| self.wrong_value(word, tree, "a whole number"))
                }
                Expr::Value(Value::Double(_)) => self.wrong_value(word, tree, "a whole number"),
                other => Some(other),
            }
        });
        stated.unwrap_or(Expr::Value(Value::Integer(default)))
    }

    fn flag(&mut self, fields: &Fields<'a>, word: &str, default: bool) -> Expr {
        self.setting(fields, word, Type::Boolean).unwrap_or(Expr::Value(Value::Boolean(default)))
    }

    /// A parameter, or one of two words, of which the second is the default.
    pub(super) fn choice(&mut self, fields: &Fields<'a>, word: &str, choices: [(&str, TextId); 2]) -> Expr {
        let tree = self.field(&fields.tree.body, word);
        let stated = match tree.map(|tree| self.text(tree.span)) {
            Some(written)
                if fields.scope.locals.iter().any(|local| local.0 == written && local.2 == Type::Text) =>
            {
                self.setting(fields, word, Type::Text)
            }
            _ => {
                self.word_field(&fields.tree.body, word, &choices).map(|text| Expr::Value(Value::Text(text)))
            }
        };
        stated.unwrap_or(Expr::Value(Value::Text(choices[1].1)))
    }

    fn areas(&mut self, fields: &Fields<'a>, word: &str, flag: &str) -> Areas {
        Areas { areas: self.concepts(fields, word, AN_AREA), sub_areas: self.flag(fields, flag, true) }
    }

    pub(super) fn one_concept(&mut self, fields: &Fields<'a>, word: &str, wanted: Wanted) -> Option<Expr> {
        self.field(&fields.tree.body, word)?;
        self.concepts(fields, word, wanted).into_iter().next()
    }

    pub(super) fn concepts(&mut self, fields: &Fields<'a>, word: &str, (kinds, phrase): Wanted) -> Vec<Expr> {
        let trees = self.list_field(&fields.tree.body, word);
        let concept = |tree: &ast::Expression| {
            let value = self.value_or_parameter(fields, word, tree, any_concept())?;
            if let Expr::Value(Value::Concept(concept)) = value
                && !kinds.is_empty()
                && !kinds.contains(&self.model.concept(concept).kind)
            {
                let message = format!("{}, but `{word}` needs {phrase}", self.kind_of(concept));
                self.report.add(
                    warning_at(tree.span, message).with_hint("a run that reaches this activity will fail"),
                );
            }
            Some(value)
        };
        trees.iter().filter_map(concept).collect()
    }
}
