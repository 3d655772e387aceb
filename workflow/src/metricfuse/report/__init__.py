"""Every page, and the summary for the terminal."""
