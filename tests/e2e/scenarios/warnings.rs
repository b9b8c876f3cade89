use crate::support::{brahms, repository};

#[test]
fn check_has_no_warning_for_any_scenario() {
    let entries = |folder| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(repository().join("scenarios")).flat_map(entries);
    let scenarios: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "ron")).collect();
    assert_eq!(scenarios.len(), 25);
    for scenario in scenarios {
        brahms(&["check", scenario.to_str().unwrap()]).exits(0).says(" 0 warnings");
    }
}
