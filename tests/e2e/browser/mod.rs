//! Headless browsers, driven by WebDriver commands on the loopback address.

mod chromium;
mod firefox;

use std::path::Path;

use serde_json::{Value, json};

pub struct Browser(Box<dyn Driver>);

trait Driver {
    fn send(&self, command: Command, body: Value) -> Value;

    fn assert_quiet(&self) {}
}

/// By the names that Marionette has for them.
#[derive(Clone, Copy, Debug)]
enum Command {
    Navigate,
    Refresh,
    ExecuteScript,
    FindElement,
    ElementClick,
    PerformActions,
    SetWindowRect,
}

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

pub const ENTER: &str = "\u{E007}";
pub const TAB: &str = "\u{E004}";
pub const ESCAPE: &str = "\u{E00C}";
pub const LEFT: &str = "\u{E012}";
pub const RIGHT: &str = "\u{E014}";
pub const DOWN: &str = "\u{E015}";
pub const END: &str = "\u{E010}";

impl Browser {
    /// `None` if the test is to be skipped.
    pub fn chromium() -> Option<Self> {
        chromium::Chromium::start().map(|it| Self(Box::new(it)))
    }

    pub fn firefox() -> Option<Self> {
        firefox::Firefox::start().map(|it| Self(Box::new(it)))
    }

    pub fn open(&self, page: &Path) {
        self.go_to(&format!("file://{}", page.display()));
    }

    /// Loads the page afresh, even if only the end of the address is new.
    pub fn go_to(&self, address: &str) {
        self.post(Command::Navigate, json!({"url": "about:blank"}));
        self.post(Command::Navigate, json!({"url": address}));
        self.watch();
    }

    pub fn reload(&self) {
        self.post(Command::Refresh, json!({}));
        self.watch();
    }

    pub fn resize(&self, width: u32) {
        self.post(Command::SetWindowRect, json!({"width": width, "height": 900}));
        self.settle();
    }

    fn watch(&self) {
        self.evaluate("void (window.failures = [], window.addEventListener('error', (it) => window.failures.push(it.message)))");
        self.settle();
    }

    /// The value of a JavaScript expression.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post(Command::ExecuteScript, json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text that a reader sees in an element, with single spaces.
    pub fn text(&self, selector: &str) -> String {
        let text = self.evaluate(&format!("document.querySelector({}).innerText", json!(selector)));
        Vec::from_iter(text.as_str().unwrap().split_whitespace()).join(" ")
    }

    #[track_caller]
    pub fn shows(&self, selector: &str, wanted: &str) {
        let text = self.text(selector);
        assert!(text.contains(wanted), "no {wanted:?} in {selector}: {text}");
    }

    /// Clicks the first button, link or summary whose text begins so.
    pub fn press(&self, text: &str) {
        let path = format!(
            "//*[self::button or self::a or self::summary][starts-with(normalize-space(), '{text}')]\
             [not(ancestor-or-self::*[@hidden])]"
        );
        let element = self.post(Command::FindElement, json!({"using": "xpath", "value": path}));
        self.post(Command::ElementClick, json!({"id": element[ELEMENT]}));
        self.settle();
    }

    /// Clicks at a place in the window, given by an expression for `[x, y]`.
    pub fn click_at(&self, place: &str) {
        self.point_at(place);
        let actions = ["pointerDown", "pointerUp"].map(|it| json!({"type": it, "button": 0}));
        self.act(json!({"type": "pointer", "id": "mouse", "actions": actions}));
    }

    pub fn point_at(&self, place: &str) {
        let place = self.evaluate(&format!("{place}.map(Math.round)"));
        let actions = [json!({"type": "pointerMove", "x": place[0], "y": place[1]})];
        self.act(json!({"type": "pointer", "id": "mouse", "actions": actions}));
    }

    pub fn type_keys(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|it| json!({"type": it, "value": key})));
        self.act(json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Value>()}));
    }

    /// Asserts that no script has failed, and whatever else this browser lets us see of how quiet the page is.
    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.evaluate("window.failures"), json!([]));
        self.0.assert_quiet();
    }

    fn act(&self, source: Value) {
        self.post(Command::PerformActions, json!({"actions": [source]}));
        self.settle();
    }

    /// Waits until the page has drawn what it was about to.
    fn settle(&self) {
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    }

    fn post(&self, command: Command, body: Value) -> Value {
        self.0.send(command, body)
    }
}
