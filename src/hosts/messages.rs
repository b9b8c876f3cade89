//! The lines that a host writes, as `docs/protocol.md` has them.

use std::collections::{BTreeMap, BTreeSet};

use brahms_model::host::{Datum, Message, SlotName, StoreName};
use brahms_model::ir::Double;
use serde::Deserialize;
use serde_json::{Value as Json, json};

const PROTOCOL: u64 = 1;
pub(super) const RESET: &str = r#"{"type":"reset"}"#;

pub(super) struct Ready {
    /// Whether each is pure.
    pub classes: BTreeMap<String, bool>,
    pub resets: bool,
}

/// The fields of every message. One that is left out is null.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    r#type: String,
    slot: Json,
    believer: Json,
    subject: Json,
    attribute: Json,
    key: Json,
    name: Json,
    of: Json,
    odds: Json,
    options: Json,
    parameter: Json,
    value: Json,
    message: Json,
    place: Json,
}

pub(super) fn hello(classes: &BTreeSet<&str>) -> String {
    json!({"type": "hello", "protocol": PROTOCOL, "classes": classes}).to_string()
}

/// `None` if the line is no reply to `hello`.
pub(super) fn ready(line: &[u8]) -> Option<Result<Ready, String>> {
    let reply: Json = serde_json::from_slice(line).ok()?;
    Some(match reply["type"].as_str()? {
        "error" => Err(reply["message"].as_str()?.to_owned()),
        "ready" if reply["protocol"] != PROTOCOL => Err(format!(
            "it speaks protocol {}, and this version of brahms speaks {PROTOCOL}",
            reply["protocol"]
        )),
        "ready" => {
            let classes = reply["activities"]
                .as_object()?
                .iter()
                .map(|(class, it)| (class.clone(), it["pure"] == true));
            Ok(Ready { classes: classes.collect(), resets: reply["resets"] == true })
        }
        _ => return None,
    })
}

/// `None` if it cannot even be told whether the host awaits an answer.
pub(super) fn message(line: &[u8]) -> Option<Message> {
    let line: Line =
        serde_json::from_slice(line.trim_ascii_start().starts_with(b"{").then_some(line)?).ok()?;
    Some(match line.r#type.as_str() {
        "done" => Message::Done,
        "error" => Message::Error(line.message.as_str().unwrap_or("its host gave no reason").to_owned()),
        "bind" | "set" => {
            line.effect().unwrap_or_else(|cause| Message::bad_effect(cause, line.place.as_str()))
        }
        _ => line.request().transpose()?.unwrap_or_else(Message::BadRequest),
    })
}

impl Line {
    fn effect(&self) -> Result<Message, String> {
        let place = self.place.as_str().map(str::to_owned);
        if self.r#type == "set" {
            return Ok(Message::Set(self.store()?, slot(&self.slot)?, optional(&self.value, datum)?, place));
        }
        let parameter = name(&self.parameter)?;
        let value = datum(&self.value).map_err(|cause| format!("it binds `{parameter}`, but {cause}"))?;
        Ok(Message::Bind(parameter, value, place))
    }

    fn request(&self) -> Result<Option<Message>, String> {
        Ok(Some(match self.r#type.as_str() {
            "get" => Message::Get(self.store()?, slot(&self.slot)?),
            "find" => Message::Find(
                self.store()?,
                optional(&self.subject, name)?,
                optional(&self.attribute, name)?,
                optional(&self.key, datum)?,
            ),
            "concept" => Message::Concept(name(&self.name)?),
            "members" => Message::Members(name(&self.of)?),
            "time" => Message::Time,
            "seed" => Message::Seed,
            "chance" => {
                Message::Chance(self.odds.as_f64().and_then(Double::new).ok_or("odds must be a number")?)
            }
            "choose" => Message::Choose(
                Vec::deserialize(&self.options).map_err(|_| "options must be a list of texts")?,
            ),
            _ => return Ok(None),
        }))
    }

    fn store(&self) -> Result<StoreName, String> {
        Ok(optional(&self.believer, name)?.map_or(StoreName::Facts, StoreName::Beliefs))
    }
}

fn optional<T>(json: &Json, read: fn(&Json) -> Result<T, String>) -> Result<Option<T>, String> {
    (!json.is_null()).then(|| read(json)).transpose()
}

/// A text, or a concept.
fn name(json: &Json) -> Result<String, String> {
    json.as_str()
        .or(json["concept"].as_str())
        .map(str::to_owned)
        .ok_or_else(|| format!("`{json}` is no name"))
}

fn datum(json: &Json) -> Result<Datum, String> {
    let datum = match json {
        Json::Bool(truth) => Some(Datum::Boolean(*truth)),
        Json::Number(number) if number.is_f64() => number.as_f64().and_then(Double::new).map(Datum::Double),
        Json::Number(number) => number.as_i64().map(Datum::Integer),
        Json::String(text) => Some(Datum::Text(text.clone())),
        _ if json["unknown"] == true => Some(Datum::Unknown),
        _ => json["concept"].as_str().map(|name| Datum::Concept(name.to_owned())),
    };
    datum.ok_or_else(|| format!("`{json}` is no value of Brahms"))
}

fn slot(json: &Json) -> Result<SlotName, String> {
    match json.as_str() {
        Some(text) => slot_in(text.trim()).ok_or_else(|| format!("`{text}` is no slot, such as `Cart.load`")),
        None => {
            Ok(SlotName(name(&json["subject"])?, name(&json["attribute"])?, optional(&json["key"], datum)?))
        }
    }
}

/// `a.x`, `a.m(1)`, `a.m("k")`, `a.m(k)` or `a r b`.
fn slot_in(text: &str) -> Option<SlotName> {
    let (path, key) = match text.split_once('(') {
        Some((path, rest)) => (path, Some(rest.strip_suffix(')')?.trim())),
        None => (text, None),
    };
    let word = |text: &str| Datum::Word(text.to_owned());
    let ((subject, attribute), key) = match (&Vec::from_iter(path.split_whitespace())[..], key) {
        (&[subject, relation, right], None) => ((subject, relation), Some(word(right))),
        (&[path], None) => (path.rsplit_once('.')?, None),
        (&[path], Some(key)) if key.starts_with(char::is_alphabetic) => {
            (path.rsplit_once('.')?, Some(word(key)))
        }
        (&[path], Some(key)) => (path.rsplit_once('.')?, Some(datum(&key.parse().ok()?).ok()?)),
        _ => return None,
    };
    Some(SlotName(subject.to_owned(), attribute.to_owned(), key))
}
