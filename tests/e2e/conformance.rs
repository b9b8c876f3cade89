//! Runs the cases of `tests/conformance`, whose README describes them, with and without the reductions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Folder, repository};

#[test]
fn core() {
    run_folder("core");
}

#[test]
fn language() {
    run_folder("language");
}

#[test]
fn checks() {
    run_folder("checks");
}

#[test]
fn quantities() {
    run_folder("quantities");
}

#[test]
fn measures() {
    run_folder("measures");
}

#[test]
fn errors() {
    run_folder("errors");
}

#[test]
fn corners() {
    run_folder("corners");
}

/// A model, with what its opening comments expect of it.
pub struct Case {
    pub name: String,
    /// With those comments blanked, so that a message that quotes the source cannot match them.
    pub model: String,
    /// The word before the colon, such as `holds` or `value 0.25`, and the formula.
    pub formulas: Vec<(String, String)>,
    pub problems: BTreeSet<String>,
    pub rejected: Vec<String>,
    pub options: Vec<String>,
}

impl Case {
    pub fn all_in(folder: &str) -> Vec<Self> {
        let entries = repository().join("tests/conformance").join(folder).read_dir().unwrap();
        let paths: BTreeSet<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        assert!(!paths.is_empty());
        paths.iter().map(|path| Self::read(path)).collect()
    }

    fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let header: Vec<&str> =
            text.split_inclusive('\n').take_while(|line| line.starts_with("//")).collect();
        let mut case = Self {
            name: path.file_name().unwrap().to_string_lossy().into_owned(),
            model: "\n".repeat(header.len()) + &text[header.concat().len()..],
            formulas: Vec::new(),
            problems: BTreeSet::new(),
            rejected: Vec::new(),
            options: Vec::new(),
        };
        for line in &header[1..] {
            let (kind, rest) = line[2..].trim().split_once(": ").unwrap();
            match kind {
                "problem" => drop(case.problems.insert(rest.to_owned())),
                "rejected" => case.rejected.push(rest.to_owned()),
                "options" => case.options.extend(rest.split(' ').map(|it| it.trim_matches('\'').to_owned())),
                _ => case.formulas.push((kind.to_owned(), rest.to_owned())),
            }
        }
        assert!(case.formulas.len() + case.problems.len() + case.rejected.len() > 0, "{}", case.name);
        case
    }

    fn unmet_by_check(&self, folder: &Folder) -> Vec<String> {
        let done = folder.brahms(&["check", "model.b"]);
        let unmet = self.rejected.iter().filter(|&word| done.code != 2 || !done.stderr.contains(word));
        unmet.map(|word| format!("rejected: {word}: got exit {} and {}", done.code, done.stderr)).collect()
    }

    fn unmet_by_verify(&self, folder: &Folder, flags: &[&str]) -> Vec<String> {
        let mut arguments = [&["verify", "model.b", "--json"], flags].concat();
        arguments.extend(self.options.iter().map(String::as_str));
        arguments.extend(self.formulas.iter().flat_map(|(_, formula)| ["-p", formula]));
        let done = folder.brahms(&arguments);
        let Ok(report) = serde_json::from_str::<Value>(&done.stdout) else {
            return vec![format!("{flags:?} no report: {}", done.stderr)];
        };
        let mut unmet = Vec::new();
        for (index, (kind, formula)) in self.formulas.iter().enumerate() {
            let result = &report["results"][index];
            if result["name"] != format!("p{}", index + 1) || !agrees(kind, result) {
                unmet.push(format!("{kind}: {formula}: got {} {}", result["verdict"], result["value"]));
            }
        }
        let problems = report["problems"].as_array().unwrap().iter();
        let problems: BTreeSet<String> = problems.map(|it| it["kind"].as_str().unwrap().to_owned()).collect();
        if problems != self.problems {
            unmet.push(format!("problems {:?}: got {problems:?}", self.problems));
        }
        let expects = |verdict| self.formulas.iter().any(|(kind, _)| kind == verdict);
        let fails = expects("fails") || !self.problems.is_empty();
        let code = if fails { 1 } else { 3 * i32::from(expects("inconclusive")) };
        if done.code != code {
            unmet.push(format!("exit code {code}: got {}", done.code));
        }
        unmet.into_iter().map(|line| format!("{flags:?} {line}")).collect()
    }
}

fn agrees(kind: &str, result: &Value) -> bool {
    match kind.strip_prefix("value ") {
        None => result["verdict"] == kind,
        Some("infinity") => result["value"] == "infinity",
        Some(wanted) => {
            let wanted: f64 = wanted.parse().unwrap();
            result["value"].as_f64().is_some_and(|value| (value - wanted).abs() <= 1e-6 * wanted.max(1.0))
        }
    }
}

fn run_folder(name: &str) {
    let mut failures = Vec::new();
    for case in Case::all_in(name) {
        let folder = Folder::with_model(&case.model);
        let unmet = if case.rejected.is_empty() {
            [case.unmet_by_verify(&folder, &[]), case.unmet_by_verify(&folder, &["--unreduced"])].concat()
        } else {
            case.unmet_by_check(&folder)
        };
        failures.extend(unmet.iter().map(|line| format!("{}: {line}", case.name)));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
