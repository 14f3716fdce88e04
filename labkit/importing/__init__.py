"""Files as people save them, read within limits: text, JSON, TOML, spreadsheets and archives."""
