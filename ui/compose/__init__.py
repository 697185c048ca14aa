"""The Compose screen: writing lines, checked at every keystroke."""
