"""The HTTP service. `server.run` starts it, and `app.create_app` shows its parts."""
