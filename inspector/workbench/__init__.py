"""Tools for people who write lines and profiles: lints, composing, rehearsal, wire forms, token counts."""
