//! Counterexamples tell what their failure depends on, and which choices mattered. So does the figure.

use crate::generator::{Mode, generate, seeds};
use crate::support::{Finished, Folder, brahms};

/// Once it is hailed, it may cross, or go on fishing. The gull has no part in that.
pub const FERRY: &str = "
agent Walker { attributes: public boolean waiting;
  activities: communicate hail() { max_duration: 5; with: Ferry; about: send(current.waiting); }
  workframes: workframe arrive { do { conclude((current.waiting = true)); hail(); } } }
agent Ferry { attributes: public boolean across;
  activities: primitive_activity row() { max_duration: 10; } primitive_activity cast() { max_duration: 10; }
  workframes:
    workframe fish { repeat: true; do { cast(); } }
    workframe cross { repeat: true; when(knownval(Walker.waiting = true)) do { row(); conclude((current.across = true)); } } }
agent Gull { attributes: public boolean fed;
  activities: primitive_activity circle() { max_duration: 10; }
  workframes: workframe fly { repeat: true; do { circle(); conclude((current.fed = true), bc: 50, fc: 0); } } }";

pub const FERRY_PROPS: &str = "
let hailed = Ferry believes (Walker.waiting = true);
let across = fact (Ferry.across = true);
property served fails: always (hailed -> eventually across);
assume always eventually Ferry does cross;
property fairlyServed: always (hailed -> eventually across);";

fn ferry(options: &[&str]) -> Finished {
    let folder = Folder::with_model(FERRY);
    folder.write("ferry.props", FERRY_PROPS);
    folder.brahms(&[&["verify", "model.b", "--props", "ferry.props"], options].concat())
}

/// The lines of the first counterexample, from its title to its last note.
#[track_caller]
fn first_account(output: &str) -> Vec<String> {
    let lines =
        output.lines().skip_while(|line| !line.starts_with("A run that")).take_while(|line| !line.is_empty());
    let lines = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert!(!lines.is_empty(), "{output}");
    lines
}

#[track_caller]
fn place_of(lines: &[String], text: &str) -> usize {
    lines.iter().position(|line| line.contains(text)).unwrap_or_else(|| panic!("no {text:?} in {lines:#?}"))
}

#[test]
fn the_transport_shows_the_ready_and_the_cancel_crossing_in_40_lines() {
    let lines = first_account(&brahms(&["verify", "scenarios/cooperative-transport"]).exits(0).stdout);
    assert!(lines.len() <= 40, "{lines:#?}");
    let cancel =
        lines.iter().position(|line| line.contains("tells") && line.ends_with("word = cancel")).unwrap();
    let (one, other) =
        if lines[cancel].contains("Left tells") { ("Left", "Right") } else { ("Right", "Left") };
    let sent =
        [format!("sayCancel({other})"), format!("sayReady({one})")].map(|text| place_of(&lines, &text));
    let heard = [cancel, place_of(&lines, &format!("{other} tells {one}: {other}.word = ready"))];
    assert!(sent.iter().max() < heard.iter().min(), "{lines:#?}");
    place_of(&lines, &format!("! by chance (4%) concludes the belief {one}.battery"));
}

#[test]
fn the_collision_shows_the_controller_tcas_and_both_pilots_in_60_lines() {
    let model = "scenarios/mid-air-collision/collision.b";
    let question = ["--until", "333", "-p", "always not fact (Airspace.collision = true)"];
    let verified = brahms(&[&["verify", model, "--set", "Design.phoneWorks=true"][..], &question].concat());
    let sampled = brahms(&[&["sample", model, "--runs", "300", "--seed", "1"][..], &question].concat());
    let with_broken_phone = brahms(&[&["verify", model][..], &question].concat());
    for done in [verified, with_broken_phone, sampled] {
        let lines = first_account(&done.exits(1).stdout);
        assert!(lines.len() <= 60, "{lines:#?}");
        for deed in [
            "Controller tells PilotTu: PilotTu.clearance = descend",
            "TcasB tells PilotB: TcasB.ra = descend",
            "PilotB concludes B757.rate = -25",
            "PilotTu concludes Tu154.rate = -25",
            "goes on repeating tick, 330 more times",
        ] {
            place_of(&lines, deed);
        }
    }
}

#[test]
fn a_loop_says_what_is_awaited_since_when_and_which_choice_keeps_it_away() {
    let lines = first_account(&ferry(&[]).exits(0).stdout);
    let order = ["Walker tells Ferry", "from here, fact (Ferry.across = true) is awaited", "the loop begins"];
    assert!(order.map(|text| place_of(&lines, text)).is_sorted(), "{lines:#?}");
    place_of(&lines[place_of(&lines, "the loop begins")..], "Ferry ! chooses fish over cross");
    place_of(&lines, "`fact (Ferry.across = true)` is awaited from 00:00:05, and never comes");
    place_of(&lines, "It is kept away because, each time round, Ferry chooses fish over cross.");
    assert!(!lines.concat().contains("Gull"), "{lines:#?}");
    place_of(&first_account(&ferry(&["--full"]).stdout), "Gull by chance (50%)");
}

#[test]
fn only_a_choice_whose_other_outcome_avoids_the_failure_is_marked() {
    let folder = Folder::with_model(
        "agent Cook { attributes: public boolean hums; public boolean gas; public boolean spark; public boolean fire;
           activities: primitive_activity wait() { random: true; min_duration: 1; max_duration: 3; }
           workframes:
             workframe begin { priority: 1; do { conclude((current.hums = true), bc: 50, fc: 0); wait();
               conclude((current.gas = true), bc: 25, fc: 0); conclude((current.spark = true)); } }
             workframe burn { when(knownval(current.gas = true) and knownval(current.spark = true)) do { conclude((current.fire = true)); } } }",
    );
    let ask = |command: &[&str]| {
        folder.brahms(&[command, &["-p", "always not fact (Cook.fire = true)"]].concat()).exits(1)
    };
    let verified = ask(&["verify", "model.b", "--traces", "."]);
    let sampled = ask(&["sample", "model.b", "--seed", "1"]);
    for done in [verified, sampled, ask(&["replay", "model.b", "p1.ron"])] {
        let lines = first_account(&done.stdout);
        let marked = Vec::from_iter(lines.iter().filter_map(|line| Some(line.split_once(" ! ")?.1)));
        assert_eq!(marked, ["by chance (25%) concludes the belief Cook.gas"]);
        assert!(!lines.concat().contains("hums"), "{lines:#?}");
    }
    let account = &ask(&["verify", "model.b", "--json"]).json()["results"][0]["account"];
    assert_eq!(
        account["lines"].as_array().unwrap().iter().filter(|line| line["tone"] == "decisive").count(),
        1
    );
}

#[test]
fn the_order_of_two_turns_is_marked_if_it_matters() {
    let folder = Folder::with_model(
        "object Board instanceof BaseClass { attributes: public Cooks signedBy; }
         group Cooks { activities: primitive_activity cook() { max_duration: 10; }
           workframes: workframe sign { do { cook(); conclude((Board.signedBy = current), bc: 0); } } }
         agent Ada memberof Cooks {} agent Ben memberof Cooks {}",
    );
    let done =
        folder.brahms(&["verify", "model.b", "-p", "always (finished -> fact (Board.signedBy = Ben))"]);
    place_of(&first_account(&done.exits(1).stdout), "Ada ! has its turn after Ben's");
}

#[test]
fn a_long_count_is_folded_and_told_in_full_on_request() {
    let folder = Folder::with_model(&include_str!("../models/countdown.b").replace("= 5", "= 500"));
    let verify = |more: &[&str]| {
        first_account(
            &folder.brahms(&[&["verify", "model.b", "-p", "always fact (C.n > 0)"], more].concat()).stdout,
        )
    };
    let lines = verify(&[]);
    place_of(&lines, "goes on repeating step, 498 more times over 8m17s");
    assert!(lines.len() < 10, "{lines:#?}");
    assert_eq!(verify(&["--full"]).iter().filter(|line| line.contains("concludes C.n")).count(), 500);
}

#[test]
fn a_value_that_is_worked_out_again_rests_on_what_keeps_it_the_same() {
    let model =
        "object Tank instanceof BaseClass { attributes: public int inflow; public int outflow; public int net; public int left;
           initial_facts: (current.inflow = 1); (current.outflow = 0); (current.left = 9);
           activities: primitive_activity wait() { max_duration: 2; }
           workframes: workframe meter { repeat: true; when(knownval(current.left > 0))
             do { wait(); conclude((current.net = current.inflow - current.outflow)); conclude((current.left = current.left - 1)); } } }
         agent Keeper { activities: primitive_activity wait() { max_duration: 5; }
           workframes: workframe open { do { wait(); conclude((Tank.inflow = 8)); conclude((Tank.outflow = 7)); } } }
         object Alarm instanceof BaseClass { attributes: public boolean on;
           workframes: workframe ring { when(knownval(Tank.left = 0) and knownval(Tank.net = 1)) do { conclude((current.on = true)); } } }";
    for model in [model, &model.replace("(current.left = 9);", "(current.left = 9); (current.net = 1);")] {
        let done = Folder::with_model(model).brahms(&[
            "verify",
            "model.b",
            "-p",
            "always not fact (Alarm.on = true)",
        ]);
        place_of(&first_account(&done.stdout), "concludes Tank.inflow = 8; concludes Tank.outflow = 7");
    }
}

#[test]
fn of_several_things_awaited_together_the_one_that_never_comes_is_named() {
    let lines = first_account(&brahms(&["verify", "scenarios/imaging-downlink"]).stdout);
    place_of(
        &lines,
        "`fact (Image4.status = sent)` is awaited from 00:00:00, and never comes: the run ends at",
    );
}

#[test]
fn each_of_two_runs_that_differ_tells_its_luck() {
    let done = brahms(&["verify", "scenarios/tutorial", "-p", "deterministic"]).exits(1);
    done.says("by chance (80%) concludes").says("by chance (20%) does not conclude");
}

/// The search and the account find the moment of a failure by different means.
#[test]
fn generated_failures_are_told_in_order_up_to_the_moment_that_the_search_names() {
    let mut compared = 0;
    for generated in seeds(40).map(|seed| generate(seed, Mode::Dynamic)) {
        let formulas = generated.invariants.iter().chain(&generated.claims).flat_map(|it| ["-p", it]);
        let options = generated.options.iter().map(String::as_str);
        let arguments = ["verify", "model.b", "--json", "--max-states", "3000"]
            .into_iter()
            .chain(options)
            .chain(formulas);
        let report = Folder::with_model(&generated.model).brahms(&Vec::from_iter(arguments)).json();
        for (index, result) in
            report["results"].as_array().unwrap().iter().enumerate().filter(|it| it.1["trace"].is_object())
        {
            let lines = result["account"]["lines"].as_array().unwrap();
            assert!(
                lines.iter().map(|line| line["time"].as_u64()).is_sorted(),
                "seed {}: {result}",
                generated.seed
            );
            if index < generated.invariants.len() && result["verdict"] == "fails" {
                assert_eq!(
                    result["account"]["conclusion"], result["reason"],
                    "seed {}: {}",
                    generated.seed, result["text"]
                );
                compared += 1;
            }
        }
    }
    assert!(compared >= 20, "{compared}");
}

#[test]
fn odds_below_1_never_read_as_100_per_cent() {
    let folder = Folder::with_model(include_str!("../models/long_odds.b"));
    folder
        .brahms(&["verify", "model.b", "-p", "eventually R believes (R.ok = true)"])
        .exits(1)
        .says("by chance (99.999999%)");
}

#[test]
fn the_command_that_a_sample_gives_shows_what_it_saw() {
    let folder = Folder::with_model(include_str!("../models/countdown.b"));
    let formula = "always fact (10 / (C.n - 5) < 100)";
    let text = folder.brahms(&["sample", "model.b", "--runs", "3", "-p", formula]).exits(3).stdout;
    let command = text.lines().find_map(|line| line.split_once(" on: brahms ")).unwrap().1;
    let (plain, quoted) = command.split_once(" '").unwrap();
    let arguments = Vec::from_iter(plain.split(' ').chain([quoted.trim_end_matches('\'')]));
    assert!(text.contains("division by zero"), "{text}");
    folder.brahms(&arguments).exits(3).says("division by zero");
}

#[test]
fn only_from_and_to_narrow_the_story_and_the_figure() {
    let folder = Folder::with_model(FERRY);
    let run = |more: &[&str]| {
        folder
            .brahms(&[&["run", "model.b", "--seed", "1", "--until", "60", "--svg", "run.svg"], more].concat())
    };
    let story = |done: Finished| {
        Vec::from_iter(done.exits(0).stdout.lines().take_while(|line| !line.is_empty()).map(str::to_owned))
    };
    let whole = story(run(&[]));
    assert!(folder.read("run.svg").contains("Gull"));
    let narrowed = story(run(&["--only", "Ferry", "--from", "5", "--to", "00:00:10"]));
    let kept =
        whole.iter().filter(|line| line.contains("Ferry") && ("00:00:05".."00:00:11").contains(&&line[..8]));
    assert_eq!(narrowed, Vec::from_iter(kept.cloned()));
    place_of(&narrowed, "tells Ferry");
    let svg = folder.read("run.svg");
    assert!(
        svg.contains("width=\"84mm\"")
            && svg.contains("tells Ferry")
            && !svg.contains("Gull")
            && !svg.contains("00:00:20"),
        "{svg}"
    );

    run(&["--only", "Fery"]).exits(2).says("`Ferry`");
    run(&["--from", "9", "--to", "8"]).exits(2).says("later than");
    folder.write("run.svg", "<svg>a drawing of my own</svg>");
    run(&[]).exits(2).says("is no figure of brahms");
}

#[test]
fn text_in_a_figure_stays_text_and_no_counterexample_gives_no_figure() {
    let folder = Folder::with_model(crate::explain::SHOP);
    folder.brahms(&["verify", "model.b", "--svg", "none.svg"]).exits(0).says("no figure");
    assert!(!folder.path().join("none.svg").exists());
    folder.write(
        "model.b",
        "agent A { attributes: public string s; workframes: workframe w { do { conclude((current.s = \"</text><script>&\")); } } }",
    );
    folder.brahms(&["verify", "model.b", "-p", "always not fact (A.s)", "--svg", "run.svg"]).exits(1);
    assert!(folder.read("run.svg").contains("&lt;/text&gt;&lt;script&gt;&amp;"));
}

const WAIT: &str = "
agent A { attributes: public boolean done; public int most; initial_beliefs: (current.most = 600);
  activities: primitive_activity wait(int m) { random: true; min_duration: 1; max_duration: m; }
  workframes: workframe w { do { wait(current.most); conclude((current.done = true)); } } }
agent Clock { activities: primitive_activity tick() { max_duration: 1; } workframes: workframe t { repeat: true; do { tick(); } } }";

#[test]
fn a_duration_that_only_puts_the_failure_off_is_not_marked() {
    let ask = ["verify", "model.b", "-p", "always not fact (A.done = true)"];
    for cut in [&[][..], &["--until", "3"]] {
        let done = Folder::with_model(WAIT).brahms(&[&ask[..], cut].concat()).exits(1);
        assert!(!done.stdout.contains(" ! "), "{}", done.stdout);
    }
}

#[test]
fn a_sweep_draws_its_first_counterexample_with_its_conditions() {
    let folder = Folder::with_model(WAIT);
    let formulas =
        ["-p", "possible (fact (A.done = true))", "-p", "always (time > 3 -> fact (A.done = true))"];
    let ask = ["verify", "model.b", "--sweep", "A.most=2,9,12", "--svg", "run.svg"];
    folder.brahms(&[&ask[..], &formulas].concat()).exits(1);
    let words = folder.read("run.svg").replace("</text>\n", " ");
    assert!(words.contains("breaks p2") && words.contains("A.most") && !words.contains("=12"), "{words}");
}

#[test]
fn a_sampled_chance_that_is_true_only_up_to_a_cut_is_plotted_as_a_bound() {
    let folder = Folder::with_model(WAIT);
    let ask =
        ["sample", "model.b", "--runs", "20", "--seed", "1", "--until", "3", "--sweep", "A.most=500,600"];
    folder.brahms(&[&ask[..], &["-p", "always not fact (A.done = true)", "--html", "page.html"]].concat());
    assert_eq!(folder.read("page.html").matches(r#""kind":"open","lower":0"#).count(), 2);
}
