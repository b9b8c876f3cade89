//! A signal that passes along three performers within one instant.
//!
//! The second has nothing to do until the first wakes it, and the third acts only if it has not heard yet.
//! So the outcome shows whether a turn with nothing to do was rightly skipped, which chance seldom tests.

use super::frames::Scope;
use super::{Feature, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Fact,
    Notice,
    Message,
}

impl Writer {
    pub(super) fn relay(&mut self) -> String {
        let [near, far] = [(); 2].map(|()| self.pick(&[Link::Fact, Link::Notice, Link::Message]));
        let delay = self.number(0..2);
        let deed = self.conclude(&Scope::default(), true);
        let bodies = [
            ("First", Link::Message, String::new(), self.signal("a", near)),
            ("Second", near, "knownval(Wire.a = true)".into(), self.signal("b", far)),
            (
                "Third",
                far,
                "unknown(Wire.b)".into(),
                format!("pause(1); conclude((Wire.late = true));{deed}"),
            ),
        ];
        let mut performers = Vec::new();
        for ((name, link, guard, body), (heard, told, next)) in
            bodies.into_iter().zip([("late", "a", "Second"), ("a", "b", "Third"), ("b", "late", "First")])
        {
            let heading = if link == Link::Fact {
                format!("object {name} instanceof BaseClass")
            } else {
                format!("agent {name}")
            };
            let watch = format!("detectables: detectable hear {{ detect((Wire.{heard})); }}");
            let mut frames = format!("    workframe act {{ priority: 1; when({guard}) do {{ {body} }} }}\n");
            if link == Link::Notice {
                frames += &format!("    workframe listen {{ {watch} do {{ pause(3); }} }}\n");
            }
            if delay > 0 && name != "Second" {
                frames += &format!("    workframe wait {{ priority: 2; do {{ pause({delay}); }} }}\n");
            }
            performers.push(format!(
                "{heading} {{\n  attributes: public int odds;\n  initial_beliefs: (current.odds = 50);\n  \
                 initial_facts: (current.odds = 50);\n  activities:\n    \
                 primitive_activity pause(int seconds) {{ max_duration: seconds; }}\n    \
                 communicate tell() {{ with: {next}; about: send(Wire.{told}); when: start; }}\n  \
                 workframes:\n{frames}}}\n"
            ));
        }
        self.deeds.push(("Third", "act".into()));
        performers.rotate_left(self.number(0..3) as usize);
        "object Wire instanceof BaseClass { attributes: public boolean a; public boolean b; public boolean late; }\n".to_owned() + &performers.concat()
    }

    fn signal(&mut self, signal: &str, link: Link) -> String {
        let odds = if self.sometimes(Feature::Chance, 30) { ", bc: 50, fc: 50" } else { "" };
        format!(
            "conclude((Wire.{signal} = true){odds});{}",
            if link == Link::Message { " tell();" } else { "" }
        )
    }
}
