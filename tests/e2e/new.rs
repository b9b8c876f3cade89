//! `brahms new` and `brahms completions`.

use crate::support::{Folder, brahms, repository};

#[test]
fn every_bundled_scenario_is_carried_whole_and_has_no_warning() {
    let folder = Folder::new();
    let scenarios = std::fs::read_dir(repository().join("scenarios")).unwrap().map(|entry| entry.unwrap());
    for scenario in scenarios.filter(|entry| entry.path().is_dir()) {
        let name = scenario.file_name().into_string().unwrap();
        let copy = format!("{name}/my copy");
        folder.brahms(&["new", &copy, "--from", &name]).exits(0);
        for file in std::fs::read_dir(scenario.path()).unwrap().map(|entry| entry.unwrap()) {
            let path = format!("{copy}/{}", file.file_name().display());
            assert_eq!(
                std::fs::read(folder.path().join(&path)).ok(),
                std::fs::read(file.path()).ok(),
                "{path}"
            );
            if path.ends_with(".ron") {
                folder.brahms(&["check", &path]).exits(0).says(" 0 warnings");
            }
        }
    }
}

#[test]
fn the_starter_model_has_a_fault_to_find() {
    let folder = Folder::new();
    folder.brahms(&["new", "."]).exits(0).says("tutorial");
    folder.brahms(&["verify", "."]).exits(1).says("A run that breaks");
}

#[test]
fn nothing_is_ever_overwritten() {
    let folder = Folder::new();
    folder.write("mine/scenario.ron", "mine");
    folder.brahms(&["new", "mine"]).exits(2).says("never overwrites");
    folder.brahms(&["new", "mine/scenario.ron"]).exits(2).says("never overwrites");
    folder.brahms(&["new", "other", "--from", "robot-hose"]).exits(2).says("robot-house");
    assert_eq!(folder.read("mine/scenario.ron"), "mine");
    assert_eq!(std::fs::read_dir(folder.path().join("mine")).unwrap().count(), 1);
    assert!(!folder.path().join("other").exists());
}

#[test]
fn completions_know_the_commands_and_the_scenarios() {
    for shell in ["bash", "zsh", "fish"] {
        brahms(&["completions", shell]).exits(0).says("explain").says("max-states").says("robot-house");
    }
}
