//! Integer arithmetic, with a test for each error and each overflow.

use std::collections::BTreeSet;

use brahms_model::ir::{Comparison, Operator};
use brahms_syntax::Span;

use super::code::{Code, Tag};
use super::term::{Domain, LARGEST, Term};
use super::translator::{Fault, Faults, Translator};

impl Translator<'_> {
    /// The result is absent unless both sides are numbers.
    pub fn calculate(
        &mut self,
        operator: Operator,
        left: &Term,
        right: &Term,
        span: Span,
        faults: &mut Faults,
    ) -> Term {
        let numbers = left.has(Tag::Number) & right.has(Tag::Number);
        let known = |term: &Term| term.has_any(|tag| !matches!(tag, Tag::Absent | Tag::Unknown));
        let odd = |term: &Term| term.has_any(|tag| !matches!(tag, Tag::Absent | Tag::Unknown | Tag::Number));
        faults.error(
            (odd(left) & known(right)) | (known(left) & odd(right)),
            "arithmetic on what is not a number",
            span,
        );
        if numbers.is_false() {
            return Term::absent();
        }
        let (left, right) = (left.given_number(), right.given_number());
        let mut met = Faults::default();
        let number = if operator == Operator::Power {
            self.power(&left, &right, span, &mut met)
        } else {
            apply(operator, &left, &right, span, &mut met)
        };
        faults.add(&numbers, &met);
        let domain =
            if numbers.is_true() { number.domain } else { number.domain.union(&Term::absent().domain) };
        Term::new(domain, numbers.then(&Code::tag(Tag::Number), &Code::tag(Tag::Absent)), number.number)
    }

    /// Promela has no power, so each exponent that can occur is multiplied out.
    fn power(&mut self, base: &Term, exponent: &Term, span: Span, faults: &mut Faults) -> Term {
        faults.error(exponent.compare_numbers(Comparison::Less, &Term::integer(0)), "a negative power", span);
        let Some(cases) = exponent.cases().filter(|_| exponent.domain.bounds().1 <= 64) else {
            self.refuse("a power whose exponent has no small bound", span, "keep the exponent to 64 or less");
            return Term::integer(0);
        };
        let mut result: Option<Term> = None;
        for (test, exponent) in cases {
            let (mut product, mut met) = (Term::integer(1), Faults::default());
            for _ in 0..exponent.1 {
                product = apply(Operator::Multiply, &product, base, span, &mut met);
            }
            faults.add(&test, &met);
            result = Some(result.map_or(product.clone(), |rest| product.or_else(&test, &rest)));
        }
        result.unwrap_or(Term::integer(0))
    }
}

fn apply(operator: Operator, left: &Term, right: &Term, span: Span, faults: &mut Faults) -> Term {
    let (a, b, zero) = (&left.number, &right.number, Code::number(0));
    let (results, overflows) = results(operator, &left.domain, &right.domain);
    let number = match operator {
        Operator::Add => a.with('+', b),
        Operator::Subtract => a.with('-', b),
        Operator::Multiply | Operator::Power => a.with('*', b),
        Operator::Divide | Operator::Div | Operator::Mod => {
            let by_zero = right.same(&Term::integer(0));
            faults.error(by_zero.clone(), "division by zero", span);
            by_zero.then(&zero, &a.with(if operator == Operator::Mod { '%' } else { '/' }, b))
        }
    };
    if overflows {
        let (most, least) = (Code::number(LARGEST), Code::number(-LARGEST));
        let sum_overflows = |b: &Code| {
            (zero.below(b) & most.with('-', b).below(a)) | (b.below(&zero) & a.below(&least.with('-', b)))
        };
        let magnitude = |number: &Code| number.below(&zero).then(&zero.with('-', number), number);
        let test = match operator {
            Operator::Add => sum_overflows(b),
            Operator::Subtract => sum_overflows(&zero.with('-', b)),
            _ => !b.is(0) & most.with('/', &magnitude(b)).below(&magnitude(a)),
        };
        faults.push(Fault { test, cause: None, span });
    }
    // Where every case is a fault, the value is never seen.
    let results = results.map(|results| if results.is_empty() { [0].into() } else { results });
    Term::new(Domain::of_numbers(results), Code::tag(Tag::Number), number)
}

/// The results that fit, and whether some may not.
fn results(operator: Operator, left: &Domain, right: &Domain) -> (Option<BTreeSet<i64>>, bool) {
    let Some((lefts, rights)) = left.numbers.as_ref().zip(right.numbers.as_ref()) else {
        let (least, greatest) = right.bounds();
        let divisor = greatest.max(-least);
        let remainders =
            (operator == Operator::Mod && divisor <= 128).then(|| (1 - divisor..divisor).collect());
        return (remainders, !matches!(operator, Operator::Divide | Operator::Div | Operator::Mod));
    };
    let exact = |a: i64, b: i64| match operator {
        Operator::Add => Some(a + b),
        Operator::Subtract => Some(a - b),
        Operator::Multiply | Operator::Power => Some(a * b),
        Operator::Divide | Operator::Div => a.checked_div(b),
        Operator::Mod => a.checked_rem(b),
    };
    let all = lefts.iter().flat_map(|&a| rights.iter().filter_map(move |&b| exact(a, b)));
    let (fitting, others): (BTreeSet<i64>, BTreeSet<i64>) = all.partition(|result| result.abs() <= LARGEST);
    (Some(fitting), !others.is_empty())
}
