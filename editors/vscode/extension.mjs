import { window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {import("vscode").ExtensionContext} context
 * @returns {Promise<void>}
 */
export async function activate(context) {
  const command = workspace.getConfiguration("brahms").get("path", "brahms");
  const watcher = workspace.createFileSystemWatcher("**/*.{b,props,ron}");
  context.subscriptions.push(watcher);
  const starting = new LanguageClient(
    "brahms",
    "Brahms",
    { command, args: ["lsp"] },
    {
      documentSelector: [
        { scheme: "file", language: "brahms" },
        { scheme: "file", language: "brahms-properties" },
        { scheme: "file", pattern: "**/*.ron" },
      ],
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await starting.start();
    client = starting;
  } catch {
    void window.showErrorMessage(`Cannot start "${command} lsp". Put brahms on your PATH, or set brahms.path.`);
  }
}

/** @returns {Promise<void> | undefined} */
export function deactivate() {
  return client?.stop();
}
