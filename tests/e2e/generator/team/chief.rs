//! The one performer that is in no team.

use super::stages::duration_fields;
use super::{Detail, Interruption, Outline, Team, Writer};

impl Writer {
    pub(super) fn chief(&mut self, outline: &Outline, team: &Team) -> String {
        // It acts just as the first stage can end, or a second to either side.
        let (_, least, most) = team.stages[0];
        let moment =
            (self.pick(&[least, least.midpoint(most), most]) + self.number(0..3)).saturating_sub(1).max(1);
        let delay = duration_fields((moment, moment + self.pick(&[0, 0, 1, 2])));
        let (odd, mut quantifier) = (outline.odd, self.pick(&["forone", "forone", "collectall"]));
        let call = |who: &str| format!("conclude(({who}.called = true), fc: 0); call({who});");
        let mut body = match (outline.detail, outline.interruption) {
            (Some(Detail::NamedInAFrame), _) => call(odd),
            (Some(Detail::InEarshot), _) => {
                quantifier = "collectall";
                "conclude((x.called = true), fc: 0); shout();".into()
            }
            (_, Some(Interruption::Call)) => call("x"),
            (_, Some(Interruption::Alarm)) => format!(
                "conclude((Board.alarm = true){}); pause({}); conclude((Board.alarm = false));",
                self.pick(&["", "", ", fc: 50"]),
                self.number(1..4)
            ),
            (_, None) => {
                self.pick(&["conclude((Board.seen(x) = true));", "conclude((x.keen = true));"]).into()
            }
        };
        if outline.has(&[Detail::LastCollected]) {
            quantifier = "collectall";
            body.insert_str(0, "conclude((Board.last = x)); ");
        }
        let uses_x = ["(x", " x)"].iter().any(|it| body.contains(it));
        let head = if uses_x {
            format!("variables: {quantifier}(Crew) x; when(not(x.keen = true))")
        } else {
            String::new()
        };
        let beliefs = if outline.has(&[Detail::BelievedAbout]) {
            format!(" ({odd}.keen = true);")
        } else {
            String::new()
        };
        format!(
            "agent Chief {{\n  initial_beliefs:{beliefs}\n  location: Yard;\n  activities:\n    \
             primitive_activity pause(int seconds) {{ max_duration: seconds; }}\n    \
             primitive_activity bide() {{ {delay} }}\n    \
             communicate call(Crew it) {{ with: it; about: send(it.called); }}\n    \
             broadcast shout() {{ to: Nook; about: send(<Crew>.called = true); }}\n  \
             workframes:\n    workframe lead {{ repeat: {}; {head}\n      do {{ bide(); {body} }} }}\n}}\n",
            outline.cycles && self.chance(40)
        )
    }
}
