//! A reduction that is lost, or gained, shows here.

use super::Report;

#[test]
fn each_scenario_has_its_number_of_states() {
    let sizes = [
        ("chemical-detector", 112),
        ("chemical-detector/fixed.ron", 110),
        ("chemical-detector/scripted.ron", 38),
        ("comet-lander", 1_151),
        ("comet-lander/fixed.ron", 844),
        ("cooperative-transport", 10_798),
        ("cooperative-transport/fixed.ron", 6_759),
        ("imaging-downlink", 1_908),
        ("imaging-downlink/fixed.ron", 1_186),
        ("robot-house", 56_684),
        ("robot-house-full", 272_943),
        ("robot-house-full/fixed.ron", 0),
        ("teach-me", 132),
        ("teach-me/fixed.ron", 162),
        ("uav-operator", 183),
    ];
    let found =
        sizes.map(|(scenario, _)| (scenario, Report::of(scenario, &[]).0["states"].as_u64().unwrap()));
    assert_eq!(found, sizes);
    // It has a failure for the reader to mend.
    let tutorial = crate::support::brahms(&["verify", "scenarios/tutorial", "--json"]).exits(1).json();
    assert_eq!(tutorial["states"], 60);
}
