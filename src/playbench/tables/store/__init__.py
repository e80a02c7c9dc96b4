"""The database: its schema, its migrations, and the one way in which a table changes."""
