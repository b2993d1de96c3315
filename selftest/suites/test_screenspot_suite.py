import hashlib
import itertools
import json
import pickle
import shutil
from collections import Counter

import PIL.Image
import pytest

from benchproof.core.downloads import HASH_LIST, MissingData
from benchproof.core.errors import BadInput
from benchproof.graders.point import COORDINATES, Box, assert_point
from benchproof.suites.screenspot.drawing import LAYOUTS, draw_screen
from benchproof.suites.screenspot.generated import generated_screens, write_screens
from benchproof.suites.screenspot.point import report
from benchproof.suites.screenspot.suite import (
    CHOICE,
    GENERATED_CHOICE,
    IMAGES,
    POINT,
    ScreenspotSettings,
    file_name,
)
from selftest.suites.reports import row_with, texts


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_screens(folder, seed=3, per_platform=2)
    return folder


@pytest.fixture
def folder(drawn, tmp_path):
    """Six screens with four elements each, in the native format."""
    return shutil.copytree(drawn, tmp_path / "screens")


def load(suite, source, **settings):
    return suite.load(ScreenspotSettings(screenspot_dir=str(source), **settings))


def edit(folder, change, platform="desktop"):
    path = folder / file_name(platform)
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize("platform", LAYOUTS)
def test_each_instruction_has_one_visible_control(platform):
    for number in range(12):
        screen = draw_screen(platform, 1, number)
        boxes = [Box(*control.area) for control in screen.controls]
        assert len({control.instruction for control in screen.controls}) == len(boxes)
        for box in boxes:
            assert box.is_within(screen.picture.size)
            inside = screen.picture.crop((box.left + 3, box.top + 3, box.right - 3, box.bottom - 3))
            darkest, lightest = inside.convert("L").getextrema()
            assert lightest - darkest > 80
        for one, other in itertools.combinations(boxes, 2):
            across = min(one.right, other.right) - max(one.left, other.left)
            assert across <= 0 or min(one.bottom, other.bottom) <= max(one.top, other.top)


def test_the_seed_decides_the_screens():
    first, again, other = (draw_screen("web", seed, 0) for seed in (1, 1, 2))
    assert (first.controls, first.picture) == (again.controls, again.picture)
    assert first.controls != other.controls


def test_the_cache_is_reused_and_mended(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    elements = generated_screens(5).elements
    assert Counter(element.slices["task"] for element in elements) == {
        f"{platform}-{kind}": 20 for platform in LAYOUTS for kind in ("text", "icon")
    }
    path = elements[0].screenshot.path
    written = path.stat().st_mtime_ns
    cases = GENERATED_CHOICE.load(ScreenspotSettings(seed=5)).cases
    assert path.stat().st_mtime_ns == written
    places = Counter(case.question.options.index(case.label) for case in cases)
    assert len(places) == 4
    assert max(places.values()) < 45
    path.write_bytes(b"damaged")
    assert generated_screens(5).elements == elements
    assert len(list((tmp_path / "benchproof/screens").iterdir())) == 1


def test_options_are_the_screenshots_own_elements(folder):
    def change(rows):
        left, top, width, height = rows[0]["bbox"]
        twice = rows[0] | {"instruction": "the same again", "bbox": [left + 1, top, width, height]}
        # The second screenshot keeps one element, which is asked for twice.
        return [rows[0], rows[4], *rows[1:4], twice, rows[4] | {"instruction": "once more"}]

    edit(folder, change)
    loaded = load(CHOICE, folder)
    cases = [case for case in loaded.cases if case.slices["platform"] == "desktop"]
    assert [case.id for case in cases] == [f"desktop-{n}" for n in (0, 2, 3, 4, 5)]
    assert {case.group for case in cases} == {"desktop-0"}
    labels = {case.label for case in cases}
    assert (len(labels), cases[0].label) == (4, cases[-1].label)
    assert all(set(case.question.options) == labels for case in cases)
    assert not any(word in label for label in labels for word in ("text", "icon"))
    assert tuple(texts(loaded.notes)[1:]) == (
        "excluded, with under 2 elements to choose from: 2",
        "boxes merged: 1",
    )
    assert texts(loaded.notes)[0].startswith("NOT THE PUBLISHED ROWS: desktop 7 of 334")
    assert len(load(POINT, folder).cases) == 23


def test_images_stay_on_disk(folder):
    case = load(POINT, folder).cases[0]
    [image] = case.first_request().images
    assert image.picture().size == image.size
    assert image.data_url().startswith("data:image/png;base64,iVBOR")
    assert len(pickle.dumps(vars(image))) < 1000
    image.path.write_bytes(b"other")
    assert case.content()["images"] == [image.sha256]
    with pytest.raises(BadInput, match="changed during the run"):
        image.data_url()


@pytest.mark.parametrize("has_hashes", [True, False])
def test_every_bad_image_is_named_before_the_first_call(project, folder, has_hashes):
    gone, cut, swapped, other, *_ = sorted((folder / IMAGES).glob("*.png"))
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:5000])
    if has_hashes:
        shutil.copy(other, swapped)
    else:
        (folder / IMAGES / HASH_LIST).unlink()
    result = project.run(
        "--suite=screenspot-point", "--backend=oracle", f"--screenspot-dir={folder}"
    )
    assert (result.code, result.bundles) == (4, [])
    assert f"{gone} is missing" in result.output
    assert str(cut) in result.output
    assert (f"{swapped} does not match its recorded hash" in result.output) == has_hashes


def as_corners(row):
    left, top, width, height = row["bbox"]
    return row | {"bbox": [left, top, left + width, top + height]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [as_corners(row) for row in rows], "look like two corners"),
        (lambda rows: [*rows, rows[0] | {"bbox": [1200, 9, 400, 9]}], "row 9: .* leaves its"),
        (lambda rows: [rows[0] | {"bbox": [0.1, 0.1, 0.2, 0.2]}], "must be in pixels"),
        (lambda rows: [rows[0] | {"bbox": [5, 5, 0, 9]}], "has no area"),
        (lambda rows: [rows[0] | {"bbox": [5, 5, "wide", 9]}], "four numbers"),
        (lambda rows: [rows[0] | {"img_filename": "../x.png"}], "inside"),
        (lambda rows: [rows[0] | {"instruction": " "}], "`instruction` must be text"),
        (lambda rows: [rows[0] | {"data_type": "button"}], "text or icon"),
        (lambda rows: {"rows": rows}, "a JSON array"),
    ],
)
def test_bad_annotations_are_refused_with_the_cause(folder, change, cause):
    edit(folder, change)
    with pytest.raises(BadInput, match=cause):
        load(POINT, folder)


def test_a_slight_overshoot_is_clipped_and_counted(folder):
    edit(folder, lambda rows: [rows[0] | {"bbox": [500, -2, 43, 30]}], "mobile")
    loaded = load(POINT, folder)
    assert next(case.box for case in loaded.cases if case.id == "mobile-0") == (500, 0, 40, 28)
    assert "boxes clipped to their image: 1" in texts(loaded.notes)


@pytest.mark.parametrize("coordinates", COORDINATES)
def test_scripts_follow_the_convention(folder, coordinates):
    for case in load(POINT, folder, coordinates=coordinates).cases:
        assert_point(case.right[0], case.box, case.images[0].size, coordinates)
        for [reply] in case.wrong:
            with pytest.raises(AssertionError, match="is outside"):
                assert_point(reply, case.box, case.images[0].size, coordinates)


def test_the_forms_are_scored_apart(project, folder):
    options = ("--suite=screenspot-choice,screenspot-point", f"--screenspot-dir={folder}")
    choice, point = project.run(*options, "--backend=oracle").manifest["suites"].values()
    assert (choice["counts"]["correct"], point["counts"]["correct"]) == (24, 24)
    assert choice["metrics"]["chance"]["value"] == 0.25
    shares = [
        case.box.width * case.box.height / (case.images[0].size[0] * case.images[0].size[1])
        for case in load(POINT, folder).cases
    ]
    assert point["metrics"]["chance"]["value"] == pytest.approx(sum(shares) / 24)
    assert point["slices"]["platform"].keys() == {"desktop", "mobile", "web"}
    assert point["slices"]["element"].keys() == {"icon", "text"}
    assert not point.get("findings")
    for blind in project.run(*options, "--backend=mock").manifest["suites"].values():
        assert blind["reasons"]["unsupported"] == {"image": 24}


def test_another_convention_is_pointed_out_and_not_credited(project, folder):
    cases = load(POINT, folder, coordinates="0-1").cases
    project.write_rows("replies.jsonl", [{"id": c.id, "reply": c.right[0].text} for c in cases])
    options = ("--suite=screenspot-point", f"--screenspot-dir={folder}", "--backend=replay")
    result = project.run(*options, "--model=replies.jsonl")
    assert (result.code, result.metric("accuracy")) == (1, 0)
    assert "would as 0-1: run again with --coordinates=0-1" in result.output
    assert "in another convention" in result.manifest["status_reason"]
    assert (
        project.run(*options, "--model=replies.jsonl", "--coordinates=0-1").metric("accuracy") == 1
    )
    unknown = project.run(*options, "--model=replies.jsonl", "--coordinates=resized")
    assert unknown.suite["counts"]["unsupported"] == 24


@pytest.mark.parametrize(
    ("point", "doubt"),
    [
        ({"hits_as": ["pixels", "0-1000"]}, None),
        ({}, None),
        ({"hits_as": ["resized"]}, "--coordinates=resized"),
        ({"written": [0.5, 0.2]}, "between 0 and 1"),
        ({"off_image": True}, "off the image"),
        ({"hits_swapped": True}, "(y, x)"),
    ],
)
def test_what_raises_a_doubt_about_the_convention(point, doubt):
    miss = {"written": [9, 9], "hits_as": [], "hits_swapped": False, "off_image": False}
    miss |= {"coordinates": "pixels", "correct": False}
    rows = [row_with(outcome="wrong", grades=[miss | each]) for each in (point,) * 3 + ({},)]
    found = [(doubt in each.text, each.kind, each.is_warning) for each in report(rows).findings]
    assert found == ([(True, "coordinates", True)] if doubt else [])


def test_lucky_hits_raise_no_doubt(project):
    result = project.run("--suite=screenspot-generated-point", "--backend=decoy", "--samples=2")
    assert sum("0-1000" in row["grades"][0]["hits_as"] for row in result.rows) > 3
    assert not result.suite.get("findings")


def test_missing_data_is_a_skip(project):
    result = project.run("--suite=screenspot-point,triage", "--backend=mock", "--limit=1")
    assert (result.code, list(result.manifest["skipped"])) == (0, ["screenspot-point"])
    assert "benchproof fetch screenspot" in result.manifest["skipped"]["screenspot-point"]


def write_export(folder, rows):
    (folder / "heldout.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_an_export_of_generated_screens_is_pooled(drawn, tmp_path):
    (tmp_path / "images/deep").mkdir(parents=True)
    elements, rows = load(POINT, drawn).cases[:8], []
    text = "icon at (x={}, y={}), size {}x{}px".format
    for number, case in enumerate(elements):
        image, other = case.images[0], elements[number ^ 1]
        shutil.copy(image.path, tmp_path / f"images/deep/{image.sha256}.png")
        size = dict(zip(("width", "height"), image.size, strict=True))
        rows.append(
            {
                "state": f"Instruction: {number}",
                "instructions": "Which?",
                "options": [text(*case.box), text(*other.box)],
                "label": text(*case.box),
                "images": [{"sha256": image.sha256, "path": str(image.path), **size}],
            }
        )
    write_export(tmp_path, rows)
    cases = load(CHOICE, tmp_path).cases
    assert [case.label for case in cases] == [row["label"] for row in rows]
    assert {len(case.question.options) for case in cases} == {4}
    with pytest.raises(MissingData, match="only the choice form"):
        load(POINT, tmp_path)
    # The row's own path still leads to the image, and is not followed.
    cases[0].images[0].path.unlink()
    with pytest.raises(BadInput, match=f"{cases[0].images[0].sha256}.* is missing"):
        load(CHOICE, tmp_path)


def test_the_published_rows_of_the_export(public_data, tmp_path):
    published = public_data / "screenspot/heldout.first6.jsonl"
    with pytest.raises(BadInput, match="6 of 6 screenshots cannot be used"):
        load(CHOICE, published)
    # The real images are not public test data, so blank ones of their sizes stand in.
    rows = [json.loads(line) for line in published.read_text().splitlines()]
    for number, row in enumerate(rows):
        [image], blank = row["images"], tmp_path / "blank"
        kind = image["media_type"].removeprefix("image/")
        PIL.Image.new("L", (image["width"], image["height"]), 40 * number).save(blank, kind)
        image["sha256"] = hashlib.sha256(blank.read_bytes()).hexdigest()
        blank.rename(tmp_path / f"{image['sha256']}.{kind}")
    write_export(tmp_path, rows)
    loaded = load(CHOICE, tmp_path)
    assert "NOT THE PUBLISHED ROWS" in texts(loaded.notes)
    for case, row in zip(loaded.cases, rows, strict=True):
        assert (case.state, case.label) == (row["state"], row["options"][row["label_idx"]])
        assert sorted(case.question.options) == sorted(row["options"])
        assert case.images[0].media_type == row["images"][0]["media_type"]


def test_smolvlm_answers_both_forms(project):
    suites = "--suite=screenspot-generated-choice,screenspot-generated-point"
    short = ("--limit=1", "--max-tokens=12", "--image-option=do_image_splitting=false")
    result = project.run(suites, "--model=HuggingFaceTB/SmolVLM-256M-Instruct", *short)
    choice, point = sorted(result.rows, key=lambda row: row["suite"])
    assert {choice["outcome"], point["outcome"]} <= {"correct", "wrong"}
    assert sum(choice["calls"][0]["probabilities"].values()) == pytest.approx(1)
    assert point["calls"][0]["reply"].strip()
    assert point["calls"][0]["extra"]["image_sizes"] == [[512, 512]]
