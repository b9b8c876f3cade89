//! The forms of query that can be answered exactly.

use std::cmp::Ordering;

use brahms_model::analysis::{Pattern, Response, Trigger, normal_form};
use brahms_model::ir::{Atom, Claim, Comparison, ConceptId, Formula, Measure, Optimum, Properties, Time};
use brahms_syntax::Diagnostic;

use crate::graph::Branching;
use crate::space::Detail;

/// Gets a property ready for the search, if it is a probability or an expected time.
///
/// A deadline from the start is rewritten in place to read the clock, which may add an atom.
pub fn prepare(
    properties: &mut Properties,
    index: usize,
    until: Option<Time>,
) -> Result<Option<Query>, Diagnostic> {
    let property = properties.properties[index].clone();
    let not_yet =
        || Diagnostic::error("`verify` cannot answer this kind of query").with_label(property.span, "");
    let mut query = match property.claim.clone() {
        Claim::Query(query) if query.trade.is_none() && property.threshold.is_none() => query,
        _ if property.threshold.is_some() => return Err(not_yet()),
        Claim::Query(_) | Claim::Waits(_) => return Err(not_yet()),
        _ => return Ok(None),
    };
    let (optimum, team) = (query.objective.optimum.ok_or_else(not_yet)?, query.team.clone());
    let (optimum, team, form) = match query.objective.measure.clone() {
        Measure::Expected { reward, until } if reward.is_time() => {
            (optimum, team, Form::Time { goal: until })
        }
        Measure::Probability(mut formula) => {
            if let Formula::Within(deadline, goal) = normal_form(&formula) {
                let atom = Atom::Time(Comparison::LessOrEqual, deadline);
                let in_time = Formula::Atom(properties.intern(atom, &format!("time <= {deadline}")));
                formula = Formula::Until(in_time.clone().into(), Formula::And(vec![in_time, *goal]).into());
                query.objective.measure = Measure::Probability(formula.clone());
                properties.properties[index].claim = Claim::Query(query);
            }
            let refuse = |cause: String| {
                Diagnostic::error(format!("query `{}` cannot be answered exactly: {cause}", property.name))
                    .with_label(property.span, "this query")
            };
            let only = <[Pattern; 1]>::try_from(Pattern::split(&formula)).ok();
            let form = only
                .and_then(|[pattern]| Form::of(pattern))
                .ok_or_else(|| refuse(unsupported(&formula)).with_hint(FORMS))?;
            if team.is_some() && matches!(form, Form::Response { .. }) {
                return Err(refuse("a game cannot be played over `always (a -> ...)`".to_owned()).with_hint(
                    "a game takes one `eventually`, `always`, `until` or `within` over formulas with no \
                     temporal operator",
                ));
            }
            (optimum, team, form)
        }
        _ => return Err(not_yet()),
    };
    let over_by_until = match (&form, until) {
        (Form::Reach { goal, .. } | Form::Time { goal }, Some(until)) => {
            let later = |atom| match *properties.atom(atom) {
                Atom::Time(comparison, named) if named <= until => {
                    Some(comparison.accepts(Ordering::Greater))
                }
                _ => None,
            };
            goal.truth(&later) == Some(false)
        }
        _ => false,
    };
    Ok(Some(Query { form, optimum, team, over_by_until }))
}

const FORMS: &str = "`verify` takes `eventually a`, `always a`, `a until b`, `within d (a)`, \
    `always (a -> eventually b)` and `always (a -> within d (b))`, where a and b have no temporal operator; \
    `brahms sample` estimates any formula";

#[derive(Clone, Debug)]
pub struct Query {
    pub form: Form,
    pub optimum: Optimum,
    /// In a game, those whose free choices serve the optimum. Otherwise all free choices do.
    pub team: Option<Vec<ConceptId>>,
    /// Whether the goal names a time, and cannot be met after `until`.
    pub over_by_until: bool,
}

/// No formula here has a temporal operator.
#[derive(Clone, Debug)]
pub enum Form {
    /// The probability of `through until goal`, or of its negation.
    Reach { through: Formula, goal: Formula, negated: bool },
    /// The probability that each trigger gets its response.
    Response { trigger: Formula, response: Formula, deadline: Option<Time> },
    /// The expected time until a goal.
    Time { goal: Formula },
}

impl Query {
    /// What the graph must show.
    pub fn detail(&self) -> Detail {
        if self.team.is_some() { Detail::Game } else { Detail::Odds }
    }

    /// Whether the best choice can depend on more than the present state.
    pub fn needs_memory(&self) -> bool {
        matches!(self.form, Form::Response { .. })
    }

    /// Whether a free choice of this kind is made to serve the optimum, and not by the opponent.
    pub fn chooses(&self, branching: &Branching) -> bool {
        match (&self.team, branching) {
            (_, Branching::Chance(_) | Branching::End(_)) => false,
            (None, _) => true,
            (Some(team), Branching::Tie(performer)) => team.contains(performer),
            (Some(_), _) => false,
        }
    }

    pub(super) fn is_negated(&self) -> bool {
        matches!(self.form, Form::Reach { negated: true, .. })
    }
}

impl Form {
    /// A deadline from the start has none, until it is made to read the clock.
    pub(super) fn of(pattern: Pattern) -> Option<Self> {
        let reach = |through, goal, negated| Some(Self::Reach { through, goal, negated });
        match pattern {
            Pattern::Invariant(safe) => reach(Formula::Constant(true), safe.negated(), true),
            Pattern::Response(Response { trigger, response, deadline }) => match (trigger, deadline) {
                (Trigger::Start, None) => reach(Formula::Constant(true), response, false),
                (Trigger::While(trigger), _) => Some(Self::Response { trigger, response, deadline }),
                _ => None,
            },
            Pattern::General(Formula::Until(through, goal))
                if !through.is_temporal() && !goal.is_temporal() =>
            {
                reach(*through, *goal, false)
            }
            Pattern::General(_) => None,
        }
    }
}

/// Names what puts a formula outside the forms.
fn unsupported(formula: &Formula) -> String {
    fn first_temporal(operands: Vec<&Formula>) -> Option<&Formula> {
        let operand = operands.into_iter().find(|operand| operand.is_temporal())?;
        use Formula::{And, Iff, Implies, Not, Or};
        let is_connective = matches!(operand, Not(_) | And(_) | Or(_) | Implies(..) | Iff(..));
        if is_connective { first_temporal(operand.operands()) } else { Some(operand) }
    }
    let word = |formula: &Formula| match formula {
        Formula::Constant(_) | Formula::Atom(_) => "an atom",
        Formula::Not(_) => "`not`",
        Formula::And(_) => "`and` or `forall`",
        Formula::Or(_) => "`or` or `exists`",
        Formula::Implies(..) => "`->`",
        Formula::Iff(..) => "`<->`",
        Formula::Always(_) => "`always`",
        Formula::Eventually(_) => "`eventually`",
        Formula::Until(..) => "`until`",
        Formula::Unless(..) => "`unless`",
        Formula::Within(..) => "`within`",
        Formula::Whenever(..) => "`whenever`",
    };
    match first_temporal(formula.operands()) {
        _ if !formula.is_temporal() => "its formula has no temporal operator".to_owned(),
        Some(inner) => format!("it has {} inside {}", word(inner), word(formula)),
        None => format!("it uses {}", word(formula)),
    }
}
