"""The Chains screen."""

from ui.screen import Screen


class ChainsScreen(Screen):
    pass
