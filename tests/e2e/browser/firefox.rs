//! Firefox, through its own Marionette protocol, since Debian has no `geckodriver`.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Command, Driver};
use crate::support::has_peer;

/// It picks a free port, and looks up no host.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    process: Child,
    stream: Option<RefCell<BufReader<TcpStream>>>,
    profile: tempfile::TempDir,
}

impl Firefox {
    pub fn start() -> Option<Self> {
        if !has_peer("firefox-esr", &["--version"]) {
            return None;
        }
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut command = std::process::Command::new("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        let process =
            command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut firefox = Self { process, stream: None, profile };
        let port = (0..3000).find_map(|_| {
            std::thread::sleep(Duration::from_millis(100));
            std::fs::read_to_string(firefox.profile.path().join("MarionetteActivePort"))
                .ok()?
                .trim()
                .parse::<u16>()
                .ok()
        });
        let stream =
            TcpStream::connect(("127.0.0.1", port.expect("Firefox says which port it has"))).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(300))).unwrap();
        firefox.stream = Some(RefCell::new(BufReader::new(stream)));
        firefox.receive();
        firefox.ask("WebDriver:NewSession", json!({}));
        firefox.send(Command::SetWindowRect, json!({"width": 1440, "height": 900}));
        Some(firefox)
    }

    fn ask(&self, name: &str, body: Value) -> Value {
        self.write(name, &body).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{name} {body}: {}", answer[2]["message"]);
        answer[3]["value"].take()
    }

    /// Each message is its length, a colon, and JSON.
    fn write(&self, name: &str, body: &Value) -> std::io::Result<()> {
        let (stream, message) = (
            self.stream.as_ref().ok_or(std::io::ErrorKind::NotConnected)?,
            json!([0, 1, name, body]).to_string(),
        );
        stream.borrow_mut().get_mut().write_all(format!("{}:{message}", message.len()).as_bytes())
    }

    fn receive(&self) -> Value {
        let (mut stream, mut length) = (self.stream.as_ref().unwrap().borrow_mut(), Vec::new());
        stream.read_until(b':', &mut length).unwrap();
        let mut message = vec![0; String::from_utf8_lossy(&length).trim_end_matches(':').parse().unwrap()];
        stream.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }
}

impl Driver for Firefox {
    fn send(&self, command: Command, body: Value) -> Value {
        self.ask(&format!("WebDriver:{command:?}"), body)
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        if self.write("Marionette:Quit", &json!({"flags": ["eForceQuit"]})).is_ok() {
            (0..100)
                .take_while(|_| matches!(self.process.try_wait(), Ok(None)))
                .for_each(|_| std::thread::sleep(Duration::from_millis(100)));
        }
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
