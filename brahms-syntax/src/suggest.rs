//! Guessing what a misspelt name was meant to be.

/// Edit distance is quadratic, and nobody types a name this long by hand.
const LONGEST_NAME_COMPARED: usize = 100;
const MOST_NAMES_LISTED: usize = 12;

/// The candidate nearest to `name`, if it is near enough to be a slip. Ties go to the first in the alphabet.
///
/// ```
/// assert_eq!(brahms_syntax::suggest("Scullary", ["Kitchen", "Scullery"]), Some("Scullery"));
/// assert_eq!(brahms_syntax::suggest("kp", ["up", "kp3"]), Some("kp3"));
/// assert_eq!(brahms_syntax::suggest("Attic", ["Kitchen", "Scullery"]), None);
/// ```
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_NAME_COMPARED {
        return None;
    }
    // Of two letters, any other edit would make another word.
    let tolerance = |candidate: &str| {
        (name.len() / 3).clamp(usize::from(name.len() == 2 && candidate.starts_with(name)), 3)
    };
    // One edit takes at most one letter out of use and brings one in. Testing that first is far quicker.
    let letters =
        |word: &str| word.bytes().fold(0_u64, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64));
    let (own, lowered) = (letters(name), name.to_lowercase());
    candidates
        .into_iter()
        .filter(|&candidate| {
            candidate != name && candidate.len().abs_diff(name.len()) <= tolerance(candidate)
        })
        .filter(|&candidate| (own ^ letters(candidate)).count_ones() as usize <= 2 * tolerance(candidate))
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, candidate)| distance <= tolerance(candidate))
        .min()
        .map(|(_, candidate)| candidate)
}

/// A hint for an unknown name: the likely one, or else what does exist, if that is a short list.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut candidates: Vec<&str> = candidates.into_iter().collect();
    if let Some(likely) = suggest(name, candidates.iter().copied()) {
        return Some(format!("did you mean `{likely}`?"));
    }
    candidates.sort_unstable();
    candidates.dedup();
    (1..=MOST_NAMES_LISTED).contains(&candidates.len()).then(|| format!("it can be {}", one_of(candidates)))
}

/// Words as a list of alternatives: `` `a`, `b` or `c` ``. A phrase, which has a space in it, is not quoted.
pub fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quote = |word: &str| if word.contains(' ') { word.to_owned() } else { format!("`{word}`") };
    let mut words: Vec<String> = words.into_iter().map(quote).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
