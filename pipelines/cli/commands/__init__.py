"""One module per subcommand. Each imports heavy things late, so that `--help` is instant."""
