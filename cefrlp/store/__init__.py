"""The project's database: schema, migrations, and records in and out."""
