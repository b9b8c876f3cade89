//! `brahms explain`.

use crate::support::{Finished, Folder};

pub const SHOP: &str = include_str!("shop.b");

fn explain(at: &str, question: &[&str]) -> Finished {
    Folder::with_model(SHOP).brahms(&[&["explain", "model.b", "--seed", "1", "--at", at], question].concat())
}

#[test]
fn each_reason_why_a_frame_is_not_running() {
    let questions = [
        ("3", "Clerk.file"),
        ("3", "Clerk.tidy"),
        ("3", "Clerk.reorder"),
        ("3", "Clerk.count"),
        ("3", "Clerk.wait"),
        ("3", "Clerk.sell"),
        ("3", "Clerk.reckon"),
        ("6", "Clerk.file"),
        ("6", "Clerk.reckon"),
        ("20", "Clerk.reorder"),
        ("20", "Clerk.refill"),
        ("40", "Clerk.count"),
        ("1h", "Clerk.tidy"),
    ];
    insta::assert_snapshot!(questions.map(|(at, frame)| explain(at, &[frame]).exits(0).stdout).join("\n"));
}

#[test]
fn each_way_in_which_a_belief_comes() {
    let questions = [
        ("20", "Clerk: Clerk.order"),
        ("20", "Clerk: Tank.level"),
        ("5", "Clerk: Tank.level"),
        ("20", "Clerk: current.sure"),
        ("20", "Clerk: Gauger.location"),
        ("20", "Gauger: Gauger.location"),
        ("0", "Clerk: Clerk owns Tank"),
    ];
    let answers = questions.map(|(at, belief)| explain(at, &["--belief", belief]).exits(0).stdout);
    insta::assert_snapshot!(answers.join("\n"));
}

#[test]
fn a_conclude_that_reads_its_own_slot_comes_from_the_value_before() {
    let folder = Folder::with_model(
        "class Counter { attributes: public int n; }
         object Clock instanceof Counter { initial_facts: (current.n = 0);
           activities: primitive_activity tick() { max_duration: 1; }
           workframes: workframe count { repeat: true; do { tick(); conclude((current.n = current.n + 1)); } } }",
    );
    let question = ["explain", "model.b", "--at", "9", "--belief", "Clock: Clock.n", "--depth", "3"];
    let answer = folder.brahms(&question).exits(0).says("believes Clock.n = 9").says("greater --depth");
    let earlier: Vec<_> = answer.stdout.lines().filter(|line| line.starts_with("from")).collect();
    assert_eq!(earlier, ["from: the fact Clock.n = 8", "from: the fact Clock.n = 7"]);
}

#[test]
fn a_counterexample_can_be_asked_about() {
    let folder = Folder::with_model(SHOP);
    let property = "always not Clerk believes (Clerk.sure = true)";
    folder
        .brahms(&["verify", "model.b", "--set", "Clerk.margin=2", "-p", property, "--traces", "."])
        .exits(1);
    let ask = |more: &[&str]| folder.brahms(&[&["explain", "model.b", "--trace", "p1.ron"], more].concat());
    ask(&["--belief", "Clerk: Clerk.sure"]).exits(0).says("At 00:00:06").says("concluded by Clerk in trust");
    ask(&["--at", "5", "Clerk.trust"])
        .exits(0)
        .says("At 00:00:05")
        .says("never had a belief about Clerk.order");
    ask(&["--seed", "1", "Clerk.trust"]).exits(2);
}

#[test]
fn a_misspelt_name_is_refused_with_a_suggestion() {
    explain("1", &["Clerc.file"]).exits(2).says("did you mean `Clerk`?");
    explain("1", &["Clerk.reordr"]).exits(2).says("did you mean `reorder`?");
    explain("1", &["--belief", "Clerk: Tank.levl"]).exits(2).says("did you mean `level`?");
    explain("1", &["--belief", "Tank.level"]).exits(2).says("not a performer and a slot");
    explain("1", &["file"]).exits(2).says("not a performer and a frame");
    explain("1", &[]).exits(2);
}
