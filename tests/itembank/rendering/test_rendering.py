import json
from io import BytesIO
from random import Random

import pytest
from lxml import html
from PIL import Image

from cat.demo.questions import write_each_type
from itembank.actors import OPERATOR
from itembank.errors import Refusal
from itembank.item_types import ITEM_TYPES
from itembank.models import Revision
from itembank.rendering import images
from itembank.rendering.candidate import candidate_html, candidate_json
from itembank.rendering.markdown import escape_markdown, excerpt, render_markdown, render_phrase
from itembank.rendering.staff import embedded_media

NAME = "0123456789abcdef0123.png"


def url(name):
    return f"/images/{name}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<script>x</script> H<sub>2</sub>O", "&lt;script&gt;x&lt;/script&gt; H<sub>2</sub>O"),
        ("$5 and $10", "<p>$5 and $10</p>"),
        (r"$\frac{a}{b} < \alpha$", "</mfrac><mo>&lt;</mo><mi>\u03b1</mi>"),
        (r"$\text{<img/src=x>}$", "<mtext>&lt;img/src=x&gt;</mtext>"),
        (r"$\ce{H2O}$ $\frac{1$", r"<code>\ce{H2O}</code>"),
        (f'![a "b"](media:{NAME})', f'<img src="/images/{NAME}" alt="a &quot;b&quot;">'),
        ("![far](https://example.org/a.png) [go](javascript:x)", "<p>[far] [go](javascript:x)</p>"),
        ("|a|\n|-:|\n|1|", '<td align="right">1</td>'),
    ],
)
def test_markdown(text, expected):
    assert expected in render_markdown(text, url)


def test_an_option_starts_no_list_or_quotation():
    assert [render_phrase(text, url) for text in ("> 5", "1. One", "- 3")] == ["&gt; 5", "1. One", "- 3"]


def test_escaped_text_is_shown_as_it_was():
    rng = Random(0)
    pieces = [*"\\`*_$|~[]()<>&#-+=!.1a \n", "<sub>", "&amp;", "[[1]]", "1. ", "![a](b)", "---", "\n- "]
    for _ in range(400):
        text = "".join(rng.choices(pieces, k=8))
        shown = html.fromstring(f"<div>{render_markdown(escape_markdown(text), url)}</div>")
        assert shown.text_content().split() == text.split(), text


def test_a_candidate_gets_nothing_that_depends_on_the_key(bank):
    revisions = [item.latest for item in write_each_type(OPERATOR, bank, Random(0))]
    assert {revision.item_type for revision in revisions} == ITEM_TYPES.keys() - {"score-only"}
    for revision in revisions:
        assert ITEM_TYPES[revision.item_type].faults(revision) == []
        options = [{name: text for name, text in each.items() if name != "rationale"} for each in revision.options]
        shown = {name: getattr(revision, name) for name in ("item_type", "stimulus_text", "stem", "unit")}
        bare = Revision(options=options, **shown)
        assert json.dumps(candidate_json(revision, url)) == json.dumps(candidate_json(bare, url))
        paper = html.fromstring(candidate_html(revision, embedded_media(bank), paper=True))
        assert not paper.xpath("//input | //select | //button | //textarea | //img[not(starts-with(@src, 'data:'))]")


def test_a_gap_becomes_a_control_only_in_running_text():
    stem = rf"[[1]] \[[2]] $[[3]]$ ![[[4]] a](media:{NAME})"
    shown = html.fromstring(candidate_html(Revision(item_type="short-text", stem=stem), url))
    assert len(shown.xpath("//input")) == 1
    assert "[[2]]" in shown.text_content()
    assert shown.xpath("//img/@alt") == ["[[4]] a"]


def test_a_drawing_keeps_only_what_it_draws():
    drawing = b"""<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY e "entity">]>
        <svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" onload="a()">
        <title>The answer</title><script>a()</script><foreignObject><p/></foreignObject><style>@import "x";</style>
        <use x:href="other.svg#a"/><use href="#b" fill="url(#c)" style="fill: url(x.svg)"/><text>5&e; mL</text></svg>"""
    kept = images.clean_image(drawing)
    assert b" ".join(kept.content.split()).partition(b">")[2] == (
        b' <use/><use href="#b" fill="url(#c)"/><text>5 mL</text></svg>'
    )
    assert b"onload" not in kept.content
    assert images.clean_image(kept.content) == kept


def test_a_photograph_is_turned_upright_and_loses_its_notes(bank, monkeypatch):
    notes, photograph = Image.Exif(), BytesIO()
    notes.update({0x0112: 6, 0x010E: "The answer"})
    Image.new("RGB", (40, 20)).save(photograph, "JPEG", exif=notes)
    kept = images.clean_image(photograph.getvalue())
    assert images.clean_image(kept.content) == kept
    media = images.store_image(bank, kept)
    assert images.store_image(bank, kept) == media
    with Image.open(media.path) as stored:
        assert (stored.size, dict(stored.getexif()), media.content_type) == ((20, 40), {}, "image/jpeg")

    for content in (b"", b"%PDF", b"<html/>", b"<svg", kept.content[:200]):
        with pytest.raises(Refusal, match="not a PNG"):
            images.clean_image(content)
    with pytest.raises(Refusal, match="5 MB"):
        images.clean_image(bytes(images.MAX_IMAGE_BYTES + 1))
    monkeypatch.setattr(images, "MAX_PIXELS", 799)
    with pytest.raises(Refusal, match="pixels"):
        images.clean_image(kept.content)


def test_an_excerpt_reads_as_words():
    text = "Give **[[1]]** mg for $x$:\n\n$$\\frac{1}{2}$$\n\nThen wait for a long time."
    assert excerpt(text, 40) == "Give ____ mg for x: [formula] Then wait…"
