//! On generated models, what a page says of each step is what the rules say in that state.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use brahms::export::timeline::Recorder;
use brahms::semantics::{Event, Interest, Moment, Observer, RunOptions, System, simulate};
use brahms::sim::{Obstacle, Seeded, Together};
use serde_json::Value;

use crate::generator::{Mode, generate};
use crate::support::Folder;

/// Each slot's value and each frame's obstacle, by holder and name.
type Picture = BTreeMap<(String, String), String>;

/// A picture for each step, worked out afresh.
struct Pictures(Vec<Picture>);

impl Observer for Pictures {
    fn interest(&self) -> Interest {
        Interest::Rules
    }

    fn observe(&mut self, system: &System, moment: Moment, _: &[Event]) -> ControlFlow<()> {
        if let Moment::Start | Moment::Rule(..) = moment {
            let entry = |holder: &str, (slot, value)| {
                ((holder.to_owned(), system.slot_text(slot)), system.value_shown(value))
            };
            let mut picture: Picture = system.facts().map(|fact| entry("", fact)).collect();
            for who in system.concepts() {
                let (model, name) = (system.model(), system.name(who));
                picture.extend(system.performer(who).beliefs.iter().map(|belief| entry(name, belief)));
                for frame in system.behaviour(who).into_iter().flat_map(|it| model.frames_within(it)) {
                    let words = Obstacle::of(system, who, frame).describe(system, frame);
                    picture.insert((name.to_owned(), model.frames[frame].name.clone()), words);
                }
            }
            self.0.push(picture);
        }
        if self.0.len() < 200 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

#[test]
fn the_page_agrees_with_the_rules_at_every_step() {
    let mut steps = 0;
    for seed in 0..150 {
        let text = generate(seed, if seed % 2 == 0 { Mode::Dynamic } else { Mode::Unbounded }).model;
        let folder = Folder::with_model(&text);
        let loaded = brahms::load(folder.path().join("model.b"), &brahms::Options::default()).unwrap();
        let (mut recorder, mut pictures) =
            (Recorder::new(&loaded.program, &loaded.sources), Pictures(Vec::new()));
        let observers = &mut Together(vec![&mut recorder, &mut pictures]);
        let (system, ending) =
            simulate(&loaded.program, RunOptions::default(), &mut Seeded::new(seed), observers);
        let run = serde_json::to_value(recorder.finish(&system, &ending)).unwrap();

        let rows = |list: &str| run[list].as_array().unwrap().iter();
        let item =
            |list: &str, index: &Value| index.as_u64().map_or(&Value::Null, |it| &run[list][it as usize]);
        let words = |index: &Value| item("texts", index).as_str().map(str::to_owned);
        let lane = |index: &Value| item("lanes", index)[0].as_str().unwrap_or_default().to_owned();
        let mut shown = Picture::new();
        for (step, wanted) in pictures.0.iter().enumerate() {
            for change in rows("changes").filter(|change| change[3] == step) {
                let key = (lane(&change[0]), words(&change[1]).unwrap());
                shown.remove(&key);
                shown.extend(words(&change[2]).map(|value| (key, value)));
            }
            for obstacle in rows("obstacles").filter(|obstacle| obstacle[2] == step) {
                let key = (lane(&obstacle[0]), words(&item("frames", &obstacle[1])[0]).unwrap());
                shown.insert(key, words(&item("reasons", &obstacle[3])[0]).unwrap());
            }
            assert_eq!(&shown, wanted, "seed {seed}, step {step}:\n{text}");
            steps += 1;
        }
    }
    assert!(steps > 3000, "{steps}");
}
