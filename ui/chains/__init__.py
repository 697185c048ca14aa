"""The Chains screen: the list, the timeline, the slot matrix and the detail pane."""
