//! Spin checks each verdict and Storm each value, at a smaller setting where they need one.

use serde_json::Value;

use super::edited;
use super::robot_house::{TWO_HOURS, broken};
use crate::quantities::storm::Storm;
use crate::support::{Folder, has_peer, repository};

fn has_spin() -> bool {
    has_peer("spin", &["-V"]) && has_peer("gcc", &["--version"])
}

fn path_of(scenario: &str) -> String {
    repository().join("scenarios").join(scenario).display().to_string()
}

/// Spin reaches every verdict that we do, and these are the properties that fail.
#[track_caller]
fn assert_spin_agrees(folder: &Folder, arguments: &[&str], failing: &[&str]) {
    let report = folder.brahms(&[&["verify", "--with", "spin", "--json"], arguments].concat()).json();
    let verdicts = |results: &Value| -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        results
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| text(&it["name"]).zip(text(&it["verdict"])))
            .collect()
    };
    let ours = verdicts(&report["results"]);
    assert!(!ours.is_empty() && ours.iter().all(|(_, verdict)| verdict != "inconclusive"), "{ours:?}");
    assert_eq!(ours, verdicts(&report["spin"]["results"]), "{arguments:?}");
    let failed = ours.iter().filter(|(_, verdict)| verdict == "fails").map(|(name, _)| name);
    assert_eq!(failed.collect::<Vec<_>>(), failing, "{arguments:?}");
}

#[test]
fn spin_agrees_on_the_robot_house() {
    if !has_spin() {
        return;
    }
    let (house, as_worded) = (path_of("robot-house"), path_of("robot-house/as-worded.props"));
    let sound = [&[&house[..]], &TWO_HOURS[..]].concat();
    assert_spin_agrees(&Folder::new(), &sound, &[]);
    assert_spin_agrees(
        &Folder::new(),
        &[&sound[..], &["--props", &as_worded]].concat(),
        &["television", "medicine"],
    );
}

#[test]
fn spin_agrees_on_the_four_broken_houses() {
    if !has_spin() {
        return;
    }
    for (property, failing) in [
        ("kitchen", &["kitchen", "kitchenInTime"][..]),
        (
            "sofa",
            &[
                "kitchen",
                "sofa",
                "television",
                "medicine",
                "kitchenInTime",
                "sofaInTime",
                "televisionInTime",
                "medicineInTime",
            ],
        ),
        ("television", &["television", "televisionInTime"]),
        ("medicine", &["medicine", "medicineInTime"]),
    ] {
        assert_spin_agrees(&broken(property), &[&["."], &TWO_HOURS[..]].concat(), failing);
    }
}

/// With a television timer of five minutes, and without the one property that costs Spin the most.
fn assert_spin_agrees_on_the_full_house(scenario: &str, props: &str, settings: &[&str], failing: &[&str]) {
    if has_spin() {
        let folder = edited("robot-house-full", props, "property schedulerSettles: divergence free;", "");
        let mut arguments = vec![scenario, "--set", "TelevisionTimer.seconds=300"];
        arguments.extend(settings.iter().flat_map(|setting| ["--set", setting]));
        assert_spin_agrees(&folder, &arguments, failing);
    }
}

#[test]
fn spin_agrees_on_the_faults_that_take_one_decision() {
    let failing = ["medicineAnnounced", "bellAnnounced", "kitchenDespiteSilence", "kitchen"];
    assert_spin_agrees_on_the_full_house("scenario.ron", "faulty.props", &["Person.decisions=1"], &failing);
}

#[test]
fn spin_agrees_on_the_faults_that_take_three_decisions() {
    let no_bell_or_medicine = ["Person.decisions=3", "TheEnvironment.visitor=gone", "FiveOClock.state=off"];
    let failing =
        ["offersWhenIdle", "sofaRequestKept", "kitchenDespiteSilence", "offerNotStarved", "kitchen"];
    assert_spin_agrees_on_the_full_house("scenario.ron", "faulty.props", &no_bell_or_medicine, &failing);
}

#[test]
fn spin_agrees_on_the_repaired_house() {
    let failing = ["kitchenDespiteSilence"];
    assert_spin_agrees_on_the_full_house("fixed.ron", "fixed.props", &["Person.decisions=1"], &failing);
}

#[test]
fn spin_agrees_on_the_case_studies() {
    if !has_spin() {
        return;
    }
    for (scenario, failing) in [
        ("tutorial", &["onlyOnce"][..]),
        ("cooperative-transport", &["neverAlone"]),
        ("cooperative-transport/fixed.ron", &[]),
        ("imaging-downlink", &["everyImageSent"]),
        ("imaging-downlink/fixed.ron", &[]),
        ("comet-lander", &["everyPlanIsGood"]),
        ("comet-lander/fixed.ron", &[]),
        ("chemical-detector", &["noDeadlock", "reactsToResume", "endsOnStop"]),
        ("chemical-detector/fixed.ron", &[]),
        ("teach-me", &["medicineSpoken", "programmeSpoken", "bothCanBeSpoken", "trayRuleCanRun"]),
        ("teach-me/fixed.ron", &["trayRuleCanRun"]),
    ] {
        assert_spin_agrees(&Folder::new(), &[&path_of(scenario)], failing);
    }
    let (script, formula) =
        (path_of("chemical-detector/scripted.ron"), "eventually fact (Movement.flagDropped = true)");
    assert_spin_agrees(&Folder::new(), &[&script, "-p", "terminates", "-p", formula], &[]);
}

#[test]
fn storm_agrees_on_every_probability_and_expected_time() {
    let Some(mut storm) = Storm::find() else { return };
    let questions = path_of("robot-house/questions.props");
    storm.add(&[&[&path_of("robot-house")[..], "--props", &questions], &TWO_HOURS[..]].concat());
    for design in ["scenario.ron", "fixed.ron"] {
        storm.add(&[&path_of(&format!("cooperative-transport/{design}")), "--set", "Carrier.slowest=18"]);
        storm.add(&[&path_of(&format!("imaging-downlink/{design}"))]);
    }
    let surveyed = "Drone believes (Drone.waypointsLeft = 0)";
    let time = format!("min expected time until ({surveyed})");
    let keeps_out = format!("max probability (not fact (Drone.location = Airfield) until {surveyed})");
    storm.add(&[&path_of("uav-operator"), "-p", &time, "-p", &keeps_out]);
    let double_dose = "max probability (eventually (fact (Nurse.gaveDose) and fact (Robot.gaveDose)))";
    let in_time = "min probability (within 10m (fact (Patient.dosed = true)))";
    storm.add(&[&path_of("tutorial"), "-p", double_dose, "-p", in_time]);
    storm.assert_agrees();
}
