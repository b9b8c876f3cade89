//! Java activities that hosts serve. What is particular to our Python and Java hosts is tested with each.

mod calls;
mod faults;
mod pure;
mod runs;

use serde_json::Value;

use crate::support::{Finished, Folder, has_peer};

/// Its `drain` is called on line 12.
const CART: &str = r#"object Ramp instanceof BaseClass { attributes: public int slope; initial_facts: (current.slope = 2); }
agent Cart {
  attributes: public int charge; public int trips;
  initial_beliefs: (current.charge = 20); (current.trips = 0);
  activities: java drain(int before, int after) { max_duration: 10; class: "test.Code"; }
  workframes:
    workframe drive {
      repeat: true;
      variables: forone(int) level;
      when (knownval(current.trips < 3))
      do {
        drain(current.charge, level);
        conclude((current.charge = level));
        conclude((current.trips = current.trips + 1));
      }
    }
}"#;

/// A model, and `code.py`, whose activity `test.Code` has this body. `None` without Python.
fn with_python(model: &str, pure: bool, body: &str) -> Option<Folder> {
    let folder = Folder::with_model(model);
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    let pure = if pure { "True" } else { "False" };
    let head = "import brahms, os, subprocess, sys, time\nstate = []";
    folder.write(
        "code.py",
        format!("{head}\n@brahms.activity('test.Code', pure={pure})\ndef code(call):\n{body}"),
    );
    has_peer("python3", &["--version"]).then_some(folder)
}

fn python(folder: &Folder, command: &str, more: &[&str]) -> Finished {
    folder.brahms(&[&[command, "model.b", "--python", "code.py"], more].concat())
}

/// A model, and `host.sh`, which runs this script at each call. `say LINE` sends a line, and `ask LINE` logs its answer.
fn with_shell(model: &str, script: &str) -> Folder {
    let folder = Folder::with_model(model);
    let head = r#"say() { printf '%s\n' "$1" >&4; }
        ask() { say "$1"; read -r answer <&3; printf '%s\n' "$answer" >>answers; }
        read -r hello <&3; printf '%s\n' "$hello" >>hellos
        say '{"type":"ready","protocol":1,"activities":{"test.Code":{"pure":true}}}'
        while read -r call <&3; do printf '%s\n' "$call" >>calls"#;
    folder.write("host.sh", format!("{head}\n{script}\nsay '{{\"type\":\"done\"}}'; done"));
    folder
}

fn shell(folder: &Folder, command: &str, more: &[&str]) -> Finished {
    folder.brahms(&[&[command, "model.b", "--host", "sh host.sh"], more].concat())
}

fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each change of a run, as `time who event slot value`.
fn changes(run: &Finished) -> Vec<String> {
    let is_change = |it: &Value| it["event"] == "fact" || it["event"] == "belief";
    let text = |it: Value| {
        ["time", "who", "event", "slot", "value"]
            .map(|field| it[field].to_string())
            .join(" ")
            .replace('"', "")
    };
    run.events().into_iter().filter(is_change).map(text).collect()
}
