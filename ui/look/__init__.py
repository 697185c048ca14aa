"""Colours, fonts, the stylesheet and glyphs."""
