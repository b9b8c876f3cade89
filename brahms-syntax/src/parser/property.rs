//! The statements of a properties file, with their claims, queries and rewards.

use chumsky::prelude::*;

use super::failure::Failure;
use super::formula::formula;
use super::recovery::{items, semicolon};
use super::token::{Cursor, Parse, bracketed, keyword, many, name, path, position, quiet, span_of, token};
use crate::ast::{Name, Path};
use crate::lexer::Kind;
use crate::limits::MAX_AMOUNT;
use crate::property_ast::{
    Bound, Measure, Number, Objective, Query, Question, QuestionKind, Reward, Statement, Term, TermKind,
};
use crate::words::{Comparison, Earning, Optimum};
use crate::{Diagnostic, Time};

type Asked = (QuestionKind, Option<Bound>);

pub fn statements<'a>() -> Parse<'a, Vec<Statement>> {
    let definition = group((token("let"), name(), token("="), formula()))
        .map(|(_, name, _, formula)| Statement::Let { name, formula });
    let assumption = token("assume").ignore_then(formula()).map(Statement::Assume);
    let reward = group((token("reward"), name(), token("="), reward()))
        .map(|(_, name, _, reward)| Statement::Reward { name, reward });
    let threshold = query().then(bound(Comparison::WORDS).map(Some));
    let claim = question(threshold.or(claim()).labelled("a formula").boxed());
    let property = group((token("property"), name(), token("fails").or_not(), token(":"), claim)).map(
        |(_, name, fails, _, question)| Statement::Ask { name, expected_to_fail: fails.is_some(), question },
    );
    let query = group((token("query"), name(), token(":"), question(bounded_query())))
        .map(|(_, name, _, question)| Statement::Ask { name, expected_to_fail: false, question });
    let statement = choice((definition, assumption, reward, property, query));
    items(statement.then_ignore(semicolon()).boxed(), |_, _| false)
}

pub fn lone_question<'a>() -> Parse<'a, Question> {
    let asked = bounded_query().or(claim()).labelled("a formula").boxed();
    question(asked).then_ignore(quiet(";").or_not()).boxed()
}

fn question<'a>(asked: Parse<'a, Asked>) -> Parse<'a, Question> {
    asked.map_with(|(kind, threshold), matched| Question { kind, threshold, span: span_of(matched) }).boxed()
}

fn claim<'a>() -> Parse<'a, Asked> {
    let free = |word, kind: QuestionKind| quiet(word).then(token("free")).to(kind).boxed();
    choice([
        quiet("possible").ignore_then(bracketed(formula())).map(QuestionKind::Possible).boxed(),
        quiet("terminates").to(QuestionKind::Terminates).boxed(),
        quiet("deterministic").to(QuestionKind::Deterministic).boxed(),
        free("deadlock", QuestionKind::DeadlockFree),
        free("divergence", QuestionKind::DivergenceFree),
        free("race", QuestionKind::RaceFree),
        formula().map(QuestionKind::Formula).boxed(),
    ])
    .map(|kind| (kind, None))
    .boxed()
}

fn bounded_query<'a>() -> Parse<'a, Asked> {
    query().then(bound(Comparison::WORDS).or_not()).boxed()
}

fn query<'a>() -> Parse<'a, QuestionKind> {
    const LIMITS: &[(&str, Comparison)] =
        &[(">=", Comparison::GreaterOrEqual), ("<=", Comparison::LessOrEqual)];
    let objective = objective();
    let pair = objective.clone().then_ignore(token(",")).then(objective.clone()).boxed();
    let pareto =
        token("pareto").ignore_then(bracketed(pair)).map(|(first, second)| (first, Some((second, None))));
    let constraint =
        quiet("subject").then(token("to")).ignore_then(objective.clone()).then(bound(LIMITS).map(Some));
    let coalition = many(path()).delimited_by(token("<<"), token(">>")).or_not();
    coalition
        .then(pareto.or(objective.then(constraint.or_not())))
        .map(|(coalition, (objective, trade))| {
            QuestionKind::Query(Box::new(Query { coalition, objective, trade }))
        })
        .boxed()
}

fn objective<'a>() -> Parse<'a, Objective> {
    let (operand, reward) = (bracketed(formula()), bracketed(reward()));
    let stretch =
        token("from").ignore_then(operand.clone()).then_ignore(token("to")).then(operand.clone()).boxed();
    let until = token("until").ignore_then(operand.clone()).boxed();
    let time = token("time")
        .map(|span| Reward { terms: vec![Term { sums: Vec::new(), kind: TermKind::Word(span) }], span });
    let per = quiet("per").ignore_then(reward.clone()).or_not();
    let measure = choice([
        token("probability").ignore_then(operand).map(Measure::Probability).boxed(),
        token("time").ignore_then(stretch.clone()).map(|(from, to)| Measure::Time { from, to }).boxed(),
        group((token("time"), until.clone(), token("with"), token("probability"), number()))
            .map(|(_, until, _, _, probability)| Measure::Quantile { until, probability })
            .boxed(),
        group((token("expected"), time.or(reward.clone()), until))
            .map(|(_, reward, until)| Measure::Expected { reward, until })
            .boxed(),
        group((token("long"), token("run"), reward, per))
            .map(|(_, _, reward, per)| Measure::LongRun { reward, per })
            .boxed(),
        group((token("waits"), token("of").ignore_then(members()).or_not(), stretch))
            .map(|(_, members, (from, to))| Measure::Waits { members, from, to })
            .boxed(),
    ]);
    keyword(&[("min", Optimum::Min), ("max", Optimum::Max)])
        .or_not()
        .then(measure)
        .map_with(|(optimum, measure), matched| Objective { optimum, measure, span: span_of(matched) })
        .boxed()
}

fn members<'a>() -> Parse<'a, (Name, Path)> {
    name().then_ignore(token("in")).then(path()).boxed()
}

fn reward<'a>() -> Parse<'a, Reward> {
    let earning = choice((
        group((token("per"), token("second"), token("while"))).to(Earning::PerSecond),
        group((token("each"), token("time"))).to(Earning::EachTime),
    ));
    let earns = group((number(), earning, bracketed(formula())))
        .map(|(amount, earning, formula)| TermKind::Earns(amount, earning, formula));
    let sums = quiet("sum").ignore_then(members()).then_ignore(token(":")).repeated().collect();
    let term = sums.then(earns.or(name().map(TermKind::Word))).map(|(sums, kind)| Term { sums, kind });
    term.separated_by(quiet("+"))
        .at_least(1)
        .collect()
        .map_with(|terms, matched| Reward { terms, span: span_of(matched) })
        .boxed()
}

fn bound<'a>(comparisons: &'static [(&'static str, Comparison)]) -> Parse<'a, Bound> {
    keyword(comparisons).then(number()).map(|(comparison, number)| Bound { comparison, number }).boxed()
}

/// Such as `0.95`, `1e-6`, or a duration for its seconds.
fn number<'a>() -> Parse<'a, Number> {
    custom(|input: &mut Cursor<'a, '_>| {
        let first = position(input);
        let source = input.state();
        if !source.is(first, Kind::Number) {
            return Err(source.expected(first, ["a number"]));
        }
        let has_signed_exponent = source.word(first).ends_with(['e', 'E'])
            && matches!(source.word(first + 1), "-" | "+")
            && source.is(first + 2, Kind::Number);
        let last = if has_signed_exponent { first + 2 } else { first };
        let span = source.span(first).to(source.span(last));
        let text = &source.text[span.start as usize..span.end as usize];
        let seconds = || text.parse::<Time>().ok().map(|time| time.seconds_after(0) as f64);
        let read = match text.parse::<f64>().ok().or_else(seconds) {
            Some(value) if value <= MAX_AMOUNT => Ok(value),
            Some(_) => Err(format!("`{text:.60}` is more than {MAX_AMOUNT:e}")),
            None => Err(format!("`{text:.60}` is not a number, such as `2`, `0.95`, `1e-6` or `20m`")),
        };
        (first..=last).for_each(|_| input.skip());
        let value = read.unwrap_or_else(|error| {
            input.emit(Failure::problem(first, Diagnostic::error(error).with_label(span, "")));
            0.0
        });
        Ok(Number { value, span })
    })
    .boxed()
}
