//! What went wrong at a token, and how to say it.

use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;

use super::token::Source;
use crate::lexer::{Kind, Token};
use crate::{Diagnostic, one_of, suggest};

const MOST_ALTERNATIVES_IN_A_MESSAGE: usize = 5;

#[derive(Debug)]
pub struct Failure {
    /// The index of the token.
    at: usize,
    expected: Vec<&'static str>,
    /// A better account than "expected this, found that".
    problem: Option<Box<Diagnostic>>,
}

impl Failure {
    pub fn expected(at: usize, expected: Vec<&'static str>) -> Self {
        Self { at, expected, problem: None }
    }

    pub fn problem(at: usize, problem: Diagnostic) -> Self {
        Self { at, expected: Vec::new(), problem: Some(Box::new(problem)) }
    }

    /// The message, unless the lexer has already given the cause.
    pub fn explain(self, source: &Source<'_>) -> Option<Diagnostic> {
        let at_end = self.at >= source.tokens.len();
        if source.is(self.at - usize::from(at_end && self.at > 0), Kind::Invalid) {
            return None;
        }
        if let Some(problem) = self.problem {
            return Some(*problem);
        }
        let (found, span) = (source.word(self.at), source.span(self.at));
        if let Some((message, hint)) = familiar_slip(found, &self.expected) {
            return Some(Diagnostic::error(message).with_label(span, "").with_hint(hint));
        }
        let shown = if at_end { "the end".to_owned() } else { format!("`{found:.60}`") };
        let wanted = one_of(self.expected.iter().copied());
        let unexpected = format!("unexpected {}", shown.trim_start_matches("the "));
        let (message, hint) = match self.expected.len() {
            0 => (unexpected, None),
            1..=MOST_ALTERNATIVES_IN_A_MESSAGE => (format!("expected {wanted}, found {shown}"), None),
            _ => (unexpected, Some(format!("expected {wanted}"))),
        };
        let expects_a_verb = self.expected.contains(&"believes");
        let likely = suggest(found, self.expected).map(|likely| format!("did you mean `{likely}`?"));
        let hint = formula_hint(source, self.at, expects_a_verb).map(str::to_owned).or(hint);
        Some(
            Diagnostic::error(message)
                .with_label(span, if at_end { "after this" } else { "" })
                .with_optional_hint(likely.or(hint)),
        )
    }
}

/// For a formula written as another tool would take it. Its first word has been read as a performer's name.
fn formula_hint(source: &Source<'_>, at: usize, expects_a_verb: bool) -> Option<&'static str> {
    let before = |distance| at.checked_sub(distance).map_or("", |at| source.word(at));
    let test = "a test says whose store it reads: write `fact (a.x = 1)` or `A believes (a.x = 1)`";
    Some(match (before(1), source.word(at)) {
        _ if !expects_a_verb && (before(1), source.word(at)) != ("time", "from") => return None,
        (_, "=" | "!=" | "<" | "<=" | ">" | ">=") => test,
        _ if before(2) == "." => test,
        ("probability", "(") | ("expected", "time") | ("time", "from") => {
            "a query cannot be part of a formula; to make a property of it, add a bound such as `>= 0.9`"
        }
        ("X" | "next", _) => "there is no next operator; `within 0 (F)` means later in the same instant",
        ("G" | "F", _) => "write `always` for `G`, and `eventually` for `F`",
        _ => return None,
    })
}

/// A message and a hint for a slip that "expected this" would not explain.
fn familiar_slip(found: &str, expected: &[&str]) -> Option<(String, &'static str)> {
    // A formula has `or` and its like, so there they are only misplaced.
    if expected.contains(&"a formula") {
        return None;
    }
    let hint = match found {
        "==" => return Some(("Brahms has no `==`".into(), "compare with `=`")),
        "or" | "||" => "write a frame for each alternative; in a formula, put `or` between whole atoms",
        "&&" => "write `and` between whole conditions: `knownval(a.x = 1) and knownval(a.y = 2)`",
        "and" if expected.contains(&")") => {
            return Some((
                "`and` joins whole conditions, not tests".into(),
                "close the bracket first: `knownval(a.x = 1) and knownval(a.y = 2)`",
            ));
        }
        "if" | "else" => "put the condition in the `when(...)` of a frame",
        "%" => "write `mod`",
        "import" | "jimport" | "package" if expected.contains(&"agent") => {
            return Some((
                format!("this `{found}` comes too late"),
                "the order is package, imports, concepts",
            ));
        }
        "thoughtframe" if expected.contains(&"workframe") => {
            return Some(("a thoughtframe among the workframes".into(), "put `thoughtframes:` before it"));
        }
        "workframe" if expected.contains(&"thoughtframe") => {
            return Some(("a workframe among the thoughtframes".into(), "put `workframes:` before it"));
        }
        "'" => return Some(("strings take double quotes".into(), "write `\"` in place of `'`")),
        _ => return None,
    };
    Some((format!("Brahms has no `{found}`"), hint))
}

impl<'a> Error<'a, &'a [Token]> for Failure {
    fn merge(mut self, other: Self) -> Self {
        for expected in other.expected {
            if !self.expected.contains(&expected) {
                self.expected.push(expected);
            }
        }
        self.problem = self.problem.or(other.problem);
        self
    }
}

impl<'a> LabelError<'a, &'a [Token], DefaultExpected<'a, Token>> for Failure {
    fn expected_found<E: IntoIterator<Item = DefaultExpected<'a, Token>>>(
        _: E,
        _: Option<MaybeRef<'a, Token>>,
        span: SimpleSpan,
    ) -> Self {
        Self::expected(span.start, Vec::new())
    }
}

impl<'a> LabelError<'a, &'a [Token], &'static str> for Failure {
    fn expected_found<E: IntoIterator<Item = &'static str>>(
        labels: E,
        _: Option<MaybeRef<'a, Token>>,
        span: SimpleSpan,
    ) -> Self {
        Self::expected(span.start, labels.into_iter().collect())
    }

    fn label_with(&mut self, label: &'static str) {
        if !self.expected.is_empty() {
            self.expected = vec![label];
        }
    }
}
