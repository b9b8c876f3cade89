//! Times as users write them.

use std::str::FromStr;

use crate::limits::MAX_SECONDS;

const DAY: u64 = 24 * 3600;

/// Seconds (`90`), a duration (`90s`, `1h30m`, `2d`) or a time of day (`17:00`, `17:00:30`).
///
/// ```
/// use brahms_syntax::Time;
///
/// let noon = 12 * 3600;
/// assert_eq!("1h30m".parse::<Time>().unwrap().seconds_after(noon), 5400);
/// assert_eq!("17:00".parse::<Time>().unwrap().seconds_after(noon), 5 * 3600);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    Seconds(u64),
    /// Seconds after midnight.
    OfDay(u64),
}

impl Time {
    /// The clock's reading at this time, in a run that starts `start` seconds after midnight. A time of day
    /// before the start is on the next day.
    pub fn seconds_after(self, start: u64) -> u64 {
        let start = start % DAY;
        match self {
            Time::Seconds(seconds) => seconds,
            Time::OfDay(time) if time >= start => time - start,
            Time::OfDay(time) => time + DAY - start,
        }
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = if text.contains(':') {
            time_of_day(text).map(Time::OfDay)
        } else {
            digits(text).or_else(|| duration(text)).map(Time::Seconds)
        };
        match time {
            None => Err(format!("`{text}` is not a time, such as `90`, `90s`, `1h30m` or `17:00`")),
            Some(Time::Seconds(seconds)) if seconds > MAX_SECONDS => {
                Err(format!("`{text}` is more than {MAX_SECONDS} seconds"))
            }
            Some(time) => Ok(time),
        }
    }
}

fn digits(text: &str) -> Option<u64> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| text.parse().unwrap_or(u64::MAX))
}

fn duration(text: &str) -> Option<u64> {
    let (mut rest, mut seconds) = (text, 0_u64);
    for (letter, unit) in [('d', DAY), ('h', 3600), ('m', 60), ('s', 1)] {
        if let Some((count, after)) = rest.split_once(letter) {
            seconds = seconds.saturating_add(digits(count)?.saturating_mul(unit));
            rest = after;
        }
    }
    (rest.is_empty() && !text.is_empty()).then_some(seconds)
}

fn time_of_day(text: &str) -> Option<u64> {
    let sexagesimal = |part: &str| digits(part).filter(|&count| part.len() == 2 && count < 60);
    let mut parts = text.split(':');
    let hours = digits(parts.next()?).filter(|&hours| hours <= 24)?;
    let minutes = sexagesimal(parts.next()?)?;
    let seconds = parts.next().map_or(Some(0), sexagesimal)?;
    Some(hours * 3600 + minutes * 60 + seconds).filter(|&time| time <= DAY && parts.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_form_from_a_start_at_noon() {
        let cases = [
            ("0", 0),
            ("090", 90),
            ("90s", 90),
            ("1h30m", 5400),
            ("1d1s", 86_401),
            ("12:00", 0),
            ("17:00:30", 18_030),
            ("24:00", 43_200),
            ("1:00", 46_800),
        ];
        for (text, seconds) in cases {
            assert_eq!(text.parse::<Time>().map(|time| time.seconds_after(43_200)), Ok(seconds), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_time() {
        for text in ["", "m", "1m1h", "1h30", "+5", "1.5h", "5ms", "17:0", "17:60", "24:01", "1:00:00:00"] {
            assert!(text.parse::<Time>().unwrap_err().starts_with(&format!("`{text}` is not a time")));
        }
        assert!("99999999999999999999h".parse::<Time>().unwrap_err().contains("is more than"));
    }
}
