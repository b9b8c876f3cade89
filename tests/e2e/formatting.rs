//! `brahms fmt`. The layout itself is tested in `brahms-syntax`.

use crate::support::{Folder, brahms};

const LOOSE: &str =
    "agent A{attributes:int n;activities:primitive_activity f(){random:true;min_duration:1;max_duration:9;}
workframes:workframe w{do{f();conclude((current.n=1),bc:50);}\n}}";

#[test]
fn the_scenarios_are_formatted() {
    brahms(&["fmt", "--check", "scenarios"]).exits(0);
}

#[test]
fn a_check_lists_what_would_change_and_changes_nothing() {
    let folder = Folder::with_model("agent A{}");
    folder.write("inner/a.props", "let a=true;");
    folder.write("inner/tidy.b", "agent B { }\n");
    folder.write(".hidden/c.b", "agent C{}");
    let listed = folder.brahms(&["fmt", "--check", "."]).exits(1).says("2 of 3 files would change").stdout;
    assert_eq!(listed.replace('\\', "/"), "./inner/a.props\n./model.b\n");
    assert_eq!(folder.read("model.b"), "agent A{}");

    assert_eq!(folder.brahms(&["fmt", "."]).exits(0).stdout, listed);
    let texts = ["model.b", "inner/a.props", ".hidden/c.b"].map(|name| folder.read(name));
    assert_eq!(texts, ["agent A { }\n", "let a = true;\n", "agent C{}"]);
    assert_eq!(folder.brahms(&["fmt", "--check", "."]).exits(0).stdout, "");
}

#[test]
fn what_cannot_be_formatted_is_left_and_the_rest_is_done() {
    let folder = Folder::with_model("agent A{}");
    let faulty: [(&str, &[u8]); 3] =
        [("open.b", b"agent B {"), ("latin.b", b"agent C{} // caf\xe9"), ("notes.txt", b"agent D{}")];
    faulty.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    let finished = folder.brahms(&["fmt", ".", "notes.txt", "absent.b"]).exits(2);
    let finished = finished.says("open.b:1:9").says("latin.b:1:17").says("`notes.txt` is not a `.b`");
    finished.says("no file or folder `absent.b`").says("4 could not be formatted");
    for (name, bytes) in faulty {
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), bytes);
    }
    assert_eq!(folder.read("model.b"), "agent A { }\n");
    Folder::new().brahms(&["fmt", "--check", "."]).exits(2).says("no `.b` or `.props` file");
}

#[test]
fn a_trace_replays_after_formatting() {
    let folder = Folder::with_model(LOOSE);
    folder.brahms(&["run", "model.b", "--seed", "3", "--trace", "run.ron"]).exits(0);
    let before = folder.brahms(&["replay", "model.b", "run.ron", "--json"]).exits(0);
    folder.brahms(&["fmt", "model.b"]).exits(0);
    assert!(folder.read("model.b").lines().count() > LOOSE.lines().count());
    assert_eq!(folder.brahms(&["replay", "model.b", "run.ron", "--json"]), before);
}
