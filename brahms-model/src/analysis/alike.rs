//! Which members are alike: swapping them changes neither the model nor its start, and no rule goes by their order.

use std::collections::BTreeMap;

use brahms_syntax::Span;
use rustc_hash::FxHashMap;

use super::{Need, Relevance, Values, order};
use crate::ir::{ConceptId, Expr, Model, Order, Permutation, Slot, Value};

/// Sets of two or more, each in declaration order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alike(pub Vec<Vec<ConceptId>>);

/// Why a member is not like the others of its group.
#[derive(Clone, Debug)]
pub struct Unlikeness {
    pub member: ConceptId,
    /// Words to follow its name.
    pub reason: String,
    pub span: Span,
}

/// A believer, if it is a belief; a slot; and its value.
type Statement = (Option<ConceptId>, Slot, Value);

impl Alike {
    /// With the first reason for each group that is not alike. Slots that nothing needs may differ.
    pub fn new(
        model: &Model,
        values: &Values,
        turns: Order,
        relevance: &Relevance,
    ) -> (Self, Vec<Unlikeness>) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for who in model.performers().filter(|&who| !model.concept(who).in_library) {
            groups.entry(&model.concept(who).ancestors[..]).or_default().push(who);
        }
        let groups = Self(groups.into_values().filter(|members| members.len() > 1).collect());
        let (mut alike, mut reasons) = (Self::default(), Vec::new());
        if groups.0.is_empty() {
            return (alike, reasons);
        }
        let (named, start) = (named(model), Start::new(model, relevance, &groups));
        let mut declared = FxHashMap::<_, Vec<_>>::default();
        for (index, attribute) in model.attributes.iter().enumerate() {
            attribute
                .declarations
                .iter()
                .for_each(|&(who, of_type)| declared.entry(who).or_default().push((index, of_type)));
        }
        for members in &groups.0 {
            let (first, span) = (members[0], |who| model.concept(who).span);
            let takes_turns = members.iter().any(|&who| model.concept(who).behaviour.is_some());
            let order = match turns {
                Order::Declared if takes_turns => {
                    Some(("takes its turns in the declared order".to_owned(), span(first)))
                }
                _ if let Some((call, _)) = model.java_calls().next().filter(|_| model.is_hosted) => {
                    Some(("may be told from the others by a host".to_owned(), call.span))
                }
                _ => order::dependence(model, values, members),
            };
            if let Some((reason, span)) = order {
                reasons.push(Unlikeness { member: first, reason, span });
                continue;
            }
            let mut reason = members.iter().find_map(|&member| {
                Some(Unlikeness {
                    member,
                    reason: "is named in the model".to_owned(),
                    span: *named.get(&member)?,
                })
            });
            let unnamed =
                Self(vec![members.iter().copied().filter(|who| !named.contains_key(who)).collect()]);
            let sets = unnamed.split(
                |who| (model.concept(who).behaviour, start.outline(who)),
                |one, other| {
                    declared.get(&one) == declared.get(&other) && start.difference(one, other).is_none()
                },
            );
            if let [first, others @ ..] = &unnamed.0[0][..]
                && let Some(&member) = others.iter().find(|other| !sets.are_alike(*first, **other))
            {
                let name = &model.concept(*first).name;
                let how = match start.difference(*first, member) {
                    Some(slot) => format!(
                        "differs from `{name}` in `{}` at the start",
                        model.attribute(slot.attribute).name
                    ),
                    None => format!("has other attributes, frames or activities than `{name}`"),
                };
                reason = reason.or(Some(Unlikeness { member, reason: how, span: span(member) }));
            }
            reasons.extend(reason);
            alike.0.extend(sets.0);
        }
        alike.0.sort();
        // Those who are in no group of the model's were never meant to be alike.
        reasons.retain(|it| {
            model.concept(it.member).ancestors.first().is_some_and(|&it| !model.concept(it).in_library)
        });
        (alike, reasons)
    }

    /// Those that also start alike in all that this relevance needs.
    pub fn under(&self, model: &Model, relevance: &Relevance) -> Self {
        let start = Start::new(model, relevance, self);
        self.split(|who| start.outline(who), |one, other| start.difference(one, other).is_none())
    }

    /// Keeps together those that have the same key and that `can_swap`, which must be an equivalence.
    pub fn split<K: Ord>(
        &self,
        key: impl Fn(ConceptId) -> K,
        mut can_swap: impl FnMut(ConceptId, ConceptId) -> bool,
    ) -> Self {
        let mut sets = Vec::new();
        for members in &self.0 {
            let keyed = members.iter().map(|&member| (member, key(member)));
            sets.extend(swappable(keyed, &mut can_swap).into_iter().filter(|set| set.len() > 1));
        }
        sets.sort();
        Self(sets)
    }

    pub fn set_of(&self, member: ConceptId) -> Option<&[ConceptId]> {
        self.0.iter().find(|set| set.binary_search(&member).is_ok()).map(Vec::as_slice)
    }

    pub fn are_alike(&self, one: ConceptId, other: ConceptId) -> bool {
        one == other || self.set_of(one).is_some_and(|set| set.binary_search(&other).is_ok())
    }

    /// The logarithm to base 2 of the number of ways to permute them.
    pub fn bits(&self) -> f64 {
        self.0.iter().flat_map(|set| 2..=set.len()).map(|factor| (factor as f64).log2()).sum()
    }
}

/// Sets of those with one key that `can_swap`, in the order of their first members.
pub fn swappable<K: Ord>(
    keyed: impl IntoIterator<Item = (ConceptId, K)>,
    mut can_swap: impl FnMut(ConceptId, ConceptId) -> bool,
) -> Vec<Vec<ConceptId>> {
    let (mut sets, mut by_key) = (Vec::<Vec<_>>::new(), BTreeMap::<K, Vec<usize>>::new());
    for (member, key) in keyed {
        let known = by_key.entry(key).or_default();
        match known.iter().find(|&&it| can_swap(sets[it][0], member)) {
            Some(&index) => sets[index].push(member),
            None => {
                known.push(sets.len());
                sets.push(vec![member]);
            }
        }
    }
    sets
}

/// The first place at which each concept is named, other than in the start.
fn named(model: &Model) -> FxHashMap<ConceptId, Span> {
    let mut named = FxHashMap::<_, Span>::default();
    let mut note = |expr: &Expr, span: Span| {
        if let Some(concept) = expr.concept() {
            named.entry(concept).and_modify(|first| *first = span.min(*first)).or_insert(span);
        }
    };
    for frame in model.frames.values() {
        frame.guard.iter().for_each(|condition| condition.test.walk(&mut |expr| note(expr, condition.span)));
        frame.body.iter().for_each(|step| step.walk(&mut |expr| note(expr, step.span())));
    }
    for detectable in model.detectables.values() {
        detectable.pattern.walk(&mut |expr| note(expr, detectable.span));
        detectable.certainty.walk(&mut |expr| note(expr, detectable.span));
    }
    model.activities.values().for_each(|activity| activity.walk(&mut |expr| note(expr, activity.span)));
    for (slot, value) in model.templates.values().flat_map(|it| it.beliefs.iter().chain(&it.facts)) {
        slot.walk(&mut |expr| note(expr, slot.span));
        note(value, slot.span);
    }
    named
}

struct Start {
    /// For each member, those that mention it, in order.
    statements: FxHashMap<ConceptId, Vec<Statement>>,
    /// For each, the other members that those mention, in order. It is among them itself if that makes its circle
    /// the same as another's. So two that can be swapped have one circle, whether or not they mention each other.
    circles: FxHashMap<ConceptId, Vec<ConceptId>>,
}

impl Start {
    fn new(model: &Model, relevance: &Relevance, alike: &Alike) -> Self {
        let needed = |(believer, slot, value): Statement| match relevance.of_slot(believer, slot) {
            Need::Nothing => None,
            Need::Kind => Some((believer, slot, value.placeholder())),
            Need::Value => Some((believer, slot, value)),
        };
        // Who believes what of locations follows from these, unless a statement overrides it.
        let fields = model
            .start
            .locations
            .iter()
            .map(|&(who, area)| (Some(area), Slot::location(who), Value::Unknown));
        let facts = model.start.facts.iter().map(|&(slot, value)| (None, slot, value));
        let beliefs = model.start.beliefs.iter().map(|&(who, slot, value)| (Some(who), slot, value));
        let mut start: FxHashMap<_, _> =
            alike.0.iter().flatten().map(|&member| (member, Vec::new())).collect();
        for statement in facts.chain(beliefs).filter_map(needed).chain(fields) {
            renamed(statement, &mut |concept| {
                start.entry(concept).and_modify(|statements: &mut Vec<_>| statements.push(statement));
                concept
            });
        }
        for statements in start.values_mut() {
            statements.sort_unstable();
            statements.dedup();
        }
        Self { circles: circles(&start), statements: start }
    }

    /// What is said of a member, with no word of which other members it involves; and its circle.
    fn outline(&self, member: ConceptId) -> (Vec<Statement>, &[ConceptId]) {
        let mut blur = |concept| match concept {
            _ if concept == member => ConceptId(u32::MAX),
            _ if self.statements.contains_key(&concept) => ConceptId(u32::MAX - 1),
            _ => concept,
        };
        let mut outline: Vec<_> = self.statements[&member].iter().map(|&it| renamed(it, &mut blur)).collect();
        outline.sort_unstable();
        (outline, &self.circles[&member])
    }

    /// A slot of which the start says something else once the two are swapped.
    fn difference(&self, one: ConceptId, other: ConceptId) -> Option<Slot> {
        let swap = Permutation::swap(one, other);
        [(one, other), (other, one)].into_iter().find_map(|(one, other)| {
            let has_no_twin = |it: &&Statement| {
                self.statements[&other].binary_search(&renamed(**it, &mut |it| swap.of(it))).is_err()
            };
            Some(self.statements[&one].iter().find(has_no_twin)?.1)
        })
    }
}

fn circles(statements: &FxHashMap<ConceptId, Vec<Statement>>) -> FxHashMap<ConceptId, Vec<ConceptId>> {
    let circle = |member| {
        let mut circle = vec![member];
        for &statement in &statements[&member] {
            renamed(statement, &mut |concept| {
                circle.extend(statements.contains_key(&concept).then_some(concept));
                concept
            });
        }
        circle.sort_unstable();
        circle.dedup();
        circle
    };
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    statements.keys().for_each(|&member| holders.entry(circle(member)).or_default().push(member));
    let mut circles = FxHashMap::default();
    for (mut circle, members) in holders {
        circle.retain(|&it| members != [it]);
        circles.extend(members.into_iter().map(|member| (member, circle.clone())));
    }
    circles
}

fn renamed((believer, slot, value): Statement, renaming: crate::ir::Renaming) -> Statement {
    (believer.map(&mut *renaming), slot.renamed(renaming), value.renamed(renaming))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_that_can_be_swapped_have_one_outline() {
        let members = [0, 1, 2, 3].map(ConceptId);
        let pairs = Vec::from_iter(members.iter().flat_map(|&one| members.map(|other| (one, other))));
        let mut swaps = 0;
        for graph in 0..1 << 12 {
            let mut statements = FxHashMap::from_iter(members.map(|member| (member, Vec::new())));
            let arcs = pairs.iter().filter(|(one, other)| one != other).enumerate();
            for (_, &(one, other)) in arcs.filter(|(index, _)| graph >> index & 1 == 1) {
                let statement = (None, Slot::location(one), Value::Concept(other));
                [one, other].iter().for_each(|it| statements.get_mut(it).unwrap().push(statement));
            }
            let start = Start { circles: circles(&statements), statements };
            for &(one, other) in pairs.iter().filter(|&&(one, other)| one < other) {
                if start.difference(one, other).is_none() {
                    assert_eq!(start.outline(one), start.outline(other));
                    swaps += 1;
                }
            }
        }
        assert_eq!(swaps, 6 * (1 << 7));
    }
}
