"""The window round the screens, and what they share: the session, jobs, actions and settings."""
