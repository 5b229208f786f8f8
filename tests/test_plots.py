"""The sliders, the upload button and the progress line: in JupyterLab, and with less."""

import io
import shutil
import sys

import nbformat
import pillow_heif
import pytest
from lab import lab_page, needs_chromium
from making import REPOSITORY
from PIL import Image
from playwright.sync_api import expect

from purrceptron import plots
from purrceptron.cats.chosen import lr_utils

SLIDER = """
import matplotlib.pyplot as plt
from purrceptron import plots

def draw(slope):
    figure, axis = plt.subplots(figsize=(3, 1.5))
    axis.plot([0, 1], [0, slope])
    return figure, f"Slope {slope}"

plots.explore(draw, slope=("slope", [1, 2, 3], 2))
"""
UPLOAD = """
from lr_utils import load_image

def look(path):
    photo = load_image(path)
    plots.pictures([photo], ["yours"], f"{path} is {'red' if photo[0, 0, 0] > 127 else 'blue'}")

plots.upload_photo(look)
progress = plots.Progress(1000, "Training")
for step in range(1000):
    progress.update(step + 1, f"cost {999 - step}")
"""


def encoded(picture, kind):
    content = io.BytesIO()
    (pillow_heif.from_pillow(picture) if kind == "HEIF" else picture).save(content, format=kind)
    return content.getvalue()


def test_outside_a_notebook_all_three_still_work(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setitem(sys.modules, "lr_utils", lr_utils)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    drawn = []
    monkeypatch.setattr(plots, "show", lambda figure, alt: drawn.append(alt))
    exec(SLIDER + UPLOAD, {})
    said = capsys.readouterr().out
    assert drawn == ["Slope 2"] and "needs ipywidgets" in said
    assert "1,000/1,000" in said and said.endswith("cost 0\n") and said.count("\r") < 100


@pytest.mark.slow
@needs_chromium
def test_uploads_and_a_slider_before_and_after_a_restart(tmp_path):
    lesson = tmp_path / "mine/lesson"
    lesson.mkdir(parents=True)
    shutil.copy(REPOSITORY.root / "lr_utils.py", lesson)
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(each.strip()) for each in (SLIDER, UPLOAD)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), lesson / "a.ipynb")
    with lab_page(tmp_path, "lab/tree/lesson/a.ipynb", width=1000) as page:
        page.wait_for_function(
            """window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status
                == 'idle'"""
        )
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        use_the_widgets(page, lesson)

        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.reload()
        page.get_by_alt_text("Slope 2").wait_for()
        dead = page.get_by_text("Error displaying widget").first
        dead.wait_for(state="attached")
        expect(dead).to_have_css("font-size", "0px")
        assert "Run this cell" in dead.evaluate("e => getComputedStyle(e, '::after').content")


def use_the_widgets(page, lesson):
    def upload(name, content):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload a photo").click()
        chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": content})

    page.get_by_text("1,000/1,000").wait_for()
    page.locator(".noUi-handle").press("ArrowRight")
    page.get_by_alt_text("Slope 3").wait_for()
    expect(page.get_by_alt_text("Slope 2")).to_be_hidden()

    red, blue = (Image.new("RGB", (64, 64), colour) for colour in ("red", "blue"))
    upload("IMG_1.HEIC", encoded(red, "HEIF"))
    page.get_by_alt_text("IMG_1.HEIC is red").wait_for()
    upload("IMG_1.HEIC", encoded(blue, "HEIF"))
    page.get_by_alt_text("IMG_1_2.HEIC is blue").wait_for()
    assert (lesson / "IMG_1.HEIC").read_bytes() == encoded(red, "HEIF")
    upload('../Mïa <b>"the cat" #1?.png', encoded(red, "PNG"))
    page.get_by_alt_text("Mïa_b_the_cat_1.png is red").wait_for()
    upload("lr_utils.py", b"gone")
    page.get_by_text("'lr_utils.py' is not a photo").wait_for()
    upload("notes.jpg", b"not a photo")
    page.get_by_text("notes.jpg can't be read as a photo").wait_for()
    assert (lesson / "lr_utils.py").read_bytes() == (REPOSITORY.root / "lr_utils.py").read_bytes()
