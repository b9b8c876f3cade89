//! Precedence and grouping, shown with every bracket written out.

use brahms_syntax::ast::{Expression, ExpressionKind};
use brahms_syntax::property_ast::{Formula, FormulaKind, QuestionKind};
use brahms_syntax::{SourceMap, parse_question, parse_test};

fn expression(sources: &SourceMap, tree: &Expression) -> String {
    match &tree.kind {
        ExpressionKind::Negate(operand) => format!("(-{})", expression(sources, operand)),
        ExpressionKind::Binary(operator, sides) => {
            format!("({} {operator:?} {})", expression(sources, &sides[0]), expression(sources, &sides[1]))
        }
        ExpressionKind::Path { .. } => sources.snippet(tree.span).to_owned(),
        literal => format!("{literal:?}"),
    }
}

fn formula(sources: &SourceMap, tree: &Formula) -> String {
    match &tree.kind {
        FormulaKind::Prefix(prefix, operand) => format!("({prefix:?} {})", formula(sources, operand)),
        FormulaKind::Binary(connective, sides) => {
            format!("({} {connective:?} {})", formula(sources, &sides[0]), formula(sources, &sides[1]))
        }
        FormulaKind::Quantified { quantifier, body, .. } => {
            format!("({quantifier:?} {})", formula(sources, body))
        }
        _ => sources.snippet(tree.span).to_owned(),
    }
}

#[test]
fn expressions_group_left_and_a_sign_binds_tightest() {
    let cases = [
        ("a - b - c", "((a Subtract b) Subtract c)"),
        ("a + b * c ^ d ^ e", "(a Add (b Multiply ((c Power d) Power e)))"),
        ("-a ^ b", "((-a) Power b)"),
        ("a.n +1 div (b mod c)", "(a.n Add (Integer(1) Div (b Mod c)))"),
        ("a.m(k) / 015L - 2.50", "((a.m(k) Divide Integer(15)) Subtract Double(2.5))"),
        (r#""a\"\n\\C:\x""#, r#"String("a\"\n\\C:\\x")"#),
    ];
    for (text, shape) in cases {
        let mut sources = SourceMap::default();
        let file = sources.add("test", text);
        assert_eq!(expression(&sources, &parse_test(&sources, file).unwrap().left), shape);
    }
}

#[test]
fn formulas_group_as_the_manual_says() {
    let cases = [
        ("not a until b and c", "(((Not a) Until b) And c)"),
        ("a until b unless c U d", "(a Until (b Unless (c Until d)))"),
        ("a or b && c -> d -> e", "((a Or (b And c)) Implies (d Implies e))"),
        ("a <-> b <-> c -> d", "((a Iff b) Iff (c Implies d))"),
        ("[]<>!a || within 1m30s b", "((Always (Eventually (Not a))) Or (Within(90) b))"),
        ("a and not forall x in G: b or c", "(a And (Not (ForAll (b Or c))))"),
        ("whenever (a) (b) and time >= 17:00", "((a Whenever b) And time >= 17:00)"),
        ("time idle or fact does until", "(time idle Or fact does until)"),
    ];
    for (text, shape) in cases {
        let mut sources = SourceMap::default();
        let file = sources.add("test", text);
        let QuestionKind::Formula(parsed) = parse_question(&sources, file).unwrap().kind else {
            panic!("{shape}")
        };
        assert_eq!(formula(&sources, &parsed), shape);
    }
}
