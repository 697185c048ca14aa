"""Widgets that every screen shares. Each shows its text as text, never as markup."""
