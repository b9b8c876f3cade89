//! The common forms of a formula, which need no automaton.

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

impl Pattern {
    /// Patterns that all hold exactly when the formula does.
    pub fn split(formula: &Formula) -> Vec<Self> {
        let mut patterns = Vec::new();
        split_at_start(formula, &mut patterns);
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

fn split_at_start(formula: &Formula, patterns: &mut Vec<Pattern>) {
    let general = || Pattern::General(formula.clone());
    match formula {
        Formula::And(all) if formula.is_temporal() => {
            all.iter().for_each(|each| split_at_start(each, patterns));
        }
        Formula::Always(body) => split_under_always(&[], body, patterns),
        Formula::Not(negated) => match &**negated {
            Formula::Not(body) => split_at_start(body, patterns),
            Formula::Eventually(body) => split_under_always(&[], &Formula::Not(body.clone()), patterns),
            Formula::Or(any) if formula.is_temporal() => {
                any.iter().for_each(|each| split_at_start(&each.clone().negated(), patterns));
            }
            _ => patterns.push(general()),
        },
        Formula::Whenever(trigger, body) => {
            patterns.push(response(Trigger::Rise((**trigger).clone()), body).unwrap_or_else(general));
        }
        _ => patterns.push(response(Trigger::Start, formula).unwrap_or_else(general)),
    }
}

/// Splits `always (guards -> body)`.
fn split_under_always(guards: &[Formula], body: &Formula, patterns: &mut Vec<Pattern>) {
    let guard = || match guards {
        [only] => only.clone(),
        _ => Formula::And(guards.to_vec()),
    };
    let guarded = || match guards {
        [] => body.clone(),
        _ => Formula::Implies(Box::new(guard()), Box::new(body.clone())),
    };
    match body {
        _ if !body.is_temporal() => patterns.push(Pattern::Invariant(guarded())),
        Formula::And(all) => all.iter().for_each(|each| split_under_always(guards, each, patterns)),
        Formula::Always(body) if guards.is_empty() => split_under_always(guards, body, patterns),
        Formula::Implies(condition, body) if !condition.is_temporal() => {
            split_under_always(&[guards, &[(**condition).clone()]].concat(), body, patterns);
        }
        Formula::Or(any) if any.iter().filter(|each| each.is_temporal()).count() == 1 => {
            let (temporal, plain): (Vec<_>, Vec<_>) = any.iter().cloned().partition(Formula::is_temporal);
            let none_of_those = Formula::Not(Box::new(Formula::Or(plain)));
            split_under_always(&[guards, &[none_of_those]].concat(), &temporal[0], patterns);
        }
        _ => patterns.push(
            response(Trigger::While(guard()), body)
                .unwrap_or_else(|| Pattern::General(Formula::Always(Box::new(guarded())))),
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
