//! The language server.
//!
//! This thread keeps the open texts and answers requests. Another finds the diagnostics, so neither waits for the other.

mod completion;
mod diagnostics;
mod documents;
mod hover;
mod models;
mod names;
mod outline;
mod positions;
mod rename;

use std::io;
use std::path::PathBuf;

use brahms_syntax::{Language, SourceMap, format, tokens_and_comments};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CompletionParams, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DocumentSymbolParams, Location, ReferenceParams,
    RenameParams, TextDocumentPositionParams, TextEdit, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::diagnostics::Checker;
use self::documents::{Documents, path_of};
use self::models::Models;
use self::names::Names;
use self::positions::Lines;

/// Serves one editor on standard input and output. True if it asked for a shutdown before it left.
pub fn serve() -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let ended = converse(&connection);
    drop(connection);
    // After an error of ours the reader would wait for more input.
    ended.and_then(|is_shut_down| threads.join().map(|()| is_shut_down))
}

fn converse(connection: &Connection) -> io::Result<bool> {
    let (id, client) = connection.initialize_start().map_err(io::Error::other)?;
    let server = json!({"name": "brahms", "version": env!("CARGO_PKG_VERSION")});
    let introduction = json!({"capabilities": capabilities(), "serverInfo": server});
    connection.initialize_finish(id, introduction).map_err(io::Error::other)?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watchers = json!({"watchers": [{"globPattern": "**/*.{b,props,ron}"}]});
        let wanted =
            json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers});
        let request =
            Request::new(0.into(), "client/registerCapability".into(), json!({"registrations": [wanted]}));
        connection.sender.send(request.into()).map_err(io::Error::other)?;
    }
    let sender = connection.sender.clone();
    let mut server = Server::new(client, move |message| _ = sender.send(message))?;
    let mut is_shut_down = false;
    for message in &connection.receiver {
        match message {
            Message::Request(Request { id, method, params }) => {
                let answer = match is_shut_down {
                    true => Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into())),
                    false => server.answer(&method, params),
                };
                is_shut_down |= method == "shutdown";
                let response = match answer {
                    Ok(result) => Response::new_ok(id, result),
                    Err(Refusal(code, cause)) => Response::new_err(id, code as i32, cause),
                };
                connection.sender.send(response.into()).map_err(io::Error::other)?;
            }
            // There is no way to refuse a notification.
            Message::Notification(notification) => _ = server.hear(notification),
            Message::Response(_) => {}
        }
    }
    Ok(is_shut_down)
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true},
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": ["."]},
        "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

struct Refusal(ErrorCode, String);

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self(ErrorCode::RequestFailed, cause)
    }
}

struct Server {
    documents: Documents,
    models: Models,
    names: Names,
    checker: Checker,
    can_move_files: bool,
}

impl Server {
    fn new(client: Value, send: impl Fn(Message) + Send + 'static) -> io::Result<Self> {
        let folders =
            client["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders =
            folders.chain([&client["rootUri"]]).filter_map(|uri| path_of(&uri.as_str()?.parse().ok()?));
        let models = Models::within(folders.collect());
        let operations =
            client["capabilities"]["workspace"]["workspaceEdit"]["resourceOperations"].as_array();
        Ok(Self {
            documents: Documents::default(),
            names: Names::new(models.clone()),
            checker: Checker::start(models.clone(), send)?,
            models,
            can_move_files: operations.is_some_and(|all| all.contains(&json!("rename"))),
        })
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Option<()> {
        let mut edited = None;
        let mut keeps_models = false;
        match &*method {
            "textDocument/didOpen" => {
                let opened = read::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                edited = Some(self.documents.open(opened)?);
            }
            "textDocument/didChange" => {
                let change: DidChangeTextDocumentParams = read(params).ok()?;
                let path = path_of(&change.text_document.uri)?;
                let before =
                    self.documents.edit(&path, change.text_document.version, change.content_changes)?;
                keeps_models =
                    models::links(&path, &before) == models::links(&path, &self.documents.text(&path)?);
                edited = Some(path);
            }
            "textDocument/didClose" => {
                self.documents
                    .close(&path_of(&read::<DidCloseTextDocumentParams>(params).ok()?.text_document.uri)?);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = read::<DidChangeWorkspaceFoldersParams>(params).ok()?.event;
                let [added, removed] = [event.added, event.removed]
                    .map(|all| all.iter().filter_map(|it| path_of(&it.uri)).collect());
                self.models.move_folders(added, removed);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return None,
        }
        if !keeps_models {
            self.models.forget();
        }
        self.names.forget();
        self.checker.check(self.documents.clone(), edited, !keeps_models);
        Some(())
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Self { documents, names, .. } = self;
        Ok(match method.strip_prefix("textDocument/").unwrap_or(method) {
            "definition" => {
                json!(cursor(documents, &read(params)?).map(|at| names.definitions(documents, &at)))
            }
            "references" => {
                let ReferenceParams { text_document_position, context, .. } = read(params)?;
                let references = |at| -> Vec<Location> {
                    names
                        .family(documents, &at)
                        .map_or(Vec::new(), |it| it.locations(documents, context.include_declaration))
                };
                json!(cursor(documents, &text_document_position).map(references))
            }
            "hover" => {
                json!(cursor(documents, &read(params)?).and_then(|at| hover::hover(names, documents, &at)))
            }
            "completion" => {
                let at = cursor(documents, &read::<CompletionParams>(params)?.text_document_position);
                json!(at.map(|at| completion::complete(&self.models, documents, &at)))
            }
            "prepareRename" => {
                json!(
                    cursor(documents, &read(params)?)
                        .map(|at| rename::prepare(names, documents, &at))
                        .transpose()?
                )
            }
            "rename" => {
                let RenameParams { text_document_position, new_name, .. } = read(params)?;
                // A file may have changed on disk unannounced, and an edit must not rest on what it was.
                self.models.forget();
                names.forget();
                let rename = |at| rename::rename(names, documents, &at, &new_name, self.can_move_files);
                json!(cursor(documents, &text_document_position).map(rename).transpose()?)
            }
            "documentSymbol" | "formatting" => {
                let uri = read::<DocumentSymbolParams>(params)?.text_document.uri;
                let Some((sources, language)) = alone(documents, &uri) else { return Ok(Value::Null) };
                match method.ends_with("formatting") {
                    true => json!(formatting(&sources, language)),
                    false => json!(outline::outline(&sources, language)),
                }
            }
            "shutdown" => Value::Null,
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        })
    }
}

/// A place between two bytes of a file.
struct Cursor {
    path: PathBuf,
    text: std::sync::Arc<str>,
    offset: u32,
}

fn cursor(documents: &Documents, at: &TextDocumentPositionParams) -> Option<Cursor> {
    let path = path_of(&at.text_document.uri)?;
    let text = documents.text(&path)?;
    Some(Cursor { offset: Lines::new(&text).offset(at.position) as u32, path, text })
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

/// A map of one file.
fn alone(documents: &Documents, uri: &Uri) -> Option<(SourceMap, Language)> {
    let (path, mut sources) = (path_of(uri)?, SourceMap::default());
    let language = Language::of(&path)?;
    sources.add(path.display().to_string(), documents.text(&path)?);
    Some((sources, language))
}

/// An edit for each stretch of layout that changes, so that the cursor and marks stay with their tokens.
fn formatting(sources: &SourceMap, language: Language) -> Option<Vec<TextEdit>> {
    fn gaps(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
        let spans =
            tokens_and_comments(text).map(|token| (token.span.start as usize, token.span.end as usize));
        spans.chain([(text.len(), 0)]).scan(0, |last, (start, end)| Some(std::mem::replace(last, end)..start))
    }
    let file = sources.files().next()?;
    let (old, new) = (sources.text(file), format(sources, file, language).ok()?);
    let lines = Lines::new(old);
    let changed = gaps(old).zip(gaps(&new)).filter(|(was, is)| old[was.clone()] != new[is.clone()]);
    Some(
        changed
            .map(|(was, is)| TextEdit::new(lines.range(was.start as u32, was.end as u32), new[is].into()))
            .collect(),
    )
}
