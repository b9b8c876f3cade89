//! The two commands of the ward's study.

use super::Report;
use crate::support::brahms;

#[test]
fn two_robots_keep_95_percent_of_waits_under_15_minutes() {
    let words =
        "sample scenarios/hospital-ward/shift.ron --sweep members(Robot)=1,2 --runs 200 --seed 1 --json";
    let report = brahms(&Vec::from_iter(words.split(' '))).exits(0).json();
    let interval =
        |robots: usize| report["sweep"][robots - 1]["results"][0]["quantile_intervals"]["0.95"].clone();
    assert!(interval(1)[0].as_f64() > Some(900.0) && interval(2)[1].as_f64().unwrap() < 900.0, "{report}");
}

#[test]
fn one_robot_can_starve_a_nurse_and_two_cannot() {
    let words = "verify scenarios/hospital-ward --sweep members(Robot)=1,2 --json";
    let mut report = brahms(&Vec::from_iter(words.split(' '))).exits(1).json();
    let [one, two] = [0, 1].map(|index| Report::new(report["sweep"][index].take()));
    one.assert_verdicts(&[], &["nobodyStarves"]);
    assert_eq!(one.result("worstWait")["value"], "infinity");
    two.assert_verdicts(&["nobodyStarves"], &[]);
    two.assert_value("worstWait", 1500.0);
}
