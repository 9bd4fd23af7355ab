"""What the user asks for: the settings, and the streams that they define."""
