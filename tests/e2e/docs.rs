//! Every `brahms` command in a `sh` block of the docs runs as it stands, and exits as its line says.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{BINARY, Folder, has_peer, repository};

#[test]
fn the_commands_of_the_readme_run() {
    assert!(run_commands(&repository().join("README.md")) > 0);
}

#[test]
fn the_readme_quotes_real_output() {
    let text = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let block = text.split("```console\n$ brahms ").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let (command, quoted) = block.split_once('\n').unwrap();
    let output = beside_scenarios().brahms(&command.split(' ').collect::<Vec<_>>()).exits(0).stdout;
    let mut lines = output.lines();
    for wanted in quoted.lines().filter(|line| *line != "...") {
        assert!(lines.any(|line| line == wanted), "no {wanted:?} in its place in:\n{output}");
    }
}

#[test]
fn the_commands_of_the_manual_run() {
    // The tutorial edits its model between commands, and has a test of its own.
    let pages = entries(&repository().join("docs")).filter(|page| !page.ends_with("tutorial.md"));
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    assert!(pages.map(|page| run_commands(&page)).sum::<usize>() > 0);
}

#[test]
fn the_commands_of_each_scenario_run() {
    for scenario in entries(&repository().join("scenarios")) {
        assert!(run_commands(&scenario.join("README.md")) > 0, "{}", scenario.display());
    }
}

#[test]
fn every_link_leads_to_a_file() {
    let readmes = entries(&repository().join("scenarios")).map(|scenario| scenario.join("README.md"));
    let pages = entries(&repository().join("docs")).chain(readmes).chain([repository().join("README.md")]);
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_there = link.starts_with("http") || page.with_file_name(link).exists() || link.is_empty();
            assert!(is_there, "{} links to {link}", page.display());
        }
    }
}

/// Runs a page's commands in order, beside a copy of the scenarios, and counts them.
fn run_commands(page: &Path) -> usize {
    let folder = beside_scenarios();
    let text = std::fs::read_to_string(page).unwrap();
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let commands: Vec<_> = blocks.flat_map(str::lines).filter(|line| line.starts_with("brahms ")).collect();
    let own = Path::new(BINARY).parent().map(Path::to_owned);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&path))).unwrap();
    for command in &commands {
        if command.contains("--with spin") && !has_peer("spin", &["-V"]) {
            continue;
        }
        let runs_python = command.contains("--allow-code") || command.contains("--python");
        if runs_python && !has_peer("python3", &["--version"]) {
            continue;
        }
        let expected = command.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", command]).current_dir(folder.path()).env("PATH", &path).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(expected), "{}: {command}\n{errors}", page.display());
    }
    commands.len()
}

fn beside_scenarios() -> Folder {
    let folder = Folder::new();
    copy(&repository().join("scenarios"), &folder.path().join("scenarios"));
    folder
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir(to).unwrap();
    for entry in entries(from) {
        let target = to.join(entry.file_name().unwrap());
        if entry.is_dir() {
            copy(&entry, &target);
        } else {
            std::fs::copy(&entry, target).unwrap();
        }
    }
}
