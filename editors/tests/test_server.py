"""Each feature of `brahms lsp`, as an editor uses it."""

import re

import pytest
from conftest import FILES, edited
from lsprotocol import types
from pygls.exceptions import JsonRpcException

BREAKAGE = ("object Blue instanceof Van { }", "object Blue instanceof Van { initial_facts: (current. ; ")


@pytest.fixture(params=["sound", "broken"])
def any_editor(request, editor):
    if request.param == "broken":
        editor.type("depot.b", *BREAKAGE)
    return editor


async def test_an_error_comes_and_goes_as_one_types(editor):
    editor.open("depot.b")
    await editor.shows("depot.b", 0)
    editor.type("depot.b", "tell(); rest", "tel(); rest")
    [error] = await editor.shows("depot.b", 1)
    assert (editor.covered("depot.b", error.range), error.severity) == ("tel", types.DiagnosticSeverity.Error)
    assert error.message == "`Zoë` has no activity `tel`\ndid you mean `tell`?"
    editor.type("depot.b", "tel()", "tell()")
    await editor.shows("depot.b", 0)


async def test_a_warning_is_that_of_check(editor):
    editor.type("depot.b", "knownval(current.mood = glad)", "knownval(current.mood = gald)")
    [warning] = await editor.shows("depot.b", 1)
    editor.write(editor.texts)
    checked = editor.brahms("check", ".")
    assert warning.severity == types.DiagnosticSeverity.Warning
    assert warning.message.splitlines()[0] in checked.stderr


async def test_an_unsaved_edit_shows_in_the_files_that_depend_on_it_until_it_is_dropped(editor):
    editor.type("depot.b", "agent Zoë", "agent Zoe")
    [error] = await editor.shows("scenario.ron", 1)
    assert (editor.covered("scenario.ron", error.range), error.code) == ('"Zoë.load"', "scenario.ron")
    editor.close("depot.b")
    await editor.shows("scenario.ron", 0)


async def test_properties_and_scenarios_have_diagnostics(editor):
    editor.type("depot.props", "Zoë.load", "Zoë.lod")
    assert editor.covered("depot.props", (await editor.shows("depot.props", 1))[0].range) == "lod"
    editor.type("scenario.ron", "seed", "sed")
    assert "did you mean `seed`?" in (await editor.shows("scenario.ron", 1))[0].message


async def test_properties_that_no_scenario_names_are_about_the_model_beside_them(editor):
    editor.write({"more.props": "property p: always Ben idle and Bem idle;"})
    editor.open("more.props")
    assert "did you mean `Ben`?" in (await editor.shows("more.props", 1))[0].message
    assert "more.props:1 Ben" in await editor.references("depot.b", "agent B|en")


async def test_a_syntax_error_in_properties_shows_while_the_model_is_broken(editor):
    editor.type("depot.b", *BREAKAGE)
    editor.type("depot.props", "ends:", "ends")
    assert "expected" in (await editor.shows("depot.props", 1))[0].message


async def test_a_change_on_disk_is_seen_when_the_editor_tells_of_it(editor):
    editor.open("depot.b")
    await editor.shows("depot.b", 0)
    editor.write({"staff.b": FILES["staff.b"].replace("area Dock", "area Quay")})
    event = types.FileEvent(editor.uri("staff.b"), types.FileChangeType.Changed)
    assert [it.method for it in editor.client.registrations] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.shows("depot.b", 2)


async def test_a_file_is_checked_as_part_of_the_model_that_imports_it(editor):
    editor.write({"air/crew/Pilot.b": "package air.crew; agent Pilot { location: Sky; }"})
    editor.write({"air/Main.b": "package air; import air.crew.*; area Sky instanceof World { }"})
    editor.open("air/crew/Pilot.b")
    await editor.shows("air/crew/Pilot.b", 0)
    assert await editor.definition("air/crew/Pilot.b", "S|ky") == ["air/Main.b:1 Sky"]


async def test_a_folder_is_one_model_unless_its_files_clash(editor):
    editor.write({"one/a.b": "agent A { location: Sky; }", "one/b.b": "area Sky instanceof World { }"})
    editor.write({"two/a.b": "agent A { }", "two/b.b": "agent A { }"})
    assert await editor.definition("one/a.b", "S|ky") == ["one/b.b:1 Sky"]
    editor.open("two/b.b")
    await editor.shows("two/b.b", 0)


async def test_a_file_that_the_scenario_beside_it_leaves_out_stands_alone(editor):
    editor.write({"draft.b": "agent Cy { location: Nowhere; }"})
    editor.open("draft.b")
    assert (await editor.shows("draft.b", 1))[0].code == "draft.b"


async def test_a_file_with_imports_may_still_need_its_folder(editor):
    editor.write(
        {"m/a.b": "import b; agent A { location: Sky; }", "m/b.b": "", "m/c.b": "area Sky instanceof World { }"}
    )
    editor.open("m/a.b")
    await editor.shows("m/a.b", 0)


async def test_definition_goes_through_inheritance(any_editor):
    editor = any_editor
    assert await editor.definition("depot.b", "knownval(current.l|oad") == ["depot.b:7 load"]
    assert await editor.definition("depot.b", "long l|oad") == ["staff.b:7 load"]
    assert await editor.definition("depot.b", "current.moo|d = glad") == ["staff.b:8 mood"]
    assert await editor.definition("depot.b", "tell(); |rest") == ["depot.b:8 rest"]
    assert await editor.definition("staff.b", "= lef|t - 1") == ["staff.b:17 left"]
    assert await editor.definition("depot.b", "import st|aff") == ["staff.b:1 "]
    assert await editor.definition("depot.props", "|Zoë believes") == ["depot.b:11 Zoë"]
    assert await editor.definition("depot.props", "(to|il)") == ["depot.props:2 toil"]
    assert await editor.definition("scenario.ron", "Zoë.loa|d") == ["depot.b:7 load"]


async def test_definition_guesses_within_a_statement_that_does_not_parse(editor):
    editor.type("depot.b", "tell(); rest(4);", "tell(); walk(Café,;")
    assert await editor.definition("depot.b", "walk(Ca|fé") == ["staff.b:2 Café"]


async def test_references_take_in_overriding_but_no_mere_namesake(any_editor):
    lines = {"depot.b": [7, 13, 15], "depot.props": [1], "scenario.ron": [1], "staff.b": [7, 10, 18, 19, 19]}
    expected = [f"{name}:{line} load" for name, numbers in lines.items() for line in numbers]
    assert await any_editor.references("staff.b", "int |load") == expected
    assert await any_editor.references("depot.b", "double lo|ad", declarations=False) == ["depot.b:3 load"]


async def test_hover_says_who_writes_and_who_reads(any_editor):
    assert await any_editor.hover("staff.b", "int |load") == (
        "```brahms\n// Parcels that are left.\n/* é🙂🙂 */ public int load\n```\n\nIn `Staff`.\n\n"
        "**Written by**\n"
        "- the start, which gives beliefs\n"
        "- `Staff.carry` (for `Ben`, `Zoë`) concludes its belief and the fact\n"
        "- `Zoë.report` by a message, sets another's belief\n\n"
        "**Read by**\n"
        "- `Staff.carry` (for `Ben`, `Zoë`) tests its belief\n"
        "- `Zoë.note` tests its belief\n"
        "- `Zoë.report` passes on its belief\n"
    )
    assert "**Read by** no frame" in await any_editor.hover("depot.b", "double lo|ad")
    assert "communicate tell()\n" in await any_editor.hover("depot.b", "|tell(); rest")


async def test_a_comment_cannot_leave_the_hovers_fence(editor):
    editor.type("staff.b", "// Parcels that are left.", "/*\n```\n![](x) */")
    assert (await editor.hover("staff.b", "int |load")).startswith("``````brahms\n")


@pytest.mark.parametrize(
    ("name", "old", "marked", "some", "none"),
    [
        ("depot.b", "tell(); rest(4); } }", "conclude((current.|\n } }", "load mood location", "helps walk Ben"),
        ("depot.b", "current.load = 0))", "Blue.l|", "load", "mood"),
        ("depot.b", "current.load = 0))", "current |", "helps", "load"),
        ("depot.b", "tell(); rest(4);", "tell(); w|", "walk rest println conclude", "load Ben priority"),
        ("depot.b", "rest(4);", "walk(|", "Café Dock current", "Staff"),
        ("depot.b", "current.mood = glad));", "current.mood = c|));", "calm", "Staff"),
        (
            "depot.b",
            "when(knownval(current.load",
            "| when(knownval(current.load",
            "repeat priority when",
            "detectables about",
        ),
        ("depot.b", "agent Ben memberof Staff { location: Dock; }", "agent Ben memberof |", "Staff Porter", "Van Zoë"),
        ("depot.b", "Staff { location: Dock; }", "Staff { location: | }", "Dock Café", "Blue"),
        ("depot.b", "public long load;", "public long load; |\n", "int Van public workframes", "Ben conclude do"),
        ("depot.b", "agent Ben memberof", "ag|\nagent Ben memberof", "agent group", "Staff"),
        ("staff.b", "knownval(left > 0)", "knownval(le| > 0)", "left current", "span"),
        ("depot.props", "eventually done;", "eventually (d|", "done Ben always", "toil"),
        ("depot.props", "s does rest", "s does |", "rest carry report", "note"),
        ("depot.props", "max expected (toil) until (done);", "max long |", "run", "done"),
        ("depot.props", "expected (toil)", "expected (t|)", "toil time sum", "done"),
        ("scenario.ron", '"Zoë.load"', '"Zoë.|"', "load mood", "Ben"),
        ("scenario.ron", "seed: 5", "unt|", "until", "Ben"),
    ],
)
async def test_completion_offers_what_fits(editor, name, old, marked, some, none):
    offered = await editor.completions(name, old, marked)
    assert offered & set(f"{some} {none}".split()) == set(some.split())


async def test_nothing_is_offered_in_a_comment(editor):
    assert await editor.completions("staff.b", "// Parcels", "// current.|") == set()


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("depot.b", "knownval(current.|load"),
        ("depot.b", "tell(); |rest"),
        ("depot.props", "|Zoë believes"),
        ("staff.b", "group |Staff"),
        ("staff.b", "area |Café"),
        ("staff.b", "workframe |carry"),
        ("staff.b", "forone(int) |left"),
        ("staff.b", "Building |goal"),
        ("depot.props", "let |done"),
        ("depot.props", "reward |toil"),
        ("depot.props", "sum |s"),
    ],
)
async def test_a_rename_leaves_the_run_the_same_but_for_the_name(editor, name, marked):
    old, before = re.search(r"\|(\w+)", marked)[1], editor.run()
    await editor.rename(name, marked, "ånother")
    assert editor.run().replace("ånother", old) == before
    assert {it: editor.text(it).replace("ånother", old) for it in FILES} == FILES
    assert marked.replace(f"|{old}", "ånother") in editor.text(name)
    assert "double load" in editor.text("depot.b")


async def test_a_rename_reaches_the_size_of_a_team(editor):
    editor.type("scenario.ron", "seed: 5", 'members: { "Staff": 3 }')
    await editor.rename("staff.b", "group |Staff", "Crew")
    assert "Crew_1" in editor.run()


async def test_a_rename_reaches_each_model_that_shares_the_file(editor):
    editor.write({"other.b": "import staff; agent Cy memberof Staff { initial_beliefs: (current.load = 1); }"})
    await editor.rename("depot.props", "Zoë.|load", "parcels")
    assert "Cy.parcels" in editor.run("other.b")


async def test_a_concepts_file_is_renamed_with_it_unless_that_changes_the_order(editor):
    editor.write({"few/Bo.b": "agent Bo { }", "few/Cy.b": "agent Cy { }", "few/main.b": "import Bo; import Cy;"})
    await editor.rename("few/Bo.b", "|Bo", "Al")
    await editor.rename("few/Al.b", "|Al", "Di")
    assert (editor.text("few/Al.b"), editor.text("few/main.b")) == ("agent Di { }", "import Di; import Cy;")
    editor.run("few/main.b")


@pytest.mark.parametrize(
    ("name", "marked", "new", "cause"),
    [
        ("staff.b", "int |load", "mood", "two attributes are named `mood`"),
        ("staff.b", "forone(int) |left", "calm or", "is not a name"),
        ("depot.b", "workframe |report", "carry", "already has a meaning"),
        ("staff.b", "forone(int) |left", "attribute", "cannot become"),
        ("staff.b", "memberof |SystemGroup", "System", "declared in no file"),
        ("staff.b", "|repeat", "again", "no declared name"),
    ],
)
async def test_a_rename_is_refused_if_it_would_change_a_meaning(editor, name, marked, new, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await editor.rename(name, marked, new)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("misspelt.ron", '(model: "depot.b", sed: 1, set: { "Zoë.mood": "calm" })'),
        ("asked/more.props", "property calm: eventually Zoë believes (Zoë.mood = calm);"),
    ],
)
async def test_a_rename_leaves_no_stray_file_behind(editor, name, text):
    editor.write({name: text, "apart/other.b": "agent Cy { attributes: public int load; }"})
    with pytest.raises(JsonRpcException, match=f"{name} has `mood`"):
        await editor.rename("staff.b", "symbol |mood", "temper")
    await editor.rename("staff.b", "int |load", "parcels")


@pytest.mark.parametrize("use", ['f("Zoë.mood")', 'f(\n"""mood""")', "f'{f(\"mood\")}'", '"""\nmood\n"""'])
async def test_a_rename_waits_for_the_python_that_has_the_name(editor, use):
    editor.write({"code.py": f'"""Finds the\nload."""\n# The "load".\nload = ("it\'s", {use})'})
    editor.type("scenario.ron", "seed: 5", 'python: ["code.py"]')
    with pytest.raises(JsonRpcException, match="code.py has `mood`"):
        await editor.rename("staff.b", "symbol |mood", "temper")
    await editor.rename("staff.b", "int |load", "parcels")


async def test_a_rename_is_refused_if_a_name_may_be_passed_as_text(editor):
    editor.type("staff.b", 'current, "load"', "current, current.mood")
    editor.type("staff.b", "= calm", "= load")
    with pytest.raises(JsonRpcException, match="as text"):
        await editor.rename("staff.b", "int |load", "parcels")


async def test_a_rename_waits_only_for_errors_that_could_hide_a_use(editor):
    editor.type("depot.b", "tell(); rest(4);", "tell(); rest(4,;")
    with pytest.raises(JsonRpcException, match="depot.b:16:"):
        await editor.client.text_document_prepare_rename_async(
            types.PrepareRenameParams(**editor.at("staff.b", "|rest(9)"))
        )
    await editor.rename("depot.b", "|tell();", "say")
    assert "say(); rest(4,;" in editor.text("depot.b")


async def test_the_outline(any_editor):
    async def outline(name):
        def shown(symbols):
            names = [any_editor.covered(name, it.selection_range) for it in symbols]
            return " ".join(
                f"{name}({shown(it.children)})" if it.children else name for name, it in zip(names, symbols)
            )

        return shown(
            await any_editor.client.text_document_document_symbol_async(
                types.DocumentSymbolParams(any_editor.open(name))
            )
        )

    assert await outline("depot.b") == "Van(load) Blue Porter(load rest) Zoë(tell note report) Ben"
    assert await outline("depot.props") == "done toil ends effort"


async def test_formatting_is_that_of_fmt_and_leaves_faulty_text(editor):
    async def formatting():
        params = types.DocumentFormattingParams(editor.open("depot.b"), types.FormattingOptions(8, False))
        return await editor.client.text_document_formatting_async(params)

    editor.write({"depot.b": FILES["depot.b"].replace("\n  ", "\n").replace("; ", " ;").replace("\n", "\r\n")})
    edits = await formatting()
    editor.brahms("fmt", ".")
    assert (
        edited(editor.text("depot.b"), edits).encode()
        == (editor.folder / "depot.b").read_bytes()
        != editor.text("depot.b").encode()
    )
    editor.type("depot.b", "{", "{{")
    assert await formatting() is None


async def test_odd_requests_get_answers(editor):
    far = {"text_document": editor.open("depot.b"), "position": types.Position(999, 999)}
    assert await editor.client.text_document_hover_async(types.HoverParams(**far)) is None
    for uri in ["untitled:Untitled-1", editor.uri("gone.b")]:
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(0, 0))
        assert await editor.client.text_document_hover_async(params) is None
    with pytest.raises(JsonRpcException, match="no method"):
        await editor.client.text_document_folding_range_async(types.FoldingRangeParams(editor.open("depot.b")))
