//! `check`, the forms of MODEL, `scenario.ron`, and files as people save them.

use serde_json::json;

use crate::support::Folder;

const MODEL: &str = "// Café porter\nagent Porter {\n  attributes: public int pace; public boolean done;\n  \
initial_beliefs: (current.pace = 40);\n  activities: primitive_activity walk(int n) { max_duration: n; }\n  \
workframes: workframe fetch { do { walk(current.pace); conclude((current.done = true)); } }\n}\n";
const PROPERTIES: &str = "// Café\nproperty prompt: within 1m (fact (Porter.done = true));\n";
const SCENARIO: &str = "// Café\n(\n    model: \"model.b\",\n    properties: \"model.props\",\n    start: \"12:00\",\n    \
seed: 7,\n    set: { \"Porter.pace\": \"50\" },\n)\n";

fn end_time(folder: &Folder, arguments: &[&str]) -> serde_json::Value {
    folder.brahms(&[&["run", "--json", "--quiet"], arguments].concat()).exits(0).events()[1]["time"].clone()
}

fn scenario_folder() -> Folder {
    let folder = Folder::with_model(MODEL);
    folder.write("model.props", PROPERTIES);
    folder.write("scenario.ron", SCENARIO);
    folder
}

#[test]
fn a_model_has_four_forms() {
    let folder = scenario_folder();
    folder.write("bare/porter.b", MODEL);
    for (model, time) in [("scenario.ron", 50), (".", 50), ("model.b", 40), ("bare", 40)] {
        assert_eq!(end_time(&folder, &[model]), time, "{model}");
    }
}

#[test]
fn options_win_over_the_scenario() {
    let folder = scenario_folder();
    assert_eq!(end_time(&folder, &[".", "--set", "Porter.pace=9"]), 9);
    assert_eq!(end_time(&folder, &[".", "--until", "12:00:30"]), 30);
    folder.brahms(&["run", "."]).says("12:00:50").says("seed 7");
    folder.brahms(&["run", ".", "--seed", "8"]).says("seed 8");
    let names = |arguments: &[&str]| {
        let report = folder.brahms(&[&["sample", ".", "--runs", "1", "--json"], arguments].concat()).json();
        report["results"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(&[]), ["prompt"]);
    assert_eq!(names(&["-p", "true"]), ["p1"]);
    assert_eq!(names(&["-p", "true", "--props", "model.props"]), ["prompt", "p1"]);
}

#[test]
fn files_as_people_save_them_give_the_same_run() {
    let results = |folder: &Folder, model: &str| {
        (folder.brahms(&["run", model]).exits(0), folder.brahms(&["sample", model, "--runs", "2"]).exits(0))
    };
    let clean = results(&scenario_folder(), ".");
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    let savings: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes),
        |text| text.replace("  ", "\t").into(),
        |text| text.trim_end().into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
    ];
    for save in savings {
        let folder = Folder::new();
        for (name, text) in [("model.b", MODEL), ("model.props", PROPERTIES), ("scenario.ron", SCENARIO)] {
            folder.write(&format!("Mes modèles (2)/{name}"), save(text));
        }
        assert_eq!(results(&folder, "Mes modèles (2)"), clean);
    }
}

#[test]
fn bad_input_gives_its_place_and_cause() {
    let folder = Folder::with_model("agent Porter {\n  location Dock;\n}");
    folder.brahms(&["run", "model.b"]).exits(2).says("model.b:2:12");
    folder.write("model.b", "agent Porter memberof Stuff {}\ngroup Staff {}");
    folder.brahms(&["check", "model.b"]).exits(2).says("model.b:1:23").says("did you mean `Staff`?");
    folder.write("model.b", b"agent Caf\xe9 {}");
    folder.brahms(&["check", "model.b"]).exits(2).says("model.b:1:10").says("byte");
    folder.brahms(&["run", "modle.b"]).exits(2).says("no file or folder `modle.b`").says("`model.b`?");
    folder.write("model.b", MODEL);
    folder.brahms(&["sample", "model.b", "--props", "gone.props"]).exits(2).says("no file `gone.props`");
    folder.brahms(&["run", "model.b", "--set", "Porter.pase=1"]).exits(2).says("did you mean `pace`?");
    folder.brahms(&["run", "model.b", "--until", "soon"]).exits(2).says("`soon` is not a time");
}

#[test]
fn check_gives_editors_json() {
    let folder = Folder::with_model("agent Porter memberof Stuff {}");
    let report = folder.brahms(&["check", "model.b", "--json"]).exits(2).json();
    let first = &report["diagnostics"][0];
    assert_eq!(json!([report["format"], report["errors"]]), json!([1, 1]));
    assert_eq!(
        json!([first["severity"], first["file"], first["line"], first["column"]]),
        json!(["error", "model.b", 1, 23])
    );
}

#[test]
fn scenario_messages() {
    let scenarios = [
        "",
        "(model: \"model.b\" until: \"1h\")",
        "(model: \"model.b\"",
        "(modle: \"model.b\")",
        "(model: \"modl.b\")",
        "(model: model)",
        "(model: \"model.b\", properties: \"gone.props\")",
        "(format: 2, models: [])",
        "(model: \"model.b\", seed: 1, seed: 2)",
        "(\n model: \"model.b\",\n start: \"noon\",\n until: \"1h30\",\n seed: -1,\n order: declard,\n stubs: \"a.B\",\n set: [],\n)",
        "(model: \"model.b\", set: {\"Porter.pase\": \"5\", \"Porter.pace\": \"true\"})",
    ];
    let folder = Folder::with_model(MODEL);
    let messages = scenarios.map(|text| {
        folder.write("scenario.ron", text);
        format!(
            "--- {}\n{}",
            text.replace('\n', ""),
            folder.brahms(&["check", "scenario.ron"]).exits(2).stderr
        )
    });
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_scenario_takes_bare_values_and_its_format() {
    let folder = Folder::with_model(MODEL);
    folder.write(
        "scenario.ron",
        "Scenario(format: 1, model: \"model.b\", until: 90, set: {\"Porter.pace\": 95})",
    );
    assert_eq!(end_time(&folder, &["."]), 90);
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let folder = Folder::with_model(MODEL);
    let failed = brahms::write_atomically(&folder.path().join("model.b"), |file| {
        file.write_all(&[0; 100_000])?;
        Err::<(), _>(std::io::ErrorKind::StorageFull.into())
    });
    assert!(failed.is_err());
    assert_eq!(folder.read("model.b"), MODEL);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn decimals_for_an_integer_are_refused_but_a_stored_setting_still_opens() {
    let folder = Folder::with_model(include_str!("../models/countdown.b"));
    folder.brahms(&["run", "model.b", "--set", "C.n=2.7"]).exits(2).says("`C.n` is an integer");
    let swept = folder.brahms(&["verify", "model.b", "--sweep", "C.n=1,0.5"]).exits(2).says("is an integer");
    assert_eq!(swept.stdout, "");
    folder.brahms(&["run", "model.b", "--set", "C.n=2.0"]).exits(0).says("2 activities");

    folder.write("scenario.ron", r#"(model: "model.b", set: { "C.n": "2.7" })"#);
    folder.brahms(&["check", "."]).exits(0).says("they are cut off");
    folder.write("old.ron", include_str!("../traces/decimals-format-1.ron"));
    folder.brahms(&["replay", "model.b", "old.ron"]).exits(0).says("2 activities");
}

#[test]
fn an_optional_field_may_be_written_as_an_option() {
    let folder = scenario_folder();
    folder
        .write("scenario.ron", "(model: \"model.b\", seed: Some(7), until: Some(\"30\"), properties: None)");
    folder.brahms(&["run", "."]).exits(0).says("in 30s, with seed 7");
    folder.write("scenario.ron", "(model: \"model.b\", seed: None)");
    folder.brahms(&["run", "."]).exits(0);
    folder.write("scenario.ron", "(model: \"model.b\", seed: Some(-1))");
    folder.brahms(&["run", "."]).exits(2).says("scenario.ron:1:31").says("a whole number");
}

#[test]
fn a_seed_that_a_double_would_round_is_a_string() {
    let folder = scenario_folder();
    for (seed, written) in
        [("9007199254740992", json!(1_u64 << 53)), ("9007199254740993", json!("9007199254740993"))]
    {
        assert_eq!(folder.brahms(&["run", ".", "--json", "--seed", seed]).events()[0]["seed"], written);
        assert_eq!(
            folder.brahms(&["sample", ".", "--runs", "1", "--json", "--seed", seed]).json()["seed"],
            written
        );
    }
}

#[test]
fn a_variable_that_the_guard_forgets_is_named() {
    let model = include_str!("../models/unbound.b");
    let folder = Folder::with_model(model);
    folder.brahms(&["check", "model.b"]).exits(0).says("the guard of `welcome` never binds `guest`");
    folder.brahms(&["run", "model.b"]).exits(1).says("`guest`, which is passed as `who`, is unbound");

    let composite = "composite_activity meet(Visitor one) { end_condition: nowork;
        workframes: workframe w { do { greet(one); } } } workframes:";
    folder.write("model.b", model.replace("workframes:", composite).replace("greet(guest)", "meet(guest)"));
    folder.brahms(&["run", "model.b"]).exits(1).says("`guest`, which is passed as `who`, is unbound");

    for (old, new, warnings) in [
        ("greet(guest);", "delete guest;", 1),
        ("ready = true))", "ready = true) and knownval(guest = Vi))", 0),
        ("with: who; about: send(current.ready)", "with: Vi; about: send(who)", 0),
    ] {
        folder.write("model.b", model.replace(old, new));
        assert_eq!(
            folder.brahms(&["check", "model.b", "--json"]).exits(0).json()["warnings"],
            warnings,
            "{new}"
        );
    }
}

#[test]
fn a_whole_map_may_start_unknown() {
    let folder = Folder::with_model(include_str!("../models/whole_map.b"));
    folder.brahms(&["check", "model.b"]).exits(0).says("`Board.notes = unknown` sets no value");
    folder.brahms(&["verify", "model.b", "-p", "always not Reader believes (Board.notes)"]).exits(0);
}

#[test]
fn an_unknown_name_has_one_error_and_a_hint() {
    let folder = Folder::with_model(include_str!("../models/names.b"));
    folder.brahms(&["check", "model.b"]).exits(2).says("2 errors").says("did you mean `kp3`?");
    let inner = "agent A { activities: composite_activity shop() { activities: primitive_activity pay() {} }
        workframes: workframe w { do { pay(); } } }";
    Folder::with_model(inner).brahms(&["check", "model.b"]).exits(2).says("inside the composite `shop`");
}

#[test]
fn strings_can_be_told_apart_in_messages() {
    let model = include_str!("../models/strings.b");
    let folder = Folder::with_model(model);
    folder.brahms(&["check", "model.b"]).says("it can be \"short note\"\n");
    folder.brahms(&["run", "model.b"]).exits(0).says("tells Reader: Board.shown = \"\"");

    // A stored trace spells an empty text as nothing.
    let tie = "workframes: workframe other { do {} }";
    folder.write(
        "model.b",
        model.replace("\"short note\"", "\"\"").replace("forone", "foreach").replace("workframes:", tie),
    );
    let post_wins = |seed: &&str| {
        folder.brahms(&["run", "model.b", "--seed", seed, "--trace", "t.ron"]).says("post(note = \"\")");
        folder.read("t.ron").contains("Tie(\"post(note = )\")")
    };
    assert!(["1", "2", "3", "4", "5"].iter().any(post_wins));
}
