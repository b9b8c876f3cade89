//! Bringing a group or a class up to a given number of members, from outside the model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, ast, token_texts};
use rustc_hash::FxHashSet;

use super::{Lowerer, error_at};
use crate::ir::vocabulary::lineage;
use crate::ir::{ConceptId, ConceptKind, Model};
use crate::load::files::ModelFile;

const MOST_MEMBERS: usize = 100_000;

/// Source text that declares what the files lack of each size, such as `Robot=4`. Of two for one group, the later wins.
pub fn missing_members(
    map: &SourceMap,
    library: &ModelFile,
    files: &[&ModelFile],
    sizes: &[FileId],
) -> Result<String, Vec<Diagnostic>> {
    let mut lowerer = Lowerer::new(map, Model::default());
    lowerer.declare_concepts(library, files);
    lowerer.inherit();
    // The model's own errors are found when it is lowered.
    (lowerer.report, lowerer.in_model) = (Default::default(), false);
    let wanted = BTreeMap::from_iter(sizes.iter().filter_map(|&size| lowerer.size(size)));
    let text = lowerer.declare_members(wanted);
    if lowerer.report.has_errors() { Err(lowerer.report.finish()) } else { Ok(text) }
}

impl Lowerer<'_> {
    pub(super) fn size(&mut self, file: FileId) -> Option<(ConceptId, (usize, Span))> {
        let text = self.map.text(file);
        let span = |part: &str| Span::of(file, text, part);
        let is_name = |name: &str| name.split('.').all(|word| token_texts(word).count() == 1);
        let Some((name, number)) = text.split_once('=').filter(|(name, _)| is_name(name)) else {
            let error =
                error_at(span(text), "expected a group or a class, and how many members it is to have");
            return self.fail(error.with_hint("write it as `Robot=4`"));
        };
        let path = ast::Path(name.split('.').map(|word| span(word.trim())).collect());
        let group =
            self.concept_of_kind(&path, &[ConceptKind::Group, ConceptKind::Class], "a group or a class")?;
        match number.trim().parse() {
            Ok(size @ ..=MOST_MEMBERS) => Some((group, (size, span(number.trim())))),
            _ => self.fail(error_at(
                span(number.trim()),
                format!("the number of members must be a whole number, from 0 to {MOST_MEMBERS}"),
            )),
        }
    }

    fn declare_members(&mut self, wanted: BTreeMap<ConceptId, (usize, Span)>) -> String {
        // A subgroup comes first, since those that it gains count for its ancestors too.
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_by_key(|&(group, _)| Reverse(self.model.concept(group).ancestors.len()));
        let (mut text, mut added, mut taken) = (String::new(), Vec::new(), FxHashSet::default());
        for (group, (size, span)) in wanted {
            let model = &self.model;
            let declared = model.concept_ids().filter(|&id| model.concept(id).kind.is_instance());
            let is_within = |&id: &ConceptId| lineage(model, id).any(|ancestor| ancestor == group);
            let present = declared.chain(added.iter().copied()).filter(is_within).count();
            if present > size {
                let plural = if present == 1 { "" } else { "s" };
                let message = format!("`{}` already has {present} member{plural}", self.name_of(group));
                let hint = "members are only ever added, so declare no more than the smallest team has";
                self.report.add(error_at(span, message).with_hint(hint));
                continue;
            }
            let short = self.text(model.concept(group).span);
            let parent = format!("{}.{short}", self.home_of(group).package);
            let (kind, link) = match model.concept(group).kind {
                ConceptKind::Group => ("agent", "memberof"),
                _ => ("object", "instanceof"),
            };
            let names = (1..).map(|number| format!("{short}_{number}"));
            let is_free = |name: &String| !model.vocabulary.concepts.contains_key(name.as_str());
            for name in names.filter(is_free).filter(|name| taken.insert(name.clone())).take(size - present) {
                text += &format!("{kind} {name} {link} {} {{}}\n", parent.trim_start_matches('.'));
                added.push(group);
            }
        }
        text
    }
}
