//! A snapshot of each message, beside the text that causes it.

use brahms_model::load::{
    Assignment, MemorySources, Questions, Settings, load_model, load_properties, load_propositions,
};
use brahms_syntax::{Colour, Diagnostic, SourceMap, render_all};

/// What most cases are about. It is a file of its own, so that a snapshot shows only the case.
const CAST: &str = "
area Dock instanceof Building {}
class Crate { attributes: public double weight; }
class Barrel extends Crate { attributes: public int litres; }
object Box instanceof Crate {}
group Empty {}
group Staff {
  location: Dock;
  attributes: public int count; public boolean busy; public symbol mood; public map tally;
  relations: public Crate owns;
  initial_beliefs: (current.count = 1); (current.mood = cheerful);
  activities:
    primitive_activity rest(int seconds) { max_duration: seconds; }
    get lift(Crate crate) { items: crate; }
    primitive_activity sort(Crate crate) {}
    primitive_activity sort(int count) {}
}
agent Ada memberof Staff {}";

fn shown(title: &str, diagnostics: &[Diagnostic], map: &SourceMap) -> String {
    assert!(!diagnostics.is_empty(), "nothing is said of {title}");
    format!("----- {title}\n-----\n{}\n", render_all(diagnostics, map, Colour::Plain))
}

fn files(entry: &str, files: &[(&str, &str)], settings: &Settings) -> String {
    let sources = MemorySources::from_iter(files.iter().copied().chain([("Staff.b", CAST)]));
    let mut map = SourceMap::default();
    let diagnostics = load_model(&sources, entry.as_ref(), settings, &mut map).1;
    let title: Vec<String> = files.iter().map(|(path, text)| format!("{path}\n{text}")).collect();
    shown(&title.join("\n----- "), &diagnostics, &map)
}

fn models(wrap: fn(&str) -> String, texts: &[&str]) -> String {
    texts.iter().map(|text| files("model.b", &[("model.b", &wrap(text))], &Settings::default())).collect()
}

fn with_the_cast(text: &str) -> String {
    format!("import Staff;\n{text}")
}

fn in_an_agent(text: &str) -> String {
    format!("agent Ben memberof Staff {{\n  {text}\n}}")
}

fn in_a_workframe(text: &str) -> String {
    format!("agent Ben memberof Staff {{ workframes: workframe w {{\n  {text}\n}} }}")
}

fn properties(texts: &[&str]) -> String {
    let case = |text: &&str| {
        let mut map = SourceMap::default();
        let questions = match text.contains(';') {
            true => Questions { file: Some(map.add("model.props", *text)), ..Questions::default() },
            false => Questions { formulas: vec![text.to_string()], ..Questions::default() },
        };
        shown(text, &load_properties(&mut crate::model(CAST), &questions, &mut map).1, &map)
    };
    texts.iter().map(case).collect()
}

macro_rules! snapshot {
    ($text:expr) => {
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!($text) })
    };
}

#[test]
fn imports() {
    let cases: [(&str, &[(&str, &str)]); 7] = [
        ("missing.b", &[]),
        ("docs", &[("docs/notes.txt", "")]),
        ("m/model.b", &[("m/model.b", "package depot.staff;")]),
        ("model.b", &[("model.b", "import depot.*;\nimport Staf;\nagent A memberof G {")]),
        (
            "model.b",
            &[("model.b", "import p.*; agent B memberof q.G {}"), ("p/G.b", "package p; group G {}")],
        ),
        (
            "model.b",
            &[
                ("model.b", "import p.*; import q.*; agent A memberof G {}"),
                ("p/G.b", "package p; group G {}"),
                ("q/G.b", "package q; group G {}"),
            ],
        ),
        ("model.b", &[("model.b", "import Staff; agent Ada {}")]),
    ];
    snapshot!(cases.map(|(entry, texts)| files(entry, texts, &Settings::default())).concat());
}

#[test]
fn concepts() {
    snapshot!(models(
        with_the_cast,
        &[
            "agent Ben memberof Staf { initial_beliefs: (current.count = 1); }",
            "agent Ben memberof Crate {}\nobject Lid instanceof Crate partof Dock {}",
            "group A memberof B {}\ngroup B memberof A {}",
            "area Loft instanceof Building partof Loft {}",
            "area Loft instanceof Building { initial_beliefs: }",
            "agent Ben { locaton: Dock; display: Ben; cost: -1; resource: yes; }",
            "agent Ben { location: Box; location: Dock, Dock; }\nagent Cy { location: 3, 4; }",
            "path Ramp { area1: Dock; distance: 1.5; }\npath Ramp {}",
            "path Ramp { area1: Dock; area2: Dock; distance: 1000000000001; }",
            "class C { attributes: public integer n; public bolean b; public Ada who; relations: public int n; }",
            "class C { relations: public int size; activities: get g(relation(C) r) { items: Box; } }",
        ]
    ));
}

#[test]
fn initial_statements() {
    snapshot!(models(
        in_an_agent,
        &[
            "initial_beliefs: (current.cuont = 1); (current.height = 2); (count = 1);",
            "initial_beliefs: (current.count = true); (current.count > 1); (current.count = 1 + 1);",
            "initial_beliefs: (current.count = 9223372036854775808); (current.count = 10000000000000000000.0);",
            "initial_facts: (current.owns = Box); (current count Box); (current owns); (current owns unknown);",
            "initial_facts: (current.tally = 1); (current.count(1) = 1); (current.tally(1.5) = 1);",
        ]
    ));
}

#[test]
fn activities() {
    snapshot!(
        models(
            in_an_agent,
            &[
                "activities: move walk() { max_duraton: 5; }",
                "activities: primitive_activity nap() { max_duration: current.count; min_duration: 1.5; random: 1; }",
                "activities: put drop() { items: Box; when: later; }",
                "activities: primitive_activity nap(int n, int n) {} move nap(int a, int b) { location: Dock; }",
                "activities: create_object make() { action: new; source: Ada; destination: Box; }",
                "activities: create_agent hire(Group g) { memberof: Crate, g; }",
                "activities: java say(string text) { class: \"brahms.base.system.PrintlnActivity\"; }",
                "activities: broadcast shout() { about: send(3), send(Ada = 1); }",
                "activities: composite_activity c() { max_duration: 1; workframes: workframe w { do { c(); } } }",
            ]
        ) + &models(
            str::to_owned,
            &["group G { activities:
  primitive_activity b() {}
  composite_activity a() { workframes: workframe w { do { b(); } } }
  workframes: workframe w { do { a(); } } }
agent A memberof G { activities: composite_activity b() { workframes: workframe w { do { a(); } } } }"]
        )
    );
}

#[test]
fn guards() {
    snapshot!(models(
        in_a_workframe,
        &[
            "repeat: true;",
            "when((current.busy) and known(current.count = 1)) do {}",
            "when((current.count = \"one\") and (current.busy = True) and (current.tally > 1)) do {}",
            "when((current.count-1 > 0) and (current.count + current.busy = 2)) do {}",
            "variables: forone(int) n; when((n-1 = 0) and (n.size = 1) and (Ada.location.size = 1)) do {}",
            "variables: forone(int) n; forone(Crate) n; forone(int) limit; when((current.count > limit)) do {}",
            "when((<Crate>.weight = 1) and (current.count = ?) and (Agent.location = Dock)) do {}",
            "detectables: detectable d { when(101) detect((Box.weight), bc: 5); } do {}",
        ]
    ));
}

#[test]
fn steps() {
    snapshot!(
        models(
            in_a_workframe,
            &[
                "do { rset(1); println(\"hello\"); }",
                "do { rest(); rest(true); sort(\"mail\"); lift(Bx); delete 3; }",
                "do { conclude((current.busy = true), bc: 101, fc: 1, fc: 2); }",
            ]
        ) + &models(
            in_an_agent,
            &["thoughtframes: thoughtframe t { do { rest(1); } } thoughtframe t { do {} }"]
        )
    );
}

#[test]
fn errors_of_both_kinds_come_in_one_pass_and_none_follows_from_another() {
    snapshot!(models(
        str::to_owned,
        &["agent Ben memberof Staff {
  attributes: public int age = 3; public int height
  activities: primitive_activity nap( { max_duration: 1; }
  workframes: workframe w {
    when(knownval(current.age > 1) and knownval(current.hieght > 1))
    do { nap(); rest(Box); }
  }
}"]
    ));
}

#[test]
fn warnings() {
    snapshot!(
        models(
            in_a_workframe,
            &[
                "variables: forone(Crate) c; when((Crate.weight > 1) and (c.litres > 1) and (current.mood < glum)) do {}",
                "variables: forone(int) n; do { lift(Dock); conclude((current.tally(n-1) = 0)); }",
            ]
        ) + &models(
            with_the_cast,
            &[
                "agent Ben memberof Staff { initial_beliefs: (current.count != 1); activities: move go() { location: Box; } }",
                "group Keen { initial_beliefs: (Ada.count = 1); workframes: workframe w { do {} } }
group Slow { initial_beliefs: (Ada.count = 2); workframes: workframe w { do {} } }
agent Ben memberof Keen, Slow {}
agent Cy memberof Keen, Slow { display: \"Cy\"; }",
                "agent Ben { initial_facts: (Box.weight = 1); }\nagent Cy { initial_facts: (Box.weight = 2); }",
                "group Keen { attributes: Agent last; initial_facts: (Cy.last = current); }
agent Ben memberof Keen {} agent Cy memberof Keen {}",
            ]
        )
    );
}

#[test]
fn settings() {
    let texts = [
        "Ada.count",
        "Ada.count=",
        "Adda.count=1",
        "Ada.cont=1",
        "Ada.count=yes",
        "Ada.mood=cheerfull",
        "Ada.busy=true",
        "Ada.location=Box",
    ];
    let case = |text| {
        let settings = Settings { set: vec![Assignment::new("--set", text)], ..Settings::default() };
        files("Staff.b", &[], &settings).replacen('\n', &format!("{text}\n"), 1)
    };
    snapshot!(texts.map(case).concat());
}

#[test]
fn formulas() {
    let mut map = SourceMap::default();
    let questions =
        Questions { formulas: vec!["p -> Ada idle".into(), "race free".into()], ..Questions::default() };
    let with_no_model = shown(
        "p -> Ada idle, and race free, with no model",
        &load_propositions(&questions, &mut map).1,
        &map,
    );
    snapshot!(
        properties(&[
            "Adda idle or Dock idle or Ada.count idle",
            "Ada does rset",
            "Ada believes (current.mood = cheerfull) or fact (Ada.mood = bored)",
            "fact (current.busy = true)",
            "always Ada or finishd or terminates",
            "within 5 (eventually settled) or whenever (always settled) (true)",
            "<<Ada>> max time from (settled) to (always finished)",
            "forall x in Ada: x idle",
            "forall x in Empty: x idle",
            "let settled = true; let a = b; let b = true; let b = false;",
            "property p: Ada idle and;\nproperty q: Ben idle;\nproperty q: true;",
        ]) + &with_no_model
    );
}
