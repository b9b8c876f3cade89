//! The reductions that change how the cost of a search grows.

use serde_json::Value;

use crate::support::Folder;

/// States within an instant count towards the limit too, so it bounds the orders that are tried.
fn verify_within(model: &str, formula: &str, most_states: u32, more: &[&str]) -> Value {
    let limit = most_states.to_string();
    let arguments = [&["verify", "model.b", "--json", "-p", formula, "--max-states", &limit], more].concat();
    Folder::with_model(model).brahms(&arguments).json()
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn crew(count: usize, after_work: &str) -> String {
    format!(
        "object Board instanceof BaseClass {{ attributes: public boolean open; }}
         group Crew {{
           attributes: public boolean done;
           activities: primitive_activity work() {{ max_duration: 10; }}
           workframes: workframe shift {{ do {{ work(); conclude((current.done = true)); {after_work} }} }}
         }}
         {}",
        each(count, |index| format!("agent a{index} memberof Crew {{}}\n"))
    )
}

#[test]
fn independent_turns_add_no_orders() {
    let all_done = "eventually (finished and forall x in Crew: fact (x.done = true))";
    for count in [12, 100] {
        let report = verify_within(&crew(count, ""), all_done, 300, &[]);
        assert_eq!(report["results"][0]["verdict"], "holds");
        assert_eq!(report["settled_states"], 2);
    }
    let unreduced = verify_within(&crew(12, ""), all_done, 300, &["--unreduced"]);
    assert_eq!(unreduced["results"][0]["verdict"], "inconclusive");
}

#[test]
fn equal_writes_to_one_fact_add_no_orders() {
    let model = crew(20, "conclude((Board.open = true));");
    let report = verify_within(&model, "eventually (finished and fact (Board.open = true))", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "holds");
}

#[test]
fn moves_between_separate_areas_add_no_orders() {
    let model = each(16, |index| {
        format!(
            "area Home{index} instanceof Building {{}} area Office{index} instanceof Building {{}}
             agent a{index} {{
               location: Home{index};
               activities: move walk() {{ max_duration: 10; location: Office{index}; }}
               workframes: workframe commute {{ do {{ walk(); }} }}
             }}\n"
        )
    });
    let report = verify_within(&model, "eventually (finished and fact (a3.location = Office3))", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "holds");
}

#[test]
fn turns_that_a_property_sees_come_in_every_order() {
    for (first, second) in [("a0", "a2"), ("a2", "a0")] {
        let formula =
            format!("possible (fact ({first}.done) and not fact ({second}.done) and fact (a1.done))");
        assert_eq!(verify_within(&crew(20, ""), &formula, 300, &[])["results"][0]["verdict"], "holds");
    }
}

#[test]
fn independent_thoughtframes_add_no_orders() {
    let written_out = format!(
        "agent Clerk {{ attributes: {} thoughtframes: {} }}",
        each(20, |index| format!("public boolean x{index}; ")),
        each(20, |index| format!(
            "thoughtframe t{index} {{ do {{ conclude((current.x{index} = true)); }} }}\n"
        ))
    );
    let report = verify_within(&written_out, "eventually (finished and Clerk believes (Clerk.x7))", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "holds");

    let for_each = format!(
        "class Form {{ attributes: public boolean read; }}
         agent Clerk {{ thoughtframes: thoughtframe skim {{
           variables: foreach(Form) form; when(unknown(form.read)) do {{ conclude((form.read = true)); }} }} }}
         {}",
        each(20, |index| format!("object f{index} instanceof Form {{}}\n"))
    );
    let report = verify_within(&for_each, "eventually Clerk believes (f7.read = true)", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "holds");
}

#[test]
fn an_independent_thoughtframe_that_fails_does_not_hide_another() {
    let model = "agent Clerk {
        attributes: public int zero; public int share; public boolean seen;
        initial_beliefs: (current.zero = 0);
        thoughtframes:
          thoughtframe divide { do { conclude((current.share = 1 / current.zero)); } }
          thoughtframe look { do { conclude((current.seen = true)); } }
      }";
    let report = verify_within(model, "always not Clerk believes (Clerk.seen)", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "fails");
    assert_eq!(report["problems"][0]["kind"], "error");
}

const TALLY: &str = "agent Porter {
    attributes: public int laps; public int metres; public boolean far;
    initial_beliefs: (current.laps = 0); (current.metres = 0);
    activities: primitive_activity walk() { max_duration: 10; }
    workframes: workframe lap {
      repeat: true;
      do { walk(); conclude((current.laps = current.laps + 1)); conclude((current.metres = current.laps * 400)); }
    }
  }";

#[test]
fn a_slot_that_nothing_reads_adds_no_states() {
    let report = verify_within(TALLY, "always eventually Porter does walk", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "holds");
    assert_eq!(report["settled_states"], 1);
    assert!(!Folder::with_model(TALLY).brahms(&["verify", "model.b"]).exits(0).stdout.contains("overflow"));
}

#[test]
fn a_tally_of_a_counter_that_guards_keep_small_adds_no_states() {
    let model = |step: u64| {
        format!(
            "agent Desk {{
               attributes: public long queue; public long waited;
               initial_beliefs: (current.queue = 0); (current.waited = 0);
               activities: primitive_activity tick() {{ max_duration: 1; }}
               workframes:
                 workframe join {{ repeat: true; when(knownval(current.queue = 0))
                   do {{ tick(); conclude((current.queue = current.queue + {step})); }} }}
                 workframe serve {{ repeat: true; when(knownval(current.queue > 0)) do {{
                   tick(); conclude((current.waited = current.waited + current.queue));
                   conclude((current.queue = current.queue - {step})); }} }}
             }}"
        )
    };
    let small = verify_within(&model(3), "always not finished", 300, &[]);
    assert_eq!((&small["results"][0]["verdict"], &small["settled_states"]), (&"holds".into(), &2.into()));
    let large = verify_within(&model(1 << 58), "always not finished", 300, &[]);
    assert_eq!(large["problems"][0]["kind"], "error");
}

#[test]
fn a_skipped_conclude_is_listed_though_nothing_reads_it() {
    let skips = TALLY.replace("(current.laps = 0);", "");
    let begun = skips.replace(
        "workframes:",
        "workframes: workframe reset { priority: 1; do { conclude((current.laps = 0)); } }",
    );
    for (model, places) in [(&skips, 2), (&begun, 0)] {
        let report = verify_within(model, "always not finished", 300, &[]);
        assert_eq!(report["results"][0]["verdict"], "holds");
        assert_eq!(report["warnings"].as_array().unwrap().len(), places);
    }
}

#[test]
fn a_slot_that_is_read_through_another_is_kept() {
    let report = verify_within(TALLY, "always not fact (Porter.metres = 2000)", 300, &[]);
    assert_eq!(report["results"][0]["verdict"], "fails");
}
