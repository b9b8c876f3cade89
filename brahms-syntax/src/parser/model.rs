//! Files, concepts, and the bodies that concepts, activities and frames share.

use chumsky::prelude::*;

use super::expression::{expression, test};
use super::failure::Failure;
use super::frame::{detectable, guard, steps, variable};
use super::recovery::{Boundary, braced, items, semicolon};
use super::token::{
    Parse, Source, ahead, bracketed, keyword, look_up, many, name, one, operator, optional, path, quiet,
    span_of, token,
};
use crate::ast::{
    Activity, ActivityKind, Body, Concept, ConceptKind, Direction, Entry, EntryKind, File, Frame, Import,
    Member, Name, Path, Transfer, Type,
};
use crate::lexer::Kind;
use crate::{Diagnostic, suggest};

const CONCEPTS: [&str; 9] =
    ["group", "agent", "class", "object", "conceptual_class", "conceptual_object", "areadef", "area", "path"];
const SECTIONS: [&str; 9] = [
    "attributes",
    "relations",
    "initial_beliefs",
    "initial_facts",
    "activities",
    "workframes",
    "thoughtframes",
    "variables",
    "detectables",
];
const ACTIVITIES: &[(&str, ActivityKind)] = &[
    ("primitive_activity", ActivityKind::Primitive),
    ("move", ActivityKind::Move),
    ("communicate", ActivityKind::Communicate),
    ("broadcast", ActivityKind::Broadcast),
    ("get", ActivityKind::Get),
    ("put", ActivityKind::Put),
    ("create_object", ActivityKind::CreateObject),
    ("create_agent", ActivityKind::CreateAgent),
    ("create_area", ActivityKind::CreateArea),
    ("gesture", ActivityKind::Gesture),
    ("java", ActivityKind::Java),
    ("composite_activity", ActivityKind::Composite),
];

pub fn file<'a>() -> Parse<'a, File> {
    let package = path().delimited_by(token("package"), semicolon()).boxed();
    let packages = items(package, |source, at| at > 0 || source.word(at) != "package");
    let imports = items(import(), |source, at| !matches!(source.word(at), "import" | "jimport"));
    group((packages, imports, items(concept(), |_, _| false)))
        .map(|(mut packages, imports, concepts)| File {
            package: packages.pop(),
            imports,
            concepts,
            skipped: Vec::new(),
        })
        .boxed()
}

fn import<'a>() -> Parse<'a, Import> {
    let target = choice((
        token("*").to((Vec::new(), true)),
        path()
            .map(|path| path.0.into_vec())
            .then(quiet(".").then(token("*")).or_not().map(|star| star.is_some())),
    ))
    .map_with(|target, matched| (target, span_of(matched)));
    keyword(&[("import", false), ("jimport", true)])
        .then(target)
        .then_ignore(semicolon())
        .map(|(java, ((path, wildcard), span))| Import { java, path, wildcard, span })
        .boxed()
}

fn concept<'a>() -> Parse<'a, Concept> {
    let body = body(entry(), ends_any_body);
    let list = |word| optional(token(word).ignore_then(many(path())).boxed());
    let instance_of = || token("instanceof").ignore_then(path()).map(|parent| vec![parent]).boxed();
    let nothing = || empty().to(Vec::new()).boxed();
    let form = |word, kind, parents: Parse<'a, Vec<Path>>, part_of: Parse<'a, Vec<Path>>| {
        group((token(word), name(), parents, part_of, body.clone()))
            .map(move |(_, name, parents, part_of, body)| Concept {
                kind,
                name,
                parents: parents.into(),
                part_of: part_of.into(),
                body,
            })
            .boxed()
    };
    let one_whole = optional(token("partof").ignore_then(path()).map(|whole| vec![whole]).boxed());
    let external =
        name().delimited_by(token("external").then(token("agent")), semicolon()).map(|name| Concept {
            kind: ConceptKind::ExternalAgent,
            name,
            parents: Box::default(),
            part_of: Box::default(),
            body: Body { entries: Box::default(), span: name },
        });
    choice([
        form("agent", ConceptKind::Agent, list("memberof"), nothing()),
        form("object", ConceptKind::Object, instance_of(), list("partof")),
        form("group", ConceptKind::Group, list("memberof"), nothing()),
        form("class", ConceptKind::Class, list("extends"), nothing()),
        form("area", ConceptKind::Area, instance_of(), one_whole),
        form("areadef", ConceptKind::AreaDef, list("extends"), nothing()),
        form("path", ConceptKind::Path, nothing(), nothing()),
        form("conceptual_class", ConceptKind::ConceptualClass, list("extends"), nothing()),
        form("conceptual_object", ConceptKind::ConceptualObject, instance_of(), list("partof")),
        external.boxed(),
    ])
    .boxed()
}

fn body<'a>(entry: Parse<'a, Entry>, boundary: Boundary) -> Parse<'a, Body> {
    braced(items(entry, boundary)).map(|(entries, span)| Body { entries: entries.into(), span }).boxed()
}

fn entry<'a>() -> Parse<'a, Entry> {
    recursive(|entry| {
        let entry = entry.boxed();
        let initial = bracketed(test()).then_ignore(semicolon()).boxed();
        let frame = |word| {
            group((token(word), name(), body(entry.clone(), ends_frame)))
                .map(|(_, name, body)| Frame { name, body })
                .boxed()
        };
        choice([
            section("initial_beliefs", initial.clone(), EntryKind::InitialBeliefs),
            section("initial_facts", initial, EntryKind::InitialFacts),
            section("attributes", member(), EntryKind::Attributes),
            section("relations", member(), EntryKind::Relations),
            section("activities", activity(entry.clone()), EntryKind::Activities),
            section("workframes", frame("workframe"), EntryKind::Workframes),
            section("thoughtframes", frame("thoughtframe"), EntryKind::Thoughtframes),
            section("variables", variable(), EntryKind::Variables),
            section("detectables", detectable(), EntryKind::Detectables),
            introduced(quiet("when"), guard().map(EntryKind::Guard).boxed()),
            introduced(quiet("do"), steps().map(EntryKind::Do).boxed()),
            introduced(quiet("about").then_ignore(token(":")).boxed(), transfers()),
            introduced(field_name().then_ignore(token(":")).boxed(), values()),
        ])
        .labelled("a field or a section")
    })
    .boxed()
}

fn introduced<'a>(keyword: Parse<'a, Name>, rest: Parse<'a, EntryKind>) -> Parse<'a, Entry> {
    keyword.then(rest).map(|(keyword, kind)| Entry { keyword, kind }).boxed()
}

/// A misspelt header is reported, and the section is still read as what it was meant to be.
fn section<'a, T: 'a>(
    word: &'static str,
    item: Parse<'a, T>,
    kind: fn(Vec<T>) -> EntryKind,
) -> Parse<'a, Entry> {
    let header = one([], move |source, at| {
        let found = source.word(at);
        let misspelt =
            || source.word(at + 1) == ":" && !SECTIONS.contains(&found) && suggest(found, [word]).is_some();
        // Guessing is slow, and a text with no error has no misspelt header.
        let meant = found == word || (source.explain && misspelt());
        meant.then(|| (at, found, source.span(at)))
    })
    .then(token(":").or_not())
    .validate(move |((at, found, span), colon), _, emitter| {
        if found != word {
            let error = Diagnostic::error(format!("there is no section `{found}`"))
                .with_label(span, "")
                .with_hint(format!("did you mean `{word}`?"));
            emitter.emit(Failure::problem(at, error));
        } else if colon.is_none() {
            let error = Diagnostic::error("missing `:`").with_label(span, "it belongs after this");
            emitter.emit(Failure::problem(at, error));
        }
        span
    });
    let missing =
        one([], move |source, at| (section_of_item(source, at) == word).then(|| (at, source.span(at))))
            .rewind()
            .validate(move |(at, span), _, emitter| {
                let error = Diagnostic::error(format!("missing `{word}:`"))
                    .with_label(span, "it belongs before this");
                emitter.emit(Failure::problem(at, error));
                span
            });
    introduced(missing.or(header).boxed(), items(item, ends_section).map(kind).boxed())
}

/// The section that an item belongs in, if its first word shows that.
fn section_of_item(source: &Source<'_>, at: usize) -> &'static str {
    // The section must take at least this token, so it must not be the start of something else.
    if !source.is(at + 1, Kind::Name) {
        return "";
    }
    match source.word(at) {
        "workframe" => "workframes",
        "thoughtframe" => "thoughtframes",
        "detectable" => "detectables",
        "public" | "protected" | "private" => "attributes",
        word if look_up(ACTIVITIES, word).is_some() => "activities",
        _ => "",
    }
}

fn field_name<'a>() -> Parse<'a, Name> {
    ahead(|source, at| source.word(at) != "about").ignore_then(name()).boxed()
}

fn values<'a>() -> Parse<'a, EntryKind> {
    many(expression()).then_ignore(semicolon()).map(EntryKind::Field).boxed()
}

fn transfers<'a>() -> Parse<'a, EntryKind> {
    let transfer = keyword(&[("send", Direction::Send), ("receive", Direction::Receive)])
        .then(bracketed(test()))
        .map(|(direction, pattern)| Transfer { direction, pattern });
    many(transfer.boxed()).then_ignore(semicolon()).map(EntryKind::About).boxed()
}

fn member<'a>() -> Parse<'a, Member> {
    let visibility = operator(&[("public", ()), ("protected", ()), ("private", ())]);
    typed_name().delimited_by(visibility.or_not(), note().then(semicolon())).boxed()
}

fn typed_name<'a>() -> Parse<'a, Member> {
    declared_type().then(name()).map(|(declared_type, name)| Member { declared_type, name }).boxed()
}

/// `{ display: "..." ; }` after a declaration, which nothing reads.
pub fn note<'a>() -> Parse<'a, ()> {
    let text = one(["a string"], |source, at| source.is(at, Kind::String).then_some(()));
    let display = group((token("display"), token(":"), text, semicolon()));
    display.or_not().delimited_by(quiet("{"), token("}")).or_not().ignored().boxed()
}

pub fn declared_type<'a>() -> Parse<'a, Type> {
    let java_token = one([], |source, at| (!matches!(source.word(at), ")" | ";" | "")).then_some(()));
    let java = group((token("java"), quiet("("), java_token.repeated(), token(")")));
    choice((
        token("relation").ignore_then(bracketed(path())).map(Type::Relation),
        java.map_with(|_, matched| Type::Java(span_of(matched))),
        path().map(Type::Named),
    ))
    .labelled("a type")
    .boxed()
}

fn activity<'a>(entry: Parse<'a, Entry>) -> Parse<'a, Activity> {
    let kind = keyword(ACTIVITIES).map_with(|kind, matched| (kind, span_of(matched)));
    let parameters = bracketed(optional(many(typed_name())));
    let simple = ahead(|source, at| source.word(at) != "composite_activity");
    let with_body = |boundary| {
        group((kind.clone(), name(), parameters.clone(), body(entry.clone(), boundary))).map(
            |((kind, keyword), name, parameters, body)| Activity { kind, keyword, name, parameters, body },
        )
    };
    let composite = ahead(|source, at| source.word(at) == "composite_activity");
    simple
        .ignore_then(with_body(ends_simple_activity))
        .or(composite.ignore_then(with_body(ends_any_body)))
        .boxed()
}

fn ends_any_body(source: &Source<'_>, at: usize) -> bool {
    let word = source.word(at);
    word == "}"
        || (CONCEPTS.contains(&word)
            && source.is(at + 1, Kind::Name)
            && matches!(source.word(at + 2), "{" | "memberof" | "instanceof" | "extends"))
}

pub fn ends_frame(source: &Source<'_>, at: usize) -> bool {
    ends_any_body(source, at)
        || match source.word(at) {
            "workframe" | "thoughtframe" => source.word(at + 2) == "{",
            "workframes" | "thoughtframes" | "activities" => source.word(at + 1) == ":",
            _ => false,
        }
}

fn ends_simple_activity(source: &Source<'_>, at: usize) -> bool {
    ends_frame(source, at)
        || (look_up(ACTIVITIES, source.word(at)).is_some() && source.is(at + 1, Kind::Name))
}

/// Of a token that begins an item.
pub fn begins_section(source: &Source<'_>, at: usize) -> bool {
    SECTIONS.contains(&source.word(at)) && source.word(at + 1) == ":"
}

pub fn ends_section(source: &Source<'_>, at: usize) -> bool {
    ends_any_body(source, at)
        || matches!((source.word(at), source.word(at + 1)), (_, ":") | ("when", "(") | ("do", "{"))
}
