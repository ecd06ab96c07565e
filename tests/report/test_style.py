"""Users' names in figures."""

from matplotlib.font_manager import fontManager

from castwell.report.style import drawn, new_figure


def picture(name):
    figure = new_figure(0.6)
    figure.subplots().set_xticks([0.5], [name])
    return drawn(figure, "png")


def test_letters_that_the_usual_font_lacks_come_from_another(caplog):
    """These two are in STIX, which comes with matplotlib. Without it, both would be the same box."""
    assert picture("PⒶ") != picture("PⒷ")
    assert not caplog.records


def test_a_letter_that_no_font_has_is_named_once(caplog, monkeypatch):
    monkeypatch.setattr(fontManager, "ttflist", [font for font in fontManager.ttflist if "mpl-data" in font.fname])
    assert picture("P\U0001342e") == picture("P\U0001342e")  # an Egyptian hieroglyph
    assert [record.msg.code for record in caplog.records] == ["install.no_font"]
