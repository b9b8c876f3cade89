//! `scenario.ron`: a model, with its properties and settings.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use brahms_model::ir::Order;
use brahms_model::load::{Assignment, Settings, Sources};
use brahms_syntax::limits::MAX_DIAGNOSTICS;
use brahms_syntax::{Diagnostic, FileId, SourceMap, Span, Time, did_you_mean};
use ron::error::SpannedError;
use ron::value::RawValue;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};

use crate::disk::Disk;
use crate::hosts::Code;

/// The name by which a folder's scenario is found.
pub const SCENARIO_FILE: &str = "scenario.ron";

const FORMAT: u64 = 1;
pub(crate) const FIELDS: [&str; 13] = [
    "format",
    "model",
    "properties",
    "start",
    "until",
    "seed",
    "order",
    "set",
    "members",
    "stubs",
    "python",
    "java",
    "host",
];

/// A scenario's fields, with its paths made relative to the current folder.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    /// An entry file, or a folder of `.b` files.
    pub model: PathBuf,
    /// With the place that names it.
    pub properties: Option<(PathBuf, Span)>,
    /// In seconds after midnight.
    pub start: u64,
    pub until: Option<Time>,
    pub seed: Option<u64>,
    pub order: Order,
    pub set: Vec<Setting>,
    pub members: Vec<Setting>,
    pub stubs: Vec<String>,
    pub code: Code,
    /// The first place that names any.
    pub code_span: Option<Span>,
    /// Where its code runs.
    pub folder: PathBuf,
}

/// One entry of `set` or `members`.
#[derive(Clone, Debug)]
pub struct Setting {
    pub slot: String,
    pub value: String,
    slot_span: Span,
    value_span: Span,
}

impl Scenario {
    /// Reads the scenario that a path stands for. A bare model gets one with nothing else set.
    pub fn find(path: &Path, sources: &mut SourceMap) -> Result<Self, Vec<Diagnostic>> {
        Self::find_in(&Disk, path, sources)
    }

    pub(crate) fn find_in(
        files: &dyn Sources,
        path: &Path,
        sources: &mut SourceMap,
    ) -> Result<Self, Vec<Diagnostic>> {
        let file = if path.is_dir() { path.join(SCENARIO_FILE) } else { path.to_owned() };
        let is_scenario = is_ron(&file);
        if !exists(files, path) {
            Err(vec![missing(path)])
        } else if is_scenario && exists(files, &file) {
            let id = files.add_to(sources, &file).map_err(|error| vec![error])?;
            Reader { text: sources.text(id), file: id, files }
                .scenario(file.parent().unwrap_or(Path::new("")))
        } else {
            Ok(Self { model: path.to_owned(), ..Self::default() })
        }
    }

    pub(crate) fn settings(&self) -> Settings {
        let [set, members] = self.maps().map(|(field, settings)| {
            Vec::from_iter(settings.iter().enumerate().map(|(index, it)| Assignment {
                origin: format!("<{field} {index}>"),
                text: format!("{}={}", it.slot, it.value),
                is_stored: true,
            }))
        });
        Settings { set, members, stubs: self.stubs.clone() }
    }

    fn maps(&self) -> [(&'static str, &[Setting]); 2] {
        [("set", &self.set), ("members", &self.members)]
    }

    /// Makes a message about one of [`Self::settings`] point into the scenario file.
    pub(crate) fn relocate(&self, mut diagnostic: Diagnostic, sources: &SourceMap) -> Diagnostic {
        for label in &mut diagnostic.labels {
            label.span = self.side_with(label.span, sources).map_or(label.span, |side| side.0);
        }
        diagnostic
    }

    /// Where a name in one of [`Self::settings`] is written. Escapes shift it, so it is found by counting.
    pub(crate) fn place_of_name(&self, name: Span, sources: &SourceMap) -> Option<Span> {
        let ((side, start), word) = (self.side_with(name, sources)?, sources.snippet(name));
        let earlier = sources.snippet(Span { start, end: name.start, ..name }).matches(word).count();
        let written = sources.snippet(side).matches(word).nth(earlier)?;
        Some(Span::of(side.file, sources.text(side.file), written))
    }

    /// The side of a setting that a span is in: its place in the scenario file, and its start in the setting.
    fn side_with(&self, span: Span, sources: &SourceMap) -> Option<(Span, u32)> {
        let (field, index) = sources.path(span.file).strip_prefix('<')?.strip_suffix('>')?.split_once(' ')?;
        let setting =
            self.maps().into_iter().find(|map| map.0 == field)?.1.get(index.parse::<usize>().ok()?)?;
        let equals = setting.slot.len() as u32;
        Some(if span.start < equals { (setting.slot_span, 0) } else { (setting.value_span, equals) })
    }
}

/// An editor may have a file that is not yet on disk.
fn exists(files: &dyn Sources, path: &Path) -> bool {
    path.exists() || files.read(path).is_ok()
}

fn missing(path: &Path) -> Diagnostic {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let likely = brahms_syntax::suggest(&name, names.iter().map(String::as_str));
    Diagnostic::error(format!("there is no file or folder `{}`", path.display()))
        .with_optional_hint(likely.map(|it| format!("did you mean `{}`?", path.with_file_name(it).display())))
}

/// Fields are split off as slices of the text, and then read one by one, so that each error has its place.
struct Reader<'a> {
    text: &'a str,
    file: FileId,
    files: &'a dyn Sources,
}

impl<'a> Reader<'a> {
    fn scenario(&self, folder: &Path) -> Result<Scenario, Vec<Diagnostic>> {
        let mut deserializer =
            ron::Deserializer::from_str(self.text).map_err(|error| self.malformed(&error))?;
        let fields = (deserializer.deserialize_struct("Scenario", &FIELDS, Entries::<Field>(PhantomData)))
            .and_then(|fields| deserializer.end().map(|()| fields))
            .map_err(|error| self.malformed(&deserializer.span_error(error)))?;
        // A later format may have fields that this version knows nothing of.
        for (_, value) in fields.iter().filter(|(name, _)| name.0 == "format") {
            self.format(value).map_err(|error| vec![error])?;
        }
        let mut scenario = Scenario { folder: folder.to_owned(), ..Scenario::default() };
        let mut errors = Vec::new();
        for (index, (Field(name), value)) in fields.iter().enumerate().take(MAX_DIAGNOSTICS) {
            let result = match fields[..index].iter().find(|(earlier, _)| earlier.0 == *name) {
                Some((earlier, _)) => Err(Diagnostic::error(format!("`{name}` is given twice"))
                    .with_label(self.span(name), "")
                    .with_label(self.span(earlier.0), "first given here")),
                None => self.field(&mut scenario, name, value, folder),
            };
            errors.extend(result.err());
        }
        if fields.iter().all(|(name, _)| name.0 != "model") {
            let error = Diagnostic::error("this scenario names no `model`");
            let opening = self.text.find('(').unwrap_or(0);
            let error = error.with_label(self.span(&self.text[opening..=opening]), "");
            errors.push(error.with_hint("add a line such as `model: \"house.b\",`"));
        }
        if errors.is_empty() { Ok(scenario) } else { Err(errors) }
    }

    fn field(
        &self,
        scenario: &mut Scenario,
        name: &'a str,
        value: &'a RawValue,
        folder: &Path,
    ) -> Result<(), Diagnostic> {
        // What may be left out may also be written as RON writes an option.
        let is_optional = name != "model" && FIELDS.contains(&name);
        let value = match ron::from_str::<Option<&RawValue>>(value.get_ron()).ok().filter(|_| is_optional) {
            Some(None) => return Ok(()),
            Some(Some(inner)) => inner,
            None => value,
        };
        let span = self.span_of(value);
        let wrong =
            |wanted: &str| Diagnostic::error(format!("`{name}` must be {wanted}")).with_label(span, "");
        let path = |example: &str| {
            let wanted = format!("a path in quotes, such as `\"{example}\"`");
            value.into_rust::<String>().map(|path| folder.join(path)).map_err(|_| wrong(&wanted))
        };
        let time = || {
            word(value)
                .parse::<Time>()
                .map_err(|error| Diagnostic::error(error.to_string()).with_label(span, ""))
        };
        match name {
            "format" => {}
            "model" => {
                scenario.model = path("house.b")?;
                if !exists(self.files, &scenario.model) {
                    return Err(missing(&scenario.model).with_label(span, "named here"));
                }
            }
            "properties" => scenario.properties = Some((path("house.props")?, span)),
            "start" => match time() {
                Ok(Time::OfDay(start)) => scenario.start = start,
                _ => return Err(wrong("a time of day, such as `\"12:00\"`")),
            },
            "until" => scenario.until = Some(time()?),
            "seed" => {
                scenario.seed = Some(value.into_rust().map_err(|_| wrong("a whole number, 0 or more"))?)
            }
            "order" => {
                scenario.order = match word(value).as_str() {
                    "any" => Order::Any,
                    "declared" => Order::Declared,
                    other => {
                        let hint = did_you_mean(other, ["any", "declared"]);
                        return Err(wrong("`any` or `declared`").with_optional_hint(hint));
                    }
                }
            }
            "set" | "members" => {
                let (settings, example) = match name {
                    "set" => (&mut scenario.set, r#""Person.patience": "5""#),
                    _ => (&mut scenario.members, r#""Robot": 4"#),
                };
                *settings = self
                    .settings(value)
                    .ok_or_else(|| wrong(&format!("a map, such as `{{ {example} }}`")))?;
                let mut places = HashMap::new();
                for Setting { slot, slot_span, .. } in &*settings {
                    if let Some(earlier) = places.insert(slot, *slot_span) {
                        return Err(Diagnostic::error(format!("`{slot}` is set twice"))
                            .with_label(*slot_span, "")
                            .with_label(earlier, "first set here"));
                    }
                }
            }
            "stubs" => {
                let wanted = "a list of class names, such as `[\"org.example.PlaySound\"]`";
                scenario.stubs = value.into_rust().map_err(|_| wrong(wanted))?;
            }
            "python" | "java" | "host" => {
                let list = |wanted| value.into_rust::<Vec<String>>().map_err(|_| wrong(wanted));
                let paths =
                    |wanted| list(wanted).map(|paths| paths.iter().map(|path| folder.join(path)).collect());
                match name {
                    "python" => scenario.code.python = paths("a list of files, such as `[\"battery.py\"]`")?,
                    "java" => {
                        scenario.code.java = paths("a list of folders and jars, such as `[\"classes\"]`")?
                    }
                    _ => {
                        let words =
                            list("a program and its arguments, such as `[\"./planner\", \"--fast\"]`")?;
                        scenario.code.commands.extend((!words.is_empty()).then_some(words));
                    }
                }
                scenario.code_span = scenario.code_span.or((!scenario.code.is_empty()).then_some(span));
            }
            _ => {
                return Err(Diagnostic::error(format!("a scenario has no field `{name}`"))
                    .with_label(self.span(name), "")
                    .with_optional_hint(did_you_mean(name, FIELDS)));
            }
        }
        Ok(())
    }

    fn format(&self, value: &RawValue) -> Result<(), Diagnostic> {
        let error = match value.into_rust::<u64>() {
            Ok(FORMAT) => return Ok(()),
            Ok(later) if later > FORMAT => Diagnostic::error(format!(
                "this scenario is in format {later}, and this version of brahms reads format {FORMAT}"
            ))
            .with_hint("it needs a later version of brahms"),
            _ => Diagnostic::error(format!("`format` must be {FORMAT}")),
        };
        Err(error.with_label(self.span_of(value), ""))
    }

    fn settings(&self, map: &'a RawValue) -> Option<Vec<Setting>> {
        let mut deserializer = ron::Deserializer::from_str(map.get_ron()).ok()?;
        let entries = deserializer.deserialize_map(Entries::<&RawValue>(PhantomData)).ok()?;
        let setting = |(slot, value)| Setting {
            slot: word(slot),
            value: word(value),
            slot_span: self.span_of(slot),
            value_span: self.span_of(value),
        };
        Some(entries.into_iter().map(setting).collect())
    }

    fn malformed(&self, error: &SpannedError) -> Vec<Diagnostic> {
        let position = error.span.end;
        let line_start: usize = self.text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
        let rest = &self.text[line_start..];
        let here = rest.char_indices().nth(position.col - 1).map(|(at, it)| &rest[at..at + it.len_utf8()]);
        let cause = match here {
            Some("\u{fffd}") => "it has a byte that is not UTF-8".to_owned(),
            None if self.text.trim().is_empty() => "it is empty".to_owned(),
            _ => error.code.to_string(),
        };
        let mut letters = cause.chars();
        let cause: String =
            letters.next().map(|it| it.to_ascii_lowercase()).into_iter().chain(letters).collect();
        let error = Diagnostic::error(format!("this is not a well-formed scenario: {cause}"))
            .with_label(self.span(here.unwrap_or(&self.text[self.text.len()..])), "")
            .with_hint("a scenario looks like `(model: \"house.b\", until: \"18:30\")`");
        vec![error]
    }

    fn span_of(&self, value: &RawValue) -> Span {
        self.span(value.trim().get_ron())
    }

    /// Of a slice of the text.
    fn span(&self, part: &str) -> Span {
        Span::of(self.file, self.text, part)
    }
}

/// A string's contents, or else the value as written, so that `5` and `"5"` are the same.
fn word(value: &RawValue) -> String {
    value.into_rust().unwrap_or_else(|_| value.trim().get_ron().to_owned())
}

#[derive(Deserialize)]
#[serde(field_identifier)]
enum Identifier<'a> {
    Any(&'a str),
}

struct Field<'a>(&'a str);

impl<'a> Deserialize<'a> for Field<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        Identifier::deserialize(deserializer).map(|Identifier::Any(name)| Self(name))
    }
}

/// The entries of a struct or a map, in order, with any that repeat.
struct Entries<K>(PhantomData<K>);

impl<'a, K: Deserialize<'a>> Visitor<'a> for Entries<K> {
    type Value = Vec<(K, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("fields in brackets")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

pub(crate) fn is_ron(file: &Path) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"))
}
