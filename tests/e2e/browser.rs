//! Headless Chromium, driven through `chromedriver` on the loopback address.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::has_peer;

pub struct Browser {
    driver: Child,
    session: String,
    _profile: tempfile::TempDir,
}

/// The key under which WebDriver gives an element's id.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

pub const ENTER: &str = "\u{E007}";
pub const TAB: &str = "\u{E004}";
pub const RIGHT: &str = "\u{E014}";
pub const DOWN: &str = "\u{E015}";
pub const END: &str = "\u{E010}";

impl Browser {
    /// `None` if the test is to be skipped.
    pub fn start() -> Option<Self> {
        if !has_peer("chromedriver", &["--version"]) {
            return None;
        }
        let mut command = Command::new("chromedriver");
        let mut driver =
            command.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok());
        std::thread::spawn(move || lines.count());
        let port: u16 = port.expect("chromedriver says which port it has");
        let profile = tempfile::tempdir().unwrap();
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1440,900";
        let mut arguments: Vec<_> = flags.split(' ').map(str::to_owned).collect();
        arguments.push(format!("--user-data-dir={}", profile.path().display()));
        // Chromium will not start as root with its sandbox.
        if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
            arguments.push("--no-sandbox".to_owned());
        }
        let mut browser =
            Self { driver, session: format!("http://127.0.0.1:{port}/session"), _profile: profile };
        let wanted = json!({
            "goog:chromeOptions": {"args": arguments},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        });
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        Some(browser)
    }

    pub fn open(&self, page: &Path) {
        self.post("/url", json!({"url": format!("file://{}", page.display())}));
        self.settle();
    }

    /// The value of a JavaScript expression.
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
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
            "//*[self::button or self::a or self::summary][starts-with(normalize-space(), '{text}')]"
        );
        let element = self.post("/element", json!({"using": "xpath", "value": path}));
        self.post(&format!("/element/{}/click", element[ELEMENT].as_str().unwrap()), json!({}));
        self.settle();
    }

    /// Clicks at a place in the window, given by an expression for `[x, y]`.
    pub fn click_at(&self, place: &str) {
        let place = self.evaluate(&format!("{place}.map(Math.round)"));
        let actions = json!([
            {"type": "pointerMove", "x": place[0], "y": place[1]},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        self.act(json!({"type": "pointer", "id": "mouse", "actions": actions}));
    }

    pub fn type_keys(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|it| json!({"type": it, "value": key})));
        self.act(json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Value>()}));
    }

    /// Asserts that the console is empty, and that no page has asked for anything beyond itself.
    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.post("/se/log", json!({"type": "browser"})), json!([]));
        let log = self.post("/se/log", json!({"type": "performance"}));
        let events = log.as_array().unwrap().iter().map(|entry| entry["message"].as_str().unwrap());
        let requests: Vec<String> = (events
            .map(|text| serde_json::from_str::<Value>(text).unwrap()["message"].take()))
        .filter(|event| event["method"] == "Network.requestWillBeSent")
        .filter(|event| event["params"]["documentURL"].as_str().is_some_and(|url| url.starts_with("file:")))
        .map(|event| event["params"]["request"]["url"].as_str().unwrap().to_owned())
        .collect();
        assert!(!requests.is_empty(), "the log should show the page itself");
        assert!(
            requests.iter().all(|url| url.starts_with("file:") && url.ends_with(".html")),
            "{requests:?}"
        );
    }

    fn act(&self, source: Value) {
        self.post("/actions", json!({"actions": [source]}));
        self.settle();
    }

    /// Waits until the page has drawn what it was about to.
    fn settle(&self) {
        self.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let request = minreq::post(format!("{}{path}", self.session)).with_body(body.to_string());
        let response = request.with_timeout(300).send().unwrap();
        let mut answer: Value = serde_json::from_slice(response.as_bytes()).unwrap();
        assert_eq!(response.status_code, 200, "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        minreq::delete(&self.session).with_timeout(60).send().ok();
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}
