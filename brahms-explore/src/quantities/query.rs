//! The forms of query that can be answered exactly.

use std::cmp::Ordering;

use brahms_model::analysis::{Pattern, Response, Trigger, normal_form};
use brahms_model::ir::{
    Atom, Bound, Claim, Comparison, ConceptId, Formula, Measure, Optimum, Properties, Reward, Time,
};
use brahms_syntax::Diagnostic;

use crate::graph::Branching;
use crate::space::Detail;

/// Gets a property ready for the search, if it is a query about odds.
///
/// A deadline from the start is rewritten in place to read the clock, which may add an atom.
pub fn prepare(
    properties: &mut Properties,
    index: usize,
    until: Option<Time>,
) -> Result<Option<Query>, Diagnostic> {
    let property = properties.properties[index].clone();
    let Claim::Query(mut asked) = property.claim else { return Ok(None) };
    let refuse = |cause: &str| {
        Diagnostic::error(format!("query `{}` cannot be answered exactly: {cause}", property.name))
            .with_label(property.span, "this query")
    };
    let (team, bound, is_trade) =
        (asked.team.clone(), asked.trade.as_ref().and_then(|it| it.bound), asked.trade.is_some());
    let mut queries = Vec::new();
    for objective in asked.objectives_mut() {
        let form = Form::of_measure(&mut objective.measure, properties)
            .map_err(|cause| refuse(&cause).with_hint(FORMS))?;
        if matches!(form, Form::Response { .. }) && (team.is_some() || is_trade) {
            let what = if is_trade { "two objectives cannot be traded" } else { "a game cannot be played" };
            return Err(refuse(&format!("{what} over `always (a -> ...)`")).with_hint(
                "it takes one `eventually`, `always`, `until` or `within` over formulas with no temporal operator",
            ));
        }
        let over_by_until = form.goal().zip(until).is_some_and(|(goal, until)| {
            let later = |atom| match *properties.atom(atom) {
                Atom::Time(comparison, named) if named <= until => {
                    Some(comparison.accepts(Ordering::Greater))
                }
                _ => None,
            };
            goal.truth(&later) == Some(false)
        });
        let query = Query::new(form, objective.optimum.unwrap_or(Optimum::Min));
        queries.push(Query {
            is_uniform: objective.optimum.is_none(),
            team: team.clone(),
            over_by_until,
            ..query
        });
    }
    properties.properties[index].claim = Claim::Query(asked);
    let mut queries = queries.into_iter();
    let (first, mut second) = (queries.next(), queries.next());
    // The bound says which way the second is better.
    if let Some((second, bound)) = second.as_mut().zip(bound) {
        second.optimum =
            if bound.comparison == Comparison::LessOrEqual { Optimum::Min } else { Optimum::Max };
    }
    Ok(first.map(|first| Query { trade: second.map(|it| Box::new((it, bound))), ..first }))
}

const FORMS: &str = "`verify` takes `eventually a`, `always a`, `a until b`, `within d (a)`, \
    `always (a -> eventually b)` and `always (a -> within d (b))`, where a and b have no temporal operator; \
    `brahms sample` estimates any formula";

#[derive(Clone, Debug)]
pub struct Query {
    pub form: Form,
    /// Either will do, if it is uniform.
    pub optimum: Optimum,
    /// Whether free choices are made by chance, as `sample` makes them.
    pub is_uniform: bool,
    /// In a game, those whose free choices serve the optimum. Otherwise all free choices do.
    pub team: Option<Vec<ConceptId>>,
    /// Whether the goal names a time, and cannot be met after `until`.
    pub over_by_until: bool,
    /// A second objective: that of `subject to` with its bound, or that of `pareto`.
    pub trade: Option<Box<(Query, Option<Bound>)>>,
}

/// No formula here has a temporal operator.
#[derive(Clone, Debug)]
pub enum Form {
    /// The probability of `through until goal`, or of its negation.
    Reach {
        through: Formula,
        goal: Formula,
        negated: bool,
    },
    /// The probability that each trigger gets its response.
    Response {
        trigger: Formula,
        response: Formula,
        deadline: Option<Time>,
    },
    /// What is expected to be earned until a goal.
    Expected {
        reward: Reward,
        goal: Formula,
    },
    LongRun {
        reward: Reward,
        per: Reward,
    },
    /// The least time within which the goal has this probability.
    Quantile {
        goal: Formula,
        probability: f64,
    },
}

impl Query {
    pub fn new(form: Form, optimum: Optimum) -> Self {
        Self { form, optimum, is_uniform: false, team: None, over_by_until: false, trade: None }
    }

    /// Its first reward and its second, where it has them.
    pub fn rewards(&self) -> [Option<&Reward>; 2] {
        match (&self.form, &self.trade) {
            (Form::LongRun { reward, per }, _) => [Some(reward), Some(per)],
            (form, trade) => [form.reward(), trade.as_ref().and_then(|it| it.0.form.reward())],
        }
    }

    /// What the graph must show.
    pub fn detail(&self) -> Detail {
        if self.team.is_some() { Detail::Game } else { Detail::Odds }
    }

    /// Why no strategy can be saved for it, and what to do instead.
    pub fn has_no_strategy(&self) -> Option<(&'static str, &'static str)> {
        Some(match (&self.form, self.trade.as_deref()) {
            _ if self.is_uniform => ("its free choices are uniform", "put `min` or `max` before it"),
            (Form::Response { .. }, _) => ("`always (a -> ...)` needs memory", Self::REMEMBER),
            (Form::Quantile { .. }, _) => (
                "the best choice depends on the time that is left",
                "ask for the probability of `within d (...)`, with the time that this query gives",
            ),
            (_, Some((_, None))) => ("each point of a curve has its own", "pick one with `subject to`"),
            (_, Some(_)) if self.team.is_some() => {
                ("a game with two objectives needs memory", "leave out `<<...>>`")
            }
            _ => return None,
        })
    }

    pub const REMEMBER: &'static str = "keep what must be remembered in a belief, and ask `eventually`, `always`, `until` or `within` of that";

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
    pub fn goal(&self) -> Option<&Formula> {
        match self {
            Self::Reach { goal, .. } | Self::Expected { goal, .. } | Self::Quantile { goal, .. } => {
                Some(goal)
            }
            Self::Response { .. } | Self::LongRun { .. } => None,
        }
    }

    pub fn reward(&self) -> Option<&Reward> {
        if let Self::Expected { reward, .. } | Self::LongRun { reward, .. } = self {
            Some(reward)
        } else {
            None
        }
    }

    /// Or else what it has that no form does. A deadline from the start is rewritten to read the clock.
    fn of_measure(measure: &mut Measure, properties: &mut Properties) -> Result<Self, String> {
        if let Measure::Probability(formula) = measure
            && let Formula::Within(deadline, goal) = normal_form(formula)
        {
            let atom = Atom::Time(Comparison::LessOrEqual, deadline);
            let in_time = Formula::Atom(properties.intern(atom, &format!("time <= {deadline}")));
            *formula = Formula::Until(in_time.clone().into(), Formula::And(vec![in_time, *goal]).into());
        }
        Ok(match measure.clone() {
            Measure::Probability(formula) => {
                let only = <[Pattern; 1]>::try_from(Pattern::split(&formula)).ok();
                only.and_then(|[pattern]| Self::of(pattern)).ok_or_else(|| unsupported(&formula))?
            }
            Measure::Expected { reward, until } => Self::Expected { reward, goal: until },
            Measure::LongRun { reward, per } => Self::LongRun { reward, per },
            Measure::Quantile { until, probability } => Self::Quantile { goal: until, probability },
        })
    }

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
