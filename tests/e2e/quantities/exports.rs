//! What the `prism` and `dot` exports say, beyond the values that Storm checks.

use crate::support::Folder;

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
