"""Writers, which turn passages into a draft answer."""
