//! Times and endings in words.

use brahms_model::host::Message;
use brahms_model::ir::Time;
use brahms_semantics::{Divergence, DivergenceKind, Served, System};

const DAY: Time = 24 * 3600;

/// `17:00:30`, or `day 2 09:00:00`, for a run that starts `start` seconds after midnight.
pub fn time_of_day(start: Time, time: Time) -> String {
    let time = time.saturating_add(start % DAY);
    let clock = format!("{:02}:{:02}:{:02}", time % DAY / 3600, time % 3600 / 60, time % 60);
    if time < DAY { clock } else { format!("day {} {clock}", time / DAY + 1) }
}

/// `1h30m`, as the command line takes it.
pub fn duration_text(seconds: Time) -> String {
    let parts =
        [(seconds / DAY, 'd'), (seconds % DAY / 3600, 'h'), (seconds % 3600 / 60, 'm'), (seconds % 60, 's')];
    let shown = parts.into_iter().filter(|&(count, unit)| count > 0 || (seconds == 0 && unit == 's'));
    shown.map(|(count, unit)| format!("{count}{unit}")).collect()
}

/// Three digits of how far it is from never or from surely, and so neither of those.
pub(crate) fn odds_text(odds: f64) -> String {
    let percent = 100.0 * odds;
    match percent.min(100.0 - percent) {
        ..1e-9 if odds > 0.5 => "over 99.999999999%".to_owned(),
        ..1e-9 => format!("{percent:.0e}%"),
        nearest => {
            let text = format!("{percent:.*}", (2.0 - nearest.log10().floor()) as usize);
            format!("{}%", text.trim_end_matches('0').trim_end_matches('.'))
        }
    }
}

/// How a divergence was noticed, and the frames and detectables in the loop.
pub fn divergence_text(system: &System, divergence: &Divergence) -> String {
    let model = system.model();
    let frames = divergence.frames.iter().map(|&(who, frame)| (who, &model.frames[frame].name));
    let detectables = divergence.detectables.iter().map(|&(who, key)| (who, &model.detectables[key].name));
    let named = |(who, name)| format!("`{}.{name}`", system.name(who));
    let mut text = match divergence.kind {
        DivergenceKind::Recurrence => {
            "time cannot pass: a state recurs with no branching in between".to_owned()
        }
        DivergenceKind::TooManyRules(who) => {
            format!(
                "time does not pass: `{}` has fired the most rules allowed at one instant",
                system.name(who)
            )
        }
    };
    if !divergence.frames.is_empty() {
        text += &format!("; the loop runs through {}", listed(frames.map(named).collect(), 12));
    }
    if !divergence.detectables.is_empty() {
        let noun = if divergence.detectables.len() == 1 { "detectable" } else { "detectables" };
        text += &format!(", with the {noun} {}", listed(detectables.map(named).collect(), 12));
    }
    text
}

/// `after = 78.5 and ok = true`.
pub fn bound_text(system: &System, served: &Served) -> String {
    let parameters = &system.model().activities[served.activity].parameters;
    let each = served
        .bound
        .iter()
        .map(|&(index, value)| format!("{} = {}", parameters[index].name, system.value_shown(value)));
    listed(each.collect(), 8)
}

/// As a trace has it.
pub fn message_text(message: &Message) -> String {
    printable(&ron::to_string(message).expect("a message is plain data"))
}

/// A model's text, with the characters that a terminal would obey written as escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// `a, b and c`, or past `most` of them, `a, b and 7 more`.
pub fn listed(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most {
        let more = items.split_off(most - 1).len();
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// Whether a text can stand without quotes, and be taken for no number or truth.
pub fn is_plain_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|character| character.is_alphanumeric() || character == '_')
        && !["true", "false", "unknown"].contains(&text)
}
