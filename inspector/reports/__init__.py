"""Audits as JSON, text, HTML, CSV and XLSX, and evidence packs."""
