//! Chromium, through `chromedriver`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::Driver;
use crate::support::has_peer;

pub struct Chromium {
    driver: Child,
    session: String,
    _profile: tempfile::TempDir,
}

impl Chromium {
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

    fn post(&self, path: &str, body: Value) -> Value {
        let request = minreq::post(format!("{}{path}", self.session)).with_body(body.to_string());
        let response = request.with_timeout(300).send().unwrap();
        let mut answer: Value = serde_json::from_slice(response.as_bytes()).unwrap();
        assert_eq!(response.status_code, 200, "{path} {body}: {}", answer["value"]["message"]);
        answer["value"].take()
    }
}

impl Driver for Chromium {
    fn send(&self, command: super::Command, body: Value) -> Value {
        use super::Command::*;
        let path = match command {
            Navigate => "/url",
            Refresh => "/refresh",
            ExecuteScript => "/execute/sync",
            FindElement => "/element",
            ElementClick => &format!("/element/{}/click", body["id"].as_str().unwrap()),
            PerformActions => "/actions",
            SetWindowRect => "/window/rect",
        };
        self.post(path, body)
    }

    /// Asserts that the console is empty, and that no page has asked for anything beyond itself.
    fn assert_quiet(&self) {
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
}

impl Drop for Chromium {
    fn drop(&mut self) {
        minreq::delete(&self.session).with_timeout(60).send().ok();
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}
