"""An editor, made of pytest-lsp's client, with the `brahms` on the path as its server."""

import asyncio
import re
import subprocess
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path

# Each of these is two UTF-16 units, or two or more bytes, so a column that is counted wrongly misses its name.
FILES = {
    "staff.b": """\
area Dock instanceof Building { }
area Café instanceof Building { }

group Staff memberof SystemGroup {
  attributes:
    // Parcels that are left.
    /* é🙂🙂 */ public int load;
    public symbol mood;
  relations: public Staff helps;
  initial_beliefs: (current.load = 2); (current.mood = calm);
  activities:
    primitive_activity rest(int span) { random: true; min_duration: 1; max_duration: span; }
    move walk(Building goal) { location: goal; max_duration: 5; }
  workframes:
    workframe carry {
      repeat: true;
      variables: forone(int) left;
      when(knownval(left = current.load) and knownval(left > 0))
      do { rest(9); walk(Café); conclude((current.load = left - 1), fc:50); printBelief(current, "load", attribute); }
    }
}
""",
    "depot.b": """\
import staff;

class Van { attributes: public double load; initial_facts: (current.load = 0.5); }
object Blue instanceof Van { }

group Porter memberof Staff {
  attributes: public long load;
  activities: primitive_activity rest(int span) { max_duration: 3; }
}

agent Zoë memberof Porter {
  location: Dock;
  activities: communicate tell() { with: Ben; about: send(current.load); }
  thoughtframes:
    thoughtframe note { display: "é🙂🙂🙂🙂"; when(knownval(current.load = 0)) do { conclude((current.mood = glad)); } }
  workframes: workframe report { when(knownval(current.mood = glad)) do { /* é🙂🙂🙂🙂 */ tell(); rest(4); } }
}

agent Ben memberof Staff { location: Dock; }
""",
    "depot.props": """\
let done = /* é🙂🙂🙂🙂 */ Zoë believes (Zoë.load = 0);
reward toil = sum s in Staff: 1 per second while (s does rest);
property ends: eventually done;
query effort: max expected (toil) until (done);
""",
    "scenario.ron": '(model: "depot.b", properties: "depot.props", /* é🙂 */ set: { "Zoë.load": "3" }, seed: 5)\n',
}


def position(text, offset):
    lines = re.split("\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def offset(text, at):
    lines = re.split("(?<=\n)|(?<=\r)(?!\n)", text)
    within = lines[at.line].encode("utf-16-le")[: 2 * at.character].decode("utf-16-le")
    return len("".join(lines[: at.line]) + within)


def edited(text, edits):
    for start, end, new in sorted(
        (offset(text, it.range.start), offset(text, it.range.end), it.new_text) for it in edits
    )[::-1]:
        text = text[:start] + new + text[end:]
    return text


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts, self.version = client, folder, {}, 0

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.folder / name).read_bytes().decode()

    def uri(self, name):
        return (self.folder / name).as_uri()

    def name(self, uri):
        return str(Path(to_fs_path(uri)).relative_to(self.folder))

    def open(self, name):
        if name not in self.texts:
            self.texts[name] = self.text(name)
            item = types.TextDocumentItem(self.uri(name), "brahms", self.version, self.texts[name])
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return types.TextDocumentIdentifier(self.uri(name))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.open(name)))
        del self.texts[name]

    def type(self, name, old, new):
        """Replaces the first `old`, and does not save."""
        self.open(name)
        text, self.version = self.texts[name], self.version + 1
        start = text.index(old)
        change = types.TextDocumentContentChangePartial(
            types.Range(position(text, start), position(text, start + len(old))), new
        )
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(name))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        self.texts[name] = text.replace(old, new, 1)

    def at(self, name, marked):
        """The place of the `|`, in the first text like this."""
        document = self.open(name)
        start = self.texts[name].index(marked.replace("|", "")) + marked.index("|")
        return {"text_document": document, "position": position(self.texts[name], start)}

    def covered(self, name, span):
        text = self.text(name)
        return text[offset(text, span.start) : offset(text, span.end)]

    def places(self, locations):
        names = [self.name(it.uri) for it in locations]
        return [
            f"{name}:{it.range.start.line + 1} {self.covered(name, it.range)}" for name, it in zip(names, locations)
        ]

    async def shows(self, name, count):
        """The file's diagnostics, once there are this many."""
        async with asyncio.timeout(60):
            while True:
                shown = {self.name(uri): found for uri, found in self.client.diagnostics.items()}
                if name in shown and len(shown[name]) == count:
                    return shown[name]
                await asyncio.sleep(0.005)

    async def definition(self, name, marked):
        return self.places(
            await self.client.text_document_definition_async(types.DefinitionParams(**self.at(name, marked)))
        )

    async def references(self, name, marked, declarations=True):
        params = types.ReferenceParams(context=types.ReferenceContext(declarations), **self.at(name, marked))
        return self.places(await self.client.text_document_references_async(params))

    async def hover(self, name, marked):
        return (await self.client.text_document_hover_async(types.HoverParams(**self.at(name, marked)))).contents.value

    async def completions(self, name, old, marked):
        self.type(name, old, marked.replace("|", ""))
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.at(name, marked)))
        return {item.label for item in items}

    async def rename(self, name, marked, new):
        """Renames, and saves."""
        edit = await self.client.text_document_rename_async(types.RenameParams(new_name=new, **self.at(name, marked)))
        changes = edit.document_changes or []
        edits = edit.changes or {
            it.text_document.uri: it.edits for it in changes if isinstance(it, types.TextDocumentEdit)
        }
        self.write(self.texts | {self.name(uri): edited(self.text(self.name(uri)), its) for uri, its in edits.items()})
        for saved in list(self.texts):
            self.close(saved)
        for move in changes:
            if isinstance(move, types.RenameFile):
                Path(to_fs_path(move.old_uri)).rename(to_fs_path(move.new_uri))

    def brahms(self, *arguments):
        return subprocess.run(["brahms", *arguments], cwd=self.folder, capture_output=True, text=True, check=True)

    def run(self, model="."):
        return self.brahms("run", model, "--json", "--seed=5").stdout


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=["brahms", "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient, tmp_path):
    folder = tmp_path / "dépôt 1"
    folder.mkdir()
    lsp_client.registrations = []

    @lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params: types.RegistrationParams):
        lsp_client.registrations += params.registrations

    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities, root_uri=folder.as_uri()))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    editor = Editor(client, tmp_path / "dépôt 1")
    editor.write(FILES)
    return editor
