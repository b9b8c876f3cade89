//! Input at a limit parses on a test thread's small stack, and input past it is refused.

use brahms_syntax::limits::{MAX_BRACKET_DEPTH, MAX_DIAGNOSTICS, MAX_FILE_BYTES, MAX_OPERATOR_DEPTH};
use brahms_syntax::{SourceMap, parse_model, parse_question};

fn model_errors(text: String) -> Vec<String> {
    let mut sources = SourceMap::default();
    let file = sources.add("model.b", text);
    parse_model(&sources, file).1.into_iter().map(|error| error.message).collect()
}

fn formula_errors(text: String) -> Vec<String> {
    let mut sources = SourceMap::default();
    let file = sources.add("-p", text);
    parse_question(&sources, file).err().into_iter().flatten().map(|error| error.message).collect()
}

#[test]
fn brackets() {
    let nest =
        |open: &str, inside: &str, close: &str, depth| open.repeat(depth) + inside + &close.repeat(depth);
    let shapes: [&dyn Fn(usize) -> Vec<String>; 3] = [
        &|depth| formula_errors(nest("(", "true", ")", depth)),
        &|depth| model_errors(format!("agent A {{ cost: {}; }}", nest("(", "1", ")", depth - 1))),
        &|depth| {
            model_errors(format!(
                "agent A {{ {} }}",
                nest("activities: composite_activity c() {", "", "}", depth - 1)
            ))
        },
    ];
    for errors in shapes {
        assert_eq!(errors(MAX_BRACKET_DEPTH), [""; 0]);
        for depth in [MAX_BRACKET_DEPTH + 1, 50_000] {
            assert_eq!(errors(depth), ["brackets are nested more than 64 deep"]);
        }
    }
}

#[test]
fn operator_chains() {
    let check = |link: &str, errors: fn(String) -> Vec<String>| {
        assert_eq!(errors(link.repeat(MAX_OPERATOR_DEPTH)), [""; 0], "{link}");
        assert_eq!(errors(link.repeat(50_000)), ["this has more than 256 operators in a row"], "{link}");
    };
    for link in ["not ", "true and ", "true -> ", "true until ", "forall x in G: ", "within 1 "] {
        check(link, |chain| formula_errors(chain + "true"));
    }
    for link in ["- ", "1 + "] {
        check(link, |chain| model_errors(format!("agent A {{ cost: {chain}1; }}")));
    }
}

#[test]
fn chains_add_up_through_brackets_but_not_side_by_side() {
    let chain = " and true".repeat(200);
    assert_eq!(formula_errors(format!("(true{chain}){chain}")).len(), 1);
    assert_eq!(formula_errors(format!("(true{chain}) or (true{chain})")), [""; 0]);
}

#[test]
fn size_and_number_of_errors() {
    assert_eq!(model_errors(" ".repeat(MAX_FILE_BYTES + 1)), ["`model.b` is larger than 64 MiB"]);
    assert_eq!(model_errors("agent;\n".repeat(10_000)).len(), MAX_DIAGNOSTICS + 1);
}
