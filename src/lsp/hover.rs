//! A name's declaration, and for a slot, who writes it and who reads it.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::analysis::{Cast, Effect, Role, Term, effects};
use brahms_model::index;
use brahms_model::ir::{AttributeId, ConceptId, Frame, Model, Type};
use brahms_syntax::{Span, TokenKind, tokens_and_comments};
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::Cursor;
use super::documents::Documents;
use super::names::{Names, Surveyed};
use super::positions::Lines;

const MOST_ROWS: usize = 25;
const MOST_PERFORMERS: usize = 4;
const MOST_LINES_QUOTED: usize = 12;

pub fn hover(names: &mut Names, documents: &Documents, at: &Cursor) -> Option<Hover> {
    let (mut quoted, mut accesses) = (None, None);
    for surveyed in names.surveys(documents, &at.path) {
        if let Some(mention) = surveyed.mentions_at(at).find(|it| it.role != index::Role::Overrides) {
            quoted.get_or_insert_with(|| (mention.span, quotation(&surveyed, mention.declaration)));
            if let Some((attribute, subject)) = mention.slot {
                accesses.get_or_insert_with(Accesses::default).add(&surveyed.model, attribute, subject);
            }
        }
    }
    let (span, quotation) = quoted?;
    let value = quotation + &accesses.map(|it| it.told()).unwrap_or_default();
    let range = Some(Lines::new(&at.text).range(span.start, span.end));
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
        range,
    })
}

/// The declaration up to its body, with the comments above it, and its owner.
fn quotation(surveyed: &Surveyed, name: Span) -> String {
    let text = surveyed.sources.text(name.file);
    let is_model = surveyed.model.concepts.iter().any(|it| it.span.file == name.file);
    let (mut start, mut end, mut last) = (None, text.len(), 0);
    for token in tokens_and_comments(text) {
        let (word, gap) = (token.text(text), &text[last..token.span.start as usize]);
        let is_boundary = matches!(word, ";" | "{" | "}") || (word == ":" && is_model);
        if token.span.start > name.start && is_boundary {
            end = last;
            break;
        }
        let trails =
            token.kind == TokenKind::Comment && start.is_none() && last > 0 && !gap.contains(['\r', '\n']);
        if start.is_none() || (token.span.start <= name.start && gap.matches('\n').count() > 1) {
            start = Some(token.span.start as usize);
        }
        start = start.filter(|_| !is_boundary && !trails);
        last = token.span.end as usize;
    }
    let lines = Vec::from_iter(text[start.unwrap_or(name.start as usize)..end].lines().map(str::trim));
    let code = lines[lines.len().saturating_sub(MOST_LINES_QUOTED)..].join("\n");
    // Longer than any run of backticks in the user's text, which so stays text.
    let fence = "`".repeat(3 + code.matches('`').count());
    let owner = owner(&surveyed.model, name).filter(|&it| surveyed.model.concept(it).span != name);
    let owner = owner.map(|it| format!("\nIn `{}`.\n", surveyed.model.concept(it).name));
    let is_path = surveyed.model.paths.iter().any(|path| path.span == name);
    format!("{fence}brahms\n{code}\n{fence}\n{}", owner.filter(|_| !is_path).unwrap_or_default())
}

/// The last concept that begins before a place.
fn owner(model: &Model, inside: Span) -> Option<ConceptId> {
    model
        .concept_ids()
        .rfind(|&id| model.concept(id).span.file == inside.file && model.concept(id).span <= inside)
}

#[derive(Default)]
struct Accesses {
    /// Reads, then writes; by frame.
    rows: [BTreeMap<String, Row>; 2],
    /// The stores that hold it at the start.
    initial: BTreeSet<&'static str>,
    /// The frames of which `effects` can say only that they may change anything.
    sweeping: BTreeSet<String>,
}

#[derive(Default)]
struct Row {
    performers: BTreeSet<String>,
    /// The stores, by what is done to them.
    ways: BTreeMap<&'static str, BTreeSet<&'static str>>,
}

impl Accesses {
    fn add(&mut self, model: &Model, attribute: AttributeId, subject: Type) {
        let is_of = |of_type: Type, id: ConceptId| match of_type {
            Type::Instance(it) => it == id || model.concept(id).ancestors.contains(&it),
            _ => true,
        };
        let subjects = Vec::from_iter(model.concept_ids().filter(|&id| is_of(subject, id)));
        let is_meant =
            |slot: &brahms_model::ir::Slot| slot.attribute == attribute && is_of(subject, slot.subject);
        let is_placed =
            attribute == AttributeId::LOCATION && model.start.locations.iter().any(|it| is_of(subject, it.0));
        self.initial
            .extend((is_placed || model.start.facts.iter().any(|it| is_meant(&it.0))).then_some("the fact"));
        self.initial.extend(model.start.beliefs.iter().any(|it| is_meant(&it.1)).then_some("beliefs"));
        for cast in Cast::all(model) {
            let performers =
                Vec::from_iter(cast.members.iter().copied().chain(cast.is_created.then_some(cast.example)));
            for frame in cast.frames(model) {
                for effect in effects(model, frame) {
                    let Effect { role, writes, reach } = effect;
                    // A message about a concept carries all of its slots.
                    let is_known =
                        reach.attribute.is_some() || (role == Role::Message && reach.subject != Term::Any);
                    if !is_known && writes {
                        self.sweeping.insert(name_of(model, frame));
                    }
                    let concerns = |&who: &ConceptId| match reach.subject {
                        Term::Current => is_of(subject, who),
                        Term::Variable(index) => {
                            subjects.iter().any(|&id| is_of(frame.variables[index].of_type, id))
                        }
                        term => term.as_concept().is_none_or(|id| is_of(subject, id)),
                    };
                    if let Some((verb, store)) =
                        way(effect).filter(|_| is_known && reach.attribute.is_none_or(|it| it == attribute))
                        && performers.iter().any(concerns)
                    {
                        let row = self.rows[usize::from(writes)].entry(name_of(model, frame)).or_default();
                        row.ways.entry(verb).or_default().insert(store);
                        let named = performers.iter().filter(|who| concerns(who)).take(MOST_PERFORMERS + 1);
                        row.performers.extend(named.map(|&who| model.concept(who).name.clone()));
                    }
                }
            }
        }
    }

    fn told(self) -> String {
        let [reads, mut writes] = self.rows.map(|rows| {
            let mut lines = Vec::from_iter(rows.iter().take(MOST_ROWS).map(|(frame, row)| row.told(frame)));
            lines.extend((rows.len() > MOST_ROWS).then(|| format!("{} more frames", rows.len() - MOST_ROWS)));
            lines
        });
        if !self.initial.is_empty() {
            writes
                .insert(0, format!("the start, which gives {}", Vec::from_iter(self.initial).join(" and ")));
        }
        if !self.sweeping.is_empty() {
            writes.push(format!(
                "perhaps code, creation, deletion or retraction, in {} of the frames",
                self.sweeping.len()
            ));
        }
        let list = |title: &str, lines: Vec<String>| match lines.is_empty() {
            true => format!("\n**{title}** no frame.\n"),
            false => format!("\n**{title}**\n- {}\n", lines.join("\n- ")),
        };
        list("Written by", writes) + &list("Read by", reads)
    }
}

impl Row {
    fn told(&self, frame: &str) -> String {
        let ways = self
            .ways
            .iter()
            .map(|(verb, stores)| format!("{verb} {}", Vec::from_iter(stores.iter().copied()).join(" and ")));
        let mut who =
            Vec::from_iter(self.performers.iter().take(MOST_PERFORMERS).map(|name| format!("`{name}`")));
        who.extend((self.performers.len() > MOST_PERFORMERS).then(|| "others".to_owned()));
        let is_its_own =
            self.performers.iter().all(|name| frame.rsplit_once('.').is_some_and(|it| it.0 == name));
        let who = if is_its_own { String::new() } else { format!(" (for {})", who.join(", ")) };
        format!("`{frame}`{who} {}", Vec::from_iter(ways).join("; "))
    }
}

fn name_of(model: &Model, frame: &Frame) -> String {
    format!("{}.{}", owner(model, frame.span).map_or("", |it| &model.concept(it).name), frame.name)
}

/// None for a reading that the text does not show.
fn way(Effect { role, writes, reach }: Effect) -> Option<(&'static str, &'static str)> {
    let store = match reach.believer {
        None => "the fact",
        Some(Term::Current) => "its belief",
        Some(_) => "another's belief",
    };
    let verb = match (role, writes) {
        (Role::Eligibility | Role::Sweep, _) => return None,
        (Role::Conclude(_), true) => "concludes",
        (Role::Guard, _) => "tests",
        (Role::Notice, true) => "by detecting, sets",
        (Role::Detection | Role::Notice, _) => "watches",
        (Role::Message, true) => "by a message, sets",
        (Role::Message, false) => "passes on",
        (_, true) => "changes",
        (_, false) => "uses",
    };
    Some((verb, store))
}
