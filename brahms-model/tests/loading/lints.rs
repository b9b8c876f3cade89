//! A snapshot of each lint, and the near-misses of which nothing must be said.

use brahms_model::lints::lint;
use brahms_model::load::{MemorySources, Settings, load_model};
use brahms_syntax::{Colour, SourceMap, render_all};

const CAST: &str = "
area Dock instanceof Building {} area Shed instanceof Building {} area Island instanceof Building {}
path Lane { area1: Dock; area2: Shed; distance: 5; }
class Door { attributes: public boolean open; }
object Gate instanceof Door {}
group Staff {
  attributes: public int count; public boolean busy; public symbol mood; public symbol wish;
  activities:
    primitive_activity rest(int seconds) { max_duration: seconds; }
    move walk(Building place) { location: place; }
    move sail(Building place) { location: place; max_duration: 60; }
}";

fn warnings(text: &str) -> String {
    let text = format!("import Staff;\n{}", text.trim());
    let sources = MemorySources::from_iter([("model.b", text.as_str()), ("Staff.b", CAST)]);
    let mut map = SourceMap::default();
    let (model, errors) = load_model(&sources, "model.b".as_ref(), &Settings::default(), &mut map);
    let model = model.unwrap_or_else(|| panic!("{}", render_all(&errors, &map, Colour::Plain)));
    render_all(&lint(&model, &map), &map, Colour::Plain)
}

/// `slip` gives the snapshot, and each of `repairs`, a text to replace and its replacement, silences it.
fn check(name: &str, slip: &str, repairs: &[(&str, &str)]) {
    let said = warnings(slip);
    assert!(!said.is_empty(), "nothing is said of {name}");
    insta::assert_snapshot!(name, format!("{}\n\n{said}", slip.trim()));
    for (old, new) in repairs {
        assert!(slip.contains(old), "{old}");
        assert_eq!(warnings(&slip.replace(old, new)), "", "with {new}");
    }
}

#[test]
fn a_guard_on_a_belief_that_is_only_a_fact() {
    let slip = "
agent Ada memberof Staff {
  initial_facts: (Gate.open = true);
  workframes:
    workframe enter { when (knownval(Gate.open = true)) do { rest(1); } }
}
agent Bob memberof Staff { initial_beliefs: (Gate.open = true); }";
    let tells = |partner, topic| {
        format!(
            "(Gate.open = true); activities: communicate tell() {{ with: {partner}; about: {topic}; }}
             workframes: workframe say {{ do {{ tell(); }} }} }}"
        )
    };
    let watch = "workframes: workframe watch { detectables: detectable see { detect((<Door>.open = ?)); } \
                 do { rest(1); } }";
    check(
        "belief_never_held",
        slip,
        &[
            ("initial_facts", "initial_beliefs"),
            ("knownval(", "not("),
            ("workframes:", watch),
            ("workframes:", "workframes: workframe guess { do { conclude((Gate.open = false)); } }"),
            ("(Gate.open = true); }", &tells("Ada", "send(Gate.open = ?)")),
            ("(Gate.open = true); }", &tells("Ada", "send(Gate)")),
        ],
    );
    assert_ne!(warnings(&slip.replace("(Gate.open = true); }", &tells("Bob", "send(Gate)"))), "");
}

#[test]
fn a_belief_about_someone_else_does_not_count_but_one_member_of_a_group_does() {
    let slip = "
group Porters memberof Staff { workframes: workframe work { when (known(current.busy)) do { rest(1); } } }
agent Ada memberof Porters { initial_beliefs: (Cy.busy = true); }
agent Bob memberof Porters { workframes: workframe nap { do { rest(1); } } }
agent Cy memberof Staff {}";
    check("belief_about_another", slip, &[("Cy.busy", "current.busy")]);
}

#[test]
fn a_factframe_on_what_is_only_a_belief() {
    let slip = "
object Hatch instanceof Door {
  initial_beliefs: (current.open = true);
  workframes: workframe swing { when (knownval(current.open = true)) do {} }
}";
    check("fact_never_held", slip, &[("swing {", "swing { type: dataframe;"), ("_beliefs", "_facts")]);
}

#[test]
fn a_detectable_on_a_fact_that_nothing_writes() {
    let slip = "
agent Ada memberof Staff {
  workframes: workframe wait {
    detectables: detectable opened { detect((Gate.open = true)) then abort; }
    do { rest(60); }
  }
}
agent Bob memberof Staff { workframes: workframe unlock { do { conclude((Gate.open = true), fc: 0); } } }";
    let sends = "activities: communicate tell() { with: Ada; about: send(Gate.open = ?); }
                 workframes: workframe say { do { tell(); } } workframe unlock";
    check("detectable_never_holds", slip, &[("fc: 0", "fc: 1"), ("workframes: workframe unlock", sends)]);
}

#[test]
fn a_send_of_a_value_that_is_not_believed() {
    let slip = "
agent Ada memberof Staff {
  initial_beliefs: (current.count = 1);
  activities: communicate tell(int n) { with: Bob; about: send(current.count = n); }
  workframes: workframe say { do { tell(5); } }
}
agent Bob memberof Staff { initial_beliefs: (current.count = 5); }";
    check(
        "send_differs",
        slip,
        &[
            ("tell(5)", "tell(1)"),
            ("tell(5)", "conclude((current.count = 5)); tell(5)"),
            ("tell(5)", "conclude((current.count = current.count + 4)); tell(5)"),
            ("= n)", "= ?)"),
            ("= n)", "= unknown)"),
            ("= n)", "= current.count)"),
        ],
    );
    assert_ne!(warnings(&slip.replace("tell(5)", "conclude((current.count = 2)); tell(1)")), "");
}

#[test]
fn a_symbol_that_nothing_stores() {
    let slip = "
agent Ada memberof Staff {
  initial_beliefs: (current.mood = cheerful); (current.wish = cheerfull);
  workframes: workframe sing { when (knownval(current.mood = cheerfull)) do { rest(1); } }
}";
    let through_a_variable = "workframes: workframe hope { variables: forone(symbol) w;
        when (knownval(w = current.wish)) do { conclude((current.mood = w)); } }";
    check(
        "symbol_never_stored",
        slip,
        &[
            ("mood = cheerfull", "mood = cheerful"),
            ("rest(1);", "conclude((current.mood = current.wish));"),
            ("workframes:", through_a_variable),
        ],
    );
}

#[test]
fn a_belief_certainty_with_no_fact_certainty() {
    let slip = "agent Ada memberof Staff { workframes: workframe try { do {
  conclude((current.busy = true), bc: 30 /* fc: 0 */);
} } }";
    check(
        "belief_certainty_alone",
        slip,
        &[
            ("bc: 30", "bc: 30, fc: 100"),
            ("bc: 30", "fc: 0, bc: 30"),
            ("bc: 30", "bc: 0"),
            ("workframe", "thoughtframe"),
        ],
    );
}

#[test]
fn a_move_with_no_route() {
    let slip = "
agent Ada memberof Staff {
  location: Dock;
  workframes: workframe visit { do { walk(Island); } }
}";
    check(
        "no_route",
        slip,
        &[("walk(Island)", "walk(Shed)"), ("walk(", "sail("), ("walk(Island)", "sail(Island); walk(Island)")],
    );
    assert!(
        warnings(&slip.replace("walk(Island)", "sail(Island); walk(Dock)")).contains("`Island` to `Dock`")
    );
}

#[test]
fn a_frame_that_repeats_in_no_time() {
    let slip = "
agent Ada memberof Staff {
  initial_beliefs: (current.busy = true); (current.count = 0);
  workframes: workframe tally {
    repeat: true;
    when (knownval(current.busy = true))
    do { rest(0); conclude((current.count = current.count + 1)); conclude((current.busy = true)); }
  }
}";
    let stopper = "thoughtframes: thoughtframe tire { when (knownval(current.count > 3))
        do { conclude((current.busy = false)); } } workframes:";
    check(
        "spins",
        slip,
        &[
            ("rest(0)", "rest(1)"),
            ("repeat: true", "repeat: false"),
            ("conclude((current.busy = true))", "conclude((current.busy = false))"),
            ("knownval(current.busy = true)", "knownval(current.count < 9)"),
            ("rest(0); conclude((current.count = current.count + 1));", ""),
            ("workframes:", stopper),
        ],
    );
    assert_ne!(warnings(&slip.replace("rest(0);", "")), "");
}

#[test]
fn a_broadcast_to_an_area_from_nowhere() {
    let slip = "
agent Ada memberof Staff {
  initial_beliefs: (current.busy = true);
  activities: broadcast shout() { to: Shed; about: send(current.busy = true); }
  workframes: workframe call { do { shout(); } }
}";
    check(
        "broadcast_from_nowhere",
        slip,
        &[
            ("to: Shed;", ""),
            ("initial_beliefs", "location: Dock; initial_beliefs"),
            ("{ shout", "{ sail(Dock); shout"),
        ],
    );
}

#[test]
fn a_crowd_that_shares_a_slip_is_told_once() {
    let crowd: String = (0..2000).map(|it| format!("agent P{it} memberof Porters {{}}\n")).collect();
    let group =
        "group Porters memberof Staff { workframes: workframe work { when (known(current.busy)) do {} } }";
    assert_eq!(warnings(&format!("{group}\n{crowd}")).matches("can never start").count(), 1);
}

#[test]
fn a_frame_cannot_give_itself_what_it_needs_to_start() {
    let slip = "
agent Ada memberof Staff {
  initial_facts: (current.busy = false);
  workframes: workframe work {
    detectables: detectable see { detect((current.busy = ?)); }
    when (knownval(current.busy = false)) do { rest(1); conclude((current.busy = true)); }
  }
}";
    let other = "workframes: workframe wake { do { conclude((current.busy = false)); } }";
    check("only_its_own_conclude", slip, &[("initial_facts", "initial_beliefs"), ("workframes:", other)]);
}

#[test]
fn durations_that_are_an_error_or_are_ignored() {
    let slip = "
agent Ada memberof Staff {
  activities: primitive_activity nap() { random: true; min_duration: 50; max_duration: 10; }
  workframes: workframe sleep { do { nap(); nap(); rest(1); } }
}";
    check("empty_range_of_durations", slip, &[("50", "10"), ("50", "5")]);
    let sound = slip.replace("50", "5");
    for (old, new, fault) in [
        ("random: true;", "", "`nap` ignores its `min_duration`"),
        ("10", "-10", "`nap` has a `max_duration` of -10"),
        ("5", "-5", "`nap` has a `min_duration` of -5"),
        ("rest(1)", "rest(1); rest(-1)", "`rest` has a `max_duration` of -1"),
    ] {
        assert_eq!(warnings(&sound.replace(old, new)).matches(fault).count(), 1, "{fault}");
    }
}
