//! Renaming. Each model is loaded again with the edits made, and every name must mean what it did.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use brahms_model::index::{Kind, Role};
use brahms_model::load::Sources;
use brahms_syntax::{Span, TokenKind, tokens_and_comments, words};
use lsp_types::{Range, TextEdit};
use serde_json::{Map, Value, json};

use super::Cursor;
use super::documents::Documents;
use super::names::{Family, Names, Place, Surveyed, by_file};
use super::positions::Lines;
use crate::Disk;

pub fn prepare(names: &mut Names, documents: &Documents, at: &Cursor) -> Result<Range, String> {
    let Place { start, end, .. } = renamable(names, documents, at)?.first;
    Ok(Lines::new(&at.text).range(start, end))
}

/// Gives a `WorkspaceEdit`.
pub fn rename(
    names: &mut Names,
    documents: &Documents,
    at: &Cursor,
    new: &str,
    can_move_files: bool,
) -> Result<Value, String> {
    if tokens_and_comments(new)
        .next()
        .is_none_or(|token| token.kind != TokenKind::Name || token.text(new) != new)
    {
        return Err(format!(
            "`{new}` is not a name: it takes letters, digits and `_`, and begins with no digit"
        ));
    }
    let family = renamable(names, documents, at)?;
    let mut renaming =
        Renaming { edits: by_file(family.members.iter()), moves: BTreeMap::new(), family: &family, new };
    for (Place { path, .. }, role) in family.declarations().filter(|_| can_move_files) {
        let target = path.with_file_name(format!("{new}.b"));
        let is_concept = matches!(role, Role::Declares(Kind::Type | Kind::Instance));
        if is_concept
            && path.ends_with(format!("{}.b", family.name))
            && !target.exists()
            && documents.text(&target).is_none()
        {
            renaming.moves.insert(path.to_path_buf(), target);
        }
    }
    // The names of files decide the order of declaration, so a file keeps its own if that would change.
    if renaming.moves.is_empty() || renaming.verify(documents).is_err() {
        renaming.moves.clear();
        renaming.verify(documents)?;
    }
    Ok(renaming.workspace_edit(documents))
}

fn renamable(names: &mut Names, documents: &Documents, at: &Cursor) -> Result<Family, String> {
    let family = names.family(documents, at).ok_or("there is no declared name here")?;
    let name = &family.name;
    for (place, role) in family.declarations() {
        if !place.path.is_absolute() {
            return Err(format!("`{name}` is declared in no file, but by `{}`", place.path.display()));
        }
        if role == Role::Declares(Kind::HostParameter) {
            return Err(format!("the code of a `java` activity asks for `{name}` by name"));
        }
    }
    let is_for_code = family.declarations().any(|(_, role)| {
        matches!(role, Role::Declares(Kind::Type | Kind::Instance | Kind::Attribute | Kind::Relation))
    });
    for file in family.surveys.iter().flat_map(|surveyed| &surveyed.python).filter(|_| is_for_code) {
        let text = documents.text(file).unwrap_or_default();
        if python_strings(&text).into_iter().flat_map(words).any(|word| word == name) {
            return Err(format!("a string in {} has `{name}`; change that first", file.display()));
        }
    }
    for surveyed in family.surveys.iter().filter(|surveyed| !surveyed.errors.is_empty()) {
        let understood = BTreeSet::from_iter(surveyed.mentions_of(name).map(|it| it.span));
        for file in surveyed.sources.files().filter(|&file| surveyed.path(file).is_absolute()) {
            let text = surveyed.sources.text(file);
            let namesakes =
                tokens_and_comments(text).filter(|token| token.text(text).trim_matches('"') == name);
            let mut spans = namesakes.map(|token| Span { file, ..token.span });
            if let Some(span) = spans.find(|&span| !understood.iter().any(|&it| span.contains(it))) {
                let place = surveyed.sources.location(span);
                return Err(format!(
                    "what `{name}` means at {place} cannot be told until the errors are mended"
                ));
            }
        }
    }
    match stray(names, documents, &family) {
        Some(file) => Err(format!(
            "{} has `{name}`, and may mean this one; mend it, or import it or name it in a scenario",
            file.display()
        )),
        None => Ok(family),
    }
}

/// A file that has the name and would keep it, though it is not known to belong to some other model.
fn stray(names: &mut Names, documents: &Documents, family: &Family) -> Option<PathBuf> {
    let counted = BTreeSet::from_iter(family.surveys.iter().flat_map(|surveyed| surveyed.paths()));
    let declared_in = BTreeSet::from_iter(family.declarations().map(|it| Disk.full_path(&it.0.path)));
    names.models.near(documents, &family.first.path).into_iter().filter(|it| !counted.contains(&**it)).find(
        |file| {
            let text = documents.text(file).unwrap_or_default();
            let is_unsure = |surveyed: &Surveyed| {
                surveyed.files().next().is_none()
                    || surveyed.files().any(|it| declared_in.contains(&Disk.full_path(it)))
            };
            !declared_in.contains(&Disk.full_path(file))
                && words(&text).any(|word| word == family.name)
                && match &names.surveys(documents, file)[..] {
                    [] => true,
                    surveys => surveys.iter().any(|it| is_unsure(it)),
                }
        },
    )
}

/// A docstring, which is a long string that begins a statement, is prose and is passed over.
fn python_strings(text: &str) -> Vec<&str> {
    let (mut strings, mut rest, mut depth, mut begins) = (Vec::new(), text, 0, true);
    while let Some(first) = rest.chars().next() {
        if let Some(quote) = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| rest.starts_with(it)) {
            let (body, mut is_escaped) = (&rest[quote.len()..], false);
            let end = body.char_indices().find(|&(at, it)| {
                let closes = !is_escaped && body[at..].starts_with(quote);
                is_escaped = !is_escaped && it == '\\';
                closes
            });
            let end = end.map_or(body.len(), |it| it.0);
            if !(begins && quote.len() == 3) {
                strings.push(&body[..end]);
            }
            (rest, begins) = (body.get(end + quote.len()..).unwrap_or_default(), false);
            continue;
        }
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        begins = if first == '\n' { depth == 0 } else { begins && first.is_whitespace() };
        rest = &rest[if first == '#' { rest.find('\n').unwrap_or(rest.len()) } else { first.len_utf8() }..];
    }
    strings
}

struct Renaming<'a> {
    family: &'a Family,
    new: &'a str,
    edits: BTreeMap<&'a Path, Vec<&'a Place>>,
    moves: BTreeMap<PathBuf, PathBuf>,
}

impl Renaming<'_> {
    fn verify(&self, documents: &Documents) -> Result<(), String> {
        let (old, new, mut renamed) = (&self.family.name, self.new, documents.clone());
        for (&path, places) in &self.edits {
            let text = documents.text(path).unwrap_or_default();
            let (mut edited, mut copied) = (String::new(), 0);
            for place in places {
                let kept = text.get(copied..place.start as usize).ok_or("a file has just changed")?;
                edited.extend([kept, new]);
                copied = place.end as usize;
            }
            edited.push_str(text.get(copied..).ok_or("a file has just changed")?);
            renamed.suppose(self.moved(path), Some(&edited));
        }
        self.moves.keys().for_each(|path| renamed.suppose(path, None));
        let is_attribute = self
            .family
            .declarations()
            .any(|it| matches!(it.1, Role::Declares(Kind::Attribute | Kind::Relation)));
        for before in &self.family.surveys {
            let (after, model) = (Surveyed::of(&renamed, &before.root), before.root.path.display());
            let has_text =
                |surveyed: &Surveyed, name: &str| surveyed.model.texts.iter().any(|text| text == name);
            let cause = if !before.files().map(|path| self.moved(path)).eq(after.files()) {
                format!("other files would be read; if `{old}.b` is found only by its name, import it first")
            } else if after.errors.len() > before.errors.len() {
                let fresh = after
                    .errors
                    .iter()
                    .filter(|it| before.errors.iter().all(|was| was.message != it.message));
                let cause = fresh.min_by_key(|it| !it.message.contains(&format!("`{new}`")));
                cause.unwrap_or(&after.errors[0]).message.clone()
            } else if meanings(before, |place| self.shifted(place))
                != meanings(&after, |place| (place.path.to_path_buf(), place.start))
            {
                format!("`{new}` already has a meaning, which would hide this one or be hidden by it")
            } else if is_attribute
                && before.index.computes_names
                && (has_text(&after, old) || has_text(before, new))
            {
                "`printBelief` or `retractBelief` may be given that name as text".to_owned()
            } else {
                continue;
            };
            return Err(format!("`{old}` cannot become `{new}` in {model}: {cause}"));
        }
        Ok(())
    }

    fn moved<'p>(&'p self, path: &'p Path) -> &'p Path {
        self.moves.get(path).map_or(path, PathBuf::as_path)
    }

    /// Where something will begin after the edits.
    fn shifted(&self, place: Place) -> (PathBuf, u32) {
        let earlier = self
            .edits
            .get(&*place.path)
            .map_or(0, |edits| edits.partition_point(|it| it.start < place.start));
        let start = place.start as usize + earlier * self.new.len() - earlier * self.family.name.len();
        (self.moved(&place.path).to_owned(), start as u32)
    }

    fn workspace_edit(&self, documents: &Documents) -> Value {
        let edits = self.edits.iter().map(|(&path, places)| {
            let text = documents.text(path).unwrap_or_default();
            let lines = Lines::new(&text);
            (
                path,
                Vec::from_iter(
                    places.iter().map(|it| TextEdit::new(lines.range(it.start, it.end), self.new.into())),
                ),
            )
        });
        if self.moves.is_empty() {
            return json!({"changes": Map::from_iter(edits.map(|(path, edits)| (documents.uri(path).to_string(), json!(edits))))});
        }
        let edits = edits.map(|(path, edits)| {
            json!({"textDocument": {"uri": documents.uri(path), "version": documents.version(path)}, "edits": edits})
        });
        let moves = self.moves.iter().map(|(old, new)| json!({"kind": "rename", "oldUri": documents.uri(old), "newUri": documents.uri(new)}));
        json!({"documentChanges": Vec::from_iter(edits.chain(moves))})
    }
}

/// Where each name in a file is, and where its declaration is if that is in a file too.
fn meanings(
    surveyed: &Surveyed,
    locate: impl Fn(Place) -> (PathBuf, u32),
) -> Vec<[Option<(std::ffi::OsString, u32)>; 2]> {
    let locate = |span| {
        Some(surveyed.place(span))
            .filter(|it| it.path.is_absolute())
            .map(&locate)
            .map(|it| (it.0.into(), it.1))
    };
    let mut meanings =
        Vec::from_iter(surveyed.index.mentions.iter().map(|it| [it.span, it.declaration].map(locate)));
    meanings.sort();
    meanings
}
