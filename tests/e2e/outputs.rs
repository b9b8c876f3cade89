//! What a command may save, and where.

use crate::support::Folder;

const MODEL: &str = "agent Porter { activities: primitive_activity walk() { max_duration: 40; }
  workframes: workframe fetch { do { walk(); } } }";
const FILES: [(&str, &str); 9] = [
    ("misspelt.ron", "(format: 1, modle: \"model.b\")"),
    ("notes.html", "<!doctype html><title>Notes</title>"),
    ("data.csv", "run,seed\n1,2\n"),
    ("model.b", MODEL),
    ("unused.b", "agent Cook {}"),
    ("scenario.ron", "(model: \"model.b\", properties: \"claims.txt\")"),
    ("fixed.ron", "(model: \"model.b\", seed: 2)"),
    ("claims.txt", "property fixed: always Porter idle; query quick: min expected time until (finished);"),
    ("unused.props", "property ends: terminates;"),
];

fn folder() -> Folder {
    let folder = Folder::new();
    FILES.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[test]
fn an_output_that_would_lose_a_file_or_cannot_be_saved_is_refused_before_the_work() {
    let folder = folder();
    folder.brahms(&["run", ".", "--trace", "run.ron"]).exits(0);
    folder.brahms(&["verify", ".", "--strategy", "best.ron"]).exits(1);
    let saved = || ["run.ron", "best.ron"].map(|name| folder.read(name));
    let before = saved();
    for (command, cause) in [
        ("run . --html model.b", "an input"),
        ("run . --trace claims.txt", "an input"),
        ("run . --trace unused.b", "the name of a model"),
        ("run . --strategy best.ron --trace ./best.ron", "an input"),
        ("run . --trace both --html ./both", "another output"),
        ("run . --trace missing/run.ron", "its folder does not exist"),
        ("run . --html -", "needs a file"),
        ("replay . run.ron --html run.ron", "an input"),
        ("sample . --csv unused.props", "the name of a model"),
        ("sample . --csv both --html both", "another output"),
        ("sample . --strategy best.ron --csv best.ron", "an input"),
        ("verify . --strategy fixed.ron", "is no strategy"),
        ("run . --trace misspelt.ron", "is no trace"),
        ("run . --trace best.ron", "is no trace"),
        ("run . --html notes.html", "is no page"),
        ("sample . --csv data.csv", "is no table of runs"),
        ("export . --to ir -o misspelt.ron", "is no IR export"),
        ("verify . --traces .", "is no trace"),
        ("verify . --traces out --strategy out/fixed.ron", "another output"),
        ("verify . --html missing/page.html", "its folder does not exist"),
        ("verify . --html .", "a folder"),
        ("export model.b --to promela -o scenario.ron", "a scenario"),
    ] {
        let refused = folder.brahms(&Vec::from_iter(command.split(' '))).exits(2).says(cause);
        assert_eq!(refused.stdout, "", "{command}");
    }
    FILES.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
    assert_eq!(saved(), before);
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_refused_and_a_device_is_not() {
    let folder = folder();
    std::os::unix::fs::symlink("model.b", folder.path().join("page.html")).unwrap();
    folder.brahms(&["run", ".", "--html", "page.html"]).exits(2).says("an input");
    folder.brahms(&["run", ".", "--html", "/dev/null", "--trace", "/dev/null"]).exits(0);
}

#[test]
fn an_earlier_output_is_replaced() {
    let folder = folder();
    for seed in ["1", "2"] {
        folder.brahms(&["run", ".", "--seed", seed, "--trace", "run.ron"]).exits(0);
        assert!(folder.read("run.ron").contains(&format!("seed: Some({seed})")));
        folder.brahms(&["verify", ".", "--strategy", "best.ron", "--traces", "out"]).exits(1);
        folder
            .brahms(&["sample", "model.b", "--runs", "2", "--csv", "rows.csv", "--html", "page.html"])
            .exits(0);
        for format in ["promela", "prism", "explicit", "smv", "dot", "ir"] {
            folder.brahms(&["export", "model.b", "--to", format, "-o", format]).exits(0);
        }
    }
    folder.write("empty", "");
    folder.brahms(&["run", ".", "--trace", "empty", "--html", "page.html"]).exits(0);
}

#[test]
fn a_log_to_which_an_output_was_added_is_not_replaced() {
    let folder = folder();
    for command in [&["run", ".", "--trace"][..], &["sample", "model.b", "--runs", "2", "--csv"]] {
        folder.brahms(&[command, &[command[0]]].concat()).exits(0);
        let log = format!("my notes\n{}", folder.read(command[0]));
        folder.write("log", &log);
        folder.brahms(&[command, &["log"]].concat()).exits(2).says("it exists, and is no");
        assert_eq!(folder.read("log"), log);
    }
}

#[test]
fn a_read_only_output_is_kept() {
    let folder = folder();
    let sample = |runs| folder.brahms(&["sample", "model.b", "--runs", runs, "--csv", "rows.csv"]);
    sample("1").exits(0);
    let path = folder.path().join("rows.csv");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions).unwrap();
    sample("5").exits(2).says("read-only");
    assert_eq!(folder.read("rows.csv").lines().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_not_yet_there_is_followed() {
    let folder = folder();
    folder.write("pages/index", "");
    for (target, name) in
        [("pages/link.html", "link.html"), ("run.html", "pages/link.html"), ("ring", "ring")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    }
    folder.brahms(&["run", ".", "--html", "link.html"]).exits(0);
    assert!(folder.path().join("link.html").is_symlink() && folder.read("pages/run.html").contains("Porter"));
    folder.brahms(&["run", ".", "--html", "ring"]).exits(2).says("circle");
}

#[cfg(unix)]
#[test]
fn what_the_shell_has_opened_is_added_to() {
    let folder = folder();
    for (command, parts) in [
        (
            "sample model.b --runs 3 --csv /dev/stdout >> log",
            &["earlier\n", "run,seed,", "3 runs with seed"][..],
        ),
        ("sample model.b --runs 3 --csv /dev/stdout > log", &["run,seed,", "\n2,", "3 runs with seed"]),
        ("run . --trace /dev/stdout >> log", &["earlier\n", "Finished", "steps: ["]),
        ("run . --trace /dev/fd/3 3>> log", &["earlier\n", "steps: ["]),
    ] {
        folder.write("log", "earlier\n");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" {command}"), crate::support::BINARY]).current_dir(folder.path());
        assert!(shell.output().unwrap().status.success(), "{command}");
        let log = folder.read("log");
        let places = Vec::from_iter(parts.iter().map(|part| log.find(part)));
        assert!(places[0] == Some(0) && places.is_sorted(), "{command}: {log}");
    }
}

#[test]
fn an_export_to_a_dash_goes_to_standard_output() {
    let folder = folder();
    let export = |more: &[&str]| folder.brahms(&[&["export", "model.b", "--to", "dot"], more].concat());
    assert_eq!(export(&["-o", "-", "--threads", "1"]).exits(0).says("digraph"), export(&[]));
    assert!(!folder.path().join("-").exists());
}
