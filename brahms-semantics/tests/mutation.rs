//! Damaged models and properties: each loads or is refused, and whatever is said of it can be shown.

use std::ops::ControlFlow;

use brahms_model::ir::{ConceptId, Model, Time};
use brahms_model::load::{Assignment, MemorySources, Questions, Settings, load_model, load_properties};
use brahms_model::program::Program;
use brahms_semantics::{
    Chooser, Draw, Ending, Event, FreeChoice, Interest, Moment, Observer, RandomDuration, Ranker, RunOptions,
    System, simulate,
};
use brahms_syntax::{Colour, Diagnostic, SourceMap, has_errors, render_all, token_texts};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

const EVERYTHING: &str = include_str!("../../brahms-model/tests/loading/everything.b");
const EVERYTHING_PROPERTIES: &str = include_str!("../../brahms-model/tests/loading/everything.props");

fn model(text: &str) -> Model {
    brahms_model::load::model_from_text(text).unwrap()
}

const STRANGERS: [&str; 16] = [
    "{",
    "}",
    "(",
    ")",
    ";",
    "?",
    "-",
    "\"",
    "/*",
    "é",
    "\n",
    "current",
    "unknown",
    "9223372036854775808",
    "Concept",
    "\u{2028}",
];

#[derive(Clone, Debug)]
enum Edit {
    Delete(usize),
    Insert(Index),
    /// A name for a name, say: the text still parses, so the damage reaches the checker.
    ReplaceWithLike(Index),
    CopyRun(Index, usize),
    Truncate,
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let edit = prop_oneof![
        3 => (1..6_usize).prop_map(Edit::Delete),
        3 => any::<Index>().prop_map(Edit::Insert),
        20 => any::<Index>().prop_map(Edit::ReplaceWithLike),
        2 => (any::<Index>(), 1..40_usize).prop_map(|(from, length)| Edit::CopyRun(from, length)),
        1 => Just(Edit::Truncate),
    ];
    prop::collection::vec((any::<Index>(), edit), 1..4)
}

fn mutated(text: &str, edits: &[(Index, Edit)]) -> String {
    let original: Vec<&str> = token_texts(text).collect();
    let sort =
        |token: &str| token.chars().next().map(|first| (first.is_uppercase(), first.is_alphanumeric()));
    let mut tokens = original.clone();
    for (at, edit) in edits {
        let at = at.index(tokens.len() + 1);
        match edit {
            Edit::Delete(length) => drop(tokens.drain(at..tokens.len().min(at + length))),
            Edit::Insert(stranger) => tokens.insert(at, stranger.get::<&str>(&STRANGERS)),
            Edit::ReplaceWithLike(choice) => {
                if let Some(token) =
                    tokens[at..].iter_mut().find(|token| token.starts_with(char::is_alphanumeric))
                {
                    let like: Vec<&str> = original
                        .iter()
                        .chain(&STRANGERS)
                        .copied()
                        .filter(|it| sort(it) == sort(token))
                        .collect();
                    *token = choice.get::<&str>(&like);
                }
            }
            Edit::CopyRun(from, length) => {
                drop(
                    tokens
                        .splice(at..at, original[from.index(original.len())..].iter().copied().take(*length)),
                );
            }
            Edit::Truncate => tokens.truncate(at),
        }
    }
    tokens.join(" ").replace("; ", ";\n")
}

fn check_outcome(loaded: bool, diagnostics: &[Diagnostic], map: &SourceMap) {
    assert_eq!(loaded, !has_errors(diagnostics));
    let shown = render_all(diagnostics, map, Colour::Ansi);
    assert!(diagnostics.iter().all(|diagnostic| shown.contains(diagnostic.located(map).message.trim_end())));
}

fn check_model(bytes: Vec<u8>, settings: &Settings) -> Option<Model> {
    let mut map = SourceMap::default();
    let (model, diagnostics) =
        load_model(&MemorySources::from_iter([("model.b", bytes)]), "model.b".as_ref(), settings, &mut map);
    check_outcome(model.is_some(), &diagnostics, &map);
    let model = model?;
    // A frame that failed to lower without saying so would leave a dangling key or an unfinished activity.
    assert!(model.activities.values().all(|activity| !activity.name.is_empty()));
    assert!(
        model
            .frames
            .values()
            .flat_map(|frame| frame.calls())
            .all(|call| { model.activities[call.activity].parameters.len() == call.arguments.len() })
    );
    Some(model)
}

/// Always the first option, for a bounded number of rules.
struct Brief(usize);

impl Chooser for Brief {
    fn choose(&mut self, _: &System, _: &FreeChoice) -> usize {
        0
    }

    fn chance(&mut self, _: &System, _: &Draw) -> bool {
        true
    }

    fn duration(&mut self, _: &System, duration: &RandomDuration) -> Option<Time> {
        Some(duration.min)
    }
}

impl Ranker for Brief {
    fn rank(&mut self, _: &System, who: ConceptId) -> u32 {
        who.0
    }
}

impl Observer for Brief {
    fn interest(&self) -> Interest {
        Interest::Events
    }

    fn observe(&mut self, _: &System, _: Moment, _: &[Event]) -> ControlFlow<()> {
        self.0 += 1;
        if self.0 < 2000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// Whatever the checker lets through, the rules must be able to run.
fn run(model: Model) -> Ending {
    let program = Program::new(model);
    simulate(&program, RunOptions::default(), &mut Brief(0), &mut Brief(0)).1
}

#[test]
fn the_unmutated_model_runs_as_far_as_its_last_step() {
    let ending = format!("{:?}", run(model(EVERYTHING)));
    assert!(ending.contains("org.example.Bell"), "{ending}");
}

fn check_properties(model: &mut Model, text: &str) {
    let mut map = SourceMap::default();
    let questions = Questions { file: Some(map.add("model.props", text)), ..Questions::default() };
    let (properties, diagnostics) = load_properties(model, &questions, &mut map);
    check_outcome(properties.is_some(), &diagnostics, &map);
    let asked = text
        .lines()
        .filter(|line| line.trim_start().starts_with("property") || line.trim_start().starts_with("query"));
    assert!(properties.is_none_or(|properties| properties.properties.len() >= asked.count()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn mutated_models(edits in edits()) {
        if let Some(mut model) = check_model(mutated(EVERYTHING, &edits).into(), &Settings::default()) {
            check_properties(&mut model, EVERYTHING_PROPERTIES);
            run(model);
        }
    }

    #[test]
    fn mutated_bytes(changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..6)) {
        let mut bytes = EVERYTHING.as_bytes().to_vec();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        check_model(bytes, &Settings::default());
    }

    #[test]
    fn mutated_properties(edits in edits()) {
        check_properties(&mut model(EVERYTHING), &mutated(EVERYTHING_PROPERTIES, &edits));
    }

    #[test]
    fn mutated_settings(edits in edits(), text in prop::sample::select(&["Staff.tally(a) = -1", "Ada.location = Yard", "Ben owns Box is true"][..])) {
        let set = vec![Assignment::new("--set", mutated(text, &edits))];
        check_model(EVERYTHING.into(), &Settings { set, ..Settings::default() });
    }
}
