"""The table where people play: saved games, the web server with its page, and the terminal."""
