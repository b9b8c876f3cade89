//! The tutorial and the patterns, followed as a reader would.

use std::path::Path;
use std::process::Command;

use super::{Report, replace_once};
use crate::support::{BINARY, Folder};

/// Each fenced block: its language and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// An `sh` block is run, a `text` block quotes what the last command printed, and a `diff` block is an edit.
#[test]
fn the_tutorial_works_step_by_step_in_an_empty_folder() {
    let folder = Folder::new();
    let mut printed = String::new();
    for (language, text) in blocks(include_str!("../../../docs/tutorial.md")) {
        match language {
            "sh" => text.lines().for_each(|line| printed = type_in(folder.path(), line)),
            "text" => assert_quotes(text, &printed),
            "diff" => {
                let (header, change) = text.split_once('\n').unwrap();
                let without = |mark: char| -> String {
                    change
                        .lines()
                        .filter(|it| !it.starts_with(mark))
                        .map(|it| format!("{}\n", &it[1..]))
                        .collect()
                };
                replace_once(&folder, header.strip_prefix("--- ").unwrap(), &without('+'), &without('-'));
            }
            "brahms" => assert_quotes(text, &folder.read("ward/ward.b")),
            "props" => assert_quotes(text, &folder.read("ward/ward.props")),
            other => panic!("a block of {other:?}"),
        }
    }
}

fn type_in(folder: &Path, line: &str) -> String {
    let script = format!("brahms() {{ \"$0\" \"$@\"; }}; {line}");
    let output = Command::new("sh").args(["-c", &script, BINARY]).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(line.ends_with("# exits 1").into()), "{line}\n{printed}");
    printed
}

/// Each line of the quotation begins a later line of the whole, spacing aside.
#[track_caller]
fn assert_quotes(quotation: &str, whole: &str) {
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut rest = whole.lines().map(words);
    for wanted in quotation.lines().map(words).filter(|line| !["", "..."].contains(&&line[..])) {
        assert!(rest.any(|line| line.starts_with(&wanted)), "no {wanted:?} in its place in:\n{whole}");
    }
}

#[test]
fn each_pattern_has_its_properties_and_values() {
    let folder = Folder::new();
    let mut verified = 0;
    for (language, text) in blocks(include_str!("../../../docs/patterns.md")) {
        let file = text.lines().next().unwrap().strip_prefix("// ").unwrap();
        folder.write(file, text);
        if language != "props" {
            continue;
        }
        let model = file.replace(".props", ".b");
        folder.brahms(&["check", &model, "--props", file]).exits(0).says(" 0 warnings");
        let report =
            Report::new(folder.brahms(&["verify", &model, "--props", file, "--json"]).exits(0).json());
        let named = |kind| text.lines().filter_map(move |line| line.strip_prefix(kind)?.split_once(':'));
        report.assert_verdicts(&named("property ").map(|(name, _)| name).collect::<Vec<_>>(), &[]);
        for (name, query) in named("query ") {
            report.assert_value(name, query.split_once("// ").unwrap().1.parse().unwrap());
        }
        verified += 1;
    }
    assert_eq!(verified, 8);
}
