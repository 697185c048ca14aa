"""The report that is handed over, as HTML, CSV or XLSX."""
