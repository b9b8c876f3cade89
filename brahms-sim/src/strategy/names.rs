//! Whether a strategy speaks of this model. A row with a misspelt name would never apply, and nobody would know.

use brahms_model::ir::{ActivityKind, BehaviourKey, Model};
use brahms_syntax::suggest;
use brahms_syntax::words;
use rustc_hash::{FxHashMap, FxHashSet};

use super::situation::OWN_WORDS;
use super::{Choice, Strategy, Table};
use crate::printable;

pub(super) fn check(strategy: &Strategy, model: &Model) -> Result<(), String> {
    let names = Names::new(model);
    let tossed = strategy.toss.iter().flat_map(|toss| &toss.tables);
    strategy
        .tables
        .iter()
        .chain(tossed)
        .try_for_each(|table| names.check_table(table))
        .map_err(|it| printable(&it))
}

struct Names<'m> {
    model: &'m Model,
    /// The declared concepts.
    behaviours: FxHashMap<&'m str, Option<BehaviourKey>>,
    /// All that a situation or an option can be made of.
    words: FxHashSet<String>,
}

impl<'m> Names<'m> {
    fn new(model: &'m Model) -> Self {
        let variables = model.frames.values().flat_map(|frame| &frame.variables);
        let quoted: Vec<String> = model.texts.iter().map(|text| format!("{text:?}")).collect();
        let names = (model.concepts.iter().map(|it| &it.name))
            .chain(model.attributes.iter().map(|it| &it.name))
            .chain(model.frames.values().map(|it| &it.name))
            .chain(variables.map(|it| &it.name))
            .chain(model.activities.values().map(|it| &it.name))
            .chain(model.detectables.values().map(|it| &it.name))
            .chain(model.texts.iter().chain(&quoted));
        Self {
            model,
            behaviours: model.concepts.iter().map(|it| (it.name.as_str(), it.behaviour)).collect(),
            words: names.map(String::as_str).chain([OWN_WORDS]).flat_map(words).map(str::to_owned).collect(),
        }
    }

    fn check_table(&self, table: &Table) -> Result<(), String> {
        if let Choice::Frame { who, among } = &table.choice {
            among.iter().chain([who]).try_for_each(|text| self.check_words(text))?;
            if let Some(&behaviour) = self.behaviours.get(who.as_str()) {
                let frames = behaviour.map(|it| self.model.frames_within(it)).unwrap_or_default();
                let is_own = |name: &String| frames.iter().any(|&it| self.model.frames[it].name == *name);
                if let Some(other) = among.iter().find(|name| !is_own(name)) {
                    return Err(format!("`{who}` has no frame `{other}`"));
                }
            }
            if !among.is_sorted_by(|left, right| left < right) {
                return Err(format!("`among` must list each frame of `{who}` once, in sorted order"));
            }
        }
        for row in &table.rows {
            let conditions = row.when.iter().flat_map(|(aspect, values)| [aspect].into_iter().chain(values));
            conditions.chain([&row.choose]).try_for_each(|text| self.check_words(text))?;
            let is_option = match &table.choice {
                Choice::Frame { among, .. } => {
                    among.iter().any(|it| row.choose.split(['(', ' ']).next() == Some(it))
                }
                Choice::Turn => {
                    self.behaviours.contains_key(row.choose.as_str())
                        || self.created_stem(&row.choose).is_some()
                }
            };
            if !is_option {
                return Err(format!("`{}` is no option of its table", row.choose));
            }
        }
        Ok(())
    }

    fn check_words(&self, text: &str) -> Result<(), String> {
        let is_known = |word: &str| {
            let is_number = word.starts_with(|it: char| it.is_ascii_digit());
            is_number || word.is_empty() || self.words.contains(word)
        };
        let is_misspelt = |word: &&str| !is_known(word) && !self.created_stem(word).is_some_and(is_known);
        // A host has words of its own.
        let Some(word) = words(text).find(is_misspelt).filter(|_| !self.model.is_hosted) else {
            return Ok(());
        };
        let place = if word == text { String::new() } else { format!(", in `{text}`") };
        let known = self.words.iter().map(String::as_str);
        let hint = suggest(word, known).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
        Err(format!("the model has no `{word}`{place}{hint}"))
    }

    /// `Crate`, for a name such as `Crate_2` that a run could give to what it creates.
    fn created_stem<'t>(&self, name: &'t str) -> Option<&'t str> {
        let (stem, number) = name.rsplit_once('_')?;
        let creates = self.model.activities.values().any(|it| matches!(it.kind, ActivityKind::Create(_)));
        (creates && number.parse::<u64>().is_ok()).then_some(stem)
    }
}
