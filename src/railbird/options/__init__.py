"""Every option, declared once. Nothing here imports a numerical library, so help is quick."""
