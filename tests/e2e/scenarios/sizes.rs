//! The number of states of each scenario. A reduction that is lost, or gained, shows here.

use crate::support::brahms;

const STATES: [(&str, u64); 20] = [
    ("aircraft-power", 658),
    ("chemical-detector", 112),
    ("chemical-detector/fixed.ron", 110),
    ("chemical-detector/scripted.ron", 38),
    ("comet-lander", 1_151),
    ("comet-lander/fixed.ron", 844),
    ("cooperative-transport", 10_798),
    ("cooperative-transport/fixed.ron", 6_759),
    ("hospital-courier", 18_552),
    ("hospital-courier/fixed.ron", 14_696),
    ("imaging-downlink", 1_908),
    ("imaging-downlink/fixed.ron", 1_186),
    ("mid-air-collision", 1_161_413),
    ("mid-air-collision/fixed.ron", 1_163_564),
    ("robot-house", 56_684),
    ("robot-house-full", 732_906),
    ("robot-house-full/fixed.ron", 438_041),
    ("teach-me", 132),
    ("teach-me/fixed.ron", 162),
    ("uav-operator", 183),
];

pub fn of(scenario: &str) -> u64 {
    STATES.iter().find(|(name, _)| *name == scenario).unwrap().1
}

#[test]
fn the_tutorial_has_its_number_of_states() {
    assert_eq!(brahms(&["verify", "scenarios/tutorial", "--json"]).exits(1).json()["states"], 60);
}
