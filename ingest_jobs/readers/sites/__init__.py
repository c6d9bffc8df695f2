"""What site generators add to a page: front matter, template tags and variables."""
