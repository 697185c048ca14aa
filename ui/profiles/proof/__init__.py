"""The pages that test a profile: lints, the drill, the open logs and its cost."""
