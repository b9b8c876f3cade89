//! A snapshot of each message, beside the text that causes it.

use brahms_syntax::{
    Colour, Diagnostic, FileId, SourceMap, parse_model, parse_properties, parse_question, render_all,
};

fn report(path: &str, parse: fn(&SourceMap, FileId) -> Vec<Diagnostic>, texts: &[&[u8]]) -> String {
    let case = |bytes: &&[u8]| {
        let mut sources = SourceMap::default();
        let file = sources.add_bytes(path, bytes);
        let errors = parse(&sources, file);
        assert!(!errors.is_empty(), "no error in {}", sources.text(file));
        let text = sources.text(file).replace('\0', "\\0");
        format!("----- {path}\n{text}\n-----\n{}\n", render_all(&errors, &sources, Colour::Plain))
    };
    texts.iter().map(case).collect()
}

fn models(texts: &[&[u8]]) -> String {
    report("model.b", |sources, file| parse_model(sources, file).1, texts)
}

fn in_a_workframe(insides: &[&str]) -> String {
    let wrap = |inside| format!("agent A {{ workframes: workframe w {{\n  {inside}\n}} }}");
    insides.iter().map(|inside| models(&[wrap(inside).as_bytes()])).collect()
}

macro_rules! snapshot {
    ($text:expr) => {
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!($text) })
    };
}

#[test]
fn tokens() {
    snapshot!(models(&[
        b"agent A { display: \"open;\n}",
        b"agent A {} /* open",
        b"agent Ren\xe9e {} // caf\xe9",
        b"agent A { display: \"caf\xe9\"; }",
        "agent A { display: “A”; }".as_bytes(),
        b"agent A { display: 'A'; }",
        b"a\0g\0e\0n\0t\0",
        b"agent A { cost: 10m; time_unit: 99999999999999999999; }",
    ]));
}

#[test]
fn declarations() {
    snapshot!(models(&[
        b"agnet A {}",
        b"agent A extends B {}",
        b"object Crate {}",
        b"agent A {}\nimport p.*;",
        b"import p.;",
        b"agent A {\n  location: Dock\n  attributes public int x;\n}",
        b"agent A { atributes: public int x; }",
        b"agent A { attributes: public x; }",
        b"agent A { workframe w { do {} } }",
        b"agent A { workframes: thoughtframe t { do {} } thoughtframes: workframe w { do {} } }",
        b"agent A { activities: primitive_activty rest() {} }",
        b"agent A { activities: communicate tell() { about: sent(current.x); } }",
        b"agent A {\n  location: Dock;\nagent B {}",
        b"agent A {\n  initial_beliefs: (current.x = 1);\nagent B {}",
        b"agent A { workframes:\n  workframe one { do { rest(); }\n  workframe two { do {} }\n}",
        b"agent A {} }",
        b"agent A { location:",
    ]));
}

#[test]
fn frames() {
    snapshot!(in_a_workframe(&[
        "when(knownval(current.x == 1)) do {}",
        "when(knownval(current.x = 1) or knownval(current.x = 2)) do {}",
        "when(knownval(current.x = 1) && knownval(current.y = 2)) do {}",
        "when(knownval(current.x = 1 and current.y = 2)) do {}",
        "when(knowval(current.x = 1)) do {}",
        "when(knownval(current.x = 1) do {}",
        "variables: forall(Cooks) cook; do {}",
        "detectables: detectable d { detect((current.x = 1)) then stop; } do {}",
        "do { if (current.x = 1) { rest(); } }",
        "do { int cups = 2; cups = 3; pot.pour(cups); }",
        "do { conclud((current.x = 1)); }",
        "do { conclude(current.x = 1); }",
        "do { conclude((current.x = current.y % 2)); conclude((current.x = )); rest(; }",
    ]));
}

#[test]
fn properties() {
    let files: &[&[u8]] = &[
        b"proprety p: true;\nproperty q: always;\nquery r: max probabilty (true);",
        b"let a = Robot belives (Robot.x = 1);\nassume time < 25:00\nproperty p: deadlock;;",
    ];
    let formulas: &[&[u8]] =
        &[b"", b"always (true", b"within 17:00 (true)", b"time = 5 minutes", b"true and && x"];
    let lone = |sources: &SourceMap, file| parse_question(sources, file).err().unwrap_or_default();
    snapshot!(
        report("model.props", |sources, file| parse_properties(sources, file).1, files)
            + &report("-p", lone, formulas)
    );
}

#[test]
fn a_line_too_long_to_quote_is_only_located() {
    let text = format!("{} agent", " ".repeat(5000));
    assert!(models(&[text.as_bytes()]).ends_with("found the end\n  at model.b:1:5002: after this\n\n"));
}
