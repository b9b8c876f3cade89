//! `--sweep`: one command for each of several initial values, or sizes of a team.

use std::str::FromStr;

use clap::Args;

use crate::options::{ModelArguments, PropertyArguments};
use crate::outcome::Failure;

const MOST_POINTS: usize = 10_000;

#[derive(Args, Clone)]
pub struct SweepArguments {
    /// Repeat for each value, as in 'Person.patience=1,5,10' or 'members(Robot)=2,3,4'; several sweeps give every combination
    #[arg(long, value_name = "SLOT=VALUES")]
    sweep: Vec<Sweep>,
}

#[derive(Clone)]
struct Sweep(Vec<Setting>);

/// A slot and its value, or `members(GROUP)` and its size.
pub type Setting = (String, String);

/// One combination of values.
pub struct Point {
    pub settings: Vec<Setting>,
    /// The command's own, with those values set.
    pub model: ModelArguments,
}

impl SweepArguments {
    pub fn is_given(&self) -> bool {
        !self.sweep.is_empty()
    }

    /// The command's own, with each team at its largest, so that every member is there to be named.
    pub fn largest(&self, model: &ModelArguments) -> ModelArguments {
        let sizes = self.sweep.iter().filter(|Sweep(settings)| group_of(&settings[0].0).is_some());
        let largest = sizes.filter_map(|Sweep(sizes)| sizes.iter().max_by_key(|it| it.1.parse::<u64>().ok()));
        largest.fold(model.clone(), |model, size| with(&model, size))
    }

    /// With no sweep there is one point. A bad value is refused now, before any time is spent on the others.
    pub fn points(
        &self,
        model: &ModelArguments,
        properties: &PropertyArguments,
    ) -> Result<Vec<Point>, Failure> {
        let mut points = vec![Point { settings: Vec::new(), model: model.clone() }];
        for Sweep(settings) in &self.sweep {
            if points.len() * settings.len() > MOST_POINTS {
                return Err(Failure::new(format!("a sweep can have at most {MOST_POINTS} combinations")));
            }
            if points[0].settings.iter().any(|earlier| earlier.0 == settings[0].0) {
                return Err(Failure::new(format!("`{}` is swept twice", settings[0].0)));
            }
            for setting in settings {
                brahms::load(&model.path, &with(&self.largest(model), setting).options(Some(properties)))?;
            }
            points =
                points.iter().flat_map(|point| settings.iter().map(|setting| point.with(setting))).collect();
        }
        Ok(points)
    }
}

impl Point {
    fn with(&self, setting: &Setting) -> Self {
        let settings = self.settings.iter().chain([setting]).cloned().collect();
        Self { settings, model: with(&self.model, setting) }
    }
}

fn with(model: &ModelArguments, (slot, value): &Setting) -> ModelArguments {
    let mut model = model.clone();
    match group_of(slot) {
        Some(group) => model.members.push(format!("{group}={value}")),
        None => model.set.push(format!("{slot}={value}")),
    }
    model
}

fn group_of(swept: &str) -> Option<&str> {
    Some(swept.strip_prefix("members")?.trim_start().strip_prefix('(')?.strip_suffix(')')?.trim())
}

impl FromStr for Sweep {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "a sweep is a slot and its values, such as 'Person.patience=1,5,10'";
        let slot = split_outside_quotes(text, '=')[0];
        let values = split_outside_quotes(text.get(slot.len() + 1..).ok_or(FORM)?, ',');
        if values.iter().chain([&slot]).any(|part| part.trim().is_empty()) {
            return Err(FORM);
        }
        let slot = group_of(slot.trim()).map_or(slot.trim().to_owned(), |group| format!("members({group})"));
        let setting = |value: &str| (slot.clone(), value.trim().to_owned());
        Ok(Self(values.into_iter().map(setting).collect()))
    }
}

fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut quoted, mut escaped) = (Vec::new(), 0, false, false);
    for (at, character) in text.char_indices() {
        if character == separator && !quoted {
            parts.push(&text[start..at]);
            start = at + 1;
        }
        quoted ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    parts.push(&text[start..]);
    parts
}
