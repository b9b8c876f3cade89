//! The scenario whose activities are in Python.

use super::{Report, sizes};
use crate::support::has_peer;

const FLAT: &str = "(eventually fact (Robot.charge = 0))";

#[track_caller]
fn verified(scenario: &str) -> Report {
    let report = Report::of(scenario, &["--allow-code"]);
    assert_eq!(report.0["states"], sizes::of(scenario));
    report.assert_never_started(&[]);
    report
}

#[track_caller]
fn assert_chances(report: &Report, wanted: [(&str, f64); 2]) {
    for (name, chance) in wanted {
        let found = report.result(name)["value"].as_f64().unwrap();
        assert!((found - chance).abs() <= 1e-5 * chance, "{name} is {found}, not {chance}");
    }
}

#[test]
fn the_courier_goes_flat_when_the_lift_is_out_of_order() {
    if !has_peer("python3", &["--version"]) {
        return;
    }
    let report = verified("hospital-courier");
    report.assert_verdicts(&[], &["neverFlat"]);
    assert_chances(&report, [("leastChanceFlat", 5.39523e-10), ("greatestChanceFlat", 0.229495)]);
    report.counterexample("neverFlat").tells(&[
        "fact Robot.charge = 30",
        "Robot start setOut",
        "Robot believes Lift.open = false",
        "fact Robot.location = Yard",
        "fact Robot.charge = 0",
    ]);
}

#[test]
fn the_least_reserve_that_keeps_the_courier_going_is_48() {
    if !has_peer("python3", &["--version"]) {
        return;
    }
    let report = verified("hospital-courier/fixed.ron");
    report.assert_verdicts(&["neverFlat", "allDelivered"], &[]);
    report.assert_value("longestRound", 4554.005);

    let (least, greatest) = (format!("min probability {FLAT}"), format!("max probability {FLAT}"));
    for (reserve, chance) in [("Robot.reserve=40", 0.1478941), ("Robot.reserve=47", 7.840284e-9)] {
        let options = ["--allow-code", "--set", reserve, "-p", &least, "-p", &greatest];
        assert_chances(&Report::of("hospital-courier", &options), [("p1", 0.0), ("p2", chance)]);
    }
}
