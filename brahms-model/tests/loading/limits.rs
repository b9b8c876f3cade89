//! Input at a limit loads on a test thread's small stack, and input past it gets one error.

use brahms_model::load::properties_from_text;

use crate::{messages, model};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[track_caller]
fn check(limit: usize, text: impl Fn(usize) -> String, refusal: &str) {
    assert_eq!(messages(&text(limit)), [""; 0]);
    for size in [limit + 1, 10_000] {
        let messages = messages(&text(size));
        assert!(matches!(&messages[..], [only] if only.contains(refusal)), "{size}: {messages:?}");
    }
}

#[test]
fn ancestors() {
    let chain =
        |ancestors| lines(ancestors - 1, |n| format!("class C{} extends C{n} {{}}", n + 1)) + "class C0 {}";
    check(256, chain, "more than 256 ancestors");
}

fn composite(name: usize, calls: &str) -> String {
    format!("composite_activity c{name}() {{ workframes: workframe w {{ do {{ {calls} }} }} }}")
}

#[test]
fn composite_calls() {
    let chain = |depth| {
        let links = lines(depth, |n| composite(n, &format!("c{0}(); c{0}();", n + 1)));
        format!(
            "agent A {{ activities: {links} primitive_activity c{depth}() {{}} workframes: workframe w {{ do {{ c0(); }} }} }}"
        )
    };
    check(64, chain, "more than 64 deep");
}

#[test]
fn composite_calls_that_only_overriding_chains_together() {
    // The group's even links and the agent's odd ones are each one call deep where they are written.
    let chain = |depth: usize| {
        let link = |n: usize| composite(n, &format!("c{}();", n + 1));
        let plain = |n: usize| format!("primitive_activity c{n}() {{}}");
        let group =
            |parity| lines(depth + 1, |n| if n % 2 == parity && n < depth { link(n) } else { plain(n) });
        let odd = lines(depth, |n| if n % 2 == 1 { link(n) } else { String::new() });
        format!(
            "group G {{ activities: {} workframes: workframe w {{ do {{ c0(); }} }} }}
             agent A memberof G {{ activities: {odd} }}",
            group(0)
        )
    };
    check(64, chain, "more than 64 deep");
}

#[test]
fn long_cycles() {
    let next = |n| (n + 1) % 20_000;
    let cases = [
        (lines(20_000, |n| format!("group G{n} memberof G{} {{}}", next(n))), "`G0` inherits from itself"),
        (
            lines(20_000, |n| format!("area A{n} instanceof City partof A{} {{}}", next(n))),
            "`A0` is part of itself",
        ),
        (
            format!(
                "agent A {{ activities: {} }}",
                lines(20_000, |n| composite(n, &format!("c{}();", next(n))))
            ),
            "`c0` calls itself",
        ),
    ];
    for (text, refusal) in cases {
        assert_eq!(messages(&text), [refusal]);
    }
}

#[test]
fn lists() {
    let frame =
        |inside: String| format!("agent A {{ thoughtframes: thoughtframe t {{ {inside} do {{}} }} }}");
    check(
        1000,
        |count| frame(format!("variables: {}", lines(count, |n| format!("(int) x{n};")))),
        "1000 variables",
    );
    check(1000, |count| frame(format!("when({})", vec!["(1 = 1)"; count].join(" and "))), "1000 conditions");
}

#[test]
fn the_deepest_expression() {
    let sum = format!("{}1{}{}", "-(".repeat(58), " + A.n".repeat(198), ")".repeat(58));
    let text = format!(
        "agent A {{ attributes: int n; thoughtframes: thoughtframe t {{ do {{ conclude((A.n = {sum})); }} }} }}"
    );
    assert_eq!(messages(&text), [""; 0]);
}

#[test]
fn a_crowded_start() {
    let crowd = |agents| {
        let members = lines(agents, |n| format!("agent A{n} memberof G {{}}"));
        format!("area Hall instanceof Building {{}} group G {{ location: Hall; }} {members}")
    };
    assert_eq!(messages(&crowd(10_000)), [""; 0]);
    assert!(messages(&crowd(10_001))[0].starts_with("`Hall` is too crowded"));
}

#[test]
fn statements_times_instances() {
    let statements = lines(4000, |n| format!("(current.m({n}) = 0);"));
    let members = lines(4000, |n| format!("agent A{n} memberof G {{}}"));
    let text = format!("group G {{ attributes: map m; initial_beliefs: {statements} }} {members}");
    assert_eq!(messages(&text), ["the instances have more than 10000000 initial statements in all"]);
}

#[test]
fn members_of_a_group_share_everything() {
    let members = lines(20_000, |n| format!("agent A{n} memberof G {{}}"));
    let model = model(&format!("group G {{ workframes: workframe w {{ do {{}} }} }} {members}"));
    assert_eq!((model.performers().count(), model.behaviours.len(), model.frames.len()), (20_000, 1, 1));
}

#[test]
fn the_number_of_messages() {
    let messages = messages(&lines(5000, |n| format!("agent A{n} memberof Missing{n} {{}}")));
    assert_eq!(messages[100..], ["there are more than 100 errors; the rest are left out"]);
}

#[test]
fn formulas_that_grow_as_they_are_written_out() {
    let mut model = model(&lines(100, |n| format!("agent A{n} {{}}")));
    let lets = |count, body: fn(usize) -> String| {
        format!(
            "let f0 = true; {} property p: f{count};",
            lines(count, |n| format!("let f{} = {};", n + 1, body(n)))
        )
    };
    assert!(properties_from_text(&mut model, &lets(250, |n| format!("not f{n}"))).is_ok());
    let cases = [
        (lets(10_000, |n| format!("not f{n}")), "nested more than 512 deep"),
        (lets(100, |n| format!("f{n} or f{n}")), "more than 1000000 parts"),
        (format!("property p: {} true;", "forall x in Agent: ".repeat(9)), "more than 1000000 parts"),
    ];
    for (text, refusal) in cases {
        let errors = properties_from_text(&mut model, &text).unwrap_err();
        assert!(errors.contains(refusal) && errors.matches("Error").count() == 1, "{errors}");
    }
}

#[test]
fn constant_durations() {
    let cases = [
        ("max_duration: #;", "1"),
        ("random: true; min_duration: #; max_duration: seconds;", "A.n"),
        ("max_duration: seconds;", "#"),
        ("max_duration: seconds;", "#.5"),
        ("random: true; min_duration: seconds; max_duration: 5;", "#"),
    ];
    for (fields, argument) in cases {
        let text = format!(
            "agent A {{ attributes: int n; activities: primitive_activity nap(long seconds) {{ {fields} }}
               workframes: workframe w {{ do {{ nap({argument}); }} }} }}"
        );
        assert_eq!(messages(&text.replace('#', "1000000000000")), [""; 0]);
        assert_eq!(
            messages(&text.replace('#', "1000000000001")),
            ["`nap` is longer than 1000000000000 seconds"]
        );
    }
}
