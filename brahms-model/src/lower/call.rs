//! Which activity a call means.

use brahms_syntax::{Diagnostic, Span, ast, did_you_mean};

use super::declarations::{ActivityId, Holder, Place};
use super::expression::Scope;
use super::types::{Typed, go_together, instance_kind, kinds_in};
use super::{Lowerer, all, error_at, warning_at};
use crate::index::Kind;
use crate::ir::vocabulary::{is_orphan, lineage};
use crate::ir::{Call, ConceptId, Expr, Type, Value};

/// An argument whose meaning may depend on the parameter that it meets.
enum Argument {
    ConceptOrSymbol(Option<ConceptId>),
    Value(Typed),
}

/// How well a parameter takes an argument, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// With how far apart the types are.
    Sure(usize),
    /// A double to be cut to an integer, or a concept that may turn out to be of the type.
    Possible,
    /// A concept of another type. Only the sorts of value are enforced.
    Unrelated,
}

/// Further than any ancestor.
const DISTANT: usize = 1000;

impl<'a> Lowerer<'a> {
    pub(super) fn call(
        &mut self,
        (name, arguments, span): (ast::Name, &[ast::Expression], Span),
        place: Place,
        scope: &Scope<'a>,
    ) -> Option<(ActivityId, Call)> {
        let known = all(arguments.iter().map(|argument| match self.bare_name(argument, scope) {
            Some(name) => {
                self.offer_symbols(name, scope);
                Some(Argument::ConceptOrSymbol(self.matches(&[name]).first().copied()))
            }
            None => self.value(argument, None, scope).map(Argument::Value),
        }));
        let levels = self.visible(self.text(name), place);
        if levels.iter().all(Vec::is_empty) {
            return self.unknown_activity(name, place);
        }
        let known = known?;
        let id = self.choose(&levels, &known).or_else(|| self.no_fit(name, arguments, &levels, place))?;
        self.note_call(name, id, arguments, scope);
        let parameters = self.declarations.activities[id as usize].parameters.clone();
        let arguments = all(arguments.iter().zip(known).zip(parameters).map(|((tree, known), wanted)| {
            if self.fit(&known, wanted) == Some(Fit::Unrelated) {
                let message = format!("{} is not a `{}`", self.quote(tree.span), self.name_of_type(wanted));
                self.report.add(warning_at(tree.span, message).with_hint("it is passed all the same"));
            }
            self.value_of_type(tree, wanted, scope).map(|value| value.expr)
        }))?;
        Some((id, Call { activity: self.links.key(id), arguments, span }))
    }

    /// The activities of a name, level by level from the innermost composite outwards.
    fn visible(&self, name: &'a str, place: Place) -> Vec<Vec<ActivityId>> {
        let declared =
            |holder| self.declarations.overloads.get(&(holder, name)).into_iter().flatten().copied();
        let by_signature = |owner| {
            declared(Holder::Concept(owner))
                .map(|id| (self.declarations.activities[id as usize].signature, id))
        };
        let mut inherited = self.inherited(Some(place.owner), &self.ancestry_of(place.owner), by_signature);
        inherited.sort_by_key(|(_, nearest, _)| (nearest.steps, nearest.item));
        let outermost = inherited.into_iter().map(|(_, nearest, _)| nearest.item).collect();
        let inner = self.outwards(place.composite).map(|id| declared(Holder::Composite(id)).collect());
        inner.chain([outermost]).collect()
    }

    /// The closest fit at the innermost level that has a sure one; failing that, the best of the rest.
    fn choose(&self, levels: &[Vec<ActivityId>], arguments: &[Argument]) -> Option<ActivityId> {
        let rank = |level: usize, id: ActivityId| {
            let parameters = &self.declarations.activities[id as usize].parameters;
            let fits = arguments.iter().zip(parameters).map(|(argument, &wanted)| self.fit(argument, wanted));
            let fits: Vec<Fit> =
                fits.collect::<Option<_>>().filter(|_| parameters.len() == arguments.len())?;
            let count = |wanted| fits.iter().filter(|&&fit| fit == wanted).count();
            let distance: usize =
                fits.iter().map(|fit| if let Fit::Sure(distance) = fit { *distance } else { 0 }).sum();
            Some(((count(Fit::Unrelated), count(Fit::Possible), level, distance), id))
        };
        let candidates =
            levels.iter().enumerate().flat_map(|(level, ids)| ids.iter().map(move |&id| (level, id)));
        candidates.filter_map(|(level, id)| rank(level, id)).min_by_key(|&(rank, _)| rank).map(|(_, id)| id)
    }

    fn fit(&self, argument: &Argument, wanted: Type) -> Option<Fit> {
        let (found, named) = match *argument {
            _ if wanted == Type::Any => {
                let exact = matches!(argument, Argument::Value(value) if value.of_type == Type::Any);
                return Some(Fit::Sure(if exact { 0 } else { 3 * DISTANT }));
            }
            Argument::ConceptOrSymbol(concept) if wanted == Type::Text => {
                return Some(Fit::Sure(if concept.is_some() { 2 * DISTANT } else { 0 }));
            }
            Argument::ConceptOrSymbol(concept) => (Type::Instance(concept?), concept),
            Argument::Value(Typed { expr: Expr::Value(Value::Concept(concept)), of_type, .. }) => {
                (of_type, Some(concept))
            }
            Argument::Value(ref value) => (value.of_type, None),
        };
        go_together(found, wanted).then(|| match (found, wanted) {
            (Type::Any, _) | (Type::Integer, Type::Double) => Fit::Sure(1),
            (Type::Double, Type::Integer) => Fit::Possible,
            (Type::Instance(_) | Type::Meta(_), _) => self.fit_of_concept(found, named, wanted),
            _ => Fit::Sure(0),
        })
    }

    fn fit_of_concept(&self, found: Type, named: Option<ConceptId>, wanted: Type) -> Fit {
        let kinds = |of_type| match of_type {
            Type::Instance(concept) => vec![instance_kind(self.model.concept(concept).kind)],
            Type::Meta(kinds) => kinds_in(kinds).collect(),
            _ => Vec::new(),
        };
        let found_kinds =
            named.map_or_else(|| kinds(found), |concept| vec![self.model.concept(concept).kind]);
        let wanted_kinds = kinds(wanted);
        let shared = found_kinds.iter().filter(|kind| wanted_kinds.contains(kind)).count();
        let sure = match (found, wanted) {
            (Type::Instance(concept), Type::Instance(parent)) => {
                lineage(&self.model, concept).position(|id| id == parent)
            }
            (_, Type::Meta(_)) => (shared == found_kinds.len()).then_some(DISTANT + wanted_kinds.len()),
            _ => None,
        };
        match sure {
            Some(distance) => Fit::Sure(distance),
            None if shared > 0 && named.is_none() => Fit::Possible,
            None => Fit::Unrelated,
        }
    }

    /// With one candidate of the right length, lowering the arguments against it gives the best message.
    fn no_fit(
        &mut self,
        name: ast::Name,
        arguments: &[ast::Expression],
        levels: &[Vec<ActivityId>],
        place: Place,
    ) -> Option<ActivityId> {
        let activity = |id: &ActivityId| &self.declarations.activities[*id as usize];
        let same_length: Vec<_> =
            levels.iter().flatten().filter(|id| activity(id).parameters.len() == arguments.len()).collect();
        if let [&only] = same_length[..] {
            return Some(only);
        }
        let word = self.text(name);
        if is_orphan(&self.model, place.owner) || !self.report.wants_unknown(word) {
            return None;
        }
        let signature = |id| {
            let types: Vec<&str> =
                activity(id).parameters.iter().map(|&each| self.name_of_type(each)).collect();
            format!("`{word}({})`", types.join(", "))
        };
        let hint = format!(
            "there is {}",
            levels.iter().flatten().take(10).map(signature).collect::<Vec<_>>().join(", and ")
        );
        let message = match (same_length.len(), arguments.len()) {
            (0, 1) => format!("no `{word}` takes 1 argument"),
            (0, count) => format!("no `{word}` takes {count} arguments"),
            _ => format!("no `{word}` takes arguments of these types"),
        };
        // A name that is nothing yet may be a concept in a file beside this one.
        for argument in arguments {
            if let ast::ExpressionKind::Path { path, key: None } = &argument.kind
                && self.matches(&path.0).is_empty()
            {
                self.note_undeclared(&path.0);
            }
        }
        self.fail(error_at(name, message).with_hint(hint))
    }

    fn visible_names(&self, place: Place) -> impl Iterator<Item = &'a str> {
        let holders = (self.outwards(place.composite).map(Holder::Composite))
            .chain(lineage(&self.model, place.owner).map(Holder::Concept));
        let visible = holders
            .filter_map(|holder| self.declarations.bodies.get(&holder))
            .flat_map(|body| &body.activities);
        visible.map(|&id| self.text(self.declarations.activities[id as usize].tree.name))
    }

    fn unknown_activity<T>(&mut self, name: ast::Name, place: Place) -> Option<T> {
        let word = self.text(name);
        self.offer(name, Kind::Activity, |this| this.visible_names(place).map(str::to_owned).collect());
        if is_orphan(&self.model, place.owner) || !self.report.wants_unknown(word) {
            return None;
        }
        let system = Holder::Concept(self.library_concept("SystemGroup"));
        let owners = Vec::from_iter(lineage(&self.model, place.owner));
        let namesakes = self.declarations.activities.iter().filter(|it| self.text(it.tree.name) == word);
        let composite =
            namesakes.filter(|it| owners.contains(&it.place.owner)).find_map(|it| it.place.composite);
        let hint = match composite.map(|id| self.text(self.declarations.activities[id as usize].tree.name)) {
            Some(composite) => Some(format!(
                "it is declared inside the composite `{composite}`, and only frames in there can call it"
            )),
            None if self.declarations.overloads.contains_key(&(system, word)) => {
                Some("only members of `SystemGroup` and instances of `SystemClass` have it".to_owned())
            }
            None => did_you_mean(word, self.visible_names(place)),
        };
        let error = Diagnostic::error(format!("`{}` has no activity `{word}`", self.name_of(place.owner)));
        self.fail(error.with_label(name, "").with_optional_hint(hint))
    }
}
