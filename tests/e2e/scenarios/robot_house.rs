use super::{Report, edited};
use crate::support::{Folder, brahms};

const HOUSE: &str = "scenarios/robot-house";
pub const TWO_HOURS: [&str; 2] = ["--set", "Person.interval=7200"];

/// The house, broken in one place so that this property fails.
pub fn broken(property: &str) -> Folder {
    let (file, old, new) = match property {
        "kitchen" => ("errands.b", "driveTo(KitchenEntrance);", "driveTo(DiningRoom);"),
        // The robot stays busy at the table for good.
        "sofa" => (
            "errands.b",
            "conclude((current.waitAtTable = true));\n        conclude((current.free = true));",
            "conclude((current.waitAtTable = true));",
        ),
        "television" => ("companionship.b", "driveTo(Sofa);", "driveTo(Table);"),
        "medicine" => ("medicine.b", "time >= 17 * 3600", "time >= 19 * 3600"),
        _ => unreachable!(),
    };
    edited("robot-house", file, old, new)
}

fn verify_at_two_hours(folder: &Folder) -> Report {
    Report::new(folder.brahms(&[&["verify", ".", "--json"], &TWO_HOURS[..]].concat()).exits(1).json())
}

#[test]
fn a_seed_tells_one_afternoon_from_noon_to_six() {
    let story =
        |seed| brahms(&["run", HOUSE, "--seed", seed]).exits(0).says("12:00:00").says("18:00:00").stdout;
    assert_eq!(story("1"), story("1"));

    let events = |seed| brahms(&["run", HOUSE, "--seed", seed, "--json"]).exits(0).events().split_off(1);
    let first = events("1");
    assert_ne!(first, events("2"));
    let decisions = first.iter().filter(|it| it["name"] == "wf_considerTelevision" && it["phase"] == "start");
    let times: Vec<u64> = decisions.map(|it| it["time"].as_u64().unwrap()).collect();
    assert_eq!(times, (0..36).map(|index| index * 600).collect::<Vec<_>>());
    let end = first.last().unwrap();
    assert!(end["reason"] == "finished" && end["time"] == 6 * 3600, "{end}");
}

#[test]
fn the_four_properties_hold_within_two_minutes_and_only_the_unprovoked_frames_never_start() {
    let report = Report::of("robot-house", &[]);
    assert_eq!(report.0["complete"], true);
    let four = ["kitchen", "sofa", "television", "medicine"];
    let deadlines = ["kitchenInTime", "sofaInTime", "televisionInTime", "medicineInTime"];
    report.assert_verdicts(&[four, deadlines].concat(), &[]);
    report.assert_never_started(&[
        "Robot.wf_alertFridgeDoor",
        "Robot.wf_answerDoorBell",
        "Robot.wf_checkBell",
        "Robot.wf_medicineReset",
        "Robot.wf_remindFridgeDoor",
        "Robot.wf_uncheckBell",
    ]);
}

#[test]
fn each_trigger_is_reachable() {
    let folder = edited(
        "robot-house",
        "house.props",
        "property kitchen:",
        "property a: possible (wantedInKitchen); property b: possible (wantedAtSofa);
         property c: possible (watchingAlone); property d: possible (fiveOClock); property kitchen:",
    );
    let report =
        Report::new(folder.brahms(&[&["verify", ".", "--json"], &TWO_HOURS[..]].concat()).exits(0).json());
    for name in ["a", "b", "c", "d"] {
        assert_eq!(report.result(name)["verdict"], "holds");
    }
}

#[test]
fn each_property_catches_its_break() {
    let run = |property| verify_at_two_hours(&broken(property)).counterexample(property);
    run("kitchen")
        .tells(&["Robot believes Robot.gotoKitchen = true", "fact Robot.location = DiningRoom"])
        .lacks("fact Robot.location = KitchenEntrance");
    run("sofa")
        .tells(&["Robot end wf_goToTable", "Robot believes Robot.gotoSofa = true"])
        .lacks("Robot start wf_goToSofa");
    run("television").tells(&["fact Robot.location = Table", "Robot start offerToWatch"]);
    run("medicine").tells(&["fact Campanile_Clock.time = 61200"]).lacks("Robot start announceMedicine");
}

#[test]
fn the_deadline_catches_a_go_to_sofa_that_drives_to_the_table() {
    let report =
        verify_at_two_hours(&edited("robot-house", "errands.b", "driveTo(Sofa);", "driveTo(Table);"));
    // The medicine brings the robot to the sofa after the last request.
    assert_eq!(report.result("sofa")["verdict"], "holds");
    report.counterexample("sofaInTime").tells(&["Robot start wf_goToSofa", "fact Robot.location = Table"]);
}

#[test]
fn two_properties_fail_as_the_study_words_them() {
    let report = Report::of("robot-house", &["--props", "scenarios/robot-house/as-worded.props"]);
    report.assert_verdicts(&[], &["television", "medicine"]);
    report.counterexample("television").tells(&["Robot end offerToWatch"]);
    report.counterexample("medicine").tells(&["Robot believes Robot.medicineDue = false"]);
}

#[test]
fn the_chance_of_a_request_and_the_longest_wait() {
    let report = Report::of("robot-house", &["--props", "scenarios/robot-house/questions.props"]);
    // Three refusals and then a success, at one of six decisions: the seventh request comes 2 s late.
    let each: f64 = 0.75 * 0.8 * 0.75 * 0.4;
    report.assert_value("askedInTheFirstHour", 1.0 - (1.0 - each).powi(6));
    report.assert_value("longestWait", 44.0);
}
