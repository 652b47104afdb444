import numpy as np
import pandas as pd
import pytest

import hmmcore as hc
from tests.browser import lowest_edge


def retype(visitor, label, text):
    box = visitor.page.get_by_role("textbox", name=label)
    box.fill(text)
    box.press("Control+Enter")
    return visitor.settle()


@pytest.mark.parametrize(
    ("path", "slider", "chart"),
    [
        ("/confidence", "Sample size n", "central limit"),
        ("/bias-variance", "Penalty constant", "selected fit"),
        ("/code-lengths?cl_lesson=The+order+of+DNA", "Penalty constant", "selected chain"),
    ],
)
def test_charts_share_the_screen_and_follow_the_drag(visit, path, slider, chart):
    visitor = visit(path)
    assert lowest_edge(visitor.page) <= 768
    before = visitor.sentence, visitor.drawing(chart)
    visitor.drag(0.97, slider, release=False)
    assert visitor.sentence != before[0]
    assert visitor.drawing(chart) != before[1]


def test_a_typed_text_stays_text_and_a_corrupt_code_is_refused(visit):
    text = "<b>東京</b> ![x](y) :streamlit:"
    visitor = retype(visit("/code-lengths?cl_lesson=Your+own+text"), "Type or paste", text)
    assert visitor.page.locator(".shaded-text").inner_text() == text
    assert visitor.page.get_by_role("textbox", name="The code").input_value() == hc.compress(text).hex(" ")
    assert f"the very same {len(text)} characters" in visitor.text
    assert "checksum does not match" in retype(visitor, "The code", hc.compress(text)[:-1].hex()).text
    assert "pairs of the digits" in retype(visitor, "The code", "hello").text
    retype(visitor, "The code", hc.compress("another text").hex())
    assert visitor.page.get_by_role("textbox", name="It decodes to 12").input_value() == "another text"


def test_an_uploaded_regression_is_fitted_downloaded_and_calibrated(visit):
    x, y = hc.Curve.named("cubic", 0.05).simulate(120).values.T
    content = pd.DataFrame({"dose": x, "response": y}).to_csv(index=False).encode()
    visitor = visit("/bias-variance?bv_data=Upload&bv_c=10")
    page = visitor.page
    page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_text("120 rows").wait_for()
    assert visitor.settle().sentence.startswith("D = 4 ")
    with page.expect_download() as download:
        page.get_by_role("button", name="The selected fit").click()
    assert pd.read_csv(download.value.path())["fit"].to_numpy() == pytest.approx(np.polyval(np.polyfit(x, y, 3), x))

    page.get_by_test_id("stTopNavSection").filter(has_text="Calibrate").last.click()
    page.get_by_text("Calibrate a penalty").click()
    page.get_by_text("My fit", exact=True).click()
    page.get_by_text("Risk at n = 120").wait_for()
    assert "your fit, D = 4" in page.get_by_test_id("stSidebar").inner_text()
