//! What the exports of the state graph say, beyond the values that Storm checks.

use crate::support::{Folder, brahms};

const SIGN: &str = r#"agent module {
  attributes: public string sign;
  activities: primitive_activity paint() { max_duration: 7; }
  workframes:
    workframe bold { when(unknown(current.sign)) do { paint(); conclude((current.sign = "a\"] \\N &lt;\nendmodule")); } }
    workframe plain { when(unknown(current.sign)) do { conclude((current.sign = "b"), fc:25); } }
}"#;

const SIGNED: &str = r#"max probability (eventually fact (module.sign = "a\"] \\N &lt;\nendmodule"))"#;

#[test]
fn a_game_has_players_and_text_stays_in_comments() {
    let game = format!("<<module>> {SIGNED}");
    let export =
        Folder::with_model(SIGN).brahms(&["export", "model.b", "--to", "prism", "-p", &game, "-p", SIGNED]);
    let text = export.exits(0).stdout;
    let player = text.lines().find_map(|line| line.strip_prefix("player ")?.split(' ').next()).unwrap();
    assert!(text.contains("\nsmg\n") && player.ends_with("_module"), "{text}");
    assert!(text.contains(&format!("<<{player}>> Pmax=? [ F \"a0\" ];")), "{text}");
    assert!(text.contains(&format!("<<{player}, environment>> Pmax=? [ F \"a0\" ];")), "{text}");
    assert_eq!(text.matches(&format!("[by_{player}] s=")).count(), 2, "{text}");
    assert!(text.lines().all(|line| !line.contains("&lt;") || line.starts_with("// ")), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("endmodule")).count(), 1);
}

#[test]
fn a_drawing_shows_atoms_odds_and_seconds_as_text() {
    let other = "eventually fact (module.sign = \"b\")";
    let export =
        Folder::with_model(SIGN).brahms(&["export", "model.b", "--to", "dot", "-p", SIGNED, "-p", other]);
    let text =
        export.exits(0).says("module chooses").says("\"7 s\"").says("p = 0.25").says("&amp;lt;").stdout;
    for line in text.lines() {
        let bare = line.replace("\\\\", "").replace("\\\"", "");
        assert!(matches!(bare.matches('"').count(), 0 | 2) && !bare.contains("\\N"), "{line}");
    }
}

#[test]
fn a_search_that_is_cut_short_exports_nothing() {
    let folder = Folder::with_model(SIGN);
    folder.brahms(&["export", "model.b", "--to", "prism", "--max-states", "1", "-o", "out"]).exits(3);
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_graph_that_an_error_cuts_is_exported_with_the_error() {
    let folder = Folder::with_model(&SIGN.replace("fc:25", "fc:module.odds").replace(
        "public string sign;",
        "public string sign; public int odds; initial_beliefs: (current.odds = 101);",
    ));
    for format in ["prism", "dot"] {
        let export = folder.brahms(&["export", "model.b", "--to", format]).exits(1);
        assert!(export.stderr.contains("model.b:6:") && export.stdout.contains("error"), "{export:?}");
    }
}

#[test]
fn a_drawing_merges_what_its_properties_cannot_tell_apart() {
    let nodes = |more: &[&str]| {
        let drawing =
            brahms(&[&["export", "scenarios/tutorial", "--to", "dot"], more].concat()).exits(0).stdout;
        drawing.lines().filter(|line| line.contains(", label=")).count()
    };
    assert_eq!(nodes(&[]), 10);
    assert!(nodes(&["-p", "deterministic"]) > 3_000);
}

/// It may dither for ever, at no cost, before a job of 9 s.
const DITHER: &str = "agent A {
  attributes: public boolean done; public boolean mood;
  initial_beliefs: (current.mood = true);
  activities: primitive_activity job() { max_duration: 9; }
  workframes:
    workframe up { repeat: true; when(unknown(current.done) and knownval(current.mood = false)) do { conclude((current.mood = true)); } }
    workframe down { repeat: true; when(unknown(current.done) and knownval(current.mood = true)) do { conclude((current.mood = false)); } }
    workframe work { do { job(); conclude((current.done = true), fc: 30); } }
}";

#[test]
fn a_loop_that_takes_no_time_has_no_way_out_unless_a_warning_says_so() {
    let (folder, time) = (Folder::with_model(DITHER), "min expected time until (A believes (A.done = true))");
    let export = |more: &[&str]| {
        folder.brahms(&[&["export", "model.b", "--to", "explicit", "-o", "out", "-p", time], more].concat())
    };
    assert_eq!(export(&[]).exits(0).stderr.matches("Warning").count(), 0);
    let transitions = folder.read("out.tra");
    let edges = Vec::from_iter(transitions.lines().skip(1).map(|line| Vec::from_iter(line.split(' '))));
    for edge in edges.iter().filter(|edge| edge[2].parse::<u32>().unwrap() <= edge[0].parse().unwrap()) {
        assert_eq!(edges.iter().filter(|it| it[0] == edge[2]).count(), 1, "{transitions}");
    }
    export(&["-p", "max probability (always fact (A.mood = true))"])
        .exits(0)
        .says("PRISM is right only with `-explicit`");
}

#[test]
fn odds_are_fractions_and_no_integer_is_long() {
    let late = "max probability (always (A does job -> within 3000000000 (fact (A.done = true))))";
    let folder = Folder::with_model(DITHER);
    let text = folder
        .brahms(&["export", "model.b", "--to", "prism", "-p", late])
        .exits(0)
        .says("3/10:")
        .says("7/10:")
        .stdout;
    assert!(text.lines().all(|line| line.starts_with("// ") || !line.contains("300000000")), "{text}");
    let game = "<<A>> max probability (eventually fact (A.done = true))";
    let beside = folder.brahms(&["export", "model.b", "--to", "prism", "-p", late, "-p", game]).exits(0);
    assert_eq!(beside.says("`p1` is left out").stdout.matches("\n//? ").count(), 1);
}

#[test]
fn explicit_lists_replace_no_other_file() {
    let folder = Folder::with_model(SIGN);
    let export = |more: &[&str]| folder.brahms(&[&["export", "model.b", "--to", "explicit"], more].concat());
    export(&[]).exits(2).says("`-o` must say");
    folder.write("mine.lab", "my notes");
    export(&["-o", "mine"]).exits(2).says("mine.lab");
    assert!(folder.read("mine.lab") == "my notes" && !folder.path().join("mine.pctl").exists());
    export(&["-o", "out.tra"]).exits(0);
    assert!(
        folder.read("out.tra").starts_with("mdp\n") && folder.read("out.prism.lab").starts_with("0=\"init\"")
    );

    let rewarded = ["-o", "out", "-p", "max expected (2 each time (module does paint)) until (finished)"];
    folder.write("out.drn", "my own model");
    export(&rewarded).exits(2).says("out.drn");
    export(&["-o", "out"]).exits(0);
    assert_eq!(folder.read("out.drn"), "my own model");
    folder.write("out.drn", "");
    export(&rewarded).exits(0);
    assert!(folder.read("out.drn").contains("@reward_models\ntime q0_first\n"));
    export(&["-o", "out", "-p", "always not fact (1 / 0 = 7)"]).exits(0);
    assert!(!folder.path().join("out.drn").exists());
    folder.write("out.tra", "my notes");
    export(&["-o", "out"]).exits(2).says("out.tra");
}

#[test]
fn a_name_for_nusmv_keeps_its_sign() {
    let folder = Folder::with_model("agent A { attributes: public int n; }");
    let export = folder.brahms(&["export", "model.b", "--to", "smv", "-p", "eventually fact (A.n = -1)"]);
    export.exits(0).says("fact_A_n_is_minus_1");
}

#[test]
fn nusmv_gets_each_property_that_it_can_say_in_the_models_words() {
    let asked = [
        "within 9 (A does job)",
        "possible (A idle)",
        "deadlock free",
        "always eventually within 1 (A idle)",
        "race free",
    ];
    let arguments = [&["export", "model.b", "--to", "smv"], &super::asking(&asked)[..]].concat();
    let export = Folder::with_model(DITHER)
        .brahms(&arguments)
        .exits(0)
        .says("`p4` is left out")
        .says("`p5` is left out");
    let specifications = Vec::from_iter(export.stdout.lines().filter(|line| line.contains("SPEC NAME")));
    let wanted = [
        "LTLSPEC NAME property_p1 := ((G !late) & (F A_does_job));",
        "LTLSPEC NAME never_p2 := (G !A_idle);",
        "CTLSPEC NAME property_p3 := AG (settled -> TRUE);",
    ];
    assert_eq!(specifications, wanted);
    let text = Folder::with_model(SIGN)
        .brahms(&["export", "model.b", "--to", "smv", "-p", &SIGNED["max probability ".len()..]])
        .exits(0)
        .stdout;
    assert!(
        text.contains("&lt;")
            && text.lines().all(|line| !line.contains("&lt;") || line.trim().starts_with("-- ")),
        "{text}"
    );
}
