//! What a call sees and does, by way of a host that speaks the protocol as it is written.

use serde_json::{Value, json};

use super::{CART, changes, lines, shell, with_shell};
use crate::support::Folder;

const DEPOT: &str = r#"package depot;
    group Crew { attributes: public int load; public symbol mood; public map stops; public Crew mate; relations: public Crew helps; }
    agent Ann memberof Crew {
      initial_beliefs: (current.load = 3); (current.stops("b") = 2); (current.stops("a") = 1.5); (current helps Bob);
      initial_facts: (current.mood = unknown);
      activities: java work(double weight, Crew who, symbol word) { max_duration: 5; class: "test.Code"; when: end; }
      workframes: workframe shift { variables: forone(symbol) said; do { work(2, Bob, said); conclude((current.mood = said), fc: 0); } }
    }
    agent Bob memberof Crew {
      initial_beliefs: (current.load = 7);
      activities: primitive_activity wait() { max_duration: 100; } primitive_activity hurry() { max_duration: 1; }
      workframes:
        workframe watch { detectables: detectable heavy { detect((Ann.load = 9)) then abort; } do { wait(); } }
        workframe help { priority: 1; when (knownval(current.mate = Ann)) do { hurry(); } }
    }"#;

fn depot(script: &str) -> Folder {
    let folder = with_shell("import depot.*;", script);
    folder.write("depot/Crew.b", DEPOT);
    folder
}

fn agent(name: &str) -> Value {
    json!({"concept": name, "kind": "agent", "qualified": format!("depot.{name}")})
}

#[test]
fn a_call_sees_its_arguments_and_what_it_asks_for() {
    let folder = depot(
        r#"ask '{"type":"get","slot":"current.load","believer":"current"}'
           ask '{"type":"get","slot":"Ann.load"}'
           ask '{"type":"get","slot":"depot.Ann.mood"}'
           ask '{"type":"get","slot":{"subject":"Bob","attribute":"load"},"believer":{"concept":"Bob"}}'
           ask '{"type":"get","slot":"Ann helps Bob","believer":"Ann"}'
           say '{"type":"set","slot":"Ann.stops(\"aa\")","value":"new","believer":"Ann"}'
           say '{"type":"set","slot":"Ann.stops(b)","value":null,"believer":"Ann"}'
           ask '{"type":"get","slot":"Ann.stops(\"aa\")","believer":"Ann"}'
           ask '{"type":"find","subject":"Ann","attribute":"stops","believer":"Ann"}'
           ask '{"type":"find","attribute":"helps","key":"Bob","believer":"Ann"}'
           ask '{"type":"members","of":"Crew"}'
           ask '{"type":"concept","name":"Bob"}'
           ask '{"type":"concept","name":"Nobody"}'
           ask '{"type":"time"}'
           ask '{"type":"get","slot":"Ann.loads"}'
           ask '{"type":"get","slot":"load"}'
           ask '{"type":"chance","odds":2}'
           ask '{"type":"choose","options":[]}'"#,
    );
    shell(&folder, "run", &[]).exits(0);
    assert_eq!(lines(&folder, "hellos"), [json!({"type": "hello", "protocol": 1, "classes": ["test.Code"]})]);
    let call = json!({
        "type": "call", "class": "test.Code", "activity": "work", "performer": agent("Ann"), "time": 5,
        "args": {"weight": 2.0, "who": agent("Bob"), "word": null},
        "types": {"weight": "double", "who": "concept", "word": "string"},
    });
    assert_eq!(lines(&folder, "calls"), [call]);
    let answers = lines(&folder, "answers");
    let values = Vec::from_iter(answers.iter().map(|it| it["value"].clone()));
    assert_eq!(
        values[..6],
        [json!(3), json!(null), json!({"unknown": true}), json!(7), json!(true), json!("new")]
    );
    let entry = |attribute, key, value| json!({"subject": agent("Ann"), "attribute": attribute, "key": key, "value": value});
    assert_eq!(
        values[6],
        json!([entry("stops", json!("a"), json!(1.5)), entry("stops", json!("aa"), json!("new"))])
    );
    assert_eq!(values[7], json!([entry("helps", agent("Bob"), json!(true))]));
    assert_eq!(values[8], json!([agent("Ann"), agent("Bob")]));
    assert_eq!(
        (&values[9]["ancestors"][0]["concept"], &values[9]["attributes"]["stops"]),
        (&json!("Crew"), &json!("map"))
    );
    assert_eq!(values[10..12], [json!(null), json!(5)]);
    assert_eq!(answers.len(), 16);
    for (answer, wanted) in
        answers[12..].iter().zip(["did you mean `load`?", "is no slot", "from 0 to 1", "no option"])
    {
        assert!(
            answer["type"] == "refusal" && answer["message"].as_str().unwrap().contains(wanted),
            "{answer}"
        );
    }
}

#[test]
fn its_facts_are_noticed_and_its_beliefs_wake_their_holders() {
    let folder = depot(
        r#"say '{"type":"bind","parameter":"word","value":"a text of its own"}'
           say '{"type":"set","slot":"Ann.load","value":9.0}'
           say '{"type":"set","slot":"Bob.mate","value":"Ann","believer":"Bob"}'
           say '{"type":"set","slot":"Ann.mood","value":null}'"#,
    );
    let run = shell(&folder, "run", &["--json"]).exits(0);
    let wanted = [
        "5 Ann fact Ann.load 9",
        "5 Bob belief Ann.load 9",
        "5 Bob belief Bob.mate Ann",
        "5 Ann fact Ann.mood null",
        "5 Ann belief Ann.mood a text of its own",
    ];
    assert_eq!(changes(&run), wanted);
    let events = run.events();
    assert_eq!(
        events.iter().find(|it| it["event"] == "call").unwrap()["bindings"],
        json!({"word": "a text of its own"})
    );
    // Bob has dropped his wait, and hurried.
    assert_eq!(events.last().unwrap()["time"], 6);
}

#[test]
fn it_comes_at_its_when_once_for_each_value_and_binds_through_a_composite() {
    let model = r#"class Box {} object One instanceof Box {} object Two instanceof Box {}
        agent Ann {
          attributes: public double outer; public double inner;
          initial_beliefs: (current contains One); (current contains Two);
          activities:
            java weigh(Box box, double total) { max_duration: 5; class: "test.Code"; when: start; }
            composite_activity count(double sum) {
              workframes: workframe each {
                variables: collectall(Box) box; when (knownval(current contains box))
                do { weigh(box, sum); conclude((current.inner = sum), fc: 0); }
              }
            }
          workframes: workframe shift { variables: forone(double) kilos; do { count(kilos); conclude((current.outer = kilos), fc: 0); } }
        }"#;
    let folder = with_shell(
        model,
        r#"n=$((${n:-0} + 1)); say "{\"type\":\"bind\",\"parameter\":\"total\",\"value\":$n}""#,
    );
    let run = shell(&folder, "run", &["--json"]).exits(0);
    assert_eq!(changes(&run), ["5 Ann belief Ann.inner 2.0", "5 Ann belief Ann.outer 2.0"]);
    let calls =
        lines(&folder, "calls").into_iter().map(|it| json!([it["time"], it["args"]["box"]["concept"]]));
    assert!(calls.eq([json!([0, "One"]), json!([0, "Two"])]));
}

#[test]
fn a_class_may_be_an_argument_and_a_stub_stays_one() {
    let model = r#"agent Ann {
        activities: java any(string name) { class: name; } java beep() { class: "test.Code"; }
        workframes: workframe shift { do { beep(); any("test.Code"); any("test.Coda"); } } }"#;
    let folder = with_shell(model, "");
    folder.write("scenario.ron", r#"(model: "model.b", stubs: ["test.Code"])"#);
    folder
        .brahms(&["run", ".", "--host", "sh host.sh"])
        .exits(1)
        .says("which no host serves; did you mean `test.Code`?");
    assert!(lines(&folder, "calls").iter().map(|it| &it["activity"]).eq(["any"]));
}

#[test]
fn a_wrong_effect_is_an_error_and_no_other_is_applied() {
    for (effect, wanted) in [
        (
            r#"{"type":"bind","parameter":"after","value":"lots"}"#,
            "binds `after` to \"lots\", which is of the wrong type",
        ),
        (
            r#"{"type":"bind","parameter":"after","value":1.5,"place":"mine.c:7"}"#,
            "it is no `int` (mine.c:7)",
        ),
        (r#"{"type":"bind","parameter":"after","value":18446744073709551615}"#, "is no value of Brahms"),
        (r#"{"type":"bind","parameter":"after","value":[1]}"#, "is no value of Brahms"),
        (r#"{"type":"bind","parameter":"afer","value":1}"#, "did you mean `after`?"),
        (r#"{"type":"bind","parameter":"before","value":1}"#, "was passed a value"),
        (r#"{"type":"set","slot":"Ramp.slope","value":true}"#, "sets `Ramp.slope` to `true`"),
        (r#"{"type":"set","slot":"Cart.location","value":"Ramp"}"#, "wrong type"),
        (r#"{"type":"set","slot":"Rump.slope","value":1}"#, "there is no concept `Rump`"),
        (r#"{"type":"set","slot":"Ramp.slope(1)","value":1}"#, "is no map"),
        (r#"{"type":"set","slot":"Ramp.slope","value":1,"believer":"BaseGroup"}"#, "has no beliefs"),
    ] {
        let folder = with_shell(
            CART,
            &format!(r#"say '{{"type":"set","slot":"Ramp.slope","value":5}}'; say '{effect}'"#),
        );
        let run =
            shell(&folder, "run", &["--json", "--trace", "t.ron"]).exits(1).says("model.b:12:9").says(wanted);
        assert_eq!(changes(&run), [""; 0]);
        assert_eq!(folder.brahms(&["replay", "model.b", "t.ron", "--json"]), run);
    }
}

#[test]
fn no_lint_forgets_what_a_host_may_write() {
    let model = r#"object Lamp instanceof BaseClass {
          attributes: public symbol colour; public boolean lit; initial_facts: (current.colour = red);
          workframes: workframe glow { when (knownval(current.lit = true) and knownval(current.colour = green)) do {} } }
        agent Ann { activities: java flick() { class: "test.Code"; } workframes: workframe shift { do { flick(); } } }"#;
    let folder = with_shell(model, "");
    let formula = ["--json", "-p", "eventually fact (Lamp.lit = true)"];
    assert_eq!(folder.brahms(&[&["check", "model.b"], &formula[..]].concat()).json()["warnings"], 3);
    assert_eq!(shell(&folder, "check", &formula).json()["warnings"], 0);
}
