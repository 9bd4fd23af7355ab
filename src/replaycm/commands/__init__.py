"""What each `replaycm` command does. `replaycm.cli` imports only the one that was asked for."""
