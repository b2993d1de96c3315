pytest_plugins = ["benchproof.plugin.standalone"]
