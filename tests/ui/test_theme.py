from dataclasses import fields

import pytest
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox

from ui.look import theme
from ui.look.colours import DARK, LIGHT
from ui.look.glyphs import TONE_GLYPHS


def luminance(colour):
    channels = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * channels[0] + 0.7152 * channels[1] + 0.0722 * channels[2]


def contrast(one, other):
    low, high = sorted((luminance(one), luminance(other)))
    return (high + 0.05) / (low + 0.05)


def test_the_measure_gives_the_published_extremes():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    assert contrast("#777777", "#ffffff") < 4.5 < contrast("#767676", "#ffffff")


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=lambda colours: colours.name)
def test_all_text_has_a_contrast_of_four_and_a_half_to_one(colours):
    grounds = (colours.canvas, colours.surface, colours.sunken, colours.selection)
    inks = (colours.text, colours.muted, colours.accent, *(tone.ink for tone in colours.tones.values()))
    pairs = [(ink, ground) for ink in inks for ground in grounds]
    pairs += [
        (ink, tone.wash) for tone in colours.tones.values() for ink in (tone.ink, colours.text, colours.muted)
    ]
    pairs.append((colours.on_accent, colours.accent))
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=lambda colours: colours.name)
def test_a_theme_is_complete_and_each_tone_has_its_own_glyph(colours):
    assert all(QColor(getattr(colours, f.name)).isValid() for f in fields(colours)[1:-1])
    assert colours.tones.keys() == TONE_GLYPHS.keys()
    assert len(set(TONE_GLYPHS.values())) == len(TONE_GLYPHS)


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_an_unticked_box_stands_out_from_its_ground(qtbot, mode):
    theme.apply_theme(mode)
    qtbot.addWidget(box := QCheckBox())
    image = box.grab().toImage()
    across = [image.pixelColor(x, image.height() // 2).name() for x in range(image.width())]
    assert max(contrast(colour, theme.current().surface) for colour in across) >= 3
