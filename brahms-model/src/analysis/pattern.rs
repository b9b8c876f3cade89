//! What shape a formula has, however it is written. The common shapes need no automaton.

use crate::ir::{Formula, Time};

/// One conjunct of a formula. Only `General` holds a formula with a temporal operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Invariant(Formula),
    Response(Response),
    General(Formula),
}

/// At or after each trigger, the response is true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub trigger: Trigger,
    pub response: Formula,
    pub deadline: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// The first state.
    Start,
    /// Each state in which this is true.
    While(Formula),
    /// Each state in which this becomes true.
    Rise(Formula),
}

impl Trigger {
    /// Takes in the next state. `memory` is false before the first.
    pub fn fires(&self, memory: &mut bool, is_true: impl FnOnce(&Formula) -> bool) -> bool {
        match self {
            Self::Start => !std::mem::replace(memory, true),
            Self::While(trigger) => is_true(trigger),
            Self::Rise(trigger) => !std::mem::replace(memory, is_true(trigger)) && *memory,
        }
    }
}

impl Pattern {
    pub fn are_invariants(formula: &Formula) -> bool {
        Self::split(formula).iter().all(|it| matches!(it, Self::Invariant(_)))
    }

    /// Patterns that all hold exactly when the formula does.
    pub fn split(formula: &Formula) -> Vec<Self> {
        let mut patterns = Vec::new();
        split_at_start(normal_form(formula), &mut patterns);
        patterns
    }

    pub fn formula(&self) -> Formula {
        match self {
            Self::Invariant(body) => Formula::Always(Box::new(body.clone())),
            Self::General(formula) => formula.clone(),
            Self::Response(Response { trigger, response, deadline }) => {
                let response = Box::new(response.clone());
                let body = Box::new(match deadline {
                    Some(deadline) => Formula::Within(*deadline, response),
                    None => Formula::Eventually(response),
                });
                match trigger {
                    Trigger::Start => *body,
                    Trigger::While(it) => {
                        Formula::Always(Box::new(Formula::Implies(Box::new(it.clone()), body)))
                    }
                    Trigger::Rise(it) => Formula::Whenever(Box::new(it.clone()), body),
                }
            }
        }
    }
}

fn split_at_start(formula: Formula, patterns: &mut Vec<Pattern>) {
    let found = match formula {
        Formula::And(all) if formula.is_temporal() => {
            return all.into_iter().for_each(|each| split_at_start(each, patterns));
        }
        Formula::Always(body) => return split_under_always(&[], *body, patterns),
        Formula::Whenever(ref trigger, ref body) => response(Trigger::Rise((**trigger).clone()), body),
        _ => response(Trigger::Start, &formula),
    };
    patterns.push(found.unwrap_or(Pattern::General(formula)));
}

/// Splits `always (guards -> body)`.
fn split_under_always(guards: &[Formula], body: Formula, patterns: &mut Vec<Pattern>) {
    match body {
        _ if !body.is_temporal() => patterns.push(Pattern::Invariant(guarded(guards.to_vec(), body))),
        Formula::And(all) => all.into_iter().for_each(|each| split_under_always(guards, each, patterns)),
        Formula::Always(body) if guards.is_empty() => split_under_always(guards, *body, patterns),
        Formula::Implies(guard, body) if !guard.is_temporal() => {
            split_under_always(&[guards, &[*guard]].concat(), *body, patterns);
        }
        _ => patterns.push(
            response(Trigger::While(joined(Formula::And, guards.to_vec())), &body)
                .unwrap_or_else(|| Pattern::General(guarded(guards.to_vec(), body).always())),
        ),
    }
}

fn response(trigger: Trigger, body: &Formula) -> Option<Pattern> {
    let (response, deadline) = match body {
        Formula::Eventually(response) if !response.is_temporal() => (response, None),
        Formula::Within(deadline, response) => (response, Some(*deadline)),
        _ => return None,
    };
    Some(Pattern::Response(Response { trigger, response: (**response).clone(), deadline }))
}

/// Normal forms that all hold exactly when the formula does, with `always` shared out over `and`.
pub fn conjuncts(formula: &Formula) -> Vec<Formula> {
    match normal_form(formula) {
        Formula::And(all) => all.iter().flat_map(conjuncts).collect(),
        Formula::Always(ref body) if let Formula::And(all) = &**body => {
            all.iter().flat_map(|each| conjuncts(&each.clone().always())).collect()
        }
        whole => vec![whole],
    }
}

/// The trigger and the body of a normal form that is an implication.
pub fn implication(formula: &Formula) -> Option<(&Formula, &Formula)> {
    match formula {
        Formula::Implies(trigger, body) => Some((trigger, body)),
        Formula::Or(any) if let [Formula::Not(trigger), body] = &any[..] => Some((trigger, body)),
        _ => None,
    }
}

/// The same formula, with each `not` pushed through `and`, `or`, `->`, `always` and `eventually`, and with the
/// plain sides of each `or` gathered into the guard of one `->`. A part with no temporal operator is kept whole.
pub fn normal_form(formula: &Formula) -> Formula {
    normal(formula, true)
}

fn normal(formula: &Formula, positive: bool) -> Formula {
    let signed = |formula: Formula| if positive { formula } else { formula.negated() };
    let inner = |operand: &Formula| Box::new(normal(operand, true));
    match formula {
        _ if !formula.is_temporal() => signed(formula.clone()),
        Formula::Not(only) => normal(only, !positive),
        Formula::And(all) | Formula::Or(all) => {
            let parts = all.iter().map(|each| normal(each, positive)).collect();
            if matches!(formula, Formula::And(_)) == positive {
                joined(Formula::And, parts)
            } else {
                either(parts)
            }
        }
        Formula::Implies(left, right) => match (positive, left.is_temporal()) {
            (false, _) => Formula::And(vec![*inner(left), normal(right, false)]),
            (true, false) => either(vec![normal(left, false), *inner(right)]),
            (true, true) => Formula::Implies(inner(left), inner(right)),
        },
        Formula::Always(body) | Formula::Eventually(body) => {
            match (matches!(formula, Formula::Always(_)) == positive, normal(body, positive)) {
                (true, body @ Formula::Always(_)) | (false, body @ Formula::Eventually(_)) => body,
                (true, body) => body.always(),
                (false, body) => body.eventually(),
            }
        }
        Formula::Iff(left, right) => signed(Formula::Iff(inner(left), inner(right))),
        Formula::Until(left, right) => signed(Formula::Until(inner(left), inner(right))),
        Formula::Unless(left, right) => signed(Formula::Unless(inner(left), inner(right))),
        Formula::Whenever(trigger, body) => signed(Formula::Whenever(trigger.clone(), inner(body))),
        Formula::Constant(_) | Formula::Atom(_) | Formula::Within(..) => signed(formula.clone()),
    }
}

/// The disjunction of normal forms, of which some has a temporal operator.
fn either(mut parts: Vec<Formula>) -> Formula {
    let (mut guards, mut rest) = (Vec::new(), Vec::new());
    parts.reverse();
    while let Some(part) = parts.pop() {
        match part {
            _ if !part.is_temporal() => guards.push(part.negated()),
            Formula::Implies(guard, body) if !guard.is_temporal() => {
                guards.push(*guard);
                parts.push(*body);
            }
            Formula::Or(any) => rest.extend(any),
            _ => rest.push(part),
        }
    }
    guarded(guards, joined(Formula::Or, rest))
}

fn guarded(guards: Vec<Formula>, body: Formula) -> Formula {
    if guards.is_empty() { body } else { Formula::Implies(joined(Formula::And, guards).into(), body.into()) }
}

fn joined(join: fn(Vec<Formula>) -> Formula, parts: Vec<Formula>) -> Formula {
    <[Formula; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

/// Whether, with its negations pushed inwards, it has an `always` or `unless` inside an `eventually` or `until`.
/// A run that is cut delivers no such promise.
pub fn promises_for_ever(formula: &Formula) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Has {
        always: bool,
        promise: bool,
    }
    /// For its negation, and for itself.
    fn survey(formula: &Formula) -> [Has; 2] {
        let operands: Vec<[Has; 2]> = formula.operands().into_iter().map(survey).collect();
        [false, true].map(|positive| {
            let mut has = Has::default();
            for (index, operand) in operands.iter().enumerate() {
                let signs: &[bool] = match (formula, index) {
                    (Formula::Not(_), _) | (Formula::Implies(..), 0) => &[!positive],
                    (Formula::Iff(..), _) => &[false, true],
                    _ => &[positive],
                };
                for inner in signs.iter().map(|&sign| operand[usize::from(sign)]) {
                    has = Has { always: has.always || inner.always, promise: has.promise || inner.promise };
                }
            }
            let lasts = match formula {
                Formula::Always(_) | Formula::Unless(..) | Formula::Whenever(..) => positive,
                Formula::Eventually(_) | Formula::Until(..) => !positive,
                _ => return has,
            };
            Has { always: has.always || lasts, promise: has.promise || (has.always && !lasts) }
        })
    }
    survey(formula)[1].promise
}
