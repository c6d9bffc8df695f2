"""Which stored documents each source may show, by the settings in force."""
