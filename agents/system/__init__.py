"""What any command needs: arguments, the terminal, signals, child processes, safe writes and the cache."""
